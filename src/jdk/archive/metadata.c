#include "jdk/archive/metadata.h"

#include "jdk/archive/archive_set.h"

/* CppVtables::serialize() */
struct error *vtables_read(const struct archive_set *archive, struct vtables *vtables)
{
	const struct archive_file *file = &archive->base;
	const struct archive_dialect *dialect = file->header.format->dialect;
	struct reader header = archive_header_reader(&file->header, file->file.name);
	uint64_t word = header.word_bytes, at = file->header.format->at.vtables;
	uint64_t origin = dialect->indexes_by_offset ? file->header.archive.requested_base : 0;
	struct reader index = archive_set_at(archive, archive_header_offset(&file->header, at));

	*vtables = (struct vtables){ .count = dialect->kind_count, .kinds = dialect->kinds };
	/* A copy is its length and then the slots, and objects point at the slots. */
	for (unsigned i = 0; i < vtables->count; i++)
		vtables->addresses[i] =
			origin +
			archive_scale_offset(&file->header, reader_word(&index, i * word)) + word;
	if (index.overrun.set)
		return reader_fail(
			&header, at,
			"the header is damaged: the vtables lie outside regions rw and ro");
	return NULL;
}

enum metadata_kind vtables_kind(const struct vtables *vtables, uint64_t first_word)
{
	for (unsigned i = 0; i < vtables->count; i++) {
		if (vtables->addresses[i] == first_word)
			return vtables->kinds[i];
	}
	return METADATA_OTHER;
}

/* The bitmap that FileMapInfo::relocate_pointers_in_core_regions() walks. */
struct error *pointer_map_read(const struct archive_file *file, unsigned region,
			       struct pointer_map *map)
{
	const struct header_fields *at = &file->header.format->at;
	const struct region *marked = &file->header.regions[region];
	struct reader header = archive_header_reader(&file->header, file->file.name);
	uint64_t word = header.word_bytes, start, count;

	*map = (struct pointer_map){ .bits = archive_region_reader(file, REGION_BITMAP) };
	if (at->joint_map_bits) {
		/* Regions are aligned to pages, so the bits of ro start a word. */
		uint64_t before =
			(marked->mapping_offset - file->header.archive.mapped_start) / word;

		count = subtract_saturated(reader_word(&header, at->joint_map_bits), before);
		start = count ? before / 8 : 0;
	} else {
		/* Its offset and length end the region's entry, after those of the oop map. */
		start = reader_word(&header, marked->entry_offset + 24 + 5 * word);
		count = reader_word(&header, marked->entry_offset + 24 + 6 * word);
		map->first_word =
			count ? reader_word(&header, at->rw_map_start + region * word) : 0;
	}
	uint64_t size = align_up(count, 8 * word) / 8;

	map->bits.bytes = reader_bytes(&map->bits, start, size);
	if (!map->bits.bytes || map->first_word > marked->used / word)
		return reader_fail(
			&header, marked->entry_offset,
			"the header is damaged: the pointer bitmap of region %s does not "
			"fit regions %s and bm",
			marked->name, marked->name);
	map->bits.origin += start;
	map->bits.size = size;
	map->count = min_u64(count, marked->used / word - map->first_word);
	return NULL;
}

struct optional pointer_map_next(struct pointer_map *map, uint64_t position)
{
	unsigned word_shift = log2_floor(map->bits.word_bytes);
	uint64_t word_bits = 8 * map->bits.word_bytes;
	uint64_t bit = subtract_saturated(position >> word_shift, map->first_word);

	/* Bits are numbered within native words, so on a big-endian CPU not in file order. */
	while (bit < map->count) {
		uint64_t first = align_down(bit, word_bits);
		uint64_t rest = reader_word(&map->bits, first / 8) >> (bit - first);

		if (rest) {
			bit += (unsigned)__builtin_ctzll(rest);
			break;
		}
		bit = first + word_bits;
	}
	return (struct optional){ bit < map->count, (map->first_word + bit) << word_shift };
}

const char *const metadata_kind_names[] = {
	[KLASS_INSTANCE] = "instance",
	[KLASS_CLASS_LOADER] = "class-loader",
	[KLASS_MIRROR] = "mirror",
	[KLASS_REFERENCE] = "reference",
	[KLASS_STACK_CHUNK] = "stack-chunk",
	[KLASS_VALUE] = "value",
	[KLASS_OBJECT_ARRAY] = "object-array",
	[KLASS_TYPE_ARRAY] = "type-array",
	[KLASS_FLAT_ARRAY] = "flat-array",
};
