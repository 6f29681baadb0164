/* How long work tells whoever waits for it how far it has come, and how long it took. */
#pragma once

#include <time.h>

#include "base/util.h"

struct progress {
	/* `task` says what is being done: "verifying". `done` and `total` share any one unit. */
	void (*update)(struct progress *progress, const char *task, uint64_t done, uint64_t total);
};

/* `progress` may be NULL. Call it from one thread only, and at most every millisecond or so. */
static inline void progress_update(struct progress *progress, const char *task, uint64_t done,
				   uint64_t total)
{
	if (progress)
		progress->update(progress, task, done, total);
}

/* By a monotonic clock. */
static inline double seconds_now(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}
