#include "model/attempt.h"

#include <stdlib.h>

#include "base/alloc.h"

enum {
	PROBE_MAX_SLOTS = 32,
	/* With fewer points, the JVM shuffles the slots: each alone has too few to be random. */
	SHUFFLE_BELOW_POINTS = 1024,
	/* Linux randomises the top of its search over about this part of the address space. */
	MMAP_SPREAD = 128,
	/* Where no address aborts, so many of a slot stand for the decoding of all. */
	SAMPLES = 8,
};

#define PROBE_CEILING BIT(47) /* The JVM never probes above it, whatever the kernel allows. */

/* os::attempt_reserve_memory_between(): its attach points, and how many of them it tries. */
struct probe probe_of(const struct attempt *attempt)
{
	const struct shape *shape = attempt->shape;
	struct range usable = { shape->machine.lowest_address, PROBE_CEILING };
	uint64_t stride = max_u64(attempt->alignment, shape->target.system->attach_alignment);
	struct probe probe = {
		.points = grid_within(range_intersect(attempt->window, usable), attempt->size,
				      stride),
	};

	if (probe.points.count >= PROBE_LEAST_POINTS) {
		probe.slots = (unsigned)min_u64(probe.points.count, PROBE_MAX_SLOTS);
		probe.slot_points = probe.points.count / probe.slots;
		probe.shuffled = probe.points.count < SHUFFLE_BELOW_POINTS;
	}
	return probe;
}

static struct grid slot_at(const struct probe *probe, unsigned index)
{
	return (struct grid){
		.first = probe->points.first + index * probe->slot_points * probe->points.stride,
		.stride = probe->points.stride,
		.count = probe->slot_points,
	};
}

/*
 * The slot that is visited `nth`; if they are shuffled, in some order that can occur. Otherwise
 * hemi_split() orders them from the outside in, so that the middle of the window stays free.
 */
static struct grid probe_slot(const struct probe *probe, unsigned nth)
{
	if (probe->shuffled)
		return slot_at(probe, (nth + 1) % probe->slots);
	return slot_at(probe, nth % 2 ? probe->slots - 1 - nth / 2 : nth / 2);
}

/* The slots of a probe that can have their turn, in order. */
struct live_slots {
	unsigned count;
	struct grid points[PROBE_MAX_SLOTS];
	double free_share[PROBE_MAX_SLOTS];
};

static struct live_slots live_slots(const struct attempt *attempt, const struct space *space)
{
	struct probe probe = probe_of(attempt);
	struct live_slots live = { 0 };
	unsigned certain = 0; /* Slots that are wholly free. */

	for (unsigned nth = 0; nth < probe.slots && (probe.shuffled || !certain); nth++) {
		struct grid slot = probe_slot(&probe, nth);
		uint64_t free = space_count_fits(space, slot, attempt->size);

		/*
		 * shuffle_fisher_yates() leaves no slot in place, so slot 0, which comes last here,
		 * is never first. It has its turn only if some other slot can fail.
		 */
		if (probe.shuffled && nth == probe.slots - 1 && certain == nth)
			break;
		live.points[live.count] = slot;
		live.free_share[live.count++] = (double)free / (double)slot.count;
		certain += free == slot.count;
	}
	return live;
}

static bool fits_at(const struct attempt *attempt, const struct space *space, uint64_t address)
{
	return space_is_free(space, range_at(address, attempt->size));
}

/* Sums up the addresses that an attempt can give. */
struct tally {
	struct attempt *attempt;
	struct layout layout; /* At the address that was looked at last. */
	bool any_decodable;
};

/*
 * `address` stands for `count` addresses of that chance each. False if the JVM aborts there. That
 * is CompressedKlassPointers::check_klass_decode_mode(); the sums are our own.
 */
static bool tally_sample(struct tally *tally, uint64_t address, double chance, double count)
{
	struct attempt *attempt = tally->attempt;
	const struct layout *layout = &tally->layout;

	if (attempt->shape->class_space_size)
		layout_move(&tally->layout, address);
	if (!attempt->example || (!layout->aborts && !tally->any_decodable))
		attempt->example = address;
	if (layout->aborts) {
		attempt->abort_example = attempt->abort_example ?: address;
		return false;
	}
	tally->any_decodable = true;
	attempt->decode_cost +=
		count * chance * (layout->decoder.count + 0.5 * layout->decoder.long_immediate);
	if (layout->encoding.base)
		attempt->information -= count * chance * log2_real(chance);
	else
		attempt->zero_base += count * chance;
	return true;
}

