#include "analysis/check/class_loading.h"

#include <errno.h>
#include <string.h>

#include "analysis/plan/start_findings.h"
#include "base/alloc.h"
#include "jdk/archive/symbol.h"

enum { MOST_SUPERTYPES = 100 }; /* Each costs a search of the class path. */

void program_deinit(struct program *program)
{
	class_search_deinit(&program->search);
	module_path_deinit(&program->modules);
	map_deinit(&program->loaded);
}

bool program_is_stopped(const struct program *program)
{
	const struct check_context *context = program->context;

	return check_has_findings(context) || context->check.result != CHECK_PASS ||
	       context->check.cause.set;
}

void program_stop_at_unseen(struct check_context *context, const char *path)
{
	bool hidden = sysroot_find(context->sysroot, path).obstacle == EREMOTE;

	if (findings_has(context->findings,
			 hidden ? FINDING_VOLUME_HIDES_FILE : FINDING_FILE_UNREADABLE))
		check_skip(context, "%s cannot be read", path);
	else if (!hidden && (context->sysroot->image || context->request->in_place))
		check_add(context, FINDING_FILE_UNREADABLE, "let the JVM's user read it",
			  "The JVM cannot read the program in %s.", path);
	else
		check_add(context, FINDING_PROGRAM_NOT_SEEN,
			  "check where and as the JVM runs, with the stand-in for java",
			  "%s cannot be read from here, so the program was not checked.", path);
}

/* Whether a script may have put something at `path`, or into that folder. */
static bool is_provided(const struct scenario *scenario, const char *path)
{
	const struct launch_files *files = &scenario->launcher.files;
	unsigned uses = FILE_NAMED | FILE_CHANGED;
	AUTO_STRINGS struct strings added = { 0 };

	launch_files_list(files, &scenario->sysroot, path, &added);
	return added.count || launch_files_find(files, &scenario->sysroot, path, uses, uses);
}

/* Likewise wherever classes or modules are sought. */
static bool may_be_provided(const struct program *program, const char *path)
{
	struct check_context *context = program->context;
	const struct strings *modules = &context->line->paths[PATH_MODULE];
	bool provided = path && is_provided(context->scenario, path);

	for (const struct search_entry *entry = program->search.first; entry; entry = entry->next)
		provided = provided || is_provided(context->scenario, entry->path);
	for (size_t i = 0; i < modules->count; i++)
		provided = provided || is_provided(context->scenario, modules->items[i]);
	return provided;
}

void program_stop_at_absent(struct program *program, const char *path, const char *what,
			    const char *fix)
{
	struct check_context *context = program->context;
	const char *workdir = path ? context->sysroot->workdir : NULL;

	if (may_be_provided(program, path)) {
		check_add(context, FINDING_PROGRAM_NOT_SEEN,
			  "let the script run, with the stand-in for java",
			  "Unless the script provides it, %s.", what);
		return;
	}
	if (!check_sees_files(context)) {
		check_skip(context, "here, %s: give --workdir or --root", what);
		if (!findings_has(context->findings, FINDING_JARS_NOT_SEEN))
			check_doubt(context, FINDING_PROGRAM_NOT_SEEN,
				    "say where the JVM runs, with --image, --root or --workdir",
				    "The program was not checked: here, %s.", what);
		return;
	}
	/* A recorded jar that is missing has already cost the archive. */
	if (path && findings_has(context->findings, FINDING_ARCHIVE_REJECTED) &&
	    check_follows_earlier(context, check_text(context, "Also, %s.", what)))
		return;
	struct finding *finding = check_add(context, FINDING_PROGRAM_NOT_FOUND, fix,
					    "The JVM does not get to the program: %s%s%s.", what,
					    workdir ? ", seen from " : "", workdir ?: "");

	if (path)
		finding_blame(finding, context->sysroot, path);
}

/* The JDK's lib/modules, or NULL if it is not at hand. Then only names can be judged. */
static struct jimage *jimage_of(const struct program *program)
{
	struct jimage *jimage = program->context->scenario->jimage;

	return jimage && !jimage->error ? jimage : NULL;
}

