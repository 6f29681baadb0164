/* A shell's variables and arrays, over the environment that the launch begins with. */
#include "launch/shell/evaluator.h"

enum { MAX_ARG_STRLEN = 128 << 10 };

static const struct variable unset_variable;

struct name *shell_name(struct shell *shell, const char *text)
{
	struct name *name = map_find(&shell->names, text);

	if (name)
		return name;
	const struct word *word = word_of(shell->arena, text, NULL);

	words_add(shell->arena, &shell->known_names, word);
	name = KEEP(shell, &(struct name){ word_text(word), shell->known_names.count });
	map_add(&shell->names, name->text, name);
	return name;
}

const struct variable *table_get(const struct table *table, const struct name *name)
{
	for (size_t way = name->number; table && way > 1; way /= 2)
		table = table->children[way % 2];
	return table ? table->variable : NULL;
}

void table_put(struct shell *shell, const struct table **table, const struct name *name,
	       const struct variable *variable)
{
	for (size_t way = name->number;; way /= 2) {
		struct table *copy = ARENA_NEW(shell->arena, struct table);

		if (*table)
			*copy = **table;
		*table = copy;
		table = &copy->children[way % 2];
		if (way == 1) {
			copy->name = name;
			copy->variable = variable;
			return;
		}
	}
}

static struct variable exported(struct shell *shell, const struct word *value)
{
	return (struct variable){ shell_list(shell, value),
				  .attributes = value ? ATTRIBUTE_EXPORTED : 0 };
}

static const struct variable *inherit(struct shell *shell, const char *name)
{
	const struct environment *environment = &shell->launcher->first.environment;
	const struct word *value = environment_get(environment, name);
	struct variable variable = exported(shell, value);

	/* A value that is not known at all may come from a ConfigMap that lacks it. */
	if (value && !word_known_length(value) && word_shape(value) == SHAPE_TEXT &&
	    !word_is_known(value))
		variable.unsure = ATTRIBUTE_SET | ATTRIBUTE_EXPORTED;
	return KEEP(shell, &variable);
}

const struct variable *variable_in(struct shell *shell, const struct process *process,
				   const struct name *name)
{
	const struct variable *variable = table_get(process->variables, name);

	if (variable || process->bare)
		return variable ?: &unset_variable;
	if (!name->inherited)
		shell_name(shell, name->text)->inherited = inherit(shell, name->text);
	return name->inherited;
}

const struct variable *variable_get(struct shell *shell, const char *name)
{
	return variable_in(shell, &shell->now.process, shell_name(shell, name));
}

void variable_put(struct shell *shell, const char *name, struct variable variable)
{
	if (variable.attributes == ATTRIBUTE_EXPORTED && variable.values.count &&
	    word_length(variable.values.items[0]) >= MAX_ARG_STRLEN)
		shell_gap(shell, NULL, "exports a longer value than Linux passes to a program");
	table_put(shell, &shell->now.process.variables, shell_name(shell, name),
		  KEEP(shell, &variable));
}

const struct word *variable_value(struct shell *shell, const char *name)
{
	return word_at(variable_get(shell, name)->values, 0);
}

void variable_mark(struct shell *shell, const char *name, unsigned add, unsigned remove)
{
	struct variable variable = *variable_get(shell, name);

	if (!add && !remove)
		return;
	variable.attributes = (variable.attributes | add) & ~remove;
	variable.unsure &= ~(add | remove);
	variable_put(shell, name, variable);
}

struct variable function_get(struct shell *shell, const char *name)
{
	return *(table_get(shell->now.process.functions, shell_name(shell, name))
			 ?: &unset_variable);
}

void function_put(struct shell *shell, const char *name, struct variable function)
{
	table_put(shell, &shell->now.process.functions, shell_name(shell, name),
		  KEEP(shell, &function));
}

bool variable_index(struct shell *shell, const struct variable *variable,
		    const struct word *subscript, size_t *index)
{
	size_t counted = counted_words(variable->values);
	int64_t number = 0;

	shell_spend(shell, variable->values.count / 16);
	if (variable->attributes & ATTRIBUTE_ASSOCIATIVE) {
		*index = 0;
		while (*index < variable->keys.count &&
		       !is_text(text_at(variable->keys, *index), word_text(subscript)))
			++*index;
		number = -1;
	} else {
		subscript = arithmetic_evaluate(shell, subscript);
		integer_parse(word_text(subscript), &number);
		*index = (size_t)number + (number < 0 ? variable->values.count : 0);
	}
	if (counted < variable->values.count && (number < 0 || *index >= counted))
		return shell_knows(shell, variable->values.items[counted]);
	if (*index <= variable->values.count + LIMIT_SHELL_ROUNDS)
		return shell_knows(shell, subscript);
	return shell_doubt(shell, "an element far outside its array");
}

