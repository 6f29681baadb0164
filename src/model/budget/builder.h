/* What the files behind budget.h share. */
#pragma once

#include "model/budget/budget.h"

static inline const struct budget_traits *budget_traits(const struct target *target)
{
	return &target_traits(target)->budget;
}

enum { VM_THREADS = 2 }; /* The VM thread and the one for periodic tasks. */

/* Stack sizes, and the most threads of each kind that the JVM runs. */
struct threads {
	uint64_t java_stack, vm_stack, compiler_stack;
	uint64_t workers, concurrent_workers; /* The collector's. */
	uint64_t compilers;
	uint64_t first_collectors, first_compilers; /* Those that start with the JVM. */
	uint64_t collectors;			    /* Workers and control threads together. */
};

struct threads budget_threads(const struct budget_input *input);

/* glibc's malloc arenas beyond the first: the size of one, and how many there can be. */
uint64_t arena_size(const struct budget_input *input);
uint64_t arena_limit(const struct budget_input *input);

/* budget_code_cache_size(), and the padding that the JVM may add to its own default. */
uint64_t budget_code_cache_reservation(const struct launch *launch);

/* Collects the items of a budget. */
struct budget_builder {
	const struct budget_input *input;
	const struct budget_traits *traits;
	struct threads threads;
	uint64_t limit; /* ZGC cuts its reservations to fit. */
	struct budget *budget;
	enum budget_stage stage; /* Of the items that are added next. */
};

/* Appends an item, unless it is empty. */
void budget_add(struct budget_builder *builder, const char *name, const char *rule, uint64_t size,
		enum reserve_failure failure);

/* The same for one that is aligned by reserving `slack` more for a moment. */
void budget_add_aligned(struct budget_builder *builder, const char *name, const char *rule,
			uint64_t size, enum reserve_failure failure, uint64_t slack);

/* These threads start with the item that was added last. */
void budget_start_threads(struct budget_builder *builder, uint64_t count);

/* The heap and the collector's structures, up to the Klass reservation, and those after it. */
void budget_add_collector(struct budget_builder *builder);
void budget_add_late_collector(struct budget_builder *builder);

/* The limit below which the collector gives up although its heap would fit; mostly 0. */
uint64_t budget_collector_least_limit(const struct budget_input *input);
