/* The variables that an image, a pod or the user sets, of which there may be many thousands. */
#pragma once

#include "base/map.h"
#include "base/word.h"

/* Each variable counts this much towards a limit on bytes, beside its text. */
enum { VARIABLE_WEIGHT = 64 };

/* With only its arena set, it is empty. */
struct variable_table {
	struct arena *arena;
	struct words entries;  /* "NAME=value", in the order in which they were put. */
	struct map by_name;    /* The position of each "NAME"; under "PREFIX=", of "PREFIX*". */
	size_t longest_prefix; /* With its *; 0 if no entry has one. */
};

void variable_table_deinit(struct variable_table *table);

/*
 * The last entry for a name counts. An entry "PREFIX*=value" stands for all names that begin so, as
 * an envFrom of an unknown ConfigMap does. Its value is unknown, and its place names the source.
 */
void variable_table_put(struct variable_table *table, const struct word *entry);
void variable_table_put_all(struct variable_table *table, const struct words *entries);

/* The value, or NULL. A NULL table is empty. */
const struct word *variable_table_get(const struct variable_table *table, const char *name);

/* Whether an entry has that very name. */
bool variable_table_names(const struct variable_table *table, const char *name);

/* The variables that no "PREFIX*" stands for, since they are the image's business. */
#define VARIABLES_OF_IMAGE "PATH, HOME, JAVA_HOME, the C library's or the shell's own variables"
