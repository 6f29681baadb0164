"""klassplan and the JVM side by side in a guest: both must see the same machine."""

import json
import re
import shutil
import subprocess
from pathlib import Path

from tests.jvm.guests import GUESTS, RELEASES, TOOL, guest_jvm
from tests.support import KLASSPLAN, CommandTest

GUEST = GUESTS["huge2m"]
ROOT = "/sys/fs/cgroup"
V2 = (
    f"mount -t cgroup2 none {ROOT}; cd {ROOT}; mkdir -p a/b; "
    "for g in . a; do echo +memory +cpu >$g/cgroup.subtree_control; done"
)
V1 = (
    f"cd {ROOT}; rmdir a/b a; echo -memory -cpu >cgroup.subtree_control; cd /; umount {ROOT}; sleep 5; "
    f"mount -t tmpfs none {ROOT}; cd {ROOT}; for c in memory cpu,cpuacct cpuset pids; do "
    "mkdir ${c%,*}; mount -t cgroup -o $c none ${c%,*} && mkdir -p ${c%,*}/a/b; done; ls */a/b/*quota_us */a/b/*.limit*"
)
# What is written to the files under ROOT, and the JVM's flags. Each case leaves the next what it wrote.
CASES = {
    "own": ("a/b/memory.max=600M", ""),
    "unsupported": ("", "-XX:-UseContainerSupport"),
    "parent": ("a/b/memory.max=max a/memory.max=900M", ""),
    "parent-cpu": ("a/memory.max=max a/cpu.max=50000", ""),
    "own-cpu": ("a/cpu.max=max a/b/cpu.max=100000", ""),
    "pool": ("", "-Xmx101m -XX:+UseLargePages -XX:LargePageSizeInBytes=1g"),
    "v1-parent": ("memory/a/memory.limit_in_bytes=700M", ""),
    "v1-own": ("memory/a/b/memory.limit_in_bytes=500M", ""),
    "v1-parent-cpu": (
        "memory/a/memory.limit_in_bytes=-1 memory/a/b/memory.limit_in_bytes=-1 cpu/a/cpu.cfs_quota_us=9000",
        "",
    ),
}
PLAN = "lib/ld-linux-x86-64.so.2 --library-path lib ./klassplan plan --format json"
JOIN = f"for g in {ROOT}/a/b {ROOT}/memory/a/b {ROOT}/cpu/a/b; do [ ! -d $g ] || echo $$ >$g/cgroup.procs; done"


def commands() -> dict[str, tuple[int, str]]:
    listed = {"v2": (RELEASES[0], V2)}
    for name, (writes, flags) in CASES.items():
        if name.startswith("v1") and "v1" not in listed:
            listed["v1"] = (RELEASES[0], V1)
        steps = [f"echo {text} >{ROOT}/{path}" for path, text in (write.split("=") for write in writes.split())]
        java = f"java -Xshare:off -Xint -Xlog:gc,gc+heap=debug,startuptime {flags} -version"
        both = f"sh brief-start {java}", f"{PLAN} -- {java}"
        for release in RELEASES:
            listed[f"{name}.{release}"] = (release, "; ".join([*steps, JOIN, *both]))
    return listed


class InGuest(CommandTest):
    def test_heap_and_collector_follow_the_control_groups_and_the_pools(self) -> None:
        guest_jvm(GUEST, RELEASES[0])
        files = self.folder / "files"
        (files / "lib").mkdir(parents=True)
        shutil.copy(KLASSPLAN, files / "klassplan")
        shutil.copy(TOOL.with_name("brief-start"), files)
        for library in re.findall(r"(/\S+) \(0x", subprocess.check_output(["ldd", KLASSPLAN], text=True)):
            shutil.copy(library, files / "lib" / Path(library).name)
        out, seen = GUEST.boot(commands(), files, cores=2), set()
        for log in sorted(out.glob("*.*.log")):
            with self.subTest(log.stem):
                text = log.read_text()
                if log.stem.startswith("v1") and "memory.limit_in_bytes" not in (out / "v1.log").read_text():
                    self.skipTest("this kernel has no memory controller of version 1")
                jvm = re.findall(r"Using (G1|Serial)", text)[0], int(re.findall(r"Maximum heap (\d+)", text)[0])
                heap = json.loads(text.splitlines()[-1])["heap"]
                print(log.stem, *jvm)
                self.assertEqual((heap["collector"], heap["size"]), jvm, text[:300])
                seen.add(jvm)
        self.assertGreater(len(seen), 5, "the limits made no difference")
