#include "observe/live/klasses.h"

#include <assert.h>
#include <inttypes.h>

#include "base/alloc.h"
#include "base/number.h"
#include "io/limits.h"
#include "jdk/archive/symbol.h"
#include "model/encoding.h"

enum field {
	KLASS_NAME,
	KLASS_NEXT,
	KLASS_CHECK_OFFSET,
	KLASS_PRIMARY_SUPERS,
	KLASS_SECONDARY_CACHE,
	SYMBOL_LENGTH,
	SYMBOL_BODY,
	LOADER_NEXT,
	LOADER_KLASSES,
	FIELD_COUNT,
};

static const struct {
	const char *type, *name;
} fields[FIELD_COUNT] = {
	[KLASS_NAME] = { "Klass", "_name" },
	[KLASS_NEXT] = { "Klass", "_next_link" },
	[KLASS_CHECK_OFFSET] = { "Klass", "_super_check_offset" },
	[KLASS_PRIMARY_SUPERS] = { "Klass", "_primary_supers[0]" },
	[KLASS_SECONDARY_CACHE] = { "Klass", "_secondary_super_cache" },
	[SYMBOL_LENGTH] = { "Symbol", "_length" },
	[SYMBOL_BODY] = { "Symbol", "_body" },
	[LOADER_NEXT] = { "ClassLoaderData", "_next" },
	[LOADER_KLASSES] = { "ClassLoaderData", "_klasses" },
};

struct error *live_klasses_init(struct live_klasses *klasses, struct live_jvm *jvm)
{
	_Static_assert(FIELD_COUNT <= ARRAY_LENGTH(klasses->offsets), "room for each field");

	*klasses = (struct live_klasses){ jvm };
	for (enum field field = 0; field < FIELD_COUNT; field++) {
		struct optional offset =
			vmstructs_offset(&jvm->structs, fields[field].type, fields[field].name);

		TRY(memory_check(&jvm->memory));
		if (!offset.set)
			return error_input("%s: its VMStructs tables have no %s::%s",
					   jvm->memory.name, fields[field].type,
					   fields[field].name);
		klasses->offsets[field] = offset.value;
	}
	return NULL;
}

void live_klasses_deinit(struct live_klasses *klasses)
{
	for (size_t i = 0; i < klasses->loaded_count; i++)
		free(klasses->loaded[i].name);
	free(klasses->loaded);
}

static uint64_t follow(const struct live_klasses *klasses, uint64_t object, enum field field)
{
	return view_word(klasses->jvm->structs.view, object + klasses->offsets[field]);
}

/*
 * For subtype checks, a Klass holds the offset at which its subclasses point to it. That is either
 * one of its own primary supers, which then points to itself, or the cache of the secondary ones.
 */
static bool is_klass(const struct live_klasses *klasses, uint64_t address)
{
	enum { PRIMARY_SUPERS = 8 };
	struct view *view = klasses->jvm->structs.view;
	uint64_t word = view->cpu->word_bytes;
	uint64_t offset = view_uint(view, address + klasses->offsets[KLASS_CHECK_OFFSET], 4);
	uint64_t supers = klasses->offsets[KLASS_PRIMARY_SUPERS];

	if (range_contains(range_at(supers, PRIMARY_SUPERS * word), offset))
		return view_word(view, address + offset) == address;
	/* The first primary super is java.lang.Object, whose own first is itself. */
	uint64_t root = follow(klasses, address, KLASS_PRIMARY_SUPERS);

	return offset == klasses->offsets[KLASS_SECONDARY_CACHE] && root &&
	       follow(klasses, root, KLASS_PRIMARY_SUPERS) == root;
}

/* A core's names may come from the archive on disk. If that has changed, the bytes are no name. */
static struct error *read_name(const struct live_klasses *klasses, uint64_t klass, char **name)
{
	struct memory *memory = &klasses->jvm->memory;
	uint64_t symbol = follow(klasses, klass, KLASS_NAME);
	size_t length = view_uint(&memory->view, symbol + klasses->offsets[SYMBOL_LENGTH], 2);
	AUTO_FREE char *body = xcalloc(length + 1, 1);

	memory_read(memory, symbol + klasses->offsets[SYMBOL_BODY], body, length);
	TRY(memory_check(memory));
	if (!length || strcspn(body, ".") != length)
		return error_input("%s: the Klass at 0x%" PRIx64 " has no name: it is damaged or "
				   "unloaded, or the archive on disk has changed",
				   memory->name, klass);
	*name = symbol_to_name(body, length);
	return NULL;
}

struct error *live_klass_name(struct live_klasses *klasses, uint64_t address, char **name)
{
	bool found = is_klass(klasses, address);

	*name = NULL;
	TRY(memory_forgive(&klasses->jvm->memory));
	return found ? read_name(klasses, address, name) : NULL;
}

static int by_name(const void *one, const void *other)
{
	const struct loaded_klass *a = one, *b = other;

	return strcmp(a->name, b->name) ?: compare_u64(a->address, b->address);
}

/* The JVM adds to its lists at their heads, so they can be walked while it runs. */
struct walk {
	uint64_t next_loader, klass;
	size_t steps;
	uint64_t mark_loader, mark_klass; /* Where it was when `steps` last was a power of two. */
	bool endless;
};

