/*
 * Zero is HotSpot's portable interpreter. It generates no code, so no base is better than another
 * and there are no instructions to show.
 */
#include "cpu/strategies.h"

/* Only the last resort of Metaspace::reserve_address_space_for_compressed_classes() is left. */
const struct policy_row zero_policy[] = {
	POLICY_ABOVE_HEAP("ending below 32G allows base 0"),
	{ .passes = ALWAYS,
	  .strategy = &strategy_anywhere,
	  .why = "Zero decodes in C++, where every base costs the same" },
	{ 0 },
};

const struct port_defaults zero_defaults = {
	.stacks = { .java = KIB(1536), .vm = KIB(512) },
	.least_java_stack = KIB(96),
	.code_cache = MIB(32),
	.initial_code_cache = KIB(160),
	.untiered = true,
};
