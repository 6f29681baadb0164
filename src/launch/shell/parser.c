/* The commands of a shell's text, by recursive descent. After a problem the tree is of no use. */
#include "launch/shell/lexer.h"

static struct syntax_node *parse_command(struct parser *parser);

struct parser parser_of(struct arena *arena, const struct dialect *dialect,
			const struct word *source)
{
	return (struct parser){ arena, dialect, source, .at = word_text(source) };
}

const char *parts_text_at(const struct parts *parts, size_t index)
{
	const struct part *part = &parts->items[index];

	return part->kind == PART_TEXT && !part->quoted ? word_text(part->text) : "";
}

const char *parts_plain_text(const struct parts *parts)
{
	return parts->count == 1 ? parts_text_at(parts, 0) : "";
}

struct syntax_word *syntax_word_of(struct arena *arena, const struct word *text)
{
	struct syntax_word *word = ARENA_NEW(arena, struct syntax_word);

	ARENA_APPEND(arena, word->parts.items, word->parts.count)->text = text;
	return word;
}

static struct syntax_node *new_node(struct parser *parser, enum node_kind kind,
				    struct syntax_node *body)
{
	struct syntax_node *node = ARENA_NEW(parser->arena, struct syntax_node);

	node->kind = kind;
	node->place = body ? body->place : parser_place(parser);
	node->body = body;
	return node;
}

/* An operator, or else a reserved word, which counts only if the word ends there. */
static bool sees(struct parser *parser, const char *token)
{
	lex_blanks(parser);
	const char *rest = after_prefix(parser->at, token);

	return rest && (strchr(WORD_ENDS, *token) || strchr(WORD_ENDS, *rest) ||
			after_prefix(rest, "\\\n"));
}

static bool take(struct parser *parser, const char *token)
{
	return sees(parser, token) && lex_take(parser, token);
}

static void expect(struct parser *parser, const char *token)
{
	if (!take(parser, token))
		parser_fail(parser, "lacks `%s`", token);
}

/* The reserved word or operator that comes next, if it is one that ends a list. */
static const char *list_end(struct parser *parser)
{
	static const char *const ends[] = { "then", "else", "elif", "fi", "do", "done",
					    "esac", "}",    "in",   ")",  ";;", ";&" };

	for (size_t i = 0; i < ARRAY_LENGTH(ends); i++) {
		if (sees(parser, ends[i]))
			return ends[i];
	}
	return NULL;
}

static void fail_unexpected(struct parser *parser)
{
	const char *end = list_end(parser);

	if (end)
		parser_fail(parser, "has an unexpected `%s`", end);
	else if (is_one_of(*parser->at, ";&|()"))
		parser_fail(parser, "has an unexpected `%c`", *parser->at);
	else
		parser_fail(parser, "%s",
			    *parser->at ? "has an unexpected word" : "lacks a command");
}

/* A list that may not be empty, and the word that ends it, if only one can. */
static struct syntax_node *parse_body(struct parser *parser, const char *end)
{
	struct syntax_node *list = parse_list(parser);

	if (!list->body)
		fail_unexpected(parser);
	if (end)
		expect(parser, end);
	return list;
}

static void parse_group(struct parser *parser, struct syntax_node *node)
{
	node->body = parse_body(parser, "}");
}

static void parse_if(struct parser *parser, struct syntax_node *node)
{
	for (;; node = node->otherwise = new_node(parser, NODE_IF, NULL)) {
		node->condition = parse_body(parser, "then");
		node->body = parse_body(parser, NULL);
		if (!take(parser, "elif"))
			break;
	}
	if (take(parser, "else"))
		node->otherwise = parse_body(parser, NULL);
	expect(parser, "fi");
}

static void parse_while(struct parser *parser, struct syntax_node *node)
{
	node->condition = parse_body(parser, "do");
	node->body = parse_body(parser, "done");
}

static void parse_until(struct parser *parser, struct syntax_node *node)
{
	parse_while(parser, node);
	node->condition = new_node(parser, NODE_NOT, node->condition);
}

static struct syntax_node *parse_arithmetic(struct parser *parser, const char *end)
{
	struct syntax_node *node = new_node(parser, NODE_ARITHMETIC, NULL);

