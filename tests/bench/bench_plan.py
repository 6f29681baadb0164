"""`plan --jdk`, in the usual and the static build, against starting the same JDK to read its log."""

from pathlib import Path

from tests.bench.timing import medians, peak_megabytes, show
from tests.jvm.lab import jvm
from tests.support import KLASSPLAN

BUILDS = {"usual": (KLASSPLAN, 15), "static": (Path(KLASSPLAN).parent / "static/klassplan", 30)}

for label in ("x86_64-17", "x86_64-21", "x86_64-25", "x86_64-27"):
    for build, (program, least) in BUILDS.items():
        if build == "static" and label != "x86_64-25":
            continue
        plan = [program, "plan", "--jdk", jvm(label).home]
        ours, theirs = medians(plan, jvm(label).command("-Xlog:gc+metaspace", "-version"), rounds=51)
        figure = f"{theirs / ours:.1f}x ({ours * 1e3:.2f} ms, {theirs * 1e3:.1f} ms)"
        show(f"{build} plan --jdk against java -version, {label}", figure, f">= {least}x", theirs / ours >= least)
        peak = peak_megabytes(plan)
        show(f"{build} plan --jdk, resident memory, {label}", f"{peak:.1f} MB", "< 8 MB", peak < 8)
