#include "jdk/archive/header.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "jdk/archive/verify.h"
#include "model/encoding.h"

enum { LEAST_HEADER_BYTES = 1100 }; /* Enough to recognise any layout. */

static const uint32_t magics[] = {
	[ARCHIVE_STATIC] = 0xf00baba2,
	[ARCHIVE_DYNAMIC] = 0xf00baba8,
	[ARCHIVE_AOT_CONFIGURATION] = 0xcafea07c,
};

/* The files that people mistake for an archive. */
static const struct {
	const char *sign;
	bool anywhere; /* In the first bytes, and not only at the very start. */
	const char *description;
} signs[] = {
	{ "PK\3\4", false, "it is a jar or zip file" },
	{ "\177ELF", false, "it is an ELF file" },
	{ "\37\213", false, "it is gzip-compressed; unpack it first" },
	{ "\50\265\57\375", false, "it is zstd-compressed; unpack it first" },
	{ "\312\376\272\276", false, "it is a Java class file" },
	{ "\332\332\376\312", false, "it is a JDK's modules image" },
	{ "version https://git-lfs", true,
	  "it is a Git LFS pointer; fetch the file with git lfs pull" },
	{ "A fatal error has been detected", true, "it is a crash log, for klassplan explain" },
	{ "There is insufficient memory", true, "it is a crash log, for klassplan explain" },
	{ "NOTE: Do not modify this file", true,
	  "it is a class list, from which an archive can be dumped" },
	{ "java/lang/Object", true, "it is a class list, from which an archive can be dumped" },
};

/* What a file that begins with these bytes is, as a clause. */
static const char *foreign_description(const uint8_t *bytes, size_t count)
{
	if (!count)
		return "the file is empty";
	for (size_t i = 0; i < ARRAY_LENGTH(signs); i++) {
		size_t length = strlen(signs[i].sign);

		if (memmem(bytes, signs[i].anywhere ? count : min_u64(count, length), signs[i].sign,
			   length))
			return signs[i].description;
	}
	return "offset 0x0 does not hold an archive's magic number";
}

struct reader archive_header_reader(const struct archive_header *header, const char *name)
{
	return (struct reader){
		.name = name,
		.bytes = header->bytes,
		.size = header->byte_count,
		.big_endian = header->big_endian,
		.word_bytes = header->format ? header->format->word_bytes : 8,
	};
}

static bool read_magic(struct reader *reader, struct archive_header *header)
{
	uint32_t magic = reader_u32(reader, 0);

	for (enum archive_kind kind = 0; kind < ARRAY_LENGTH(magics); kind++) {
		if (magic != magics[kind] && magic != __builtin_bswap32(magics[kind]))
			continue;
		header->archive.kind = kind;
		header->big_endian = reader->big_endian = magic != magics[kind];
		return true;
	}
	return false;
}

/* For a layout that is not known, the ident is the one thing that can still be found. */
static void search_ident(const struct reader *reader, struct cds_archive *archive)
{
	const uint8_t *hit = memmem(reader->bytes, min_u64(reader->size, KIB(2)), " VM (", 5);
	uint64_t start = hit ? (uint64_t)(hit - reader->bytes) : 0;

	while (start && reader->bytes[start - 1] >= ' ' && reader->bytes[start - 1] <= '~')
		start--;
	if (hit)
		snprintf(archive->ident, IDENT_BYTES, "%s",
			 reader_string(reader, start, IDENT_BYTES) ?: "");
}

static bool matches(const struct archive_format *format, struct reader reader,
		    const struct archive_header *header)
{
	const char *ident = reader_string(&reader, format->at.ident, IDENT_BYTES);
	bool dynamic = header->archive.kind == ARCHIVE_DYNAMIC;

	reader.word_bytes = format->word_bytes;
	uint64_t size = format->at.header_size ? reader_word(&reader, format->at.header_size)
					       : reader_u32(&reader, AT_HEADER_SIZE) -
							 reader_u32(&reader, AT_BASE_NAME_SIZE);

	return header->version == format->version &&
	       size == (dynamic ? format->dynamic_size : format->static_size) && ident &&
	       strstr(ident, " VM (") && !strstr(ident, "64-Bit") == (format->word_bytes == 4);
}

