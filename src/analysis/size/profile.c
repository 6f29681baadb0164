#include "analysis/size/profile.h"

#include <inttypes.h>
#include <stdio.h>

#include "base/alloc.h"

void profile_init(struct profile *profile, uint64_t file_size, const char *target, const char *kind)
{
	static const char *const names[FIRST_CLASS_OWNER] = {
		[OWNER_NONE] = "[unowned]",  [OWNER_SHARED] = "[shared]",
		[OWNER_TABLES] = "[tables]", [OWNER_PADDING] = "[padding]",
		[OWNER_HEADER] = "[header]", [OWNER_BITMAPS] = "[bitmaps]",
		[OWNER_HEAP] = "[heap]",     [OWNER_CODE] = "[AOT code]",
	};

	*profile = (struct profile){ file_size };
	profile->target = arena_text(&profile->arena, target);
	profile->kind = arena_text(&profile->arena, kind);
	for (size_t i = 0; i < ARRAY_LENGTH(names); i++)
		profile_add_owner(profile, names[i],
				  profile_add_source(profile, names[i], NULL, NULL));
}

void profile_deinit(struct profile *profile)
{
	for (size_t i = 0; i < profile->owner_count; i++)
		free(profile->owners[i].cells);
	free(profile->sources);
	free(profile->columns);
	free(profile->owners);
	arena_deinit(&profile->arena);
	*profile = (struct profile){ 0 };
}

uint32_t profile_add_source(struct profile *profile, const char *name, const char *path,
			    const char *loader)
{
	*APPEND(profile->sources, profile->source_count) =
		(struct source){ arena_text(&profile->arena, name),
				 arena_text(&profile->arena, path),
				 arena_text(&profile->arena, loader) };
	return (uint32_t)profile->source_count - 1;
}

uint32_t profile_add_column(struct profile *profile, const char *region, const char *kind)
{
	*APPEND(profile->columns, profile->column_count) =
		(struct column){ arena_text(&profile->arena, region),
				 arena_text(&profile->arena, kind) };
	return (uint32_t)profile->column_count - 1;
}

uint32_t profile_add_owner(struct profile *profile, const char *name, uint32_t source)
{
	*APPEND(profile->owners, profile->owner_count) =
		(struct owner){ arena_text(&profile->arena, name), source };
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