static struct walk walk_begin(const struct live_klasses *klasses)
{
	return (struct walk){ live_static_word(klasses->jvm, "ClassLoaderDataGraph", "_head") };
}

/* Counts a step. A list that is damaged or changing may run in a circle, and so pass the mark. */
static bool walk_is_endless(struct walk *walk)
{
	walk->endless = ++walk->steps > LIMIT_KLASSES ||
			(walk->klass == walk->mark_klass && walk->next_loader == walk->mark_loader);
	if (is_power_of_two(walk->steps)) {
		walk->mark_loader = walk->next_loader;
		walk->mark_klass = walk->klass;
	}
	return walk->endless;
}

/* Moves `walk->klass` on; false after the last. */
static bool walk_next(const struct live_klasses *klasses, struct walk *walk)
{
	while ((walk->klass || walk->next_loader) && !walk_is_endless(walk)) {
		if (walk->klass) {
			walk->klass = follow(klasses, walk->klass, KLASS_NEXT);
		} else {
			walk->klass = follow(klasses, walk->next_loader, LOADER_KLASSES);
			walk->next_loader = follow(klasses, walk->next_loader, LOADER_NEXT);
		}
		/* A Klass is listed before it is complete. */
		if (walk->klass && is_klass(klasses, walk->klass))
			return true;
	}
	return false;
}

uint64_t live_klasses_lowest(const struct live_klasses *klasses, struct range range,
			     uint64_t low_enough)
{
	struct walk walk = walk_begin(klasses);
	uint64_t lowest = 0;

	while (range.end >= low_enough && walk_next(klasses, &walk)) {
		if (range_contains(range, walk.klass))
			lowest = range.end = walk.klass;
	}
	return lowest;
}

static struct error *check_walk(const struct live_klasses *klasses, const struct walk *walk,
				uint64_t count)
{
	TRY(memory_check(&klasses->jvm->memory));
	if (walk->endless || !count)
		return error_input(
			"%s: its list of classes is damaged, or changed while it was read",
			klasses->jvm->memory.name);
	return NULL;
}

/* InstanceKlass::size(): a fixed part of at most 512 bytes, the vtable and the itable. */
struct error *live_klasses_sum(const struct live_klasses *klasses, struct range range,
			       struct klass_sum *within, struct klass_sum *others)
{
	const struct vmstructs *structs = &klasses->jvm->structs;
	struct optional helper = vmstructs_offset(structs, "Klass", "_layout_helper");
	struct optional vtable = vmstructs_offset(structs, "Klass", "_vtable_len");
	struct optional itable = vmstructs_offset(structs, "InstanceKlass", "_itable_len");
	struct walk walk = walk_begin(klasses);

	*within = *others = (struct klass_sum){ 0 };
	while (walk_next(klasses, &walk)) {
		struct klass_sum *sum = range_contains(range, walk.klass) ? within : others;
		bool is_array = (int32_t)view_uint(structs->view, walk.klass + helper.value, 4) < 0;
		uint64_t words =
			vtable.set ? view_uint(structs->view, walk.klass + vtable.value, 4) : 0;

		if (itable.set && !is_array)
			words += view_uint(structs->view, walk.klass + itable.value, 4);
		sum->count++;
		sum->bytes +=
			align_up(512 + words * structs->view->cpu->word_bytes, COMPACT_KLASS_SLOT);
	}
	return check_walk(klasses, &walk, within->count + others->count);
}

struct error *live_klasses_list(struct live_klasses *klasses)
{
	struct live_jvm *jvm = klasses->jvm;
	struct walk walk = walk_begin(klasses);
	uint64_t name_bytes = 0;

	while (walk_next(klasses, &walk)) {
		struct loaded_klass loaded = { walk.klass };

		TRY(read_name(klasses, walk.klass, &loaded.name));
		assert(loaded.name);
		*APPEND(klasses->loaded, klasses->loaded_count) = loaded;
		name_bytes += strlen(loaded.name);
		if (name_bytes > LIMIT_NAMES_BYTES)
			return error_input("%s: the names of its classes are over the limit of %s",
					   jvm->memory.name, size_label(LIMIT_NAMES_BYTES).text);
	}
	TRY(check_walk(klasses, &walk, klasses->loaded_count));
	SORT(klasses->loaded, klasses->loaded_count, by_name);
	return NULL;
}

struct error *live_klasses_find(struct live_klasses *klasses, const char *name,
				const struct loaded_klass **first, size_t *count)
{
	AUTO_FREE char *symbol = symbol_from_name(name);
	AUTO_FREE char *wanted = symbol_to_name(symbol, strlen(symbol));

	if (!klasses->loaded_count)
		TRY(live_klasses_list(klasses));
	size_t low = FIRST_WHERE(i, 0, klasses->loaded_count,
				 strcmp(klasses->loaded[i].name, wanted) >= 0);
	size_t high = low;

	while (high < klasses->loaded_count && !strcmp(klasses->loaded[high].name, wanted))
		high++;
	*first = klasses->loaded + low;
	*count = high - low;
	return NULL;
}
