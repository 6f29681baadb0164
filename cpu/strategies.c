#include "cpu/strategies.h"

enum {
	SMALL_STEPS = 7,  /* Of 4G, below 32G. */
	LARGE_STEPS = 31, /* Of 32G, below 1T. */
	STEPS = SMALL_STEPS + LARGE_STEPS,
};

static uint64_t step_address(unsigned index)
{
	unsigned step = index + 1;

	return step <= SMALL_STEPS ? step * GIB(4) : (step - SMALL_STEPS) * GIB(32);
}

const struct strategy strategy_above_heap = {
	.name = "above-heap",
	.method = METHOD_FIXED,
	.window = WINDOW_ABOVE_HEAP,
};

const struct strategy strategy_steps = {
	.name = "steps",
	.method = METHOD_LIST,
	.alignment = GIB(4),
	.list = &(
		const struct address_list){ .count = STEPS, .tries = STEPS, .entry = step_address },
};

const struct strategy strategy_unscaled = {
	.name = "unscaled",
	.method = METHOD_PROBE,
	.window = WINDOW_UNSCALED,
};

const struct strategy strategy_zero_based = {
	.name = "zero-based",
	.method = METHOD_PROBE,
	.window = WINDOW_ZERO_BASED,
};

const struct strategy strategy_bits_32_47 = {
	.name = "bits-32-47",
	.method = METHOD_PROBE,
	.from = GIB(4),
	.to = BIT(48),
	.alignment = GIB(4),
};

const struct strategy strategy_anywhere = { .name = "anywhere", .method = METHOD_OS };
