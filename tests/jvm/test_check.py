"""`klassplan check` against `java -Xshare:on` and `-XX:AOTMode=on`, pair by pair.

RELEASES="22 23 24 26" runs the pairs on other releases than the usual four.
"""

import os
import re
import sys
import unittest
from collections import Counter
from dataclasses import dataclass
from typing import Any

from tests.jvm.application import APP, Application, application
from tests.jvm.pairs import PAIRS, Pair
from tests.support import finding_ids, klassplan

RELEASES = [int(word) for word in os.environ.get("RELEASES", "17 21 25 27").split()]
HEAP_IN_USE = re.compile(r"Heap data mapped|Trying to map heap data|Loaded heap|materialization")
# These only ever warn.
ADVISORY = {"heap-objects", "class-loader"}


@dataclass
class Outcome:
    loaded: bool
    started: bool
    log: str
    status: int
    report: Any

    def result(self, check: str) -> str | None:
        return next((row["result"] for row in self.report["checks"] if row["id"] == check), None)


def run_both(app: Application, archive: str, run: str) -> Outcome:
    if archive.endswith((".aot", ".conf")):
        words = ["-XX:AOTMode=on", f"-XX:AOTCache={archive}", *app.words(run)]
    else:
        words = ["-Xshare:on", *app.words(f"-XX:SharedArchiveFile={archive} {run}")]
    tags = "cds,cds+heap,class+load" + (",aot,aot+heap" if app.java.feature >= 25 else "")
    done = app.java.run(f"-Xlog:{tags}", "-showversion", *words, cwd=app.folder)
    ours = klassplan(
        "check", "-f", "json", "--jdk", app.java.home, "--", "java", *words, cwd=app.folder
    )
    # Some options turn CDS off with no more than a warning, even where it is required.
    loaded = done.returncode == 0 and ", sharing)" in done.stdout
    return Outcome(loaded, done.returncode == 0, done.stdout, ours.status, ours.reports[0])


class PairTest(unittest.TestCase):
    def assert_warnings_hold(self, pair: Pair, outcome: Outcome) -> None:
        ids = finding_ids(outcome.report)
        if pair.check == "heap-objects":
            usable = outcome.result("heap-objects") and "heap-objects-unusable" not in ids
            self.assertEqual(bool(usable), bool(HEAP_IN_USE.search(outcome.log)))
        main = re.search(r"\] (?:A|p\.M) source: (shared objects file)?", outcome.log)
        if main and pair.archive != "jdk.jsa":
            self.assertEqual("app-classes-unused" in ids, not main[1], ids)

    def try_pair(self, app: Application, pair: Pair, seen: Counter[tuple[str, bool]]) -> None:
        app.restore()
        archive = pair.archive(app) if callable(pair.archive) else app.archive(pair.archive).name
        pair.change(app.folder / "lib")
        outcome = run_both(app, archive, pair.run)
        seen[pair.check, outcome.loaded] += 1
        said = f"{archive}: {outcome.report['findings']}\n{outcome.log[-600:]}"
        # A JVM may load its archive, and then run older classes or pass over the application's.
        harmed = {"stale-classes", "app-classes-unused"} & set(finding_ids(outcome.report))
        doubted = any(finding["doubt"] for finding in outcome.report["findings"])
        self.assertEqual(outcome.status, 1 if harmed or not outcome.loaded else 3 if doubted else 0, said)
        self.assertEqual(outcome.report["start_probability"] > 0, outcome.started, said)
        if outcome.loaded:
            self.assertTrue(outcome.report["cds"]["mapped"])
            self.assert_warnings_hold(pair, outcome)
        else:
            self.assertEqual(outcome.result(pair.check), "fail", said)


class LivePairs(PairTest):
    def test_check_passes_exactly_what_the_jvm_loads(self) -> None:
        seen: Counter[tuple[str, bool]] = Counter()
        for release in RELEASES:
            for pair in PAIRS:
                if pair.since <= release <= pair.until:
                    with self.subTest(release=release, archive=pair.archive, run=pair.run):
                        self.try_pair(application(f"x86_64-{release}"), pair, seen)
        rejected = sum(count for (_, loaded), count in seen.items() if not loaded)
        print(f"\n{seen.total()} pairs, of which the JVM rejects {rejected}", file=sys.stderr)
        if "RELEASES" not in os.environ:
            self.assertGreaterEqual(seen.total(), 150)
            for check in {pair.check for pair in PAIRS} - ADVISORY:
                self.assertGreater(seen[check, False], 0, f"no JVM rejects a pair over {check}")

    def test_the_largest_heap_that_it_names_is_exact(self) -> None:
        for release in RELEASES:
            app = application(f"x86_64-{release}")
            app.restore()
            archive = app.archive("app.jsa").name
            for collector in ("-XX:+UseG1GC", "-XX:+UseSerialGC", "-XX:+UseParallelGC"):
                with self.subTest(release=release, collector=collector):
                    run = f"{collector} -Xms64m {APP}"
                    most = run_both(app, archive, run).report["limits"]["max_heap"]
                    self.assertTrue(run_both(app, archive, f"-Xmx{most} {run}").loaded)
                    self.assertFalse(run_both(app, archive, f"-Xmx{most + 1} {run}").loaded)

    def test_a_changed_jar_that_the_jvm_overlooks_stops_the_gate(self) -> None:
        app = application("x86_64-25")
        app.restore()
        archive = app.archive("app.aot").name
        (app.folder / "lib/b.jar").touch()
        outcome = run_both(app, archive, APP)
        self.assertTrue(outcome.loaded)
        self.assertEqual((finding_ids(outcome.report)[0], outcome.status), ("jar-time-differs", 3))
        with open(app.folder / "lib/b.jar", "ab") as jar:
            jar.write(b"more")
        outcome = run_both(app, archive, APP)
        self.assertTrue(outcome.loaded)
        self.assertEqual((finding_ids(outcome.report)[0], outcome.status), ("stale-classes", 1))

    def test_archives_of_other_cpus(self) -> None:
        for label in ("s390x-17", "arm32-21", "x86-21", "aarch64-25"):
            app = application(label)
            archive = app.archive("app.jsa").name
            for run, loads in ((APP, True), ("-cp lib/b.jar:lib/a.jar A", False)):
                with self.subTest(label=label, run=run):
                    outcome = run_both(app, archive, run)
                    self.assertEqual(outcome.loaded, loads, outcome.log[-600:])
                    self.assertEqual(outcome.result("class-path"), "pass" if loads else "fail")
                    self.assertEqual(outcome.status, 0 if loads else 1)
