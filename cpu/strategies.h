/* Ways of looking for room that several CPUs share. Each CPU's file says why it wants them. */
#pragma once

#include "cpu/cpu.h"

/* Up to JDK 21, Metaspace::global_initialize() tries one address, at the end of the Java heap. */
extern const struct strategy strategy_above_heap;

/*
 * Then, on aarch64 and ppc64, Metaspace::reserve_address_space_for_compressed_classes() tries 4G,
 * 8G ... 28G and 32G, 64G ... 992G.
 */
extern const struct strategy strategy_steps;

/* From JDK 22, each CPU picks among these (JDK-8312018, JDK-8320368). */

/*
 * CompressedKlassPointers::reserve_address_space_for_unscaled_encoding(): below 4G, or with
 * compact headers below 4M.
 */
extern const struct strategy strategy_unscaled;

/*
 * CompressedKlassPointers::reserve_address_space_for_zerobased_encoding(): 4G to 32G, or with
 * compact headers 4M to 4G.
 */
extern const struct strategy strategy_zero_based;

/* CompressedKlassPointers::reserve_address_space_for_16bit_move(): multiples of 4G below 2^48. */
extern const struct strategy strategy_bits_32_47;

/* Metaspace::reserve_address_space_for_compressed_classes() leaves it to the OS in the end. */
extern const struct strategy strategy_anywhere;

/* The first row of every policy up to JDK 21. */
#define POLICY_ABOVE_HEAP(reason)                                                     \
	{                                                                             \
		.until = 21, .passes = WITHOUT_CDS, .strategy = &strategy_above_heap, \
		.why = (reason)                                                       \
	}

/* The last resort of most policies. */
#define POLICY_ANYWHERE                                                       \
	{                                                                     \
		.passes = ALWAYS, .strategy = &strategy_anywhere,             \
		.why = "any base works, at the price of the longest decoding" \
	}
