/* Runs that write: whether the JVM can write its files, and whether it gets that far. */
#include <errno.h>
#include <libgen.h>
#include <string.h>
#include <unistd.h>

#include "analysis/check/context.h"
#include "base/alloc.h"

/* An operand or --require-app-archive asks whether an archive is used, whatever is written. */
static bool asks_only_about_writing(const struct check_context *context)
{
	return dump_name(context->dump) && !context->request->archive &&
	       !context->options->team.requires_app_archive;
}

/* A dynamic dump needs its base, and a cache its configuration. */
bool dump_only_writes(const struct check_context *context)
{
	const struct start *start = context->start;

	if (!asks_only_about_writing(context) || context->dump->kind == DUMP_CACHE ||
	    start->refused > 0)
		return false;
	if (context->dump->kind == DUMP_DYNAMIC)
		return start->cds.base;
	return !flag_on(&start->launch.flags, FLAG_AUTO_CREATE_ARCHIVE);
}

bool dump_needs_no_archive(const struct check_context *context)
{
	enum dump_kind kind = context->dump->kind;

	return asks_only_about_writing(context) && kind != DUMP_DYNAMIC &&
	       (kind || !flag_on(&context->start->launch.flags, FLAG_AUTO_CREATE_ARCHIVE)) &&
	       context->start->cds.config.off_because;
}

bool dump_files_in_sight(struct check_context *context)
{
	const struct strings *paths = context->line->paths;

	if (check_sees_files(context) ||
	    (context->scenario->local && !paths[PATH_APP].count && !paths[PATH_MODULE].count))
		return true;
	check_skip(context, "the run's files are not here: give --image, --root or --workdir");
	check_doubt(context, FINDING_DUMP_NOT_KNOWN,
		    "say where the run's files are with --image, --root or --workdir",
		    "The run's files are not here, so it is not known whether it writes %s.",
		    dump_name(context->dump));
	return false;
}

/* FileMapInfo::open_as_output() first removes what is there. A class list is only opened. */
static int obstacle_to_writing(const struct sysroot *sysroot, const char *path, bool removes)
{
	AUTO_FREE struct location *file = sysroot_locate(sysroot, path);
	AUTO_FREE struct location *folder = location_parent(file);
	AUTO_FREE char *real = sysroot_real_path(sysroot, folder->path);
	AUTO_FREE char *inside = xformat("%s/", real ?: "");
	AUTO_STRINGS struct strings names = { 0 };

	/* access() tells root that it may write there, but no file can be created. */
	if (text_matches(inside, "/proc/*|/sys/*"))
		return location_find(file).exists ? 0 : EROFS;
	sysroot_list(sysroot, path, &names);
	if (removes && !names.count && !has_suffix(path, "/") &&
	    location_find(folder).is_directory && !location_find(file).volume &&
	    !sysroot_access(sysroot, folder->path, W_OK | X_OK))
		return 0;
	return sysroot_may_write(sysroot, path);
}

static void require_writable(struct check_context *context, const char *path, bool removes)
{
	int obstacle = path ? obstacle_to_writing(context->sysroot, path, removes) : 0;

	if (!obstacle || check_has_findings(context))
		return;
	AUTO_FREE char *copy = xstrdup(path);
	const struct launch_file *use = check_script_use(context, dirname(copy));

	if (!use && obstacle != ENOENT)
		use = check_script_use(context, path);
	if (use && use->use == FILE_MADE && obstacle == ENOENT)
		return;
	if (use || obstacle == EREMOTE)
		check_add(context, FINDING_DUMP_NOT_KNOWN, "if it may, give --allow dump-not-known",
			  "It is not known whether the JVM may write %s, since %s.", path,
			  use ? "the script may change its folder" : "a volume covers it");
	else if (obstacle == ENOENT)
		check_add(context, FINDING_NOT_WRITTEN,
			  "create the folder first, since the JVM does not",
			  "The JVM cannot write %s: its folder does not exist.", path);
	else
		check_add(context, FINDING_NOT_WRITTEN,
			  obstacle == EISDIR ? "name a file, and not a folder"
					     : "name a place where the JVM's user may write",
			  "The JVM cannot write %s: %s.", path, strerror(obstacle));
}

/* Without -XX:SharedArchiveFile, -Xshare:dump replaces the JDK's own archive. */
static char *output_path(const struct scenario *scenario, const struct dump *dump)
{
	if (dump->output)
		return xstrdup(dump->output);
	if (dump->child_output)
		return xformat("%s.config", dump->child_output);
	if (!dump->kind || !scenario->jdk.home)
		return NULL;
	return xformat(
		"%s/%s", scenario->jdk.vm_directory->path,
		archive_default_name(scenario_target(scenario), &scenario->start.settings).text);
}

