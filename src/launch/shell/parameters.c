/* Parameter expansion: $NAME, $1, $@, and all forms of ${...}. */
#include "launch/shell/evaluator.h"

struct parameter {
	const struct word *name;
	struct words values; /* None if it is unset. */
	char list;	     /* '@' or '*' if it is a list; else 0. */
	bool maybe_unset;
};

static struct parameter single(struct shell *shell, const struct word *value)
{
	return (struct parameter){ .values = shell_list(shell, value) };
}

/* A parameter whose value hangs on shell->doubt. */
static struct parameter unknown(struct shell *shell, enum text_shape shape)
{
	struct parameter parameter = single(shell, shell_unknown(shell, shape));

	parameter.maybe_unset = shape > SHAPE_TOKEN;
	return parameter;
}

static struct parameter count_of(struct shell *shell, struct words words)
{
	return shell_counts(shell, words) ? single(shell, shell_word(shell, "%zu", words.count))
					  : unknown(shell, SHAPE_TOKEN);
}

static struct parameter positional(struct shell *shell, size_t number)
{
	struct words all = shell->now.process.parameters;

	if (!number)
		return single(shell, shell->context.name);
	if (!shell_counts(shell, (struct words){ all.items, min_u64(number, all.count) }))
		return unknown(shell, SHAPE_TEXT);
	return single(shell, word_at(all, number - 1));
}

static struct parameter special(struct shell *shell, char sign)
{
	const struct state *now = &shell->now;

	if (sign == '@' || sign == '*')
		return (struct parameter){ .values = now->process.parameters, .list = sign };
	if (sign == '#')
		return count_of(shell, now->process.parameters);
	if (sign == '?' && now->status >= 0)
		return single(shell, shell_word(shell, "%d", now->status));
	if (sign == '$') {
		shell_assume(shell, "The shell's process id, $$, is 1.");
		return single(shell, shell_word(shell, "1"));
	}
	if (sign == '?' && now->status == STATUS_UNKNOWN && now->fork)
		shell->doubt = now->fork->cause;
	else
		shell_doubt(shell, "$%c", sign);
	return unknown(shell, sign == '?' ? SHAPE_TOKEN : SHAPE_TEXT);
}

/* The variables that a shell keeps itself. False if `name` is none of them. */
static bool read_own(struct shell *shell, const char *name, struct parameter *parameter)
{
	const struct context *context = &shell->context;
	bool varies = text_matches(name, "RANDOM|SRANDOM|SECONDS|BASHPID|EPOCHSECONDS|HOSTNAME|"
					 "BASH_VERSION|BASH_VERSINFO|BASH|BASH_LINENO|HOSTTYPE|"
					 "MACHTYPE|PIPESTATUS|SHELLOPTS|GROUPS|SHLVL|LINENO");

	if (is_text(name, "PPID") || is_text(name, "_") ||
	    (varies && shell_has(shell, FEATURE_BASH))) {
		shell_doubt(shell, "$%s", name);
		*parameter = unknown(shell, text_matches(name, "_|BASH|BASH_VERSION|SHELLOPTS")
						    ? SHAPE_TOKEN
						    : SHAPE_NAME);
	} else if (!text_matches(name, "BASH_SOURCE|FUNCNAME|OSTYPE|UID|EUID") ||
		   !shell_has(shell, *name == 'F' ? FEATURE_EXTENDED : FEATURE_BASH)) {
		return false;
	} else {
		*parameter = single(shell, *name == 'B'	  ? context->script
					   : *name == 'F' ? context->function
					   : *name == 'O' ? shell_word(shell, "linux-gnu")
							  : user_id(shell));
	}
	return true;
}

static struct parameter read_elements(struct shell *shell, const struct variable *variable,
				      bool wants_keys)
{
	struct parameter parameter = { 0 };
	bool has_keys = variable->attributes & ATTRIBUTE_ASSOCIATIVE;

	if (has_keys && variable->values.count > 1)
		shell_doubt(shell, "the order of an associative array");
	if ((has_keys && variable->values.count > 1) ||
	    (wants_keys && !shell_counts(shell, variable->values)))
		return unknown(shell, SHAPE_WORDS);
	for (size_t i = 0; i < variable->values.count && shell_spend(shell, 1); i++) {
		if (variable->values.items[i])
			words_add(shell->arena, &parameter.values,
				  !wants_keys ? variable->values.items[i]
				  : has_keys  ? variable->keys.items[i]
					      : shell_word(shell, "%zu", i));
	}
	return parameter;
}

static char list_sign(const struct word *subscript)
{
	bool is_sign =
		subscript && word_length(subscript) == 1 && is_one_of(*word_text(subscript), "@*");

	return is_sign ? *word_text(subscript) : '\0';
}

