#include "jdk/archive/census.h"

#include <endian.h>
#include <inttypes.h>
#include <libdeflate.h>
#include <string.h>
#include <wchar.h>

#include "base/alloc.h"
#include "jdk/archive/archive_set.h"
#include "jdk/archive/symbol.h"

enum {
	LEAST_KLASS_ALIGNMENT = 8, /* On 32-bit CPUs too. */
	KLASSES_PER_UPDATE = 4096,
	HASHED_BYTES = 256, /* Of the end of a name, where names differ most. */
};

static struct error *read_klass(const struct archive_set *archive, uint64_t name_field,
				struct klass *klass)
{
	struct reader fields = archive_set_at(archive, klass->offset);
	uint64_t address = reader_word(&fields, name_field);
	struct reader symbol =
		archive_set_at(archive, address - archive->base.header.archive.requested_base);

	klass->layout_helper = (int32_t)reader_u32(&fields, fields.word_bytes);
	klass->symbol = symbol_read(&symbol, &klass->symbol_length);
	if (!klass->symbol || !klass->symbol_length)
		return reader_fail(&fields, 0,
				   "region rw is damaged: a Klass has no name at 0x%" PRIx64,
				   address);
	return NULL;
}

static const struct klass **bucket_of(const struct census *census, const char *symbol,
				      size_t length)
{
	size_t hashed = min_u64(length, HASHED_BYTES);

	return &census->buckets[libdeflate_crc32(0, symbol + length - hashed, hashed) %
				census->count];
}

/* From the top down, so that each bucket ascends. */
static void index_names(struct census *census)
{
	free(census->buckets);
	census->buckets = xcalloc(census->count, sizeof(const struct klass *));
	for (size_t i = census->count; i--;) {
		struct klass *klass = &census->klasses[i];
		const struct klass **bucket =
			bucket_of(census, klass->symbol, klass->symbol_length);

		klass->next_in_bucket = *bucket;
		*bucket = klass;
	}
}

static struct error *scan(struct census *census, const struct archive_set *archive,
			  const struct archive_file *file, const struct vtables *vtables,
			  struct progress *progress)
{
	struct reader rw = archive_region_reader(file, REGION_RW);
	struct pointer_map pointers;

	TRY(pointer_map_read(file, REGION_RW, &pointers));
	for (struct optional at = pointer_map_next(&pointers, 0); at.set;
	     at = pointer_map_next(&pointers, at.value + rw.word_bytes)) {
		enum metadata_kind kind = vtables_kind(vtables, reader_word(&rw, at.value));

		if (!kind_is_klass(kind))
			continue;
		struct klass *klass = APPEND(census->klasses, census->count);
		/* Only integers, more or fewer by release, lie between the vtable and the name. */
		struct optional name = pointer_map_next(&pointers, at.value + rw.word_bytes);

		klass->offset = file->header.archive.mapped_start + at.value;
		klass->kind = kind;
		TRY(read_klass(archive, name.value - at.value, klass));
		if (census->count % KLASSES_PER_UPDATE == 0)
			progress_update(progress, "counting Klasses in", at.value, rw.size);
	}
	index_names(census);
	return NULL;
}

struct error *census_init(struct census *census, const struct archive_set *archive,
			  struct progress *progress)
{
	struct vtables vtables;

	*census = (struct census){
		.alignment =
			max_u64(BIT(archive->base.header.encoding.shift), LEAST_KLASS_ALIGNMENT),
	};
	TRY(vtables_read(archive, &vtables));
	TRY(scan(census, archive, &archive->base, &vtables, progress));
	/* A dynamic archive may add no class, but a static one has at least java.lang.Object. */
	if (!census->count)
		return error_input("%s: no Klass was found: region rw or bm is damaged",
				   archive->base.file.name);
	klass_layout_derive(census, archive, &vtables);
	if (archive->top.file.mapped) {
		census->base_count = census->count;
		TRY(scan(census, archive, &archive->top, &vtables, progress));
	}
	for (size_t i = 0; i < census->count; i++) {
		struct klass *klass = &census->klasses[i];
		uint64_t next = i + 1 < census->count ? klass[1].offset : UINT64_MAX;

		TRY(klass_measure(&census->layout, archive, next - klass->offset, klass));
	}
	return NULL;
}

bool census_glimpse(const struct archive_set *archive, klass_test *test, const void *context)
{
	const struct archive_file *file = archive->top.file.mapped ? &archive->top : &archive->base;
	struct reader rw = archive_region_reader(file, REGION_RW);
	struct pointer_map pointers;
	struct vtables vtables;
	uint64_t vtable = 0;

	if (!succeeded(vtables_read(archive, &vtables)
			       ?: pointer_map_read(file, REGION_RW, &pointers)) ||
	    !is_aligned((uintptr_t)rw.bytes, sizeof(wchar_t)))
		return false;
	for (unsigned i = 0; i < vtables.count; i++)
		vtable = vtables.kinds[i] == KLASS_INSTANCE ? vtables.addresses[i] : vtable;
	/* wmemchr() finds the low half of that address at the speed of memory. */
	wchar_t low =
		(wchar_t)(rw.big_endian ? htobe32((uint32_t)vtable) : htole32((uint32_t)vtable));
	const wchar_t *start = (const void *)rw.bytes, *end = start + rw.size / sizeof(low);

	for (const wchar_t *half = start;
	     half < end && (half = wmemchr(half, low, (size_t)(end - half))); half++) {
		uint64_t at = align_down((uint64_t)(half - start) * sizeof(low), rw.word_bytes);
		struct klass klass = { .offset = file->header.archive.mapped_start + at };

		if (reader_word(&rw, at) != vtable)
			continue;
		if (pointer_map_next(&pointers, at).value != at)
			return false; /* The bitmap is damaged, which a census will tell. */
		if (!succeeded(read_klass(
			    archive, pointer_map_next(&pointers, at + rw.word_bytes).value - at,
			    &klass)))
			return false;
		if (test(&klass, context))
			return true;
	}
	return false;
}

bool klass_has_symbol(const struct klass *klass, const void *symbol)
{
	return klass->symbol_length == strlen(symbol) &&
	       !memcmp(klass->symbol, symbol, klass->symbol_length);
}

void census_deinit(struct census *census)
{
	free(census->buckets);
	free(census->klasses);
	*census = (struct census){ 0 };
}

const struct klass *census_at_or_below(const struct census *census, uint64_t offset)
{
	size_t above = FIRST_WHERE(i, 0, census->count, census->klasses[i].offset > offset);

	return above ? &census->klasses[above - 1] : NULL;
}

const struct klass *census_at(const struct census *census, uint64_t offset)
{
	const struct klass *klass = census_at_or_below(census, offset);

	return klass && klass->offset == offset ? klass : NULL;
}

const struct klass *census_find(const struct census *census, const char *name,
				const struct klass *previous)
{
	AUTO_FREE char *symbol = symbol_from_name(name);

	if (!census->count)
		return NULL;
	const struct klass *klass =
		previous ? previous->next_in_bucket : *bucket_of(census, symbol, strlen(symbol));

	while (klass && !klass_has_symbol(klass, symbol))
		klass = klass->next_in_bucket;
	return klass;
}

struct optional census_klass_region(const struct census *census)
{
	uint64_t bytes = 0;

	for (size_t i = 0; i < census->count; i++) {
		if (!census->klasses[i].size)
			return (struct optional){ 0 };
		bytes += align_up(census->klasses[i].size, census->alignment);
	}
	return optional_of(bytes);
}

char *klass_name(const struct klass *klass)
{
	return symbol_to_name(klass->symbol, klass->symbol_length);
}
