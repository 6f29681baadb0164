/* The words of a shell's text: quotes, expansions, assignments, redirections, here-documents. */
#include "launch/shell/lexer.h"

#include "base/alloc.h"
#include "io/limits.h"
#include "launch/environment.h"

#define DIGITS "0123456789"

struct here_document {
	struct redirection *redirection;
	const char *delimiter;
	bool is_literal, strips_tabs;
};

/* Where text stands decides which of its characters are special. */
struct context {
	const char *ends;
	const char *escaped; /* What a backslash quotes; NULL for every character. */
	bool quoted;
	bool plain_double_quotes;
	const char *brackets; /* Between this pair, nothing ends the text. */
};

static const struct context in_word = { .ends = WORD_ENDS };
static const struct context in_double_quotes = { "\"", "$`\"\\", .quoted = true };
static const struct context in_document = { "", "$`\\", true, .plain_double_quotes = true };

static void read_parts(struct parser *parser, const struct context *context, struct parts *parts);

const struct place *parser_place(const struct parser *parser)
{
	return word_place(parser->source, (size_t)(parser->at - word_text(parser->source)));
}

void parser_give_up(struct parser *parser, const char *problem)
{
	if (!parser->problem) {
		parser->problem = problem;
		parser->problem_place = parser_place(parser);
	}
	parser->at = word_text(parser->source) + word_length(parser->source);
}

void parser_fail(struct parser *parser, const char *problem, ...)
{
	parser->is_syntax_error |= !parser->problem;
	parser_give_up(parser, arena_adopt(parser->arena, FORMATTED(problem)));
}

bool parser_has(struct parser *parser, enum feature feature)
{
	enum tristate has = dialect_has(parser->dialect, feature);

	if (has == TRI_UNKNOWN)
		parser_give_up(parser, WHICH_SHELL);
	return has == TRI_YES;
}

bool parser_descend(struct parser *parser)
{
	if (parser->depth >= LIMIT_SHELL_DEPTH)
		parser_give_up(parser, "nests more deeply than is read");
	parser->depth += !parser->problem;
	return !parser->problem;
}

bool lex_take_if(struct parser *parser, const char *text, enum feature feature)
{
	return after_prefix(parser->at, text) && parser_has(parser, feature) &&
	       lex_take(parser, text);
}

const struct word *lex_slice(struct parser *parser, size_t length)
{
	size_t offset = (size_t)(parser->at - word_text(parser->source));

	parser->at += length;
	return word_slice(parser->source, offset, length);
}

static void take_into(struct parser *parser, size_t length, struct word_builder *builder)
{
	word_builder_add(builder, parser->source, (size_t)(parser->at - word_text(parser->source)),
			 length);
	parser->at += length;
}

static void add_part(struct parser *parser, struct parts *parts, struct part part)
{
	*ARENA_APPEND(parser->arena, parts->items, parts->count) = part;
	if (parser->arena->used > LIMIT_SHELL_MEMORY)
		parser_give_up(parser, "has more words than are read");
}

/* Text that is looked at ahead is read again, which must not make the whole quadratic. */
static void count_lookahead(struct parser *parser, size_t bytes)
{
	parser->looked_ahead += bytes;
	if (parser->looked_ahead / LIMIT_SHELL_DEPTH > word_length(parser->source))
		parser_give_up(parser, "has more open brackets than are read");
}

static void add_text(struct parser *parser, struct parts *parts, size_t length, bool quoted)
{
	add_part(parser, parts, (struct part){ PART_TEXT, quoted, lex_slice(parser, length) });
}

/* The problem is placed where the construct was opened, since its end is nowhere. */
static void close_with(struct parser *parser, const char *close, const char *opened)
{
	if (lex_take(parser, close) || parser->problem)
		return;
	parser->at = opened;
	parser_fail(parser, "lacks a closing %s", close);
}

static struct parser nested_parser(const struct parser *parser, const struct word *source)
{
	struct parser nested = parser_of(parser->arena, parser->dialect, source);

	nested.depth = parser->depth;
	return nested;
}

