/*
 * The profile of an archive: for each owner, how many bytes it has of each kind in each region.
 * Every byte of the file is in one such cell. All tables are sums over the cells, and a saved
 * report holds them all, so that it can stand in for its archive under any key.
 */
#pragma once

#include "base/arena.h"
#include "io/file.h"

/* Where classes came from: a jar, a directory or a module. What is no class has one of its own. */
struct source {
	char *name;	  /* "guava-33.jar", "java.base", "[shared]" */
	const char *path; /* As the JVM was told it, or "jrt:/java.base"; NULL if there is none. */
	const char *loader; /* "boot", "platform", "app", "custom"; NULL for what is no class. */
};

struct column {
	const char *region, *kind;
};

struct cell {
	uint32_t column;
	uint64_t bytes;
};

/* A class with its lambdas and arrays, or something that no one class owns. */
struct owner {
	char *name; /* Not unique: two loaders may each have a class of that name. */
	uint32_t source;
	uint32_t classes; /* Its InstanceKlasses, so lambdas count and arrays do not. */
	struct cell *cells;
	size_t cell_count;
};

/* A zeroed one is empty. */
struct profile {
	uint64_t file_size;
	const char *target; /* "JDK 25.0.2 on linux-x86_64" */
	const char *kind;   /* As archive_kind_name() gives it. */
	struct source *sources;
	struct column *columns;
	struct owner *owners;
	size_t source_count, column_count, owner_count;
	struct arena arena; /* Holds every text. */
};

/* The first owners of a profile that is made from an archive. Each has the source of its index. */
enum {
	OWNER_NONE,   /* Metadata that no class refers to. */
	OWNER_SHARED, /* Metadata that several do. */
	OWNER_TABLES,
	OWNER_PADDING,
	OWNER_HEADER,
	OWNER_BITMAPS,
	OWNER_HEAP,
	OWNER_CODE,
	FIRST_CLASS_OWNER,
};

/* Starts with those owners. */
void profile_init(struct profile *profile, uint64_t file_size, const char *target,
		  const char *kind);
void profile_deinit(struct profile *profile);

/* Each copies its texts, and returns the index of what it added. */
uint32_t profile_add_source(struct profile *profile, const char *name, const char *path,
			    const char *loader);
uint32_t profile_add_column(struct profile *profile, const char *region, const char *kind);
uint32_t profile_add_owner(struct profile *profile, const char *name, uint32_t source);

void profile_add_bytes(struct profile *profile, uint32_t owner, uint32_t column, uint64_t bytes);

static inline bool owner_is_class(const struct profile *profile, const struct owner *owner)
{
	return profile->sources[owner->source].loader;
}

/* An owner's cells as a saved report has them: "0:632 3:880". The caller frees the text. */
char *owner_cells_text(const struct owner *owner);

/*
 * saved_report.c. Reads the profile of a report of `size --format json`. Of several reports in the
 * file, as an image of several platforms gives, it takes the one for `cpu`. `profile` stays empty
 * if the file has no JSON at all. Call profile_deinit() even if this fails.
 */
MUST_USE struct error *saved_report_load(struct file *file, const char *cpu,
					 struct profile *profile);
