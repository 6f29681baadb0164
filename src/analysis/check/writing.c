/* Runs that write: whether the JVM can write its files, and whether it gets that far. */
#include <errno.h>
#include <libgen.h>
#include <string.h>
#include <unistd.h>

#include "analysis/check/context.h"
#include "base/alloc.h"

const struct dump *dump_to_judge(const struct check_context *context)
{
	static const struct dump none;

	return context->scenario->running ? &none : &context->scenario->start.cds.dump;
}

bool dump_needs_no_archive(const struct check_context *context)
{
	const struct dump *dump = dump_to_judge(context);

	return dump_name(dump) && dump->kind != DUMP_DYNAMIC &&
	       (dump->kind ||
		!flag_on(&context->scenario->start.launch.flags, FLAG_AUTO_CREATE_ARCHIVE)) &&
	       context->scenario->start.cds.config.off_because &&
	       !context->scenario->request->archive && !context->options->team.requires_app_archive;
}

bool dump_files_in_sight(struct check_context *context)
{
	const struct scenario *scenario = context->scenario;
	const struct strings *paths = scenario->command_line.paths;

	if (check_sees_files(context) ||
	    (scenario->local && !paths[PATH_APP].count && !paths[PATH_MODULE].count))
		return true;
	check_skip(context, "the run's files are not here: give --image, --root or --workdir");
	check_doubt(context, FINDING_DUMP_NOT_KNOWN,
		    "say where the run's files are with --image, --root or --workdir",
		    "The run's files are not here, so it is not known whether it writes %s.",
		    dump_name(dump_to_judge(context)));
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
	if (after_prefix(inside, "/proc/") || after_prefix(inside, "/sys/"))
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
	const struct sysroot *sysroot = &context->scenario->sysroot;
	struct findings *findings = &context->gate->findings;
	int obstacle = path ? obstacle_to_writing(sysroot, path, removes) : 0;

	if (!obstacle || findings->count > context->check.first_finding)
		return;
	AUTO_FREE char *copy = xstrdup(path);
	const struct launch_file *use = check_script_use(context, dirname(copy))
						?: obstacle == ENOENT
						   ? NULL
						   : check_script_use(context, path);

	if (use && use->use == FILE_MADE && obstacle == ENOENT)
		return;
	if (use || obstacle == EREMOTE) {
		finding_set_fix(
			findings_add(
				findings, FINDING_DUMP_NOT_KNOWN,
				"It is not known whether the JVM may write %s, since %s.", path,
				use ? "the script may change its folder" : "a volume covers it"),
			"if it may, give --allow dump-not-known");
		return;
	}
	struct finding *finding =
		findings_add(findings, FINDING_NOT_WRITTEN, "The JVM cannot write %s: %s.", path,
			     obstacle == ENOENT ? "its folder does not exist" : strerror(obstacle));

	finding_set_fix(finding,
			obstacle == ENOENT   ? "create the folder first, since the JVM does not"
			: obstacle == EISDIR ? "name a file, and not a folder"
					     : "name a place where the JVM's user may write");
}

/* Without -XX:SharedArchiveFile, -Xshare:dump replaces the JDK's own archive. */
static char *output_path(const struct scenario *scenario, const struct dump *dump)
{
	if (dump->output)
		return xstrdup(dump->output);
	if (dump->child_output)
		return xformat("%s.config", dump->child_output);
	return dump->kind && scenario->jdk.home
		       ? xformat("%s/%s", scenario->jdk.vm_directory->path,
				 archive_default_name(scenario_target(scenario),
						      &scenario->start.settings)
					 .text)
		       : NULL;
}

/* The JVM takes these flags without a word, and then does not act on them. */
static const char *idle_output(const struct check_context *context, const struct dump *dump)
{
	const struct flag *of = context->scenario->start.launch.flags.of;

	if (!dump->kind && of[FLAG_AOT_CACHE_OUTPUT].text)
		return of[FLAG_AOT_CACHE_OUTPUT].text;
	return dump->kind != DUMP_DYNAMIC ? of[FLAG_DUMP_AT_EXIT].text : NULL;
}

static void find_idle_flag(struct check_context *context, const struct dump *dump)
{
	const struct flag *of = context->scenario->start.launch.flags.of;
	const char *idle = idle_output(context, dump);
	const struct jvm_option *mode =
		of[FLAG_AOT_MODE].option ?: of[FLAG_AOT_CACHE_OUTPUT].option;

	if (idle && mode && !context->scenario->running)
		finding_set_fix(findings_add(&context->gate->findings, FINDING_NOT_WRITTEN,
					     "With %s, the JVM does not write %s.", mode->display,
					     idle),
				"remove one of the two options");
}

/* The launcher or the JVM answers these and exits, before there is anything to record. */
static void find_early_exit(struct check_context *context, const struct dump *dump)
{
	for_each_option (option, &context->scenario->command_line.options) {
		if (text_matches(option->display, "-fullversion|--full-version|-Xinternalversion"))
			finding_set_fix(findings_add(&context->gate->findings, FINDING_NOT_WRITTEN,
						     "With %s, java exits before it writes %s.",
						     option->display, dump_name(dump)),
					"remove that option");
	}
}

void check_dump_output(struct check_context *context)
{
	const struct dump *dump = dump_to_judge(context);
	AUTO_FREE char *output = output_path(context->scenario, dump);

	find_idle_flag(context, dump);
	if (!dump_name(dump) || !dump_files_in_sight(context))
		return;
	find_early_exit(context, dump);
	require_writable(context, dump->child_output, true);
	require_writable(context, output, true);
	require_writable(context, dump->list_output, false);
	check_pass(context, "the JVM may write %s", dump_name(dump));
}

