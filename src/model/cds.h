/* Whether a start uses CDS: what its flags ask for, and what comes of the archives it finds. */
#pragma once

#include "model/archive.h"

struct cds_config {
	const char *off_because; /* The flag or fact that rules CDS out; NULL if none does. */
	const char *path; /* "FILE" or "BASE:TOP" from a flag; NULL for the default archive. */
	bool required;	  /* Failing to map it ends the start. */
	bool aot_cache;
	bool dumping;
};

/* What the JVM finds when it looks for its archives. The pointers are borrowed. */
struct cds_files {
	const struct archive *base; /* NULL: missing or unreadable. */
	const struct archive *top;
	bool named_unreadable;		/* So is the file that a flag names. */
	bool top_unreadable;		/* So is a top layer whose base is known. */
	bool base_refused, top_refused; /* It fails a test that its header does not decide. */
	const char *ident;		/* The JVM's own, or NULL if unknown. */
};

struct cds {
	struct cds_config config;
	bool expected; /* When it places the heap, the JVM still means to map or dump an archive. */
	bool wants_based_heap;		  /* So that AOT code suits a heap anywhere. */
	const struct archive *base, *top; /* The layers that pass; no base means no CDS. */
	const struct archive *unmapped;	  /* A base that is turned down only once it is mapped. */
	mismatch_set base_mismatches, top_mismatches;
};

/* Flags that contradict each other go to `messages`. */
void cds_config_init(const struct launch *launch, struct cds_config *config,
		     struct messages *messages);

/* What the headers of the two layers hold against them, whether or not CDS is on. */
void cds_find_mismatches(const struct launch *launch, const struct settings *settings,
			 const struct cds_files *files, mismatch_set *base, mismatch_set *top);

/* Fills a `cds` that has only its wish. A required file that is no archive ends the start here. */
void cds_decide(const struct launch *launch, const struct settings *settings,
		const struct cds_files *files, struct cds *cds, struct messages *messages);

/* Once the heap is placed: if CDS is required and cannot be had, says so in `messages`. */
void cds_insist(const struct launch *launch, const struct cds_files *files, const struct cds *cds,
		struct messages *messages);

/* The JVM's last words when a required static archive cannot be mapped. */
const char *cds_failure_text(const struct target *target, const struct cds_config *config);

/* The mapped size of the layers that pass; 0 without CDS. */
uint64_t cds_mapped_size(const struct cds *cds);
