#include "model/archive.h"

#include <string.h>

static bool is_same_build(const struct archive *archive, const struct target *target,
			  const char *ident)
{
	const struct release *dumper = &archive->target.release;

	if (ident)
		return !strcmp(archive->ident, ident);
	return archive->target.variant == target->variant &&
	       (!target->release.exact || dumper->update == target->release.update);
}

static mismatch_set mismatch_if(bool condition, enum mismatch_kind kind)
{
	return condition ? BIT(kind) : 0;
}

/* The most basic difference between the two JVMs; each implies the ones after it. */
static mismatch_set build_mismatch(const struct archive *archive, const struct target *target,
				   const char *ident)
{
	if (archive->synthetic)
		return 0;
	mismatch_set set = mismatch_if(archive->target.cpu != target->cpu ||
					       archive->target.system != target->system,
				       MISMATCH_PLATFORM) |
			   mismatch_if(archive->target.release.feature != target->release.feature,
				       MISMATCH_FORMAT);

	return set ?: mismatch_if(!is_same_build(archive, target, ident), MISMATCH_BUILD);
}

/*
 * The JVM wants exactly its own alignment, and not just a multiple. That is the page size, unless
 * it was built for a fixed one, as is usual where machines differ in theirs.
 */
static bool is_aligned_for(const struct archive *archive, const struct launch *launch)
{
	const struct target *target = &launch->target;
	uint64_t granularity = system_granularity(target->system, &launch->machine);
	uint64_t usual = system_archive_alignment(target->system, target->cpu, &launch->machine);

	return archive->alignment == granularity ||
	       (archive->alignment > granularity && archive->alignment == usual);
}

mismatch_set archive_mismatches(const struct archive *archive, const struct archive *base,
				const struct launch *launch, const struct settings *settings,
				const char *ident)
{
	const struct flags *flags = &launch->flags;
	bool resealed = base && !base->synthetic &&
			memcmp(&archive->base_crcs, &base->crcs, sizeof(base->crcs)) != 0;

	return build_mismatch(archive, &launch->target, ident) |
	       mismatch_if(archive->kind != (base ? ARCHIVE_DYNAMIC : ARCHIVE_STATIC),
			   MISMATCH_KIND) |
	       mismatch_if(!is_aligned_for(archive, launch), MISMATCH_REGION_ALIGNMENT) |
	       mismatch_if(archive->object_alignment != settings->object_alignment,
			   MISMATCH_OBJECT_ALIGNMENT) |
	       mismatch_if(archive->compact_strings != flag_on(flags, FLAG_COMPACT_STRINGS),
			   MISMATCH_COMPACT_STRINGS) |
	       mismatch_if(archive->compressed_oops != settings->compressed_oops,
			   MISMATCH_COMPRESSED_OOPS) |
	       mismatch_if(archive->compressed_class_pointers !=
				   settings->compressed_class_pointers,
			   MISMATCH_CLASS_POINTERS) |
	       mismatch_if(archive->compact_headers != settings->compact_headers,
			   MISMATCH_COMPACT_HEADERS) |
	       mismatch_if(flag_on(flags, FLAG_VERIFY_LOCAL) && !archive->verified_jdk_classes,
			   MISMATCH_VERIFICATION) |
	       mismatch_if(
		       archive->aot_linked == TRI_YES &&
			       !archive_heap_is_usable(&launch->target, settings, base ?: archive),
		       MISMATCH_LINKED_HEAP) |
	       mismatch_if(resealed && archive->kind == ARCHIVE_DYNAMIC, MISMATCH_BASE);
}

bool archive_heap_is_usable(const struct target *target, const struct settings *settings,
			    const struct archive *archive)
{
	const struct collector *collector = settings->collector;
	int since = settings->compressed_oops ? collector->loads_heap_since
					      : collector->loads_wide_heap_since;

	return archive->synthetic || archive->streamed_heap ||
	       (since && target->release.feature >= since);
}

void archive_synthesize(const struct launch *launch, const struct settings *settings, uint64_t size,
			struct archive *archive)
{
	const struct target *target = &launch->target;
	uint64_t alignment =
		system_archive_alignment(target->system, target->cpu, &launch->machine);

	*archive = (struct archive){
		.kind = ARCHIVE_STATIC,
		.synthetic = true,
		.target = *target,
		.alignment = alignment,
		.requested_base =
			target_is_64_bit(target) ? GIB(32) : target->system->archive_base_32_bit,
		.mapped_size = align_up(size, alignment),
		.object_alignment = settings->object_alignment,
		.compact_headers = settings->compact_headers,
		.compressed_oops = settings->compressed_oops,
		.compressed_class_pointers = settings->compressed_class_pointers,
		.compact_strings = flag_on(&launch->flags, FLAG_COMPACT_STRINGS),
	};
}

/* Default archives vary by build, from 10M to 15M, so all take the same 16M of the reservation. */
uint64_t archive_typical_size(const struct target *target)
{
	return target_is_64_bit(target) ? MIB(14) : MIB(11);
}

struct label archive_default_name(const struct target *target, const struct settings *settings)
{
	const char *headers = "";

	if (!target_is_64_bit(target))
		return label_format("classes.jsa");
	if (settings->compact_headers != target_traits(target)->compact_headers_by_default)
		headers = settings->compact_headers ? "_coh" : "_nocoh";
	return label_format("classes%s%s%s.jsa", settings->compressed_oops ? "" : "_nocoops",
			    headers, settings->preview ? "_preview" : "");
}

void archive_needed_flags(const struct archive *archive, const struct target *target,
			  struct strings *words)
{
	const struct flag_rule *headers = flag_rule_by_id(target, FLAG_COMPACT_HEADERS);

	if (!archive->compact_strings)
		strings_add(words, "-XX:-CompactStrings");
	if (!target_is_64_bit(target) || !target_is_64_bit(&archive->target))
		return;
	if (headers &&
	    archive->compact_headers != target_traits(target)->compact_headers_by_default) {
		if (headers->lock == LOCK_EXPERIMENTAL)
			strings_add(words, "-XX:+UnlockExperimentalVMOptions");
		strings_add(words, "-XX:%c%s", archive->compact_headers ? '+' : '-', headers->name);
	}
	if (!archive->compressed_oops)
		strings_add(words, "-XX:-UseCompressedOops");
	if (!archive->compressed_class_pointers && flag_is_honoured(target, FLAG_CLASS_POINTERS))
		strings_add(words, "-XX:-UseCompressedClassPointers");
	if (archive->object_alignment != 8)
		strings_add(words, "-XX:ObjectAlignmentInBytes=%u", archive->object_alignment);
}

const char *archive_kind_name(enum archive_kind kind)
{
	static const char *const names[] = {
		[ARCHIVE_STATIC] = "static",
		[ARCHIVE_DYNAMIC] = "dynamic",
		[ARCHIVE_AOT_CONFIGURATION] = "aot-configuration",
	};

	return names[kind];
}
