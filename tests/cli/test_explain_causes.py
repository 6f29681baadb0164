"""klassplan explain on deaths and CDS complaints, and on logs as they are kept.

The files are cut down from the output of real JVMs. Where a test needs another system, it edits
their figures, in the words of that system's os::print_memory_info().
"""

import bz2
import gzip
import itertools
import json
import lzma
import re
from typing import Any

from tests.cli.test_explain import CRASH, FIXTURES, GC_LOG, ExplainTest, heading
from tests.pages import page
from tests.support import ROOT, finding_ids

NATIVE = (FIXTURES / "native_memory.log").read_text()
LOADERS = (FIXTURES / "small_loaders.log").read_text()
ZERO_ID = (FIXTURES / "zero_id_21.log").read_text()
REJECTED = (FIXTURES / "rejected_cache.log").read_text()
UNLIMITED = re.sub(r"DATA \S+", "DATA infinity/infinity", NATIVE)
TOP = NATIVE[: NATIVE.index("# JRE version")]
INIT = "Error occurred during initialization of VM\n"


def with_line(text: str, start: str, line: str) -> str:
    return re.sub(f"(?m)^{start}.*", line, text)


def zstd_frame(data: bytes) -> bytes:
    """RFC 8878: the magic number, a header with a window of 2M, and one last, raw block."""
    return b"\x28\xb5\x2f\xfd\x00\x58" + (len(data) << 3 | 1).to_bytes(3, "little") + data


def kept_forms(text: str) -> dict[str, bytes]:
    def each(form: Any) -> bytes:
        return "".join(form(line) + "\n" for line in text.splitlines()).encode()

    def coloured(line: str) -> str:
        return "\x1b[36mapp-1  | \x1b[0m" + re.sub("lass|error|=", "\x1b[01;31m\\g<0>\x1b[m\x1b[K", line)

    clean = text.encode()
    line_end = clean.index(b"\n", 99) + 1
    return {
        "gzip": gzip.compress(clean),
        "two members": gzip.compress(clean[:999]) + gzip.compress(clean[999:]),
        "zstd": zstd_frame(clean),
        "xz": lzma.compress(clean),
        "text after gzip": gzip.compress(clean[:999]) + clean[999:],
        "gzip after text": clean[:line_end] + gzip.compress(clean[line_end:]),
        "UTF-16": text.replace("\n", "\r\n").encode("utf-16"),
        "big-endian UTF-16": gzip.compress(("\ufeff" + text).encode("utf-16-be")),
        "doubled": each(lambda line: f"{line}\n{line}"),
        "coloured": each(coloured),
        "journald": each(lambda line: json.dumps({"_PID": "12", "MESSAGE": line, "A": "b"})),
        "its bytes": each(lambda line: json.dumps({"MESSAGE": list(coloured(line).encode())})),
        "Docker": each(lambda line: json.dumps({"log": coloured(line) + "\n"})),
        "no-break spaces": text.replace(" ", "\xa0").encode(),
        "Kubernetes": each(lambda line: f"2026-01-05T10:00:00.{len(line)}Z stdout F {line}"),
        "a program's lines": each(
            lambda line: line + "\nINFO served id=0x1f" * 7 * (not line.startswith("#"))
        ),
    }


def facts(report: Any) -> Any:
    return report | {"source": report["source"] | {"line": None}}


def fix(report: Any) -> str:
    return str(report["findings"][0]["fix"])


