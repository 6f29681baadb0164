#include "model/start.h"

#include <assert.h>
#include <inttypes.h>

#include "base/alloc.h"
#include "cpu/strategies.h"
#include "model/options/bounds.h"
#include "model/options/constraints.h"

enum relocation_mode {
	RELOCATE_IF_TAKEN,
	RELOCATE_ALWAYS,
	RELOCATE_NEVER,
};

static void init_space(struct start *start, const struct space *obstacles)
{
	const struct machine *machine = &start->launch.machine;
	uint64_t end = machine->va_bits < 64 ? BIT(machine->va_bits) : UINT64_MAX;

	space_init_from(&start->space, obstacles, end);
	if (start->launch.target.system->low_memory_unmappable)
		space_occupy(&start->space, (struct range){ 0, machine->lowest_address },
			     "page zero");
}

static void check_z_addresses(struct start *start)
{
	const struct launch *launch = &start->launch;
	uint64_t most = collector_z_largest_heap(&launch->machine);

	/* ZGlobalsPointers::initialize() */
	if (start->settings.heap_size > most)
		messages_add(&start->messages, MESSAGE_NO_HEAP, NULL,
			     "Java heap too large (max supported heap size is %" PRIu64 "G)",
			     most / GIB(1));
	/* ZVirtualMemoryReserver::pd_reserve() takes no address but the one that it asks for. */
	if (launch->machine.ignores_hints) {
		AUTO_FREE char *text = reserve_failure_text(
			&(struct budget_input){ .launch = launch, .settings = &start->settings },
			&(struct budget_item){ .reserve_failure = RESERVE_FAILURE_Z_HEAP });

		messages_add(&start->messages, MESSAGE_NO_HEAP,
			     "use another collector: ZGC needs a kernel that honours hints", "%s",
			     text);
	}
}

static void reserve_heap(struct start *start)
{
	const struct launch *launch = &start->launch;

	heap_place(launch, &start->settings, &start->cds, &start->space, &start->heap);
	if (start->settings.collector == &collector_z)
		check_z_addresses(start);
	if (start->heap.reserved)
		return;
	AUTO_FREE char *text = heap_failure_text(&launch->target, start->heap.size);

	messages_add(&start->messages, MESSAGE_NO_HEAP, NULL, "%s", text);
}

/*
 * Arguments::apply_ergo() and universe_init(): all that precedes the Klass reservation, in the
 * JVM's order, since it exits at the first fault.
 */
static void prepare(struct start *start, const struct start_input *input)
{
	const struct launch *launch = &start->launch;
	struct messages *messages = &start->messages;
	/* CDSConfig::check_aotmode_create() */
	bool loads_agents = input->files.run && dump_of(launch).kind != DUMP_CACHE;

	cds_config_init(launch, &start->cds.config, messages);
	bounds_check_code_cache(launch, messages);
	ergonomics_apply(launch, &start->settings, messages);
	cds_decide(launch, &start->settings, &input->files, &start->cds, messages);
	ergonomics_warn_of_class_space(launch, &start->settings, messages);
	constraints_check_after_ergo(launch, &start->settings, messages);
	for (size_t i = 0; loads_agents && i < input->files.run->agent_count; i++)
		agent_load(&input->files.run->agents[i], messages);
	bounds_check_g1_region(launch, &start->settings, messages);
	bounds_check_stack(launch, messages);
	bounds_check_heap(launch, &start->settings, messages);
	init_space(start, input->obstacles);
	reserve_heap(start);
	cds_insist(launch, &input->files, &start->cds, messages);
	cds_load_code(
		launch, &start->settings, &input->files,
		start->heap.mode == OOPS_32_BIT ? 0 : log2_floor(start->settings.object_alignment),
		start->heap.mode > OOPS_ZERO_BASED, &start->cds, messages);
}

/*
 * MetaspaceShared::reserve_address_space_for_archives(): from JDK 23 the class space gives way, so
 * that both fit into one Klass range.
 */
