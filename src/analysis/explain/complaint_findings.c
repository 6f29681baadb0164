/* What the JVM's complaints about CDS and AOT mean, whether they matter, and what it did next. */
#include <inttypes.h>
#include <string.h>

#include "analysis/explain/cause.h"
#include "base/alloc.h"

#define DUMP_AGAIN "dump the archive again"
#define SAME_SETTING "use the same setting in the dump and in the run"

static const struct topic {
	const char *check; /* The id of the test in `klassplan check`; NULL if it has none. */
	const char *reason, *fix;
} topics[TOPIC_COUNT] = {
	[TOPIC_MISSING] = { "integrity", "the archive is not there, or may not be read",
			    "correct its path or its permissions, or dump it; `java -Xshare:dump` "
			    "makes the JDK's own" },
	[TOPIC_INTEGRITY] = { "integrity", "the file is cut short or damaged",
			      "copy it again, or " DUMP_AGAIN },
	[TOPIC_CRCS] = { "region-crcs", "a region of the file is damaged",
			 "copy it again, or " DUMP_AGAIN },
	[TOPIC_CDS_ENABLED] = { "cds-enabled", "an option of the run rules out any archive",
				"drop that option" },
	[TOPIC_KIND] = { "kind", "the file is not an archive of the kind that its flag asks for",
			 "name a CDS archive with -XX:SharedArchiveFile, a base before its top "
			 "layer, and an AOT cache with -XX:AOTCache" },
	[TOPIC_FORMAT] = { "format", "another release of the JDK dumped the archive",
			   DUMP_AGAIN " with the JDK that runs it" },
	[TOPIC_BUILD] = { "jvm-build", "another build of the JDK dumped the archive",
			  DUMP_AGAIN " with the JDK that runs it" },
	[TOPIC_BASE_ARCHIVE] = { "base-archive",
				 "the base of the dynamic archive is missing, or is another one",
				 "name the base with -XX:SharedArchiveFile=BASE:TOP, or dump the "
				 "top "
				 "layer again" },
	[TOPIC_ALIGNMENT] = { "region-alignment", "the archive was dumped for another page size",
			      DUMP_AGAIN
			      " on a kernel with this page size; `java -Xshare:dump` makes "
			      "the JDK's own" },
	[TOPIC_COMPACT_HEADERS] = { "compact-headers",
				    "-XX:+UseCompactObjectHeaders differs from the dump",
				    SAME_SETTING },
	[TOPIC_COMPRESSED_OOPS] = { "compressed-oops",
				    "compressed oops or class pointers differ from the dump",
				    SAME_SETTING "; ZGC and a heap of 32G or more turn compressed "
						 "oops off" },
	[TOPIC_OBJECT_ALIGNMENT] = { "object-alignment",
				     "-XX:ObjectAlignmentInBytes differs from the dump",
				     SAME_SETTING },
	[TOPIC_COMPACT_STRINGS] = { "compact-strings", "-XX:+CompactStrings differs from the dump",
				    SAME_SETTING },
	[TOPIC_VERIFICATION] = { "verification", "the run verifies classes that the dump did not",
				 "use the same -Xverify in the dump and in the run" },
	[TOPIC_PREVIEW] = { NULL, "--enable-preview differs from the dump", SAME_SETTING },
	[TOPIC_SECONDARY_SUPERS] = { "secondary-supers", "the dump had UseSecondarySupersTable off",
				     SAME_SETTING },
	[TOPIC_MODULES_FILE] = { "modules-file",
				 "the JDK's lib/modules is not the one of the dump, as after jlink "
				 "or an update",
				 DUMP_AGAIN
				 " with this very JDK; `java -Xshare:dump` makes the JDK's "
				 "own" },
	[TOPIC_CLASS_PATH] = { "class-path",
			       "the class path, or the size or time of a jar, differs from the "
			       "dump",
			       "begin the class path with the dump's, and copy jars with their "
			       "times; or " DUMP_AGAIN },
	[TOPIC_MODULE_PATH] = { "module-path", "the module path differs from the dump",
				"use the dump's module path, or " DUMP_AGAIN },
	[TOPIC_CLASS_LOADER] = { "class-loader", "the run has a system class loader of its own",
				 "drop -Djava.system.class.loader" },
	[TOPIC_BOOT_APPEND] = { "agents",
				"an agent, such as Mockito's or a profiler's, has added to the "
				"boot "
				"class path",
				"name the agent's boot jar with -Xbootclasspath/a in the dump and "
				"in "
				"the run, or drop the agent; -Xshare:off only silences the "
				"warning" },
	[TOPIC_AGENT_HOOK] = { "agents", "a native agent changes classes from the very start",
			       "drop that agent" },
	[TOPIC_AGENT_ARCHIVE] = { "agents",
				  "the archive was dumped with -XX:+AllowArchivingWithJavaAgent",
				  "dump without the agent and that flag" },
	[TOPIC_HEAP_OBJECTS] = { "heap-objects",
				 "this collector or heap cannot take the archived objects",
				 "use the collector of the dump, and a heap that is large enough" },
	[TOPIC_LINKED_CLASSES] = { "aot-linked-classes",
				   "the run has other modules or module options than the dump, or "
				   "an "
				   "agent or a class loader that forbids linked classes",
				   "give the dump and the run the same module options and agents "
				   "(a Java "
				   "agent, JMX and JFR each add a module), or dump with "
				   "-XX:-AOTClassLinking" },
	[TOPIC_PROFILE_FLAGS] = { "profile-flags",
				  "a flag of the JIT compilers differs from the training run",
				  "use the same setting in the training and in the run" },
	[TOPIC_CODE_SETTINGS] = { "aot-code-settings",
				  "the stored code was made for another collector or other flags",
				  "create the cache with the flags of the run" },
	[TOPIC_CODE_PROCESSOR] = { "aot-code-processor",
				   "the stored code needs features that this processor lacks",
				   "create the cache on the oldest processor that runs it" },
	[TOPIC_RESERVATION] = { "reservation", "there was no memory to map the archive",
				"look at `ulimit -v` and at free memory" },
	[TOPIC_SKIPPED_CLASS] = { NULL, "the dump could not archive a class, as is usual for old, "
					"generated, signed and unlinked ones" },
	[TOPIC_DUMP_BASE] = { "base-archive",
			      "a dynamic archive needs a base that this run can map",
			      "mend what keeps the base from loading; `java -Xshare:dump` makes "
			      "the "
			      "JDK's own" },
	[TOPIC_DUMP_LIMIT] = { "dump-limit", "the classes are more than an archive can hold",
			       "archive fewer classes" },
	[TOPIC_DUMP_DIRECTORY] = { "class-path",
				   "the class path of a dump may hold jars, but no directory with "
				   "files",
				   "put those classes into a jar" },
	[TOPIC_DUMP_FILE] = { NULL, "the archive's file could not be written",
			      "name a file in a directory that exists, may be written and has "
			      "room" },
	[TOPIC_DUMP_OPTION] = { NULL, "the dump sets aside an option that it cannot honour" },
	[TOPIC_DUMP] = { NULL, "the dump failed",
			 "-Xlog:cds, or from JDK 25 -Xlog:aot, says more" },
	[TOPIC_UNTOLD] = { NULL, "the JVM does not say why at this log level",
			   "-Xlog:cds, or from JDK 25 -Xlog:aot,cds, says why" },
	[TOPIC_UNKNOWN] = { NULL, "klassplan does not know this message" },
};

