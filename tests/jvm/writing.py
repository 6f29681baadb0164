"""Runs that write a class list, an archive, an AOT configuration or an AOT cache, and what they leave."""

import functools
import hashlib
import json
import os
import random
import shlex
import shutil
import subprocess
from dataclasses import dataclass, field
from pathlib import Path

from tests.classfiles import jar_bytes
from tests.jvm.lab import Jvm, javac, jvm
from tests.support import ENVIRONMENT, KLASSPLAN, scratch_folder

# Each way of writing, the first release that has it, and its words. OUT is the file that it should leave.
WAYS = {
    "list": (17, "-XX:DumpLoadedClassList=OUT"),
    "static": (17, "-Xshare:dump -XX:SharedArchiveFile=OUT -XX:SharedClassListFile=app.lst"),
    "dynamic": (17, "-XX:ArchiveClassesAtExit=OUT"),
    "auto": (19, "-XX:+AutoCreateSharedArchive -XX:SharedArchiveFile=OUT -Xlog:class+load,cds:file=load.log"),
    "record": (24, "-XX:AOTMode=record -XX:AOTConfiguration=OUT"),
    "create": (24, "-XX:AOTMode=create -XX:AOTConfiguration=app.conf -XX:AOTCache=OUT"),
    "cache": (25, "-XX:AOTCacheOutput=OUT"),
}
UNLOCK = "-XX:+UnlockDiagnosticVMOptions"
JDWP = "-agentlib:jdwp=transport=dt_socket,server=y,suspend=n,address=127.0.0.1:0"

