/* Which limit denied the JVM memory or a thread, by the figures in its report. */
#include "analysis/explain/cause.h"

/* The figures are from a little after the failure, when some memory has been given back. */
#define SLACK MIB(256)

enum {
	DEFAULT_MAPPING_LIMIT = 65530, /* Linux's vm.max_map_count. */
	COUNT_SLACK = 16,
	JVM_THREADS = 64,	       /* Beside the Java threads. */
	ERROR_COMMITMENT_LIMIT = 1455, /* Windows: "The paging file is too small". */
};

/* The search for the limit that a request ran into. The first fact and its fix stand. */
struct shortage {
	struct explanation *explanation;
	const struct optional *figures;
	uint64_t size; /* Of the request, or of the thread's stack; 0 if unknown. */

	const char *fact; /* "the container's limit is 1G, of which 1020M is used" */
	const char *fix;
	bool is_refusal; /* Nothing was short: a security policy said no. */
	bool is_unknown; /* The input does not show which limit it was. */
};

static const char within_heap[] = "That was for the Java heap, within the size that it may have";
static const char outside_heap[] = "That is outside the Java heap";

PRINTF(2, 3) static void set_fact(struct shortage *shortage, const char *format, ...)
{
	if (!shortage->fact)
		shortage->fact =
			arena_adopt(&shortage->explanation->findings.arena, FORMATTED(format));
}

PRINTF(2, 3) static void set_fix(struct shortage *shortage, const char *format, ...)
{
	if (!shortage->fix)
		shortage->fix =
			arena_adopt(&shortage->explanation->findings.arena, FORMATTED(format));
}

static bool nearly_reaches(uint64_t used, uint64_t size, uint64_t limit)
{
	return add_saturated(add_saturated(used, size), min_u64(SLACK, limit / 10)) >= limit;
}

/* The sum of the mappings whose permissions have `letter`. */
static uint64_t mapped_size(const struct maps *maps, char letter)
{
	uint64_t sum = 0;

	for (size_t i = 0; i < maps->count; i++) {
		if (strchr(maps->entries[i].permissions, letter))
			sum += range_size(maps->entries[i].range);
	}
	return sum;
}

/* A JVM commits its initial heap at once, and the rest as the heap grows. */
static struct label heap_advice(struct shortage *shortage, uint64_t room)
{
	if (shortage->explanation->observation->initialized != TRI_NO)
		return label_format("lower -Xmx");
	if (room < MIB(64))
		return label_format("lower -Xms");
	return label_format("commit less at the start, with -Xms%s",
			    size_flag_label(align_down(room / 2, MIB(16))).text);
}

/* 0 if unknown. */
static uint64_t virtual_size(const struct observation *observation)
{
	return optional_or(observation->figures[FIGURE_VIRTUAL_SIZE],
			   mapped_size(&observation->maps, 'p'));
}

static void test_data_limit(struct shortage *shortage)
{
	struct optional limit = shortage->figures[FIGURE_DATA_LIMIT];
	uint64_t writable = mapped_size(&shortage->explanation->observation->maps, 'w');

	if (limit.set && (!writable || nearly_reaches(writable, shortage->size, limit.value))) {
		set_fact(shortage, "`ulimit -d` allows %s of writable memory%s", SIZE(limit.value),
			 label_if(writable, ", and the process had %s", SIZE(writable)).text);
		set_fix(shortage, "raise `ulimit -d`, or %s",
			heap_advice(shortage, limit.value / 2).text);
	}
}

static void test_mappings(struct shortage *shortage)
{
	uint64_t count = optional_or(shortage->figures[FIGURE_MAPPINGS],
				     shortage->explanation->observation->maps.count);
	uint64_t limit =
		optional_or(shortage->figures[FIGURE_MAPPING_LIMIT], DEFAULT_MAPPING_LIMIT);

	if (count + COUNT_SLACK >= limit && count <= limit + COUNT_SLACK) {
		set_fact(shortage,
			 "the process had %" PRIu64
			 " mappings, and vm.max_map_count allows %" PRIu64,
			 count, limit);
		set_fix(shortage,
			"`sysctl -w vm.max_map_count=%" PRIu64
			"`, and look for a leak of threads or mapped files",
			4 * limit);
	}
}

