/*
 * The tests that a JVM puts an archive to, and what it does without when one fails. Unlike the JVM,
 * these go on after the first failure. A test for which a fact is lacking finds nothing.
 */
#pragma once

#include "model/archive.h"

/* The log reader sorts a real JVM's complaints by the same tests. analysis/cds_tests.c words each.
 */
enum cds_test {
	TEST_NONE,
	/* When the file is opened. */
	TEST_CDS_ENABLED,
	TEST_PRESENCE,
	TEST_INTEGRITY,
	TEST_LAYERING,
	TEST_KIND,
	TEST_PLATFORM, /* CPU and system, and so byte order and word size. */
	TEST_FORMAT,   /* The feature release. */
	TEST_BUILD,
	TEST_BASE,
	TEST_COMPACT_HEADERS,
	TEST_COMPRESSED_OOPS,
	TEST_CLASS_POINTERS,
	TEST_OBJECT_ALIGNMENT,
	TEST_COMPACT_STRINGS,
	TEST_PREVIEW,
	TEST_VERIFICATION,
	TEST_SECONDARY_SUPERS,
	TEST_CLASS_LOADER,
	TEST_AGENTS,
	TEST_PROFILE_FLAGS,
	/* From here on, once it has its address range. */
	TEST_REGION_ALIGNMENT,
	TEST_REGION_CRCS,
	TEST_MODULES_FILE,
	TEST_CLASS_PATH,
	TEST_MODULE_PATH,
	TEST_LINKED_CLASSES,
	TEST_HEAP_OBJECTS,
	TEST_AOT_CODE,
	TEST_CODE_PROCESSOR,
	/* The model gives no mismatch for the rest. */
	TEST_RESERVATION,
	TEST_BLANK_HEADER,
	TEST_NO_ARCHIVE,
	TEST_NO_HEADER,
	TEST_MODULE_PATH_FILES,
	TEST_LINKED_LOAD,
	TEST_SEALED_PACKAGE,
	TEST_CODE_FEWER_FEATURES,
	TEST_CODE_MORE_FEATURES,
	TEST_CODE_BLOB_NAME,
	TEST_BOOT_APPEND,
	TEST_AGENT_HOOK,
	TEST_SKIPPED_CLASS,
	TEST_DUMP_BASE,
	TEST_DUMP_LIMIT,
	TEST_DUMP_DIRECTORY,
	TEST_DUMP_FILE,
	TEST_DUMP_OBJECT,
	TEST_DUMP_BOOT_LAYER,
	TEST_DUMP_OPTION,
	TEST_DUMP,
	TEST_UNTOLD,  /* The JVM gives no reason at this log level. */
	TEST_UNKNOWN, /* A warning with the log tag of CDS or AOT that is in no table. */
	TEST_COUNT,
};

enum loss {
	LOSS_ARCHIVE,	  /* With a base goes the archive on top of it. */
	LOSS_APP_CLASSES, /* Only the JDK's own classes are taken from it. */
	LOSS_HEAP_OBJECTS,
	LOSS_AOT_CODE,
	LOSS_LINKING, /* The cache that is made from this configuration has no AOT-linked classes.
		       */
	LOSS_CRASH,   /* The JVM runs AOT code that the processor cannot execute. */
	LOSS_ARCHIVE_ELSEWHERE, /* The order in which a directory is listed decides. */
	LOSS_UNNOTICED,	     /* The JVM sees no mismatch, and runs classes that are out of date. */
	LOSS_UNNOTICED_TIME, /* Likewise, but only a time differs, so the jar may be the same. */
	LOSS_UNKNOWN, /* What is known of the run differs, but may not be all. The clause says what
			 lacks. */
};

struct mismatch {
	enum cds_test test;
	enum loss loss;
	const struct cds_archive *archive;
	char *clause;	  /* About the archive: "was dumped with ..., but this run has ...". */
	char *remedy;	  /* NULL where the usual fix of the test will do. */
	const char *path; /* Of the jar or directory that has changed, if that is the cause. */
	const struct jvm_option *option; /* Likewise. */
};