	lex_blanks(parser);
	node->words = ARENA_NEW(parser->arena, struct syntax_word);
	node->words->parts = lex_arithmetic(parser, *end == ';' ? ";" : ")");
	expect(parser, end);
	return node;
}

/* for ((A; B; C)) becomes a list of A and a loop; an empty B is true. */
static struct syntax_node *parse_counting_head(struct parser *parser, struct syntax_node *list)
{
	struct syntax_node *first = parse_arithmetic(parser, ";");
	struct syntax_node *loop = new_node(parser, NODE_WHILE, NULL);

	loop->condition = parse_arithmetic(parser, ";");
	if (!loop->condition->words->parts.count)
		loop->condition = new_node(parser, NODE_NOT, loop->condition);
	loop->otherwise = new_node(parser, NODE_NOT, parse_arithmetic(parser, "))"));
	list->kind = NODE_LIST;
	list->body = new_node(parser, NODE_NOT, first);
	list->body->next = loop;
	return loop;
}

static void parse_for(struct parser *parser, struct syntax_node *node)
{
	lex_blanks(parser);
	if (lex_sees_arithmetic(parser) && lex_take_if(parser, "((", FEATURE_BASH)) {
		node = parse_counting_head(parser, node);
	} else if (!(node->name = lex_name(parser)) || !strchr(WORD_ENDS, *parser->at)) {
		parser_fail(parser, "has no name after `for`");
	} else if (lex_lines(parser), take(parser, "in")) {
		for (struct syntax_word **last = &node->words; (*last = lex_word(parser));)
			last = &(*last)->next;
	} else {
		struct parser all = parser_of(parser->arena, parser->dialect,
					      word_of(parser->arena, "\"$@\"", node->place));

		node->words = lex_word(&all);
	}
	take(parser, ";");
	lex_lines(parser);
	bool braced = sees(parser, "{") && parser_has(parser, FEATURE_BASH);

	expect(parser, braced ? "{" : "do");
	node->body = parse_body(parser, braced ? "}" : "done");
}

static struct syntax_word *expect_word(struct parser *parser)
{
	struct syntax_word *word = lex_word(parser);

	if (!word)
		parser_fail(parser, "lacks a word");
	return word ?: ARENA_NEW(parser->arena, struct syntax_word);
}

static void parse_case(struct parser *parser, struct syntax_node *node)
{
	node->words = expect_word(parser);
	lex_lines(parser);
	expect(parser, "in");
	for (struct syntax_node **last = &node->body; *parser->at; last = &(*last)->next) {
		lex_lines(parser);
		if (sees(parser, "esac"))
			break;
		struct syntax_node *clause = *last = new_node(parser, NODE_CLAUSE, NULL);
		struct syntax_word *pattern;

		take(parser, "(");
		for (pattern = clause->words = expect_word(parser); take(parser, "|");)
			pattern = pattern->next = expect_word(parser);
		expect(parser, ")");
		clause->body = parse_list(parser);
		if (lex_take_if(parser, ";;&", FEATURE_BASH))
			clause->joint = JOINT_MATCH_ON;
		else if (lex_take_if(parser, ";&", FEATURE_BASH))
			clause->joint = JOINT_FALL_THROUGH;
		else if (!lex_take(parser, ";;"))
			break;
	}
	expect(parser, "esac");
}

/* After the name. */
static void parse_definition(struct parser *parser, struct syntax_node *node)
{
	node->kind = NODE_FUNCTION;
	if (take(parser, "("))
		expect(parser, ")");
	lex_lines(parser);
	node->body = parse_command(parser);
	if (node->body->kind == NODE_SIMPLE && parser_has(parser, FEATURE_BASH))
		parser_fail(parser, "has a function without a body");
}

static void parse_function(struct parser *parser, struct syntax_node *node)
{
	const struct parts *name = &expect_word(parser)->parts;

	if (*parts_plain_text(name))
		node->name = name->items->text;
	else
		parser_give_up(parser, "has a function whose name is not read");
	parse_definition(parser, node);
}

static struct syntax_node *parse_tests(struct parser *parser, enum joint joint);

static struct syntax_word *lex_test_word(struct parser *parser)
{
	lex_blanks(parser);
	if (!is_one_of(*parser->at, "<>"))
		return sees(parser, "]]") ? NULL : lex_word(parser);
	return syntax_word_of(parser->arena, lex_slice(parser, 1));
}

