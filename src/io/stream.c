#include "io/stream.h"

#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/alloc.h"
#include "base/number.h"
#include "io/limits.h"

enum { BLOCK_BYTES = 256 << 10, HOLE_BYTES = 4096, GZIP_FIRST_BYTE = 0x1f };

static struct error *read_input(struct stream *stream)
{
	memmove(stream->buffer, stream->input, stream->input_size);
	stream->input = stream->buffer;
	struct extent *rest = &stream->rest;
	uint8_t *room = stream->buffer + stream->input_size;
	size_t size = min_u64(BLOCK_BYTES - stream->input_size, rest->size);
	ssize_t count = rest->size == EXTENT_STREAM
				? read(rest->fd, room, size)
				: pread(rest->fd, room, size, (off_t)rest->offset);

	stream->exhausted = count <= 0;
	if (count < 0)
		return error_errno(stream->name);
	stream->input_size += (size_t)count;
	rest->offset += (size_t)count;
	rest->size -= rest->size == EXTENT_STREAM ? 0 : (size_t)count;
	return NULL;
}

static struct error *begin_part(struct stream *stream)
{
	const struct codec *codec;

	while ((codec = codec_by_magic(stream->input, stream->input_size)) &&
	       stream->input_size < strlen(codec->magic) && !stream->exhausted)
		TRY(read_input(stream));
	stream->in_plain_part = !codec || stream->input_size < strlen(codec->magic);
	if (stream->in_plain_part)
		return NULL;
	if (codec->unpacker)
		return error_input("%s: it is packed with %s, which is not read: pipe it through "
				   "`%s`",
				   stream->name, codec->name, codec->unpacker);
	stream->was_packed = true;
	stream->codec = codec;
	stream->codec_state = codec->open();
	return NULL;
}

static void end_part(struct stream *stream)
{
	if (stream->codec)
		stream->codec->close(stream->codec_state);
	stream->codec = NULL;
}

/* In a text, a plain part ends before a line that may begin a gzip member. */
static void pass_plain_block(struct stream *stream)
{
	const uint8_t *end = stream->input + stream->input_size, *mark = stream->input;

	do
		mark = stream->is_binary ? end : memchr(mark + 1, GZIP_FIRST_BYTE, (size_t)(end - mark - 1)) ?: end;
	while (mark < end && mark[-1] != '\n');
	stream->block = stream->input;
	stream->block_size = (size_t)(mark - stream->input);
	stream->input = mark;
	stream->input_size -= stream->block_size;
}

static struct error *unpack_block(struct stream *stream)
{
	uint8_t *output = stream->buffer + BLOCK_BYTES;
	struct codec_buffers buffers = { stream->input, stream->input_size, output, BLOCK_BYTES };
	enum codec_status status = stream->codec->step(stream->codec_state, &buffers);

	if (status == CODEC_TOO_WIDE)
		return error_input("%s: its window takes too much memory: unpack it with %s first",
				   stream->name, stream->codec->name);
	stream->damaged = status == CODEC_DAMAGED;
	if (stream->damaged)
		return error_input(
			"%s: the %s data is damaged, or fails its CRC, so its contents cannot "
			"be trusted: copy the file again",
			stream->name, stream->codec->name);
	stream->input = buffers.in;
	stream->input_size = buffers.in_size;
	stream->block = output;
	stream->block_size = BLOCK_BYTES - buffers.out_size;
	stream->cut = status == CODEC_MORE && stream->exhausted && !stream->input_size &&
		      !stream->block_size;
	if (status == CODEC_END || stream->cut)
		end_part(stream);
	return NULL;
}

/* Leaves the block empty only at the end. */
static struct error *next_block(struct stream *stream)
{
	while (!stream->block_size) {
		if (!stream->input_size && !stream->exhausted)
			TRY(read_input(stream));
		if (stream->codec) {
			TRY(unpack_block(stream));
			continue;
		}
		if (!stream->input_size)
			break;
		if (!stream->in_plain_part ||
		    (*stream->input == GZIP_FIRST_BYTE && !stream->is_binary))
			TRY(begin_part(stream));
		if (!stream->codec)
			pass_plain_block(stream);
	}
	return NULL;
}

static struct error *begin_stream(struct stream *stream)
{
	stream->input = stream->buffer = xcalloc(2, BLOCK_BYTES);
	return next_block(stream);
}

struct error *stream_open(struct stream *stream, const char *path)
{
	*stream = (struct stream){ file_display_name(path), .rest.size = EXTENT_STREAM,
				   .owns_fd = true };
	return file_open_stream(path, &stream->rest.fd) ?: begin_stream(stream);
}

struct error *stream_open_part(struct stream *stream, const char *name, struct extent part)
{
	*stream = (struct stream){ name, .rest = part, .is_binary = true };
	return begin_stream(stream);
}

void stream_close(struct stream *stream)
{
	if (stream->owns_fd && stream->rest.fd >= 0)
		close(stream->rest.fd);
	end_part(stream);
	free(stream->buffer);
	*stream = (struct stream){ 0 };
}

bool stream_starts_with(const struct stream *stream, const char *magic)
{
	return stream->block_size >= strlen(magic) && !memcmp(stream->block, magic, strlen(magic));
}

