/* Threads and compilers: their stacks, the code cache, and the malloc arenas that they bring. */
#include <string.h>

#include "model/budget/builder.h"
#include "model/evidence.h"

enum {
	TIERED_CODE_FACTOR = 5,
	FULL_OPTIMIZATION = 4,
	FULLY_USED_CORES = 8,
};

#define CLIENT_CODE_CACHE MIB(32)
#define NATIVE_ALLOWANCE MIB(64)

bool budget_is_measured(const struct target *target)
{
	return target_defaults(target)->measured && target->variant == &variant_server &&
	       target->system == &system_linux && target_evidence(target, 0) == EVIDENCE_MEASURED;
}

/*
 * CompilerConfig::set_client_emulation_mode_flags() applies: the JVM is the client VM or acts as
 * one, and no flag chooses its compilers.
 */
static bool acts_as_client(const struct flags *flags)
{
	return flag_on(flags, FLAG_NEVER_SERVER) && !flags->of[FLAG_TIERED].given &&
	       !flags->of[FLAG_TIERED_STOP].given && !flags->of[FLAG_COMPILATION_MODE].given;
}

/* CompilerConfig::set_compilation_policy_flags(): how many of C1 and C2 run. */
unsigned budget_compiler_kinds(const struct launch *launch)
{
	const struct port_defaults *port = target_defaults(&launch->target);
	const struct flags *flags = &launch->flags;
	const char *mode = flags->of[FLAG_COMPILATION_MODE].text ?: "default";
	uint64_t level = flags->of[FLAG_TIERED_STOP].number;

	if (!port->stacks.compiler || flags->interpreted || !level)
		return 0;
	if (port->untiered || !flag_on(flags, FLAG_TIERED) || level < FULL_OPTIMIZATION ||
	    acts_as_client(flags) || !strcmp(mode, "quick-only") || !strcmp(mode, "high-only"))
		return 1;
	return 2;
}

/* CompilerConfig::set_compilation_policy_flags(): two compilers get five times the default. */
uint64_t budget_code_cache_size(const struct launch *launch)
{
	const struct flag *flag = &launch->flags.of[FLAG_CODE_CACHE_SIZE];

	if (flag->given)
		return flag->number;
	if (acts_as_client(&launch->flags))
		return CLIENT_CODE_CACHE;
	return target_defaults(&launch->target)->code_cache *
	       (budget_compiler_kinds(launch) == 2 ? TIERED_CODE_FACTOR : 1);
}

/* CodeCache::initialize_heaps() */
uint64_t budget_code_cache_reservation(const struct launch *launch)
{
	bool padded = budget_traits(&launch->target)->pads_code_cache &&
		      !launch->flags.of[FLAG_CODE_CACHE_SIZE].given &&
		      budget_compiler_kinds(launch) == 2;

	return budget_code_cache_size(launch) + (padded ? launch->machine.page_size : 0);
}

/* A count or a size in K from a flag, kept small enough to multiply; 0 asks for the default. */
static uint64_t given(const struct launch *launch, enum flag_id id)
{
	return min_u64(launch->flags.of[id].number, MIB(16));
}

/*
 * CompilationPolicy::initialize() for CICompilerCount. CompileBroker::init_compiler_threads()
 * starts one of each kind.
 */
static void count_compilers(const struct launch *launch, uint64_t cores, struct threads *threads)
{
	unsigned kinds = budget_compiler_kinds(launch), log = log2_floor(cores);
	uint64_t usual = max_u64(log * log2_floor(max_u64(log, 1)) * 3 / 2, kinds);

	if (!kinds)
		return;
	threads->compilers = max_u64(given(launch, FLAG_COMPILER_COUNT) ?: usual, kinds);
	threads->first_compilers =
		flag_on(&launch->flags, FLAG_DYNAMIC_COMPILERS) ? kinds : threads->compilers;
}

