/* What each collector reserves: the heap, and the tables that grow with it or with its workers. */
#include "model/budget/builder.h"

enum {
	PARALLEL_REGION_BYTES = 512 * 1024,
	PARALLEL_REGION_RECORD = 40,
	PARALLEL_BLOCK_SHARE = 512, /* Two bytes for each 128 words. */
};

#define Z_GRANULE MIB(2)
#define Z_TABLE MIB(16)
#define Z_MARK_SPACE GIB(8)
#define Z_MARK_STEP MIB(32)

static uint64_t heap_size(const struct budget_builder *builder)
{
	return builder->input->settings->heap_size;
}

/* One byte for each card. */
static uint64_t card_table(const struct budget_builder *builder)
{
	return heap_size(builder) / builder->input->launch->flags.of[FLAG_CARD_SIZE].number;
}

/* One bit for each address at which an object can start. */
static uint64_t bitmap(const struct budget_builder *builder)
{
	return heap_size(builder) / 8 / builder->input->settings->object_alignment;
}

/* TASKQUEUE_SIZE: a work-stealing queue has 128K entries, and 16K on 32-bit. */
static uint64_t queue(const struct budget_builder *builder)
{
	return target_is_64_bit(&builder->input->launch->target) ? MIB(1) : KIB(64);
}

/* With the default NewRatio, Serial and Parallel give the old generation two thirds of the heap. */
static uint64_t old_share(uint64_t table)
{
	return table / 3 * 2;
}

/* Universe::reserve_heap() */
static void add_heap(struct budget_builder *builder)
{
	const struct settings *settings = builder->input->settings;
	uint64_t end = add_saturated(settings->heap_base_min, settings->heap_size);
	bool based = settings->compressed_oops && end > settings_oop_reach(settings);

	/* With compressed oops the JVM asks for an aligned address, and needs no slack. */
	budget_add_aligned(builder, "Java heap",
			   based ? "-Xmx, aligned, and a no-access prefix"
				 : "-Xmx, aligned; by default at most half of the limit",
			   add_saturated(settings->heap_size, based ? settings->heap_alignment : 0),
			   RESERVE_FAILURE_HEAP,
			   settings->compressed_oops ? 0 : settings->heap_alignment);
}

/* WorkerThreads::initialize_workers() */
static void add_collector_threads(struct budget_builder *builder)
{
	budget_add(builder, "GC threads", "stacks of the control threads and the first workers",
		   multiply_saturated(builder->threads.first_collectors, builder->threads.vm_stack),
		   RESERVE_FAILURE_THREAD);
	budget_start_threads(builder, builder->threads.first_collectors);
}

/* CardTable::initialize() */
static void add_card_table(struct budget_builder *builder)
{
	budget_add(builder, "card table", "a byte for each card of the heap", card_table(builder),
		   RESERVE_FAILURE_CARD_TABLE);
}

/* SerialHeap::initialize() */
static void add_serial(struct budget_builder *builder)
{
	add_heap(builder);
	add_card_table(builder);
	budget_add(builder, "offset table", "a byte for each card of the old generation",
		   old_share(card_table(builder)), RESERVE_FAILURE_OFFSET_ARRAY);
}

/*
 * ParallelScavengeHeap::initialize(), ParMarkBitMap::initialize() and
 * ParallelCompactData::initialize().
 */
static void add_parallel(struct budget_builder *builder)
{
	bool ends = builder->traits->parallel_has_end_bitmap;

	add_heap(builder);
	add_card_table(builder);
	add_collector_threads(builder);
	budget_add(builder, "offset table", "a byte for each card of the old generation",
		   old_share(card_table(builder)), RESERVE_FAILURE_START_ARRAY);
	budget_add(builder, "mark bitmap",
		   ends ? "two bits for each object alignment of the heap"
			: "a bit for each object alignment of the heap",
		   bitmap(builder) << ends, RESERVE_FAILURE_PARALLEL_BITMAP);
	budget_add(builder, "compaction regions", "40 bytes for each 512K of the heap",
		   heap_size(builder) / PARALLEL_REGION_BYTES * PARALLEL_REGION_RECORD,
		   RESERVE_FAILURE_PARALLEL_SUMMARY);
	if (ends)
		budget_add(builder, "compaction blocks", "two bytes for each 1K of the heap",
			   heap_size(builder) / PARALLEL_BLOCK_SHARE,
			   RESERVE_FAILURE_PARALLEL_SUMMARY);
}

