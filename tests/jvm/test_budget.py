"""Real JVMs under `ulimit -v`: the floor, what fails first, and the flags that are suggested."""

import os
import random
import re
import subprocess
import sys
from collections import Counter
from typing import Any, Mapping, Sequence

from tests.jvm.lab import Jvm, features, jvm
from tests.support import ENVIRONMENT, CommandTest, klassplan

M = 1 << 20
ONE_ARENA = {"MALLOC_ARENA_MAX": "1"}
LTS = ("x86_64-17", "x86_64-21", "x86_64-25")
LIMITS = (512, 576, 640, 768, 900, 1024, 1200, 1400, 1536, 1700, 1900, 2048, 2304, 2560, 3072,
          3500, 4096, 5000, 6144, 7000, 8192)  # fmt: skip
THREADS = """
public class Threads {
    public static void main(String[] args) {
        var all = new java.util.concurrent.Phaser(31);
        for (int i = 0; i < 30; i++)
            new Thread(all::arriveAndAwaitAdvance).start();
        System.gc();
        all.arriveAndAwaitAdvance();
        System.out.println(System.getProperty("java.vm.info"));
    }
}
"""


class Limited(CommandTest):
    arena_max = "0"  # In the plans; 0 leaves it to glibc.

    def java(
        self,
        vm: Jvm,
        limit: int,
        flags: Sequence[str],
        env: Mapping[str, str],
        main: str = "-version",
    ) -> subprocess.CompletedProcess[str]:
        """With glibc's default arenas, unless `env` says otherwise."""
        plain = {k: v for k, v in ENVIRONMENT.items() if not k.startswith(("MALLOC_", "GLIBC_"))}
        script = f'ulimit -c 0; ulimit -v {limit // 1024}; exec "$@"'
        return subprocess.run(
            ["sh", "-c", script, "sh", *vm.command(*flags, main)],
            cwd=self.folder,
            env=plain | dict(env),
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            timeout=60,
            check=False,
        )

    def plan(self, vm: Jvm, flags: Sequence[str], limit: int | None = None) -> Any:
        cores = len(os.sched_getaffinity(0))
        options = ["--jdk", str(vm.home), "--cores", str(cores), "--format", "json"]
        options += ["--address-limit", str(limit or "unlimited")]
        result = klassplan("plan", *options, "--", *flags, env={"MALLOC_ARENA_MAX": self.arena_max})
        self.assertIn(result.status, (0, 1), result.err)
        return result.reports[0]

    def measured_features(self) -> list[int]:
        return [n for n in features() if self.plan(jvm(f"x86_64-{n}"), [])["address_budget"]["measured"]]

    def assert_advice_works(
        self, vm: Jvm, limit: int, flags: Sequence[str], main: str = "-version"
    ) -> Any:
        advice = self.plan(vm, flags, limit)["address_budget"]["advice"]
        env = dict([advice["environment"].split("=")]) if advice["environment"] else {}
        self.assertTrue(advice["fits"])
        run = self.java(vm, limit, [*flags, *advice["flags"]], env, main)
        self.assertEqual(run.returncode, 0, f"{advice}\n{run.stdout}")
        self.assertNotIn("warning", run.stdout)
        if "-Xshare:off" not in [*flags, *advice["flags"]]:
            self.assertIn("sharing", run.stdout)
        return advice


