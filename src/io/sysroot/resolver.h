/*
 * The one path resolver. It follows a path name by name, as Linux's link_path_walk() would for the
 * target's process, and asks a table of operations what each name is. Links, volumes, permissions
 * and Windows spelling are handled here alone. Only io/sysroot includes this header.
 */
#pragma once

#include <sys/stat.h>

#include "base/buffer.h"
#include "io/sysroot/sysroot.h"

/* One name of a resolved path. */
struct entry {
	const struct file_system *file_system; /* The operations for this file. */
	struct stat status;
	struct node *node;	     /* NULL for a file that this host's kernel holds. */
	struct node *overlay;	     /* The node of the same path in `sysroot->mounts`, or NULL. */
	const struct volume *volume; /* The innermost volume that holds the file, or NULL. */
	size_t path_length;	     /* Of `lookup.local`, up to this name. */
};

enum lookup_flags {
	LOOKUP_NO_FOLLOW = 1,	/* A link that ends the path is the result, as for lstat(). */
	LOOKUP_DIRECTORIES = 2, /* A missing name counts as a directory, as for mkdir -p. */
};

struct lookup {
	const struct sysroot *sysroot;
	unsigned flags;
	int error;	     /* An errno, or 0. EREMOTE: the path leads into an unknown volume. */
	struct buffer local; /* The root's directory, and then the path without links. */
	size_t root_length;
	struct entry *entries; /* From the root down to the file, or to where the lookup failed. */
	size_t depth;
	/*
	 * After a failure in an image, the node to blame: a closed directory, a link that leads
	 * nowhere, or the file that a layer removed. NULL if no layer ever had the name.
	 */
	const struct node *obstacle;
};

/* A kind of root. Each operation is about the last entry of the lookup. */
struct file_system {
	/* lstat() of `name` in the entry before. Fills the last entry, or returns an errno. */
	int (*look)(struct lookup *lookup, const char *name);
	/* The caller frees the target. NULL, with errno set, if the link cannot be read. */
	char *(*read_link)(const struct lookup *lookup);
	void (*list)(const struct lookup *lookup, struct strings *names);
	/* Of a readable file. `name` is for messages. */
	struct error *(*open)(const struct lookup *lookup, const char *name, int *fd);
};

/* This host or a directory of it; and what a container runtime lays over any root. */
extern const struct file_system host_files, mounted_files;

const struct file_system *file_system_of(const struct sysroot *sysroot);

#define AUTO_LOOKUP CLEANUP(lookup_deinit)

/* `flags` are enum lookup_flags. */
struct lookup lookup_path(const struct sysroot *sysroot, const char *path, unsigned flags);
void lookup_deinit(struct lookup *lookup);

static inline struct entry *lookup_entry(const struct lookup *lookup)
{
	return &lookup->entries[lookup->depth - 1];
}

/* What this host's kernel calls the file. */
static inline const char *lookup_local_path(const struct lookup *lookup)
{
	return lookup->local.length ? lookup->local.bytes : "/";
}

/* The path without links, as the target names it. */
static inline const char *lookup_real_path(const struct lookup *lookup)
{
	return lookup->local.length > lookup->root_length
		       ? lookup->local.bytes + lookup->root_length
		       : "/";
}

/* As access() for the target's user: 0 or an errno. */
int lookup_access(const struct lookup *lookup, int wanted);

/* The names in a directory, with its mount points. */
void lookup_list(const struct lookup *lookup, struct strings *names);

/* Whether `path` starts from the root. Without a working directory, a relative path is ours. */
bool lookup_is_rooted(const struct sysroot *sysroot, const char *path);
