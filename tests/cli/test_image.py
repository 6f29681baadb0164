"""--image: each saved form, what layers add up to, and what is wrong with a bad one."""

import functools
import gzip
import json
import os
import platform as platform_module
import pty
import shutil
import subprocess
import tarfile
import time
from pathlib import Path
from unittest import mock

from tests.cli.test_check import messages, results
from tests.dumps import dumped
from tests.images import (OCI, File, Folder, HardLink, Link, Saved, blob_path, layer, oci, platform,
                          tag)
from tests.support import ENVIRONMENT, KLASSPLAN, CommandTest, finding_ids, scratch_folder

MIB = 1 << 20
PLAN = ("plan", "--release", "25", "--cpu", "x86_64", "--get", "heap.size")
READS_HEAP = {"Cmd": ["java", "@/heap"]}


def heap(megabytes, path="heap", **attributes):
    """A file of options. The planned heap tells which one was read."""
    return File(path, f"-Xmx{megabytes}m", **attributes)


def zstd(tar):
    """A frame of stored blocks."""
    blocks = [tar[at:at + 65536] for at in range(0, len(tar), 65536)]
    return b"\x28\xb5\x2f\xfd\x00\x50" + b"".join(
        (len(block) << 3 | (number == len(blocks))).to_bytes(3, "little") + block
        for number, block in enumerate(blocks, 1))


