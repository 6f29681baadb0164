/* An address space: what occupies it, and where a reservation of some size still fits. */
#pragma once

#include "base/range.h"

struct mapping {
	struct range range;
	char *name; /* Empty for anonymous memory. */
};

/* A zeroed space is empty. */
struct space {
	struct mapping *mappings; /* Ascending, and disjoint. */
	size_t count;
	uint64_t end; /* Nothing can be reserved at or above this address. */
};

/* The addresses first, first + stride, and so on. */
struct grid {
	uint64_t first, stride, count;
};

/* Makes `space` a copy of `obstacles` that ends at `end`. */
void space_init_from(struct space *space, const struct space *obstacles, uint64_t end);
void space_deinit(struct space *space);

/* Occupies those parts of `range` that are still vacant. `name` is copied. */
void space_occupy(struct space *space, struct range range, const char *name);

/* The lowest mapping that overlaps `range`, or NULL. */
const struct mapping *space_blocker(const struct space *space, struct range range);
bool space_is_free(const struct space *space, struct range range);

/* The multiples of `alignment` at which `size` bytes lie wholly inside `window`. */
struct grid grid_within(struct range window, uint64_t size, uint64_t alignment);

/* At how many points of `grid` are `size` bytes free? */
uint64_t space_count_fits(const struct space *space, struct grid grid, uint64_t size);

/* The point with `n` such points below it; `n` is less than their count. */
uint64_t space_nth_fit(const struct space *space, struct grid grid, uint64_t size, uint64_t n);

/* The largest vacant stretch within `window`, the lowest of equals; empty if there is none. */
struct range space_largest_hole(const struct space *space, struct range window);

/* The lowest point of `grid`, which lacks 0, at which `size` bytes are free; else 0. */
uint64_t space_first_fit(const struct space *space, struct grid grid, uint64_t size);
