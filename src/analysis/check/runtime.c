/* What the JVM needs around it to come up: its libraries, the folders of its logs, and memory. */
#include <errno.h>
#include <libgen.h>
#include <string.h>

#include "analysis/check/context.h"
#include "analysis/plan/start_findings.h"
#include "base/alloc.h"
#include "base/censor.h"
#include "io/sysroot/mounts.h"
#include "jdk/binary/libraries.h"
#include "launch/ulimits.h"
#include "model/options/log_option.h"
#include "model/options/parameters.h"
#include "model/start_memory.h"

#define FIX_RUN_THERE "check where and as the JVM runs: with --image, or the stand-in for java"

/* What each start loads, and then what reading a jar takes. libjvm.so goes after the launcher. */
static bool load_jdk(struct libraries *libraries, const struct scenario *scenario)
{
	static const char *const names[] = { "libjava.so", "libjimage.so", "libzip.so",
					     "libnio.so" };
	const struct command_line *line = &scenario->command_line;
	size_t count = line->class_path || line->paths[PATH_MODULE].count ? ARRAY_LENGTH(names) : 2;
	AUTO_FREE struct location *java = location_join(scenario->jdk.home, "bin/java");

	libraries->cache = &scenario->deployment->inputs->files;
	bool loaded = libraries_load(libraries, java->path) &&
		      libraries_load(libraries, scenario->jdk.library->path);

	for (size_t i = 0; loaded && i < count; i++) {
		AUTO_FREE char *path = xformat("%s/lib/%s", scenario->jdk.home->path, names[i]);

		loaded = libraries_load(libraries, path);
	}
	return loaded;
}

/* A root may be only the part of a system that a build adds, so an image alone can tell. */
void check_libraries(struct check_context *context)
{
	const struct scenario *scenario = context->scenario;
	CLEANUP(libraries_deinit)
	struct libraries libraries = { context->sysroot,
				       launcher_variable(&scenario->launcher, "LD_LIBRARY_PATH") };

	if (!scenario->jdk.home || !scenario->jdk.home->sysroot.image ||
	    findings_gravest_harm(context->findings) == HARM_NO_JVM ||
	    findings_has(context->findings, FINDING_FILE_UNREADABLE))
		return;
	if (load_jdk(&libraries, scenario)) {
		check_pass(context, "%s finds all that the JVM is linked with", libraries.loader);
	} else if (libraries.fault) {
		struct finding *finding = check_add(
			context,
			libraries.is_hidden ? FINDING_LIBRARY_NOT_SEEN : FINDING_LIBRARY_NOT_FOUND,
			"add it to the image, or use a JDK that was built for this base image",
			libraries.is_hidden ? "Unless a volume has it, %s."
					    : "java cannot be started: %s.",
			libraries.fault);

		finding_blame(finding, context->sysroot, libraries.path);
	}
}

/* LogFileOutput::initialize(). Returns an errno, or 0 if the JVM can open the file. */
static int open_log(const struct sysroot *sysroot, const struct log_option *log)
{
	struct sysroot_file file = sysroot_find(sysroot, log->file);
	AUTO_FREE char *sibling = xformat("%s.0", log->file);
	AUTO_FREE char *real = sysroot_real_path(sysroot, log->file);

	if (!strcmp(real ?: log->file, "/dev/null"))
		return log->rotates ? ENODEV : 0;
	/* A runtime makes these, and where a descriptor leads is not known. */
	if (text_matches(log->file, "/dev/*|/proc/*"))
		return 0;
	if (!*log->file || file.is_directory)
		return *log->file ? EISDIR : ENOENT;
	int obstacle = sysroot_may_write(sysroot, log->file);

	/* An old file is first moved out of the way. */
	return obstacle && log->rotates && file.is_regular ? sysroot_may_write(sysroot, sibling)
							   : obstacle;
}

/* mkdir -p needs the right to add to the deepest folder that exists. Returns an errno, or 0. */
static int open_first_missing(const struct sysroot *sysroot, const char *folder)
{
	AUTO_FREE char *copy = xstrdup(folder);
	int obstacle = sysroot_may_write(sysroot, folder);
	const char *above = dirname(copy);

	return obstacle == ENOENT && strcmp(above, folder) != 0 ? open_first_missing(sysroot, above)
								: obstacle;
}

