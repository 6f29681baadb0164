/* The table of builtins, and those that steer the path or find commands. */
#include "launch/shell/evaluator.h"

bool options_take(struct words *words, const char *letters, struct letters *options)
{
	*options = (struct letters){ 0 };
	for (words_shift(words); *text_at(*words, 0) == '-' && text_at(*words, 0)[1];) {
		const struct word *word = words_shift(words);
		const char *text = word_text(word);

		if (is_text(text, "--"))
			break;
		for (size_t i = 1; text[i]; i++) {
			const char *letter =
				isalnum((unsigned char)text[i]) ? strchr(letters, text[i]) : NULL;

			if (!letter || (letter[1] == ':' && !text[i + 1] && !words->count))
				return false;
			if (letter[1] == ':') {
				options->given[(int)*letter] =
					text[i + 1] ? word_from(word, i + 1) : words_shift(words);
				break;
			}
			options->given[(int)*letter] = word;
		}
	}
	return true;
}

int builtin_misused(struct shell *shell, const struct word *name, const char *clause)
{
	const struct builtin *builtin = builtin_find(shell, word_text(name));
	const struct remark *why = shell_remark(shell, name, FIX_CORRECT_SCRIPT, "%s, in %s",
						clause, shell->context.dialect->name);

	if (builtin->special && !shell->context.by_command && shell_has(shell, FEATURE_POSIX))
		shell_abort_for(shell, why);
	return shell_fail_for(shell, STATUS_NOT_ZERO, why);
}

/* For builtins that change nothing which is followed, and answer from the running system. */
static int ask_system(struct shell *shell, struct words words)
{
	shell_doubt(shell, "the result of %s", text_at(words, 0));
	if (words.count == 1 && is_text(text_at(words, 0), "umask"))
		shell_write_line(shell, shell_unknown(shell, SHAPE_TOKEN));
	else
		shell_write(shell, 1, shell_unknown(shell, SHAPE_TEXT));
	shell->now.detached &= !is_text(text_at(words, 0), "wait");
	return STATUS_UNKNOWN;
}

static int let(struct shell *shell, struct words words)
{
	int status = 0;

	for (size_t i = 1; i < words.count; i++)
		status = arithmetic_test(shell, words.items[i]);
	return status;
}

/* The operand of `exit` or `return`. */
static int status_given(struct shell *shell, struct words words)
{
	int64_t number;

	if (words.count == 1 && shell->now.fork)
		shell->doubt = shell->now.fork->cause;
	if (words.count == 1)
		return shell->now.status;
	if (!shell_knows_all(shell, words))
		return STATUS_UNKNOWN;
	if (words.count == 2 && integer_parse(text_at(words, 1), &number) && number >= 0 &&
	    number < 256)
		return (int)number;
	if (!is_text(text_at(words, 1), "-1"))
		shell_gap(shell, words.items[0], "has a status that shells take differently");
	else if (!shell_has(shell, FEATURE_BASH))
		builtin_misused(shell, words.items[0], "has a status below zero");
	return STATUS_NOT_ZERO;
}

static struct outcome steer_exit(struct shell *shell, struct words words)
{
	int status = status_given(shell, words);

	if (status && !shell->now.failure)
		shell->now.failure = shell_remark(shell, NULL, FIX_CORRECT_SCRIPT,
						  "exits with an error before it starts java");
	shell_exit(shell, status);
	return (struct outcome){ 0 };
}

static struct outcome steer_return(struct shell *shell, struct words words)
{
	if (!shell->context.returns && shell_has(shell, FEATURE_BASH))
		return shell_finish(shell,
				    builtin_misused(shell, words.items[0], "is in no function"));
	if (!shell->context.returns || shell->context.returns == shell->context.exits)
		return steer_exit(shell, words);
	outcome_join(shell, shell->context.returns,
		     shell_finish(shell, status_given(shell, words)));
	shell->departures++;
	return (struct outcome){ 0 };
}

static struct outcome steer_loop(struct shell *shell, struct words words)
{
	struct loop *loop = shell->context.loop;
	int64_t levels = 1;

