/* Whether a JVM that has started gets to the program: its jar, its modules and its main class. */
#include <errno.h>
#include <string.h>

#include "analysis/check/class_loading.h"
#include "analysis/plan/start_findings.h"
#include "base/alloc.h"
#include "io/sysroot/path_list.h"

/* An empty element is the working directory, and so is a class path that is not set. */
static bool has_empty_element(const char *class_path, char separator)
{
	return !class_path || !*class_path || *class_path == separator ||
	       has_suffix(class_path, (char[]){ separator, '\0' }) ||
	       strstr(class_path, (char[]){ separator, separator, '\0' });
}

/* Where the system class loader and its parents look. */
static void list_class_sources(struct program *program)
{
	const struct scenario *scenario = program->context->scenario;
	const struct command_line *line = &scenario->command_line;
	const struct run_facts *run = &scenario->run;

	for (size_t i = 0; i < run->paths[PATH_BOOT].count; i++)
		class_search_add(&program->search, run->paths[PATH_BOOT].items[i], false);
	for (size_t i = 0; i < line->paths[PATH_APP].count; i++) {
		const char *element = line->paths[PATH_APP].items[i];
		AUTO_STRINGS struct strings jars = { 0 };

		if (line->expands_wildcards)
			sysroot_expand_wildcard(&scenario->sysroot, element, &jars);
		for (size_t j = 0; j < max_u64(jars.count, 1); j++)
			class_search_add(&program->search, jars.count ? jars.items[j] : element,
					 true);
	}
	if (has_empty_element(line->class_path, run->separator))
		class_search_add(&program->search, ".", false);
	for (size_t i = 0; i < run->agent_count; i++) {
		if (run->agents[i].kind == AGENT_JAVA)
			class_search_add(&program->search, run->agents[i].file, true);
	}
}

/* java -jar */

/* Spring Boot's launcher is old enough for any JVM, unlike the class that it goes on to. */
static void check_start_class(struct check_context *context, struct class_source *jar)
{
	AUTO_FREE char *name = manifest_attribute(jar->manifest, "Start-Class");
	AUTO_FREE char *folder = manifest_attribute(jar->manifest, "Spring-Boot-Classes");
	AUTO_FREE char *file = class_file_name(name ?: "");
	AUTO_CLASS_FILE struct class_file class = { 0 };

	if (name && folder &&
	    succeeded(class_source_load(jar, check_text(context, "%s%s", folder, file), name,
					&class)) &&
	    class.name)
		program_check_version(context,
				      check_text(context, "The Start-Class %s", class.name),
				      class.major, class.minor);
}

/* SelectVersion() in libjli, and LauncherHelper.getMainClassFromJar() */
static void run_jar(struct program *program, const char *path)
{
	struct check_context *context = program->context;
	AUTO_CLASS_SOURCE struct class_source jar;
	AUTO_ERROR struct error *error =
		class_source_open(&jar, context->sysroot, path, program->release);

	if (jar.found.obstacle == EACCES || jar.found.obstacle == EREMOTE) {
		program_stop_at_unseen(context, path);
		return;
	}
	if (!jar.found.exists) {
		program_stop_at_absent(program, path,
				       check_text(context, "the jar %s does not exist", path),
				       FIX_PATH);
		return;
	}
	const char *fault = error     ? NULL
			    : jar.jar ? jar_launcher_fault(jar.jar, jar.manifest)
				      : "it is a folder";
	const char *manifest = jar.manifest ?: "";
	AUTO_FREE char *main = manifest_class(manifest, "Main-Class");
	AUTO_FREE char *agent = manifest_class(manifest, "Launcher-Agent-Class");

	if (error)
		finding_blame(check_add(context, FINDING_PROGRAM_UNUSABLE, FIX_REBUILD,
					"java -jar refuses %s.", error->message),
			      context->sysroot, path);
	else if (jar.jar && !main)
		check_add(context, FINDING_PROGRAM_NOT_FOUND,
			  "run the application's own jar, or name the class after -cp",
			  "%s has no Main-Class in its manifest, so java -jar finds nothing to "
			  "run.%s",
			  path,
			  strcasestr(manifest, "Main-Class")
				  ? " That must be in the first section, and its line must end."
				  : "");
	else if (fault)
		check_add(context, FINDING_PROGRAM_UNUSABLE, "build it with the jar tool",
			  "java -jar refuses %s: %s.", path, fault);
	else if (manifest_bad_line(manifest))
		check_add(context, FINDING_PROGRAM_UNUSABLE, "correct that line",
			  "java -jar refuses %s: line %u of its manifest is malformed.", path,
			  manifest_bad_line(manifest));
	else
		program_load_main_class(program, main, main);
	if (!program_is_stopped(program) && agent)
		program_load_class(program, agent,
				   check_text(context, "the Launcher-Agent-Class %s", agent),
				   ROLE_OTHER);
	if (!program_is_stopped(program))
		check_start_class(context, &jar);
}

