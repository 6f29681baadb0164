/* Garbage collectors, as far as they shape the heap's size and place. */
#pragma once

#include "model/options/flags.h"

/* A pool has one thread at first, and grows to its size in workers. */
struct collector_threads {
	unsigned control, pools, concurrent_pools;
	bool half_of_cores; /* Its default for workers. */
	bool eager;	    /* Its pools start full. */
	/* Its words when a flag asks for none of either kind; NULL if it does not mind. */
	const char *no_workers, *no_concurrent_workers;
};

struct collector {
	const char *name;
	enum flag_id flag;
	unsigned port; /* Its bit among a CPU's collectors; 0 if every CPU has it. */
	bool lacks_compressed_oops;
	bool has_card_table;	  /* A page of cards must cover a whole stretch of heap. */
	bool keeps_header_bits;	  /* It never forwards through the header, so any heap suits COH. */
	uint64_t least_region;	  /* 0: the heap has no regions. */
	bool rounds_region_up;	  /* To a power of two. */
	enum flag_id region_flag; /* Sets their size. */
	uint64_t least_alignment;
	uint64_t generation_unit; /* 0: the heap is not cut into two generations at the start. */
	/* The first measured release in which it takes a mapped archive's objects; 0: none. */
	int loads_heap_since, loads_wide_heap_since; /* With and without compressed oops. */
	struct collector_threads threads;
};

extern const struct collector collector_serial, collector_parallel, collector_g1, collector_z,
	collector_shenandoah, collector_epsilon;

/* The largest region that a collector chooses by itself. */
#define LARGEST_CHOSEN_REGION MIB(32)

/* The collector that the flags select, or the machine's default. Never NULL. */
const struct collector *collector_select(const struct target *target, const struct machine *machine,
					 const struct flags *flags, struct messages *messages);

/* If the collector cannot do with the threads that the flags give it, says so in `messages`. */
void collector_check_threads(const struct collector *collector, const struct flags *flags,
			     struct messages *messages);

uint64_t collector_heap_alignment(const struct collector *collector, const struct machine *machine,
				  const struct flags *flags, uint64_t heap_size);

/* What the heap's size is a multiple of, apart from its alignment. */
uint64_t collector_size_unit(const struct collector *collector, const struct machine *machine,
			     const struct flags *flags);

/* The largest alignment that any heap could get, which the JVM needs before it knows the size. */
uint64_t collector_largest_alignment(const struct collector *collector, const struct target *target,
				     const struct machine *machine, const struct flags *flags);

/* ZGC reserves this many times its heap, in each of its views. */
enum { Z_VIRTUAL_RATIO = 16 };

/* Before it had generations, ZGC mapped its heap once for each colour of a pointer. */
static inline uint64_t collector_z_views(const struct flags *flags)
{
	return flag_on(flags, FLAG_Z_GENERATIONAL) ? 1 : 3;
}

/* The largest heap that the JVM chooses by itself under this `ulimit -v`. */
uint64_t collector_heap_under_limit(const struct collector *collector, const struct flags *flags,
				    uint64_t limit);
