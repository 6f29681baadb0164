/* The builtins for variables and parameters: export, local, declare, unset, shift, getopts. */
#include "launch/shell/evaluator.h"

static void make_local(struct shell *shell, const struct word *name)
{
	const struct variable *outer = variable_get(shell, word_text(name));
	struct variable local = *outer;

	if (outer->scope == shell->context.scope)
		return;
	/* In dash a local variable begins with the value that it hides. */
	if (shell_has(shell, FEATURE_EXTENDED))
		local = (struct variable){ .attributes = outer->attributes & (ATTRIBUTE_EXPORTED |
									      ATTRIBUTE_READONLY) };
	local.scope = shell->context.scope;
	local.hidden = outer;
	variable_put(shell, word_text(name), local);
	words_add(shell->arena, shell->context.locals, name);
}

/* export -f, and declare -F as a test. */
static int declare_functions(struct shell *shell, struct words names, bool exports)
{
	int status = 0;

	for (size_t i = 0; i < names.count; i++) {
		struct variable function = function_get(shell, text_at(names, i));

		function.attributes |= exports ? ATTRIBUTE_EXPORTED : 0;
		status |= !function.function;
		function_put(shell, text_at(names, i), function);
	}
	if (!exports)
		shell_write_unknown(shell, "declare");
	return status;
}

/* What export, readonly, local or declare does to each of its operands. */
struct declaration {
	const struct word *command;
	bool is_local;
	unsigned type, add,
		remove; /* Attributes. The type applies to the value, so it comes first. */
};

static int declare(struct shell *shell, const struct declaration *how, const struct word *word)
{
	size_t length = variable_name_length(word_text(word));
	const struct word *spelling = word_slice(word, 0, length);
	const char *name = word_text(spelling), *rest = word_text(word) + length;
	int status = 0;

	if ((word_known_length(word) == length && *rest) || word_shape(word) == SHAPE_WORDS ||
	    is_one_of(*rest, "+[") ||
	    (after_prefix(rest, "=(") && variable_get(shell, name)->attributes + how->type > 1))
		return STATUS_NOT_READ;
	if (!length || (*rest && *rest != '='))
		return builtin_misused(shell, how->command,
				       "has a word that is no variable's name");
	if (how->is_local)
		make_local(shell, spelling);
	/* Whether a bare `local` hides an exported variable differs between shells. */
	if (*word_text(how->command) == 'l' && !*rest && !variable_value(shell, name) &&
	    variable_get(shell, name)->attributes & ATTRIBUTE_EXPORTED &&
	    shell_has(shell, FEATURE_EXTENDED))
		return STATUS_NOT_READ;
	variable_mark(shell, name, how->type, 0);
	if (*rest && !variable_set(shell, name, word_from(word, length + 1)))
		status = builtin_misused(shell, how->command, "changes a read-only variable");
	variable_mark(shell, name, how->add, how->remove);
	return status;
}

int builtin_declare(struct shell *shell, struct words words)
{
	struct declaration how = { words.items[0] };
	char kind = *word_text(how.command);
	bool is_bash = *text_at(words, 1) == '-' && shell_has(shell, FEATURE_BASH);
	const char *letters = kind == 'e' ? "nf" : "aAirxgfF";
	struct letters options;
	int status = 0;

	if (!options_take(&words, is_bash ? letters : "", &options))
		return STATUS_NOT_READ;
	const char *first = text_at(words, 0);

	if (options.given['g'] &&
	    variable_get(shell, arena_copy(shell->arena, first, variable_name_length(first)))
		    ->scope)
		return STATUS_NOT_READ;
	if (options.given['f'] || options.given['F'] || !words.count)
		return declare_functions(shell, words, kind == 'e');
	if (kind == 'l' && !shell->context.scope) {
		if (!shell_has(shell, FEATURE_BASH))
			shell_abort(shell, how.command, FIX_CORRECT_SCRIPT, "is in no function");
		return builtin_misused(shell, how.command, "is in no function");
	}
	how.is_local = kind != 'e' && kind != 'r' && shell->context.scope && !options.given['g'];
	how.type |= options.given['a'] ? ATTRIBUTE_ARRAY : 0;
	how.type |= options.given['A'] ? ATTRIBUTE_ARRAY | ATTRIBUTE_ASSOCIATIVE : 0;
	how.type |= options.given['i'] ? ATTRIBUTE_INTEGER : 0;
	how.add |= kind == 'e' || options.given['x'] ? ATTRIBUTE_EXPORTED : 0;
	how.add |= kind == 'r' || options.given['r'] ? ATTRIBUTE_READONLY : 0;
	how.remove = options.given['n'] ? ATTRIBUTE_EXPORTED : 0;
	for (size_t i = 0; i < words.count && shell->now.live && status != STATUS_NOT_READ; i++)
		status = declare(shell, &how, words.items[i]) ?: status;
	return status;
}