class Advice(Limited):
    def test_jvm_starts_with_the_suggested_flags(self) -> None:
        for label in LTS:
            for words in ("", "-Xms2g -Xmx6g -XX:+UseParallelGC"):
                flags = words.split()
                for limit in LIMITS:
                    with self.subTest(label, limit=limit, flags=flags):
                        advice = self.assert_advice_works(jvm(label), limit * M, flags)
                        self.assertTrue(advice["leaves_room"])

    def test_other_collectors_and_releases(self) -> None:
        for label in (*LTS, "x86_64-23", "x86_64-27"):
            for collector in ("Serial", "Z", "Shenandoah"):
                for limit in (512, 1500, 4096):
                    with self.subTest(label, limit=limit, collector=collector):
                        flags = ["-Xmx3g", f"-XX:+Use{collector}GC"]
                        self.assert_advice_works(jvm(label), limit * M, flags)

    def test_flags_that_size_parts_of_the_heap_or_the_code_cache(self) -> None:
        segments = "-XX:NonNMethodCodeHeapSize=16m -XX:{0}=150m -XX:Non{0}=150m"
        for label in LTS:
            for words in (
                "-Xms4g -Xmx4g -Xmn2g -XX:+UseParallelGC",
                "-Xms4g -Xmx4g -XX:NewSize=1g -XX:MaxNewSize=2g -XX:+UseSerialGC",
                "-Xmx4g -XX:SoftMaxHeapSize=3g",
                "-XX:ReservedCodeCacheSize=512m -XX:InitialCodeCacheSize=256m",
                "-XX:ReservedCodeCacheSize=316m " + segments.format("ProfiledCodeHeapSize"),
            ):
                for limit in (1024, 3072):
                    with self.subTest(label, limit=limit, flags=words):
                        self.assert_advice_works(jvm(label), limit * M, words.split())

    def test_application_with_threads_runs(self) -> None:
        source = self.write("Threads.java", THREADS)  # The JVM compiles it, which is work too.
        for label in LTS:
            for limit in (512, 2560, 4096):
                with self.subTest(label, limit=limit):
                    self.assert_advice_works(jvm(label), limit * M, [], str(source))

    def test_limits_near_the_floor(self) -> None:
        for label in LTS:
            floor = self.plan(jvm(label), [], 100 * M)["address_budget"]["advice"]["total"]
            for more in (1, 20, 50, 100, 150):
                with self.subTest(label, more=more):
                    self.assert_advice_works(jvm(label), floor + more * M, [])