static void adopt_problem(struct parser *parser, const struct parser *nested)
{
	if (!nested->problem || parser->problem)
		return;
	parser_give_up(parser, nested->problem);
	parser->problem_place = nested->problem_place;
	parser->is_syntax_error = nested->is_syntax_error;
}

static void read_document(struct parser *parser, const struct here_document *document)
{
	AUTO_WORD_BUILDER struct word_builder text = { 0 };

	while (*parser->at) {
		parser->at += document->strips_tabs ? strspn(parser->at, "\t") : 0;
		const char *rest = after_prefix(parser->at, document->delimiter);
		size_t length = strcspn(parser->at, "\n");

		if (rest == parser->at + length) {
			parser->at = rest + (*rest == '\n');
			break;
		}
		take_into(parser, length + (parser->at[length] == '\n'), &text);
	}
	struct parser nested = nested_parser(parser, word_builder_finish(&text, parser->arena));

	if (document->is_literal)
		add_text(&nested, &document->redirection->target, strlen(nested.at), true);
	else
		read_parts(&nested, &in_document, &document->redirection->target);
	/* bash parses the text only when it expands it. */
	if (nested.problem && dialect_has(parser->dialect, FEATURE_BASH) != TRI_NO)
		add_part(parser, &document->redirection->target,
			 (struct part){ PART_UNREAD, .text = nested.source });
	else
		adopt_problem(parser, &nested);
}

void lex_blanks(struct parser *parser)
{
	do
		parser->at += strspn(parser->at, " \t");
	while (lex_take(parser, "\\\n"));
	if (*parser->at == '#')
		parser->at += strcspn(parser->at, "\n");
}

bool lex_line_end(struct parser *parser)
{
	lex_blanks(parser);
	if (!lex_take(parser, "\n"))
		return false;
	for (size_t i = 0; i < parser->awaited_count; i++)
		read_document(parser, &parser->awaited[i]);
	parser->awaited_count = 0;
	return true;
}

void lex_lines(struct parser *parser)
{
	while (lex_line_end(parser))
		continue;
}

const struct word *lex_name(struct parser *parser)
{
	size_t length = variable_name_length(parser->at);

	return length ? lex_slice(parser, length) : NULL;
}

/* What follows the ")" that closes a parenthesis which is open at `at`, or the text's end. */
static const char *past_closing(const char *at)
{
	for (size_t open = 1; *at && open; at++)
		open += (size_t)((*at == '(') - (*at == ')'));
	return at;
}

bool lex_sees_arithmetic(struct parser *parser)
{
	if (!after_prefix(parser->at, "(("))
		return false;
	const char *inner = past_closing(parser->at + 2), *outer = past_closing(inner);
	size_t length = (size_t)(outer - parser->at);
	bool has_lines = memchr(parser->at, '\n', length);

	count_lookahead(parser, length);
	/* bash reads such text a second time, and may lose its place. */
	if (*inner && *inner != ')' && has_lines && parser_has(parser, FEATURE_BASH))
		parser_give_up(parser, "has a (( over several lines that is no arithmetic");
	return *inner == ')' && !parser->problem;
}

struct parts lex_arithmetic(struct parser *parser, const char *ends)
{
	struct parts parts = { 0 };

	read_parts(parser, &(struct context){ ends, "$`\\", true, .brackets = "()" }, &parts);
	return parts;
}

/* After "[". */
static void read_subscript(struct parser *parser, const char *opened, struct parts *parts)
{
	read_parts(parser, &(struct context){ .ends = "]", .brackets = "[]" }, parts);
	close_with(parser, "]", opened);
}

/* After "$(" or "<(". Here-documents that are awaited outside begin after the ")". */
static const struct syntax_node *read_commands(struct parser *parser)
{
	struct parser outer = *parser;

	parser->awaited_count = 0;
	const struct syntax_node *list = parse_list(parser);

	if (parser->awaited_count)
		parser_give_up(parser, "has a here-document that ends outside its $(...)");
	close_with(parser, ")", outer.at);
	parser->awaited = outer.awaited;
	parser->awaited_count = outer.awaited_count;
	return list;
}