static bool jdk_has_class(struct program *program, const char *name)
{
	struct jimage *jimage = jimage_of(program);
	AUTO_FREE char *file = class_file_name(name);

	return jimage ? jimage_has_class(jimage, file) : symbol_may_be_of_jdk(file, strlen(file));
}

bool program_jdk_has_module(struct program *program, const char *name)
{
	struct jimage *jimage = jimage_of(program);

	return jimage ? jimage_has_module(jimage, name) : text_matches(name, "java.*|jdk.*");
}

void program_check_version(struct check_context *context, const char *what, uint16_t major,
			   uint16_t minor)
{
	int needed = class_file_release(major);
	int release = context->target->release.feature;
	bool preview = minor == CLASS_FILE_PREVIEW_MINOR;

	if (needed > release || (preview && needed != release))
		check_add(
			context, FINDING_PROGRAM_UNUSABLE,
			check_text(context, "run it on a newer JDK, or compile with --release %d",
				   release),
			"%s was compiled for %sJDK %d (class file version %u), but this is JDK %d.",
			what, preview ? "the preview features of " : "", needed, major, release);
	else if (preview && !context->start->launch.flags.preview)
		check_add(context, FINDING_PROGRAM_UNUSABLE, "add --enable-preview",
			  "%s was compiled with preview features, which are off.", what);
}

void program_stop_at_unknown(struct check_context *context)
{
	check_skip(context, "words that are not known may say where it is");
}

static void stop_at_absent_class(struct program *program, const char *what)
{
	struct check_context *context = program->context;
	const struct class_search *search = &program->search;

	if (context->line->unknown.count && !context->line->names_jar)
		program_stop_at_unknown(context);
	else if (search->hidden || search->denied)
		program_stop_at_unseen(context, search->hidden ?: search->denied);
	else if (program->has_own_loader)
		check_add(context, FINDING_PROGRAM_NOT_SEEN,
			  "--allow program-not-seen if the loader does",
			  "Only the launch's own class loader could find %s.", what);
	else if (search->damage)
		check_add(context, FINDING_PROGRAM_UNUSABLE, FIX_REBUILD,
			  "The JVM does not find %s. %s.", what, search->damage);
	else if (search->missing)
		program_stop_at_absent(program, search->missing,
				       check_text(context, "%s is not found, and %s does not exist",
						  what, search->missing),
				       FIX_PATH);
	else
		program_stop_at_absent(
			program, NULL,
			check_text(context, "%s is in no jar or folder of the launch", what),
			"correct the name, which includes the package, or the class path");
}

/* A JVM that overlooks a changed class path takes a class from the archive without its jar. */
static bool is_served_stale(struct check_context *context, const char *name)
{
	return findings_has(context->findings, FINDING_STALE_CLASSES) &&
	       succeeded(check_take_census(context)) &&
	       census_find(&context->archives->census, name, NULL);
}

enum main_method program_load_class(struct program *program, const char *name, const char *what,
				    enum class_role role)
{
	struct check_context *context = program->context;
	struct found_class found;
	AUTO_CLASS_FILE struct class_file file = { 0 };
	bool is_main = role == ROLE_MAIN, is_interface = role == ROLE_INTERFACE;

	if (!is_main && (after_prefix(name, "java.") || map_find(&program->loaded, name) ||
			 program->loaded.count > MOST_SUPERTYPES))
		return MAIN_NONE;
	map_add(&program->loaded, check_text(context, "%s", name), program);
	AUTO_ERROR struct error *error = class_search_find(&program->search, name, &found, &file);

