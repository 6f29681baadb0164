/* Simple commands: their words, assignments and redirections, and what their name stands for. */
#include "launch/shell/evaluator.h"

#define DECLARING "export|readonly|local|declare|typeset"

/* Gives `set` with the bit of `fd` as that of `source` is; cleared if `source` is -1. */
static unsigned pointed(unsigned set, unsigned fd, int source)
{
	return (set & ~(1u << fd)) | (source < 0 ? 0 : (set >> source & 1) << fd);
}

static void point(struct process *process, unsigned fd, int source)
{
	process->captured = pointed(process->captured, fd, source);
	process->captured_outside = pointed(process->captured_outside, fd, source);
}

/* The descriptor that "2" or "/dev/stderr" names; -1 if it names none. */
static int descriptor_of(const char *text, bool is_path)
{
	if (is_path && text_matches(text, "/dev/stdout|/dev/stderr"))
		return is_text(text, "/dev/stdout") ? 1 : 2;
	if (is_path && !skip_prefix(&text, "/dev/fd/") && !skip_prefix(&text, "/proc/self/fd/"))
		return -1;
	return is_digits(text) && !text[1] ? *text - '0' : -1;
}

/* Whether a redirection goes on. `error`, an errno, stops it only among the target's files. */
static bool opens(struct shell *shell, const struct word *path, int error, bool is_sure)
{
	if (error && files_are_targets(shell))
		return !shell_fail(shell, STATUS_NOT_ZERO, path,
				   "correct the path, or make its folder first",
				   "cannot be opened for a redirection: %s", strerror(error));
	if (error && !shell->launcher->unopened)
		shell->launcher->unopened = word_display(path, SIZE_MAX);
	if (!is_sure || !files_are_targets(shell))
		shell_assume(shell, "The shell can open %s.", word_display(path, SIZE_MAX));
	return true;
}

static bool open_for_reading(struct shell *shell, const struct word *path, struct input *input)
{
	struct sysroot_file file;

	if (files_find(shell, path, &file) && !file.exists &&
	    !opens(shell, path, file.obstacle ?: ENOENT, false))
		return false;
	*input = (struct input){ files_read(shell, path, FILE_TEXT)
					 ?: shell_unknown(shell, SHAPE_TEXT) };
	return true;
}

static bool open_for_writing(struct shell *shell, const struct word *path)
{
	const char *text = word_text(path);
	size_t length = (size_t)(basename(text) - text);
	const struct word *folder = length ? word_slice(path, 0, length) : shell_word(shell, ".");
	struct sysroot_file file;

	if (after_prefix(text, "/proc/") || (after_prefix(text, "/dev/") && !strstr(text, "/shm/")))
		return true;
	if (shell_option(shell, SET_NOCLOBBER))
		shell_gap(shell, NULL, "redirects to a file under set -C");
	bool is_sure = word_is_known(path) && files_find(shell, folder, &file) &&
		       !files_made(shell, folder) && !setting_get(shell, "uid");
	int error = is_sure ? sysroot_may_write(files_sysroot(shell), text) : 0;

	if (!opens(shell, path, error == EREMOTE ? 0 : error, is_sure))
		return false;
	files_note(shell, path, FILE_CHANGED, "a redirection");
	return true;
}

static bool redirect(struct shell *shell, const struct redirection *redirection)
{
	shell->context.redirects = true;
	const struct word *target = expand_text(shell, &redirection->target);

	shell->context.redirects = false;
	bool duplicates = redirection->kind == REDIRECT_DUPLICATE;
	int source = redirection->kind == REDIRECT_TEXT
			     ? -1
			     : descriptor_of(word_text(target), !duplicates);
	struct input input = { redirection->kind == REDIRECT_TEXT ? target : NULL };
	bool with_errors = redirection->with_errors, opened = true;

	if (duplicates && source < 0 && !is_text(word_text(target), "-")) {
		/* >&file is bash's old form of &>file. */
		if (!word_is_known(target) || !shell_has(shell, FEATURE_EXTENDED))
			shell_gap(shell, NULL, "has a redirection that is not followed");
		with_errors = true;
		duplicates = false;
	}
	if (redirection->kind == REDIRECT_READ && source < 0)
		opened = open_for_reading(shell, target, &input);
	else if (redirection->kind != REDIRECT_TEXT && !duplicates && source < 0)
		opened = open_for_writing(shell, target);
	if (!opened)
		return false;
	point(&shell->now.process, redirection->fd, source);
	if (with_errors)
		point(&shell->now.process, 2, source);
	if (!redirection->fd && source)
		shell->now.input = input;
	return shell->now.live;
}

