#include "model/heap_alignment.h"

#include <string.h>

/* G1HeapRegionBounds: target_number() and max_ergonomics_size(). */
enum { G1_TARGET_REGIONS = 2048 };
#define G1_LARGEST_CHOSEN_REGION MIB(32)

/* CardTable::ct_max_alignment_constraint(): what one page of cards spans. */
static uint64_t card_page_span(const struct launch *launch)
{
	return launch->machine.page_size * launch->flags.of[FLAG_CARD_SIZE].number;
}

/* G1HeapRegion::setup_heap_region_size() */
static uint64_t g1_region_size(const struct launch *launch, uint64_t heap_size)
{
	uint64_t size = launch->flags.of[FLAG_G1_REGION_SIZE].number
				?: min_u64(heap_size / G1_TARGET_REGIONS, G1_LARGEST_CHOSEN_REGION);

	return BIT(log2_ceil(max_u64(size, collector_g1.least_region)));
}

/*
 * ShenandoahHeapRegion::setup_sizes(): whole large pages if that leaves enough regions. It rounds
 * up to those before it rounds down to a power of two, which can double the result.
 */
static uint64_t shenandoah_region_size(const struct launch *launch, const struct settings *settings,
				       uint64_t heap_size)
{
	const struct flag *of = launch->flags.of;
	uint64_t page = settings->large_pages.size ?: launch->machine.page_size;
	uint64_t heap = align_up(heap_size, heap_size_unit(launch, settings));
	uint64_t size = clamp_u64(heap / (of[FLAG_SHENANDOAH_TARGET_REGIONS].number ?: 1),
				  of[FLAG_SHENANDOAH_LEAST_REGION].number,
				  of[FLAG_SHENANDOAH_MOST_REGION].number);

	size = (of[FLAG_SHENANDOAH_REGION_SIZE].number ?: size) ?: 1;
	if (align_up(heap, page) / align_up(size, page) < LEAST_SHENANDOAH_REGIONS)
		page = launch->machine.page_size;
	return BIT(log2_floor(align_up(size, page)));
}

/* GCArguments::compute_heap_alignment(), and its like in EpsilonArguments and ZArguments. */
static uint64_t page_alignment(const struct launch *launch, const struct settings *settings)
{
	const struct collector *collector = settings->collector;
	uint64_t unit = collector->has_card_table
				? card_page_span(launch)
				: system_granularity(launch->target.system, &launch->machine);

	return collector->fixed_alignment ?: max_u64(unit, settings->large_pages.size);
}

/* ParallelArguments::initialize_alignments(): the largest page of which each of four spaces gets
 * one. */
static uint64_t parallel_page_size(const struct large_pages *pages, uint64_t heap_size)
{
	uint64_t page = pages->size;

	while (page && (!(page & pages->sizes) || page > heap_size / 4))
		page /= 2;
	return page;
}

/* G1Arguments::initialize_alignments(), and its like for each collector. */
uint64_t heap_alignment(const struct launch *launch, const struct settings *settings,
			uint64_t heap_size)
{
	uint64_t region = 0;

	if (settings->collector == &collector_parallel &&
	    target_traits(&launch->target)->parallel_fits_page_to_heap)
		return max_u64(card_page_span(launch),
			       parallel_page_size(&settings->large_pages, heap_size));
	if (settings->collector == &collector_g1)
		region = g1_region_size(launch, heap_size);
	if (settings->collector == &collector_shenandoah)
		region = shenandoah_region_size(launch, settings, heap_size);
	return max_u64(page_alignment(launch, settings), region);
}

/*
 * ShenandoahHeapRegion::setup_sizes(): the generational mode has cards too. They round the heap's
 * size, but not its address.
 */
uint64_t heap_size_unit(const struct launch *launch, const struct settings *settings)
{
	bool cards = settings->collector == &collector_shenandoah &&
		     !strcmp(launch->flags.of[FLAG_SHENANDOAH_MODE].text ?: "", "generational");

	return cards ? card_page_span(launch) : 1;
}

/* G1Arguments::conservative_max_heap_alignment(), and Shenandoah's: the largest region. */
static uint64_t largest_region(const struct launch *launch, const struct collector *collector)
{
	const struct release_traits *traits = target_traits(&launch->target);
	const struct flag *of = launch->flags.of;

	if (collector == &collector_shenandoah)
		return of[FLAG_SHENANDOAH_MOST_REGION].number << traits->shenandoah_alignment_64m;
	if (collector != &collector_g1)
		return 0;
	return traits->g1_default_alignment_32m && !of[FLAG_G1_REGION_SIZE].given
		       ? G1_LARGEST_CHOSEN_REGION
		       : flag_rule_by_id(&launch->target, FLAG_G1_REGION_SIZE)->most;
}

/* Arguments::set_conservative_max_heap_alignment() */
uint64_t heap_conservative_alignment(const struct launch *launch, const struct settings *settings)
{
	uint64_t alignment = max_u64(page_alignment(launch, settings),
				     largest_region(launch, settings->collector));

	if (target_traits(&launch->target)->card_alignment_for_every_gc)
		alignment = max_u64(alignment, card_page_span(launch));
	return max_u64(alignment, settings->large_pages.largest);
}
