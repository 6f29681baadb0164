/* Word expansion, in POSIX's order: braces, tilde, substitutions, fields, wildcards. */
#include "launch/shell/evaluator.h"

#define AUTO_EXPANSION CLEANUP(expansion_deinit)

static void expansion_deinit(struct expansion *expansion)
{
	free(expansion->pieces);
}

void expansion_add(struct expansion *expansion, enum piece_kind kind, const struct word *text)
{
	*APPEND(expansion->pieces, expansion->count) = (struct piece){ kind, text };
}

/* Expands ~ at the start of a word, and in an assignment after each colon too. */
static void add_unquoted(struct shell *shell, const struct parts *parts, size_t index,
			 enum piece_kind kind, struct expansion *expansion)
{
	const struct word *word = parts->items[index].text;
	const char *text = word_text(word), *ends = expansion->assigns ? "/:" : "/";
	size_t done = 0;

	for (const char *at = text; (at = strchr(at, '~')); at++) {
		/* bash may also expand the ~ of an argument such as name=~/file. */
		bool follows_name = !index && expansion->splits && is_assignment(text) &&
				    at == strchr(text, '=') + 1 && !shell_has(shell, FEATURE_POSIX);
		size_t offset = (size_t)(at - text), length = strcspn(at, ends);
		bool begins = offset ? expansion->assigns && at[-1] == ':' : !index;

		if (!(begins || follows_name) ||
		    (!at[length] && index + 1 < parts->count &&
		     !is_text(word_text(parts->items[index + 1].text), "\n")))
			continue;
		const struct word *home =
			length == 1 && begins ? variable_value(shell, "HOME") : NULL;

		if (!home)
			shell_doubt(shell, "the home directory that ~ stands for");
		expansion_add(expansion, kind, word_slice(word, done, offset - done));
		expansion_add(expansion, PIECE_QUOTED, home ?: shell_unknown(shell, SHAPE_TOKEN));
		done = offset + length;
		at += length - 1;
	}
	expansion_add(expansion, kind, word_from(word, done));
}

/* <(command) is a file of its own, whose text is the command's output. */
static const struct word *substitute_process(struct shell *shell, const struct part *part)
{
	const struct word *output,
		*path = shell_word(shell, "/dev/fd/%zu", 63 + (size_t)shell->steps);
	struct state before = shell->now;

	if (*word_text(part->text) == '>')
		shell->now.input = (struct input){ 0 };
	if (!shell_resume(shell, run_subshell(shell, part->command, &output)))
		shell->now = before;
	shell->now.status = before.status;
	shell->now.input = before.input;
	if (*word_text(part->text) == '<')
		map_add(&shell->texts, word_text(path), KEEP(shell, &(struct output){ output }));
	else if (before.process.captured)
		shell_gap(shell, NULL, "has a >(...) whose output is captured");
	return path;
}

/* What a part other than a parameter or unquoted text gives. */
static const struct word *substitute(struct shell *shell, const struct part *part)
{
	switch (part->kind) {
	case PART_TEXT:
		return part->text;
	case PART_COMMAND:
		return run_substitution(shell, part->command);
	case PART_PROCESS:
		return substitute_process(shell, part);
	case PART_ARITHMETIC:
		return arithmetic_evaluate(shell, expand_text(shell, &part->operand));
	default:
		return shell_doubted(shell, part->quoted ? SHAPE_TEXT : SHAPE_WORDS,
				     "a form of expansion that is not followed");
	}
}

void expand_parts(struct shell *shell, const struct parts *parts, enum piece_kind unquoted,
		  struct expansion *expansion)
{
	if (!shell_descend(shell))
		return;
	for (size_t i = 0; i < parts->count && shell->now.live && shell_spend(shell, 1); i++) {
		const struct part *part = &parts->items[i];

		if (part->kind == PART_TEXT && !part->quoted)
			add_unquoted(shell, parts, i, unquoted, expansion);
		else if (part->kind == PART_PARAMETER)
			expand_parameter(shell, part, expansion);
		else
			expansion_add(expansion, part->quoted ? PIECE_QUOTED : PIECE_EXPANDED,
				      substitute(shell, part));
	}
	shell->depth--;
}

static const struct word *escape(struct shell *shell, const struct word *word, const char *special)
{
	AUTO_WORD_BUILDER struct word_builder escaped = { 0 };
	const char *text = word_text(word);
	size_t done = 0;

	for (const char *at = text; (at = strpbrk(at, special)); at++) {
		size_t offset = (size_t)(at - text);

		word_builder_add(&escaped, word, done, offset - done);
		word_builder_add_text(&escaped, "\\", 1, word_place(word, offset));
		done = offset;
	}
	if (!escaped.count)
		return word;
	word_builder_add(&escaped, word, done, SIZE_MAX);
	return word_builder_finish(&escaped, shell->arena);
}

