/*
 * Every way in which one launch can go: the settings, the heap, and the attempts at the Klass
 * reservation in the JVM's order, each with its odds.
 */
#pragma once

#include "model/attempt.h"
#include "model/budget/budget.h"
#include "model/cds.h"
#include "model/heap.h"
#include "model/policy.h"
#include "model/split.h"

/* Holds no memory of its own, so a copy can be changed to ask "what if". */
struct start_input {
	struct launch launch;
	const struct messages *flag_messages; /* From flags_parse(); may be NULL. */
	struct cds_files files;
	const struct space *obstacles;
	struct split_request split;
	struct budget_env budget_env;
};

/* The archive's own address, and then the policy with and without CDS. */
/* Points into itself, so it cannot be moved. */
struct start {
	struct launch launch;
	struct budget_env budget_env;
	struct messages messages;
	struct settings settings;
	struct cds cds;
	struct heap heap;
	struct split split;
	struct space space; /* The obstacles and the heap. */

	struct shape with_cds, without_cds;
	struct attempt *attempts; /* None if the JVM gives up before them. */
	size_t attempt_count;
	/*
	 * Before those come the attempts for an archive that is turned down only once it has its
	 * range, which the JVM then releases. No start ends with one of them.
	 */
	struct {
		struct shape shape;
		struct attempt *attempts;
		size_t count;
	} given_up;

	/* The ways in which it can end; they add up to 1. */
	double probability;    /* It starts. */
	double refused;	       /* 0 or 1: a fatal message, or a split layout that does not fit. */
	double no_archive;     /* CDS is required, and the archive finds no room. */
	double no_class_space; /* Every attempt fails. */
	double aborts;	       /* The base cannot be decoded. */
	double over_limit;     /* `ulimit -v` denies something that it cannot do without. */

	double cds_dropped;	    /* The archive finds no room, and the JVM goes on without it. */
	bool archive_limited;	    /* It is `ulimit -v` that leaves the archive no room. */
	struct shortfall shortfall; /* The likeliest way to `over_limit`. */
};

void start_init(struct start *start, const struct start_input *input);
void start_deinit(struct start *start);

/* Whether the JVM can start with nothing reserved: it has no class space and needs no archive. */
bool start_can_reserve_nothing(const struct start *start);

/* What the JVM needs if all goes as it intends: with its archive, if it has one. */
struct budget_input start_budget_input(const struct start *start);

/*
 * What `ulimit -v` denies first if the Klass reservation is made by `attempt`, or with NULL if
 * there is none to make.
 */
struct shortfall start_shortfall(const struct start *start, const struct attempt *attempt);

/* Whether `ulimit -v` rules the attempt out. */
bool start_limit_denies(const struct start *start, const struct attempt *attempt);

/* The largest archive that could have been dumped for this start. */
uint64_t start_dump_limit(const struct start *start);

static inline bool attempt_has_cds(const struct attempt *attempt)
{
	return attempt->shape->archive_size;
}