/* Modules. */

/* `root` is the module that needs this one, or NULL. */
static void stop_at_absent_module(struct program *program, const char *name, const char *root)
{
	struct check_context *context = program->context;
	const char *need = root ? check_text(context, ", which %s needs,", root) : "";

	if (context->line->unknown.count)
		program_stop_at_unknown(context);
	else if (program->modules.unseen)
		program_stop_at_unseen(context, program->modules.unseen);
	else
		program_stop_at_absent(
			program, NULL,
			check_text(context,
				   "the module %s%s is neither in the JDK nor on the module path",
				   name, need),
			"correct its name, or add it to --module-path");
}

/* Resolver.resolve(): puts the module, and those that it requires, where classes are sought. */
static void resolve(struct program *program, const char *root)
{
	AUTO_STRINGS struct strings wanted = { 0 };

	strings_add(&wanted, "%s", root);
	for (size_t next = 0; next < wanted.count && !program_is_stopped(program); next++) {
		const char *name = wanted.items[next];
		struct path_module *module = map_find(&program->modules.modules, name);

		if (!module && strcmp(name, "java.base") != 0 &&
		    !program_jdk_has_module(program, name))
			stop_at_absent_module(program, name, next ? root : NULL);
		if (!module || module->resolved)
			continue;
		module->resolved = true;
		class_search_add(&program->search, module->path, false);
		for (size_t i = 0; i < module->require_count; i++)
			strings_add(&wanted, "%s", module->requires[i]);
	}
}

/* ModuleBootstrap.boot() */
static void boot_modules(struct program *program)
{
	struct check_context *context = program->context;
	const struct strings *elements = &context->line->paths[PATH_MODULE];
	AUTO_ERROR struct error *error =
		module_path_init(&program->modules, context->sysroot, elements, program->release);
	const struct path_module *newest = program->modules.newest;
	AUTO_STRINGS struct strings roots = { 0 };

	if (error)
		check_add(context, FINDING_PROGRAM_UNUSABLE,
			  "mend it, or take it off the module path",
			  "The JVM refuses its module path: %s.", error->message);
	else if (newest)
		program_check_version(context,
				      check_text(context, "The module in %s", newest->path),
				      newest->major, 0);
	for_each_option (option, &context->line->options) {
		if (option->rule->id == OPTION_ADD_MODULES && elements->count)
			strings_split(&roots, option->value, ',');
	}
	for (size_t i = 0; i < roots.count; i++) {
		bool takes_all = !strcmp(roots.items[i], "ALL-MODULE-PATH");

		for (size_t j = 0; takes_all && j < program->modules.count; j++)
			resolve(program, program->modules.names[j]);
		if (!after_prefix(roots.items[i], "ALL-"))
			resolve(program, roots.items[i]);
	}
}

static bool lacks_class(const struct program *program, const struct path_module *module,
			const char *name)
{
	AUTO_CLASS_SOURCE struct class_source source;
	AUTO_CLASS_FILE struct class_file class = { 0 };
	AUTO_FREE char *file = class_file_name(name);

	return succeeded(class_source_open(&source, program->search.sysroot, module->path,
					   program->release)) &&
	       succeeded(class_source_load(&source, file, name, &class)) && !class.own_bytes;
}

