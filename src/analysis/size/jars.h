/* The classes in the jars of an archive's class path, and in others, as one release sees them. */
#pragma once

#include "analysis/size/jar_names.h"
#include "base/arena.h"
#include "base/map.h"
#include "io/sysroot/sysroot.h"
#include "jdk/archive/class_path.h"

struct jar_class {
	char *name;	  /* "a.B$C" */
	uint16_t release; /* The N of META-INF/versions/N, or 0. */
	const struct listed_jar *jar;

	/* These are read only with `reads_classes`. */
	uint16_t major; /* 0 if the entry is no class file. */
	size_t supertype_count;
	const char **supertypes; /* The superclass first. */
};

/* A jar, or a folder of classes. */
struct listed_jar {
	const char *path; /* A nested one is "app.jar!/BOOT-INF/lib/a.jar". */
	int path_index;	  /* In the archive's class path table; 0 if it is not there. */
	bool custom;	  /* It was named as one that custom loaders read. */
	bool nested;	  /* Within another jar, where the built-in loaders do not look. */
	bool is_folder, is_signed;
	bool changed;		   /* Its size is not the one that the archive recorded. */
	struct error *error;	   /* It could not be read, and then has no classes. */
	struct jar_class *classes; /* By name. */
	size_t count;
};

/* Where jars are looked for. It borrows. */
struct jar_search {
	const struct sysroot *sysroot;
	/* Two lists of jars. One that has the file name of a recorded jar stands in for that. */
	const struct strings *custom; /* Those of custom loaders. */
	const struct strings *launch; /* The class path of a run. */
	bool reads_classes;	      /* Else only their names are listed. */
};

/* A zeroed one is empty. */
struct jars {
	struct listed_jar *items; /* Those of the archive's class path come first. */
	size_t count;
	struct map classes;	   /* For each name, the jar_class of the first jar that has it. */
	struct map custom_classes; /* Likewise, among the `custom` jars. */
	struct arena arena;
};

void jars_init(struct jars *jars, const struct class_path *recorded, int feature,
	       const struct jar_search *search);
void jars_deinit(struct jars *jars);

/* The first `custom` jar that has this class, or NULL. */
const struct listed_jar *jars_find_custom(const struct jars *jars, const char *class_name);

/* Appends the jars and folders of classes that --jars names, as in "a.jar:lib". */
MUST_USE struct error *jars_expand(const struct sysroot *sysroot, const char *list,
				   struct strings *paths);
