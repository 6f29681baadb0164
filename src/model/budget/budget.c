/* The order of a start's reservations, and those that are the same with every collector. */
#include <assert.h>

#include "model/budget/builder.h"

enum { CODE_SEGMENT_BYTES = 128, ROOT_CHUNKS_PER_NODE = 4 };

#define ROOT_CHUNK MIB(16)

void budget_add_aligned(struct budget_builder *builder, const char *name, const char *rule,
			uint64_t size, enum reserve_failure failure, uint64_t slack)
{
	struct budget *budget = builder->budget;

	if (!size)
		return;
	assert(budget->count < MAX_BUDGET_ITEMS);
	size = align_up(size, builder->input->launch->machine.page_size);
	budget->items[budget->count++] =
		(struct budget_item){ name, rule, size, failure, slack, builder->stage };
	budget->kept = add_saturated(budget->kept, size);
	budget->total = max_u64(budget->total, add_saturated(budget->kept, slack));
}

void budget_add(struct budget_builder *builder, const char *name, const char *rule, uint64_t size,
		enum reserve_failure failure)
{
	budget_add_aligned(builder, name, rule, size, failure, 0);
}

void budget_start_threads(struct budget_builder *builder, uint64_t count)
{
	if (count)
		builder->budget->items[builder->budget->count - 1].threads = count;
}

/*
 * Before the heap: the launcher's CallJavaMainInNewThread(), ClassLoader::lookup_vm_options() for
 * lib/modules, and CodeHeap::reserve().
 */
static void add_program(struct budget_builder *builder)
{
	const struct budget_input *input = builder->input;
	struct optional image = input->budget_env.module_image;
	uint64_t code_cache = budget_code_cache_reservation(input->launch);

	budget_add(builder, "libraries", "launcher, libjvm and C libraries of a usual build",
		   builder->traits->libraries, RESERVE_FAILURE_LOADER);
	budget_add(builder, "main thread", "one stack of -Xss", builder->threads.java_stack,
		   RESERVE_FAILURE_SILENT_CRASH);
	budget_start_threads(builder, 1);
	if (target_is_64_bit(&input->launch->target))
		budget_add(builder, "module image",
			   image.set ? "lib/modules, mapped whole"
				     : "lib/modules of a full JDK, mapped whole",
			   optional_or(image, builder->traits->module_image),
			   RESERVE_FAILURE_SILENT_CRASH);
	else
		budget_add(builder, "module image", "on 32-bit, only the index of lib/modules",
			   KIB(1536), RESERVE_FAILURE_SILENT_CRASH);
	budget_add(builder, "code cache", "ReservedCodeCacheSize, and 1/128 of it for segment maps",
		   add_saturated(code_cache, code_cache / CODE_SEGMENT_BYTES),
		   RESERVE_FAILURE_CODE_CACHE);
}

/* Metaspace::global_initialize() */
static void add_klass_range(struct budget_builder *builder)
{
	const struct budget_input *input = builder->input;

	budget_add_aligned(builder, "CDS archive",
			   "its mapped size, and any gap up to the class space",
			   input->archive_size, RESERVE_FAILURE_CLASS_SPACE, input->klass_slack);
	budget_add_aligned(
		builder, "class space", "CompressedClassSpaceSize, at most 80% of MaxMetaspaceSize",
		input->class_space_size, RESERVE_FAILURE_CLASS_SPACE, input->klass_slack);
}

/*
 * Whether the kernel's next address lies right below an arena, and so is aligned like one. The
 * Klass range goes elsewhere, and a little can go into the gaps between arenas.
 */
static bool follows_arena(const struct budget_builder *builder)
{
	const struct budget *budget = builder->budget;
	uint64_t between = 0;

	for (size_t i = budget->count; i-- && !budget->items[i].threads;) {
		if (budget->items[i].stage != STAGE_KLASS_RANGE)
			between = add_saturated(between, budget->items[i].size);
	}
	return between < arena_size(builder->input) / 4 * 3;
}

/* VirtualSpaceList::create_new_node(), and the threads that Threads::create_vm() starts. */
static void add_runtime(struct budget_builder *builder)
{
	const struct budget_input *input = builder->input;
	const struct target *target = &input->launch->target;
	const struct threads *threads = &builder->threads;
	uint64_t stacks = builder->traits->service_threads * threads->java_stack +
			  VM_THREADS * threads->vm_stack +
			  threads->first_compilers * threads->compiler_stack;
	uint64_t count = builder->traits->service_threads + VM_THREADS + threads->first_compilers;
	/* Short of room to align an arena, a thread gets one at once only at such an address. */
	bool early = builder->traits->starts_watcher_early && follows_arena(builder);

	budget_add_aligned(builder, "metaspace", "the first node, for all metadata but Klasses",
			   ROOT_CHUNK * (target_is_64_bit(target) ? ROOT_CHUNKS_PER_NODE : 1),
			   RESERVE_FAILURE_METASPACE, target_traits(target)->reserve_alignment);
	budget_start_threads(builder, early);
	budget_add(builder, "C heap", "the first malloc arena, as measured at start",
		   input->archive_size ? MIB(4) : MIB(7), RESERVE_FAILURE_MALLOC);
	struct budget_item *c_heap = &builder->budget->items[builder->budget->count - 1];

	c_heap->in_arena = c_heap->size - MIB(2);
	budget_add(builder, "JVM threads", "stacks of the VM, service and first compiler threads",
		   stacks, RESERVE_FAILURE_THREAD);
	budget_start_threads(builder, count - early);
}