static struct part read_backquotes(struct parser *parser, const struct context *context)
{
	AUTO_WORD_BUILDER struct word_builder text = { 0 };
	const char *opened = parser->at;
	const char *escaped = context->quoted && !context->plain_double_quotes ? "$`\\\"" : "$`\\";
	struct part part = { PART_COMMAND, context->quoted, lex_slice(parser, 1) };

	while (*parser->at && *parser->at != '`') {
		parser->at += *parser->at == '\\' && is_one_of(parser->at[1], escaped);
		take_into(parser, 1, &text);
	}
	close_with(parser, "`", opened);
	struct parser nested = nested_parser(parser, word_builder_finish(&text, parser->arena));

	part.command = parse_list(&nested);
	/* bash parses the text only when it runs it, and dash drops what follows a stray word. */
	if (nested.problem && dialect_has(parser->dialect, FEATURE_BASH) == TRI_NO)
		adopt_problem(parser, &nested);
	else if (nested.problem || *nested.at)
		part.kind = PART_UNREAD;
	return part;
}

static size_t parameter_name_length(const char *text, bool braced)
{
	return variable_name_length(text) ?: (braced ? strspn(text, DIGITS) : 0)
					  ?: is_one_of(*text, DIGITS "@*#?-$!");
}

static enum operation read_operation(struct parser *parser, struct part *part)
{
	static const struct {
		const char *sign;
		enum operation operation;
		enum feature needs;
	} signs[] = {
		{ "-", OPERATION_DEFAULT },
		{ "=", OPERATION_ASSIGN },
		{ "?", OPERATION_REQUIRE },
		{ "+", OPERATION_ALTERNATE },
		{ "#", OPERATION_PREFIX },
		{ "%", OPERATION_SUFFIX },
		{ "/", OPERATION_REPLACE, FEATURE_EXTENDED },
		{ ":", OPERATION_SUBSTRING, FEATURE_EXTENDED },
		{ "^", OPERATION_UPPER, FEATURE_BASH },
		{ ",", OPERATION_LOWER, FEATURE_BASH },
	};

	part->colon = *parser->at == ':' && is_one_of(parser->at[1], "-=?+");
	parser->at += part->colon;
	for (size_t i = 0; i < ARRAY_LENGTH(signs); i++) {
		const char *sign = signs[i].sign;

		if (!lex_take_if(parser, sign, signs[i].needs))
			continue;
		part->doubled = strchr("#%/^,", *sign) && lex_take(parser, sign);
		if (*sign == '/' && !part->doubled && is_one_of(*parser->at, "#%"))
			part->anchor = *parser->at++;
		return signs[i].operation;
	}
	if (part->indirect && after_prefix(parser->at, "@}") && lex_take(parser, "@"))
		return OPERATION_NAMES;
	if (lex_take_if(parser, "@", FEATURE_BASH) ||
	    (part->indirect && lex_take_if(parser, "*", FEATURE_BASH)))
		part->kind = PART_UNREAD;
	return *parser->at == '}' ? OPERATION_NONE : OPERATION_BAD;
}

