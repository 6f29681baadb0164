/* The cause of a death, and the messages of a start that failed. */
#include "analysis/explain/cause.h"

#define MODEST_CLASS_SPACE MIB(128)
#define LEAST_CLASS_SPACE MIB(16)

/* A reservation was denied. The limit on addresses is the cause if one is known. */
static struct diagnosis no_room_for(struct explanation *explanation, struct finding *finding,
				    enum cause cause, const char *what, struct optional size)
{
	struct label denied = label_format("%s%s", what, of_size(size).text);
	/* The budget can clear the limit only if -Xmx is known, as from a heap's message. */
	bool is_heap = finding->id == FINDING_NO_ROOM_FOR_HEAP && size.set;

	if (is_under_ulimit(explanation) &&
	    !(is_heap && acquit_address_limit(explanation, finding)))
		return blame_address_limit(explanation, finding, denied.text);
	return diagnose(cause, "did not start: there was no room for %s%s", denied.text,
			is_32_bit(explanation) ? " in the address space of a 32-bit JVM" : "");
}

/* Why addresses are denied that cost no memory, and what lifts that. */
static const char *usual_obstacle(const struct explanation *explanation)
{
	return may_have_address_limit(explanation)
		       ? "a limit on address space, such as `ulimit -v`"
		       : "a sandbox or a job that limits the process, or a 32-bit address space";
}

static const char *usual_remedy(const struct explanation *explanation)
{
	return may_have_address_limit(explanation) ? "raise `ulimit -v`" : "lift that limit";
}

/* People take the number in this message for the heap's size. */
static struct diagnosis judge_no_class_space(struct explanation *explanation,
					     const struct seen_failure *failure)
{
	uint64_t size = optional_or(failure->number, DEFAULT_CLASS_SPACE);
	struct label subject = failure->number.set
				       ? label_format("%" PRIu64 " bytes (%s)", size, SIZE(size))
				       : label_format("What could not be had");
	struct finding *finding = findings_add(
		&explanation->findings, FINDING_NO_ROOM_FOR_CLASS_SPACE,
		"%s is the compressed class space, not the heap: address space that the JVM "
		"reserves for class metadata on top of -Xmx, and that takes no memory until it is "
		"used. The usual cause is %s",
		subject.text, usual_obstacle(explanation));
	uint64_t smaller = clamp_u64(align_down(size / 2, LEAST_CLASS_SPACE), LEAST_CLASS_SPACE,
				     MODEST_CLASS_SPACE);

	if (size <= LEAST_CLASS_SPACE)
		finding_set_fix(finding,
				"it can hardly be smaller, so %s, or leave room "
				"with a lower -Xmx or -XX:ReservedCodeCacheSize",
				usual_remedy(explanation));
	else
		finding_set_fix(
			finding,
			"try -XX:CompressedClassSpaceSize=%s, or -XX:MaxMetaspaceSize, which caps "
			"it; or %s. A larger -Xmx makes it worse",
			size_flag_label(smaller).text, usual_remedy(explanation));
	return no_room_for(explanation, finding, CAUSE_CLASS_SPACE, "its class space",
			   failure->number);
}

/* aarch64's MacroAssembler::klass_decode_mode() knows no instruction for this base. */
static struct diagnosis judge_undecodable(struct explanation *explanation,
					  const struct seen_failure *failure)
{
	struct label base = failure->number.set ? label_format("0x%" PRIx64, failure->number.value)
						: label_format("The base");
	bool refused = failure == &explanation->observation->failures[FAILURE_INVALID_BASE];
	struct finding *finding = findings_add(
		&explanation->findings, refused ? FINDING_BASE_REFUSED : FINDING_UNDECODABLE_BASE,
		"%s is where the class space or archive was reserved, not the heap, and the JVM "
		"chose it even if the message names a flag. Every address that aarch64 can apply "
		"with one `eor` was taken, and `movk` cannot apply this one",
		base.text);

	finding_set_fix(finding,
			"%sfree the multiples of 4G that other mappings cover: lower -Xmx, or look "
			"for a sanitizer or a small address space",
			optional_or(failure->shift, 0)
				? "try -XX:-UseCompactObjectHeaders, whose shift of 0 lets `movk` "
				  "apply any multiple of 4G; or "
				: "");
	return diagnose(CAUSE_CLASS_SPACE, "did not start: the CPU cannot decode its base");
}

