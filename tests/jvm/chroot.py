"""A small application with its JDK and archives, and a stand-in for a container runtime. Needs root."""

import fcntl
import functools
import hashlib
import os
import re
import shutil
import subprocess
from pathlib import Path

from tests.classfiles import jar_bytes
from tests.images import OCI, File, Folder, HardLink, Link
from tests.jvm.images import JAR_TIME, lay_out_system, tool, workshop
from tests.jvm.lab import javac, jvm

SOURCES = {
    "app/module-info": "module app { requires dep; }",
    "app/app/Main": """package app; public class Main { public static void main(String[] a) {
        // As a real application does, it needs more from its jars than an archive holds.
        Main.class.getResource("Main.class").getPath();
        new dep.Dep(); } }""",
    "dep/module-info": "module dep { exports dep; }",
    "dep/dep/Dep": 'package dep; public class Dep { String own = Dep.class.getResource("Dep.class").getPath(); }',
    "Launcher": """public class Launcher { public static void main(String[] a) throws Exception {
        Class.forName("app.Main").getMethod("main", String[].class).invoke(null, (Object) a); } }""",
    "Quiet": "public class Quiet { public static void premain(String a) {} }",
    "Appends": """public class Appends {
        public static void premain(String a, java.lang.instrument.Instrumentation i) throws Exception {
            i.appendToBootstrapClassLoaderSearch(new java.util.jar.JarFile("/app/agent.jar")); } }""",
}
PROGRAMS = {
    "jar": "-jar /app/app.jar",
    "relative": "-cp app.jar:lib/dep.jar app.Main",
    "absolute": "-cp /app/app.jar:/app/lib/dep.jar app.Main",
    "wildcard": "-cp /app/app.jar:/app/lib/* app.Main",
    "module": "-p /app/app.jar:/app/lib/dep.jar -m app/app.Main",
}
PATH = "/opt/jdk/bin:/usr/bin"
CONTROLLERS = ("cpuset", "cpu", "cpuacct", "memory", "pids")


@functools.cache
def shop() -> Path:
    """One run at a time works here, and a second waits for it."""
    (workshop() / "chroot/blobs/sha256").mkdir(parents=True, exist_ok=True)
    fcntl.flock(os.open(workshop() / "chroot", os.O_RDONLY), fcntl.LOCK_EX)
    return workshop() / "chroot"


@functools.cache
def class_file(name: str) -> bytes:
    folder = shop() / "classes"
    if not (folder / "Quiet.class").exists():
        for path, text in SOURCES.items():
            (folder / "src" / path).parent.mkdir(parents=True, exist_ok=True)
            (folder / f"src/{path}.java").write_text(text)
        javac(folder, "-d", ".", "--module-source-path", "src", "-m", "app,dep")
        javac(folder, "-d", ".", *(f"src/{path}.java" for path in SOURCES if "/" not in path))
    return (folder / f"{name}.class").read_bytes()


def jar(manifest: str, *names: str, **more: bytes | str) -> bytes:
    classes = {f"{name.split('/', 1)[-1]}.class": class_file(name) for name in names}
    return jar_bytes({"META-INF/MANIFEST.MF": f"Manifest-Version: 1.0\n{manifest}\n", **classes, **more})


def application_jar(**more: bytes | str) -> bytes:
    return jar("Main-Class: app.Main\nClass-Path: lib/dep.jar\n", "app/module-info", "app/app/Main", **more)


@functools.cache
def base(release: int) -> Path:
    """A system, a JDK in /opt/jdk with its default archives, and the jars in /app."""
    runtime, root = jvm(f"x86_64-{release}"), shop() / str(release)
    if root.with_suffix(".tar").exists():
        return root
    shutil.rmtree(root, ignore_errors=True)
    lay_out_system(root, runtime)
    for name in ("bash", "mkdir", "dirname", "cat"):
        shutil.copy(f"/bin/{name}", root / "usr/bin")
        for library in re.findall(r"=> (\S+)", tool("ldd", f"/bin/{name}")):
            shutil.copy(library, root / "usr/lib/x86_64-linux-gnu")
    if (runtime.home / "jmods").exists():
        tool(runtime.home / "bin/jlink", "--add-modules", "java.instrument,java.logging", "--output", root / "opt/jdk")
    else:
        shutil.copytree(runtime.home, root / "opt/jdk", ignore_dangling_symlinks=True,
                        ignore=shutil.ignore_patterns("*.jsa", "*.zip", "*.sym", "fonts", "legal", "man", "include"))
    for flags in ([], ["-XX:-UseCompressedOops"]):
        tool(root / "opt/jdk/bin/java", "-Xshare:dump", *flags)
    (root / "tmp").mkdir()
    (root / "tmp").chmod(0o1777)
    unpack(root, [File("app/app.jar", application_jar(), mtime=JAR_TIME),
                  File("app/lib/dep.jar", jar("", "dep/module-info", "dep/dep/Dep"), mtime=JAR_TIME)])
    tool("tar", "-C", root, "-cf", root.with_suffix(".tar"), ".")
    return root


