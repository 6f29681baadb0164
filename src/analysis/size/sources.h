/* Which jar or module each class of an archive came from, and which loader defined it. */
#pragma once

#include "analysis/finding.h"
#include "analysis/size/jars.h"
#include "analysis/size/profile.h"
#include "jdk/archive/archive_set.h"

enum { UNREGISTERED_INDEX = -9999 }; /* The path index of a custom loader's class. */

/* Where this build of HotSpot has some fields, in bytes. */
struct source_fields {
	unsigned path_index; /* Klass::_shared_class_path_index; 0 if it was not found. */
	unsigned package; /* InstanceKlass::_package_entry; 0 without an archived module graph. */
	unsigned module;  /* PackageEntry::_module */
	unsigned name;	  /* That of a ModuleEntry. */
};

/* It borrows all that it is given. */
struct source_finder {
	const struct archive_set *archives;
	const struct class_path *class_path;
	const struct sysroot *sysroot;
	const struct jars *jars; /* May be empty. */
	struct profile *profile;
	struct source_fields at;
	uint32_t *of_entries; /* By the index in the class path table: its source, or 0. */
	struct map sources;   /* For "loader path", the index of a source in the profile. */
	struct map places;    /* Likewise for a place in a log. */
	struct map packages;  /* For a package, the name of the JDK's module that has it, or "". */
	/* The jars of the class path and of --jars, from when a place is first asked for. */
	struct jar_index known_jars;
	struct map jars_by_path; /* As given, and as it resolves: a log follows links. */
	struct arena arena;

	bool modules_by_name; /* The module of some class was taken from the name of its package. */
	size_t unplaced;      /* Classes of custom loaders that are in no jar that was named. */
};

/* The census of `archives` has been taken, and the class path of its highest file read. */
void source_finder_init(struct source_finder *finder, const struct archive_set *archives,
			const struct sysroot *sysroot, const struct jars *jars,
			struct profile *profile);
void source_finder_deinit(struct source_finder *finder);

/* The index of the class's entry in the class path table, or a negative number if it has none. */
int path_index_of(const struct source_finder *finder, const struct klass *klass);

/* The source of a class called `name`. It is added to the profile when it is first needed. */
uint32_t source_of(struct source_finder *finder, const struct klass *klass, const char *name);

/* Likewise for a class that the archive lacks, from the place that a log gives for it. */
uint32_t source_at_place(struct source_finder *finder, const char *place);

/* Likewise, if the log gives no place. */
uint32_t source_by_name(struct source_finder *finder, const char *name, bool generated);

/* Whether the class is in a package of the JDK. */
bool source_is_jdk_name(struct source_finder *finder, const char *name);

/*
 * attribution.c. Fills in the finder's profile for the highest archive of its set. Adds what is
 * damaged or cannot be told to `findings`.
 */
MUST_USE struct error *attribute_bytes(struct source_finder *finder, struct findings *findings);
