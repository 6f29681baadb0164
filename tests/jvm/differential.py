"""Holds `plan`, `check` and `explain` against a JVM that has just been started."""

import fnmatch
import functools
import math
import os
import random
import re
import subprocess
import sys
from collections import Counter
from pathlib import Path
from typing import Any, Sequence, TypeVar

from tests.jvm.draw import Dice, Launch
from tests.jvm.lab import Jvm
from tests.jvm.recorder import Recorder, Run
from tests.starts import StartTest, Subject, klass_address
from tests.support import Word, finding_ids, klassplan, scratch_folder

AnyRecorder = TypeVar("AnyRecorder", bound=Recorder)

USUAL_BASE = 32 << 30
# The host had no memory to commit, which says nothing of addresses.
STARVED = re.compile(r"insufficient memory for the Java Runtime|Failed to commit memory")
# What a JVM says when an assumption of the plan does not hold, and words of that assumption.
ASSUMED = {
    "the archived heap objects cannot be loaded": "The heap has room for the objects",
    "GC triggered before VM initialization completed": "The heap has room for the objects",
}
RESULTS = ("started", "refused", "assumed", "starved", "differ")
# JDK 25 and 26 say the same of another oop shift, as "different CompressedOops", and keep the code.
UNSUITED_CODE = re.compile(r"AOT Code Cache disabled: .*(GC\b|(?<!different )CompressedOops::)")
EXPLAINED_FAILURE = re.compile(
    r"Could not allocate compressed class space|Could not reserve enough space for .* object heap"
    r"|cannot be used to encode class pointers"
)


@functools.cache
def recorder_of(kind: type[AnyRecorder], vm: Jvm) -> AnyRecorder:
    folder = Path(os.environ.get("KEEP") or scratch_folder()).resolve()
    folder.mkdir(parents=True, exist_ok=True)
    return kind(vm, folder)


def named_cases(vms: Sequence[Jvm], count: int) -> list[tuple[Jvm, str]]:
    """The launches that the variables of README.md ask for, shared evenly among these JVMs."""
    if names := os.environ.get("CASES", "").split():
        return [(vm, name) for name in names for vm in vms if name.startswith(f"{vm.label}.")]
    seed = os.environ.get("SEED") or str(random.randrange(10**6))
    patterns = os.environ.get("JVMS", "*").split()
    chosen = [vm for vm in vms if any(fnmatch.fnmatch(vm.label, pattern) for pattern in patterns)]
    each = math.ceil(int(os.environ.get("COUNT", count)) / max(1, len(chosen)))
    return [(vm, f"{vm.label}.{seed}.{n}") for vm in chosen for n in range(each)]


def broken_assumption(vm: Jvm, run: Run) -> str | None:
    """Words of the assumption that, by the JVM's own account, did not hold."""
    if not vm.is_64_bit and "never map archive(s) at an alternative address" in run.log:
        return "(--maps)"  # In so small a space, what the OS placed can be in the archive's way.
    # With fewer than 40 bits, ZGC's heap begins at 64G or below and can cover the archive's address.
    narrow = run.start["va_bits"] in ("sv39", 39) and "-XX:+UseZGC" in run.start["flags"]
    if narrow and "ArchiveRelocationMode: 0" in run.log and klass_address(run.start) != USUAL_BASE:
        return "where it is in the way of no attempt"
    said = " ".join(run.start["warnings"] + run.start.get("error", []))
    return next((assumption for words, assumption in ASSUMED.items() if words in said), None)


