/* Independent jobs, spread over threads. */
#pragma once

#include <pthread.h>

#include "base/util.h"

/* `worker` is below the count of threads, and no two jobs have the same one at the same time. */
typedef void parallel_job(void *context, size_t index, unsigned worker);

/*
 * Runs job 0 to `count` - 1 and waits for them all. The caller is one of the `threads`. Each takes
 * the next job when it is free, so a thread that is slow, or cannot be created, holds nothing up.
 */
void parallel_run(unsigned threads, size_t count, parallel_job *job, void *context);

/* One job that runs while its caller goes on. A zeroed one has ended. */
struct background {
	pthread_t thread;
	bool running;
};

/* If no thread can be created, the job is done before this returns. */
void background_start(struct background *background, void *job(void *), void *context);
void background_wait(struct background *background);

/* How many cores this process may run on. */
unsigned parallel_cores(void);