/* LauncherHelper.loadModuleMainClass() */
static void run_module(struct program *program, const char *operand)
{
	struct check_context *context = program->context;
	const char *slash = strchr(operand, '/');
	const char *name = check_text(context, "%.*s", (int)strcspn(operand, "/"), operand);
	const struct path_module *module = map_find(&program->modules.modules, name);
	const char *main = slash ? slash + 1 : module ? module->main_class : NULL;

	resolve(program, name);
	if (program_is_stopped(program))
		return;
	if (module && !main)
		check_add(context, FINDING_PROGRAM_NOT_FOUND,
			  "name the class, as in -m MODULE/CLASS",
			  "The module %s names no main class.", name);
	else if (module && lacks_class(program, module, main))
		check_add(context, FINDING_PROGRAM_NOT_FOUND,
			  "correct the name, which includes the package",
			  "The module %s, in %s, has no class %s.", name, module->path, main);
	else if (main)
		program_load_main_class(program, main, main);
	else
		check_pass(context, "the JDK has the module %s", name);
}

/* SourceLauncher is in the module jdk.compiler. */
static void run_source(struct program *program, const char *path)
{
	struct check_context *context = program->context;
	struct sysroot_file file = sysroot_find(context->sysroot, path);

	if (file.obstacle == EACCES || file.obstacle == EREMOTE)
		program_stop_at_unseen(context, path);
	else if (!program_jdk_has_module(program, "jdk.compiler"))
		check_add(context, FINDING_PROGRAM_UNUSABLE,
			  "compile it first, or run it on a whole JDK",
			  "This runtime lacks the module jdk.compiler, and cannot run a source "
			  "file.");
	else if (!file.is_regular)
		program_stop_at_absent(
			program, path,
			check_text(context, "the source file %s does not exist", path), FIX_PATH);
	else
		check_pass(context, "%s is there", path);
}

/* ClassLoader.initSystemClassLoader(), which comes before a dump too. A module may have it. */
static void load_system_loader(struct program *program)
{
	const struct command_line *line = &program->context->scenario->command_line;
	const char *name = options_value(&line->options, OPTION_SYSTEM_LOADER);

	if (name && !program_is_stopped(program) && !line->paths[PATH_MODULE].count)
		program_load_class(program, name,
				   check_text(program->context, "the system class loader %s", name),
				   ROLE_OTHER);
	program->has_own_loader = name;
}

/* The other properties whose classes the JDK asks the system class loader for. */
static const struct class_property {
	const char *name;
	const char *loaders;  /* The options with which that happens before main. */
	const char *keywords; /* The values that name no class. */
} class_properties[] = {
	/* System.initPhase3() */
	{ "java.security.manager", "*", .keywords = "|allow|disallow|default" },
	/* Agent.startAgent() of jdk.management.agent */
	{ "com.sun.management.agent.class", "*" },
	/* FileSystems.getDefault() */
	{ "java.nio.file.spi.DefaultFileSystemProvider",
	  "-Dcom.sun.management*|-XX:StartFlightRecording*" },
	/* ZoneRulesProvider.<clinit> */
	{ "java.time.zone.DefaultZoneRulesProvider", "-XX:StartFlightRecording*" },
	/* MBeanServerFactory.checkMBeanServerBuilder() */
	{ "javax.management.builder.initial", "-Dcom.sun.management*", .keywords = "" },
};

/* The value is a list of classes with commas between them, or a class, a colon and arguments. */
static void load_property_classes(struct program *program, const struct class_property *property)
{
	struct check_context *context = program->context;
	const struct word *value = options_property(&context->line->options, property->name);
	enum class_role role = ROLE_LATE;

	if (!value || context->start->refused > 0 ||
	    (property->keywords && text_matches(word_text(value), property->keywords)))
		return;
	if (!word_is_known(value)) {
		check_doubt(context, FINDING_PROGRAM_NOT_SEEN, FIX_GIVE_JAVA,
			    "The class of -D%s is not known.", property->name);
		return;
	}
	for_each_option (option, &context->line->options) {
		if (text_matches(word_text(option->word), property->loaders))
			role = ROLE_OTHER;
	}
	if (role == ROLE_LATE && !context->line->program)
		return;
	/* Any module may have been resolved, for a service that it provides. */
	for (size_t i = 0; i < program->modules.count; i++) {
		const struct path_module *module =
			map_find(&program->modules.modules, program->modules.names[i]);

		class_search_add(&program->search, module->path, false);
	}
	const char *what = check_text(context, "the class of -D%s", property->name);
	char *list =
		arena_copy(&context->gate->arena, word_text(value), strcspn(word_text(value), ":"));

	while (list && !program_is_stopped(program))
		program_load_class(program, strsep(&list, ","), what, role);
}

