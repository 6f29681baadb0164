"""Each input is opened once, however many rows, archives or platforms a report has."""

import contextlib
import ctypes
import json
import os
import struct
from collections import Counter

from tests import tiny_jvm
from tests.cli.test_image import MIB, READS_HEAP, heap
from tests.dumps import dumped
from tests.images import Saved, layer, oci, platform
from tests.policies import exported
from tests.support import CommandTest, recorded_archives
from tests.tiny_jimage import jimage

IN_ACCESS, IN_CLOSE_NOWRITE, IN_OPEN = 0x1, 0x10, 0x20
TARGET = ("--release", "25", "--cpu", "x86_64")
ROWS = ("compare", "-f", "json", "--no-env", "--memory", "1g,2g,4g")
MAP = b"7f0000000000-7f0000001000 r--p 00000000 00:00 0 /lib/a.so\n"
ARCHIVE = "x86_64-25/classes.jsa"
POD = {"kind": "Pod", "metadata": {"name": "shop"},
       "spec": {"containers": [{"name": "app", "command": ["java", "-Xmx64m"]}]}}


def two_platforms():
    saved = Saved()
    return saved.index(platform(saved.manifest([layer(heap(32))], READS_HEAP), "linux/amd64"),
                       platform(saved.manifest([layer(heap(64))], READS_HEAP, "arm64"), "linux/arm64"))


