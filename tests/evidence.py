"""Derives from the recordings what counts as measured: `make evidence` writes it into the program and its manual."""

import json
import re
from collections import defaultdict
from itertools import groupby
from pathlib import Path
from typing import Any, Iterator

from tests.support import RECORDINGS, ROOT

Kind = tuple[str, str, str, int]  # System, CPU, variant, and the page size in K.

TABLE = ROOT / "src/model/evidence.def"
PAGE = ROOT / "man/klassplan-policies.7"
HEADING = "System\tCPU\tVariant\tPages\tJDK\n_\n"


def recorded_starts() -> Iterator[Any]:
    for path in sorted(RECORDINGS.glob("starts*.jsonl")):
        yield from map(json.loads, path.read_text().splitlines())


def measured() -> dict[Kind, list[int]]:
    """The feature releases of each kind of JVM of which a recorded start succeeded."""
    features: dict[Kind, set[int]] = defaultdict(set)
    for start in recorded_starts():
        if start["starts"]:
            kind = start.get("os", "linux"), start["cpu"], start["variant"], start.get("page_size", 4096) // 1024
            features[kind].add(int(re.findall(r"\d+", start["release"])[0]))
    return {kind: sorted(features[kind]) for kind in sorted(features)}


def spans(features: list[int]) -> str:
    """ "17, 21 to 27" """
    runs = [[n for _, n in run] for _, run in groupby(enumerate(features), lambda pair: pair[1] - pair[0])]
    return ", ".join(f"{run[0]} to {run[-1]}" if len(run) > 2 else ", ".join(map(str, run)) for run in runs)


def derived_files() -> dict[Path, str]:
    table, rows = "/* Written by `make evidence` from tests/recordings. */\n", ""
    for (system, cpu, variant, page), features in measured().items():
        table += f'{{ "{system}", "{cpu}", "{variant}", {page}, {{ {", ".join(map(str, features))} }} }},\n'
        rows += f"{system}\t{cpu}\t{variant}\t{page}K\t{spans(features)}\n"
    before, after = PAGE.read_text().split(HEADING)
    return {TABLE: table, PAGE: before + HEADING + rows + after[after.index(".TE\n") :]}


if __name__ == "__main__":
    for derived, text in derived_files().items():
        derived.write_text(text)
