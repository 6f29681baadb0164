#include "launch/changed_files.h"

#include <libgen.h>
#include <string.h>

#include "base/alloc.h"
#include "io/limits.h"
#include "io/sysroot/path_list.h"

void launch_files_deinit(struct launch_files *files)
{
	map_deinit(&files->by_path);
	*files = (struct launch_files){ 0 };
}

/* The one name that all paths to a file share, whether or not it exists. The caller frees it. */
static char *true_path(const struct sysroot *sysroot, const char *path, int links_left)
{
	char *real = sysroot_real_path(sysroot, path);
	AUTO_FREE char *folder = xstrdup(path), *name = xstrdup(path);
	const char *above = dirname(folder), *last = basename(name);

	if (real || !links_left || !strcmp(above, path))
		return real ?: xstrdup(path);
	AUTO_FREE char *start = true_path(sysroot, above, links_left - 1);

	return strcmp(last, ".") ? xformat("%s/%s", start[1] ? start : "", last) : xstrdup(start);
}

static char *name_of(const struct sysroot *sysroot, const char *path)
{
	AUTO_FREE char *whole = sysroot_join_workdir(sysroot, path);

	return true_path(sysroot, whole, LIMIT_LINKS);
}

static void add(struct launch_files *files, struct arena *arena, struct launch_file file)
{
	struct launch_file *last = map_find(&files->by_path, file.path);

	for (; last && last->use != file.use && last->same_path; last = last->same_path)
		continue;
	if (last && last->use == file.use)
		return;
	file.path = arena_text(arena, file.path);
	file.number = files->count;
	*ARENA_APPEND(arena, files->paths, files->count) = file.path;
	files->known_count = files->count;
	if (last)
		last->same_path = arena_copy(arena, &file, sizeof(file));
	else
		map_add(&files->by_path, file.path, arena_copy(arena, &file, sizeof(file)));
}

void launch_files_add(struct launch_files *files, struct arena *arena,
		      const struct sysroot *sysroot, const char *path, enum file_use use,
		      const struct place *doubt)
{
	AUTO_FREE char *name = name_of(sysroot, path);

	/* mkdir -p also makes the folders above. */
	for (char *end = name + strlen(name); end && end > name;
	     end = use == FILE_MADE ? strrchr(name, '/') : NULL) {
		*end = '\0';
		add(files, arena, (struct launch_file){ name, use, doubt });
	}
}

const struct launch_file *launch_files_find(const struct launch_files *files,
					    const struct sysroot *sysroot, const char *path,
					    unsigned uses, unsigned uses_above)
{
	AUTO_FREE char *name = files->known_count ? name_of(sysroot, path) : NULL;

	if (name && uses_above & FILE_CHANGED && !sysroot_find(sysroot, path).exists)
		uses_above |= FILE_FILLED;
	for (; name; uses = uses_above) {
		const struct launch_file *file = map_find(&files->by_path, name);
		char *slash = strrchr(name, '/');

		for (; file; file = file->same_path) {
			if (file->use & uses && file->number < files->known_count)
				return file;
		}
		if (!slash || !name[1])
			break;
		slash[slash == name] = '\0';
	}
	return NULL;
}

void launch_files_list(const struct launch_files *files, const struct sysroot *sysroot,
		       const char *directory, struct strings *names)
{
	AUTO_FREE char *folder = files->known_count ? name_of(sysroot, directory) : NULL;

	for (size_t i = 0; i < files->known_count; i++) {
		const char *rest = after_prefix(files->paths[i], folder[1] ? folder : "");

		if (rest && *rest == '/' && rest[1] && !strchr(rest + 1, '/') &&
		    !sysroot_find(sysroot, files->paths[i]).exists)
			strings_add(names, "%s", rest + 1);
	}
}

const struct place *launch_files_doubt(const struct launch_files *files,
				       const struct sysroot *sysroot, const char *paths)
{
	AUTO_STRINGS struct strings each = { 0 };

	if (files->known_count)
		strings_split(&each, paths, sysroot_separator(sysroot));
	for (size_t i = 0; i < each.count; i++) {
		const char *path = each.items[i];
		AUTO_STRINGS struct strings names = { 0 };
		/* A folder's owner is often set, and says nothing of what is in it. */
		unsigned uses = sysroot_find(sysroot, path).is_directory
					? FILE_CHANGED
					: FILE_CHANGED | FILE_NAMED | FILE_PERMITTED;
		const struct launch_file *file =
			launch_files_find(files, sysroot, path, uses, FILE_CHANGED);

		if (file)
			return file->doubt;
		if (!has_suffix(path, "/*") && strcmp(path, "*") != 0)
			continue;
		AUTO_FREE char *folder = xformat("%.*s.", (int)strlen(path) - 1, path);

		sysroot_list(sysroot, folder, &names);
		launch_files_list(files, sysroot, folder, &names);
		for (size_t j = 0; j < names.count; j++) {
			if (has_suffix(names.items[j], ".jar"))
				strings_add(&each, "%s/%s", folder, names.items[j]);
		}
	}
	return NULL;
}
