/* The layout is that of libjimage's imageFile.hpp. Numbers are in the target's byte order. */
#include "jdk/jimage.h"

#include <libdeflate.h>
#include <limits.h>
#include <string.h>

#include "base/alloc.h"
#include "io/limits.h"

#define IMAGE_MAGIC 0xcafedada
#define COMPRESSED_MAGIC 0xcafefafa
#define FNV_PRIME 0x01000193

enum { HEADER_BYTES = 28, COMPRESSED_HEADER_BYTES = 29, LOCATION_BYTES = 128 };
enum { MOST_PACKAGE_BYTES = 8 * 1024 }; /* Only "com" and the like are in more than one module. */

/* What ImageLocation says of a resource. The first four are offsets into the strings. */
enum { END, MODULE, PARENT, BASE, EXTENSION, OFFSET, COMPRESSED_SIZE, SIZE, ATTRIBUTE_COUNT };

/*
 * Up to `size` bytes at `offset`. Only a few scattered words of some 140M are needed, and reading
 * those costs far less than mapping the file.
 */
static struct reader read_part(struct jimage *image, uint64_t offset, void *bytes, size_t size)
{
	image->error = image->error ?: file_read_at(&image->file, offset, bytes, &size);
	return (struct reader){ image->file.name, bytes, image->error ? 0 : size, offset,
				image->big_endian };
}

static void check_index(struct jimage *image, const struct reader *part)
{
	image->error = image->error ?: reader_check(part, "the index");
}

static uint32_t read_u32(struct jimage *image, uint64_t offset)
{
	uint8_t bytes[4];
	struct reader part = read_part(image, offset, bytes, sizeof(bytes));
	uint32_t value = reader_u32(&part, 0);

	check_index(image, &part);
	return value;
}

static struct error *read_header(struct jimage *image, const struct location *location)
{
	uint8_t bytes[HEADER_BYTES];

	TRY(location_open(location, &image->file));
	struct reader header = read_part(image, 0, bytes, sizeof(bytes));

	TRY(error_copy(image->error));
	image->big_endian = header.big_endian = reader_u32(&header, 0) != IMAGE_MAGIC;
	image->slots = reader_u32(&header, 16);
	if (reader_u32(&header, 0) != IMAGE_MAGIC || reader_u32(&header, 4) >> 16 != 1 ||
	    !image->slots)
		return reader_fail(&header, 0, "not a jimage of version 1");
	image->offsets = HEADER_BYTES + 4 * (uint64_t)image->slots;
	image->locations = image->offsets + 4 * (uint64_t)image->slots;
	image->strings = image->locations + reader_u32(&header, 20);
	image->contents = image->strings + reader_u32(&header, 24);
	return image->contents > image->file.size
		       ? reader_fail(&header, 0, "the index is cut short")
		       : NULL;
}

/* ImageStrings::hash_code() */
static uint64_t slot_of(const struct jimage *image, const char *path, uint32_t hash)
{
	for (; *path; path++)
		hash = hash * FNV_PRIME ^ (uint8_t)*path;
	return (hash & INT32_MAX) % image->slots;
}

/* Cut after `most` bytes. The caller frees it. */
static char *read_string(struct jimage *image, uint64_t offset, size_t most)
{
	char *text = xcalloc(most + 1, 1);

	read_part(image, image->strings + offset, text, most);
	return text;
}

/* A byte has the kind and the length of each; the value that follows is big-endian. */
static void read_attributes(struct jimage *image, uint64_t offset,
			    uint64_t attributes[ATTRIBUTE_COUNT])
{
	uint8_t bytes[LOCATION_BYTES];
	struct reader part = read_part(image, image->locations + offset, bytes, sizeof(bytes));

	part.big_endian = true;
	for (unsigned at = 0, head; (head = reader_u8(&part, at)) >> 3 != END;
	     at += 2 + (head & 7)) {
		if (head >> 3 < ATTRIBUTE_COUNT)
			attributes[head >> 3] = reader_uint(&part, at + 1, 1 + (head & 7));
	}
	check_index(image, &part);
}

/* ImageFileReader::find_location(). Every path hashes to some resource, so its name is compared. */
static bool find(struct jimage *image, const char *path, uint64_t attributes[ATTRIBUTE_COUNT])
{
	int64_t redirect =
		(int32_t)read_u32(image, HEADER_BYTES + 4 * slot_of(image, path, FNV_PRIME));
	uint64_t slot =
		redirect < 0 ? (uint64_t)(-1 - redirect) : slot_of(image, path, (uint32_t)redirect);

	read_attributes(image, read_u32(image, image->offsets + 4 * slot), attributes);
	AUTO_FREE char *module = read_string(image, attributes[MODULE], strlen(path));
	AUTO_FREE char *parent = read_string(image, attributes[PARENT], strlen(path));
	AUTO_FREE char *base = read_string(image, attributes[BASE], strlen(path));
	AUTO_FREE char *extension = read_string(image, attributes[EXTENSION], strlen(path));
	AUTO_FREE char *name = xformat("/%s/%s%s%s%s%s", module, parent, *parent ? "/" : "", base,
				       *extension ? "." : "", extension);

	return !strcmp(name, path);
}

