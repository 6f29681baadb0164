/* A CDS archive or AOT cache as the loading rules see it, and why a JVM would turn one down. */
#pragma once

#include "model/ergonomics.h"

enum archive_kind {
	ARCHIVE_STATIC, /* Also a finished AOT cache. */
	ARCHIVE_DYNAMIC,
	ARCHIVE_AOT_CONFIGURATION,
};

enum { IDENT_BYTES = 256, MAX_REGIONS = 7 };

/* The stored CRCs by which a dynamic archive knows its base. */
struct archive_crcs {
	uint32_t header;
	uint32_t regions[MAX_REGIONS];
};

struct archive {
	enum archive_kind kind;
	bool synthetic;		 /* It stands for an archive that was not read. */
	char ident[IDENT_BYTES]; /* Of the JVM that dumped it. */
	struct target target;

	uint64_t alignment; /* Of its regions. */
	uint64_t requested_base;
	uint64_t mapped_start; /* Where its rw region starts; for a dynamic archive, its base's end.
				*/
	uint64_t mapped_size;  /* Up to the end of its ro region, so with the base if it has one. */

	unsigned object_alignment;
	bool compact_headers;
	bool compressed_oops;
	bool compressed_class_pointers;
	bool compact_strings;
	bool verified_jdk_classes; /* It was dumped with BytecodeVerificationLocal. */
	bool streamed_heap;
	bool suits_any_heap; /* It was dumped with AOTCompatibleOopCompression. */
	enum tristate aot_linked;

	struct archive_crcs crcs;
	struct archive_crcs base_crcs; /* Of a dynamic archive's base. */
};

enum mismatch_kind {
	MISMATCH_KIND,
	MISMATCH_PLATFORM, /* CPU or system, and so perhaps byte order and word size. */
	MISMATCH_FORMAT,   /* Another feature release. */
	MISMATCH_BUILD,
	MISMATCH_REGION_ALIGNMENT,
	MISMATCH_OBJECT_ALIGNMENT,
	MISMATCH_COMPACT_STRINGS,
	MISMATCH_COMPRESSED_OOPS,
	MISMATCH_CLASS_POINTERS,
	MISMATCH_COMPACT_HEADERS,
	MISMATCH_VERIFICATION,
	MISMATCH_LINKED_HEAP, /* AOT-linked classes need heap objects that the run cannot load. */
	MISMATCH_BASE,	      /* A dynamic archive was dumped on another base. */
	MISMATCH_COUNT,
};

/* BIT(kind) for each mismatch; 0 if the header passes. */
typedef uint64_t mismatch_set;

/*
 * Everything in the header that makes this JVM turn the archive down. `ident` is the JVM's, or
 * NULL if only its release is known. `base` is what `archive` is put on, or NULL.
 */
mismatch_set archive_mismatches(const struct archive *archive, const struct archive *base,
				const struct launch *launch, const struct settings *settings,
				const char *ident);

/*
 * Whether the collector of this run can take over an archive's heap objects. If it cannot, the JVM
 * still maps the classes.
 */
bool archive_heap_is_usable(const struct target *target, const struct settings *settings,
			    const struct archive *archive);

/* A static archive that suits this launch exactly, and maps `size` bytes. */
void archive_synthesize(const struct launch *launch, const struct settings *settings, uint64_t size,
			struct archive *archive);

/* The mapped size of a usual default archive. */
uint64_t archive_typical_size(const struct target *target);

/* The file name of the default archive for these settings, such as "classes_nocoops.jsa". */
struct label archive_default_name(const struct target *target, const struct settings *settings);

/* Appends the flags without which this target would turn the archive down. */
void archive_needed_flags(const struct archive *archive, const struct target *target,
			  struct strings *words);

const char *archive_kind_name(enum archive_kind kind);
