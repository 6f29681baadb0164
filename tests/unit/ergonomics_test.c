/*
 * The collector, the sizes of heap and class space, and compressed oops.
 * Each value is what a real JVM of that release logged, or showed with -XX:+PrintFlagsFinal.
 */
#include "plan_case.h"

/* clang-format off */
PLAN_TEST(small_machine_gets_g1_from_27,
	{ "17.0.18 --cores 1", "heap.collector", "Serial" },
	{ "26.0.2.1 --cores 1", "heap.collector", "Serial" },
	{ "27.0.1 --cores 1", "heap.collector", "G1" },
	{ "26.0.2.1 --memory 1g", "heap.collector", "Serial" },
	{ "27.0.1 --memory 1g", "heap.collector", "G1" })

PLAN_TEST(default_heap_sees_128g_up_to_25,
	{ "17.0.18 --memory 256g -- -XX:-UseCompressedOops", "heap.size", "34359738368" },
	{ "25.0.2 --memory 256g -- -XX:-UseCompressedOops", "heap.size", "34359738368" },
	{ "26.0.2.1 --memory 256g -- -XX:-UseCompressedOops", "heap.size", "68719476736" })

PLAN_TEST(default_heap_grows_for_the_old_generation_up_to_23,
	{ "17.0.18 --memory 1g -- -XX:+UseSerialGC -Xmn512m", "heap.size", "274726912" },
	{ "23.0.2 --memory 1g -- -XX:+UseSerialGC -Xmn512m", "heap.size", "274726912" },
	{ "24.0.2 --memory 1g -- -XX:+UseSerialGC -Xmn512m", "heap.size", "268435456" })

PLAN_TEST(g1_keeps_compressed_oops_longer_from_25,
	{ "24.0.2 -- -Xmx32300m", "heap.compressed_oops", "false" },
	{ "25.0.2 -- -Xmx32300m", "heap.compressed_oops", "true" })

PLAN_TEST(shenandoah_keeps_two_regions_back_in_26,
	{ "25.0.2 -- -XX:+UseShenandoahGC -Xmx32720m", "heap.compressed_oops", "true" },
	{ "25.0.5 -- -XX:+UseShenandoahGC -Xmx32720m", "heap.compressed_oops", "false" },
	{ "26.0.2.1 -- -XX:+UseShenandoahGC -Xmx32720m", "heap.compressed_oops", "false" },
	{ "27.0.1 -- -XX:+UseShenandoahGC -Xmx32720m", "heap.compressed_oops", "true" })

PLAN_TEST(cards_bound_a_heap_without_cards_up_to_25,
	{ "25.0.2 -- -XX:+UnlockExperimentalVMOptions -XX:+UseEpsilonGC -Xmx32767m",
	  "heap.compressed_oops", "false" },
	{ "26.0.2.1 -- -XX:+UnlockExperimentalVMOptions -XX:+UseEpsilonGC -Xmx32767m",
	  "heap.compressed_oops", "true" })

PLAN_TEST(class_space_is_whole_root_chunks,
	{ "17.0.3 -- -Xshare:off -XX:CompressedClassSpaceSize=5m",
	  "layout.class_space.size", "8388608" },
	{ "17.0.8 -- -Xshare:off -XX:CompressedClassSpaceSize=5m",
	  "layout.class_space.size", "16777216" },
	{ "17.0.18 -- -Xshare:off -XX:CompressedClassSpaceSize=5m",
	  "layout.class_space.size", "16777216" },
	{ "20.0.2 -- -Xshare:off -XX:CompressedClassSpaceSize=5m",
	  "layout.class_space.size", "8388608" },
	{ "21.0.10 -- -Xshare:off -XX:CompressedClassSpaceSize=5m",
	  "layout.class_space.size", "16777216" },
	{ "27.0.1 -- -Xshare:off -XX:CompressedClassSpaceSize=5m",
	  "layout.class_space.size", "16777216" })

PLAN_TEST(class_space_is_within_four_fifths_of_metaspace,
	{ "17.0.18 -- -Xshare:off -XX:MaxMetaspaceSize=20971525",
	  "layout.class_space.size", "33554432" },
	{ "21.0.10 -- -Xshare:off -XX:MaxMetaspaceSize=20971525",
	  "layout.class_space.size", "33554432" },
	{ "22.0.1 -- -Xshare:off -XX:MaxMetaspaceSize=20971525",
	  "layout.class_space.size", "16777216" },
	{ "27.0.1 -- -Xshare:off -XX:MaxMetaspaceSize=20971525",
	  "layout.class_space.size", "16777216" },
	{ "21.0.10 -- -Xshare:off -XX:MaxMetaspaceSize=100m",
	  "layout.class_space.size", "83886080" },
	{ "22.0.1 -- -Xshare:off -XX:MaxMetaspaceSize=100m",
	  "layout.class_space.size", "83886080" })

PLAN_TEST(adjusted_class_space_is_a_warning_from_24,
	{ "23.0.2 -- -XX:CompressedClassSpaceSize=20m", "findings", "" },
	{ "24.0.2 -- -XX:CompressedClassSpaceSize=20m",
	  "findings",
	  "CompressedClassSpaceSize adjusted from user input 20971520 bytes to 33554432 bytes" })

PLAN_TEST(preview_takes_compressed_oops_from_shenandoah_in_28,
	{ "27.0.1 -- -XX:+UseShenandoahGC --enable-preview", "heap.compressed_oops", "true" },
	{ "28 -- -XX:+UseShenandoahGC --enable-preview", "heap.compressed_oops", "false" })
/* clang-format on */

Suite *test_suite(void)
{
	TCase *tcase;
	Suite *suite = suite_with_case("ergonomics", &tcase);

	tcase_add_plan_test(tcase, small_machine_gets_g1_from_27);
	tcase_add_plan_test(tcase, default_heap_sees_128g_up_to_25);
	tcase_add_plan_test(tcase, default_heap_grows_for_the_old_generation_up_to_23);
	tcase_add_plan_test(tcase, g1_keeps_compressed_oops_longer_from_25);
	tcase_add_plan_test(tcase, shenandoah_keeps_two_regions_back_in_26);
	tcase_add_plan_test(tcase, cards_bound_a_heap_without_cards_up_to_25);
	tcase_add_plan_test(tcase, class_space_is_whole_root_chunks);
	tcase_add_plan_test(tcase, class_space_is_within_four_fifths_of_metaspace);
	tcase_add_plan_test(tcase, adjusted_class_space_is_a_warning_from_24);
	tcase_add_plan_test(tcase, preview_takes_compressed_oops_from_shenandoah_in_28);
	return suite;
}
