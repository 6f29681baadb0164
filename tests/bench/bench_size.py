"""`size --by class` against the dump that writes a map log, which answers the same question."""

from pathlib import Path

from tests.bench.timing import medians, peak_megabytes, seconds, show
from tests.classfiles import write_jar
from tests.jvm.lab import jvm
from tests.jvm.test_census import map_log
from tests.support import KLASSPLAN, scratch_folder

METHODS = 4
CLASS_COUNTS = (10_000, 100_000)  # The first makes an archive of about 25M.


def dump(folder: Path, count: int) -> tuple[Path, float]:
    """An archive of so many classes, and the time that dumping it takes."""
    names = [f"app/p{i // 50}/C{i}" for i in range(count)]
    jar, archive = write_jar(folder / f"{count}.jar", names, METHODS, main=False), folder / f"{count}.jsa"
    (folder / "list").write_text("\n".join(names) + "\n")
    java = jvm("x86_64-25")  # JDK 17 fails to archive the tables of so many classes in its heap.
    log = map_log(java).replace("map.log", str(folder / "map.log"))
    files = [f"-XX:SharedClassListFile={folder}/list", f"-XX:SharedArchiveFile={archive}"]
    return archive, seconds(java.command("-Xshare:dump", "-Xmx1g", "-cp", jar, *files, log))


def main() -> None:
    folder, times = scratch_folder(), []
    for count in CLASS_COUNTS:
        archive, theirs = dump(folder, count)
        megabytes = archive.stat().st_size / 1e6
        for form in ("text", "json"):
            command = [KLASSPLAN, "size", "--by", "class", "--format", form, str(archive)]
            (ours,), peak = medians(command, rounds=5), peak_megabytes(command)
            title = f"size --by class as {form}, {count} classes, {megabytes:.0f} MB"
            show(title, f"{ours:.3f} / {theirs:.1f} s, {theirs / ours:.0f}x", ">= 10x", theirs >= 10 * ours)
            show("  its memory", f"{peak:.0f} MB, {peak / megabytes:.2f}x", "< 2x", peak < 2 * megabytes)
        times.append(ours)
    ratio = times[1] / times[0]
    show("size of ten times the classes", f"{ratio:.1f}x", "<= 13x", ratio <= 13)


if __name__ == "__main__":
    main()