static const struct word *join_pieces(struct shell *shell, const struct expansion *expansion,
				      const char *special)
{
	struct words texts = { 0 };

	for (size_t i = 0; i < expansion->count && shell_spend(shell, 1); i++) {
		const struct piece *piece = &expansion->pieces[i];

		words_add(shell->arena, &texts,
			  piece->kind == PIECE_QUOTED && *special
				  ? escape(shell, piece->text, special)
				  : piece->text);
	}
	return texts.count ? shell_concat(shell, texts, "") : shell_word(shell, "%s", "");
}

static const struct word *expand_joined(struct shell *shell, const struct parts *parts,
					const char *special, bool assigns)
{
	AUTO_EXPANSION struct expansion expansion = { .assigns = assigns };

	expand_parts(shell, parts, PIECE_LITERAL, &expansion);
	return join_pieces(shell, &expansion, special);
}

const struct word *expand_escaped(struct shell *shell, const struct parts *parts,
				  const char *special)
{
	return expand_joined(shell, parts, special, false);
}

const struct word *expand_text(struct shell *shell, const struct parts *parts)
{
	return expand_joined(shell, parts, "", false);
}

struct assignment expand_assignment(struct shell *shell, const struct syntax_word *word)
{
	struct assignment assignment = { word->name, .appends = word->appends,
					 .is_list = word->is_list };

	if (word->subscript.count)
		assignment.subscript = expand_text(shell, &word->subscript);
	if (!word->is_list)
		words_add(shell->arena, &assignment.values,
			  expand_joined(shell, &word->parts, "", true));
	for (const struct syntax_word *element = word->elements; element; element = element->next) {
		const struct word *key =
			element->subscript.count ? expand_text(shell, &element->subscript) : NULL;

		if (key)
			words_add(shell->arena, &assignment.values,
				  expand_joined(shell, &element->parts, "", true));
		else
			expand_fields(shell, &element->parts, &assignment.values);
		while (assignment.keys.count < assignment.values.count)
			words_add(shell->arena, &assignment.keys, key);
	}
	return assignment;
}

const char *shell_separators(struct shell *shell)
{
	const struct word *value = variable_value(shell, "IFS");

	return !value ? " \t\n" : shell_knows(shell, value) ? word_text(value) : NULL;
}

struct splitter {
	struct shell *shell;
	struct words *fields;
	struct expansion field;
	bool begun;	  /* An empty field counts if it was quoted. */
	bool after_blank; /* A blank has just ended a field, so a separator ends no other. */
};

static bool has_wildcard(const struct expansion *field)
{
	bool in_brackets = false;

	for (size_t i = 0; i < field->count; i++) {
		const char *text = word_text(field->pieces[i].text);

		if (field->pieces[i].kind == PIECE_QUOTED)
			continue;
		in_brackets |= strchr(text, '[') != NULL;
		if (strpbrk(text, in_brackets ? "*?]" : "*?"))
			return true;
	}
	return false;
}

/* A pattern that matches no file stays as it is, like -Xlog:gc* does. */
static void end_field(struct splitter *splitter)
{
	struct shell *shell = splitter->shell;
	const struct expansion *field = &splitter->field;
	bool is_pattern = has_wildcard(field) && !shell_option(shell, SET_NOGLOB);

	if (is_pattern &&
	    (files_glob(shell, join_pieces(shell, field, PATTERN_SPECIAL), splitter->fields) ||
	     shell_option(shell, SET_NULLGLOB)))
		splitter->begun = false;
	if (splitter->begun)
		words_add(shell->arena, splitter->fields, join_pieces(shell, field, ""));
	splitter->field.count = 0;
	splitter->begun = splitter->after_blank = false;
}

static void add_to_field(struct splitter *splitter, enum piece_kind kind, const struct word *text)
{
	if (kind != PIECE_QUOTED && !word_length(text))
		return;
	expansion_add(&splitter->field, kind, text);
	splitter->begun = true;
	splitter->after_blank = false;
}

static void split_known(struct splitter *splitter, const struct word *word, const char *separators)
{
	const char *text = word_text(word);

	for (size_t at = 0; text[at] && shell_spend(splitter->shell, 1); at++) {
		size_t length = strcspn(text + at, separators);

		if (length)
			add_to_field(splitter, PIECE_EXPANDED, word_slice(word, at, length));
		if (!text[at += length])
			break;
		bool is_blank = is_one_of(text[at], " \t\n");
		bool after_blank = is_blank && (splitter->begun || splitter->after_blank);

		splitter->begun |= !is_blank && !splitter->after_blank;
		end_field(splitter);
		splitter->after_blank = after_blank;
	}
}

