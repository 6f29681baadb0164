#include "jdk/archive/peek.h"

#include <inttypes.h>

#include "base/alloc.h"
#include "io/limits.h"

enum { USUAL_STRING_BYTES = 256 };

/* Reads up to `size` bytes into `buffer`, and sets `reader` over them. */
static struct error *read_mapped(const struct peek *peek, uint64_t offset, uint8_t *buffer,
				 size_t size, struct reader *reader)
{
	*reader = archive_header_reader(peek->header, peek->file->name);
	for (unsigned i = REGION_RW; i <= REGION_RO; i++) {
		const struct region *region = &peek->header->regions[i];
		struct range mapped = range_at(region->mapping_offset, region->used);

		if (!range_contains(mapped, offset))
			continue;
		size = min_u64(size, mapped.end - offset);
		reader->origin = add_saturated(region->file_offset, offset - mapped.start);
		TRY(file_read_at(peek->file, reader->origin, buffer, &size));
		reader->bytes = buffer;
		reader->size = size;
		return NULL;
	}
	return error_input("%s: %s is damaged: it points outside regions rw and ro (0x%" PRIx64 ")",
			   peek->file->name, peek->what, offset);
}

struct error *peek_record(struct peek *peek, uint64_t offset, struct reader *reader)
{
	return read_mapped(peek, offset, peek->buffer, sizeof(peek->buffer), reader);
}

struct error *peek_string(struct peek *peek, uint64_t offset, char **text)
{
	for (size_t size = USUAL_STRING_BYTES;; size *= 16) {
		AUTO_FREE uint8_t *buffer = xcalloc(size, 1);
		struct reader reader;

		TRY(read_mapped(peek, offset, buffer, size, &reader));
		const char *found = reader_string(&reader, 0, size);

		if (found) {
			*text = xstrdup(found);
			return NULL;
		}
		if (size >= LIMIT_STRING_BYTES)
			return reader_fail(&reader, 0, "%s is damaged: a name has no end",
					   peek->what);
	}
}

uint64_t peek_pointer(const struct peek *peek, struct reader *reader, uint64_t at)
{
	uint64_t address = reader_word(reader, at), base = peek->header->archive.requested_base;

	return address >= base ? address - base : UINT64_MAX;
}
