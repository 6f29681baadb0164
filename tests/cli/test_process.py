"""--pid, --core and --free-jvm, on the JVM that is installed here and on a recorded map."""

import random
import shutil
import struct
import subprocess
import unittest
from pathlib import Path
from typing import Any

from tests.classfiles import write_jar
from tests.dumps import dump
from tests.running import LOGGED, PAUSED, Running
from tests.support import ENVIRONMENT, KLASSPLAN, CommandTest, klassplan, scratch_folder

SMALL = ("-XX:ReservedCodeCacheSize=8m", "-Xint")

# From JDK 25 with -Xmx32m, but for the paths and for the two obstacles at 0x60000000 and 4G.
MAP = """\
18000000-18001000 ---p 00000000 00:00 0
18001000-18db6000 rw-p 00001000 fe:00 11 /srv/app.cache
18db6000-19000000 ---p 00000000 00:00 0
19000000-19010000 rw-p 00000000 00:00 0
19010000-19040000 ---p 00000000 00:00 0
19040000-19050000 rw-p 00000000 00:00 0
19050000-59000000 ---p 00000000 00:00 0
60000000-70000000 ---p 00000000 00:00 0
fe000000-fe800000 rw-p 00000000 00:00 0
fe800000-ffe00000 ---p 00000000 00:00 0
ffe00000-fff14000 rw-p 00dec000 fe:00 11 /srv/app.cache
fff14000-100000000 rw-p 00000000 00:00 0
100000000-140000000 ---p 00000000 00:00 0
"""


def assumed(report: Any) -> str:
    return "\n".join(report["assumptions"])


class FreeJvm(CommandTest):
    def plan(self, *args: str, status: int = 0) -> Any:
        words = ("--release", "25", "--cpu", "x86_64", "--maps", "-", *args, "--", "-Xmx32m")
        return self.report("plan", *words, stdin=MAP.encode(), status=status)

    def test_its_own_reservations_are_free_and_listed(self) -> None:
        report = self.plan("--free-jvm", "--at", "0x18000000")
        self.assertEqual(report["heap"]["start"], "0xfe000000")
        self.assertIn(
            "archive [0x18000000, 0x19000000), class space [0x19000000, 0x59000000), "
            "heap [0xfe000000, 0x100000000).",
            assumed(report),
        )

    def test_what_others_reserved_stays_in_the_way(self) -> None:
        report = self.plan("--free-jvm", "--at", "0x30000000", status=1)
        self.assertIn("[0x60000000, 0x70000000)", report["findings"][0]["message"])

    def test_without_the_option_all_is_in_the_way(self) -> None:
        self.plan("--at", "0x18000000", status=1)


class NoJvm(CommandTest):
    def test_process_that_is_no_jvm(self) -> None:
        with Running(["sh", "-c", "echo ready; read line"], "ready") as shell:
            self.refused("plan", "--pid", shell.pid, status=2, saying="not a JVM")

    def test_process_that_has_gone(self) -> None:
        with subprocess.Popen(["true"]) as gone:
            pass
        self.refused("decode", "--pid", gone.pid, 1, status=2, saying="no such process")

    def test_file_that_is_no_core(self) -> None:
        self.refused("plan", "--core", KLASSPLAN, status=2, saying="not a core dump")
        self.refused("plan", "--core", self.write("text", MAP), status=2, saying="not an ELF file")

    def test_only_one_jvm_can_be_named(self) -> None:
        self.refused("plan", "--pid", 1, "--core", "core", status=64, saying="give one of them")