static struct parameter look_up(struct shell *shell, const char *name, const struct word *subscript,
				bool wants_keys)
{
	if (isdigit((unsigned char)*name))
		return positional(shell, strtoul(name, NULL, 10));
	if (!variable_name_length(name))
		return special(shell, *name);
	const struct variable *variable = variable_get(shell, name);
	struct parameter parameter;
	size_t index = 0;

	if (!variable->values.count && read_own(shell, name, &parameter)) {
		if (!subscript || is_text(word_text(subscript), "0"))
			return parameter;
		shell_doubt(shell, "an element of $%s", name);
		return unknown(shell, list_sign(subscript) ? SHAPE_WORDS : SHAPE_TEXT);
	}
	if (list_sign(subscript)) {
		parameter = read_elements(shell, variable, wants_keys);
		parameter.list = list_sign(subscript);
	} else if ((subscript || variable->attributes & ATTRIBUTE_ARRAY) &&
		   !variable_index(shell, variable, subscript ?: shell_word(shell, "0"), &index)) {
		return unknown(shell, SHAPE_TEXT);
	} else {
		parameter = single(shell, word_at(variable->values, index));
	}
	if (parameter.values.count && variable == shell_name(shell, name)->inherited &&
	    !environment_decides(&shell->launcher->first.environment, name))
		shell_assume(shell, "$%s has the value that it has on this host (--no-env).", name);
	parameter.maybe_unset |= variable->unsure & ATTRIBUTE_SET;
	return parameter;
}

static struct parameter read_parameter(struct shell *shell, const struct part *part)
{
	const struct word *subscript =
		part->subscript.count ? expand_text(shell, &part->subscript) : NULL;
	struct parameter parameter =
		look_up(shell, word_text(part->text), subscript, part->indirect);

	parameter.name = part->text;
	if (!part->indirect || parameter.list)
		return parameter;
	const struct word *name = word_at(parameter.values, 0);
	const char *text = name ? word_text(name) : "";
	size_t length = variable_name_length(text) ?: strspn(text, "0123456789");

	if (name && !shell_knows(shell, name)) {
		parameter = unknown(shell, SHAPE_TEXT);
	} else if (length && (!text[length] || text_matches(text + length, "\\[*]"))) {
		subscript = text[length] ? word_slice(name, length + 1, strlen(text) - length - 2)
					 : NULL;
		parameter =
			look_up(shell, word_text(word_slice(name, 0, length)), subscript, false);
	} else {
		shell_gap(shell, part->text, "names no variable");
	}
	parameter.name = name ? word_slice(name, 0, length) : part->text;
	return parameter;
}

static void emit(struct shell *shell, const struct part *part, struct parameter parameter,
		 struct expansion *expansion)
{
	enum piece_kind kind = part->quoted ? PIECE_QUOTED : PIECE_EXPANDED;
	struct words values = parameter.values;
	const char *separators = parameter.list && values.count > 1 ? shell_separators(shell) : " ";
	bool apart =
		expansion->splits && (parameter.list == '@' || (parameter.list && !part->quoted));

	/* Where no fields are made, bash joins $@ with blanks. */
	if (!expansion->splits && parameter.list == '@' && separators && *separators != ' ' &&
	    shell_has(shell, FEATURE_BASH))
		separators = " ";
	/* Shells differ on the empty words of an unquoted list, if the separator is no blank. */
	for (size_t i = 0; apart && !part->quoted && separators && i < values.count; i++) {
		const char *text = text_at(values, i);

		if (separators[strspn(separators, " \t\n")] &&
		    (!*text || strpbrk(text, separators)))
			shell_gap(shell, part->text, "is split by a changed IFS");
	}
	if (!separators && !(apart && part->quoted)) {
		expansion_add(expansion, kind, shell_unknown(shell, SHAPE_TEXT));
	} else if (!apart) {
		expansion_add(expansion, kind,
			      shell_concat(shell, values, (char[]){ *separators, 0 }));
	} else {
		for (size_t i = 0; i < values.count && shell_spend(shell, 1); i++) {
			if (i)
				expansion_add(expansion, PIECE_BREAK, NULL);
			expansion_add(expansion, kind, values.items[i]);
		}
	}
}

/* Whether ${NAME-WORD} and its like take the parameter to be set. */
static enum tristate counts_as_set(struct shell *shell, const struct part *part,
				   struct parameter parameter)
{
	if (parameter.list && parameter.values.count > 1 && shell_counts(shell, parameter.values))
		return TRI_YES;
	if (!parameter.values.count) /* To dash, an empty $@ is set. */
		return tristate_of(parameter.list && !part->colon &&
				   !shell_has(shell, FEATURE_BASH));
	const struct word *value = parameter.values.items[0];