bool redirections_apply(struct shell *shell, const struct redirection *list)
{
	while (list && redirect(shell, list))
		list = list->next;
	return !list;
}

static void undo(const struct redirection *list, const struct state *before, struct state *state)
{
	struct process *process = &state->process;

	for (; list; list = list->next) {
		unsigned bits = 1u << list->fd | (list->with_errors ? 1u << 2 : 0);

		process->captured ^= (process->captured ^ before->process.captured) & bits;
		process->captured_outside ^=
			(process->captured_outside ^ before->process.captured_outside) & bits;
		state->input = list->fd ? state->input : before->input;
	}
}

void redirections_undo(const struct redirection *list, const struct state *before,
		       struct outcome *outcome)
{
	undo(list, before, &outcome->ok);
	undo(list, before, &outcome->failed);
}

static void assign(struct shell *shell, const struct syntax_word *word,
		   struct assignment assignment)
{
	if (variable_assign(shell, &assignment))
		return;
	/* bash drops the rest of the line instead. */
	if (shell_has(shell, FEATURE_BASH))
		shell_gap(shell, word->name, "is read-only");
	else
		shell_abort(shell, word->name, FIX_CORRECT_SCRIPT, "is read-only");
}

struct outcome run_words(struct shell *shell, struct words words, bool with_functions)
{
	const struct word *name = words.items[0];
	const struct builtin *builtin = builtin_find(shell, word_text(name));
	struct variable function = function_get(shell, word_text(name));

	if (with_functions && function.function) {
		if (function.unsure & ATTRIBUTE_SET)
			shell_gap(shell, name, "is a function that branches define differently");
		return run_function(shell, function.function, words);
	}
	if (!strchr(word_text(name), '/') && !shell_knows(shell, name))
		shell_gap_for_doubt(shell, NULL);
	if (builtin && builtin->steer)
		return builtin->steer(shell, words);
	if (builtin) {
		int status = builtin->run ? builtin->run(shell, words) : STATUS_NOT_READ;

		if (status == STATUS_NOT_READ && shell_knows_all(shell, words))
			shell_gap(shell, name, "is used in a way that is not followed");
		else if (status == STATUS_NOT_READ)
			shell_gap_for_doubt(shell, name);
		return shell_finish(shell, status == STATUS_NOT_READ ? STATUS_UNKNOWN : status);
	}
	struct subshell child;

	subshell_begin(shell, &child, false);
	return subshell_end(shell, &child, run_program(shell, words, STARTER_SHELL), NULL);
}

/* An assignment whose value is a list comes after `declare` has seen its name. */
struct command {
	struct words words;
	struct assignment *arrays;
	size_t array_count;
};

static void expand_words(struct shell *shell, const struct syntax_node *node,
			 struct command *command)
{
	for (const struct syntax_word *word = node->words; word; word = word->next) {
		if (!word->name) {
			expand_fields(shell, &word->parts, &command->words);
			continue;
		}
		struct assignment assignment = expand_assignment(shell, word);
		const struct word *field = word->name;

		for (size_t i = 0; i < word->parts.count; i++) {
			if (is_text(parts_text_at(&word->parts, i), "{") &&
			    shell_has(shell, FEATURE_BASH))
				shell_gap(shell, field,
					  "is declared with braces, which bash may expand");
		}
		if (word->is_list || assignment.subscript || word->appends)
			*ARENA_APPEND(shell->arena, command->arrays, command->array_count) =
				assignment;
		else
			field = shell_pair(shell, field, "=", assignment.values.items[0]);
		words_add(shell->arena, &command->words, field);
	}
}

/* `declare -r` has made the variable read-only before its list is assigned. */
static void assign_declared(struct shell *shell, const struct assignment *assignment)
{
	const char *name = word_text(assignment->name);
	unsigned readonly = variable_get(shell, name)->attributes & ATTRIBUTE_READONLY;

	variable_mark(shell, name, 0, readonly);
	variable_assign(shell, assignment);
	variable_mark(shell, name, readonly, 0);
}

static bool is_operand(struct words words, const struct word *name)
{
	for (size_t i = 1; i < words.count; i++) {
		const char *rest = after_prefix(text_at(words, i), word_text(name));

		if (rest && (!*rest || *rest == '='))
			return true;
	}
	return false;
}

