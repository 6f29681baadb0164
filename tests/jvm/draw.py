"""Draws a launch at random: flags, an archive and obstacles. None says what comes of it."""

import random
from dataclasses import dataclass
from typing import Iterator

from tests.jvm.lab import Jvm

K, M, G, T = (1 << bits for bits in (10, 20, 30, 40))
UNLOCK = ["-XX:+UnlockDiagnosticVMOptions", "-XX:+UnlockExperimentalVMOptions"]

Range = tuple[int, int]

# On ppc64le the launcher is loaded where the JVM looks for room.
LAUNCHERS = {"ppc64le": (4 * G, 4 * G + 0x70000)}
# Sv39 is left to a guest: in 38 bits, qemu-user puts the libraries where the heap would go.
NARROW_SPACES = {"aarch64": 39}


@dataclass(frozen=True)
class Recipe:
    """An archive. Its suffix says how it is made: .jsa is static, .top dynamic, .aot a cache."""

    name: str
    shared: str = ""  # Flags of the dump that a run must repeat.
    private: str = ""  # Flags of the dump alone.
    base: str | None = None
    since: int = 17
    until: int = 99
    everywhere: bool = False  # Also under emulation, where dumping is slow.
    only_64_bit: bool = True


RECIPES = {
    recipe.name: recipe
    for recipe in (
        Recipe("plain.jsa", only_64_bit=False),
        Recipe("odd-base.jsa", "", "-XX:SharedBaseAddress=0x53001000", everywhere=True, only_64_bit=False),
        Recipe("base-20g.jsa", "", "-XX:SharedBaseAddress=20g", everywhere=True),
        Recipe("base-0.jsa", "", "-XX:SharedBaseAddress=0"),
        Recipe("base-1t.jsa", "", "-XX:SharedBaseAddress=1t -XX:+UseSerialGC"),
        Recipe("no-oops.jsa", "-XX:-UseCompressedOops"),
        Recipe("no-pointers.jsa", "-XX:-UseCompressedClassPointers", until=26),
        Recipe("align-32.jsa", "-XX:ObjectAlignmentInBytes=32"),
        Recipe("compact.jsa", "-XX:+UseCompactObjectHeaders", since=24),
        Recipe("wide.jsa", "-XX:-UseCompactObjectHeaders", since=27),
        Recipe("utf16.jsa", "-XX:-CompactStrings"),
        Recipe("default.top"),
        Recipe("odd-base.top", base="odd-base.jsa", everywhere=True, only_64_bit=False),
        Recipe("align-32.top", "-XX:ObjectAlignmentInBytes=32", base="align-32.jsa"),
        Recipe("plain.aot", since=24, everywhere=True, only_64_bit=False),
        Recipe("serial.aot", "-XX:+UseSerialGC -Xmx1g", since=24),
        Recipe("no-oops.aot", "-XX:-UseCompressedOops", since=24),
        Recipe("any-heap.aot", "", "-XX:+AOTCompatibleOopCompression", since=27),
    )
}


@dataclass(frozen=True)
class Launch:
    flags: list[str]  # "{archives}" stands for the folder of this JVM's archives.
    archive: Recipe | None = None
    occupy: tuple[Range, ...] = ()
    va_bits: int | None = None
    large_pages: str = ""  # These two as klassplan's options have them. Only a guest can be given them.
    thp: str = ""


