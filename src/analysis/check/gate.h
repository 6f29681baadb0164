/*
 * The gate of `klassplan check`. It tells of each test that the model put an archive to, or of the
 * fact that the test lacked, and adds the user's limits.
 */
#pragma once

#include "analysis/finding.h"
#include "base/progress.h"
#include "scenario/scenario.h"

struct gate_options {
	struct optional max_size;
	struct optional min_headroom; /* In bytes. */
	double min_headroom_share;    /* Of the dump limit; 0 for none. */
	bool verify;		      /* Read every region, for its CRC. */
	bool strict;		      /* Warnings count as errors. */
	struct progress *progress;    /* May be NULL. */
};

enum check_result {
	CHECK_PASS, /* Perhaps with a warning. */
	CHECK_FAIL,
	CHECK_NOT_CHECKED,
};

struct check {
	const char *id;
	enum check_result result;
	char *detail; /* What was compared, or why nothing was; may be NULL. */
	size_t first_finding, finding_count; /* Its own among the gate's. */
};

/* A zeroed one is empty. Checks that do not concern an archive are left out. */
struct gate {
	struct check *checks;
	size_t check_count;
	struct findings findings;

	char *verdict;		       /* "JDK 25 on linux-x86_64 should load app.jsa" */
	const struct archive *damaged; /* The one that kept a start from being planned, or NULL. */
	bool usable; /* Nothing was found for which the JVM would turn the archive down. */
	struct optional size, dump_limit, class_space;
	struct optional
		max_heap;  /* The largest -Xmx for the archive; unset if there is no limit. */
	char *heap_advice; /* That, in a sentence; NULL if there is no archive. */
};

#define AUTO_GATE CLEANUP(gate_deinit)

void gate_run(struct gate *gate, const struct scenario *scenario,
	      const struct gate_options *options);

/*
 * For a scenario that failed. If that is because an archive that was named is cut or damaged, fills
 * the gate with what can be said, and returns true.
 */
bool gate_run_damaged(struct gate *gate, const struct scenario *scenario);

void gate_deinit(struct gate *gate);

/* How many of its checks have this result. */
size_t gate_count(const struct gate *gate, enum check_result result);

const char *check_result_name(enum check_result result);