static const struct {
	const char *name, *consequence;
} effects[] = {
	[EFFECT_NONE] = { "none", "The JVM goes on, and no archive is lost" },
	[EFFECT_REJECTED] = { "rejected" },
	[EFFECT_NO_APP_CLASSES] = { "no-app-classes",
				    "The JVM goes on with only the boot loader's archived classes, "
				    "which matters if the application has an archive of its own" },
	[EFFECT_NO_HEAP_OBJECTS] = { "no-heap-objects", "The JVM goes on with the archived classes "
							"but not the objects, "
							"which costs a little time at the start" },
	[EFFECT_NO_MODULE_GRAPH] = { "no-module-graph", "The JVM builds its module graph anew, "
							"which costs a little time "
							"at the start" },
	[EFFECT_NO_CODE] = { "no-code", "The JVM goes on with the rest of the cache, and generates "
					"that code anew" },
	[EFFECT_CLASS_SKIPPED] = { "class-skipped",
				   "The dump goes on, and such a class is loaded from its jar" },
	[EFFECT_NOT_DUMPED] = { "not-dumped", "No archive is written" },
	[EFFECT_UNKNOWN] = { "unknown", "What the JVM did next is not known" },
};

const char *complaint_check(const struct seen_complaint *complaint)
{
	return topics[complaint->topic].check;
}