static bool unset_element(struct shell *shell, const char *name, const struct word *subscript)
{
	struct variable variable = *variable_get(shell, name);
	struct words values = { 0 };
	size_t index;

	if (!variable_index(shell, &variable, subscript, &index))
		return false;
	words_add_all(shell->arena, &values, &variable.values);
	if (index < values.count)
		values.items[index] = NULL;
	while (!variable.keys.count && values.count && !values.items[values.count - 1])
		values.count--;
	variable.values = values;
	variable_put(shell, name, variable);
	return true;
}

int builtin_unset(struct shell *shell, struct words words)
{
	const struct word *command = words.items[0];
	struct letters options;
	int status = 0;

	if (!options_take(&words, "fv", &options) || !shell_knows_all(shell, words))
		return STATUS_NOT_READ;
	for (size_t i = 0; i < words.count; i++) {
		const char *text = text_at(words, i);
		size_t length = variable_name_length(text);
		const char *name = arena_copy(shell->arena, text, length);
		const struct variable *variable = variable_get(shell, name);

		if (options.given['f'] ||
		    (!options.given['v'] && !variable->values.count &&
		     dialect_has(shell->context.dialect, FEATURE_BASH) == TRI_YES))
			function_put(shell, text, (struct variable){ 0 });
		if (options.given['f'])
			continue;
		if (text[length] && !shell_has(shell, FEATURE_BASH)) {
			status = builtin_misused(shell, command,
						 "has a word that is no variable's name");
		} else if (text[length]) {
			if (text[length] != '[' || !has_suffix(text, "]") ||
			    !unset_element(shell, name,
					   word_slice(words.items[i], length + 1,
						      strlen(text) - length - 2)))
				return STATUS_NOT_READ;
		} else if (variable->attributes & ATTRIBUTE_READONLY) {
			status = builtin_misused(shell, command, "changes a read-only variable");
		} else if (variable->scope && variable->scope < shell->context.scope &&
			   shell_has(shell, FEATURE_BASH)) {
			/* bash uncovers what a caller's local variable hid. */
			variable_put(shell, name, *variable->hidden);
		} else {
			variable_put(shell, name,
				     (struct variable){ .scope = variable->scope,
							.hidden = variable->hidden });
		}
	}
	return status;
}

int builtin_shift(struct shell *shell, struct words words)
{
	struct words *parameters = &shell->now.process.parameters;
	int64_t count = 1;

	if (words.count > 1 && (!integer_parse(text_at(words, 1), &count) || count < 0))
		return STATUS_NOT_READ;
	struct words gone = { parameters->items, min_u64((uint64_t)count, parameters->count) };

	/* An unknown number of parameters leaves an unknown number. */
	if (!shell_counts(shell, gone)) {
		*parameters = shell_unknown_list(shell);
		return STATUS_UNKNOWN;
	}
	if (gone.count < (uint64_t)count)
		return shell_has(shell, FEATURE_EXTENDED)
			       ? 1
			       : builtin_misused(shell, words.items[0], "has too few parameters");
	*parameters = words_after(*parameters, gone.count);
	return 0;
}

int builtin_getopts(struct shell *shell, struct words words)
{
	struct words given =
		words.count > 3 ? words_after(words, 3) : shell->now.process.parameters;
	const struct word *index = variable_value(shell, "OPTIND"), *value = NULL;
	const char *letters = text_at(words, 1);
	int64_t next;

	if (words.count < 3 || !shell_knows_all(shell, words) || !index ||
	    !integer_parse(word_text(index), &next) || next < 1)
		return STATUS_NOT_READ;
	/* dash keeps an index of its own, and may start afresh after the last option. */
	if (index == setting_get(shell, "getopts") && !shell_has(shell, FEATURE_BASH))
		return STATUS_NOT_READ;
	const char *text = text_at(given, (size_t)next - 1);
	bool ends = *text != '-' || !text[1] || is_text(text, "--");
	const char *letter = ends || text[1] == ':' ? NULL : strchr(letters, text[1]);
	bool takes_value = letter && letter[1] == ':';

	/* Clusters of letters, and wrong options, are not followed. */
	if (!shell_knows_all(shell,
			     (struct words){ given.items, min_u64((size_t)next, given.count) }) ||
	    (!ends &&
	     (!letter || (text[2] ? !takes_value : takes_value && (size_t)next == given.count))))
		return STATUS_NOT_READ;
	if (takes_value)
		value = text[2] ? word_from(given.items[next - 1], 2) : given.items[next++];
	next += !ends || is_text(text, "--");
	if (value || (!ends && !shell_has(shell, FEATURE_BASH)))
		variable_set(shell, "OPTARG", value ?: shell_word(shell, "%s", ""));
	else if (shell_has(shell, FEATURE_BASH))
		variable_put(shell, "OPTARG", (struct variable){ 0 });
	variable_set(shell, text_at(words, 2), shell_word(shell, "%c", ends ? '?' : *letter));
	variable_set(shell, "OPTIND", shell_word(shell, "%lld", (long long)next));
	setting_put(shell, "getopts", ends ? variable_value(shell, "OPTIND") : NULL);
	return ends;
}
