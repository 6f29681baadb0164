#include "report/format/vminfo.h"

#include <inttypes.h>

#include "base/alloc.h"

static struct label pointer(const struct layout *layout, uint64_t address)
{
	return label_format("0x%0*" PRIx64, 2 * (int)layout->shape.target.cpu->word_bytes, address);
}

static void add_range(struct strings *lines, const struct layout *layout, const char *title,
		      struct range range)
{
	strings_add(lines, "%s[%s - %s), (%" PRIu64 " bytes)", title,
		    pointer(layout, range.start).text, pointer(layout, range.end).text,
		    range_size(range));
}

static void add_archive(struct strings *lines, const struct layout *layout)
{
	const struct shape *shape = &layout->shape;
	struct label start = pointer(layout, layout->archive.start);

	if (shape->target.system && shape->target.system->lacks_cds)
		return;
	if (!shape->archive_size) {
		strings_add(lines, "CDS archive(s) not mapped");
		return;
	}
	strings_add(lines,
		    "CDS archive(s) mapped at: [%s-%s-%s), size %" PRIu64
		    ", SharedBaseAddress: %s, ArchiveRelocationMode: %u.",
		    start.text, pointer(layout, layout->archive.start + shape->static_size).text,
		    pointer(layout, layout->archive.end).text, shape->archive_size, start.text,
		    shape->relocation_mode);
}

static void add_ranges(struct strings *lines, const struct layout *layout)
{
	const struct release_traits *traits = target_traits(&layout->shape.target);
	struct range zone = layout->protection_zone;

	strings_add(lines, "%sUseCompactObjectHeaders %d",
		    traits->omits_class_pointers_flag ? "" : "UseCompressedClassPointers 1, ",
		    layout->shape.compact_headers);
	strings_add(lines, "Narrow klass pointer bits %u, Max shift %u", layout->encoding.bits,
		    layout->max_shift);
	strings_add(lines, "Narrow klass base: %s, Narrow klass shift: %u",
		    pointer(layout, layout->encoding.base).text, layout->encoding.shift);
	add_range(lines, layout, "Encoding Range: ", layout->encoding_range);
	add_range(lines, layout, "Klass Range:    ", layout->klass_range);
	strings_add(lines, "Klass ID Range:  [%" PRIu64 " - %" PRIu64 ") (%" PRIu64 ")",
		    layout->ids.start, layout->ids.end, range_size(layout->ids));
	if (!range_is_empty(zone))
		add_range(lines, layout, "Protection zone: ", zone);
	else if (traits->protection_zone)
		strings_add(lines, "No protection zone.");
}

void vminfo_lines(const struct layout *layout, struct strings *lines)
{
	struct range class_space = layout->class_space;

	if (!layout->narrow_klass)
		return;
	add_archive(lines, layout);
	if (!range_is_empty(class_space))
		strings_add(lines,
			    "Compressed class space mapped at: %s-%s, reserved size: %" PRIu64,
			    pointer(layout, class_space.start).text,
			    pointer(layout, class_space.end).text, range_size(class_space));
	if (target_traits(&layout->shape.target)->prints_ranges)
		add_ranges(lines, layout);
	else
		strings_add(lines,
			    "Narrow klass base: %s, Narrow klass shift: %u, Narrow klass range: "
			    "0x%" PRIx64,
			    pointer(layout, layout->encoding.base).text, layout->encoding.shift,
			    layout->narrow_klass_range);
}

char *vminfo_heap_line(const struct heap *heap, const struct settings *settings)
{
	if (!heap->address.set)
		return NULL;
	struct label base = label_if(heap->prefix, ": 0x%016" PRIx64, heap_reservation(heap).start);
	struct label shift = label_if(heap->mode != OOPS_32_BIT, ", Oop shift amount: %u",
				      log2_floor(settings->object_alignment));

	return xformat("Heap address: 0x%016" PRIx64 ", size: %" PRIu64
		       " MB, Compressed Oops mode: %s%s%s",
		       heap->address.value, heap->size / MIB(1), oop_mode_name(heap->mode),
		       base.text, shift.text);
}