	if (shell_knows(shell, value))
		return tristate_of(!part->colon || word_length(value));
	if (parameter.maybe_unset || word_shape(value) == SHAPE_WORDS)
		return TRI_UNKNOWN;
	return !part->colon ? TRI_YES : pattern_matches(shell, shell_word(shell, "?*"), value);
}

static void expand_conditional(struct shell *shell, const struct part *part,
			       struct parameter parameter, struct expansion *expansion)
{
	enum tristate set = counts_as_set(shell, part, parameter);
	enum operation operation = part->operation;

	/* If ${NAME?} fails, the shell only exits. */
	if (set == TRI_UNKNOWN && operation != OPERATION_REQUIRE) {
		bool may_be_list = parameter.list || (part->operand.count && !part->quoted);

		parameter =
			unknown(shell, may_be_list && expansion->splits ? SHAPE_WORDS : SHAPE_TEXT);
		if (operation == OPERATION_ASSIGN)
			variable_set(shell, word_text(part->text),
				     shell_unknown(shell, SHAPE_TEXT));
		for (size_t i = 0; i < part->operand.count; i++) {
			if (part->operand.items[i].operation == OPERATION_ASSIGN ||
			    part->operand.items[i].kind == PART_ARITHMETIC)
				shell_gap_for_doubt(shell, part->text);
		}
	} else if (operation == OPERATION_ALTERNATE
			   ? set == TRI_YES
			   : set == TRI_NO && operation == OPERATION_DEFAULT) {
		if (part->quoted)
			emit(shell, part, (struct parameter){ 0 }, expansion);
		struct words all = shell->now.process.parameters;

		/* dash may drop an empty last word of ${1+"$@"}. */
		if (is_text(word_text(part->text), "1") && all.count &&
		    !*text_at(all, all.count - 1) && !shell_has(shell, FEATURE_BASH))
			shell_gap(shell, NULL,
				  "passes on an empty last parameter, which dash may drop");
		expand_parts(shell, &part->operand, PIECE_EXPANDED, expansion);
		return;
	} else if (operation == OPERATION_ALTERNATE) {
		parameter.values.count = 0;
		parameter.list =
			parameter.list && shell_has(shell, FEATURE_BASH) ? parameter.list : '\0';
	} else if (set == TRI_NO && operation == OPERATION_REQUIRE) {
		shell_abort(shell, parameter.name, FIX_SET_VARIABLE,
			    "has no value, which ends the shell");
	} else if (set == TRI_NO) {
		const struct word *value = expand_text(shell, &part->operand);

		if (!variable_name_length(word_text(parameter.name)) || part->subscript.count ||
		    !variable_set(shell, word_text(parameter.name), value))
			shell_gap(shell, parameter.name, "cannot be assigned in this way");
		parameter = single(shell, value);
	}
	emit(shell, part, parameter, expansion);
}

/* Narrows 0 to `total` as ${NAME:OFFSET:LENGTH} says. False with a doubt. */
static bool read_range(struct shell *shell, const struct part *part, size_t total, size_t *from,
		       size_t *count)
{
	const struct parts *operands[] = { &part->operand, &part->second_operand };
	int64_t numbers[] = { 0, (int64_t)total }, size = (int64_t)total;

	for (size_t i = 0; i < ARRAY_LENGTH(operands) && (!i || operands[i]->count); i++) {
		const struct word *value =
			arithmetic_evaluate(shell, expand_text(shell, operands[i]));

		if (!shell_knows(shell, value) || !integer_parse(word_text(value), &numbers[i]))
			return false;
	}
	int64_t start = numbers[0] < 0 ? size + numbers[0] : numbers[0];

	*from = start < 0 || start > size ? total : (size_t)start;
	*count = min_u64(total - *from, (uint64_t)numbers[1]);
	if (numbers[1] < 0 && size + numbers[1] < (int64_t)*from)
		shell_gap(shell, part->text, "is cut to a length below zero");
	else if (numbers[1] < 0)
		*count = (size_t)(size + numbers[1]) - *from;
	return true;
}

static struct parameter slice_list(struct shell *shell, const struct part *part,
				   struct parameter parameter)
{
	struct words all = { 0 };
	size_t from, count;

	if (!part->subscript.count)
		words_add(shell->arena, &all, shell->context.name);
	else if (variable_get(shell, word_text(part->text))->values.count != parameter.values.count)
		shell_gap(shell, part->text, "is cut after some of its elements were unset");
	words_add_all(shell->arena, &all, &parameter.values);
	if (shell_counts(shell, all) && read_range(shell, part, all.count, &from, &count))
		parameter.values = (struct words){ words_after(all, from).items, count };
	else
		parameter.values = shell_unknown_list(shell);
	return parameter;
}