/* After "${". Double quotes around it also quote a default, but not a pattern. */
static void read_braced(struct parser *parser, struct part *part)
{
	const char *opened = parser->at;
	size_t after_sign = *opened ? parameter_name_length(opened + 1, true) : 0;
	bool counts =
		after_sign && is_one_of(opened[1 + after_sign], "}[") && lex_take(parser, "#");

	part->indirect = after_sign && !counts && lex_take_if(parser, "!", FEATURE_BASH);
	part->text = lex_slice(parser, parameter_name_length(parser->at, true));
	if (lex_take_if(parser, "[", FEATURE_BASH))
		read_subscript(parser, opened, &part->subscript);
	enum operation operation = read_operation(parser, part);
	struct context context = { .ends = "}" };

	if (operation == OPERATION_REPLACE || operation == OPERATION_SUBSTRING)
		context.ends = operation == OPERATION_REPLACE ? "/}" : ":}";
	else if (part->quoted && operation < OPERATION_LENGTH)
		context = (struct context){ "}", "$`\"\\}", .quoted = true };
	/* In ${x///}, the first slash of the three is the pattern. */
	if (operation == OPERATION_REPLACE && part->doubled && *parser->at == '/')
		add_text(parser, &part->operand, 1, false);
	read_parts(parser, &context, &part->operand);
	if (is_one_of(*parser->at, "/:")) {
		parser->at++;
		add_text(parser, &part->second_operand, 0, true);
		read_parts(parser, &(struct context){ .ends = "}" }, &part->second_operand);
	}
	close_with(parser, "}", opened);
	if (!word_length(part->text) || (counts && operation != OPERATION_NONE))
		part->operation = OPERATION_BAD;
	else
		part->operation = counts ? OPERATION_LENGTH : operation;
}

/* After "$'". */
static void read_dollar_quotes(struct parser *parser, struct part *part)
{
	const char *opened = parser->at, *end = opened;

	while (*end && *end != '\'')
		end += *end == '\\' && end[1] ? 2 : 1;
	const struct word *text = lex_slice(parser, (size_t)(end - opened));
	/* Within "${...}" bash reads it, but not in a here-document. */
	const struct word *plain =
		part->quoted ? NULL : unescape(parser->arena, text, ESCAPES_QUOTES);

	*part = (struct part){ plain ? PART_TEXT : PART_UNREAD, true, plain ?: text };
	close_with(parser, "'", opened);
}

static void read_dollar(struct parser *parser, const struct context *context, struct parts *parts)
{
	struct part part = { PART_PARAMETER, context->quoted, lex_slice(parser, 1) };
	const char *opened = parser->at;

	if (lex_take(parser, "{")) {
		read_braced(parser, &part);
	} else if (lex_sees_arithmetic(parser)) {
		parser->at += strlen("((");
		part.kind = PART_ARITHMETIC;
		part.operand = lex_arithmetic(parser, ")");
		close_with(parser, "))", opened);
	} else if (after_prefix(opened, "((") && !parser_has(parser, FEATURE_BASH)) {
		parser_fail(parser, "lacks a closing ))");
	} else if (lex_take(parser, "(")) {
		part.kind = PART_COMMAND;
		part.command = read_commands(parser);
	} else if (lex_take_if(parser, "[", FEATURE_BASH)) {
		part.kind = PART_ARITHMETIC;
		read_subscript(parser, opened, &part.operand);
	} else if (parameter_name_length(parser->at, false)) {
		part.text = lex_slice(parser, parameter_name_length(parser->at, false));
	} else if ((!context->quoted || *context->ends == '}') &&
		   lex_take_if(parser, "'", FEATURE_DOLLAR_QUOTES)) {
		read_dollar_quotes(parser, &part);
	} else if (!context->quoted && *parser->at == '"' && parser_has(parser, FEATURE_BASH)) {
		return; /* $"text" is translated, which without a catalogue changes nothing. */
	} else {
		part.kind = after_prefix(parser->at, "\\\n") ? PART_UNREAD : PART_TEXT;
	}
	add_part(parser, parts, part);
}

static void read_quotes(struct parser *parser, struct parts *parts)
{
	const char *opened = parser->at++;
	size_t before = parts->count;

	if (*opened == '"')
		read_parts(parser, &in_double_quotes, parts);
	if (parts->count == before)
		add_text(parser, parts, *opened == '"' ? 0 : strcspn(parser->at, "'"), true);
	close_with(parser, *opened == '"' ? "\"" : "'", opened);
}

/* Braces, commas and brackets are parts of their own, so that they can be paired. */
static size_t plain_length(const char *text, const struct context *context)
{
	const char *alone = context->quoted ? context->brackets ?: "" : "{,}[]()";
	size_t length = 1;

	while (!strchr(alone, *text) && !strchr("\\$`\"'", text[length]) &&
	       !strchr(context->ends, text[length]) && !strchr(alone, text[length]))
		length++;
	return length;
}

