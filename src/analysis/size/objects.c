#include "analysis/size/objects.h"

#include "base/alloc.h"
#include "jdk/archive/symbol.h"

enum {
	OBJECT_ALIGNMENT = 8,	/* SharedSpaceObjectAlignment, on 32-bit CPUs too. */
	PERM_REFCOUNT = 0xffff, /* Every archived Symbol has it. */
	ARRAY_LENGTH_BYTES = 4,
	LARGEST_ELEMENT = 64,  /* No Array<T> has a larger T. */
	LARGEST_UNKNOWN = 256, /* In ro, what is larger and of no known kind is a table. */
	CONST_METHOD_WORD = 1, /* Method::_constMethod follows the vtable pointer. */
	POOL_CACHE_WORD = 2,   /* ConstantPool::_cache follows that and _tags. */
	FINGERPRINT_BYTES = 8, /* ConstMethod: then two pointers, then _constMethod_size. */
};

#define NO_WORD UINT32_MAX

static void set_bit(uint64_t *bits, uint32_t bit)
{
	bits[bit / 64] |= BIT(bit % 64);
}

static bool has_bit(const uint64_t *bits, uint32_t bit)
{
	return bits[bit / 64] & BIT(bit % 64);
}

/* The first bit that is set from `bit` on; `end` if there is none before it. */
static uint32_t next_bit(const uint64_t *bits, uint64_t bit, uint32_t end)
{
	for (; bit < end; bit = align_down(bit, 64) + 64) {
		uint64_t rest = bits[bit / 64] >> bit % 64;

		if (rest)
			return (uint32_t)min_u64(bit + (unsigned)__builtin_ctzll(rest), end);
	}
	return end;
}

/* The word that holds this metadata offset; NO_WORD if it is not in this file. */
static uint32_t word_at(const struct objects *objects, uint64_t offset)
{
	const struct region *regions = objects->header->regions;
	uint64_t in_rw = (offset - regions[REGION_RW].mapping_offset) >> objects->word_shift;
	uint64_t in_ro = (offset - regions[REGION_RO].mapping_offset) >> objects->word_shift;

	if (in_rw < objects->rw_words)
		return (uint32_t)in_rw;
	return in_ro < objects->words - objects->rw_words ? objects->rw_words + (uint32_t)in_ro
							  : NO_WORD;
}

static uint64_t read_word(struct objects *objects, uint32_t word)
{
	bool ro = word >= objects->rw_words;

	return reader_word(&objects->regions[ro ? REGION_RO : REGION_RW],
			   (uint64_t)(ro ? word - objects->rw_words : word) << objects->word_shift);
}

static uint64_t read_pointer(struct objects *objects, uint32_t word)
{
	return read_word(objects, word) - objects->header->archive.requested_base;
}

/* From `skip` bytes into `object` to the start of the next one. */
static struct reader reader_of(const struct objects *objects, const struct metadata_object *object,
			       uint64_t skip)
{
	unsigned region = object_region(objects, object);
	struct reader reader = objects->regions[region];
	uint64_t start = object->start - (region == REGION_RO ? objects->rw_words : 0);

	reader.bytes += (start << objects->word_shift) + skip;
	reader.size = ((uint64_t)(object[1].start - object->start) << objects->word_shift) - skip;
	return reader;
}

struct metadata_object *objects_at(const struct objects *objects, uint64_t offset)
{
	uint32_t word = word_at(objects, offset);

	if (word == NO_WORD || !has_bit(objects->starts, word))
		return NULL;
	uint64_t before = objects->starts[word / 64] & (BIT(word % 64) - 1);

	return &objects->items[objects->ranks[word / 64] + (unsigned)__builtin_popcountll(before)];
}

struct metadata_object *objects_follow(struct objects *objects,
				       const struct metadata_object *object, uint32_t *cursor,
				       uint32_t words)
{
	uint32_t end =
		object->start + (uint32_t)min_u64(object->bytes >> objects->word_shift, words);

	for (uint32_t word = object->start + *cursor;
	     (word = next_bit(objects->pointers, word, end)) < end; word++) {
		struct metadata_object *target = objects_at(objects, read_pointer(objects, word));

		*cursor = word + 1 - object->start;
		if (target)
			return target;
	}
	return NULL;
}