static const struct word *change_case(const struct part *part, const struct word *value)
{
	AUTO_FREE char *text = xstrdup(word_text(value));

	for (char *at = text; *at && (part->doubled || at == text); at++)
		*at = (char)(part->operation == OPERATION_UPPER ? toupper(*at) : tolower(*at));
	return word_derive(value, text);
}

static const struct word *transform(struct shell *shell, const struct part *part,
				    const struct word *value, const struct word *pattern,
				    const struct word *replacement)
{
	size_t from, count;

	if (part->operation == OPERATION_REPLACE)
		return pattern_replace(shell, part, pattern, value, replacement);
	if (pattern)
		return pattern_trim(shell, part, pattern, value);
	if (!shell_knows_characters(shell, value) || !shell_spend(shell, word_length(value) / 64) ||
	    !shell_knows(shell, value))
		return shell_unknown(shell, part->operation == OPERATION_LENGTH ? SHAPE_TOKEN
					    : word_shape(value) == SHAPE_WORDS	? SHAPE_WORDS
										: SHAPE_TEXT);
	if (part->operation == OPERATION_LENGTH)
		return shell_number(shell, value, (int64_t)word_length(value));
	if (part->operation == OPERATION_SUBSTRING)
		return read_range(shell, part, word_length(value), &from, &count)
			       ? word_slice(value, from, count)
			       : shell_unknown(shell, SHAPE_TEXT);
	if (part->operand.count)
		shell_gap(shell, part->text, "has its case changed by a pattern");
	return change_case(part, value);
}

static struct parameter transform_each(struct shell *shell, const struct part *part,
				       struct parameter parameter)
{
	enum operation operation = part->operation;
	const struct word *pattern = NULL, *replacement = NULL;
	struct words values = parameter.values;

	if (operation == OPERATION_LENGTH && !values.count)
		return single(shell, shell_word(shell, "0"));
	if (parameter.list && !shell_has(shell, FEATURE_BASH))
		shell_gap(shell, part->text, "is changed as a list, which only bash does");
	if (values.count && operation >= OPERATION_PREFIX && operation <= OPERATION_REPLACE)
		pattern = expand_escaped(shell, &part->operand, PATTERN_SPECIAL);
	if (values.count && operation == OPERATION_REPLACE)
		replacement = expand_text(shell, &part->second_operand);
	parameter.values = (struct words){ 0 };
	for (size_t i = 0; i < values.count && shell->now.live; i++)
		words_add(shell->arena, &parameter.values,
			  transform(shell, part, values.items[i], pattern, replacement));
	return parameter;
}

/* ${#NAME[@]}. Under set -u, bash drops the rest of the line unless an array was assigned. */
static struct parameter count_elements(struct shell *shell, const struct part *part,
				       struct words values)
{
	const struct variable *variable = variable_get(shell, word_text(part->text));

	if (part->subscript.count &&
	    !(variable->attributes & ~variable->unsure & ATTRIBUTE_ASSIGNED_ARRAY) &&
	    shell_counts(shell, values) && shell_option(shell, SET_NOUNSET))
		shell_gap(shell, part->text, "is counted under set -u, but is no array");
	return count_of(shell, values);
}

void expand_parameter(struct shell *shell, const struct part *part, struct expansion *expansion)
{
	enum operation operation = part->operation;

	if (operation == OPERATION_BAD) {
		if (shell_has(shell, FEATURE_BASH))
			shell_gap(shell, NULL, "has a bad substitution");
		else
			shell_abort(shell, NULL, "correct it, or run the script with bash",
				    "has a ${...} that %s does not know",
				    shell->context.dialect->name);
		return;
	}
	if (operation == OPERATION_NAMES) {
		struct words names = variables_named(shell, word_text(part->text));

		emit(shell, part, (struct parameter){ .values = names, .list = '@' }, expansion);
		return;
	}
	struct parameter parameter = read_parameter(shell, part);

	if (operation >= OPERATION_DEFAULT && operation <= OPERATION_ALTERNATE) {
		expand_conditional(shell, part, parameter, expansion);
		return;
	}
	if (!parameter.values.count && !parameter.list && shell_option(shell, SET_NOUNSET))
		shell_abort(shell, parameter.name, FIX_SET_VARIABLE,
			    "is not set, which ends a shell under set -u");
	else if (!parameter.values.count && !parameter.list)
		words_add(shell->arena, &shell->unset, parameter.name);
	if (parameter.list && operation == OPERATION_LENGTH && shell_has(shell, FEATURE_BASH))
		parameter = count_elements(shell, part, parameter.values);
	else if (parameter.list && operation == OPERATION_SUBSTRING &&
		 shell_has(shell, FEATURE_BASH))
		parameter = slice_list(shell, part, parameter);
	else if (operation != OPERATION_NONE)
		parameter = transform_each(shell, part, parameter);
	emit(shell, part, parameter, expansion);
}
