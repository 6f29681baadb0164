/*
 * An input that is read in order, and unpacked on the way. Packed and plain parts may follow each
 * other, as `cat app.log app.log.1.gz` gives them.
 */
#pragma once

#include "base/buffer.h"
#include "io/codec.h"
#include "io/file.h"

/* A zeroed one may be closed. */
struct stream {
	const char *name; /* Borrowed; "standard input" for "-". */
	bool may_be_cut; /* The caller may set this: a packed part that ends early is no error... */
	bool cut;	 /* ...but ends the stream, and sets this. */
	bool damaged;	 /* A packed part failed its checksum: what was read may be wrong. */

	struct extent rest; /* What has not been read from the file. */
	bool owns_fd;
	uint8_t *buffer;      /* A block of input, and a block of output. */
	const uint8_t *input; /* What has been read from the file and not yet unpacked. */
	size_t input_size;
	const uint8_t *block; /* What has been unpacked and not yet handed out. */
	size_t block_size;
	const struct codec *codec; /* Of the part that is being unpacked; NULL in a plain one. */
	void *codec_state;
	bool in_plain_part, was_packed, is_binary, exhausted;
	enum { STREAM_UNREAD, STREAM_BYTES, STREAM_UTF16_LE, STREAM_UTF16_BE } encoding;
};

/* Call stream_close() even if this fails. */
MUST_USE struct error *stream_open(struct stream *stream, const char *path);
void stream_close(struct stream *stream);

/* As stream_open(), for binary data in a file that stays the caller's. */
MUST_USE struct error *stream_open_part(struct stream *stream, const char *name,
					struct extent part);

/* Whether the bytes that have not been read yet begin with `magic`, which is a few bytes long. */
bool stream_starts_with(const struct stream *stream, const char *magic);

/* Lends the next block until the next call. `*size` is 0 only at the end. */
MUST_USE struct error *stream_borrow(struct stream *stream, const void **bytes, size_t *size);

/*
 * Reads up to `*size` bytes, which is at least 4, and sets `*size` to the count; it is 0 only at
 * the end. UTF-16, as PowerShell's `>` writes it, becomes UTF-8.
 */
MUST_USE struct error *stream_read_text(struct stream *stream, char *buffer, size_t *size);

/* Adds such text until there are `length` bytes or more. There are fewer only at the end. */
MUST_USE struct error *stream_add_text(struct stream *stream, struct buffer *text, size_t length);

/*
 * Makes a stream that has not been read from into a file. Unless it is a plain file already, it is
 * unpacked into memory. Call file_close() even if this fails.
 */
MUST_USE struct error *stream_to_file(struct stream *stream, struct file *file);