class LiveTest(StartTest):
    dice: type[Dice] = Dice
    recorder: type[Recorder] = Recorder

    def compare_check(self, subject: Subject, log: str, layers_wanted: int) -> None:
        """The gate passes exactly the starts that have every archive that they ask for."""
        start = subject.start
        address = klass_address(start) if start["starts"] else None
        at: list[Word] = ["--at", address] if address else []
        # A class space that is trimmed fails the gate, unless that is told how little will do.
        result = subject.run("check", *at, "--min-class-space=1m", "--format", "json", program=("-version",))
        self.assertTrue(result.out, result.err)
        code = [f["severity"] for f in result.reports[0]["findings"] if f["id"] == "aot-code-unusable"]
        report = self.report_of(result, int(start.get("layers") != layers_wanted or "error" in code))
        if start["starts"]:
            self.assertEqual(report["vminfo"], start["layout"])
        if start.get("layers") and (code or UNSUITED_CODE.search(log)):
            self.assertTrue(code and "AOT Code Cache disabled" in log, report["findings"])

    def compare_assumed(self, subject: Subject, assumption: str) -> None:
        (report,) = subject.run("plan", "--format", "json").reports
        self.assertIn(assumption, " ".join(report["assumptions"]))

    def compare_explain(self, run: Run, plan: Any) -> None:
        start = run.start
        failed = EXPLAINED_FAILURE.search(run.log)
        if not failed and not (start["starts"] and start["layout"]):
            return
        target = ("--release", start["release"], "--cpu", start["cpu"], "--os", start.get("os", "linux"))
        result = klassplan("explain", *target, "--format", "json", "-", stdin=run.log.encode())
        report = self.report_of(result, int(bool(failed)))
        if failed:
            return
        ids = set(finding_ids(report))
        self.assertEqual(report["vminfo"], start["layout"])
        self.assertEqual((report["heap"] or {}).get("line"), start["heap"])
        self.assertNotIn("line-differs", ids, report["findings"])
        # A log does not say which address the archive asks for.
        if plan["layout"]["attempt"] != "requested" or klass_address(start) == USUAL_BASE:
            self.assertNotIn("impossible-address", ids, report["findings"])
        if plan["target"]["evidence"] == "extrapolated":
            self.assertIn("the nearest rules give the same", str(report["findings"]))
        else:
            self.assertTrue(report["consistent"], report["findings"])
        if start["layers"]:
            self.assertNotIn("cds-off", ids)

    def compare(self, vm: Jvm, name: str, launch: Launch, rerun: str) -> str:
        """Returns one of RESULTS, or fails."""
        recorder = recorder_of(self.recorder, vm)
        try:
            run = recorder.run(name, launch)
        except subprocess.TimeoutExpired:
            return "starved"
        if STARVED.search(run.log):
            return "starved"
        subject = Subject(run.start, vm.home, recorder.folder)
        try:
            if assumption := broken_assumption(vm, run):
                self.compare_assumed(subject, assumption)
                return "assumed"
            plan = self.compare_plan(subject)
            self.compare_plan(Subject(run.start, None, recorder.folder))  # By its names, with no JDK at hand.
            dynamic = bool(launch.archive and launch.archive.name.endswith(".top"))
            self.compare_check(subject, run.log, 1 + dynamic)
            self.compare_explain(run, plan)
            if os.environ.get("SAVE"):
                recorder.save(run.start)
        except AssertionError as difference:
            said = {key: run.start.get(key) for key in ("occupied", "va_bits", "heap", "warnings", "error")}
            raise self.failureException(
                f"{difference}\nflags: {' '.join(run.start['flags'])}\n{said}\nrerun: {rerun}"
            ) from None
        return "started" if run.start["starts"] else "refused"

    def compare_drawn(self, cases: list[tuple[Jvm, str]], target: str, modest: bool) -> None:
        """Each case is a JVM and a name, which is all that its launch is drawn from."""
        tally: Counter[tuple[str, str]] = Counter()
        for vm, name in cases:
            result = "differ"
            with self.subTest(name):
                launch = self.dice(name, vm, modest).launch()
                result = self.compare(vm, name, launch, f"make {target} CASES={name}")
            tally[vm.cpu, result] += 1
        print(file=sys.stderr)
        for cpu in sorted({cpu for cpu, _ in tally}):
            counts = (f"{tally[cpu, word]} {word}" for word in RESULTS)
            print(f"{cpu}: {', '.join(counts)}", file=sys.stderr)
        totals = Counter(result for _, result in tally.elements())
        self.assertLess(totals["starved"], len(cases) / 2, "this host has too little memory to start JVMs")
        self.assertLessEqual(totals["assumed"], 1 + len(cases) / 20, "too many starts were not compared")
