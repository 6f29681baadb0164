"""The address budget in reports, and --address-limit. The figures of real JVMs are from
x86_64 builds on two cores; tests/jvm/test_budget.py takes them anew."""

import resource
import subprocess
from typing import Any

from tests.support import ENVIRONMENT, KLASSPLAN, CommandTest, Word, finding_ids

M = 1 << 20
TARGET = ("--release", "25.0.2", "--cpu", "x86_64", "--cores", "2")


class BudgetTest(CommandTest):
    arena_max = "0"

    def plan(self, *args: Word, status: int = 0) -> Any:
        return self.report("plan", *TARGET, "--env", *args, status=status, env={"MALLOC_ARENA_MAX": self.arena_max})

    def limited(self, limit: str, *args: Word, status: int = 0) -> Any:
        return self.plan("--address-limit", limit, *args, status=status)


class Items(BudgetTest):
    arena_max = "1"

    def test_items_have_rules_and_add_up(self) -> None:
        for cpu in ("x86_64", "aarch64", "ppc64le", "s390x", "riscv64", "arm32"):
            for collector in ("Serial", "Parallel", "G1"):
                args = ("--release", "21", "--cpu", cpu, "--", "-Xmx1g", f"-XX:+Use{collector}GC")
                with self.subTest(cpu=cpu, collector=collector):
                    budget = self.report("plan", *args)["address_budget"]
                    self.assertEqual(sum(i["size"] for i in budget["items"]), budget["total"])
                    self.assertTrue(all(i["rule"] for i in budget["items"] + budget["growth"]))
                    self.assertEqual(
                        budget["total"] + sum(i["size"] for i in budget["growth"]),
                        budget["total_with_growth"],
                    )
                    self.assertEqual(budget["measured"], cpu == "x86_64")

    def test_without_a_limit_there_is_one_line_and_no_advice(self) -> None:
        budget = self.plan()["address_budget"]
        self.assertEqual([budget[key] for key in ("limit", "failure", "advice")], [None] * 3)
        text = self.run_ok("plan", *TARGET, "--", "MALLOC_ARENA_MAX=1", "java").out
        self.assertRegex(text, r"\nBudget: +3.1G to start.* classes fit\n")
        self.assertNotIn("code cache", text)

    def test_default_heap_follows_the_limit(self) -> None:
        least = self.plan()["address_budget"]["least_limit"]
        self.assertEqual(self.limited(str(least))["start_probability"], 1)
        self.assertEqual(self.limited(str(least - 8 * M), status=1)["start_probability"], 0)

    def test_class_capacity(self) -> None:
        def classes(*flags: str) -> Any:
            capacity = self.plan("--", *flags)["address_budget"]["class_capacity"]
            return capacity and capacity["classes"]

        # The 24,970 classes of JDK 25 take 17.4M, and 26.9M with compact headers.
        size = "-XX:CompressedClassSpaceSize=16m"
        self.assertEqual(classes(size), 22000)
        self.assertEqual(classes(size, "-XX:+UseCompactObjectHeaders"), 14000)
        self.assertIsNone(classes("-XX:-UseCompressedClassPointers"))


class Limit(BudgetTest):
    arena_max = "1"

    def test_first_denial_is_named_in_the_jvms_words(self) -> None:
        for limit, item, words in (
            ("20m", "libraries", "failed to map segment from shared object"),
            ("100m", "module image", "dies without a message"),
            ("300m", "code cache", "Could not reserve enough space for code cache (245760K)"),
            ("2g", "Java heap", "Could not reserve enough space for 4194304 KB object heap"),
            ("4550m", "mark bitmap", "guarantee(rs.is_reserved()) failed"),
            ("4610m", "mark stack", "Failed to allocate initial concurrent mark overflow"),
            ("5g", "class space", "Could not allocate compressed class space: 1073741824 bytes"),
            ("5700m", "metaspace", "Failed to reserve memory for metaspace"),
        ):
            with self.subTest(limit):
                report = self.limited(limit, "--", "-Xmx4g", status=1)
                self.assertEqual(finding_ids(report), ["over-address-limit"])
                self.assertIn(words, report["findings"][0]["message"])
                self.assertEqual(report["address_budget"]["failure"]["item"], item)
                self.assertIn(item, report["verdict"])
                self.assertEqual((report["start_probability"], report["cds"]["mapped"]), (0, False))

    def test_one_start_fails_too(self) -> None:
        for limit in ("2g", "5g", "5700m"):
            for pick in (("--seed", "1"), ("--at", "0x6000000")):
                with self.subTest(limit=limit, pick=pick):
                    report = self.limited(limit, *pick, "--", "-Xmx4g", status=1)
                    self.assertEqual(finding_ids(report)[0], "over-address-limit")

    def test_large_archive_is_dropped(self) -> None:
        args = ("--archive-size", "900m", "--", "-Xmx64m")
        report = self.limited("2g", *args)
        self.assertEqual(finding_ids(report), ["no-room-for-archive"])
        self.assertEqual((report["start_probability"], report["cds"]["mapped"]), (1, False))
        self.assertIsNone(report["layout"]["archive"])
        self.assertTrue(report["address_budget"]["drops_cds"])
        self.assertIn("drop CDS", report["verdict"])
        cured = self.limited("2g", *args, *report["address_budget"]["advice"]["flags"])
        self.assertTrue(cured["cds"]["mapped"])

        required = self.limited("2g", *args, "-Xshare:on", status=1)
        self.assertIn("Unable to use shared archive", required["findings"][0]["message"])

    def test_limit_of_this_shell_counts_only_for_a_local_jdk(self) -> None:
        def limit_seen(*target: str) -> str:
            return subprocess.run(
                [KLASSPLAN, "plan", *target, "--get", "address_budget.limit"],
                env=ENVIRONMENT,
                preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_AS, (1 << 46, 1 << 46)),
                capture_output=True,
                text=True,
                check=True,
            ).stdout.strip()

        self.assertEqual(limit_seen(), str(1 << 46))
        self.assertEqual(limit_seen(*TARGET), "")


