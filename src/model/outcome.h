/*
 * One of the ways in which a start can go: the likeliest, the one at a given address, or a random
 * one. HotSpot has no counterpart, as a real JVM makes its attempts only once.
 */
#pragma once

#include "model/start.h"

/* Why this outcome was picked. */
enum basis {
	BASIS_CERTAIN,	/* Every start that succeeds goes this way. */
	BASIS_EXAMPLE,	/* One address of the likeliest attempt. */
	BASIS_AT,	/* --at */
	BASIS_SEED,	/* --seed */
	BASIS_OBSERVED, /* A log or a process shows it. */
};

struct outcome {
	enum basis basis;
	bool reserved;		       /* There is a layout, though the JVM may abort over it. */
	bool over_limit;	       /* `ulimit -v` ends the start after that. */
	const struct attempt *attempt; /* NULL if nothing is reserved. */
	uint64_t address;	       /* For BASIS_AT, the one asked for, even if it cannot be. */
	struct layout layout;
};

void outcome_likeliest(const struct start *start, struct outcome *outcome);
void outcome_at(const struct start *start, uint64_t address, struct outcome *outcome);
void outcome_draw(const struct start *start, uint64_t seed, struct outcome *outcome);

static inline bool outcome_starts(const struct outcome *outcome)
{
	return outcome->reserved && !outcome->layout.aborts && !outcome->over_limit;
}

const char *basis_name(enum basis basis);
