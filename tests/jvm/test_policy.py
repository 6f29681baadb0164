"""What `policy --against` and --hints say, held against real JVMs."""

import re
import subprocess
import unittest
from pathlib import Path
from typing import Any

from tests.jvm.lab import jvm
from tests.policies import exported, replay_recordings, saved, without
from tests.support import klassplan, scratch_folder

LOG = ("-Xlog:gc+metaspace", "-Xlog:gc+heap+coops=debug", "-Xlog:os+map=debug", "-version")


def groups(cpu: str, release: int, against: str | Path) -> Any:
    (report,) = klassplan("policy", "--cpu", cpu, "--release", release, "--against", against, "-f", "json").reports
    return report["groups"]


def flags_of(group: Any) -> list[str]:
    return group["example"][group["example"].index("--") + 1:]


def base_in(log: str) -> int:
    return int(re.findall(r"Narrow klass base: (\w+)", log)[0], 16)


class Policies(unittest.TestCase):
    maxDiff = None

    def test_exported_policies_replay_all_recordings(self) -> None:
        replay_recordings(self, 1)

    def test_jdk_25_puts_the_archive_below_4g_on_x86_64(self) -> None:
        (group,) = groups("x86_64", 25, "24")
        self.assertEqual((group["before"]["attempt"], group["after"]["attempt"]), ("anywhere", "low"))
        before, after = (base_in(jvm(f"x86_64-{n}").run(*flags_of(group), *LOG).stdout) for n in (24, 25))
        self.assertTrue(after < 1 << 32 and before > 1 << 46, (before, after))

    def test_compact_headers_shrink_the_window_on_s390x(self) -> None:
        (group,) = groups("s390x", 26, "23")
        self.assertIn("unscaled in [0x0, 0x400000)", group["cause"])
        for sign, end, low in ("+", 1 << 22, False), ("-", 1 << 32, True):
            log = jvm("s390x-26").run("-Xmx2g", f"-XX:{sign}UseCompactObjectHeaders", *LOG).stdout
            self.assertEqual(int(re.findall(r"reserve_between \(range \[\w+-(\w+)\)", log)[0], 16), end, log)
            self.assertEqual(base_in(log) < 1 << 32, low)

    def test_without_eor_compact_headers_crash_on_aarch64(self) -> None:
        """A real JVM gets past `eor` if a page is taken at each of its bases."""
        policy = exported("aarch64", 25)
        worst = groups("aarch64", 25, saved(without(policy, "eor")))[0]
        self.assertGreater(worst["after"]["abort_probability"], 0.9)
        (eor,) = (attempt for attempt in policy["attempts"] if attempt["name"] == "eor")
        taken = {"OCCUPY": ",".join(f"{int(a, 16):x}-{int(a, 16) + 4096:x}" for a in eor["addresses"])}
        folder = scratch_folder()
        crash = jvm("aarch64-25").run(*flags_of(worst), "-XX:-CreateCoredumpOnCrash", *LOG, env=taken, cwd=folder)
        self.assertIn("cannot be used to encode class pointers", crash.stdout)
        plain = jvm("aarch64-25").run("-Xmx32m", *LOG, env=taken, cwd=folder)
        self.assertEqual(plain.returncode, 0, plain.stdout)

    def test_a_kernel_that_ignores_hints(self) -> None:
        library = scratch_folder() / "ignore_hints.so"
        source = Path(__file__).with_name("ignore_hints.c")
        subprocess.run(["cc", "-shared", "-fPIC", "-nostdlib", source, "-o", library], check=True)
        for release in 17, 21, 22, 25:
            for more in (), ("-Xshare:off",), ("-XX:+UseZGC",):
                with self.subTest(release, flags=more):
                    real = jvm(f"x86_64-{release}")
                    done = real.run("-Xmx1g", *more, *LOG, env={"LD_PRELOAD": str(library)}, cwd=scratch_folder())
                    at = ("--at", base_in(done.stdout)) if not done.returncode else ()
                    words = ("--jdk", real.home, "--hints", "ignored", *at, "-f", "json")
                    result = klassplan("plan", *words, "--", "-Xmx1g", *more)
                    (report,) = result.reports
                    self.assertEqual(result.status, done.returncode, done.stdout)
                    if done.returncode:
                        self.assertIn(report["findings"][0]["message"].partition(": ")[2], done.stdout)
                        continue
                    self.assertEqual(report["layout"]["attempt"], "anywhere")
                    for line in *report["vminfo"], report["heap"]["mode"]:
                        self.assertIn(line, done.stdout)
