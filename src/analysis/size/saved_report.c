/* A report of `size --format json`, read back as a baseline. */
#include <inttypes.h>

#include "analysis/size/profile.h"
#include "base/alloc.h"
#include "base/number.h"
#include "base/range.h"
#include "io/json_slice.h"
#include "io/limits.h"

enum {
	SAVED_SCHEMA = 1,
	MOST_COLUMNS = 1024,
	MOST_ITEM_BYTES = 1 << 19, /* A class's name has 64K, and an escape takes six bytes. */
};

/* Adds the cells to the owner and to the file's size. False if the text is not of that form. */
static bool load_cells(struct profile *profile, uint32_t owner, const char *text)
{
	for (char *end; *text; text = end) {
		uint64_t column = strtoull(text, &end, 10);

		if (*end != ':' || column >= profile->column_count)
			return false;
		uint64_t bytes = strtoull(end + 1, &end, 10);

		profile->file_size = add_saturated(profile->file_size, bytes);
		profile_add_bytes(profile, owner, (uint32_t)column, bytes);
	}
	return true;
}

static bool load_source(struct profile *profile, json_t *item)
{
	const char *name;
	json_t *path, *loader;

	if (json_unpack(item, "{ss so so}", "name", &name, "path", &path, "loader", &loader))
		return false;
	profile_add_source(profile, name, json_string_value(path), json_string_value(loader));
	return true;
}

static bool load_column(struct profile *profile, json_t *item)
{
	const char *region, *kind;

	return !json_unpack(item, "{ss ss}", "region", &region, "kind", &kind) &&
	       profile_add_column(profile, region, kind) < MOST_COLUMNS;
}

static bool load_owner(struct profile *profile, json_t *item)
{
	const char *name, *cells;
	int source, classes;

	if (json_unpack(item, "{ss si si ss}", "name", &name, "source", &source, "classes",
			&classes, "cells", &cells) ||
	    (size_t)source >= profile->source_count || classes < 0)
		return false;
	uint32_t owner = profile_add_owner(profile, name, (uint32_t)source);

	profile->owners[owner].classes = (uint32_t)classes;
	return load_cells(profile, owner, cells);
}

static struct error *load_list(struct profile *profile, struct json_slice saved, const char *key,
			       bool (*load)(struct profile *, json_t *))
{
	struct json_slice list = json_slice_member(saved, key);
	size_t index = 0;

	if (!list.start)
		return error_input("the report holds no whole profile: profile.%s is missing", key);
	for_each_slice (element, list) {
		json_auto_t *item = json_slice_load(element, MOST_ITEM_BYTES);

		if (!load(profile, item))
			return error_input("profile.%s[%zu] is malformed", key, index);
		index++;
	}
	return NULL;
}

/* Empty unless the member is a string. The caller frees it. */
static char *load_text(struct json_slice object, const char *key)
{
	json_auto_t *value = json_slice_load(json_slice_member(object, key), MOST_ITEM_BYTES);

	return xstrdup(json_string_value(value) ?: "");
}

/* 0 unless the member is an integer. */
static json_int_t load_integer(struct json_slice object, const char *key)
{
	json_auto_t *value = json_slice_load(json_slice_member(object, key), MOST_ITEM_BYTES);

	return json_integer_value(value);
}

static struct error *load_report(struct profile *profile, struct json_slice report)
{
	AUTO_FREE char *command = load_text(report, "command");
	json_int_t schema = load_integer(report, "schema");

	if (!schema || strcmp(command, "size") != 0)
		return error_input("not a report of klassplan size");
	if (schema != SAVED_SCHEMA)
		return error_input("it has schema %" JSON_INTEGER_FORMAT
				   ", and this klassplan reads schema %d",
				   schema, SAVED_SCHEMA);
	struct json_slice saved = json_slice_member(report, "profile");
	json_int_t file_size = load_integer(report, "file_size");

	if (file_size <= 0)
		return error_input("its file_size is impossible");
	profile->target = arena_adopt(&profile->arena, load_text(saved, "target"));
	profile->kind = arena_adopt(&profile->arena, load_text(report, "kind"));
	TRY(load_list(profile, saved, "sources", load_source));
	TRY(load_list(profile, saved, "columns", load_column));
	TRY(load_list(profile, saved, "owners", load_owner));
	if (profile->file_size != (uint64_t)file_size)
		return error_input("its profile adds up to %" PRIu64 " bytes, and not to file_size",
				   profile->file_size);
	return NULL;
}

/* Moves to a brace that begins a line, past a prompt, a title or a fence that was pasted along. */
static bool find_report(const struct file *file, size_t *at)
{
	bool has_words = false;

	for (unsigned lines = 0; *at < file->size && lines <= LIMIT_TITLE_LINES; ++*at) {
		uint8_t byte = file->mapped[*at];

		if (byte == '{' && !has_words)
			return true;
		if (byte == '\n' || byte == '\r') {
			lines += has_words;
			has_words = false;
		} else {
			has_words |= !strchr(" \t\xef\xbb\xbf", byte); /* Blanks, or a BOM. */
		}
	}
	return false;
}

static struct error *fail_unclosed(const struct file *file, size_t at)
{
	size_t line = 1;

	for (size_t i = 0; i < at; i++)
		line += file->mapped[i] == '\n';
	return error_input("line %zu: not a report of klassplan size: the JSON is cut short", line);
}

static struct error *load_file(const struct file *file, const char *cpu, struct profile *profile)
{
	const char *text = (const char *)file->mapped;
	struct json_slice chosen = { 0 };
	size_t count = 0, fitting = 0;

	if (file->size >= 2 && (!memcmp(text, "\xff\xfe", 2) || !memcmp(text, "\xfe\xff", 2)))
		return error_input(
			"the text is UTF-16: convert it with `iconv -f UTF-16 -t UTF-8`");
	for (size_t at = 0; find_report(file, &at); count++) {
		struct json_slice report = json_slice_at(text + at, text + file->size);

		if (!report.start)
			return fail_unclosed(file, at);
		AUTO_FREE char *its_cpu = load_text(json_slice_member(report, "target"), "cpu");
		bool fits = !strcmp(its_cpu, cpu);

		fitting += fits;
		if (fits || !count)
			chosen = report;
		at = (size_t)(report.end - text);
	}
	if (count > 1 && fitting != 1)
		return error_input("it holds %zu reports, of which %zu are for %s: keep only one",
				   count, fitting, cpu);
	return count ? load_report(profile, chosen) : NULL;
}

struct error *saved_report_load(struct file *file, const char *cpu, struct profile *profile)
{
	*profile = (struct profile){ 0 };
	if (file->size > LIMIT_SAVED_REPORT_BYTES)
		return error_input(
			"%s: it is no archive, and over the limit of %s for a saved report",
			file->name, size_label(LIMIT_SAVED_REPORT_BYTES).text);
	TRY(file_map(file));
	return error_at(load_file(file, cpu, profile), "%s", file->name);
}