static void tally_address(struct tally *tally, uint64_t address, double chance)
{
	tally->attempt->choices++;
	if (!tally_sample(tally, address, chance, 1))
		tally->attempt->abort += chance;
}

/* The points of `grid` from `address` on. */
static struct grid grid_from(struct grid grid, uint64_t address)
{
	uint64_t passed = min_u64((address - grid.first - 1) / grid.stride + 1, grid.count);

	return (struct grid){ grid.first + passed * grid.stride, grid.stride, grid.count - passed };
}

/* Every free point of `grid`, each with the same chance. Those that abort are counted exactly. */
static void tally_grid(struct tally *tally, const struct space *space, struct grid grid,
		       double each)
{
	struct attempt *attempt = tally->attempt;
	const struct cpu *cpu = attempt->shape->target.cpu;
	uint64_t size = attempt->size, count = space_count_fits(space, grid, size);
	uint64_t samples = min_u64(count, SAMPLES), aborting = count;

	attempt->choices += count;
	if (!cpu->next_decodable || target_is_zero(&attempt->shape->target) ||
	    !attempt->shape->class_space_size) {
		for (uint64_t n = 0; n < samples; n++)
			tally_sample(tally, space_nth_fit(space, grid, size, count / samples * n),
				     each, (double)count / (double)samples);
		return;
	}
	for (uint64_t address; (address = space_first_fit(space, grid, size));) {
		bool decodable = tally_sample(tally, address, each, 1);

		aborting -= decodable;
		grid = grid_from(grid, decodable ? address + 1 : cpu->next_decodable(address + 1));
	}
	attempt->abort += (double)aborting * each;
}

/*
 * os::attempt_reserve_memory_between(). The chance of success does not depend on the order of the
 * slots. If they are shuffled, every free point is taken to be as likely as any other, which is
 * exact unless some slot is free only in part.
 */
static void weigh_probe(struct tally *tally, const struct space *space)
{
	struct attempt *attempt = tally->attempt;
	struct probe probe = probe_of(attempt);
	struct live_slots live = live_slots(attempt, space);
	double missed = 1, free_slots = 0;

	if (!probe.slots)
		attempt->skipped = probe.points.count ? SKIPPED_FEW_POINTS : SKIPPED_NO_ROOM;
	for (unsigned nth = 0; nth < live.count; nth++) {
		missed *= 1 - live.free_share[nth];
		free_slots += live.free_share[nth];
	}
	attempt->success = 1 - missed;
	missed = 1;
	for (unsigned nth = 0; attempt->success > 0 && nth < live.count; nth++) {
		double turn = probe.shuffled ? attempt->success / free_slots : missed;

		tally_grid(tally, space, live.points[nth], turn / (double)probe.slot_points);
		missed *= 1 - live.free_share[nth];
	}
}

static uint64_t list_address(const struct address_list *list, unsigned drawn, unsigned nth)
{
	return list_entry(list, (drawn + list_offset(list, nth)) % list->count);
}

/*
 * reserve_at_eor_compatible_address(), and in JDK 17 and 21
 * Metaspace::reserve_address_space_for_compressed_classes(): the first free entry from `drawn` on.
 */
static struct optional walk_list(const struct attempt *attempt, const struct space *space,
				 unsigned drawn)
{
	for (unsigned nth = 0; nth < attempt->list->tries; nth++) {
		uint64_t address = list_address(attempt->list, drawn, nth);

		if (fits_at(attempt, space, address))
			return optional_of(address);
	}
	return (struct optional){ 0 };
}

/* How many entries can come first. A dump must be repeatable, and so begins at the first. */
static unsigned list_draws(const struct attempt *attempt)
{
	const struct shape *shape = attempt->shape;

	return attempt->list->fixed_start ||
			       (shape->dumping && target_traits(&shape->target)->dump_fixes_base)
		       ? 1
		       : attempt->list->count;
}