/* Windows backs all committed memory with RAM or the page file, whether it is touched or not. */
static void test_page_file(struct shortage *shortage)
{
	const struct optional *figures = shortage->figures;
	struct optional own = figures[FIGURE_PROCESS_COMMITTED];
	bool is_named = figures[FIGURE_COMMIT_FREE].set;
	struct optional left = figures[is_named ? FIGURE_COMMIT_FREE : FIGURE_SWAP_FREE];
	uint64_t limit = figures[is_named ? FIGURE_COMMIT_LIMIT : FIGURE_SWAP].value;
	struct label state = label_format(" of %s had %s left", SIZE(limit), SIZE(left.value));
	struct label advice =
		own.set && add_saturated(own.value, shortage->size) < limit / 4
			? label_format("which hold most of the memory")
			: label_format("or %s", heap_advice(shortage, left.value).text);

	if (figures[FIGURE_WINDOWS_ERROR].value == ERROR_COMMITMENT_LIMIT ||
	    (left.set && left.value <= add_saturated(shortage->size, SLACK))) {
		set_fact(shortage, "Windows' commit limit (RAM plus page file)%s%s",
			 left.set ? state.text : " was reached",
			 label_if(own.set, ", and this process held %s", SIZE(own.value)).text);
		set_fix(shortage,
			"enlarge the page file or let Windows manage its size, and free the disk "
			"that it is on; or close other programs, %s",
			advice.text);
	}
}

static void test_word_size(struct shortage *shortage)
{
	uint64_t used = virtual_size(shortage->explanation->observation);

	if (is_32_bit(shortage->explanation) &&
	    (!used || add_saturated(used, shortage->size) >= GIB(2) - SLACK)) {
		set_fact(shortage, "a 32-bit process has only 2G to 4G of address space, for the "
				   "heap, thread stacks and native memory together");
		set_fix(shortage,
			"use a 64-bit JVM; or lower -Xmx, which leaves more for the rest");
	}
}

static void test_container(struct shortage *shortage)
{
	struct optional limit = shortage->figures[FIGURE_CONTAINER_LIMIT];
	uint64_t used = shortage->figures[FIGURE_CONTAINER_USED].value;

	if (limit.set && nearly_reaches(used, shortage->size, limit.value)) {
		set_fact(shortage, "the container's memory limit is %s, of which %s was used",
			 SIZE(limit.value), SIZE(used));
		set_fix(shortage, "raise the container's memory limit, or %s",
			heap_advice(shortage, subtract_saturated(limit.value, used)).text);
	}
}

static uint64_t free_ram(const struct optional *figures)
{
	return optional_or(figures[FIGURE_RAM_AVAILABLE], figures[FIGURE_RAM_FREE].value);
}

/* "400M of 8G RAM and 0 of 2G swap were free" */
static struct label describe_free_memory(struct shortage *shortage)
{
	const struct optional *figures = shortage->figures;
	struct optional swap = figures[FIGURE_SWAP];
	struct label ram = label_format("%s of %s RAM", SIZE(free_ram(figures)),
					SIZE(figures[FIGURE_RAM].value));

	if (swap.value && !runs_on_windows(shortage->explanation))
		return label_format("%s and %s of %s swap were free", ram.text,
				    SIZE(figures[FIGURE_SWAP_FREE].value), SIZE(swap.value));
	return label_format("%s was free%s", ram.text,
			    swap.set && !swap.value ? ", and there is no swap" : "");
}

static void test_ram(struct shortage *shortage)
{
	uint64_t left = free_ram(shortage->figures) + shortage->figures[FIGURE_SWAP_FREE].value;

	if (shortage->figures[FIGURE_RAM].set && left <= add_saturated(shortage->size, 2 * SLACK)) {
		set_fact(shortage, "%s", describe_free_memory(shortage).text);
		set_fix(shortage, "%s; or stop other programs, or add RAM or swap",
			heap_advice(shortage, left).text);
	}
}