/* <(command), >(command), or one of bash's patterns such as @(a|b). False if none comes next. */
static bool read_parenthesized(struct parser *parser, struct parts *parts)
{
	const char *at = parser->at;
	bool in_pattern = *at == '(' && parts->count && is_one_of(at[-1], "?*+@!");

	if (is_one_of(*at, "<>") && at[1] == '(' && parser_has(parser, FEATURE_EXTENDED)) {
		struct part part = { PART_PROCESS, true, lex_slice(parser, 2) };

		part.command = read_commands(parser);
		add_part(parser, parts, part);
		return true;
	}
	if (!in_pattern || !parser_has(parser, FEATURE_BASH))
		return false;
	add_part(parser, parts, (struct part){ PART_UNREAD, .text = lex_slice(parser, 1) });
	read_parts(parser, &(struct context){ .ends = ")", .brackets = "()" }, parts);
	close_with(parser, ")", at);
	return true;
}

static void read_parts(struct parser *parser, const struct context *context, struct parts *parts)
{
	size_t open = 0;

	if (!parser_descend(parser))
		return;
	while (*parser->at) {
		if (lex_take(parser, "\\\n") ||
		    (context == &in_word && read_parenthesized(parser, parts)))
			continue;
		char c = *parser->at;

		if (!c || (!open && strchr(context->ends, c)))
			break;
		if (context->brackets)
			open += (size_t)((c == context->brackets[0]) -
					 (open && c == context->brackets[1]));
		if (c == '\\' && parser->at[1] &&
		    (!context->escaped || strchr(context->escaped, parser->at[1]))) {
			parser->at++;
			add_text(parser, parts, 1, true);
		} else if (c == '$') {
			read_dollar(parser, context, parts);
		} else if (c == '`') {
			add_part(parser, parts, read_backquotes(parser, context));
		} else if (c == '"' ? !context->plain_double_quotes
				    : c == '\'' && !context->quoted) {
			read_quotes(parser, parts);
		} else {
			add_text(parser, parts, plain_length(parser->at, context), context->quoted);
		}
	}
	parser->depth--;
}

static struct syntax_word *read_word(struct parser *parser, const struct context *context)
{
	struct syntax_word word = { 0 };

	lex_blanks(parser);
	read_parts(parser, context, &word.parts);
	return word.parts.count ? arena_copy(parser->arena, &word, sizeof(word)) : NULL;
}

struct syntax_word *lex_word(struct parser *parser)
{
	return read_word(parser, &in_word);
}

struct syntax_word *lex_regular_expression(struct parser *parser)
{
	return read_word(parser, &(struct context){ .ends = " \t\n;&<>)", .brackets = "()" });
}

/* Whether "[...]=" comes next. Looking ahead spares reading the subscript twice. */
static bool sees_subscript(struct parser *parser, const char *text)
{
	const char *end = *text == '[' ? text + strcspn(text, "=\n") : text;

	count_lookahead(parser, (size_t)(end - text));
	return !parser->problem && *end == '=' &&
	       (end[-1] == ']' || (end[-1] == '+' && end[-2] == ']'));
}

/* What follows the name of an assignment; in an array's list there is no name. */
static void read_assigned(struct parser *parser, struct syntax_word *word)
{
	const char *opened = parser->at;

	if (lex_take(parser, "["))
		read_subscript(parser, opened, &word->subscript);
	word->appends = lex_take(parser, "+");
	if (!lex_take(parser, "="))
		parser_give_up(parser, "has a subscript that is not read");
	word->is_list = word->name && lex_take_if(parser, "(", FEATURE_BASH);
	if (!word->is_list) {
		read_parts(parser, &in_word, &word->parts);
		return;
	}
	for (struct syntax_word **last = &word->elements;; last = &(*last)->next) {
		lex_lines(parser);
		if (sees_subscript(parser, parser->at))
			read_assigned(parser, *last = ARENA_NEW(parser->arena, struct syntax_word));
		else if (!(*last = lex_word(parser)))
			break;
	}
	close_with(parser, ")", opened);
}