# A situation is in one group, for some ways or for all. A run has at most one of each group.
PLACES = """
out.bin
./empty/out.bin
old.bin
read-only.bin
absent/out.bin
app.jar/out.bin
locked/out.bin
locked/old.bin
empty
conf
dangling
/proc/out.bin
out-%p.bin
"""
PROGRAMS = """
-jar app.jar
-cp app.jar Main
-cp app.jar:lib.jar Main Lib
-cp lib.jar:app.jar Main
-cp absent.jar:app.jar Main
-cp app.jar:absent Main
-cp empty:app.jar Main
-cp app.jar:empty Main
-cp 'jars/*' Main
-cp app.jar:notes.txt Main
-cp notes.txt:app.jar Main
-cp app.jar:app.jar Main
-cp classes Main
-cp classes:app.jar Main
-cp app.jar:classes Main
-cp conf:app.jar Main
-cp app.jar:conf Main
-cp app.jar:lib.jar:conf Main Lib
-cp .:app.jar Main
-cp app.jar:. Main
-cp :app.jar Main
-cp app.jar: Main
-jar names-jar.jar Lib
-jar names-conf.jar
-cp names-conf.jar:app.jar Main
-cp app.jar Absent
-version
-cp conf -version
-p module.jar -m app/app.Main
-p modules -m app/app.Main
-p exploded -m app/app.Main
-p exploded/app -m app/app.Main
-p exploded -jar app.jar
-p conf -jar app.jar
-p absent -jar app.jar
-p module.jar --add-modules app -cp app.jar:conf Main
-cp conf -p module.jar -m app/app.Main
-Xbootclasspath/a:lib.jar -jar app.jar Lib
-Xbootclasspath/a:conf -jar app.jar
-Xbootclasspath/a:empty -jar app.jar
-Xbootclasspath/a:absent.jar -jar app.jar
-Xbootclasspath/a:conf -version
"""
GROUPS = {
    "agent": f"""
        -javaagent:agent.jar
        -javaagent:agent.jar {UNLOCK} -XX:+AllowArchivingWithJavaAgent
        -javaagent:absent.jar
        {JDWP}
        {JDWP} {UNLOCK} -XX:+AllowArchivingWithJavaAgent
        -agentpath:./libagent.so
        -Dcom.sun.management.jmxremote
    """,
    "collector": """
        -XX:+UseSerialGC
        -XX:+UseParallelGC
        -XX:+UseG1GC
        -XX:+UseZGC
        -XX:+UseShenandoahGC
        -XX:+UnlockExperimentalVMOptions -XX:+UseEpsilonGC
    """,
    "heap": """
        -Xmx1m
        -Xmx2m
        -Xmx32m
        -Xmx1g
        -Xmx40g
        -XX:MaxMetaspaceSize=1m
        -XX:MaxMetaspaceSize=64m
    """,
    "layout": """
        -XX:-UseCompressedOops
        -XX:-UseCompressedClassPointers
        -XX:ObjectAlignmentInBytes=16
        -XX:+UseCompactObjectHeaders
        -XX:-UseCompactObjectHeaders
        -XX:-CompactStrings
        -XX:SharedBaseAddress=0
    """,
    "modules": """
        --patch-module java.base=empty
        --patch-module java.logging=lib.jar
        --limit-modules java.base,java.instrument,jdk.management.agent,jdk.jdwp.agent
        --upgrade-module-path empty
        --add-modules java.sql
        --add-modules jdk.incubator.vector
        --add-opens java.base/java.lang=ALL-UNNAMED
        --add-exports java.base/sun.nio.ch=ALL-UNNAMED
        --enable-native-access=ALL-UNNAMED
        --enable-preview
    """,
    "other": """
        -Xint
        -Xverify:none
        -Xverify:all
        -XX:-AOTClassLinking
        -XX:+AOTClassLinking
        -XX:+NoSuchFlag
        -Djava.system.class.loader=Loader
        -Djava.security.manager=allow
        -Djdk.module.showModuleResolution=true
        -XX:+RecordDynamicDumpInfo
        -Xshare:on
        -XX:DumpLoadedClassList=also.lst
        -XX:ArchiveClassesAtExit=also.jsa
    """,
    "base:list,dynamic": """
        -Xshare:off
        -XX:SharedArchiveFile=base.jsa
        -XX:SharedArchiveFile=top.jsa
        -XX:SharedArchiveFile=absent.jsa
        -XX:SharedArchiveFile=notes.txt
    """,
    "list:static": """
        -XX:SharedClassListFile=absent.lst
        -XX:SharedClassListFile=conf
        -XX:SharedClassListFile=empty.lst
        -XX:SharedClassListFile=jdk.lst
        -XX:SharedClassListFile=crlf.lst
        -XX:SharedClassListFile=bom.lst
        -XX:SharedClassListFile=dotted.lst
        -XX:SharedClassListFile=log.lst
        -XX:SharedClassListFile=twice.lst
        -XX:SharedClassListFile=tag.lst
        -XX:SharedClassListFile=cp.lst
        -XX:SharedClassListFile=custom.lst
        -XX:SharedClassListFile=lost-source.lst
        -XX:SharedClassListFile=no-super.lst
        -XX:SharedClassListFile=lost-super.lst
        -XX:SharedClassListFile=stray-super.lst
        -XX:SharedClassListFile=lost-class.lst
        -XX:SharedClassListFile=long.lst
        -XX:SharedClassListFile=app.jar
        -XX:ExtraSharedClassListFile=jdk.lst
        -XX:ExtraSharedClassListFile=absent.lst
        -XX:SharedArchiveConfigFile=absent.txt
        -XX:SharedArchiveConfigFile=notes.txt
        -XX:SharedArchiveConfigFile=strings.txt
    """,
    "configuration:create": """
        -XX:AOTConfiguration=absent.conf
        -XX:AOTConfiguration=notes.txt
        -XX:AOTConfiguration=base.jsa
        -XX:AOTConfiguration=foreign.conf
        -XX:ExtraSharedClassListFile=absent.lst
        -XX:ExtraSharedClassListFile=jdk.lst
    """,
    "configuration:cache": """
        -XX:AOTMode=record -XX:AOTConfiguration=kept.conf
        -XX:AOTConfiguration=absent/kept.conf
        -XX:AOTMode=on
        -XX:AOTMode=auto
        -XX:AOTMode=off
    """,
    # JDK_AOT_VM_OPTIONS, or what only the create step gets.
    "assembly:create,cache": """
        -XX:+NoSuchFlag
        -Xmx2m
        -Xmx64m
        -Xmx40g
        -XX:+UseZGC
        -XX:+UseSerialGC
        -XX:-UseCompressedOops
        -XX:ObjectAlignmentInBytes=16
        -XX:-AOTClassLinking
        --add-modules=java.sql
        --limit-modules=java.base
        -Djava.class.path=lib.jar
        -Xbootclasspath/a:lib.jar
        -javaagent:agent.jar
        -Xshare:off
        -Dname=value
    """,
    # What has happened since the file that the run reads was made.
    "since:create,auto": """
        nothing
        touched
        longer
        other-path
        other-jdk
        cut
    """,
}
SOURCES = {
    "Main.java": "public class Main { public static void main(String[] names) throws Exception {"
                 " for (String name : names) Class.forName(name); } }",
    "Lib.java": "public class Lib {}",
    "Agent.java": "public class Agent { public static void premain(String options) {} }",
    "Loader.java": "public class Loader extends ClassLoader { public Loader(ClassLoader parent) { super(parent); }"
                   " void appendToClassPathForInstrumentation(String path) {} }",
    "source/module-info.java": "module app {}",
    "source/app/Main.java": "package app; public class Main { public static void main(String[] words) {} }",
}
OBJECT = "java/lang/Object id: 0\n"
TEXTS = {
    "app.lst": "java/lang/Object\nMain\nLib\napp/Main\n",
    "empty.lst": "",
    "jdk.lst": "# A comment\njava/lang/Object\n\njava/util/ArrayList\n",
    "crlf.lst": "java/lang/Object id: 0\r\nMain id: 1\r\n",
    "bom.lst": "\ufeffjava/lang/Object\nMain",
    "dotted.lst": "java.lang.Object\napp.Main\n",
    "log.lst": "[0.010s][info][class,load] java.lang.Object source: shared objects file\n",
    "twice.lst": OBJECT + "Main id: 0\n",
    "tag.lst": OBJECT + "@no-such-tag Main\n",
    "cp.lst": OBJECT + "@cp java/lang/Object 1\n",
    "custom.lst": OBJECT + "Lib id: 1 super: 0 source: lib.jar\n",
    "lost-source.lst": OBJECT + "Lib id: 1 super: 0 source: absent.jar\n",
    "no-super.lst": OBJECT + "Lib id: 1 source: lib.jar\n",
    "lost-super.lst": OBJECT + "Lib id: 1 super: 7 source: lib.jar\n",
    "stray-super.lst": OBJECT + "Main id: 1 super: 0\n",
    "lost-class.lst": OBJECT + "Absent id: 1 super: 0 source: lib.jar\n",
    "long.lst": "A" * 5000 + "\n",
    "strings.txt": "VERSION: 1.0\n@SECTION: String\n5: hello\n",
    "notes.txt": "These notes are neither a jar nor an archive.\n" * 40,
    "conf/app.properties": "name=value\n",
    "agent.c": "int Agent_OnLoad(void *vm, char *options, void *reserved) { return 0; }\n",
}
OLD = b"an older file\n"


