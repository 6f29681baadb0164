#include "jdk/binary/binary.h"

#include <string.h>

#include "base/alloc.h"

enum { STRING_LIMIT = 4096 };

/* Past the end of the file unless it has `size` bytes at the address. */
static uint64_t offset_of(struct binary *binary, uint64_t address, uint64_t size)
{
	const struct binary_segment *segment = binary->last_used;

	if (!segment || !range_contains(segment->addresses, address))
		segment = range_search(binary->segments, binary->segment_count, sizeof(*segment),
				       address);
	binary->last_used = segment;
	if (!address || !segment)
		return UINT64_MAX;
	uint64_t within = address - segment->addresses.start;

	return add_saturated(within, size) <= segment->file_size ? segment->file_offset + within
								 : UINT64_MAX;
}

static uint64_t read_uint(struct view *view, uint64_t address, unsigned width)
{
	struct binary *binary = (struct binary *)view;

	return reader_uint(&binary->reader, offset_of(binary, address, width), width);
}

/* An ELF linker may leave the word 0. A DLL has it as it would be at the preferred base. */
static uint64_t read_pointer(struct view *view, uint64_t address)
{
	struct binary *binary = (struct binary *)view;
	uint64_t stored = view_word(view, address);

	return stored || !binary->elf ? stored : dynamic_addend(&binary->dynamic, address);
}

static const char *read_string(struct view *view, uint64_t address)
{
	struct binary *binary = (struct binary *)view;

	return reader_string(&binary->reader, offset_of(binary, address, 1), STRING_LIMIT);
}

static struct error *read_file(struct binary *binary, bool is_dll)
{
	binary->view = (struct view){ NULL, read_uint, read_pointer, read_string, .msvc = is_dll };
	if (!binary->file.size)
		return error_input("%s: the file is empty", binary->file.name);
	return is_dll ? pe_file_read(binary) : elf_file_read(binary);
}

struct error *binary_open(struct binary *binary, const struct location *location,
			  struct input_cache *cache)
{
	*binary = (struct binary){ 0 };
	TRY(input_cache_open(cache, location, &binary->file));
	return read_file(binary, has_suffix(location->path, ".dll"));
}

struct error *binary_open_stream(struct binary *binary, struct stream *stream)
{
	*binary = (struct binary){ 0 };
	TRY(stream_to_file(stream, &binary->file));
	return read_file(binary, false);
}

void binary_close(struct binary *binary)
{
	elf_end(binary->elf);
	free(binary->segments);
	file_close(&binary->file);
}

const uint8_t *binary_bytes(struct binary *binary, uint64_t address, uint64_t size)
{
	return reader_bytes(&binary->reader, offset_of(binary, address, size), size);
}

uint64_t binary_symbol(struct binary *binary, const char *name)
{
	return binary->elf ? dynamic_symbol(&binary->dynamic, name) : pe_file_export(binary, name);
}

const char *binary_find_constant(const struct binary *binary, const char *previous,
				 const char *bytes, size_t size)
{
	const char *file = (const char *)binary->reader.bytes;
	uint64_t start = previous ? (uint64_t)(previous - file) + 1 : binary->constants.start;

	return start < binary->constants.end
		       ? memmem(file + start, binary->constants.end - start, bytes, size)
		       : NULL;
}
