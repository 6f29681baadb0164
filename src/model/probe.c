#include "model/probe.h"

/* With fewer points, the JVM shuffles the slots: each alone has too few to be random. */
enum { SHUFFLE_BELOW_POINTS = 1024 };

#define PROBE_CEILING BIT(47) /* The JVM never probes above it, whatever the kernel allows. */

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
 * hemi_split() orders the slots from the outside in, so that the middle of the window stays free.
 */
struct grid probe_slot(const struct probe *probe, unsigned nth)
{
	if (probe->shuffled)
		return slot_at(probe, (nth + 1) % probe->slots);
	return slot_at(probe, nth % 2 ? probe->slots - 1 - nth / 2 : nth / 2);
}

unsigned probe_live_slots(const struct probe *probe, const struct space *space, uint64_t size,
			  double shares[PROBE_MAX_SLOTS])
{
	unsigned certain = 0; /* Slots that are wholly free. */

	for (unsigned nth = 0; nth < probe->slots; nth++) {
		uint64_t free = space_count_fits(space, probe_slot(probe, nth), size);
		bool last = nth == probe->slots - 1;

		/*
		 * shuffle_fisher_yates() leaves no slot in place, so slot 0, which comes last here,
		 * is never first. It has its turn only if some other slot can fail.
		 */
		if (probe->shuffled && last && certain == nth)
			return nth;
		shares[nth] = (double)free / (double)probe->slot_points;
		certain += free == probe->slot_points;
		if (certain && !probe->shuffled)
			return nth + 1;
	}
	return probe->slots;
}

struct optional probe_draw(const struct probe *probe, const struct space *space, uint64_t size,
			   struct random *random)
{
	unsigned order[PROBE_MAX_SLOTS];

	/* shuffle_fisher_yates() is in fact Sattolo's: each single cycle is equally likely. */
	for (unsigned i = 0; i < probe->slots; i++) {
		unsigned other = i ? (unsigned)random_below(random, i) : 0;

		order[i] = i ? order[other] : 0;
		order[other] = i;
	}
	for (unsigned nth = 0; nth < probe->slots; nth++) {
		struct grid slot =
			probe->shuffled ? slot_at(probe, order[nth]) : probe_slot(probe, nth);
		uint64_t address = slot.first + random_below(random, slot.count) * slot.stride;

		if (space_is_free(space, range_at(address, size)))
			return optional_of(address);
	}
	return (struct optional){ 0 };
}
