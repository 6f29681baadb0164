"""remap on archives that real JVMs dump, and its NEON kernel under emulation."""

import re
import shutil
import struct
import subprocess
from pathlib import Path

from tests.jvm.lab import LAB, jvm
from tests.jvm.tiling import default_archive, heap_extent, tile
from tests.support import ROOT, CommandTest, finding_ids

COMPACT, PLAIN = "-XX:+UseCompactObjectHeaders", "-XX:-UseCompactObjectHeaders"
NO_OOPS, STREAMED = "-XX:-UseCompressedOops", "-XX:+AOTStreamableObjects"
ALIGNED_16, LINKED = "-XX:ObjectAlignmentInBytes=16", "-XX:+AOTClassLinking"

DUMPS: list[tuple[str, str, list[str]]] = [
    ("x86_64-21", "mapped", []),
    ("x86_64-21", "mapped", [NO_OOPS]),
    ("x86_64-21", "mapped", ["-XX:SharedClassListFile=/dev/null"]),  # Too small for a filler.
    ("x86_64-25", "mapped", []),
    ("x86_64-25", "mapped", [COMPACT]),
    ("x86_64-25", "mapped", [COMPACT, ALIGNED_16, "-XX:SharedBaseAddress=0x500000000"]),
    ("x86_64-25", "mapped", [COMPACT, LINKED]),
    ("x86_64-26", "mapped", []),
    ("x86_64-26", "mapped", [COMPACT]),
    ("x86_64-26", "streamed", [NO_OOPS]),
    ("x86_64-26", "streamed", [NO_OOPS, COMPACT]),
    ("x86_64-27", "mapped", [PLAIN]),
    ("x86_64-27", "mapped", [COMPACT]),
    ("x86_64-27", "streamed", [NO_OOPS, PLAIN, ALIGNED_16]),
    ("x86_64-27", "streamed", ["-XX:+UnlockDiagnosticVMOptions", STREAMED, COMPACT]),
    ("x86_64-27", "streamed", [NO_OOPS, COMPACT, LINKED]),
    ("s390x-27", "mapped", [COMPACT]),
    ("s390x-26", "streamed", [NO_OOPS]),
]

HEAP_LINE = re.compile(r"^\[heap +0x(\w+)", re.M)
OBJECT_LINE = re.compile(r"^0x(\w+): (?:@@ Object (?:\(0x\w+\) )?(\S+)|Heap roots segment)", re.M)
UNLISTED_LINE = re.compile(r"^0x(\w+): @@ Unused heap space", re.M)
# What the map calls some plain arrays of objects.
FILLERS_AND_ROOTS = ("", "filler", "HeapShared::roots", "[Ljdk.internal.vm.FillerElement;")
CLASS_LINE = re.compile(r"^0x\w+: @@ Class ", re.M)