/* The class loader takes relative paths from user.dir, and the JVM from the working directory. */
static void doubt_user_dir(struct check_context *context)
{
	const struct word *folder = options_property(&context->line->options, "user.dir");
	const struct strings *paths = &context->line->paths[PATH_APP];
	bool is_relative = !paths->count && context->line->names_class;

	for (size_t i = 0; i < paths->count; i++)
		is_relative |= !sysroot_is_absolute(context->sysroot, paths->items[i]);
	if (!folder || !is_relative)
		return;
	AUTO_FREE char *real = sysroot_real_path(context->sysroot, word_text(folder));
	AUTO_FREE char *here = sysroot_real_path(context->sysroot, ".");

	if (!real || !here || strcmp(real, here) != 0 ||
	    !sysroot_is_absolute(context->sysroot, word_text(folder)))
		check_doubt(context, FINDING_PROGRAM_NOT_SEEN,
			    "make the class path absolute, or remove -Duser.dir",
			    "The JVM seeks its relative class path in the folder of -Duser.dir, "
			    "which was not searched.");
}

/* Whether the launch is a java command, and one that is not done once the JVM has started. */
static bool needs_program(const struct scenario *scenario)
{
	const struct jvm_options *options = &scenario->command_line.options;

	return scenario->launcher.word && !options_last(options, OPTION_VERSION) &&
	       !options_last(options, OPTION_QUERY);
}

static void run_program(struct program *program, const struct command_line *line)
{
	if (options_last(&line->options, OPTION_MAIN_MODULE))
		run_module(program, line->program);
	else if (line->names_class)
		program_load_main_class(
			program, line->program,
			word_display(line->program_word, strcspn(line->program, "= ") + 1));
	else if (line->names_jar)
		run_jar(program, line->program);
	else
		run_source(program, line->program);
}

void check_program(struct check_context *context)
{
	const struct command_line *line = context->line;
	CLEANUP(program_deinit)
	struct program program = { context, context->target->release.feature };

	/* What patches or replaces a module is not searched. It rules CDS out in any case. */
	if (!check_knows_launch(context) || context->start->launch.flags.module_option)
		return;
	class_search_init(&program.search, context->sysroot, program.release);
	boot_modules(&program);
	list_class_sources(&program);
	load_system_loader(&program);
	if (program_is_stopped(&program) || launch_purpose(&context->start->launch) == PURPOSE_DUMP)
		return;
	if (line->program && flag_on(&context->start->launch.flags, FLAG_PRINT_ARCHIVE)) {
		check_add(context, FINDING_PROGRAM_UNUSABLE, "remove that option",
			  "With -XX:+PrintSharedArchiveAndExit, the JVM exits before the program.");
		return;
	}
	if (!line->program && line->unknown.count)
		program_stop_at_unknown(context);
	else if (!line->program && needs_program(context->scenario))
		check_add(context, FINDING_PROGRAM_NOT_FOUND,
			  "end the command with a main class, -jar FILE or -m MODULE",
			  "The command names no program, so java only prints its usage.");
	/* Flags alone say nothing of where classes are; -version does start agents. */
	if (!line->program && (program_is_stopped(&program) || !context->scenario->launcher.word))
		return;
	if (line->program)
		run_program(&program, line);
	for (size_t i = 0; i < context->run->agent_count && !program_is_stopped(&program); i++) {
		if (context->run->agents[i].premain && !context->run->agents[i].fault)
			program_start_agent(&program, &context->run->agents[i]);
	}
	for (size_t i = 0; i < ARRAY_LENGTH(class_properties); i++)
		load_property_classes(&program, &class_properties[i]);
	doubt_user_dir(context);
}