struct syntax_word *lex_assignment(struct parser *parser)
{
	const char *rest = parser->at + variable_name_length(parser->at);

	if (rest == parser->at ||
	    !(*rest == '=' || ((after_prefix(rest, "+=") || sees_subscript(parser, rest)) &&
			       parser_has(parser, FEATURE_BASH))))
		return NULL;
	struct syntax_word *word = ARENA_NEW(parser->arena, struct syntax_word);

	word->name = lex_name(parser);
	read_assigned(parser, word);
	return word;
}

static void await_document(struct parser *parser, struct redirection *redirection, bool strips_tabs)
{
	AUTO_BUFFER struct buffer delimiter = { 0 };
	bool is_literal = false;

	for (size_t i = 0; i < redirection->target.count; i++) {
		const struct part *part = &redirection->target.items[i];

		if (part->kind != PART_TEXT)
			parser_give_up(parser, "has a here-document whose delimiter is not read");
		buffer_format(&delimiter, "%s", word_text(part->text));
		is_literal |= part->quoted;
	}
	redirection->target = (struct parts){ 0 };
	struct here_document document = { redirection,
					  arena_text(parser->arena, buffer_text(&delimiter)),
					  is_literal, strips_tabs };

	*ARENA_APPEND(parser->arena, parser->awaited, parser->awaited_count) = document;
}

struct redirection *lex_redirection(struct parser *parser)
{
	static const struct {
		const char *sign;
		struct redirection redirection;
		enum feature needs;
	} signs[] = {
		{ "&>>", { REDIRECT_WRITE, 1, .with_errors = true }, FEATURE_BASH },
		{ "&>", { REDIRECT_WRITE, 1, .with_errors = true }, FEATURE_EXTENDED },
		{ "<<<", { REDIRECT_TEXT, 0 }, FEATURE_BASH },
		{ "<<-", { REDIRECT_TEXT, 0 } },
		{ "<<", { REDIRECT_TEXT, 0 } },
		{ "<&", { REDIRECT_DUPLICATE, 0 } },
		{ "<>", { REDIRECT_WRITE, 0 } },
		{ "<", { REDIRECT_READ, 0 } },
		{ ">>", { REDIRECT_WRITE, 1 } },
		{ ">&", { REDIRECT_DUPLICATE, 1 } },
		{ ">|", { REDIRECT_WRITE, 1 } },
		{ ">", { REDIRECT_WRITE, 1 } },
	};

	lex_blanks(parser);
	const char *start = parser->at, *sign = start + strspn(start, DIGITS);
	size_t i = 0;

	if (!is_one_of(*sign, sign == start ? "<>&" : "<>") || sign[1] == '(' ||
	    (sign > start + 1 && !parser_has(parser, FEATURE_EXTENDED)))
		return NULL;
	while (i < ARRAY_LENGTH(signs) &&
	       !(after_prefix(sign, signs[i].sign) && parser_has(parser, signs[i].needs)))
		i++;
	if (i == ARRAY_LENGTH(signs) || parser->problem)
		return NULL;
	struct redirection *redirection =
		arena_copy(parser->arena, &signs[i].redirection, sizeof(*redirection));

	if (sign > start)
		redirection->fd = sign > start + 1 ? 10 : (unsigned)(*start - '0');
	parser->at = sign + strlen(signs[i].sign);
	const struct syntax_word *target = lex_word(parser);

	if (!target) {
		parser_fail(parser, "has a redirection without a target");
		return NULL;
	}
	redirection->target = target->parts;
	if (signs[i].needs && redirection->kind == REDIRECT_TEXT)
		add_part(parser, &redirection->target,
			 (struct part){ PART_TEXT, true,
					word_of(parser->arena, "\n", parser_place(parser)) });
	else if (redirection->kind == REDIRECT_TEXT)
		await_document(parser, redirection, !strcmp(signs[i].sign, "<<-"));
	return redirection;
}
