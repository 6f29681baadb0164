/* Gives every byte of an archive to one owner. */
#include <inttypes.h>

#include "analysis/size/objects.h"
#include "analysis/size/sources.h"
#include "base/alloc.h"
#include "jdk/archive/contents.h"
#include "jdk/archive/heap_walk.h"
#include "jdk/archive/symbol.h"

enum {
	/* CompileTrainingData, MethodTrainingData, Method, ConstMethod, ConstantPool, Klass. */
	LONGEST_CHAIN = 6,
	LEADING_WORDS = 8, /* An anchor names what it belongs to within so many. */
};

struct attribution {
	struct source_finder *finder;
	struct profile *profile;
	const struct census *census;
	const struct archive_file *file;
	struct objects *objects;
	uint32_t *klass_owners; /* By the index in the census; 0 until one is needed. */
};

/*
 * Cuts the name of a Klass down to that of the class that it goes with: an array's element, and
 * the host of a lambda or another hidden class. "[La.B$$Lambda/0x800000002;" becomes "a.B". One
 * with no host, such as a LambdaForm, only loses its address.
 */
static void cut_to_host(char *name)
{
	size_t depth = strspn(name, "["), length = strlen(name);

	if (depth && name[depth] == 'L' && name[length - 1] == ';') {
		name[length - 1] = '\0';
		memmove(name, name + depth + 1, length - depth - 1);
	} else if (depth) {
		memmove(name + 1, name + depth, length - depth + 1);
	}
	if (cut_hidden_name(name))
		cut_to_maker(name);
}

/* Where two loaders have a class of that name, one from the same place is preferred. */
static const struct klass *find_host(const struct attribution *work, const struct klass *klass,
				     const char *name)
{
	enum { MOST_NAMESAKES = 8 };
	const struct klass *first = census_find(work->census, name, NULL), *host = first;
	int index = path_index_of(work->finder, klass);

	for (int i = 0; host && i < MOST_NAMESAKES; i++) {
		if (path_index_of(work->finder, host) == index)
			return host;
		host = census_find(work->census, name, host);
	}
	return first ?: klass;
}

static uint32_t owner_of_klass(struct attribution *work, const struct klass *klass)
{
	AUTO_FREE char *name = klass_name(klass);
	size_t length = strlen(name);

	cut_to_host(name);
	const struct klass *host = strlen(name) == length ? klass : find_host(work, klass, name);
	uint32_t *owner = &work->klass_owners[host - work->census->klasses];

	if (!*owner)
		*owner =
			profile_add_owner(work->profile, name, source_of(work->finder, host, name));
	return *owner;
}

static void own_klasses(struct attribution *work)
{
	for (size_t i = work->census->base_count; i < work->census->count; i++) {
		const struct klass *klass = &work->census->klasses[i];
		struct metadata_object *object = objects_at(work->objects, klass->offset);
		uint32_t owner = owner_of_klass(work, klass);

		work->profile->owners[owner].classes += !kind_is_array(klass->kind);
		if (!object)
			continue;
		object->owner = owner;
		if (object > work->objects->items && object[-1].kind == OBJECT_INFO_POINTER)
			object[-1].owner = owner;
	}
}

/*
 * An anchor belongs with the first anchor that it points to: a Method with its ConstMethod, that
 * with its ConstantPool, and that with its Klass. Profiles begin with their Method or Klass.
 */
static uint32_t owner_of_anchor(struct objects *objects, const struct metadata_object *anchor)
{
	for (int step = 0; anchor && step < LONGEST_CHAIN && !anchor->owner; step++) {
		const struct metadata_object *next;
		uint32_t cursor = 0;

		do
			next = objects_follow(objects, anchor, &cursor, LEADING_WORDS);
		while (next && !object_is_anchor(next));
		anchor = next;
	}
	return anchor ? anchor->owner : OWNER_NONE;
}

/*
 * Hands the owner of each anchor on to all that it leads to, short of other anchors. What gets a
 * second owner is shared, and hands that on. So an object changes twice at most, cycles or not.
 */
