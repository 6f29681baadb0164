"""Starts a JVM and writes down what it did, in the form of tests/recordings/starts.jsonl."""

import base64
import functools
import json
import os
import re
import tempfile
import zlib
from dataclasses import dataclass
from pathlib import Path

from tests.jvm.draw import LAUNCHERS, RECIPES, UNLOCK, Launch, Range, Recipe
from tests.jvm.lab import Jvm
from tests.starts import Start
from tests.support import RECORDINGS, klassplan

# It loads classes that are in no base archive, and needs no compiler.
WORKLOAD = ("-XshowSettings:locale", "-version")

BLOCK = re.compile(
    r"CDS archive\(s\)|Compressed class space m|Narrow klass|UseComp|Encoding R|Klass |Protection zone|No prot"
)
DECORATED = re.compile(r"(?:\[[\d.]+s *\])?\[(\w+) *\]\[([\w,]+) *\] (.*)")
SHARING = re.compile(r", (sharing|aot production)\)")
FINAL_FLAG = re.compile(r"\[Global flags\]| *\w+ \w+ += .*\{")


@dataclass(frozen=True)
class Run:
    start: Start
    log: str  # All but the table of flags.


def physical_memory(vm: Jvm) -> int:
    memory = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGESIZE")
    # qemu-user tells a 32-bit guest only the low half of that number.
    return memory % (1 << 32) if vm.is_emulated and not vm.is_64_bit else memory


def without_flag_table(output: str) -> str:
    return "\n".join(line for line in output.splitlines() if " MaxHeapSize " in line or not FINAL_FLAG.match(line))


def read_log(output: str, status: int) -> Start:
    """The keys of a start that say what came of it."""
    logged = [found.groups() for found in DECORATED.finditer(output)]
    plain = [
        line
        for line in output.splitlines()
        if line.strip() and not DECORATED.match(line) and not FINAL_FLAG.match(line)
    ]
    texts = [text for _, _, text in logged]
    start: Start = {
        "starts": status == 0,
        "heap": next((text for text in texts if text.startswith("Heap address: ")), None),
        "attempts": [text for text in texts if text.startswith("reserve_between")],
        "layout": [text for _, tags, text in logged if tags == "gc,metaspace" and BLOCK.match(text)],
        "always": False,
        "warnings": [text for level, _, text in logged if level in ("warning", "error")]
        + [line for line in plain if "warning" in line.lower()],
    }
    if status:
        return start | {"error": plain[:12]}
    top = any(text.startswith("Mapped dynamic region") for text in texts) and not any(
        re.search(r"(Unmapping|Failed to .*|Unable to use) dynamic", text) for text in texts
    )
    # A JVM that brief-start has stopped prints no version.
    kept_mapped = "stopped after" in output and "Mapped static" in output and "Unmapping region #0" not in output
    sharing = kept_mapped or SHARING.search(output)
    size = re.findall(r"(?: MaxHeapSize +=|Maximum heap) (\d+)", output)[-1]
    return start | {"heap_size": int(size), "layers": 1 + top if sharing else 0}


