"""`check` against starting the installed JVM, against cksum, and on an archive of 30G.

BEFORE may name a build from before CRCs were read by default, to hold --no-verify against.
"""

import os
import shutil
import subprocess
from pathlib import Path

from tests.bench.bench_inspect import stretch
from tests.bench.timing import medians, peak_megabytes, show
from tests.classfiles import MAIN, write_jar
from tests.dumps import dump
from tests.support import ENVIRONMENT, KLASSPLAN, recorded_archives, scratch_folder


def bench_against_java(folder: Path) -> None:
    java = os.path.realpath(str(shutil.which("java")))
    names = [f"app/C{i}" for i in range(200)]
    jar, archive = write_jar(folder / "app.jar", names), folder / "app.jsa"
    dump = [java, f"-XX:ArchiveClassesAtExit={archive}", "-cp", str(jar), MAIN]
    subprocess.run(dump, env=ENVIRONMENT, capture_output=True, check=True)
    run = ["-Xshare:on", f"-XX:SharedArchiveFile={archive}", "-cp", str(jar), "-version"]
    check = [KLASSPLAN, "check", "--jdk", str(Path(java).parent.parent), "--", *run]
    ours, theirs = medians(check, [java, *run], rounds=61)
    show(
        "check --jdk against java -Xshare:on -version",
        f"{ours * 1e3:.2f} / {theirs * 1e3:.1f} ms, {theirs / ours:.1f}x",
        ">= 15x",
        theirs >= 15 * ours,
    )


def bench_crcs(folder: Path) -> None:
    names = [f"app/p{i // 50}/C{i}" for i in range(20_000)]
    jar = f'{write_jar(folder / "main.jar", [])}:{write_jar(folder / "large.jar", names, 36, main=False)}'
    archive = dump(folder / "large.jsa", [*names, MAIN], jar, "-Xmx1g")
    launch = ["--", "java", f"-XX:SharedArchiveFile={archive}", "-cp", jar, MAIN]
    ours, cksum = medians([KLASSPLAN, "check", "--strict", *launch], ["cksum", archive])
    show(f"check against cksum, {archive.stat().st_size / 1e6:.0f} MB cached",
         f"{ours * 1e3:.1f} / {cksum * 1e3:.1f} ms, {ours / cksum:.2f}x", "<= 1.2x", ours <= 1.2 * cksum)
    if "BEFORE" not in os.environ:
        return
    # A file that a linker wrote is slower to map than a copy, such as `make install` makes.
    now, earlier = shutil.copy(KLASSPLAN, folder / "now"), shutil.copy(os.environ["BEFORE"], folder / "before")
    for what, words in ("-version", [*launch[:-1], "-version"]), ("a main class", launch):
        ours, before = medians([now, "check", "--no-verify", *words], [earlier, "check", *words],
                               rounds=301, statuses=(0, 1))
        show(f"check --no-verify against $BEFORE, with {what}",
             f"{ours * 1e3:.2f} / {before * 1e3:.2f} ms, {ours / before:.2f}x", "<= 1.05x", ours <= 1.05 * before)


def bench_sparse(folder: Path) -> None:
    """The large one fails the size gates, so it even has more to say."""
    small, large = recorded_archives() / "x86_64-25/classes.jsa", folder / "sparse.jsa"
    stretch(small, large, 30 << 30)
    commands = [[KLASSPLAN, "check", "--no-verify", str(archive)] for archive in (small, large)]
    time, large_time = medians(*commands, rounds=201, statuses=(0, 1))
    peak, large_peak = (min(peak_megabytes(command) for _ in range(5)) for command in commands)
    for what, figures, ratio in (
        ("time", f"{large_time * 1e3:.2f} / {time * 1e3:.2f} ms", large_time / time),
        ("memory", f"{large_peak:.1f} / {peak:.1f} MB", large_peak / peak),
    ):
        title = f"check of a sparse 30G archive against 15M, {what}"
        show(title, f"{figures}, {ratio:.2f}x", "<= 1.1x", ratio <= 1.1)


def main() -> None:
    folder = scratch_folder()
    bench_against_java(folder)
    bench_crcs(folder)
    bench_sparse(folder)


if __name__ == "__main__":
    main()
