/* The size gates, the reservation, and how large a heap the archive allows. */
#include "analysis/check/context.h"
#include "analysis/plan/start_findings.h"
#include "base/alloc.h"
#include "model/options/constraints.h"

/* The archive with its base, whether or not the JVM takes it; NULL if there is none. */
static const struct cds_archive *whole_archive(const struct check_context *context)
{
	const struct cds_files *files = &context->scenario->input.files;

	return files->top ?: files->base;
}

static bool needs_archive(struct check_context *context)
{
	if (!whole_archive(context))
		check_skip(context, "there is no archive");
	return whole_archive(context);
}

/* The layout is that of a start without the layers that the JVM turns down. */
static bool needs_mapping(struct check_context *context)
{
	bool mapped = scenario_maps_all(context->scenario);

	if (!mapped && !dump_needs_no_archive(context))
		check_skip(context, "the JVM does not get as far as mapping the archive");
	return mapped;
}

void check_dump_limit(struct check_context *context)
{
	const struct gate_options *options = context->options;
	struct gate *gate = context->gate;

	if ((dump_needs_no_archive(context) && !options->min_headroom.set) ||
	    !needs_archive(context))
		return;
	uint64_t size = whole_archive(context)->mapped_size;
	uint64_t limit = start_dump_limit(context->start);
	uint64_t headroom = subtract_saturated(limit, size);
	uint64_t wanted = size_or_share_of(options->min_headroom, limit);

	gate->size = optional_of(size);
	gate->dump_limit = optional_of(limit);
	judge_dump_limit(context->start, size, context->findings);
	if (size <= limit && headroom < wanted)
		check_add(context, FINDING_TOO_LITTLE_HEADROOM, "archive fewer classes",
			  "The archive maps %s, which leaves %s below the dump limit "
			  "of %s; --min-headroom asks for %s.",
			  size_label(size).text, size_label(headroom).text, size_label(limit).text,
			  size_label(wanted).text);
	check_pass(context, "%s of %s, which leaves %s", size_label(size).text,
		   size_label(limit).text, size_label(headroom).text);
}

void check_max_size(struct check_context *context)
{
	struct optional most = context->options->max_size;

	if (most.set && needs_archive(context))
		check_at_most(context, FINDING_OVER_MAX_SIZE, "The archive maps",
			      whole_archive(context)->mapped_size, most.value);
}

void check_klass_range(struct check_context *context)
{
	const struct start *start = context->start;
	bool applies = needs_mapping(context) &&
		       (start->split.needed != TRI_UNKNOWN || start->split.applied);

	/* A class space as large as the whole range asks for all there is, and is only trimmed. */
	bool wants_all = start->split.wanted >= start->split.range_max && !start->split.applied &&
			 start->with_cds.class_space_size < start->split.wanted &&
			 start->with_cds.class_space_size &&
			 !context->request->split.min_class_space.set;

	if (applies && !wants_all)
		judge_split(&start->split, cds_mapped_size(&start->cds), context->findings);
	judge_klass_room(&context->scenario->klass_room, start->settings.compact_headers,
			 context->findings);
	if (!applies || wants_all)
		return;
	check_pass(context, "it holds %s and a class space of at least %s",
		   start->split.applied ? "the Klass region, in the proposed split layout,"
					: "the archive",
		   size_label(start->split.wanted).text);
}

void check_class_space(struct check_context *context)
{
	const struct start *start = context->start;
	struct optional least = context->request->split.min_class_space;
	uint64_t asked = start->settings.class_space_size, left = start->with_cds.class_space_size;

	if (!asked || !needs_mapping(context))
		return;
	if (!left) {
		check_skip(context, "the archive leaves no room for one");
		return;
	}
	context->gate->class_space = optional_of(left);
	judge_class_space(start, context->findings);
	if (left < least.value) {
		struct finding *finding =
			findings_add(context->findings, FINDING_CLASS_SPACE_TOO_SMALL,
				     "The class space has %s, but --min-class-space asks for %s.",
				     size_label(left).text, size_label(least.value).text);

		if (left < asked)
			finding_set_fix(finding, "archive fewer classes");
		else
			finding_set_fix(finding, "-XX:CompressedClassSpaceSize=%s",
					size_flag_label(least.value).text);
	}
	check_pass(context, "%s", size_label(left).text);
}

