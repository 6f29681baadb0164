#include "launch/launcher.h"

#include "base/alloc.h"
#include "launch/dockerfile.h"
#include "launch/option_files.h"
#include "launch/shell/follow.h"

/* Nobody would read a report with more gaps or notes. */
enum { GAPS_KEPT = 8, NOTES_KEPT = 64 };

/* Also true of an @argfile, and of the empty word that an unset "$OPTS" leaves. */
static bool is_option(const char *word)
{
	return strchr("-@", *word);
}

static const char *text_at(const struct words *words, size_t index)
{
	return word_text(words->items[index]);
}

/*
 * Whether the only argument is a whole line, as from "$COMMAND" or "$JAVA_OPTS". A path to `java`,
 * a single option and the value of an option variable may hold blanks too.
 */
static bool is_line(const struct words *args)
{
	if (args->count != 1)
		return false;
	const char *only = text_at(args, 0);

	if (is_option(only) || names_java(only))
		return strstr(only, " -") || strstr(only, " @") || strstr(only, "\n-");
	if (text_matches(only,
			 "JAVA_TOOL_OPTIONS=*|JDK_JAVA_OPTIONS=*|_JAVA_OPTIONS=*|CLASSPATH=*"))
		return strstr(only, "java ") || strstr(only, "java\" ");
	return strpbrk(only, " \t\n");
}

/* JVM flags and Windows commands are no text for a POSIX shell: only quotes count in them. */
static void split_line(struct launcher *launcher, const struct word *line, struct words *words)
{
	struct arena *arena = launcher->arena;
	bool closed = words_split(arena, line, words);
	const char *first = words->count ? text_at(words, 0) : NULL;

	if (first && (is_option(first) || strstr(first, ":\\") || has_suffix(first, ".exe"))) {
		if (!closed)
			launcher_add_gap(launcher, first, "close it", "lacks its closing quote");
		return;
	}
	*words = (struct words){ 0 };
	words_add(arena, words, word_of(arena, "sh", NULL));
	words_add(arena, words, word_of(arena, "-c", NULL));
	words_add(arena, words,
		  word_slice(line, after_prefix(word_text(line), "$ ") ? 2 : 0, SIZE_MAX));
}

void launcher_init(struct launcher *launcher, const struct words *args,
		   const struct environment *environment, const struct sysroot *sysroot)
{
	struct arena *arena = arena_create();
	struct process_state *first = &launcher->first;
	struct words *command = &launcher->command;
	struct words words = *args;

	*launcher = (struct launcher){ arena };
	first->environment = environment_copy(arena, environment);
	first->environment.reads = ARENA_NEW(arena, struct variable_reads);
	first->directory = arena_text(arena, sysroot->workdir);
	for (; words.count && !is_line(&words) && is_assignment(text_at(&words, 0));
	     words = words_from(&words, 1))
		environment_put(&first->environment, words.items[0]);
	if (is_dockerfile(&words))
		dockerfile_read(launcher, &words);
	else if (words.count && is_line(&words))
		split_line(launcher, words.items[0], command);
	else
		words_add_all(arena, command, &words);
	launcher->process.environment = environment_copy(arena, &first->environment);
	launcher->process.directory = first->directory;
	if (!words.count || (command->count && is_option(text_at(command, 0))))
		launcher->after = *command;
	else if (command->count)
		shell_follow(launcher, sysroot);
	else if (!launcher->gap_count)
		launcher_add_gap(launcher, text_at(&words, 0), FIX_GIVE_JAVA, "starts no java");
}

void launcher_deinit(struct launcher *launcher)
{
	launch_files_deinit(&launcher->files);
	strings_deinit(&launcher->unset);
	strings_deinit(&launcher->assumptions);
	arena_destroy(launcher->arena);
	*launcher = (struct launcher){ 0 };
}

bool launcher_is_known(const struct launcher *launcher)
{
	static const char *const names[] = { "JAVA_TOOL_OPTIONS", "JDK_JAVA_OPTIONS",
					     "_JAVA_OPTIONS", "CLASSPATH" };
	bool is_known = !launcher->gap_count && !launcher->files.known_count;

	for (size_t i = 0; i < launcher->after.count; i++)
		is_known &= word_is_known(launcher->after.items[i]);
	for (size_t i = 0; i < ARRAY_LENGTH(names); i++) {
		const struct word *value =
			environment_get(&launcher->process.environment, names[i]);

		is_known &= !value || word_is_known(value);
	}
	return is_known;
}

const char *launcher_variable(const struct launcher *launcher, const char *name)
{
	return environment_text(&launcher->process.environment, name);
}

void launcher_add_gap(struct launcher *launcher, const char *words, const char *fix,
		      const char *reason, ...)
{
	if (launcher->gap_count == GAPS_KEPT)
		return;
	AUTO_FREE char *shown = text_display(words, strcspn(words, " \t\n=") + 1);
	struct launch_gap *gap = ARENA_APPEND(launcher->arena, launcher->gaps, launcher->gap_count);

	gap->words = arena_format(launcher->arena, "`%.200s`", shown);
	gap->reason = arena_adopt(launcher->arena, FORMATTED(reason));
	gap->fix = fix;
}

void launcher_note(struct strings *notes, const char *format, ...)
{
	AUTO_FREE char *note = FORMATTED(format);

	if (notes->count < NOTES_KEPT)
		strings_add_once(notes, note);
}
