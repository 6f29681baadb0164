/* The figures that tell why a JVM ran short: the system's memory and limits, and Metaspace. */
#include "observe/log/log.h"

/* The first form that fits is taken. */
static const struct figure_form {
	const char *text;
	uint64_t unit;
	enum figure figures[4];
	bool wraps; /* Up to JDK 11 the figure is on the next line. */
} forms[] = {
	/* os::print_memory_info(). JDK 8 on Windows calls the commit limit "swap". */
	{ "k page, physical %dk(%dk free), swap %dk(%dk free)",
	  KIB(1),
	  { FIGURE_RAM, FIGURE_RAM_FREE, FIGURE_SWAP, FIGURE_SWAP_FREE } },
	{ "k page, physical %dk(%dk free)", KIB(1), { FIGURE_RAM, FIGURE_RAM_FREE } },
	{ "k page, system-wide physical %dM (%dM free)", MIB(1), { FIGURE_RAM, FIGURE_RAM_FREE } },
	{ "TotalPageFile size %dM (AvailPageFile size %dM)",
	  MIB(1),
	  { FIGURE_COMMIT_LIMIT, FIGURE_COMMIT_FREE } },
	{ "commit charge (\"private bytes\"): %dM", MIB(1), { FIGURE_PROCESS_COMMITTED } },
	/* os::Linux::print_system_memory_info(), print_process_memory_info(), print_proc_sys_info()
	 */
	{ "MemAvailable: %d kB", KIB(1), { FIGURE_RAM_AVAILABLE } },
	{ "CommitLimit: %d kB", KIB(1), { FIGURE_COMMIT_LIMIT } },
	{ "Committed_AS: %d kB", KIB(1), { FIGURE_COMMITTED } },
	{ "Virtual Size: %dK", KIB(1), { FIGURE_VIRTUAL_SIZE } },
	{ "MALLOC_ARENA_MAX=%d", 1, { FIGURE_ARENA_MAX } },
	{ "map areas a process may have): %d", 1, { FIGURE_MAPPING_LIMIT }, .wraps = true },
	/* os::print_dll_info() */
	{ "Total number of mappings: %d", 1, { FIGURE_MAPPINGS } },
	/* os::Linux::print_container_info() */
	{ "memory_limit_in_bytes: %d k", KIB(1), { FIGURE_CONTAINER_LIMIT } },
	{ "memory_limit_in_bytes: %d", 1, { FIGURE_CONTAINER_LIMIT } },
	{ "memory_limit: %d k", KIB(1), { FIGURE_CONTAINER_LIMIT } },
	{ "memory_usage_in_bytes: %d k", KIB(1), { FIGURE_CONTAINER_USED } },
	{ "memory_usage_in_bytes: %d", 1, { FIGURE_CONTAINER_USED } },
	{ "memory_usage: %d k", KIB(1), { FIGURE_CONTAINER_USED } },
	{ "maximum number of tasks: %d", 1, { FIGURE_TASK_LIMIT } },
	{ "current number of tasks: %d", 1, { FIGURE_TASKS } },
	/* os::print_cpu_info() */
	{ "(initial active %d)", 1, { FIGURE_CORES } },
	/* ThreadsSMRSupport::print_info_on() and os::create_thread() */
	{ "_java_thread_list=%p, length=%d", 1, { FIGURE_NONE, FIGURE_THREADS } },
	{ "approx. running in the VM: %d", 1, { FIGURE_THREADS } },
	{ "attributes: stacksize: %dk", KIB(1), { FIGURE_THREAD_STACK } },
	/* warn_fail_commit_memory() */
	{ "DOS error/errno=%d", 1, { FIGURE_WINDOWS_ERROR } },
	/* CollectedHeap::print_heap_on() of each collector */
	{ "garbage-first heap  total %dK, used %dK", KIB(1), { FIGURE_NONE, FIGURE_HEAP_USED } },
	{ "garbage-first heap  total reserved %dK, committed %dK, used %dK",
	  KIB(1),
	  { FIGURE_NONE, FIGURE_NONE, FIGURE_HEAP_USED } },
	{ "ParOldGen  total %dK, used %dK", KIB(1), { FIGURE_NONE, FIGURE_HEAP_USED } },
	{ "tenured generation  total %dK, used %dK", KIB(1), { FIGURE_NONE, FIGURE_HEAP_USED } },
	{ "Tenured  total %dK, used %dK", KIB(1), { FIGURE_NONE, FIGURE_HEAP_USED } },
	{ "ZHeap    used %dM", MIB(1), { FIGURE_HEAP_USED } },
	{ "soft max, %dM committed, %dM used", MIB(1), { FIGURE_NONE, FIGURE_HEAP_USED } },
	{ "soft max, %dM committed, %dK used", KIB(1), { FIGURE_NONE, FIGURE_HEAP_USED } },
	/* MetaspaceUtils::print_on(), which has a capacity up to JDK 15. */
	{ "Metaspace  used %dK, committed %dK",
	  KIB(1),
	  { FIGURE_METASPACE_USED, FIGURE_METASPACE_COMMITTED } },
	{ "Metaspace  used %dK, capacity %dK, committed %dK",
	  KIB(1),
	  { FIGURE_METASPACE_USED, FIGURE_NONE, FIGURE_METASPACE_COMMITTED } },
	{ "class space  used %dK, committed %dK, reserved %dK",
	  KIB(1),
	  { FIGURE_CLASS_USED, FIGURE_CLASS_COMMITTED, FIGURE_CLASS_RESERVED } },
	{ "class space  used %dK, capacity %dK, committed %dK, reserved %dK",
	  KIB(1),
	  { FIGURE_CLASS_USED, FIGURE_NONE, FIGURE_CLASS_COMMITTED, FIGURE_CLASS_RESERVED } },
	/* metaspace::InternalStats::print_on() and MetaspaceReporter::print_report() */
	{ "num_arena_births: %d", 1, { FIGURE_ARENA_BIRTHS } },
	{ "num_arena_deaths: %d", 1, { FIGURE_ARENA_DEATHS } },
	{ "Total Usage - %d loaders, %d classes", 1, { FIGURE_LOADERS, FIGURE_CLASSES } },
	/* MemSummaryReporter::report_summary_of_tag() */
	{ "(classes #%d)", 1, { FIGURE_CLASSES } },
};