/* What to do when the heap, or a table that grows with it, finds no addresses. */
static const char *fix_for_denied_heap(const struct explanation *explanation)
{
	uint64_t size = explanation->observation->failures[FAILURE_HEAP].number.value;

	if (is_32_bit(explanation))
		return "use a 64-bit JVM, or lower -Xmx: a 32-bit one has room for about 1200m on "
		       "Windows, and 2G to 3G on Linux";
	if (runs_on_windows(explanation) && explanation->target.cpu)
		return "lower -Xmx, or enlarge the page file";
	if (runs_on_windows(explanation))
		return "use a 64-bit JVM if this is not one (`java -version` says so); else lower "
		       "-Xmx, or enlarge the page file";
	if (!may_have_address_limit(explanation))
		return "lower -Xmx";
	if (!explanation->target.system && size >= GIB(1) && size < GIB(4))
		return "if `java -version` does not say 64-Bit, which is the usual cause on "
		       "Windows, use a 64-bit JVM; else lower -Xmx, or raise `ulimit -v` "
		       "(--address-limit gives flags that fit it)";
	return "lower -Xmx, or raise `ulimit -v` (--address-limit gives flags that fit it)";
}

static struct diagnosis judge_no_heap(struct explanation *explanation,
				      const struct seen_failure *failure)
{
	bool is_z = failure == &explanation->observation->failures[FAILURE_Z_HEAP];
	struct label size = failure->number.set ? size_label(failure->number.value)
						: label_format("What could not be had");
	struct finding *finding = findings_add(
		&explanation->findings,
		is_z ? FINDING_RESERVATION_DENIED : FINDING_NO_ROOM_FOR_HEAP,
		"%s is the Java heap, which needs %s; the class space comes on top", size.text,
		is_z ? "several times its size in address space with ZGC"
		     : "that much address space in one piece");

	finding_set_fix(finding, "%s", fix_for_denied_heap(explanation));
	return no_room_for(explanation, finding, CAUSE_HEAP_RESERVATION, "its heap",
			   failure->number);
}

static struct diagnosis judge_no_gc_table(struct explanation *explanation,
					  const struct seen_failure *failure)
{
	struct finding *finding = findings_add(
		&explanation->findings, FINDING_RESERVATION_DENIED,
		"\"%s\": the heap was reserved, but left no address space for a table that the "
		"collector keeps beside it, and that grows with -Xmx",
		failure->display);

	finding_set_fix(finding, "%s", fix_for_denied_heap(explanation));
	return no_room_for(explanation, finding, CAUSE_HEAP_RESERVATION, "a table of its collector",
			   failure->number);
}

/* libjvm.so and the code cache come before the heap, so hardly anything but a limit denies them. */
static struct diagnosis judge_no_reservation(struct explanation *explanation,
					     const struct seen_failure *failure)
{
	bool is_library = failure_says(failure, "libjvm.so");
	struct finding *finding = findings_add(
		&explanation->findings, FINDING_RESERVATION_DENIED,
		"\"%s\": this is not the heap, which comes later. The usual cause is %s%s",
		failure->display, usual_obstacle(explanation),
		is_library ? ", or a file system mounted noexec" : "");

	finding_set_fix(finding, "%s%s%s", usual_remedy(explanation),
			may_have_address_limit(explanation)
				? " (--address-limit gives flags that fit it)"
				: "",
			is_library ? "" : ", or lower -XX:ReservedCodeCacheSize");
	return no_room_for(explanation, finding, CAUSE_ADDRESS_LIMIT,
			   is_library ? "libjvm.so" : "its code cache", failure->number);
}

static const char *reason_of(const struct seen_failure *failure)
{
	if (!failure->display)
		return "the line with its reason is not here";
	return strcmp(failure->display, "...") ? failure->display
					       : "the line before the launcher's error may say "
						 "why, and --show-values quotes it";
}

static struct diagnosis judge_option(struct explanation *explanation,
				     const struct seen_failure *failure)
{
	static const struct {
		const char *words, *fix;
	} fixes[] = {
		{ "maximum representable", "use a 64-bit JVM, or a smaller size" },
		{ "must be enabled via", "put that unlocking flag before it" },
		{ "Unrecognized",
		  "correct or drop it; this release may have removed it, or not have "
		  "it yet" },
		{ "+/- setting", "write a switch as -XX:+Name or -XX:-Name, and any other flag as "
				 "-XX:Name=value" },
		{ "allowed range", "give it a value in that range" },
		{ "Initial heap size set", "lower -Xms, or raise -Xmx" },
		{ "Multiple garbage collectors", "choose one collector" },
		{ "Conflicting collector", "choose one collector" },
		{ "Too small",
		  "give a larger size; without a unit, as in -Xmx512m, it is in bytes" },
		{ "heap size: -X",
		  "write the size as a whole number with k, m or g, as in -Xmx512m" },
		{ "", "correct or drop it" },
	};
	const char *message = reason_of(failure);
	size_t row = 0;

	while (!strstr(failure->text ?: "", fixes[row].words))
		row++;
	finding_set_fix(findings_add(&explanation->findings, FINDING_OPTION_REFUSED,
				     "The JVM refused an option: %s", message),
			"%s. If it is not on the command line, look in JAVA_TOOL_OPTIONS, "
			"JDK_JAVA_OPTIONS and _JAVA_OPTIONS",
			fixes[row].fix);
	return diagnose(CAUSE_BAD_OPTION, "did not start, as it refused an option: %s", message);
}

