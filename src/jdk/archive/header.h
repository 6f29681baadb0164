/* The header of a CDS archive, AOT cache or AOT configuration. */
#pragma once

#include "base/reader.h"
#include "io/file.h"
#include "jdk/archive/formats.h"
#include "model/archive.h"

/* The first three regions are the same in every layout. */
enum {
	REGION_RW,
	REGION_RO,
	REGION_BITMAP,
	REGION_HEAP, /* JDK 17 has four, from here on. */
	REGION_CODE, /* From JDK 25. */
};

enum { HEADER_MAX_BYTES = 8192 }; /* The largest fixed part, and a base name of PATH_MAX. */

struct region {
	const char *name;
	uint32_t crc;
	bool is_heap;
	uint64_t file_offset;
	uint64_t mapping_offset;
	uint64_t used;	       /* 0: the region is absent. */
	uint64_t entry_offset; /* Of its entry in the header, for more fields and messages. */
};

/* How far a header could be read. Each stage includes the ones before it. */
enum header_stage {
	HEADER_FOREIGN, /* It is no archive. */
	HEADER_MAGIC,  /* `archive.kind`, `big_endian`; `version` and the ident if there are any. */
	HEADER_FORMAT, /* `format` is known, and the fields are read but not to be trusted. */
	HEADER_SOUND,
};

/* Holds no memory of its own. */
struct archive_header {
	enum header_stage stage;
	struct cds_archive archive;
	const struct archive_format *format;
	bool big_endian;
	uint32_t version;
	uint64_t file_size;
	uint64_t header_size; /* As stored. */

	struct region regions[MAX_REGIONS];
	unsigned region_count;

	struct encoding encoding; /* Of the IDs in the file. */
	struct range base_name;	  /* Where in `bytes`; empty if the base is the default archive. */

	uint8_t bytes[HEADER_MAX_BYTES];
	size_t byte_count;
};

/* On failure `header` still holds what could be read, as its `stage` says. */
MUST_USE struct error *archive_header_read(const struct file *file, struct archive_header *header);

/* Likewise, from the first `count` bytes of a file of `file_size`. */
MUST_USE struct error *archive_header_parse(const char *name, const uint8_t *bytes, size_t count,
					    uint64_t file_size, struct archive_header *header);

/* An error that names the first region to end past the end of the file. */
MUST_USE struct error *archive_check_extent(const struct archive_header *header, const char *name);

/* A reader over the header's bytes, for fields that only some callers need. */
struct reader archive_header_reader(const struct archive_header *header, const char *name);

/* The base that a dynamic archive names; NULL if that is the default archive. */
const char *archive_base_name(const struct archive_header *header);

/* The offset that a header field or serialized word holds. JDK 27 narrows and scales these. */
uint64_t archive_header_offset(const struct archive_header *header, uint16_t field);
uint64_t archive_scale_offset(const struct archive_header *header, uint64_t stored);
