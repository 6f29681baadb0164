#include "jdk/archive/aot_code.h"

enum {
	CODE_VERSION = 1,

	/* AOTCodeCache::Header. A count for each kind follows. */
	AT_ENTRY_COUNT = 16,
	AT_TABLE = 20,
	AT_COUNTS = 24,

	/* The table is an index, and then an array of AOTCodeEntry. */
	INDEX_BYTES = 8,
	ENTRY_BYTES = 48,
	AT_ENTRY_OFFSET = 16,
	AT_ENTRY_SIZE = 20,
	AT_ENTRY_BLOB = 32,

	/* CodeBlob::_code_offset and _data_offset */
	AT_BLOB_CODE = 36,
	AT_BLOB_DATA = 40,
};

/*
 * AOTCodeCache::Config::record(). Updates add settings and keep the version, so the layout counts
 * as known only if the Klass shift is found in its place.
 */
static void read_settings(struct reader *region, const struct archive_header *header,
			  struct aot_code *code)
{
	static const struct collector *const collectors[] = {
		NULL,
		&collector_serial,
		&collector_parallel,
		&collector_g1,
		&collector_epsilon,
		&collector_z,
		&collector_shenandoah,
	};
	const struct code_fields *layout = &header->format->code;
	uint32_t collector = reader_u32(region, layout->collector);

	if (collector >= ARRAY_LENGTH(collectors) ||
	    reader_u32(region, layout->klass_shift) != header->encoding.shift)
		return;
	code->collector = collectors[collector];
	if (!layout->assertions)
		return;
	code->system_assertions = tristate_of(reader_u8(region, layout->assertions));
	code->assertions = tristate_of(reader_u8(region, layout->assertions + 1U));
}

/* A release that stores no stubs has no count for them. */
static void read_counts(struct reader *region, bool has_stubs, struct aot_code *code)
{
	uint64_t at = AT_COUNTS, sum = 0;
	uint32_t counts[CODE_KIND_COUNT] = { 0 };

	for (enum code_kind kind = 0; kind < CODE_KIND_COUNT; kind++) {
		if (kind == CODE_STUB && !has_stubs)
			continue;
		sum += counts[kind] = reader_u32(region, at);
		at += 4;
	}
	code->counted = sum && sum == reader_u32(region, AT_ENTRY_COUNT);
	for (enum code_kind kind = 0; code->counted && kind < CODE_KIND_COUNT; kind++)
		code->counts[kind] = counts[kind];
}

/* AOTCodeCache::store_cpu_features() puts a length and a bitmap right behind the header. */
static void read_recorded_processor(struct reader *region, const struct isa *isa,
				    struct aot_code *code)
{
	uint64_t at = reader_u32(region, isa->features_pointer_at);
	uint32_t length = reader_u32(region, at);
	uint64_t features = reader_u64(region, at + 4);

	if (at != isa->features_pointer_at + 8U || (length != 8 && length != 16) ||
	    (length == 16 && reader_u64(region, at + 12)) || region->overrun.set)
		return;
	code->needs = features;
	code->needs_known = true;
	for (size_t i = 0; isa->flags[i].name; i++)
		code->flags[i] =
			(int32_t)reader_uint(region, isa->flags[i].offset, isa->flags[i].bytes);
}

/* Returns whether all of the entry's code was decoded. `*room` is what no other entry has taken. */
static bool scan_entry(struct reader *region, uint64_t entry, struct isa_scan *scan, uint64_t *room)
{
	uint64_t size = reader_u32(region, entry + AT_ENTRY_SIZE);
	uint64_t offset = reader_u32(region, entry + AT_ENTRY_BLOB);
	uint64_t blob = reader_u32(region, entry + AT_ENTRY_OFFSET) + offset;
	uint64_t start = reader_u32(region, blob + AT_BLOB_CODE);
	uint64_t end = reader_u32(region, blob + AT_BLOB_DATA);

	if (start <= AT_BLOB_DATA || start >= end || offset + end > size || size > *room)
		return false;
	const uint8_t *bytes = reader_bytes(region, blob + start, end - start);

	*room -= size;
	return bytes && isa_scan(scan, bytes, end - start);
}

static void scan_entries(struct reader *region, const struct isa *isa, struct aot_code *code)
{
	uint64_t count = reader_u32(region, AT_ENTRY_COUNT), room = region->size;
	uint64_t entries = reader_u32(region, AT_TABLE) + count * INDEX_BYTES;
	struct isa_scan scan = { isa };

	if (!code->counted || !reader_bytes(region, entries, count * ENTRY_BYTES))
		return;
	for (uint64_t i = 0; i < count; i++)
		code->undecoded += !scan_entry(region, entries + i * ENTRY_BYTES, &scan, &room);
	code->needs = scan.needs;
	code->needs_known = !code->undecoded;
}

void aot_code_parse(struct reader *region, const struct archive_header *header,
		    struct aot_code *code)
{
	const struct target *target = &header->archive.target;
	const struct isa *isa = target->cpu ? target->cpu->isa : NULL;

	code->is_compared = target_traits(target)->code_records_processor;
	if (!header->format->code.collector || reader_u32(region, 0) != CODE_VERSION)
		return;
	read_settings(region, header, code);
	read_counts(region, code->is_compared, code);
	if (isa && !code->is_compared)
		scan_entries(region, isa, code);
	else if (isa && code->collector && header->format->code.collector == ISA_COLLECTOR_AT)
		read_recorded_processor(region, isa, code);
}

void aot_code_read(struct file *file, struct archive_header *header)
{
	const struct header_fields *at = &header->format->at;
	const struct region *region = &header->regions[REGION_CODE];
	struct reader reader = archive_header_reader(header, file->name);
	uint64_t oop_base_at = align_up(at->object_alignment + 4U, reader.word_bytes);
	struct aot_code *code = &header->archive.code;

	/* JDK 17 has one of its heap regions where later ones have their code. */
	if (!at->early_data || !region->used)
		return;
	*code = (struct aot_code){
		.size = region->used,
		.oop_base = reader_word(&reader, oop_base_at),
		.oop_shift = reader_u32(&reader, oop_base_at + reader.word_bytes),
	};
	reader.size = 0;
	if (region->file_offset <= file->size && region->used <= file->size - region->file_offset &&
	    succeeded(file_map(file))) {
		reader.bytes = file->mapped + region->file_offset;
		reader.size = region->used;
	}
	aot_code_parse(&reader, header, code);
}