/* G1CollectedHeap::G1CollectedHeap(), G1CollectedHeap::initialize(), G1CMMarkStack::initialize() */
static void add_g1(struct budget_builder *builder)
{
	const struct budget_traits *traits = builder->traits;
	const struct threads *threads = &builder->threads;
	uint64_t queues = multiply_saturated(threads->workers, queue(builder));
	uint64_t least_stack =
		target_is_64_bit(&builder->input->launch->target) ? MIB(32) : KIB(256);

	budget_add(builder, "task queues", "one for each of ParallelGCThreads", queues,
		   RESERVE_FAILURE_MALLOC);
	add_heap(builder);
	budget_add(builder, "card tables",
		   traits->g1_card_tables == 2
			   ? "two, with the offset table; a byte for each card"
			   : "three, with the offset table; a byte for each card",
		   traits->g1_card_tables * card_table(builder), RESERVE_FAILURE_G1_TABLE);
	budget_add(builder, "mark bitmap",
		   traits->g1_bitmaps == 2
			   ? "two, each with a bit for each object alignment of the heap"
			   : "a bit for each object alignment of the heap",
		   traits->g1_bitmaps * bitmap(builder), RESERVE_FAILURE_G1_TABLE);
	add_collector_threads(builder);
	if (traits->g1_defers_mark_stack)
		return;
	budget_add(builder, "mark stack",
		   "the default MarkStackSize, or a queue for each of ConcGCThreads",
		   max_u64(least_stack,
			   multiply_saturated(threads->concurrent_workers, queue(builder))),
		   RESERVE_FAILURE_G1_MARK_STACK);
	budget_add(builder, "marking queues", "one for each of ParallelGCThreads", queues,
		   RESERVE_FAILURE_MALLOC);
}

/* ShenandoahHeap::initialize() */
static void add_shenandoah(struct budget_builder *builder)
{
	add_heap(builder);
	budget_add(builder, "task queues", "one for each of ParallelGCThreads",
		   multiply_saturated(builder->threads.workers, queue(builder)),
		   RESERVE_FAILURE_MALLOC);
	add_collector_threads(builder);
	budget_add(builder, "mark bitmap",
		   "two, each with two bits for each object alignment of the heap",
		   4 * bitmap(builder), RESERVE_FAILURE_SHENANDOAH_BITMAP);
}

/*
 * ZVirtualMemoryManager::ZVirtualMemoryManager() and ZMarkStackSpace::ZMarkStackSpace(), within
 * ZAddressSpaceLimit::heap() and ZAddressSpaceLimit::mark_stack().
 */
static void add_z(struct budget_builder *builder)
{
	uint64_t views = collector_z_views(&builder->input->launch->flags),
		 generations = views == 1 ? 2 : 1;
	uint64_t view = min_u64(multiply_saturated(heap_size(builder), Z_VIRTUAL_RATIO),
				align_up(builder->limit / 2 / views, Z_GRANULE));
	uint64_t marks = min_u64(Z_MARK_SPACE, align_up(builder->limit / 10, Z_MARK_STEP));

	budget_add(builder, "Java heap",
		   views == 1 ? "16 times -Xmx, cut to half of the limit"
			      : "three views of 16 times -Xmx, cut to half of the limit",
		   multiply_saturated(views, max_u64(view, Z_GRANULE)), RESERVE_FAILURE_Z_HEAP);
	add_collector_threads(builder);
	if (builder->traits->z_marks_in_c_heap)
		return;
	budget_add(builder, "page tables", "16M for pages, and for each generation's forwardings",
		   (1 + generations) * Z_TABLE, RESERVE_FAILURE_Z_TABLE);
	budget_add(builder, "mark stack", "for each generation 8G, cut to a tenth of the limit",
		   generations * marks, RESERVE_FAILURE_Z_MARK_STACK);
}

void budget_add_collector(struct budget_builder *builder)
{
	static const struct {
		const struct collector *collector;
		void (*add)(struct budget_builder *builder);
	} rows[] = {
		{ &collector_serial, add_serial },
		{ &collector_parallel, add_parallel },
		{ &collector_g1, add_g1 },
		{ &collector_z, add_z },
		{ &collector_shenandoah, add_shenandoah },
		{ &collector_epsilon, add_heap },
	};

	for (size_t i = 0; i < ARRAY_LENGTH(rows); i++) {
		if (rows[i].collector == builder->input->settings->collector)
			rows[i].add(builder);
	}
}

/* ParallelScavengeHeap::post_initialize() */
void budget_add_late_collector(struct budget_builder *builder)
{
	if (builder->input->settings->collector == &collector_parallel)
		budget_add(builder, "task queues", "three for each of ParallelGCThreads",
			   multiply_saturated(builder->threads.workers, 3 * queue(builder)),
			   RESERVE_FAILURE_MALLOC);
}

/* ZAddressSpaceLimit::heap(): every view of the heap has to fit into half of the limit. */
uint64_t budget_collector_least_limit(const struct budget_input *input)
{
	if (input->settings->collector != &collector_z)
		return 0;
	return multiply_saturated(input->settings->heap_size,
				  2 * collector_z_views(&input->launch->flags));
}
