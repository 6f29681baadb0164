#include "analysis/size/forecast.h"

#include "model/start.h"

#define DEFAULT_CLASS_SPACE GIB(1)
#define MOST_CLASSES BIT(32)

const struct milestone_text milestone_texts[MILESTONE_COUNT] = {
	[MILESTONE_HEAP_OBJECT] = { "heap_object_limit",
				    "fails to dump: an archived heap object is too large" },
	[MILESTONE_DUMP_LIMIT] = { "dump_limit", "reaches the dump limit" },
	[MILESTONE_CLASS_SPACE] = { "loses_class_space", "starts to lose class space" },
	[MILESTONE_NEEDS_SPLIT] = { "needs_split", "needs split mode" },
	[MILESTONE_OUTGROWS_SPLIT] = { "outgrows_split", "outgrows split mode" },
};

/* What is there whatever the count, and what each class of the top archive adds. */
struct proportions {
	struct start start; /* Only its target and settings are set. */
	uint64_t base_bytes, base_klass_bytes;
	double bytes, klass_bytes;
};

static uint64_t mapped_size(const struct proportions *growth, uint64_t classes)
{
	return growth->base_bytes + (uint64_t)(growth->bytes * (double)classes);
}

static bool has_passed(const struct proportions *growth, enum milestone milestone, uint64_t classes)
{
	const struct start *start = &growth->start;
	struct split_request request = {
		.klass_region = optional_of(growth->base_klass_bytes +
					    (uint64_t)(growth->klass_bytes * (double)classes)),
		.min_class_space = { milestone == MILESTONE_CLASS_SPACE, DEFAULT_CLASS_SPACE },
	};
	struct split split;

	if (milestone == MILESTONE_DUMP_LIMIT)
		return mapped_size(growth, classes) > start_dump_limit(start);
	split_judge(&start->launch, &start->settings, &request, mapped_size(growth, classes),
		    &split);
	return milestone == MILESTONE_OUTGROWS_SPLIT ? split.fits == TRI_NO
						     : split.needed == TRI_YES;
}

/*
 * ArchiveHeapWriter::is_too_large_to_archive(). With the module graph, the heap holds the platform
 * loader's parallelLockMap, which has an entry for each class of the class path. The table of that
 * ConcurrentHashMap doubles when it is three quarters full, and has a header besides its slots.
 */
static void forecast_heap_object(const struct source_finder *finder,
				 const struct proportions *growth, struct forecast *forecast,
				 struct strings *assumptions)
{
	const struct census *census = &finder->archives->census;
	const struct archive_header *header = &archive_set_highest(finder->archives)->header;
	uint64_t limit = header->format->dialect->heap_object_limit;
	uint64_t slots = limit / 2 / (header->archive.compressed_oops ? 4 : 8), entries = 0;

	if (!limit || !finder->at.package || header->archive.kind == ARCHIVE_DYNAMIC)
		return;
	for (size_t i = 0; i < census->count; i++)
		entries += path_index_of(finder, &census->klasses[i]) > 0;
	uint64_t classes = forecast->classes + subtract_saturated(slots / 4 * 3, entries);

	forecast->at[MILESTONE_HEAP_OBJECT].classes = optional_of(classes);
	forecast->at[MILESTONE_HEAP_OBJECT].mapped_size = mapped_size(growth, classes);
	strings_add(
		assumptions,
		"This JDK archives no heap object over %s, and a class loader's table outgrows "
		"that if the further classes are on the class path. JDK 25 and dynamic archives "
		"have no such limit.",
		size_label(limit).text);
}

void forecast_make(const struct source_finder *finder, struct forecast *forecast,
		   struct strings *assumptions)
{
	const struct archive_set *archives = finder->archives;
	const struct cds_archive *archive = &archive_set_highest(archives)->header.archive;
	const struct census *census = &archives->census;
	struct proportions growth = {
		.start = { .launch.target = archive->target,
			   .settings = { .compact_headers = true,
					 .class_space_size = DEFAULT_CLASS_SPACE } },
		.base_bytes = archive->mapped_start,
	};
	uint64_t classes[2] = { 0 }, klass_bytes[2] = { 0 }; /* Of the base, and of the top. */

	/* Split mode has compact headers, and with them the widest alignment of Klasses. */
	for (size_t i = 0; i < census->count; i++) {
		classes[i >= census->base_count] += !kind_is_array(census->klasses[i].kind);
		klass_bytes[i >= census->base_count] +=
			align_up(census->klasses[i].size, BIT(narrow_klass_max_shift(true)));
	}
	*forecast = (struct forecast){ classes[0] + classes[1] };
	if (!classes[1])
		return;
	growth.base_klass_bytes = klass_bytes[0];
	growth.bytes = (double)(archive->mapped_size - archive->mapped_start) / (double)classes[1];
	growth.klass_bytes = (double)klass_bytes[1] / (double)classes[1];
	forecast->bytes_per_class = growth.bytes;
	forecast->klass_bytes_per_class = growth.klass_bytes;

	enum milestone end = !archive->compressed_class_pointers ? MILESTONE_CLASS_SPACE
			     : census_klass_region(census).set	 ? MILESTONE_COUNT
								 : MILESTONE_OUTGROWS_SPLIT;

	for (enum milestone milestone = MILESTONE_DUMP_LIMIT; milestone < end; milestone++) {
		uint64_t count =
			FIRST_WHERE(more, 1, MOST_CLASSES, has_passed(&growth, milestone, more));

		forecast->at[milestone].classes = optional_of(classes[0] + count);
		forecast->at[milestone].mapped_size = mapped_size(&growth, count);
	}
	strings_add(assumptions, "The forecast takes further classes to be like these%s.",
		    archive->compressed_class_pointers
			    ? ", and a class space of 1G, of which 16M must be left. Split mode "
			      "(JDK-8377137) is a proposal, and needs compact headers"
			    : "");
	forecast_heap_object(finder, &growth, forecast, assumptions);
}
