/*
 * The address budget: what a starting JVM reserves, in order, and so the least `ulimit -v` under
 * which it starts. Reserved addresses count against that limit whether or not memory backs them.
 * klassplan-budget(7) has the method.
 */
#pragma once

#include "model/ergonomics.h"

/* What is known of the installation and the environment. Unset: the usual. */
struct budget_env {
	struct optional module_image; /* The size of lib/modules. */
	struct optional arena_max;    /* MALLOC_ARENA_MAX. */
};

/* What the reservations of one start depend on. The pointers are borrowed. */
struct budget_input {
	const struct launch *launch;
	const struct settings *settings;
	struct budget_env budget_env;
	uint64_t archive_size; /* With the gap up to the class space; 0 without CDS. */
	uint64_t class_space_size;
	uint64_t klass_slack; /* What aligning those two takes for a moment. */
};

/* How the JVM ends when it is denied a reservation. */
enum reserve_failure {
	RESERVE_FAILURE_LOADER,
	RESERVE_FAILURE_SILENT_CRASH,
	RESERVE_FAILURE_THREAD,
	RESERVE_FAILURE_MALLOC,
	RESERVE_FAILURE_CODE_CACHE,
	RESERVE_FAILURE_HEAP,
	RESERVE_FAILURE_CARD_TABLE,
	RESERVE_FAILURE_OFFSET_ARRAY,
	RESERVE_FAILURE_START_ARRAY,
	RESERVE_FAILURE_PARALLEL_BITMAP,
	RESERVE_FAILURE_PARALLEL_SUMMARY,
	RESERVE_FAILURE_G1_TABLE,
	RESERVE_FAILURE_G1_MARK_STACK,
	RESERVE_FAILURE_SHENANDOAH_BITMAP,
	RESERVE_FAILURE_Z_HEAP,
	RESERVE_FAILURE_Z_TABLE,
	RESERVE_FAILURE_Z_MARK_STACK,
	RESERVE_FAILURE_CLASS_SPACE,
	RESERVE_FAILURE_METASPACE,
	RESERVE_FAILURE_COUNT,
};

enum budget_stage {
	STAGE_BEFORE_KLASS_RANGE,
	STAGE_KLASS_RANGE, /* If it is denied, the JVM may have another attempt left. */
	STAGE_AFTER_KLASS_RANGE,
};

struct budget_item {
	const char *name;
	const char *rule;
	uint64_t size;
	enum reserve_failure reserve_failure;
	uint64_t slack; /* Reserved on top in order to align it, and given back at once. */
	enum budget_stage stage;
	/* Those that start with it, or just before. Each asks for a malloc arena. */
	uint64_t threads;
	uint64_t in_arena; /* So much of it lies in the main thread's arena, if that has one. */
};

enum { MAX_BUDGET_ITEMS = 24 };

/* Holds no memory of its own. */
struct budget {
	struct budget_item items[MAX_BUDGET_ITEMS];
	size_t count;
	uint64_t kept;	/* The sum of the sizes. */
	uint64_t total; /* The most that is ever reserved at once. */
};

/*
 * The floor is the least limit under which the JVM starts with one malloc arena and this heap.
 * `budget` gets the items under that limit, which add up to it.
 */
void budget_floor(const struct budget_input *input, struct budget *budget);

/*
 * The floor, if a flag sizes the heap. A default heap shrinks with the limit, and then this is the
 * least limit under which the JVM starts with the heap that it chooses there.
 */
uint64_t budget_least_limit(const struct budget_input *input);

/*
 * The least limit from which on the JVM always starts, with the malloc arenas that it has. Below it
 * glibc does without the arenas that it cannot get, so most limits down to the floor also do.
 */
uint64_t budget_needed_limit(const struct budget_input *input);

/* The first reservation that a limit denies. */
struct shortfall {
	struct budget_item item; /* Its name is NULL if there is none. */
	uint64_t reserved;	 /* What the items before it hold, and the arenas. */
	uint64_t arenas;	 /* The bytes of all malloc arenas but the first. */
};

struct shortfall budget_shortfall(const struct budget_input *input, uint64_t limit);

/* What is left of `limit` at the peak of a start with one arena; unset if that does not fit. */
struct optional budget_spare(const struct budget_input *input, uint64_t limit);

/* What the JVM prints when `item` is denied; NULL if nothing. The caller frees it. */
char *reserve_failure_text(const struct budget_input *input, const struct budget_item *item);

/* The same for the heap, which can also fail for want of a place. */
char *heap_failure_text(const struct target *target, uint64_t size);

enum { APPLICATION_THREADS = 32 };

/* What a JVM adds to its floor once it runs an application. */
struct growth {
	uint64_t arena_count; /* Beyond the first. */
	uint64_t arenas;
	uint64_t jvm_threads;	      /* The stacks of workers that start on demand. */
	uint64_t thread_stack;	      /* Of one Java thread. */
	uint64_t application_threads; /* APPLICATION_THREADS of those. */
	uint64_t native;	      /* An allowance for the C heap and metaspace. */
	uint64_t total;
};

struct growth budget_growth(const struct budget_input *input);

/* The least limit that leaves room for all of that. */
uint64_t budget_floor_with_growth(const struct budget_input *input);

/* ReservedCodeCacheSize after ergonomics. */
uint64_t budget_code_cache_size(const struct launch *launch);

/* The default of ParallelGCThreads. */
uint64_t budget_usual_workers(uint64_t cores);

/* How many of C1 and C2 run. */
unsigned budget_compiler_kinds(const struct launch *launch);

/* Whether the floor was compared with real JVMs of this kind under a limit. */
bool budget_is_measured(const struct target *target);

/* How much class space an average class takes. */
uint64_t budget_bytes_per_class(const struct settings *settings);