static struct error *choose_format(struct reader *reader, struct archive_header *header)
{
	const char *ident = header->archive.ident;

	header->version = reader_u32(reader, AT_VERSION);
	if (header->version >= FIRST_COMMON_VERSION)
		header->header_size = reader_u32(reader, AT_HEADER_SIZE);
	for (const struct archive_format *format = archive_formats; format->feature; format++) {
		if (matches(format, *reader, header)) {
			header->format = format;
			reader->word_bytes = format->word_bytes;
			return NULL;
		}
	}
	search_ident(reader, &header->archive);
	if (reader->size < LEAST_HEADER_BYTES)
		return reader_fail(reader, reader->size, "the header is cut short");
	return reader_fail(reader, AT_VERSION,
			   "unknown archive layout (version %" PRIu32
			   ", from %s): klassplan reads those of JDK %s",
			   header->version, *ident ? ident : "a JVM that it does not name",
			   archive_formats_label().text);
}

static void read_regions(struct reader *reader, struct archive_header *header)
{
	const struct region_table *table = &header->format->regions;
	uint64_t word = reader->word_bytes;

	header->region_count = table->count;
	for (uint64_t i = 0; i < table->count; i++) {
		uint64_t entry = table->offset + i * table->entry_size;

		header->regions[i] = (struct region){
			.name = table->names[i],
			.crc = reader_u32(reader, entry),
			.is_heap = reader_u32(reader, entry + 12),
			.file_offset = reader_word(reader, entry + 24),
			.mapping_offset = reader_word(reader, entry + 24 + word),
			.used = reader_word(reader, entry + 24 + 2 * word),
			.entry_offset = entry,
		};
		header->archive.heap_parts += header->regions[i].is_heap && header->regions[i].used;
		if (header->regions[i].is_heap)
			header->archive.heap_bytes =
				add_saturated(header->archive.heap_bytes, header->regions[i].used);
		header->archive.crcs.regions[i] = header->regions[i].crc;
	}
	header->archive.crcs.header = reader_u32(reader, AT_CRC);
}

static struct error *read_switch(struct reader *reader, uint16_t offset, bool *value)
{
	if (!offset)
		return NULL;
	*value = reader_u8(reader, offset);
	if (reader_u8(reader, offset) > 1)
		return reader_fail(reader, offset,
				   "the header is damaged: a flag is neither 0 nor 1");
	return NULL;
}

static struct error *read_switches(struct reader *reader, struct archive_header *header)
{
	const struct header_fields *at = &header->format->at;
	struct cds_archive *archive = &header->archive;
	bool linked = false;

	archive->compressed_class_pointers = reader->word_bytes == 8;
	TRY(read_switch(reader, at->compressed_class_pointers,
			&archive->compressed_class_pointers));
	TRY(read_switch(reader, at->compressed_oops, &archive->compressed_oops));
	TRY(read_switch(reader, at->compact_strings, &archive->compact_strings));
	TRY(read_switch(reader, at->compact_headers, &archive->compact_headers));
	TRY(read_switch(reader, at->streamed_heap, &archive->streamed_heap));
	TRY(read_switch(reader, at->suits_any_heap, &archive->suits_any_heap));
	TRY(read_switch(reader, at->verify_local, &archive->verified_jdk_classes));
	TRY(read_switch(reader, at->allows_agents, &archive->allows_agents));
	TRY(read_switch(reader, at->preview, &archive->preview));
	TRY(read_switch(reader, at->aot_linked, &linked));
	if (at->secondary_supers)
		archive->secondary_supers = tristate_of(reader_u8(reader, at->secondary_supers));
	/* Linking came with the same release as the stored ID width. */
	if (at->aot_linked || !at->klass_bits)
		archive->aot_linked = tristate_of(linked);
	return NULL;
}

