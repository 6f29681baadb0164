#include "analysis/explain/fit.h"

#include <inttypes.h>
#include <stdlib.h>

/* What builds and kernels are known to use as a page, and so as the zone before an archive. */
#define LEAST_PAGE KIB(4)
#define LARGEST_ARCHIVE_ALIGNMENT MIB(2)

struct label range_label(struct range range)
{
	if (!range.start && !range.end)
		return label_format("none");
	return label_format("[0x%" PRIx64 ", 0x%" PRIx64 ")", range.start, range.end);
}

bool observation_is_early_access(const struct observation *observation)
{
	/* GraalVM's development builds lack the "-ea", but no release has shipped before this. */
	enum { EARLIEST_FINAL_BUILD = 35 };
	const char *version = observation->version.text;
	const char *rest = version + strspn(version, "0123456789.");

	return !observation->target.release.update &&
	       (*rest == '-' ||
		(*rest == '+' && strtoul(rest + 1, NULL, 10) < EARLIEST_FINAL_BUILD));
}

static void differ(struct recomputation *result, const char *line, struct label seen,
		   struct label expected)
{
	result->differences[result->difference_count++] =
		(struct difference){ line, seen, expected };
}

static void compare_count(struct recomputation *result, const char *line, struct optional seen,
			  uint64_t expected)
{
	if (seen.set && seen.value != expected)
		differ(result, line, label_format("%" PRIu64, seen.value),
		       label_format("%" PRIu64, expected));
}

static void compare_address(struct recomputation *result, const char *line, struct optional seen,
			    uint64_t expected)
{
	if (seen.set && seen.value != expected)
		differ(result, line, label_format("0x%" PRIx64, seen.value),
		       label_format("0x%" PRIx64, expected));
}

static bool range_differs(struct seen_range seen, struct range expected)
{
	return seen.seen && (seen.range.start != expected.start || seen.range.end != expected.end);
}

static void compare_range(struct recomputation *result, const char *line, struct seen_range seen,
			  struct range expected)
{
	if (range_differs(seen, expected))
		differ(result, line, range_label(seen.range), range_label(expected));
}

static struct label ids_label(struct range ids)
{
	return label_format("[%" PRIu64 ", %" PRIu64 ")", ids.start, ids.end);
}

static void compare(const struct seen_block *block, struct recomputation *result)
{
	const struct layout *layout = &result->layout;

	compare_range(result, "Compressed class space", block->class_space, layout->class_space);
	compare_count(result, "Narrow klass pointer bits", block->bits, layout->encoding.bits);
	compare_count(result, "Max shift", block->max_shift, layout->max_shift);
	compare_address(result, "Narrow klass base", block->base, layout->encoding.base);
	compare_count(result, "Narrow klass shift", block->shift, layout->encoding.shift);
	compare_address(result, "Narrow klass range", block->narrow_klass_range,
			layout->narrow_klass_range);
	/* On 32-bit, builds from before JDK 26 shipped end it with the Klass range. */
	if (target_is_64_bit(&layout->shape.target) ||
	    range_differs(block->encoding_range, (struct range){ 0, layout->klass_range.end }))
		compare_range(result, "Encoding Range", block->encoding_range,
			      layout->encoding_range);
	compare_range(result, "Klass Range", block->klass_range, layout->klass_range);
	if (range_differs(block->ids, layout->ids))
		differ(result, "Klass ID Range", ids_label(block->ids.range),
		       ids_label(layout->ids));
	compare_range(result, "Protection zone", block->protection_zone, layout->protection_zone);
}

/* Whether this target's CompressedKlassPointers::print_mode() prints the lines that were seen. */
static bool has_form(const struct observation *observation, const struct target *target)
{
	const struct release_traits *traits = target_traits(target);
	const struct seen_block *block = &observation->block;
	bool has_ranges = block->bits.set || block->encoding_range.seen ||
			  block->klass_range.seen || block->ids.seen;

	if (!observation->block_lines.count)
		return true;
	if (block->class_space_follows_base ||
	    (traits->prints_ranges ? block->narrow_klass_range.set : has_ranges) ||
	    (block->protection_zone.seen && !traits->protection_zone))
		return false;
	/* This line changed during work on JDK 27, so it only serves to guess a release. */
	return observation->target.release.feature || block->names_class_pointers == TRI_UNKNOWN ||
	       (traits->prints_ranges &&
		block->names_class_pointers == tristate_of(!traits->omits_class_pointers_flag));
}