static struct syntax_node *parse_test(struct parser *parser)
{
	struct syntax_node *node = new_node(parser, NODE_TEST, NULL);

	lex_lines(parser);
	if (!parser_descend(parser))
		return node;
	if (take(parser, "!")) {
		node = new_node(parser, NODE_NOT, parse_test(parser));
	} else if (take(parser, "(")) {
		node = parse_tests(parser, JOINT_OR);
		expect(parser, ")");
	} else if (!(node->words = lex_test_word(parser))) {
		parser_fail(parser, "lacks a test in [[ ]]");
	} else if ((node->words->next = lex_test_word(parser))) {
		struct syntax_word *sign = node->words->next;

		sign->next = !strcmp(parts_plain_text(&sign->parts), "=~")
				     ? lex_regular_expression(parser)
				     : lex_test_word(parser);
	}
	lex_lines(parser);
	parser->depth--;
	return node;
}

/* Within [[ ]], && binds more tightly than ||. */
static struct syntax_node *parse_tests(struct parser *parser, enum joint joint)
{
	struct syntax_node *list = new_node(parser, NODE_LIST, NULL), **last = &list->body;

	do {
		*last = joint == JOINT_OR ? parse_tests(parser, JOINT_AND) : parse_test(parser);
		(*last)->joint = last == &list->body ? JOINT_SEQUENCE : joint;
		last = &(*last)->next;
	} while (take(parser, joint == JOINT_OR ? "||" : "&&"));
	return list;
}

static void parse_conditional(struct parser *parser, struct syntax_node *node)
{
	node->body = parse_tests(parser, JOINT_OR);
	expect(parser, "]]");
}

static void parse_coprocess(struct parser *parser, struct syntax_node *node)
{
	(void)node;
	parser_give_up(parser, "has a coproc, which is not read");
}

static const struct compound {
	const char *keyword;
	enum node_kind kind;
	void (*parse)(struct parser *parser, struct syntax_node *node);
	enum feature needs;
} compounds[] = {
	{ "{", NODE_LIST, parse_group },
	{ "if", NODE_IF, parse_if },
	{ "while", NODE_WHILE, parse_while },
	{ "until", NODE_WHILE, parse_until },
	{ "for", NODE_FOR, parse_for },
	{ "case", NODE_CASE, parse_case },
	{ "function", NODE_FUNCTION, parse_function, FEATURE_EXTENDED },
	{ "[[", NODE_CONDITIONAL, parse_conditional, FEATURE_EXTENDED },
	{ "select", NODE_UNREAD, parse_for, FEATURE_BASH },
	{ "coproc", NODE_UNREAD, parse_coprocess, FEATURE_BASH },
};

/* The operands of `export` and its like are assignments too, whose values are not split. */
static void parse_simple(struct parser *parser, struct syntax_node *node)
{
	struct syntax_word **assignment = &node->assignments, **word = &node->words;
	struct redirection **redirection = &node->redirections;
	bool declares = false;

	for (;;) {
		if ((*redirection = lex_redirection(parser))) {
			redirection = &(*redirection)->next;
		} else if (!node->words && (*assignment = lex_assignment(parser))) {
			assignment = &(*assignment)->next;
		} else if ((*word = (declares ? lex_assignment(parser) : NULL)
					    ?: lex_word(parser))) {
			declares |= *word == node->words &&
				    text_matches(parts_plain_text(&node->words->parts),
						 "export|readonly|local|declare|typeset");
			word = &(*word)->next;
		} else {
			break;
		}
	}
	bool only_words = !node->assignments && !node->redirections;

	if (only_words && !node->words) {
		fail_unexpected(parser);
	} else if (only_words && !node->words->next && *parser->at == '(') {
		const char *name = parts_plain_text(&node->words->parts);

		node->name = node->words->parts.items->text;
		if (!*name || (strpbrk(name, "-.:/") && !parser_has(parser, FEATURE_EXTENDED)))
			parser_fail(parser, "has a bad name for a function");
		parse_definition(parser, node);
	}
}