class SmallImages(CommandTest):
    def save(self, saved):
        return self.write("image.tar", saved.tar())

    def megabytes(self, image, *options, stdin=b""):
        out = self.run_ok(*PLAN, "--image", image, *options, stdin=stdin).out
        return [int(line) // MIB for line in out.split()]

    def bad(self, image, saying, *options):
        image = self.save(image) if isinstance(image, Saved) else image
        self.refused(*PLAN, "--image", image, *options, status=2, saying=saying)


class Forms(SmallImages):
    LAYERS = [layer(heap(32)), layer(heap(64))]

    def test_each_form_as_a_folder_a_tar_and_a_pipe(self):
        forms = {
            "gzip": oci(self.LAYERS, READS_HEAP),
            "zstd": oci(self.LAYERS, READS_HEAP, compress=zstd, suffix="+zstd"),
            "plain": oci(self.LAYERS, READS_HEAP, compress=bytes, suffix=""),
            "old docker": Saved().docker(self.LAYERS, READS_HEAP),
            "old docker, as Jib writes": Saved().docker(self.LAYERS, READS_HEAP,
                                                        compress=gzip.compress),
            "new docker": oci(self.LAYERS, READS_HEAP).docker(self.LAYERS, READS_HEAP),
        }
        for name, saved in forms.items():
            with self.subTest(name):
                self.assertEqual(self.megabytes(saved.write(self.folder / name)), [64])
                self.assertEqual(self.megabytes(self.save(saved)), [64])
                self.assertEqual(self.megabytes("-", stdin=saved.tar()), [64])
                packed = self.write("image.tar.gz", gzip.compress(saved.tar()))
                self.assertEqual(self.megabytes(packed), [64])

    def test_a_layer_without_entries(self):
        layers = [*self.LAYERS, b"", bytes(1024)]
        for saved in (oci(layers, READS_HEAP), oci(layers, READS_HEAP, compress=bytes, suffix=""),
                      Saved().docker(layers, READS_HEAP, compress=gzip.compress)):
            self.assertEqual(self.megabytes(self.save(saved)), [64])

    def test_docker_links_a_layer_that_comes_twice(self):
        files = Saved().docker([*self.LAYERS, self.LAYERS[0]], READS_HEAP).files
        (entry,) = json.loads(files["manifest.json"])
        first, entry["Layers"][2] = entry["Layers"][0], "again/layer.tar"
        files["manifest.json"] = json.dumps([entry])
        tar = layer(*(File(*item) for item in files.items()), Link("again/layer.tar", f"../{first}"))
        self.assertEqual(self.megabytes(self.write("image.tar", tar)), [32])

    def test_a_file_that_was_passed_over_is_fetched_in_a_second_pass(self):
        large = File("heap", "# padding\n" * 50000 + "-Xmx48m")
        for saved in (oci([layer(File("a"), large, File("z"))], READS_HEAP),
                      Saved().docker([layer(large)], READS_HEAP, compress=gzip.compress)):
            self.assertEqual(self.megabytes("-", stdin=saved.tar()), [48])

    def test_tags(self):
        saved = Saved()
        names = {"docker.io/library/app:1": 32, "registry:5000/app:2": 64, "2": 96}
        path = self.save(saved.index(*(tag(saved.manifest([layer(heap(size))], READS_HEAP), name)
                                       for name, size in names.items())))
        for name, size in (names | {"1": 32, "app:1": 32, "app:2": 64}).items():
            self.assertEqual(self.megabytes(f"{path}:{name}"), [size])
        self.assertEqual(self.megabytes("-:app:1", stdin=saved.tar()), [32])
        self.bad(path, "image.tar: it holds several images: choose one as PATH:TAG, of docker.io/")
        self.bad(f"{path}:pp:1", "it has no tag pp:1, only docker.io/library/app:1, ")

    def test_two_tags_of_one_image_need_no_choice(self):
        saved = Saved()
        image = saved.manifest(self.LAYERS, READS_HEAP)
        self.assertEqual(self.megabytes(self.save(saved.index(tag(image, "a"), tag(image, "b")))), [64])

    def test_platforms(self):
        saved = Saved()
        amd = platform(saved.manifest([layer(heap(32))], READS_HEAP), "linux/amd64")
        arm = platform(saved.manifest([layer(heap(64))], READS_HEAP, "arm64"), "linux/arm64/v8")
        attestation = platform(saved.blob(f"{OCI}.manifest.v1+json", b"never read"), "unknown/unknown")
        for top in ([saved.nested_index(amd, attestation, arm)], [amd, attestation, arm]):
            path = self.save(saved.index(*top))
            self.assertEqual(self.megabytes(path), [32, 64])
        for name in ("linux/arm64", "linux/arm64/v8", "aarch64"):
            self.assertEqual(self.megabytes(path, "--platform", name), [64])
        self.bad(path, "no image for linux/s390x, only for linux/amd64, linux/arm64/v8",
                 "--platform", "linux/s390x")
        reports = self.run_ok(*PLAN[:-2], "-f", "json", "--image", path).reports
        self.assertEqual([r["image"]["platform"] for r in reports], ["linux/amd64", "linux/arm64"])

        del saved.files[blob_path(arm)]
        self.bad(saved, f"the blob {blob_path(arm)} is missing")
        saved.files["manifest.json"] = "[]"
        report = self.report(*PLAN[:-2], "--image", self.save(saved))
        self.assertIn("The image lists linux/arm64/v8, but was saved without it.",
                      report["assumptions"])

    def test_a_script_sees_the_platforms_cpu(self):
        tools = layer(*(File(f"bin/{name}", b"\x7fELF", mode=0o755) for name in ("dash", "uname", "arch")))
        text = "case $(uname -m)/$(arch) in x86_64/x86_64) m=32;; aarch64/aarch64) m=64;; esac; java -Xmx${m}m"
        saved = Saved()
        saved.index(*(platform(saved.manifest([tools], {"Cmd": ["dash", "-c", text]}, cpu), f"linux/{cpu}")
                      for cpu in ("amd64", "arm64")))
        self.assertEqual(self.megabytes(self.save(saved)), [32, 64])

    def test_docker_save_may_have_a_platforms_manifest_without_its_blobs(self):
        for missing in ("config", "layers"):
            saved = Saved()
            amd = platform(saved.manifest([layer(heap(32))], READS_HEAP), "linux/amd64")
            arm = platform(saved.manifest([layer(heap(64))], READS_HEAP, "arm64"), "linux/arm64")
            manifest = json.loads(saved.files[blob_path(arm)])
            del saved.files[blob_path(manifest["config"] if missing == "config" else manifest["layers"][0])]
            self.bad(saved.index(saved.nested_index(arm, amd)), " is missing", "--platform", "linux/arm64")
            saved.files["manifest.json"] = "[]"
            report = self.report(*PLAN[:-2], "--image", self.save(saved))
            self.assertEqual(report["heap"]["size"], 32 * MIB)
            self.assertIn("The image lists linux/arm64, but was saved without it.", report["assumptions"])
            self.bad(saved, "no image for linux/arm64, only for linux/amd64", "--platform", "linux/arm64")

    def test_an_image_may_have_its_configurations_type_as_artifact_type(self):
        for kind in (f"{OCI}.config.v1+json", "application/vnd.docker.container.image.v1+json"):
            saved = Saved()
            amd = platform(saved.manifest([layer(heap(32))], READS_HEAP), "linux/amd64")
            arm = platform(saved.manifest([layer(heap(64))], READS_HEAP, "arm64"), "linux/arm64")
            sbom = saved.blob(f"{OCI}.manifest.v1+json", b"never read") | {"artifactType": "application/spdx+json"}
            arm["artifactType"] = kind
            self.assertEqual(self.megabytes(self.save(saved.index(arm, sbom))), [64])
            self.assertEqual(self.megabytes(self.save(saved.index(saved.nested_index(amd, arm, sbom)))), [32, 64])

    def test_a_layer_in_several_members_or_frames(self):
        """As eStargz and zstd:chunked have it; the latter ends with a skippable frame."""
        def in_parts(compress, end=b""):
            return lambda tar: b"".join(compress(tar[at:at + 700]) for at in range(0, len(tar), 700)) + end

        for suffix, compress in (("+gzip", in_parts(gzip.compress)),
                                 ("+zstd", in_parts(zstd, b"\x50\x2a\x4d\x18\x02\0\0\0{}"))):
            saved = oci([layer(File("a", "a" * 900), heap(64))], READS_HEAP, compress=compress, suffix=suffix)
            self.assertEqual(self.megabytes(self.save(saved)), [64])

    def test_without_a_temporary_directory_memory_serves_up_to_a_limit(self):
        nowhere, huge = {"TMPDIR": "/no/such/directory"}, tarfile.TarInfo("huge")
        huge.size = (1 << 30) + 1
        result = self.run_ok(*PLAN, "--image", "-", stdin=oci(self.LAYERS, READS_HEAP).tar(), env=nowhere)
        self.assertEqual(int(result.out), 64 * MIB)
        result = self.run_ok(*PLAN, "--image", "-", stdin=huge.tobuf() + bytes(1024), env=nowhere, status=2)
        self.assertIn("over the limit of 1G in memory, since /no/such/directory takes no temporary file", result.err)

    def test_a_bar_shows_while_layers_are_read(self):
        """It waits for a second, which the pipe takes."""
        tar, (screen, terminal) = oci(self.LAYERS, READS_HEAP).tar(), pty.openpty()
        self.addCleanup(os.close, screen)
        with subprocess.Popen([KLASSPLAN, *PLAN, "--image", "-"], stdin=subprocess.PIPE, stdout=subprocess.PIPE,
                              stderr=terminal, env=ENVIRONMENT) as run:
            run.stdin.write(tar.ljust(MIB, b"\0"))
            time.sleep(1.1)
            self.assertEqual(int(run.communicate()[0]), 64 * MIB)
        os.close(terminal)
        self.assertRegex(os.read(screen, 4096), rb"\[#* *\] +\d+% reading standard input.*\r\x1b\[K$")

    def test_the_name_of_an_image_is_no_file(self):
        self.bad("registry/app:1", "write the image to a file with docker save")

    def test_options_that_do_not_go_together(self):
        self.refused(*PLAN, "--platform", "linux/amd64", status=64, saying="--image, which is missing")
        self.refused(*PLAN, "--image", "a", "--root", ".", status=64, saying="give one of them")


class Layers(SmallImages):
    def read(self, path, *layers, user=""):
        """The heap that the file at `path` asks for, or why it cannot be read."""
        config = {"Cmd": ["java", f"-XX:VMOptionsFile={path}"], "User": user}
        report = self.report(*PLAN[:-2], "--image",
                             self.save(oci([layer(*entries) for entries in layers], config)))
        return messages(report) or report["heap"]["size"] // MIB

    def test_whiteouts_hide_only_the_layers_below(self):
        old, opaque = [heap(32, "a/b/heap")], File("a/.wh..wh..opq")
        for top in ([File("a/b/.wh.heap")], [File(".wh.a")], [opaque], [File("a/b/new"), opaque]):
            self.assertIn("No such file", self.read("/a/b/heap", old, top), top)
        for top in ([opaque, heap(64, "a/b/heap")], [heap(64, "a/b/heap"), opaque],
                    [File(".wh.a"), Folder("a"), heap(64, "a/b/heap")], [File("a/b/.wh.heap"), heap(64, "a/b/heap")]):
            self.assertEqual(self.read("/a/b/heap", old, top), 64, top)
        self.assertEqual(self.read("/a/b/heap", old, [Folder("a"), File("a/.wh.other")]), 32)
        # The entry of a directory replaces its whiteout, and overlayfs shows the lower files again.
        self.assertEqual(self.read("/a/b/heap", old, [File(".wh.a"), Folder("a")]), 32)
        self.assertIn("No such file", self.read("/a/b/heap", old, [File("a")], [Folder("a/b")]))

    def test_a_layer_is_unpacked_into_a_directory_of_its_own(self):
        below = [heap(32, "opt/app/heap"), Link("app", "opt/app")]
        for top in ([File("app/new")], [File("app/.wh.other")], [Folder("app")]):
            self.assertIn("hides a link of a lower layer", self.read("/app/heap", below, top), top)
        self.assertEqual(self.read("/opt/app/heap", below, [heap(64, "app/heap")]), 32)
        self.assertEqual(self.read("/opt/app/heap", below, [File("app/.wh.heap")]), 32)
        self.assertEqual(self.read("/app/heap", below, [heap(64, "app/heap")]), 64)
        self.assertEqual(self.read("/opt/app/heap", [*below, heap(64, "app/heap")]), 64)

    def test_a_layer_cannot_close_or_empty_the_root(self):
        for top in ([Folder("./", mode=0o700)], [Folder("/", mode=0)], [File(".wh..wh..opq")],
                    [File("./.wh..wh..opq")]):
            self.assertEqual(self.read("/heap", [heap(32)], top, user="77"), 32, top)

    def test_a_parent_without_an_entry_keeps_its_mode_as_in_containerd(self):
        result = self.read("/a/heap", [Folder("a", mode=0o700)], [heap(32, "a/heap")], user="77")
        self.assertIn("Permission denied", result)
        self.assertIn("Layer 2 has no entry for that directory, so containerd keeps its mode", result)

    def test_what_no_runtime_unpacks(self):
        for top, saying in (([HardLink("b", "a/heap")], "b: a hard link to a/heap, which is no file of the same layer"),
                            ([File("a/x"), HardLink("b", "link/x")], "b: a hard link to link/x"),
                            ([File("a/heap"), File("a/.wh.heap")], "a/.wh.heap: it removes what the same layer wrote"),
                            ([File(".wh.a"), Folder("a/b")], "a/b/: its path leads through a file or a whiteout"),
                            ([File("c"), File("c/d")], "c/d: its path leads through a file or a whiteout"),
                            ([File("c/d"), File(".wh.c")], ".wh.c: it removes what the same layer wrote")):
            saved = oci([layer(heap(32, "a/heap"), Link("link", "a")), layer(*top)], READS_HEAP)
            self.bad(saved, f"layer 2 ({saved.layers[1]['digest']}): {saying}")

    def test_links_stay_inside(self):
        secret = self.write("secret", "-Xmx96m")
        self.assertIn("No such file", self.read("/heap", [Link("heap", str(secret))]))
        self.assertEqual(self.read("/a/up", [heap(32), Link("a/up", "../../../heap")]), 32)
        self.assertEqual(self.read("/lib/../heap", [heap(32, "usr/heap"), Folder("usr/lib"),
                                                    Link("lib", "/usr/lib")]), 32)
        self.assertIn("Too many levels", self.read("/a", [Link("a", "b"), Link("b", "/a")]))

    def test_a_hard_link_keeps_its_bytes(self):
        self.assertEqual(self.read("/b", [heap(32, "a"), HardLink("b", "./a")], [heap(64, "a")]), 32)

    def test_nothing_is_written_under_a_name_from_the_image(self):
        outside = self.folder / "outside"
        entries = [heap(32, f"../../..{outside}"), Link("out", str(self.folder)), heap(64, "out/too")]
        self.assertEqual(self.read(str(outside), entries), 32)
        self.assertEqual(os.listdir(self.folder), ["image.tar"])

    def test_names_beyond_ascii(self):
        self.assertEqual(self.read("/größe", [heap(32, "größe"), heap(64, "grosse")]), 32)

    def test_permissions_are_those_of_the_user(self):
        accounts = [File("etc/passwd", "root:x:0:0::/:\nbad line\napp:x:1000:1000::/:\n"),
                    File("etc/group", "app:x:1000:\ncds:x:2000:web,app\n")]
        for user, attributes, may in (
            ("", {"mode": 0, "uid": 5}, True), ("app", {"mode": 0o600}, False),
            ("app", {"mode": 0o400, "uid": 1000}, True), ("app", {"mode": 0o044, "uid": 1000}, False),
            ("1000", {"mode": 0o040, "gid": 2000}, True), ("app:app", {"mode": 0o040, "gid": 2000}, False),
            ("77:cds", {"mode": 0o040, "gid": 2000}, True), ("77", {"mode": 0o040}, True),
        ):
            with self.subTest(user=user, **attributes):
                result = self.read("/heap", [*accounts, heap(32, **attributes)], user=user)
                self.assertEqual(result == 32, may, result)
        closed = [Folder("a", mode=0o744), heap(32, "a/heap")]
        self.assertIn("Permission denied", self.read("/a/heap", closed, user="77"))
        self.bad(oci([layer(*accounts)], {"User": "web"}), "its user, web, is not in its /etc/passwd")


class BadInput(SmallImages):
    def test_a_layer_that_is_cut_corrupt_or_missing(self):
        saved = oci([layer(heap(32)), layer(heap(64), File("z", os.urandom(3000)))], READS_HEAP)
        name = blob_path(saved.layers[1])
        whole = saved.files[name]
        saved.files[name] = whole[:-9]
        self.bad(saved, f"layer 2: {name} is cut short: it has {len(whole) - 9} bytes")
        for at in (20, len(whole) // 2, len(whole) - 6):
            saved.files[name] = whole[:at] + bytes([whole[at] ^ 1]) + whole[at + 1:]
            self.bad(saved, f"layer 2 ({saved.layers[1]['digest']}): ")
        del saved.files[name]
        self.bad(saved, f"layer 2: the blob {name} is missing")

    def test_the_lowest_bad_layer_is_named(self):
        layers = [layer(heap(32)), b"no tar" * 200, layer(File("z", os.urandom(90000)))[:80000]]
        self.bad(oci(layers, READS_HEAP), ": layer 2 (sha256:")

    def test_a_layer_that_fails_its_crc_before_it_got_its_digest(self):
        saved = oci([layer(heap(32))], READS_HEAP, compress=lambda tar: gzip.compress(tar)[:-8] + bytes(8))
        self.bad(saved, "the gzip data is damaged, or fails its CRC")

    def test_a_configuration_that_is_not_json_is_not_quoted(self):
        saved = Saved().docker([layer()], {})
        saved.files["config.json"] = '{"config": {"Env": ["A=b" "PW=hunter2"]}}'
        self.bad(saved, "config.json: line 1: not JSON: ']' expected...\n")

    def test_a_layer_that_was_cut_before_it_got_its_digest(self):
        tar = layer(heap(32), File("z", bytes(3000)))
        self.bad(oci([tar[:2000]], READS_HEAP), "it is cut short or damaged, at entry")
        self.bad(oci([b"no tar" * 200], READS_HEAP), "not a tar file")

    def test_a_layer_may_end_with_its_last_file_as_umoci_writes_it(self):
        tar = layer(heap(32)).rstrip(b"\0")
        self.assertEqual(self.megabytes(self.save(oci([tar], READS_HEAP))), [32])
        self.bad(oci([tar[:-1]], READS_HEAP), "it is cut short, within its last entry")

    def test_docker_save_with_a_changed_layer(self):
        saved = Saved().docker([layer(heap(32))], READS_HEAP)
        self.bad(self.write("a.tar", saved.tar().replace(b"-Xmx32m", b"-Xmx33m")), "it is corrupt")

    def test_a_saved_image_cut_at_any_length(self):
        tar = oci([layer(heap(32))], READS_HEAP).tar()
        for length in range(0, len(tar.rstrip(b"\0")), 211):
            self.bad(self.write("cut.tar", tar[:length]), "cut.tar: ")

    def test_what_is_not_understood_is_named(self):
        self.bad(oci([layer()], {}, suffix="+gzip+encrypted"), "media type 'application/vnd.oci.image"
                 ".layer.v1.tar+gzip+encrypted'")
        self.bad(Saved().index({"mediaType": "text/plain"}), "unknown media type 'text/plain'")
        self.bad(Saved().index({"mediaType": f"{OCI}.index.v1+json", "digest": "sha256:../../x"}),
                 "is not a SHA-256 or SHA-512 digest")
        self.bad(Saved().index(), "it holds no image")
        self.bad(self.write("a.tar", layer(File("index.json", "{\n]"))), "index.json: line 2: not JSON")
        self.bad(self.write("a.tar", layer(heap(32))), "for an unpacked image, use --root")
        self.bad(oci([layer()], {"Cmd": "java"}), "its configuration: Cmd is not a list")
        self.bad(oci([layer(HardLink("a", "b"))], {}), "a: a hard link to b, which is no file of the same layer")
        self.bad(oci([layer(Link("a", "a"), File("a/b"))], {}), "a/b: its path leads through a loop")
        self.bad("nowhere.tar:1", "nowhere.tar:1: No such file")


def copy_of(source, path, **attributes):
    return File(path, source.read_bytes(), **{"mtime": int(source.stat().st_mtime)} | attributes)


def installed_library():
    return Path(shutil.which("java")).resolve().parents[1] / "lib/server/libjvm.so"


def jar(name, **attributes):
    return copy_of(dumped() / name, str(dumped() / name), **attributes)


def archive(**attributes):
    return copy_of(dumped() / "app.jsa", "app/app.jsa", **attributes)


def command():
    return ["java", "-XX:SharedArchiveFile=/app/app.jsa", "-cp",
            f"{dumped()}/a.jar:{dumped()}/b.jar", "Main"]


@functools.cache
def base_layout():
    """Two layers: the installed libjvm.so with links to its launcher, and an application."""
    layers = [layer(copy_of(installed_library(), "opt/jdk/lib/server/libjvm.so"),
                    File("opt/jdk/bin/java", "\x7fELF", mode=0o755), Link("bin", "usr/bin"),
                    Link("usr/bin/java", "/opt/jdk/bin/java"), File("bin/sh", mode=0o755)),
              layer(jar("a.jar"), jar("b.jar"), archive())]
    saved = oci(layers, {}, compress=bytes, suffix="")
    return saved.write(scratch_folder()), saved.layers


class WithJvm(CommandTest):
    def image(self, *layers, architecture=None, **config):
        folder, below = base_layout()
        saved = Saved()
        manifest = saved.manifest([layer(*entries) for entries in layers],
                                  {"Entrypoint": command()} | config,
                                  architecture or platform_module.machine(), below=below)
        return saved.index(manifest).write(folder)

    def check(self, image, *words, status=0):
        return self.report("check", "--image", image, *words, status=status)

    def blamed(self, report):
        layer, *_ = (f["layer"] for f in report["findings"] if "layer" in f)
        return layer["number"], layer["step"], layer["change"], layer["path"]


class Launch(WithJvm):
    def test_the_image_alone_says_it_all(self):
        report = self.report("check", "--image", self.image(User="1000"),
                             env={"JAVA_TOOL_OPTIONS": "-Xmx40g", "PATH": "", "JAVA_HOME": "/no"})
        self.assertLessEqual({"jvm-build", "class-path", "file-access"}, set(results(report, "pass")))
        self.assertIn("The JDK is /opt/jdk (--jdk).", report["assumptions"])

    def test_a_flight_recording_needs_a_folder_for_its_repository(self):
        image = self.image([Folder("tmp", mode=0o755), Folder("data", mode=0o777)], User="1000")
        for more, fails in ("", True), ("-Djava.io.tmpdir=/data", False), \
                ("-XX:FlightRecorderOptions:repository=/data/a/b", False):
            report = self.check(image, "--allow", "option-not-judged", "--setenv",  # This JDK has no lib/modules.
                                f"JAVA_TOOL_OPTIONS=-XX:StartFlightRecording {more}", status=int(fails))
            self.assertEqual("in /tmp/: Permission denied" in messages(report), fails)

    def test_a_script_ends_where_a_tool_must_fail(self):
        files = [File(f"bin/{name}", b"\x7fELF", mode=0o755)
                 for name in ("dash", "mkdir", "cp", "mv", "rm", "chown", "wget", "setup")]
        image = self.image([*files, Folder("data", mode=0o777)], User="1000", Entrypoint=["/bin/dash", "-ec"],
                           Volumes={"/store": {}})
        java = " ".join(command())
        for text, saying in (
            ("mkdir -p /data/a /logs/b", "`/logs/b` is a folder that mkdir cannot make"),
            ("mkdir /data/a/b", "cannot make"), ("cp /config/a /data", "`/config/a` does not exist"),
            ("mkdir -p /data/a/b /bin; mkdir /data/a/c", ""), ("mkdir /data/a /data/a/b", ""),
            ("cp /etc/resolv.conf /data", ""),
            ("chown -R app /data /logs", "`/logs` does not exist"), ("chown -R app /data /store", ""),
            ("(cd /store)", ""), (": >/store/a", "Permission denied"),
            ("mv /config/a /data", "does not exist"), ("rm /data/a", "does not exist"),
            ("rm -f /data/a; rm /data/b -f", ""), ("(cd /data; wget http://host/a; mv a b)", ""),
            ("KUBERNETES_SERVICE_HOST=a; cp /var/run/secrets/kubernetes.io/serviceaccount/ca.crt /data", ""),
            ("mkdir /logs || true", ""), ("setup; cp /data/a /data/b", ""), ("echo >/data/a; cp /data/a /data/b", ""),
        ):
            with self.subTest(text):
                report = self.check(image, "--", f"{text}; exec {java}", status=1 if saying else 0)
                self.assertIn(saying, messages(report))
                self.assertEqual("script that is to start java fails" in report["verdict"], bool(saying))
        (finding,) = self.check(image, "--", f"{java} &", status=3)["findings"]
        self.assertEqual(finding["fix"], "use exec, or wait for java")

    def test_words_after_the_dashes_replace_cmd(self):
        image = self.image(Entrypoint=command()[:2], Cmd=["-Xmx40g", *command()[2:]])
        self.assertIn("compressed-oops", results(self.check(image, status=1), "fail"))
        self.check(image, "--", *command()[2:])

    def test_variables_and_the_working_directory(self):
        words = ["/bin/sh", "-c", f"exec java $OPTS {' '.join(command()[2:])}"]
        settings = {"Entrypoint": words, "Env": ["OPTS=-XX:SharedArchiveFile=app.jsa"]}
        self.check(self.image(**settings, WorkingDir="/app"))
        self.assertIn("/app.jsa: No such file", messages(self.check(self.image(**settings), status=1)))
        self.check(self.image(**settings), "--workdir", "/app")
        self.check(self.image(Env=["JAVA_TOOL_OPTIONS=-Xmx40g"]), status=1)

    def test_a_script_is_not_run_and_does_not_pass(self):
        for entrypoint in ("/start.sh", "/cnb/process/web"):
            script = File(entrypoint, f"#!/bin/sh\ntouch {self.folder}/ran || true\n", mode=0o755)
            image = self.image([script], Entrypoint=[entrypoint])
            report = self.check(image, status=3)
            self.assertIn(entrypoint, messages(report))
            self.assertIn("after --", messages(report))
            self.assertIn("class-path", results(self.check(image, "--", *command()), "pass"))
        self.assertEqual(os.listdir(self.folder), [])

    def test_an_image_without_a_command_does_not_pass(self):
        self.assertIn("no ENTRYPOINT or CMD", messages(self.check(self.image(Entrypoint=[]), status=1)))

    def test_java_is_never_this_hosts(self):
        report = self.check(self.image(Env=["PATH=/sbin"]), status=1)
        self.assertIn("java is not on the image's PATH, /sbin", messages(report))
        self.assertEqual(finding_ids(report), ["command-not-found"])
        self.assertIn("The JDK is /opt/jdk (--jdk).", report["assumptions"])
        report = self.check(self.image([File("opt/jdk/bin/.wh.java")], Entrypoint=["/bin/java"]),
                            status=1)
        self.assertEqual(self.blamed(report), (3, "RUN", "removed", "/opt/jdk/bin/java"))

    def test_a_program_that_the_runtime_would_not_find(self):
        line = " ".join(command())
        for image in (self.image(Entrypoint=[line]),
                      self.image([File("usr/bin/.wh.sh")], Entrypoint=["/bin/sh", "-c", line])):
            self.assertIn("command-not-found", finding_ids(self.check(image, status=1)))

    def test_home_is_that_of_the_user(self):
        line = f"java -XX:SharedArchiveFile=$HOME/app.jsa {' '.join(command()[2:])}"
        self.check(self.image([File("etc/passwd", "app:x:1000:1000::/app:/bin/sh")], User="app",
                              Entrypoint=["sh", "-c", line]))

    def test_a_jdk_for_another_cpu_than_the_images(self):
        report = self.check(self.image(architecture="s390x"), status=1)
        self.assertIn("The image is for linux/s390x, but its JDK is for", messages(report))

    def test_a_file_of_options_that_the_image_lacks_is_a_finding(self):
        image = self.image([File("args")], [File(".wh.args")], Entrypoint=["java", "@args", *command()[1:]])
        self.assertEqual(self.blamed(self.check(image, status=1)), (4, "RUN", "removed", "/args"))

    def test_a_musl_jdk_is_marked_as_not_measured(self):
        library = installed_library().read_bytes()
        at = library.index(b" JRE (")
        end = library.index(b"\0", at)
        musl = library[:at] + b"-musl" + library[at:end - 5] + library[end:]
        report = self.report("plan", "--image", self.image([File("opt/jdk/lib/server/libjvm.so", musl)]))
        self.assertEqual(report["target"]["evidence"], "source")
        self.assertIn("musl", " ".join(report["assumptions"]))

    def test_a_glibc_jdk_does_not_start_on_alpine(self):
        musl = File("lib/ld-musl-x86_64.so.1")
        self.assertIn("its JDK needs glibc", messages(self.check(self.image([musl]), status=1)))
        self.check(self.image([musl, File("usr/glibc-compat/lib/libc.so.6")]))

    def test_every_command_takes_an_image(self):
        image = ("--image", self.image())
        self.assertEqual(self.report("plan", *image)["cds"]["base"], "/app/app.jsa")
        for words in (("inspect", *image), ("inspect", *image, "/app/app.jsa")):
            self.assertEqual(self.report(*words)["class_path"][1]["path"], f"{dumped()}/a.jar")
        for words in (("encode", *image, "A"), ("encode", *image, "--archive", "/app/app.jsa", "A"),
                      ("compare", *image, "--memory", "1g,4g"), ("remap", *image), ("size", *image)):
            self.run_ok(*words)


class Blame(WithJvm):
    def test_the_layer_that_touched_a_jar(self):
        image = self.image([jar("b.jar", mtime=5)], [File(f"{dumped()}/other")])
        report = self.check(image, status=1)
        self.assertEqual(self.blamed(report), (3, "RUN", "changed", f"{dumped()}/b.jar"))
        self.assertIn("b.jar was last changed in layer 3 (RUN).", messages(report))
        report = self.check(image, "--show-values", status=1)
        self.assertEqual(self.blamed(report)[1], "RUN step 3")
        self.assertIn("b.jar was last changed in layer 3 (RUN step 3).", messages(report))

    def test_a_step_shows_only_its_instruction(self):
        for step, shown in (("RUN |1 TOKEN=hunter2 /bin/sh -c make # buildkit", "RUN"),
                            ("/bin/sh -c make hunter2", "RUN"),
                            ("|1 TOKEN=hunter2 /bin/sh -c make", "RUN"), ("COPY hunter2 /app # buildkit", "COPY"),
                            ("/bin/sh -c #(nop)  ADD https://me:hunter2@host/a in /", "ADD"), ("RUNhunter2 x", "...")):
            with self.subTest(step), mock.patch("tests.images.STEP", step):
                report = self.check(self.image([jar("b.jar", mtime=5)]), status=1)
                self.assertEqual(self.blamed(report)[1], shown)
                self.assertIn("in layer 3." if shown == "..." else f"in layer 3 ({shown}).", messages(report))
                self.assertNotIn("hunter2", json.dumps(report))

    def test_the_layer_that_removed_the_archive(self):
        report = self.check(self.image([File("x")], [File(".wh.app")], [Folder("app")]), status=1)
        self.assertEqual(self.blamed(report), (4, "RUN", "removed", "/app/app.jsa"))

    def test_a_user_that_the_command_changes_to(self):
        files = [archive(mode=0o600), File("bin/gosu", "\x7fELF", mode=0o755)]
        self.check(self.image(files, Entrypoint=["/bin/gosu", "0", *command()]))
        report = self.check(self.image(files, Entrypoint=["/bin/gosu", "1000", *command()]), status=1)
        self.assertIn("user 1000", messages(report))

    def test_a_file_that_anybody_reads_stays_readable_for_a_script(self):
        programs = [File(f"bin/{name}", "\x7fELF", mode=0o755) for name in ("gosu", "chown", "chmod")]
        start = f"exec gosu 1000 sh -c '[ -r /setenv.sh ] && set -- -Xmx40g; java $1 {' '.join(command()[1:])}'"
        for mode, before, status in ((0o644, "true", 1), (0o644, "chown 1000 /setenv.sh; chmod +x /setenv.sh", 1),
                                     (0o640, "chown 1000 /setenv.sh", 3), (0o644, "chmod o-r /setenv.sh", 3),
                                     (0o644, "chmod u+x,o= /setenv.sh", 3)):
            with self.subTest(before):
                files = [File("setenv.sh", mode=mode), *programs]
                report = self.check(self.image(files, Entrypoint=["sh", "-c", f"{before}; {start}"]), status=status)
                self.assertIn("compressed oops" if status == 1 else "may change", messages(report))

    def test_what_the_user_cannot_read(self):
        for entry, path in ((archive(mode=0o600), "/app/app.jsa"), (Folder("app", mode=0o700), "/app"),
                            (jar("a.jar", mode=0o640, gid=9), f"{dumped()}/a.jar"),
                            (Folder(str(dumped()), mode=0o750, gid=9), str(dumped())),
                            (Folder("opt/jdk/lib/server", mode=0o700), "/opt/jdk/lib/server")):
            with self.subTest(path):
                self.check(self.image([entry]))
                report = self.check(self.image([entry], User="1000"), status=1)
                self.assertEqual(self.blamed(report), (3, "RUN", "changed", path))
                self.assertIn(f"mode {entry.mode:04o}", messages(report))
                self.assertIn("user 1000", messages(report))