/* "-1" and figures near it mean that there is no limit. */
static struct optional scaled(struct optional number, uint64_t unit)
{
	return (struct optional){ number.set && number.value < BIT(62) / unit,
				  number.value * unit };
}

/* A log goes on in time, but a report has the present first and then the history of its GCs. */
static void store(struct observation *start, enum figure figure, struct optional value)
{
	if (figure != FIGURE_NONE && value.set &&
	    (start->source == SOURCE_LOG || !start->figures[figure].set))
		start->figures[figure] = value;
}

static void read_figures(struct log *log, const char *text)
{
	AUTO_FREE char *line = log_pattern_rest(text);
	struct log_pattern pattern;

	/* Not "kernel_memory_limit_in_bytes". */
	for (size_t i = 0; text[-1] != '_' && i < ARRAY_LENGTH(forms); i++) {
		if (*forms[i].text != *text ||
		    !log_pattern_match(forms[i].wraps ? text : line, forms[i].text, &pattern))
			continue;
		/* These are later than the last collection. */
		if (forms[i].figures[0] == FIGURE_CLASS_USED)
			*log->gc_usage = '\0';
		for (unsigned nth = 0; nth < pattern.count; nth++)
			store(&log->start, forms[i].figures[nth],
			      scaled(optional_of(pattern.figures[nth]), forms[i].unit));
		break;
	}
}

void log_add_figure_keys(struct keyword_scanner *scanner)
{
	for (size_t i = 0; i < ARRAY_LENGTH(forms); i++)
		log_add_form_key(scanner, forms[i].text, read_figures);
}

/* "rlimit (soft/hard): STACK 8192k/infinity , ..., NPROC 4096/4096 , ..., AS 4194304k/..." */
void log_read_rlimits(struct log *log, const char *text)
{
	AUTO_FREE char *line = log_pattern_rest(text);
	struct observation *start = &log->start;

	start->address_limit = scaled(log_pattern_figure(line, " AS ", "%dk"), KIB(1));
	start->shows_rlimits = true;
	store(start, FIGURE_DATA_LIMIT, scaled(log_pattern_figure(line, " DATA ", "%dk"), KIB(1)));
	store(start, FIGURE_PROCESS_LIMIT, log_pattern_figure(line, " NPROC ", "%d"));
}

/* Every collection logs this line, so it is only kept, and the last one is read. */
void log_keep_gc_usage(struct log *log, const char *text)
{
	memccpy(log->gc_usage, text, '\n', sizeof(log->gc_usage) - 1);
}

/* MetaspaceUtils::print_metaspace_change() has used(committed), before and after a collection. */
void log_settle_figures(struct log *log)
{
	enum { OTHER_USED = 2, OTHER_COMMITTED, CLASS_USED = 6, CLASS_COMMITTED };
	struct optional *figures = log->start.figures;
	struct log_pattern pattern;
	const uint64_t *kilobytes = pattern.figures;

	if (!log_pattern_match(log->gc_usage,
			       "NonClass: %dK(%dK)->%dK(%dK) Class: %dK(%dK)->%dK(%dK)", &pattern))
		return;
	figures[FIGURE_CLASS_USED] = scaled(optional_of(kilobytes[CLASS_USED]), KIB(1));
	figures[FIGURE_CLASS_COMMITTED] = scaled(optional_of(kilobytes[CLASS_COMMITTED]), KIB(1));
	figures[FIGURE_METASPACE_USED] =
		scaled(optional_of(kilobytes[OTHER_USED] + kilobytes[CLASS_USED]), KIB(1));
	figures[FIGURE_METASPACE_COMMITTED] = scaled(
		optional_of(kilobytes[OTHER_COMMITTED] + kilobytes[CLASS_COMMITTED]), KIB(1));
}
