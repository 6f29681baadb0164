#include "io/sysroot/stat_cache.h"

#include <fcntl.h>
#include <string.h>
#include <unistd.h>

#include "base/alloc.h"
#include "base/error.h"

enum { MOST_BYTES = 16 << 20 }; /* A script can ask about any number of paths. */

struct answer {
	int error;
	struct stat status;
};

/* Without `status` the call is access(), and `flags` are its mode. */
static int ask(struct stat_cache *cache, const char *path, int flags, struct stat *status)
{
	AUTO_FREE char *key = xformat("%s %d %s", status ? "stat" : "access", flags, path);
	const struct answer *known = cache ? map_find(&cache->answers, key) : NULL;
	struct answer answer = { 0 };

	if (known)
		answer = *known;
	else if (status ? fstatat(AT_FDCWD, path, &answer.status, flags) : access(path, flags))
		answer.error = errno_unless_host_failed(path);
	if (cache && !known && cache->arena.used < MOST_BYTES)
		map_add(&cache->answers, arena_text(&cache->arena, key),
			arena_copy(&cache->arena, &answer, sizeof(answer)));
	if (status)
		*status = answer.status;
	return answer.error;
}

int stat_cache_stat(struct stat_cache *cache, const char *path, int flags, struct stat *status)
{
	return ask(cache, path, flags, status);
}

int stat_cache_access(struct stat_cache *cache, const char *path, int wanted)
{
	return ask(cache, path, wanted, NULL);
}

void stat_cache_deinit(struct stat_cache *cache)
{
	map_deinit(&cache->answers);
	arena_deinit(&cache->arena);
}