class InstalledJvm(CommandTest):
    running: Running
    core: Path

    @classmethod
    def setUpClass(cls) -> None:
        if not shutil.which("java"):
            raise unittest.SkipTest("there is no java on PATH")
        cls.running = Running(["java", "-Xmx48m", "-XX:+UseSerialGC", *SMALL, LOGGED, *PAUSED])
        cls.addClassCleanup(cls.running.stop)
        cls.core = cls.running.write_core(scratch_folder() / "core")

    def need_memory(self) -> None:
        if "may not be read" in klassplan("decode", "--pid", self.running.pid, 1).err:
            self.skipTest("only a parent may read a process here")

    def check_classes(self, *source: str) -> None:
        names = ["java.lang.String", "java.lang.Runnable", "[I"]
        report = self.report("encode", *source, *names)
        logged = self.running.logged()
        self.assertEqual({key: report["encoding"][key] for key in logged}, logged)
        ids = [result["id"] for result in report["results"]]
        results = self.report("decode", *source, *ids, ids[0] + 8)["results"]
        self.assertEqual([result["class"] for result in results], [*names, None])
        self.assertEqual(results[-1]["fault"], "no-klass-there")
        missing = self.report("encode", *source, "no.Such", status=1)["results"]
        self.assertEqual(missing[0]["fault"], "class-not-found")

    def test_classes_of_a_process(self) -> None:
        self.need_memory()
        self.check_classes("--pid", str(self.running.pid))

    def test_classes_of_a_core(self) -> None:
        self.check_classes("--core", str(self.core))

    def test_plan_repeats_the_start(self) -> None:
        logged = self.running.logged()
        at = (logged["archive"] or logged["class_space"])["start"]
        for source in (("--pid", str(self.running.pid)), ("--core", str(self.core))):
            report = self.report("plan", *source, "--at", at)
            self.assertEqual({key: report["layout"][key] for key in logged}, logged)
            self.assertEqual(report["heap"]["size"], 48 << 20)
            self.assertIn(f"class space [{logged['class_space']['start']}, ", assumed(report))

    def test_new_flags_and_options_override_its_own(self) -> None:
        words = ("--release", "25", "--", "-Xmx40g", "-XX:+UseParallelGC")
        report = self.report("plan", "--core", self.core, *words)
        self.assertEqual((report["target"]["feature"], report["heap"]["size"]), (25, 40 << 30))
        self.assertEqual(report["findings"], [])  # Its compressed oops were not asked for.
        self.assertIn("takes the place of its -XX:+UseSerialGC", assumed(report))

    def test_a_wildcard_in_its_class_path_is_expanded_for_a_restart(self) -> None:
        write_jar(self.folder / "a.jar", ["A"])
        use = f"-XX:SharedArchiveFile={dump(self.folder / 'app.jsa', ['java/lang/Object', 'A'], '*')}"
        with Running(["java", "-Xshare:on", use, *SMALL, "-cp", "*", *PAUSED], cwd=self.folder) as running:
            report = self.report("plan", "--pid", running.pid, "--", "-Xmx64m")
        self.assertNotIn("archive-rejected", [finding["id"] for finding in report["findings"]])

    def test_ram_of_another_host_follows_from_the_heap_that_it_chose(self) -> None:
        with Running(["java", *SMALL, "-XX:MaxRAMPercentage=50", *PAUSED]) as running:
            self.need_memory()
            heap = self.report("plan", "--pid", running.pid)["heap"]["size"]
            core = running.write_core(self.folder / "core")
        self.assertEqual(self.report("plan", "--core", core)["heap"]["size"], heap)
        self.assertEqual(
            self.report("plan", "--core", core, "--memory", "6g")["heap"]["size"], 3 << 30
        )

    def test_process_that_exits_while_values_come(self) -> None:
        self.need_memory()
        with Running(["java", "-Xmx48m", *SMALL, *PAUSED]) as running:
            command = [KLASSPLAN, "encode", "--pid", str(running.pid), "--format", "tsv"]
            pipe = subprocess.PIPE
            with subprocess.Popen(command, stdin=pipe, stderr=pipe, env=ENVIRONMENT) as reader:
                assert reader.stdin
                reader.stdin.write(b"\n" * (1 << 20))  # More than a pipe holds, so it is reading.
                running.stop()
                _, complaint = reader.communicate(b"java.lang.String\n")
        self.assertEqual(reader.returncode, 2)
        self.assertIn(b"exited while it was being read", complaint)

    def test_cut_core(self) -> None:
        whole = self.core.read_bytes()
        for size in (64, 1000, 20000, len(whole) // 2, len(whole) - 1):
            cut = self.write("cut", whole[:size])
            self.refused("decode", "--core", cut, 1, status=2, saying="cut")

    def test_libjvm_that_is_missing_moved_or_another_build(self) -> None:
        maps = Path(f"/proc/{self.running.pid}/maps").read_text().split()
        library = next(word for word in maps if word.endswith("/libjvm.so"))
        elsewhere = ("--core", self.core, "--root", self.folder, "int[]")
        self.refused("encode", *elsewhere, status=2, saying="libjvm.so, is missing")
        self.run_ok("encode", *elsewhere, "--jdk", Path(library).parents[2])
        self.write(library[1:], Path(KLASSPLAN).read_bytes())
        self.refused("encode", *elsewhere, status=2, saying="is another build")

    def test_damaged_core_never_crashes(self) -> None:
        path = Path(shutil.copy(self.core, self.folder))
        draw = random.Random(1)
        with open(path, "r+b", 0) as core:
            head = core.read(1 << 16)
            (first_load,) = struct.unpack_from("=Q", head, 64 + 56 + 8)
            for _ in range(40):
                damaged = bytearray(head)
                for _ in range(30):
                    damaged[draw.randrange(16, min(first_load, len(head)))] = draw.randrange(256)
                core.seek(0)
                core.write(damaged)
                for command in (("plan",), ("encode", "int[]")):
                    result = klassplan(*command, "--core", path)
                    self.assertIn(result.status, (0, 1, 2), result.err)