/* What += and `declare -i` make of a value. */
static const struct word *combine(struct shell *shell, const struct variable *variable,
				  const struct word *before, const struct word *value)
{
	if (!(variable->attributes & ATTRIBUTE_INTEGER))
		return before ? shell_pair(shell, before, "", value) : value;
	value = arithmetic_evaluate(shell, value);
	return before ? arithmetic_evaluate(shell, shell_pair(shell, before, "+", value)) : value;
}

/* The lists of `variable` are its own. Without a subscript the value comes after the last. */
static void put_element(struct shell *shell, struct variable *variable,
			const struct word *subscript, const struct word *value, bool appends)
{
	struct words *values = &variable->values;
	size_t index = values->count;

	if (subscript && !variable_index(shell, variable, subscript, &index)) {
		variable->keys = (struct words){ 0 };
		*values = shell_unknown_list(shell);
		return;
	}
	if (subscript && variable->attributes & ATTRIBUTE_ASSOCIATIVE && index == values->count)
		words_add(shell->arena, &variable->keys, subscript);
	while (values->count <= index)
		words_add(shell->arena, values, NULL);
	values->items[index] =
		combine(shell, variable, appends ? values->items[index] : NULL, value);
}

static void assign_elements(struct shell *shell, struct variable *variable,
			    const struct assignment *assignment)
{
	struct variable before = *variable;
	bool has_keys = variable->attributes & ATTRIBUTE_ASSOCIATIVE;

	variable->attributes |= ATTRIBUTE_ARRAY | ATTRIBUTE_ASSIGNED_ARRAY;
	variable->values = variable->keys = (struct words){ 0 };
	if (assignment->appends || !assignment->is_list) {
		words_add_all(shell->arena, &variable->values, &before.values);
		words_add_all(shell->arena, &variable->keys, &before.keys);
	}
	if (!assignment->is_list)
		put_element(shell, variable, assignment->subscript ?: shell_word(shell, "0"),
			    assignment->values.items[0], assignment->appends);
	for (size_t i = 0; assignment->is_list && i < assignment->values.count; i++) {
		const struct word *key = assignment->keys.items[i];

		if (has_keys ? !key : i && !key && assignment->keys.items[i - 1])
			shell_gap(shell, assignment->name, "has elements with and without a key");
		else
			put_element(shell, variable, key, assignment->values.items[i], false);
	}
}

bool variable_assign(struct shell *shell, const struct assignment *assignment)
{
	const char *name = word_text(assignment->name);
	struct variable variable = *variable_get(shell, name);

	if (variable.unsure & (ATTRIBUTE_READONLY | ATTRIBUTE_INTEGER | ATTRIBUTE_ASSOCIATIVE))
		shell_gap(shell, assignment->name, "is declared on only some branches");
	if (variable.attributes & ATTRIBUTE_READONLY)
		return false;
	if (assignment->is_list || assignment->subscript || variable.attributes & ATTRIBUTE_ARRAY) {
		assign_elements(shell, &variable, assignment);
	} else {
		const struct word *before =
			assignment->appends ? word_at(variable.values, 0) : NULL;

		variable.values = shell_list(
			shell, combine(shell, &variable, before, assignment->values.items[0]));
		if (shell_option(shell, SET_ALLEXPORT)) {
			variable.attributes |= ATTRIBUTE_EXPORTED;
			variable.unsure &= ~(unsigned)ATTRIBUTE_EXPORTED;
		}
	}
	variable.unsure &= ~(unsigned)ATTRIBUTE_SET;
	variable_put(shell, name, variable);
	return true;
}

bool variable_set(struct shell *shell, const char *name, const struct word *value)
{
	return variable_assign(shell, &(struct assignment){ word_of(shell->arena, name, NULL),
							    .values = { &value, 1 } });
}

void variable_export(struct shell *shell, const char *name, const struct word *value)
{
	variable_put(shell, name, exported(shell, value));
}

void variables_drop(struct shell *shell)
{
	shell->now.process.variables = NULL;
	shell->now.process.bare = true;
}

