/* The paths that a launch names, and what is at those that the JVM holds against its archives. */
#include <errno.h>
#include <string.h>

#include "base/alloc.h"
#include "base/map.h"
#include "io/sysroot/path_list.h"
#include "jdk/jar.h"
#include "scenario/steps.h"

static const char *file_name(const char *path)
{
	const char *name = path + strlen(path);

	while (name > path && !strchr("/\\", name[-1]))
		name--;
	return name;
}

/* Whether a path, or a jar that its wildcard lists, is there. */
static bool finds_any(const struct sysroot *sysroot, const struct strings *paths,
		      bool relative_only)
{
	for (size_t i = 0; i < paths->count; i++) {
		AUTO_STRINGS struct strings jars = { 0 };

		if (relative_only && sysroot_is_absolute(sysroot, paths->items[i]))
			continue;
		sysroot_expand_wildcard(sysroot, paths->items[i], &jars);
		if (jars.count && sysroot_find(sysroot, jars.items[0]).exists)
			return true;
	}
	return false;
}

/*
 * The one guess at a working directory that nothing names: that of the running JVM; or a root's /,
 * where a container without WORKDIR starts, if the jars are there. Else it stays ours.
 */
static void guess_workdir(struct scenario *scenario, const struct strings *recorded)
{
	const struct strings *jars =
		recorded->count ? recorded : &scenario->command_line.paths[PATH_APP];
	struct sysroot *sysroot = &scenario->sysroot, at_root = *sysroot;

	at_root.workdir = "/";
	sysroot->workdir = sysroot->workdir ?: scenario->started_in;
	if (!sysroot->workdir && sysroot->root && finds_any(&at_root, jars, true))
		*sysroot = at_root;
}

/* Whether the first jar of the class path, or the first entry of the module path, is here. */
static bool finds_own_jar(const struct sysroot *sysroot, const struct command_line *line)
{
	const struct strings *jars = &line->paths[PATH_APP], *modules = &line->paths[PATH_MODULE];

	return (jars->count && sysroot_find(sysroot, jars->items[0]).is_regular) ||
	       (modules->count && sysroot_find(sysroot, modules->items[0]).exists);
}

/* Whether klassplan sees the JVM's files. If not, a missing jar is no fault of the launch. */
static bool is_in_sight(const struct scenario *scenario, const struct strings *recorded)
{
	const struct sysroot *sysroot = &scenario->sysroot;

	for (size_t i = 0; sysroot->mounts && i < recorded->count; i++) {
		if (sysroot_find(sysroot, recorded->items[i]).obstacle == EREMOTE)
			return false;
	}
	if (sysroot->root || sysroot->workdir || !recorded->count ||
	    finds_any(sysroot, recorded, false))
		return true;
	AUTO_FREE struct location *first = sysroot_locate(sysroot, recorded->items[0]);
	AUTO_FREE struct location *directory = location_parent(first);

	return scenario->run.knows_command && (scenario->local || location_find(directory).exists ||
					       finds_own_jar(sysroot, &scenario->command_line));
}

/* Of the jars from `first` on, which one wildcard lists: those that the dump did not find there. */
static void find_added_jars(const struct map *recorded_names, size_t first, struct run_facts *run)
{
	const struct strings *jars = &run->paths[PATH_APP];
	AUTO_STRINGS struct strings added = { 0 };

	for (size_t i = first; i < jars->count; i++) {
		if (!map_find(recorded_names, file_name(jars->items[i])))
			strings_add(&added, "%s", jars->items[i]);
	}
	/* A wildcard that the dump did not have at all is just a longer class path. */
	if (added.count < jars->count - first)
		strings_add_all(&run->added_jars, &added);
}

/* The map leads to entries of one array, so their addresses give the order. New jars come last. */
static int compare_as_recorded(const void *one, const void *other, void *recorded_names)
{
	const char *names[] = { *(char *const *)one, *(char *const *)other };
	uintptr_t a = (uintptr_t)map_find(recorded_names, file_name(names[0])) ?: UINTPTR_MAX;
	uintptr_t b = (uintptr_t)map_find(recorded_names, file_name(names[1])) ?: UINTPTR_MAX;

	return a == b ? strcmp(names[0], names[1]) : a < b ? -1 : 1;
}

