#include "base/parallel.h"

#include <sched.h>
#include <stdatomic.h>

#include "base/alloc.h"

struct queue {
	parallel_job *job;
	void *context;
	size_t count;
	atomic_size_t next;
};

struct worker {
	struct queue *queue;
	unsigned number;
	pthread_t thread;
};

static void *work(void *argument)
{
	const struct worker *worker = argument;
	struct queue *queue = worker->queue;
	size_t index;

	while ((index = atomic_fetch_add_explicit(&queue->next, 1, memory_order_relaxed)) <
	       queue->count)
		queue->job(queue->context, index, worker->number);
	return NULL;
}

void parallel_run(unsigned threads, size_t count, parallel_job *job, void *context)
{
	struct queue queue = { job, context, count };
	AUTO_FREE struct worker *workers = xcalloc(threads, sizeof(*workers));
	unsigned running = 1;

	for (; running < threads && running < count; running++) {
		workers[running] = (struct worker){ &queue, running };
		if (pthread_create(&workers[running].thread, NULL, work, &workers[running]))
			break;
	}
	workers[0].queue = &queue;
	work(&workers[0]);
	while (--running)
		pthread_join(workers[running].thread, NULL);
}

void background_start(struct background *background, void *job(void *), void *context)
{
	background->running = !pthread_create(&background->thread, NULL, job, context);
	if (!background->running)
		job(context);
}

void background_wait(struct background *background)
{
	if (background->running)
		pthread_join(background->thread, NULL);
	background->running = false;
}

unsigned parallel_cores(void)
{
	cpu_set_t usable;

	/* The call fails on a machine with more cores than the set holds. */
	return sched_getaffinity(0, sizeof(usable), &usable) ? CPU_SETSIZE
							     : (unsigned)CPU_COUNT(&usable);
}
