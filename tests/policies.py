"""Policy files, as `klassplan policy` writes them and as tests edit them."""

import functools
import json
import os
import unittest
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

from tests.starts import Subject, klass_address
from tests.support import RECORDINGS, klassplan, recorded_archives, scratch_folder


def exported(cpu: str, release: str | int, *options: str) -> Any:
    return json.loads(klassplan("policy", "--cpu", cpu, "--release", release, *options, "-f", "json").out)


def saved(policy: Any) -> Path:
    path = scratch_folder() / "policy.json"
    path.write_text(json.dumps(policy, indent=2))
    return path


def without(policy: Any, name: str) -> Any:
    return policy | {"attempts": [attempt for attempt in policy["attempts"] if attempt["name"] != name]}


@functools.cache
def exported_file(cpu: str, release: str, variant: str) -> Path:
    return saved(exported(cpu, release, "--variant", variant))


def facts(report: Any) -> Any:
    """A plan without the words that say whose policy it is."""
    text = json.dumps(report | {"assumptions": None, "target": None})
    return json.loads(text.replace(" (custom policy)", "").replace(" (zero)", "").replace(" (client)", ""))


def replay_recordings(test: unittest.TestCase, step: int) -> None:
    """Every `step`th recording of each JVM is planned alike with its exported policy."""
    by_jvm: dict[tuple[str, str, str], list[Any]] = {}
    for line in (RECORDINGS / "starts.jsonl").read_text().splitlines():
        start = json.loads(line)
        target = start["cpu"], start["release"], start.get("variant") or "server"
        by_jvm.setdefault((*target, start.get("os")), []).append(start)
    recorded_archives()

    def both(start: Any, file: Path) -> list[Any]:
        at = ("--at", klass_address(start)) if start["starts"] and klass_address(start) else ()
        runs = [Subject(start).run("plan", *at, *policy, "-f", "json") for policy in ((), ("--policy", file))]
        return [(run.status, facts(run.reports[0])) for run in runs]

    cases = [(start, exported_file(*jvm[:3])) for jvm, starts in by_jvm.items() for start in starts[::step]]
    test.assertGreater(len(cases), 1500 // step)
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        for (start, _), (own, replayed) in zip(cases, pool.map(both, *zip(*cases))):
            test.assertEqual(own, replayed, start["id"])
