"""Holds `plan` against one start of a real JVM, whether recorded or just made.

A start is a line of recordings/starts.jsonl, whose README names the keys.
"""

import json
import re
import unittest
from dataclasses import dataclass
from operator import itemgetter
from pathlib import Path
from typing import Any

from tests.support import Result, Word, klassplan, recorded_archives

Start = dict[str, Any]

# Refusals whose wording a finding must repeat.
REFUSALS = (
    "is outside the allowed range",
    "cannot be used at the same time",
    "Unable to use shared archive.",
)
# Where Linux puts a mapping of its own choice, unless a start narrows the addresses.
TOP_DOWN = range(0x7E00 << 32, 1 << 47)
QUOTE = re.compile(r"The JVM (?:warns|exits|refuses its flags): (.*)")


def klass_address(start: Start) -> int | None:
    """Where the reservation for archive and class space began, if the JVM logged that."""
    mapped = re.search(r"mapped at: \[?(0x\w+)", "\n".join(start["layout"]))
    return int(mapped[1], 16) if mapped else None


def logged_probes(start: Start) -> list[list[int]]:
    pattern = r"reserve_between \(range \[(\w+)-(\w+)\), size (\w+), alignment (\w+),"
    return [[int(n, 16) for n in probe] for probe in re.findall(pattern, "\n".join(start["attempts"]))]


@dataclass(frozen=True)
class Subject:
    """A start as klassplan is told of it: by the names of a recording, or by the JDK itself."""

    start: Start
    jdk: Path | None = None
    folder: Path | None = None  # Where the JVM ran.

    def run(self, command: str, *options: Word, program: tuple[str, ...] = ()) -> Result:
        words: list[Word] = ["--jdk", self.jdk] if self.jdk else []
        names = () if self.jdk else ("release", "cpu", "os", "variant", "default_archive")
        for key in (*names, "va_bits", "memory", "cores", "page_size", "large_pages", "thp"):
            if self.start.get(key):
                words += ["--" + key.replace("_", "-"), self.start[key]]
        maps = "".join(f"{low}-{high}\n" for low, high in self.start["occupied"])
        words += ["--maps", "-"] if maps else []
        words += [*options, "--", *["MALLOC_ARENA_MAX=1"] * ("limit" in self.start), *self.start["flags"], *program]
        return klassplan(command, *words, stdin=maps.encode(), cwd=self.folder or recorded_archives())


class StartTest(unittest.TestCase):
    maxDiff = None

    def report_of(self, result: Result, status: int) -> Any:
        self.assertTrue(result.out, result.err)
        (report,) = result.reports
        self.assertEqual(result.status, status, json.dumps(report["findings"], indent=1))
        return report

    def compare_failure(self, subject: Subject) -> Any:
        """Only a reservation may fail by chance. Any other exit is certain, and quoted."""
        report = self.report_of(subject.run("plan", "--format", "json"), 1)
        self.assertLess(report["start_probability"], 1)
        for words in REFUSALS:
            if any(words in line for line in subject.start["error"]):
                self.assertIn(words, " ".join(f["message"] for f in report["findings"]))
                self.assertEqual(report["start_probability"], 0)
        if not report["attempts"]:
            self.assertEqual(report["start_probability"], 0)
            (error,) = (f for f in report["findings"] if f["severity"] == "error" and QUOTE.match(f["message"]))
            said = " ".join(subject.start["error"] + subject.start.get("warnings", []))  # Logged errors too.
            self.assertIn("".join(error["message"].split(": ", 1)[1].split())[:30], "".join(said.split()))
        return report

    def compare_heap(self, start: Start, heap: Any) -> None:
        if "heap_size" in start:
            self.assertEqual(heap["size"], start["heap_size"])
            self.assertEqual(heap["compressed_oops"], bool(start["heap"]))
        if start["heap"] and heap["start"]:
            self.assertEqual(heap["line"], start["heap"])
        elif start["heap"]:
            self.assertIn(f"Compressed Oops mode: {heap['mode']}", start["heap"])

    def compare_address(self, start: Start, address: int, report: Any, attempts: Any) -> None:
        """The plan gave a chance to the attempt that ended there, and its keys say what the log does."""
        layout, log = report["layout"], "\n".join(start["layout"])
        way = layout["attempt"], report["cds"]["mapped"]
        likeliest = max((a for a in attempts if (a["name"], a["cds"]) == way), key=itemgetter("probability"))
        self.assertGreater(likeliest["probability"], 0)
        usual_space = not start.get("va_bits") and not start.get("os") and start["cpu"] not in ("arm32", "x86")
        if likeliest["method"] == "os" and usual_space:
            self.assertIn(address, TOP_DOWN, "the JVM chose this address, and the plan leaves it to the OS")
        if space := layout["class_space"]:
            self.assertIn(f"at: 0x{int(space['start'], 16):016x}-0x{int(space['end'], 16):016x},", log)
            self.assertIn(f"base: 0x{int(layout['base'], 16):016x}, Narrow klass shift: {layout['shift']}", log)
        else:
            self.assertNotIn("Compressed class space mapped", log)

    def compare_success(self, subject: Subject) -> Any:
        start, address = subject.start, klass_address(subject.start)
        free = subject.run("plan", "--format", "json").reports[0]
        self.assertGreater(free["start_probability"], 0)
        if start["always"] or not address or free["layout"]["basis"] == "certain":
            result = subject.run("plan", "--format", "vminfo")
            self.assertEqual((result.status, result.out.splitlines()), (0, start["layout"]), result.err)
        at: list[Word] = ["--at", address] if address else []
        report = self.report_of(subject.run("plan", *at, "--format", "json"), 0)
        self.compare_heap(start, report["heap"])
        self.assertEqual(report["vminfo"], start["layout"])
        if "layers" in start:
            cds = report["cds"]
            self.assertEqual(cds["mapped"] and 1 + bool(cds["top"]), start["layers"], report["findings"])
        probes = [
            [int(a["from"], 16), int(a["to"], 16), a["size"], a["alignment"]]
            for a in report["attempts"]
            if a["method"] == "probe"
        ]
        logged = logged_probes(start)
        self.assertEqual(probes[: len(logged)], logged)
        if address:
            self.compare_address(start, address, report, free["attempts"])
            elsewhere = address + (1 << 40 if start["always"] else 0x800)
            self.assertEqual(subject.run("plan", "--at", elsewhere).status, 1)
        return report

    def compare_plan(self, subject: Subject) -> Any:
        """Returns the report."""
        start = subject.start
        report = self.compare_success(subject) if start["starts"] else self.compare_failure(subject)
        if "warnings" in start:
            self.compare_quotes(start, report)
        return report

    def compare_quotes(self, start: Start, report: Any) -> None:
        """What a finding quotes, the JVM has said."""
        said = " ".join(" ".join(start["warnings"] + start.get("error", [])).split())
        for finding in report["findings"]:
            quote = QUOTE.match(finding["message"])
            for sentence in quote[1].split("; Improperly") if quote else ():
                self.assertIn(" ".join(sentence.split()), said)