/*
 * A node lists a folder in its own order. Puts the jars of `wildcard`, from `first` on, in the best
 * one, that of the dump, so that what fails with it fails on every node.
 */
static void order_as_recorded(const struct sysroot *sysroot, struct map *recorded_names,
			      const char *wildcard, size_t first, struct run_facts *run)
{
	struct strings *jars = &run->paths[PATH_APP];

	if (jars->count - first < 2)
		return;
	qsort_r(jars->items + first, jars->count - first, sizeof(*jars->items), compare_as_recorded,
		recorded_names);
	for (size_t i = 0; i < first && !run->unordered.wildcard; i++)
		run->unordered.position += sysroot_find(sysroot, jars->items[i]).exists;
	run->unordered.wildcard = run->unordered.wildcard ?: wildcard;
}

/* AllClassLocationStreams. Returns whether the class path has a wildcard. */
static bool list_paths(const struct scenario *scenario, const struct class_path *recorded,
		       struct run_facts *run)
{
	const struct sysroot *sysroot = &scenario->sysroot;
	const struct command_line *line = &scenario->command_line;
	const struct strings *elements = &line->paths[PATH_APP],
			     *modules = &line->paths[PATH_MODULE];
	bool drops_dot = !strcmp(line->class_path ?: "", ".") &&
			 target_traits(scenario_target(scenario))->paths.uses_class_locations;
	AUTO_MAP struct map recorded_names = { 0 };
	bool wildcard = false;

	/* By their own names, since the jars may have moved together. */
	for (size_t i = 1; i < recorded->count; i++)
		map_add(&recorded_names, file_name(recorded->entries[i].path),
			&recorded->entries[i]);
	for_each_option (option, &line->options) {
		if (option->rule->id == OPTION_CLASS_PATH &&
		    !strcmp(option->value, line->class_path ?: ""))
			run->class_path_option = option;
	}
	strings_add_all(&run->paths[PATH_BOOT], &line->paths[PATH_BOOT]);
	for (size_t i = 0; i < elements->count && !drops_dot; i++) {
		size_t first = run->paths[PATH_APP].count;

		if (!line->expands_wildcards) {
			strings_add(&run->paths[PATH_APP], "%s", elements->items[i]);
			continue;
		}
		if (!sysroot_expand_wildcard(sysroot, elements->items[i], &run->paths[PATH_APP]))
			continue;
		wildcard = true;
		if (!sysroot_knows_order(sysroot))
			order_as_recorded(sysroot, &recorded_names, elements->items[i], first, run);
		find_added_jars(&recorded_names, first, run);
	}
	for (size_t i = 0; i < modules->count; i++)
		sysroot_expand_modules(sysroot, modules->items[i], &run->paths[PATH_MODULE]);
	strings_sort(&run->paths[PATH_MODULE]);
	return wildcard;
}

/* ClassLoader::open_zip_file() */
static bool is_jar(const struct sysroot *sysroot, const char *path)
{
	AUTO_FREE struct location *location = sysroot_locate(sysroot, path);
	CLEANUP(file_close) struct file file = FILE_CLOSED;
	AUTO_JAR struct jar *jar = NULL;

	return succeeded(location_open(location, &file) ?: jar_create(&file, &jar));
}

static struct file_state look_at(const struct sysroot *sysroot, const char *path, bool opens_jars)
{
	struct sysroot_file file = sysroot_find(sysroot, path);
	AUTO_STRINGS struct strings names = { 0 };

	if (file.is_directory)
		sysroot_list(sysroot, path, &names);
	return (struct file_state){
		.path = xstrdup(path),
		.exists = file.exists,
		.is_directory = file.is_directory,
		.obstacle = file.obstacle,
		.is_jar = opens_jars && file.is_regular && (file.obstacle || is_jar(sysroot, path)),
		.is_empty = !names.count,
		.size = file.size,
		.mtime = file.mtime,
		.mtime_ticks = file.mtime_ticks,
		.device = file.device,
		.inode = file.inode,
	};
}