static uint64_t class_space_beside_archive(struct start *start, uint64_t archive_size)
{
	const struct release_traits *traits = target_traits(&start->launch.target);
	uint64_t size = start->settings.class_space_size, range = start->split.range_max;

	if (start->split.applied)
		return start->split.class_space_size;
	if (!size || !traits->trims_class_space)
		return size;
	if (archive_size >= range - traits->reserve_alignment) {
		messages_add(&start->messages, MESSAGE_ARCHIVE_TOO_LARGE, NULL,
			     "guarantee failed: Archive too large");
		return 0;
	}
	return min_u64(size, range - align_up(archive_size, traits->reserve_alignment));
}

/*
 * The sizes that MetaspaceShared::reserve_address_space_for_archives() asks for, and without an
 * archive Metaspace::global_initialize().
 */
static void make_shapes(struct start *start)
{
	const struct cds_archive *base = start->cds.base ?: start->cds.unmapped;
	struct shape *shape = start->cds.base ? &start->with_cds : &start->given_up.shape;

	start->without_cds = (struct shape){
		.target = start->launch.target,
		.machine = start->launch.machine,
		.compact_headers = start->settings.compact_headers,
		.dumping = start->cds.config.dumping,
		.class_space_size = start->settings.class_space_size,
		.relocation_mode = (unsigned)start->launch.flags.of[FLAG_RELOCATION_MODE].number,
	};
	if (!base)
		return;
	uint64_t size = cds_mapped_size(&start->cds) ?: base->mapped_size;

	/* Trimming overwrites the flag, so it outlasts a failure to use the archive. */
	start->without_cds.class_space_size = class_space_beside_archive(start, size);
	*shape = start->without_cds;
	shape->archive_size = size;
	if (start->cds.unmapped_top)
		shape->dropped_size =
			subtract_saturated(start->cds.unmapped_top->mapped_size, base->mapped_size);
	shape->static_size = base->mapped_size;
	shape->archive_alignment = base->alignment;
	if (split_in_effect(&start->split))
		shape->split_klass_region = start->split.klass_region;
}

static struct attempt *add_attempt(struct start *start, const struct shape *shape,
				   const struct strategy *strategy, const char *why)
{
	struct attempt *attempt = APPEND(start->attempts, start->attempt_count);

	*attempt = (struct attempt){
		.name = strategy->name,
		.why = why,
		.method = strategy->method,
		.shape = shape,
		.window = { 1, start->space.end },
		.size = shape_size_at(shape, 0),
		.alignment = strategy->alignment ?: shape_alignment(shape),
		.list = strategy->list,
	};
	/* os::pd_attempt_reserve_memory_at() gives back what the kernel offers elsewhere. */
	if (shape->machine.ignores_hints && strategy->method != METHOD_OS)
		attempt->skipped = SKIPPED_HINTS_IGNORED;
	return attempt;
}

/* Metaspace::global_initialize(), up to JDK 21. */
static uint64_t address_above_heap(const struct start *start)
{
	struct range heap = heap_reservation(&start->heap);
	bool low = start->heap.address.set && heap.start < settings_oop_reach(&start->settings);

	return low ? heap.end : start->settings.heap_base_min;
}

static struct range list_window(const struct attempt *attempt)
{
	struct range window = { UINT64_MAX, 0 };

	for (unsigned drawn = 0; drawn < attempt->list->count; drawn++) {
		struct range entry = range_at(list_entry(attempt->list, drawn), attempt->size);

		window.start = min_u64(window.start, entry.start);
		window.end = max_u64(window.end, entry.end);
	}
	return window;
}

static void add_policy_row(struct start *start, const struct shape *shape,
			   const struct policy_row *row)
{
	const struct cpu *cpu = shape->target.cpu;
	struct attempt *attempt = add_attempt(start, shape, row->strategy, row->why);

	if (attempt->method == METHOD_PROBE) {
		attempt->window =
			policy_window(row->strategy, &shape->target, shape->compact_headers);
	} else if (attempt->method == METHOD_LIST) {
		attempt->window = list_window(attempt);
	} else if (attempt->method == METHOD_FIXED && row->strategy->window == WINDOW_GIVEN) {
		attempt->window = range_at(row->strategy->from, attempt->size);
	} else if (attempt->method == METHOD_FIXED) {
		uint64_t address = align_up(address_above_heap(start), attempt->alignment);

		attempt->window = range_at(address, attempt->size);
		if (cpu->accepts_address && !cpu->accepts_address(address))
			attempt->skipped = SKIPPED_REFUSED_ADDRESS;
	}
}

