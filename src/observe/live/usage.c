/* How much of its Metaspace and class space a running JVM, or its core, has used. */
#include "io/limits.h"
#include "observe/live/live.h"

/* Offsets in PerfDataPrologue and PerfDataEntry, which jstat relies on and which never change. */
enum {
	PROLOGUE_ENTRY_OFFSET = 24,
	PROLOGUE_ENTRIES = 28,
	ENTRY_LENGTH = 0,
	ENTRY_NAME_OFFSET = 4,
	ENTRY_DATA_OFFSET = 16,
};

/* Unset with -XX:-UsePerfData, and if a core lacks a page of the counters. */
static struct optional read_counter(struct live_jvm *jvm, uint64_t prologue, const char *wanted)
{
	struct view *view = jvm->structs.view;
	struct optional value = { 0 };

	if (!prologue)
		return value;
	uint64_t entry = prologue + view_uint(view, prologue + PROLOGUE_ENTRY_OFFSET, 4);
	uint64_t count =
		min_u64(view_uint(view, prologue + PROLOGUE_ENTRIES, 4), LIMIT_TABLE_ENTRIES);

	for (; count && !value.set && !jvm->memory.fault.set; count--) {
		uint64_t name = entry + view_uint(view, entry + ENTRY_NAME_OFFSET, 4);
		uint64_t data = entry + view_uint(view, entry + ENTRY_DATA_OFFSET, 4);

		if (!strcmp(view->string(view, name) ?: "", wanted))
			value = optional_of(view_uint(view, data, 8));
		entry += view_uint(view, entry + ENTRY_LENGTH, 4);
	}
	error_destroy(memory_forgive(&jvm->memory));
	return value;
}

/* Each hidden class has a ClassLoaderData of its own, and so counts as a loader. */
static struct optional count_loaders(struct live_jvm *jvm)
{
	struct optional next = vmstructs_offset(&jvm->structs, "ClassLoaderData", "_next");
	uint64_t loader = live_static_word(jvm, "ClassLoaderDataGraph", "_head");
	uint64_t count = 0;

	for (uint64_t mark = 0; next.set && loader && loader != mark && count < LIMIT_KLASSES;) {
		mark = is_power_of_two(++count) ? loader : mark;
		loader = view_word(jvm->structs.view, loader + next.value);
	}
	return (struct optional){ !loader && !jvm->memory.fault.set, count };
}

/* VirtualSpaceNode::commit_range() makes a granule accessible, so the map is always up to date. */
static struct optional committed_class_space(const struct live_jvm *jvm)
{
	const struct maps *maps = &jvm->memory.maps;
	uint64_t sum = 0;

	for (size_t i = 0; i < maps->count; i++) {
		if (maps->entries[i].permissions[1] == 'w')
			sum += range_size(range_intersect(
				maps->entries[i].range, jvm->observation.block.class_space.range));
	}
	return (struct optional){ sum, sum };
}

void live_read_usage(struct live_jvm *jvm)
{
	struct observation *observation = &jvm->observation;
	struct optional *figures = observation->figures;

	figures[FIGURE_CLASS_COMMITTED] = committed_class_space(jvm);
	if (jvm->memory.denied || observation->initialized != TRI_YES)
		return;
	figures[FIGURE_LOADERS] = count_loaders(jvm);
	/* A loader that is unloaded meanwhile leaves a dangling link, and a core may lack pages. */
	error_destroy(memory_forgive(&jvm->memory));

	/* From ClassLoadingService::init() and
	 * MetaspaceCounters::initialize_performance_counters(). */
	uint64_t perf = live_static_word(jvm, "PerfMemory", "_prologue");
	struct optional loaded = read_counter(jvm, perf, "java.cls.loadedClasses");
	uint64_t shared = read_counter(jvm, perf, "java.cls.sharedLoadedClasses").value;
	uint64_t unloaded = read_counter(jvm, perf, "java.cls.unloadedClasses").value +
			    read_counter(jvm, perf, "java.cls.sharedUnloadedClasses").value;
	struct optional committed = read_counter(jvm, perf, "sun.gc.metaspace.capacity");

	if (loaded.set)
		figures[FIGURE_CLASSES] =
			optional_of(subtract_saturated(loaded.value + shared, unloaded));
	if (!committed.value) {
		strings_add(&observation->notes,
			    "The use of Metaspace is not known: the JVM's counters have it only "
			    "after a collection, and not at all with -XX:-UsePerfData.");
		return;
	}
	figures[FIGURE_METASPACE_USED] = read_counter(jvm, perf, "sun.gc.metaspace.used");
	figures[FIGURE_METASPACE_COMMITTED] = committed;
	/* Once much more has been committed, the old figure would pass for empty chunks. */
	if (read_counter(jvm, perf, "sun.gc.compressedclassspace.capacity").value >=
	    figures[FIGURE_CLASS_COMMITTED].value / 10 * 9)
		figures[FIGURE_CLASS_USED] =
			read_counter(jvm, perf, "sun.gc.compressedclassspace.used");
	strings_add(&observation->notes,
		    "The class space's committed size is that of now; the other sizes of Metaspace "
		    "are from the JVM's last collection.");
}
