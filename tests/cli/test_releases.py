"""What differs between releases in the address budget and the class path, as real JVMs have it.

The other release traits are pinned by the tables in tests/unit; `make check-mutants` finds any that
is not. The figures are from x86_64 builds on two cores.
"""

import shutil
from typing import Any

from tests.cli import test_check
from tests.support import CommandTest, finding_ids

M = 1 << 20


class Budget(CommandTest):
    def items(self, release: str, *flags: str) -> dict[str, int]:
        report = self.report("plan", "--release", release, "--cpu", "x86_64", "--cores", "2", "--", *flags)
        return {item["name"]: item["size"] for item in report["address_budget"]["items"]}

    def test_files_and_threads_are_those_of_real_builds(self) -> None:
        """The segments of all that a JVM has loaded, lib/modules, and its threads but the launcher's two."""
        for release, libraries, modules, threads in (
            ("17.0.18", 26828800, 128758746, 12),
            ("21.0.10", 28438528, 140736772, 11),
            ("23.0.2", 28090368, 143310601, 11),
            ("25.0.2", 29863936, 144302111, 11),
            ("25.0.5", 32026624, 144568663, 11),
            ("26.0.2.1", 32985088, 148658499, 11),
            ("27.0.1", 32665600, 145751998, 11),
        ):
            with self.subTest(release):
                items = self.items(release, "-XX:+UseSerialGC")
                self.assertAlmostEqual(items["libraries"], libraries, delta=0.6 * M)
                self.assertAlmostEqual(items["module image"], modules, delta=0.5 * M)
                self.assertEqual(items["JVM threads"], threads * M)

    def test_the_default_code_cache_gains_a_page(self) -> None:
        for release, size in (("25.0.2", 251658240), ("25.0.5", 251662336), ("27.0.1", 251662336)):
            given = self.items(release, f"-XX:ReservedCodeCacheSize={size}")
            self.assertEqual(self.items(release)["code cache"], given["code cache"], release)

    def test_zgc_has_three_views_without_generations(self) -> None:
        """-Xlog:gc+init says "Address Space Size: 16384M x 3" in 21 and 22, and "16384M" in 23."""
        for release, views in (("21.0.10", 3), ("22.0.1", 3), ("23.0.2", 1)):
            report = self.zgc(release, "1t", 0)
            (heap,) = (item for item in report["address_budget"]["items"] if item["name"] == "Java heap")
            self.assertEqual(heap["rule"].startswith("three views"), views == 3, release)

    def test_zgc_reserves_mark_stacks_up_to_24(self) -> None:
        """Native memory tracking has 16G of them in 24, and 224K for the whole collector in 25."""
        self.assertIn("mark stack", self.items("24.0.2", "-XX:+UseZGC", "-Xmx1g"))
        self.assertNotIn("mark stack", self.items("25.0.2", "-XX:+UseZGC", "-Xmx1g"))

    def test_zgc_fails_in_the_words_of_the_release(self) -> None:
        for release, amount in (("24.0.2", "enough"), ("25.0.2", "2G"), ("27.0.1", "2G")):
            message = self.zgc(release, "3000000k", 1)["address_budget"]["failure"]["message"]
            self.assertEqual(message, f"Failed to reserve {amount} address space for Java heap")

    def zgc(self, release: str, limit: str, status: int) -> Any:
        target = ("--release", release, "--cpu", "x86_64", "--address-limit", limit)
        return self.report("plan", *target, "--", "-XX:+UseZGC", "-Xmx2g", status=status)


class ClassPath(CommandTest):
    """The archive is of `java -jar lib/main.jar`. The status is that of the JVM with -Xshare:on."""

    archive = test_check.RecordedTables.archive
    lay_out_jars = test_check.RecordedTables.lay_out_jars
    check = test_check.RecordedTables.check

    def assert_loads_from_21(self, run: str) -> None:
        for jdk, status in ((17, 1), (21, 0), (24, 0), (25, 0)):
            with self.subTest(jdk):
                self.lay_out_jars(self.archive(f"x86_64-{jdk}/jar.jsa"))
                shutil.copytree(self.folder / "lib", self.folder / "moved", dirs_exist_ok=True)
                self.check(f"x86_64-{jdk}/jar.jsa", run, status)

    def test_a_copy_of_the_jars_will_do_from_21(self) -> None:
        self.assert_loads_from_21("-jar moved/main.jar")

    def test_a_boot_jar_that_is_not_there_does_no_harm_from_21(self) -> None:
        self.assert_loads_from_21("-Xbootclasspath/a:none.jar -jar lib/main.jar")

    def test_a_jar_that_gave_an_aot_cache_no_class_may_change(self) -> None:
        """In 25 a cache can look like this one although it holds classes, which is worth a warning."""
        self.lay_out_jars(self.archive("x86_64-27/unused.aot"))
        (self.folder / "lib/b.jar").touch()
        report = self.check("x86_64-27/unused.aot", "-cp lib/a.jar:lib/b.jar A", 0)
        self.assertNotIn("stale-classes", finding_ids(report))
