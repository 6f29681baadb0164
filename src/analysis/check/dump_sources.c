#include "analysis/check/dump_sources.h"

#include <string.h>

#include "base/alloc.h"
#include "io/sysroot/path_list.h"
#include "jdk/module_path.h"

/* A class path may hold "." or "/". Beyond this, a folder is taken to have classes. */
enum { MOST_FOLDER_ENTRIES = 20000 };

static void want(struct dump_sources *sources, const char *name)
{
	map_add(&sources->wanted, arena_adopt(&sources->arena, class_file_name(name)), sources);
}

static void note_class(struct dump_sources *sources, struct dump_source *source, const char *file)
{
	if (!has_suffix(file, ".class") || has_suffix(file, "module-info.class") ||
	    map_find(&sources->seen, file))
		return;
	map_add(&sources->seen, arena_text(&sources->arena, file), sources);
	source->has_classes = true;
	source->is_used |= map_find(&sources->wanted, file) != NULL;
}

static void read_jar(struct dump_sources *sources, struct dump_source *source, struct jar *jar)
{
	for (const char *name; (name = jar_next(jar));) {
		note_class(sources, source, name);
		source->is_signed |= is_signature_file(name);
		source->nests_jars |= has_suffix(name, ".jar");
	}
}

/* Below ".", "target/classes/A.class" is no class: the loader would refuse its name. */
static bool is_loadable(struct class_source *folder, const char *file)
{
	AUTO_CLASS_FILE struct class_file class = { 0 };

	if (!has_suffix(file, ".class") ||
	    !succeeded(class_source_load(folder, file, file, &class)) || !class.name)
		return false;
	AUTO_FREE char *own = class_file_name(class.name);

	return !strcmp(own, file);
}

/* `prefix` is "" or ends with a slash. */
static void read_folder(struct dump_sources *sources, struct dump_source *source,
			struct class_source *folder, const char *prefix)
{
	AUTO_FREE struct location *here = location_join(folder->location, prefix);
	AUTO_STRINGS struct strings names = { 0 };

	sysroot_list(&here->sysroot, here->path, &names);
	source->is_empty &= !names.count;
	for (size_t i = 0; i < names.count && !source->is_used; i++) {
		AUTO_FREE char *file = xformat("%s%s", prefix, names.items[i]);
		AUTO_FREE char *below = xformat("%s/", file);

		if (++sources->folder_entries > MOST_FOLDER_ENTRIES) {
			source->has_classes = true;
			return;
		}
		/* No package has a dot in the name of a folder. */
		if (!strchr(names.items[i], '.'))
			read_folder(sources, source, folder, below);
		else if (is_loadable(folder, file))
			note_class(sources, source, file);
	}
}

static struct dump_source *add_source(struct dump_sources *sources, const struct scenario *scenario,
				      const char *path, enum path_group group)
{
	struct dump_source *source = ARENA_APPEND(&sources->arena, sources->items, sources->count);
	AUTO_CLASS_SOURCE struct class_source opened;

	*source = (struct dump_source){ arena_text(&sources->arena, path), group };
	if (!succeeded(class_source_open(&opened, &scenario->sysroot, path,
					 scenario_target(scenario)->release.feature)))
		return source;
	source->is_folder = source->is_empty = !opened.jar;
	if (opened.jar)
		read_jar(sources, source, opened.jar);
	else
		read_folder(sources, source, &opened, "");
	return source;
}

/* AOTClassLocationConfig::add_class_location() puts what a manifest names behind its jar. */
static void add_class_path(struct dump_sources *sources, const struct scenario *scenario,
			   bool runs_jar)
{
	const struct strings *elements = &scenario->command_line.paths[PATH_APP];
	AUTO_CLASS_SEARCH struct class_search search;
	AUTO_STRINGS struct strings paths = { 0 };

	class_search_init(&search, &scenario->sysroot, scenario_target(scenario)->release.feature);
	/* AllClassLocationStreams: a class path that is only "." is not recorded. */
	for (size_t i = 0;
	     i < elements->count && strcmp(scenario->command_line.class_path, ".") != 0; i++)
		sysroot_expand_wildcard(&scenario->sysroot, elements->items[i], &paths);
	for (size_t i = 0; i < paths.count; i++)
		class_search_add(&search, paths.items[i], true);
	class_search_complete(&search);
	for (const struct search_entry *entry = search.first; entry; entry = entry->next)
		add_source(sources, scenario, entry->path, PATH_APP)->is_used |=
			runs_jar && entry == search.first;
}

static bool adds_path_module(const struct jvm_options *options, const struct module_path *path)
{
	AUTO_STRINGS struct strings roots = { 0 };

	for_each_option (option, options) {
		if (option->rule->id == OPTION_ADD_MODULES)
			strings_split(&roots, option->value, ',');
	}
	for (size_t i = 0; i < roots.count; i++) {
		if (map_find(&path->modules, roots.items[i]) ||
		    !strcmp(roots.items[i], "ALL-MODULE-PATH"))
			return true;
	}
	return false;
}

static void add_modules(struct dump_sources *sources, const struct scenario *scenario,
			bool runs_program)
{
	const struct command_line *line = &scenario->command_line;
	const char *main = options_value(&line->options, OPTION_MAIN_MODULE) ?: "";
	AUTO_FREE char *main_module = xstrndup(main, strcspn(main, "/"));
	CLEANUP(module_path_deinit) struct module_path path;

	error_destroy(module_path_init(&path, &scenario->sysroot, &line->paths[PATH_MODULE],
				       scenario_target(scenario)->release.feature));
	bool has_root = *main || adds_path_module(&line->options, &path);

	for (size_t i = 0; i < path.count; i++) {
		const struct path_module *module = map_find(&path.modules, path.names[i]);
		bool is_main = !strcmp(module->name, main_module);

		/* Without a root among them, no module of the path is resolved. */
		if (has_root)
			add_source(sources, scenario, module->path, PATH_MODULE)->is_used |=
				is_main && runs_program;
	}
}

void dump_sources_init(struct dump_sources *sources, const struct scenario *scenario,
		       const struct strings *listed)
{
	const struct command_line *line = &scenario->command_line;
	const struct strings *boot = &scenario->run.paths[PATH_BOOT];
	bool runs_program =
		line->program && launch_purpose(&scenario->start.launch) != PURPOSE_DUMP;

	*sources = (struct dump_sources){ 0 };
	for (size_t i = 0; i < listed->count; i++)
		want(sources, listed->items[i]);
	if (runs_program && line->names_class)
		want(sources, line->program);
	for (size_t i = 0; i < boot->count; i++)
		add_source(sources, scenario, boot->items[i], PATH_BOOT);
	add_class_path(sources, scenario,
		       runs_program && !strcmp(line->program, line->class_path ?: ""));
	add_modules(sources, scenario, runs_program);
}

void dump_sources_deinit(struct dump_sources *sources)
{
	map_deinit(&sources->wanted);
	map_deinit(&sources->seen);
	arena_deinit(&sources->arena);
}
