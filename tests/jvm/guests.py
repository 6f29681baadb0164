"""JVMs on real kernels, which guest-jvm boots. A boot is slow, so it serves many launches."""

import dataclasses
import os
import re
import shlex
import shutil
import subprocess
import tempfile
import unittest
from dataclasses import dataclass
from pathlib import Path
from typing import Iterator

from tests.jvm.draw import G, K, M, Dice, Launch, Range, Recipe
from tests.jvm.lab import LAB, Jvm
from tests.jvm.recorder import Recorder
from tests.starts import Start

TOOL = Path(__file__).with_name("guest-jvm")
RELEASES = (21, 25, 27)
LAUNCHES_PER_BOOT = 200
POOLS = "/sys/kernel/mm/hugepages"


@dataclass(frozen=True)
class Guest:
    name: str
    kernel: str  # As guest-jvm names it.
    cpu: str
    huge_pages: tuple[int, ...] = ()  # The sizes to draw pools from, the default first.

    def boot(self, commands: dict[str, tuple[int, str]], files: Path, cores: int = 1) -> Path:
        """Runs each command with that release's java on PATH. Returns the folder of their logs."""
        out = Path(tempfile.mkdtemp(prefix="boot-", dir=files.parent))
        (out / "list").write_text("".join(f"{name} {jdk} {text}\n" for name, (jdk, text) in commands.items()))
        words = [f"default_hugepagesz={size // K}K" for size in self.huge_pages[:1]]
        # Pages of 1G can be had only while memory is still in one piece.
        words += ["hugepagesz=1G", "hugepages=1"] * (G in self.huge_pages)
        env = os.environ | {"FILES": str(files), "CORES": str(cores)}
        subprocess.run([TOOL, "run", self.kernel, out / "list", out, *words], env=env, check=True)
        return out


GUESTS = {
    guest.name: guest
    for guest in (
        Guest("4k", "arm64-4k", "aarch64"),
        Guest("16k", "arm64-16k", "aarch64"),
        Guest("64k", "ppc64le-64k", "ppc64le"),
        Guest("sv39", "riscv64-sv39", "riscv64"),
        Guest("huge2m", "x86_64", "x86_64", (2 * M, G)),
        Guest("huge1g", "x86_64", "x86_64", (G, 2 * M)),
        Guest("arm2m", "arm64-4k", "aarch64", (2 * M, 32 * M, G)),
        Guest("arm1g", "arm64-4k", "aarch64", (G, 2 * M)),
        Guest("arm32m", "arm64-16k", "aarch64", (32 * M, 2 * M)),
    )
}


class GuestJvm(Jvm):
    @property
    def guest(self) -> Guest:
        return GUESTS[self.label.split("-")[2]]


def guest_jvm(guest: Guest, release: int) -> GuestJvm:
    home = Path(subprocess.check_output([TOOL, "home", guest.kernel, str(release)], text=True).strip())
    if not home.exists():
        raise unittest.SkipTest(f"no such guest: run tests/jvm/guest-jvm fetch {guest.kernel} first")
    return GuestJvm(f"{guest.cpu}-{release}-{guest.name}", home, None)