class Arenas(Limited):
    def test_verdict_with_the_c_librarys_defaults(self) -> None:
        """Half of the limits lie where the arenas decide: between the floor and the needed limit."""
        seed = os.environ.get("SEED") or str(random.randrange(10**6))
        dice, tally = random.Random(seed), Counter()
        choices = (
            ["", "", "-XX:+UseSerialGC", "-XX:+UseParallelGC", "-XX:+UseShenandoahGC", "-XX:+UseZGC"],
            ["", "", "-Xmx64m", "-Xmx256m", "-Xmx1g"],
            ["", "", "-XX:CompressedClassSpaceSize=64m", "-XX:MaxMetaspaceSize=256m"],
            ["", "", "", "-XX:ReservedCodeCacheSize=64m", "-Xint", "-Xss4m", "-Xshare:off"],
        )
        for _ in range(int(os.environ.get("COUNT", 240))):
            vm, flags = jvm(dice.choice(LTS)), [flag for flag in map(dice.choice, choices) if flag]
            budget = self.plan(vm, flags)["address_budget"]
            low, high = dice.choice([(512 * M, 8192 * M), (budget["least_limit"], budget["needed_limit"] + M)])
            limit = dice.randrange(low, high) // M * M
            predicted = self.plan(vm, flags, limit)["start_probability"] > 0.5
            started = self.java(vm, limit, flags, {}).returncode == 0
            tally[predicted, started] += 1
            with self.subTest(vm.label, limit=limit // M, flags=flags):
                self.assertTrue(started or limit < budget["needed_limit"])
                if not started:
                    self.assert_advice_works(vm, limit, flags)
            if predicted != started:
                print(f"\n{vm.label} {limit // M}M {flags}: {'started' if started else 'died'}", file=sys.stderr)
        print(f"\nSEED={seed}: (predicted, started): {dict(tally)}", file=sys.stderr)
        self.assertGreaterEqual(tally[True, True] + tally[False, False], 0.95 * tally.total())


class Floor(Limited):
    def test_floor_is_within_three_percent(self) -> None:
        small = ["-Xmx64m", "-XX:CompressedClassSpaceSize=16m", "-XX:ReservedCodeCacheSize=16m"]
        configurations = (
            [*small, "-XX:+UseG1GC"],
            [*small, "-XX:+UseParallelGC", "-XX:ActiveProcessorCount=32"],
            ["-Xmx5g", "-XX:+UseParallelGC", "-Xint", "-Xshare:off"],
            ["-Xmx5g", "-XX:+UseG1GC", "-Xss8m", "-XX:MaxMetaspaceSize=64m"],
            ["-Xmx256m", "-XX:+UseZGC"],
            ["-XX:+UseSerialGC"],  # The heap follows the limit.
        )
        for feature in self.measured_features():
            vm = jvm(f"x86_64-{feature}")
            for flags in configurations:
                with self.subTest(vm.label, flags=flags):
                    floor = self.plan(vm, flags)["address_budget"]["least_limit"]
                    above = self.java(vm, floor * 103 // 100, flags, ONE_ARENA)
                    self.assertEqual(above.returncode, 0, above.stdout)
                    below = self.java(vm, floor * 97 // 100, flags, ONE_ARENA)
                    self.assertNotEqual(below.returncode, 0)


class Items(Limited):
    def test_items_agree_with_native_memory_tracking(self) -> None:
        categories = {
            "Java Heap": ["Java heap"],
            "Code": ["code cache"],
            "Class": ["class space"],
            "Metaspace": ["metaspace"],
            "GC": ["card table", "card tables", "offset table", "mark bitmap", "mark stack",
                   "compaction regions", "compaction blocks"],
        }  # fmt: skip
        tracking = ["-XX:+UnlockDiagnosticVMOptions", "-XX:NativeMemoryTracking=summary"]
        for feature in self.measured_features():
            for collector in ("Serial", "Parallel", "G1"):
                vm, flags = jvm(f"x86_64-{feature}"), ["-Xmx9g", f"-XX:+Use{collector}GC"]
                items = self.plan(vm, flags)["address_budget"]["items"]
                log = vm.run(*flags, *tracking, "-XX:+PrintNMTStatistics", "-version").stdout
                for category, names in categories.items():
                    with self.subTest(vm.label, collector=collector, category=category):
                        (mapped,) = re.findall(rf"(?s)- +{category} \(.*?mmap: reserved=(\d+)", log)
                        size = sum(item["size"] for item in items if item["name"] in names)
                        self.assertAlmostEqual(size, int(mapped), delta=M)


class Failure(Limited):
    arena_max = "1"

    def test_each_large_item_fails_in_the_predicted_words(self) -> None:
        for label in (*LTS, "x86_64-27"):
            for collector in ("Serial", "Parallel", "G1"):
                vm, flags, before = jvm(label), ["-Xmx16g", "-Xms16m", f"-XX:+Use{collector}GC"], 0
                for item in self.plan(vm, flags)["address_budget"]["items"]:
                    limit, before = before + item["size"] // 2, before + item["size"]
                    if item["size"] < 20 * M or item["name"] == "module image":
                        continue
                    with self.subTest(label, collector=collector, item=item["name"]):
                        failure = self.plan(vm, flags, limit)["address_budget"]["failure"]
                        self.assertEqual(failure["item"], item["name"])
                        run = self.java(vm, limit, flags, ONE_ARENA)
                        self.assertNotEqual(run.returncode, 0)
                        # A crash report spreads the text over lines, and words the detail anew.
                        said = " ".join(run.stdout.replace("#", "").split())
                        self.assertIn(failure["message"].split(" bytes. ")[0], said)

    def test_required_archive(self) -> None:
        flags = ["-Xmx64m", "-Xshare:on"]
        for label in LTS:
            with self.subTest(label):
                failure = self.plan(jvm(label), flags, 1000 * M)["address_budget"]["failure"]
                run = self.java(jvm(label), 1000 * M, flags, ONE_ARENA)
                self.assertIn(failure["message"], " ".join(run.stdout.split()))

    def test_large_archive_is_silently_dropped(self) -> None:
        vm, archive = jvm("x86_64-25"), self.folder / "large.jsa"
        listing = [str(vm.home / "bin/jimage"), "list", str(vm.home / "lib/modules")]
        names = re.findall(r"(\S+/\S+)\.class", subprocess.check_output(listing, text=True))
        classes = self.write("classes.txt", "\n".join(names) + "\n")
        flags = ["-Xmx256m", f"-XX:SharedArchiveFile={archive}"]
        vm.run("-Xshare:dump", f"-XX:SharedClassListFile={classes}", flags[1])

        items = self.plan(vm, flags)["address_budget"]["items"]
        sizes = {item["name"]: item["size"] for item in items}
        limit = sum(sizes.values()) - sizes["CDS archive"] + 10 * M
        report = self.plan(vm, flags, limit)
        self.assertEqual((report["start_probability"], report["cds"]["mapped"]), (1, False))
        run = self.java(vm, limit, flags, ONE_ARENA)
        self.assertEqual(run.returncode, 0, run.stdout)
        self.assertNotIn("sharing", run.stdout)
