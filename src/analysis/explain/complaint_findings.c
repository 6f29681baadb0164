/* What the JVM's complaints about CDS and AOT mean, whether they matter, and what it did next. */
#include "analysis/cds_tests.h"
#include "analysis/explain/cause.h"

static const struct {
	const char *name, *consequence;
} effects[] = {
	[EFFECT_NONE] = { "none", "By itself that loses no archive" },
	[EFFECT_REJECTED] = { "rejected" },
	[EFFECT_NO_APP_CLASSES] = { "no-app-classes",
				    "Only the boot loader's archived classes are then used, which "
				    "matters if the application has an archive of its own" },
	[EFFECT_NO_HEAP_OBJECTS] = { "no-heap-objects",
				     "The archived classes are then used without the objects, "
				     "which costs a little time at the start" },
	[EFFECT_NO_MODULE_GRAPH] = { "no-module-graph", "The module graph is then built at each "
							"start, which costs a little time" },
	[EFFECT_NO_CODE] = { "no-code", "The rest of the cache is then used, and that code is "
					"generated anew, unless -XX:AOTMode=on makes JDK 27 exit" },
	[EFFECT_NO_LINKED_CLASSES] = { "no-linked-classes",
				       "The cache then has no module graph and no AOT-linked "
				       "classes, and saves much less time" },
	[EFFECT_CLASS_SKIPPED] = { "class-skipped", "Such a class is then loaded from its jar" },
	[EFFECT_NOT_DUMPED] = { "not-dumped", "No archive is written" },
	[EFFECT_UNKNOWN] = { "unknown", "What follows from that is not known" },
};

const char *complaint_effect_name(const struct seen_complaint *complaint)
{
	return effects[complaint->effect].name;
}

/* How much a line says: a summary less than other lines, and least if it has no topic. */
static int detail(const struct seen_complaint *complaint)
{
	return !complaint->is_summary ? 2 : complaint->topic != TEST_UNTOLD;
}

bool complaint_is_repeat(const struct observation *observation,
			 const struct seen_complaint *complaint)
{
	for (size_t i = 0; complaint->is_summary && i < observation->complaint_count; i++) {
		const struct seen_complaint *other = &observation->complaints[i];

		/* A dump that cannot write exits with the words of a failed load. */
		if (complaint->topic == TEST_UNTOLD && other < complaint && other->is_error &&
		    other->effect == EFFECT_NOT_DUMPED)
			return true;
		if (complaint->effect == EFFECT_UNKNOWN ? other->words != complaint->words
							: other->effect == complaint->effect &&
								  detail(other) > detail(complaint))
			return true;
	}
	return false;
}

static const struct seen_complaint *first_with(const struct observation *observation,
					       enum complaint_effect effect)
{
	for (size_t i = 0; i < observation->complaint_count; i++) {
		const struct seen_complaint *complaint = &observation->complaints[i];

		if (complaint->effect == effect && !complaint_is_repeat(observation, complaint))
			return complaint;
	}
	return NULL;
}

char *summarise_complaints(const struct observation *observation, bool always)
{
	const struct seen_complaint *rejection = first_with(observation, EFFECT_REJECTED);
	const struct seen_complaint *no_dump = first_with(observation, EFFECT_NOT_DUMPED);
	const struct seen_complaint *no_code = first_with(observation, EFFECT_NO_CODE);

	if (rejection)
		return xformat("could not use its archive: %s", cds_tests[rejection->topic].reason);
	if (no_dump)
		return xformat("could not dump an archive: %s",
			       no_dump->topic == TEST_UNKNOWN ? no_dump->display
							      : cds_tests[no_dump->topic].reason);
	if (no_code && always)
		return xformat("could not use the code in its cache: %s",
			       cds_tests[no_code->topic].reason);
	for (size_t i = 0; always && i < observation->complaint_count; i++) {
		const struct seen_complaint *complaint = &observation->complaints[i];

		if (!complaint_is_repeat(observation, complaint))
			return xformat("complains about CDS: %s",
				       cds_tests[complaint->topic].reason);
	}
	return NULL;
}

/* MetaspaceShared::initialize_runtime_shared_and_meta_spaces() exits under RequireSharedSpaces. */
static const char *after_rejection(const struct observation *observation)
{
	if (observation->sharing == TRI_NO)
		return "The JVM went on without any archive, so it starts more slowly";
	if (observation->sharing == TRI_YES)
		return "The JVM went on with only the base archive, so it starts more slowly";
	return "Without that archive the JVM starts more slowly; with -Xshare:on or -XX:AOTMode=on "
	       "it exits";
}

