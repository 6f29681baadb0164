/*
 * Finds a few hundred keywords in a text of any length, in fixed memory and at nearly the speed
 * of reading it. A key counts wherever it stands, so no log decoration needs to be understood.
 */
#pragma once

#include "observe/log/log_text.h"

enum {
	SCANNER_KEY_LEAST = 9, /* Bytes in a key. */
	SCANNER_KEY_MOST = 64,
	SCANNER_BEHIND = 512,	  /* So many bytes before keyword_scanner_text() may be read... */
	SCANNER_AHEAD = 64 << 10, /* ...and so many follow it, unless the input ends. */
};

struct keyword {
	char text[SCANNER_KEY_MOST +
		  1]; /* Padded with zeros: a sample is loaded as a whole word. */
	void *meaning;
};

struct keyword_scanner {
	struct log_text text;
	struct keyword *keys;
	size_t key_count;
	uint8_t *samples; /* By hash of six bytes: the offsets at which a key has them, as bits. */
	uint16_t *openings; /* By hash of eight bytes: 1 + the first key that begins so, or 0. */

	char *buffer;
	size_t at, filled;
	size_t counted; /* Line ends before this offset are in `line_ends`. */
	uint64_t line_ends;
	struct error *error; /* Ends the scan. The caller takes it over. */
};

/* `stream` is borrowed. */
void keyword_scanner_open(struct keyword_scanner *scanner, struct stream *stream);
void keyword_scanner_close(struct keyword_scanner *scanner);

/* Where several keys stand at one place, the one that was added first counts. */
void keyword_scanner_add(struct keyword_scanner *scanner, const char *key, size_t length,
			 void *meaning);

/* Moves to the first key at or after the position, and returns its meaning; NULL at the end. */
void *keyword_scanner_find(struct keyword_scanner *scanner);

/* Whether a key stands anywhere in `line`, which is a C string. */
bool keyword_scanner_has_key(const struct keyword_scanner *scanner, const char *line);

/* Moves on by `count` of the bytes ahead. */
void keyword_scanner_skip(struct keyword_scanner *scanner, size_t count);

/* The number of the line that holds the position, from 1. */
uint64_t keyword_scanner_line(struct keyword_scanner *scanner);

/* The text at the position, up to a NUL. It is valid until the next move. */
static inline const char *keyword_scanner_text(const struct keyword_scanner *scanner)
{
	return scanner->buffer + scanner->at;
}
