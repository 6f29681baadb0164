/*
 * The fields of a Klass move even between updates of one release, and an archive does not say where
 * they are. They are found by looking for values that a few core classes are known to have.
 */
#include <inttypes.h>

#include "jdk/archive/archive_set.h"
#include "model/encoding.h"

enum {
	OBJECT_VTABLE_LENGTH = 5, /* finalize, equals, toString, hashCode and clone. */
	EMPTY_ITABLE_LENGTH = 2,  /* Of a class without interfaces: just the end mark. */
	MAX_FIXED_SIZE = 1024,
	MARK_UNLOCKED = 1,
};

/* The classes that the layout is read from. One that is missing reads as zeros. */
struct witnesses {
	const struct census *census;
	const struct archive_set *archive;
	const struct vtables *vtables;
	struct reader object, throwable, cloneable, string;
	uint64_t object_mark; /* The compact header of a new Object. */
};

static struct reader witness(const struct witnesses *known, const char *name)
{
	const struct klass *klass = census_find(known->census, name, NULL);

	return archive_set_at(known->archive, klass ? klass->offset : UINT64_MAX);
}

static bool points_at_method(struct witnesses *known, uint64_t at)
{
	uint64_t offset = reader_word(&known->object, at) -
			  known->archive->base.header.archive.requested_base;
	struct reader target = archive_set_at(known->archive, offset);

	return vtables_kind(known->vtables, reader_word(&target, 0)) == METADATA_METHOD;
}

/* The Java vtable follows the fixed part, and is the first run of pointers to Methods. */
static unsigned find_fixed_size(struct witnesses *known)
{
	unsigned word = known->object.word_bytes, run = 0;

	for (unsigned at = 0; at < MAX_FIXED_SIZE; at += word) {
		run = points_at_method(known, at) ? run + 1 : 0;
		if (run == OBJECT_VTABLE_LENGTH)
			return at - (run - 1) * word;
	}
	return 0;
}

/* Arrays add no method to those of Object, and Throwable adds some. */
static bool is_vtable_length(struct witnesses *known, unsigned at)
{
	if (reader_u32(&known->object, at) != OBJECT_VTABLE_LENGTH ||
	    reader_u32(&known->throwable, at) <= OBJECT_VTABLE_LENGTH)
		return false;
	for (size_t i = 0; i < known->census->count; i++) {
		const struct klass *klass = &known->census->klasses[i];

		if (klass->kind != KLASS_TYPE_ARRAY)
			continue;
		struct reader array = archive_set_at(known->archive, klass->offset);

		if (reader_u32(&array, at) != OBJECT_VTABLE_LENGTH)
			return false;
	}
	return true;
}

/* String has one block of references, which takes 8 bytes to describe; an interface no itable. */
static bool is_oop_map_size(struct witnesses *known, unsigned at)
{
	return !reader_u32(&known->object, at) &&
	       reader_u32(&known->object, at + 4) == EMPTY_ITABLE_LENGTH &&
	       !reader_u64(&known->cloneable, at) &&
	       reader_u32(&known->string, at) == 8 / known->string.word_bytes;
}

static bool is_prototype_header(struct witnesses *known, unsigned at)
{
	return at % 8 == 0 && reader_u64(&known->object, at) == known->object_mark;
}

/* The one field below `limit` that passes `test`; 0 if there is none, or more than one. */
static unsigned only_field(struct witnesses *known, unsigned limit,
			   bool (*test)(struct witnesses *known, unsigned at))
{
	unsigned found = 0;

	for (unsigned at = 4; at < limit; at += 4) {
		if (!test(known, at))
			continue;
		if (found)
			return 0;
		found = at;
	}
	return found;
}

void klass_layout_derive(struct census *census, const struct archive_set *archive,
			 const struct vtables *vtables)
{
	struct klass_layout *layout = &census->layout;
	const struct archive_header *header = &archive->base.header;
	const struct klass *object = census_find(census, "java/lang/Object", NULL);
	struct witnesses known = { census, archive, vtables };

	if (!object)
		return;
	known.object = archive_set_at(archive, object->offset);
	known.throwable = witness(&known, "java/lang/Throwable");
	known.cloneable = witness(&known, "java/lang/Cloneable");
	known.string = witness(&known, "java/lang/String");
	known.object_mark =
		object->offset >> header->encoding.shift << MARK_KLASS_SHIFT | MARK_UNLOCKED;

	layout->fixed_size = find_fixed_size(&known);
	layout->vtable_length = only_field(&known, layout->fixed_size, is_vtable_length);
	layout->oop_map_size = only_field(&known, layout->fixed_size, is_oop_map_size);
	if (header->archive.compact_headers)
		layout->prototype_header =
			only_field(&known, layout->fixed_size, is_prototype_header);
}

/* InstanceKlass::size() and ArrayKlass::static_size() */
struct error *klass_measure(const struct klass_layout *layout, const struct archive_set *archive,
			    uint64_t room, struct klass *klass)
{
	/* What the classes of Project Valhalla append to a Klass is not known. */
	if (!layout->vtable_length || !layout->oop_map_size || klass->kind == KLASS_VALUE ||
	    klass->kind == KLASS_FLAT_ARRAY)
		return NULL;
	struct reader fields = archive_set_at(archive, klass->offset);
	uint64_t words = reader_u32(&fields, layout->vtable_length);

	if (!kind_is_array(klass->kind)) {
		/* An interface has no itable, but a word for its implementor. */
		words += reader_u32(&fields, layout->oop_map_size + 4) ?: 1;
		words += reader_u32(&fields, layout->oop_map_size);
	}
	/* Arrays take the larger fixed size too, so that every vtable is at the same offset. */
	uint64_t size = layout->fixed_size + words * fields.word_bytes;

	if (size > min_u64(min_u64(room, fields.size), UINT32_MAX))
		return reader_fail(&fields, 0,
				   "region rw is damaged: a Klass of %" PRIu64
				   " bytes runs into what follows it",
				   size);
	klass->size = (uint32_t)size;
	return NULL;
}
