"""`plan` as a user runs it. Expected values are from real JVMs, or worked out by hand."""

import re
import shlex
import shutil
import subprocess
from pathlib import Path

from tests.support import ENVIRONMENT, KLASSPLAN, ROOT, CommandTest, finding_ids, klassplan, recorded_archives

X25 = ("plan", "--release", "25", "--cpu", "x86_64")
X27 = ("plan", "--release", "27", "--cpu", "x86_64")
G = 1 << 30

MAPS = """\
10000000-50000000 rw-p 00000000 00:00 0
92000000-100000000 r-xp 00000000 08:01 1234                       /opt/my agent/lib.so
"""


class LargePages(CommandTest):
    def test_an_option_that_no_flag_uses_is_named(self) -> None:
        for option, value, flag in (
            ("--large-pages", "1g", "-XX:+UseLargePages"),
            ("--thp", "always", "-XX:+UseTransparentHugePages"),
        ):
            for flags in (), (flag,):
                assumptions = self.report(*X25, option, value, "--", "-Xmx1g", *flags)["assumptions"]
                self.assertEqual(f"{option} changes nothing" in str(assumptions), not flags)

    def test_the_lack_of_them_is_told_in_the_systems_own_terms(self) -> None:
        for system, words in ("linux", "vm.nr_hugepages"), ("windows", "lock pages"), ("macos", "no effect on macos"):
            report = self.report(*X25, "--os", system, "--large-pages", "none", "--", "-XX:+UseLargePages")
            self.assertIn("no-large-pages", finding_ids(report))
            self.assertIn(words, str(report["findings"]))