/* FileMapInfo::validate_class_location(): what rules a base out that the JVM does map; or NULL. */
static const char *fault_of_base(const struct check_context *context)
{
	const struct cds_archive *base = context->scenario->start.cds.base;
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
	const struct dump *dump = dump_to_judge(context);
	AUTO_FREE char *sequel = xformat("So the JVM does not write %s.", dump->output ?: "");

	if (dump->kind != DUMP_DYNAMIC)
		return;
	if (fault_of_base(context))
		finding_set_fix(findings_add(&context->gate->findings, FINDING_NOT_WRITTEN,
					     "The base archive %s. %s", fault_of_base(context),
					     sequel),
				"dump on the JDK's default archive, or put all classes into one "
				"static archive");
	else if (context->scenario->start.cds.base)
		check_pass(context, "the JVM maps a base archive to dump on");
	else if (!check_follows_earlier(context, sequel))
		finding_set_fix(findings_add(&context->gate->findings, FINDING_NOT_WRITTEN,
					     "The JVM maps no base archive. %s", sequel),
				"dump a base with -Xshare:dump and this run's flags");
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

	if (start->refused > 0 || context->gate->findings.count > context->check.first_finding ||
	    (!small_heap && metaspace >= (!has_base ? MIB(16)
					  : kind    ? MIB(4)
						    : 0)))
		return;
	finding_set_fix(findings_add(&context->gate->findings,
				     fails ? FINDING_NOT_WRITTEN : FINDING_DUMP_NOT_KNOWN,
				     "With %s of %s, %s %s out of memory.",
				     size_label(small_heap ? heap : metaspace).text,
				     small_heap ? "heap" : "metaspace", who,
				     fails ? "runs" : "may run"),
			"raise %s to 32m or more", small_heap ? "-Xmx" : "-XX:MaxMetaspaceSize");
}

void check_dump_memory(struct check_context *context)
{
	const struct scenario *scenario = context->scenario;

	if (!dump_name(dump_to_judge(context)) ||
	    findings_has(&context->gate->findings, FINDING_TOO_LITTLE_MEMORY))
		return;
	require_memory(context, &scenario->start, "the JVM");
	if (scenario->assembly)
		require_memory(context, &scenario->assembly->start,
			       "the JVM that assembles the cache");
	check_pass(context, "heap and metaspace hold the JDK's own classes");
}

static void report_child(struct check_context *context, const char *lead, const char *reason,
			 const char *fix)
{
	finding_set_fix(findings_add(&context->gate->findings, FINDING_NOT_WRITTEN,
				     "The training run ends with status 0, but the JVM that it "
				     "starts to assemble %s fails: %s%s.",
				     dump_to_judge(context)->child_output, lead, reason),
			"%s", fix);
}

/* The configuration records the training run's paths, so the assembly may only add to its class
 * path. */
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
	const struct scenario *scenario = context->scenario;
	const struct assembly *assembly = scenario->assembly;
	static const char fix[] =
		"correct " ASSEMBLY_VARIABLE
		"; what shapes objects or paths belongs among the training run's flags";

	if (!assembly || !dump_to_judge(context)->kind || scenario->start.refused > 0)
		return;
	const struct message *fatal = messages_fatal(&assembly->start.messages);
	const struct mismatch *mismatch =
		mismatches_rejecting(&assembly->start.cds.mismatches, &assembly->configuration);
	const struct jvm_option *path = find_changed_path(scenario);

	if (assembly->line.unread.count)
		report_child(context, "", assembly->line.unread.items[0], fix);
	else if (fatal)
		report_child(context, "", fatal->text, fatal->remedy ?: fix);
	else if (mismatch)
		report_child(context, "the configuration ", mismatch->clause, fix);
	else if (path)
		report_child(context, "the training run did not have ", path->display, fix);
	else if (assembly->line.unknown.count || assembly->line.hidden.count)
		finding_set_fix(findings_add(&context->gate->findings, FINDING_DUMP_NOT_KNOWN,
					     "The options in " ASSEMBLY_VARIABLE
					     " are not all known."),
				"give its value with --setenv");
	check_pass(context,
		   "the JVM that assembles the cache accepts its options and the configuration");
}

const char *summarise_dump(const struct check_context *context)
{
	const struct findings *findings = &context->gate->findings;
	enum harm harm = HARM_NONE;
	struct label jvm = target_label(scenario_target(context->scenario));
	const char *name = dump_name(dump_to_judge(context));

	for (size_t i = 0; i < findings->count; i++) {
		if (!findings->items[i].excuse || findings->items[i].let_through)
			harm = max_u64(harm, finding_harm(findings->items[i].id));
	}
	if (!name || context->scenario->request->archive || harm == HARM_NO_JVM)
		return NULL;
	struct arena *arena = &context->gate->arena;

	if (harm == HARM_NO_PROGRAM)
		return arena_format(arena, "%s does not get to the program", jvm.text);
	if (harm >= HARM_NOT_WRITTEN)
		return arena_format(arena, "%s will not write %s", jvm.text,
				    idle_output(context, dump_to_judge(context)) ?: name);
	if (findings_verdict(findings) == VERDICT_UNKNOWN)
		return arena_format(arena, "it is not known whether %s will write %s", jvm.text,
				    name);
	return arena_format(
		arena, "%s should write %s%s", jvm.text, name,
		findings_verdict(findings) == VERDICT_FAIL ? ", but does not pass the gate" : "");
}