void check_reservation(struct check_context *context)
{
	judge_reservation(context->scenario, context->findings);
	if (context->start->refused > 0)
		check_skip(context, "the JVM exits before it");
	else if (needs_mapping(context))
		check_pass(context, "there is room for %s",
			   size_label(shape_size_at(&context->start->with_cds, 0)).text);
}

void check_option_values(struct check_context *context)
{
	struct launch launch = context->start->launch;

	/* The fewest cores allow the fewest GC threads. */
	if (context->scenario->origin.cores == ORIGIN_DEFAULT)
		launch.machine.cores = 1;
	AUTO_FREE char *doubts = constraints_not_checked(&launch, &context->start->messages);

	if (!doubts)
		return;
	check_skip(context, "%s", doubts);
	check_doubt(context, FINDING_OPTION_NOT_JUDGED,
		    context->scenario->jdk.home
			    ? "try it with java -version, and then give --allow option-not-judged"
			    : "name the JDK with --jdk",
		    "It is not known whether the JVM starts: %s.", doubts);
}

void check_start(struct check_context *context)
{
	judge_launch(context->scenario, context->findings);
	for (size_t i = context->check.first_finding; i < context->findings->count; i++) {
		if (context->findings->items[i].id == FINDING_ARCHIVE_REQUIRED &&
		    check_follows_earlier(context, context->findings->items[i].message))
			findings_remove(context->findings, i);
	}
	check_pass(context, "the JVM accepts the flags that bear on its layout");
}

/* Sets `max_heap`, and returns it in words. */
static const char *limit_heap(struct check_context *context, const struct cds_archive *archive)
{
	struct gate *gate = context->gate;
	struct launch launch = context->start->launch;
	struct settings settings;

	flags_give(&launch.flags, FLAG_OBJECT_ALIGNMENT, archive->object_alignment);
	ergonomics_apply(&launch, &settings, NULL);
	const char *collector = settings.collector->name;
	struct label boundary = size_flag_label(settings.compressed_oops_max);

	if (settings.collector->lacks_compressed_oops) {
		gate->max_heap.set = archive->compressed_oops;
		return check_text(context, "With %s, %s -Xmx suits the archive.", collector,
				  archive->compressed_oops ? "no" : "any");
	}
	if (archive->compressed_oops) {
		gate->max_heap = optional_of(settings.compressed_oops_max);
		return check_text(context, "With %s, %s up to -Xmx%s.", collector,
				  gate->usable ? "the archive stays valid"
					       : "its compressed oops allow",
				  boundary.text);
	}
	if (archive->compact_headers)
		gate->max_heap = optional_of(COMPACT_HEADERS_HEAP_LIMIT - GIB(1));
	return check_text(context,
			  "With %s, a heap above -Xmx%s suits the archive, or with "
			  "-XX:-UseCompressedOops any -Xmx%s.",
			  collector, boundary.text, archive->compact_headers ? " below 8t" : "");
}

void advise_on_heap(struct check_context *context)
{
	const struct cds_archive *archive = whole_archive(context);

	if (!archive || !target_is_64_bit(context->target) || !target_is_64_bit(&archive->target))
		return;
	const char *advice = limit_heap(context, archive);

	/* Under a failure that no other heap would mend, the sentence only distracts. */
	if (findings_verdict(context->findings) != VERDICT_FAIL ||
	    mismatches_have(&context->start->cds.mismatches, TEST_COMPRESSED_OOPS))
		context->gate->heap_advice = advice;
}
