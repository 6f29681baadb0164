/* The jars and folders that a dump records, and which of them give it classes. */
#pragma once

#include "analysis/check/context.h"
#include "jdk/class_search.h"

struct dump_source {
	const char *path;
	enum path_group group;
	bool is_folder, is_empty;
	bool has_classes; /* Some that no source before it has, so that the run may load them. */
	bool is_used;	  /* One of those is the main class, or is in the class list. */
	bool is_signed, nests_jars;
};

/* It cannot be moved. */
struct dump_sources {
	struct dump_source *items; /* In the JVM's order: boot, class path, modules. */
	size_t count;
	struct map wanted; /* Files such as "a/B.class" that the dump is sure to load. */
	struct map seen;
	size_t folder_entries; /* How many were looked at, for the limit. */
	struct arena arena;
};

/* `listed` are the classes of a class list. A run that has a program loads its main class. */
void dump_sources_init(struct dump_sources *sources, const struct scenario *scenario,
		       const struct strings *listed);
void dump_sources_deinit(struct dump_sources *sources);