/* ClassLoader::is_module_observable() */
bool jimage_has_module(struct jimage *image, const char *module)
{
	AUTO_FREE char *path = xformat("/%s/module-info.class", module);

	return find(image, path, (uint64_t[ATTRIBUTE_COUNT]){ 0 });
}

/* The resource /packages/NAME has { flags, name } for each module with a folder of that name. */
bool jimage_has_class(struct jimage *image, const char *file)
{
	const char *slash = strrchr(file, '/');
	AUTO_FREE char *package = xformat("/packages/%.*s", slash ? (int)(slash - file) : 0, file);
	uint64_t resource[ATTRIBUTE_COUNT] = { 0 };

	text_swap(package + strlen("/packages/"), '/', '.');
	if (!slash || !find(image, package, resource))
		return false;
	uint64_t list = image->contents + min_u64(resource[OFFSET], image->file.size);

	for (uint64_t at = 0; at < min_u64(resource[SIZE], MOST_PACKAGE_BYTES); at += 8) {
		AUTO_FREE char *module =
			read_string(image, read_u32(image, list + at + 4), NAME_MAX);
		AUTO_FREE char *path = xformat("/%s/%s", module, file);

		if (find(image, path, (uint64_t[ATTRIBUTE_COUNT]){ 0 }))
			return true;
	}
	return false;
}

void jimage_find_modules(struct jimage *image, struct jvm_options *options, bool has_all)
{
	bool has_path = !has_all || options_last(options, OPTION_MODULE_PATH) ||
			options_last(options, OPTION_MODULE_SYSTEM);

	for (size_t i = 0; i < options->count; i++) {
		struct jvm_option *option = &options->items[i];
		AUTO_STRINGS struct strings modules = { 0 };

		if (option_adds_modules(option))
			strings_split(&modules, option->rule->module ?: option->value, ',');
		if (option->rule->id == OPTION_MAIN_MODULE)
			strings_add(&modules, "%.*s", (int)strcspn(option->value, "/"),
				    option->value);
		option->modules_found = true;
		for (size_t m = 0; option->modules_found && m < modules.count; m++) {
			const char *module = modules.items[m];

			option->modules_found =
				text_matches(module, "ALL-DEFAULT|ALL-SYSTEM|ALL-MODULE-PATH") ||
				jimage_has_module(image, module);
			if (!option->modules_found && !has_path)
				option->absent_module = xstrdup(module);
		}
	}
}

/* ImageDecompressor::decompress_resource(). Of jlink's two methods, only "zip" takes plain text. */
static bool inflate_resource(struct reader *stored, char *text, uint64_t size)
{
	if (stored->size < COMPRESSED_HEADER_BYTES || reader_u32(stored, 0) != COMPRESSED_MAGIC)
		return false;
	struct libdeflate_decompressor *inflater = allocated(libdeflate_alloc_decompressor());
	enum libdeflate_result result = libdeflate_zlib_decompress(
		inflater, stored->bytes + COMPRESSED_HEADER_BYTES,
		stored->size - COMPRESSED_HEADER_BYTES, text, size, NULL);

	libdeflate_free_decompressor(inflater);
	return result == LIBDEFLATE_SUCCESS;
}

/* ClassLoader::lookup_vm_options() */
static struct error *read_options(struct jimage *image)
{
	uint64_t resource[ATTRIBUTE_COUNT] = { 0 };

	if (!find(image, "/java.base/jdk/internal/vm/options", resource))
		return error_copy(image->error);
	uint64_t at = image->contents + min_u64(resource[OFFSET], image->file.size);
	uint64_t size = resource[SIZE], stored_size = resource[COMPRESSED_SIZE] ?: size;

	if (max_u64(size, stored_size) > LIMIT_ARGFILE_BYTES)
		return reader_fail(&(struct reader){ image->file.name }, at,
				   "the options are over the limit for a file of them");
	AUTO_FREE void *bytes = xcalloc(stored_size, 1);
	struct reader stored = read_part(image, at, bytes, stored_size);

	TRY(error_copy(image->error));
	image->options = xcalloc(size + 1, 1);
	if (!resource[COMPRESSED_SIZE] && stored.size == size)
		memcpy(image->options, bytes, size);
	else if (!inflate_resource(&stored, image->options, size))
		return reader_fail(&stored, 0,
				   "the options are damaged, or not compressed with zlib");
	return NULL;
}

static struct error *open_image(const struct location *location, void *image)
{
	return read_header(image, location) ?: read_options(image);
}

static void close_image(void *value)
{
	struct jimage *image = value;

	free(image->options);
	error_destroy(image->error);
	file_close(&image->file);
}

struct error *jimage_get(struct input_cache *cache, const struct location *home,
			 struct jimage **image)
{
	static const struct input_kind kind = { sizeof(struct jimage), open_image, close_image };
	AUTO_FREE struct location *file = home ? location_join(home, "lib/modules") : NULL;
	struct error *error = NULL;

	if (!file || !location_find(file).exists)
		return NULL;
	struct jimage *opened = input_cache_get(cache, &kind, file, &error);

	if (!error)
		*image = opened;
	return error;
}
