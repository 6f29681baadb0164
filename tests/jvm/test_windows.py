"""The Windows JDKs: random launches, and pairs of archive and run. README.md has the variables."""

import os
import sys
from collections import Counter

from tests.jvm.application import APP, MTIME, Application
from tests.jvm.differential import LiveTest, named_cases
from tests.jvm.pairs import FILES, PATHS, Pair, copy_all
from tests.jvm.test_check import PairTest
from tests.jvm.windows import RELEASES, WindowsDice, WindowsRecorder, windows_jvm

# One step of a FILETIME later than the dump saw.
LATER = MTIME * 10**9 + 100
SPELLINGS = [
    Pair("class-path", "app.jsa", "-cp lib|a.jar;lib|b.jar A"),
    Pair("class-path", "app.jsa", "-cp LIB\\A.JAR;.\\Lib\\b.Jar A"),
    Pair("class-path", "app.jsa", "-cp lib/none/../a.jar:lib/b.jar A"),
    Pair("class-path", "app.jsa", "-cp lib|a.jar:lib|b.jar -version"),
    Pair("class-path", "app.jsa", APP, lambda lib: os.utime(lib / "b.jar", ns=(LATER, LATER))),
    Pair("class-path", "app.jsa", APP, lambda lib: (lib / "b.jar").rename(lib / "B.JAR")),
    Pair("class-path", "app.jsa", "-cp moved|a.jar;moved|b.jar A", copy_all),
]
LAYERS = [pair for pair in FILES if pair.check == "base-archive"]


class WindowsLaunches(LiveTest):
    dice, recorder = WindowsDice, WindowsRecorder

    def test_plan_check_and_explain_agree_with_the_jvm(self) -> None:
        cases = named_cases([windows_jvm(release) for release in RELEASES], count=150)
        self.compare_drawn(cases, "check-jvm ONLY=windows", modest=False)


class WindowsPairs(PairTest):
    def test_check_passes_exactly_what_the_jvm_loads(self) -> None:
        seen: Counter[tuple[str, bool]] = Counter()
        for release in map(int, os.environ["RELEASES"].split()) if "RELEASES" in os.environ else RELEASES:
            app = Application(windows_jvm(release))
            for pair in SPELLINGS + LAYERS + PATHS:
                if pair.since <= release <= pair.until:
                    with self.subTest(release=release, archive=pair.archive, run=pair.run):
                        self.try_pair(app, pair, seen)
        rejected = sum(count for (_, loaded), count in seen.items() if not loaded)
        print(f"\n{seen.total()} pairs, of which the JVM rejects {rejected}", file=sys.stderr)
        self.assertTrue(0 < rejected < seen.total())
