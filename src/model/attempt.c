#include "model/attempt.h"

#include "model/probe.h"

/* Linux randomises the top of its search over about this part of the address space. */
enum { MMAP_SPREAD = 128 };

static bool fits_at(const struct attempt *attempt, const struct space *space, uint64_t address)
{
	return space_is_free(space, range_at(address, attempt->size));
}

static bool may_abort(const struct attempt *attempt)
{
	return attempt->shape->target.cpu->may_abort;
}

static bool aborts_at(const struct attempt *attempt, uint64_t address)
{
	struct layout layout;

	if (!may_abort(attempt))
		return false;
	layout_compute(attempt->shape, address, &layout);
	return layout.aborts;
}

/* Sums up the addresses that an attempt can give. */
struct tally {
	struct attempt *attempt;
	uint64_t decodable; /* How many of them can be decoded. */
};

static void tally_address(struct tally *tally, uint64_t address, double probability)
{
	struct attempt *attempt = tally->attempt;
	bool aborts = aborts_at(attempt, address);

	if (!attempt->choices++ || (!aborts && !tally->decodable))
		attempt->example = address;
	if (aborts && attempt->abort == 0)
		attempt->abort_example = address;
	tally->decodable += !aborts;
	attempt->abort += aborts ? probability : 0;
}

/* Every free point of `grid`, each with the same probability. */
static void tally_grid(struct tally *tally, const struct space *space, struct grid grid,
		       double each)
{
	struct attempt *attempt = tally->attempt;
	uint64_t count = space_count_fits(space, grid, attempt->size);
	uint64_t looked_at = may_abort(attempt) ? count : min_u64(count, 1);

	for (uint64_t n = 0; n < looked_at; n++) {
		uint64_t address = space_nth_fit(space, grid, attempt->size, 0);

		tally_address(tally, address, each);
		grid.count -= (address - grid.first) / grid.stride + 1;
		grid.first = address + grid.stride;
	}
	attempt->choices += count - looked_at;
	tally->decodable += count - looked_at;
}

/*
 * os::attempt_reserve_memory_between(). The chance of success does not depend on the order of the
 * slots. The share of addresses that abort would, but only windows below 4G are shuffled, and there
 * the base is 0.
 */
static void weigh_probe(struct tally *tally, const struct space *space)
{
	struct attempt *attempt = tally->attempt;
	struct probe probe = probe_of(attempt);
	double shares[PROBE_MAX_SLOTS], missed = 1;
	unsigned live = probe_live_slots(&probe, space, attempt->size, shares);

	if (!probe.slots)
		attempt->hindrance = probe.points.count ? HINDRANCE_FEW_POINTS : HINDRANCE_NO_ROOM;
	for (unsigned nth = 0; nth < live; nth++) {
		tally_grid(tally, space, probe_slot(&probe, nth),
			   missed / (double)probe.slot_points);
		missed *= 1 - shares[nth];
	}
	attempt->success = 1 - missed;
}

/*
 * reserve_at_eor_compatible_address(), and in JDK 17 and 21
 * Metaspace::reserve_address_space_for_compressed_classes(): the first free entry from `drawn` on.
 */
static struct optional walk_list(const struct attempt *attempt, const struct space *space,
				 unsigned drawn)
{
	for (unsigned nth = 0; nth < attempt->list->tries; nth++) {
		uint64_t address = attempt->list->address(drawn, nth);

		if (fits_at(attempt, space, address))
			return optional_of(address);
	}
	return (struct optional){ 0 };
}

/* How many entries can come first. A dump must be repeatable, and so begins at the first. */
static unsigned list_draws(const struct attempt *attempt)
{
	const struct shape *shape = attempt->shape;

	return shape->dumping && target_traits(&shape->target)->dump_fixes_base
		       ? 1
		       : attempt->list->count;
}

static void weigh_list(struct tally *tally, const struct space *space)
{
	struct attempt *attempt = tally->attempt;
	unsigned draws = list_draws(attempt), hits = 0;
	uint64_t results[draws];

	for (unsigned drawn = 0; drawn < draws; drawn++) {
		struct optional result = walk_list(attempt, space, drawn);

		if (result.set)
			results[hits++] = result.value;
	}
	attempt->success = (double)hits / draws;
	/* Tally each address once, from the lowest up. */
	for (uint64_t done = 0, next = 0; done < hits;) {
		uint64_t lowest = UINT64_MAX, repeats = 0;

		for (unsigned i = 0; i < hits; i++)
			lowest = results[i] >= next ? min_u64(lowest, results[i]) : lowest;
		for (unsigned i = 0; i < hits; i++)
			repeats += results[i] == lowest;
		tally_address(tally, lowest, (double)repeats / draws);
		done += repeats;
		next = lowest + 1;
	}
}

/*
 * The addresses that mmap is taken to choose from: those just below its usual top, or all if few
 * are free there.
 */
static struct grid likely_os_points(const struct attempt *attempt, const struct space *space)
{
	uint64_t top = min_u64(attempt->shape->target.cpu->mmap_top, space->end);
	struct range usual = { subtract_saturated(top - top / MMAP_SPREAD, attempt->size) ?: 1,
			       top };
	struct grid points = grid_within(usual, attempt->size, attempt->alignment);

