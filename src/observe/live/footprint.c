/*
 * The JVM reserves without access, and commits from the bottom up. So a reservation of its own
 * begins with writable memory at an aligned address, and ends with at most one inaccessible
 * mapping. What others have reserved has no committed start, or is small.
 */
#include "observe/live/footprint.h"

#include "base/strings.h"
#include "model/encoding.h"

#define HEAP_ALIGNMENT MIB(2)	     /* The least of any collector. */
#define CLASS_SPACE_ALIGNMENT MIB(4) /* The least of any release. */
#define USUAL_CLASS_SPACE GIB(1)
#define COMMIT_GRANULE KIB(64)	 /* Of metaspace; also the protection zone without CDS. */
#define ARCHIVE_HEAD_MAX MIB(2)	 /* The header, padded to the largest region alignment. */
#define HEAP_PREFIX_MAX MIB(512) /* The largest heap alignment. */
#define LOW_MEMORY TIB(1)	 /* Below here nothing lands unless it asks to. */
#define ARENA_BYTES MIB(64)	 /* What malloc and the rest of metaspace reserve at a time. */

static bool is_anonymous(const struct maps_entry *entry)
{
	return !*entry->path || after_prefix(entry->path, "[anon:") ||
	       after_prefix(entry->path, "/anon_hugepage");
}

static bool is_reserved(const struct maps_entry *entry)
{
	return is_anonymous(entry) && after_prefix(entry->permissions, "---");
}

static bool is_committed(const struct maps_entry *entry)
{
	return is_anonymous(entry) && after_prefix(entry->permissions, "rw-");
}

/* The mapping that begins where `entry` ends, or NULL. */
static const struct maps_entry *above(const struct maps *maps, const struct maps_entry *entry)
{
	bool touches =
		entry + 1 < maps->entries + maps->count && entry[1].range.start == entry->range.end;

	return touches ? entry + 1 : NULL;
}

/* The inaccessible mapping that ends where `entry` begins; else an empty range there. */
static struct range guard_below(const struct maps *maps, const struct maps_entry *entry)
{
	if (entry > maps->entries && above(maps, entry - 1) && is_reserved(entry - 1))
		return entry[-1].range;
	return range_at(entry->range.start, 0);
}

/* The files that are mapped from their first byte, sorted. */
static void list_headed(const struct maps *maps, struct strings *headed)
{
	for (size_t i = 0; i < maps->count; i++) {
		if (*maps->entries[i].path == '/' && !maps->entries[i].offset)
			strings_add(headed, "%s", maps->entries[i].path);
	}
	strings_sort(headed);
}

/* An archive can have any name, but its header is read and never mapped. */
static bool is_archive(const struct strings *headed, const struct maps_entry *entry)
{
	return *entry->path == '/' && entry->permissions[3] == 'p' && entry->offset &&
	       !strings_has(headed, entry->path);
}

static struct range find_archive(const struct maps *maps, const struct strings *headed)
{
	for (const struct maps_entry *entry = maps->entries; entry < maps->entries + maps->count;
	     entry++) {
		if (entry->offset > ARCHIVE_HEAD_MAX || !is_archive(headed, entry))
			continue;
		struct range range = entry->range;
		uint64_t zone = range.start - entry->offset; /* As large as the file's header. */

		if (range_contains(guard_below(maps, entry), zone) &&
		    is_aligned(zone, CLASS_SPACE_ALIGNMENT))
			range.start = zone;
		while ((entry = above(maps, entry)) && is_archive(headed, entry))
			range.end = entry->range.end;
		return range;
	}
	return (struct range){ 0 };
}

static bool is_metaspace(const struct maps_entry *entry)
{
	return entry && (is_reserved(entry) || is_committed(entry)) &&
	       is_aligned(entry->range.start, COMMIT_GRANULE);
}

/* The inaccessible end of the metaspace that `entry` is in. Small holes do not end a metaspace. */
static const struct maps_entry *tail_of(const struct maps *maps, const struct maps_entry *entry)
{
	while (is_metaspace(above(maps, entry)) &&
	       (!is_reserved(entry) || range_size(entry->range) < 2 * CLASS_SPACE_ALIGNMENT))
		entry++;
	return entry;
}

static struct range class_space_from(const struct maps *maps, const struct maps_entry *entry,
				     const struct maps_entry *tail, uint64_t start)
{
	uint64_t size = tail->range.end - start;

	/* Unloading can leave holes that pass for the tail. */
	for (; is_metaspace(entry) && entry->range.end - start <= USUAL_CLASS_SPACE;
	     entry = above(maps, entry)) {
		if (entry->range.end - start == USUAL_CLASS_SPACE)
			return range_at(start, USUAL_CLASS_SPACE);
	}
	/* The kernel merges the tail with a neighbour of the same kind. */
	if (size > USUAL_CLASS_SPACE &&
	    (size > KLASS_RANGE_MAX || !is_aligned(size, CLASS_SPACE_ALIGNMENT)))
		size = USUAL_CLASS_SPACE;
	return range_at(start, align_down(size, CLASS_SPACE_ALIGNMENT));
}

static struct range class_space_after(const struct maps *maps, struct range archive)
{
	const struct maps_entry *entry = maps_find(maps, archive.end);