class RemapTest(CommandTest):
    def dump(self, label: str, *flags: str) -> tuple[Path, str]:
        """A static archive, and the JVM's map of it."""
        archive, log = self.folder / "dumped.jsa", self.folder / "map"
        tag = "aot" if jvm(label).feature >= 25 else "cds"
        archive.unlink(missing_ok=True)
        done = jvm(label).run(
            "-Xshare:dump",
            "-Xmx128m",
            f"-XX:SharedArchiveFile={archive}",
            f"-Xlog:{tag}+map=debug:file={log}:none:filesize=0",
            *flags,
        )
        self.assertEqual(done.returncode, 0, done.stdout)
        return archive, log.read_text(errors="replace")

    def rows(self, archive: Path, *args: str | int) -> list[list[str]]:
        out = self.run_ok("remap", "--archive", archive, "--format", "tsv", *args).out
        return [line.split("\t") for line in out.splitlines()[1:]]

    def check_walk(self, label: str, kind: str, flags: list[str]) -> None:
        archive, log = self.dump(label, *flags)
        start = int(HEAP_LINE.findall(log)[0], 16)
        logged = [
            (int(address, 16) - start, "[Ljava.lang.Object;" if name in FILLERS_AND_ROOTS else name)
            for address, name in OBJECT_LINE.findall(log)
        ]
        old = self.report("remap", "--archive", archive)["from"]
        to = f"{int(old['base'], 16) - (1 << 30):#x}:{old['shift']}"
        rows = self.rows(archive, "--to", to)
        # JDK 21 lists nothing from its first filler on.
        end = min((int(at, 16) - start for at in UNLISTED_LINE.findall(log)), default=1 << 62)
        walked = [(int(row[0], 16), row[4]) for row in rows if int(row[0], 16) < end]
        self.assertGreater(len(logged), 5000)
        self.assertEqual(sorted(set(walked) ^ set(logged))[:5], [])
        self.assertEqual(len(walked), len(logged))
        self.assertEqual({int(row[3]) - int(row[2]) for row in rows}, {1 << 30 - old["shift"]})

        report = self.report("remap", "--archive", archive, "--to", to)
        classes = len(CLASS_LINE.findall(log))
        self.assertEqual((report["heap"]["kind"], report["objects"]), (kind, len(rows)))
        self.assertEqual(report["classes"], classes)
        self.assertEqual(report["klasses"], classes if COMPACT in flags else 0)
        self.assertEqual((report["verified"], report["identity"]), (True, False))

    def test_walk_finds_exactly_the_objects_of_the_map_log(self) -> None:
        for label, kind, flags in DUMPS:
            with self.subTest(label=label, flags=flags):
                self.check_walk(label, kind, flags)

    def test_a_shipping_start_is_the_identity_and_split_mode_is_not(self) -> None:
        archive = default_archive("x86_64-25", "classes_coh.jsa")
        plain = self.report("remap", "--archive", archive, "--at", "0x20000000")
        self.assertEqual((plain["identity"], plain["findings"]), (True, []))
        self.assertEqual((plain["to"]["base"], plain["delta"]), ("0x20000000", "-0x7e0000000"))

        split = self.report("remap", "--archive", archive, "--split", "on")
        planned = self.report("plan", "--archive", archive, "--split", "on")
        offset = planned["split_mode"]["id_offset"]
        self.assertEqual(split["new_ids"], {k: v + offset for k, v in plain["old_ids"].items()})
        self.assertEqual((split["identity"], split["objects"]), (False, plain["objects"]))

    def test_failures_are_listed_by_class_and_the_rest_is_remapped(self) -> None:
        archive = default_archive("x86_64-25", "classes_coh.jsa")
        report = self.report("remap", "--archive", archive, "--to", "0x800000000:10:11", status=1)
        failures = report["failures"]
        self.assertEqual({failure["fault"] for failure in failures}, {"overflows"})
        self.assertLess(report["new_ids"]["highest"], 2048)
        self.assertGreaterEqual(min(failure["old_id"] for failure in failures), 2048)
        self.assertEqual(report["klasses"] + len(failures), report["classes"])
        lost = sum(failure["objects"] for failure in failures)
        self.assertEqual(report["objects"] + lost, report["heap"]["objects"])
        self.assertTrue(report["verified"] and lost and report["objects"])

    def test_dynamic_archive_has_only_prototype_headers(self) -> None:
        archive, log = self.folder / "top.jsa", self.folder / "map"
        mapping = f"-Xlog:aot+map=debug:file={log}:none:filesize=0"
        java = jvm("x86_64-25")
        java.run(COMPACT, f"-XX:ArchiveClassesAtExit={archive}", mapping, "--list-modules")
        report = self.report("remap", "--archive", archive, "--jdk", java.home, "--split", "on")
        self.assertIn("no-archived-heap", finding_ids(report))
        self.assertEqual((report["objects"], report["identity"]), (0, False))
        classes = len(CLASS_LINE.findall(log.read_text(errors="replace")))
        self.assertEqual(report["klasses"], classes)

    def test_threads_agree_on_a_tiled_heap(self) -> None:
        source, tiled = default_archive("x86_64-25", "classes_coh.jsa"), self.folder / "tiled.jsa"
        tiles = tile(source, tiled, 20 << 20)
        one, many = (self.rows(tiled, "--split", "on", "--threads", n) for n in (1, 4))
        self.assertTrue(one == many)
        report = self.report("remap", "--archive", tiled, "--split", "on", "--threads", 4)
        self.assertEqual((report["heap"]["threads"], report["verified"]), (4, True))
        self.assertEqual(report["objects"], tiles * len(self.rows(source)))

    def test_damage_is_named_by_offset_and_the_file_is_not_written(self) -> None:
        source = default_archive("x86_64-25", "classes.jsa")
        start, _ = heap_extent(source.read_bytes())
        offset = next(int(row[0], 16) for row in self.rows(source)[1000:] if row[4] == "[B")
        place = f"offset {start + offset:#x}: the object at heap offset {offset:#x}"
        for field, cause in (8, "has the ID 2147483647, which names no Klass"), (12, "runs past"):
            damaged = bytearray(source.read_bytes())
            struct.pack_into("<I", damaged, start + offset + field, 0x7FFFFFFF)
            path = self.write("damaged.jsa", bytes(damaged))
            words = ("remap", "--archive", path, "--to", "0x7c0000000:0")
            self.refused(*words, status=2, saying=f"{place} {cause}")
            self.assertTrue(path.read_bytes() == damaged)

    def test_neon_kernel_passes_the_property_trials(self) -> None:
        compiler = shutil.which("aarch64-linux-gnu-gcc")
        emulator = shutil.which("qemu-aarch64", path=LAB / "qemu/usr/bin")
        if not compiler or not emulator:
            self.skipTest("needs gcc-aarch64-linux-gnu, libc6-dev-arm64-cross and fetch-jvms")
        program = self.folder / "trials"
        options = "-O2 -Wall -Wextra -Wno-missing-field-initializers -Werror -static -D_GNU_SOURCE"
        options += " -ffunction-sections -Wl,--gc-sections"
        sources = [
            *("tests/jvm/kernel_trials_main.c", "tests/unit/kernel_trials.c"),
            *("src/remap/kernels.c", "src/remap/id.c", "src/base/alloc.c"),
        ]
        command = [compiler, *options.split(), "-iquote", "src", "-iquote", ".", *sources]
        subprocess.run([*command, "-o", str(program)], cwd=ROOT, check=True)
        done = subprocess.run([emulator, program], capture_output=True, text=True, check=False)
        self.assertEqual(done.returncode, 0, done.stdout + done.stderr)
        kernel, survivors = done.stdout.split()
        self.assertEqual(kernel, "neon")
        self.assertGreater(int(survivors), 100_000)
