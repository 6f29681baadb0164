/* What a dump reads: its class lists and the folders on its paths, and how good an archive they
 * give. */
#include <errno.h>
#include <string.h>

#include "analysis/check/dump_sources.h"
#include "base/alloc.h"
#include "jdk/class_list.h"

/* That of the JVM which assembles the cache, if the run starts one. */
static const struct start *dumping_start(const struct check_context *context)
{
	return context->scenario->assembly ? &context->scenario->assembly->start : context->start;
}

static struct error *read_input(const struct scenario *scenario, const char *path,
				struct class_list *list)
{
	AUTO_FREE struct location *location = sysroot_locate(&scenario->sysroot, path);
	CLEANUP(file_close) struct file file = FILE_CLOSED;
	char head[sizeof("VERSION: 1.0") - 1];
	size_t size = sizeof(head);

	TRY(input_cache_open(&scenario->deployment->inputs->files, location, &file));
	if (list)
		return class_list_read(&file, target_traits(scenario_target(scenario)), list);
	/* HashtableTextDump::check_version() */
	TRY(file_read_at(&file, 0, head, &size));
	if (size == sizeof(head) && !memcmp(head, "VERSION: 1.0", size))
		return NULL;
	return error_input("%s: it does not begin with `VERSION: 1.0`", file.name);
}

/* A class list, or without `list` a -XX:SharedArchiveConfigFile. Returns whether it is sound. */
static bool require_input(struct check_context *context, const char *path, struct class_list *list)
{
	AUTO_ERROR struct error *error = path ? read_input(context->scenario, path, list) : NULL;

	if (error && (error->number == EREMOTE || check_script_use(context, path)))
		check_add(context, FINDING_DUMP_NOT_KNOWN,
			  "check the java command alone, where the file is as the dump finds it",
			  "%s.", error->message);
	else if (error)
		check_add(context, FINDING_NOT_WRITTEN,
			  list ? "make the class list with this JDK and -XX:DumpLoadedClassList"
			       : "correct the file, or remove -XX:SharedArchiveConfigFile",
			  "The dump ends over %s.", error->message);
	return !error;
}

/* MetaspaceShared::preload_classes(). Without a list of its own, a dump takes the JDK's. */
static bool read_lists(struct check_context *context, const struct dump *dump,
		       struct class_list *list)
{
	const struct scenario *scenario = context->scenario;
	const struct flag *of = dumping_start(context)->launch.flags.of;
	AUTO_FREE struct location *usual =
		scenario->jdk.home ? location_join(scenario->jdk.home, "lib/classlist") : NULL;
	bool is_static = dump->kind == DUMP_STATIC;

	if (is_static && !dump->input && usual && jdk_modules_file(&scenario->jdk).exists &&
	    !location_find(usual).exists)
		return require_input(context, usual->path, list);
	if (is_static && !(require_input(context, dump->input, list) &&
			   require_input(context, of[FLAG_ARCHIVE_CONFIG].text, NULL)))
		return false;
	if (is_static || dump->kind == DUMP_CACHE || dump->child_output)
		return require_input(context, of[FLAG_EXTRA_CLASS_LIST].text, list);
	return true;
}

/* How a folder that is not empty ends a dump, the mildest first. */
enum folder_fault {
	FOLDER_HARMLESS,
	FOLDER_MAY_FAIL,     /* The run may load a class from the folder, or from behind it. */
	FOLDER_FAILS_CREATE, /* The configuration is written, but no cache can be made from it. */
	FOLDER_FAILS,
};

/*
 * AOTClassLocationConfig::check_nonempty_dirs() looks at each entry up to the last one that gave a
 * class. `used` and `usable` count the entries up to the last that does, and that may.
 */
static enum folder_fault fault_of_folder(const struct check_context *context, enum path_group group,
					 size_t index, size_t used, size_t usable)
{
	const struct dump *dump = context->dump;

	if (index < used)
		return FOLDER_FAILS;
	/* AOTClassLocationConfig::validate() compares the class path only if it gave classes. */
	if (dump->kind == DUMP_CONFIGURATION && (used || group == PATH_BOOT))
		return index < usable && !dump->child_output ? FOLDER_MAY_FAIL
							     : FOLDER_FAILS_CREATE;
	return index < usable && dump->kind != DUMP_STATIC ? FOLDER_MAY_FAIL : FOLDER_HARMLESS;
}