/* Copies a region's bitmap, and marks where its pointers lead. */
static struct error *mark_region(struct objects *objects, const struct archive_file *file,
				 unsigned region, const struct vtables *vtables)
{
	uint32_t first = region == REGION_RO ? objects->rw_words : 0;
	const struct cds_archive *archive = &file->header.archive;
	struct pointer_map map;

	TRY(pointer_map_read(file, region, &map));
	set_bit(objects->starts, first);
	for (struct optional at = pointer_map_next(&map, 0); at.set;
	     at = pointer_map_next(&map, at.value + BIT(objects->word_shift))) {
		uint32_t word = first + (uint32_t)(at.value >> objects->word_shift);
		uint64_t address = read_word(objects, word);
		uint64_t offset = address - archive->requested_base;
		uint32_t target = word_at(objects, offset);

		/* A vtable is no part of the object that points to it. */
		if (vtables_kind(vtables, address) != METADATA_OTHER) {
			set_bit(objects->starts, word);
		} else if (target != NO_WORD) {
			set_bit(objects->pointers, word);
			set_bit(objects->starts, target);
		} else if (address && offset > archive->mapped_size) {
			objects->stray_pointers++;
		}
	}
	return NULL;
}

/* The word that points to a Klass's RunTimeClassInfo; NO_WORD if there is none. */
static uint32_t info_pointer_of(const struct objects *objects, const struct klass *klass)
{
	uint32_t word = word_at(objects, klass->offset - 1);

	return word != NO_WORD && !kind_is_array(klass->kind) && has_bit(objects->pointers, word)
		       ? word
		       : NO_WORD;
}

static void list_objects(struct objects *objects)
{
	size_t elements = objects->words / 64 + 1;
	uint32_t word = 0;

	objects->ranks = xcalloc(elements, sizeof(*objects->ranks));
	for (size_t i = 0; i < elements; i++) {
		objects->ranks[i] = (uint32_t)objects->count;
		objects->count += (unsigned)__builtin_popcountll(objects->starts[i]);
	}
	objects->items = xcalloc(objects->count + 1, sizeof(*objects->items));
	for (size_t i = 0; i <= objects->count; i++, word++)
		objects->items[i].start = word = next_bit(objects->starts, word, objects->words);
}

/* The object that a field of `object` points to is of this kind, unless its own vtable differs. */
static void name_target(struct objects *objects, const struct metadata_object *object,
			uint32_t field, enum object_kind kind)
{
	uint32_t word = object->start + field;

	if (word >= object[1].start || !has_bit(objects->pointers, word))
		return;
	struct metadata_object *target = objects_at(objects, read_pointer(objects, word));

	if (target && !target->kind)
		target->kind = kind;
}

static void name_by_vtable(struct objects *objects, const struct vtables *vtables)
{
	static const enum object_kind kinds[KLASS_INSTANCE] = {
		[METADATA_CONSTANT_POOL] = OBJECT_CONSTANT_POOL,
		[METADATA_METHOD] = OBJECT_METHOD,
		[METADATA_METHOD_DATA] = OBJECT_METHOD_DATA,
		[METADATA_METHOD_COUNTERS] = OBJECT_METHOD_COUNTERS,
		[METADATA_KLASS_TRAINING] = OBJECT_KLASS_TRAINING,
		[METADATA_METHOD_TRAINING] = OBJECT_METHOD_TRAINING,
		[METADATA_COMPILE_TRAINING] = OBJECT_COMPILE_TRAINING,
	};

	for (size_t i = 0; i < objects->count; i++) {
		struct metadata_object *object = &objects->items[i];
		enum metadata_kind kind = vtables_kind(vtables, read_word(objects, object->start));

		if (kind != METADATA_OTHER && !kind_is_klass(kind))
			object->kind = kinds[kind];
		if (kind == METADATA_METHOD)
			name_target(objects, object, CONST_METHOD_WORD, OBJECT_CONST_METHOD);
		else if (kind == METADATA_CONSTANT_POOL)
			name_target(objects, object, POOL_CACHE_WORD, OBJECT_POOL_CACHE);
	}
}

static void name_klass(struct objects *objects, const struct klass *klass)
{
	struct metadata_object *object = objects_at(objects, klass->offset);

	if (!object)
		return;
	object->kind = OBJECT_CLASS;
	object->bytes = klass->size;
	if (object > objects->items && object[-1].start == info_pointer_of(objects, klass) &&
	    !object[-1].kind) {
		object[-1].kind = OBJECT_INFO_POINTER;
		name_target(objects, &object[-1], 0, OBJECT_CLASS_INFO);
	}
}