class NativeMemory(ExplainTest):
    def test_the_limit_that_was_reached_is_in_the_first_sentence(self) -> None:
        windows = TOP + heading("21.0.6+7", "windows-amd64")
        for text, fact, advice in (
            (NATIVE, "`ulimit -d` allows 190.7M", "-Xms"),
            (UNLIMITED.replace("\nrlimit", "\nTotal number of mappings: 65531\nrlimit"),
             "65531 mappings", "vm.max_map_count=262120"),
            (with_line(UNLIMITED, "MemAvailable", "MemAvailable: 10240 kB"), "10M of 23.5G RAM", "swap"),
            (UNLIMITED.replace("\nrlimit", "\nmemory_limit_in_bytes: 524288 k\n"
                               "memory_usage_in_bytes: 520192 k\nrlimit"),
             "limit is 512M, of which 508M", "container"),
            (with_line(with_line(UNLIMITED, "Committed_AS", "Committed_AS: 1040000 kB"),
                       "CommitLimit", "CommitLimit: 1048576 kB"), "CommitLimit of 1G", "overcommit"),
            (windows + "TotalPageFile size 9216M (AvailPageFile size 3M)\n", "of 9G had 3M left", "page file"),
            (windows + "Memory: 4k page, physical 8388608k(900000k free), swap 9437184k(3072k free)\n",
             "of 9G had 3M left", "page file"),
            (TOP + heading("25.202-b08", "windows-x86"), "32-bit process", "64-bit JVM"),
            (UNLIMITED, "no limit that its report shows was reached", "swap"),
            (TOP, "at the end of a whole hs_err file", "swap"),
        ):  # fmt: skip
            with self.subTest(fact):
                report = self.explain(text)
                self.assertEqual(report["cause"], "native-memory")
                self.assertIn("ran out of native memory when it asked for 16M", report["verdict"])
                self.assertIn(fact, report["verdict"])
                self.assertIn(advice, fix(report))
                self.assertEqual("ulimit" in fix(report) and "windows" in text, False)

    def test_a_container_without_a_single_thread_points_to_seccomp(self) -> None:
        text = re.sub(r"NPROC \S+", "NPROC infinity/infinity", UNLIMITED)
        text = with_line(text, "# Native memory alloc", "# Cannot create worker GC thread. Out of system resources.")
        for tasks in 1, 900:
            report = self.explain(text.replace("\nrlimit", f"\ncurrent number of tasks: {tasks}\nrlimit"))
            self.assertEqual((report["cause"], "seccomp" in report["verdict"]), ("thread-creation", tasks == 1))

    def test_a_denied_thread_names_the_limit_that_was_reached(self) -> None:
        for figures, fact, advice in (
            ("maximum number of tasks: 512\ncurrent number of tasks: 510", "allows 512 tasks, and had 510", "pids.max"),
            ("rlimit: STACK 8192k, NPROC 1024, AS infinity\napprox. running in the VM: 900",
             "allows its user 1024 threads", "raise `ulimit -u`"),
            ("vm_info: OpenJDK 64-Bit Server VM (21.0.5+8) for bsd-aarch64 JRE", "kern.num_taskthreads", "virtual"),
        ):  # fmt: skip
            with self.subTest(figures):
                report = self.explain(f"java.lang.OutOfMemoryError: unable to create native thread\n{figures}\n")
                self.assertIn(fact, report["verdict"])
                self.assertIn(advice, fix(report))

    def test_the_hint_about_the_heap_is_answered_from_the_map(self) -> None:
        def answer(mappings: str) -> Any:
            text = re.sub(r"(?s)(Dynamic libraries:\n).*?\n\n", rf"\g<1>{mappings}\n", NATIVE)
            text = with_line(text, "Heap address", "Heap address: 0x0000000080000000, size: 1024 MB")
            (finding,) = [f for f in self.explain(text)["findings"] if f["id"] == "native-heap-hint"]
            return finding

        heap = "80000000-c0000000 rw-p 00000000 00:00 0\n"
        finding = answer(f"01000000-40000000 rw-p 00000000 00:00 0 [heap]\n{heap}")
        self.assertIn("It is not: the program break is at 0x40000000, with 1G", finding["message"])
        finding = answer(f"01000000-7ff00000 rw-p 00000000 00:00 0 [heap]\n{heap}")
        self.assertIn("only 1M is left", finding["message"])
        self.assertIn("-XX:HeapBaseMinAddress", finding["fix"])

    def test_the_reports_own_limit_leads_to_flags_that_fit(self) -> None:
        text = with_line(UNLIMITED, "Virtual Size", "Virtual Size: 2090000K (peak: 2090000K)")
        report = self.explain(text.replace("AS infinity/", "AS 2097152k/"), "--address-limit", "9g")
        self.assertEqual((report["cause"], report["address_budget"]["limit"]), ("address-limit", 2 << 30))
        self.assertIn(report["address_budget"]["advice"]["options"], fix(report))
        self.assertIn("-XX:CompressedClassSpaceSize", fix(report))
        far = self.explain(text.replace("AS infinity/", "AS 9097152k/"))
        self.assertEqual((far["cause"], far["address_budget"]), ("native-memory", None))