static void report_folder(struct check_context *context, const struct dump_source *folder,
			  enum folder_fault fault)
{
	static const char *const paths[] = {
		[PATH_BOOT] = "boot class path",
		[PATH_APP] = "class path",
		[PATH_MODULE] = "module path",
	};
	static const char *const outcomes[] = {
		[FOLDER_MAY_FAIL] = "If the run loads a class from it, or from any entry behind "
				    "it, the JVM writes no archive.",
		[FOLDER_FAILS_CREATE] = "The training run ends with status 0, but no AOT cache can "
					"be made from it.",
		[FOLDER_FAILS] = "Classes come from it, or from an entry behind it, so the JVM "
				 "exits with \"Cannot have non-empty directory in paths\".",
	};
	enum finding_id id = fault == FOLDER_MAY_FAIL ? FINDING_DUMP_NOT_KNOWN
			     : fault == FOLDER_FAILS || context->dump->child_output
				     ? FINDING_NOT_WRITTEN
				     : FINDING_POOR_DUMP;

	finding_set_fix(findings_add(context->findings, id,
				     "%s on the %s is a folder that is not empty. %s", folder->path,
				     paths[folder->group], outcomes[fault]),
			"pack it into a jar, or leave it off the %s of the dump",
			paths[folder->group]);
}

static void judge_folders(struct check_context *context, const struct dump_sources *sources)
{
	bool records_exploded = target_traits(context->target)->dump_records_exploded_modules;
	const struct dump_source *worst = NULL;
	enum folder_fault fault = FOLDER_HARMLESS;
	size_t used = 0, usable = 0;

	for (size_t i = 0; i < sources->count; i++) {
		const struct dump_source *source = &sources->items[i];

		if (source->group == PATH_MODULE && source->is_folder && !records_exploded)
			continue;
		used = source->is_used ? i + 1 : used;
		usable = source->has_classes ? i + 1 : usable;
	}
	for (size_t i = 0; i < sources->count; i++) {
		const struct dump_source *source = &sources->items[i];

		if (source->is_folder && !source->is_empty &&
		    (source->group != PATH_MODULE || records_exploded) &&
		    fault_of_folder(context, source->group, i, used, usable) > fault) {
			fault = fault_of_folder(context, source->group, i, used, usable);
			worst = source;
		}
	}
	if (worst)
		report_folder(context, worst, fault);
}

/* What makes an archive poor, as far as the run that is to write it shows. */

static bool changes_modules(const struct jvm_option *option)
{
	enum option_id id = option->rule->id;

	return id == OPTION_ADD_MODULES || id == OPTION_ADD_EXPORTS || id == OPTION_ADD_OPENS ||
	       id == OPTION_ADD_READS || id == OPTION_NATIVE_ACCESS || id == OPTION_MODULE_PATH;
}

/* CDSConfig::is_dumping_aot_linked_classes() needs the heap objects and the whole module graph. */
static const struct jvm_option *option_against_linking(const struct start *start, bool is_child)
{
	const struct flag *of = start->launch.flags.of;

	if (of[FLAG_AOT_CLASS_LINKING].given && !of[FLAG_AOT_CLASS_LINKING].number)
		return of[FLAG_AOT_CLASS_LINKING].option;
	if (start->settings.collector == &collector_z &&
	    !target_traits(&start->launch.target)->z_dumps_heap)
		return of[FLAG_Z_GC].option;
	if (!start->settings.compressed_class_pointers && of[FLAG_CLASS_POINTERS].given)
		return of[FLAG_CLASS_POINTERS].option;
	for_each_option (option, start->launch.flags.options) {
		if (option->rule->bans == BANS_LINKED_CLASSES ||
		    (option->rule->id == OPTION_ADD_MODULES &&
		     strstr(option->value, "jdk.incubator.")) ||
		    (is_child && is_assembly_option(option) && changes_modules(option)))
			return option;
	}
	return NULL;
}