/* Only with vm.overcommit_memory=2 is CommitLimit a limit. The report does not show that mode. */
static void test_overcommit(struct shortage *shortage)
{
	struct optional committed = shortage->figures[FIGURE_COMMITTED];
	uint64_t limit = shortage->figures[FIGURE_COMMIT_LIMIT].value;

	if (committed.set && committed.value <= limit &&
	    nearly_reaches(committed.value, shortage->size, limit)) {
		set_fact(shortage,
			 "%s of the kernel's CommitLimit of %s was committed, which binds if "
			 "vm.overcommit_memory is 2",
			 SIZE(committed.value), SIZE(limit));
		set_fix(shortage, "`sysctl -w vm.overcommit_memory=0`, or add swap, or %s",
			heap_advice(shortage, limit - committed.value).text);
	}
}

/* The limits on memory as a whole, which a thread's stack runs into like any other request. */
static void test_memory(struct shortage *shortage)
{
	if (runs_on_windows(shortage->explanation))
		test_page_file(shortage);
	test_word_size(shortage);
	test_container(shortage);
	/* macOS adds swap as it needs it, and keeps little RAM free. */
	if (!runs_on_windows(shortage->explanation) && !runs_on(shortage->explanation, "macos"))
		test_ram(shortage);
	test_overcommit(shortage);
}

static void suggest_memory_limits(struct shortage *shortage, bool may_be_ulimit)
{
	struct label advice = heap_advice(shortage, 0);
	const char *ulimit = may_be_ulimit ? ". It has no rlimit line, so a limit on address space "
					     "(`ulimit -v`) is possible"
					   : "";

	shortage->is_unknown = !shortage->fact;
	if (shortage->figures[FIGURE_RAM].set)
		set_fact(shortage,
			 "no limit that its report shows was reached (%s), so memory was freed "
			 "since, or the limit is not shown%s",
			 describe_free_memory(shortage).text, ulimit);
	else
		set_fact(shortage,
			 "this text lacks the figures that tell which limit it reached; they are "
			 "at the end of a whole hs_err file%s",
			 ulimit);
	if (runs_on_windows(shortage->explanation))
		set_fix(shortage, "enlarge the page file, close other programs, or %s",
			advice.text);
	else if (runs_on(shortage->explanation, "macos"))
		set_fix(shortage,
			"free the disk that holds the swap files, close other programs, or %s",
			advice.text);
	else
		set_fix(shortage,
			"look at %sfree RAM and swap, the container's limit and vm.max_map_count; "
			"or %s",
			may_be_ulimit ? "`ulimit -v`, " : "", advice.text);
}

/* The JVM's own words come first, whatever the figures say. */
static void find_memory_limit(struct shortage *shortage, const struct seen_failure *failure)
{
	const struct explanation *explanation = shortage->explanation;
	bool may_be_ulimit =
		may_have_address_limit(explanation) && !explanation->observation->shows_rlimits;

	shortage->is_refusal = failure->forbidden;
	if (shortage->is_refusal) {
		set_fact(shortage,
			 "the kernel did not permit the mapping, and memory is not short");
		set_fix(shortage, "allow this java executable memory in SELinux (execmem), PaX or "
				  "systemd (MemoryDenyWriteExecute=no)");
	}
	if (may_be_ulimit && failure_says(failure, "Failed to reserve")) {
		set_fact(shortage, "that only reserves addresses, so RAM is not short. The usual "
				   "cause is `ulimit -v`");
		set_fix(shortage, "raise `ulimit -v` (--address-limit gives flags that fit it)");
	}
	test_data_limit(shortage);
	test_mappings(shortage);
	/* ZPhysicalMemoryBacking::map() needs a mapping for each piece of the heap. */
	if (failure_says(failure, "Failed to map memory") && !runs_on_windows(explanation) &&
	    !shortage->figures[FIGURE_MAPPINGS].set) {
		set_fact(shortage,
			 "ZGC maps its heap in many pieces, and probably reached vm.max_map_count");
		set_fix(shortage, "raise it with `sysctl -w vm.max_map_count=N`; ZGC names N in a "
				  "warning when it starts");
	}
	test_memory(shortage);
	suggest_memory_limits(shortage, may_be_ulimit);
}

