#include "input/launch/launcher.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "base/alloc.h"
#include "input/launch/words.h"

/* Or an @argfile, or the empty word that an unset "$OPTS" leaves. */
static bool is_option(const char *word)
{
	return strchr("-@", *word);
}

static bool is_assignment(const char *word)
{
	size_t length = 0;

	while (isalnum((unsigned char)word[length]) || word[length] == '_')
		length++;
	return length && word[length] == '=';
}

static bool is_launcher(const char *word)
{
	const char *name = word + strlen(word);

	while (name > word && !strchr("/\\", name[-1]))
		name--;
	return !is_option(word) && !is_assignment(word) &&
	       (!strcmp(name, "java") || !strcmp(name, "javaw") || !strcmp(name, "java.exe") ||
		!strcmp(name, "javaw.exe"));
}

/* Whether the only argument holds several options, as from "$JAVA_OPTS". */
static bool holds_options(const struct strings *args)
{
	const char *only = args->count == 1 ? args->items[0] : "";

	return strstr(only, " -") || strstr(only, " @") || strstr(only, "\n-");
}

/* Splits that, and the script of a wrapper such as `sh -c`. */
static struct error *unquote(const struct strings *args, struct strings *words)
{
	bool wrapped = args->count && !is_option(args->items[0]);

	if (holds_options(args))
		return words_split(args->items[0], "the command line", words);
	for (size_t i = 0; i < args->count; i++) {
		wrapped &= !is_launcher(args->items[i]);
		if (wrapped && i && !strcmp(args->items[i - 1], "-c"))
			TRY(words_split(args->items[i], "the command line", words));
		else
			strings_add(words, "%s", args->items[i]);
	}
	return NULL;
}

struct error *launcher_init(struct launcher *launcher, const struct strings *args)
{
	AUTO_STRINGS struct strings words = { 0 };
	size_t first = 0;

	*launcher = (struct launcher){ 0 };
	TRY(unquote(args, &words));
	while (first < words.count && is_assignment(words.items[first]))
		first++;
	/* After bare JVM flags, a "java" can only be the program's argument. */
	size_t at = first < words.count && is_option(words.items[first]) ? words.count : first;

	while (at < words.count && !is_launcher(words.items[at]))
		at++;
	if (at < words.count) {
		launcher->word = xstrdup(words.items[at]);
		first = at + 1;
	}
	for (size_t i = 0; i < words.count; i++) {
		if (i != at)
			strings_add(i < first ? &launcher->before : &launcher->after, "%s",
				    words.items[i]);
	}
	return NULL;
}

void launcher_deinit(struct launcher *launcher)
{
	strings_deinit(&launcher->before);
	free_indirect(&launcher->word);
	strings_deinit(&launcher->after);
}

const char *launcher_variable(const struct launcher *launcher, const char *name)
{
	const char *value = NULL;

	for (size_t i = 0; i < launcher->before.count; i++) {
		const char *rest = after_prefix(launcher->before.items[i], name);

		if (rest && *rest == '=')
			value = rest + 1;
	}
	return value;
}
