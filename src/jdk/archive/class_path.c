/*
 * The table has had three shapes. W is the word size, and an array starts with a 32-bit length.
 *
 *   17        header -> array of bytes, which holds the entries one after the other
 *   21 to 24  header -> array of pointers to entries
 *   from 25   header -> configuration -> array of pointers to locations
 *
 *   entry          u8 type, u8, u8 from manifest, mtime, u64 size, pointer to an array of chars, W
 *   location       W, W, u8, u8 from manifest, u8, u32 type, u32 group, u32, mtime, u64 size, path
 *   configuration  pointer to the array, three u32, u8, u8 platform classes, u8 app classes,
 *                  u32 last used
 */
#include "jdk/archive/class_path.h"

#include <string.h>

#include "base/alloc.h"
#include "base/number.h"
#include "io/limits.h"
#include "jdk/archive/peek.h"

enum { ARRAY_LENGTH_BYTES = 4 };

struct table {
	struct peek peek;
	enum path_table shape;
	uint64_t word;
	uint64_t first, stride; /* Of the array's elements. */
	size_t count;
	size_t app_start, module_start; /* Before 25, entries do not know their group. */
	uint64_t mtime_at, size_at;	/* Within an entry. */
};

static struct error *damaged(const struct reader *reader, const char *cause)
{
	return reader_fail(reader, 0, "the class path table in region ro is damaged: %s", cause);
}

static struct error *open_array(struct table *table, uint64_t offset)
{
	struct reader reader;

	TRY(peek_record(&table->peek, offset, &reader));
	uint32_t length = reader_u32(&reader, 0);

	if (table->shape != TABLE_OF_ENTRIES) {
		table->count = length;
		table->stride = table->word;
		table->first = offset + table->word;
	} else {
		table->stride = table->count ? length / table->count : 0;
		table->first = offset + (table->peek.header->archive.target.cpu->packs_u64 ? 4 : 8);
	}
	if (!table->count || table->count > LIMIT_PATH_ENTRIES || !table->stride)
		return damaged(&reader, "its length is impossible");
	return NULL;
}

/* Up to 24, the header holds what later moved into the configuration. */
static struct error *open_entries(struct table *table, struct class_path *class_path)
{
	const struct archive_header *header = table->peek.header;
	struct reader reader = archive_header_reader(header, table->peek.file->name);
	uint16_t field = header->format->at.path_table;
	uint64_t at = field + table->word;

	if (table->shape == TABLE_OF_ENTRIES) {
		table->count = reader_u32(&reader, at);
		at += 4;
	}
	/* _has_non_jar_in_classpath, and then a u32, precede the ident. */
	if (table->shape == TABLE_OF_POINTERS)
		class_path->skips_non_jars = reader_u8(&reader, header->format->at.ident - 8U);
	table->app_start = reader_u16(&reader, at);
	table->module_start = reader_u16(&reader, at + 2);
	class_path->last_used =
		reader_u16(&reader, at + (header->format->dialect->counts_modules_last ? 4 : 6));
	class_path->has_app_classes = reader_u8(&reader, header->format->at.verify_local + 2U);
	return open_array(table, archive_header_offset(header, field));
}

static struct error *open_locations(struct table *table, struct class_path *class_path)
{
	struct peek *peek = &table->peek;
	struct reader reader;

	TRY(peek_record(peek,
			archive_header_offset(peek->header, peek->header->format->at.path_table),
			&reader));
	uint64_t array = peek_pointer(peek, &reader, 0);

	class_path->has_app_classes = reader_u16(&reader, table->word + 13);
	class_path->last_used = reader_u32(&reader, table->word + 16);
	TRY(reader_check(&reader, peek->what));
	return open_array(table, array);
}

/*
 * In 32-bit builds the width and alignment of time_t vary, and nothing records them. But the first
 * entry has no mtime, so its size is the first thing that is not zero.
 */
static void find_stamp(struct table *table, struct reader *first_entry)
{
	uint64_t start = table->shape == TABLE_OF_LOCATIONS ? 2 * table->word + 16 : table->word;

	table->size_at = start + table->word;
	while (table->word == 4 && table->size_at < start + 12 &&
	       !reader_u32(first_entry, table->size_at))
		table->size_at += 4;
	table->mtime_at = max_u64(start, table->size_at - 8);
}

/* A SharedClassPathEntry. */
static struct error *read_entry(struct table *table, struct reader *reader, size_t index,
				struct path_entry *entry)
{
	static const enum path_type types[] = { PATH_FILE, PATH_FILE, PATH_DIRECTORY, PATH_ABSENT };
	uint8_t type = reader_u8(reader, 0);
	uint64_t name = peek_pointer(&table->peek, reader, table->size_at + 8);