static struct diagnosis judge_other(struct explanation *explanation,
				    const struct seen_failure *failure)
{
	const char *message = reason_of(failure);
	struct finding *finding = findings_add(
		&explanation->findings, FINDING_START_FAILED,
		"The JVM gave up while it started, for a reason that klassplan has no rule for: %s",
		message);

	if (has_suffix(message, "..."))
		finding_set_fix(finding, "--show-values quotes the whole line");
	return diagnose(CAUSE_INTERNAL_ERROR, "did not start: %s", message);
}

static failure_judge *const judges[FAILURE_COUNT] = {
	[FAILURE_CLASS_SPACE] = judge_no_class_space,
	[FAILURE_UNDECODABLE_BASE] = judge_undecodable,
	[FAILURE_INVALID_BASE] = judge_undecodable,
	[FAILURE_HEAP] = judge_no_heap,
	[FAILURE_Z_HEAP] = judge_no_heap,
	[FAILURE_GC_TABLE] = judge_no_gc_table,
	[FAILURE_RESERVATION] = judge_no_reservation,
	[FAILURE_ARCHIVE] = judge_required_archive,
	[FAILURE_OPTION] = judge_option,
	[FAILURE_CLASS_SPACE_FULL] = judge_full_class_space,
	[FAILURE_METASPACE_FULL] = judge_full_metaspace,
	[FAILURE_HEAP_FULL] = judge_full_heap,
	[FAILURE_DIRECT_FULL] = judge_direct_memory,
	[FAILURE_THREAD] = judge_thread,
	[FAILURE_NATIVE] = judge_native_memory,
	[FAILURE_OTHER] = judge_other,
};

/*
 * The failure that the JVM calls fatal. In a log without one it is an exception or a warning,
 * though the JVM may have gone on; in a report those are history. NULL if there is none.
 */
static const struct seen_failure *deciding_failure(const struct observation *observation)
{
	const struct seen_failure *first = NULL;

	for (size_t i = 0; i < FAILURE_COUNT; i++) {
		const struct seen_failure *failure = &observation->failures[i];

		if (failure->fatal)
			return failure;
		if (failure->seen && !first && observation->source == SOURCE_LOG)
			first = failure;
	}
	return first;
}

void judge_death(struct explanation *explanation)
{
	const struct observation *observation = explanation->observation;
	const struct seen_failure *failures = observation->failures;
	const struct seen_failure *deciding = deciding_failure(observation);
	struct diagnosis death = { CAUSE_NONE };

	for (size_t i = 0; i < FAILURE_COUNT; i++) {
		/* A report on a thread has the heading of one on memory. */
		if (!failures[i].seen || (i == FAILURE_NATIVE && failures[FAILURE_THREAD].fatal))
			continue;
		struct diagnosis diagnosis = judges[i](explanation, &failures[i]);

		if (&failures[i] == deciding)
			death = diagnosis;
		else
			free(diagnosis.clause);
	}
	if (!deciding && observation->crash.seen)
		death = judge_crash(explanation);
	explanation->cause = death.cause;
	explanation->death = death.clause;
	if (observation->initialized != TRI_NO ||
	    (deciding && deciding <= &failures[FAILURE_HEAP]) ||
	    (deciding && observation->source == SOURCE_LOG))
		return;
	struct finding *finding = findings_add(
		&explanation->findings, FINDING_NOT_INITIALIZED,
		"The JVM had not set up its class space, so any base, shift and ranges "
		"that it shows are initial values and mean nothing");

	if (!death.clause)
		finding_set_fix(finding,
				"look at the top of the report for what stopped it; a lack "
				"of memory for the heap is common");
}

const char *const cause_names[] = {
	[CAUSE_NATIVE_MEMORY] = "native-memory",
	[CAUSE_ADDRESS_LIMIT] = "address-limit",
	[CAUSE_THREAD_CREATION] = "thread-creation",
	[CAUSE_HEAP_RESERVATION] = "heap-reservation",
	[CAUSE_JAVA_HEAP] = "java-heap",
	[CAUSE_METASPACE] = "metaspace",
	[CAUSE_CLASS_SPACE] = "class-space",
	[CAUSE_ARCHIVE_FILE] = "archive-file",
	[CAUSE_AOT_CODE] = "aot-code",
	[CAUSE_BAD_OPTION] = "bad-option",
	[CAUSE_SIGNAL] = "signal",
	[CAUSE_INTERNAL_ERROR] = "internal-error",
};
