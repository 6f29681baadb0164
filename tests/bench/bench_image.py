"""`check --image` against `umoci unpack`, and on ten times the entries."""

import os
import shutil
import subprocess
import tarfile
from pathlib import Path

from tests.bench.timing import medians, peak_megabytes, seconds, show
from tests.classfiles import MAIN, write_jar
from tests.images import oci
from tests.support import ENVIRONMENT, KLASSPLAN, scratch_folder


def bench_against_umoci(folder):
    """The installed JDK, whole, in one layer; a jar and its dynamic archive in the next."""
    home, app = Path(shutil.which("java")).resolve().parents[1], folder / "app"
    image = f"{folder}/layout:1"
    app.mkdir()
    run = ["-cp", str(write_jar(app / "app.jar", [f"C{i}" for i in range(200)])), MAIN]
    entrypoint = [f"{home}/bin/java", f"-XX:SharedArchiveFile={app}/app.jsa", *run]
    for command in (
        [entrypoint[0], f"-XX:ArchiveClassesAtExit={app}/app.jsa", *run],
        ["umoci", "init", "--layout", folder / "layout"],
        ["umoci", "new", "--image", image],
        *(["umoci", "insert", "--rootless", "--image", image, path, path] for path in (home, app)),
        ["umoci", "config", "--image", image, *(f"--config.entrypoint={w}" for w in entrypoint)],
    ):
        subprocess.run(command, env=ENVIRONMENT, capture_output=True, check=True)
    # umoci rounds a time, where the JVM cuts it off, so the verdict may be either.
    check, times = [KLASSPLAN, "check", "--image", image], []
    for _ in range(3):
        times.append((seconds(check, statuses=(0, 1)),
                      seconds(["umoci", "unpack", "--rootless", "--image", image, folder / "out"])))
        shutil.rmtree(folder / "out")
    ours, theirs = (sorted(column)[1] for column in zip(*times))
    show("check --image of a full JDK against umoci unpack",
         f"{ours:.2f} / {theirs:.2f} s, {theirs / ours:.1f}x", ">= 2x", theirs >= 2 * ours)
    peak = peak_megabytes(check)
    show("check --image of a full JDK, peak memory", f"{peak:.1f} MB", "<= 64 MB", peak <= 64)


def many_entries(count):
    """Half in one directory and half spread out, and then a layer that hides each tenth."""
    names = [f"flat/{n}" if n % 2 else f"deep/{n % 97}/{n % 89}/{n}" for n in range(count)]
    hidden = [f"{os.path.dirname(name)}/.wh.{os.path.basename(name)}" for name in names[1::10]]
    layers = [b"".join(tarfile.TarInfo(name).tobuf(tarfile.USTAR_FORMAT) for name in part)
              + bytes(1024) for part in (names, hidden)]
    return oci(layers, {"Cmd": ["java"]}).tar()


def bench_entries(folder):
    commands = []
    for count in (20_000, 200_000):
        (folder / f"{count}.tar").write_bytes(many_entries(count))
        commands.append([KLASSPLAN, "plan", "--release", "25", "--image", folder / f"{count}.tar"])
    small, large = medians(*commands, rounds=5)
    show("plan --image of 200,000 entries against 20,000",
         f"{large:.2f} / {small:.3f} s, {large / small:.1f}x", "<= 13x", large <= 13 * small)


def main():
    folder = scratch_folder()
    if shutil.which("umoci"):
        bench_against_umoci(folder)
    else:
        print("check --image against umoci unpack: skipped, there is no umoci")
    bench_entries(folder)


if __name__ == "__main__":
    main()
