"""Static builds for big-endian s390x, 32-bit arm and aarch64 print the same bytes as the native one."""

import json
import os
import subprocess
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Iterable, Sequence

from tests.bench.bench_inspect import stretch
from tests.help_text import commands, formats
from tests.jvm.application import application
from tests.jvm.lab import LAB, all_jvms, jvm
from tests.running import PAUSED, Running
from tests.support import ENVIRONMENT, KLASSPLAN, RECORDINGS, CommandTest, Word, recorded_archives
from tests.timings import without_timings
from tests.tour import tour, tour_folder

BUILDS = {"s390x": "s390x-linux-gnu", "arm": "arm-linux-gnueabihf", "aarch64": "aarch64-linux-gnu"}
Line = Sequence[Word]


def run(cpu: str | None, line: Line, stdin: bytes) -> tuple[int, str, str]:
    program: list[Word] = [KLASSPLAN]
    if cpu:
        program = [LAB / f"qemu/usr/bin/qemu-{cpu}", Path(KLASSPLAN).parent / BUILDS[cpu] / "klassplan"]
    done = subprocess.run(
        [str(word) for word in (*program, *line)],
        input=stdin,
        cwd=tour_folder(),
        env=ENVIRONMENT | {"LC_ALL": "C"},  # A big-endian build cannot read this host's locales.
        capture_output=True,
        timeout=900,
        check=False,
    )
    return done.returncode, without_timings(done.stdout).decode(), done.stderr.decode()


def in_every_format(lines: Iterable[Line]) -> list[Line]:
    return [[line[0], "-f", name, *line[1:]] for line in lines for name in formats(str(line[0]))]


def default_archives(label: str) -> list[Path]:
    return sorted(jvm(label).home.glob("lib/*/classes*.jsa"))


class Cross(CommandTest):
    def compare(self, lines: Sequence[Line], stdin: bytes = b"", cpus: Iterable[str] = BUILDS) -> None:
        tour_folder()
        with ThreadPoolExecutor(os.cpu_count()) as pool:
            runs = [{cpu: pool.submit(run, cpu, line, stdin) for cpu in (None, *cpus)} for line in lines]
            for line, results in zip(lines, runs):
                for cpu in cpus:
                    with self.subTest(cpu=cpu, line=" ".join(map(str, line))):
                        self.assertEqual(results[cpu].result(), results[None].result())
        # Builds that agree only in refusing their input would prove little.
        self.assertGreater(sum(results[None].result()[0] in (0, 1) for results in runs), len(lines) * 0.8)
        print(f"{self.id()}: {len(lines)} command lines")

    def test_the_tour(self) -> None:
        self.compare([*in_every_format(tour()), *([command, "--help"] for command in commands())])

    def test_recorded_starts(self) -> None:
        lines: list[Line] = []
        for seed, text in enumerate((RECORDINGS / "starts.jsonl").read_text().splitlines()[::5]):
            case = json.loads(text)
            maps = self.write(str(seed), "".join(f"{a}-{b}\n" for a, b in case["occupied"]))
            line: list[Word] = ["plan", "-f", "json", "--release", case["release"], "--cpu", case["cpu"]]
            line += ["--maps", maps] if case["occupied"] else []
            line += ["--seed", seed] if seed % 2 else []
            lines.append([*line, "--", *case["flags"]])
        self.compare(lines)

    def test_recorded_headers(self) -> None:
        paths = sorted(recorded_archives().glob("*/*"))
        self.compare([["inspect", "-f", "json", *paths], ["check", "-f", "json", *paths]])

    def test_real_archives(self) -> None:
        lines: list[Line] = []
        for label in ("x86_64-17", "x86_64-25", "x86_64-27", "s390x-17", "s390x-27", "arm32-26"):
            for archive in default_archives(label):
                lines += [
                    ["inspect", "-f", "json", "--verify", "--klasses", archive],
                    ["inspect", "-f", "tsv", archive],
                    ["encode", "--archive", archive, "java.lang.String", "int[]"],
                ]
                if jvm(label).is_64_bit:
                    remap: Line = ["remap", "--archive", archive]
                    lines += [
                        [*remap, "-f", "json", "--split", "on", "--seed", "1"],
                        [*remap, "-f", "tsv", "--to", "0x7c0000000:0"],
                    ]
        self.compare(lines)

    def test_application_archives(self) -> None:
        lines: list[Line] = []
        for label, name in (("x86_64-25", "app.aot"), ("x86_64-21", "app.top"), ("s390x-26", "app.aot")):
            archive = application(label).archive(name)
            flags: Line = ["--workdir", archive.parent, "--", "-cp", "lib/b.jar:lib/a.jar", "A"]
            lines += [["inspect", "--klasses", "--jdk", jvm(label).home, archive]]
            lines += [["check", "--verify", "--default-archive", default_archives(label)[0], archive, *flags]]
        self.compare(lines)

    def test_jdks(self) -> None:
        # A build takes the machine from the host for a JDK of its own CPU, and so must differ.
        for cpu in BUILDS:
            homes = [j.home for j in all_jvms().values() if not j.cpu.startswith((cpu, os.uname().machine))]
            lines: list[Line] = [["plan", "-f", "json", "--jdk", home] for home in homes]
            lines += [["check", "--verify", "--jdk", home] for home in homes]
            self.compare(lines, cpus=[cpu])

    def test_a_sparse_archive_of_30g(self) -> None:
        large = self.folder / "large.jsa"
        stretch(recorded_archives() / "x86_64-25/classes_coh.jsa", large, 30 << 30)
        split: Line = ["plan", "--archive", large, "--split", "on", "--klass-region", "1g", "--map"]
        self.compare(in_every_format([["check", large], split]) + [["inspect", large]])
        status, _, complaint = run("arm", ["inspect", "--klasses", large], b"")
        self.assertEqual(status, 2)
        self.assertIn("too large for a 32-bit klassplan", complaint)

    def test_a_region_beyond_4g_in_the_file(self) -> None:
        large = self.folder / "large.jsa"
        stretch(recorded_archives() / "x86_64-25/classes.jsa", large, 4 << 30)
        self.compare([["inspect", "--verify", "-f", "json", large]])

    def test_a_core(self) -> None:
        flags = ("-Xmx32m", "-Xint", "-XX:+UseCompactObjectHeaders")
        with Running(jvm("x86_64-25").command(*flags, *PAUSED)) as running:
            core = running.write_core(self.folder / "core")
        self.compare(in_every_format([["explain", core], ["encode", "--core", core, "java.lang.String"]]))

    def test_streams(self) -> None:
        ids = "".join(f"{n}\n" for n in range(0, 1 << 22, 211)).encode()
        remap = "remap --from 0x800000000:10 --to 0x7c0000000:10".split()
        self.compare([remap, "decode --encoding 0x7f0000000000:10 -f tsv".split()], stdin=ids)