/* In the order of Threads::create_vm() and the init_globals() that it calls. */
static void itemise(const struct budget_input *input, uint64_t limit, struct budget *budget)
{
	struct budget_builder builder = {
		input, budget_traits(&input->launch->target), budget_threads(input), limit, budget,
	};

	budget->count = budget->kept = budget->total = 0;
	add_program(&builder);
	budget_add_collector(&builder);
	builder.stage = STAGE_KLASS_RANGE;
	add_klass_range(&builder);
	builder.stage = STAGE_AFTER_KLASS_RANGE;
	budget_add_late_collector(&builder);
	add_runtime(&builder);
}

/* The least limit that leaves `spare`, and in `budget` the items under it. */
static uint64_t limit_leaving(const struct budget_input *input, uint64_t spare,
			      struct budget *budget)
{
	uint64_t limit = budget_collector_least_limit(input);

	/* ZGC takes a share of the limit, so raising that raises the need, though by less. */
	for (;;) {
		itemise(input, limit, budget);
		if (add_saturated(budget->total, spare) <= limit)
			return limit;
		limit = add_saturated(budget->total, spare);
	}
}

uint64_t budget_floor_with_growth(const struct budget_input *input)
{
	struct budget budget;

	return limit_leaving(input, budget_growth(input).total, &budget);
}

void budget_floor(const struct budget_input *input, struct budget *budget)
{
	uint64_t limit = limit_leaving(input, 0, budget);
	struct budget_item rest = {
		"alignment peak", "what aligning a reservation takes for a moment, beyond the rest",
		budget->total - budget->kept
	};

	if (limit > budget->total)
		rest = (struct budget_item){
			"headroom", "unused, but ZGC wants its heap within half of the limit",
			limit - budget->kept
		};
	if (!rest.size)
		return;
	assert(budget->count < MAX_BUDGET_ITEMS);
	budget->items[budget->count++] = rest;
	budget->total = budget->kept += rest.size;
}

/* The arenas of all the threads that start with the JVM. */
static uint64_t first_arenas(const struct budget_input *input)
{
	struct budget budget;
	uint64_t threads = 0;

	itemise(input, UINT64_MAX, &budget);
	for (size_t i = 0; i < budget.count; i++)
		threads += budget.items[i].threads;
	return min_u64(threads, arena_limit(input)) * arena_size(input);
}

/* As limit_leaving(), for a JVM that sizes its heap by the limit. */
static uint64_t limit_with_heap(const struct budget_input *input, uint64_t spare)
{
	struct launch launch = *input->launch;
	struct settings settings;
	struct budget_input limited = *input;
	struct budget budget;

	limited.launch = &launch;
	limited.settings = &settings;
	for (uint64_t limit = budget_traits(&launch.target)->libraries;;) {
		CLEANUP(messages_deinit) struct messages unheard = { 0 };

		launch.machine.address_limit = optional_of(limit);
		ergonomics_apply(&launch, &settings, &unheard);
		uint64_t need = limit_leaving(&limited, spare, &budget);

		if (need <= limit)
			return limit;
		limit = need;
	}
}

uint64_t budget_least_limit(const struct budget_input *input)
{
	return limit_with_heap(input, 0);
}

uint64_t budget_needed_limit(const struct budget_input *input)
{
	return limit_with_heap(input, first_arenas(input));
}

/*
 * arena_get2() in glibc: a thread's first malloc() reserves an arena if there is room, and does
 * without if there is none. So an arena is never denied, but may leave too little for what follows.
 */
static void take_arenas(const struct budget_input *input, const struct budget_item *item,
			uint64_t limit, struct shortfall *so_far)
{
	uint64_t arena = arena_size(input);
	uint64_t stack =
		item->reserve_failure == RESERVE_FAILURE_THREAD ? item->size / item->threads : 0;
	uint64_t wanted = min_u64(item->threads, arena_limit(input) - so_far->arenas / arena);
	uint64_t taken = min_u64(wanted, (limit - so_far->reserved) / add_saturated(stack, arena));

	so_far->arenas += taken * arena;
	so_far->reserved += taken * arena;
}

struct shortfall budget_shortfall(const struct budget_input *input, uint64_t limit)
{
	struct shortfall shortfall = { 0 };
	struct budget budget;

	itemise(input, limit, &budget);
	for (size_t i = 0; i < budget.count; i++) {
		struct budget_item *item = &budget.items[i];
		bool starved = item->reserve_failure == RESERVE_FAILURE_Z_HEAP &&
			       limit < budget_collector_least_limit(input);

		item->size -= shortfall.arenas ? item->in_arena : 0;
		if (item->threads)
			take_arenas(input, item, limit, &shortfall);
		if (starved ||
		    add_saturated(item->size, item->slack) > limit - shortfall.reserved) {
			shortfall.item = *item;
			break;
		}
		shortfall.reserved += item->size;
	}
	return shortfall;
}

struct optional budget_spare(const struct budget_input *input, uint64_t limit)
{
	struct budget budget;

	itemise(input, limit, &budget);
	if (limit < max_u64(budget.total, budget_collector_least_limit(input)))
		return (struct optional){ 0 };
	return optional_of(limit - budget.total);
}

/*
 * Committed class space over loaded classes, with the 25,000 classes of the JDK loaded: 719 bytes
 * on 17 and 729 on 25. Compact headers align each Klass to 1K, which makes it 1128.
 */
uint64_t budget_bytes_per_class(const struct settings *settings)
{
	return settings->compact_headers ? 1130 : 730;
}
