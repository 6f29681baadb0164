/* What must hold between the figures of a block in every release and fork, known or not. */
#include <inttypes.h>

#include "analysis/explain/explanation.h"
#include "model/encoding.h"

/* No CPU's cache line is shorter, and compact headers keep Klasses a line apart. */
enum { LEAST_COMPACT_SHIFT = 6 };

#define contradict(findings, ...) findings_add(findings, FINDING_LINES_CONTRADICT, __VA_ARGS__)

static void check_size(struct findings *findings, const char *line, struct seen_range seen)
{
	if (seen.range.end < seen.range.start)
		contradict(findings, "%s: it ends before it starts", line);
	else if (seen.size.set && seen.size.value != range_size(seen.range))
		contradict(findings,
			   "%s: its size is given as %" PRIu64 ", but its ends are %" PRIu64
			   " apart",
			   line, seen.size.value, range_size(seen.range));
}

static void check_archive(const struct seen_block *block, struct findings *findings)
{
	struct range archive = block->archive.range;

	check_size(findings, "CDS archive(s)", block->archive);
	if (range_is_empty(archive))
		return;
	if (optional_or(block->shared_base, archive.start) != archive.start)
		contradict(findings,
			   "CDS archive(s): SharedBaseAddress is 0x%" PRIx64
			   ", but the archive starts at 0x%" PRIx64,
			   block->shared_base.value, archive.start);
	if (!range_contains(archive, optional_or(block->static_end, archive.end) - 1))
		contradict(findings,
			   "CDS archive(s): the static archive ends at 0x%" PRIx64 ", outside %s",
			   block->static_end.value, range_label(archive).text);
}

/* os::print_location() decodes a register that holds an ID, which tests base and shift. */
static void check_registers(const struct observation *observation, struct findings *findings)
{
	struct encoding encoding;

	for (size_t i = 0; i < observation->crash.register_count; i++) {
		const struct seen_register *seen = &observation->crash.registers[i];

		if (!seen->klass.set || !observation_encoding(observation, &encoding))
			continue;
		uint64_t address = encoding.base + (seen->value << encoding.shift);

		if (address != seen->klass.value)
			contradict(findings,
				   "%s: the JVM decodes ID %" PRIu64 " to 0x%" PRIx64
				   ", but base and shift give 0x%" PRIx64,
				   seen->name.text, seen->value, seen->klass.value, address);
	}
}

void contradictions_within_lines(const struct observation *observation, struct findings *findings)
{
	const struct seen_block *block = &observation->block;

	check_archive(block, findings);
	check_size(findings, "Compressed class space", block->class_space);
	if (range_size(block->class_space.range) > KLASS_RANGE_MAX)
		contradict(findings, "Compressed class space: no JVM has one larger than 4G");
	check_size(findings, "Encoding Range", block->encoding_range);
	check_size(findings, "Klass Range", block->klass_range);
	check_size(findings, "Klass ID Range", block->ids);
	check_size(findings, "Protection zone", block->protection_zone);
	check_registers(observation, findings);
	for (size_t i = 0; i < observation->altered_reprints.count; i++)
		contradict(findings, "The report repeats a line with other figures: %s",
			   observation->altered_reprints.items[i]);
}

static void check_shift(const struct seen_block *block, struct findings *findings)
{
	uint64_t shift = block->shift.value;

	if (block->max_shift.set && shift > block->max_shift.value)
		contradict(findings, "Narrow klass shift: %" PRIu64 " is above Max shift %" PRIu64,
			   shift, block->max_shift.value);
	else if (!block->max_shift.set && shift && shift != narrow_klass_max_shift(false) &&
		 (shift < LEAST_COMPACT_SHIFT || shift > narrow_klass_max_shift(true)))
		contradict(findings, "Narrow klass shift: no JVM uses a shift of %" PRIu64, shift);
}

/* See CompressedKlassPointers::print_mode() and calc_lowest_highest_narrow_klass_id(). */
static void check_ranges(const struct seen_block *block, struct encoding encoding,
			 struct findings *findings)
{
	struct range reach = encoding_range(encoding), seen = block->encoding_range.range;
	struct range ids = encoding_id_range(encoding, block->klass_range.range);
	/* A 32-bit JVM has no shift, and no way to print the end of its address space. */
	bool ends_early = !optional_or(block->max_shift, encoding.base || encoding.shift) &&
			  seen.end < reach.end;

	if (block->encoding_range.seen &&
	    (seen.start != reach.start || (seen.end != reach.end && !ends_early)))
		contradict(findings, "Encoding Range: %s, but base, shift and bits give %s",
			   range_label(seen).text, range_label(reach).text);
	if (block->ids.seen && block->klass_range.seen &&
	    block->klass_range.range.start >= encoding.base &&
	    (ids.start != block->ids.range.start || ids.end != block->ids.range.end))
		contradict(findings,
			   "Klass ID Range: [%" PRIu64 ", %" PRIu64
			   "), but the Klass range under this base and shift is [%" PRIu64
			   ", %" PRIu64 ")",
			   block->ids.range.start, block->ids.range.end, ids.start, ids.end);
	if (!range_is_empty(block->protection_zone.range) &&
	    block->protection_zone.range.start != encoding.base)
		contradict(findings, "Protection zone: %s does not start at the base, 0x%" PRIx64,
			   range_label(block->protection_zone.range).text, encoding.base);
}

static void check_reach(struct findings *findings, const char *line, struct range range,
			struct encoding encoding)
{
	if (!range_is_empty(range) && !range_contains(encoding_range(encoding), range.start))
		contradict(findings,
			   "%s: no ID reaches its start, 0x%" PRIx64 ", from base 0x%" PRIx64
			   " with shift %u",
			   line, range.start, encoding.base, encoding.shift);
}

static void check_apart(struct findings *findings, const char *line, struct range range,
			const char *other_name, struct range other)
{
	if (range_overlaps(range, other))
		contradict(findings, "%s: %s overlaps the %s, %s", line, range_label(range).text,
			   other_name, range_label(other).text);
}

void contradictions_between_lines(const struct observation *observation, struct findings *findings)
{
	const struct seen_block *block = &observation->block;
	const struct seen_heap *heap = &observation->heap;
	struct range class_space = block->class_space.range;
	struct encoding encoding;

	check_shift(block, findings);
	check_apart(findings, "Compressed class space", class_space, "archive",
		    block->archive.range);
	if (heap->address.set)
		check_apart(findings, "Compressed class space", class_space, "heap",
			    range_at(heap->address.value, heap->size.value));
	if (block->klass_range.seen && block->class_space.seen &&
	    (block->klass_range.range.start > class_space.start ||
	     block->klass_range.range.end < class_space.end))
		contradict(findings, "Klass Range: %s does not hold the class space, %s",
			   range_label(block->klass_range.range).text,
			   range_label(class_space).text);
	if (!observation_encoding(observation, &encoding))
		return;
	check_ranges(block, encoding, findings);
	check_reach(findings, "CDS archive(s)", block->archive.range, encoding);
	check_reach(findings, "Compressed class space", class_space, encoding);
	check_reach(findings, "Klass Range", block->klass_range.range, encoding);
}