/* Metaspace::reserve_address_space_for_compressed_classes() */
static void add_policy(struct start *start, const struct shape *shape, enum pass pass)
{
	const struct target *target = &shape->target;

	if (!shape->class_space_size) {
		if (pass == WITH_CDS)
			add_attempt(start, shape, &strategy_anywhere,
				    "without a class space, the address makes no difference");
		return;
	}
	for (const struct policy_row *row = NULL; (row = policy_next(target, row));) {
		if (row->passes & pass)
			add_policy_row(start, shape, row);
	}
}

/*
 * MetaspaceShared::reserve_address_space_for_archives() with use_archive_base_addr. Returns whether
 * the JVM passes over the address without trying it.
 */
static bool add_requested_address(struct start *start, const struct shape *shape, uint64_t address)
{
	static const struct strategy requested = { .name = "requested", .method = METHOD_FIXED };
	struct attempt *attempt =
		add_attempt(start, shape, &requested,
			    "where it was dumped for, the archive needs no relocating");
	struct layout layout;

	layout_compute(shape, address, &layout);
	attempt->window = layout.reservation;
	attempt->size = range_size(layout.reservation);
	if (layout.aborts && target_traits(&shape->target)->checks_requested_base)
		attempt->skipped = SKIPPED_REFUSED_ADDRESS;
	return attempt->skipped == SKIPPED_REFUSED_ADDRESS;
}

/* MetaspaceShared::initialize_runtime_shared_and_meta_spaces() calls map_archives() twice. */
static void add_cds_pass(struct start *start, const struct shape *shape, uint64_t requested)
{
	enum relocation_mode mode = shape->relocation_mode;
	bool passed_over = false;

	if (mode != RELOCATE_ALWAYS && requested && !start->split.applied)
		passed_over = add_requested_address(start, shape, requested);
	if (mode != RELOCATE_NEVER || passed_over)
		add_policy(start, shape, WITH_CDS);
}

static struct budget_input budget_input_of(const struct start *start, const struct shape *shape)
{
	return (struct budget_input){
		.launch = &start->launch,
		.settings = &start->settings,
		.budget_env = start->budget_env,
		.archive_size =
			subtract_saturated(shape_size_at(shape, 0), shape->class_space_size),
		.class_space_size = shape->class_space_size,
	};
}

struct budget_input start_budget_input(const struct start *start)
{
	return budget_input_of(start, start->cds.base ? &start->with_cds : &start->without_cds);
}

struct shortfall start_shortfall(const struct start *start, const struct attempt *attempt)
{
	struct budget_input budget_input =
		budget_input_of(start, attempt ? attempt->shape : &start->without_cds);

	if (attempt && attempt->method == METHOD_OS)
		budget_input.klass_slack = attempt->alignment;
	return budget_shortfall(&budget_input, machine_address_room(&start->launch.machine));
}

bool start_limit_denies(const struct start *start, const struct attempt *attempt)
{
	struct shortfall shortfall = start_shortfall(start, attempt);

	return shortfall.item.name && shortfall.item.stage != STAGE_AFTER_KLASS_RANGE;
}

/* Books a share of all starts that get their Klass range, or are denied it by the limit. */
static void conclude(struct start *start, const struct attempt *attempt, double share)
{
	struct shortfall shortfall = start_shortfall(start, attempt);

	if (!shortfall.item.name) {
		start->probability += share;
		return;
	}
	if (share > start->over_limit)
		start->shortfall = shortfall;
	start->over_limit += share;
}

/*
 * Weighs the attempts from `first` on, and returns the chance that they all fail. `denied` gets
 * the first of them that the limit rules out, or NULL.
 */
static double weigh_pass(struct start *start, size_t first, double reach,
			 const struct attempt **denied)
{
	*denied = NULL;
	for (size_t i = first; i < start->attempt_count && reach > 0; i++) {
		struct attempt *attempt = &start->attempts[i];

		if (!start_limit_denies(start, attempt))
			attempt_weigh(attempt, &start->space);
		else if (!*denied)
			*denied = attempt;
		attempt->reach = reach;
		conclude(start, attempt, attempt_start_probability(attempt));
		start->aborts += reach * attempt->abort;
		reach *= 1 - attempt->success;
	}
	return reach;
}

