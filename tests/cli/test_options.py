"""The option table, as the commands use it."""

import re

from tests.support import ROOT, CommandTest, finding_ids

X25 = ("--release", "25", "--cpu", "x86_64")


class OptionTable(CommandTest):
    def test_a_row_that_claims_an_effect_has_one(self) -> None:
        table = ROOT / "src/model/options/option_table.c"
        code = "".join(path.read_text() for path in (ROOT / "src").rglob("*.c") if path != table)
        rows = re.findall(r"\{ (\"[^}]*?(OPTION_\w+)[^}]*)\}", table.read_text())
        self.assertGreater(len(rows), 50)
        for row, name in rows:
            if name not in ("OPTION_NO_EFFECT", "OPTION_PROPERTY") and not re.search(r"\.(bans|module) =", row):
                self.assertTrue(re.search(rf"\b{name}\b", code), f"nothing asks for {row}")

    def test_an_unknown_flag_is_refused_like_any_other(self) -> None:
        start = ("plan", *X25, "--archive", "x86_64-25/classes.jsa", "--")
        unknown = self.report(*start, "-XX:+UseCompressedOop", "-xmx1g", status=1)
        refused = self.report(*start, "-Xmx0", status=1)
        self.assertEqual(finding_ids(unknown), ["unknown-flag"] * 2)
        self.assertEqual((unknown["start_probability"], unknown["cds"]["mapped"]), (0, False))
        self.assertEqual({**unknown, "findings": None}, {**refused, "findings": None})

    def test_a_refusal_names_the_variable_or_file(self) -> None:
        args = self.write("jvm.args", "-Xmx0\n")
        for words, origin in ((["JAVA_TOOL_OPTIONS=-Xmx0", "java"], "JAVA_TOOL_OPTIONS"), ([f"@{args}"], f"@{args}")):
            (finding,) = self.report("plan", *X25, "--", *words, status=1)["findings"]
            self.assertIn(f"(from {origin}): Invalid maximum heap size", finding["message"])

    def test_explain_lists_every_option_that_bears_on_the_layout(self) -> None:
        shown = ["-Xmx1g", "-Xmn64m", "-Xss2m", "--enable-preview", "-Xint", "-XX:+UseG1GC"]
        log = (
            f"Command Line: {' '.join(shown)} -Dpassword=secret -XX:OnError=page Main\n"
            "Compressed class space mapped at: 0x0000000800000000-0x0000000840000000, reserved size: 1073741824\n"
            "Narrow klass base: 0x0000000800000000, Narrow klass shift: 0, Narrow klass range: 0x40000000\n"
        )
        self.assertEqual(self.report("explain", "-", stdin=log.encode())["flags"], shown)