static uint64_t page_like(uint64_t size, uint64_t fallback)
{
	return is_power_of_two(size) && size >= LEAST_PAGE && size <= LARGEST_ARCHIVE_ALIGNMENT
		       ? size
		       : fallback;
}

/* MetaspaceShared::core_region_alignment() varies by build; only the protection zone shows it. */
static bool shape_archive(const struct seen_block *block, struct shape *shape, uint64_t *address)
{
	const struct target *target = &shape->target;
	uint64_t usual = system_archive_alignment(target->system, target->cpu, &shape->machine);

	*address = block->archive.seen ? block->archive.range.start : block->base.value;
	if (block->archive.seen)
		shape->archive_size = range_size(block->archive.range);
	else if (block->class_space.seen)
		shape->archive_size = subtract_saturated(block->class_space.range.start, *address);
	else
		shape->archive_size = target_traits(target)->reserve_alignment;
	shape->static_size =
		block->static_end.set ? block->static_end.value - *address : shape->archive_size;
	shape->archive_alignment =
		page_like(block->protection_zone.seen ? range_size(block->protection_zone.range)
						      : block->klass_range.range.start - *address,
			  usual);
	shape->relocation_mode = (unsigned)optional_or(block->relocation_mode,
						       target_traits(target)->relocation_mode);
	return *address && shape->archive_size && !target->system->lacks_cds;
}

/* Without its own line, the class space is what another line leaves above the archive. */
static bool shape_class_space(const struct seen_block *block, struct shape *shape,
			      uint64_t *address)
{
	struct range space =
		block->class_space.seen ? block->class_space.range : block->klass_range.range;

	if (!block->class_space.seen && shape->archive_size)
		space.start = align_up(add_saturated(*address, shape->archive_size),
				       target_traits(&shape->target)->reserve_alignment);
	/* A range of 4G is what every start with an archive prints, whatever its class space. */
	else if (!space.end && block->base.value &&
		 block->narrow_klass_range.value < KLASS_RANGE_MAX)
		space = range_at(block->base.value, block->narrow_klass_range.value);
	if (!shape->archive_size)
		*address = space.start;
	shape->class_space_size = range_size(space);
	return shape->class_space_size;
}

/* What lies between archive and class space beyond the gap that alignment leaves. */
static uint64_t spare_room(const struct seen_block *block, const struct shape *shape)
{
	uint64_t alignment = shape_alignment(shape);
	struct range archive = block->archive.range, space = block->class_space.range;

	if (space.end - archive.start > KLASS_RANGE_MAX || !is_aligned(space.start, alignment))
		return 0;
	return subtract_saturated(space.start, align_up(archive.end, alignment));
}

enum sharing { WITHOUT_ARCHIVE, WITH_ARCHIVE, WITH_DROPPED_TOP };

/* False if too little was seen. `shape` has what is being tried; the rest comes from the block. */
static bool recompute(const struct observation *observation, struct shape shape,
		      enum sharing sharing, struct recomputation *result)
{
	const struct seen_block *block = &observation->block;
	bool cds = sharing != WITHOUT_ARCHIVE;
	uint64_t address = 0;

	shape.machine.page_size = optional_or(observation->page_size, shape.machine.page_size);
	if (cds && !shape_archive(block, &shape, &address))
		return false;
	if (target_is_64_bit(&shape.target)) {
		if (!shape_class_space(block, &shape, &address))
			return false;
	} else if (block->class_space.seen || shape.compact_headers ||
		   (!observation->target.cpu && optional_or(block->max_shift, 1))) {
		return false;
	} else {
		shape.machine.page_size =
			page_like(GIB(4) - block->klass_range.range.end, shape.machine.page_size);
	}
	if (sharing == WITH_DROPPED_TOP)
		shape.dropped_size = spare_room(block, &shape);
	layout_compute(&shape, address, &result->layout);
	result->archive_synthetic = cds && !block->archive.seen;
	result->difference_count = 0;
	compare(block, result);
	/* A JVM that cannot decode its base says so, and goes no further. */
	return result->layout.narrow_klass &&
	       (!result->layout.aborts || observation->target.cpu ||
		observation->failures[FAILURE_UNDECODABLE_BASE].seen);
}

