/* Matches the JVM's lines, also when a ticket, a mail or JSON has wrapped or escaped them. */
#pragma once

#include "base/util.h"

enum { PATTERN_FIGURES = 8 };

struct log_pattern {
	uint64_t figures[PATTERN_FIGURES];
	unsigned count;
	size_t length;	 /* Of the text that was matched. */
	char clean[288]; /* That text as the JVM wrote it. */
};

/*
 * Matches as much of `form` as `text` has, and returns whether that is all of it. In a form, "%p"
 * is a hex number after "0x" and "%d" a decimal one. Blanks, backslashes, and line breaks with the
 * marks that quote a line may come and go. A number that ends an incomplete match may have been cut
 * short, and is not counted.
 */
bool log_pattern_match(const char *text, const char *form, struct log_pattern *pattern);

/* The first figure of `form`, if that follows the first `words` in `line`. */
struct optional log_pattern_figure(const char *line, const char *words, const char *form);

/*
 * Whether `text`, which lies in a scanner's buffer, is inside a quoted string that holds many
 * lines, so that a backslash and an "n" end each.
 */
bool log_pattern_is_quoted(const char *text);

/* The length of the line at `text`. `*next` gets the start of the next line, or NULL. */
size_t log_pattern_line_length(const char *text, bool quoted, const char **next);

/*
 * A copy of the line from the key at `text` on, which lies in a scanner's buffer. It stops where
 * that key recurs, or a line full of keys would be read once for each. The caller frees it.
 */
char *log_pattern_line(const char *text);

/* The rest take a `text` in a scanner's buffer, and cut long lines. The caller frees each copy. */

/* The line from `text` on. */
char *log_pattern_rest(const char *text);

/* Where the line that holds `text` begins. */
const char *log_pattern_line_start(const char *text);

/* The pid in a decoration such as "[1234]" before `text`, in the line from `start`; else 0. */
uint64_t log_pattern_pid(const char *start, const char *text);

/* The line that holds `text`, without the decorations and quote marks before that. */
char *log_pattern_message(const char *text);

/* Likewise the line after or before the message that begins at `text`; "" if there is none. */
char *log_pattern_next_message(const char *text);
char *log_pattern_previous_message(const char *text);