class Dice(random.Random):
    """Draws for one JVM. `modest` launches ask little of the host, and so suit any."""

    def __init__(self, name: str, vm: Jvm, modest: bool) -> None:
        super().__init__(name)
        self.vm, self.modest = vm, modest

    def chance(self, percent: int, since: int = 17, until: int = 99) -> bool:
        """Now and then, a flag also goes to a release that does not have it."""
        return self.random() * 100 < percent / (1 if since <= self.vm.feature <= until else 25)

    def magnitude(self, least: int, most: int) -> int:
        """Each order of magnitude is as likely, and so is each way of being round."""
        value = int(least * (most / least) ** self.random())
        unit = self.choice([unit for unit in (1, K, M, M, 16 * M, G) if unit <= value])
        return value - value % unit

    def near(self, *edges: int) -> int:
        step = self.choice((0, 0, 1, 4 * K, M, 2 * M, 16 * M, 32 * M, 64 * M, 512 * M))
        edge = self.choice(edges)
        return edge + self.choice((-1, -1, 1)) * min(step, edge // 2) + self.choice((0, 0, 0, 1))

    def spell(self, size: int) -> str:
        units = [(unit, letter) for unit, letter in zip((K, M, G, T), "kmgt") if size % unit == 0]
        if not units or self.chance(10):
            return hex(size) if self.chance(30) else str(size)
        unit, letter = units[-1] if self.chance(80) else self.choice(units)
        return f"{size // unit}{letter.upper() if self.chance(20) else letter}"

    def switch(self, name: str) -> str:
        return f"-XX:{self.choice('+-')}{name}"

    def collector(self) -> Iterator[str]:
        names = ("", "G1", "Serial", "Parallel", "Shenandoah", "Epsilon", "Z")
        (name,) = self.choices(names, (30, 10, 12, 12, 14, 10, 10 if self.vm.is_64_bit else 1))
        if name:
            yield f"-XX:+Use{name}GC"
        if self.chance(25 if name in ("", "G1") else 2):
            size = self.choice((M << self.randrange(10), self.magnitude(M // 2, 40 * M)))
            yield f"-XX:G1HeapRegionSize={self.spell(size)}"
        if name == "Shenandoah" and self.chance(25):
            yield f"-XX:ShenandoahRegionSize={self.spell(self.magnitude(200 * K, 40 * M))}"
        if name == "Shenandoah" and self.chance(25):
            yield f"-XX:ShenandoahTargetNumRegions={self.magnitude(16, 10000)}"
        if name == "Shenandoah" and self.chance(15):
            bound, size = self.choice((("Min", 256 * K << self.randrange(6)), ("Max", M << self.randrange(9))))
            yield f"-XX:Shenandoah{bound}RegionSize={self.spell(size)}"
        if name == "Shenandoah" and self.chance(30) and self.vm.feature >= 25:
            yield "-XX:ShenandoahGCMode=generational"
        if name == "Z" and self.chance(50, since=21, until=24):
            yield self.switch("ZGenerational")
        if self.chance(10, since=18):
            yield f"-XX:GCCardSizeInBytes={self.choice((128, 256, 512, 1024))}"

    def heap_size(self) -> int:
        if not self.vm.is_64_bit:
            return self.magnitude(16 * M, G)
        if self.chance(45):
            return self.near(*(n * G for n in (2, 2, 4, 28, 29, 30, 30, 31, 32, 32, 32)))
        if self.chance(15) and not self.modest:
            return self.near(62 * G, 64 * G, 126 * G, 128 * G)
        return self.magnitude(16 * M, 40 * G)

    def heap_by_memory(self) -> Iterator[str]:
        if self.chance(60, until=26):
            most = 2 * G if not self.vm.is_64_bit else 64 * G if self.modest else 300 * G
            yield f"-XX:MaxRAM={self.spell(self.magnitude(64 * M, most))}"
        if self.chance(50):
            most = 100 if self.vm.is_64_bit else 30
            yield f"-XX:MaxRAMPercentage={self.uniform(1, most):.{self.randrange(3)}f}"
        if self.chance(15):
            yield f"-XX:MinRAMPercentage={self.uniform(20, 90):.1f}"
        if self.chance(15):
            yield f"-XX:InitialRAMPercentage={self.uniform(0, 3):.2f}"
        if self.chance(8, until=22):
            yield f"-XX:MaxRAMFraction={self.randint(3, 9)}"
        for name, least, most in (("MinRAM", 1, 4), ("InitialRAM", 40, 99), ("DefaultMaxRAM", 3, 9)):
            if self.chance(6, until=22):
                yield f"-XX:{name}Fraction={self.randint(least, most)}"
        if self.chance(10, until=23) and not self.modest:
            yield f"-XX:OldSize={self.spell(self.magnitude(4 * M, 400 * M))}"
        if self.modest or self.chance(10):
            limit = self.magnitude(64 * M, 40 * G if self.vm.is_64_bit else G)
            yield f"-XX:ErgoHeapSizeLimit={self.spell(limit)}"

    def heap(self) -> Iterator[str]:
        if self.chance(68):
            yield self.choice(("-Xmx", "-Xmx", "-XX:MaxHeapSize=")) + self.spell(self.heap_size())
        else:
            yield from self.heap_by_memory()
        if self.modest:
            yield f"-Xms{self.spell(self.magnitude(8 * M, 32 * M))}"
        elif self.chance(25):
            name = self.choice(("-Xms", "-Xms", "-XX:InitialHeapSize=", "-XX:MinHeapSize="))
            yield name + self.spell(self.magnitude(8 * M, 600 * M))
        if self.chance(8) and not self.modest:
            name = self.choice(("-Xmn", "-XX:NewSize=", "-XX:MaxNewSize="))
            yield name + self.spell(self.magnitude(4 * M, 400 * M))
        if self.chance(15):
            address = self.magnitude(64 * M, 200 * G if self.vm.is_64_bit else 3 * G)
            yield f"-XX:HeapBaseMinAddress={self.spell(address)}"
        if self.chance(8):
            yield f"-XX:HeapSearchSteps={self.randint(1, 12)}"

    def objects(self) -> Iterator[str]:
        if self.chance(12):
            yield f"-XX:ObjectAlignmentInBytes={self.choice((8, 16, 16, 32, 64, 128, 256))}"
        if self.chance(12):
            yield self.switch("UseCompressedOops")
        if self.chance(5, until=27):
            yield self.switch("UseCompressedClassPointers")
        if self.chance(40, since=24):
            yield self.switch("UseCompactObjectHeaders")
        if self.chance(8, since=27):
            yield "-XX:+AOTCompatibleOopCompression"

    def metaspace(self) -> Iterator[str]:
        if self.chance(45):
            edges = (256 * M, 512 * M, G, 2 * G, 3 * G, 3 * G if self.vm.feature < 23 else 4 * G)
            size = self.near(*edges) if self.chance(40) else self.magnitude(M, 3 * G)
            yield f"-XX:CompressedClassSpaceSize={self.spell(size)}"
        if self.chance(15):
            yield f"-XX:MaxMetaspaceSize={self.spell(self.magnitude(16 * M, 4 * G))}"

    def sharing(self, archive: Recipe | None) -> Iterator[str]:
        if self.chance(35):
            yield f"-XX:ArchiveRelocationMode={self.choice((0, 0, 0, 1, 2))}"
        if self.chance(5):
            yield f"-XX:SharedBaseAddress={self.spell(self.magnitude(G, 3 * G))}"
        if archive and archive.name.endswith(".aot"):
            yield f"-XX:AOTCache={{archives}}/{archive.name}"
            if self.chance(30):
                yield f"-XX:AOTMode={self.choice(('on', 'on', 'auto', 'off'))}"
            return
        if archive:
            base = f"{{archives}}/{archive.base}:" if archive.base and self.chance(40) else ""
            yield f"-XX:SharedArchiveFile={base}{{archives}}/{archive.name}"
        elif self.chance(5):
            yield "-XX:SharedArchiveFile=missing.jsa"
        if not archive and self.chance(35):
            yield "-Xshare:off"
        elif self.chance(18):
            yield self.choice(("-Xshare:on", "-Xshare:on", "-Xshare:auto"))

    def bystanders(self) -> Iterator[str]:
        """Flags that leave the layout alone, unless the JVM refuses them or drops CDS."""
        code_cache = self.choice((self.magnitude(8 * M, 400 * M), self.magnitude(100 * K, 4 * G)))
        for flag in (
            f"-XX:ReservedCodeCacheSize={self.spell(code_cache)}",
            f"-Xss{self.spell(self.magnitude(32 * K, 16 * M))}",
            self.choice((f"-XX:ParallelGCThreads={self.randrange(5)}",) * 3 + ("-XX:ConcGCThreads=0",)),
            f"-XX:ActiveProcessorCount={self.randint(1, 8)}",
            f"-XX:TieredStopAtLevel={self.randrange(5)}",
            self.choice(("-Xint", "-XX:-TieredCompilation")),
            self.choice(("-noverify", "-Xverify:none", "-Xverify:all", "-Xverify:remote")),
            self.choice(("-XX:-CompactStrings", "--enable-preview", "--limit-modules=java.base")),
        ):
            if self.chance(4):
                yield flag

    def archive(self) -> Recipe | None:
        known = [
            recipe
            for recipe in RECIPES.values()
            if recipe.since <= self.vm.feature <= recipe.until
            and (recipe.everywhere or not self.vm.is_emulated)
            and (self.vm.is_64_bit or not recipe.only_64_bit)
        ]
        return self.choice(known) if self.chance(35) else None

    def obstacles(self) -> tuple[Range, ...]:
        if self.chance(15):
            stride = self.choice((256 * M, 512 * M, G, 3 * G))
            ranges = [(n * stride, n * stride + 64 * K) for n in range(1, self.randint(4, 40))]
        elif self.chance(30):
            ranges = [(256 * M, self.choice((2, 4, 30, 32, 33, 68, 130)) * G)]
        else:
            starts = sorted(self.magnitude(32 * M, 140 * G) for _ in range(self.randint(1, 5)))
            ranges = [(start, start + self.magnitude(64 * K, start)) for start in starts]
        taken = [LAUNCHERS[self.vm.cpu]] if self.vm.cpu in LAUNCHERS else []
        chosen: list[Range] = []
        for low, high in ((low - low % (64 * K), high - high % (64 * K)) for low, high in ranges):
            if low < high and all(high <= start or end <= low for start, end in taken + chosen):
                chosen.append((low, high))
        return tuple(chosen)

    def launch(self) -> Launch:
        archive = self.archive()
        matching = archive and self.chance(65)
        flags = [*self.collector(), *self.heap(), *self.metaspace(), *self.bystanders()]
        flags += self.sharing(archive)
        if self.vm.is_64_bit and not matching:
            flags += self.objects()
        self.shuffle(flags)
        if archive and matching:
            if "GC" in archive.shared:
                flags = [flag for flag in flags if not flag.endswith("GC")]
            flags += archive.shared.split()
        narrow = self.vm.is_emulated and self.chance(20)
        return Launch(
            flags if self.chance(2) else UNLOCK + flags,
            archive,
            self.obstacles() if self.vm.is_64_bit and self.chance(35) else (),
            NARROW_SPACES.get(self.vm.cpu) if narrow else None,
        )
