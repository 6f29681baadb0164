#include "analysis/lookup/klass_lookup.h"

#include <ctype.h>
#include <inttypes.h>
#include <string.h>

#include "analysis/plan/start_findings.h"
#include "base/alloc.h"
#include "model/encoding.h"

enum {
	MARK_LOCK_MASK = 3,
	MARK_FORWARDED = 3,
	POINTER_BITS = 48,
};

#define complain(lookup, id, format, ...) \
	findings_add(&(lookup)->findings, id, "%s: " format, (lookup)->input, ##__VA_ARGS__)

void klass_lookup_deinit(struct klass_lookup *lookup)
{
	free(lookup->class_name);
	findings_deinit(&lookup->findings);
}

static enum klass_spot spot_of(const struct klass_resolver *resolver, uint64_t address)
{
	if (!range_contains(encoding_range(resolver->encoding), address))
		return SPOT_OUTSIDE;
	if (range_contains(resolver->protection_zone, address))
		return SPOT_PROTECTION_ZONE;
	if (range_contains(resolver->archive, address))
		return SPOT_ARCHIVE;
	if (range_contains(resolver->class_space, address))
		return SPOT_CLASS_SPACE;
	if (!range_is_empty(resolver->klass_range) &&
	    !range_contains(resolver->klass_range, address))
		return SPOT_OUTSIDE;
	return range_is_empty(resolver->archive) || range_is_empty(resolver->class_space)
		       ? SPOT_UNKNOWN
		       : SPOT_GAP;
}

static enum reading choose_reading(const struct klass_resolver *resolver, uint64_t value)
{
	if (value < BIT(resolver->encoding.bits))
		return READ_ID;
	if (range_contains(resolver->archive, value) ||
	    range_contains(resolver->class_space, value))
		return READ_ADDRESS;
	if (resolver->encoding.bits != narrow_klass_bits(true) || !(value >> MARK_KLASS_SHIFT))
		return READ_ID;
	/* Read as a mark word, a pointer would be a locked object with an impossibly low ID. */
	return value < BIT(POINTER_BITS) && !(value & MARK_LOCK_MASK) ? READ_ADDRESS : READ_MARK;
}

static void complain_too_wide(struct klass_lookup *lookup, const struct klass_resolver *resolver)
{
	unsigned bits = resolver->encoding.bits;
	struct finding *finding =
		complain(lookup, FINDING_ID_OUT_OF_RANGE, "an ID has %u bits here, and this has %u",
			 bits, log2_floor(lookup->id.value) + 1);

	if (bits > narrow_klass_bits(true))
		finding_set_fix(finding,
				"without compact headers, take only the 4 bytes at offset 8 "
				"of the object; for a Klass address, use encode");
	else if (bits == narrow_klass_bits(true))
		finding_set_fix(finding,
				"give the whole mark word, or its top 22 bits; a mark word "
				"this small has ID 0 (--as mark)");
}

static void decode(struct klass_lookup *lookup, const struct klass_resolver *resolver, uint64_t id)
{
	uint64_t address;

	lookup->id = optional_of(id);
	if (id >= BIT(resolver->encoding.bits)) {
		lookup->spot = SPOT_OUTSIDE;
		complain_too_wide(lookup, resolver);
		lookup->id = (struct optional){ 0 };
	} else if (__builtin_add_overflow(resolver->encoding.base, id << resolver->encoding.shift,
					  &address)) {
		lookup->spot = SPOT_OUTSIDE;
		complain(lookup, FINDING_ID_OUT_OF_RANGE, "its address does not fit 64 bits");
	} else {
		lookup->address = optional_of(address);
		lookup->spot = spot_of(resolver, address);
	}
}

static void encode(struct klass_lookup *lookup, const struct klass_resolver *resolver,
		   uint64_t address)
{
	struct encoding encoding = resolver->encoding;
	struct range reach = encoding_range(encoding);

	lookup->address = optional_of(address);
	lookup->spot = spot_of(resolver, address);
	if (!range_contains(reach, address))
		complain(lookup, FINDING_ADDRESS_NOT_ENCODABLE,
			 "IDs reach only [0x%" PRIx64 ", 0x%" PRIx64 "), and 0x%" PRIx64
			 " is %s that",
			 reach.start, reach.end, address,
			 address < reach.start ? "below" : "above");
	else if (!is_aligned(address - encoding.base, BIT(encoding.shift)))
		complain(lookup, FINDING_ADDRESS_NOT_ENCODABLE,
			 "with shift %u, only every %" PRIu64 " bytes from the base have an ID",
			 encoding.shift, BIT(encoding.shift));
	else
		lookup->id = optional_of((address - encoding.base) >> encoding.shift);
}

static void complain_out_of_range(struct klass_lookup *lookup,
				  const struct klass_resolver *resolver)
{
	struct range klasses = resolver->klass_range;

	if (lookup->spot == SPOT_PROTECTION_ZONE) {
		complain(lookup, FINDING_ID_OUT_OF_RANGE,
			 "0x%" PRIx64 " is in the protection zone, where any access faults",
			 lookup->address.value);
		return;
	}
	if (range_is_empty(klasses) || klasses.start < resolver->encoding.base) {
		complain(lookup, FINDING_ID_OUT_OF_RANGE,
			 "0x%" PRIx64 " is outside the Klass range", lookup->address.value);
		return;
	}
	if (range_contains(resolver->protection_zone, klasses.start))
		klasses.start = resolver->protection_zone.end;
	struct range ids = encoding_id_range(resolver->encoding, klasses);

	complain(lookup, FINDING_ID_OUT_OF_RANGE,
		 "0x%" PRIx64 " is outside the Klass range; valid IDs are 0x%" PRIx64
		 " to 0x%" PRIx64,
		 lookup->address.value, ids.start, ids.end - 1);
}

/* An archive knows the sizes, so a pointer to a field can be told from a wild one. */
static void complain_no_klass(struct klass_lookup *lookup, const struct klass_resolver *resolver)
{
	uint64_t address = lookup->address.value, offset = address - resolver->archive.start;
	const struct klass *below =
		lookup->spot == SPOT_ARCHIVE
			? census_at_or_below(&resolver->archives->census, offset)
			: NULL;

	if (below && offset - below->offset < below->size) {
		AUTO_FREE char *name = klass_name(below);

		complain(lookup, FINDING_NO_KLASS_THERE,
			 "no Klass starts at 0x%" PRIx64 ", which is %" PRIu64
			 " bytes into that of %s",
			 address, offset - below->offset, name);
	} else {
		complain(lookup, FINDING_NO_KLASS_THERE, "no Klass starts at 0x%" PRIx64 "%s",
			 address,
			 lookup->spot == SPOT_GAP ? ", between archive and class space" : "");
	}
}

static struct error *judge(struct klass_lookup *lookup, struct klass_resolver *resolver)
{
	if (!lookup->id.value) {
		finding_set_fix(
			complain(lookup, FINDING_NULL_ID,
				 "ID 0 is null, and decodes to the base itself"),
			"look for an object that is not yet initialised, was overwritten, or "
			"is none at all");
		return NULL;
	}
	if (lookup->spot == SPOT_PROTECTION_ZONE || lookup->spot == SPOT_OUTSIDE) {
		complain_out_of_range(lookup, resolver);
		return NULL;
	}
	TRY(klass_resolver_name(resolver, lookup->address.value, &lookup->class_name));
	if (!lookup->class_name &&
	    (lookup->spot == SPOT_GAP || klass_resolver_can_name(resolver, lookup->address.value)))
		complain_no_klass(lookup, resolver);
	return NULL;
}

struct error *klass_lookup_init(struct klass_lookup *lookup, struct klass_resolver *resolver,
				const char *input, uint64_t value, enum reading reading)
{
	*lookup = (struct klass_lookup){ input, reading == READ_BY_SIZE
							? choose_reading(resolver, value)
							: reading };
	if (lookup->reading == READ_ID)
		decode(lookup, resolver, value);
	else if (lookup->reading == READ_MARK)
		decode(lookup, resolver, value >> MARK_KLASS_SHIFT);
	else
		encode(lookup, resolver, value);
	if (!lookup->findings.count)
		TRY(judge(lookup, resolver));
	if (!lookup->findings.count && lookup->reading == READ_MARK &&
	    (value & MARK_LOCK_MASK) == MARK_FORWARDED)
		complain(lookup, FINDING_FORWARDED_MARK,
			 "the collector has marked this object, so the word may be the address of "
			 "its copy");
	return NULL;
}

/* "String" and "java.util.Map.Entry" are how source code has it, and not how the JVM does. */
static bool looks_like_source_name(const char *name)
{
	const char *last_dot = strrchr(name, '.');

	if (!last_dot)
		return isupper((unsigned char)*name) && !strchr(name, '/');
	const char *before = memrchr(name, '.', (size_t)(last_dot - name));

	return isupper((unsigned char)(before ? before[1] : *name));
}

void klass_lookup_init_missing(struct klass_lookup *lookup, const struct klass_resolver *resolver,
			       const char *input)
{
	*lookup = (struct klass_lookup){ input, READ_CLASS };
	if (!klass_resolver_has_names(resolver))
		finding_set_fix(
			complain(lookup, FINDING_CLASS_NOT_FOUND, "no classes are known"),
			"name an archive (--archive, --jdk), a process (--pid) or a core (--core)");
	else if (resolver->jvm)
		complain(lookup, FINDING_CLASS_NOT_FOUND, "no such class is loaded in %s",
			 resolver->origin);
	else
		complain(lookup, FINDING_CLASS_NOT_FOUND,
			 "no such class is in %s, and any other gets its ID only when it is loaded",
			 klass_resolver_file(resolver)->file.name);
	if (klass_resolver_has_names(resolver) && looks_like_source_name(input))
		finding_set_fix(
			lookup->findings.items,
			"give the package, and $ before a nested class: 'java.util.Map$Entry'");
}

static void judge_on_cpu(const struct layout *layout, struct findings *findings)
{
	uint64_t reach = range_size(encoding_range(layout->encoding));
	AUTO_FREE char *reason = layout->aborts ? layout_abort_reason(layout) : NULL;

	if (reason)
		findings_add(findings, FINDING_UNDECODABLE_BASE,
			     "%s cannot decode base 0x%" PRIx64
			     " with shift %u and a range of %s: %s",
			     target_label(&layout->shape.target).text, layout->encoding.base,
			     layout->encoding.shift,
			     size_label(range_size(layout->klass_range)).text, reason);
	if (range_size(layout->klass_range) > reach)
		findings_add(findings, FINDING_KLASSES_OUT_OF_REACH,
			     "IDs of %u bits with shift %u reach %s, and the range is %s",
			     layout->encoding.bits, layout->encoding.shift, size_label(reach).text,
			     size_label(range_size(layout->klass_range)).text);
}

void klass_resolver_findings(const struct klass_resolver *resolver, struct findings *findings)
{
	const struct scenario *scenario = resolver->scenario;

	if (scenario)
		judge_start(scenario, findings);
	judge_klass_room(&resolver->klass_room, resolver->encoding.bits <= narrow_klass_bits(true),
			 findings);
	if (resolver->on_cpu.shape.target.cpu)
		judge_on_cpu(&resolver->on_cpu, findings);
	if (!resolver->has_encoding && (!scenario || scenario->outcome.reserved))
		findings_add(findings, FINDING_NO_ENCODING, "%s has no narrow Klass IDs: %s",
			     resolver->origin,
			     resolver->jvm && resolver->jvm->observation.initialized == TRI_NO
				     ? "it has not yet set its encoding"
				     : "its class pointers are not compressed");
	else if (scenario && scenario->outcome.basis == BASIS_EXAMPLE && scenario->outcome.reserved)
		finding_set_fix(
			findings_add(findings, FINDING_EXAMPLE_ADDRESSES,
				     "this start is one of many, so only the IDs of archived "
				     "classes hold for a real one"),
			"name the real one with --log, --pid, --core or --at");
	if (resolver->nameless)
		findings_add(findings, FINDING_CLASSES_UNKNOWN, "classes cannot be named: %s",
			     resolver->nameless->message);
	if (resolver->source == RESOLVER_PACKED)
		findings_add(
			findings, FINDING_PACKED_IS_PROPOSAL,
			"the packed word was proposed in JDK-8314890, and no JDK has it; it does "
			"not hold the width of an ID, which is taken to be %u bits",
			resolver->encoding.bits);
}

const char *const spot_names[] = {
	[SPOT_PROTECTION_ZONE] = "protection-zone", [SPOT_ARCHIVE] = "archive", [SPOT_GAP] = "gap",
	[SPOT_CLASS_SPACE] = "class-space",	    [SPOT_OUTSIDE] = "outside",
};

const char *const reading_names[] = {
	[READ_BY_SIZE] = "auto",    [READ_ID] = "id",	    [READ_MARK] = "mark",
	[READ_ADDRESS] = "address", [READ_CLASS] = "class",
};
