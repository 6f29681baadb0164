#include "tiny_archive.h"

#include <libdeflate.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "suite.h"

enum {
	RW_BYTES = TINY_RO_AT - TINY_RW_AT,
	RO_BYTES = 0x400,
	INDEX_AT = TINY_RW_AT + 0x200, /* After the vtable copies, of 16 bytes each. */
	METHOD_AT = TINY_RW_AT + 0x300,
	SYMBOL_STRIDE = 0x40,
};

enum vtable { INSTANCE, METHOD, OBJECT_ARRAY, TYPE_ARRAY };

static const struct {
	const char *name;
	enum vtable vtable;
	uint32_t layout_helper, vtable_length, itable_length;
	bool has_references;
} klasses[TINY_COUNT] = {
	[TINY_OBJECT] = { "java/lang/Object", INSTANCE, 16, 5, 2 },
	[TINY_THROWABLE] = { "java/lang/Throwable", INSTANCE, 40, 17, 4, true },
	[TINY_CLONEABLE] = { "java/lang/Cloneable", INSTANCE, 17, 5, 0 },
	[TINY_STRING] = { "java/lang/String", INSTANCE, 24, 5, 21, true },
	[TINY_INTS] = { "[I", TYPE_ARRAY, 0xc0100a02, 5 },
	[TINY_STRINGS] = { "[Ljava/lang/String;", OBJECT_ARRAY, 0x80100c02, 5 },
	[TINY_LAMBDA] = { "a/B$$Lambda+0x800000002", INSTANCE, 16, 6, 5 },
	[TINY_TWIN] = { "a/B$$Lambda+0x800000002", INSTANCE, 16, 6, 5 },
};

void tiny_archive_put(struct tiny_archive *tiny, uint64_t at, unsigned width, uint64_t value)
{
	for (unsigned i = 0; i < width; i++)
		tiny->bytes[at + (tiny->shape.big_endian ? width - 1 - i : i)] =
			(uint8_t)(value >> 8 * i);
}

static void put_word(struct tiny_archive *tiny, uint64_t at, uint64_t value)
{
	tiny_archive_put(tiny, at, tiny->shape.word_bytes, value);
}

static void put_pointer(struct tiny_archive *tiny, uint64_t at, uint64_t target)
{
	uint64_t word = tiny->shape.word_bytes, bit = (at - TINY_RW_AT) / word;
	uint64_t byte = tiny->shape.big_endian ? (bit / 8) ^ (word - 1) : bit / 8;

	put_word(tiny, at, tiny->requested_base + target);
	tiny->bytes[TINY_BITMAP_AT + byte] |= 1 << bit % 8;
}

static void put_vtable_pointer(struct tiny_archive *tiny, uint64_t at, enum vtable vtable)
{
	static const unsigned in_17[] = { 1, 5, 6, 7 }, in_27[] = { 1, 6, 9, 10 };
	unsigned index = (tiny->shape.feature == 17 ? in_17 : in_27)[vtable];

	put_pointer(tiny, at, TINY_RW_AT + 16 * index + tiny->shape.word_bytes);
}

static void put_klass(struct tiny_archive *tiny, unsigned index)
{
	uint64_t word = tiny->shape.word_bytes, at = tiny_klass_at(index);
	uint64_t symbol = TINY_RO_AT + index * SYMBOL_STRIDE;
	size_t length = strlen(klasses[index].name);

	put_vtable_pointer(tiny, at, klasses[index].vtable);
	tiny_archive_put(tiny, at + word, 4, klasses[index].layout_helper);
	put_pointer(tiny, at + 3 * word, symbol);
	tiny_archive_put(tiny, symbol + 4, 2, length);
	memcpy(tiny->bytes + symbol + 6, klasses[index].name, length);
	tiny_archive_put(tiny, at + TINY_PROTOTYPE_HEADER, 8, at >> 10 << 42 | 1);
	tiny_archive_put(tiny, at + TINY_VTABLE_LENGTH, 4, klasses[index].vtable_length);
	tiny_archive_put(tiny, at + TINY_OOP_MAP_SIZE, 4,
			 klasses[index].has_references ? 8 / word : 0);
	tiny_archive_put(tiny, at + TINY_OOP_MAP_SIZE + 4, 4, klasses[index].itable_length);
	for (uint64_t slot = 0; slot < klasses[index].vtable_length; slot++)
		put_pointer(tiny, at + TINY_FIXED_SIZE + slot * word, METHOD_AT);
}

