/*
 * A probe is one call of os::attempt_reserve_memory_between() (JDK-8312018). The aligned points of
 * a window are cut into up to 32 equal slots, and one random point of each slot is tried. Points
 * left over at the top are never tried.
 */
#pragma once

#include "model/attempt.h"

enum { PROBE_MAX_SLOTS = 32 };

struct probe {
	struct grid points;
	unsigned slots; /* 0: it tries nothing. */
	uint64_t slot_points;
	bool shuffled; /* The slots are visited in random order, not from the outside in. */
};

struct probe probe_of(const struct attempt *attempt);

/* The points of the slot that is visited `nth`; if shuffled, of some order that can occur. */
struct grid probe_slot(const struct probe *probe, unsigned nth);

/*
 * How many slots, in the order of probe_slot(), can give the result. `shares` gets the part of
 * each that is free.
 */
unsigned probe_live_slots(const struct probe *probe, const struct space *space, uint64_t size,
			  double shares[PROBE_MAX_SLOTS]);

struct optional probe_draw(const struct probe *probe, const struct space *space, uint64_t size,
			   struct random *random);
