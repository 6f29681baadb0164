/* Garbage collectors, as far as they decide the size and place of the heap, and the threads. */
#pragma once

#include "model/options/flags.h"

/*
 * A collector runs `control` threads, `pools` pools of ParallelGCThreads workers and
 * `concurrent_pools` of ConcGCThreads. WorkerThreads::initialize_workers() starts one worker of
 * each pool, and the others start when they are needed.
 */
struct collector_threads {
	unsigned control, pools, concurrent_pools;
	/* ShenandoahArguments::initialize(): ParallelGCThreads defaults to half of the cores. */
	bool half_of_cores;
	/* All workers start with the JVM. */
	bool eager;
	/* The error for ParallelGCThreads=0 and for ConcGCThreads=0; NULL if that is allowed. */
	const char *no_workers, *no_concurrent_workers;
};

struct collector {
	const char *name;
	enum flag_id flag;
	unsigned port; /* Its bit among a CPU's collectors; 0 if every CPU has it. */
	bool lacks_compressed_oops;
	/* The heap is aligned to what a page of cards spans. */
	bool has_card_table;
	/* It does not call FullGCForwarding::initialize_flags(), which limits compact headers. */
	bool allows_any_compact_heap;
	uint64_t least_region;	  /* 0: the heap has no regions. */
	uint64_t fixed_alignment; /* ZGranuleSize, whatever the pages; else 0. */
	/* GenArguments::initialize_alignments(): GenAlignment; 0 without two fixed generations. */
	uint64_t generation_unit;
	/*
	 * ArchiveHeapLoader::can_load(), or mapping for G1: the first measured release in which it
	 * uses the heap objects of an archive, with and without compressed oops; 0 for none.
	 */
	int loads_heap_since, loads_wide_heap_since;
	struct collector_threads threads;
};

extern const struct collector collector_serial, collector_parallel, collector_g1, collector_z,
	collector_shenandoah, collector_epsilon;

/* The collector that the flags select, or the machine's default. Never NULL. */
const struct collector *collector_select(const struct target *target, const struct machine *machine,
					 const struct flags *flags, struct messages *messages);

/* If the collector cannot do with the threads that the flags give it, says so in `messages`. */
void collector_check_threads(const struct collector *collector, const struct flags *flags,
			     struct messages *messages);

/* ZVirtualToPhysicalRatio: ZGC reserves this many times its heap, in each of its views. */
enum { Z_VIRTUAL_RATIO = 16 };

/*
 * XArguments::heap_virtual_to_physical_ratio(): without generations, ZGC maps its heap once for
 * each of three colours of pointer.
 */
static inline uint64_t collector_z_views(const struct flags *flags)
{
	return flag_on(flags, FLAG_Z_GENERATIONAL) ? 1 : 3;
}

/*
 * ZPlatformAddressOffsetBits(): an eighth of the address space, which counts as 37 to 47 bits. That
 * some older releases go up to 48 on CPUs other than x86_64 is left out.
 */
static inline uint64_t collector_z_largest_heap(const struct machine *machine)
{
	return BIT(min_u64(max_u64(machine->va_bits, 37), 47) - 3);
}

/* The largest heap that the JVM chooses by itself under this `ulimit -v`. */
uint64_t collector_heap_under_limit(const struct collector *collector, const struct flags *flags,
				    uint64_t limit);
