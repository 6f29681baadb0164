#include "model/large_pages.h"

#include <string.h>

#include "base/alloc.h"

/* Arguments::set_aggressive_heap_flags() turns UseLargePages on, whatever was given. */
static bool is_on(const struct flags *flags)
{
	return flag_on(flags, FLAG_LARGE_PAGES) || flag_on(flags, FLAG_AGGRESSIVE_HEAP);
}

/* -XX:-UseLargePages outranks the flags that choose a kind. */
static bool is_forbidden(const struct flags *flags)
{
	return flags->of[FLAG_LARGE_PAGES].given && !is_on(flags);
}

bool large_pages_want_transparent(const struct flags *flags)
{
	return flag_on(flags, FLAG_HUGE_PAGES) && !is_forbidden(flags);
}

bool large_pages_want_pool(const struct target *target, const struct flags *flags)
{
	return (is_on(flags) || flag_on(flags, FLAG_HUGETLBFS) || flag_on(flags, FLAG_SHM)) &&
	       !is_forbidden(flags) && !large_pages_want_transparent(flags) &&
	       !target->system->lacks_large_pages;
}

/*
 * os::Linux::setup_large_page_type() goes on to System V shared memory, unless a flag names another
 * kind. shm_hugetlbfs_sanity_check() asks for a page of the default size.
 */
static bool tries_shm(const struct target *target, const struct flags *flags)
{
	return flag_is_honoured(target, FLAG_SHM) &&
	       (flag_on(flags, FLAG_SHM) ||
		!(flags->of[FLAG_SHM].given || flags->of[FLAG_HUGETLBFS].given ||
		  flags->of[FLAG_HUGE_PAGES].given));
}

/*
 * LargePageSizeInBytes counts if the kernel has that size. hugetlbfs_sanity_check() is content with
 * one free page of that size or a smaller one: a heap that does not fit into the pools gets small
 * pages, at the address and in the size that large ones called for.
 */
static struct large_pages choose_pool(const struct target *target, const struct huge_pages *kernel,
				      const struct flags *flags)
{
	uint64_t asked = flags->of[FLAG_LARGE_PAGE_SIZE].number;
	uint64_t size =
		is_power_of_two(asked) && asked & kernel->sizes ? asked : kernel->default_size;
	uint64_t tried = size | (size - 1) | (tries_shm(target, flags) ? kernel->default_size : 0);

	if (size && kernel->pools & tried)
		return (struct large_pages){ .size = size,
					     .largest = size,
					     .sizes = size | (kernel->sizes & (size - 1)) };
	return (struct large_pages){ .largest = target_traits(target)->keeps_unusable_page_size
							? size
							: 0 };
}

/* os::Linux::large_page_init() and validate_thps_configured() */
struct large_pages large_pages_choose(const struct target *target, const struct machine *machine,
				      const struct flags *flags)
{
	const struct huge_pages *kernel = &machine->huge_pages;

	if (large_pages_want_transparent(flags) && kernel->thp != THP_NEVER)
		return (struct large_pages){ .size = kernel->transparent,
					     .transparent = true,
					     .largest = kernel->transparent,
					     .sizes = kernel->transparent };
	if (large_pages_want_pool(target, flags))
		return choose_pool(target, kernel, flags);
	return (struct large_pages){ 0 };
}

struct error *huge_pages_parse_pools(const char *text, struct huge_pages *pages)
{
	AUTO_FREE char *copy = xstrdup(text);

	pages->pools = 0;
	for (char *rest = strcmp(text, "none") ? copy : NULL; rest;) {
		char *count = strsep(&rest, ",");
		const char *name = strsep(&count, ":");
		uint64_t size, free_pages = 1;

		TRY(size_parse(name, &size));
		if (count)
			TRY(number_parse(count, &free_pages));
		if (!is_power_of_two(size) || size < KIB(64) || size > GIB(16))
			return error_usage("%s is not a power of two from 64k to 16g", name);
		if (name == copy)
			pages->default_size = size;
		pages->sizes |= size;
		pages->pools |= free_pages ? size : 0;
	}
	return NULL;
}
