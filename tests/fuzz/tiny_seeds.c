/* Writes the tiny archives of the unit tests, with heaps, into the working directory. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/number.h"
#include "model/encoding.h"
#include "tests/unit/tiny_archive.h"

enum {
	HEAP_AT = TINY_RO_AT + 0x400,
	OBJECT_COUNT = 8,
	STREAMED_HEADER = 936, /* Of JDK 27. */
	BASE_BYTES = 0x5000,   /* What a tiny archive maps. */
};

static struct tiny_archive tiny;
static struct archive_header header;

static void start(struct tiny_shape shape)
{
	tiny_archive_build(&tiny, shape);
	if (!succeeded(archive_header_parse("", tiny.bytes, TINY_BYTES, TINY_BYTES, &header)))
		abort();
}

static void save(const char *name)
{
	struct label path = label_format("%s-%d-%s.jsa", tiny.shape.cpu, tiny.shape.feature, name);
	FILE *file = fopen(path.text, "we");

	if (!file || !fwrite(tiny.bytes, TINY_BYTES, 1, file) || fclose(file)) {
		perror(path.text);
		exit(EXIT_FAILURE);
	}
}

/* Plain objects take turns with arrays of two ints. The table of a streamed heap follows them. */
static void add_heap(bool compact, bool streamed)
{
	enum { PAIR_BYTES = 16 + 24, TABLE = OBJECT_COUNT / 2 * PAIR_BYTES };
	uint64_t entry = header.regions[REGION_HEAP].entry_offset;

	for (uint64_t i = 0; i < OBJECT_COUNT; i++) {
		uint64_t offset = i / 2 * PAIR_BYTES + i % 2 * 16, at = HEAP_AT + offset;
		uint64_t klass = tiny_klass_at(i % 2 ? TINY_INTS : TINY_OBJECT);

		if (compact)
			tiny_archive_put(&tiny, at, 8, klass >> 10 << MARK_KLASS_SHIFT | 1);
		else
			tiny_archive_put(&tiny, at + 8, 4, klass);
		tiny_archive_put(&tiny, at + (compact ? 8 : 12), 4, i % 2 * 2);
		tiny_archive_put(&tiny, HEAP_AT + TABLE + 8 * (i + 1), 8, offset);
	}
	tiny.bytes[header.format->at.compact_headers] = compact;
	tiny.bytes[header.format->at.streamed_heap] = streamed;
	tiny_archive_put(&tiny, entry + 24, 8, HEAP_AT);
	tiny_archive_put(&tiny, entry + 40, 8, TABLE + (streamed ? 8 * (OBJECT_COUNT + 1) : 0));
	tiny_archive_put(&tiny, STREAMED_HEADER, 8, TABLE);
	tiny_archive_put(&tiny, STREAMED_HEADER + 8, 8, TABLE);
	tiny_archive_put(&tiny, STREAMED_HEADER + 32, 8, OBJECT_COUNT);
}

/* The same Klasses once more, in a dynamic archive on top of their static one. */
static void make_dynamic(void)
{
	const struct archive_crcs *crcs = &header.archive.crcs;
	uint64_t crcs_at = header.format->at.base_crcs, shift = BASE_BYTES - TINY_RW_AT;

	tiny_archive_put(&tiny, 0, 4, 0xf00baba8);
	tiny_archive_put(&tiny, 12, 4, header.format->dynamic_size);
	tiny_archive_put(&tiny, crcs_at, 4, crcs->header);
	for (uint64_t i = 0; i < header.region_count; i++)
		tiny_archive_put(&tiny, crcs_at + 4 * (i + 1), 4, crcs->regions[i]);
	for (unsigned i = REGION_RW; i <= REGION_RO; i++)
		tiny_archive_put(&tiny, header.regions[i].entry_offset + 32, 8,
				 header.regions[i].mapping_offset + shift);
	for (unsigned i = 0; i < TINY_COUNT; i++)
		tiny_archive_put(&tiny, tiny_klass_at(i) + TINY_PROTOTYPE_HEADER, 8,
				 (tiny_klass_at(i) + shift) >> 10 << MARK_KLASS_SHIFT | 1);
}

int main(void)
{
	static const struct tiny_shape shapes[] = {
		{ 27, "amd64", 8 }, { 27, "s390x", 8, true }, { 27, "arm", 4 },
		{ 17, "amd64", 8 }, { 17, "s390x", 8, true }, { 17, "arm", 4 },
	};

	for (size_t i = 0; i < ARRAY_LENGTH(shapes); i++) {
		start(shapes[i]);
		save("static");
		for (unsigned kind = 0; i < 2 && kind < 4; kind++) {
			start(shapes[i]);
			add_heap(kind & 1, kind & 2);
			save(label_format("heap%u", kind).text);
		}
	}
	start(shapes[0]);
	make_dynamic();
	save("dynamic");
	return EXIT_SUCCESS;
}
