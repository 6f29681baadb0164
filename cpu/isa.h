/*
 * The instruction sets of a CPU for which HotSpot stores machine code in an AOT cache: which sets
 * an instruction needs, which a processor has, and what JDK 27 records of both.
 *
 * A set of features is a mask, in which each has the bit that VM_Version gives it in JDK 27.
 */
#pragma once

#include "base/number.h"

enum {
	ISA_FEATURES_MOST = 64,
	ISA_FLAGS_MOST = 48,
	ISA_COLLECTOR_AT = 108, /* In the Config for which the offsets of `flags` hold. */
	/* decode() may read so many bytes, whatever the instruction's length. */
	ISA_READ_AHEAD = 32,
	ISA_RUN_HASH_BITS = 10,
};

struct isa_feature {
	const char *name;    /* HotSpot's. */
	const char *cpuinfo; /* Linux's, where it differs. */
	bool unlisted;	     /* A processor may have it though /proc/cpuinfo does not say so. */

	/* VM_Version::get_processor_features() sets a feature aside... */
	uint64_t needs;	  /* ...without these, which have lower bits, */
	const char *flag; /* or if this flag is off, or below `least`. */
	unsigned least;	  /* 0 for a switch. */
};

/* What is known of the processor that runs a JVM. A feature that is in neither mask is unknown. */
struct processor {
	const struct isa *isa; /* NULL: nothing is known. */
	const char *name;      /* For messages: "x86-64-v2", a file, or "this host". */
	uint64_t has, lacks;
	uint64_t next_level; /* A processor of a level lacks some of these, and the oldest all. */
	bool is_maker;	     /* It is taken to be the one that made the code. */

	/* The rest is known only from /proc/cpuinfo. */
	bool is_exact;
	uint64_t shunned;    /* HotSpot uses these only if a flag asks for them. */
	struct label vendor; /* "GenuineIntel", or Arm's implementer: "0x41". */
	unsigned family, model, stepping;
	bool has_threads; /* A core runs several. */
};

/* A flag that AOTCodeCache::Config records, and that the JVM which loads the code must share. */
struct code_flag {
	const char *name;
	uint8_t offset, bytes; /* In the code region. One byte is a switch. */

	/* Its default: unset if that follows something which /proc/cpuinfo does not show. */
	struct optional initial;
	struct optional (*tune)(const struct processor *processor, uint64_t features);
	uint64_t needs;			 /* It is off without these features, */
	const char *needs_flag;		 /* or if that switch is turned off. */
	bool capped;			 /* An option cannot raise it above its default. */
	struct optional always_accepted; /* A run with this value can use any code. */
};

struct isa_level {
	const char *name;
	uint64_t adds; /* To the level before it. */
};

struct instruction {
	unsigned length; /* 0 if it was not decoded. It then needs at least `needs`. */
	bool traps;	 /* It is meant to raise SIGILL. */
	uint64_t needs;	 /* Beyond what every such processor has. */
};

struct isa {
	struct isa_feature features[ISA_FEATURES_MOST];
	struct isa_level levels[5]; /* The lowest first. Ends with a NULL name. */
	unsigned usual_level;	    /* Nearly every server in use has it. */
	uint64_t beyond_levels;	    /* Features that a processor of any level is taken to lack. */

	unsigned unit_bytes; /* An hs_err file prints code in numbers of this size. */
	struct instruction (*decode)(const uint8_t *code);

	/* The key of the features in /proc/cpuinfo, and what follows from the lines around it. */
	const char *cpuinfo_key;
	void (*describe)(struct processor *processor);

	/* AOTCodeCache::Config of JDK 27. The flags end with a NULL name. */
	uint16_t features_pointer_at;
	uint64_t unrecorded; /* These are not compared. */
	struct code_flag flags[ISA_FLAGS_MOST];
};

/* The rows that all CPUs share. */
#define CODE_FLAG(flag_name, at, size, ...)                                       \
	{                                                                         \
		.name = (flag_name), .offset = (at), .bytes = (size), __VA_ARGS__ \
	}
#define CODE_INTRINSIC(flag_name, at, ...) \
	CODE_FLAG(flag_name, at, 1, .initial = { true, 1 }, .capped = true, __VA_ARGS__)
#define COMMON_CODE_FLAGS                                                          \
	CODE_FLAG("AllocateInstancePrefetchLines", 48, 4, .initial = { true, 1 }), \
		CODE_FLAG("EnableContended", 69, 1, .initial = { true, 1 }),       \
		CODE_FLAG("OptoLoopAlignment", 72, 8, .initial = { true, 16 }),    \
		CODE_FLAG("RestrictContended", 80, 1, .initial = { true, 1 }),     \
		CODE_INTRINSIC("UseMD5Intrinsics", 90),                            \
		CODE_INTRINSIC("UseSecondarySupersTable", 92),                     \
		CODE_INTRINSIC("UseMontgomeryMultiplyIntrinsic", 128),             \
		CODE_INTRINSIC("UseMontgomerySquareIntrinsic", 129),               \
		CODE_INTRINSIC("UseMulAddIntrinsic", 130),                         \
		CODE_INTRINSIC("UseMultiplyToLenIntrinsic", 131),                  \
		CODE_INTRINSIC("UseSquareToLenIntrinsic", 132)

extern const struct isa isa_x86_64, isa_aarch64;

/* The oldest processor of a level. */
struct processor isa_level_processor(const struct isa *isa, unsigned level);

/* Takes the level's name from any CPU; false if none has it. */
bool processor_by_level(const char *name, struct processor *processor);

/* Whether AOT code depends on that -XX flag, on any CPU. */
bool isa_has_flag(const char *name);

/* "avx, avx512f". The caller frees each of these. */
char *isa_feature_names(const struct isa *isa, uint64_t features);
char *names_of_levels(void);

/* The options that keep HotSpot from generating code with any of these: "-XX:UseAVX=2". */
char *isa_options_against(const struct isa *isa, uint64_t features);

/* Like isa->decode(), for `size` bytes. */
struct instruction isa_decode(const struct isa *isa, const uint8_t *code, size_t size);

/*
 * What pieces of code need in all. Most of an adapter saves and restores registers as the other
 * adapters do, so a run of instructions that was decoded before is only compared.
 */
struct isa_scan {
	const struct isa *isa;
	uint64_t needs;
	struct decoded_run {
		const uint8_t *code;
		size_t length;
	} runs[1 << ISA_RUN_HASH_BITS];
};

/* Adds to `scan->needs`, and returns whether all was decoded. `code` must outlive the scan. */
bool isa_scan(struct isa_scan *scan, const uint8_t *code, size_t size);

#define for_each_feature(bit, mask)                                                       \
	for (uint64_t left_ = (mask), bit; left_ && (bit = __builtin_ctzll(left_), true); \
	     left_ &= left_ - 1)
