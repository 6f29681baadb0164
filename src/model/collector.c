#include "model/collector.h"

#define SERVER_CLASS_MEMORY (GIB(2) - MIB(256))

#define NOT_WITH(what, kind) "The " what " can not be combined with -XX:" kind "GCThreads=0"
#define SHENANDOAH_EXPECTS(kind) \
	"Shenandoah expects " kind "GCThreads > 0, check -XX:" kind "GCThreads=#"

const struct collector collector_serial = {
	.name = "Serial",
	.flag = FLAG_SERIAL_GC,
	.generation_unit = KIB(64),
	.has_card_table = true,
	.loads_heap_since = 21,
	.loads_wide_heap_since = 24,
};

const struct collector collector_parallel = {
	.name = "Parallel",
	.flag = FLAG_PARALLEL_GC,
	.generation_unit = KIB(512),
	.has_card_table = true,
	.loads_heap_since = 21,
	.loads_wide_heap_since = 24,
	.threads = { .pools = 1, .no_workers = NOT_WITH("Parallel GC", "Parallel") },
};

const struct collector collector_g1 = {
	.name = "G1",
	.flag = FLAG_G1_GC,
	.has_card_table = true,
	.least_region = MIB(1),
	.loads_heap_since = 17,
	.loads_wide_heap_since = 21,
	/* Refinement has a pool of its own. */
	.threads = { .control = 2,
		     .pools = 2,
		     .concurrent_pools = 1,
		     .no_workers = NOT_WITH("flag -XX:+UseG1GC", "Parallel") },
};

const struct collector collector_z = {
	.name = "ZGC",
	.flag = FLAG_Z_GC,
	.port = PORTS_ZGC,
	.lacks_compressed_oops = true,
	.allows_any_compact_heap = true,
	.fixed_alignment = MIB(2),
	.threads = { .control = 6,
		     .pools = 1,
		     .concurrent_pools = 2,
		     .no_workers = NOT_WITH("flag -XX:+UseZGC", "Parallel"),
		     .no_concurrent_workers = NOT_WITH("flag -XX:+UseZGC", "Conc") },
};

const struct collector collector_shenandoah = {
	.name = "Shenandoah",
	.flag = FLAG_SHENANDOAH_GC,
	.port = PORTS_SHENANDOAH,
	.least_region = KIB(256),
	.loads_heap_since = 24,
	.loads_wide_heap_since = 24,
	.threads = { .control = 1,
		     .pools = 2,
		     .half_of_cores = true,
		     .eager = true,
		     .no_workers = SHENANDOAH_EXPECTS("Parallel"),
		     .no_concurrent_workers = SHENANDOAH_EXPECTS("Conc") },
};

const struct collector collector_epsilon = {
	.name = "Epsilon",
	.flag = FLAG_EPSILON_GC,
	.allows_any_compact_heap = true,
	.loads_heap_since = 21,
	.loads_wide_heap_since = 24,
};

static const struct collector *const collectors[] = {
	&collector_serial, &collector_parallel,	  &collector_g1,
	&collector_z,	   &collector_shenandoah, &collector_epsilon,
};

/* os::is_server_class_machine() */
static bool is_server_class(const struct machine *machine, const struct flags *flags)
{
	uint64_t cores = flags->of[FLAG_PROCESSORS].number ?: machine->cores;

	if (flag_on(flags, FLAG_NEVER_SERVER))
		return false;
	return flag_on(flags, FLAG_ALWAYS_SERVER) ||
	       (cores >= 2 && machine->memory >= SERVER_CLASS_MEMORY);
}

/* GCConfig::select_gc(), and without a flag GCConfig::select_gc_ergonomically(). */
const struct collector *collector_select(const struct target *target, const struct machine *machine,
					 const struct flags *flags, struct messages *messages)
{
	static const char remedy[] = "select exactly one collector that this JVM has";
	const struct collector *selected = NULL;

	for (size_t i = 0; i < ARRAY_LENGTH(collectors); i++) {
		const struct collector *collector = collectors[i];

		if (!flag_on(flags, collector->flag) &&
		    !(collector == &collector_parallel && flag_on(flags, FLAG_AGGRESSIVE_HEAP)))
			continue;
		if (collector->port & ~target->cpu->collectors)
			messages_add(messages, MESSAGE_BAD_FLAG, remedy,
				     "Option -XX:+%s not supported",
				     flag_rule_by_id(target, collector->flag)->name);
		if (selected)
			messages_add(messages, MESSAGE_BAD_FLAG, remedy,
				     "Multiple garbage collectors selected");
		selected = collector;
	}
	if (selected)
		return selected;

	bool g1 = target_traits(target)->always_g1 || is_server_class(machine, flags);

	selected = g1 ? &collector_g1 : &collector_serial;
	if (flags->of[selected->flag].given)
		messages_add(
			messages, MESSAGE_BAD_FLAG, remedy,
			"Garbage collector not selected (default collector explicitly disabled)");
	return selected;
}

static void refuse_none(const struct flag *count, const char *complaint, struct messages *messages)
{
	if (complaint && count->given && !count->number)
		messages_add(messages, MESSAGE_BAD_FLAG, "remove the flag", "%s", complaint);
}

/* G1Arguments::initialize(), and its like for each collector. */
void collector_check_threads(const struct collector *collector, const struct flags *flags,
			     struct messages *messages)
{
	refuse_none(&flags->of[FLAG_GC_THREADS], collector->threads.no_workers, messages);
	refuse_none(&flags->of[FLAG_CONCURRENT_GC_THREADS],
		    collector->threads.no_concurrent_workers, messages);
}

/*
 * Arguments::limit_heap_by_allocatable_memory(): half of the limit (MaxVirtMemFraction), divided by
 * ZArguments::heap_virtual_to_physical_ratio().
 */
uint64_t collector_heap_under_limit(const struct collector *collector, const struct flags *flags,
				    uint64_t limit)
{
	return limit / 2 /
	       (collector == &collector_z ? Z_VIRTUAL_RATIO * collector_z_views(flags) : 1);
}
