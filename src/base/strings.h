/* A list of strings that owns them, and tests on strings. */
#pragma once

#include <string.h>

#include "base/util.h"

/* A zeroed list is empty. */
struct strings {
	char **items;
	size_t count;
	char *joined; /* The last result of strings_joined(). */
};

#define AUTO_STRINGS CLEANUP(strings_deinit)

void strings_deinit(struct strings *list);
void strings_add(struct strings *list, const char *format, ...) PRINTF(2, 3);
void strings_add_once(struct strings *list, const char *text);
void strings_add_all(struct strings *list, const struct strings *more);

/* The first item that begins with `prefix`, or NULL. */
const char *strings_find(const struct strings *list, const char *prefix);

/* How many items equal `text`. */
size_t strings_count(const struct strings *list, const char *text);

/* Appends the elements of a text such as "a:b", but for empty ones. */
void strings_split(struct strings *list, const char *text, char separator);

void strings_sort(struct strings *list);
void strings_sort_unique(struct strings *list);
bool strings_has(const struct strings *sorted, const char *text);

/* The items with `separator` between them. The caller frees the result. */
char *strings_join(const struct strings *list, const char *separator);

/* Likewise, but the list owns the result, which lasts until the next call. */
const char *strings_joined(struct strings *list, const char *separator);

/* What follows `prefix` in `text`, or NULL if it starts otherwise. */
static inline const char *after_prefix(const char *text, const char *prefix)
{
	size_t length = strlen(prefix);

	return (length && *text != *prefix) || strncmp(text, prefix, length) != 0 ? NULL
										  : text + length;
}

/* Moves `*cursor` past `prefix`, if that is what comes next. */
static inline bool skip_prefix(const char **cursor, const char *prefix)
{
	const char *rest = after_prefix(*cursor, prefix);

	*cursor = rest ?: *cursor;
	return rest;
}

/* What follows the first `part` in `text`, or NULL. */
const char *after_part(const char *text, const char *part);

/* Whether it is one or more decimal digits, and nothing else. */
bool is_digits(const char *text);

/*
 * Whether `text` fits one of the shell patterns, as in `case $text in *.jar|CMS*)`. Plain texts,
 * prefixes, suffixes and parts ("a|b*|*c|*d*") cost little more than comparing them.
 */
bool text_matches(const char *text, const char *patterns);

/* Replaces each `from` in the text, and returns the text. */
char *text_swap(char *text, char from, char to);

bool has_suffix(const char *text, const char *suffix);

/* The row of `table` that has this name, or NULL. Each row begins with its name, or with NULL. */
#define FIND_NAMED(table, name)                                                                \
	((__typeof__(&(table)[0]))find_named((table), ARRAY_LENGTH(table), sizeof((table)[0]), \
					     (name)))

const void *find_named(const void *rows, size_t count, size_t size, const char *name);

/* Whether they differ, beyond case, by at most one letter that is wrong, added, lost or swapped. */
bool is_near_miss(const char *typed, const char *meant);

/* One word for a shell: in quotes, unless it has only letters, digits and `plain_marks`. */
char *shell_quote(const char *text, const char *plain_marks);

/* The path of a URI: without its query, and with each %20 decoded. The caller frees it. */
char *decode_uri_path(const char *uri);