	TRY(reader_check(reader, table->peek.what));
	if (type >= ARRAY_LENGTH(types) || !type != !index)
		return damaged(reader, "an entry is of no known type");
	entry->type = types[type];
	/* The absent ones come last, and all stem from manifests on the class path. */
	entry->from_manifest = reader_u8(reader, 2) || entry->type == PATH_ABSENT;
	if (!index)
		entry->group = PATH_MODULES_FILE;
	else if (index < table->app_start)
		entry->group = PATH_BOOT;
	else if (index < table->module_start || entry->type == PATH_ABSENT)
		entry->group = PATH_APP;
	else
		entry->group = PATH_MODULE;
	return peek_string(&table->peek, add_saturated(name, ARRAY_LENGTH_BYTES), &entry->path);
}

/* An AOTClassLocation. */
static struct error *read_location(struct table *table, struct reader *reader, size_t index,
				   uint64_t offset, struct path_entry *entry)
{
	uint64_t flags = 2 * table->word;
	uint32_t type = reader_u32(reader, flags + 4), group = reader_u32(reader, flags + 8);

	TRY(reader_check(reader, table->peek.what));
	if (type > PATH_ABSENT || group > PATH_MODULE || !group != !index ||
	    reader_u32(reader, flags + 12) != index)
		return damaged(reader, "an entry is of no known type");
	entry->type = type;
	entry->group = group;
	entry->from_manifest = reader_u8(reader, flags + 1);
	return peek_string(&table->peek, offset + table->size_at + 8, &entry->path);
}

/* os::stat() of Windows leaves the time as a FILETIME: steps of 100 ns since 1601. */
static void convert_filetime(struct path_entry *entry)
{
	static const uint64_t ticks_per_second = 10000000, seconds_before_1970 = 11644473600;

	entry->mtime_ticks = (uint32_t)(entry->mtime % ticks_per_second);
	entry->mtime = subtract_saturated(entry->mtime / ticks_per_second, seconds_before_1970);
}

static struct error *read_element(struct table *table, size_t index, struct path_entry *entry)
{
	uint64_t offset = table->first + index * table->stride;
	struct reader reader;

	TRY(peek_record(&table->peek, offset, &reader));
	if (table->shape != TABLE_OF_ENTRIES) {
		offset = peek_pointer(&table->peek, &reader, 0);
		TRY(peek_record(&table->peek, offset, &reader));
	}
	if (!index)
		find_stamp(table, &reader);
	entry->mtime =
		reader_uint(&reader, table->mtime_at, (unsigned)(table->size_at - table->mtime_at));
	if (table->peek.header->archive.target.system->windows_files)
		convert_filetime(entry);
	entry->size = reader_u64(&reader, table->size_at);
	if (table->shape == TABLE_OF_LOCATIONS)
		return read_location(table, &reader, index, offset, entry);
	return read_entry(table, &reader, index, entry);
}

struct error *class_path_read(const struct file *file, const struct archive_header *header,
			      struct class_path *class_path)
{
	struct table table = {
		.peek = { file, header, "the class path table" },
		.shape = header->format->dialect->path_table,
		.word = header->format->word_bytes,
	};
	uint64_t path_bytes = 0; /* Entries may share one, so the file's size is no bound. */

	*class_path = (struct class_path){ 0 };
	TRY(table.shape == TABLE_OF_LOCATIONS ? open_locations(&table, class_path)
					      : open_entries(&table, class_path));
	for (size_t i = 0; i < table.count; i++) {
		struct path_entry entry = { 0 };

		TRY(read_element(&table, i, &entry));
		*APPEND(class_path->entries, class_path->count) = entry;
		path_bytes += strlen(entry.path ?: "");
		if (path_bytes > LIMIT_NAMES_BYTES)
			return error_input("%s: its class path is over the limit of %s", file->name,
					   size_label(LIMIT_NAMES_BYTES).text);
	}
	class_path->last_used = min_u64(class_path->last_used, table.count - 1);
	return NULL;
}

/*
 * Modules::serialize_archived_module_info(): the early data is a word of ones, and then for each
 * option the offset of a string, or 0.
 */
struct error *module_options_read(const struct file *file, const struct archive_header *header,
				  struct module_options *options)
{
	static const enum module_option first_three[] = { MODULE_MAIN, MODULE_ADD_MODULES,
							  MODULE_NATIVE_ACCESS };
	const struct archive_format *format = header->format;
	bool all = format->dialect->all_module_options;
	size_t count = all ? MODULE_OPTION_COUNT : ARRAY_LENGTH(first_three);
	struct peek peek = { file, header, "the list of module options" };
	struct reader reader;

	TRY(peek_record(&peek, archive_header_offset(header, format->at.early_data), &reader));
	if (reader_u32(&reader, 0) != UINT32_MAX)
		return reader_fail(&reader, 0, "%s is not where the header says", peek.what);
	for (size_t i = 0; i < count; i++) {
		uint64_t stored = reader_word(&reader, (i + 1) * format->word_bytes);

		if (stored)
			TRY(peek_string(&peek, archive_scale_offset(header, stored),
					&options->values[all ? i : first_three[i]]));
	}
	return reader_check(&reader, peek.what);
}
