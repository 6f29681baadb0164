/* What this host's kernel has said about paths, so that each fact about a file is asked once. */
#pragma once

#include <sys/stat.h>

#include "base/arena.h"
#include "base/map.h"

/* A zeroed one is empty. It serves only one thread. */
struct stat_cache {
	struct arena arena;
	struct map answers;
};

/* fstatat() and access(): 0 or an errno. With a NULL cache, the kernel is asked each time. */
int stat_cache_stat(struct stat_cache *cache, const char *path, int flags, struct stat *status);
int stat_cache_access(struct stat_cache *cache, const char *path, int wanted);

/* Leaves the cache empty, as is needed after a program has run that may have changed files. */
void stat_cache_deinit(struct stat_cache *cache);
