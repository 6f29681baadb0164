"""Holds `plan` against what real JVMs did (tests/recordings)."""

import json
import math
import os
from concurrent.futures import ThreadPoolExecutor
from typing import Callable

from tests.starts import StartTest, Subject
from tests.support import RECORDINGS, recorded_archives


class Recordings(StartTest):
    def replay(self, name: str, least: int, compare: Callable[[Subject], None]) -> None:
        cases = [json.loads(line) for line in (RECORDINGS / name).read_text().splitlines()]
        self.assertGreaterEqual(len(cases), least)
        recorded_archives()
        with ThreadPoolExecutor(os.cpu_count()) as pool:
            for case, run in [(case, pool.submit(compare, Subject(case))) for case in cases]:
                with self.subTest(case["id"]):
                    run.result()

    def compare_odds(self, subject: Subject) -> None:
        case = subject.start
        (report,) = subject.run("plan", "--format", "json").reports
        addresses = [int(address, 16) for address in case["addresses"]]
        low = [a for a in report["attempts"] if a["to"] and int(a["to"], 16) <= 1 << 32]
        for share, seen in (
            (report["start_probability"], len(addresses)),
            (sum(a["probability"] for a in low), sum(a < 1 << 32 for a in addresses)),
        ):
            deviation = math.sqrt(case["starts"] * share * (1 - share))
            self.assertAlmostEqual(seen, case["starts"] * share, delta=3.5 * deviation + 0.5)
        for address in set(addresses):
            self.assertEqual(subject.run("plan", "--at", address).status, 0, hex(address))

    def compare_limit(self, subject: Subject) -> None:
        (report,) = subject.run("plan", "--format", "json").reports
        limit = subject.start["limit"]
        self.assertAlmostEqual(report["address_budget"]["least_limit"], limit, delta=7 << 20)
        for tried, status in ((limit + (7 << 20), 0), (limit - (7 << 20), 1)):
            # Just below the limit a JVM can still start, but only without its archive.
            result = subject.run("plan", "--address-limit", tried, "--format", "json")
            self.assertEqual(result.status or result.reports[0]["address_budget"]["drops_cds"], status, tried)

    def test_limits_are_met_within_7m(self) -> None:
        self.replay("limits.jsonl", 30, self.compare_limit)

    def test_starts_are_predicted_byte_for_byte(self) -> None:
        self.replay("starts.jsonl", 1500, self.compare_plan)

    def test_odds_match_repeated_starts(self) -> None:
        self.replay("odds.jsonl", 5, self.compare_odds)