def store(media_type: str, content: bytes) -> dict:
    """Puts a blob into the one layout that all images share."""
    digest = hashlib.sha256(content).hexdigest()
    if not (shop() / "blobs/sha256" / digest).exists():
        (shop() / "blobs/sha256" / digest).write_bytes(content)
    return {"mediaType": f"{OCI}.{media_type}", "digest": f"sha256:{digest}", "size": len(content)}


@functools.cache
def base_layer(release: int) -> dict:
    return store("layer.v1.tar", base(release).with_suffix(".tar").read_bytes())


def unpack(root: Path, entries: list[File]) -> None:
    """Applies a layer. A file is replaced and never written, since the base shares its inode."""
    for entry in entries:
        path = root / entry.path
        path.parent.mkdir(parents=True, exist_ok=True)
        removed = path.with_name(path.name.removeprefix(".wh."))
        if removed != path and removed.is_dir():
            shutil.rmtree(removed)
        elif not removed.is_dir():
            removed.unlink(missing_ok=True)
        if removed != path:
            continue
        if isinstance(entry, (Link, HardLink)):
            path.symlink_to(entry.content)
            continue
        if isinstance(entry, Folder):
            path.mkdir(exist_ok=True)
        else:
            path.write_bytes(entry.content.encode() if isinstance(entry.content, str) else entry.content)
        os.chown(path, entry.uid, entry.gid)
        path.chmod(entry.mode)
        os.utime(path, (entry.mtime, entry.mtime))


def kernel_files(memory: int, cores: int) -> list[File]:
    """What a JVM reads of /proc and its control groups, as plain files: the limits need no real group."""
    groups = "sys/fs/cgroup"
    mounts = (f"{9 + i} 1 0:{i} / /{groups}/{name} rw - cgroup cgroup rw,{name}\n"
              for i, name in enumerate(CONTROLLERS))
    return [Link("proc/self/exe", "/opt/jdk/bin/java"), File("dev/null", mode=0o666), Folder("dev", mode=0o777),
            File("proc/cgroups", "".join(f"{name}\t{1 + i}\t1\t1\n" for i, name in enumerate(CONTROLLERS))),
            File("proc/self/cgroup", "".join(f"{1 + i}:{name}:/\n" for i, name in enumerate(CONTROLLERS))),
            File("proc/self/mountinfo", "".join(mounts)),
            File(f"{groups}/memory/memory.limit_in_bytes", f"{memory}\n"),
            File(f"{groups}/cpu/cpu.cfs_quota_us", f"{cores * 100000}\n"),
            File(f"{groups}/cpu/cpu.cfs_period_us", "100000\n")]


def contain(release: int, entries: list[File], words: list[str], env: dict[str, str], workdir: str = "/app",
            user: int = 0, memory: int = 4 << 30, cores: int = 2) -> tuple[int, str]:
    """The status and output of a command on the base and `entries`. Its files stay in shop()/run."""
    root = shop() / "run"
    shutil.rmtree(root, ignore_errors=True)
    tool("cp", "-al", base(release), root)
    unpack(root, entries + kernel_files(memory, cores))
    (root / workdir.lstrip("/")).mkdir(parents=True, exist_ok=True)

    def enter() -> None:
        os.chroot(root)
        os.chdir(workdir)
        os.setgroups([])
        os.setgid(user)
        os.setuid(user)

    try:
        done = subprocess.run(words, env={"PATH": PATH} | env, preexec_fn=enter, stdin=subprocess.DEVNULL, timeout=600,
                              stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, errors="replace")
    except OSError as error:
        return 127, str(error)
    return done.returncode, done.stdout


def archive(release: int, kind: str, program: str, flags: str) -> bytes:
    """`kind` is static, dynamic or aot. `program` is a key of PROGRAMS, or None for the JDK's classes alone."""
    kept = shop() / f"{release}-{kind}-{program}{re.sub('[/ ]', '_', flags)}"
    if not kept.exists():
        run = f"{flags} {PROGRAMS[program] if program else '-version'}"
        paths = re.sub(r"-jar|(?<= )(app.Main|-version)", lambda found: "-cp" * (found[0] == "-jar"), run)
        steps = {"static": [f"-XX:DumpLoadedClassList=/tmp/list {run}",
                            f"-Xshare:dump -XX:SharedClassListFile=/tmp/list -XX:SharedArchiveFile=/tmp/out {paths}"],
                 "dynamic": [f"-XX:ArchiveClassesAtExit=/tmp/out {run}"],
                 "aot": [f"-XX:AOTMode=record -XX:AOTConfiguration=/tmp/conf {run}",
                         f"-XX:AOTMode=create -XX:AOTConfiguration=/tmp/conf -XX:AOTCache=/tmp/out -XX:UseAVX=2 {run}"]}
        script = "set -ef; " + "; ".join(f"java {step}" for step in steps[kind])
        status, said = contain(release, [], ["sh", "-c", script], {})
        if status:
            raise RuntimeError(f"{script}\n{said}")
        shutil.copy(shop() / "run/tmp/out", kept)
    return kept.read_bytes()
