/* Matches the JVM's lines, also when a ticket, a mail or JSON has wrapped or escaped them. */
#pragma once

#include "base/util.h"

enum { PATTERN_FIGURES = 6 };

struct log_pattern {
	uint64_t figures[PATTERN_FIGURES];
	unsigned count;
	size_t length;	 /* Of the text that was matched. */
	char clean[256]; /* That text as the JVM wrote it. */
};

/*
 * Matches as much of `form` as `text` has, and returns whether that is all of it. In a form, "%p"
 * is a hex number after "0x" and "%d" a decimal one. Blanks, backslashes, and line breaks with the
 * marks that quote a line may come and go. A number that ends an incomplete match may have been cut
 * short, and is not counted.
 */
bool log_pattern_match(const char *text, const char *form, struct log_pattern *pattern);

/*
 * Whether `text`, which lies in a scanner's buffer, is inside a quoted string that holds many
 * lines, so that a backslash and an "n" end each.
 */
bool log_pattern_is_quoted(const char *text);

/* The length of the line at `text`. `*next` gets the start of the next, or NULL if there is none.
 */
size_t log_pattern_line_length(const char *text, bool quoted, const char **next);

/*
 * A copy of the line from the key at `text` on, which lies in a scanner's buffer. It stops where
 * that key recurs, or a line full of keys would be read once for each. The caller frees it.
 */
char *log_pattern_line(const char *text);
