/* The builtins that change the shell's process: set, shopt, cd, ulimit and trap. */
#include "launch/shell/evaluator.h"

/* Options without an `effect` change nothing that is followed. */
static const struct option {
	const char *letters, *names;
	enum shell_option effect;
	enum feature needs;
} options[] = {
	{ "e", "errexit", SET_ERREXIT },
	{ "u", "nounset", SET_NOUNSET },
	{ "f", "noglob", SET_NOGLOB },
	{ "a", "allexport", SET_ALLEXPORT },
	{ "C", "noclobber", SET_NOCLOBBER },
	{ "x", "xtrace", SET_XTRACE },
	{ "", "pipefail", SET_PIPEFAIL, FEATURE_PIPEFAIL },
	{ "vmb", "verbose|monitor|notify|ignoreeof|nolog|vi|emacs" },
	{ "E", "errtrace", .needs = FEATURE_EXTENDED },
	{ "hTHp", "hashall|functrace|histexpand|history|privileged", .needs = FEATURE_BASH },
};

/* dash has pipefail since 0.5.12-7 in Debian. Only its binary tells which it is. */
static bool has_feature(struct shell *shell, enum feature feature)
{
	const struct word *program = shell->context.program, *bytes = NULL;

	if (feature != FEATURE_PIPEFAIL ||
	    dialect_has(shell->context.dialect, feature) != TRI_UNKNOWN)
		return shell_has(shell, feature);
	if (program_find(shell, program, &program) == TRI_YES)
		bytes = files_read(shell, program, FILE_BINARY);
	if (bytes && strstr(word_text(bytes), "errexit"))
		return strstr(word_text(bytes), "pipefail");
	shell_gap(shell, NULL, "sets pipefail, and it is not known whether sh has that");
	return true;
}

static void turn(struct shell *shell, enum shell_option option, bool on)
{
	struct process *process = &shell->now.process;

	process->options = on ? process->options | option : process->options & ~option;
	process->unsure_options &= ~option;
}

/* False if the shell lacks the option. */
static bool set_option(struct shell *shell, char letter, const struct word *name, bool on)
{
	for (size_t i = 0; i < ARRAY_LENGTH(options); i++) {
		if (name ? !text_matches(word_text(name), options[i].names)
			 : !is_one_of(letter, options[i].letters))
			continue;
		turn(shell, options[i].effect, on);
		return has_feature(shell, options[i].needs);
	}
	shell_gap(shell, NULL, "sets an option of the shell that is not followed");
	return true;
}

size_t settings_read(struct shell *shell, struct words words, struct letters *invocation)
{
	size_t next = 1;

	while (next < words.count && is_one_of(*text_at(words, next), "-+")) {
		const struct word *word = words.items[next++];
		const char *text = word_text(word);

		if (is_text(text, "--") || !text[1])
			break;
		if (invocation && text_matches(text, "--login|--norc|--noprofile|--posix")) {
			invocation->given[(int)text[2]] = word;
			continue;
		}
		for (const char *letter = text + 1; *letter; letter++) {
			bool is_named = *letter == 'o' && next < words.count;

			if (invocation && is_one_of(*letter, "clis"))
				invocation->given[(int)*letter] = word;
			else if (!set_option(shell, *letter, is_named ? words.items[next++] : NULL,
					     *text == '-'))
				return 0;
		}
	}
	return next;
}

int builtin_set(struct shell *shell, struct words words)
{
	if (words.count == 1 || (words.count == 2 && text_matches(text_at(words, 1), "-o|+o"))) {
		shell_write_unknown(shell, "set");
		return 0;
	}
	size_t first = settings_read(shell, words, NULL);

	if (!first)
		return builtin_misused(shell, words.items[0], "has an option that is not there");
	bool has_dashes = is_text(text_at(words, first - 1), "--");

	if (first < words.count && !has_dashes && !word_known_length(words.items[first]) &&
	    word_length(words.items[first]))
		return STATUS_NOT_READ;
	if (first < words.count || has_dashes)
		shell->now.process.parameters = words_after(words, first);
	return 0;
}

int builtin_shopt(struct shell *shell, struct words words)
{
	struct letters given;

	if (!options_take(&words, "suqo", &given) || !given.given['s'] == !given.given['u'])
		return STATUS_NOT_READ;
	for (size_t i = 0; i < words.count; i++) {
		const char *name = text_at(words, i);
		bool on = given.given['s'];

		if (given.given['o'])
			set_option(shell, 0, words.items[i], on);
		else if (is_text(name, "nullglob"))
			turn(shell, SET_NULLGLOB, on);
		else if (is_text(name, "dotglob"))
			turn(shell, SET_DOTGLOB, on);
		else if (is_text(name, "inherit_errexit"))
			turn(shell, SET_INHERIT_ERREXIT, on);
		/* These options affect only what is not followed anyway. */
		else if (on &&
			 !text_matches(name, "extglob|expand_aliases|checkwinsize|histappend"))
			return STATUS_NOT_READ;
	}
	return 0;
}

