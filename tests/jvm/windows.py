"""The Windows JDKs that windows-jvm runs under Wine."""

import dataclasses
import re
import subprocess
import unittest
from pathlib import Path

from tests.jvm.draw import M, Dice, Launch, Range
from tests.jvm.lab import Jvm
from tests.jvm.recorder import Recorder
from tests.starts import Start
from tests.support import Word

TOOL = Path(__file__).with_name("windows-jvm")
RELEASES = (17, 21, 24)
# What Wine and java.exe occupy below 8G; and what Wine takes once the JVM starts a second thread.
WINE_MAPS = [(0x7FDE0000, 0x7FFF0000), (0x140000000, 0x14000E000)]
FOR_THREADS = (0x100000000, 0x101100000)


class WindowsJvm(Jvm):
    def spell(self, word: str, here: Path) -> str:
        """Wine's drive Z: is our root. A module's name keeps its slash, and | is one that is to stay."""
        if re.search(r"lib/|moved/|\.jsa:", word):
            option, paths = re.findall(r"^(-Xbootclasspath/a:|-javaagent:|-XX:\w+=|)(.*)", word)[0]
            paths = paths.replace(":", ";").replace("{here}", f"Z:{here}").replace("/", "\\")
            word = option + paths
        return super().spell(word.replace("|", "/"), here)

    def command(self, *args: Word) -> list[str]:
        return [str(TOOL), str(self.feature), *map(str, args)]


def windows_jvm(release: int) -> WindowsJvm:
    home = Path(subprocess.check_output([TOOL, "home", str(release)], text=True).strip())
    if not home.exists():
        raise unittest.SkipTest("no Windows JDKs: run tests/jvm/windows-jvm fetch first")
    return WindowsJvm(f"x86_64-{release}-windows", home, None)


class WindowsRecorder(Recorder):
    common = ["-XX:-CreateCoredumpOnCrash", "-XX:ErrorFile=NUL"]

    def occupied(self, flags: list[str], heap: str | None, output: str) -> list[Range]:
        """A collector starts its workers after the heap is reserved, and before the class space is."""
        one_core = ["Serial"] * ("-XX:ActiveProcessorCount=1" in flags)
        collector, *_ = [*re.findall(r"\+Use(\w+)GC", " ".join(flags)), *one_core, "G1"]
        start, size = (int(n, 0) for n in re.findall(r"(?:address|size): (\w+)", heap or "address: 0 size: 0"))
        in_heap = start <= FOR_THREADS[0] < start + size * M
        return WINE_MAPS + [FOR_THREADS] * (collector not in ("Serial", "Epsilon") and not in_heap)

    def machine(self, launch: Launch) -> Start:
        return super().machine(launch) | {"os": "windows"}


class WindowsDice(Dice):
    def launch(self) -> Launch:
        """Wine takes address space for its own before any obstacle could."""
        drawn = super().launch()
        flags = [re.sub(r":(?=\{archives)", ";", flag) for flag in drawn.flags]
        return dataclasses.replace(drawn, flags=flags, occupy=())