/* The JVM takes these flags without a word, and then does not act on them. */
static const char *idle_output(const struct check_context *context)
{
	const struct flag *of = context->start->launch.flags.of;

	if (!context->dump->kind && of[FLAG_AOT_CACHE_OUTPUT].text)
		return of[FLAG_AOT_CACHE_OUTPUT].text;
	return context->dump->kind != DUMP_DYNAMIC ? of[FLAG_DUMP_AT_EXIT].text : NULL;
}

static void find_idle_flag(struct check_context *context)
{
	const struct flag *of = context->start->launch.flags.of;
	const char *idle = idle_output(context);
	const struct jvm_option *mode =
		of[FLAG_AOT_MODE].option ?: of[FLAG_AOT_CACHE_OUTPUT].option;

	if (idle && mode && !context->scenario->running)
		check_add(context, FINDING_NOT_WRITTEN, "remove one of the two options",
			  "With %s, the JVM does not write %s.", mode->display, idle);
}

/* The launcher or the JVM answers these and exits, before there is anything to record. */
static void find_early_exit(struct check_context *context)
{
	for_each_option (option, &context->line->options) {
		if (text_matches(option->display, "-fullversion|--full-version|-Xinternalversion"))
			check_add(context, FINDING_NOT_WRITTEN, "remove that option",
				  "With %s, java exits before it writes %s.", option->display,
				  dump_name(context->dump));
	}
}

void check_dump_output(struct check_context *context)
{
	const struct dump *dump = context->dump;
	AUTO_FREE char *output = output_path(context->scenario, dump);

	find_idle_flag(context);
	if (!dump_name(dump) || !dump_files_in_sight(context))
		return;
	find_early_exit(context);
	require_writable(context, dump->child_output, true);
	require_writable(context, output, true);
	require_writable(context, dump->list_output, false);
	check_pass(context, "the JVM may write %s", dump_name(dump));
}

/* FileMapInfo::validate_class_location(): what rules a base out that the JVM does map; or NULL. */
static const char *fault_of_base(const struct check_context *context)
{
	const struct cds_archive *base = context->start->cds.base;
	const struct class_path *recorded = base ? base->class_path : NULL;
	size_t modules = recorded ? class_path_count(recorded, PATH_MODULE) : 0;

	if (recorded && class_path_count(recorded, PATH_BOOT))
		return "was dumped with -Xbootclasspath/a";
	return modules && modules != context->run->paths[PATH_MODULE].count
		       ? "was dumped with another module path"
		       : NULL;
}

/* CDSConfig::prepare_for_dumping(). The checks before this one have said why the base is lost. */
void check_dump_base(struct check_context *context)
{
	const char *sequel =
		check_text(context, "So the JVM does not write %s.", context->dump->output ?: "");

	if (context->dump->kind != DUMP_DYNAMIC)
		return;
	if (fault_of_base(context))
		check_add(context, FINDING_NOT_WRITTEN,
			  "dump on the JDK's default archive, or put all classes into one static "
			  "archive",
			  "The base archive %s. %s", fault_of_base(context), sequel);
	else if (context->start->cds.base)
		check_pass(context, "the JVM maps a base archive to dump on");
	else if (!check_follows_earlier(context, sequel))
		check_add(context, FINDING_NOT_WRITTEN,
			  "dump a base with -Xshare:dump and this run's flags",
			  "The JVM maps no base archive. %s", sequel);
}

/*
 * Measured with an empty program on JDK 17 to 27: G1 needs four regions of 1M, and a JVM without a
 * base archive 6M to 12M of metaspace. Up to a little more, the application decides.
 */
static void require_memory(struct check_context *context, const struct start *start,
			   const char *who)
{
	const struct flag *of = start->launch.flags.of;
	uint64_t heap = start->settings.heap_size, metaspace = of[FLAG_MAX_METASPACE].number;
	enum dump_kind kind = start->cds.dump.kind;
	bool has_base = start->cds.base || kind == DUMP_CACHE;
	bool lacks_heap = kind && heap < MIB(4) && start->settings.collector->flag == FLAG_G1_GC;
	bool lacks_metaspace = !has_base && metaspace < MIB(6);
	bool small_heap = lacks_heap || (heap < MIB(8) && !lacks_metaspace);
	bool fails = lacks_heap || lacks_metaspace;
	bool small_metaspace = has_base ? kind && metaspace < MIB(4) : metaspace < MIB(16);

	if (start->refused > 0 || check_has_findings(context) || !(small_heap || small_metaspace))
		return;
	finding_set_fix(findings_add(context->findings,
				     fails ? FINDING_NOT_WRITTEN : FINDING_DUMP_NOT_KNOWN,
				     "With %s of %s, %s %s out of memory.",
				     size_label(small_heap ? heap : metaspace).text,
				     small_heap ? "heap" : "metaspace", who,
				     fails ? "runs" : "may run"),
			"raise %s to 32m or more", small_heap ? "-Xmx" : "-XX:MaxMetaspaceSize");
}