/* What a program finds of a variable, or NULL. bash exports no arrays. */
static const struct word *exported_value(struct shell *shell, const struct name *name,
					 const struct variable *variable)
{
	/* In bash, a local variable without a value lets the one that it hides through. */
	while (variable->hidden && !variable->values.count)
		variable = variable->hidden;
	if (!variable->values.count || variable->attributes & ATTRIBUTE_ARRAY ||
	    !(variable->attributes & ATTRIBUTE_EXPORTED))
		return NULL;
	if (!(variable->unsure & ATTRIBUTE_EXPORTED) || variable->unsure & ATTRIBUTE_SET)
		return variable->values.items[0];
	return shell_doubted(shell, SHAPE_TEXT, "$%s, which only some branches export", name->text);
}

static const struct table *only_exported(struct shell *shell, const struct table *table)
{
	if (!table || !shell_spend(shell, 1))
		return NULL;
	struct table *copy = KEEP(shell, table);
	const struct variable *variable = table->variable;

	if (variable && variable->function) {
		copy->variable = variable->attributes & ATTRIBUTE_EXPORTED ? variable : NULL;
	} else if (variable) {
		struct variable kept =
			exported(shell, exported_value(shell, table->name, variable));

		if (kept.values.count && variable->unsure & (ATTRIBUTE_SET | ATTRIBUTE_EXPORTED))
			kept.unsure = ATTRIBUTE_SET | ATTRIBUTE_EXPORTED;
		copy->variable = KEEP(shell, &kept);
	}
	for (size_t i = 0; i < ARRAY_LENGTH(table->children); i++)
		copy->children[i] = only_exported(shell, table->children[i]);
	return copy;
}

void variables_keep_exported(struct shell *shell, bool with_functions)
{
	struct process *process = &shell->now.process;

	process->variables = only_exported(shell, process->variables);
	process->functions = with_functions ? only_exported(shell, process->functions) : NULL;
}

static void put_entries(struct shell *shell, const struct table *table,
			struct environment *environment)
{
	if (!table)
		return;
	const struct word *value =
		table->variable ? exported_value(shell, table->name, table->variable) : NULL;

	if (value)
		environment_put(
			environment,
			word_prefix(arena_format(shell->arena, "%s=", table->name->text), value));
	else if (table->variable)
		environment_set(environment, table->name->text, NULL);
	for (size_t i = 0; i < ARRAY_LENGTH(table->children); i++)
		put_entries(shell, table->children[i], environment);
}

struct environment variables_environment(struct shell *shell)
{
	const struct environment *first = &shell->launcher->first.environment;
	struct environment environment = { shell->arena, .reads = first->reads };

	if (!shell->now.process.bare)
		environment = environment_copy(shell->arena, first);
	put_entries(shell, shell->now.process.variables, &environment);
	return environment;
}

struct words variables_named(struct shell *shell, const char *prefix)
{
	const struct environment *first = &shell->launcher->first.environment;
	AUTO_STRINGS struct strings names = { 0 };
	struct words entries = { 0 }, set = { 0 };
	/* bash has variables of its own, and an envFrom of an unknown ConfigMap may set any. */
	bool is_known = has_suffix(prefix, "_") && !text_matches(prefix, "_|BASH_*") &&
			!(first->initial && first->initial->longest_prefix);

	words_add_all(shell->arena, &entries, &first->entries);
	words_add_all(shell->arena, &entries, &shell->known_names);
	if (first->initial)
		words_add_all(shell->arena, &entries, &first->initial->entries);
	for (char **entry = environ; first->inherits && *entry; entry++)
		words_add(shell->arena, &entries, word_of(shell->arena, *entry, NULL));
	for (size_t i = 0; i < entries.count && shell_spend(shell, 1); i++) {
		const char *text = text_at(entries, i);

		if (after_prefix(text, prefix))
			strings_add(&names, "%.*s", (int)variable_name_length(text), text);
	}
	strings_sort_unique(&names);
	for (size_t i = 0; i < names.count; i++) {
		is_known &= !(variable_get(shell, names.items[i])->unsure & ATTRIBUTE_SET);
		if (variable_value(shell, names.items[i]))
			words_add(shell->arena, &set, shell_word(shell, "%s", names.items[i]));
	}
	return is_known ? set
			: shell_list(shell,
				     shell_doubted(shell, SHAPE_WORDS, "which variables are set"));
}

const struct word *setting_get(struct shell *shell, const char *key)
{
	const struct variable *setting =
		table_get(shell->now.process.settings, shell_name(shell, key));

	return setting ? word_at(setting->values, 0) : NULL;
}

void setting_put(struct shell *shell, const char *key, const struct word *value)
{
	struct variable setting = { shell_list(shell, value) };

	table_put(shell, &shell->now.process.settings, shell_name(shell, key),
		  KEEP(shell, &setting));
}
