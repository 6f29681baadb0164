/*
 * One attempt at the Klass reservation: which addresses it can give, and with what odds. Each is
 * a step of CompressedKlassPointers::reserve_address_space_for_compressed_classes().
 */
#pragma once

#include "base/random.h"
#include "base/space.h"
#include "model/layout.h"

/* Why an attempt tries no address at all. */
enum skip_reason {
	NOT_SKIPPED,
	SKIPPED_HINTS_IGNORED,	/* It asks for addresses, and the kernel gives none. */
	SKIPPED_NO_ROOM,	/* The window is smaller than the reservation. */
	SKIPPED_FEW_POINTS,	/* A probe needs PROBE_LEAST_POINTS to try any. */
	SKIPPED_REFUSED_ADDRESS /* The CPU could not decode from there, so it is not tried. */
};

/* os::attempt_reserve_memory_between() gives up on fewer points: too little would be random. */
enum { PROBE_LEAST_POINTS = 16 };

/* Metaspace::reserve_alignment(), in all but the first updates of JDK 17. */
#define METASPACE_ALIGNMENT MIB(16)

struct attempt {
	const char *name;
	const char *why;
	enum method method;
	const struct shape *shape;
	struct range
		window; /* For a probe, the range that the JVM logs; else all it could cover. */
	uint64_t size;
	uint64_t alignment;
	const struct address_list *list;
	enum skip_reason skipped;

	/* Set by attempt_weigh(). The chances are on the condition that the JVM gets this far. */
	double success;	  /* It reserves something. */
	double abort;	  /* It reserves something that the CPU cannot decode. */
	uint64_t choices; /* How many addresses it can give. */
	uint64_t example; /* One of them; one that can be decoded, if there is any. */
	uint64_t abort_example;

	/* Sums over the addresses that can be decoded, each weighted by its chance p. */
	double zero_base;   /* Of those that give base 0: p. */
	double information; /* Of the others: p * -log2(p). */
	double decode_cost; /* Of all: p * instructions, where a long immediate adds a half. */

	double reach; /* The chance that every earlier attempt fails. */
};

/*
 * A probe is one call of os::attempt_reserve_memory_between() (JDK-8312018). The aligned points of
 * its window are cut into up to 32 equal slots, and one random point of each slot is tried. Points
 * left over at the top are never tried.
 */
struct probe {
	struct grid points;
	unsigned slots; /* 0: it tries nothing. */
	uint64_t slot_points;
	bool shuffled; /* The slots are visited in random order, not from the outside in. */
};

struct probe probe_of(const struct attempt *attempt);

/* Computes the odds exactly, except that the OS is taken to choose uniformly. */
void attempt_weigh(struct attempt *attempt, const struct space *space);

bool attempt_can_give(const struct attempt *attempt, const struct space *space, uint64_t address);

/* How many addresses it asks the kernel for before it gives up. */
unsigned attempt_tries(const struct attempt *attempt);

/* The entries of its list that some start could try. The caller frees them. */
uint64_t *attempt_list_addresses(const struct attempt *attempt, size_t *count);

/* Makes the attempt once, as the JVM does. Unset if it fails. */
struct optional attempt_draw(const struct attempt *attempt, const struct space *space,
			     struct random *random);

/* The first mapping in the way of an address that the attempt might try, or NULL. */
const struct mapping *attempt_blocker(const struct attempt *attempt, const struct space *space);

/* The chance that the reservation ends with this attempt. */
static inline double attempt_probability(const struct attempt *attempt)
{
	return attempt->reach * attempt->success;
}

/* The same, and that the base can be decoded. */
static inline double attempt_start_probability(const struct attempt *attempt)
{
	return attempt->reach * (attempt->success - attempt->abort);
}

extern const char *const method_names[METHOD_OS + 1];