static void try_shape(const struct observation *observation, struct shape shape,
		      enum sharing sharing, struct fit *fit)
{
	struct recomputation result;

	if (!recompute(observation, shape, sharing, &result))
		return;
	if (!fit->tried || result.difference_count < fit->best.difference_count)
		fit->best = result;
	fit->tried = true;
	if (result.difference_count)
		return;
	if (!observation->target.release.feature)
		fit->features |= BIT(shape.target.release.feature);
	for (size_t i = 0; i < fit->cpu_count; i++) {
		if (fit->by_cpu[i].shape.target.cpu == shape.target.cpu)
			return;
	}
	if (fit->cpu_count < FIT_MAX_CPUS)
		fit->by_cpu[fit->cpu_count++] = result.layout;
}

static void try_target(const struct observation *observation, const struct target *target,
		       struct fit *fit)
{
	struct shape shape = {
		.target = *target,
		.machine = machine_default(target->system, target->cpu),
		.compact_headers = observation_has_compact_headers(observation),
	};

	/* Compact headers before their time are a vendor's backport, with rules of its own. */
	if (!has_form(observation, target) ||
	    (shape.compact_headers && !flag_rule_by_id(target, FLAG_COMPACT_HEADERS)))
		return;
	fit->had_rules = true;
	if (fit->tries_dropped_top) {
		try_shape(observation, shape, WITH_DROPPED_TOP, fit);
		return;
	}
	if (observation->sharing != TRI_YES)
		try_shape(observation, shape, WITHOUT_ARCHIVE, fit);
	if (observation->sharing != TRI_NO)
		try_shape(observation, shape, WITH_ARCHIVE, fit);
	shape.dumping = true;
	if (observation->sharing != TRI_YES && observation_may_be_dumping(observation))
		try_shape(observation, shape, WITHOUT_ARCHIVE, fit);
}

static void try_release(const struct observation *observation, struct release release,
			struct fit *fit)
{
	const struct target *known = &observation->target;

	for (const struct system *const *system = systems; *system; system++) {
		for (const struct cpu *const *cpu = cpus; *cpu; cpu++) {
			struct target target = { release, *cpu, *system,
						 known->variant ?: &variant_server };

			if ((known->system ?: *system) == *system && (known->cpu ?: *cpu) == *cpu &&
			    succeeded(target_validate(&target)))
				try_target(observation, &target, fit);
		}
	}
}

/* Tries a release's newest rules and its first, since vendors backport into different updates. */
static void try_feature(const struct observation *observation, int feature, struct fit *fit)
{
	struct release newest, first;

	if (!succeeded(release_parse(label_format("%d", feature).text, &newest)) ||
	    !succeeded(release_parse(label_format("%d.0.0", feature).text, &first)))
		return;
	try_release(observation, newest, fit);
	if (first.traits != newest.traits)
		try_release(observation, first, fit);
}

static void try_all(const struct observation *observation, struct fit *fit)
{
	const struct release *release = &observation->target.release;

	if (!release->feature) {
		for (int feature = release_newest(); feature >= release_oldest(); feature--)
			try_feature(observation, feature, fit);
		return;
	}
	try_release(observation, *release, fit);
	if (!fit_is_exact(fit))
		try_feature(observation, release->feature, fit);
	if (!fit_is_exact(fit) && observation_is_early_access(observation))
		try_feature(observation, release->feature - 1, fit);
}

void fit_observation(const struct observation *observation, struct fit *fit)
{
	*fit = (struct fit){ 0 };
	try_all(observation, fit);
	/* Tried last, since it would also excuse the gap of another release's alignment. */
	if (!fit_is_exact(fit) && observation_may_have_dropped_top(observation)) {
		struct fit dropped = { .tries_dropped_top = true };

		try_all(observation, &dropped);
		if (fit_is_exact(&dropped))
			*fit = dropped;
	}
}