void check_dump_memory(struct check_context *context)
{
	if (!dump_name(context->dump) || findings_has(context->findings, FINDING_TOO_LITTLE_MEMORY))
		return;
	require_memory(context, context->start, "the JVM");
	if (context->scenario->assembly)
		require_memory(context, &context->scenario->assembly->start,
			       "the JVM that assembles the cache");
	check_pass(context, "heap and metaspace hold the JDK's own classes");
}

static void report_child(struct check_context *context, const char *lead, const char *reason,
			 const char *fix)
{
	check_add(context, FINDING_NOT_WRITTEN, fix,
		  "The training run ends with status 0, but the JVM that it starts to assemble %s "
		  "fails: %s%s.",
		  context->dump->child_output, lead, reason);
}

/* The configuration records the paths of the training, so the assembly may only append jars. */
static const struct jvm_option *find_changed_path(const struct scenario *scenario)
{
	const char *trained = scenario->command_line.class_path ?: "";

	for_each_option (option, &scenario->assembly->line.options) {
		enum option_id id = option->rule->id;
		const char *added = after_prefix(option->value, trained);

		if (is_assembly_option(option) &&
		    (id == OPTION_BOOT_APPEND ||
		     (id == OPTION_CLASS_PATH &&
		      !(added && (!*added || *added == scenario->run.separator)))))
			return option;
	}
	return NULL;
}

/* MetaspaceShared::fork_and_dump_final_static_archive() */
void check_assembly(struct check_context *context)
{
	const struct assembly *assembly = context->scenario->assembly;
	static const char fix[] =
		"correct " ASSEMBLY_VARIABLE
		"; what shapes objects or paths belongs among the training run's flags";

	if (!assembly || !context->dump->kind || context->start->refused > 0)
		return;
	const struct message *fatal = messages_fatal(&assembly->start.messages);
	const struct mismatch *mismatch =
		mismatches_rejecting(&assembly->start.cds.mismatches, &assembly->configuration);
	const struct jvm_option *path = find_changed_path(context->scenario);

	if (assembly->line.unread.count)
		report_child(context, "", assembly->line.unread.items[0], fix);
	else if (fatal)
		report_child(context, "", fatal->text, fatal->remedy ?: fix);
	else if (mismatch)
		report_child(context, "the configuration ", mismatch->clause, fix);
	else if (path)
		report_child(context, "the training run did not have ", path->display, fix);
	else if (assembly->line.unknown.count || assembly->line.hidden.count)
		check_add(context, FINDING_DUMP_NOT_KNOWN, "give its value with --setenv",
			  "The options in " ASSEMBLY_VARIABLE " are not all known.");
	check_pass(context,
		   "the JVM that assembles the cache accepts its options and the configuration");
}

const char *summarise_dump(const struct check_context *context)
{
	enum harm harm = HARM_NONE;
	struct label jvm = target_label(context->target);
	const char *name = dump_name(context->dump);

	for (size_t i = 0; i < context->findings->count; i++) {
		if (!context->findings->items[i].excuse || context->findings->items[i].let_through)
			harm = max_u64(harm, finding_harm(context->findings->items[i].id));
	}
	if (!name || context->request->archive || harm == HARM_NO_JVM)
		return NULL;
	if (harm == HARM_NO_PROGRAM)
		return check_text(context, "%s does not get to the program", jvm.text);
	if (harm >= HARM_NOT_WRITTEN)
		return check_text(context, "%s will not write %s", jvm.text,
				  idle_output(context) ?: name);
	if (findings_verdict(context->findings) == VERDICT_UNKNOWN)
		return check_text(context, "it is not known whether %s will write %s", jvm.text,
				  name);
	return check_text(context, "%s should write %s%s", jvm.text, name,
			  findings_verdict(context->findings) == VERDICT_FAIL
				  ? ", but does not pass the gate"
				  : "");
}