static void look_at_files(const struct archive_set *archives, const struct sysroot *sysroot,
			  struct run_facts *run)
{
	AUTO_STRINGS struct strings paths = { 0 };
	bool opens_jars =
		archives->base.class_path.skips_non_jars || archives->top.class_path.skips_non_jars;

	run_list_files(run, &archives->base.class_path, &paths);
	run_list_files(run, &archives->top.class_path, &paths);
	strings_sort_unique(&paths);
	for (size_t i = 0; i < paths.count; i++)
		*APPEND(run->files, run->file_count) = look_at(sysroot, paths.items[i], opens_jars);
}

/*
 * Whether a JVM has UseSecondarySupersTable on depends on its update and its CPU. The default
 * archive shows it, having been dumped by that JVM without flags.
 */
static enum tristate default_secondary_supers(const struct scenario *scenario)
{
	const struct archive_file *base = &scenario->archives.base;
	CLEANUP(archive_file_close) struct archive_file usual = { 0 };

	if (scenario->origin.base == ORIGIN_DEFAULT && archive_file_archive(base))
		return base->header.archive.secondary_supers;
	if (scenario->jdk.home &&
	    (base->header.archive.secondary_supers == TRI_NO ||
	     scenario->archives.top.header.archive.secondary_supers == TRI_NO))
		archive_file_open(&usual, location_join(scenario->jdk.vm_directory, "classes.jsa"),
				  scenario->archives.cache);
	return usual.header.archive.secondary_supers;
}

/* JVMCI::shared_library_exists() */
static bool has_libjvmci(const struct jdk *jdk)
{
	AUTO_FREE struct location *library =
		jdk->home ? location_join(jdk->home, "lib/libjvmcicompiler.so") : NULL;

	return library && location_find(library).exists;
}

void describe_run(struct scenario *scenario)
{
	const struct command_line *line = &scenario->command_line;
	const struct archive_set *archives = &scenario->archives;
	/* The table of a dynamic archive begins with that of its base. */
	const struct class_path *recorded = archives->top.class_path.count
						    ? &archives->top.class_path
						    : &archives->base.class_path;
	const struct sysroot *sysroot = &scenario->sysroot;
	struct run_facts *run = &scenario->run;
	AUTO_STRINGS struct strings recorded_paths = { 0 };

	for (size_t i = 1; i < recorded->count; i++)
		strings_add(&recorded_paths, "%s", recorded->entries[i].path);
	guess_workdir(scenario, &recorded_paths);
	run->separator = sysroot_separator(sysroot);
	run->file_separator = sysroot->windows ? '\\' : '/';
	run->knows_flags = scenario->origin.flags != ORIGIN_INFERRED;
	run->knows_command = !line->class_path_unknown &&
			     (line->class_path || line->program ||
			      options_last(&line->options, OPTION_VERSION) ||
			      launch_purpose(&scenario->input.launch) == PURPOSE_DUMP);
	run->knows_module_options = run->knows_command || !scenario->running ||
				    scenario->running->observation.all_options;
	run->sees_application = finds_any(sysroot, &line->paths[PATH_APP], false) ||
				finds_any(sysroot, &line->paths[PATH_MODULE], false);
	run->knows_files = is_in_sight(scenario, &recorded_paths);
	bool wildcard = list_paths(scenario, recorded, run);

	run->knows_order = run->knows_command && (!wildcard || run->knows_files);
	if (!run->knows_order) {
		strings_deinit(&run->paths[PATH_APP]);
		class_path_list(recorded, PATH_APP, SIZE_MAX, &run->paths[PATH_APP]);
	}
	if (!run->knows_command && !run->paths[PATH_BOOT].count)
		class_path_list(recorded, PATH_BOOT, SIZE_MAX, &run->paths[PATH_BOOT]);
	find_agents(scenario, sysroot);
	for (size_t i = 0; i < run->agent_count; i++)
		strings_add_all(&run->paths[PATH_BOOT], &run->agents[i].boot);
	run->has_libjvmci = has_libjvmci(&scenario->jdk);
	run->secondary_supers = default_secondary_supers(scenario);
	look_at_files(archives, sysroot, run);
}