def lines(text: str) -> list[str]:
    return [line.strip() for line in text.strip().splitlines()]


@functools.cache
def kept() -> Path:
    """KEEP holds the fixtures and each outcome, so that a repeat starts no JVM."""
    folder = Path(os.environ["KEEP"]).resolve() / "writing" if "KEEP" in os.environ else scratch_folder()
    folder.mkdir(parents=True, exist_ok=True)
    return folder


own_folder = functools.cache(scratch_folder)


def write_files(folder: Path, files: dict[str, str] | dict[str, bytes]) -> None:
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content.encode() if isinstance(content, str) else content)


@functools.cache
def application() -> Path:
    folder = kept() / "application"
    write_files(folder, {name: text for name, text in TEXTS.items() if not (folder / name).exists()})
    if (folder / "libagent.so").exists():
        return folder
    work = scratch_folder()
    write_files(work, SOURCES)
    javac(work, "-d", work, "Main.java", "Lib.java", "Agent.java", "Loader.java")
    javac(work, "-d", folder / "exploded/app", "source/module-info.java", "source/app/Main.java")

    def jar(manifest: str, *names: str) -> bytes:
        entries = {f"{name}.class": (work / f"{name}.class").read_bytes() for name in names}
        return jar_bytes({"META-INF/MANIFEST.MF": f"Manifest-Version: 1.0\n{manifest}\n"} | entries)

    app, lib = jar("Main-Class: Main\n", "Main", "Loader"), jar("", "Lib")
    module = jar_bytes({name: folder / "exploded/app" / name for name in ("module-info.class", "app/Main.class")})
    write_files(folder, {
        "app.jar": app, "lib.jar": lib, "jars/app.jar": app, "module.jar": module, "modules/module.jar": module,
        "agent.jar": jar("Premain-Class: Agent\n", "Agent"),
        "names-jar.jar": jar("Main-Class: Main\nClass-Path: lib.jar\n", "Main", "Loader"),
        "names-conf.jar": jar("Main-Class: Main\nClass-Path: conf/\n", "Main", "Loader"),
    } | {f"classes/{name}.class": (work / f"{name}.class").read_bytes() for name in ("Main", "Loader")})
    subprocess.run(["cc", "-shared", "-fPIC", "agent.c", "-o", "libagent.so"], cwd=folder, check=True)
    return folder


