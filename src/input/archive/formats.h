/*
 * Where each release keeps the fields of its archive header. The version number does not tell the
 * layouts apart, so a file is matched by version, header size and the place of the JVM's ident.
 * An offset of 0 means that the layout lacks the field.
 */
#pragma once

#include "base/number.h"

/* The prefix that all layouts share; from FIRST_COMMON_VERSION on it goes beyond the version. */
enum {
	AT_CRC = 4,
	AT_VERSION = 8,
	AT_HEADER_SIZE = 12,
	AT_BASE_NAME_OFFSET = 16,
	AT_BASE_NAME_SIZE = 20,
	FIRST_COMMON_VERSION = 13,
};

enum metadata_kind {
	METADATA_OTHER,
	METADATA_METHOD,
	KLASS_INSTANCE, /* From here on, each is a Klass. */
	KLASS_CLASS_LOADER,
	KLASS_MIRROR, /* java.lang.Class, whose instances vary in size. */
	KLASS_REFERENCE,
	KLASS_STACK_CHUNK,
	KLASS_VALUE,
	KLASS_OBJECT_ARRAY, /* From here on, each is an array. */
	KLASS_TYPE_ARRAY,
	KLASS_FLAT_ARRAY,
};

/* How the class path is recorded; class_path.c has the three shapes. */
enum path_table {
	TABLE_OF_ENTRIES,
	TABLE_OF_POINTERS,
	TABLE_OF_LOCATIONS,
};

/* What a span of releases stores, wherever the header has it. */
struct archive_dialect {
	const enum metadata_kind *kinds; /* Of the vtable copies, in order. */
	unsigned kind_count;
	enum path_table path_table;
	bool splits_heap;	  /* Over four regions. */
	bool counts_modules_last; /* The count of module paths follows the last used index. */
	bool indexes_by_offset;	  /* The index of the vtable copies has offsets, not addresses. */
	bool all_module_options;  /* Not just the first three. */
	bool scales_offsets; /* The header has them as u32, and a 64-bit JVM counts in words. */
};

struct header_fields {
	uint16_t header_size; /* A word; only where the common prefix lacks it. */
	uint16_t alignment;
	uint16_t object_alignment;
	uint16_t compact_strings;
	uint16_t compact_headers;
	uint16_t max_heap_size;
	uint16_t streamed_heap;
	uint16_t compressed_oops;
	uint16_t compressed_class_pointers;
	uint16_t klass_bits; /* The shift follows it. */
	uint16_t ident;
	uint16_t base_is_default;
	uint16_t base_name_size; /* A word; only where the common prefix lacks it. */
	uint16_t requested_base;
	uint16_t allows_agents;
	uint16_t aot_linked;
	uint16_t path_table;	 /* Locates the class path. */
	uint16_t verify_local;	 /* Two bytes on is the flag for classes of the application. */
	uint16_t early_data;	 /* Locates the module options. */
	uint16_t profile;	 /* TypeProfileLevel; the other profiling flags follow it. */
	uint16_t base_crcs;	 /* The tail of a dynamic header. */
	uint16_t vtables;	 /* Locates the index of the vtable copies. */
	uint16_t joint_map_bits; /* One bitmap covers rw and ro, from the first word. */
	uint16_t rw_map_start;	 /* Or rw has its own, without the leading zeros. */
	uint16_t streamed_header;
	uint16_t suits_any_heap;
};

/* In the header of the code region. Only 64-bit JVMs store code. */
struct code_fields {
	uint16_t klass_shift, collector, assertions;
};

struct region_table {
	uint16_t offset, entry_size;
	unsigned count;
	const char *const *names;
};

struct archive_format {
	int feature;
	unsigned word_bytes;
	uint32_t version;
	uint16_t static_size, dynamic_size;
	struct region_table regions;
	const struct archive_dialect *dialect;
	struct header_fields at;
	struct code_fields code;
};

extern const struct archive_format archive_formats[]; /* Ends with feature 0. */

/* The releases that have a layout: "17 and 21 to 28". */
struct label archive_formats_label(void);
