/* One archive's recorded paths against the files of one run. For this folder only. */
#pragma once

#include "analysis/check/context.h"

struct match {
	struct check_context *context;
	struct checked_archive *checked;
	const struct class_path *recorded;
	const struct path_traits *rules;
	struct sysroot sysroot;
	bool blind; /* The files are on another machine, so only names can be compared. */
	struct strings absent;	   /* The paths that were recorded as absent, sorted. */
	enum finding_id objection; /* What a difference comes to. */
	size_t files_differing;
	struct strings boot, app; /* The run's. */
	size_t old_prefix;	  /* If the jars have moved, this many bytes of each path */
	char *new_prefix;	  /* give way to these. */
};

/* False, with the check skipped, if the paths were not read. Call match_deinit() either way. */
bool match_init(struct match *match, struct check_context *context,
		struct checked_archive *checked);
void match_deinit(struct match *match);

#define match_add_finding(match, ...) \
	check_add_finding((match)->context, (match)->checked, (match)->objection, __VA_ARGS__)

/* Holds what is at `path` against an entry. After some files, differences are only counted. */
void match_file(struct match *match, const struct path_entry *entry, const char *path);

/* Reports that count. */
void match_finish_files(struct match *match);

/* Appends what the dump's command line had in a group, up to entry `last`. */
void match_list_named(const struct match *match, enum path_group group, size_t last,
		      struct strings *paths);

size_t count_path_group(const struct class_path *recorded, enum path_group group);