/* An unknown value may hold separators, so its field then stands for any number of words. */
static void split(struct splitter *splitter, const struct word *word)
{
	struct shell *shell = splitter->shell;
	const char *separators = word_length(word) ? shell_separators(shell) : "";

	if (!separators) {
		add_to_field(splitter, PIECE_EXPANDED, shell_unknown(shell, SHAPE_WORDS));
		return;
	}
	while (!shell_knows(shell, word) && shell_spend(shell, word_length(word) / 64 + 1)) {
		size_t known = word_known_length(word);
		bool is_whole = shell->doubt->shape <= SHAPE_TOKEN &&
				!separators[strspn(separators, " \t\n")];
		const struct word *unknown =
			shell_unknown(shell, is_whole ? shell->doubt->shape : SHAPE_WORDS);

		split_known(splitter, word_slice(word, 0, known), separators);
		add_to_field(splitter, PIECE_EXPANDED, unknown);
		word = word_from(word, known + 1);
	}
	split_known(splitter, word, separators);
}

static void expand_and_split(struct shell *shell, const struct parts *parts, struct words *fields)
{
	AUTO_EXPANSION struct expansion expansion = { .splits = true };
	struct splitter splitter = { shell, fields };

	expand_parts(shell, parts, PIECE_LITERAL, &expansion);
	for (size_t i = 0; i < expansion.count && shell_spend(shell, 1); i++) {
		const struct piece *piece = &expansion.pieces[i];

		if (piece->kind == PIECE_BREAK)
			end_field(&splitter);
		else if (piece->kind == PIECE_EXPANDED)
			split(&splitter, piece->text);
		else
			add_to_field(&splitter, piece->kind, piece->text);
	}
	end_field(&splitter);
	expansion_deinit(&splitter.field);
}

static char sign_at(const struct parts *parts, size_t index)
{
	const char *text = parts_text_at(parts, index);

	return *text && !text[1] ? *text : '\0';
}

/* The index of the "," or "}" that ends the choice which begins at `from`; else the count. */
static size_t choice_end(const struct parts *parts, size_t from, const char *ends)
{
	for (size_t open = 0; from < parts->count; from++) {
		char sign = sign_at(parts, from);

		if (!open && is_one_of(sign, ends))
			break;
		open += (size_t)((sign == '{') - (sign == '}'));
	}
	return from;
}

/* Expands `parts` with `choice` in place of those from `open` to `close`. */
static void expand_choice(struct shell *shell, const struct parts *parts, size_t open, size_t close,
			  struct parts choice, struct words *fields)
{
	size_t after = parts->count - close - 1, size = sizeof(struct part);
	AUTO_FREE struct part *items = xcalloc(open + choice.count + after + 1, size);

	memcpy(items, parts->items, open * size);
	memcpy(items + open, choice.items, choice.count * size);
	memcpy(items + open + choice.count, parts->items + close + 1, after * size);
	/* bash joins the text first, so $A{b,c} reads two other variables. */
	if (open && items[open - 1].kind == PART_PARAMETER && !items[open - 1].quoted)
		shell_gap(shell, NULL, "has braces right after a variable");
	if (shell_descend(shell)) {
		expand_fields(shell, &(struct parts){ items, open + choice.count + after }, fields);
		shell->depth--;
	}
}

/* {1..5}. Letters, steps and leading zeros are not followed. */
static void expand_sequence(struct shell *shell, const struct parts *parts, size_t open,
			    struct words *fields)
{
	const struct word *range = parts->items[open + 1].text;
	const char *text = word_text(range), *dots = strstr(text, "..");
	AUTO_FREE char *first = xstrndup(text, (size_t)(dots - text));
	int64_t from = 0, to = 0;

	if (!integer_parse(first, &from) || !integer_parse(dots + 2, &to) ||
	    !is_text(text,
		     word_text(shell_word(shell, "%lld..%lld", (long long)from, (long long)to))))
		shell_gap(shell, NULL, "has a {first..last} that is not followed");
	for (; shell->now.live; from += from < to ? 1 : -1) {
		struct part part = { PART_TEXT, .text = shell_number(shell, range, from) };

		expand_choice(shell, parts, open, open + 2, (struct parts){ &part, 1 }, fields);
		if (from == to)
			break;
	}
}

void expand_fields(struct shell *shell, const struct parts *parts, struct words *fields)
{
	for (size_t open = 0; open < parts->count; open++) {
		if (sign_at(parts, open) != '{' || !shell_spend(shell, parts->count))
			continue;
		size_t close = choice_end(parts, open + 1, "}");
		bool is_sequence =
			close == open + 2 && strstr(parts_text_at(parts, open + 1), "..");

		if (close == parts->count ||
		    (!is_sequence && choice_end(parts, open + 1, ",}") == close) ||
		    !shell_has(shell, FEATURE_BASH))
			continue;
		if (is_sequence)
			expand_sequence(shell, parts, open, fields);
		for (size_t from = open + 1, end; !is_sequence && from <= close; from = end + 1) {
			end = choice_end(parts, from, ",}");
			expand_choice(shell, parts, open, close,
				      (struct parts){ parts->items + from, end - from }, fields);
		}
		return;
	}
	expand_and_split(shell, parts, fields);
}
