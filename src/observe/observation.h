/*
 * What was seen of one JVM start, whether in a log, a process or a core. It holds what the source
 * shows, right or wrong, and no default: judging it and filling its gaps is for the analysis.
 */
#pragma once

#include "base/strings.h"
#include "io/stream.h"
#include "model/heap.h"
#include "model/options/option.h"
#include "model/validation/validation.h"
#include "observe/maps.h"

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

enum { SEEN_STACK_WORDS = 16, SEEN_CODE_BYTES = 16 };

struct seen_crash {
	bool seen;	     /* A fatal error, as opposed to a lack of native memory. */
	struct label signal; /* "SIGSEGV"; empty if none is known. */
	bool sent_by_kill;
	bool misaligned; /* BUS_ADRALN, which macOS also gives for a protected page. */
	char *error;	 /* "Internal Error (file:line)" and its message, for display; else NULL. */
	char *frame;	 /* The "Problematic frame", or NULL. */
	uint64_t pid;
	struct optional fault_address;
	struct seen_register *registers;
	size_t register_count;
	uint64_t stack[SEEN_STACK_WORDS]; /* From the stack pointer up; 0 where unknown. */
	bool in_gc_thread;
	uint8_t code[SEEN_CODE_BYTES]; /* From the program counter on. */
	unsigned code_size;
	unsigned code_unit; /* The size of the numbers in which the report prints that. */
};

bool crash_is_illegal_instruction(const struct seen_crash *crash);

/* Of several, the first counts as the cause. */
enum failure_kind {
	FAILURE_CLASS_SPACE,	  /* "Could not allocate compressed class space" */
	FAILURE_UNDECODABLE_BASE, /* "cannot be used to encode class pointers" */
	FAILURE_INVALID_BASE,	  /* The same, from a check that some builds of JDK 22 have. */
	FAILURE_HEAP,		  /* "Could not reserve enough space for ... object heap" */
	FAILURE_Z_HEAP,
	FAILURE_GC_TABLE,    /* A reservation that grows with the heap. */
	FAILURE_RESERVATION, /* Any other. */
	FAILURE_ARCHIVE,     /* It must use its archive, and cannot. */
	FAILURE_OPTION,
	FAILURE_CLASS_SPACE_FULL, /* The OutOfMemoryErrors. */
	FAILURE_METASPACE_FULL,
	FAILURE_HEAP_FULL,
	FAILURE_DIRECT_FULL,
	FAILURE_THREAD,
	FAILURE_NATIVE, /* malloc(), or committing memory. */
	FAILURE_OTHER,	/* "Error occurred during initialization of VM" for any other reason. */
	FAILURE_COUNT,
};

struct seen_failure {
	bool seen;
	bool fatal;		 /* The JVM says that this failure ends it. */
	bool only_counted;	 /* A report counts such exceptions, which the JVM lived through. */
	bool forbidden;		 /* errno was EPERM or EACCES. */
	char *text;		 /* The JVM's line, for deciding only; may be NULL. */
	char *display;		 /* What a report may repeat of `text`. */
	struct optional address; /* At which memory was to be committed. */
	struct optional number;	 /* A size in bytes, or the base that cannot be decoded. */
	struct optional shift;
};

