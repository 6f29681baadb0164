"""`klassplan check`. Whether a JVM loads a pair is from tests/jvm/test_check.py, which asks one."""

import base64
import ctypes
import json
import os
import shutil
import struct
import subprocess
import zlib
from pathlib import Path
from typing import Any, Callable

from tests.classfiles import MAIN, jar_of_size
from tests.dumps import dumped, java
from tests.support import RECORDINGS, CommandTest, Word, finding_ids, klassplan, recorded_archives

GIB = 1 << 30
PLANNED = ("check", "--release", "27", "--cpu", "x86_64")
ARCHIVE = "x86_64-25/classes.jsa"
MTIME = 1_700_000_000  # Of every jar in the recorded tables.
TABLES = json.loads((RECORDINGS / "tables.json").read_text())
BLOCK = 128


def results(report: Any, result: str) -> list[str]:
    return [check["id"] for check in report["checks"] if check["result"] == result]


def messages(report: Any) -> str:
    return "\n".join(f"{finding['message']} {finding['fix']}" for finding in report["findings"])


def table_blocks(name: str) -> dict[int, bytes]:
    data = zlib.decompress(base64.b64decode(TABLES[name]["blocks"]))
    return {at: data[i * BLOCK : (i + 1) * BLOCK] for i, at in enumerate(TABLES[name]["offsets"])}


def write_sparse(path: Path, size: int, blocks: dict[int, bytes]) -> Path:
    with path.open("wb") as file:
        for offset, block in blocks.items():
            file.seek(offset)
            file.write(block)
        file.truncate(size)
    return path