	if (space_count_fits(space, points, attempt->size) >= PROBE_LEAST_POINTS)
		return points;
	return grid_within(attempt->window, attempt->size, attempt->alignment);
}

/* os::reserve_memory_aligned(): it succeeds if any gap is large enough. */
static void weigh_os(struct tally *tally, const struct space *space)
{
	struct attempt *attempt = tally->attempt;
	struct grid likely = likely_os_points(attempt, space);
	struct grid all = grid_within(attempt->window, attempt->size, attempt->alignment);
	uint64_t count = space_count_fits(space, likely, attempt->size);

	if (!count)
		return;
	attempt->success = 1;
	tally_grid(tally, space, likely, 1 / (double)count);
	attempt->choices = space_count_fits(space, all, attempt->size);
}

void attempt_weigh(struct attempt *attempt, const struct space *space)
{
	struct tally tally = { .attempt = attempt };

	switch (attempt->method) {
	case METHOD_FIXED:
		attempt->success = attempt_can_give(attempt, space, attempt->window.start);
		if (attempt->success > 0)
			tally_address(&tally, attempt->window.start, 1);
		break;
	case METHOD_PROBE:
		weigh_probe(&tally, space);
		break;
	case METHOD_LIST:
		weigh_list(&tally, space);
		break;
	case METHOD_OS:
		weigh_os(&tally, space);
		break;
	}
	if (!tally.decodable)
		attempt->abort = attempt->success; /* Exactly, whatever the sum rounded to. */
}

static bool grid_has(struct grid grid, uint64_t address)
{
	return address >= grid.first && (address - grid.first) % grid.stride == 0 &&
	       (address - grid.first) / grid.stride < grid.count;
}

static bool probe_can_give(const struct attempt *attempt, const struct space *space,
			   uint64_t address)
{
	struct probe probe = probe_of(attempt);
	double shares[PROBE_MAX_SLOTS];
	unsigned live = probe_live_slots(&probe, space, attempt->size, shares);

	for (unsigned nth = 0; nth < live; nth++) {
		if (grid_has(probe_slot(&probe, nth), address))
			return true;
	}
	return false;
}

static bool list_can_give(const struct attempt *attempt, const struct space *space,
			  uint64_t address)
{
	for (unsigned drawn = 0; drawn < list_draws(attempt); drawn++) {
		struct optional result = walk_list(attempt, space, drawn);

		if (result.set && result.value == address)
			return true;
	}
	return false;
}

bool attempt_can_give(const struct attempt *attempt, const struct space *space, uint64_t address)
{
	if (attempt->hindrance || !address || !fits_at(attempt, space, address))
		return false;
	switch (attempt->method) {
	case METHOD_FIXED:
		return address == attempt->window.start;
	case METHOD_PROBE:
		return probe_can_give(attempt, space, address);
	case METHOD_LIST:
		return list_can_give(attempt, space, address);
	default:
		return is_aligned(address, attempt->alignment);
	}
}

struct optional attempt_draw(const struct attempt *attempt, const struct space *space,
			     struct random *random)
{
	uint64_t size = attempt->size;

	if (attempt->method == METHOD_PROBE) {
		struct probe probe = probe_of(attempt);

		return probe_draw(&probe, space, size, random);
	}
	if (attempt->method == METHOD_LIST)
		return walk_list(attempt, space,
				 (unsigned)random_below(random, list_draws(attempt)));
	if (attempt->method == METHOD_OS) {
		struct grid points = likely_os_points(attempt, space);
		uint64_t count = space_count_fits(space, points, size);

		if (count)
			return optional_of(
				space_nth_fit(space, points, size, random_below(random, count)));
	} else if (attempt_can_give(attempt, space, attempt->window.start)) {
		return optional_of(attempt->window.start);
	}
	return (struct optional){ 0 };
}

const struct mapping *attempt_blocker(const struct attempt *attempt, const struct space *space)
{
	const struct mapping *blocker = NULL;

	if (attempt->hindrance || (attempt->method == METHOD_OS && attempt->success > 0))
		return NULL;
	if (attempt->method == METHOD_LIST) {
		for (unsigned drawn = 0; !blocker && drawn < attempt->list->count; drawn++)
			blocker = space_blocker(
				space, range_at(attempt->list->address(drawn, 0), attempt->size));
		return blocker;
	}
	if (attempt->method != METHOD_PROBE)
		return space_blocker(space, attempt->window);

	struct probe probe = probe_of(attempt);
	double shares[PROBE_MAX_SLOTS];
	unsigned live = probe_live_slots(&probe, space, attempt->size, shares);

	for (unsigned nth = 0; !blocker && nth < live; nth++) {
		struct grid slot = probe_slot(&probe, nth);

		for (uint64_t i = 0; !blocker && shares[nth] < 1 && i < slot.count; i++)
			blocker = space_blocker(
				space, range_at(slot.first + i * slot.stride, attempt->size));
	}
	return blocker;
}

const char *method_name(enum method method)
{
	static const char *const names[] = {
		[METHOD_FIXED] = "fixed",
		[METHOD_PROBE] = "probe",
		[METHOD_LIST] = "list",
		[METHOD_OS] = "os",
	};

	return names[method];
}
