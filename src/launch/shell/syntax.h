/* A shell's text as a tree: POSIX's Shell Grammar, and the common parts of bash's. */
#pragma once

#include "base/word.h"

/* Where dash, BusyBox's ash and bash differ. Every shell has the feature 0. */
enum feature {
	/* What ash has taken from bash: [[ ]], function, source, ${x/a/b}, ${x:1}, &>, echo -e. */
	FEATURE_EXTENDED = 1 << 0,
	/* The rest of bash: arrays, +=, (( )), {a,b}, <<<, ${!x}, declare. */
	FEATURE_BASH = 1 << 1,
	FEATURE_PIPEFAIL = 1 << 2,
	FEATURE_DOLLAR_QUOTES = 1 << 3, /* $'\n' */
	/* An assignment before a special builtin stays, and an error in one ends the shell. */
	FEATURE_POSIX = 1 << 4,
};

struct dialect {
	const char *name;
	unsigned features;
	unsigned unsure; /* A script that uses one of these features is not followed. */
};

#define WHICH_SHELL "means different things to dash and bash, and it is not known which is sh"

static inline enum tristate dialect_has(const struct dialect *dialect, enum feature feature)
{
	return dialect->unsure & feature ? TRI_UNKNOWN
					 : tristate_of(!(feature & ~dialect->features));
}

/* What is written without a blank between: `a"$b"$(c)` has three parts. */
struct parts {
	struct part *items;
	size_t count;
};

/* What ${NAME...} does with the value. */
enum operation {
	OPERATION_NONE,
	OPERATION_DEFAULT,   /* - */
	OPERATION_ASSIGN,    /* = */
	OPERATION_REQUIRE,   /* ? */
	OPERATION_ALTERNATE, /* + */
	OPERATION_LENGTH,    /* ${#NAME} */
	OPERATION_PREFIX,    /* # */
	OPERATION_SUFFIX,    /* % */
	OPERATION_REPLACE,   /* / */
	OPERATION_SUBSTRING, /* : */
	OPERATION_UPPER,     /* ^ */
	OPERATION_LOWER,     /* , */
	OPERATION_NAMES,     /* ${!PREFIX@} */
	OPERATION_BAD,	     /* The shell's "bad substitution". */
};

struct part {
	enum {
		PART_TEXT,
		PART_PARAMETER,
		PART_COMMAND,
		PART_PROCESS, /* <(command) */
		PART_ARITHMETIC,
		PART_UNREAD, /* Valid, but beyond what is followed. */
	} kind;
	bool quoted;
	const struct word *text; /* Of a parameter, its name. Of any part, it gives the place. */
	const struct syntax_node *command;

	enum operation operation;
	bool colon;    /* An empty value counts as unset. */
	bool doubled;  /* ##, %%, //, ^^ */
	bool indirect; /* ${!NAME} */
	char anchor;   /* The # or % of ${NAME/#a/b}. */
	struct parts subscript, operand, second_operand;
};

/* A word as it is written. An assignment has a name, and `parts` are its value. */
struct syntax_word {
	struct parts parts;
	const struct word *name;
	struct parts subscript;
	bool appends, is_list;
	struct syntax_word *elements; /* Of NAME=(...). */
	struct syntax_word *next;
};

struct redirection {
	enum {
		REDIRECT_READ,
		REDIRECT_WRITE, /* Or append. */
		REDIRECT_DUPLICATE,
		REDIRECT_TEXT, /* A here-document or a here-string. */
	} kind;
	unsigned fd;
	bool with_errors; /* &> */
	struct parts target;
	struct redirection *next;
};

enum node_kind {
	NODE_SIMPLE,
	NODE_LIST,
	NODE_PIPELINE,
	NODE_NOT,
	NODE_BACKGROUND,
	NODE_SUBSHELL,
	NODE_IF,
	NODE_WHILE, /* Also `until`, and bash's for ((;;)). */
	NODE_FOR,
	NODE_CASE,
	NODE_CLAUSE, /* Of a case. */
	NODE_FUNCTION,
	NODE_ARITHMETIC,
	NODE_CONDITIONAL, /* [[ ]] */
	NODE_TEST,	  /* One test within [[ ]]. */
	NODE_UNREAD,
};

/* How a node follows the one before it in a list, or a clause leads to the next. */
enum joint { JOINT_SEQUENCE, JOINT_AND, JOINT_OR, JOINT_FALL_THROUGH, JOINT_MATCH_ON };

struct syntax_node {
	enum node_kind kind;
	enum joint joint;
	const struct place *place;
	const struct word *name; /* Of a function, or of a loop's variable. */
	struct syntax_word *assignments, *words;
	struct redirection *redirections;
	struct syntax_node *condition, *body;
	struct syntax_node *otherwise; /* The `else`, or the step of for ((;;)). */
	struct syntax_node *next;
};

struct parser {
	struct arena *arena;
	const struct dialect *dialect;
	const struct word *source;
	const char *at;
	unsigned depth;
	size_t looked_ahead;	       /* Bytes, in all. */
	struct here_document *awaited; /* Their text begins on the next line. */
	size_t awaited_count;

	const char
		*problem; /* A clause that quotes nothing: "lacks `fi`". NULL if there is none. */
	const struct place *problem_place;
	bool is_syntax_error; /* Else the shell may well take the text. */
};

struct parser parser_of(struct arena *arena, const struct dialect *dialect,
			const struct word *source);

/*
 * The commands up to the end of a line. A shell runs these before it reads on, so that a syntax
 * error after `exec java` does no harm. NULL at the end of the text, or with a problem.
 */
const struct syntax_node *parse_line(struct parser *parser);

/* The text of one part, or of all, if that is one unquoted text; else "". */
const char *parts_text_at(const struct parts *parts, size_t index);
const char *parts_plain_text(const struct parts *parts);

/* A word that is just this text. */
struct syntax_word *syntax_word_of(struct arena *arena, const struct word *text);

/* escapes.c: backslashes, as $'...', echo, printf and tr read them. */
enum escapes {
	ESCAPES_QUOTES, /* $'\101' */
	ESCAPES_FORMAT, /* printf '\101' */
	ESCAPES_ECHO,	/* echo '\0101' */
};

/* NULL if the text has an escape on which shells differ, or one for a zero byte. */
const struct word *unescape(struct arena *arena, const struct word *word, enum escapes escapes);

static inline bool is_one_of(char c, const char *set)
{
	return c && strchr(set, c);
}
