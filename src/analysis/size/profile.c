#include "analysis/size/profile.h"

#include <inttypes.h>
#include <jansson.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/alloc.h"
#include "base/range.h"

enum { SAVED_SCHEMA = 1, MOST_COLUMNS = 1024 };

void profile_init(struct profile *profile, uint64_t file_size, const char *target)
{
	static const char *const names[FIRST_CLASS_OWNER] = {
		[OWNER_NONE] = "[unowned]",  [OWNER_SHARED] = "[shared]",
		[OWNER_TABLES] = "[tables]", [OWNER_PADDING] = "[padding]",
		[OWNER_HEADER] = "[header]", [OWNER_BITMAPS] = "[bitmaps]",
		[OWNER_HEAP] = "[heap]",     [OWNER_CODE] = "[AOT code]",
	};

	*profile = (struct profile){ .file_size = file_size, .target = xstrdup(target) };
	for (size_t i = 0; i < ARRAY_LENGTH(names); i++)
		profile_add_owner(profile, names[i],
				  profile_add_source(profile, names[i], NULL, NULL));
}

void profile_deinit(struct profile *profile)
{
	for (size_t i = 0; i < profile->source_count; i++) {
		free(profile->sources[i].name);
		free(profile->sources[i].path);
		free(profile->sources[i].loader);
	}
	for (size_t i = 0; i < profile->column_count; i++) {
		free(profile->columns[i].region);
		free(profile->columns[i].kind);
	}
	for (size_t i = 0; i < profile->owner_count; i++) {
		free(profile->owners[i].name);
		free(profile->owners[i].cells);
	}
	free(profile->sources);
	free(profile->columns);
	free(profile->owners);
	free(profile->target);
	*profile = (struct profile){ 0 };
}

uint32_t profile_add_source(struct profile *profile, const char *name, const char *path,
			    const char *loader)
{
	*APPEND(profile->sources, profile->source_count) =
		(struct source){ xstrdup(name), path ? xstrdup(path) : NULL,
				 loader ? xstrdup(loader) : NULL };
	return (uint32_t)profile->source_count - 1;
}

uint32_t profile_add_column(struct profile *profile, const char *region, const char *kind)
{
	*APPEND(profile->columns, profile->column_count) =
		(struct column){ xstrdup(region), xstrdup(kind) };
	return (uint32_t)profile->column_count - 1;
}

uint32_t profile_add_owner(struct profile *profile, const char *name, uint32_t source)
{
	*APPEND(profile->owners, profile->owner_count) = (struct owner){ xstrdup(name), source };
	return (uint32_t)profile->owner_count - 1;
}

void profile_add_bytes(struct profile *profile, uint32_t owner, uint32_t column, uint64_t bytes)
{
	struct owner *to = &profile->owners[owner];

	for (size_t i = 0; i < to->cell_count; i++) {
		if (to->cells[i].column == column) {
			to->cells[i].bytes += bytes;
			return;
		}
	}
	if (bytes)
		*APPEND(to->cells, to->cell_count) = (struct cell){ column, bytes };
}

char *owner_cells_text(const struct owner *owner)
{
	size_t room = owner->cell_count * sizeof(" 4294967295:18446744073709551615") + 1,
	       length = 0;
	char *text = xcalloc(room, 1);

	for (size_t i = 0; i < owner->cell_count; i++)
		length += (size_t)snprintf(text + length, room - length, "%s%" PRIu32 ":%" PRIu64,
					   i ? " " : "", owner->cells[i].column,
					   owner->cells[i].bytes);
	return text;
}

/* Adds the cells to the last owner and to `*total`. False if the text is not of that form. */
static bool load_cells(struct profile *profile, const char *text, uint64_t *total)
{
	for (char *end; *text; text = end) {
		uint64_t column = strtoull(text, &end, 10);

		if (*end != ':' || column >= profile->column_count)
			return false;
		uint64_t bytes = strtoull(end + 1, &end, 10);

		*total = add_saturated(*total, bytes);
		profile_add_bytes(profile, (uint32_t)profile->owner_count - 1, (uint32_t)column,
				  bytes);
	}
	return true;
}

static struct error *load_lists(struct profile *profile, json_t *sources, json_t *columns,
				json_t *owners)
{
	const char *name, *text;
	json_t *item, *path, *loader;
	int source, classes;
	uint64_t total = 0;
	size_t i;

	json_array_foreach (sources, i, item) {
		if (json_unpack(item, "{ss so so}", "name", &name, "path", &path, "loader",
				&loader))
			return error_input("profile.sources[%zu] is malformed", i);
		profile_add_source(profile, name, json_string_value(path),
				   json_string_value(loader));
	}
	json_array_foreach (columns, i, item) {
		if (json_unpack(item, "{ss ss}", "region", &name, "kind", &text) ||
		    i >= MOST_COLUMNS)
			return error_input("profile.columns[%zu] is malformed", i);
		profile_add_column(profile, name, text);
	}
	json_array_foreach (owners, i, item) {
		if (json_unpack(item, "{ss si si ss}", "name", &name, "source", &source, "classes",
				&classes, "cells", &text) ||
		    (size_t)source >= profile->source_count || classes < 0)
			return error_input("profile.owners[%zu] is malformed", i);
		profile_add_owner(profile, name, (uint32_t)source);
		profile->owners[i].classes = (uint32_t)classes;
		if (!load_cells(profile, text, &total))
			return error_input("profile.owners[%zu].cells is malformed", i);
	}
	if (total != profile->file_size)
		return error_input("its profile adds up to %" PRIu64 " bytes, and not to file_size",
				   total);
	return NULL;
}

static struct error *load_report(struct profile *profile, json_t *report)
{
	const char *command, *target;
	json_t *sources, *columns, *owners;
	json_int_t schema, file_size;
	json_error_t problem;

	if (json_unpack(report, "{sI ss}", "schema", &schema, "command", &command) ||
	    strcmp(command, "size") != 0)
		return error_input("not a report of klassplan size");
	if (schema != SAVED_SCHEMA)
		return error_input("it has schema %" JSON_INTEGER_FORMAT
				   ", and this klassplan reads schema %d",
				   schema, SAVED_SCHEMA);
	if (json_unpack_ex(report, &problem, 0, "{sI s{ss so so so}}", "file_size", &file_size,
			   "profile", "target", &target, "sources", &sources, "columns", &columns,
			   "owners", &owners))
		return error_input("the report holds no whole profile: %s", problem.text);
	if (file_size <= 0)
		return error_input("its file_size is impossible");
	profile->file_size = (uint64_t)file_size;
	profile->target = xstrdup(target);
	return load_lists(profile, sources, columns, owners);
}

struct error *profile_load(struct profile *profile, const char *name, const void *json, size_t size)
{
	json_error_t problem;
	json_t *report = json_loadb(json, size, 0, &problem);

	*profile = (struct profile){ 0 };
	if (!report)
		return error_input("%s: line %d: not a report of klassplan size: %s", name,
				   problem.line, problem.text);
	struct error *error = error_at(load_report(profile, report), "%s", name);

	json_decref(report);
	return error;
}
