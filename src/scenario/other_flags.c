/* The words of a command line that the model passes over: a slip among them would go unseen. */
#include <ctype.h>
#include <string.h>

#include "base/alloc.h"
#include "model/options/spelling.h"
#include "scenario/steps.h"

/* The name in "-XX:+Name" or "-XX:Name=value"; NULL for other options. The caller frees it. */
static char *unmodelled_name(const char *option)
{
	const char *flag = after_prefix(option, "-XX:");

	if (!flag || after_prefix(flag, "Flags="))
		return NULL;
	flag += *flag == '+' || *flag == '-';
	AUTO_FREE char *name = xstrndup(flag, strcspn(flag, "=:"));

	return flag_is_modelled(name) ? NULL : xstrdup(name);
}

/* Also with its dash lost, or turned into a typographic one. */
static bool looks_like_layout_flag(const char *word)
{
	static const char *const stems[] = { "Xmx", "Xms", "Xshare:", "XX:" };

	while (*word && !isalnum((unsigned char)*word))
		word++;
	for (size_t i = 0; i < ARRAY_LENGTH(stems); i++) {
		if (after_prefix(word, stems[i]))
			return true;
	}
	return false;
}

static void note_misplaced_flags(struct scenario *scenario)
{
	const struct strings *program = &scenario->command_line.program;
	AUTO_STRINGS struct strings flags = { 0 };

	if (program->count &&
	    (looks_like_layout_flag(program->items[0]) || *program->items[0] == '$'))
		strings_add(&scenario->notes,
			    "%s is no flag, so it is taken for the program's name.",
			    program->items[0]);
	for (size_t i = 1; i < program->count; i++) {
		if (looks_like_layout_flag(program->items[i]))
			strings_add(&flags, "%s", program->items[i]);
	}
	AUTO_FREE char *list = strings_join(&flags, " ");

	if (flags.count)
		strings_add(&scenario->notes,
			    "What follows %s goes to the program, and not to the JVM: %s.",
			    program->items[0], list);
}

struct error *review_other_flags(struct scenario *scenario)
{
	const struct strings *options = &scenario->command_line.options;
	bool strict = !flag_on(&scenario->input.launch.flags, FLAG_IGNORE_UNRECOGNIZED);
	AUTO_STRINGS struct strings names = { 0 };

	note_misplaced_flags(scenario);
	for (size_t i = 0; i < options->count; i++) {
		const char *option = options->items[i];
		AUTO_FREE char *name = unmodelled_name(option);

		/* A JVM that runs has taken its options, and its host may have added words. */
		if (strict && !scenario->running && !spelling_may_be_option(option))
			strings_add(&scenario->unknown_flags, "%s", option);
		else if (strict && name && !scenario->jdk.home &&
			 spelling_meant_flag(scenario_target(scenario), name))
			strings_add(&scenario->unknown_flags, "%s", name);
		else if (name)
			strings_add(&names, "%s", name);
	}
	if (names.count && scenario->jdk.home && strict)
		TRY(jdk_sift_flags(&scenario->jdk, &names, &scenario->unknown_flags));
	AUTO_FREE char *list = strings_join(&names, ", ");

	if (names.count)
		strings_add(&scenario->notes,
			    "These flags are taken to be valid, and not to bear on the layout: %s.",
			    list);
	return NULL;
}
