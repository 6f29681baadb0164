/*
 * What was seen of one JVM start, whether in a log, a process or a core. It holds what the source
 * shows, right or wrong, and no default: judging it and filling its gaps is for the analysis.
 */
#pragma once

#include "base/strings.h"
#include "input/maps.h"
#include "model/heap.h"
#include "model/options/option.h"

enum observation_source {
	SOURCE_LOG, /* -Xlog output, or an excerpt that does not say what it is from. */
	SOURCE_HS_ERR,
	SOURCE_VM_INFO, /* Or part of an hs_err file that does not show the crash. */
	SOURCE_PROCESS,
	SOURCE_CORE,
};

/* A range may be seen and yet be empty, as in "No protection zone.", or even wrap. */
struct seen_range {
	bool seen;
	struct range range;
	struct optional size; /* As printed beside it. */
};

struct seen_heap {
	struct optional address, size;
	bool has_mode;
	enum oop_mode mode;
	struct optional oop_base; /* The start of the no-access prefix of a based heap. */
	struct optional oop_shift;
};

/* The figures of the block that VM.info prints. */
struct seen_block {
	struct seen_range archive; /* Seen and empty: CDS is off. */
	struct optional static_end, shared_base, relocation_mode;
	struct seen_range class_space;
	struct optional base, shift, bits, max_shift;
	struct optional narrow_klass_range;
	struct seen_range encoding_range, klass_range, ids, protection_zone;

	/* Differences in wording that tell releases apart. */
	bool class_space_follows_base;
	enum tristate names_class_pointers;
};

struct seen_register {
	struct label name;
	uint64_t value;
	struct optional klass; /* What the JVM itself decoded it to. */
};

struct seen_crash {
	struct label signal; /* "SIGSEGV"; empty if none is known. */
	struct optional fault_address;
	struct seen_register *registers;
	size_t register_count;
};

enum failure_kind {
	FAILURE_CLASS_SPACE,	  /* "Could not allocate compressed class space" */
	FAILURE_UNDECODABLE_BASE, /* "cannot be used to encode class pointers" */
	FAILURE_CLASS_SPACE_FULL, /* "OutOfMemoryError: Compressed class space" */
	FAILURE_HEAP,		  /* "Could not reserve enough space for ... object heap" */
	FAILURE_COUNT,
};

struct seen_failure {
	bool seen;
	struct optional number; /* A size in bytes, or the base that cannot be decoded. */
	struct optional shift;
};

/* A zeroed one knows nothing. */
struct observation {
	enum observation_source source;
	uint64_t line; /* Where it begins in a text, from 1; else 0. */

	struct target target;  /* A zero feature and NULL pointers are unknown. */
	struct label version;  /* In full, as in "25.0.1+8-LTS"; may be empty. */
	struct label platform; /* As the JVM names it, even one without rules: "solaris-sparc". */
	bool hints_ignored;    /* The user says so of the kernel. */
	bool debug_build;
	bool fork; /* It calls itself neither OpenJDK nor HotSpot. */
	struct optional page_size, memory, address_limit;

	struct jvm_options options;
	bool all_options; /* A flag that is not among them has its default. */
	enum tristate sharing, compact_headers, class_pointers;
	enum tristate initialized; /* No: it died before it had set its encoding. */

	struct seen_heap heap;
	struct seen_block block;
	struct strings block_lines; /* The block in the JVM's own words, if it is from a text. */
	struct strings altered_reprints; /* Lines that a report repeats with other figures. */
	struct maps maps;
	struct seen_crash crash;
	struct seen_failure failures[FAILURE_COUNT];

	struct strings notes; /* What was inferred or could not be read, for `assumptions`. */
};

#define AUTO_OBSERVATION CLEANUP(observation_deinit)

void observation_deinit(struct observation *observation);

static inline struct seen_range seen_range_of(struct range range)
{
	return (struct seen_range){ .seen = true, .range = range };
}

/*
 * False if base or shift is unknown or junk. A width that was not seen is 22 bits with compact
 * headers or a shift that only they have, and else 32.
 */
bool observation_encoding(const struct observation *observation, struct encoding *encoding);

/* As the JVM says, or else as the width or the shift of its IDs shows. */
bool observation_has_compact_headers(const struct observation *observation);

/* Fills in the members of the target that are unknown, and notes it. What was seen stands. */
void observation_supply_target(struct observation *observation, const struct target *named);

/*
 * MetaspaceShared::map_archives() validates a dynamic archive's class path only after it has
 * reserved room for it. Whether this JVM may have rejected one then: it shows no top layer, and may
 * have named one.
 */
bool observation_may_have_dropped_top(const struct observation *observation);

/* The heap with its no-access prefix; empty if its address is unknown. */
struct range observed_heap_reservation(const struct seen_heap *heap);

/* False only if all options are shown, and -Xshare:dump is not among them. */
bool observation_may_be_dumping(const struct observation *observation);

bool observation_has_failure(const struct observation *observation);
const char *observation_source_name(enum observation_source source);

/* Is called with each start in turn. It may keep one by copying the struct and zeroing the
 * original. */
typedef void observation_visitor(struct observation *observation, void *context);

/*
 * Streams an hs_err file, VM.info output or a log ("-" is standard input), and visits every start
 * that shows a layout or a failure to get one. A text without any is an error.
 */
MUST_USE struct error *observation_read_log(const char *path, observation_visitor *visit,
					    void *context);