/* Assignments before a command are exported to it, and last only as long as it does. */
static struct outcome run_with_assignments(struct shell *shell, const struct syntax_node *node,
					   struct words words)
{
	const struct builtin *builtin = builtin_find(shell, text_at(words, 0));
	bool stay =
		node->assignments && builtin && builtin->special && shell_has(shell, FEATURE_POSIX);
	bool exported =
		!stay || is_text(text_at(words, 0), "exec") || shell_has(shell, FEATURE_BASH);
	const struct table *hidden = NULL;

	for (const struct syntax_word *word = node->assignments; word; word = word->next) {
		const struct name *name = shell_name(shell, word_text(word->name));
		const struct table *earlier = shell->now.process.variables;
		/* What ${NAME:=...} assigns here outlasts the command, even to this name. */
		struct assignment assignment = expand_assignment(shell, word);

		if (hidden && shell->now.process.variables != earlier &&
		    dialect_has(shell->context.dialect, FEATURE_BASH) != TRI_NO)
			shell_gap(shell, word->name, "assigns twice before a command");
		if (!table_get(hidden, name))
			table_put(shell, &hidden, name, variable_get(shell, name->text));
		assign(shell, word, assignment);
		variable_mark(shell, name->text, exported ? ATTRIBUTE_EXPORTED : 0, 0);
	}
	if (!shell->now.live)
		return (struct outcome){ 0 };
	const struct table *given = shell->now.process.variables;
	struct outcome outcome = run_words(shell, words, true);
	struct state *states[] = { &outcome.ok, &outcome.failed };

	for (const struct syntax_word *word = node->assignments; word && !stay; word = word->next) {
		const struct name *name = shell_name(shell, word_text(word->name));
		const struct variable *variable = table_get(hidden, name);

		if (text_matches(text_at(words, 0), DECLARING) && is_operand(words, word->name))
			continue;
		for (size_t i = 0; i < ARRAY_LENGTH(states); i++) {
			const struct table **table = &states[i]->process.variables;

			/* In bash, a function that exports such a variable makes it last. */
			if (states[i]->live && !builtin &&
			    table_get(*table, name) != table_get(given, name) &&
			    dialect_has(shell->context.dialect, FEATURE_BASH) != TRI_NO)
				states[i]->gap = shell_remark(
					shell, word->name, FIX_RUN_SCRIPT,
					"is changed by the function that it is set for");
			table_put(shell, table, name, variable);
		}
	}
	return outcome;
}

/* A script is written for variables that may well be unset, so only typed text gets the warning. */
static void tell_unset(struct shell *shell, struct words names, struct words words,
		       bool starts_java)
{
	for (size_t i = 0; i < names.count; i++) {
		const char *name = word_display(names.items[i], SIZE_MAX);

		if (!shell->context.script && !is_text(text_at(words, 0), "[") &&
		    !is_text(text_at(words, 0), "test"))
			launcher_note(&shell->launcher->unset, "%s", name);
		else if (starts_java && !shell->sysroot->image)
			shell_assume(shell, "$%s is not set (--setenv).", name);
	}
}

struct outcome run_simple(struct shell *shell, const struct syntax_node *node)
{
	const struct remark *failure = shell->now.failure;
	struct command command = { 0 };
	struct outcome outcome;

	shell->unset = (struct words){ 0 };
	shell->substitution_status = 0;
	expand_words(shell, node, &command);
	struct words words = command.words;
	struct state before = shell->now;
	const struct builtin *builtin = builtin_find(shell, text_at(words, 0));

	shell->now.failure = is_text(text_at(words, 0), "exit") ? failure : NULL;
	for (const struct syntax_word *word = node->assignments; word && !words.count;
	     word = word->next)
		assign(shell, word, expand_assignment(shell, word));
	struct words unset = shell->unset;

	if (!shell->now.live || !redirections_apply(shell, node->redirections)) {
		if (builtin && builtin->special && shell_has(shell, FEATURE_POSIX))
			shell_exit(shell, STATUS_NOT_ZERO);
		outcome = shell_finish(shell, STATUS_NOT_ZERO);
	} else if (!words.count) {
		outcome = shell_finish_as_before(shell, shell->substitution_status);
	} else {
		if (shell->now.process.options & SET_XTRACE)
			shell_fail_for(shell, 0, NULL);
		outcome = run_with_assignments(shell, node, words);
	}
	shell->now = outcome.ok;
	for (size_t i = 0; i < command.array_count && shell->now.live; i++)
		assign_declared(shell, &command.arrays[i]);
	outcome.ok = shell->now;
	if (words.count != 1 || !is_text(text_at(words, 0), "exec"))
		redirections_undo(node->redirections, &before, &outcome);
	tell_unset(shell, unset, words, shell->java_place == node->place);
	return outcome;
}
