/*
 * The narrow Klass encoding, and the lines that the JVM logs of it.
 * Each value is what a real JVM of that release logged, or showed with -XX:+PrintFlagsFinal.
 */
#include "plan_case.h"

/* clang-format off */
PLAN_TEST(range_that_ends_at_4g_is_unscaled_from_22,
	{ "21.0.10 -- -Xshare:off -XX:-UseCompressedOops -Xmx1g -XX:HeapBaseMinAddress=3g",
	  "vminfo", "Narrow klass base: 0x0000000000000000, Narrow klass shift: 3" },
	{ "23.0.2 --at 0x10000000 -- -Xshare:off -XX:-UseCompressedOops "
	  "-XX:CompressedClassSpaceSize=3840m",
	  "vminfo",
	  "Narrow klass base: 0x0000000000000000, Narrow klass shift: 0", "1000000-10000000\n" })

PLAN_TEST(dump_has_its_base_at_the_class_space_up_to_21,
	{ "21.0.10 -- -Xshare:dump -Xmx128m",
	  "vminfo", "Narrow klass base: 0x0000000100000000, Narrow klass shift: 0" },
	{ "22.0.1 --at 0x53000000 -- -Xshare:dump -Xmx128m",
	  "vminfo", "Narrow klass base: 0x0000000000000000, Narrow klass shift: 0" })

PLAN_TEST(compact_ids_may_fill_their_range_from_28,
	{ "27.0.1 --at 0xd4000000 -- -Xshare:off -XX:CompressedClassSpaceSize=256m",
	  "vminfo", "Narrow klass shift: 7" },
	{ "28 --at 0xa1000000 -- -Xshare:off -XX:CompressedClassSpaceSize=256m",
	  "vminfo", "Narrow klass shift: 6" })

PLAN_TEST(ranges_are_logged_from_24,
	{ "23.0.2 --at 0x20000000 -- -Xshare:off", "vminfo", "Narrow klass range: 0x60000000" },
	{ "24.0.2 --at 0x58000000 -- -Xshare:off",
	  "vminfo",
	  "Encoding Range: [0x0000000000000000 - 0x0000000100000000), (4294967296 bytes)" })

PLAN_TEST(class_pointers_are_not_logged_from_27,
	{ "24.0.2", "vminfo", "UseCompressedClassPointers 1, UseCompactObjectHeaders 0" },
	{ "26.0.2.1", "vminfo", "UseCompressedClassPointers 1, UseCompactObjectHeaders 0" },
	{ "27.0.1", "vminfo.2", "UseCompactObjectHeaders 1" })

PLAN_TEST(protection_zone_is_in_the_klass_range_only_from_26,
	{ "24.0.2 --at 0x7fc5d2000000 --archive-size 13725696",
	  "vminfo",
	  "Klass Range:    [0x00007fc5d2000000 - 0x00007fc613000000), (1090519040 bytes)" },
	{ "25.0.2 --at 0x6c000000 --archive-size 14209024",
	  "vminfo",
	  "Klass Range:    [0x000000006c001000 - 0x00000000ad000000), (1090514944 bytes)" },
	{ "26.0.2.1 --at 0x2f000000 --archive-size 14315520",
	  "vminfo",
	  "Klass Range:    [0x000000002f000000 - 0x0000000070000000), (1090519040 bytes)" },
	{ "25.0.2 --at 0x6c000000 --archive-size 14209024",
	  "vminfo", "Protection zone: [0x000000006c000000 - 0x000000006c001000), (4096 bytes)" })

PLAN_TEST(pointers_of_32_bits_are_ids_from_26,
	{ "21.0.13 --cpu arm32 -- -Xshare:off -Xmx64m", "vminfo", "" },
	{ "26.0.2.1 --cpu arm32 -- -Xshare:off",
	  "vminfo", "Narrow klass pointer bits 32, Max shift 0" })

PLAN_TEST(abort_over_a_base_is_in_the_words_of_the_release,
	{ "25.0.5 --cpu aarch64 --va-bits 32 --at 0x8c000000 -- -Xmx64m "
	  "-XX:CompressedClassSpaceSize=64m",
	  "findings",
	  "fatal error: base=0x000000008c000000 given with shift 0, cannot be used to "
	  "encode class pointers" },
	/* From the source: no aarch64 build of 22 or 23 was run. */
	{ "22.0.1 --cpu aarch64 --va-bits 32 -- -Xmx64m -XX:CompressedClassSpaceSize=64m",
	  "findings", "compressed class base bad alignment" })
/* clang-format on */

Suite *test_suite(void)
{
	TCase *tcase;
	Suite *suite = suite_with_case("layout", &tcase);

	tcase_add_plan_test(tcase, range_that_ends_at_4g_is_unscaled_from_22);
	tcase_add_plan_test(tcase, dump_has_its_base_at_the_class_space_up_to_21);
	tcase_add_plan_test(tcase, compact_ids_may_fill_their_range_from_28);
	tcase_add_plan_test(tcase, ranges_are_logged_from_24);
	tcase_add_plan_test(tcase, class_pointers_are_not_logged_from_27);
	tcase_add_plan_test(tcase, protection_zone_is_in_the_klass_range_only_from_26);
	tcase_add_plan_test(tcase, pointers_of_32_bits_are_ids_from_26);
	tcase_add_plan_test(tcase, abort_over_a_base_is_in_the_words_of_the_release);
	return suite;
}