static struct error *read_base(struct reader *reader, struct archive_header *header)
{
	const struct header_fields *at = &header->format->at;
	struct archive_crcs *crcs = &header->archive.base_crcs;
	/* The Itanium ABI, unlike MSVC's, puts the CRCs into the static header's padding. */
	uint64_t start = header->archive.target.system->windows_files ? header->format->static_size
								      : at->base_crcs;

	crcs->header = reader_u32(reader, start);
	for (uint64_t i = 0; i < header->region_count; i++)
		crcs->regions[i] = reader_u32(reader, start + 4 * (i + 1));
	if (!at->base_name_size)
		header->base_name = range_at(reader_u32(reader, AT_BASE_NAME_OFFSET),
					     reader_u32(reader, AT_BASE_NAME_SIZE));
	else if (!reader_u8(reader, at->base_is_default))
		header->base_name =
			range_at(header->header_size, reader_word(reader, at->base_name_size));

	struct range name = header->base_name;

	if (range_is_empty(name) || reader_string(reader, name.start, range_size(name)))
		return NULL;
	header->base_name = (struct range){ 0 };
	return reader_fail(reader, name.start,
			   "the name of the base archive is damaged or cut short");
}

static struct error *read_geometry(struct reader *reader, struct archive_header *header)
{
	const struct header_fields *at = &header->format->at;
	const struct region *ro = &header->regions[REGION_RO];
	struct cds_archive *archive = &header->archive;

	archive->alignment = reader_word(reader, at->alignment);
	archive->object_alignment = reader_u32(reader, at->object_alignment);
	archive->requested_base = reader_word(reader, at->requested_base);
	if (!is_power_of_two(archive->alignment) || archive->alignment > GIB(1))
		return reader_fail(reader, at->alignment,
				   "the header is damaged: the region alignment is 0x%" PRIx64,
				   archive->alignment);
	if (!is_power_of_two(archive->object_alignment) || archive->object_alignment < 8 ||
	    archive->object_alignment > 256)
		return reader_fail(reader, at->object_alignment,
				   "the header is damaged: the object alignment is %u",
				   archive->object_alignment);
	if (!is_aligned(archive->requested_base, archive->alignment))
		return reader_fail(reader, at->requested_base,
				   "the header is damaged: the requested address is not aligned");
	archive->mapped_start = header->regions[REGION_RW].mapping_offset;
	archive->mapped_size =
		add_saturated(ro->mapping_offset, align_up(ro->used, archive->alignment));
	if (!ro->used || archive->mapped_size > TIB(1) ||
	    add_saturated(archive->mapped_start, header->regions[REGION_RW].used) >
		    ro->mapping_offset)
		return reader_fail(reader, ro->entry_offset,
				   "the header is damaged: region ro does not follow region rw");
	return NULL;
}

/* Three have 32 bits and the width a word. Then come a word and two bytes for debug builds. */
static void read_profile_flags(struct reader *reader, uint64_t at, uint64_t *flags)
{
	for (enum profile_flag flag = 0; flag < PROFILE_WIDTH; flag++, at += 4)
		flags[flag] = reader_u32(reader, at);
	at = align_up(at, reader->word_bytes);
	flags[PROFILE_WIDTH] = reader_word(reader, at);
	flags[PROFILE_TRAP_ENTRIES] = reader_u32(reader, at + 2 * (uint64_t)reader->word_bytes + 4);
}

/* FileMapHeader::populate() writes them. */
static struct error *read_fields(struct reader *reader, struct archive_header *header)
{
	const struct archive_format *format = header->format;
	struct cds_archive *archive = &header->archive;