class Layouts(CommandTest):
    def test_32_bit_has_narrow_klass_ids_without_a_class_space(self) -> None:
        target = ("--release", "26", "--cpu", "arm32", "--archive-size", "11468800")
        result = self.run_ok("plan", *target, "--at", "0xb6110000", "--format", "vminfo")
        self.assertEqual(
            result.out.splitlines(),
            [
                "CDS archive(s) mapped at: [0xb6110000-0xb6c00000-0xb6c00000), size 11468800, "
                "SharedBaseAddress: 0xb6110000, ArchiveRelocationMode: 1.",
                "UseCompressedClassPointers 1, UseCompactObjectHeaders 0",
                "Narrow klass pointer bits 32, Max shift 0",
                "Narrow klass base: 0x00000000, Narrow klass shift: 0",
                "Encoding Range: [0x00000000 - 0xffffffff), (4294967295 bytes)",
                "Klass Range:    [0x01000000 - 0xfffff000), (4278185984 bytes)",
                "Klass ID Range:  [16777216 - 4294963193) (4278185977)",
                "Protection zone: [0x00000000 - 0x01000000), (16777216 bytes)",
            ],
        )

    def test_every_target_starts_with_its_defaults_and_fits_a_screen(self) -> None:
        for cpu in ("x86_64", "aarch64", "riscv64", "ppc64le", "ppc64", "s390x", "arm32", "x86"):
            for release in range(21, 25 if cpu == "x86" else 28):
                with self.subTest(f"{cpu} {release}"):
                    lines = self.run_ok("plan", "--cpu", cpu, "--release", release).out.splitlines()
                    self.assertRegex(lines[0], rf"^JDK {release}\S* on linux-{cpu} starts")
                    self.assertLessEqual(max(map(len, lines)), 100)
                    self.assertLessEqual(len(lines), 42)

    def test_other_systems_are_marked_as_not_measured(self) -> None:
        # A public hs_err file of macOS shows this base and zone.
        mac = self.report("plan", "--release", "25", "--os", "macos", "--at", "0xff000000000")
        self.assertEqual(mac["layout"]["protection_zone"]["size"], 16384)
        self.assertEqual(mac["target"]["evidence"], "source")
        self.assertIn("not measured", mac["assumptions"][1])
        low = self.report(*X25, "--os", "macos", "--", "-Xmx1g")
        self.assertEqual((low["attempts"][0]["probability"], low["heap"]["mode"]), (0, "Zero based"))
        windows = self.report(*X25, "--os", "windows")
        self.assertEqual(windows["layout"]["protection_zone"]["size"], 65536)
        aix = self.report("plan", "--release", "25", "--os", "aix")
        self.assertFalse(aix["cds"]["mapped"])
        self.assertEqual(int(aix["layout"]["class_space"]["start"], 16) % (256 << 20), 0)

    def test_zero_leaves_the_address_to_the_os_and_has_no_instructions(self) -> None:
        report = self.report(*X25, "--variant", "zero")
        self.assertEqual({a["method"] for a in report["attempts"]}, {"os"})
        self.assertEqual(report["decode"]["instructions"], [])

    def test_a_future_release_takes_the_newest_rules_and_warns(self) -> None:
        report = self.report("plan", "--release", "31", "--cpu", "amd64")
        self.assertEqual((report["target"]["evidence"], report["layout"]["bits"]), ("extrapolated", 22))
        self.assertEqual(finding_ids(report), ["unknown-release"])

    def test_the_packed_word_holds_base_flag_and_shift(self) -> None:
        self.assertEqual(self.report(*X27, "--at", "0x6000000")["decode"]["packed_word"], "0x600010a")

    def test_aarch64_crashes_on_a_base_that_it_cannot_decode(self) -> None:
        runs = [((1 << n) - 1) << shift for n in range(1, 16) for shift in range(32, 48 - n)]
        maps = self.write("maps", "".join(f"{a:x}-{a + 4096:x}\n" for a in runs))
        start = ("plan", "--cpu", "aarch64", "--maps", maps, "--at", "0x500000000")
        finding = self.report(*start, "--release", "27", status=1)["findings"][0]
        self.assertIn("base=0x0000000500000000 given with shift 10, cannot be", finding["message"])
        self.assertIn("-XX:-UseCompactObjectHeaders", finding["fix"])
        self.assertEqual(self.report(*start, "--release", "26")["decode"]["mode"], "movk")
        later = self.report(*start, "--release", "28")
        self.assertEqual((later["layout"]["attempt"], later["decode"]["mode"]), ("anywhere", "fallback"))

    def test_an_impossible_address_comes_with_its_reason(self) -> None:
        for address, reason in (
            ("0x6001000", "multiples of 16M"),
            ("0x1000000", "not among the 155 addresses"),
            ("0x700000000", "overlap Java heap"),
            ("0x7f0000000000", "'low' always succeeds first"),
        ):
            report = self.report(*X25, "--at", address, status=1)
            self.assertIn(reason, report["findings"][0]["message"])

    def test_a_seed_gives_the_same_possible_start_every_time(self) -> None:
        bases = [self.run_ok(*X25, "--seed", n, "--get", "layout.base").out for n in (1, 2, 3, 1)]
        self.assertEqual((bases[0], len(set(bases))), (bases[3], 3))
        self.run_ok(*X25, "--at", bases[0].strip())


