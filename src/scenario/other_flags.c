/* The words of a command line that the model passes over: a slip among them would go unseen. */
#include <ctype.h>

#include "base/alloc.h"
#include "scenario/steps.h"

/* Also with its dash lost, or turned into a typographic one. */
static bool looks_like_layout_flag(const char *word)
{
	while (*word && !isalnum((unsigned char)*word))
		word++;
	AUTO_FREE char *dashed = xformat("-%s", word);
	enum option_id id = option_rule_of(dashed)->id;

	return *word == 'X' && (id == OPTION_FLAG || id == OPTION_SIZE || id == OPTION_SHARE);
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

void review_other_flags(struct scenario *scenario)
{
	AUTO_STRINGS struct strings names = { 0 };

	note_misplaced_flags(scenario);
	for_each_option (option, &scenario->command_line.options) {
		if (option->rule->id == OPTION_FLAG && !option_bears_on_layout(option) &&
		    !messages_mention(&scenario->flag_messages, option))
			strings_add(&names, "%s", option->flag_name);
	}
	AUTO_FREE char *list = strings_join(&names, ", ");

	if (names.count)
		strings_add(&scenario->notes,
			    "These flags are taken to be valid, and not to bear on the layout: %s.",
			    list);
}