	if (format->at.header_size)
		header->header_size = reader_word(reader, format->at.header_size);
	if (header->header_size > reader->size)
		return reader_fail(reader, reader->size, "the header is cut short");
	snprintf(archive->ident, IDENT_BYTES, "%s",
		 reader_string(reader, format->at.ident, IDENT_BYTES));
	TRY(error_at(target_parse_ident(archive->ident, &archive->target), "%s", reader->name));
	if (archive->target.release.feature != format->feature ||
	    archive->target.cpu->word_bytes != format->word_bytes) {
		header->stage = HEADER_MAGIC;
		return reader_fail(
			reader, format->at.ident,
			"unknown archive layout: it looks like that of JDK %d, but is from %s",
			format->feature, archive->ident);
	}
	archive->name = reader->name;
	archive->could_stream_heap = format->at.streamed_heap;
	read_regions(reader, header);
	TRY(read_switches(reader, header));
	TRY(read_geometry(reader, header));
	archive->max_heap_size = reader_word(reader, format->at.max_heap_size);
	archive->has_profile_flags = format->at.profile;
	if (format->at.profile)
		read_profile_flags(reader, format->at.profile, archive->profile_flags);
	header->encoding = (struct encoding){
		.base = archive->requested_base,
		.shift = archive->compact_headers ? narrow_klass_max_shift(true) : 0,
		.bits = narrow_klass_bits(archive->compact_headers),
	};
	if (archive->kind == ARCHIVE_DYNAMIC)
		TRY(read_base(reader, header));
	return reader_check(reader, "the header");
}

struct error *archive_header_parse(const char *name, const uint8_t *bytes, size_t count,
				   uint64_t file_size, struct archive_header *header)
{
	*header = (struct archive_header){ .file_size = file_size,
					   .byte_count = min_u64(count, HEADER_MAX_BYTES) };
	memcpy(header->bytes, bytes, header->byte_count);
	struct reader reader = archive_header_reader(header, name);

	if (!read_magic(&reader, header))
		return error_input("%s: not a CDS archive or AOT cache: %s", name,
				   foreign_description(bytes, count));
	header->stage = HEADER_MAGIC;
	TRY(choose_format(&reader, header));
	header->stage = HEADER_FORMAT;
	TRY(read_fields(&reader, header));
	header->stage = HEADER_SOUND;
	return NULL;
}

struct error *archive_header_read(const struct file *file, struct archive_header *header)
{
	uint8_t bytes[HEADER_MAX_BYTES];
	size_t count = sizeof(bytes);

	header->stage = HEADER_FOREIGN;
	TRY(file_read_at(file, 0, bytes, &count));
	return archive_header_parse(file->name, bytes, count, file->size, header);
}

struct error *archive_check_extent(const struct archive_header *header, const char *name)
{
	struct reader reader = archive_header_reader(header, name);
	const struct region *first = NULL;

	for (unsigned i = 0; i < header->region_count; i++) {
		const struct region *region = &header->regions[i];

		if (archive_missing_bytes(header, region) &&
		    (!first || region->file_offset < first->file_offset))
			first = region;
	}
	if (!first)
		return NULL;
	return reader_fail(&reader, first->entry_offset,
			   "region %s ends past the end of the file (at %" PRIu64 " of %" PRIu64
			   " bytes): the archive is cut short",
			   first->name, add_saturated(first->file_offset, first->used),
			   header->file_size);
}

const char *archive_base_name(const struct archive_header *header)
{
	return range_is_empty(header->base_name)
		       ? NULL
		       : (const char *)header->bytes + header->base_name.start;
}

uint64_t archive_scale_offset(const struct archive_header *header, uint64_t stored)
{
	bool scaled = header->format->dialect->scales_offsets && header->format->word_bytes == 8;

	return scaled ? min_u64(stored, UINT32_MAX) * 8 : stored;
}

uint64_t archive_header_offset(const struct archive_header *header, uint16_t field)
{
	struct reader reader = archive_header_reader(header, NULL);
	unsigned width = header->format->dialect->scales_offsets ? 4 : reader.word_bytes;

	return archive_scale_offset(header, reader_uint(&reader, field, width));
}
