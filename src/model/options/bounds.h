/*
 * Sizes that the JVM reads without complaint and refuses later, in its own words. Only the first
 * refusal is heard, so each is checked at the point of a start where the JVM checks it.
 */
#pragma once

#include "model/ergonomics.h"

/* Before ergonomics. */
void bounds_check_code_cache(const struct launch *launch, struct messages *messages);

/* After it. */
void bounds_check_g1_region(const struct launch *launch, const struct settings *settings,
			    struct messages *messages);
void bounds_check_stack(const struct launch *launch, struct messages *messages);

/* Just before the heap is reserved. */
void bounds_check_heap(const struct launch *launch, const struct settings *settings,
		       struct messages *messages);
