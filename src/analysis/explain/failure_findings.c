/* The messages of a start that failed. People take each number in them for the heap's size. */
#include <inttypes.h>

#include "analysis/explain/explanation.h"
#include "base/alloc.h"

#define DEFAULT_CLASS_SPACE GIB(1)
#define MODEST_CLASS_SPACE MIB(128)
#define LEAST_CLASS_SPACE MIB(16)
#define LARGEST_CLASS_SPACE GIB(3) /* That every release allows. */

const char *failure_summary(const struct observation *observation)
{
	static const char *const summaries[] = {
		[FAILURE_CLASS_SPACE] = "did not start: there was no room for its class space",
		[FAILURE_UNDECODABLE_BASE] = "did not start: the CPU cannot decode its base",
		[FAILURE_CLASS_SPACE_FULL] = "ran out of class space",
		[FAILURE_HEAP] = "did not start: there was no room for its heap",
	};

	for (size_t i = 0; i < FAILURE_COUNT; i++) {
		if (observation->failures[i].seen)
			return summaries[i];
	}
	return NULL;
}

static void judge_no_class_space(struct findings *findings, const struct seen_failure *failure)
{
	uint64_t size = optional_or(failure->number, DEFAULT_CLASS_SPACE);
	struct label subject = failure->number.set ? label_format("%" PRIu64 " bytes (%s)", size,
								  size_label(size).text)
						   : label_format("What could not be had");
	struct finding *finding = findings_add(
		findings, FINDING_NO_ROOM_FOR_CLASS_SPACE,
		"%s is the compressed class space, not the heap: address space that the JVM "
		"reserves for class metadata on top of -Xmx, and that takes no memory until it is "
		"used. The usual cause is a limit on address space, such as `ulimit -v`",
		subject.text);

	if (size <= LEAST_CLASS_SPACE)
		finding_set_fix(finding,
				"it cannot be smaller, so raise `ulimit -v`, or leave room "
				"with a lower -Xmx or -XX:ReservedCodeCacheSize");
	else
		finding_set_fix(
			finding,
			"try -XX:CompressedClassSpaceSize=%s, or -XX:MaxMetaspaceSize, which caps "
			"it; or raise `ulimit -v`. A larger -Xmx makes it worse",
			size_flag_label(clamp_u64(align_down(size / 2, LEAST_CLASS_SPACE),
						  LEAST_CLASS_SPACE, MODEST_CLASS_SPACE))
				.text);
}

/* aarch64's MacroAssembler::klass_decode_mode() knows no instruction for this base. */
static void judge_undecodable(struct findings *findings, const struct seen_failure *failure)
{
	struct label base = failure->number.set ? label_format("0x%" PRIx64, failure->number.value)
						: label_format("The base");
	struct finding *finding = findings_add(
		findings, FINDING_UNDECODABLE_BASE,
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
}

/* Metaspace::report_metadata_oome() */
static void judge_exhausted(struct explanation *explanation)
{
	uint64_t size = range_size(explanation->layout.class_space);
	struct label known =
		size ? label_format(" of %s", size_label(size).text) : (struct label){ "" };
	struct finding *finding = findings_add(
		&explanation->findings, FINDING_CLASS_SPACE_EXHAUSTED,
		"The compressed class space%s is full. It holds a Klass for each loaded class, and "
		"is not the heap, so -Xmx does not help. Classes that never unload are the usual "
		"cause",
		known.text);
	const char *look = "look for a class loader leak with `jcmd PID VM.classloader_stats`";

	if (size >= LARGEST_CLASS_SPACE)
		finding_set_fix(finding, "it can hardly be larger, so %s", look);
	else
		finding_set_fix(finding,
				"try -XX:CompressedClassSpaceSize=%s, and raise or drop any "
				"-XX:MaxMetaspaceSize, which caps it; %s",
				size_flag_label(min_u64(2 * (size ?: DEFAULT_CLASS_SPACE),
							LARGEST_CLASS_SPACE))
					.text,
				look);
}

static void judge_no_heap(struct findings *findings, const struct seen_failure *failure)
{
	struct label size = failure->number.set ? size_label(failure->number.value)
						: label_format("What could not be had");

	finding_set_fix(findings_add(findings, FINDING_NO_ROOM_FOR_HEAP,
				     "%s is the Java heap, which needs that much address space in "
				     "one piece; the class space comes on top",
				     size.text),
			"lower -Xmx, or raise `ulimit -v`; a 32-bit JVM has room for 2G to 3G");
}

void judge_failures(struct explanation *explanation)
{
	const struct observation *observation = explanation->observation;
	const struct seen_failure *failures = observation->failures;
	struct findings *findings = &explanation->findings;

	if (failures[FAILURE_CLASS_SPACE].seen)
		judge_no_class_space(findings, &failures[FAILURE_CLASS_SPACE]);
	if (failures[FAILURE_UNDECODABLE_BASE].seen)
		judge_undecodable(findings, &failures[FAILURE_UNDECODABLE_BASE]);
	if (failures[FAILURE_CLASS_SPACE_FULL].seen)
		judge_exhausted(explanation);
	if (failures[FAILURE_HEAP].seen)
		judge_no_heap(findings, &failures[FAILURE_HEAP]);
	if (observation->initialized == TRI_NO && !observation_has_failure(observation))
		finding_set_fix(
			findings_add(
				findings, FINDING_NOT_INITIALIZED,
				"The JVM had not set up its class space, so any base, shift "
				"and ranges that it shows are initial values and mean nothing"),
			"look at the top of the report for what stopped it; a lack of memory for "
			"the heap is common");
}
