/* The environment variables of a process that is only described. */
#pragma once

#include "launch/variable_table.h"

/* What container runtimes supply to an image that has none. */
#define USUAL_PATH "/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin"

/* What is noted as a launch asks for its variables. */
struct variable_reads {
	bool any_inherited; /* Some value was this host's. */
};

struct environment {
	struct arena *arena;  /* For the list, and for what is read from it. */
	struct words entries; /* "NAME=value", or "NAME" once it is unset. The last counts. */
	bool inherits;	      /* A name without an entry has the value that it has on this host. */
	struct variable_reads *reads; /* Shared by all copies. May be NULL. */
	/* What the container and the user set. It ranks between the entries and this host. */
	const struct variable_table *initial;
};

/* Shares the entries, but not their list. */
struct environment environment_copy(struct arena *arena, const struct environment *other);

void environment_put(struct environment *environment, const struct word *entry);

/* For a value that klassplan works out itself, such as PWD. A NULL value unsets the name. */
void environment_set(struct environment *environment, const char *name, const char *value);

/* The value, or NULL. */
const struct word *environment_get(const struct environment *environment, const char *name);

/* The text of a path or a number. NULL if it is unset or not known. */
const char *environment_text(const struct environment *environment, const char *name);

/* Whether an entry or the initial table decides on `name`, so that this host has no say. */
bool environment_decides(const struct environment *environment, const char *name);

/* The length of the variable's name with which `text` begins; 0 if there is none. */
size_t variable_name_length(const char *text);

/* Whether `word` is "NAME=value". */
bool is_assignment(const char *word);
