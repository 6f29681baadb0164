/*
 * The gate of `klassplan check`. It tells of each test that the model put an archive to, or of the
 * fact that the test lacked, and adds the user's limits.
 */
#pragma once

#include "analysis/finding.h"
#include "analysis/plan/budget_advice.h"
#include "base/progress.h"
#include "observe/log/class_log.h"

/* A number of bytes, or a share of some whole. */
struct size_or_share {
	bool set;
	uint64_t bytes;
	double share;
};

static inline uint64_t size_or_share_of(struct size_or_share amount, uint64_t whole)
{
	return amount.bytes + (uint64_t)(amount.share * (double)whole);
}

struct least_share {
	char *jar; /* NULL for the whole class path. */
	double percent;
};

/* The gates that read the archive's contents. A zeroed one asks for none. */
struct content_limits {
	struct optional max_file_size;
	const char *baseline, *custom_jars;	     /* As for `size`. */
	struct size_or_share max_growth, max_shrink; /* Of the baseline's size. */
	struct strings classes;
	struct least_share *shares;
	size_t share_count;
	struct load_log *loaded; /* NULL for the classes of the running JVM. */
	bool has_hit_rate;
	double hit_rate; /* In percent. */
};

/* What a team adds to the gate, or lets through. A zeroed one does neither. */
struct team_rules {
	bool requires_app_archive;
	struct strings required_checks; /* Their ids or "all", sorted. The caller releases them. */
	struct criteria criteria;
};

/* `ids` has commas between them. One that does not exist is a usage error. */
MUST_USE struct error *team_require_checks(struct team_rules *team, const char *ids);
MUST_USE struct error *team_set_ruling(struct team_rules *team, const char *ids,
				       enum ruling ruling);

/* The archives whose regions are read for their CRCs. */
enum { CRCS_APPLICATION, CRCS_NONE, CRCS_ALL };

struct gate_options {
	struct team_rules team;
	bool judges_process; /* The question is the running JVM, and no changed restart of it. */
	struct content_limits contents;
	struct optional max_size;
	struct size_or_share min_headroom; /* Of the dump limit. */
	unsigned crcs;
	struct progress *progress; /* May be NULL. */
};

enum check_result {
	CHECK_PASS, /* Perhaps with a warning. */
	CHECK_FAIL,
	CHECK_NOT_CHECKED,
};

struct check {
	const char *id;
	enum check_result result;
	const char *detail; /* What was compared, or why nothing was; may be NULL. */
	size_t first_finding, finding_count; /* Its own among the gate's. */
	struct optional cause; /* The index of an earlier check's finding from which it follows. */
};

/* A zeroed one is empty. Checks that do not concern an archive are left out. */
struct gate {
	struct check *checks;
	size_t check_count;
	struct findings findings;
	struct error *bad_input; /* A baseline or a list of jars cannot be read. */

	const char *summary; /* "JDK 25 on linux-x86_64 should load app.jsa" */
	const struct cds_archive
		*damaged;	    /* The archive that kept a start from being planned, or NULL. */
	enum tristate process_maps; /* Known only with `judges_process`. */
	bool usable; /* Nothing was found for which the JVM would turn the archive down. */
	struct optional size, dump_limit, class_space;
	struct optional max_heap; /* The largest -Xmx for the archive, if there is a limit. */
	const char *heap_advice;  /* That, in a sentence; NULL if there is no archive. */
	struct advice advice;	  /* Flags that fit `ulimit -v`. */
	struct arena arena;
};

#define AUTO_GATE CLEANUP(gate_deinit)

/* Of the scenario, only the census of its archives may be filled in. */
void gate_run(struct gate *gate, struct scenario *scenario, const struct gate_options *options);

/*
 * For a scenario that failed. If that is because an archive that was named is cut or damaged, fills
 * the gate with what can be said, and returns true.
 */
bool gate_run_damaged(struct gate *gate, const struct scenario *scenario);

void gate_deinit(struct gate *gate);

extern const char *const check_result_names[];
