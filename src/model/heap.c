#include "model/heap.h"

struct search {
	const struct launch *launch;
	const struct settings *settings;
	const struct cds *cds;
	const struct space *space;
	uint64_t alignment;
	uint64_t lowest; /* HeapBaseMinAddress, aligned. */
	struct heap *heap;
};

/*
 * HeapReserver::Instance::try_reserve_memory(), establish_noaccess_prefix(): a heap that ends
 * beyond the reach of base 0 needs a base, and a no-access prefix there so that null faults.
 */
static bool try_address(const struct search *search, uint64_t address)
{
	struct heap *heap = search->heap;
	uint64_t reach = settings_oop_reach(search->settings);
	uint64_t end = add_saturated(address, heap->size);
	uint64_t prefix = end > reach || search->cds->wants_based_heap ? search->alignment : 0;

	if (!address || search->launch->machine.ignores_hints ||
	    !space_is_free(search->space, range_at(address, prefix + heap->size)))
		return false;
	heap->address = optional_of(address + prefix);
	heap->prefix = prefix;
	if (prefix)
		heap->mode = is_aligned(address, reach) ? OOPS_DISJOINT_BASE : OOPS_BASED;
	else
		heap->mode = end <= GIB(4) ? OOPS_32_BIT : OOPS_ZERO_BASED;
	return true;
}

/*
 * HeapReserver::Instance::try_reserve_range(): up to HeapSearchSteps evenly spaced addresses, from
 * the highest at which the heap ends by `limit` down towards `low`.
 */
static bool try_range(const struct search *search, uint64_t low, uint64_t limit)
{
	uint64_t alignment = search->alignment;

	if (add_saturated(search->lowest, search->heap->size) > limit)
		return false;
	uint64_t high = align_down(limit - search->heap->size, alignment);

	low = align_up(low, alignment);
	if (high < low)
		return false;
	uint64_t span = high - low;
	uint64_t steps = min_u64(search->launch->flags.of[FLAG_HEAP_SEARCH_STEPS].number,
				 span / alignment + 1);

	if (steps <= 1)
		return try_address(search, high);
	uint64_t stride = target_traits(&search->launch->target)->heap_search_reaches_lowest
				  ? align_down(span / (steps - 1), alignment)
				  : align_up(span / steps, alignment);

	for (uint64_t descent = 0; descent <= span; descent += stride) {
		if (try_address(search, high - descent))
			return true;
	}
	return false;
}

/*
 * get_attach_addresses_for_disjoint_mode(): a base that shares no bit with a shifted oop can be
 * or-ed in.
 */
static bool try_disjoint_bases(const struct search *search)
{
	static const uint64_t bases[] = {
		GIB(64), GIB(96),     GIB(128), GIB(256), GIB(320), BIT(51),
		BIT(52), 3 * BIT(51), BIT(53),	BIT(55),  BIT(56),
	};
	uint64_t tries = search->launch->flags.of[FLAG_HEAP_SEARCH_STEPS].number;

	for (size_t i = 0; i < ARRAY_LENGTH(bases) && tries; i++) {
		uint64_t reach = settings_oop_reach(search->settings);

		if (bases[i] < max_u64(search->settings->heap_base_min, reach))
			continue;
		/* One that is not disjoint uses up a try, and is kept only if it was the last. */
		if ((!--tries || is_aligned(bases[i], reach)) && try_address(search, bases[i]))
			return true;
	}
	return false;
}

/* ReservedHeapSpace::initialize_compressed_heap(): where a zero-based heap has to end. */
static uint64_t zero_based_limit(const struct search *search)
{
	const struct settings *settings = search->settings;
	uint64_t reach = settings_oop_reach(settings);
	uint64_t room = align_up(settings->class_space_size, search->alignment);

	if (target_traits(&search->launch->target)->heap_leaves_room_for_class_space &&
	    !search->cds->expected && reach == GIB(32) &&
	    add_saturated(search->lowest, settings->heap_size + room) <= reach)
		return reach - room;
	return reach;
}

/*
 * HeapReserver::Instance::reserve_compressed_oops_heap(): HeapBaseMinAddress if it was given, then
 * unscaled, zero-based and disjoint. AOTCompatibleOopCompression leaves out the two modes without a
 * base.
 */
static bool try_preferred_addresses(const struct search *search)
{
	uint64_t above_unscaled = subtract_saturated(GIB(4), search->heap->size);

	if (search->cds->wants_based_heap)
		return try_address(search, search->lowest) || try_disjoint_bases(search);
	return (search->launch->flags.of[FLAG_HEAP_BASE_MIN].given &&
		try_address(search, search->lowest)) ||
	       try_range(search, search->lowest, GIB(4)) ||
	       try_range(search, max_u64(search->lowest, above_unscaled),
			 zero_based_limit(search)) ||
	       try_disjoint_bases(search);
}

/* HeapReserver::Instance::reserve_heap(): if no preferred address is free, the OS chooses. */
void heap_place(const struct launch *launch, const struct settings *settings, const struct cds *cds,
		struct space *space, struct heap *heap)
{
	uint64_t alignment =
		max_u64(settings->heap_alignment, launch->target.system->attach_alignment);
	uint64_t lowest = max_u64(settings->heap_base_min,
				  target_traits(&launch->target)->heap_base_never_zero);
	struct search search = {
		launch, settings, cds, space, alignment, align_up(lowest, alignment), heap,
	};

	*heap = (struct heap){ .reserved = true, .size = settings->heap_size };
	if (settings->compressed_oops && try_preferred_addresses(&search)) {
		space_occupy(space, heap_reservation(heap), "Java heap");
		return;
	}
	if (settings->compressed_oops) {
		/* In a narrow address space, base 0 may reach wherever the OS puts it. */
		heap->mode =
			space->end > settings_oop_reach(settings) ? OOPS_BASED : OOPS_ZERO_BASED;
		heap->prefix = alignment;
	}
	uint64_t size = heap->prefix + heap->size;
	struct grid anywhere = grid_within((struct range){ 1, space->end }, size, alignment);

	heap->reserved = space_count_fits(space, anywhere, size) > 0;
}

const char *oop_mode_name(enum oop_mode mode)
{
	static const char *const names[] = {
		[OOPS_32_BIT] = "32-bit",
		[OOPS_ZERO_BASED] = "Zero based",
		[OOPS_DISJOINT_BASE] = "Non-zero disjoint base",
		[OOPS_BASED] = "Non-zero based",
	};

	return names[mode];
}

struct range heap_reservation(const struct heap *heap)
{
	if (!heap->address.set)
		return (struct range){ 0 };
	return range_at(heap->address.value - heap->prefix, heap->prefix + heap->size);
}