class Recorder:
    """Runs one JVM in `folder`, which keeps its archives and what it logged."""

    # Outside a container, the JVM sees the memory and cores that this process sees.
    common = ["-XX:-UseContainerSupport", "-XX:-CreateCoredumpOnCrash", "-XX:ErrorFile=/dev/null"]

    def __init__(self, vm: Jvm, folder: Path) -> None:
        self.vm, self.folder = vm, folder
        # No two dumps are alike, so each set has a name of its own among the recordings.
        kept = next(folder.glob(f"{vm.label}.*/"), None)
        self.archives = Path(kept or tempfile.mkdtemp(prefix=f"{vm.label}.", dir=folder)).name
        (folder / "classes.list").write_text("java/lang/Object\n")

    @functools.cached_property
    def target(self) -> Start:
        return dict(klassplan("plan", "--jdk", self.vm.home, "--format", "json").reports[0]["target"])

    def must_run(self, *words: str) -> None:
        done = self.vm.run(*self.common, *UNLOCK, "-Xmx256m", *words, cwd=self.folder)
        if done.returncode:
            raise RuntimeError(f"{self.vm.label} {' '.join(words)}\n{done.stdout}")

    def dump(self, recipe: Recipe) -> str:
        path, flags = f"{self.archives}/{recipe.name}", f"{recipe.shared} {recipe.private}".split()
        if (self.folder / path).exists():
            return path
        if recipe.base:
            flags.append(f"-XX:SharedArchiveFile={self.dump(RECIPES[recipe.base])}")
        if path.endswith(".jsa"):
            listed = "-XX:SharedClassListFile=classes.list"
            self.must_run("-Xshare:dump", listed, f"-XX:SharedArchiveFile={path}", *flags)
        elif path.endswith(".top"):
            self.must_run(f"-XX:ArchiveClassesAtExit={path}", *flags, *WORKLOAD)
        else:
            flags.append(f"-XX:AOTConfiguration={path}.conf")
            self.must_run("-XX:AOTMode=record", *flags, "-version")
            self.must_run("-XX:AOTMode=create", f"-XX:AOTCache={path}", *flags)
            (self.folder / f"{path}.conf").unlink()
        return path

    def words(self, flags: list[str]) -> list[str]:
        tags = "gc+metaspace,gc+heap+coops=debug,cds"
        tags += ",os+map=debug" * (self.vm.feature >= 22)
        tags += ",aot,aot+codecache+init=debug" * (self.vm.feature >= 25)
        log = f"-Xlog:all=warning,{tags}:stdout:level,tags"
        return [*self.common, log, "-XX:+PrintFlagsFinal", *flags, "-version"]

    def flags_and_env(self, launch: Launch) -> tuple[list[str], dict[str, str]]:
        env = {
            "OCCUPY": ",".join(f"{low:x}-{high:x}" for low, high in launch.occupy),
            "VA_BITS": str(launch.va_bits or ""),
            "LARGE_PAGES": launch.large_pages,
            "THP": launch.thp,
        }
        flags = [flag.format(archives=self.archives) for flag in launch.flags]
        return flags, {key: text for key, text in env.items() if text}

    def kept(self, name: str, launch: Launch) -> tuple[str, int] | None:
        """The output and status of this very launch, if the folder has them."""
        path = self.folder / self.archives / f"{name}.json"
        if not path.exists():
            return None
        flags, env, output, status = json.loads(path.read_text())
        return (output, status) if (flags, env) == self.flags_and_env(launch) else None

    def keep(self, name: str, launch: Launch, output: str, status: int) -> None:
        row = [*self.flags_and_env(launch), without_flag_table(output), status]
        (self.folder / self.archives / f"{name}.json").write_text(json.dumps(row))

    def output_of(self, name: str, launch: Launch) -> tuple[str, int]:
        if kept := self.kept(name, launch):
            return kept
        if launch.archive:
            self.dump(launch.archive)
        flags, env = self.flags_and_env(launch)
        done = self.vm.run(*self.words(flags), cwd=self.folder, env=env)
        self.keep(name, launch, done.stdout, done.returncode)
        return without_flag_table(done.stdout), done.returncode

    def default_archive(self, output: str) -> str | None:
        """The name among the recordings of the default archive that the JVM looked for."""
        tried = re.search(r"trying to map .*\b((?:lib|bin)[/\\]\w+[/\\](classes\w*\.jsa))", output)
        if not tried:
            return None
        link = self.folder / self.archives / tried[2]
        if not link.is_symlink():
            link.symlink_to(self.vm.home / tried[1].replace("\\", "/"))
        return f"{self.archives}/{link.name}" if link.exists() else "none"

    def occupied(self, flags: list[str], heap: str | None, output: str) -> list[Range]:
        """What was in the way without being put there."""
        return [LAUNCHERS[self.vm.cpu]] if self.vm.cpu in LAUNCHERS else []

    def machine(self, launch: Launch) -> Start:
        """The keys of a start that say where it ran."""
        return {"va_bits": launch.va_bits, "memory": physical_memory(self.vm), "cores": len(os.sched_getaffinity(0))}

    def run(self, name: str, launch: Launch) -> Run:
        output, status = self.output_of(name, launch)
        outcome = read_log(output, status)
        occupied = sorted([*launch.occupy, *self.occupied(launch.flags, outcome["heap"], output)])
        start = {
            "id": name,
            **{key: self.target[key] for key in ("cpu", "release", "variant")},
            "flags": self.flags_and_env(launch)[0],
            "default_archive": self.default_archive(output),
            "occupied": [[hex(low), hex(high)] for low, high in occupied],
        }
        return Run(start | self.machine(launch) | outcome, output)

    def save(self, start: Start) -> None:
        """Adds a start to the recordings, with the headers of the archives that it opens."""
        headers = json.loads((RECORDINGS / "headers.json").read_text())
        names = set(re.findall(rf"{self.archives}/[\w.-]+", json.dumps(start)))
        recipes = [RECIPES.get(Path(name).name) for name in names]
        for name in names | {f"{self.archives}/{r.base}" for r in recipes if r and r.base}:
            with (self.folder / name).open("rb") as archive:
                head = base64.b64encode(zlib.compress(archive.read(4096), 9)).decode()
            headers[name] = {"size": (self.folder / name).stat().st_size, "head": head}
        rows = (f"{json.dumps(name)}: {json.dumps(headers[name])}" for name in sorted(headers))
        (RECORDINGS / "headers.json").write_text("{\n" + ",\n".join(rows) + "\n}\n")
        with (RECORDINGS / "starts.jsonl").open("a") as starts:
            print(json.dumps(start), file=starts)
