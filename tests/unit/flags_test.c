/*
 * Defaults of flags, and the values that each release takes.
 * Each value is what a real JVM of that release logged, or showed with -XX:+PrintFlagsFinal.
 */
#include "plan_case.h"

/* clang-format off */
PLAN_TEST(relocation_becomes_the_default,
	{ "17.0.3", "vminfo", "ArchiveRelocationMode: 0" },
	{ "17.0.8", "vminfo", "ArchiveRelocationMode: 1" },
	{ "17.0.9", "vminfo", "ArchiveRelocationMode: 1" },
	{ "17.0.18", "vminfo", "ArchiveRelocationMode: 1" },
	{ "20.0.2", "vminfo", "ArchiveRelocationMode: 1" },
	{ "21.0.10", "vminfo", "ArchiveRelocationMode: 1" },
	{ "27.0.1", "vminfo", "ArchiveRelocationMode: 1" })

PLAN_TEST(compact_headers_become_the_default,
	{ "25.0.2", "compact_headers", "false" },
	{ "26.0.2.1", "compact_headers", "false" },
	{ "27.0.1", "compact_headers", "true" })

PLAN_TEST(xfuture_is_removed,
	{ "17.0.18 -- -Xfuture", "start_probability", "1" },
	{ "23.0.2 -- -Xfuture", "start_probability", "1" },
	{ "24.0.2 -- -Xfuture", "start_probability", "0" },
	{ "25.0.2 -- -Xfuture", "start_probability", "0" })

PLAN_TEST(verification_cannot_be_turned_off_from_27,
	{ "26.0.2.1 -- -Xverify:none", "start_probability", "1" },
	{ "27.0.1 -- -Xverify:none", "start_probability", "0" },
	{ "26.0.2.1 -- -noverify", "start_probability", "1" },
	{ "27.0.1 -- -noverify", "start_probability", "0" })

PLAN_TEST(object_alignment_may_exceed_a_card_only_in_some,
	{ "20.0.2 -- -Xshare:off -XX:ObjectAlignmentInBytes=256 -XX:GCCardSizeInBytes=128",
	  "start_probability", "1" },
	{ "21.0.8 -- -Xshare:off -XX:ObjectAlignmentInBytes=256 -XX:GCCardSizeInBytes=128",
	  "start_probability", "1" },
	{ "21.0.9 -- -Xshare:off -XX:ObjectAlignmentInBytes=256 -XX:GCCardSizeInBytes=128",
	  "start_probability", "0" },
	{ "21.0.10 -- -Xshare:off -XX:ObjectAlignmentInBytes=256 -XX:GCCardSizeInBytes=128",
	  "start_probability", "0" },
	{ "22.0.1 -- -Xshare:off -XX:ObjectAlignmentInBytes=256 -XX:GCCardSizeInBytes=128",
	  "start_probability", "1" },
	{ "23.0.2 -- -Xshare:off -XX:ObjectAlignmentInBytes=256 -XX:GCCardSizeInBytes=128",
	  "start_probability", "1" },
	{ "24.0.2 -- -Xshare:off -XX:ObjectAlignmentInBytes=256 -XX:GCCardSizeInBytes=128",
	  "start_probability", "0" },
	{ "27.0.1 -- -Xshare:off -XX:ObjectAlignmentInBytes=256 -XX:GCCardSizeInBytes=128",
	  "start_probability", "0" })

PLAN_TEST(small_g1_region_is_refused_from_28,
	{ "27.0.1 -- -XX:G1HeapRegionSize=512k", "start_probability", "1" },
	{ "28 -- -XX:G1HeapRegionSize=512k", "start_probability", "0" })
/* clang-format on */

Suite *test_suite(void)
{
	TCase *tcase;
	Suite *suite = suite_with_case("flags", &tcase);

	tcase_add_plan_test(tcase, relocation_becomes_the_default);
	tcase_add_plan_test(tcase, compact_headers_become_the_default);
	tcase_add_plan_test(tcase, xfuture_is_removed);
	tcase_add_plan_test(tcase, verification_cannot_be_turned_off_from_27);
	tcase_add_plan_test(tcase, object_alignment_may_exceed_a_card_only_in_some);
	tcase_add_plan_test(tcase, small_g1_region_is_refused_from_28);
	return suite;
}
