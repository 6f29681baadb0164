import itertools
import os
import pty
import subprocess
import unicodedata
import xml.etree.ElementTree as ElementTree

from tests.support import ENVIRONMENT, KLASSPLAN, ROOT, CommandTest

NAME = '<b>&"日本語\x1b[2J-a-name-that-is-too-long-for-any-box.so'
CROWD = "".join(f"{n * 0x610000:x}-{n * 0x610000 + 4096:x} r--p 0 0:0 0 /x/{NAME}\n" for n in range(1, 3000))

CASES = {
    "normal": "--release 25 --cpu x86_64 -- -Xmx1g",
    "split": "--release 27 --cpu x86_64 --archive-size 10000m --klass-region 3333m --split on",
    "32-bit": "--release 26 --cpu arm32",
    "no CDS": "--release 25 --cpu aarch64 -- -Xshare:off -Xmx31g",
    "crowded": "--release 27 --cpu aarch64 --maps -",
}

# DejaVu Sans Mono, the widest of the faces named, advances 0.602 em.
FONT, ADVANCE = 13, 13 * 0.602


def columns(text: str) -> int:
    return sum(2 if unicodedata.east_asian_width(c) == "W" else 1 for c in text)


class Pictures(CommandTest):
    def draw(self, case: str, *options: str, locale: str = "C") -> str:
        words = ("plan", *options, *CASES[case].split())
        return self.run_ok(*words, stdin=CROWD.encode(), env={"LC_ALL": locale}).out

    def test_no_svg_label_overlaps_another_or_leaves_the_image(self) -> None:
        for case in CASES:
            svg = ElementTree.fromstring(self.draw(case, "--format", "svg"))
            boxes = []
            for text in svg.findall("{*}text"):
                width = columns(text.text or "") * ADVANCE
                left = float(text.attrib["x"]) - (width if text.attrib["text-anchor"] == "end" else 0)
                top = float(text.attrib["y"]) - FONT
                boxes.append((left, left + width, top, top + FONT + 3, text.text))
                self.assertTrue(0 <= left and left + width <= int(svg.attrib["width"]), text.text)
                self.assertTrue(0 <= top and top + FONT + 3 <= int(svg.attrib["height"]), text.text)
            self.assertGreater(len(boxes), 15)
            for a, b in itertools.combinations(boxes, 2):
                self.assertFalse(a[0] < b[1] and b[0] < a[1] and a[2] < b[3] and b[2] < a[3], (case, a, b))

    def test_a_name_stays_text_in_svg(self) -> None:
        svg = ElementTree.fromstring(self.draw("crowded", "--format", "svg"))
        self.assertEqual({e.tag.split("}")[1] for e in svg}, {"title", "style", "rect", "path", "text"})
        self.assertTrue(any((e.text or "").startswith('<b>&"日') for e in svg))

    def test_the_map_shows_each_part_in_order(self) -> None:
        self.assertRegex(
            self.draw("normal", "--map").split("Address space")[1],
            r"(?s)try low: 100%.*0x6000000 .*protection zone +4K.*encoding range 4G.*CDS archive"
            r".*Klass range.*gap +2M.*class space +1G.*free.*0xc0000000 .*Java heap +1G",
        )

    def test_explain_draws_what_a_crash_log_shows(self) -> None:
        log = ROOT / "examples/hs_err_zero_klass_id.log"
        self.assertRegex(
            self.run_ok("explain", "--map", log).out.split("Address space")[1],
            r"(?s)try low: 0%.*Java heap +2G.*mappings.*protection zone.*class space +3G.*\[stack\]",
        )
        svg = ElementTree.fromstring(self.run_ok("explain", "--format", "svg", log).out)
        self.assertIn("class space", [element.text for element in svg])

    def test_split_mode_shows_both_layouts_side_by_side(self) -> None:
        self.assertRegex(self.draw("split", "--map"), r"Normal layout: does not fit +Split layout")

    def test_a_map_is_short_narrow_and_ascii_outside_utf_8(self) -> None:
        for case in CASES:
            plain = self.draw(case, "--map").split("Address space")[1]
            self.assertTrue(plain.isascii() and "\x1b" not in plain, case)
            fancy = self.draw(case, "--map", locale="C.UTF-8").split("Address space")[1]
            self.assertIn("│", fancy)
            self.assertLessEqual(max(map(columns, fancy.splitlines())), 100, fancy)
            self.assertLess(len(fancy.splitlines()), 60)

    def test_colour_needs_a_terminal_and_no_no_color(self) -> None:
        def on_terminal(**env: str) -> bytes:
            ours, theirs = pty.openpty()
            command = [KLASSPLAN, "plan", "--map", *CASES["32-bit"].split()]
            subprocess.run(command, stdout=theirs, env=ENVIRONMENT | env, check=True)
            os.close(theirs)
            with os.fdopen(ours, "rb", buffering=0) as screen:
                return screen.read(1 << 16)

        self.assertIn(b"\x1b[", on_terminal(TERM="xterm", NO_COLOR="", LC_ALL="C"))
        self.assertNotIn(b"\x1b[", on_terminal(TERM="xterm", NO_COLOR="1", LC_ALL="C"))

    def test_a_file_gets_all_that_standard_output_would(self) -> None:
        for form in "svg", "text":
            self.draw("normal", "--budget", "--format", "vminfo", "--output", f"{form}={self.folder}/out")
            self.assertEqual((self.folder / "out").read_text(), self.draw("normal", "--budget", "--format", form))

    def test_the_readme_picture_is_current(self) -> None:
        stored = (ROOT / "examples/layout.svg").read_text()
        self.assertEqual(stored, self.draw("normal", "--format", "svg"), "run make picture")