static void spread_owners(struct objects *objects)
{
	AUTO_FREE uint32_t *pending = xcalloc(2 * objects->count + 1, sizeof(*pending));

	for (size_t i = 0; i < objects->count; i++) {
		struct metadata_object *anchor = &objects->items[i], *target;
		size_t count = 0;

		if (!object_is_anchor(anchor))
			continue;
		anchor->owner = owner_of_anchor(objects, anchor);
		if (anchor->owner)
			pending[count++] = (uint32_t)i;
		while (count) {
			const struct metadata_object *object = &objects->items[pending[--count]];
			uint32_t cursor = 0;

			while ((target = objects_follow(objects, object, &cursor, UINT32_MAX))) {
				if (object_is_anchor(target) || target->owner == object->owner ||
				    target->owner == OWNER_SHARED)
					continue;
				target->owner = target->owner ? OWNER_SHARED : object->owner;
				pending[count++] = (uint32_t)(target - objects->items);
			}
		}
	}
}

/* What no class refers to in ro, but for Symbols, is the JVM's dictionaries and other tables. */
static void count_metadata(struct attribution *work, unsigned region)
{
	const struct region *stored = &work->file->header.regions[region];
	uint64_t unowned[OBJECT_KIND_COUNT] = { [OBJECT_PADDING] = stored->used %
								   BIT(work->objects->word_shift) };
	uint32_t first_column = (uint32_t)work->profile->column_count;

	for (enum object_kind kind = 0; kind < OBJECT_KIND_COUNT; kind++)
		profile_add_column(work->profile, stored->name, object_kind_names[kind]);
	for (size_t i = 0; i < work->objects->count; i++) {
		const struct metadata_object *object = &work->objects->items[i];
		bool in_table = region == REGION_RO && object->kind != OBJECT_SYMBOL &&
				!object_is_anchor(object);

		if (object_region(work->objects, object) != region)
			continue;
		if (object->owner && object->kind != OBJECT_TABLE)
			profile_add_bytes(work->profile, object->owner, first_column + object->kind,
					  object->bytes);
		else
			unowned[in_table ? OBJECT_TABLE : object->kind] += object->bytes;
		objects_measure_gap(work->objects, object, unowned);
	}
	for (enum object_kind kind = 0; kind < OBJECT_KIND_COUNT; kind++)
		profile_add_bytes(work->profile,
				  kind == OBJECT_TABLE	   ? OWNER_TABLES
				  : kind == OBJECT_PADDING ? OWNER_PADDING
							   : OWNER_NONE,
				  first_column + kind, unowned[kind]);
}

static void count_plain(struct profile *profile, uint32_t owner, const char *region,
			const char *kind, uint64_t bytes)
{
	profile_add_bytes(profile, owner, profile_add_column(profile, region, kind), bytes);
}

/* Adds the bytes of each Klass's instances to `bytes`. */
static struct error *walk_heap(const struct attribution *work, unsigned region, uint64_t *bytes)
{
	const struct census *census = work->census;
	unsigned shift = work->file->header.encoding.shift;
	AUTO_FREE struct walk_klass *klasses = xcalloc(census->count, sizeof(*klasses));
	CLEANUP(walker_deinit) struct walker walker = { 0 };
	struct heap_region heap;
	struct object object;

	TRY(heap_region_read(&work->file->header, &work->file->file, &heap));
	/* The four regions of JDK 17 each hold their objects back to back too. */
	if (heap_region_is_legacy(&work->file->header)) {
		struct reader bytes_of = archive_region_reader(work->file, region);

		heap.origin = bytes_of.origin;
		heap.bytes = bytes_of.bytes;
		heap.size = heap.objects_end = bytes_of.size;
	}
	for (size_t i = 0; i < census->count; i++)
		klasses[i] = (struct walk_klass){ (uint32_t)(census->klasses[i].offset >> shift),
						  census->klasses[i].layout_helper,
						  census->klasses[i].kind == KLASS_MIRROR };
	walker_init(&walker, &heap, shift, klasses, census->count);
	TRY(walk_check(&walker, walk_whole(&walker)));
	for (struct walk walk = walk_whole(&walker);
	     walk_next(&walker, heap.bytes, &walk, &object) == STEP_OBJECT;)
		bytes[object.rule->klass] += object.size;
	return NULL;
}

