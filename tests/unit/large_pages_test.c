/*
 * Large pages, and the other flags and machines that size the heap. Each value is what a real JVM
 * logged in a guest or under Wine, or showed with -XX:+PrintFlagsFinal.
 */
#include "plan_case.h"

#define HUGE " --large-pages 1g,2m -- -XX:+UseLargePages "
#define UNLOCK " -XX:+UnlockExperimentalVMOptions "

/* clang-format off */
PLAN_TEST(a_page_of_1g_rounds_size_and_prefix,
	{ "25.0.5" HUGE "-Xmx101m", "heap.size", "1073741824" },
	{ "25.0.5" HUGE "-Xmx101m", "findings.0.id", "large-pages-grow-heap" },
	{ "25.0.5" HUGE "-Xmx31g", "heap.start", "0x1040000000" },
	{ "25.0.5" HUGE "-Xmx32700m -XX:+UseSerialGC", "heap.compressed_oops", "false" },
	{ "25.0.5" HUGE "-Xmx32700m -XX:+UseSerialGC", "findings.0.fix", "give -Xmx31g or less" },
	{ "25.0.5" HUGE "-Xmx101m -XX:+UseZGC", "heap.size", "106954752" })

PLAN_TEST(a_size_counts_if_the_kernel_has_it_and_any_smaller_pool_has_a_page,
	{ "25.0.5 --large-pages 2m -- -XX:+UseLargePages -XX:LargePageSizeInBytes=1g",
	  "heap.large_page_size", "1073741824" },
	{ "25.0.5 --large-pages 2m -- -XX:+UseLargePages -XX:LargePageSizeInBytes=4m",
	  "heap.large_page_size", "2097152" },
	{ "25.0.5 --large-pages 2m:0,1g -- -XX:+UseLargePages", "findings.0.id", "no-large-pages" },
	{ "25.0.5 --large-pages none -- -XX:+UseLargePages", "heap.large_pages", "" })

PLAN_TEST(transparent_pages_follow_the_kernel_and_outrank_a_pool,
	{ "25.0.5" HUGE "-XX:+UseTransparentHugePages", "heap.large_page_size", "2097152" },
	{ "25.0.5 --thp never -- -XX:+UseTransparentHugePages", "heap.large_pages", "" },
	{ "25.0.5 -- -XX:+UseTransparentHugePages -XX:-UseLargePages", "heap.large_pages", "" },
	{ "25.0.5 --cpu aarch64 --page-size 16k -- -XX:+UseTransparentHugePages",
	  "heap.large_page_size", "33554432" },
	{ "25.0.5 -- -XX:+UseShenandoahGC -Xmx7g", "heap.alignment", "2097152" },
	{ "25.0.5 -- -XX:+UseShenandoahGC -Xmx7g -XX:+UseTransparentHugePages",
	  "heap.alignment", "4194304" })

PLAN_TEST(shared_memory_is_content_with_the_default_pool_up_to_21,
	{ "21.0.13 --large-pages 1g,2m:0 -- -XX:+UseLargePages -XX:LargePageSizeInBytes=2m",
	  "heap.large_page_size", "2097152" },
	{ "25.0.5 --large-pages 1g,2m:0 -- -XX:+UseLargePages -XX:LargePageSizeInBytes=2m",
	  "heap.large_pages", "" })

PLAN_TEST(some_updates_refuse_a_size_that_is_no_power_of_two,
	{ "17.0.17 -- -XX:LargePageSizeInBytes=3m", "start_probability", "1" },
	{ "17.0.18 -- -XX:LargePageSizeInBytes=3m", "start_probability", "0" },
	{ "21.0.9 -- -XX:LargePageSizeInBytes=3m", "start_probability", "1" },
	{ "21.0.10 -- -XX:LargePageSizeInBytes=0", "start_probability", "0" },
	{ "24.0.2 -- -XX:LargePageSizeInBytes=3m", "start_probability", "1" },
	{ "25.0.1 -- -XX:LargePageSizeInBytes=3m", "start_probability", "1" },
	{ "25.0.2 -- -XX:LargePageSizeInBytes=3m", "start_probability", "0" })

PLAN_TEST(an_empty_pool_still_limits_compressed_oops_up_to_21,
	{ "21.0.13 --large-pages 1g:0 -- -XX:+UseLargePages -XX:+UseSerialGC -Xmx32700m",
	  "heap.compressed_oops", "false" },
	{ "25.0.5 --large-pages 1g:0 -- -XX:+UseLargePages -XX:+UseSerialGC -Xmx32700m",
	  "heap.compressed_oops", "true" })

PLAN_TEST(parallel_takes_smaller_pages_for_a_small_heap_from_26,
	{ "25.0.2 -- -XX:+UseParallelGC -XX:+UseTransparentHugePages -XX:GCCardSizeInBytes=128 -Xmx7m",
	  "heap.size", "8388608" },
	{ "26.0.2.1 -- -XX:+UseParallelGC -XX:+UseTransparentHugePages -XX:GCCardSizeInBytes=128 "
	  "-Xmx7m", "heap.size", "7340032" },
	{ "27.0.1" HUGE "-XX:+UseParallelGC -Xmx16m", "heap.size", "16777216" })

