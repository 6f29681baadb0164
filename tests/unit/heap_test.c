/*
 * Where the Java heap goes.
 * Each value is what a real JVM of that release logged, or showed with -XX:+PrintFlagsFinal.
 */
#include "plan_case.h"

/* clang-format off */
PLAN_TEST(heap_leaves_room_for_the_class_space_up_to_21,
	{ "17.0.18 -- -Xshare:off -Xmx26g", "heap.start", "0x140000000" },
	{ "21.0.10 -- -Xshare:off -Xmx26g", "heap.start", "0x140000000" },
	{ "22.0.1 -- -Xshare:off -Xmx26g", "heap.start", "0x180000000" },
	{ "21.0.10 -- -Xmx26g", "heap.start", "0x180000000" })

PLAN_TEST(search_reaches_its_lowest_address_from_25,
	{ "24.0.2 -- -Xmx4g", "heap.start", "0x4d5400000", "7f0000000-7f0001000\n" },
	{ "25.0.2 -- -Xmx4g", "heap.start", "0x3c0000000", "7f0000000-7f0001000\n" })

PLAN_TEST(heap_base_of_zero_is_rounded_up_from_26,
	{ "25.0.2 -- -Xmx1g -XX:HeapBaseMinAddress=0", "heap.start", "0xc0000000" },
	{ "26.0.2.1 -- -Xmx1g -XX:HeapBaseMinAddress=0", "heap.start", "0x200000" })

PLAN_TEST(mode_follows_the_size,
	{ "25.0.2 -- -Xmx2g", "heap.start", "0x80000000" },
	{ "25.0.2 -- -Xmx2049m", "heap.start", "0x77fe00000" },
	{ "25.0.2 -- -Xmx31g", "heap.start", "0x1001000000" })

PLAN_TEST(failure_is_in_the_words_of_the_release,
	{ "24.0.2 -- -XX:+UseSerialGC -Xms16m -Xmx200t",
	  "findings", "Could not reserve enough space for 214748364800KB object heap" },
	{ "25.0.2 -- -XX:+UseSerialGC -Xms16m -Xmx200t",
	  "findings", "Could not reserve enough space for 214748364800 KB object heap" })
/* clang-format on */

Suite *test_suite(void)
{
	TCase *tcase;
	Suite *suite = suite_with_case("heap", &tcase);

	tcase_add_plan_test(tcase, heap_leaves_room_for_the_class_space_up_to_21);
	tcase_add_plan_test(tcase, search_reaches_its_lowest_address_from_25);
	tcase_add_plan_test(tcase, heap_base_of_zero_is_rounded_up_from_26);
	tcase_add_plan_test(tcase, mode_follows_the_size);
	tcase_add_plan_test(tcase, failure_is_in_the_words_of_the_release);
	return suite;
}