static void weigh_list(struct tally *tally, const struct space *space)
{
	struct attempt *attempt = tally->attempt;
	unsigned draws = list_draws(attempt), hits = 0;
	struct range results[draws];

	for (unsigned drawn = 0; drawn < draws; drawn++) {
		struct optional result = walk_list(attempt, space, drawn);

		if (result.set)
			results[hits++].start = result.value;
	}
	attempt->success = (double)hits / draws;
	qsort(results, hits, sizeof(*results), range_order);
	for (unsigned first = 0, end = 0; first < hits; first = end) {
		while (end < hits && results[end].start == results[first].start)
			end++;
		tally_address(tally, results[first].start, (double)(end - first) / draws);
	}
}

uint64_t *attempt_list_addresses(const struct attempt *attempt, size_t *count)
{
	const struct address_list *list = attempt->list;
	uint64_t *addresses = xcalloc(list->count, sizeof(*addresses));
	bool from_any = list_draws(attempt) == list->count;

	for (unsigned i = 0; i < (from_any ? list->count : list->tries); i++) {
		unsigned index = from_any ? i : list_offset(list, i) % list->count;

		addresses[index] = list_entry(list, index);
	}
	*count = 0;
	for (unsigned i = 0; i < list->count; i++) {
		if (addresses[i])
			addresses[(*count)++] = addresses[i];
	}
	return addresses;
}

unsigned attempt_tries(const struct attempt *attempt)
{
	if (attempt->method == METHOD_PROBE)
		return probe_of(attempt).slots;
	return attempt->list ? attempt->list->tries : attempt->skipped != SKIPPED_REFUSED_ADDRESS;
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
	struct tally tally = { .attempt = attempt, .layout.shape = *attempt->shape };

	if (attempt->skipped)
		return;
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
	if (!tally.any_decodable)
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
	struct live_slots live = live_slots(attempt, space);

	for (unsigned nth = 0; nth < live.count; nth++) {
		if (grid_has(live.points[nth], address))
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
	if (attempt->skipped || !address || !fits_at(attempt, space, address))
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

static struct optional probe_draw(const struct attempt *attempt, const struct space *space,
				  struct random *random)
{
	struct probe probe = probe_of(attempt);
	unsigned order[PROBE_MAX_SLOTS];

	/* shuffle_fisher_yates() is in fact Sattolo's: each single cycle is equally likely. */
	for (unsigned i = 0; i < probe.slots; i++) {
		unsigned other = i ? (unsigned)random_below(random, i) : 0;

		order[i] = i ? order[other] : 0;
		order[other] = i;
	}
	for (unsigned nth = 0; nth < probe.slots; nth++) {
		struct grid slot =
			probe.shuffled ? slot_at(&probe, order[nth]) : probe_slot(&probe, nth);
		uint64_t address = slot.first + random_below(random, slot.count) * slot.stride;

		if (fits_at(attempt, space, address))
			return optional_of(address);
	}
	return (struct optional){ 0 };
}

struct optional attempt_draw(const struct attempt *attempt, const struct space *space,
			     struct random *random)
{
	uint64_t size = attempt->size;

	if (attempt->skipped)
		return (struct optional){ 0 };
	if (attempt->method == METHOD_PROBE)
		return probe_draw(attempt, space, random);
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

	if (attempt->skipped || (attempt->method == METHOD_OS && attempt->success > 0))
		return NULL;
	if (attempt->method == METHOD_LIST) {
		for (unsigned drawn = 0; !blocker && drawn < list_draws(attempt); drawn++)
			blocker =
				space_blocker(space, range_at(list_address(attempt->list, drawn, 0),
							      attempt->size));
		return blocker;
	}
	if (attempt->method != METHOD_PROBE)
		return space_blocker(space, attempt->window);

	struct live_slots live = live_slots(attempt, space);

	for (unsigned nth = 0; !blocker && nth < live.count; nth++) {
		struct grid slot = live.points[nth];

		for (uint64_t i = 0; !blocker && live.free_share[nth] < 1 && i < slot.count; i++)
			blocker = space_blocker(
				space, range_at(slot.first + i * slot.stride, attempt->size));
	}
	return blocker;
}

const char *const method_names[] = {
	[METHOD_FIXED] = "fixed",
	[METHOD_PROBE] = "probe",
	[METHOD_LIST] = "list",
	[METHOD_OS] = "os",
};