/* A zeroed list is empty. */
struct mismatches {
	struct mismatch *items;
	size_t count;
};

#define for_each_mismatch(mismatch, list)                     \
	for (const struct mismatch *mismatch = (list)->items; \
	     mismatch && mismatch < (list)->items + (list)->count; mismatch++)

/* What the JVM finds when it looks for its archives. The pointers are borrowed. */
struct cds_files {
	const struct cds_archive *base; /* NULL: missing or unreadable. */
	const struct cds_archive *top;
	bool named_unreadable;	   /* So is the file that a flag names. */
	bool top_unreadable;	   /* So is a top layer whose base is known. */
	bool names_both;	   /* As "BASE:TOP". */
	const char *missing_base;  /* The base that the top layer records, if nothing is there. */
	bool dump_overwrites_base; /* -XX:ArchiveClassesAtExit names the file of the base. */
	bool auto_creates; /* -XX:+AutoCreateSharedArchive names a file that is not there. */
	const char *ident; /* The JVM's own, or NULL if unknown. */
	const struct run_facts *run; /* May be NULL if the archives are synthetic. */
};

/* What the tests share. */
struct validator {
	const struct launch *launch;
	const struct settings *settings;
	const struct cds_files *files;
	bool aot_cache; /* The file is named by -XX:AOTCache, which alone uses profiles and code. */
	struct mismatches *found;

	const struct cds_archive *archive; /* The one under test. */
};

/* Appends what both archives fail of the tests up to TEST_HEAP_OBJECTS, those of the base first. */
void validate_archives(struct validator *validator);

/* TEST_AOT_CODE and TEST_CODE_PROCESSOR, which come once the heap is placed. */
void validate_aot_code(struct validator *validator, unsigned oop_shift, bool oop_base);

/* Whether a JIT compiler runs. Adapters are only between compiled and interpreted code. */
bool launch_compiles(const struct launch *launch);

/* How to keep AOT code with these features from running. `isa` may be NULL. The caller frees it. */
char *aot_code_remedy(const struct isa *isa, uint64_t features);

void mismatches_deinit(struct mismatches *list);

/* The first mismatch for which the JVM turns `archive` down, or NULL. */
const struct mismatch *mismatches_rejecting(const struct mismatches *list,
					    const struct cds_archive *archive);

/* Whether either archive fails the test. */
bool mismatches_have(const struct mismatches *list, enum cds_test test);

/* Whether another JVM dumped an archive, which then differs in much else. */
bool mismatches_blame_dumper(const struct mismatches *list);

/* Whether the JVM computes the CRCs of what it maps. */
bool cds_verifies_regions(const struct launch *launch);

/* "linux-s390x (64-bit, big-endian)" */
struct label platform_label(const struct target *target);

/* For this folder only. */

void mismatch_add(struct validator *validator, enum cds_test test, enum loss loss,
		  const char *format, ...) PRINTF(4, 5);
#define mismatch_reject(validator, test, ...) \
	mismatch_add(validator, test, LOSS_ARCHIVE, __VA_ARGS__)

/* These two are for the mismatch that was added last. `option` may be NULL. */
void mismatch_blame(struct validator *validator, const struct jvm_option *option);
void mismatch_remedy(struct validator *validator, const char *format, ...) PRINTF(2, 3);

/* What of the archive under test is lost if the run cannot use its module graph. */
struct graph_need {
	const char *what; /* NULL if nothing is. */
	enum cds_test test;
	enum loss loss;
};

struct graph_need module_graph_need(const struct validator *validator, enum cds_test linked_test);

/* The option that turns JVMCI on, or its compiler; NULL if that stays off. */
const struct jvm_option *jvmci_enabled_by(const struct jvm_options *options, bool compiler);

void validate_header(struct validator *validator);
void validate_paths(struct validator *validator);
void validate_aot_contents(struct validator *validator);
void validate_code_processor(struct validator *validator);