/* Hands out up to `*size` bytes of the next block. */
static struct error *take(struct stream *stream, const void **bytes, size_t *size)
{
	TRY(next_block(stream));
	if (stream->cut && !stream->may_be_cut)
		return error_input("%s: it is compressed, and damaged or cut short", stream->name);
	*bytes = stream->block ?: stream->buffer;
	*size = min_u64(*size, stream->block_size);
	stream->block = (const uint8_t *)*bytes + *size;
	stream->block_size -= *size;
	return NULL;
}

struct error *stream_borrow(struct stream *stream, const void **bytes, size_t *size)
{
	*size = SIZE_MAX;
	return take(stream, bytes, size);
}

/* Reads up to `*size` bytes, and sets `*size` to the count; it is 0 only at the end. */
static struct error *stream_read(struct stream *stream, void *buffer, size_t *size)
{
	const void *bytes = "";

	TRY(take(stream, &bytes, size));
	memcpy(buffer, bytes, *size);
	return NULL;
}

/* `*unit` is -1 at the end. */
static struct error *read_utf16_unit(struct stream *stream, int32_t *unit)
{
	bool big_endian = stream->encoding == STREAM_UTF16_BE;
	uint8_t apart[2];
	const uint8_t *bytes = stream->block;
	size_t first = 1, second = 1;

	if (stream->block_size >= sizeof(apart)) {
		stream->block += sizeof(apart);
		stream->block_size -= sizeof(apart);
	} else {
		TRY(stream_read(stream, apart, &first) ?: stream_read(stream, apart + 1, &second));
		bytes = apart;
	}
	*unit = second ? bytes[!big_endian] << 8 | bytes[big_endian] : -1;
	return NULL;
}

/* iconv() would need gconv modules, which a static program in a container lacks. */
static struct error *read_utf16(struct stream *stream, uint8_t *buffer, size_t *size)
{
	static const uint8_t leads[] = { 0, 0xc0, 0xe0, 0xf0 };
	size_t count = 0;

	while (count + sizeof(leads) <= *size) {
		int32_t point, low = 0;

		TRY(read_utf16_unit(stream, &point));
		if (point >= 0xd800 && point < 0xdc00) {
			TRY(read_utf16_unit(stream, &low));
			point = 0x10000 + ((point & 0x3ff) << 10 | (low & 0x3ff));
		}
		if (point < 0)
			break;
		unsigned more = (point >= 0x80) + (point >= 0x800) + (point >= 0x10000);

		buffer[count++] = (uint8_t)(leads[more] | point >> 6 * more);
		while (more--)
			buffer[count++] = 0x80 | (point >> 6 * more & 0x3f);
	}
	*size = count;
	return NULL;
}

struct error *stream_read_text(struct stream *stream, char *buffer, size_t *size)
{
	if (!stream->encoding)
		stream->encoding = stream_starts_with(stream, "\xff\xfe")   ? STREAM_UTF16_LE
				   : stream_starts_with(stream, "\xfe\xff") ? STREAM_UTF16_BE
									    : STREAM_BYTES;
	return stream->encoding == STREAM_BYTES ? stream_read(stream, buffer, size)
						: read_utf16(stream, (uint8_t *)buffer, size);
}

struct error *stream_add_text(struct stream *stream, struct buffer *text, size_t length)
{
	char block[16 << 10];

	for (size_t size = sizeof(block); size && text->length < length;) {
		size = sizeof(block);
		TRY(stream_read_text(stream, block, &size));
		buffer_add(text, block, size);
	}
	return NULL;
}

/* Most of a JVM's core is zeros, which stay holes and take no memory. */
static struct error *unpack(struct stream *stream, struct file *file)
{
	static const char zeros[HOLE_BYTES];
	char page[HOLE_BYTES];

	for (uint64_t stored = 0; stored <= LIMIT_PIPED_BYTES;) {
		size_t count = sizeof(page) - file->size % sizeof(page);

		TRY(stream_read(stream, page, &count));
		if (!count)
			return ftruncate(file->fd, (off_t)file->size) ? error_errno(file->name)
								      : NULL;
		if (memcmp(page, zeros, count) != 0) {
			TRY(file_write_at(file->fd, file->name, page, count, file->size));
			stored += count;
		}
		file->size += count;
	}
	return error_input("%s: over the limit of %s from a pipe or a compressed file: save it to "
			   "a plain file first",
			   file->name, size_label(LIMIT_PIPED_BYTES).text);
}

struct error *stream_to_file(struct stream *stream, struct file *file)
{
	struct stat status;

	*file = FILE_CLOSED;
	if (fstat(stream->rest.fd, &status))
		return error_errno(stream->name);
	bool plain = !stream->was_packed && S_ISREG(status.st_mode);

	stream->is_binary = true;
	*file = (struct file){
		.name = stream->name,
		.fd = plain ? dup(stream->rest.fd) : memfd_create("input", MFD_CLOEXEC),
		.size = plain ? (uint64_t)status.st_size : 0,
	};
	if (file->fd < 0)
		return error_errno(file->name);
	return plain ? NULL : unpack(stream, file);
}
