/*
 * What the heap's size and address are multiples of: its regions, its card table and its pages all
 * have a say. Each function needs the collector and the large pages of `settings`.
 */
#pragma once

#include "model/ergonomics.h"

/* ShenandoahHeapRegion::MIN_NUM_REGIONS */
enum { LEAST_SHENANDOAH_REGIONS = 10 };

/* HeapAlignment, for a heap of about that size. */
uint64_t heap_alignment(const struct launch *launch, const struct settings *settings,
			uint64_t heap_size);

/* What the heap's size is a multiple of, apart from its alignment. */
uint64_t heap_size_unit(const struct launch *launch, const struct settings *settings);

/* The largest alignment that any heap could get, which the JVM needs before it knows the size. */
uint64_t heap_conservative_alignment(const struct launch *launch, const struct settings *settings);