/*
 * MetaspaceShared::initialize_runtime_shared_and_meta_spaces(): a failure is fatal only with
 * RequireSharedSpaces. Returns the chance that the JVM goes on without the archive.
 */
static double reserve_with_archive(struct start *start)
{
	const struct attempt *denied;

	add_cds_pass(start, &start->with_cds, start->cds.base->requested_base);
	double failure = weigh_pass(start, 0, 1, &denied);

	start->archive_limited = denied && failure > 0;
	if (!start->cds.config.required)
		return start->cds_dropped = failure;
	if (denied)
		conclude(start, denied, failure);
	else
		start->no_archive = failure;
	return 0;
}

/* MetaspaceShared::map_archives() reserves before map_archive() has tested the archive. */
static void reserve_and_give_up(struct start *start)
{
	double reach = 1;

	add_cds_pass(start, &start->given_up.shape, start->cds.unmapped->requested_base);
	for (size_t i = 0; i < start->attempt_count && reach > 0; i++) {
		struct attempt *attempt = APPEND(start->given_up.attempts, start->given_up.count);

		*attempt = start->attempts[i];
		attempt_weigh(attempt, &start->space);
		attempt->reach = reach;
		reach *= 1 - attempt->success;
		attempt->success = attempt->abort = 0;
	}
	start->attempt_count = 0;
}

/* Metaspace::global_initialize() */
static void reserve_klass_range(struct start *start)
{
	if (start->cds.unmapped)
		reserve_and_give_up(start);
	double reach = start->cds.base ? reserve_with_archive(start) : 1;
	size_t first = start->attempt_count;
	const struct attempt *denied;

	add_policy(start, &start->without_cds, WITHOUT_CDS);
	reach = weigh_pass(start, first, reach, &denied);
	if (denied || !start->without_cds.class_space_size)
		conclude(start, denied, reach);
	else
		start->no_class_space = reach;
	/* A start that cannot fail has probability 1, whatever the sum rounded to. */
	if (start->no_archive + start->no_class_space + start->aborts + start->over_limit == 0)
		start->probability = 1;
	else if (start->no_archive + start->no_class_space + start->aborts + start->probability ==
		 0)
		start->over_limit = 1;
}

/* Whether the limit ends the start before it comes to the Klass reservation. */
static bool is_stopped_early(const struct start *start)
{
	struct shortfall shortfall = start_shortfall(start, NULL);

	return shortfall.item.name && shortfall.item.stage == STAGE_BEFORE_KLASS_RANGE;
}

/* Under so low a limit the JVM does not get to read its flags, let alone complain of them. */
static bool is_never_loaded(const struct start *start)
{
	struct shortfall shortfall = start_shortfall(start, NULL);

	return shortfall.item.name && shortfall.item.reserve_failure == RESERVE_FAILURE_LOADER;
}

void start_init(struct start *start, const struct start_input *input)
{
	const struct launch *launch = &input->launch;

	*start = (struct start){ .launch = *launch, .budget_env = input->budget_env };
	if (input->flag_messages)
		messages_add_all(&start->messages, input->flag_messages);
	prepare(start, input);
	split_judge(launch, &start->settings, &input->split, cds_mapped_size(&start->cds),
		    &start->split);
	make_shapes(start);
	if (is_never_loaded(start))
		messages_deinit(&start->messages);
	if (messages_fatal(&start->messages) ||
	    (start->split.applied && !split_in_effect(&start->split)))
		start->refused = 1;
	else if (is_stopped_early(start))
		conclude(start, NULL, 1);
	else
		reserve_klass_range(start);
}

void start_deinit(struct start *start)
{
	messages_deinit(&start->messages);
	mismatches_deinit(&start->cds.mismatches);
	space_deinit(&start->space);
	free(start->attempts);
	free(start->given_up.attempts);
}

bool start_can_reserve_nothing(const struct start *start)
{
	return start->refused == 0 && !start->without_cds.class_space_size &&
	       (!start->cds.base || start->cds_dropped > 0) &&
	       !start_shortfall(start, NULL).item.name;
}

uint64_t start_dump_limit(const struct start *start)
{
	if (!target_is_64_bit(&start->launch.target))
		return MIB(256);
	return start->split.applied ? SPLIT_ARCHIVE_MAX
				    : target_traits(&start->launch.target)->dump_limit;
}