def fresh_folder() -> Path:
    folder = own_folder() / "run"
    if folder.exists():
        (folder / "locked").chmod(0o755)
        shutil.rmtree(folder)
    shutil.copytree(application(), folder)
    write_files(folder, {"old.bin": OLD, "read-only.bin": OLD, "locked/old.bin": OLD})
    (folder / "empty").mkdir()
    (folder / "dangling").symlink_to("absent/out.bin")
    (folder / "read-only.bin").chmod(0o444)
    (folder / "locked").chmod(0o555)
    return folder


def digest(*parts: object) -> str:
    return hashlib.sha256(json.dumps(parts).encode()).hexdigest()[:20]


def made_earlier(vm: Jvm, words: list[str]) -> Path | None:
    """The file OUT of a run with these words; None if the run leaves none."""
    path = kept() / f"{digest(vm.label, words)}.made"
    if not path.exists():
        folder = fresh_folder()
        command = launch(vm, [word.replace("OUT", "made") for word in words])
        subprocess.run(command, cwd=folder, env=ENVIRONMENT, capture_output=True, timeout=300, check=False)
        with open(folder / "made", "ab"):
            shutil.move(folder / "made", path)
    return path if path.stat().st_size else None


def as_a_user(command: list[str]) -> list[str]:
    """Root too then obeys the modes of files."""
    return ["setpriv", "--bounding-set=-dac_override", *command] if os.geteuid() == 0 else command


def launch(vm: Jvm, words: list[str]) -> list[str]:
    """AOTCacheOutput runs bin/java again. Where that needs another C library, a script covers it; that takes root."""
    if vm.root is None or not any("AOTCacheOutput" in word for word in words):
        return as_a_user(vm.command(*words))
    java, script = vm.home / "bin/java", own_folder() / f"java-{vm.label}"
    copy = shutil.copy(java, f"{script}.real")
    command = [str(copy) if word == str(java) else word for word in vm.command()]
    script.write_text(f'#!/bin/sh\nexec {shlex.join(command)} "$@"\n')
    script.chmod(0o755)
    return ["unshare", "--mount", "sh", "-c", 'mount --bind "$1" "$2" && shift 2 && exec "$@"', "-",
            str(script), str(java), *as_a_user([*command, "-Djdk.lang.Process.launchMechanism=FORK", *words])]


