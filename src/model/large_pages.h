/* The huge pages that a kernel offers, and which of them the JVM takes. */
#pragma once

#include "model/options/flags.h"

/* What the JVM settles on. A zeroed one is UseLargePages turned off. */
struct large_pages {
	uint64_t size;	  /* os::large_page_size() */
	bool transparent; /* UseTransparentHugePages, and not the pools of hugetlbfs. */
	/* os::max_page_size(): `size`, or one that it chose and then could not get; 0 for none. */
	uint64_t largest;
	uint64_t
		sizes; /* os::page_sizes(): the sum of `size` and the kernel's smaller huge ones. */
};

/* Whether the flags ask for pages from a pool, or for transparent ones. At most one is true. */
bool large_pages_want_pool(const struct target *target, const struct flags *flags);
bool large_pages_want_transparent(const struct flags *flags);

struct large_pages large_pages_choose(const struct target *target, const struct machine *machine,
				      const struct flags *flags);

/*
 * Reads "2m,1g": the pools, the default size first. "2m:0" is a pool without a free page, and
 * "none" says that all are. Adds to the sizes that `pages` has. The error is a usage error.
 */
MUST_USE struct error *huge_pages_parse_pools(const char *text, struct huge_pages *pages);
