/*
 * The files of the machine on which a JVM is to run, as that JVM would name and find them. No other
 * code joins a root to a path: it asks for a location, and opens that.
 */
#pragma once

#include "base/strings.h"
#include "io/file.h"

/* Borrows all that it points to. A zeroed one is this machine. */
struct sysroot {
	const char *root;	 /* Where the target's / is; NULL for this host's. */
	const char *workdir;	 /* As the target names it; NULL for klassplan's own. */
	bool windows;		 /* Its paths are written as on Windows. */
	struct layers *image;	 /* If its files are those of an image; `root` is then "". */
	const struct user *user; /* Whose rights count in an image or a volume; NULL for root. */
	const struct mounts *mounts; /* What a runtime lays over the files; NULL for nothing. */
	const char *machine;	     /* What `uname -m` says there; NULL if that is not known. */
	struct stat_cache *stats;    /* For the files that this host holds; may be NULL. */
};

extern const struct sysroot sysroot_host;

struct sysroot_file {
	bool exists, is_directory, is_regular, is_program;
	bool seen_as_elf; /* To open a program of an image for this would take a second pass. */
	/*
	 * An errno: why it cannot be reached or read; 0 if it is plainly missing. With EREMOTE it
	 * is in a volume of which nothing is known.
	 */
	int obstacle;
	const struct volume *volume; /* The one that the path leads into, or NULL. */
	uint64_t size;
	uint64_t mtime;	      /* In seconds since 1970. */
	uint32_t mtime_ticks; /* And in steps of 100 ns, which only a JVM on Windows sees. */
	uint64_t device, inode;
};

/* A path with the sysroot that gives it its meaning. Nothing need be there. Freed with free(). */
struct location {
	struct sysroot sysroot;
	const char *name; /* For messages and reports: "image/app/app.jsa". */
	char path[];	  /* As the JVM names it: "/app/app.jsa". */
};

bool sysroot_is_absolute(const struct sysroot *sysroot, const char *path);

/* `path` from the working directory, if that is set, with slashes. The caller frees the result. */
char *sysroot_join_workdir(const struct sysroot *sysroot, const char *path);

/* Follows links, and none leads out of the root. */
struct sysroot_file sysroot_find(const struct sysroot *sysroot, const char *path);

/*
 * 0, or the errno that access() gives the target's user; EREMOTE if that is not known. In the
 * directory of --root the user is not known, so only a read-only mount forbids writing.
 */
int sysroot_access(const struct sysroot *sysroot, const char *path, int access);

/* Likewise for open() with O_WRONLY and O_CREAT. */
int sysroot_may_write(const struct sysroot *sysroot, const char *path);

/* readlink() and realpath(), or NULL where those fail. The caller frees the result. */
char *sysroot_read_link(const struct sysroot *sysroot, const char *path);
char *sysroot_real_path(const struct sysroot *sysroot, const char *path);

/* Appends the names in a directory, in the file system's order. */
void sysroot_list(const struct sysroot *sysroot, const char *directory, struct strings *names);

/* Whether the JVM gets a listing in that same order. A node unpacks an image in its own. */
static inline bool sysroot_knows_order(const struct sysroot *sysroot)
{
	return !sysroot->root;
}

/* Appends the paths of all the files of that name. Only an image can tell. */
void sysroot_search(const struct sysroot *sysroot, const char *name, struct strings *paths);

/* Which layer of an image is the reason that a path is as it is. */
struct sysroot_change {
	unsigned layer; /* From 1. 0 if there is no image, or no layer ever had the file. */
	const char *digest, *step; /* Borrowed. `step` is from the history, and may be NULL. */
	bool removed;
	bool hides_link;     /* The layer put a directory in the place of a link. */
	unsigned implied_by; /* A later layer that wrote below this directory, but lacks it. */
	/* The file; or the directory or link that stands in the way. The caller frees both. */
	char *path;
	char *permissions; /* "mode 0600 and owner 0:0" */
};

struct sysroot_change sysroot_last_change(const struct sysroot *sysroot, const char *path);
void sysroot_change_deinit(struct sysroot_change *change);

/* For a path that the JVM is given, or that an archive or a core records. */
struct location *sysroot_locate(const struct sysroot *sysroot, const char *path);

/*
 * For a path that klassplan is given, which names a file of this host. Once the path leads into the
 * root, no link leads out. With an image it names the image's file, unless only this host has one.
 */
struct location *sysroot_locate_operand(const struct sysroot *sysroot, const char *path);

struct location *location_copy(const struct location *location);
struct location *location_join(const struct location *directory, const char *relative);
struct location *location_parent(const struct location *location);

/* The same file by a path without links, or NULL if nothing is there. */
struct location *location_resolve(const struct location *location);

struct sysroot_file location_find(const struct location *location);
bool location_same_file(const struct location *one, const struct location *other);

/* As file_open_stream() and file_open(). The file borrows the location's name. */
MUST_USE struct error *location_open_stream(const struct location *location, int *fd);
MUST_USE struct error *location_open(const struct location *location, struct file *file);