/* Sizes are in bytes. A limit that is unset is not shown, or there is none. */
enum figure {
	FIGURE_NONE,
	FIGURE_RAM,
	FIGURE_RAM_FREE,
	FIGURE_RAM_AVAILABLE, /* With the caches that Linux can drop. */
	FIGURE_SWAP,
	FIGURE_SWAP_FREE,
	FIGURE_COMMIT_LIMIT,
	FIGURE_COMMIT_FREE, /* Windows prints this, and Linux FIGURE_COMMITTED. */
	FIGURE_COMMITTED,
	FIGURE_PROCESS_COMMITTED,
	FIGURE_VIRTUAL_SIZE,
	FIGURE_DATA_LIMIT,    /* ulimit -d */
	FIGURE_PROCESS_LIMIT, /* ulimit -u */
	FIGURE_CONTAINER_LIMIT,
	FIGURE_CONTAINER_USED,
	FIGURE_TASK_LIMIT, /* The container's. */
	FIGURE_TASKS,
	FIGURE_MAPPING_LIMIT,
	FIGURE_MAPPINGS,
	FIGURE_CORES,
	FIGURE_ARENA_MAX,
	FIGURE_THREADS,
	FIGURE_THREAD_STACK, /* Of the thread that could not be started. */
	FIGURE_WINDOWS_ERROR,
	FIGURE_HEAP_USED,      /* Of the old generation, where there are two. */
	FIGURE_METASPACE_USED, /* These two include the class space. */
	FIGURE_METASPACE_COMMITTED,
	FIGURE_CLASS_USED,
	FIGURE_CLASS_COMMITTED,
	FIGURE_CLASS_RESERVED,
	FIGURE_ARENA_BIRTHS, /* Of Metaspace's arenas. */
	FIGURE_ARENA_DEATHS,
	FIGURE_LOADERS,
	FIGURE_CLASSES,
	FIGURE_COUNT,
};

enum complaint_effect {
	EFFECT_NONE,
	EFFECT_REJECTED,
	EFFECT_NO_APP_CLASSES,
	EFFECT_NO_HEAP_OBJECTS,
	EFFECT_NO_MODULE_GRAPH,
	EFFECT_NO_CODE,
	EFFECT_NO_LINKED_CLASSES, /* The cache is written without them. */
	EFFECT_CLASS_SKIPPED,
	EFFECT_NOT_DUMPED,
	EFFECT_UNKNOWN,
};

struct seen_complaint {
	enum cds_test topic;
	enum complaint_effect effect;
	bool is_summary;   /* Another complaint with the same effect says more. */
	const char *words; /* By which it was recognised. */
	bool is_error;	   /* By its log level. */
	char *text;	   /* For deciding only. */
	char *display;	   /* What a report may repeat of `text`. */
	uint64_t line;
	uint64_t more; /* So many later ones with the same words were left out. */
};

/* In a zeroed observation nothing is known. */
struct observation {
	enum observation_source source;
	uint64_t line; /* Where it begins in a text, from 1; else 0. */
	bool cut;      /* A compressed text breaks off, and this is its JVM's last start. */
	bool fragment; /* Earlier lines with its pid went into another observation. */

	struct target target;  /* A zero feature and NULL pointers are unknown. */
	struct label version;  /* In full, as in "25.0.1+8-LTS"; may be empty. */
	struct label platform; /* As the JVM names it, even one without rules: "solaris-sparc". */
	bool hints_ignored;    /* --hints ignored */
	bool debug_build;
	bool fork;	   /* It calls itself neither OpenJDK nor HotSpot. */
	bool named_32_bit; /* Its name lacks "64-Bit". */
	struct optional page_size, memory, address_limit;
	bool shows_rlimits; /* So an unset `address_limit` means that there is none. */
	struct optional figures[FIGURE_COUNT];
	bool blames_heap; /* Its report says that the Java heap may block the native heap. */

	bool gave_up; /* It said why it cannot start. */
	bool lacks_main_class;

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
	struct seen_complaint *complaints;
	size_t complaint_count;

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

/* These fill in what is unknown, and note it. What was seen stands. */
void observation_supply_target(struct observation *observation, const struct target *named);
void observation_supply_address_limit(struct observation *observation, struct optional limit);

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

/* Is called with each start in turn. To keep a start, copy the struct and zero the original. */
typedef void observation_visitor(struct observation *observation, void *context);

/*
 * Reads an hs_err file, VM.info output or a log, and visits every start that shows a layout, a
 * failure, a crash or a complaint about CDS. A text without any is an error.
 */
MUST_USE struct error *observation_read_log(struct stream *stream, observation_visitor *visit,
					    void *context);
