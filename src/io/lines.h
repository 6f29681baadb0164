/* Text read a line at a time, as people save it: any line ending, a BOM, stray indentation. */
#pragma once

#include <stdio.h>

#include "io/sysroot/sysroot.h"

/* Each ends a line, and so do both together. */
#define LINE_ENDS "\r\n"
#define UTF8_BOM "\xef\xbb\xbf"

struct lines {
	const char *name;
	uint64_t number; /* Of the current line, from 1. */
	char *text;	 /* The current line without blanks at either end; NULL at the end. */

	/* The caller may set these. */
	FILE *flush; /* Is flushed before more input is awaited. */
	bool begun;  /* A line of substance has come, so no title can follow. */

	int fd;
	char *buffer; /* Holds what is left from `next` to `filled`, where a NUL follows it. */
	size_t capacity;
	char *next, *filled;
	bool after_return;   /* The last line ended with CR, which an LF may follow. */
	bool exhausted;	     /* The input has ended; the buffer may still hold lines. */
	struct error *title; /* Why the first line of a title was not understood. */
};

/* A line that is a number. */
struct number_line {
	uint64_t line; /* From 1; 0 for an operand. */
	uint64_t value;
	const char *text; /* Without a NUL. It lasts until lines_next(). */
	size_t length;
};

/* "-" is standard input. Call lines_close() even if this fails. */
MUST_USE struct error *lines_open(struct lines *lines, const char *path);
MUST_USE struct error *lines_open_at(struct lines *lines, const struct location *location);
void lines_close(struct lines *lines);

/* Moves to the next line that is not blank. Fails past a limit, and on a NUL byte. */
MUST_USE struct error *lines_next(struct lines *lines);

/*
 * For numbers by the million: passes up to `limit` lines that have been read already and hold a
 * plain number alone, converting each in the scan that finds its end. Returns their count; after 0,
 * take the next line with lines_next().
 */
size_t lines_take_numbers(struct lines *lines, struct number_line *numbers, size_t limit);

/*
 * Takes over `cause`, why the current line is not understood, and returns it as an error that names
 * the line; or NULL if the line may be a title.
 */
struct error *lines_reject(struct lines *lines, struct error *cause);

/* At the end: the error for a title with nothing under it, or NULL. */
struct error *lines_reject_lone_title(struct lines *lines);

/* "NAME: line 3: ..." */
struct error *lines_fail(const struct lines *lines, const char *format, ...) PRINTF(2, 3)
	__attribute__((returns_nonnull));

/* Whether a line looks like a shell prompt that was pasted with the command's output. */
bool line_is_prompt(const char *text);

/* Whether nothing of substance is above the current line, and it is no mistyped figure. */
bool lines_at_title(const struct lines *lines);
