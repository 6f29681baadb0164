/*
 * What a JVM prints when a reservation fails, as real ones do under a limit. Each text comes from
 * the function that budget.c or collectors.c names for that item.
 */
#include <inttypes.h>

#include "base/alloc.h"
#include "model/budget/builder.h"

#define INSUFFICIENT "There is insufficient memory for the Java Runtime Environment to continue. "
#define MMAP_FAILED INSUFFICIENT "Native memory allocation (mmap) failed to map "

static const char *const constant_texts[RESERVE_FAILURE_COUNT] = {
	[RESERVE_FAILURE_LOADER] = "failed to map segment from shared object",
	[RESERVE_FAILURE_THREAD] = "pthread_create failed (EAGAIN)",
	[RESERVE_FAILURE_MALLOC] = (INSUFFICIENT "Native memory allocation (malloc) failed"),
	[RESERVE_FAILURE_CARD_TABLE] = "Could not reserve enough space for the card marking array",
	[RESERVE_FAILURE_OFFSET_ARRAY] = "Could not reserve enough space for heap offset array",
	[RESERVE_FAILURE_START_ARRAY] = "Could not reserve space for ObjectStartArray",
	[RESERVE_FAILURE_G1_TABLE] =
		("guarantee(rs.is_reserved()) failed: Given reserved space must have "
		 "been reserved already."),
	[RESERVE_FAILURE_G1_MARK_STACK] =
		"Failed to allocate initial concurrent mark overflow mark stack.",
	[RESERVE_FAILURE_SHENANDOAH_BITMAP] = "Could not reserve space",
	[RESERVE_FAILURE_Z_HEAP] = "Failed to reserve enough address space for Java heap",
	[RESERVE_FAILURE_Z_TABLE] =
		(MMAP_FAILED "16777216 bytes. Error detail: Allocator (reserve)"),
	[RESERVE_FAILURE_Z_MARK_STACK] = "Failed to reserve address space for mark stacks",
};

static char *parallel_text(const struct budget_input *input, uint64_t size, const char *what)
{
	return xformat("Unable to allocate %" PRIu64 "KB %s for parallel garbage collection for "
		       "the requested %" PRIu64 "KB heap.",
		       size / KIB(1), what, input->settings->heap_size / KIB(1));
}

static char *z_heap_text(uint64_t heap)
{
	bool gigabytes = is_aligned(heap, GIB(1));

	return xformat("Failed to reserve %" PRIu64 "%c address space for Java heap",
		       heap / (gigabytes ? GIB(1) : MIB(1)), gigabytes ? 'G' : 'M');
}

char *reserve_failure_text(const struct budget_input *input, const struct budget_item *item)
{
	const struct target *target = &input->launch->target;

	switch (item->reserve_failure) {
	case RESERVE_FAILURE_CODE_CACHE:
		return xformat("Could not reserve enough space for code cache (%" PRIu64 "K)",
			       budget_code_cache_reservation(input->launch) / KIB(1));
	case RESERVE_FAILURE_HEAP:
		return heap_failure_text(target, input->settings->heap_size);
	case RESERVE_FAILURE_PARALLEL_BITMAP:
		return parallel_text(input, item->size, "bitmaps");
	case RESERVE_FAILURE_PARALLEL_SUMMARY:
		return parallel_text(input, item->size, "card tables");
	case RESERVE_FAILURE_CLASS_SPACE:
		return xformat("Could not allocate compressed class space: %" PRIu64 " bytes",
			       input->class_space_size);
	case RESERVE_FAILURE_METASPACE:
		return xformat(MMAP_FAILED
			       "%" PRIu64
			       " bytes. Error detail: Failed to reserve memory for metaspace",
			       item->size);
	case RESERVE_FAILURE_Z_HEAP:
		if (budget_traits(target)->z_prints_heap_size)
			return z_heap_text(input->settings->heap_size);
		break;
	default:
		break;
	}
	return constant_texts[item->reserve_failure]
		       ? xstrdup(constant_texts[item->reserve_failure])
		       : NULL;
}

char *heap_failure_text(const struct target *target, uint64_t size)
{
	return xformat("Could not reserve enough space for %" PRIu64 "%sKB object heap",
		       size / KIB(1), target_traits(target)->prints_space_before_kb ? " " : "");
}
