/* The names of structures and their members are those of Microsoft's "PE Format". */
#include <string.h>

#include "base/alloc.h"
#include "jdk/binary/binary.h"

enum {
	DOS_MAGIC = 0x5a4d,    /* "MZ" */
	PE_SIGNATURE = 0x4550, /* "PE\0\0" */
	SIGNATURE_OFFSET_AT = 0x3c,
	/* From the signature: the COFF file header, and then the optional header. */
	MACHINE_AT = 4,
	SECTION_COUNT_AT = 6,
	OPTIONAL_SIZE_AT = 20,
	OPTIONAL_HEADER_AT = 24,
	/* A section header. */
	SECTION_NAME_BYTES = 8,
	SECTION_ADDRESS_AT = 12,
	SECTION_RAW_SIZE_AT = 16,
	SECTION_RAW_OFFSET_AT = 20,
	SECTION_BYTES = 40,
	/* The export directory. */
	NAME_COUNT_AT = 24,
	ADDRESS_TABLE_AT = 28,
	NAME_TABLE_AT = 32,
	ORDINAL_TABLE_AT = 36,

	MOST_SECTIONS = 96, /* The Windows loader takes no more. */
};

/* Follows the 32-bit relative virtual address that is stored at `address`. */
static uint64_t follow_rva(struct binary *pe, uint64_t address)
{
	return pe->image_base + view_uint(&pe->view, address, 4);
}

static struct error *read_sections(struct binary *pe, uint64_t at, size_t count)
{
	struct reader *reader = &pe->reader;

	if (count > MOST_SECTIONS)
		return reader_fail(reader, at, "over the limit of %d sections", MOST_SECTIONS);
	pe->constants = (struct range){ 0, reader->size };
	for (; pe->segment_count < count; at += SECTION_BYTES) {
		const char *name = reader_string(reader, at, SECTION_NAME_BYTES);
		uint64_t address = pe->image_base + reader_u32(reader, at + SECTION_ADDRESS_AT);
		uint64_t size = reader_u32(reader, at + SECTION_RAW_SIZE_AT);
		uint64_t offset = reader_u32(reader, at + SECTION_RAW_OFFSET_AT);

		TRY(reader_check(reader, "the section table"));
		if (offset + size > reader->size)
			return reader_fail(reader, reader->size,
					   "the file is cut short: section %zu ends past its end",
					   pe->segment_count);
		*APPEND(pe->segments, pe->segment_count) =
			(struct binary_segment){ range_at(address, size), offset, size };
		if (name && !strcmp(name, ".rdata"))
			pe->constants = range_at(offset, size);
	}
	SORT(pe->segments, pe->segment_count, range_order);
	return NULL;
}

struct error *pe_file_read(struct binary *pe)
{
	struct reader *reader = &pe->reader;

	TRY(file_map(&pe->file));
	*reader = (struct reader){ pe->file.name, pe->file.mapped, pe->file.size };
	if (reader_u16(reader, 0) != DOS_MAGIC)
		return reader_fail(reader, 0, "not a PE file");
	uint64_t at = reader_u32(reader, SIGNATURE_OFFSET_AT), optional = at + OPTIONAL_HEADER_AT;
	uint32_t signature = reader_u32(reader, at);
	unsigned machine = reader_u16(reader, at + MACHINE_AT);

	TRY(reader_check(reader, "the PE header"));
	if (signature != PE_SIGNATURE)
		return reader_fail(reader, at, "not a PE file");
	pe->view.cpu = cpu_by_pe(machine);
	if (!pe->view.cpu)
		return error_input("%s: there are no rules for its CPU (PE machine 0x%x)",
				   reader->name, machine);
	/* ImageBase ends at 32, and four more words come before the first data directory. */
	uint64_t word = reader->word_bytes = pe->view.cpu->word_bytes;
	uint64_t sections = optional + reader_u16(reader, at + OPTIONAL_SIZE_AT);
	size_t count = reader_u16(reader, at + SECTION_COUNT_AT);
	uint32_t exports = reader_u32(reader, optional + 80 + 4 * word);

	pe->image_base = reader_word(reader, optional + 32 - word);
	pe->exports = exports ? pe->image_base + exports : 0;
	TRY(reader_check(reader, "the PE header"));
	return read_sections(pe, sections, count);
}

static int compare_export(struct binary *pe, uint64_t index, const char *name)
{
	uint64_t names = follow_rva(pe, pe->exports + NAME_TABLE_AT);

	return strcmp(pe->view.string(&pe->view, follow_rva(pe, names + 4 * index)) ?: "", name);
}

/* The names are sorted, so that the loader can search them like this. */
uint64_t pe_file_export(struct binary *pe, const char *name)
{
	uint64_t count = pe->exports ? view_uint(&pe->view, pe->exports + NAME_COUNT_AT, 4) : 0;
	uint64_t ordinals = follow_rva(pe, pe->exports + ORDINAL_TABLE_AT);
	uint64_t addresses = follow_rva(pe, pe->exports + ADDRESS_TABLE_AT);
	uint64_t index = FIRST_WHERE(i, 0, count, compare_export(pe, i, name) >= 0);

	if (index == count || compare_export(pe, index, name) != 0)
		return 0;
	return follow_rva(pe, addresses + 4 * view_uint(&pe->view, ordinals + 2 * index, 2));
}
