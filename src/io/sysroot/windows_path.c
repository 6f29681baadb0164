#include "io/sysroot/windows_path.h"

#include <ctype.h>

#include "base/alloc.h"

/* \\?\ only lifts the limit on the length of a path. */
static const char *without_long_prefix(const char *path)
{
	return after_prefix(path, "\\\\?\\") ?: path;
}

char windows_path_drive(const char *path)
{
	path = without_long_prefix(path);
	return isalpha((unsigned char)*path) && path[1] == ':' ? (char)toupper(*path) : '\0';
}

char *windows_path_to_posix(const char *path)
{
	char *posix = xstrdup(without_long_prefix(path) + (windows_path_drive(path) ? 2 : 0));

	for (char *at = posix; (at = strchr(at, '\\'));)
		*at = '/';
	return posix;
}

/* `path` ends with `name`, which another of the same length may replace. */
static void match_name(const struct sysroot *posix, const char *path, char *name)
{
	AUTO_STRINGS struct strings names = { 0 };

	if (sysroot_find(posix, path).exists)
		return;
	AUTO_FREE char *directory = xstrndup(path, (size_t)(name - path));

	sysroot_list(posix, *directory ? directory : ".", &names);
	for (size_t i = 0; i < names.count; i++) {
		if (!strcasecmp(names.items[i], name))
			memcpy(name, names.items[i], strlen(name));
	}
}

char *windows_path_resolve(const struct sysroot *sysroot, const char *path)
{
	bool relative = sysroot->workdir && !sysroot_is_absolute(sysroot, path);
	AUTO_FREE char *full = relative ? xformat("%s/%s", sysroot->workdir, path) : xstrdup(path);
	AUTO_FREE char *given = windows_path_to_posix(full);
	struct sysroot posix = *sysroot;
	char *matched = xcalloc(1, strlen(given) + 2), *end = matched;
	size_t names = 0; /* That ".." can cancel. */

	posix.windows = false;
	posix.workdir = relative && posix.root ? "/" : NULL; /* It is in `given` already. */
	if (*given == '/')
		*end++ = '/';
	for (char *rest = given, *name; (name = strsep(&rest, "/"));) {
		bool up = !strcmp(name, "..");

		if (!*name || !strcmp(name, "."))
			continue;
		if (up && names) {
			names--;
			for (*--end = '\0'; end > matched && end[-1] != '/';)
				*--end = '\0';
			continue;
		}
		char *added = end;

		end = stpcpy(added, name);
		match_name(&posix, matched, added);
		*end++ = '/';
		names += !up;
	}
	if (end > matched + 1)
		end[-1] = '\0';
	else if (end == matched && *given)
		*end = '.';
	return matched;
}

static int compare_in_upper_case(const void *one, const void *other)
{
	const unsigned char *a = *(unsigned char *const *)one, *b = *(unsigned char *const *)other;

	while (*a && toupper(*a) == toupper(*b))
		a++, b++;
	return toupper(*a) - toupper(*b);
}

void windows_path_sort(struct strings *names)
{
	SORT(names->items, names->count, compare_in_upper_case);
}