/* The size of the Symbol at `at`, as Symbol::size() rounds it; 0 if none is there. */
static uint64_t symbol_size(struct reader *reader, uint64_t at)
{
	uint64_t size =
		align_up(SYMBOL_BODY_AT + max_u64(reader_u16(reader, at + SYMBOL_LENGTH_AT), 2),
			 reader->word_bytes);

	return (uint16_t)reader_u32(reader, at) == PERM_REFCOUNT && at + size <= reader->size ? size
											      : 0;
}

static uint64_t without_trailing_zeros(const struct reader *reader)
{
	uint64_t size = reader->size;

	while (size && !reader->bytes[size - 1])
		size--;
	return size;
}

/*
 * An Array<T> has its length but not its T, so this takes the smallest T with which it covers
 * `least` bytes. A short array can be mistaken for one of a smaller T.
 */
static uint64_t measure_array(struct reader *reader, uint64_t least, bool has_pointers,
			      enum object_kind *kind)
{
	uint64_t length = reader_u32(reader, 0), word = reader->word_bytes;

	for (uint64_t element = has_pointers ? word : 1; element <= LARGEST_ELEMENT;
	     element += min_u64(element, word)) {
		/* Array<T>::byte_sizeof(): the struct has the length and the first element. */
		uint64_t first = clamp_u64(element, ARRAY_LENGTH_BYTES, word) + max_u64(element, 4);
		uint64_t size = align_up(first + subtract_saturated(length, 1) * element, word);

		if (size > reader->size || (!length && element > word))
			break;
		if (size < least)
			continue;
		*kind = element <= 8 ? OBJECT_ARRAY_U1 + log2_floor(element) : OBJECT_ARRAY_OTHER;
		return size;
	}
	return 0;
}

/* Nine pointers and 16 bytes of flags. Method::size() adds two words for a native method. */
static uint64_t method_size(const struct reader *reader)
{
	uint64_t word = reader->word_bytes, plain = 9 * word + 16;
	uint64_t extra = align_down(subtract_saturated(reader->size, plain), OBJECT_ALIGNMENT);

	return plain + (extra <= 2 * word ? extra : 0);
}

/* For an object of no known kind. With `padded`, alignment may follow it before the next one. */
static uint64_t measure_by_content(struct objects *objects, struct metadata_object *object,
				   struct reader *reader, bool padded)
{
	bool ro = object_region(objects, object) == REGION_RO;
	uint64_t size = ro ? symbol_size(reader, 0) : 0;

	if (size) {
		object->kind = OBJECT_SYMBOL;
		return size;
	}
	uint64_t used = without_trailing_zeros(reader);
	uint32_t pointer = next_bit(objects->pointers, object->start, object[1].start);

	if (pointer != object->start)
		size = measure_array(
			reader, padded ? used : max_u64(used, subtract_saturated(reader->size, 7)),
			pointer < object[1].start, &object->kind);
	if (size)
		return size;
	if (ro && reader->size > LARGEST_UNKNOWN)
		object->kind = OBJECT_TABLE;
	return padded ? align_up(used, reader->word_bytes) : reader->size;
}

static uint64_t measure(struct objects *objects, struct metadata_object *object,
			struct reader *reader, bool padded)
{
	uint64_t word = reader->word_bytes;

	switch (object->kind) {
	case OBJECT_UNKNOWN:
		return measure_by_content(objects, object, reader, padded);
	case OBJECT_CLASS:
		return object->bytes ?: reader->size;
	case OBJECT_METHOD:
		return method_size(reader);
	case OBJECT_CONST_METHOD:
		return word * reader_u32(reader, FINGERPRINT_BYTES + 2 * word);
	case OBJECT_CLASS_INFO:
		/* The dictionary follows the last of them, and no pointer may lead there. */
		if (object[1].kind != OBJECT_CLASS_INFO)
			object->kind = OBJECT_TABLE;
		return reader->size;
	default:
		return padded ? align_up(without_trailing_zeros(reader), word) : reader->size;
	}
}

/* With compact headers a Klass is aligned to 1K, so a gap may precede it. */
static void measure_all(struct objects *objects, bool gaps)
{
	for (size_t i = 0; i < objects->count; i++) {
		struct metadata_object *object = &objects->items[i];
		struct reader reader = reader_of(objects, object, 0);
		bool padded = gaps && (object[1].kind == OBJECT_CLASS ||
				       object[1].kind == OBJECT_INFO_POINTER);
		uint64_t size = measure(objects, object, &reader, padded);

		object->bytes = (uint32_t)min_u64(min_u64(size, reader.size), UINT32_MAX);
	}
}