	if (words.count > 1 && (!integer_parse(text_at(words, 1), &levels) || levels < 1))
		shell_gap(shell, words.items[0], "has a count that is not followed");
	if (!loop) {
		shell_gap(shell, words.items[0], "is outside a loop of its function or subshell");
		return shell_finish(shell, 0);
	}
	for (; levels > 1 && loop->outer; levels--)
		loop = loop->outer;
	shell->now.status = 0;
	state_join(shell, *text_at(words, 0) == 'b' ? &loop->broken : &loop->continued,
		   &shell->now);
	shell->now.live = false;
	return (struct outcome){ 0 };
}

static struct outcome steer_eval(struct shell *shell, struct words words)
{
	bool has_dashes = is_text(text_at(words, 1), "--") && shell_has(shell, FEATURE_BASH);

	return run_text(shell, shell_concat(shell, words_after(words, 1 + has_dashes), " "));
}

static struct outcome steer_source(struct shell *shell, struct words words)
{
	const struct word *path = words.count > 1 ? words.items[1] : words.items[0], *text = NULL;
	bool has_parameters = words.count > 2 && shell_has(shell, FEATURE_EXTENDED);
	enum tristate found = TRI_YES;
	struct sysroot_file file;

	if (!strchr(word_text(path), '/'))
		found = path_search(shell, path, R_OK, &path);
	if (found == TRI_NO && !shell_has(shell, FEATURE_POSIX))
		found = TRI_YES; /* bash then looks in the working directory. */
	if (found == TRI_YES && files_find(shell, path, &file) &&
	    (!file.exists || file.obstacle == EACCES))
		found = TRI_NO;
	if (found == TRI_NO && files_are_targets(shell)) {
		const struct remark *why =
			shell_remark(shell, path, "add the file, or correct its path",
				     "cannot be sourced, as it is missing or closed");

		if (shell_has(shell, FEATURE_POSIX) && !shell->context.by_command)
			shell_abort_for(shell, why);
		return shell_finish(shell, shell_fail_for(shell, STATUS_NOT_ZERO, why));
	}
	if (found == TRI_NO)
		shell_gap_for_file(shell, path, "is no file here");
	else if (found != TRI_YES || !(text = files_read(shell, path, FILE_TEXT)))
		shell_gap_for_doubt(shell, path);
	return text ? run_sourced(shell, path, text,
				  words_after(words, has_parameters ? 2 : SIZE_MAX))
		    : shell_finish(shell, 0);
}

static struct outcome steer_exec(struct shell *shell, struct words words)
{
	struct letters options = { 0 };
	const struct word *name = words.items[0];

	/* dash takes an option for the program's name. */
	if (*text_at(words, 1) != '-' || !shell_has(shell, FEATURE_EXTENDED))
		words = words_after(words, 1);
	else if (!shell_has(shell, FEATURE_BASH) || !options_take(&words, "a:cl", &options))
		shell_gap(shell, name, "has an option that is not followed");
	if (!words.count)
		return shell_finish(shell, 0);
	if (*text_at(words, 0) == '-')
		return shell_finish(shell, builtin_misused(shell, name, "takes no options"));
	if (options.given['c'])
		variables_drop(shell);
	struct outcome outcome = run_program(shell, words, STARTER_SHELL);

	shell->now = outcome.ok;
	shell_exit(shell, 0);
	shell->now = outcome.failed;
	shell_exit(shell, outcome.failed.status);
	return (struct outcome){ 0 };
}

/* `command -v`, `type`, `hash` and `which`. `wording` is how the answer is printed. */
int command_describe(struct shell *shell, struct words names, enum wording wording)
{
	if (names.count != 1)
		return names.count ? STATUS_NOT_READ : 0;
	const struct word *path = names.items[0];
	bool is_own =
		wording != WORDING_PROGRAM && (function_get(shell, word_text(path)).function ||
					       builtin_find(shell, word_text(path)));
	enum tristate found = is_own ? TRI_YES : program_find(shell, path, &path);

	if (found == TRI_NO)
		return wording == WORDING_PROSE ? shell_fail_for(shell, STATUS_NOT_ZERO, NULL)
						: STATUS_NOT_ZERO;
	if (wording == WORDING_PROSE && found == TRI_YES)
		shell_doubt(shell, "how the shell describes a command");
	if (wording == WORDING_PROSE || found == TRI_UNKNOWN)
		path = shell_unknown(shell, SHAPE_TEXT);
	shell_write_line(shell, path);
	return status_of(found);
}