	while (entry && is_reserved(entry))
		entry = above(maps, entry);
	if (!entry || !is_committed(entry) ||
	    !is_aligned(entry->range.start, CLASS_SPACE_ALIGNMENT) ||
	    entry->range.start - archive.end >= 4 * CLASS_SPACE_ALIGNMENT)
		return (struct range){ 0 };
	return class_space_from(maps, entry, tail_of(maps, entry), entry->range.start);
}

/*
 * A class space is committed in granules, and most heaps in megabytes; the other heaps have a
 * second generation after the first. A class space of the usual size is found even if its first
 * mapping is merged with a heap's last.
 */
static struct range find_class_space(const struct maps *maps)
{
	const struct maps_entry *tail = NULL;
	struct range best = { 0 };

	for (const struct maps_entry *entry = maps->entries; entry < maps->entries + maps->count;
	     entry++) {
		if (!is_committed(entry) || !is_aligned(entry->range.end, COMMIT_GRANULE) ||
		    is_aligned(entry->range.end, MIB(1)))
			continue;
		if (!tail || tail < entry)
			tail = tail_of(maps, entry);
		const struct maps_entry *next = above(maps, tail);
		struct range head = { entry->range.start - COMMIT_GRANULE, entry->range.end };
		uint64_t usual = tail->range.end - USUAL_CLASS_SPACE;
		uint64_t start = align_down(entry->range.start, CLASS_SPACE_ALIGNMENT);

		if (range_contains(head, usual) && is_aligned(usual, CLASS_SPACE_ALIGNMENT))
			return range_at(usual, USUAL_CLASS_SPACE);
		if (!range_contains(head, start) ||
		    (start < LOW_MEMORY && next && is_committed(next)))
			continue;
		struct range range = class_space_from(maps, entry, tail, start);

		if ((start < LOW_MEMORY || range_size(range) > ARENA_BYTES) &&
		    range_size(range) > range_size(best))
			best = range;
	}
	return best;
}

/* Generations and archived objects leave several committed parts. `end` is not passed. */
static struct range heap_from(const struct maps *maps, const struct strings *headed,
			      const struct maps_entry *entry, uint64_t end)
{
	uint64_t start = entry->range.start;
	const struct maps_entry *next;

	while ((next = above(maps, entry)) && next->range.start < end) {
		/* A heap is put right below 4G or 32G where it can be. */
		bool at_top = entry->range.end == GIB(4) || entry->range.end == GIB(32);

		if (is_reserved(next) ? is_reserved(entry) || at_top
				      : !is_committed(next) && !is_archive(headed, next))
			break;
		entry = next;
	}
	return (struct range){ start, align_down(min_u64(entry->range.end, end), HEAP_ALIGNMENT) };
}

/* Only in low memory: where the kernel chooses, the heap merges with its neighbours. */
static void find_heap(const struct maps *maps, const struct strings *headed,
		      struct footprint *footprint)
{
	struct range klasses = footprint->class_space;
	uint64_t passed = 0; /* A heap that starts below here is part of one already seen. */

	if (!range_is_empty(footprint->archive))
		klasses = (struct range){ footprint->archive.start,
					  max_u64(footprint->archive.end, klasses.end) };
	for (const struct maps_entry *entry = maps->entries; entry < maps->entries + maps->count;
	     entry++) {
		uint64_t start = entry->range.start;

		if ((!is_committed(entry) && !is_archive(headed, entry)) || start >= LOW_MEMORY ||
		    start < passed || !is_aligned(start, HEAP_ALIGNMENT) ||
		    range_contains(klasses, start))
			continue;
		struct range heap = heap_from(maps, headed, entry,
					      start < klasses.start ? klasses.start : UINT64_MAX);
		struct range prefix = guard_below(maps, entry);
		bool based = heap.end > GIB(32) && range_size(prefix) <= HEAP_PREFIX_MAX;

		passed = heap.end;
		if (range_size(heap) <= range_size(footprint->heap))
			continue;
		footprint->heap = heap;
		footprint->heap_prefix = based ? prefix : (struct range){ 0 };
	}
}

void footprint_find(const struct maps *maps, struct footprint *footprint)
{
	AUTO_STRINGS struct strings headed = { 0 };

	list_headed(maps, &headed);
	*footprint = (struct footprint){ .archive = find_archive(maps, &headed) };
	footprint->class_space = range_is_empty(footprint->archive)
					 ? find_class_space(maps)
					 : class_space_after(maps, footprint->archive);
	find_heap(maps, &headed, footprint);
}

static bool is_zgc_heap(const struct maps_entry *entry)
{
	return strstr(entry->path, "java_heap");
}

void footprint_find_zgc(const struct maps *maps, struct space *space)
{
	for (size_t i = 0; i < maps->count; i++) {
		const struct maps_entry *entry = &maps->entries[i], *next;
		struct range range = entry->range;

		if (!is_zgc_heap(entry) || space_blocker(space, range))
			continue;
		/* In a core from gcore, what is only reserved counts as readable. */
		while ((next = above(maps, entry)) &&
		       (is_zgc_heap(next) || (is_anonymous(next) && next->permissions[1] != 'w')))
			entry = next;
		range.end = entry->range.end;
		space_occupy(space, range, "heap");
	}
}
