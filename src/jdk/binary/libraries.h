/* Whether the dynamic loader of a root or an image can load a program and its libraries. */
#pragma once

#include "base/arena.h"
#include "base/map.h"
#include "io/input_cache.h"

struct libraries {
	const struct sysroot *sysroot;
	const char *library_path;  /* $LD_LIBRARY_PATH, or NULL. */
	struct input_cache *cache; /* May be NULL. */

	/* What libraries_load() could not get past. All live in `arena`. */
	const char *fault; /* A clause: "libz.so.1, which libjli.so needs, is not found". */
	const char *path;  /* The file that it is about, or where the loader looked first. */
	bool is_hidden;	   /* A volume covers that, so the fault is not certain. */

	const char *loader;
	struct strings folders;		/* Where the loader looks without being told. */
	struct strings program_folders; /* Those that the program names serve its libraries too. */
	struct strings cached;		/* The paths in its cache. */
	struct map loaded;		/* By file name. */
	struct arena arena;
};

/*
 * Loads the program, or after it a library, with all that it needs. False if that fails, or if the
 * program is no dynamically linked ELF file; `fault` is then NULL.
 */
bool libraries_load(struct libraries *libraries, const char *path);
void libraries_deinit(struct libraries *libraries);