int directory_change(struct shell *shell, const struct word *path, bool physical)
{

	const struct word *next = physical ? path : files_absolute(shell, path);
	struct sysroot_file file;
	bool is_known = files_find(shell, next, &file);

	if (is_known && (!file.is_directory || files_permit(shell, next, X_OK) == TRI_NO)) {
		if (files_are_targets(shell))
			return shell_fail(shell, STATUS_NOT_ZERO, path,
					  "correct the path, or add the folder",
					  "is no directory that cd can enter");
		shell_gap_for_file(shell, path, "is no directory here, so cd fails");
	}
	if (!is_known && file.is_regular)
		shell_gap_for_doubt(shell, path);
	if (physical)
		next = files_real_path(shell, path) ?: files_absolute(shell, path);
	variable_set(shell, "OLDPWD", files_directory(shell));
	variable_set(shell, "PWD", next);
	shell->now.process.directory = next;
	if (!is_known && word_is_known(next) && !files_made(shell, next))
		shell_assume(shell, "The shell can enter %s.", word_display(next, SIZE_MAX));
	return shell_knows(shell, next) ? 0 : STATUS_UNKNOWN;
}

int builtin_cd(struct shell *shell, struct words words)
{
	const struct word *search = variable_value(shell, "CDPATH");
	struct letters given;

	if (!options_take(&words, "LP", &given) || words.count > 1 ||
	    (search && word_length(search) && !is_one_of(*text_at(words, 0), "/.")))
		return STATUS_NOT_READ;
	bool goes_back = is_text(text_at(words, 0), "-");
	const struct word *path = words.count && !goes_back
					  ? words.items[0]
					  : variable_value(shell, goes_back ? "OLDPWD" : "HOME");

	if (path && goes_back)
		shell_write_line(shell, path);
	return path ? directory_change(shell, path, given.given['P']) : STATUS_NOT_READ;
}

/* The setting "pushd" has a line for each directory, the newest first. */
int builtin_push(struct shell *shell, struct words words)
{
	const struct word *stack = setting_get(shell, "pushd") ?: shell_word(shell, "%s", "");
	const struct word *here = files_directory(shell);
	bool pushes = is_text(text_at(words, 0), "pushd");
	size_t length = strcspn(word_text(stack), "\n");

	if (words.count != 1u + pushes || is_one_of(*text_at(words, 1), "+-") ||
	    (!pushes && !length))
		return STATUS_NOT_READ;
	int status = directory_change(shell, pushes ? words.items[1] : word_slice(stack, 0, length),
				      false);

	if (!status || status == STATUS_UNKNOWN)
		setting_put(shell, "pushd",
			    pushes ? shell_pair(shell, here, "\n", stack)
				   : word_from(stack, length + 1));
	shell_write_unknown(shell, text_at(words, 0));
	return status;
}

/* Each limit is a setting under its letter. Whether the system allows it is not known. */
int builtin_ulimit(struct shell *shell, struct words words)
{
	char letter[2] = "f";
	bool sets = false;

	for (size_t i = 1; i < words.count; i++) {
		const char *text = text_at(words, i);

		for (const char *at = text + 1; *text == '-' && *at; at++)
			*letter = is_one_of(*at, "SH") ? *letter : *at;
		if (*text != '-')
			setting_put(shell, letter, words.items[i]);
		sets |= *text != '-';
	}
	shell_doubt(shell, "the result of ulimit");
	if (!sets)
		shell_write_line(shell, shell_unknown(shell, SHAPE_TOKEN));
	return STATUS_UNKNOWN;
}

/* No signal is taken to come before java starts. */
int builtin_trap(struct shell *shell, struct words words)
{
	const struct word *command = words.items[0];

	words = words_after(words, 1 + is_text(text_at(words, 1), "--"));
	bool sets = *text_at(words, 0) && !is_text(text_at(words, 0), "-");

	for (size_t i = 1; i < words.count; i++) {
		const char *signal = text_at(words, i);

		if (text_matches(signal, "DEBUG|RETURN"))
			return STATUS_NOT_READ;
		if (text_matches(signal, "0|EXIT|exit"))
			turn(shell, SET_TRAPS_EXIT, sets);
		else if (is_text(signal, "ERR") && shell_has(shell, FEATURE_EXTENDED))
			turn(shell, SET_TRAPS_ERRORS, sets);
		else if ((is_text(signal, "ERR") || after_prefix(signal, "SIG")) &&
			 dialect_has(shell->context.dialect, FEATURE_EXTENDED) == TRI_NO)
			return shell_fail(shell, 1, command, "write TERM for SIGTERM, or use bash",
					  "has a name of a signal that dash does not know");
	}
	return 0;
}
