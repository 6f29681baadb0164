/* An archive's size against the release's limits, the Klass range, split mode and --klass-bits. */
#include <inttypes.h>

#include "analysis/plan/start_findings.h"
#include "base/alloc.h"

#define UNSHIPPED "Split mode (JDK-8377137) is a proposal: no shipping JDK loads that layout."

void judge_dump_limit(const struct start *start, uint64_t size, struct findings *findings)
{
	uint64_t limit = start_dump_limit(start);

	if (size > limit)
		findings_add_with_fix(findings, FINDING_OVER_DUMP_LIMIT, "archive fewer classes",
				      "The archive maps %s, but %s dumps at most %s: Out of memory "
				      "in the CDS archive.",
				      size_label(size).text,
				      start->split.applied
					      ? "split mode"
					      : target_label(&start->launch.target).text,
				      size_label(limit).text);
}

void judge_class_space(const struct start *start, struct findings *findings)
{
	uint64_t asked = start->settings.class_space_size, left = start->with_cds.class_space_size;
	uint64_t excess =
		subtract_saturated(shape_size_at(&start->with_cds, 0), start->split.range_max);

	/* Narrower IDs always trim the default class space, and their own finding says how far. */
	bool is_expected = start->split.range_max < KLASS_RANGE_MAX &&
			   !start->launch.flags.of[FLAG_CLASS_SPACE_SIZE].given;

	if (left && left < asked && !is_expected)
		finding_set_fix(findings_add(findings, FINDING_CLASS_SPACE_TRIMMED,
					     "The class space is trimmed from %s to %s, to share "
					     "the %s Klass range with the archive.",
					     size_label(asked).text, size_label(left).text,
					     size_label(start->split.range_max).text),
				"-XX:CompressedClassSpaceSize=%s, or a smaller archive",
				size_flag_label(left).text);
	if (!left || !excess || start->split.applied)
		return;
	struct finding *finding = findings_add(findings,
					       excess < left ? FINDING_CLASS_SPACE_OUT_OF_REACH
							     : FINDING_KLASSES_OUT_OF_REACH,
					       "The top %s of the class space lies beyond the 4G "
					       "Klass range, and this release does not trim it.",
					       size_label(min_u64(excess, left)).text);

	if (excess < left)
		finding_set_fix(finding, "-XX:CompressedClassSpaceSize=%s",
				size_flag_label(left - excess).text);
}

static const struct {
	const char *reason, *fix;
} obstacles[] = {
	[SPLIT_NO_COMPACT_HEADERS] = { "it needs compact headers",
				       "-XX:+UseCompactObjectHeaders, with JDK 25 or later" },
	[SPLIT_ARCHIVE_TOO_LARGE] = { "an archive can be at most 32G", "archive fewer classes" },
	[SPLIT_KLASS_REGION_TOO_LARGE] = { "the Klass region and the class space wanted do not fit "
					   "into one Klass range",
					   "archive fewer classes, or want less class space" },
	[SPLIT_KLASS_REGION_UNKNOWN] = { "that hangs on how much of the archive is Klasses",
					 "give the size of the Klass region with --klass-region" },
};

/* Unless split mode is applied, no other finding says whether it would help. */
static void report_need(const struct split *split, uint64_t size, struct findings *findings)
{
	AUTO_FREE char *prospect =
		split->applied ? xstrdup("")
		: split->fits == TRI_YES
			? xstrdup(" The split layout would hold them.")
			: xformat(" The split layout %s: %s.",
				  split->fits == TRI_NO ? "would not help" : "may help",
				  obstacles[split->obstacle].reason);
	struct finding *finding = findings_add(
		findings, FINDING_NEEDS_SPLIT_MODE,
		"An archive of %s and a class space of %s do not fit into one %s Klass "
		"range.%s %s",
		size_label(size).text, size_label(split->wanted).text,
		size_label(split->range_max).text, prospect, UNSHIPPED);

	finding_set_fix(finding, "archive fewer classes%s%s",
			size < split->range_max && split->wanted > MIB(16)
				? ", or want less class space"
				: "",
			split->fits == TRI_YES ? "; --split on previews the proposal" : "");
}