class Inputs(CommandTest):
    @contextlib.contextmanager
    def opened_once(self, *paths):
        """The kernel merges equal events in a row, so reads and closes are watched as well."""
        libc = ctypes.CDLL(None)
        with open(libc.inotify_init1(os.O_NONBLOCK), "rb", buffering=0) as events:
            mask = IN_OPEN | IN_ACCESS | IN_CLOSE_NOWRITE
            watched = {libc.inotify_add_watch(events.fileno(), bytes(path), mask): path for path in paths}
            yield
            seen = struct.iter_unpack("iIII", events.read(MIB) or b"")
            opens = Counter(watched[watch] for watch, kind, _, _ in seen if kind == IN_OPEN)
        self.assertEqual(opens, Counter(paths))

    def rows(self, *args, stdin=b"", count=3, status=0):
        reports = self.run_ok(*ROWS, *args, stdin=stdin, status=status).reports
        self.assertEqual(len(reports), count)
        return reports

    def test_files_of_options_maps_and_policies(self):
        files = [self.write("args", "-Xmx64m"), self.write("options", "-Xms8m"), self.write("flags", "+UseG1GC"),
                 self.write("maps", MAP), self.write("policy", json.dumps(exported("x86_64", 25)))]
        with self.opened_once(*files):
            rows = self.rows(*TARGET, "--maps", files[3], "--policy", files[4], "--", f"@{files[0]}",
                             f"-XX:VMOptionsFile={files[1]}", f"-XX:Flags={files[2]}")
        self.assertEqual({row["heap"]["size"] for row in rows}, {64 * MIB})

    def test_a_jdk_and_its_archives(self):
        archive = (recorded_archives() / ARCHIVE).read_bytes()
        files = [self.write("jdk/lib/server/libjvm.so", tiny_jvm.library()),
                 self.write("jdk/lib/modules", jimage("-Xmx64m")),
                 self.write("jdk/lib/server/classes.jsa", archive)]
        with self.opened_once(*files):
            rows = self.rows("--jdk", self.folder / "jdk")
        self.assertEqual({row["heap"]["size"] for row in rows}, {64 * MIB})

    def test_a_core(self):
        self.write(tiny_jvm.LIBRARY_PATH[1:], tiny_jvm.library())
        with self.opened_once(core := self.write("core", tiny_jvm.core())):
            self.rows("--root", self.folder, "--core", core)

    def test_an_image_and_a_pod(self):
        content = layer(heap(64))
        saved = oci([content], READS_HEAP, compress=bytes, suffix="")
        folder = saved.write(self.folder / "image")
        blobs = [folder / name for name, bytes_ in saved.files.items() if bytes_ == content]
        self.assertEqual(len(blobs), 1)
        with self.opened_once(pod := self.write("pod", json.dumps(POD)), *blobs):
            self.rows(*TARGET, "--image", folder, "--pod", pod)

    def test_the_files_of_this_host_serve_every_platform(self):
        files = [self.write("image.tar", two_platforms().tar()), self.write("maps", MAP)]
        with self.opened_once(*files):
            rows = self.rows(*TARGET, "--image", files[0], "--maps", files[1], count=6)
        self.assertEqual([(row["image"]["platform"], row["heap"]["size"] // MIB) for row in rows],
                         [("linux/amd64", 32)] * 3 + [("linux/arm64", 64)] * 3)

    def test_a_log_serves_every_platform(self):
        image = ("-f", "json", "--image", self.write("image.tar", two_platforms().tar()))
        text = b"Narrow klass base: 0x0000000800000000, Narrow klass shift: 3\n"
        with self.opened_once(log := self.write("log", text)):
            from_file = self.run_ok("explain", *image, log).reports
        from_pipe = self.run_ok("explain", *image, "-", stdin=text).reports
        self.assertEqual([report["layout"]["shift"] for report in from_file + from_pipe], [3] * 4)
        self.assertEqual(from_file[0]["assumptions"], from_file[1]["assumptions"])
        for words, piped in ((("--log", "-", "16"), text), (("--log", log, "-"), b"16\n")):
            answers = self.run_ok("decode", *image, *words, stdin=piped).out
            self.assertEqual(answers.count('"0x800000080"'), 2)

    def test_a_script_is_read_once_for_all_rows(self):
        script = self.write("start.sh", "exec java -Xmx64m -version\n")
        with self.opened_once(script):
            rows = self.rows(*TARGET, "--", "sh", script)
        self.assertEqual({row["heap"]["size"] for row in rows}, {64 * MIB})

    def test_a_script_is_read_once_for_a_foreign_cpu(self):
        script = self.write("start.sh", "exec java -Xmx64m -Dp=$PATH -version\n")
        with self.opened_once(script):
            self.run_ok("plan", "--release", "25", "--cpu", "s390x", "--", "sh", script)

    def test_a_pipe_serves_every_row(self):
        pipes = [(("--maps", "-"), MAP), (("--policy", "-"), json.dumps(exported("x86_64", 25)).encode()),
                 (("--pod", "-"), json.dumps(POD).encode()), (("--", "@/dev/stdin"), b"-Xmx64m"),
                 (("--archive", "-"), (recorded_archives() / ARCHIVE).read_bytes()),
                 (("--default-archive", "-"), (recorded_archives() / ARCHIVE).read_bytes())]
        for options, content in pipes:
            with self.subTest(options):
                command = ("compare", "-f", "json", *TARGET, "--memory", "2g,2g", *options)
                first, second = self.run_ok(*command, stdin=content).reports
                self.assertEqual(first, second)

    def test_a_pipe_serves_every_archive(self):
        result = self.run_ok("check", "-f", "json", ARCHIVE, ARCHIVE, "--", "@-", status=1,
                             stdin=b"-XX:-UseCompressedOops")
        first, second = result.reports
        self.assertEqual((first["passed"], first), (False, second))

    def test_a_baseline_from_a_pipe_serves_every_archive(self):
        archive = dumped() / "app.jsa"
        saved = self.run_ok("size", "-f", "json", archive).out.encode()
        for command in (["size"], ["check", "--max-growth", "1%"]):
            first, second = self.run_ok(*command, "-fjson", "--baseline=-", archive, archive, stdin=saved).reports
            self.assertEqual(first["findings"], second["findings"])

    def test_more_archives_than_are_kept_open(self):
        for number in range(150):
            (self.folder / f"{number}.jsa").symlink_to(recorded_archives() / ARCHIVE)
        names = ",".join(str(self.folder / f"{number}.jsa") for number in range(150))
        self.rows("--archive", names, count=450)

    def test_every_command_has_a_working_directory(self):
        self.write("app/args", "-Xmx64m")
        report = self.report("plan", *TARGET, "--workdir", self.folder / "app", "--", "@args")
        self.assertEqual(report["heap"]["size"], 64 * MIB)
