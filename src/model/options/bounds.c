#include "model/options/bounds.h"

#include <inttypes.h>

#include "model/heap_alignment.h"

#define LEAST_HEAP MIB(2)
#define LEAST_INITIAL_HEAP MIB(1)

#define refuse(messages, remedy, ...) messages_add(messages, MESSAGE_BAD_FLAG, remedy, __VA_ARGS__)

/* Any code must reach any other in one jump. */
static uint64_t largest_code_cache(const struct target *target)
{
	int since = target->cpu->short_jumps_since;

	return GIB(2) - (since && target->release.feature >= since ? KIB(2) : 0);
}

/* CompilerConfig::check_args_consistency() */
void bounds_check_code_cache(const struct launch *launch, struct messages *messages)
{
	const struct flag *size = &launch->flags.of[FLAG_CODE_CACHE_SIZE];
	const struct flag *initial = &launch->flags.of[FLAG_INITIAL_CODE_CACHE];
	uint64_t least = initial->given ? initial->number
					: target_defaults(&launch->target)->initial_code_cache;
	uint64_t most = largest_code_cache(&launch->target);

	if (size->given && size->number < least)
		refuse(messages, "raise -XX:ReservedCodeCacheSize",
		       "Invalid ReservedCodeCacheSize: %" PRIu64
		       "K. Must be at least InitialCodeCacheSize=%" PRIu64 "K.",
		       size->number / KIB(1), least / KIB(1));
	if (size->number > most)
		refuse(messages, "lower -XX:ReservedCodeCacheSize",
		       "Invalid ReservedCodeCacheSize=%" PRIu64 "M. Must be at most %" PRIu64 "M.",
		       size->number / MIB(1), most / MIB(1));
}

/* G1HeapRegionSizeConstraintFunc() */
void bounds_check_g1_region(const struct launch *launch, const struct settings *settings,
			    struct messages *messages)
{
	uint64_t region = launch->flags.of[FLAG_G1_REGION_SIZE].number;

	if (settings->collector == &collector_g1 && region && region < collector_g1.least_region &&
	    target_traits(&launch->target)->g1_refuses_small_region)
		refuse(messages, "raise -XX:G1HeapRegionSize",
		       "G1HeapRegionSize (%" PRIu64
		       ") must be greater than or equal to ergonomic heap region minimum size (%s)",
		       region, size_label(collector_g1.least_region).text);
}

/* os::set_minimum_stack_sizes(). It counts guard pages, and is known only where it was measured. */
static uint64_t least_java_stack(const struct launch *launch)
{
	const struct target *target = &launch->target;
	struct system_port port;
	uint64_t page = launch->machine.page_size,
		 least = target_defaults(target)->least_java_stack;

	/* Above 4K, the three guard zones (16K in all) and the shadow zone (80K) grow to whole
	 * pages. */
	if (target->system == &system_linux && page > KIB(4) && least > KIB(96))
		return align_up(least - KIB(96) + 3 * page + align_up(KIB(80), page), page);
	if (page != KIB(4))
		return 0;
	if (target->system == &system_linux)
		return least;
	system_port(target->system, target->cpu, &port);
	return target->release.feature >= port.least_stack_since ? port.least_java_stack : 0;
}

void bounds_check_stack(const struct launch *launch, struct messages *messages)
{
	uint64_t stack_kb = launch->flags.of[FLAG_JAVA_STACK_KB].number;
	uint64_t least_kb = least_java_stack(launch) / KIB(1);

	if (stack_kb && stack_kb < least_kb)
		refuse(messages, "raise -Xss",
		       "The Java thread stack size specified is too small. Specify at least "
		       "%" PRIu64 "k",
		       least_kb);
}

/* The JVM's way with a size in a message: the largest unit that leaves three digits or more. */
static struct label rough_size(uint64_t bytes)
{
	const char *unit = "BKMG";

	for (; unit[1] && bytes >= KIB(100); unit++)
		bytes /= KIB(1);
	return label_format("%" PRIu64 "%c", bytes, *unit);
}

