#include "jdk/module_path.h"

#include <ctype.h>
#include <errno.h>
#include <string.h>

#include "base/alloc.h"
#include "base/buffer.h"
#include "jdk/class_search.h"

#define MODULE_INFO "module-info.class"

struct scan {
	struct module_path *path;
	const struct sysroot *sysroot;
	int release;
	struct map in_element; /* The modules of the element under way, by name. */
};

static bool starts_version(const char *text)
{
	size_t digits = *text == '-' ? strspn(text + 1, "0123456789") : 0;

	return digits && text[1 + digits] == '.';
}

/* ModulePath.deriveModuleDescriptor(): "commons-io-2.11.jar" is commons.io. */
static const char *automatic_name(struct arena *arena, const char *jar)
{
	const char *file = basename(jar), *end = file + strlen(file) - strlen(".jar");
	AUTO_BUFFER struct buffer name = { 0 };

	for (const char *at = file; at < end && !starts_version(at); at++) {
		if (!isalnum((unsigned char)*at))
			continue;
		if (name.length && !isalnum((unsigned char)at[-1]))
			buffer_add(&name, ".", 1);
		buffer_add(&name, at, 1);
	}
	return arena_adopt(arena, buffer_take(&name));
}

/* ModulePath.toPackageName(): an automatic module has no unnamed package. */
static struct error *require_packages(struct class_source *source)
{
	for (const char *name; source->jar && (name = jar_next(source->jar));) {
		if (has_suffix(name, ".class") && !strchr(name, '/'))
			return error_input("%s: it has a class outside any package",
					   source->location->name);
	}
	return NULL;
}

/* ModulePath.readJar() and readExplodedModule() */
static struct error *describe(struct arena *arena, struct class_source *source,
			      struct path_module *module)
{
	AUTO_FREE char *label = xformat("%s: " MODULE_INFO, source->location->name);
	AUTO_CLASS_FILE struct class_file info = { 0 };

	TRY(class_source_load(source, MODULE_INFO, label, &info));
	if (!info.own_bytes) {
		AUTO_FREE char *name =
			manifest_attribute(source->manifest ?: "", "Automatic-Module-Name");
		AUTO_FREE char *main_class =
			manifest_attribute(source->manifest ?: "", "Main-Class");

		module->name = arena_text(arena, name) ?: automatic_name(arena, module->path);
		module->main_class = arena_text(arena, main_class);
		return require_packages(source);
	}
	if (!info.module.name)
		return error_input("%s: it describes no module", label);
	module->name = arena_text(arena, info.module.name);
	module->main_class = arena_text(arena, info.module.main_class);
	module->major = info.major;
	for (size_t i = 0; i < info.module.requires.count; i++)
		*ARENA_APPEND(arena, module->requires, module->require_count) =
			arena_text(arena, info.module.requires.items[i]);
	return NULL;
}

static struct error *add_module(struct scan *scan, const char *file)
{
	struct module_path *path = scan->path;
	struct path_module *module = ARENA_NEW(&path->arena, struct path_module);
	AUTO_CLASS_SOURCE struct class_source source;

	*module = (struct path_module){ .path = arena_text(&path->arena, file) };
	TRY(class_source_open(&source, scan->sysroot, file, scan->release));
	TRY(describe(&path->arena, &source, module));
	const struct path_module *namesake = map_find(&scan->in_element, module->name);

	if (namesake)
		return error_input("%s and %s are two versions of the module %s", namesake->path,
				   file, module->name);
	map_add(&scan->in_element, module->name, module);
	if (map_find(&path->modules, module->name))
		return NULL;
	map_add(&path->modules, module->name, module);
	*ARENA_APPEND(&path->arena, path->names, path->count) = module->name;
	if (!path->newest || module->major > path->newest->major)
		path->newest = module;
	return NULL;
}

/* ModulePath.scan(). Within a folder of modules, whatever is no module is passed over. */
static struct error *scan_entry(struct scan *scan, const char *entry, bool is_element)
{
	struct sysroot_file file = sysroot_find(scan->sysroot, entry);
	AUTO_FREE char *info = xformat("%s/" MODULE_INFO, entry);
	AUTO_STRINGS struct strings names = { 0 };

	if (file.obstacle == EACCES || file.obstacle == EREMOTE) {
		scan->path->unseen = scan->path->unseen ?: arena_text(&scan->path->arena, entry);
		return NULL;
	}
	if (file.is_regular ? has_suffix(entry, ".jar") : sysroot_find(scan->sysroot, info).exists)
		return add_module(scan, entry);
	if (is_element && file.is_regular)
		return error_input("%s is neither a jar nor a folder", entry);
	if (is_element)
		sysroot_list(scan->sysroot, entry, &names);
	strings_sort(&names);
	for (size_t i = 0; i < names.count; i++) {
		AUTO_FREE char *inner = xformat("%s/%s", entry, names.items[i]);

		TRY(scan_entry(scan, inner, false));
	}
	return NULL;
}

struct error *module_path_init(struct module_path *path, const struct sysroot *sysroot,
			       const struct strings *elements, int release)
{
	struct error *error = NULL;

	*path = (struct module_path){ 0 };
	for (size_t i = 0; i < elements->count && !error; i++) {
		struct scan scan = { path, sysroot, release };

		error = scan_entry(&scan, elements->items[i], true);
		map_deinit(&scan.in_element);
	}
	return error;
}

void module_path_deinit(struct module_path *path)
{
	map_deinit(&path->modules);
	arena_deinit(&path->arena);
}