static void test_thread_counts(struct shortage *shortage)
{
	const struct optional *figures = shortage->figures;
	struct optional cgroup = figures[FIGURE_TASK_LIMIT], user = figures[FIGURE_PROCESS_LIMIT];
	uint64_t tasks = figures[FIGURE_TASKS].value;

	if (cgroup.set && tasks + COUNT_SLACK >= cgroup.value) {
		set_fact(shortage, "its cgroup allows %" PRIu64 " tasks, and had %" PRIu64,
			 cgroup.value, tasks);
		set_fix(shortage, "raise pids.max (docker's --pids-limit, systemd's TasksMax), or "
				  "start fewer threads");
	}
	/* Linux counts all threads of the user, and a report only the Java threads of one JVM. */
	if (user.set && !runs_on(shortage->explanation, "macos") &&
	    figures[FIGURE_THREADS].value + JVM_THREADS >= user.value / 2) {
		set_fact(shortage,
			 "`ulimit -u` allows its user %" PRIu64 " threads in all processes",
			 user.value);
		set_fix(shortage, "raise `ulimit -u`, or start fewer threads");
	}
}

static void find_thread_limit(struct shortage *shortage, const struct seen_failure *failure)
{
	/* glibc 2.34 makes threads with clone3(), which old seccomp profiles answer with EPERM. */
	static const char update_seccomp[] = "update Docker (to 20.10.10 or later), runc and "
					     "libseccomp, whose old profiles forbid clone3()";
	const struct explanation *explanation = shortage->explanation;
	struct optional user = shortage->figures[FIGURE_PROCESS_LIMIT];

	shortage->is_refusal = failure_says(failure, "(EPERM)");
	if (shortage->is_refusal) {
		set_fact(shortage, "pthread_create() gave EPERM, so a seccomp profile forbids it, "
				   "and memory is not short");
		set_fix(shortage, "%s", update_seccomp);
	}
	if (shortage->size >= GIB(1)) {
		set_fact(shortage, "a stack of %s is more than the system gives",
			 SIZE(shortage->size));
		set_fix(shortage,
			"lower -Xss; -XX:ThreadStackSize and -XX:VMThreadStackSize count in K");
	}
	test_thread_counts(shortage);
	test_mappings(shortage);
	test_data_limit(shortage);
	test_memory(shortage);
	/* The report does not repeat the error, but no other limit leaves a container one task. */
	if (shortage->figures[FIGURE_TASKS].value == 1 && !user.set) {
		set_fact(shortage, "not one thread started in its container, and no limit was "
				   "reached, so probably a seccomp profile forbids it");
		set_fix(shortage, "%s", update_seccomp);
	}
	if (runs_on_windows(explanation)) {
		set_fact(shortage, "Windows probably could not commit its stack");
		set_fix(shortage,
			"look for a leak of threads; enlarge the page file, or lower -Xss");
	}
	if (runs_on(explanation, "macos")) {
		set_fact(shortage, "macOS allows a process only kern.num_taskthreads threads");
		set_fix(shortage, "look for a leak of threads, or use virtual ones");
	}
	set_fact(shortage, "a limit on threads or on memory for stacks was reached");
	set_fix(shortage,
		"look for a leak of threads, and at `ulimit -u`%s%s and the container's pids.max. "
		"If not even the first thread starts in a container, update Docker and libseccomp",
		label_if(user.set, " (%" PRIu64 ")", user.value).text,
		may_have_address_limit(explanation) ? ", `ulimit -v`" : "");
}

