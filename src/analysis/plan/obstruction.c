/* Puts into words what keeps the Klass reservation away from an address. */
#include "analysis/plan/start_findings.h"

#include <inttypes.h>

#include "base/alloc.h"

/* "Java heap [0x80000000, 0x100000000)" */
static char *mapping_description(const struct mapping *mapping)
{
	return xformat("%s [0x%" PRIx64 ", 0x%" PRIx64 ")",
		       *mapping->name ? mapping->name : "a mapping", mapping->range.start,
		       mapping->range.end);
}

static char *beyond_address_space(const struct start *start)
{
	return xformat("the address space ends at 0x%" PRIx64 " (%u bits)", start->space.end,
		       start->launch.machine.va_bits);
}

static char *beyond_limit(const struct start *start, const struct attempt *attempt)
{
	uint64_t slack = start_shortfall(start, attempt).item.slack;

	return xformat("ulimit -v leaves no room for %s%s", size_label(attempt->size).text,
		       label_if(slack, ", and %s more to align it", size_label(slack).text).text);
}

struct range attempt_largest_hole(const struct start *start, const struct attempt *attempt)
{
	return space_largest_hole(&start->space, attempt->method == METHOD_OS
							 ? (struct range){ 0, UINT64_MAX }
							 : attempt->window);
}

char *hole_description(struct range hole, uint64_t size, uint64_t alignment)
{
	struct label aligned = label_format(" at a multiple of %s", size_label(alignment).text);

	if (range_is_empty(hole))
		return xformat("nothing is free, and %s is needed", size_label(size).text);
	return xformat("the largest hole is %s, at [0x%" PRIx64 ", 0x%" PRIx64
		       "), and %s is needed%s",
		       size_label(range_size(hole)).text, hole.start, hole.end,
		       size_label(size).text, range_size(hole) < size ? "" : aligned.text);
}

/* Where no hole will do, a mapping is named only if it has a name and lies in a window. */
static char *lack_of_room(const struct start *start, const struct attempt *attempt,
			  const struct mapping *blocker)
{
	struct range window = range_intersect(attempt->window, (struct range){ 1, UINT64_MAX });
	struct grid points = grid_within(window, attempt->size, attempt->alignment);

	if (attempt->method == METHOD_FIXED || attempt->window.start >= start->space.end ||
	    space_count_fits(&start->space, points, attempt->size))
		return NULL;
	AUTO_FREE char *hole = hole_description(attempt_largest_hole(start, attempt), attempt->size,
						attempt->alignment);

	if (!blocker || attempt->method == METHOD_OS || !*blocker->name)
		return xstrdup(hole);
	AUTO_FREE char *description = mapping_description(blocker);

	return xformat("%s is in the way: %s", description, hole);
}

char *attempt_obstruction(const struct start *start, const struct attempt *attempt)
{
	struct label size = size_label(attempt->size);

	if (start_limit_denies(start, attempt))
		return beyond_limit(start, attempt);
	switch (attempt->skipped) {
	case SKIPPED_HINTS_IGNORED:
		return xstrdup("the kernel gives no address that it is asked for (--hints)");
	case SKIPPED_NO_ROOM:
		return xformat("the usable part of the window cannot hold %s", size.text);
	case SKIPPED_FEW_POINTS:
		return xformat("%s fits at only %" PRIu64
			       " points, and the JVM tries none of fewer than %d",
			       size.text, probe_of(attempt).points.count, PROBE_LEAST_POINTS);
	case SKIPPED_REFUSED_ADDRESS:
		return xformat("%s has no instruction for that base, so the JVM does not try it",
			       start->launch.target.cpu->name);
	case NOT_SKIPPED:
		break;
	}
	const struct mapping *blocker = attempt_blocker(attempt, &start->space);
	char *no_room = lack_of_room(start, attempt, blocker);

	if (no_room)
		return no_room;
	if (blocker) {
		AUTO_FREE char *description = mapping_description(blocker);

		return xformat("%s is in the way%s", description,
			       attempt->success > 0 ? " of some addresses" : "");
	}
	return attempt->reach > 0 && attempt->success < 1 ? beyond_address_space(start) : NULL;
}

/* The attempt that comes closest: the first that is reached and has the address in its window. */
static const struct attempt *nearest_attempt(const struct start *start, uint64_t address)
{
	const struct attempt *last = NULL;

	for (size_t i = 0; i < start->attempt_count; i++) {
		const struct attempt *attempt = &start->attempts[i];

		if (attempt_probability(attempt) == 0)
			continue;
		if (range_contains(attempt->window, address))
			return attempt;
		last = attempt;
	}
	return last;
}

char *address_obstruction(const struct start *start, uint64_t address)
{
	const struct attempt *attempt = nearest_attempt(start, address);

	if (!attempt && start->over_limit > 0)
		return xstrdup("ulimit -v ends every start before that");
	if (!attempt)
		return xstrdup(start->attempt_count
				       ? "no attempt can succeed"
				       : "this JVM reserves neither an archive nor a class space");
	struct range range = range_at(address, attempt->size);
	const struct mapping *blocker = space_blocker(&start->space, range);

	if (attempt->method == METHOD_FIXED)
		return xformat("attempt '%s' always succeeds first, at 0x%" PRIx64, attempt->name,
			       attempt->window.start);
	if (blocker) {
		AUTO_FREE char *description = mapping_description(blocker);

		return xformat("%s from there would overlap %s", size_label(attempt->size).text,
			       description);
	}
	if (range.end > start->space.end)
		return beyond_address_space(start);
	if (!range_contains(attempt->window, address))
		return xformat("attempt '%s' always succeeds first, within [0x%" PRIx64
			       ", 0x%" PRIx64 ")",
			       attempt->name, attempt->window.start, attempt->window.end);
	if (!is_aligned(address, attempt->alignment))
		return xformat("attempt '%s' gives only multiples of %s", attempt->name,
			       size_label(attempt->alignment).text);
	return xformat("it is not among the %" PRIu64
		       " addresses that attempt '%s' can give, such as 0x%" PRIx64,
		       attempt->choices, attempt->name, attempt->example);
}
