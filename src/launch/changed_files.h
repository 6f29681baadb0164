/* What the scripts and programs of a launch may do to the target's files before `java` starts. */
#pragma once

#include "base/map.h"
#include "base/word.h"
#include "io/sysroot/sysroot.h"

enum file_use {
	FILE_NAMED = 1 << 0,	 /* A program that is not known has it among its arguments. */
	FILE_CHANGED = 1 << 1,	 /* Written, moved or removed, with all that is below it. */
	FILE_MADE = 1 << 2,	 /* By mkdir. */
	FILE_PERMITTED = 1 << 3, /* By chmod or chown. */
	FILE_FILLED = 1 << 4, /* A folder that gets files whose names are not known, as by unzip. */
};

struct launch_file {
	const char *path; /* Absolute, and without links as far as it exists. */
	enum file_use use;
	const struct place *doubt; /* "a file that curl may change", and where. */
	size_t number;
	struct launch_file *same_path;
};

/* A zeroed one is empty. */
struct launch_files {
	struct map by_path;
	const char **paths;
	size_t count;
	size_t known_count; /* Files that were added later, after java started, do not count. */
};

void launch_files_deinit(struct launch_files *files);
void launch_files_add(struct launch_files *files, struct arena *arena,
		      const struct sysroot *sysroot, const char *path, enum file_use use,
		      const struct place *doubt);

/* One of `uses` of that path, or one of `uses_above` of a folder that it is in; else NULL. */
const struct launch_file *launch_files_find(const struct launch_files *files,
					    const struct sysroot *sysroot, const char *path,
					    unsigned uses, unsigned uses_above);

/* Appends the names in `directory` that were used, and that the sysroot lacks. */
void launch_files_list(const struct launch_files *files, const struct sysroot *sysroot,
		       const char *directory, struct strings *names);

/* Why one of the files in a list such as a class path may not be as the sysroot has it; or NULL. */
const struct place *launch_files_doubt(const struct launch_files *files,
				       const struct sysroot *sysroot, const char *paths);