class Headers(CommandTest):
    def test_every_mismatch_is_reported_at_once(self) -> None:
        flags = "-XX:+UseCompactObjectHeaders -XX:-CompactStrings -XX:ObjectAlignmentInBytes=16"
        run = ("--page-size", "64k", "--", "-Xmx100g", "-Xverify:all", *flags.split())
        report = self.report("check", ARCHIVE, "--release", "25.0.3", *run, status=1)
        self.assertEqual(
            results(report, "fail"),
            "jvm-build region-alignment compact-headers compressed-oops object-alignment "
            "compact-strings verification".split(),
        )
        self.assertEqual(set(finding_ids(report)), {"archive-rejected"})
        self.assertTrue(all(finding["fix"] for finding in report["findings"]))
        self.assertIn("object alignment of 8, but this run has 16", messages(report))
        self.assertFalse(report["cds"]["mapped"])

    def test_a_fix_names_only_flags_that_the_jvm_takes(self) -> None:
        def fix(release: str) -> Any:
            report = self.report("check", "x86_64-25/classes_coh.jsa", "--release", release, "--", status=1)
            return next(check["fix"] for check in report["checks"] if check["id"] == "compact-headers")

        self.assertIn("run with -XX:+UseCompactObjectHeaders", fix("25"))
        self.assertIn("run with -XX:+UnlockExperimentalVMOptions -XX:+UseCompact", fix("24"))
        self.assertNotIn("-XX", fix("21"))

    def test_the_verdict_names_what_is_at_fault(self) -> None:
        for words, saying in (
            ("--max-size 1m", "the planned archive suits JDK 27.0.1 on linux-x86_64, but does not pass"),
            ("-- -Xmx1.5g", "does not start with these flags"),
            ("--split on -- -XX:-UseCompactObjectHeaders", "split layout cannot hold the planned archive"),
        ):
            report = self.report(*PLANNED, "--archive-size", "1g", *words.split(), status=1)
            self.assertIn(saying, report["verdict"])

    def test_byte_order_word_size_and_format(self) -> None:
        target = ("--release", "21", "--cpu", "arm32")
        report = self.report("check", "s390x-17/classes.jsa", *target, "--", status=1)
        self.assertLessEqual({"platform", "format"}, set(results(report, "fail")))
        self.assertRegex(messages(report), r"64-bit, big-endian.*32-bit, little-endian")

    def test_what_is_not_known_is_not_checked(self) -> None:
        report = self.report("check", "x86_64-25/dynamic.jsa")
        unknown = {"region-crcs", "jvm-build", "base-archive", "compressed-oops", "class-path"}
        self.assertLessEqual(unknown, set(results(report, "not-checked")))
        self.assertTrue(all(check["detail"] for check in report["checks"]))

    def test_a_fixed_alignment_suits_any_page_size_up_to_it(self) -> None:
        for size, status in (("4k", 0), ("16k", 0), ("64k", 0), ("256k", 1)):
            self.run_ok("check", "aarch64-25/classes.jsa", "--page-size", size, status=status)

    def test_the_largest_heap(self) -> None:
        most = self.report("check", ARCHIVE, "--", "-XX:+UseG1GC")["limits"]["max_heap"]
        self.assertEqual(most, 32736 << 20)
        self.run_ok("check", ARCHIVE, "--", f"-Xmx{most}")
        self.run_ok("check", ARCHIVE, "--", f"-Xmx{most + 1}", status=1)
        self.assertIn("valid up to -Xmx32736m", self.run_ok("check", ARCHIVE).out)
        for flags, bears_on_it in ("-Xmx40g", True), ("-XX:-CompactStrings", False):
            out = self.run_ok("check", ARCHIVE, "--", flags, status=1).out
            self.assertEqual("up to -Xmx" in out, bears_on_it)

    def test_the_base_of_a_dynamic_archive(self) -> None:
        top = "x86_64-25/top-on-64g.jsa"
        report = self.report("check", f"x86_64-25/base-64g.jsa:{top}")
        self.assertIn("base-archive", results(report, "pass"))
        report = self.report("check", f"{ARCHIVE}:{top}", status=1)
        self.assertEqual(results(report, "fail"), ["base-archive"])
        # Another JDK has another base: that is one cause.
        report = self.report("check", "--release", "26", "--cpu", "x86_64", f"{ARCHIVE}:{top}", status=1)
        self.assertEqual(results(report, "fail"), ["format"])
        report = self.report("check", f"{ARCHIVE}:{top}", "--", "-Xmx100g", "-XX:-UseCompressedOops", status=1)
        self.assertEqual((results(report, "fail"), finding_ids(report)), (["compressed-oops"], ["archive-rejected"]))
        self.assertIn("base-archive", results(report, "not-checked"))
        # It names its base by a relative path, which from another folder leads nowhere.
        elsewhere = klassplan("check", "--no-verify", "-f", "json", recorded_archives() / top, cwd=self.folder)
        self.assertEqual(results(elsewhere.reports[0], "fail"), ["base-archive"])

    def test_no_archive_is_recorded_on_a_dynamic_one(self) -> None:
        both = "x86_64-25/base-64g.jsa:x86_64-25/top-on-64g.jsa"
        for names, option, saying in (
            (both, "-XX:ArchiveClassesAtExit=next.jsa", "Cannot have more than 1 archive file"),
            ("x86_64-25/dynamic.jsa", "-XX:+RecordDynamicDumpInfo", "DumpInfo is unsupported when a dyn"),
        ):
            for command in ("plan", "check"):
                report = self.report(command, "--archive", names, "--", option, status=1)
                self.assertEqual((report["start_probability"], report["cds"]["mapped"]), (0, False))
                self.assertIn(saying, messages(report))

    def test_an_unknown_flag_maps_nothing(self) -> None:
        report = self.report("check", ARCHIVE, "--", "-Xnonsense", status=1)
        self.assertEqual((report["start_probability"], report["cds"]["mapped"]), (0, False))

    def test_unusable_heap_objects_cost_only_time(self) -> None:
        run = ("x86_64-25/classes_nocoops.jsa", "--", "-XX:+UseZGC")
        report = self.report("check", "--strict", *run)
        self.assertEqual(finding_ids(report), ["heap-objects-unusable"])
        self.assertTrue(report["usable"])
        report = self.report("check", "--error", "heap-objects-unusable", *run, status=1)
        self.assertEqual(results(report, "fail"), ["heap-objects"])

    def test_aot_code_that_cannot_be_read_is_a_note_to_a_narrow_question(self) -> None:
        report = self.report("check", "--strict", "x86_64-25/app.aot", "--")
        self.assertEqual(finding_ids(report), ["holds-aot-code"])
        self.assertIn("aot-code-processor", results(report, "not-checked"))

    def test_options_that_turn_cds_off(self) -> None:
        for option in ("-Xshare:off", "--limit-modules=java.base", "-XX:AOTMode=off"):
            report = self.report("check", ARCHIVE, "--", option, status=1)
            self.assertEqual(results(report, "fail"), ["cds-enabled"])

    def test_a_reservation_that_cannot_succeed(self) -> None:
        flags = "-XX:+UnlockDiagnosticVMOptions -XX:ArchiveRelocationMode=2"
        maps = self.write("maps", "800000000-800001000 r--p 00000000 00:00 0\n")
        report = self.report("check", ARCHIVE, "--maps", maps, "--", flags, status=1)
        self.assertEqual(results(report, "fail"), ["reservation"])