class Archives(CommandTest):
    def test_an_archive_names_the_target_and_the_flags_that_it_needs(self) -> None:
        report = self.report("plan", "--archive", "x86_64-24/large-coh.jsa")
        self.assertEqual((report["target"]["release"], report["layout"]["shift"]), ("24.0.2", 10))
        self.assertTrue(report["cds"]["mapped"])

    def test_a_rejected_archive_is_a_warning_with_the_flag_that_fixes_it(self) -> None:
        report = self.report("plan", "--archive", "x86_64-25/serial.jsa", "--", "-Xmx40g")
        self.assertFalse(report["cds"]["mapped"])
        self.assertEqual(finding_ids(report), ["archive-rejected"])
        self.assertIn("-Xmx32736m", report["findings"][0]["fix"])

    def test_a_named_update_is_kept_and_a_bare_release_follows_the_archive(self) -> None:
        archive = ("plan", "--archive", "x86_64-25/serial.jsa", "--release")
        self.assertEqual(self.report(*archive, "25")["target"]["release"], "25.0.2")
        self.assertEqual(finding_ids(self.report(*archive, "25.0.5")), ["archive-rejected"])

    def test_a_dynamic_archive_may_be_given_with_its_base(self) -> None:
        base = shutil.copy(recorded_archives() / "x86_64-21/base-64g.jsa", self.folder)
        report = self.report("plan", "--archive", f"{base}:x86_64-21/top-on-64g.jsa")
        self.assertEqual((report["cds"]["base"], report["findings"]), (base, []))

    def test_a_file_that_a_flag_names_in_vain_is_only_a_warning(self) -> None:
        report = self.report(*X25, "--", "-XX:SharedArchiveFile=gone.jsa", "-XX:VMOptionsFile=gone")
        self.assertEqual(finding_ids(report), ["flag-file-unreadable", "archive-unreadable"])

    def test_split_mode_is_needed_once_no_class_space_is_left(self) -> None:
        def needed(size: str, *more: str, status: int = 0) -> object:
            return self.report(*X27, "--archive-size", size, *more, status=status)["split_mode"]["needed"]

        self.assertIs(needed("3g"), False)
        self.assertIs(needed("4080m", status=1), False)
        self.assertIs(needed("4081m", status=1), True)
        self.assertIs(needed("3g", "--", "-XX:CompressedClassSpaceSize=1g"), False)
        self.assertIs(needed("3g", "--", "-XX:CompressedClassSpaceSize=1025m"), True)
        self.assertIs(needed("3g", "--min-class-space", "2g"), True)
        self.assertIsNone(needed("3g", "--", "-Xshare:off"))

    def test_the_split_layout_puts_the_class_space_first(self) -> None:
        sizes = ("--archive-size", "10g", "--klass-region", "3500m")
        report = self.report(*X27, *sizes, "--split", "auto", "--at", "0x7f0000000000")
        layout, left = report["layout"], 592 << 20  # 4096M - 3500M, down to a multiple of 16M.
        self.assertEqual(layout["class_space"], {"start": "0x7f0000000000", "end": "0x7f0025000000", "size": left})
        self.assertEqual(layout["archive"]["start"], "0x7f0025000000")
        self.assertEqual(layout["klass_range"]["size"], left + (3500 << 20))
        self.assertEqual(report["split_mode"]["id_offset"], left >> 10)
        self.assertEqual(finding_ids(report), ["class-space-trimmed", "split-is-proposal"])

    def test_growth_scales_the_archive_and_its_klass_region(self) -> None:
        for growth, factor in (("3x", 3), ("25%", 1.25)):
            report = self.report(*X27, "--archive-size", "1g", "--klass-region", "64m", "--grow", growth)
            self.assertEqual(report["layout"]["archive"]["size"], factor * G)
            self.assertEqual(report["split_mode"]["klass_region"], factor * (64 << 20))

    def test_fits_is_null_only_when_it_hangs_on_the_klass_region(self) -> None:
        self.assertIs(self.report(*X27, "--archive-size", "3g")["split_mode"]["fits"], True)
        self.assertIsNone(self.report(*X27, "--archive-size", "10g", status=1)["split_mode"]["fits"])
        self.assertIs(self.report(*X25, "--archive-size", "10g", status=1)["split_mode"]["fits"], False)


