/* The layout is that of libjimage's imageFile.hpp. Numbers are in the target's byte order. */
#include "input/jimage.h"

#include <libdeflate.h>
#include <string.h>

#include "base/alloc.h"
#include "input/limits.h"

#define IMAGE_MAGIC 0xcafedada
#define COMPRESSED_MAGIC 0xcafefafa
#define FNV_PRIME 0x01000193

enum { HEADER_BYTES = 28, COMPRESSED_HEADER_BYTES = 29 };

/* What ImageLocation says of a resource. The first four are offsets into the strings. */
enum { END, MODULE, PARENT, BASE, EXTENSION, OFFSET, COMPRESSED_SIZE, SIZE, ATTRIBUTE_COUNT };

struct error *jimage_open(struct jimage *image, const struct location *location)
{
	struct reader *reader = &image->reader;

	*image = (struct jimage){ .file = FILE_CLOSED };
	TRY(location_open(location, &image->file));
	if (image->file.size)
		TRY(file_map(&image->file));
	*reader = (struct reader){ image->file.name, image->file.mapped, image->file.size };
	reader->big_endian = reader_u32(reader, 0) != IMAGE_MAGIC;
	image->slots = reader_u32(reader, 16);
	if (reader_u32(reader, 0) != IMAGE_MAGIC || reader_u32(reader, 4) >> 16 != 1 ||
	    !image->slots)
		return reader_fail(reader, 0, "not a jimage of version 1");
	image->offsets = HEADER_BYTES + 4 * (uint64_t)image->slots;
	image->locations = image->offsets + 4 * (uint64_t)image->slots;
	image->strings = image->locations + reader_u32(reader, 20);
	image->contents = image->strings + reader_u32(reader, 24);
	reader_bytes(reader, 0, image->contents);
	return reader_check(reader, "the index");
}

void jimage_close(struct jimage *image)
{
	file_close(&image->file);
}

/* ImageStrings::hash_code() */
static uint64_t slot_of(const struct jimage *image, const char *path, uint32_t hash)
{
	for (; *path; path++)
		hash = hash * FNV_PRIME ^ (uint8_t)*path;
	return (hash & INT32_MAX) % image->slots;
}

static const char *string_at(const struct jimage *image, uint64_t offset)
{
	return reader_string(&image->reader, image->strings + offset, LIMIT_STRING_BYTES) ?: "";
}

/* ImageFileReader::find_location(). Every path hashes to some resource, so its name is compared. */
static bool find(struct jimage *image, const char *path, uint64_t attributes[ATTRIBUTE_COUNT])
{
	struct reader *reader = &image->reader;
	int64_t redirect =
		(int32_t)reader_u32(reader, HEADER_BYTES + 4 * slot_of(image, path, FNV_PRIME));
	uint64_t slot =
		redirect < 0 ? (uint64_t)(-1 - redirect) : slot_of(image, path, (uint32_t)redirect);
	uint64_t at = image->locations + reader_u32(reader, image->offsets + 4 * slot);

	/* A byte has the kind and the length of each; the value that follows is big-endian. */
	for (unsigned head; at < image->strings && (head = reader_u8(reader, at++)) >> 3 != END;) {
		uint64_t value = 0;

		for (unsigned i = 0; i <= (head & 7); i++)
			value = value << 8 | reader_u8(reader, at++);
		if (head >> 3 < ATTRIBUTE_COUNT)
			attributes[head >> 3] = value;
	}
	const char *parent = string_at(image, attributes[PARENT]);
	const char *extension = string_at(image, attributes[EXTENSION]);
	AUTO_FREE char *name = xformat(
		"/%s/%s%s%s%s%s", string_at(image, attributes[MODULE]), parent, *parent ? "/" : "",
		string_at(image, attributes[BASE]), *extension ? "." : "", extension);

	return !strcmp(name, path);
}

/* ClassLoader::is_module_observable() */
static bool has_module(struct jimage *image, const char *module)
{
	AUTO_FREE char *path = xformat("/%s/module-info.class", module);

	return find(image, path, (uint64_t[ATTRIBUTE_COUNT]){ 0 });
}

void jimage_find_modules(struct jimage *image, struct jvm_options *options)
{
	bool has_path = options_last(options, OPTION_MODULE_PATH) ||
			options_last(options, OPTION_MODULE_SYSTEM);

	for (size_t i = 0; i < options->count; i++) {
		struct jvm_option *option = &options->items[i];
		AUTO_STRINGS struct strings modules = { 0 };

		if (option_adds_modules(option))
			strings_split(&modules, option->rule->module ?: option->value, ',');
		option->modules_found = true;
		for (size_t m = 0; option->modules_found && m < modules.count; m++) {
			const char *module = modules.items[m];

			option->modules_found =
				word_is_among(module, "ALL-DEFAULT ALL-SYSTEM ALL-MODULE-PATH") ||
				has_module(image, module);
			if (!option->modules_found && !has_path)
				option->absent_module = xstrdup(module);
		}
	}
}

/* ImageDecompressor::decompress_resource(). Of jlink's two methods, only "zip" takes plain text. */
static bool inflate_resource(struct jimage *image, uint64_t at, uint64_t stored, char *text,
			     uint64_t size)
{
	const uint8_t *bytes = reader_bytes(&image->reader, at, stored);

	if (!bytes || stored < COMPRESSED_HEADER_BYTES ||
	    reader_u32(&image->reader, at) != COMPRESSED_MAGIC)
		return false;
	struct libdeflate_decompressor *inflater = allocated(libdeflate_alloc_decompressor());
	enum libdeflate_result result =
		libdeflate_zlib_decompress(inflater, bytes + COMPRESSED_HEADER_BYTES,
					   stored - COMPRESSED_HEADER_BYTES, text, size, NULL);

	libdeflate_free_decompressor(inflater);
	return result == LIBDEFLATE_SUCCESS;
}

/* ClassLoader::lookup_vm_options() */
struct error *jimage_read_options(struct jimage *image, char **text)
{
	uint64_t resource[ATTRIBUTE_COUNT] = { 0 };
	struct reader *reader = &image->reader;

	*text = NULL;
	if (!find(image, "/java.base/jdk/internal/vm/options", resource))
		return reader_check(reader, "the index");
	uint64_t at = image->contents + min_u64(resource[OFFSET], reader->size),
		 size = resource[SIZE];

	if (size > LIMIT_ARGFILE_BYTES)
		return reader_fail(reader, at, "the options are over the limit for a file of them");
	*text = xcalloc(size + 1, 1);
	if (!resource[COMPRESSED_SIZE] && reader_bytes(reader, at, size))
		memcpy(*text, reader->bytes + at, size);
	else if (!inflate_resource(image, at, resource[COMPRESSED_SIZE], *text, size))
		return reader_fail(reader, at,
				   "the options are damaged, or not compressed with zlib");
	return NULL;
}
