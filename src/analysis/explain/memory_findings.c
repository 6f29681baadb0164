/* The findings for a full Java heap and full direct buffers, and a hint that blames the heap. */
#include "analysis/explain/cause.h"

#define AMPLE_ROOM MIB(256)

/* The free addresses above the program break, which is where [heap] ends; empty if unknown. */
static struct range room_above_break(const struct maps *maps)
{
	for (size_t i = maps->count; i-- > 1;) {
		if (!strcmp(maps->entries[i - 1].path, "[heap]"))
			return (struct range){ maps->entries[i - 1].range.end,
					       maps->entries[i].range.start };
	}
	return (struct range){ 0 };
}

/* print_oom_reasons() gives this hint whenever oops are compressed, without looking. */
void answer_heap_hint(struct explanation *explanation)
{
	struct range room = room_above_break(&explanation->observation->maps);
	struct range heap = observed_heap_reservation(&explanation->observation->heap);
	struct finding *finding =
		findings_add(&explanation->findings, FINDING_HEAP_HINT,
			     "The report says that the Java heap may be blocking the growth of the "
			     "native heap, as it does whenever oops are compressed. ");

	if (runs_on_windows(explanation) || runs_on(explanation, "macos")) {
		finding_append(finding,
			       "It is not: on this system malloc has no program break to grow");
	} else if (room.start &&
		   (range_size(room) >= AMPLE_ROOM || (heap.end && heap.start != room.end))) {
		finding_append(finding,
			       "It is not: the program break is at 0x%" PRIx64
			       ", with %s of free addresses above it",
			       room.start, SIZE(range_size(room)));
	} else if (room.start) {
		finding_append(finding,
			       "Here only %s is left between the program break at 0x%" PRIx64
			       " and the next mapping. glibc then goes on with mmap, but another "
			       "malloc may not",
			       SIZE(range_size(room)), room.start);
		finding_set_fix(finding,
				"-XX:HeapBaseMinAddress=32g moves the Java heap out of the way");
	} else if (runs_on(explanation, "linux")) {
		finding_append(finding,
			       "No map shows the program break here, but that is not the cause on "
			       "Linux: malloc goes on with mmap when the break cannot grow");
	} else {
		finding_append(finding, "No map shows the program break here. It is a cause where "
					"malloc has only the break, as on Solaris");
		finding_set_fix(
			finding,
			"there, -XX:HeapBaseMinAddress=32g moves the Java heap out of the way");
	}
}

/* java.nio.Bits.reserveMemory() */
struct diagnosis judge_direct_memory(struct explanation *explanation,
				     const struct seen_failure *failure)
{
	finding_set_fix(
		findings_add(&explanation->findings, FINDING_NATIVE_MEMORY,
			     "Direct byte buffers have reached the JVM's own limit for them, "
			     "which is the size of the heap unless a flag sets it%s%s",
			     failure->number.set ? ". The request was for " : "",
			     failure->number.set ? SIZE(failure->number.value) : ""),
		"raise -XX:MaxDirectMemorySize, or look for buffers that are never released");
	return diagnose(CAUSE_NATIVE_MEMORY, "ran out of memory for direct buffers, whose limit is "
					     "-XX:MaxDirectMemorySize");
}

/* A heap that fails to grow also gives "Java heap space", as does one request beyond its size. */
struct diagnosis judge_full_heap(struct explanation *explanation,
				 const struct seen_failure *failure)
{
	const struct observation *observation = explanation->observation;
	struct optional heap = observation->heap.size,
			used = observation->figures[FIGURE_HEAP_USED];
	struct label size = of_size(heap);
	bool is_nearly_empty =
		observation->source != SOURCE_LOG && used.set && used.value < heap.value / 4;
	struct finding *finding =
		findings_add(&explanation->findings, FINDING_JAVA_HEAP_EXHAUSTED,
			     "The Java heap%s %s", size.text,
			     failure->only_counted ? "has refused an allocation before"
			     : is_nearly_empty	   ? "refused an allocation"
						   : "is full");

	if (is_nearly_empty)
		finding_append(finding, ", though its lasting objects take only %s",
			       SIZE(used.value));
	if (observation->failures[FAILURE_NATIVE].seen)
		finding_append(
			finding,
			". The system was short of memory, so the heap may have failed to grow");
	else if (is_nearly_empty)
		finding_set_fix(finding, "look at the OutOfMemoryError's stack trace for one huge "
					 "array, or for a peak that has passed");
	else
		finding_set_fix(finding,
				"raise -Xmx%s%s; if it fills again, look for a leak with "
				"-XX:+HeapDumpOnOutOfMemoryError",
				heap.set ? ", as with -Xmx" : "",
				heap.set ? size_flag_label(multiply_saturated(heap.value, 2)).text
					 : "");
	if (is_nearly_empty)
		return diagnose(CAUSE_JAVA_HEAP,
				"asked for more than its nearly empty Java heap%s could give",
				size.text);
	return diagnose(CAUSE_JAVA_HEAP, "filled its Java heap%s", size.text);
}
