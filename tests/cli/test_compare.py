import csv
import io

from tests.classfiles import MAIN
from tests.dumps import dumped
from tests.policies import exported, saved
from tests.support import CommandTest, finding_ids

CPUS = ("x86_64", "aarch64", "riscv64", "ppc64le", "s390x")
MATRIX = ("compare", "--cpu", ",".join(CPUS), "--release", "21,25,27")
X25 = ("compare", "--cpu", "x86_64", "--release", "25")


class Compare(CommandTest):
    def test_each_row_equals_its_own_plan(self) -> None:
        rows = self.run_ok(*MATRIX, "--format", "json").reports
        targets = [(cpu, release) for cpu in CPUS for release in (21, 25, 27)]
        self.assertEqual([row.pop("row") for row in rows], [f"{c} {r}" for c, r in targets])
        for row, (cpu, release) in zip(rows, targets):
            del row["differs"]
            plan = self.report("plan", "--cpu", cpu, "--release", release)
            self.assertEqual(row, plan | {"command": "compare"})

    def test_what_differs_from_the_first_row_is_marked(self) -> None:
        sets = ("--flags", "", "--flags", "-XX:+UseCompactObjectHeaders", "--flags", "-Xmx1g")
        rows = self.run_ok(*X25, *sets, "-f", "json").reports
        self.assertEqual([r["differs"] for r in rows], [[], ["layout.shift", "decode.instructions"], []])
        self.assertRegex(self.run_ok(*X25, *sets).out, r"0x6000000 +10\* shl mov add\* +1G ")
        self.assertIn("| **10** | **shl mov add** | 1G |", self.run_ok(*X25, *sets, "-f", "markdown").out)

    def test_the_table_fits_100_columns(self) -> None:
        self.assertLessEqual(max(map(len, self.run_ok(*MATRIX).out.splitlines())), 100)

    def test_a_label_takes_the_room_that_the_columns_leave(self) -> None:
        sets = ("--flags", "-XX:+UseCompactObjectHeaders", "--flags", "-Dlong" + "x" * 41)
        lines = self.run_ok(*X25, *sets).out.splitlines()
        self.assertEqual([lines[1].split()[:2], lines[2], lines[3].split()[0]], [[sets[1], "100%"], sets[3], "100%"])

    def test_tables_say_what_is_assumed_and_not_measured(self) -> None:
        for name in ("text", "markdown"):
            out = self.run_ok("compare", "--release", "25", "--cpu", "aarch64", "--os", "linux,macos", "-f", name).out
            self.assertIn("not measured for JDK 25.0.5 on macos-aarch64.", out)
            self.assertIn("There is a default archive", out)

    def test_a_row_with_the_split_layout_says_so(self) -> None:
        sizes = ("--archive-size", "3g", "--klass-region", "1g", "--split", "off,auto")
        table = self.run_ok("compare", "--release", "27", "--cpu", "x86_64", *sizes, "-f", "csv").out
        rows = csv.DictReader(io.StringIO(table))
        self.assertEqual(["split layout" in row["finding"] for row in rows], [False, True])

    def test_get_keeps_a_line_for_a_row_that_does_not_exist(self) -> None:
        lists = ("compare", "--cpu", "x86_64", "--release", "11,25")
        self.assertEqual(self.run_ok(*lists, "--get", "heap.size", status=1).out, f"\n{4 << 30}\n")

    def test_a_set_of_flags_outranks_the_common_command_line(self) -> None:
        common = ("--", "java", "-Xmx1g", "-jar", "app.jar")
        result = self.run_ok(*X25, "--get", "heap.size", "--flags", "", "--flags", "-Xmx2g", *common)
        self.assertEqual(result.out.split(), [str(1 << 30), str(2 << 30)])

    def test_a_set_of_flags_brings_its_class_path(self) -> None:
        use = ("java", f"-XX:SharedArchiveFile={dumped()}/app.jsa")
        right, wrong = f"{dumped()}/a.jar:{dumped()}/b.jar", f"{dumped()}/b.jar"
        plans = [finding_ids(self.report("plan", "--", *use, "-cp", path, MAIN)) for path in (right, wrong)]
        self.assertNotEqual(*plans)
        for words in (("--flags", f"-cp {right}", "--flags", f"-cp {wrong}", "--", *use, "-cp", right, MAIN),
                      ("--", *use, "-cp", right, MAIN, "--", *use, "-cp", wrong, MAIN)):
            rows = self.run_ok("compare", "-f", "json", *words).reports
            self.assertEqual([finding_ids(row) for row in rows], plans)

    def test_repeated_options_and_repeated_dashes_add_rows(self) -> None:
        words = ("--va-bits", "39", "--va-bits", "47", "--get", "row", "--", "-Xmx1g", "--", "-Xmx2g")
        self.assertEqual(
            self.run_ok(*X25, *words).out.splitlines(),
            ["va-bits=39 -Xmx1g", "va-bits=39 -Xmx2g", "va-bits=47 -Xmx1g", "va-bits=47 -Xmx2g"],
        )

    def test_a_target_that_does_not_exist_is_a_row_that_says_so(self) -> None:
        lists = ("compare", "--cpu", "x86,riscv64", "--release", "11,25")
        rows = self.run_ok(*lists, "-f", "json", status=1).reports
        self.assertEqual([finding_ids(row) for row in rows], [["no-such-target"]] * 3 + [[]])
        self.assertRegex(self.run_ok(*lists, status=1).out, "x86 25 +there is no JDK 25 for x86")
        self.refused("compare", "--cpu", "x86", "--release", "25,27", status=64, saying="no JDK 27 for x86")

    def test_an_unreadable_jdk_takes_nothing_from_the_other_rows(self) -> None:
        result = self.run_ok("compare", "--archive", "gone,x86_64-25/serial.jsa", "-f", "json", status=2)
        self.assertEqual([row["start_probability"] for row in result.reports], [None, 1])

    def test_text_from_inputs_stays_text(self) -> None:
        sets = ("--show-values", "--flags", "'-Da=\"x\",|<b>'", "--", "-XX:SharedArchiveFile==cmd|x")
        table = self.run_ok(*X25, "--flags", "", "-f", "csv", *sets).out
        row = list(csv.DictReader(io.StringIO(table)))[1]
        self.assertEqual(row["row"], "'-Da=\"x\",|<b>")
        self.assertTrue(row["finding"].startswith("'=cmd|x"))
        self.assertEqual(row["class_space"], str(1 << 30))
        markdown = self.run_ok(*X25, "--flags", "", "-f", "markdown", *sets).out.splitlines()[3]
        self.assertNotIn("<b>", markdown.replace("\\<", ""))
        self.assertEqual(markdown.replace("\\|", "").count("|"), 10)

    def test_the_name_of_an_attempt_stays_one_cell_of_text(self) -> None:
        for name, shown in (("a,b", "a,b"), ('"a', '"a'), ("=a", "'=a"), (" -a", "' -a")):
            policy = exported("x86_64", 25)
            for attempt in policy["attempts"]:
                attempt["name"] = name + attempt["name"][:3]
            table = self.run_ok(*X25, "--policy", saved(policy), "-f", "csv").out
            (row,) = csv.DictReader(io.StringIO(table))
            self.assertEqual((row["attempt"], row["class_space"]), (shown + "low", str(1 << 30)))

    def test_an_input_that_fails_before_any_row_is_reported(self) -> None:
        wrong = self.write("wrong", "not a variable\n")
        for form in "text", "csv", "markdown":
            result = self.run_ok("compare", "-f", form, "--env-file", wrong, status=2)
            self.assertIn("NAME=value", result.out)
