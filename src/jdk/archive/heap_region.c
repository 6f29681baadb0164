#include "jdk/archive/heap_region.h"

enum { AT_TABLE = 0, AT_ROOTS = 8, AT_OBJECT_COUNT = 32 };

bool heap_region_is_legacy(const struct archive_header *header)
{
	return header->archive.heap_parts && header->format->dialect->splits_heap;
}

static struct error *read_table(const struct archive_header *header, struct heap_region *heap)
{
	struct reader reader = archive_header_reader(header, heap->name);
	uint64_t at = header->format->at.streamed_header;

	/* Entry 0 stands for null. */
	heap->table = add_saturated(reader_u64(&reader, at + AT_TABLE), sizeof(uint64_t));
	heap->objects_end = reader_u64(&reader, at + AT_ROOTS);
	heap->object_count = reader_u64(&reader, at + AT_OBJECT_COUNT);
	TRY(reader_check(&reader, "the header of the streamed heap"));
	if (heap->objects_end > heap->table || heap->table > heap->size ||
	    heap->object_count > (heap->size - heap->table) / sizeof(uint64_t))
		return reader_fail(&reader, at,
				   "the header is damaged: the table of streamed objects does not "
				   "lie between them and the end of their region");
	return NULL;
}

struct error *heap_region_read(const struct archive_header *header, const struct file *file,
			       struct heap_region *heap)
{
	const struct region *region = &header->regions[REGION_HEAP];

	*heap = (struct heap_region){
		.name = file->name,
		.big_endian = header->big_endian,
		.compact_headers = header->archive.compact_headers,
		.object_alignment = header->archive.object_alignment,
	};
	if (!region->used || heap_region_is_legacy(header))
		return NULL;
	heap->origin = region->file_offset;
	heap->bytes = file->mapped + region->file_offset;
	heap->size = heap->objects_end = region->used;
	heap->streamed = header->archive.streamed_heap;
	return heap->streamed ? read_table(header, heap) : NULL;
}
