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

/* 128G of MaxRAM is what -XX:+PrintFlagsFinal shows; a quarter of 6G is by hand. */
PLAN_TEST(zero_counts_all_memory_on_32_bit_too,
	{ "25.0.5 --cpu arm32 --variant zero --memory 6g", "heap.size", "1610612736" },
	{ "21.0.13 --cpu arm32 --memory 6g", "heap.size", "1073741824" })

PLAN_TEST(zgc_takes_an_eighth_of_the_address_space_at_most,
	{ "17.0.18 -- -XX:+UseZGC -Xms16m -Xmx17t", "findings", "max supported heap size is 16384G" },
	{ "25.0.5 --cpu riscv64 --va-bits sv39 -- -XX:+UseZGC -Xmx32766m", "start_probability", "1" },
	{ "25.0.5 --cpu riscv64 --va-bits sv39 -- -XX:+UseZGC -Xmx0x800200001",
	  "findings", "Java heap too large (max supported heap size is 32G)" })

PLAN_TEST(g1_keeps_compressed_oops_up_to_32736m_where_it_has_the_fix,
	{ "21.0.10 -- -XX:+UseG1GC -Xmx32257m", "heap.compressed_oops", "false" },
	{ "21.0.13 --cpu aarch64 -- -XX:+UseG1GC -Xmx32736m", "heap.compressed_oops", "true" },
	{ "21.0.13 --cpu aarch64 -- -XX:+UseG1GC -Xmx32737m", "heap.compressed_oops", "false" },
	{ "22.0.1 -- -XX:+UseG1GC -Xmx32257m", "heap.compressed_oops", "false" },
	{ "25.0.2 -- -XX:+UseG1GC -Xmx32736m", "heap.compressed_oops", "true" })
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
	tcase_add_plan_test(tcase, zero_counts_all_memory_on_32_bit_too);
	tcase_add_plan_test(tcase, zgc_takes_an_eighth_of_the_address_space_at_most);
	tcase_add_plan_test(tcase, g1_keeps_compressed_oops_up_to_32736m_where_it_has_the_fix);
	return suite;
}