@dataclass
class Run:
    release: str
    way: str
    place: str = "out.bin"
    program: str = "-jar app.jar"
    situations: dict[str, str] = field(default_factory=dict)  # By group, without its ways.

    @property
    def vm(self) -> Jvm:
        return jvm(f"x86_64-{self.release}")

    def flags(self, *left_out: str) -> list[str]:
        return [word for group, text in self.situations.items() if group not in ("since", *left_out)
                for word in text.split()]

    @property
    def variables(self) -> dict[str, str]:
        has_child = self.way == "cache" and "assembly" in self.situations
        return {"JDK_AOT_VM_OPTIONS": self.situations["assembly"]} if has_child else {}

    @property
    def words(self) -> list[str]:
        own = WAYS[self.way][1].replace("OUT", self.place).split()
        program = shlex.split(self.program)
        if self.situations.get("since") in ("longer", "other-path") and "-cp" in program:
            at = program.index("-cp") + 1
            is_longer = self.situations["since"] == "longer"
            program[at] = f"{program[at]}:agent.jar" if is_longer else f"agent.jar:{program[at]}"
        return own + self.flags("assembly" if self.variables else "") + program

    def __str__(self) -> str:
        since = f" (since: {self.situations['since']})" if "since" in self.situations else ""
        if self.way == "create" and "assembly" in self.situations:
            since += f" (trained without {self.situations['assembly']})"
        variables = [f"{name}={value}" for name, value in self.variables.items()]
        return f"{self.release}: {shlex.join([*variables, 'java', *self.words])}{since}"

    def earlier_files(self) -> dict[str, Path | None]:
        """What the run reads, from runs before it."""
        since, text = self.situations.get("since"), " ".join(self.words)
        other = jvm("x86_64-26" if self.vm.feature != 26 else "x86_64-25")
        maker = other if since == "other-jdk" else self.vm
        earlier = self.flags("assembly", "configuration") + shlex.split(self.program)
        record, dynamic, files = WAYS["record"][1].split(), WAYS["dynamic"][1].split(), {}
        if self.way == "create":
            files["app.conf"] = made_earlier(maker, record + earlier)
        if self.way == "auto" and since and self.place == "out.bin":
            files["out.bin"] = made_earlier(maker, dynamic + earlier)
        if "foreign.conf" in text:
            files["foreign.conf"] = made_earlier(other, [*record, "-jar", "app.jar"])
        if "base.jsa" in text:
            files["base.jsa"] = made_earlier(self.vm, [*WAYS["static"][1].split(), "-cp", "app.jar"])
        if "top.jsa" in text:
            files["top.jsa"] = made_earlier(self.vm, [*dynamic, "-jar", "app.jar"])
        return files

    def prepare(self) -> Path:
        files, since = self.earlier_files(), self.situations.get("since")
        folder = fresh_folder()
        for name, path in files.items():
            if path:
                shutil.copy(path, folder / name)
            if path and since == "cut":
                os.truncate(folder / name, path.stat().st_size // 2)
        for jar in folder.glob("**/*.jar") if since == "touched" else ():
            os.utime(jar, (1, 1))
        return folder

    def start(self, folder: Path) -> dict[str, object]:
        """AutoCreateSharedArchive also does its job if it maps the archive that is there."""
        def state() -> list[tuple[int, int]]:
            paths = Path(folder, self.place).parent.glob(Path(self.place).name.replace("%p", "*"))
            return [(path.stat().st_mtime_ns, path.stat().st_size) for path in paths if path.is_file()]

        before = state()
        done = subprocess.run(launch(self.vm, self.words), cwd=folder, env=ENVIRONMENT | self.variables,
                              stdout=subprocess.PIPE, stderr=subprocess.STDOUT, timeout=300, check=False)
        log = folder / "load.log"
        wrote = state() != before and any(size for _, size in state())
        logged = log.read_bytes() if log.exists() else b""
        wrote |= b"(top)" in logged
        # -version may load no class from a top archive that it has mapped.
        wrote |= "-version" in self.words and b"Mapped dynamic" in logged and b"Unmapping region #0" not in logged
        wrote &= all((folder / word.split("=")[1]).exists() for word in self.words if "=also." in word)
        return {"status": done.returncode, "wrote": wrote,
                "said": done.stdout.decode(errors="replace")[:1500]}

    def judge(self) -> tuple[dict, dict]:
        """The report of `check`, and what the JVM did."""
        folder, outcome = self.prepare(), kept() / f"{digest(str(self))}.json"
        command = [KLASSPLAN, "check", "-f", "json", "--", str(self.vm.home / "bin/java"), *self.words]
        checked = subprocess.run(as_a_user(command), cwd=folder, env=ENVIRONMENT | self.variables,
                                 capture_output=True, timeout=120, check=False)
        if not outcome.exists():
            outcome.write_text(json.dumps(self.start(folder)))
        return json.loads(checked.stdout), json.loads(outcome.read_text())


def ways_of(release: str) -> list[str]:
    return [way for way, (since, _) in WAYS.items() if int(release[:2]) >= since]


def groups_of(way: str) -> dict[str, list[str]]:
    own = WAYS[way][1].split("=")[0] + "=also"  # The last value of a flag counts, so there would be no second file.
    return {name.split(":")[0]: [line for line in lines(text) if not line.startswith(own)]
            for name, text in GROUPS.items() if ":" not in name or way in name.split(":")[1].split(",")}


def each_situation(release: str, way: str) -> list[Run]:
    """One run for each situation by itself."""
    return ([Run(release, way, place) for place in lines(PLACES)] +
            [Run(release, way, program=program) for program in lines(PROGRAMS)[1:]] +
            [Run(release, way, program="-cp app.jar Main" if group == "since" else "-jar app.jar",
                 situations={group: text}) for group, texts in groups_of(way).items() for text in texts])


def draw(name: str, releases: list[str]) -> Run:
    dice = random.Random(name)
    release = dice.choice(releases)
    run = Run(release, dice.choice(ways_of(release)))
    run.place = dice.choice(lines(PLACES)) if dice.random() < 0.15 else run.place
    run.program = dice.choice(lines(PROGRAMS)[:None if dice.random() < 0.5 else 3])
    for group, texts in groups_of(run.way).items():
        if dice.random() < (0.17 if group in GROUPS else 0.35):
            run.situations[group] = dice.choice(texts)
    return run