static void parse_compound(struct parser *parser, struct syntax_node *node)
{
	if (lex_sees_arithmetic(parser) && lex_take_if(parser, "((", FEATURE_BASH)) {
		*node = *parse_arithmetic(parser, "))");
	} else if (lex_take(parser, "(")) {
		node->kind = NODE_SUBSHELL;
		node->body = parse_body(parser, ")");
	}
	for (size_t i = 0; node->kind == NODE_SIMPLE && i < ARRAY_LENGTH(compounds); i++) {
		const struct compound *compound = &compounds[i];

		if (!sees(parser, compound->keyword) || !parser_has(parser, compound->needs))
			continue;
		lex_take(parser, compound->keyword);
		node->kind = compound->kind;
		compound->parse(parser, node);
	}
}

static struct syntax_node *parse_command(struct parser *parser)
{
	if (list_end(parser))
		fail_unexpected(parser);
	struct syntax_node *node = new_node(parser, NODE_SIMPLE, NULL);

	if (!parser_descend(parser))
		return node;
	parse_compound(parser, node);
	if (node->kind == NODE_SIMPLE)
		parse_simple(parser, node);
	for (struct redirection **last = &node->redirections;
	     node->kind != NODE_SIMPLE && (*last = lex_redirection(parser));)
		last = &(*last)->next;
	parser->depth--;
	return node;
}

/* a |& b is short for a 2>&1 | b. */
static void join_errors(struct parser *parser, struct syntax_node *node)
{
	struct parser both = parser_of(parser->arena, parser->dialect,
				       word_of(parser->arena, "2>&1", node->place));
	struct redirection **last = &node->redirections;

	while (*last)
		last = &(*last)->next;
	*last = lex_redirection(&both);
}

static struct syntax_node *parse_pipeline(struct parser *parser)
{
	if (dialect_has(parser->dialect, FEATURE_BASH) == TRI_YES && take(parser, "time"))
		take(parser, "-p");
	bool negated = take(parser, "!");
	struct syntax_node *first = parse_command(parser), *last = first;

	while (lex_blanks(parser), !after_prefix(parser->at, "||") && lex_take(parser, "|")) {
		if (lex_take_if(parser, "&", FEATURE_BASH))
			join_errors(parser, last);
		lex_lines(parser);
		last = last->next = parse_command(parser);
	}
	if (first->next)
		first = new_node(parser, NODE_PIPELINE, first);
	return negated ? new_node(parser, NODE_NOT, first) : first;
}

/* Pipelines with && and || between them. `*ended` says whether a ; or & came after them. */
static struct syntax_node *parse_and_or(struct parser *parser, bool *ended)
{
	struct syntax_node *first = parse_pipeline(parser), *last = first;

	for (;;) {
		enum joint joint = take(parser, "&&")	? JOINT_AND
				   : take(parser, "||") ? JOINT_OR
							: JOINT_SEQUENCE;

		if (joint == JOINT_SEQUENCE)
			break;
		lex_lines(parser);
		last = last->next = parse_pipeline(parser);
		last->joint = joint;
	}
	if (first->next)
		first = new_node(parser, NODE_LIST, first);
	if ((*ended = lex_take(parser, "&")))
		return new_node(parser, NODE_BACKGROUND, first);
	*ended = !list_end(parser) && lex_take(parser, ";");
	return first;
}

struct syntax_node *parse_list(struct parser *parser)
{
	struct syntax_node *list = new_node(parser, NODE_LIST, NULL);
	bool ended = true;

	for (struct syntax_node **last = &list->body; lex_line_end(parser) || ended;
	     last = &(*last)->next) {
		lex_lines(parser);
		if (!*parser->at || list_end(parser))
			break;
		*last = parse_and_or(parser, &ended);
	}
	return list;
}

const struct syntax_node *parse_line(struct parser *parser)
{
	lex_lines(parser);
	if (!*parser->at)
		return NULL;
	struct syntax_node *list = new_node(parser, NODE_LIST, NULL);
	bool ended;

	for (struct syntax_node **last = &list->body;; last = &(*last)->next) {
		*last = parse_and_or(parser, &ended);
		if (lex_line_end(parser) || !*parser->at)
			break;
		if (!ended)
			fail_unexpected(parser);
	}
	return parser->problem ? NULL : list;
}