class Arenas(BudgetTest):
    def test_the_arenas_of_earlier_threads_decide(self) -> None:
        """With glibc's defaults. Each row is what that JDK did; None is a start."""
        for release, megabytes, flags, denied in (
            ("21.0.10", 3328, "", "class space"),
            ("21.0.10", 4608, "", None),
            ("21.0.10", 1926, "-Xmx256m", "class space"),
            ("21.0.10", 2166, "-Xmx256m", "metaspace"),
            ("21.0.10", 2296, "-Xmx256m", None),
            ("21.0.10", 2332, "-Xmx256m", "JVM threads"),
            ("21.0.10", 2350, "-Xmx256m", None),
            ("17.0.18", 1787, "-Xmx256m -XX:+UseSerialGC", "metaspace"),
            ("17.0.18", 1847, "-Xmx256m -XX:+UseSerialGC", None),
            ("25.0.2", 3738, "-Xmx3g -XX:+UseParallelGC -XX:CompressedClassSpaceSize=16m", "metaspace"),
            ("21.0.10", 1860, "-Xmx256m -XX:+UseSerialGC", None),
            ("21.0.10", 2226, "-Xmx256m", "metaspace"),
            ("17.0.18", 2220, "-Xmx256m", None),
            ("21.0.10", 2310, "-Xmx64m -Xshare:off", "JVM threads"),
            ("21.0.10", 2320, "-Xmx64m -Xshare:off", None),
        ):
            with self.subTest(release, limit=megabytes, flags=flags):
                words = ("--release", release, "--", *flags.split())
                report = self.limited(f"{megabytes}m", *words, status=int(bool(denied)))
                self.assertEqual((report["address_budget"]["failure"] or {}).get("item"), denied)

    def test_every_limit_from_the_needed_one_will_do(self) -> None:
        budget = self.plan("--", "-Xmx256m")["address_budget"]
        self.assertEqual(budget["needed_limit"] - budget["total"], 15 * 64 * M)
        for more in range(0, 64, 8):
            self.limited(str(budget["needed_limit"] + more * M), "--", "-Xmx256m")
        message = self.limited("2g", "--", "-Xmx256m", status=1)["findings"][0]["message"]
        self.assertIn(f"need a limit of {-(-budget['needed_limit'] // M)}M", message)

    def test_start_without_room_to_grow_is_a_warning(self) -> None:
        self.assertEqual(finding_ids(self.limited("2296m", "--", "-Xmx256m")), ["address-limit-tight"])
        ample = self.limited("4g", "--", "-Xmx64m")
        self.assertEqual((ample["findings"], ample["address_budget"]["advice"]["flags"]), ([], []))

    def test_a_narrow_address_space_is_a_limit(self) -> None:
        report = self.plan("--va-bits", 32, "--", "-Xmx1500m", "-XX:ReservedCodeCacheSize=1500m", status=1)
        self.assertIn("32 address bits", report["verdict"])
        self.assertTrue(report["address_budget"]["advice"]["fits"])