class Inputs(CommandTest):
    def test_maps_give_the_same_plan_however_they_were_saved(self) -> None:
        def plan(text: str) -> object:
            return self.report(*X25, "--maps", "-", "--", "-Xshare:off", stdin=text.encode())

        clean = plan(MAPS)
        self.assertNotEqual(clean, self.report(*X25, "--", "-Xshare:off"))
        for text in (
            MAPS.replace("\n", "\r\n"),
            "\ufeff" + MAPS,
            "\n" + MAPS.replace("\n", "\n\n    "),
            "me@host:~$ cat /proc/4242/maps\n" + MAPS + "me@host:~$ ",
            MAPS.replace("\n", "\nSize:     1024 kB\nVmFlags: rd wr mr\n"),
        ):
            self.assertEqual(plan(text), clean, repr(text))

    def test_bad_files_are_named_with_the_place_and_the_cause(self) -> None:
        real = (recorded_archives() / "x86_64-25/classes.jsa").read_bytes()[:4096]
        for option, content, saying in (
            ("--maps", b"", "no mappings"),
            ("--maps", MAPS.encode() + b"12zz-34 rw-p\n", "line 3: expected START-END"),
            ("--maps", b"2000-1000 rw-p\n", "line 1: the mapping does not end above"),
            ("--maps", b"1000-fffffffffffffffff rw-p\n", "line 1: an address overflows"),
            ("--maps", real, "line 1: a NUL byte"),
            ("--archive", b"", "not a CDS archive or AOT cache: the file is empty"),
            ("--archive", b"PK\3\4 and so on", "not a CDS archive or AOT cache: it is a jar"),
            ("--archive", real[:500], "offset 0x1f4: the header is cut short"),
            ("--default-archive", real, "offset 0x18: region rw ends past the end"),
            ("--archive", real[:8] + b"\x63" + real[9:], "offset 0x8: unknown archive layout"),
        ):
            path = self.write("input", content)
            self.refused(*X25, option, path, status=2, saying=f"{path}: {saying}")
        for words in (("--maps", "gone"), ("--archive", "gone"), ("--", "@gone")):
            self.refused(*X25, *words, status=2, saying="gone: No such file")

    def test_an_input_that_fails_still_has_its_json_object(self) -> None:
        report = self.report("plan", "--archive", "gone", status=2)
        self.assertEqual((report["input"], finding_ids(report)), ("gone", ["unreadable-input"]))

    def test_wrong_usage_has_status_64(self) -> None:
        for words, saying in (
            ("--cpu sparc", "'sparc' is none of"),
            ("--cpu x86 --release 25", "the port ended with JDK 24"),
            ("--cpu s390x --os macos", "there is no JDK for s390x on macos"),
            ("--release 11", "they begin with JDK 17"),
            ("--release 25 --archive-size 99999999999t", "overflows"),
            ("--release 25 --at 1 --seed 1", "give one of them"),
            ("--release 25 --page-size 5k", "not a power of two"),
            ("--release 25 --format yaml", "none of text, json"),
            ("--release 25 --get layout.nothing", "has no 'layout.nothing'"),
            ("--release 25 app.jsa", "after --archive"),
            ("--release 25 -Xmx2g", "'-Xmx2g'; JVM flags and a java command line go after --"),
            ("java -jar app.jar", "'-jar'; JVM flags"),
            ("--jdk=", "--jdk: the name is empty"),
        ):
            self.refused("plan", *words.split(), status=64, saying=saying)

    def test_a_range_is_not_taken_for_a_release(self) -> None:
        self.refused("plan", "--release", "17-25", status=64, saying="not a JDK release")
        self.assertEqual(self.report("plan", "--release", "28-ea")["target"]["feature"], 28)

    def test_a_refused_flag_is_a_finding_in_the_jvms_words(self) -> None:
        for flags, words in (
            ("-Xmx1.5g", "Invalid maximum heap size: -Xmx1.5g"),
            ("-XX:ArchiveRelocationMode=0", "must be enabled via -XX:+UnlockDiagnosticVMOptions."),
            ("-XX:+UseZGC -XX:+UseG1GC", "Multiple garbage collectors selected"),
            ("-XX:ObjectAlignmentInBytes=24", "ObjectAlignmentInBytes (24) must be power of 2"),
            ("-Xms2g -Xmx1g", "Initial heap size set to a larger value than the maximum"),
        ):
            report = self.report(*X25, "--", *flags.split(), status=1)
            self.assertEqual(report["start_probability"], 0)
            self.assertIn(words, report["findings"][0]["message"])

    def test_option_variables_count_for_a_named_target_only_on_request(self) -> None:
        env = {"JAVA_TOOL_OPTIONS": "-Xmx1g"}
        self.assertEqual(self.report(*X25, env=env)["heap"]["size"], 4 * G)
        self.assertEqual(self.report(*X25, "--env", env=env)["heap"]["size"], G)

    def test_an_archive_that_the_flags_do_not_name_is_a_warning(self) -> None:
        report = self.report(*X25, "--archive", "x86_64-25/serial.jsa", "--", "-XX:SharedArchiveFile=/typo.jsa")
        self.assertEqual([(f["id"], f["severity"]) for f in report["findings"]], [("other-archive", "warning")])

    def test_words_that_are_passed_over_are_among_the_assumptions(self) -> None:
        for words, saying in (
            ("-XX:+AlwaysPreTouch -XX:+UseG1GC", "on the layout: AlwaysPreTouch."),
            ("--archive-size 1g -- -XX:SharedArchiveFile=a.jsa", "The flags name a.jsa, and"),
            ("/opt/gone/bin/java -Xmx1g", "stands in for /opt/gone/bin/java, which is no JDK's launcher here"),
        ):
            with self.subTest(words):
                report = self.report(*X25, *([] if " -- " in words else ["--"]), *words.split())
                self.assertIn(saying, " ".join(report["assumptions"]))
        plain = self.report(*X25, "--", "-Xmx1g", "XmlTool", "-v", "@none")
        self.assertEqual(plain, self.report(*X25, "--", "-Xmx1g"))

    def test_a_slip_in_a_flag_is_a_finding_with_a_fix(self) -> None:
        commented = self.write("options", "## Heap\n# For production\n-Xmx1g\n")
        for flag, words, fix in (
            ("-XX:+UseCompactObjectHeader", "VM option 'UseCompactObjectHeader'", "spell it UseCompactObjectHeaders"),
            ("-XX:AOTcache=a.aot", "VM option 'AOTcache=...'", "spell it AOTCache"),
            ("-xmx2g", "Unrecognized option: -xmx2g", "correct its name"),
            ("-Xshareclasses", "Unrecognized option: -Xshareclasses", "correct its name"),
            ("--map", "Unrecognized option: --map", "options go before --"),
            (f"-XX:VMOptionsFile={commented}", "Unrecognized option: #...", "only an @argfile"),
        ):
            report = self.report(*X25, "--", flag, status=1)
            self.assertEqual((finding_ids(report), report["start_probability"]), (["unknown-flag"], 0))
            self.assertIn(words, report["findings"][0]["message"])
            self.assertIn(fix, report["findings"][0]["fix"])
            self.assertIn("does not start", report["verdict"])
            self.run_ok("check", *X25[1:], "--", flag, status=1)
            self.assertEqual(self.report(*X25, "--", flag, "-XX:+IgnoreUnrecognizedVMOptions")["findings"], [])

    def test_xfuture_verifies_everything_until_it_is_removed(self) -> None:
        old = ("plan", "--release", "23", "--archive", "x86_64-23/classes.jsa", "--")
        self.assertEqual(self.report(*old, "-Xfuture"), self.report(*old, "-Xverify:all"))
        self.assertFalse(self.report(*old, "-Xfuture")["cds"]["mapped"])
        self.assertIn("flag-refused", finding_ids(self.report("plan", "--release", "24", "--", "-Xfuture", status=1)))

    def test_the_old_spelling_of_a_size_counts(self) -> None:
        self.assertEqual(self.report(*X25, "--", "-mx1g", "-ss2m"), self.report(*X25, "--", "-Xmx1g", "-Xss2m"))

    def test_a_limit_that_may_be_in_k_is_pointed_out(self) -> None:
        for limit, hinted in ("4194304", True), ("4m", False):
            report = self.report(*X25, "--address-limit", limit, status=1)
            self.assertEqual("--address-limit 4194304k" in " ".join(report["assumptions"]), hinted)

    def test_a_system_without_address_limits_is_not_held_to_one(self) -> None:
        report = self.report(*X25, "--os", "windows", "--address-limit", "1g")
        self.assertEqual((report["start_probability"], report["address_budget"]["limit"]), (1, None))
        self.assertIn("windows has no such limit", " ".join(report["assumptions"]))

    def test_wrong_guesses_get_a_hint(self) -> None:
        self.refused("plna", status=64, saying="did you mean plan?")
        self.refused("plan", "--jdk", "25", status=2, saying="give --release 25")
        self.refused(*X25, "--root", "gone", status=2, saying="--root: gone is not a directory")
        self.refused("check", "--min-headroom", "20", status=64, saying="as in 20% or 20m")
        self.refused("compare", "-Xmx1g", status=64, saying="go after --")
        crash = ROOT / "examples/hs_err_zero_klass_id.log"
        self.refused("check", crash, status=2, saying="it is a crash log, for klassplan explain")
        self.assertEqual(self.report(*X25, "--memory", "8Gi"), self.report(*X25, "--memory", "8g"))

    def test_help_comes_however_it_is_asked_for(self) -> None:
        for words in ("help", "-h", "help check", "check -h", "help explain", "inspect -h"):
            command = [word for word in words.split() if word not in ("help", "-h")]
            self.assertEqual(self.run_ok(*words.split()).out, self.run_ok(*command, "--help").out)

    def test_env_output_survives_eval(self) -> None:
        maps = self.write("maps", "1000000-100000000 r--p 0 00:00 0 it's $(exit 3)`exit 4`\n")
        script = self.run_ok(*X25, "--maps", maps, "--format", "env").out
        script += 'printf %s "$KLASSPLAN_LAYOUT_SHIFT $KLASSPLAN_ATTEMPTS_0_BLOCKED_BY"'
        shown = subprocess.run(["sh", "-ec", script], capture_output=True, text=True, check=True)
        self.assertTrue(shown.stdout.startswith("0 it's $(exit 3)`exit 4` [0x1000000"))

    def test_a_failed_write_fails_the_run(self) -> None:
        with open("/dev/full", "wb") as full:
            done = subprocess.run([KLASSPLAN, *X25], stdout=full, stderr=subprocess.PIPE, check=False)
        self.assertEqual(done.returncode, 2)