	if (!found.path) {
		bool is_absent = !jdk_has_class(program, name) && !is_served_stale(context, name);

		if (is_absent && role == ROLE_LATE)
			check_add(context, FINDING_PROGRAM_NOT_SEEN,
				  "put it on the class path, or remove the property",
				  "The program dies if it comes to need %s, which was not found.",
				  what);
		else if (is_absent)
			stop_at_absent_class(program, what);
		/* The JDK's classes are not read. */
		return is_interface ? MAIN_NONE : MAIN_CLASSIC;
	}
	if (is_main)
		context->main_source = check_text(context, "%s", found.path);
	if (error)
		check_add(context, FINDING_PROGRAM_UNUSABLE, FIX_REBUILD,
			  "The JVM cannot load %s: %s.", what, error->message);
	else if (strcmp(file.name, name) != 0)
		check_add(
			context, FINDING_PROGRAM_UNUSABLE,
			"name the class with its package, and put the top folder on the class path",
			"The file of %s in %s holds the class %s.", what, found.path, file.name);
	/* BuiltinClassLoader.defineClass() reads the manifest only to define a package. */
	else if (found.bad_manifest_line && strchr(name, '.'))
		check_add(context, FINDING_PROGRAM_UNUSABLE, "correct that line",
			  "The JVM cannot load %s: line %u of the manifest of %s is malformed.",
			  what, found.bad_manifest_line, found.path);
	else
		program_check_version(context, check_text(context, "In %s, %s", found.path, what),
				      file.major, file.minor);
	/* LauncherHelper.doesExtendFXApplication(): JavaFX brings the main method. */
	enum main_method main = !strcmp(name, "javafx.application.Application") ? MAIN_CLASSIC
				: !is_interface					? file.main
				: file.has_instance_main			? MAIN_RELAXED
										: MAIN_NONE;

	for (size_t i = 0; i < file.supertypes.count && !program_is_stopped(program); i++) {
		const char *super = file.supertypes.items[i];
		enum main_method inherited = program_load_class(
			program, super,
			check_text(context, "%s, a supertype of %s", super, file.name),
			i ? ROLE_INTERFACE : ROLE_OTHER);

		main = max_u64(main, inherited);
	}
	return main;
}

void program_load_main_class(struct program *program, const char *written, const char *shown)
{
	struct check_context *context = program->context;
	const struct launch *launch = &context->start->launch;
	const struct release_traits *traits = target_traits(&launch->target);
	bool any_main = traits->launches_instance_main ||
			(traits->previews_instance_main && launch->flags.preview);
	const char *name = text_swap(check_text(context, "%s", written), '/', '.');
	enum main_method main = program_load_class(
		program, name, check_text(context, "the main class %s", shown), ROLE_MAIN);

	if (!program_is_stopped(program) && main < (any_main ? MAIN_RELAXED : MAIN_CLASSIC))
		check_add(context, FINDING_PROGRAM_UNUSABLE,
			  "name the class that has public static void main(String[])",
			  "The main class %s has no main method that JDK %d launches.", shown,
			  program->release);
	if (!program_is_stopped(program))
		check_pass(context, "%s is there, and this JVM can load it", shown);
}

void program_start_agent(struct program *program, const struct agent *agent)
{
	struct check_context *context = program->context;
	struct found_class found;
	AUTO_CLASS_FILE struct class_file file = { 0 };
	const char *what = check_text(context, "the Premain-Class of %s", agent->file);
	AUTO_ERROR struct error *error =
		class_search_find(&program->search, agent->premain, &found, &file);

	if (!found.path)
		stop_at_absent_class(program, what);
	else if (error)
		check_add(context, FINDING_PROGRAM_UNUSABLE, FIX_REBUILD,
			  "The JVM cannot load %s: %s.", what, error->message);
	else if (!file.has_premain)
		check_add(context, FINDING_PROGRAM_UNUSABLE,
			  "remove the agent, or give it that method",
			  "The JVM aborts, since %s has no public static method premain.", what);
	else
		program_check_version(
			context,
			check_text(context, "The class %s of the agent %s", file.name, agent->file),
			file.major, file.minor);
	/* JvmtiEnv::AddToSystemClassLoaderSearch() leaves the agent's jar to that loader. */
	if (program->has_own_loader && !program_is_stopped(program))
		check_add(context, FINDING_PROGRAM_NOT_SEEN, "--allow program-not-seen if it does",
			  "The JVM aborts unless the launch's own class loader takes %s, in its "
			  "method appendToClassPathForInstrumentation.",
			  agent->file);
}