/* The header offsets here are those of the JVM's FileMapHeader, 64-bit and 32-bit. */
static void put_vtable_index(struct tiny_archive *tiny)
{
	bool wide = tiny->shape.word_bytes == 8, early = tiny->shape.feature == 17;
	uint64_t unit = wide && !early ? 8 : 1;

	for (uint64_t i = 0; i < 14; i++)
		put_word(tiny, INDEX_AT + i * tiny->shape.word_bytes,
			 (early ? tiny->requested_base : 0) + (TINY_RW_AT + 16 * i) / unit);
	if (early) {
		put_word(tiny, wide ? 584 : 388, INDEX_AT);
		put_word(tiny, wide ? 936 : 700, RW_BYTES / tiny->shape.word_bytes);
	} else {
		tiny_archive_put(tiny, wide ? 560 : 364, 4, INDEX_AT / unit);
	}
}

static void put_regions(struct tiny_archive *tiny, const struct region_table *table)
{
	static const struct range places[] = {
		[REGION_RW] = { TINY_RW_AT, TINY_RO_AT },
		[REGION_RO] = { TINY_RO_AT, TINY_RO_AT + RO_BYTES },
		[REGION_BITMAP] = { TINY_BITMAP_AT, TINY_BYTES },
	};
	uint64_t word = tiny->shape.word_bytes;

	for (unsigned i = 0; i < ARRAY_LENGTH(places); i++) {
		uint64_t entry = table->offset + i * table->entry_size,
			 size = range_size(places[i]);

		tiny_archive_put(tiny, entry, 4,
				 libdeflate_crc32(0, tiny->bytes + places[i].start, size));
		put_word(tiny, entry + 24, places[i].start);
		put_word(tiny, entry + 24 + word, places[i].start);
		put_word(tiny, entry + 24 + 2 * word, size);
	}
	if (tiny->shape.feature != 17)
		put_word(tiny, table->offset + 24 + 6 * word, RW_BYTES / word);
}

static void put_header(struct tiny_archive *tiny, const struct archive_format *format)
{
	const struct header_fields *at = &format->at;
	unsigned crc_start = at->header_size ? 8 : 16;
	bool wide = format->word_bytes == 8;

	tiny_archive_put(tiny, 0, 4, 0xf00baba2);
	tiny_archive_put(tiny, 8, 4, format->version);
	if (at->header_size)
		put_word(tiny, at->header_size, format->static_size);
	else
		tiny_archive_put(tiny, 12, 4, format->static_size);
	put_regions(tiny, &format->regions);
	put_word(tiny, at->alignment, KIB(4));
	tiny_archive_put(tiny, at->object_alignment, 4, 8);
	put_word(tiny, at->requested_base, tiny->requested_base);
	if (at->compact_headers)
		tiny->bytes[at->compact_headers] = wide;
	snprintf((char *)tiny->bytes + at->ident, IDENT_BYTES,
		 "OpenJDK %sServer VM (%d.0.1+1) for linux-%s JRE (%d.0.1+1)",
		 wide ? "64-Bit " : "", format->feature, tiny->shape.cpu, format->feature);
	tiny_archive_put(
		tiny, 4, 4,
		libdeflate_crc32(0, tiny->bytes + crc_start, format->static_size - crc_start));
}

void tiny_archive_build(struct tiny_archive *tiny, struct tiny_shape shape)
{
	const struct archive_format *format = archive_formats;

	while (format->feature != shape.feature || format->word_bytes != shape.word_bytes)
		format++;
	*tiny = (struct tiny_archive){ shape, shape.word_bytes == 8 ? GIB(32) : GIB(2) };
	put_vtable_index(tiny);
	put_vtable_pointer(tiny, METHOD_AT, METHOD);
	for (unsigned i = 0; i < TINY_COUNT; i++)
		put_klass(tiny, i);
	put_header(tiny, format);
}

struct error *tiny_archive_open(const struct tiny_archive *tiny, size_t size,
				struct archive_set *archive)
{
	/* Unlike temporary_file(), this leaves nothing open, as tests call it thousands of times.
	 */
	int fd = memfd_create("tiny", 0);
	bool written = write(fd, tiny->bytes, size) == (ssize_t)size;

	*archive = (struct archive_set){ 0 };
	archive_set_open(archive, &sysroot_host, label_format("/proc/self/fd/%d", fd).text);
	close(fd);
	ck_assert(written);
	return archive_set_require_header(archive);
}