class InstalledJdk(CommandTest):
    """The JRE that `make deps` installs."""

    def setUp(self) -> None:
        super().setUp()
        self.home = Path(shutil.which("java") or self.fail("no java: run make deps")).resolve().parents[1]

    def test_the_plan_is_what_the_jvm_logs(self) -> None:
        for flags in (["-Xmx64m"], ["-Xmx64m", "-Xshare:off"], ["-Xmx40g", "-Xms64m"]):
            java = [str(self.home / "bin/java"), *flags, "-Xlog:gc+metaspace::none", "-version"]
            log = subprocess.run(java, env=ENVIRONMENT, capture_output=True, text=True, check=True).stdout
            address = re.findall(r"mapped at: \[?(0x\w+)", log)[0]
            self.assertEqual(self.run_ok("plan", "--at", address, "-f", "vminfo", "--", *java).out, log)

    def test_a_flag_that_the_jvm_lacks_is_a_warning_and_fails_the_gate(self) -> None:
        java = [str(self.home / "bin/java"), "-XX:+UnlockDiagnosticVMOptions", "-XX:+PrintFlagsFinal"]
        log = subprocess.run([*java, "-version"], env=ENVIRONMENT, capture_output=True, text=True, check=True)
        switches = re.findall(r"bool (Print\w+|Show\w+|Exit\w+)", log.stdout)
        known = [*(f"-XX:-{name}" for name in switches), "-XX:StartFlightRecording:name=a"]
        self.assertGreater(len(known), 30)
        self.assertEqual(self.report("plan", "--", *java, *known)["findings"], [])
        typo = (*java, "-XX:+UseCompressedOop")
        self.assertEqual(finding_ids(self.report("plan", "--", *typo, status=1)), ["unknown-flag"])
        (finding,) = self.report("plan", "--", *java, "-XX:+G1GC", status=1)["findings"]
        self.assertEqual(finding["fix"], "spell it UseG1GC")
        self.run_ok("plan", "--", *java, "-XX:MetaspaceSize=1m")  # A tail, and a flag too.
        self.assertIn("with these flags", self.report("check", "--", *typo, status=1)["verdict"])
        self.run_ok("check", "--", *typo, "-XX:+IgnoreUnrecognizedVMOptions", "-version")

    def test_what_the_launcher_documents_is_not_taken_for_a_slip(self) -> None:
        def run(*words: str) -> str:
            done = subprocess.run([self.home / "bin/java", *words], env=ENVIRONMENT, capture_output=True, text=True)
            return done.stdout + done.stderr

        options = set(re.findall(r"^    (-[-\w@/?]+)", run("--help") + run("--help-extra"), re.MULTILINE))
        self.assertGreater(len(options), 40)
        for option in options:
            report = klassplan(*X25, "-f", "json", "--", option).reports[0]
            if "unknown-flag" in finding_ids(report):  # JDK 17's help has a slip of its own.
                self.assertIn(f"Unrecognized option: {option}", run(option, "-version"))
        flags = re.findall(r"^ *\w+ (\w+) +:?=", run("-XX:+UnlockDiagnosticVMOptions", "-XX:+PrintFlagsFinal"), re.M)
        self.assertGreater(len(flags), 500)
        report = self.report(*X25, "--", *(f"-XX:+{name}" for name in flags), status=1)
        self.assertNotIn("unknown-flag", finding_ids(report))

    def test_a_bare_java_is_the_one_on_path_unless_the_archive_is_for_another_cpu(self) -> None:
        here = self.report("plan", "--jdk", self.home)["target"]
        self.assertEqual(self.report("plan", "--", "java", env={"JAVA_HOME": "/gone"})["target"], here)
        for archive in "x86_64-25/classes.jsa", "aarch64-21/classes.jsa":
            dumped = self.report("check", archive)["target"]
            local = dumped["cpu"] == here["cpu"]
            report = self.report("check", archive, "--", "java", "-version", status=int(local))
            self.assertEqual(report["target"], here if local else dumped)
            self.assertEqual("stays valid" in (report["limits"]["heap_advice"] or ""), not local)

    def test_the_launcher_is_found_behind_wrappers(self) -> None:
        java, bare = self.home / "bin/java", {"PATH": str(self.folder)}
        plain = self.report("plan", "--", java, "-Xmx40g", "Main", env=bare)
        self.assertEqual(plain["input"], str(self.home))
        for line in (
            f"nice -n 5 {java} -Xmx40g Main",
            f"timeout -k 1 60 tini -- {java} -Xmx40g Main",
            f"sh -c 'exec {java} -Xmx40g Main'",
            f"env PATH=/gone:{java.parent} java -Xmx40g Main",
            f"{java} -Xmx40g Main -zero -c 'a \"' java",
        ):
            self.assertEqual(self.report("plan", "--", *shlex.split(line), env=bare), plain, line)

    def test_another_target_takes_the_release_of_the_launcher(self) -> None:
        java = self.home / "bin/java"
        own = self.report("plan", "--", java)
        self.assertEqual(self.report("plan", "--os", "linux", "--", java), own)
        other = self.report("plan", "--cpu", "s390x", "--", java)
        self.assertEqual(other["target"]["release"], own["target"]["release"])
        self.assertIn(f"stands in for {java}", " ".join(other["assumptions"]))

    def test_a_script_in_place_of_java_is_pointed_out(self) -> None:
        self.write("java", "#!/bin/sh\n").chmod(0o755)
        report = self.report("plan", "--", "java", env={"PATH": str(self.folder)})
        self.assertIn("stands in for java, which is no JDK's launcher", " ".join(report["assumptions"]))

    def test_the_launcher_of_an_image_is_looked_for_in_it(self) -> None:
        self.write("opt/jdk/lib/server/libjvm.so", (self.home / "lib/server/libjvm.so").read_bytes())
        self.write("opt/jdk/bin/java", "")
        (self.folder / "usr/bin").mkdir(parents=True)
        (self.folder / "usr/bin/java").symlink_to("/opt/jdk/bin/java")
        report = self.report("plan", "--root", self.folder, "--", "/usr/bin/java")
        self.assertEqual(report["input"], str(self.folder.resolve() / "opt/jdk"))

    def test_a_damaged_libjvm_is_an_error_at_every_length(self) -> None:
        library = (self.home / "lib/server/libjvm.so").read_bytes()
        self.refused("plan", "--jdk", self.folder, status=2, saying="no lib/server/libjvm.so")
        for length in (0, 1, 20, 63, 64, 200, 1000, 100000, len(library) // 2):
            path = self.write("lib/server/libjvm.so", library[:length])
            self.refused("plan", "--jdk", self.folder, status=2, saying=f"{path}: ")
        self.write("lib/server/libjvm.so", Path(KLASSPLAN).read_bytes())
        self.refused("plan", "--jdk", self.folder, status=2, saying="not a HotSpot JVM")

    def test_a_jdk_without_its_default_archive_runs_without_cds(self) -> None:
        self.write("lib/server/libjvm.so", (self.home / "lib/server/libjvm.so").read_bytes())
        report = self.report("plan", "--jdk", self.folder)
        self.assertEqual((report["cds"]["mapped"], finding_ids(report)), (False, ["archive-unreadable"]))

    def test_a_release_that_contradicts_the_jdk_is_wrong_usage(self) -> None:
        self.refused("plan", "--jdk", self.home, "--release", "99", status=64, saying="conflicts")
