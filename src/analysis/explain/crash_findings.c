/* What the faulting address and the registers of a crash mean to the Klass encoding. */
#include <inttypes.h>

#include "analysis/explain/explanation.h"
#include "analysis/lookup/klass_lookup.h"
#include "base/alloc.h"
#include "model/encoding.h"

/* A field that is read through a null pointer lies within a page of it. */
#define NULL_REACH KIB(4)

enum {
	KLASS_ALIGNMENT = 8,
	MARK_LOCK_BITS = 7,
	MARK_UNLOCKED = 1,
};

const char *explanation_place(const struct explanation *explanation, uint64_t address)
{
	const struct layout *layout = &explanation->layout;

	if (range_contains(layout->protection_zone, address))
		return place_name(PLACE_PROTECTION_ZONE);
	if (range_contains(layout->archive, address))
		return place_name(PLACE_ARCHIVE);
	if (range_contains(layout->class_space, address))
		return place_name(PLACE_CLASS_SPACE);
	if (!range_is_empty(layout->archive) &&
	    range_contains((struct range){ layout->archive.end, layout->class_space.start },
			   address))
		return place_name(PLACE_GAP);
	if (range_contains(observed_heap_reservation(&explanation->observation->heap), address))
		return "heap";
	return place_name(PLACE_OUTSIDE);
}

/* Where a field of the Klass with ID 0 would be: CompressedKlassPointers::is_in_protection_zone().
 * With base 0, any null pointer leads there. */
static struct range zero_id_reach(const struct layout *layout)
{
	if (!layout->narrow_klass || !layout->encoding.base)
		return (struct range){ 0 };
	return range_at(layout->encoding.base,
			max_u64(range_size(layout->protection_zone), NULL_REACH));
}

/* "the archive" or "the class space" if a Klass can start at `address`; else NULL. */
static const char *klass_home(const struct explanation *explanation, uint64_t address)
{
	const struct layout *layout = &explanation->layout;
	const struct maps_entry *mapping = maps_find(&explanation->observation->maps, address);

	if (!is_aligned(address, max_u64(KLASS_ALIGNMENT, BIT(layout->encoding.shift))) ||
	    range_contains(zero_id_reach(layout), address) ||
	    (mapping && *mapping->permissions == '-'))
		return NULL;
	if (range_contains(layout->archive, address))
		return "the archive";
	return range_contains(layout->class_space, address) ? "the class space" : NULL;
}

static char *describe_id(const struct explanation *explanation, const char *what, uint64_t id)
{
	struct encoding encoding = explanation->layout.encoding;
	uint64_t address = encoding.base + (id << encoding.shift);
	const char *home = id < BIT(encoding.bits) ? klass_home(explanation, address) : NULL;

	return home ? xformat("could be %s %" PRIu64 ", which is 0x%" PRIx64 " in %s", what, id,
			      address, home)
		    : NULL;
}

char *explanation_of_register(const struct explanation *explanation,
			      const struct seen_register *seen)
{
	const struct layout *layout = &explanation->layout;
	struct encoding encoding = layout->encoding;
	uint64_t value = seen->value;

	if (!layout->narrow_klass)
		return NULL;
	if (seen->klass.set)
		return xformat("Klass ID %" PRIu64 ", which the JVM decodes to 0x%" PRIx64, value,
			       seen->klass.value);
	if (encoding.base && value == encoding.base)
		return xstrdup("the base: a decoded zero Klass ID, or the constant for decoding");
	if (range_contains(zero_id_reach(layout), value))
		return xformat("%" PRIu64 " bytes above the base, where no Klass is",
			       value - encoding.base);
	const char *home = klass_home(explanation, value);

	if (home)
		return xformat("points into %s; a Klass there has ID %" PRIu64, home,
			       (value - encoding.base) >> encoding.shift);
	if (encoding.bits == narrow_klass_bits(true) && value >> MARK_KLASS_SHIFT &&
	    (value & MARK_LOCK_BITS) == MARK_UNLOCKED &&
	    !maps_find(&explanation->observation->maps, value))
		return describe_id(explanation, "a mark word with Klass ID",
				   value >> MARK_KLASS_SHIFT);
	return describe_id(explanation, "Klass ID", value);
}

static void judge_zero_id(struct explanation *explanation, uint64_t fault)
{
	const struct seen_crash *crash = &explanation->observation->crash;
	uint64_t base = explanation->layout.encoding.base;
	AUTO_STRINGS struct strings holders = { 0 };

	for (size_t i = 0; i < crash->register_count; i++) {
		if (crash->registers[i].value == base)
			strings_add(&holders, "%s", crash->registers[i].name.text);
	}
	AUTO_FREE char *names = strings_join(&holders, " and ");
	struct finding *finding = findings_add(
		&explanation->findings, FINDING_ZERO_KLASS_ID,
		"The faulting address 0x%" PRIx64 " is %" PRIu64
		" bytes above the encoding base%s%s%s: a zero Klass ID was decoded and used as a "
		"Klass. Something took zeroed or freed memory for an object.",
		fault, fault - base, holders.count ? " (in " : "", names, holders.count ? ")" : "");

	finding_set_fix(
		finding,
		"look for a stale or overwritten reference with -Xcheck:jni, or with "
		"-XX:+UnlockDiagnosticVMOptions -XX:+VerifyBeforeGC -XX:+VerifyAfterGC%s",
		range_contains(explanation->layout.archive, fault)
			? ". If the report blames the archive or the disk, that is a false lead"
			: "");
}

/* With base 0, any small number that is taken for a pointer leads there too. */
static bool is_vacant_and_encodable(const struct explanation *explanation, uint64_t address)
{
	const struct observation *observation = explanation->observation;

	return explanation->layout.encoding.base &&
	       range_contains(explanation->layout.encoding_range, address) &&
	       !range_contains(observed_heap_reservation(&observation->heap), address) &&
	       !maps_find(&observation->maps, address);
}

void judge_crash(struct explanation *explanation)
{
	const struct layout *layout = &explanation->layout;
	struct optional fault = explanation->observation->crash.fault_address;

	if (!fault.set || !layout->narrow_klass || fault.value < layout->encoding.base)
		return;
	uint64_t start =
		range_is_empty(layout->archive) ? layout->class_space.start : layout->archive.start;
	uint64_t id = (fault.value - layout->encoding.base) >> layout->encoding.shift;

	if (range_contains(zero_id_reach(layout), fault.value))
		judge_zero_id(explanation, fault.value);
	else if (range_contains((struct range){ start, layout->class_space.end }, fault.value))
		findings_add(&explanation->findings, FINDING_FAULT_IN_KLASS_RANGE,
			     "The faulting address 0x%" PRIx64
			     " lies among the Klasses, at or just above Klass ID %" PRIu64
			     ": probably a damaged ID, or that of a class that was unloaded.",
			     fault.value, id);
	else if (is_vacant_and_encodable(explanation, fault.value))
		findings_add(&explanation->findings, FINDING_FAULT_IN_ENCODING_RANGE,
			     "The faulting address 0x%" PRIx64
			     " is in the encoding range, but beyond the Klasses. If a Klass was "
			     "being read, an object's header was overwritten: its ID was 0x%" PRIx64
			     ", or just below.",
			     fault.value, id);
}