const char *complaint_effect_name(const struct seen_complaint *complaint)
{
	return effects[complaint->effect].name;
}

/* Of two summaries, one with a topic says more. */
static int detail(const struct seen_complaint *complaint)
{
	return !complaint->is_summary ? 2 : complaint->topic != TOPIC_UNTOLD;
}

bool complaint_is_repeat(const struct observation *observation,
			 const struct seen_complaint *complaint)
{
	for (size_t i = 0; complaint->is_summary && i < observation->complaint_count; i++) {
		const struct seen_complaint *other = &observation->complaints[i];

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

	if (rejection)
		return xformat("could not use its archive: %s", topics[rejection->topic].reason);
	if (no_dump)
		return xformat("could not dump an archive: %s", topics[no_dump->topic].reason);
	for (size_t i = 0; always && i < observation->complaint_count; i++) {
		const struct seen_complaint *complaint = &observation->complaints[i];

		if (!complaint_is_repeat(observation, complaint))
			return xformat("complains about CDS: %s", topics[complaint->topic].reason);
	}
	return NULL;
}

/* MetaspaceShared::initialize_runtime_shared_and_meta_spaces() exits if RequireSharedSpaces is on.
 */
static const char *after_rejection(const struct observation *observation)
{
	if (observation->failures[FAILURE_ARCHIVE].seen)
		return "The JVM then exited, since it was told to require the archive";
	if (observation->sharing == TRI_NO)
		return "The JVM went on without any archive, so it starts more slowly";
	if (observation->sharing == TRI_YES)
		return "The JVM went on with only the base archive, so it starts more slowly";
	return "The JVM goes on without that archive and starts more slowly, unless -Xshare:on or "
	       "-XX:AOTMode=on makes it exit";
}

static bool matters(const struct observation *observation, enum complaint_effect effect)
{
	if (effect == EFFECT_NO_APP_CLASSES)
		return options_flag(&observation->options, "SharedArchiveFile") ||
		       options_flag(&observation->options, "AOTCache");
	return effect == EFFECT_REJECTED || effect == EFFECT_NOT_DUMPED;
}

/* One finding for all the lines about a topic. A rejection outranks the other effects. */
static void judge_topic(struct explanation *explanation, const struct seen_complaint *first)
{
	const struct observation *observation = explanation->observation;
	const struct seen_complaint *end = observation->complaints + observation->complaint_count;
	const struct topic *topic = &topics[first->topic];
	enum complaint_effect effect = first->effect;
	uint64_t lines = 0;

	for (const struct seen_complaint *other = first; other < end; other++) {
		if (other->topic != first->topic || complaint_is_repeat(observation, other))
			continue;
		lines += 1 + other->more;
		effect = other->effect == EFFECT_REJECTED ? EFFECT_REJECTED : effect;
	}
	/* AOTCodeCache's report_load_failure() exits if the cache is required. */
	if (effect == EFFECT_NO_CODE && observation->failures[FAILURE_ARCHIVE].seen)
		effect = EFFECT_REJECTED;
	struct label others =
		lines > 1 ? label_format(" (1 of %" PRIu64 " lines)", lines) : (struct label){ "" };
	struct finding *finding = findings_add(
		&explanation->findings, FINDING_CDS_COMPLAINT, "\"%s\"%s: %s%s%s%s. %s",
		first->message, others.text, topic->reason, topic->check ? " (the check " : "",
		topic->check ?: "", topic->check ? ")" : "",
		effects[effect].consequence ?: after_rejection(observation));

	if (!matters(observation, effect))
		finding->severity = SEVERITY_NOTE;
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
	bool judged[TOPIC_COUNT] = { 0 };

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
		     failure->message);
	return diagnose(CAUSE_ARCHIVE_FILE, "exited over its archive: %s", failure->message);
}