struct error *objects_init(struct objects *objects, const struct archive_set *archives)
{
	const struct archive_file *file = archive_set_highest(archives);
	const struct census *census = &archives->census;
	unsigned shift = log2_floor(file->header.format->word_bytes);
	uint64_t rw_words = file->header.regions[REGION_RW].used >> shift;
	uint64_t words = rw_words + (file->header.regions[REGION_RO].used >> shift);
	struct vtables vtables;

	*objects = (struct objects){
		.header = &file->header,
		.regions = { archive_region_reader(file, REGION_RW),
			     archive_region_reader(file, REGION_RO) },
		.word_shift = shift,
		.rw_words = (uint32_t)rw_words,
		.words = (uint32_t)words,
	};
	if (words >= NO_WORD || words == rw_words)
		return error_input("%s: regions rw and ro have sizes that no JVM dumps",
				   file->file.name);
	objects->pointers = xcalloc(words / 64 + 1, sizeof(uint64_t));
	objects->starts = xcalloc(words / 64 + 1, sizeof(uint64_t));
	TRY(vtables_read(archives, &vtables));
	TRY(mark_region(objects, file, REGION_RW, &vtables));
	TRY(mark_region(objects, file, REGION_RO, &vtables));
	for (size_t i = census->base_count; i < census->count; i++) {
		uint32_t word = info_pointer_of(objects, &census->klasses[i]);

		if (word != NO_WORD)
			set_bit(objects->starts, word);
	}
	list_objects(objects);
	name_by_vtable(objects, &vtables);
	for (size_t i = census->base_count; i < census->count; i++)
		name_klass(objects, &census->klasses[i]);
	measure_all(objects, census->alignment > OBJECT_ALIGNMENT);
	return NULL;
}

void objects_deinit(struct objects *objects)
{
	free(objects->items);
	free(objects->pointers);
	free(objects->starts);
	free(objects->ranks);
	*objects = (struct objects){ 0 };
}

void objects_measure_gap(struct objects *objects, const struct metadata_object *object,
			 uint64_t bytes[OBJECT_KIND_COUNT])
{
	struct reader gap = reader_of(objects, object, object->bytes);
	bool ro = object_region(objects, object) == REGION_RO;
	uint64_t at = 0, symbols = 0, size;

	if (!gap.size)
		return;
	for (;; at += size, symbols += size) {
		at = min_u64(align_up(object->bytes + at, OBJECT_ALIGNMENT) - object->bytes,
			     gap.size);
		size = ro ? symbol_size(&gap, at) : 0;
		if (!size)
			break;
	}
	uint64_t end = min_u64(align_up(without_trailing_zeros(&gap), gap.word_bytes), gap.size);
	uint64_t rest = subtract_saturated(end, at);

	bytes[OBJECT_SYMBOL] += symbols;
	bytes[ro ? OBJECT_TABLE : OBJECT_UNKNOWN] += rest;
	bytes[OBJECT_PADDING] += gap.size - symbols - rest;
}

const char *const object_kind_names[OBJECT_KIND_COUNT] = {
	[OBJECT_UNKNOWN] = "Other",
	[OBJECT_CLASS] = "Class",
	[OBJECT_METHOD] = "Method",
	[OBJECT_CONST_METHOD] = "ConstMethod",
	[OBJECT_CONSTANT_POOL] = "ConstantPool",
	[OBJECT_METHOD_DATA] = "MethodData",
	[OBJECT_METHOD_COUNTERS] = "MethodCounters",
	[OBJECT_KLASS_TRAINING] = "KlassTrainingData",
	[OBJECT_METHOD_TRAINING] = "MethodTrainingData",
	[OBJECT_COMPILE_TRAINING] = "CompileTrainingData",
	[OBJECT_INFO_POINTER] = "RunTimeClassInfo",
	[OBJECT_CLASS_INFO] = "RunTimeClassInfo",
	[OBJECT_POOL_CACHE] = "ConstantPoolCache",
	[OBJECT_SYMBOL] = "Symbol",
	[OBJECT_ARRAY_U1] = "TypeArrayU1",
	[OBJECT_ARRAY_U2] = "TypeArrayU2",
	[OBJECT_ARRAY_U4] = "TypeArrayU4",
	[OBJECT_ARRAY_U8] = "TypeArrayU8",
	[OBJECT_ARRAY_OTHER] = "TypeArrayOther",
	[OBJECT_TABLE] = "Table",
	[OBJECT_PADDING] = "Padding",
};