/* ShenandoahHeapRegion::setup_sizes() */
static void check_shenandoah_regions(const struct flags *flags, uint64_t heap,
				     struct messages *messages)
{
	static const char remedy[] =
		"keep Shenandoah's regions within ShenandoahMinRegionSize (256k) and "
		"ShenandoahMaxRegionSize (32m), and -Xmx at ten regions or more";
	const struct flag *flag = &flags->of[FLAG_SHENANDOAH_REGION_SIZE];
	uint64_t least = flags->of[FLAG_SHENANDOAH_LEAST_REGION].number;
	uint64_t most = flags->of[FLAG_SHENANDOAH_MOST_REGION].number;
	uint64_t region = flag->given ? flag->number : least,
		 floor = collector_shenandoah.least_region;

	if (region > heap / LEAST_SHENANDOAH_REGIONS)
		refuse(messages, remedy,
		       "Max heap size (%s) is too low to afford the minimum number of regions (%d) "
		       "of %s size (%s).",
		       rough_size(heap).text, LEAST_SHENANDOAH_REGIONS,
		       flag->given ? "requested" : "minimum region", rough_size(region).text);
	if (flag->given && region < least)
		refuse(messages, remedy,
		       "Heap region size (%s) should be larger than min region size (%s).",
		       rough_size(region).text, rough_size(least).text);
	if (flag->given && region > most)
		refuse(messages, remedy,
		       "Heap region size (%s) should be lower than max region size (%s).",
		       rough_size(region).text, rough_size(most).text);
	if (!flag->given && min_u64(least, most) < floor)
		refuse(messages, remedy, "%s should not be lower than %s region size (%s).",
		       rough_size(least < floor ? least : most).text,
		       least < floor ? "minimum" : "min", rough_size(floor).text);
	if (!flag->given && least > most)
		refuse(messages, remedy, "Minimum (%s) should be larger than maximum (%s).",
		       rough_size(least).text, rough_size(most).text);
}

/* GCArguments::initialize_heap_flags_and_sizes() */
static void check_heap_sizes(const struct flags *flags, uint64_t heap, struct messages *messages)
{
	uint64_t initial = flags->of[FLAG_INITIAL_HEAP].number,
		 least = flags->of[FLAG_MIN_HEAP].number;
	const char *complaint = NULL;

	if (initial > heap)
		complaint = "Initial heap size set to a larger value than the maximum heap size";
	else if (least > heap)
		complaint = "Incompatible minimum and maximum heap sizes specified";
	else if (heap < LEAST_HEAP)
		complaint = "Too small maximum heap";
	else if (initial && initial < LEAST_INITIAL_HEAP)
		complaint = "Too small initial heap";
	else if (least && least < LEAST_INITIAL_HEAP)
		complaint = "Too small minimum heap";
	else if (initial && least > initial)
		complaint = "Incompatible minimum and initial heap sizes specified";
	if (complaint)
		refuse(messages, "keep 2m <= -Xms <= -Xmx", "%s", complaint);
}

/* GCArguments::initialize_heap_sizes(): first the alignments, then the flags and sizes. */
void bounds_check_heap(const struct launch *launch, const struct settings *settings,
		       struct messages *messages)
{
	uint64_t heap = align_up(settings->unaligned_heap_size, heap_size_unit(launch, settings));

	if (settings->collector == &collector_shenandoah) {
		check_shenandoah_regions(&launch->flags, heap, messages);
		heap = align_up(heap, settings->large_pages.size ?: launch->machine.page_size);
	}
	check_heap_sizes(&launch->flags, heap, messages);
	uint64_t card = launch->flags.of[FLAG_CARD_SIZE].number;

	if (settings->object_alignment > card &&
	    target_traits(&launch->target)->refuses_alignment_above_card)
		refuse(messages, "raise -XX:GCCardSizeInBytes",
		       "Invalid combination of GCCardSizeInBytes and ObjectAlignmentInBytes: "
		       "ObjectAlignmentInBytes %u is larger than GCCardSizeInBytes %" PRIu64,
		       settings->object_alignment, card);
}