/* WorkerPolicy::nof_parallel_worker_threads(): beyond eight cores, five in eight get a worker. */
uint64_t budget_usual_workers(uint64_t cores)
{
	return cores <= FULLY_USED_CORES ? cores
					 : FULLY_USED_CORES + (cores - FULLY_USED_CORES) * 5 / 8;
}

/*
 * ConcGCThreads defaults to a quarter of the workers, as in G1's scale_concurrent_worker_threads().
 */
static void count_collectors(const struct budget_input *input, uint64_t cores,
			     struct threads *threads)
{
	const struct collector_threads *own = &input->settings->collector->threads;
	const struct launch *launch = input->launch;
	uint64_t usual = own->half_of_cores ? max_u64(cores / 2, 1) : budget_usual_workers(cores);

	if (!own->pools)
		return;
	threads->workers = given(launch, FLAG_GC_THREADS) ?: usual;
	threads->concurrent_workers =
		given(launch, FLAG_CONCURRENT_GC_THREADS) ?: max_u64((threads->workers + 2) / 4, 1);
	threads->collectors = own->control + own->pools * threads->workers +
			      own->concurrent_pools * threads->concurrent_workers;
	threads->first_collectors = own->eager || !flag_on(&launch->flags, FLAG_DYNAMIC_GC_THREADS)
					    ? threads->collectors
					    : own->control + own->pools + own->concurrent_pools;
}

/*
 * os::Posix::get_initial_stack_size(): a flag for each kind of thread, or the default of the port.
 */
struct threads budget_threads(const struct budget_input *input)
{
	const struct launch *launch = input->launch;
	const struct port_defaults *port = target_defaults(&launch->target);
	uint64_t cores = given(launch, FLAG_PROCESSORS) ?: max_u64(launch->machine.cores, 1);
	struct threads threads = {
		.java_stack = KIB(given(launch, FLAG_JAVA_STACK_KB)) ?: port->stacks.java,
		.vm_stack = KIB(given(launch, FLAG_VM_STACK_KB)) ?: port->stacks.vm,
		.compiler_stack =
			KIB(given(launch, FLAG_COMPILER_STACK_KB)) ?: port->stacks.compiler,
	};

	count_compilers(launch, cores, &threads);
	count_collectors(input, cores, &threads);
	return threads;
}

/*
 * glibc gives each new thread an arena of its own, up to eight a core (two on 32-bit). It counts
 * the machine's cores, whatever ActiveProcessorCount says. It applies that limit only once there
 * are more arenas than one core allows.
 */
uint64_t arena_limit(const struct budget_input *input)
{
	uint64_t per_core = target_is_64_bit(&input->launch->target) ? 8 : 2;
	uint64_t usual = max_u64(per_core * input->launch->machine.cores, per_core + 1);

	return (input->budget_env.arena_max.value ?: usual) - 1;
}

/* HEAP_MAX_SIZE in glibc's malloc. */
uint64_t arena_size(const struct budget_input *input)
{
	return target_is_64_bit(&input->launch->target) ? MIB(64) : MIB(1);
}

struct growth budget_growth(const struct budget_input *input)
{
	const struct target *target = &input->launch->target;
	struct threads threads = budget_threads(input);
	uint64_t thread_count = 1 + VM_THREADS + budget_traits(target)->service_threads +
				threads.compilers + threads.collectors + APPLICATION_THREADS;
	struct growth growth = {
		.arena_count = min_u64(arena_limit(input), thread_count),
		.jvm_threads =
			(threads.collectors - threads.first_collectors) * threads.vm_stack +
			(threads.compilers - threads.first_compilers) * threads.compiler_stack,
		.thread_stack = threads.java_stack,
		.application_threads = APPLICATION_THREADS * threads.java_stack,
		.native = NATIVE_ALLOWANCE,
	};

	/* To align an arena, glibc reserves twice its size for a moment. */
	growth.arenas = growth.arena_count ? (growth.arena_count + 1) * arena_size(input) : 0;
	growth.total =
		growth.arenas + growth.jvm_threads + growth.application_threads + growth.native;
	return growth;
}
