#include "jdk/archive/contents.h"

bool region_holds_code(const struct archive_header *header, unsigned region)
{
	return region > REGION_HEAP && !header->format->dialect->splits_heap;
}

bool archive_has_code(const struct archive_header *header)
{
	return header->regions[REGION_CODE].used && region_holds_code(header, REGION_CODE);
}

bool archive_file_is_aot_cache(const struct archive_file *file)
{
	const struct cds_archive *archive = &file->header.archive;

	return archive->kind == ARCHIVE_STATIC &&
	       (archive->aot_linked == TRI_YES || archive_has_code(&file->header) ||
		has_suffix(file->path, ".aot"));
}

static struct error *find_profile(struct archive_set *set, bool *found)
{
	struct vtables vtables;
	struct pointer_map pointers;

	TRY(error_copy(set->base.error));
	TRY(file_map(&set->base.file));
	TRY(vtables_read(set, &vtables));
	TRY(pointer_map_read(&set->base, REGION_RW, &pointers));
	struct reader rw = archive_region_reader(&set->base, REGION_RW);

	for (struct optional at = pointer_map_next(&pointers, 0); at.set && !*found;
	     at = pointer_map_next(&pointers, at.value + rw.word_bytes))
		*found = vtables_kind(&vtables, reader_word(&rw, at.value)) ==
			 METADATA_METHOD_TRAINING;
	return NULL;
}

enum tristate archive_has_profiles(struct archive_set *set)
{
	const struct archive_header *header = &archive_set_highest(set)->header;
	bool found = false;

	/* CDSConfig::setup_compiler_args(): profiles need AOT-linked classes. */
	if (header->archive.kind == ARCHIVE_DYNAMIC ||
	    (header->archive.kind == ARCHIVE_STATIC && header->archive.aot_linked == TRI_NO) ||
	    !header->archive.has_profile_flags)
		return TRI_NO;
	return succeeded(find_profile(set, &found)) ? tristate_of(found) : TRI_UNKNOWN;
}