static bool is_mount_point(const struct sysroot *sysroot, const char *folder)
{
	const struct volume *volume = sysroot_find(sysroot, folder).volume;
	AUTO_FREE char *whole = sysroot_join_workdir(sysroot, folder);

	return volume && sysroot_find(sysroot, dirname(whole)).volume != volume;
}

/* With `makes_folder`, the JVM makes the file's folder if that is missing. */
static void judge_log(struct check_context *context, const struct jvm_option *option,
		      const struct log_option *log, bool makes_folder, const char *other_fix)
{
	const struct sysroot *sysroot = context->sysroot;
	AUTO_FREE char *copy = xstrdup(censor_pass(word_derive(option->word, log->file)));
	AUTO_FREE char *place = option_origin_text(option);
	const char *folder = dirname(copy);
	/* The censor knows a folder's name by the slash beside it. */
	AUTO_FREE char *shown = xformat("%s/", strcmp(folder, "/") ? folder : "");
	int obstacle = open_log(sysroot, log);
	bool knows_user = sysroot->image || context->request->in_place;
	bool is_made = obstacle == ENOENT &&
		       (makes_folder || launch_files_find(&context->scenario->launcher.files,
							  sysroot, folder, FILE_MADE, 0));
	int cause = is_made ? open_first_missing(sysroot, folder) : obstacle;

	censor_pass(option_value_word(option));
	/* A volume is mostly there to be written to, but need not have a folder within it. */
	if (!cause ||
	    (cause == EREMOTE && (is_made || makes_folder || is_mount_point(sysroot, folder)))) {
		check_pass(context, "each file can be opened");
	} else if (!check_sees_files(context) || cause == EREMOTE ||
		   (cause == EACCES && !knows_user) || check_script_use(context, log->file)) {
		check_skip(context, "it is not known whether %s can be written", shown);
		check_doubt(context, FINDING_OUTPUT_NOT_SEEN,
			    cause == EREMOTE ? "write to the volume's top folder, or mkdir -p that "
					       "folder before java"
					     : FIX_RUN_THERE,
			    "The JVM exits unless it may write the file of %s (%s) in %s, which "
			    "cannot be told from here.",
			    option_name(option), place, shown);
	} else {
		const char *fix = check_text(
			context, "make that folder, writable for the JVM's user, or %s", other_fix);

		check_add(context, FINDING_OUTPUT_UNWRITABLE,
			  cause == ENODEV ? "add ::filecount=0" : fix,
			  "The JVM exits, since it cannot open the file of %s (%s) in %s: %s.",
			  option_name(option), place, shown,
			  cause == ENODEV ? "only a regular file can be rotated" : strerror(cause));
	}
}

/* Repository.setBasePath() and DCmdStart.execute(): a recording needs both its places at once. */
static void judge_recording(struct check_context *context, const struct jvm_option *start)
{
	AUTO_LOG_OPTION struct log_option dump = { option_parameter(start, "filename") };
	AUTO_FREE char *repository = NULL;
	const struct jvm_option *chooser = start;
	const struct word *tmpdir = options_property(&context->line->options, "java.io.tmpdir");
	const char *temporary = tmpdir ? censor_pass(tmpdir) : "/tmp";

	for_each_option (option, &context->line->options) {
		if (option->rule->id == OPTION_FLIGHT_RECORDER && !repository &&
		    (repository = option_parameter(option, "repository")))
			chooser = option;
	}
	AUTO_LOG_OPTION struct log_option chunks = { xformat("%s/chunks",
							     repository ?: temporary) };

	if (context->sysroot->image)
		judge_log(context, chooser, &chunks, true,
			  "name another with -XX:FlightRecorderOptions:repository=DIR");
	if (dump.file && !sysroot_find(context->sysroot, dump.file).is_directory)
		judge_log(context, start, &dump, false, "give another filename");
}

