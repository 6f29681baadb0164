/*
 * All that a shell knows at one point of one path through a script. A state is a small value whose
 * parts never change, so a copy is all that a subshell or an undecided branch needs. Where two
 * paths meet again their states are joined, and whatever differs between them becomes unknown.
 */
#pragma once

#include "launch/shell/syntax.h"

enum attribute {
	ATTRIBUTE_EXPORTED = 1 << 0,
	ATTRIBUTE_READONLY = 1 << 1,
	ATTRIBUTE_ARRAY = 1 << 2,
	ATTRIBUTE_ASSOCIATIVE = 1 << 3,
	ATTRIBUTE_INTEGER = 1 << 4,
	ATTRIBUTE_ASSIGNED_ARRAY = 1 << 5, /* And not only declared. */
	ATTRIBUTE_SET = 1 << 6,		   /* Only as a bit of `unsure`. */
};

/* A variable, a function, or a setting of the process. A zeroed one is unset. */
struct variable {
	struct words values; /* One, unless it is an array. An element that was unset is NULL. */
	struct words keys;   /* Of an associative array. */
	const struct syntax_node *function;
	unsigned attributes;
	unsigned unsure; /* The attributes on which joined paths differed. */
	unsigned scope;	 /* How many functions deep it was made local; 0 if it is global. */
	const struct variable *hidden; /* The variable that this local variable hides. */
};

/* Each name has one of these for a whole launch. */
struct name {
	const char *text;
	size_t number;			  /* From 1. Its bits are the way to it in a table. */
	const struct variable *inherited; /* From the launch's environment, once that was asked. */
};

/* A binary trie. A change copies the path to it, so tables share the rest. NULL is empty. */
struct table {
	const struct name *name;
	const struct variable *variable;
	const struct table *children[2];
};

enum shell_option {
	SET_ERREXIT = 1 << 0,
	SET_NOUNSET = 1 << 1,
	SET_NOGLOB = 1 << 2,
	SET_ALLEXPORT = 1 << 3,
	SET_PIPEFAIL = 1 << 4,
	SET_NULLGLOB = 1 << 5,
	SET_DOTGLOB = 1 << 6,
	SET_INHERIT_ERREXIT = 1 << 7,
	SET_NOCLOBBER = 1 << 8,
	SET_XTRACE = 1 << 9,
	SET_TRAPS_ERRORS = 1 << 10,
	SET_TRAPS_EXIT = 1 << 11,
};

/* What a subshell cannot change for its parent. */
struct process {
	const struct table *variables; /* Those that differ from the launch's environment. */
	const struct table *functions;
	const struct table
		*settings;	 /* "user", "uid", the stack of pushd, and the letters of ulimit. */
	bool bare;		 /* As after `env -i`: the launch's environment is gone. */
	struct words parameters; /* From $1 on. */
	const struct word *directory; /* NULL while it is klassplan's own. */
	unsigned options, unsure_options;
	/* Bits for the descriptors that lead to the innermost $(...) or pipe, and to others. */
	unsigned captured, captured_outside;
};

/* What was written to the innermost $(...) or pipe, from the end backwards. */
struct output {
	const struct word *text;
	const struct output *before;
};

struct input {
	const struct word *text; /* NULL if it is not known. */
	size_t offset;
};

/* Why the path is not followed exactly from here on, or why a command fails. */
struct remark {
	const char *subject; /* As it may be displayed; NULL for the script itself. */
	const struct place *place;
	const char *clause, *fix;
	bool is_syntax_error;
};

/* A java command that was reached. */
struct java_start {
	struct words words;
	struct process process;
	const struct place *place;
	const struct remark *gap;
	const struct java_start *before; /* One that ran earlier on the same path. */
	size_t file_count;		 /* Of the launch's changed files, at that time. */
	bool only_asks;			 /* Such as `java -version`. */
};

/* A point at which a path split, since something is not known. */
struct fork {
	const struct place *cause;
	const struct fork *parent;
	size_t depth;
};

enum started {
	STARTED_NO,
	STARTED_YES,
	STARTED_MAYBE,
	STARTED_EXCUSED, /* No, but only since something failed. */
};

enum { STATUS_UNKNOWN = -1, STATUS_NOT_ZERO = -2 };

/* A zeroed one stands for no path at all. */
struct state {
	bool live;
	int status;
	const struct fork *fork;
	struct process process;
	struct input input;
	const struct output *output;

	enum started started;
	bool detached; /* java runs in the background, and nothing has waited since. */
	const struct java_start *start;
	const struct remark *gap, *failure;
};

/* The paths on which a command succeeded, and those on which it failed. */
struct outcome {
	struct state ok, failed;
};
