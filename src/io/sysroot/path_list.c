#include "io/sysroot/path_list.h"

#include <errno.h>
#include <inttypes.h>
#include <string.h>

#include "base/alloc.h"
#include "io/sysroot/windows_path.h"

char *sysroot_which(const struct sysroot *sysroot, const char *name, const char *search_path,
		    struct strings *tried)
{
	AUTO_FREE char *directories = xstrdup(strchr(name, '/') ? "" : search_path);
	AUTO_FREE char *in_volume = NULL;

	for (char *rest = directories; rest;) {
		const char *directory = strsep(&rest, ":");
		AUTO_FREE char *path = xformat("%s%s%s", directory, *directory ? "/" : "", name);
		struct sysroot_file file = sysroot_find(sysroot, path);

		if (file.is_program)
			return xstrdup(path);
		if (file.obstacle == EREMOTE && !in_volume)
			in_volume = xstrdup(path);
		if (tried)
			strings_add(tried, "%s", path);
	}
	return in_volume ? xstrdup(in_volume) : NULL;
}

char *sysroot_identity(const struct sysroot *sysroot, const char *path)
{
	struct sysroot_file file = sysroot_find(sysroot, path);

	return file.exists ? xformat("%" PRIx64 ":%" PRIx64, file.device, file.inode)
			   : xformat("no %s", path);
}

bool sysroot_same_file(const struct sysroot *sysroot, const char *one, const char *other)
{
	if (!strcmp(one, other))
		return true;
	AUTO_FREE char *a = sysroot_identity(sysroot, one), *b = sysroot_identity(sysroot, other);

	return !strcmp(a, b);
}

bool sysroot_expand_wildcard(const struct sysroot *sysroot, const char *path, struct strings *paths)
{
	AUTO_STRINGS struct strings names = { 0 };

	if ((strcmp(path, "*") != 0 && !has_suffix(path, "/*") &&
	     !(sysroot->windows && has_suffix(path, "\\*"))) ||
	    sysroot_find(sysroot, path).exists) {
		strings_add(paths, "%s", path);
		return false;
	}
	AUTO_FREE char *directory = xstrndup(path, strlen(path) - 1);

	sysroot_list(sysroot, *directory ? directory : ".", &names);
	if (sysroot->windows)
		windows_path_sort(&names);
	for (size_t i = 0; i < names.count; i++) {
		if (text_matches(names.items[i], "*.jar|*.JAR"))
			strings_add(paths, "%s%s", directory, names.items[i]);
	}
	return true;
}

void sysroot_expand_modules(const struct sysroot *sysroot, const char *path, struct strings *jars)
{
	AUTO_STRINGS struct strings names = { 0 };
	struct sysroot_file file = sysroot_find(sysroot, path);

	if (file.exists && !file.is_directory && has_suffix(path, ".jar"))
		strings_add(jars, "%s", path);
	sysroot_list(sysroot, path, &names);
	for (size_t i = 0; i < names.count; i++) {
		if (has_suffix(names.items[i], ".jar"))
			strings_add(jars, "%s/%s", path, names.items[i]);
	}
}