void judge_split(const struct split *split, uint64_t size, struct findings *findings)
{
	const char *reason = obstacles[split->obstacle].reason;

	if (split_in_effect(split)) {
		findings_add(findings, FINDING_SPLIT_IS_PROPOSAL, UNSHIPPED);
		return;
	}
	if (split->needed == TRI_YES)
		report_need(split, size, findings);
	if (split->applied)
		findings_add_with_fix(
			findings, FINDING_SPLIT_DOES_NOT_FIT, obstacles[split->obstacle].fix,
			"The split layout %s the archive: %s. %s",
			split->fits == TRI_NO ? "cannot hold" : "may not hold", reason, UNSHIPPED);
}

static void judge_real_klasses(const struct klass_room *room, struct finding *preview,
			       struct findings *findings)
{
	const struct real_klasses *real = &room->real;

	finding_append(preview, " The %" PRIu64 " real classes take %s of Klasses, and would %s.",
		       real->count, size_label(real->archived_bytes + real->loaded_bytes).text,
		       room->fit == TRI_YES	       ? "fit"
		       : room->fit_if_split == TRI_YES ? "fit only in split mode"
						       : "not fit, even in split mode");
	if (room->fit_if_split == TRI_YES && findings_has(findings, FINDING_SPLIT_IS_PROPOSAL))
		return;
	if (room->fit == TRI_NO && !findings_has(findings, FINDING_NEEDS_SPLIT_MODE))
		finding_set_fix(findings_add(findings, FINDING_CLASSES_DO_NOT_FIT,
					     "An archive of %s and %s of loaded Klasses do not fit "
					     "into the %s that IDs of %u bits reach.",
					     size_label(real->archive_size).text,
					     size_label(real->loaded_bytes).text,
					     size_label(room->reach).text, room->bits),
				"load fewer classes, or give --klass-bits %u", room->bits + 1);
}

void judge_klass_room(const struct klass_room *room, bool compact_headers,
		      struct findings *findings)
{
	if (!room->bits)
		return;
	if (!compact_headers)
		findings_add_with_fix(findings, FINDING_KLASS_BITS_UNUSED,
				      "-XX:+UseCompactObjectHeaders, with JDK 25 or later",
				      "Without compact headers an ID has 32 bits, so --klass-bits "
				      "does not change this encoding.");
	struct finding *preview = findings_add(
		findings, FINDING_KLASS_BITS_IS_PREVIEW,
		"Narrow Klass IDs of %u bits are a preview: no JDK ships them. With shift %u they "
		"reach %s. That leaves a class space of up to %s, for at most %" PRIu64
		" classes of 1K, and an archive above %s needs split mode.",
		room->bits, narrow_klass_max_shift(true), size_label(room->reach).text,
		size_label(room->class_space).text, room->class_space / COMPACT_KLASS_SLOT,
		size_label(room->split_above).text);

	if (room->real.count)
		judge_real_klasses(room, preview, findings);
}

void judge_archive_size(const struct scenario *scenario, struct findings *findings)
{
	const struct start *start = &scenario->start;
	uint64_t size = cds_mapped_size(&start->cds);

	if (size) {
		judge_dump_limit(start, size, findings);
		judge_class_space(start, findings);
		judge_split(&start->split, size, findings);
	}
	judge_klass_room(&scenario->klass_room, start->settings.compact_headers, findings);
}

bool split_alternatives(const struct start *start, struct shape *normal, struct shape *proposed)
{
	const struct split *split = &start->split;

	if (split->fits != TRI_YES || (!split->applied && split->needed != TRI_YES))
		return false;
	*normal = *proposed = start->with_cds;
	uint64_t room = subtract_saturated(
		split->range_max,
		align_up(normal->archive_size, target_traits(&normal->target)->reserve_alignment));

	normal->split_klass_region = 0;
	normal->class_space_size = start->settings.class_space_size;
	if (split->needed != TRI_YES)
		normal->class_space_size = min_u64(normal->class_space_size, room);
	proposed->split_klass_region = split->klass_region;
	proposed->class_space_size = split->class_space_size;
	return true;
}
