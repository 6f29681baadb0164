"""The census equals the map that the JVM logs as it dumps: count, offsets, sizes and names."""

import re
from pathlib import Path

from tests.classfiles import MAIN, write_jar
from tests.jvm.lab import Jvm, features, jvm
from tests.support import CommandTest, Word

X86_64 = [f"x86_64-{feature}" for feature in features()]
EMULATED = ["s390x-17", "s390x-27", "arm32-17", "arm32-21", "arm32-27"]
CLASSES = ["shop/Cart", "shop/Cart$Line", "shop/pay/Überweisung", "Unnamed"]

KLASS_LINE = re.compile(r"0x([0-9a-f]+): @@ Class +(\d+) (.*)")

Klass = tuple[int, int, str]  # Address, size, name.


def map_log(java: Jvm) -> str:
    return f"-Xlog:{'aot' if java.feature >= 25 else 'cds'}+map=debug:file=map.log:none:filesize=0"


def logged_klasses(log: Path) -> list[Klass]:
    lines = (KLASS_LINE.match(line) for line in log.read_text(errors="replace").splitlines())
    return sorted((int(m[1], 16), int(m[2]), m[3].strip()) for m in lines if m)


class Census(CommandTest):
    def setUp(self) -> None:
        super().setUp()
        write_jar(self.folder / "app.jar", CLASSES, methods=3)
        names = ["java/lang/Object", "java/util/concurrent/ConcurrentSkipListMap", *CLASSES]
        self.write("app.classlist", "\n".join(names) + "\n")

    def start(self, java: Jvm, *args: Word) -> None:
        done = java.run("-Xmx128m", "-cp", "app.jar", *args, cwd=self.folder)
        self.assertEqual(done.returncode, 0, done.stdout)

    def assert_census(self, java: Jvm, name: str, kind: str) -> None:
        """The archive of this name holds the Klasses of the latest map log, and no other."""
        expected = logged_klasses(self.folder / "map.log")
        (self.folder / "map.log").unlink()
        args: list[Word] = ["inspect", "--jdk", java.home, "--klasses", self.folder / name]
        lines = self.run_ok(*args, "--format", "tsv").out.splitlines()
        rows = [dict(zip(lines[0].split("\t"), line.split("\t"))) for line in lines[1:]]
        report = self.report(*args, "--verify")

        self.assertIn("shop.pay.Überweisung", [klass[2] for klass in expected])
        found = [(int(row["address"], 16), int(row["size"]), row["name"]) for row in rows]
        self.assertEqual(found, expected)
        self.assertEqual(
            [int(row["offset"], 16) + int(report["requested_base"], 16) for row in rows],
            [klass[0] for klass in expected],
        )
        self.assertEqual(report["klasses"]["count"], len(expected))
        self.assertEqual(report["klasses"]["bytes"], sum(klass[1] for klass in expected))
        self.assertEqual((report["kind"], report["intact"], report["findings"]), (kind, True, []))

    def check_static(self, java: Jvm, *flags: str) -> None:
        files = ("-XX:SharedClassListFile=app.classlist", "-XX:SharedArchiveFile=s.jsa")
        self.start(java, "-Xshare:dump", *files, map_log(java), *flags)
        self.assert_census(java, "s.jsa", "static")

    def check_dynamic(self, java: Jvm, *flags: str) -> None:
        self.start(java, "-XX:ArchiveClassesAtExit=d.jsa", map_log(java), *flags, MAIN)
        self.assert_census(java, "d.jsa", "dynamic")

    def check_aot_cache(self, java: Jvm, *flags: str) -> None:
        configuration = ("-XX:AOTConfiguration=app.conf", map_log(java), *flags)
        self.start(java, "-XX:AOTMode=record", *configuration, MAIN)
        if java.feature >= 25:  # Before, a configuration is a class list.
            self.assert_census(java, "app.conf", "aot-configuration")
        self.start(java, "-XX:AOTMode=create", "-XX:AOTCache=app.aot", *configuration)
        self.assert_census(java, "app.aot", "static")

    def test_static_archives(self) -> None:
        for label in X86_64 + EMULATED:
            with self.subTest(label):
                self.check_static(jvm(label))

    def test_dynamic_archives(self) -> None:
        for label in X86_64 + EMULATED:
            with self.subTest(label):
                self.check_dynamic(jvm(label))

    def test_aot_caches(self) -> None:
        for java in map(jvm, X86_64 + EMULATED):
            if java.feature >= 24:
                with self.subTest(java.label):
                    self.check_aot_cache(java)

    def test_flags_that_move_klasses(self) -> None:
        for label, flag in (
            ("x86_64-17", "-XX:-UseCompressedClassPointers"),
            ("x86_64-21", "-XX:SharedBaseAddress=0x2000000000"),
            ("x86_64-25", "-XX:+UseCompactObjectHeaders"),
            ("x86_64-26", "-XX:+UseZGC"),
            ("x86_64-27", "-XX:-UseCompactObjectHeaders"),
            ("x86_64-27", "-XX:ObjectAlignmentInBytes=16"),
        ):
            with self.subTest(label, flag=flag):
                self.check_static(jvm(label), flag)

    def test_dynamic_archive_on_a_named_base(self) -> None:
        for java in map(jvm, ("x86_64-17", "x86_64-27")):
            with self.subTest(java.label):
                base = self.folder / f"{java.label}.jsa"
                self.start(java, "-Xshare:dump", f"-XX:SharedArchiveFile={base}")
                self.check_dynamic(java, f"-XX:SharedArchiveFile={base}")
