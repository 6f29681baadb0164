#include "input/sysroot/sysroot.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <linux/openat2.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "base/alloc.h"

/* An image is full of absolute links, which must not lead to this machine's files. */
static int open_in_root(const char *root, const char *path, int flags)
{
	struct open_how how = { .flags = (uint64_t)flags, .resolve = RESOLVE_IN_ROOT };
	int root_fd = open(root, O_PATH | O_DIRECTORY | O_CLOEXEC);

	if (root_fd < 0)
		return -1;
	int fd = (int)syscall(SYS_openat2, root_fd, path, &how, sizeof(how));

	/* Kernels before 5.6 lack the call, and some sandboxes forbid it. */
	if (fd < 0 && (errno == ENOSYS || errno == EPERM || errno == EXDEV))
		fd = openat(root_fd, path[strspn(path, "/")] ? path + strspn(path, "/") : ".",
			    flags);
	close(root_fd);
	return fd;
}

static int open_path(const struct sysroot *sysroot, const char *path, int flags)
{
	bool in_workdir = *path != '/' && sysroot->workdir;
	AUTO_FREE char *full =
		in_workdir ? xformat("%s/%s", sysroot->workdir, path) : xstrdup(path);

	if (sysroot->root && (*path == '/' || in_workdir))
		return open_in_root(sysroot->root, full, flags | O_CLOEXEC);
	return open(full, flags | O_CLOEXEC);
}

char *sysroot_local_path(const struct sysroot *sysroot, const char *path)
{
	bool in_workdir = *path != '/' && sysroot->workdir;
	AUTO_FREE char *full =
		in_workdir ? xformat("%s/%s", sysroot->workdir, path) : xstrdup(path);

	if (sysroot->root && (*path == '/' || in_workdir))
		return xformat("%s%s%s", sysroot->root, *full == '/' ? "" : "/", full);
	return xstrdup(full);
}

char *sysroot_real_path(const struct sysroot *sysroot, const char *path)
{
	int fd = open_path(sysroot, path, O_PATH);

	if (fd < 0)
		return NULL;
	AUTO_FREE char *link = xformat("/proc/self/fd/%d", fd);
	char *real = realpath(link, NULL);

	close(fd);
	return real;
}

struct sysroot_file sysroot_find(const struct sysroot *sysroot, const char *path)
{
	int fd = open_path(sysroot, path, O_PATH);
	struct sysroot_file file = { 0 };
	struct stat status;

	if (fd < 0)
		return file;
	if (!fstat(fd, &status))
		file = (struct sysroot_file){
			.exists = true,
			.is_directory = S_ISDIR(status.st_mode),
			.size = (uint64_t)status.st_size,
			.mtime = (uint64_t)status.st_mtime,
			.device = status.st_dev,
			.inode = status.st_ino,
		};
	close(fd);
	return file;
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

void sysroot_list(const struct sysroot *sysroot, const char *directory, struct strings *names)
{
	int fd = open_path(sysroot, directory, O_RDONLY | O_DIRECTORY);

	if (fd < 0)
		return;
	DIR *stream = allocated(fdopendir(fd));

	for (const struct dirent *entry; (entry = readdir(stream));) {
		if (strcmp(entry->d_name, ".") != 0 && strcmp(entry->d_name, "..") != 0)
			strings_add(names, "%s", entry->d_name);
	}
	closedir(stream);
}

void path_list_split(const char *list, char separator, struct strings *paths)
{
	while (*list) {
		const char *end = strchrnul(list, separator);

		if (end > list)
			strings_add(paths, "%.*s", (int)(end - list), list);
		list = *end ? end + 1 : end;
	}
}

bool sysroot_expand_wildcard(const struct sysroot *sysroot, const char *path, struct strings *paths)
{
	AUTO_STRINGS struct strings names = { 0 };

	if ((strcmp(path, "*") != 0 && !has_suffix(path, "/*")) ||
	    sysroot_find(sysroot, path).exists) {
		strings_add(paths, "%s", path);
		return false;
	}
	AUTO_FREE char *directory = xstrndup(path, strlen(path) - 1);

	sysroot_list(sysroot, *directory ? directory : ".", &names);
	for (size_t i = 0; i < names.count; i++) {
		if (has_suffix(names.items[i], ".jar") || has_suffix(names.items[i], ".JAR"))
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
