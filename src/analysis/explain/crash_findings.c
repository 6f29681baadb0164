/* What a crash was, and what its faulting address and registers mean to the Klass encoding. */
#include "analysis/explain/cause.h"
#include "analysis/lookup/klass_lookup.h"
#include "model/encoding.h"

/* A field that is read through a null pointer lies within a page of it. */
#define NULL_REACH KIB(4)

enum {
	KLASS_ALIGNMENT = 8,
	MARK_LOCK_BITS = 7,
	MARK_UNLOCKED = 1,
};

const char *explanation_spot(const struct explanation *explanation, uint64_t address)
{
	const struct layout *layout = &explanation->layout;

	if (range_contains(layout->protection_zone, address))
		return spot_names[SPOT_PROTECTION_ZONE];
	if (range_contains(layout->archive, address))
		return spot_names[SPOT_ARCHIVE];
	if (range_contains(layout->class_space, address))
		return spot_names[SPOT_CLASS_SPACE];
	if (!range_is_empty(layout->archive) &&
	    range_contains((struct range){ layout->archive.end, layout->class_space.start },
			   address))
		return spot_names[SPOT_GAP];
	if (range_contains(observed_heap_reservation(&explanation->observation->heap), address))
		return "heap";
	return spot_names[SPOT_OUTSIDE];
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

/* "in RDI and R8", or "". The caller frees it. */
static char *holders_of_base(const struct explanation *explanation, const char *except)
{
	const struct seen_crash *crash = &explanation->observation->crash;
	AUTO_STRINGS struct strings holders = { 0 };

	for (size_t i = 0; i < crash->register_count; i++) {
		const struct seen_register *seen = &crash->registers[i];

		if (seen->value == explanation->layout.encoding.base &&
		    strcmp(seen->name.text, except) != 0)
			strings_add(&holders, "%s%s", holders.count ? "" : "in ", seen->name.text);
	}
	return strings_join(&holders, " and ");
}

static void report_zero_id(struct explanation *explanation, const char *evidence, const char *more)
{
	finding_set_fix(
		findings_add(&explanation->findings, FINDING_ZERO_KLASS_ID,
			     "%s a zero Klass ID was decoded and used as a Klass. Something "
			     "took zeroed or freed memory for an object.",
			     evidence),
		"look for a stale or overwritten reference with -Xcheck:jni, or with "
		"-XX:+UnlockDiagnosticVMOptions -XX:+VerifyBeforeGC -XX:+VerifyAfterGC%s",
		more);
}

static void judge_fault_at_base(struct explanation *explanation, uint64_t fault)
{
	AUTO_FREE char *holders = holders_of_base(explanation, "");
	AUTO_FREE char *evidence = xformat("The faulting address 0x%" PRIx64 " is %" PRIu64
					   " bytes above the encoding base%s%s%s:",
					   fault, fault - explanation->layout.encoding.base,
					   *holders ? " (" : "", holders, *holders ? ")" : "");

	report_zero_id(
		explanation, evidence,
		range_contains(explanation->layout.archive, fault)
			? ". If the report blames the archive or the disk, that is a false lead"
			: "");
}

/*
 * Without a protection zone, ID 0 decodes to the archive's first bytes, which can be read. The JVM
 * crashes a step later, on what it found there, with the base as a Klass pointer at hand. x86's
 * MacroAssembler::decode_klass_not_null() leaves the base in R10 in any case. With base 0 it is a
 * null pointer in a method of Klass.
 */
static char *zero_id_evidence(const struct explanation *explanation)
{
	const struct seen_crash *crash = &explanation->observation->crash;
	const struct layout *layout = &explanation->layout;
	const char *frame = crash->frame ?: "";

	if (!crash->fault_address.set || crash->sent_by_kill || !strspn(frame, "Vv") ||
	    strstr(frame, "Unsafe"))
		return NULL;
	if (!layout->encoding.base && crash->fault_address.value < NULL_REACH &&
	    text_matches(frame, "* Klass::*|* oopDesc::size*"))
		return xstrdup(
			"The JVM followed a null Klass pointer, and the base is 0, so probably");
	if (!layout->encoding.base || !range_is_empty(layout->protection_zone) ||
	    layout->archive.start != layout->encoding.base)
		return NULL;
	AUTO_FREE char *holders = holders_of_base(explanation, "R10");
	bool on_stack = false;

	for (size_t i = 0; i < SEEN_STACK_WORDS; i++)
		on_stack |= crash->stack[i] == layout->encoding.base;
	if (!*holders && !on_stack)
		return NULL;
	return xformat("The encoding base is %s. No Klass is there, but this release has no "
		       "protection zone to catch the access, so probably",
		       *holders ? holders : "at the top of the stack");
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

/* Returns what the fault says of the layout, to end the verdict's clause; NULL if nothing. */
static const char *judge_fault(struct explanation *explanation)
{
	const struct layout *layout = &explanation->layout;
	const struct seen_crash *crash = &explanation->observation->crash;
	struct optional fault = crash->fault_address;

	/* With these signals the address is that of the instruction. */
	if (!fault.set || !layout->narrow_klass || crash_is_illegal_instruction(crash) ||
	    !strcmp(crash->signal.text, "SIGFPE"))
		return NULL;
	AUTO_FREE char *evidence = zero_id_evidence(explanation);
	uint64_t start =
		range_is_empty(layout->archive) ? layout->class_space.start : layout->archive.start;
	uint64_t id = (fault.value - layout->encoding.base) >> layout->encoding.shift;

	if (range_contains(zero_id_reach(layout), fault.value)) {
		judge_fault_at_base(explanation, fault.value);
		return "it used a zero Klass ID";
	}
	if (fault.value >= layout->encoding.base &&
	    range_contains((struct range){ start, layout->class_space.end }, fault.value)) {
		findings_add(&explanation->findings, FINDING_FAULT_IN_KLASS_RANGE,
			     "The faulting address 0x%" PRIx64
			     " lies among the Klasses, at or just above Klass ID %" PRIu64
			     ": probably a damaged ID, or that of a class that was unloaded.",
			     fault.value, id);
		return "it probably used a damaged Klass ID";
	}
	if (is_vacant_and_encodable(explanation, fault.value)) {
		findings_add(&explanation->findings, FINDING_FAULT_IN_ENCODING_RANGE,
			     "The faulting address 0x%" PRIx64
			     " is in the encoding range, but beyond the Klasses. If a Klass was "
			     "being read, an object's header was overwritten: its ID was 0x%" PRIx64
			     ", or just below.",
			     fault.value, id);
		return "it may have used an overwritten Klass ID";
	}
	if (evidence)
		report_zero_id(explanation, evidence, "");
	return evidence ? "it probably used a zero Klass ID" : NULL;
}

/* These functions trust an object's Klass. A wrong ID need not leave any other trace. */
static const char *judge_frame(const char *frame)
{
	if (*frame == 'V' && text_matches(frame, "* Klass::*|* oopDesc::size*|* oopDesc::klass*|"
						 "* LinkResolver::resolve_invoke*"))
		return "it was using an object's Klass, whose ID may be zero or overwritten";
	return NULL;
}

/* The file behind a page that could not be read in; "" if unknown; NULL for any other crash. */
static const char *unreadable_file(const struct explanation *explanation)
{
	const struct seen_crash *crash = &explanation->observation->crash;
	const struct maps_entry *mapping =
		maps_find(&explanation->observation->maps, crash->fault_address.value);

	if (!crash->fault_address.set || crash->sent_by_kill || crash->misaligned ||
	    !text_matches(crash->signal.text, "SIGBUS|EXCEPTION_IN_PAGE_ERROR"))
		return NULL;
	return mapping && *mapping->path == '/' ? mapping->path : "";
}

/* macOS gives SIGBUS for a protected page too, so the protection zone does not count. */
static bool is_in_archive(const struct explanation *explanation, const char *file)
{
	uint64_t fault = explanation->observation->crash.fault_address.value;

	return strstr(file, ".jsa") || strstr(file, ".aot") ||
	       (range_contains(explanation->layout.archive, fault) &&
		!range_contains(explanation->layout.protection_zone, fault));
}

static struct diagnosis judge_lost_archive(struct explanation *explanation, const char *file)
{
	const struct seen_crash *crash = &explanation->observation->crash;

	finding_set_fix(
		findings_add(&explanation->findings, FINDING_ARCHIVE_FILE_CHANGED,
			     "The page at 0x%" PRIx64 " could not be read from %s. The JVM "
			     "maps that file for as long as it runs, so it was cut short or "
			     "rewritten in place, or its disk or network mount went away",
			     crash->fault_address.value, *file ? file : "the archive"),
		"replace an archive or a JDK by writing a new file and renaming it, never "
		"with `cp` over the old one; and keep it on a local disk");
	explanation->death_involves_layout = true;
	return diagnose(
		CAUSE_ARCHIVE_FILE,
		"crashed with %s in its mapped archive: the file changed or went away while "
		"it ran",
		crash->signal.text);
}

/* frame::print_on_error() marks a frame with a letter. */
static const char *kind_of_frame(const char *frame)
{
	if (*frame == 'C')
		return "native code";
	return strspn(frame, "Vv") ? "the JVM" : "Java code";
}

static bool is_in_collector(const struct seen_crash *crash)
{
	if (crash->frame && *crash->frame == 'V' &&
	    text_matches(crash->frame, "* G1*|* PS*|* ParCompaction*|* ZMark*|* ZRelocate*|* "
				       "ZBarrier*|* Shenandoah*|* DefNew*|* Tenured*|* Serial*|* "
				       "MarkSweep*|*OopOopIterate*|*oop_oop_iterate*"))
		return true;
	return crash->in_gc_thread;
}

/* A collector is the first to read a header that other code has overwritten. */
static bool judge_compact_headers(struct explanation *explanation)
{
	const struct observation *observation = explanation->observation;

	if (observation->crash.sent_by_kill || !is_in_collector(&observation->crash) ||
	    !observation_has_compact_headers(observation))
		return false;
	finding_set_fix(
		findings_add(&explanation->findings, FINDING_CRASH_IN_COLLECTOR,
			     "The collector crashed, and object headers are compact. Code "
			     "that assumes a header of 12 bytes, through Unsafe or JNI, then "
			     "writes beside its field or array, and the collector finds the "
			     "damage. The report cannot tell whether that happened"),
		"try a run with -XX:-UseCompactObjectHeaders; if that holds, look for fixed "
		"offsets in libraries that use Unsafe or JNI");
	return true;
}

struct diagnosis judge_crash(struct explanation *explanation)
{
	const struct seen_crash *crash = &explanation->observation->crash;
	const char *file = unreadable_file(explanation);

	if (file && is_in_archive(explanation, file))
		return judge_lost_archive(explanation, file);
	struct diagnosis cached = judge_cached_code(explanation);

	if (cached.cause)
		return cached;
	explanation->death_involves_layout = judge_compact_headers(explanation);
	if (!*crash->signal.text)
		return diagnose(CAUSE_INTERNAL_ERROR, "crashed%s%s",
				crash->error ? " with an " : "",
				crash->error ?: ", but the line that says how is not here");
	const char *meaning = judge_fault(explanation) ?: judge_frame(crash->frame ?: "");

	explanation->death_involves_layout |= meaning != NULL;
	if (meaning)
		return diagnose(CAUSE_SIGNAL, "crashed with %s: %s", crash->signal.text, meaning);
	if (crash->sent_by_kill)
		return diagnose(CAUSE_SIGNAL, "was ended by a %s that a process sent to it",
				crash->signal.text);
	if (file && *file)
		return diagnose(
			CAUSE_SIGNAL,
			"crashed with %s in the mapped file %s, which was cut short or whose "
			"disk is full",
			crash->signal.text, file);
	if (!crash->frame)
		return diagnose(CAUSE_SIGNAL, "crashed with %s", crash->signal.text);
	return diagnose(CAUSE_SIGNAL, "crashed with %s in %s, at %s", crash->signal.text,
			kind_of_frame(crash->frame),
			crash->frame + 1 + strspn(crash->frame + 1, " "));
}
