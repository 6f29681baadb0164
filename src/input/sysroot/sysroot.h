/* The files of the machine on which a JVM is to run, as that JVM would name and find them. */
#pragma once

#include "base/strings.h"

struct sysroot {
	const char *root;    /* Where its / is; NULL if it is ours. */
	const char *workdir; /* Its working directory, as it names it; NULL if it is ours. */
};

struct sysroot_file {
	bool exists, is_directory;
	uint64_t size;
	uint64_t mtime; /* In seconds since 1970. */
	uint64_t device, inode;
};

/* Follows links without leaving the root. What cannot be reached does not exist. */
struct sysroot_file sysroot_find(const struct sysroot *sysroot, const char *path);

/* The name under which we reach what the JVM calls `path`. The caller frees it. */
char *sysroot_local_path(const struct sysroot *sysroot, const char *path);

/* The same with every link resolved, or NULL if nothing is there. The caller frees it. */
char *sysroot_real_path(const struct sysroot *sysroot, const char *path);

/* A text that all paths to one file share; a missing file goes by name. The caller frees it. */
char *sysroot_identity(const struct sysroot *sysroot, const char *path);
bool sysroot_same_file(const struct sysroot *sysroot, const char *one, const char *other);

/* Appends the names in a directory, in the file system's order. */
void sysroot_list(const struct sysroot *sysroot, const char *directory, struct strings *names);

/* Appends the elements of "a:b", but for empty ones. */
void path_list_split(const char *list, char separator, struct strings *paths);

/* Appends `path`, or if it is a wildcard the jars that the launcher finds, and says if it was. */
bool sysroot_expand_wildcard(const struct sysroot *sysroot, const char *path,
			     struct strings *paths);

/* Appends the jar that an element of a module path is, or those that it holds. */
void sysroot_expand_modules(const struct sysroot *sysroot, const char *path, struct strings *jars);
