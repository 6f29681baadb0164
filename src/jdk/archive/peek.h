/* Small reads of an archive's metadata by address, for callers that do not map the file. */
#pragma once

#include "jdk/archive/header.h"

/* Offsets count from the archive's requested base, and must lie in its own rw or ro region. */
struct peek {
	const struct file *file;
	const struct archive_header *header; /* Sound. */
	const char *what;		     /* The structure being read, for messages. */
	uint8_t buffer[64];
};

/*
 * A reader over the first bytes at `offset`: a buffer full, or what is left of the region.
 * It is valid until the next read through `peek`.
 */
MUST_USE struct error *peek_record(struct peek *peek, uint64_t offset, struct reader *reader);

/* The NUL-terminated string at `offset`, which the caller frees. */
MUST_USE struct error *peek_string(struct peek *peek, uint64_t offset, char **text);

/* The offset that a pointer within the archive stands for. */
uint64_t peek_pointer(const struct peek *peek, struct reader *reader, uint64_t at);
