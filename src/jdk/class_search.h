/* Finds a class among jars and folders, as URLClassPath does. Jars are opened only as needed. */
#pragma once

#include "base/arena.h"
#include "base/map.h"
#include "io/sysroot/sysroot.h"
#include "jdk/class_file.h"
#include "jdk/jar.h"

/* A jar or a folder of classes. It cannot be moved. */
struct class_source {
	struct location *location;
	struct sysroot_file found;
	struct file file;
	struct jar *jar; /* NULL for a folder. */
	char *manifest;	 /* Likewise; empty if the jar has none. */
	int release;	 /* Of the JVM, for a multi-release jar. */
};

#define AUTO_CLASS_SOURCE CLEANUP(class_source_close)

/* Fails if there is nothing that the JVM could read. Call class_source_close() even then. */
MUST_USE struct error *class_source_open(struct class_source *source, const struct sysroot *sysroot,
					 const char *path, int release);
void class_source_close(struct class_source *source);

/*
 * Reads a file such as "a/B.class" into an empty `class`, whose `own_bytes` stay NULL if the source
 * lacks it. `label` is for messages on its contents.
 */
MUST_USE struct error *class_source_load(struct class_source *source, const char *file,
					 const char *label, struct class_file *class);

struct class_search {
	const struct sysroot *sysroot;
	int release;
	struct search_entry *first, **end; /* In the JVM's order. */
	struct map known;
	struct arena arena;

	/* The first of each among the entries that were passed over. They live in `arena`. */
	const char *missing, *denied, *hidden; /* Paths. A volume of a pod covers the last. */
	const char *damage;		       /* A message on a file that is no readable jar. */
};

struct search_entry {
	const char *path;
	bool follows_manifest; /* Until its Class-Path has been added behind it. */
	struct search_entry *next;
};

#define AUTO_CLASS_SEARCH CLEANUP(class_search_deinit)

/* The search cannot be moved. */
void class_search_init(struct class_search *search, const struct sysroot *sysroot, int release);
void class_search_deinit(struct class_search *search);

/* Only the class path `follows_manifest`; the boot class path and modules do not. */
void class_search_add(struct class_search *search, const char *path, bool follows_manifest);

/* Adds at once all that the manifests name, which a search does only as far as it gets. */
void class_search_complete(struct class_search *search);

struct found_class {
	const char *path; /* Of the entry; NULL if none has the class. Borrowed from the search. */
	unsigned bad_manifest_line; /* manifest_bad_line() of its jar. */
};

/*
 * Reads a class, whose `name` has dots or slashes, into an empty `class`. Fails if it is there but
 * cannot be read.
 */
MUST_USE struct error *class_search_find(struct class_search *search, const char *name,
					 struct found_class *found, struct class_file *class);

/* "a/B.class" for "a.B". The caller frees it. */
char *class_file_name(const char *name);