class Sizes(CommandTest):
    def test_split_verdicts(self) -> None:
        archive = ("--archive-size", "10g", "--klass-region", "1g")
        report = self.report(*PLANNED, *archive, status=1)
        (needs,) = (f for f in report["findings"] if f["id"] == "needs-split-mode")
        self.assertEqual(needs["severity"], "error")
        report = self.report(*PLANNED, *archive, "--split", "on")
        self.assertEqual(report["split_mode"]["id_offset"], GIB >> 10)
        for form in ("text", "json", "github", "junit", "markdown"):
            out = self.run_ok(*PLANNED, *archive, "--split", "on", "--format", form).out
            self.assertIn("no shipping JDK loads", " ".join(out.split()))

    def test_a_class_space_of_4g_is_only_trimmed(self) -> None:
        """JDK 25.0.2 starts with its archive, and a class space of 4080M."""
        report = self.report("check", "--release", 25, "--cpu", "x86_64", "--", "-XX:CompressedClassSpaceSize=4g")
        self.assertEqual([finding["id"] for finding in report["findings"]], ["class-space-trimmed"])

    def test_what_split_mode_cannot_hold(self) -> None:
        for words in (
            "--archive-size 10g --klass-region 5g",
            "--archive-size 33g --klass-region 1g",
            "--archive-size 10g --klass-region 1g -- -XX:-UseCompactObjectHeaders",
        ):
            report = self.report(*PLANNED, "--split", "on", *words.split(), status=1)
            self.assertIs(report["split_mode"]["fits"], False)
            self.assertIn("split-does-not-fit", finding_ids(report))

    def test_a_need_for_split_mode_says_whether_it_would_help(self) -> None:
        sayings = {"--klass-region 1g": "would hold", "--klass-region 5g": "would not help", "": "may help"}
        for region, saying in sayings.items():
            said = messages(self.report(*PLANNED, "--archive-size", "10g", *region.split(), status=1))
            self.assertIn(f"The split layout {saying}", said)
            self.assertEqual("--split on" in said, saying == "would hold")

    def test_the_dump_limit_of_each_release(self) -> None:
        for release, limit in (("17", 2048), ("25", 2048), ("27", 3584)):
            planned = ("check", "--release", release, "--cpu", "x86_64", "--archive-size")
            self.assertEqual(self.report(*planned, f"{limit - 1}m")["limits"]["headroom"], 1 << 20)
            report = self.report(*planned, f"{limit + 1}m", status=1)
            self.assertEqual(results(report, "fail"), ["dump-limit"])

    def test_the_users_limits(self) -> None:
        # 3.25G leaves 256M (7.1%) below 3.5G, and 768M of class space.
        for option, enough, too_much, finding in (
            ("--max-size", "3.25g", "3.2g", "over-max-size"),
            ("--min-headroom", "256m", "257m", "too-little-headroom"),
            ("--min-headroom", "7%", "7.2%", "too-little-headroom"),
            ("--min-class-space", "768m", "769m", "class-space-too-small"),
        ):
            planned = (*PLANNED, "--archive-size", "3.25g", option)
            self.assertEqual(finding_ids(self.report(*planned, enough)), ["class-space-trimmed"])
            self.assertIn(finding, finding_ids(self.report(*planned, too_much, status=1)))
        self.run_ok(*PLANNED, "--archive-size", "3.25g", "--strict", status=1)

    def test_growth_counts_for_the_gates(self) -> None:
        planned = (*PLANNED, "--archive-size", "1g", "--max-size", "2g", "--grow")
        self.assertEqual(self.report(*planned, "50%")["limits"]["mapped_size"], 3 * GIB // 2)
        self.assertIn("over-max-size", finding_ids(self.report(*planned, "3x", status=1)))

    def test_limits_that_make_no_sense(self) -> None:
        for words in ("--min-headroom 120%", "--min-headroom %", "--max-size big"):
            self.refused(*PLANNED, *words.split(), status=64, saying=words.split()[0])


class RecordedTables(CommandTest):
    """Archives of `java -jar lib/main.jar`, whose manifest names b.jar and an absent jar."""

    def archive(self, name: str) -> Path:
        return write_sparse(self.folder / "archive", TABLES[name]["size"], table_blocks(name))

    def lay_out_jars(self, archive: Path) -> None:
        for entry in self.report("inspect", archive)["class_path"][1:]:
            if entry["type"] == "file":
                jar = jar_of_size(entry["size"], "p/M" if entry["group"] == "module" else "A")
                os.utime(self.write(entry["path"], jar), (MTIME, MTIME))

    def check(self, name: str, run: str, status: int) -> Any:
        words: list[Word] = [self.archive(name), "--workdir", self.folder, "--", *run.split()]
        return self.report("check", *words, status=status)

    def test_each_layout_gives_order_size_and_time(self) -> None:
        for name in (name for name in TABLES if name.endswith("jar.jsa")):
            run = "-Xmx1g -jar lib/"  # The server VM of arm32 dumped without CompactStrings, its default.
            with self.subTest(name):
                self.lay_out_jars(self.archive(name))
                self.assertIn("class-path", results(self.check(name, f"{run}main.jar", 0), "pass"))
                report = self.check(name, f"{run}b.jar", 1)
                self.assertIn("lib/main.jar as entry 1 of the class path", messages(report))
                os.utime(self.folder / "lib/b.jar", (MTIME, MTIME + 60))
                self.assertIn(
                    "lib/b.jar with mtime 2023-11-14 22:13:20 UTC, but it now has 2023-11-14 22:14",
                    messages(self.check(name, f"{run}main.jar", 1)),
                )

    def test_a_jar_that_was_absent(self) -> None:
        self.write("lib/optional.jar", "x")
        for jdk, status, finding in ((21, 1, "app-classes-unused"), (25, 1, "archive-rejected")):
            name = f"x86_64-{jdk}/jar.jsa"
            self.lay_out_jars(self.archive(name))
            self.assertEqual(finding_ids(self.check(name, "-jar lib/main.jar", status)), [finding])

    def test_a_changed_jar_that_jdk_25_overlooks(self) -> None:
        run = "--enable-native-access=ALL-UNNAMED --add-modules java.sql,java.xml"
        for jdk, status, finding in ((25, 3, "jar-time-differs"), (27, 1, "archive-rejected")):
            name = f"x86_64-{jdk}/options.aot"
            self.lay_out_jars(self.archive(name))
            (self.folder / "lib/b.jar").touch()
            report = self.check(name, run, status)
            self.assertEqual(finding_ids(report)[0], finding)
            self.assertRegex(report["verdict"], "classes in .* are current" if status == 3 else "will not use")
            self.write("lib/b.jar", "of another size")
            self.assertEqual(finding_ids(self.check(name, run, 1))[0],
                             "stale-classes" if jdk == 25 else finding)

    def test_linked_classes_need_the_module_options_of_the_dump(self) -> None:
        native = "--enable-native-access=ALL-UNNAMED"
        self.write("A.java", "")
        same = f"{native} --add-modules java.xml --add-modules=java.sql"
        for name in (name for name in TABLES if name.endswith("options.aot")):
            self.lay_out_jars(self.archive(name))
            self.assertIn("aot-linked-classes", results(self.check(name, same, 0), "pass"))
            for run, saying in (
                (native, "--add-modules java.sql,java.xml, but this run has it unset"),
                (f"{same} -XX:StartFlightRecording", "-XX:StartFlightRecording adds jdk.jfr"),
                (f"{same} -cp lib/a.jar:lib/b.jar A.java", "this run has ALL-DEFAULT,java.sql"),
                (f"{same} -Djdk.module.showModuleResolution=true", "cannot be used with -Djdk"),
                (f"{same} -agentlib:jdwp=help", "cannot be used with -agentlib:jdwp"),
            ):
                report = self.check(name, run, 1)
                self.assertEqual(results(report, "fail"), ["aot-linked-classes"])
                self.assertIn(saying, messages(report))

    def test_a_jvmci_compiler_has_other_profile_flags(self) -> None:
        name = "x86_64-25/options.aot"
        self.lay_out_jars(self.archive(name))
        said = messages(self.check(name, "-XX:+UnlockExperimentalVMOptions -XX:+UseJVMCICompiler", 1))
        self.assertIn("TypeProfileLevel=111, but this run has 0", said)
        self.assertIn("TypeProfileWidth=2, but this run has 8", said)

    def test_the_module_path_of_linked_classes(self) -> None:
        name = "x86_64-27/module.aot"
        self.lay_out_jars(self.archive(name))
        self.check(name, "-p lib/mods -m m/p.M", 0)
        self.write("lib/mods/extra.jar", jar_of_size(0, "q/N"))
        report = self.check(name, "-p lib/mods -m m/p.M", 1)
        self.assertEqual(results(report, "fail"), ["module-path"])

    def test_code_for_another_collector_ends_only_a_jdk_27_that_insists(self) -> None:
        run = "--enable-native-access=ALL-UNNAMED --add-modules java.sql,java.xml -XX:+UseSerialGC"
        for release, mode, status in ((25, "on", 0), (27, "auto", 0), (27, "on", 1)):
            name = f"x86_64-{release}/options.aot"
            self.lay_out_jars(self.archive(name))
            report = self.check(name, f"{run} -XX:AOTMode={mode}", status)
            self.assertIn("AOT code for G1, but this run has Serial", messages(report))
            self.assertTrue(report["usable"])

    def test_damaged_tables_give_a_report(self) -> None:
        for name in ("x86_64-17/jar.jsa", "x86-21/jar.jsa", "x86_64-27/options.aot"):
            blocks, paths = table_blocks(name), []
            for at in (offset for offset in blocks if offset >= 4096):
                for i in range(0, BLOCK, 4):
                    damaged = blocks | {at: blocks[at][:i] + b"\xff" * 4 + blocks[at][i + 4 :]}
                    paths.append(self.folder / f"{at}-{i}")
                    write_sparse(paths[-1], TABLES[name]["size"], damaged)
            result = klassplan("check", "-f", "json", "--root", self.folder, *paths, "--", "A")
            self.assertEqual((result.status, len(result.reports)), (1, len(paths)), result.err)
            self.assertTrue(any("class-path" in results(r, "not-checked") for r in result.reports))


def count_opens(path: Word, action: Callable[[], object]) -> int:
    """By inotify, which would merge two opens if it did not also report the reads between them."""
    access, close, opening = 0x01, 0x10, 0x20
    libc = ctypes.CDLL(None)
    with os.fdopen(libc.inotify_init1(os.O_NONBLOCK), "rb") as events:
        libc.inotify_add_watch(events.fileno(), os.fsencode(path), access | close | opening)
        action()
        return sum(mask == opening for _, mask, _, _ in struct.iter_unpack("iIII", events.read()))


class InstalledJvm(CommandTest):
    def setUp(self) -> None:
        super().setUp()
        self.archive = dumped() / "app.jsa"
        self.jdk = ("--jdk", str(shutil.which("java")))
        self.run_args = ("--", "-cp", f"{dumped()}/a.jar:{dumped()}/b.jar", MAIN)

    def test_everything_can_be_checked(self) -> None:
        report = self.report("check", "--verify", self.archive, *self.jdk, *self.run_args)
        self.assertEqual({check["result"] for check in report["checks"]}, {"pass"})

    def test_a_refused_class_path_leaves_the_start_without_cds(self) -> None:
        report = self.report("check", self.archive, *self.jdk, "--", "-version", status=1)
        self.assertEqual((report["cds"]["mapped"], report["start_probability"]), (False, 1))
        report = self.report("check", self.archive, "--", "-Xshare:on", "-version", status=1)
        self.assertEqual(report["start_probability"], 0)

    def test_plan_comes_to_the_same_start(self) -> None:
        for share, status, probability in (("auto", 0, 1), ("on", 1, 0)):
            run = (f"-Xshare:{share}", f"-XX:SharedArchiveFile={self.archive}", "-version")
            report = self.report("plan", *self.jdk, "--", *run, status=status)
            self.assertEqual((report["cds"]["mapped"], report["start_probability"]), (False, probability))
            self.assertIn("a.jar as entry 1 of the class path", messages(report))

    def test_a_colon_in_the_root_splits_no_name(self) -> None:
        root = self.folder / "app:latest"
        shutil.copytree(dumped(), root / dumped().relative_to("/"))
        top = root / "top.jsa"
        java(root, f"-XX:SharedArchiveFile={self.archive}", f"-XX:ArchiveClassesAtExit={top}", *self.run_args[1:])
        start = (*self.jdk, "--root", root, "--", "-XX:SharedArchiveFile=/top.jsa", *self.run_args[1:])
        self.assertIn("java.lang.Object", self.run_ok("encode", "java.lang.Object", *start).out)
        self.assertEqual(self.report("remap", *start)["input"], str(top))

    def test_no_file_is_opened_twice(self) -> None:
        libjvm = Path(self.jdk[1]).resolve().parents[1] / "lib/server/libjvm.so"
        jdk = self.folder / "jdk"
        (jdk / "lib/server").mkdir(parents=True)
        files = shutil.copy(libjvm, jdk / "lib/server"), shutil.copy(self.archive, self.folder)
        start = ("--jdk", jdk, "--archive", files[1], "--split", "auto", "--", "-XX:+PrintWarnings")
        for command in (["check", "--verify"], ["plan"], ["encode", "A"], ["remap"]):
            for file in files:
                self.assertEqual(count_opens(file, lambda: self.run_ok(*command, *start)), 1, (command, file))

    def test_an_unpacked_image(self) -> None:
        check: tuple[Word, ...] = ("check", self.archive, "--root", self.folder, *self.run_args)
        report = self.report(*check, status=1)
        self.assertIn("a.jar in its path, but it is missing", messages(report))
        inside = self.folder / dumped().relative_to("/")
        shutil.copytree(dumped(), inside, ignore=shutil.ignore_patterns("*.jsa"))
        self.assertIn("class-path", results(self.report(*check), "pass"))
        with (inside / "b.jar").open("ab") as jar:
            jar.write(b"x")
        self.assertEqual(results(self.report(*check, status=1), "fail"), ["class-path"])

    def test_files_of_options_are_read_where_the_jvm_runs(self) -> None:
        self.write("app/options", "-XX:SharedArchiveFile=app.jsa")
        shutil.copy(self.archive, self.folder / "app")
        shutil.copytree(dumped(), self.folder / dumped().relative_to("/"))
        image = ("check", *self.jdk, "--root", self.folder, "--workdir", "/app", "--")
        for word in ("@options", "-XX:VMOptionsFile=/app/options", f"@{self.folder}/app/options"):
            report = self.report(*image, word, *self.run_args[1:])
            self.assertEqual(report["input"], f"{self.folder}/app/app.jsa")

    def test_the_advised_time_mends_a_touched_jar(self) -> None:
        inside = shutil.copytree(dumped(), self.folder / dumped().relative_to("/"))
        os.utime(inside / "a.jar", (MTIME, MTIME))
        check: tuple[Word, ...] = ("check", self.archive, "--root", self.folder, *self.run_args)
        time = messages(self.report(*check, status=1)).split("touch -d '")[1].split("'")[0]
        subprocess.run(["touch", "-d", time, inside / "a.jar"], check=True)
        self.run_ok(*check)

    def test_a_root_that_is_not_there(self) -> None:
        self.refused("check", self.archive, "--root", "nowhere", status=2, saying="--root: nowhere")

    def test_a_flipped_bit_shows_with_verify(self) -> None:
        data = bytearray(self.archive.read_bytes())
        data[0x12345] ^= 1
        path = self.write("flipped.jsa", bytes(data))
        self.assertIn("region-crcs", results(self.report("check", path), "not-checked"))
        report = self.report("check", "--verify", path, status=1)
        self.assertIn("region rw is damaged", messages(report))

    def test_standard_input(self) -> None:
        data = self.archive.read_bytes()
        report = self.report("check", "--verify", "-", *self.run_args, stdin=data)
        self.assertLessEqual({"region-crcs", "class-path"}, set(results(report, "pass")))


class BadInput(CommandTest):
    def setUp(self) -> None:
        super().setUp()
        with (recorded_archives() / ARCHIVE).open("rb") as file:
            self.head = file.read(8192)

    def test_a_cut_archive_is_a_finding_that_names_the_region(self) -> None:
        whole = self.report("check", ARCHIVE)
        for size, part in ((100, "the header"), (8192, "region rw"), (8 << 20, "region ro")):
            path = self.write("cut.jsa", self.head)
            os.truncate(path, size)
            report = self.report("check", path, status=1)
            self.assertIn(f"{part} is cut short", messages(report))
            self.assertEqual(report.keys(), whole.keys())
            flag = f"-XX:SharedArchiveFile={path}"
            report = self.report("check", "--release", "25", "--", flag, status=1)
            self.assertEqual(finding_ids(report), ["archive-cut-short"])

    def test_a_damaged_header_is_a_finding(self) -> None:
        size, paths = (recorded_archives() / ARCHIVE).stat().st_size, []
        for at in (4, *range(16, 984, 3)):
            head = self.head[:at] + bytes([self.head[at] ^ 0x41]) + self.head[at + 1 :]
            paths.append(write_sparse(self.folder / str(at), size, {0: head}))
        for report in self.run_ok("check", "-f", "json", *paths, status=1).reports:
            self.assertIn("integrity", results(report, "fail"), report["input"])

    def test_files_that_are_no_archives(self) -> None:
        for content, saying in (
            (b"", "the file is empty"),
            (b"PK\3\4" + bytes(40), "a jar"),
            (b"java/lang/Object id: 0\n", "a class list"),
            (b"version https://git-lfs.github.com/spec/v1\n", "Git LFS pointer"),
        ):
            self.refused("check", self.write("app.jsa", content), status=2, saying=saying)

    def test_a_file_that_a_flag_names_in_vain_is_an_error(self) -> None:
        for flag in ("-XX:SharedArchiveFile", "-XX:AOTCache", "-XX:VMOptionsFile"):
            report = self.report("check", "--release", "25", "--", f"{flag}=gone", status=1)
            self.assertIn("gone: No such file", report["findings"][0]["message"])

    def test_it_carries_on_after_a_bad_archive(self) -> None:
        cut = self.write("cut.jsa", self.head)
        result = self.run_ok("check", "-f", "json", "gone.jsa", cut, ARCHIVE, status=2)
        self.assertEqual(
            [finding_ids(report) for report in result.reports],
            [["unreadable-input"], ["archive-cut-short"], []],
        )
