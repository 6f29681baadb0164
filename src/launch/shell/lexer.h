/* What lexer.c, which reads words, and parser.c, which reads commands, need of each other. */
#pragma once

#include "launch/shell/syntax.h"

#define WORD_ENDS " \t\n;&|<>()"

/* Each keeps the first problem, and moves to the end of the text so that every loop ends. */
void parser_fail(struct parser *parser, const char *problem, ...) PRINTF(2, 3);
void parser_give_up(struct parser *parser, const char *problem);

/* Ask only once the text is seen to use the feature. */
bool parser_has(struct parser *parser, enum feature feature);

/* False if the text nests too deeply. Else the caller lowers `depth` again. */
bool parser_descend(struct parser *parser);

const struct place *parser_place(const struct parser *parser);

/* Each takes `text` if it comes next; the second only in a shell that has the feature. */
static inline bool lex_take(struct parser *parser, const char *text)
{
	return skip_prefix(&parser->at, text);
}

bool lex_take_if(struct parser *parser, const char *text, enum feature feature);
const struct word *lex_slice(struct parser *parser, size_t length);

/* Passes over blanks and a comment; lex_lines() also over line ends and their here-documents. */
void lex_blanks(struct parser *parser);
void lex_lines(struct parser *parser);
bool lex_line_end(struct parser *parser);

/* Each is NULL if no such thing comes next. */
const struct word *lex_name(struct parser *parser);
struct syntax_word *lex_word(struct parser *parser);
struct syntax_word *lex_assignment(struct parser *parser);
struct redirection *lex_redirection(struct parser *parser);

/* What follows =~ in [[ ]], where parentheses and | are ordinary. */
struct syntax_word *lex_regular_expression(struct parser *parser);

/* Whether "((" comes next and is closed by "))". */
bool lex_sees_arithmetic(struct parser *parser);

/* An arithmetic expression, up to one of `ends` outside parentheses. */
struct parts lex_arithmetic(struct parser *parser, const char *ends);

/* parser.c: commands, up to whatever cannot begin one. The list may be empty. */
struct syntax_node *parse_list(struct parser *parser);