static void judge_linking(struct check_context *context, const struct dump_sources *sources)
{
	const struct jvm_option *option =
		option_against_linking(dumping_start(context), context->scenario->assembly);
	const char *cause = option ? option->display : NULL;

	for (size_t i = 0; i < sources->count && !cause; i++) {
		if (sources->items[i].group == PATH_MODULE && sources->items[i].is_folder)
			cause = sources->items[i].path;
	}
	if (cause)
		check_add(context, FINDING_POOR_DUMP,
			  "train and assemble without it, and with modules only in jars",
			  "Because of %s, the cache will have no AOT-linked classes, and will save "
			  "about half as much time.",
			  cause);
}

/* SystemDictionaryShared::check_for_exclusion() */
static void judge_application(struct check_context *context, const struct dump_sources *sources,
			      bool has_custom)
{
	const struct dump *dump = context->dump;
	const struct command_line *line = context->line;
	const struct dump_source *main = NULL;

	for (size_t i = 0; i < sources->count && !main; i++)
		main = sources->items[i].is_used ? &sources->items[i] : NULL;
	if (dump->kind == DUMP_STATIC && dump->output && !main && !has_custom)
		check_add(context, FINDING_POOR_DUMP,
			  "give the application's class path, and -XX:SharedClassListFile with a "
			  "list "
			  "from a run of it",
			  "%s will hold none of the application's classes, since %s.", dump->output,
			  !sources->count ? "the dump has no class path"
			  : dump->input	  ? "no class of the list is on the class path"
					  : "the dump has only the JDK's class list");
	else if (dump->kind != DUMP_STATIC && !line->program &&
		 options_last(&line->options, OPTION_VERSION))
		check_add(context, FINDING_POOR_DUMP,
			  "train on the application, through its start-up",
			  "The run starts no program, so %s will hold only classes of the JDK.",
			  dump_name(dump));
	else if (dump->kind != DUMP_STATIC && line->names_class &&
		 !strcmp(line->class_path ?: ".", "."))
		check_add(context, FINDING_POOR_DUMP, "pack the classes into a jar",
			  "The application's classes come from the working directory, so they are "
			  "not "
			  "archived.");
	else if (main && (main->is_signed || main->is_folder))
		check_add(context, FINDING_POOR_DUMP,
			  "put the classes into a jar without a signature",
			  "%s is %s, so its classes are not archived.", main->path,
			  main->is_folder ? "a folder" : "signed");
	else if (main && main->nests_jars && dump->kind != DUMP_STATIC)
		check_add(context, FINDING_POOR_DUMP,
			  "unpack it, as with java -Djarmode=tools -jar FILE extract, and train on "
			  "that",
			  "%s holds further jars. Their classes come through a custom loader, and "
			  "gain "
			  "little from an archive.",
			  main->path);
}

static void judge_dump_quality(struct check_context *context, const struct dump_sources *sources,
			       bool has_custom)
{
	const struct flags *flags = &context->start->launch.flags;
	const struct jvm_option *loader = options_last(flags->options, OPTION_SYSTEM_LOADER);

	if (context->dump->kind != DUMP_CACHE)
		judge_application(context, sources, has_custom);
	if (cds_aot_mode(flags) >= AOT_MODE_RECORD || flag_on(flags, FLAG_AOT_CLASS_LINKING))
		judge_linking(context, sources);
	else if (loader)
		check_add(context, FINDING_POOR_DUMP, "do without the system class loader",
			  "With %s, a run takes only the JDK's own classes from an archive.",
			  loader->display);
}

void check_dump_inputs(struct check_context *context)
{
	const struct dump *dump = context->dump;
	CLEANUP(class_list_deinit) struct class_list list = { 0 };

	if (!dump->kind || !dump_files_in_sight(context) || !read_lists(context, dump, &list))
		return;
	CLEANUP(dump_sources_deinit) struct dump_sources sources;

	dump_sources_init(&sources, context->scenario, &list.names);
	/* For AOTMode=create, the configuration's own class path is compared with this one. */
	if (dump->kind != DUMP_CACHE)
		judge_folders(context, &sources);
	if (!check_has_findings(context))
		judge_dump_quality(context, &sources, list.custom_count);
	check_pass(context, "no class list and no folder on a path ends the dump");
}