void check_log_files(struct check_context *context)
{
	const struct jvm_option *gc_log = options_last(&context->line->options, OPTION_GC_LOG);
	const char *unopened = context->scenario->launcher.unopened;

	for_each_option (option, &context->line->options) {
		AUTO_LOG_OPTION struct log_option log = { 0 };

		if (option->rule->id == OPTION_LOG || option == gc_log)
			log_option_init(&log, option, context->target, &(struct strings){ 0 });
		if (log.file && !log.refusal && check_knows_launch(context))
			judge_log(context, option, &log, false, "log to stdout");
		if (after_prefix(word_text(option->word), "-XX:StartFlightRecording") &&
		    recorder_option_is_usual(option) && check_knows_launch(context))
			judge_recording(context, option);
	}
	/* In a root or an image, the shell's reader fails such a launch itself. */
	if (unopened)
		check_doubt(context, FINDING_OUTPUT_NOT_SEEN, FIX_RUN_THERE,
			    "The shell redirects to or from %s, which cannot be opened here.",
			    unopened);
}

/* From these values on, in the units of ulimit, no JVM was seen to fail before the program. */
static uint64_t ample_limit(const struct check_context *context, char letter)
{
	switch (letter) {
	case 'd': /* It counts all of the heap that is committed. */
		return UINT64_MAX;
	case 'n': /* Each jar stays open. */
		return 64 + context->run->paths[PATH_APP].count +
		       context->run->paths[PATH_MODULE].count;
	case 'f':
		return launch_purpose(&context->start->launch) == PURPOSE_USE ? 2048 : UINT64_MAX;
	case 'p': /* dash's name for -u */
	case 'u':
	case 's':
		return 1024;
	case 't':
		return 60;
	default: /* The model has -v, and the others do not bear on a start. */
		return 0;
	}
}

void check_ulimits(struct check_context *context)
{
	struct process_state process = context->scenario->launcher.process;
	AUTO_FREE char *own = context->request->in_place ? ulimits_of_this_process() : NULL;

	if (own)
		ulimits_apply(own, &context->gate->arena, &process);
	for (size_t i = 0; i < process.limit_count; i++) {
		const struct process_limit *limit = &process.limits[i];
		uint64_t value = 0, ample = ample_limit(context, limit->letter);
		/* A script that asks for the hard limit raises the one in force. */
		bool is_number = word_is_known(limit->value) &&
				 succeeded(number_parse(word_text(limit->value), &value));

		if (is_number ? value < ample : !word_is_known(limit->value) && ample == UINT64_MAX)
			check_add(context, FINDING_LIMIT_NOT_JUDGED,
				  "raise it; or try it with java -version, and then give --allow "
				  "limit-not-judged",
				  "The JVM may not start under ulimit -%c %s.", limit->letter,
				  word_display(limit->value, SIZE_MAX));
		else
			check_pass(context, "each leaves the JVM room to start");
	}
}

static void check_heap(struct check_context *context, const struct cds_archive *base)
{
	struct heap_need need = start_heap_need(context->start, base);
	struct label objects = size_label(base->heap_bytes), room = size_label(need.room);

	if (need.fits == TRI_YES)
		return;
	finding_set_fix(
		findings_add(
			context->findings,
			need.fits == TRI_NO ? FINDING_TOO_LITTLE_MEMORY : FINDING_MEMORY_MAY_NOT_DO,
			"%s brings %s of heap objects, and %s has %s. The JVM %s as it starts.",
			base->name, objects.text, need.space, room.text,
			need.fits == TRI_NO ? "exits" : "may exit"),
		"raise %s to at least %s", need.option, size_label(need.advised).text);
}

void check_start_memory(struct check_context *context)
{
	const struct start *start = context->start;
	const struct flag *most = &start->launch.flags.of[FLAG_MAX_METASPACE];
	struct metaspace_need need = start_metaspace_need(start);

	if (!start->probability || context->scenario->running)
		return;
	if (start->cds.base)
		check_heap(context, start->cds.base);
	if (most->number < need.ample)
		check_add(context,
			  most->number < need.least ? FINDING_TOO_LITTLE_MEMORY
						    : FINDING_MEMORY_MAY_NOT_DO,
			  "raise it; a number without a unit is in bytes",
			  "A MaxMetaspaceSize of %s %s for the classes that the JVM loads before "
			  "the program.",
			  size_label(most->number).text,
			  most->number < need.least ? "is too little" : "may be too little");
	if (context->run->knows_flags)
		check_pass(context, "heap and metaspace hold what the start needs");
}