class GuestRecorder(Recorder):
    """Reads what record_in_guest() has kept."""

    common = ["-XX:-CreateCoredumpOnCrash", "-XX:ErrorFile=/dev/null", "-XX:-UsePerfData", "-Xint"]

    def command(self, launch: Launch) -> str:
        flags, env = self.flags_and_env(launch)
        steps = [f"echo {launch.thp} >/sys/kernel/mm/transparent_hugepage/enabled"] * bool(launch.thp)
        for pool in launch.large_pages.split(",") if launch.large_pages else ():
            size, _, empty = pool.partition(":")
            pages = 0 if empty else max(1, 128 * M // int(size))
            path = f"{POOLS}/hugepages-{int(size) // K}kB"
            steps.append(f"echo {pages} >{path}/nr_hugepages && grep -qx {pages} {path}/free_hugepages || exit 97")
        words = self.words(["-Xlog:startuptime,gc+heap=debug", *flags])
        preload = f"OCCUPY={env['OCCUPY']} LD_PRELOAD=./occupy.so " if launch.occupy else ""
        return "; ".join([*steps, f"{preload}sh brief-start java {shlex.join(words)}"])

    def occupied(self, flags: list[str], heap: str | None, output: str) -> list[Range]:
        seen = [(int(low, 16), int(high, 16)) for low, high in re.findall(r"launcher at (\w+)-(\w+)", output)]
        return seen or super().occupied(flags, heap, output)

    def machine(self, launch: Launch) -> Start:
        seen = (self.folder / self.archives / "machine").read_text()
        memory, page_size = (int(re.findall(rf"{key}: +(\d+)", seen)[0]) * K for key in ("MemTotal", "PageSize"))
        (stack,) = re.findall(r"^(\w+)-.*\[stack\]", seen, re.M)
        return {
            "va_bits": "sv39" if "sv39" in self.vm.label else int(stack, 16).bit_length(),
            "memory": memory,
            "cores": 1,
            "page_size": page_size,
        } | {key: text for key, text in (("large_pages", launch.large_pages), ("thp", launch.thp)) if text}


def record_in_guest(guest: Guest, cases: list[tuple[GuestRecorder, str, Launch]]) -> None:
    """Boots as often as it takes for the launches that are not kept yet."""
    wanted = [(recorder, name, launch) for recorder, name, launch in cases if not recorder.kept(name, launch)]
    for first in range(0, len(wanted), LAUNCHES_PER_BOOT):
        batch = wanted[first : first + LAUNCHES_PER_BOOT]
        with tempfile.TemporaryDirectory() as scratch:
            files = Path(scratch, "files")
            files.mkdir()
            shutil.copy(LAB / f"occupy-{guest.cpu}.so", files / "occupy.so")
            shutil.copy(TOOL.with_name("brief-start"), files)
            out = guest.boot({name: (r.vm.feature, r.command(launch)) for r, name, launch in batch}, files)
            status = dict(line.split()[:2] for line in (out / "status").read_text().splitlines())
            for recorder, name, launch in batch:
                shutil.copy(out / "machine", recorder.folder / recorder.archives)
                recorder.keep(name, launch, (out / f"{name}.log").read_text(errors="replace"), int(status[name]))


class GuestDice(Dice):
    """A start without an archive takes several times as long here, so fewer are drawn."""

    vm: GuestJvm

    def archive(self) -> Recipe | None:
        return None

    def sharing(self, archive: Recipe | None) -> Iterator[str]:
        return (flag for flag in super().sharing(archive) if flag != "-Xshare:off" or self.chance(40))

    def objects(self) -> Iterator[str]:
        """With Sv39, these put a zero-based heap among the libraries, whose addresses are not recorded."""
        too_wide = [f"-XX:ObjectAlignmentInBytes={size}" for size in (64, 128, 256) if self.vm.cpu == "riscv64"]
        return (flag for flag in super().objects() if flag not in too_wide)

    def large_page_flags(self) -> Iterator[str]:
        kind = self.choices(("+UseLargePages", "+UseTransparentHugePages", "both"), (60, 30, 10))[0]
        yield from (self.switch("UseLargePages"), "-XX:+UseTransparentHugePages") if kind == "both" else [f"-XX:{kind}"]
        if self.chance(40):
            yield f"-XX:LargePageSizeInBytes={self.spell(self.choice((*self.vm.guest.huge_pages * 3, G, 4 * M)))}"

    def launch(self) -> Launch:
        drawn, sizes = super().launch(), self.vm.guest.huge_pages
        # The kernel puts the launcher somewhere in the 2G above 4G on ppc64le, and near 170G with Sv39.
        low, high = {"ppc64le": (4 * G, 6 * G), "riscv64": (160 * G, 1 << 64)}.get(self.vm.cpu, (0, 0))
        drawn = dataclasses.replace(drawn, occupy=tuple(r for r in drawn.occupy if r[1] <= low or high <= r[0]))
        if not sizes:
            return drawn
        return dataclasses.replace(
            drawn,
            flags=[*drawn.flags, *self.large_page_flags()],
            large_pages=",".join(f"{size}:0" if size != G and self.chance(25) else str(size) for size in sizes),
            thp=self.choice(("always", "madvise", "madvise", "never")),
        )
