#include "remap/kernels.h"

#include "base/range.h"

#if defined(__x86_64__)
#include <immintrin.h>
#include <sys/platform/x86.h>
#elif defined(__aarch64__)
#include <arm_neon.h>
#endif

/* Of the IDs first + (n << step), how many have this `fault`? Those that do come first. */
static uint32_t count_leading(const struct remapping *remapping, uint64_t first, unsigned step,
			      enum id_fault fault)
{
	return (uint32_t)FIRST_WHERE(n, 0, UINT32_MAX,
				     remap_id(remapping, first + (n << step)).fault != fault);
}

/* The series is found by asking remap_id(), so that the rules are written down only once. */
struct id_series id_series_of(const struct remapping *remapping)
{
	struct encoding from = remapping->from, to = remapping->to;
	unsigned old_step = (unsigned)subtract_saturated(to.shift, from.shift);
	uint64_t first = UINT64_C(1) + count_leading(remapping, 1, 0, ID_BELOW_BASE);
	uint64_t to_next_slot = (to.base - remap_address(remapping, first)) % BIT(to.shift);

	first += to_next_slot >> from.shift;
	if (remap_id(remapping, first).fault == ID_BECOMES_ZERO)
		first += BIT(old_step);
	return (struct id_series){
		.count = count_leading(remapping, first, old_step, ID_SOUND),
		.old_first = (uint32_t)first,
		.new_first = remap_id(remapping, first).id,
		.old_step = old_step,
		.new_step = (unsigned)subtract_saturated(from.shift, to.shift),
	};
}

/*
 * Every kernel rotates where one would shift. An ID between two of the series then has a high bit
 * set in its place, as has one below the first, and fails the same comparison as one past the last.
 */
static size_t run_scalar(const struct id_series *series, const uint32_t *old_ids, uint32_t *new_ids,
			 size_t count)
{
	const struct id_series s = *series;
	size_t failures = 0;

	for (size_t i = 0; i < count; i++) {
		uint32_t distance = old_ids[i] - s.old_first;
		uint32_t place = distance >> s.old_step | distance << (-s.old_step & 31);

		new_ids[i] = place < s.count ? s.new_first + (place << s.new_step) : 0;
		failures += place >= s.count;
	}
	return failures;
}

const struct kernel kernel_scalar = { "scalar", run_scalar };

#if defined(__x86_64__)

__attribute__((target("avx2,popcnt"))) static size_t
run_avx2(const struct id_series *series, const uint32_t *old_ids, uint32_t *new_ids, size_t count)
{
	enum { LANES = sizeof(__m256i) / sizeof(uint32_t), LINE = 2 * LANES, AHEAD = 512 };
	const __m256i old_first = _mm256_set1_epi32((int)series->old_first);
	const __m256i new_first = _mm256_set1_epi32((int)series->new_first);
	const __m256i limit = _mm256_set1_epi32((int)series->count);
	const __m256i down = _mm256_set1_epi32((int)series->old_step);
	const __m256i around = _mm256_set1_epi32(32 - (int)series->old_step);
	const __m256i up = _mm256_set1_epi32((int)series->new_step);
	/* An ordinary store first reads the line that it replaces: half as much traffic again. */
	bool uncached = count >= KERNEL_UNCACHED_IDS && old_ids != new_ids;
	size_t i = min_u64(count, -(uintptr_t)new_ids / sizeof(uint32_t) % LINE);
	size_t failures = run_scalar(series, old_ids, new_ids, i);

	/*
	 * A whole cache line a step, so that its two stores leave the processor together, and
	 * failures are counted only once a line. Hardware prefetching stops at the end of a page.
	 */
	for (; count - i >= LINE; i += LINE) {
		__m256i failed[2], ids[2];

		__builtin_prefetch(&old_ids[count - i > AHEAD ? i + AHEAD : i]);
#pragma GCC unroll 2
		for (size_t half = 0; half < 2; half++) {
			__m256i distance = _mm256_sub_epi32(
				_mm256_loadu_si256((const __m256i *)&old_ids[i] + half), old_first);
			__m256i place = _mm256_or_si256(_mm256_srlv_epi32(distance, down),
							_mm256_sllv_epi32(distance, around));

			failed[half] = _mm256_cmpeq_epi32(_mm256_max_epu32(place, limit), place);
			ids[half] = _mm256_andnot_si256(
				failed[half],
				_mm256_add_epi32(new_first, _mm256_sllv_epi32(place, up)));
		}
		if (uncached) {
			_mm256_stream_si256((__m256i *)&new_ids[i], ids[0]);
			_mm256_stream_si256((__m256i *)&new_ids[i] + 1, ids[1]);
		} else {
			_mm256_store_si256((__m256i *)&new_ids[i], ids[0]);
			_mm256_store_si256((__m256i *)&new_ids[i] + 1, ids[1]);
		}
		/* Two bits for each ID. */
		int bits = _mm256_movemask_epi8(_mm256_packs_epi32(failed[0], failed[1]));

		failures += (size_t)__builtin_popcount((unsigned)bits) / 2;
	}
	if (uncached)
		_mm_sfence();
	return failures + run_scalar(series, old_ids + i, new_ids + i, count - i);
}

const struct kernel *kernel_fastest(void)
{
	static const struct kernel avx2 = { "avx2", run_avx2 };

	/* __builtin_cpu_supports() would run cpuid, which is slow in a VM, at every start. */
	return CPU_FEATURE_ACTIVE(AVX2) ? &avx2 : &kernel_scalar;
}

#elif defined(__aarch64__)

static size_t run_neon(const struct id_series *series, const uint32_t *old_ids, uint32_t *new_ids,
		       size_t count)
{
	enum { LANES = sizeof(uint32x4_t) / sizeof(uint32_t) };
	const uint32x4_t old_first = vdupq_n_u32(series->old_first);
	const uint32x4_t new_first = vdupq_n_u32(series->new_first);
	const uint32x4_t limit = vdupq_n_u32(series->count);
	const int32x4_t down = vdupq_n_s32(-(int)series->old_step);
	const int32x4_t around = vdupq_n_s32(32 - (int)series->old_step);
	const int32x4_t up = vdupq_n_s32((int)series->new_step);
	uint64x2_t failures = vdupq_n_u64(0);
	size_t i = 0;

	for (; count - i >= LANES; i += LANES) {
		uint32x4_t distance = vsubq_u32(vld1q_u32(&old_ids[i]), old_first);
		uint32x4_t place =
			vorrq_u32(vshlq_u32(distance, down), vshlq_u32(distance, around));
		uint32x4_t failed = vcgeq_u32(place, limit);

		vst1q_u32(&new_ids[i],
			  vbicq_u32(vaddq_u32(new_first, vshlq_u32(place, up)), failed));
		failures = vpadalq_u32(failures, vshrq_n_u32(failed, 31));
	}
	return vaddvq_u64(failures) + run_scalar(series, old_ids + i, new_ids + i, count - i);
}

const struct kernel *kernel_fastest(void)
{
	static const struct kernel neon = { "neon", run_neon };

	return &neon;
}

#else

const struct kernel *kernel_fastest(void)
{
	return &kernel_scalar;
}

#endif