/* Where the memory was to be that the JVM could not commit or map, as a sentence. */
static const char *place_of_request(const struct observation *observation)
{
	const struct seen_failure *failure = &observation->failures[FAILURE_NATIVE];
	struct range heap = observed_heap_reservation(&observation->heap);

	if (failure_says(failure, "Java heap") || failure_says(failure, "Failed to map memory"))
		return within_heap;
	if (failure->address.set && !range_is_empty(heap))
		return range_contains(heap, failure->address.value) ? within_heap : outside_heap;
	if (failure_says(failure, "(malloc)") || failure_says(failure, "(mprotect)") ||
	    strcasestr(failure->text ?: "", "metaspace"))
		return outside_heap;
	return "The limit was the system's and not the heap's";
}

/* Makes the finding for `denied`. A `ulimit -v` that left no room outranks the other limits. */
static struct diagnosis report_shortage(const struct shortage *shortage, enum cause cause,
					const char *denied)
{
	struct explanation *explanation = shortage->explanation;
	const struct observation *observation = explanation->observation;
	bool is_thread = cause == CAUSE_THREAD_CREATION;
	struct finding *finding =
		findings_add(&explanation->findings,
			     is_thread ? FINDING_THREAD_NOT_CREATED : FINDING_NATIVE_MEMORY,
			     "The system denied the JVM %s. %s, so a larger -Xmx does not help",
			     denied, is_thread ? outside_heap : place_of_request(observation));
	uint64_t used = virtual_size(observation);
	uint64_t needed = add_saturated(add_saturated(used, shortage->size), SLACK);
	AUTO_FREE char *beside = xformat("%s beside the process's %s", denied, SIZE(used));

	if (!shortage->is_refusal && is_under_ulimit(explanation)) {
		if (used && needed >= observation->address_limit.value)
			return blame_address_limit(explanation, finding, beside);
		if (!used && !acquit_address_limit(explanation, finding))
			return blame_address_limit(explanation, finding, denied);
	}
	finding_append(finding, ". %s: %s",
		       shortage->is_unknown ? "The reason is open" : "The likely reason",
		       shortage->fact);
	finding_set_fix(finding, "%s", shortage->fix);
	if (is_thread || shortage->is_refusal)
		return diagnose(cause, "was denied %s: %s", denied, shortage->fact);
	return diagnose(cause, "ran out of native memory when it asked for %s: %s", denied,
			shortage->fact);
}

/* "1M (malloc, Chunk::new)", from "(malloc) failed ... bytes for X" or "... Error detail: X". */
static char *describe_request(const struct seen_failure *failure)
{
	const char *message = failure->display ?: "";
	const char *detail =
		after_part(message, "Error detail: ") ?: after_part(message, " bytes for ");

	if (!failure->number.set)
		return xstrdup(strstr(message, "Out of swap") ? "more swap space" : "more memory");
	if (!detail || after_prefix(detail, "Failed to commit area"))
		detail = "";
	return xformat("%s (%s%s%.*s)", SIZE(failure->number.value),
		       strstr(message, "(malloc)")	      ? "malloc"
		       : strstr(message, "(mprotect)")	      ? "mprotect"
		       : strstr(message, "Failed to reserve") ? "mmap"
							      : "commit",
		       *detail ? ", " : "", (int)strcspn(detail, "."), detail);
}

struct diagnosis judge_native_memory(struct explanation *explanation,
				     const struct seen_failure *failure)
{
	struct shortage shortage = { explanation, explanation->observation->figures,
				     failure->number.value };
	AUTO_FREE char *request = describe_request(failure);

	find_memory_limit(&shortage, failure);
	struct diagnosis diagnosis = report_shortage(&shortage, CAUSE_NATIVE_MEMORY, request);

	if (explanation->observation->blames_heap)
		answer_heap_hint(explanation);
	return diagnosis;
}

struct diagnosis judge_thread(struct explanation *explanation, const struct seen_failure *failure)
{
	const struct optional *figures = explanation->observation->figures;
	struct shortage shortage = { explanation, figures, figures[FIGURE_THREAD_STACK].value };
	struct label beside =
		label_format("a thread beside its %" PRIu64, figures[FIGURE_THREADS].value);

	find_thread_limit(&shortage, failure);
	return report_shortage(&shortage, CAUSE_THREAD_CREATION,
			       figures[FIGURE_THREADS].value ? beside.text : "a new thread");
}