class Advice(BudgetTest):
    def advice(self, limit: str, *args: Word) -> Any:
        return self.limited(limit, *args, status=1)["address_budget"]["advice"]

    def test_suggested_flags_fit_by_the_plan_itself(self) -> None:
        for limit in ("280m", "330m", "512m", "1g", "3g", "6g"):
            for collector in ("G1", "Parallel", "Z"):
                flags = ("-Xms8g", "-Xmx8g", f"-XX:+Use{collector}GC")
                with self.subTest(limit=limit, collector=collector):
                    advice = self.advice(limit, "--", *flags)
                    pasted = (advice["environment"] or "env", "java", *flags, *advice["flags"])
                    report = self.limited(limit, "--", *pasted)
                    again = report["address_budget"]["advice"]
                    self.assertEqual(report["address_budget"]["total"], advice["total"])
                    self.assertEqual((again["environment"], again["flags"]), (None, []))
                    self.assertEqual(finding_ids(report), [] if advice["leaves_room"] else ["address-limit-tight"])

    def test_flags_alone_are_preferred_and_the_heap_goes_last(self) -> None:
        advice = self.advice("2700m", "--", "-Xmx1000m", "-XX:CompressedClassSpaceSize=2g")
        self.assertEqual((advice["environment"], advice["heap"]), (None, 1000 * M))
        self.assertEqual(self.advice("1g")["environment"], "MALLOC_ARENA_MAX=1")

    def test_only_what_changes_is_named(self) -> None:
        advice = self.advice("2g", "--", "-Xmx256m", "-XX:ReservedCodeCacheSize=32m")
        self.assertEqual(advice["flags"], ["-XX:CompressedClassSpaceSize=256m"])

    def test_the_heap_stays_usable_when_the_collector_changes(self) -> None:
        advice = self.advice("512m", "--release", "21.0.10", "--", "-XX:+UseZGC")
        self.assertIn("-XX:+UseSerialGC", advice["flags"])
        self.assertGreater(advice["heap"], 100 * M)

    def test_class_space_that_is_wanted_stays(self) -> None:
        advice = self.advice("1g", "--min-class-space", "400m")
        self.assertIn("-XX:CompressedClassSpaceSize=400m", advice["flags"])

    def test_parts_shrink_with_the_heap_and_the_code_cache(self) -> None:
        heap = ("-Xmx4g", "-Xmn1g", "-XX:SoftMaxHeapSize=2g")
        code = ("-XX:InitialCodeCacheSize=200m", "-XX:ProfiledCodeHeapSize=100m")
        self.assertEqual(
            self.advice("1g", "--", *heap, *code)["options"],
            "-Xmx480m -Xmn120m -XX:SoftMaxHeapSize=240m -XX:CompressedClassSpaceSize=64m "
            "-XX:ReservedCodeCacheSize=64m -XX:InitialCodeCacheSize=64m -XX:-SegmentedCodeCache",
        )

    def test_a_smaller_heap_does_not_cost_the_archive(self) -> None:
        run = ("--archive", "x86_64-25/classes_nocoops.jsa", "--", "-Xmx40g")
        cured = self.limited("8g", *run, *self.advice("8g", *run)["flags"])
        self.assertEqual((cured["cds"]["mapped"], cured["findings"]), (True, []))
        self.assertNotIn("Oops", self.advice("8g", "--", "-Xmx40g")["options"])

    def test_limit_that_nothing_fits_names_the_floor(self) -> None:
        for limit in ("1", "2097152", "200m"):
            with self.subTest(limit):
                report = self.limited(limit, status=1)
                self.assertFalse(report["address_budget"]["advice"]["fits"])
                self.assertRegex(report["findings"][0]["fix"], r"The floor is 27\dM")

    def test_text_has_the_table_and_a_command_that_can_be_pasted(self) -> None:
        flags = " ".join(self.advice("300m")["flags"])
        text = self.run_ok("plan", *TARGET, "--address-limit", "300m", status=1).out
        self.assertRegex(text, r"\n! code cache +241.9M  ReservedCodeCacheSize")
        unfolded = " ".join(text.replace("\\\n", "").split())
        self.assertIn(f"export MALLOC_ARENA_MAX=1 java {flags} ", unfolded)
        self.assertLessEqual(max(map(len, text.splitlines())), 100)

    def test_absurd_sizes_do_not_wrap(self) -> None:
        for flag, most in (
            ("ReservedCodeCacheSize", 2**64 - 1),
            ("VMThreadStackSize", 2**53 - 1),
            ("ParallelGCThreads", 2**31 - 1),
        ):
            with self.subTest(flag):
                report = self.limited("8g", "--", f"-XX:{flag}={most}", status=1)
                self.assertGreater(report["address_budget"]["total"], 8 << 30)