static void count_heap(struct attribution *work, unsigned region, struct findings *findings)
{
	const struct region *stored = &work->file->header.regions[region];
	uint32_t column = profile_add_column(work->profile, stored->name, "Object");
	AUTO_FREE uint64_t *bytes = xcalloc(work->census->count, sizeof(*bytes));
	AUTO_ERROR struct error *error = walk_heap(work, region, bytes);
	uint64_t left = stored->used;

	if (error)
		findings_add(findings, FINDING_HEAP_NOT_WALKED,
			     "The heap is not split by class: %s.", error->message);
	for (size_t i = 0; i < work->census->count; i++) {
		if (!bytes[i])
			continue;
		AUTO_FREE char *class = klass_name(&work->census->klasses[i]);

		/* A hidden class's address and number differ from dump to dump. */
		if (strchr(class, '/'))
			cut_to_host(class);
		AUTO_FREE char *name = xformat("[heap] %s", class);

		profile_add_bytes(work->profile, profile_add_owner(work->profile, name, OWNER_HEAP),
				  column, bytes[i]);
		left -= bytes[i];
	}
	profile_add_bytes(work->profile, OWNER_HEAP, column, left);
}

/* The bytes of the file that are in no region. */
static struct error *count_rest(struct attribution *work)
{
	const struct archive_header *header = &work->file->header;
	struct range parts[MAX_REGIONS + 1] = { { 0, header->header_size } };
	uint64_t left = header->file_size;
	size_t count = 1;

	for (unsigned i = 0; i < header->region_count; i++) {
		if (header->regions[i].used)
			parts[count++] =
				range_at(header->regions[i].file_offset, header->regions[i].used);
	}
	qsort(parts, count, sizeof(*parts), range_order);
	for (size_t i = 0; i < count; i++) {
		if (i && parts[i].start < parts[i - 1].end)
			return error_input("%s: the header is damaged: its regions overlap",
					   work->file->file.name);
		left -= range_size(parts[i]);
	}
	count_plain(work->profile, OWNER_HEADER, "header", "Header", header->header_size);
	count_plain(work->profile, OWNER_PADDING, "padding", "Padding", left);
	return NULL;
}

struct error *attribute_bytes(struct source_finder *finder, struct findings *findings)
{
	const struct census *census = &finder->archives->census;
	CLEANUP(objects_deinit) struct objects objects = { 0 };
	AUTO_FREE uint32_t *klass_owners = xcalloc(census->count, sizeof(*klass_owners));
	struct attribution work = { finder,   finder->profile,
				    census,   archive_set_highest(finder->archives),
				    &objects, klass_owners };
	const struct archive_header *header = &work.file->header;

	TRY(count_rest(&work));
	TRY(objects_init(&objects, finder->archives));
	if (objects.stray_pointers)
		finding_set_fix(findings_add(findings, FINDING_ARCHIVE_DAMAGED,
					     "%s: %" PRIu64 " of the words that region bm marks as "
					     "pointers lead outside the archive.",
					     work.file->file.name, objects.stray_pointers),
				"dump the archive again");
	own_klasses(&work);
	spread_owners(&objects);
	for (unsigned i = 0; i < header->region_count; i++) {
		const struct region *region = &header->regions[i];

		if (i <= REGION_RO)
			count_metadata(&work, i);
		else if (i == REGION_BITMAP)
			count_plain(work.profile, OWNER_BITMAPS, region->name, "Bitmap",
				    region->used);
		else if (region_holds_code(header, i))
			count_plain(work.profile, OWNER_CODE, region->name, "Code", region->used);
		else if (region->used)
			count_heap(&work, i, findings);
	}
	return NULL;
}