class Messages(ExplainTest):
    def test_one_message_gives_the_cause(self) -> None:
        for text, cause, advice in (
            ("java.lang.OutOfMemoryError: Java heap space", "java-heap", "-Xmx"),
            ("java.lang.OutOfMemoryError: Metaspace", "metaspace", "MaxMetaspaceSize"),
            ("java.lang.OutOfMemoryError: Direct buffer memory", "native-memory", "MaxDirectMemory"),
            ("OutOfMemoryError: unable to create new native thread", "thread-creation", "ulimit -u"),
            ('Failed to start thread "VM Thread" - pthread_create failed (EPERM) for attributes',
             "thread-creation", "libseccomp"),
            ("INFO: os::commit_memory(0x0000000700000000, 268435456, 0) failed; error='?' "
             "(DOS error/errno=1455)", "native-memory", "page file"),
            (f"{INIT}Unable to allocate 1048576KB bitmaps for parallel garbage collection for the "
             "requested 33554432KB heap.", "heap-reservation", "-Xmx"),
            ("[0.013s][error][gc] Failed to reserve enough address space for Java heap\n"
             "Error: Could not create the Java Virtual Machine.", "heap-reservation", "ulimit -v"),
            (f"{INIT}Could not reserve enough space for code cache (1048576K)", "address-limit", "CodeCache"),
            ("Invalid narrow Klass base 0x0000002b01000000", "class-space", "multiples of 4G"),
            ("Unrecognized VM option 'UseConcMarkSweepGC'", "bad-option", "removed"),
            ("Invalid maximum heap size: -Xmx8g\nThe specified size exceeds the maximum representable "
             "size.", "bad-option", "64-bit"),
            (f"{INIT}Too small maximum heap", "bad-option", "unit"),
            (f"{INIT[:-1]} Too small initial heap\nAny way to fix this?", "bad-option", "unit"),
            (f"{INIT}INFO started\nToo small initial heap", "bad-option", "unit"),
            (f"{INIT}java/lang/NoClassDefFoundError: java/lang/Object", "internal-error", "None"),
        ):  # fmt: skip
            with self.subTest(text):
                report = self.explain(text)
                self.assertEqual(report["cause"], cause)
                self.assertIn(advice, fix(report))
                self.assertEqual(self.explain(re.sub(r"(?m)^.+", r"12:00:01 app | \g<0>", text))["cause"], cause)

    def test_a_32_bit_jvm_is_not_sent_to_ulimit(self) -> None:
        text = f"{INIT}Could not reserve enough space for 1572864KB object heap\n"
        for report in (
            self.explain(text + "Java HotSpot(TM) Client VM warning: something\n", status=1),
            self.explain(text, "--os", "windows", status=1),
        ):
            self.assertIn("64-bit JVM", fix(report))
            self.assertNotIn("ulimit", fix(report))

    def test_a_message_under_a_given_limit_gets_flags(self) -> None:
        text = f"{INIT}Could not reserve enough space for 3145728KB object heap\n"
        report = self.explain(text, "--address-limit", "2g", "--release", "21", status=1)
        budget = report["address_budget"]
        self.assertEqual((report["cause"], budget["failure"]["size"]), ("address-limit", 3 << 30))
        self.assertIn(budget["advice"]["options"], fix(report))
        # This message does not tell the heap, so the flags must not rely on the default one.
        report = self.explain((FIXTURES / "no_class_space.log").read_text(), "--address-limit", "2g", status=1)
        self.assertIn("-Xmx", fix(report))

    def test_the_limit_that_flags_need_is_that_of_plan(self) -> None:
        text = f"{INIT}Could not reserve enough space for 3145728KB object heap\n"
        report = self.explain(text, "--address-limit", "2g", "--release", "21", status=1)
        budget = report["address_budget"]
        self.assertGreater(budget["needed_limit"], budget["least_limit"])
        megabytes = -(-int(budget["needed_limit"]) // 2**20)
        self.assertIn(f"a limit of {megabytes}M to start", report["findings"][0]["message"])

    def test_an_ample_limit_is_not_blamed(self) -> None:
        for text, limit, cause, status in (
            ("Could not reserve enough space for 2097152KB object heap", "8t", "heap-reservation", 1),
            ("OutOfMemoryError: unable to create native thread", "8t", "thread-creation", 0),
            ("OutOfMemoryError: unable to create native thread", "2g", "address-limit", 0),
            ("pthread_create failed (EPERM) for attributes", "2g", "thread-creation", 0),
            (TOP, "8t", "native-memory", 0),
        ):
            with self.subTest(text=text, limit=limit):
                report = self.explain(text, "--address-limit", limit, status=status)
                self.assertEqual(report["cause"], cause)
                self.assertEqual("allows 8" in report["findings"][0]["message"], limit == "8t")

    def test_ulimit_is_advised_only_where_it_binds(self) -> None:
        for system, (text, status) in itertools.product(("linux", "windows", "macos"), (
            ("Could not allocate compressed class space: 1073741824 bytes", 1),
            ("Could not allocate compressed class space: 16777216 bytes", 1),
            ("Could not reserve enough space for code cache", 0),
        )):  # fmt: skip
            findings = self.explain(text, "--os", system, status=status)["findings"]
            self.assertEqual("ulimit" in str(findings), system == "linux", (system, text))

    def test_a_failed_mmap_need_not_be_a_lack_of_memory(self) -> None:
        commit = "INFO: os::commit_memory(0x00007f0000000000, 2555904, 1) failed; error='?' (errno=%d)"
        report = self.explain(commit % 1 + "\n" + TOP)
        self.assertIn("memory is not short", report["verdict"])
        self.assertIn("SELinux", fix(report))
        self.assertNotIn("SELinux", fix(self.explain(commit % 12 + "\n" + TOP)))
        reserve = "Native memory allocation (mmap) failed to map 67108864 bytes. Error detail: Failed to reserve"
        self.assertIn("RAM is not short", self.explain(reserve)["verdict"])
        fallback = commit % 12 + "; Cannot allocate large pages, falling back to regular pages\n"
        self.assertEqual([r["cause"] for r in self.explain_all(fallback + GC_LOG)], [None, None])

    def test_the_launchers_words_may_come_before_the_reason(self) -> None:
        last = "Error: Could not create the Java Virtual Machine.\nError: A fatal exception has occurred.\n"
        for before in "", "Picked up _JAVA_OPTIONS: -Xss1m\n", "starting the server\n":
            self.assertIn("'Old'", self.explain(before + last + "Unrecognized VM option 'Old'")["verdict"])
            report = self.explain(before + last + INIT + "Could not reserve enough space for object heap", status=1)
            self.assertEqual(report["cause"], "heap-reservation")
        for before in "", "Picked up _JAVA_OPTIONS: -Xss1m\n":
            self.assertIn("its reason is not here", self.explain(before + last)["verdict"])

    def test_an_exception_at_the_start_is_named_whatever_its_words(self) -> None:
        for heading_line, reason in (
            (INIT, "java.lang.IllegalThreadStateException"),
            (INIT, "java.lang.InternalError: the specified file is missing"),
            ("Error occurred during initialization of boot layer\n", "java.lang.module.FindException: Module a"),
        ):
            report = self.explain(heading_line + reason)
            self.assertEqual(report["cause"], "internal-error")
            self.assertIn(reason.replace("the specified file is missing", "..."), report["verdict"])

    def test_each_failed_start_is_a_result(self) -> None:
        refused = "Unrecognized VM option 'A'\nError: Could not create the Java Virtual Machine.\n"
        reports = self.explain_all(refused * 2 + GC_LOG + refused)
        self.assertEqual([r["cause"] for r in reports], ["bad-option"] * 2 + [None] * 2 + ["bad-option"])

    def test_words_of_other_programs_are_no_failure(self) -> None:
        noise = "Checksum verification failed.\nSkipping a test\nUnrecognized option: --verbose\n"
        noise += "app.jar size has changed.\nInternal Error (500)\n-XX:OnOutOfMemoryError=kill\n"
        for report in self.explain_all(noise + GC_LOG + noise):
            self.assertEqual((report["cause"], report["findings"]), (None, []))

    def test_words_in_the_map_of_an_archive_are_no_failure(self) -> None:
        message = "Error occurred during initialization of boot layer"
        for line in (
            f"0x00000008004c3bb0: @@ Symbol            56 {message}",
            f"[3.8s][trace][aot] Iter(Symbol): 0x800514710 '{message}'",
            f' -  20: 0x00000007ffc3ae30 (0xfff875c6) java.lang.String "{message}"',
            "[1.2s][trace][cds,map] 0x00000008004c3bd0:   4d664f74754f0a0a   ..OutOfMemoryError: Metaspace",
        ):
            self.assertEqual(self.explain_all(f"{GC_LOG}{line}\n"), self.explain_all(GC_LOG), line)


class Metaspace(ExplainTest):
    def test_small_loaders_are_not_given_more_room(self) -> None:
        report = self.explain(LOADERS, status=1)
        self.assertRegex(report["verdict"], r"class space of 16M: 4\.0M used of 15\.8M committed, by 8066")
        self.assertEqual(report["metaspace"]["class_space"]["sized_by"], "-XX:CompressedClassSpaceSize")
        self.assertNotIn("SpaceSize=", fix(report))
        dense = re.sub(r"(class space +used )\d+", r"\g<1>16000", LOADERS)
        self.assertIn("-XX:CompressedClassSpaceSize=32m", fix(self.explain(dense, status=1)))

    def test_a_gc_log_has_the_figures_of_its_last_collection(self) -> None:
        line = "[9s] Metaspace: 1K(1K)->1K(1K) NonClass: 1K(1K)->{0}K(900K) Class: 1K(1K)->{0}K(800K)\n"
        text = GC_LOG + line.format(5) + line.format(700) + "OutOfMemoryError: Metaspace\n"
        use = self.explain_all(text)[1]["metaspace"]
        self.assertEqual((use["used"], use["committed"]), (1400 << 10, 1700 << 10))

    def test_a_living_jvm_is_warned_when_it_is_nearly_full(self) -> None:
        text = re.sub(r"(?m)^VM state.*\n", "", LOADERS[LOADERS.index("# JRE version") :])
        report = self.explain(text)
        self.assertEqual((report["cause"], finding_ids(report)), (None, ["class-space-nearly-full"]))


class Crashes(ExplainTest):
    def test_sigbus_in_the_archive_is_its_file(self) -> None:
        text = CRASH.replace("SIGSEGV", "SIGBUS").replace("0x00007fa12a0001e8", "0x00007fa12a172800")
        report = self.explain(text)
        self.assertEqual((report["cause"], finding_ids(report)), ("archive-file", ["archive-file-changed"]))
        self.assertEqual(self.explain(text.replace("SEGV_ACCERR", "BUS_ADRALN"))["cause"], "signal")

    def test_a_zero_id_needs_the_base_at_hand_where_there_is_no_zone(self) -> None:
        report = self.explain(ZERO_ID)
        self.assertEqual(finding_ids(report), ["zero-klass-id"])
        self.assertIn("base is in RDI", report["findings"][0]["message"])
        for text in re.sub(r"RDI=\w+", "RDI=0x1", ZERO_ID), ZERO_ID.replace("# V  [", "# C  ["):
            report = self.explain(text)
            self.assertEqual((report["cause"], report["findings"]), ("signal", []))
            self.assertIn("Nothing that is shown involves the layout", report["verdict"])

    def test_an_earlier_exception_is_not_the_cause_of_a_crash(self) -> None:
        report = self.explain(CRASH.replace("Dynamic lib", "OutOfMemoryError java_heap_errors=2\nDynamic lib"))
        self.assertEqual(report["cause"], "signal")
        self.assertIn("java-heap-exhausted", finding_ids(report))

    def test_the_console_joins_the_log_before_it_and_the_file_after_it(self) -> None:
        console = CRASH[: CRASH.index("---")] + "# An error report file with more information is saved as:\n"
        self.assertEqual(self.explain(console)["cause"], "signal")
        self.assertEqual(self.explain(console + CRASH)["layout"], self.explain(CRASH)["layout"])
        log = "".join(f"[0.1s][info][gc,metaspace] {line}\n" for line in self.explain(CRASH)["vminfo"])
        report = self.explain(log + console)
        self.assertEqual((report["cause"], report["layout"]["shift"]), ("signal", 10))
        self.assertEqual(len(self.explain_all(console * 2 + GC_LOG)), 4)


class Complaints(ExplainTest):
    def test_a_rejection_is_one_finding_with_what_came_next(self) -> None:
        report = self.explain(REJECTED)
        self.assertEqual({c["check"] for c in report["cds"]["complaints"]}, {"aot-linked-classes"})
        (finding,) = report["findings"]
        self.assertEqual((finding["severity"], report["cause"]), ("warning", None))
        self.assertIn("went on without any archive", finding["message"])
        self.assertIn("klassplan check", finding["fix"])

    def test_one_line_names_its_check(self) -> None:
        tag = "[0.004s][warning][cds] "
        for text, check, severity in (
            (f"{tag}/opt/jdk/lib/modules size has changed.", "modules-file", "warning"),
            (f"{tag}C:\\jdk\\lib\\modules size has changed.", "modules-file", "warning"),
            (f"{tag}/srv/lib/modules/a.jar timestamp has changed.", "class-path", "warning"),
            ("[0.004s][info][cds] UseSharedSpaces: Checksum verification failed.", "region-crcs", "warning"),
            (f"{tag}The shared archive was created without UseSecondarySupersTable.", "secondary-supers", "warning"),
            ("[0.715s][error][aot] Unable to write to AOT cache.", None, "warning"),
            ("VM warning: Sharing is only supported for boot loader classes because", "agents", "note"),
            (f"{tag}Skipping a/B: Old class has been linked", None, "note"),
            (f"{tag}An error has occurred while processing the AOT cache.", None, "note"),
            (f"{tag}Words of a later release", None, "note"),
        ):
            with self.subTest(text):
                report = self.explain(text)
                (complaint,) = report["cds"]["complaints"]
                self.assertEqual((complaint["check"], report["findings"][0]["severity"]), (check, severity))
                self.assertTrue(text.endswith(" " + complaint["message"]))

    def test_a_failed_dump_and_its_exception_are_one_start(self) -> None:
        text = "[1.4s][error][cds] Unable to create shared archive file no/a.jsa: (No such file or directory).\n"
        report = self.explain(f"{text}{INIT}java.io.IOException: Encountered error while dumping\n")
        self.assertEqual(report["cause"], "archive-file")
        self.assertEqual({c["effect"] for c in report["cds"]["complaints"]}, {"not-dumped"})

    def test_thousands_of_skipped_classes_are_counted(self) -> None:
        """LIMIT_COMPLAINTS_ALIKE"""
        for count, more in (5, 0), (6, 1):
            report = self.explain("".join(f"[1s][warning][cds] Skipping C{i}: Signed JAR\n" for i in range(count)))
            self.assertEqual([c["more"] for c in report["cds"]["complaints"]], [0, 0, 0, 0, more])
        report = self.explain("".join(f"[1s][warning][cds] Skipping C{i}: Signed JAR\n" for i in range(3000)))
        self.assertEqual([c["more"] for c in report["cds"]["complaints"]], [0, 0, 0, 0, 2995])
        self.assertIn("1 of 3000 lines", report["findings"][0]["message"])

    def test_every_check_that_is_named_exists(self) -> None:
        source = (ROOT / "src/analysis/cds_tests.c").read_text()
        named = set(re.findall(r'\[TEST_\w+\] = \{\s*"([a-z-]+)"', source))
        self.assertGreater(len(named), 20)
        self.assertEqual({name for name in named if name not in page("klassplan-check.1")}, set())


class AsKept(ExplainTest):
    def test_every_form_gives_the_same_report(self) -> None:
        for text in CRASH, NATIVE, ZERO_ID, REJECTED:
            for name, data in kept_forms(text).items():
                with self.subTest(name, text=text[:200]):
                    self.assertEqual(facts(self.report("explain", "-", stdin=data)), facts(self.explain(text)))

    def test_two_jvms_are_told_apart_by_their_pid(self) -> None:
        layouts = [report["layout"] for report in self.explain_all(GC_LOG)]
        middle = GC_LOG.rindex("\n", 0, GC_LOG.rindex("Version: "))
        pairs = itertools.zip_longest(GC_LOG[:middle].splitlines(), GC_LOG[middle:].splitlines())
        reports = self.explain_all("".join(f"[100]{one}\n[101]{other}\n" for one, other in pairs))
        self.assertCountEqual([report["layout"] for report in reports], layouts)

    def test_utf_16_keeps_every_character(self) -> None:
        line = "[0.1s][warning][cds] Required classpath entry does not exist: /é/語/\U0001f600.jar\n"
        self.assertEqual(self.report("explain", "-", stdin=line.encode("utf-16")), self.explain(line))

    def test_more_jvms_than_the_limit_are_called_fragments(self) -> None:
        """LIMIT_OPEN_JVMS"""
        lines = "Version: 25.0.2+10 (release)", "Narrow klass base: 0x0000000800000000, Narrow klass shift: 0"
        for count, whole in (1024, True), (1025, False):
            reports = self.explain_all("".join(f"[{pid + 1}][info][gc] {line}\n"
                                               for line in lines for pid in range(count)))
            self.assertEqual([(report["source"]["version"] is not None, "log-incomplete" in finding_ids(report))
                              for report in reports], [(whole, not whole)] * count)

    def test_a_cut_stream_is_explained_as_far_as_it_goes(self) -> None:
        for pack in gzip.compress, lzma.compress:
            report = self.report("explain", "-", stdin=pack(CRASH.encode())[:-20])
            self.assertEqual(report["crash"], self.explain(CRASH)["crash"])
            self.assertIn("log-incomplete", finding_ids(report))
        self.refused("explain", "-", stdin=gzip.compress(CRASH.encode())[:40], status=2, saying="cut short")

    def test_no_cut_makes_the_jvm_inconsistent(self) -> None:
        stored = gzip.compress(CRASH.encode(), compresslevel=0)
        start = stored.index(b"Narrow klass base")
        for end in range(start, start + 300, 7):
            self.assertIsNot(self.report("explain", "-", stdin=stored[:end])["consistent"], False)

    def test_what_cannot_be_read_is_named(self) -> None:
        flipped = gzip.compress(CRASH.encode(), compresslevel=0).replace(b"klass shift: ", b"klass shift:1")
        self.refused("explain", "-", stdin=flipped, status=2, saying="fails its CRC")
        self.refused("explain", "-", stdin=bz2.compress(CRASH.encode()), status=2, saying="bzcat")
        wide = zstd_frame(CRASH.encode()).replace(b"\x00\x58", b"\x00\xa8", 1)  # The 2G of zstd --long=31.
        self.refused("explain", "-", stdin=wide, status=2, saying="unpack it with zstd first")
        core = b"\x7fELF" + bytes(99) + CRASH.encode()
        self.refused("explain", "-", stdin=core, status=2, saying="ELF file")

    def test_maps_takes_what_jcmd_prints(self) -> None:
        plan = ("plan", "--release", "25", "--cpu", "x86_64", "--map", "--maps", "-")
        line = "20000000-f0000000 r--p 00000000 fe:00 7   /opt/big.so\n"
        for text in (
            f"4242:\nDynamic libraries:\n{line}Total number of mappings: 1\n",
            "4242:\nDynamic libraries:\n0x0000000020000000 - 0x00000000f0000000 \t/opt/big.so\n\n"
            "dbghelp: loaded successfully\nsymbol engine: initialized successfully\n",
        ):
            self.assertEqual(self.report(*plan, stdin=text.encode()), self.report(*plan, stdin=line.encode()))