/* What the log shows of the sequel outranks what usually follows from the effect. */
static const char *consequence_of(const struct observation *observation,
				  enum complaint_effect effect)
{
	if (effect == EFFECT_NOT_DUMPED)
		return effects[effect].consequence;
	if (first_with(observation, EFFECT_NOT_DUMPED))
		return "The dump then failed";
	if (observation->failures[FAILURE_ARCHIVE].seen)
		return "The JVM then exited over its archive";
	if (observation->lacks_main_class)
		return "The JVM then exited, as it did not find its main class";
	if (observation->gave_up)
		return "The JVM then failed to start";
	if (effect != EFFECT_REJECTED && first_with(observation, EFFECT_REJECTED))
		return "Another line tells that an archive was turned down";
	return effects[effect].consequence ?: after_rejection(observation);
}

static bool matters(const struct observation *observation, enum complaint_effect effect)
{
	if (effect == EFFECT_NO_APP_CLASSES)
		return options_flag(&observation->options, FLAG_SHARED_ARCHIVE) ||
		       options_flag(&observation->options, FLAG_AOT_CACHE);
	return effect == EFFECT_REJECTED || effect == EFFECT_NOT_DUMPED ||
	       effect == EFFECT_NO_LINKED_CLASSES;
}

/* One finding for all the lines about a topic. Of unknown lines, any may be the cause. */
static void judge_topic(struct explanation *explanation, const struct seen_complaint *first)
{
	const struct observation *observation = explanation->observation;
	const struct seen_complaint *end = observation->complaints + observation->complaint_count;
	const struct cds_test_text *topic = &cds_tests[first->topic];
	enum complaint_effect effect = first->effect;
	AUTO_STRINGS struct strings quotes = { 0 };
	uint64_t lines = 0;

	for (const struct seen_complaint *other = first; other < end; other++) {
		if (other->topic != first->topic || complaint_is_repeat(observation, other))
			continue;
		lines += 1 + other->more;
		if (other->effect == EFFECT_REJECTED || other->effect == EFFECT_NOT_DUMPED)
			effect = other->effect;
		if (other->topic == TEST_UNKNOWN)
			strings_add(&quotes, "\"%s\" (line %" PRIu64 ")", other->display,
				    other->line);
		else if (other == first)
			strings_add(&quotes, "\"%s\"", other->display);
	}
	/* AOTCodeCache's report_load_failure() exits if the cache is required. */
	if (effect == EFFECT_NO_CODE && observation->failures[FAILURE_ARCHIVE].seen)
		effect = EFFECT_REJECTED;
	const char *quoted = strings_joined(&quotes, ", ");
	struct label others =
		label_if(lines > quotes.count, " (%zu of %" PRIu64 " lines)", quotes.count, lines);
	struct finding *finding = findings_add(
		&explanation->findings,
		matters(observation, effect) ? FINDING_CDS_COMPLAINT : FINDING_HARMLESS_COMPLAINT,
		"%s%s: %s%s. %s", quoted, others.text, topic->reason,
		label_if(topic->check, " (the check %s)", topic->check).text,
		consequence_of(observation, effect));

	if (first->topic == TEST_UNKNOWN && strstr(quoted, "...\""))
		finding_set_fix(finding, "--show-values quotes the whole of each line");
	if (topic->fix)
		finding_set_fix(finding, "%s", topic->fix);
	if (topic->fix && effect != EFFECT_NOT_DUMPED)
		finding_set_fix(finding,
				"%s. `klassplan check -- java ...`, with the run's whole command "
				"line, shows the rest",
				finding->fix);
}

void judge_complaints(struct explanation *explanation)
{
	const struct observation *observation = explanation->observation;
	bool judged[TEST_COUNT] = { 0 };

	for (size_t i = 0; i < observation->complaint_count; i++) {
		const struct seen_complaint *complaint = &observation->complaints[i];

		if (judged[complaint->topic] || complaint_is_repeat(observation, complaint))
			continue;
		judged[complaint->topic] = true;
		judge_topic(explanation, complaint);
	}
}

/* MetaspaceShared::unrecoverable_loading_error(). The complaints have the findings. */
struct diagnosis judge_required_archive(struct explanation *explanation,
					const struct seen_failure *failure)
{
	AUTO_FREE char *summary = summarise_complaints(explanation->observation, true);

	if (summary)
		return diagnose(CAUSE_ARCHIVE_FILE, "exited, as it %s", summary);
	findings_add(&explanation->findings, FINDING_START_FAILED, "The JVM says: %s",
		     failure->display);
	return diagnose(CAUSE_ARCHIVE_FILE, "exited over its archive: %s", failure->display);
}