PLAN_TEST(zgc_refuses_another_page_size_from_21,
	{ "17.0.18 -- -XX:+UseZGC -XX:LargePageSizeInBytes=1g", "start_probability", "1" },
	{ "21.0.10 -- -XX:+UseZGC -XX:LargePageSizeInBytes=1g", "start_probability", "0" })

PLAN_TEST(old_flags_size_the_heap,
	{ "21.0.10 --memory 200m -- -XX:MinRAMFraction=4", "heap.size", "52428800" },
	{ "21.0.10 -- -XX:DefaultMaxRAMFraction=8", "heap.size", "2147483648" },
	{ "21.0.10 --memory 1g -- -XX:OldSize=400m", "heap.size", "421527552" },
	{ "24.0.2 --memory 1g -- -XX:OldSize=400m", "heap.size", "268435456" },
	{ "25.0.2 --" UNLOCK "-XX:+UseShenandoahGC -Xmx1001m -XX:ShenandoahTargetNumRegions=32",
	  "heap.size", "1056964608" })

PLAN_TEST(a_planned_archive_asks_for_its_shared_base_address,
	{ "21.0.10 --archive-size 20m -- -XX:+UnlockDiagnosticVMOptions -XX:ArchiveRelocationMode=0 "
	  "-XX:SharedBaseAddress=0x900001000", "layout.base", "0x900001000" },
	{ "25.0.2 --archive-size 20m -- -XX:+UnlockDiagnosticVMOptions -XX:ArchiveRelocationMode=0 "
	  "-XX:SharedBaseAddress=0x900001000", "layout.base", "0x901000000" },
	{ "21.0.13 --cpu aarch64 --archive-size 20m -- -XX:+UnlockDiagnosticVMOptions "
	  "-XX:ArchiveRelocationMode=0 -XX:SharedBaseAddress=36g", "layout.base", "0x800000000" },
	{ "25.0.2 -- -XX:+UnlockDiagnosticVMOptions -XX:ArchiveRelocationMode=0 "
	  "-XX:SharedBaseAddress=36g", "layout.base", "0x800000000" })

PLAN_TEST(windows_has_its_own_least_units,
	{ "21.0.10 --os windows --" UNLOCK "-XX:+UseEpsilonGC -Xmx10244k", "heap.size", "10551296" },
	{ "17.0.18 --os windows -- -Xss80k", "start_probability", "1" },
	{ "21.0.10 --os windows -- -Xss80k", "findings", "at least 88k" })

PLAN_TEST(guests_showed_these_limits,
	{ "25.0.5 --cpu aarch64 --page-size 16k -- -Xss35k", "findings", "at least 208k" },
	{ "25.0.5 --cpu ppc64le --page-size 64k -- -Xss78k", "findings", "at least 384k" },
	{ "27.0.1 --" UNLOCK "-XX:ShenandoahMinRegionSize=8m", "start_probability", "0" },
	{ "27.0.1 -- -Xmx3g -XX:ObjectAlignmentInBytes=16", "heap.mode", "Non-zero based",
	  "10000000-2080000000\n" })

PLAN_TEST(evidence_is_only_of_what_was_recorded,
	{ "25 --cpu aarch64", "target.evidence", "measured" },
	{ "25 --cpu aarch64 --page-size 64k", "target.evidence", "source" },
	{ "21 --cpu x86 --variant client", "target.evidence", "source" },
	{ "27 --cpu arm32", "target.evidence", "source" },
	{ "27 --cpu arm32 --variant zero", "target.evidence", "measured" })

PLAN_TEST(sv39_leaves_a_process_38_bits,
	{ "25 --cpu riscv64 --va-bits sv39 -- -XX:-UseCompressedOops -Xmx300g",
	  "findings.0.id", "no-room-for-heap" },
	{ "25 --cpu riscv64 --va-bits sv48 -- -XX:-UseCompressedOops -Xmx300g",
	  "start_probability", "1" })
/* clang-format on */

Suite *test_suite(void)
{
	TCase *tcase;
	Suite *suite = suite_with_case("large_pages", &tcase);

	tcase_add_plan_test(tcase, a_page_of_1g_rounds_size_and_prefix);
	tcase_add_plan_test(tcase,
			    a_size_counts_if_the_kernel_has_it_and_any_smaller_pool_has_a_page);
	tcase_add_plan_test(tcase, transparent_pages_follow_the_kernel_and_outrank_a_pool);
	tcase_add_plan_test(tcase, shared_memory_is_content_with_the_default_pool_up_to_21);
	tcase_add_plan_test(tcase, some_updates_refuse_a_size_that_is_no_power_of_two);
	tcase_add_plan_test(tcase, an_empty_pool_still_limits_compressed_oops_up_to_21);
	tcase_add_plan_test(tcase, zgc_refuses_another_page_size_from_21);
	tcase_add_plan_test(tcase, old_flags_size_the_heap);
	tcase_add_plan_test(tcase, a_planned_archive_asks_for_its_shared_base_address);
	tcase_add_plan_test(tcase, windows_has_its_own_least_units);
	tcase_add_plan_test(tcase, evidence_is_only_of_what_was_recorded);
	tcase_add_plan_test(tcase, sv39_leaves_a_process_38_bits);
	tcase_add_plan_test(tcase, parallel_takes_smaller_pages_for_a_small_heap_from_26);
	tcase_add_plan_test(tcase, guests_showed_these_limits);
	return suite;
}