static int describe(struct shell *shell, struct words words)
{
	struct letters options;

	if (!options_take(&words, shell_has(shell, FEATURE_BASH) ? "pPtar" : "r", &options))
		return STATUS_NOT_READ;
	return command_describe(shell, words,
				options.given['p'] || options.given['P'] ? WORDING_PROGRAM
									 : WORDING_PROSE);
}

static struct outcome steer_command(struct shell *shell, struct words words)
{
	const struct word *name = words.items[0];
	struct letters options;
	int status = 0;

	if (!options_take(&words, "vV", &options)) {
		status = STATUS_NOT_READ;
	} else if (options.given['v'] || options.given['V']) {
		status = command_describe(shell, words,
					  options.given['v'] ? WORDING_NAME : WORDING_PROSE);
	} else if (words.count && shell_descend(shell)) {
		shell->context.by_command = true;
		struct outcome outcome = run_words(shell, words, false);

		shell->context.by_command = false;
		shell->depth--;
		return outcome;
	}
	if (status == STATUS_NOT_READ)
		shell_gap(shell, name, "is used in a way that is not followed");
	return shell_finish(shell, status == STATUS_NOT_READ ? 0 : status);
}

static const struct builtin builtins[] = {
	{ "test", builtin_test },
	{ "echo", builtin_echo },
	{ ":", tool_true, .special = true },
	{ "true|false", tool_true },
	{ "export|readonly", builtin_declare, .special = true },
	{ "local", builtin_declare },
	{ "declare|typeset", builtin_declare, .needs = FEATURE_BASH },
	{ "set", builtin_set, .special = true },
	{ "unset", builtin_unset, .special = true },
	{ "shift", builtin_shift, .special = true },
	{ "trap", builtin_trap, .special = true },
	{ "exit", .steer = steer_exit, .special = true },
	{ "return", .steer = steer_return, .special = true },
	{ "break|continue", .steer = steer_loop, .special = true },
	{ "eval", .steer = steer_eval, .special = true },
	{ "exec", .steer = steer_exec, .special = true },
	{ ".", .steer = steer_source, .special = true },
	{ "source", .steer = steer_source, .special = true, .needs = FEATURE_EXTENDED },
	{ "command", .steer = steer_command },
	{ "builtin", .steer = steer_command, .needs = FEATURE_BASH },
	{ "printf", builtin_printf },
	{ "read", builtin_read },
	{ "mapfile|readarray", builtin_mapfile, .needs = FEATURE_BASH },
	{ "cd", builtin_cd },
	{ "pushd|popd", builtin_push, .needs = FEATURE_BASH },
	{ "pwd", tool_pwd },
	{ "getopts", builtin_getopts },
	{ "shopt", builtin_shopt, .needs = FEATURE_BASH },
	{ "ulimit", builtin_ulimit },
	{ "type|hash", describe },
	{ "let", let, .needs = FEATURE_EXTENDED },
	{ "wait|kill|jobs|umask|times|fg|bg", ask_system },
	{ "compgen|caller|disown|dirs", ask_system, .needs = FEATURE_BASH },
	{ "alias|unalias" },
	{ "enable", .needs = FEATURE_BASH },
};

const struct builtin *builtin_find(struct shell *shell, const char *name)
{
	for (size_t i = 0; *name && i < ARRAY_LENGTH(builtins); i++) {
		if (text_matches(is_text(name, "[") ? "test" : name, builtins[i].names))
			return shell_has(shell, builtins[i].needs) ? &builtins[i] : NULL;
	}
	return NULL;
}
