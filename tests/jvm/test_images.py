"""check --image against the real JVM, run in the unpacked image as the image's user."""

import json
import os
import shutil
import unittest
from dataclasses import dataclass, field
from pathlib import Path

from tests.images import File, Folder, HardLink, Link, layer
from tests.jvm.images import (JAR_TIME, base_image, buildah, once, real_run, tagged, tool,
                              workshop)
from tests.support import CommandTest, finding_ids

PATH = ["-cp", "/app/app.jar:/app/lib/dep.jar", "Main"]
DYNAMIC, STATIC = "-XX:SharedArchiveFile=/app/app.jsa", "-XX:SharedArchiveFile=/app/static.jsa"
AOT, LATEST = "-XX:AOTCache=/app/app.aot", "x86_64-25"
DEFAULT_ARCHIVE, JVM = "opt/jdk/lib/server/classes.jsa", "opt/jdk/lib/server/libjvm.so"


def java(*flags):
    return ["java", *flags, *PATH]


def again(path, to=None, jdk=None, **attributes):
    """A file of the base image, written once more."""
    def entry(label):
        source = Path(base_image(jdk or label), path)
        status = source.stat()
        kept = {"mode": status.st_mode & 0o777, "mtime": int(status.st_mtime)}
        return File(to or path, source.read_bytes(), **kept | attributes)
    return entry


def gone(path):
    return File(str(Path(path).with_name(f".wh.{Path(path).name}")))


@dataclass
class Case:
    name: str
    layers: list = field(default_factory=list)  # On top of the base image's three.
    entrypoint: list = field(default_factory=lambda: java(DYNAMIC))
    cmd: list = field(default_factory=list)
    config: dict = field(default_factory=dict)  # For umoci config.
    jdk: str = "x86_64-21"
    blamed: int | None = None  # The layer that a finding must name.
    pod: dict | None = None  # A container, and then in `process` what Kubernetes makes of it.
    process: dict = field(default_factory=dict)


APP = {"user": "app"}
PRIVATE = [again("app/app.jsa", mode=0o600)]
TOUCHED = [again("app/lib/dep.jar", mtime=JAR_TIME + 1)]
OF_GROUP = [again("app/app.jsa", mode=0o640, gid=2000)]
CASES = [
    Case("dynamic"),
    Case("static", entrypoint=java(STATIC)),
    Case("aot", entrypoint=java(AOT), jdk=LATEST),
    Case("dynamic-17", jdk="x86_64-17"),
    Case("dynamic-25", jdk=LATEST),
    Case("cmd-alone", entrypoint=[], cmd=java(DYNAMIC)),
    Case("entrypoint-and-cmd", entrypoint=["java", DYNAMIC], cmd=PATH),
    Case("shell-form", entrypoint=["/bin/sh", "-c", f"exec java $OPTS {' '.join(PATH)}"],
         config={"env": f"OPTS=-Xmx64m {DYNAMIC}"}),
    Case("shell-form-bad-flag", entrypoint=["/bin/sh", "-c", f"java $OPTS {' '.join(PATH)}"],
         config={"env": f"OPTS=-XX:-UseCompressedOops {DYNAMIC}"}),
    Case("tool-options", entrypoint=java(), config={"env": f"JAVA_TOOL_OPTIONS={DYNAMIC}"}),
    Case("tool-options-heap", config={"env": "JAVA_TOOL_OPTIONS=-Xmx40g"}),
    Case("launcher-options-gc", config={"env": "JDK_JAVA_OPTIONS=-XX:+UseZGC"}),
    Case("classpath-variable", entrypoint=["java", DYNAMIC, "Main"],
         config={"env": f"CLASSPATH={PATH[1]}"}),
    Case("argfile", [[File("app/args", f"{DYNAMIC}\n")]], java("@/app/args")),
    Case("large-argfile", [[File("app/args", "# padding\n" * 9000 + DYNAMIC)]], java("@/app/args")),
    Case("argfile-gone", [[File("app/args", DYNAMIC)], [gone("app/args")]],
         java("-XX:VMOptionsFile=/app/args"), blamed=5),
    Case("workdir", entrypoint=["java", "-XX:SharedArchiveFile=relative.jsa", "-cp",
                                "app.jar:lib/dep.jar", "Main"], config={"workingdir": "/app"}),
    Case("no-workdir", entrypoint=["java", "-XX:SharedArchiveFile=relative.jsa", "-cp",
                                   *PATH[1:]]),
    Case("other-order", entrypoint=["java", DYNAMIC, "-cp", "/app/lib/dep.jar:/app/app.jar", "Main"]),
    Case("wildcard", entrypoint=["java", DYNAMIC, "-cp", "/app/app.jar:/app/lib/*", "Main"]),

    Case("touched", [TOUCHED], blamed=4),
    Case("touched-17", [TOUCHED], jdk="x86_64-17", blamed=4),
    Case("touched-25", [TOUCHED], jdk=LATEST, blamed=4),
    Case("touched-aot", [TOUCHED], java(AOT), jdk=LATEST, blamed=4),
    Case("touched-and-restored", [TOUCHED, [again("app/lib/dep.jar")]]),
    Case("fraction-of-a-second", [[again("app/app.jar", mtime=JAR_TIME + 0.75)]]),
    Case("time-zero", [[again("app/app.jar", mtime=0)], [File("app/notes")]], blamed=4),
    Case("jar-replaced", [[again("app/app.jar", to="app/lib/dep.jar")]], blamed=4),
    Case("jar-whiteout", [[gone("app/lib/dep.jar")]], blamed=4),
    Case("folder-whiteout", [[gone("app/lib")], [Folder("app/lib")]], blamed=4),
    Case("whiteout-and-back", [[gone("app/lib")], [again("app/lib/dep.jar")]]),
    Case("opaque", [[File("app/lib/.wh..wh..opq")]], blamed=4),
    Case("opaque-refilled", [[File("app/lib/.wh..wh..opq"), again("app/lib/dep.jar")]]),
    Case("opaque-comes-last", [[again("app/lib/dep.jar"), File("app/lib/.wh..wh..opq")]]),
    Case("folder-becomes-file", [[File("app/lib")]], blamed=4),
    Case("archive-whiteout", [[gone("app/app.jsa")]], blamed=4),
    Case("archive-emptied", [[File("app/app.jsa")]], blamed=4),
    Case("default-archive-gone", [[gone(DEFAULT_ARCHIVE)]], blamed=4),
    Case("default-archive-not-needed", [[gone(DEFAULT_ARCHIVE)]], java(STATIC)),
    Case("other-jdk", [[again("app/static.jsa", jdk="x86_64-17")]], java(STATIC), blamed=4),
    Case("other-jdk-on-path", [[File("opt/jdk/.wh..wh..opq"), "x86_64-17"]], java(STATIC), blamed=4),

    Case("archive-link", [[again("app/app.jsa", to="data/a.jsa"), Link("app/app.jsa", "/data/a.jsa")]]),
    Case("archive-link-dangling", [[Link("app/app.jsa", "/data/a.jsa")]], blamed=4),
    Case("archive-link-loop", [[Link("app/app.jsa", "b.jsa"), Link("app/b.jsa", "app.jsa")]],
         blamed=4),
    Case("jar-link", [[again("app/lib/dep.jar", to="m2/dep.jar"),
                       Link("app/lib/dep.jar", "../../../m2/dep.jar")]]),
    Case("hard-link", [[again("app/lib/dep.jar", to="a.jar"), HardLink("app/lib/dep.jar", "a.jar")],
                       [gone("a.jar")]]),
    Case("written-through-link", [[Folder("app/lib"), Link("here", "/app/lib"),
                                   again("app/lib/dep.jar", to="here/dep.jar", mtime=5)]], blamed=4),
    Case("java-by-alternatives", [[Link("usr/bin/java", "/etc/alternatives/java"),
                                   Link("etc/alternatives/java", "/opt/jdk/bin/java")]],
         config={"env": "PATH=/bin"}),
    Case("java-not-on-path", config={"env": "PATH=/usr/bin"}),
    Case("java-not-executable", [[again("opt/jdk/bin/java", mode=0o744)]],
         ["/opt/jdk/bin/java", DYNAMIC, *PATH], config=APP, blamed=4),

    Case("user", config=APP),
    Case("private-as-root", [PRIVATE]),
    Case("private", [PRIVATE], config=APP, blamed=4),
    Case("private-by-number", [PRIVATE], config={"user": "4321:4321"}, blamed=4),
    Case("private-and-own", [[again("app/app.jsa", mode=0o600, uid=1000)]], config=APP),
    Case("owner-shut-out", [[again("app/app.jsa", mode=0o044, uid=1000)]], config=APP, blamed=4),
    Case("in-group", [OF_GROUP], config=APP),
    Case("not-in-group", [OF_GROUP], config={"user": "other"}, blamed=4),
    Case("group-named", [OF_GROUP], config={"user": "other:cds"}),
    Case("unlisted-user-has-group-0", [[again("app/app.jsa", mode=0o640)]], config={"user": "4321"}),
    Case("private-jar-launched", [[again("app/app.jar", mode=0o600)]],
         ["java", DYNAMIC, "-jar", "/app/app.jar"], config=APP, blamed=4),
    Case("private-jar", [[again("app/app.jar", mode=0o600)]], config=APP, blamed=4),
    Case("private-jar-17", [[again("app/app.jar", mode=0o600)]], config=APP, jdk="x86_64-17",
         blamed=4),
    Case("private-jar-25", [[again("app/app.jar", mode=0o600)]], config=APP, jdk=LATEST, blamed=4),
    Case("closed-folder", [[Folder("app/lib", mode=0o700)]], config=APP, blamed=4),
    Case("folder-not-listable", [[Folder("app/lib", mode=0o711)]], config=APP),
    Case("wildcard-not-listable", [[Folder("app/lib", mode=0o711)]],
         ["java", DYNAMIC, "-cp", "/app/app.jar:/app/lib/*", "Main"], config=APP, blamed=4),
    Case("private-default-archive", [[again(DEFAULT_ARCHIVE, mode=0o400)]], config=APP, blamed=4),
    Case("private-jvm", [[again(JVM, mode=0o700)]], config=APP, blamed=4),
    Case("private-modules", [[again("opt/jdk/lib/modules", mode=0o600)]], config=APP, blamed=4),

    Case("pod-plain", pod={}),
    Case("pod-user", [PRIVATE], pod={"securityContext": {"runAsUser": 1000}},
         process={"user": {"uid": 1000, "gid": 1000, "additionalGids": [2000]}}, blamed=4),
    Case("pod-root", [PRIVATE], config=APP, pod={"securityContext": {"runAsUser": 0}},
         process={"user": {"uid": 0, "gid": 0}}),
    Case("pod-agent", entrypoint=java(AOT), jdk=LATEST,
         pod={"env": [{"name": "JAVA_TOOL_OPTIONS", "value": "-javaagent:/otel.jar"}]},
         process={"env": ["JAVA_TOOL_OPTIONS=-javaagent:/otel.jar"]}),
    Case("pod-args", entrypoint=["java"], cmd=["-version"],
         pod={"env": [{"name": "A", "value": "/app"}],
              "args": ["-XX:SharedArchiveFile=$(A)/app.jsa", *PATH]},
         process={"args": java(DYNAMIC)}),
    Case("pod-command", cmd=["ignored"], pod={"command": java("-Xmx40g", DYNAMIC)},
         process={"args": java("-Xmx40g", DYNAMIC)}),

    Case("aarch64", entrypoint=["/opt/jdk/bin/java", STATIC, *PATH], jdk="aarch64-25"),
    Case("aarch64-touched", [TOUCHED], ["/opt/jdk/bin/java", STATIC, *PATH], jdk="aarch64-25",
         blamed=4),
    Case("aarch64-archive-of-x86", [[again("app/static.jsa", jdk="x86_64-21")]],
         ["/opt/jdk/bin/java", STATIC, *PATH], jdk="aarch64-25", blamed=4),
]

# The JVM maps these archives, as `usable` says, and the gate stops all the same. It does not open a
# jar while it needs only archived classes; and JDK 25 overlooks a changed jar of an AOT cache.
STRICTER = {"private-jar": "file-unreadable", "private-jar-17": "file-unreadable",
            "private-jar-25": "file-unreadable", "touched-aot": "jar-time-differs"}

# Each is a Dockerfile's steps after FROM, options of buildah, and the layer to blame.
BUILDS = {
    "built": ("USER app", [], None),
    "built-touch": ("RUN touch /app/app.jar\nRUN touch /app/notes", ["--layers"], 4),
    "built-chmod": ("RUN chmod 600 /app/app.jsa\nUSER 1000", ["--format", "docker"], 4),
    "built-rm": ("RUN rm -r /app/lib", [], 4),
    "built-timestamp": ("", ["--squash", "--timestamp", "0"], 1),
    "built-copy": ("FROM scratch\nCOPY --from=0 / /\nENV PATH=/opt/jdk/bin", [], None),
}

# What skopeo is told to write.
FORMS = {
    "oci-archive": ["oci-archive:{}"],
    "docker-archive": ["docker-archive:{}:app:1"],
    "zstd": ["--dest-compress-format", "zstd", "--dest-compress", "oci:{}:1"],
}


def entries_of(item, label):
    """An item is an entry, a function that makes one, or the label of a JDK to put in /opt/jdk."""
    if isinstance(item, str):
        root = Path(base_image(item))
        return [again(str(path.relative_to(root)))(item)
                for path in sorted((root / "opt/jdk").rglob("*")) if path.is_file()]
    return [item(label) if callable(item) else item]


@once
def made_with_umoci(name, case):
    base_image(case.jdk)
    tool("umoci", "tag", "--image", tagged(case.jdk), name)
    for number, items in enumerate(case.layers, 4):
        path = workshop() / "layer.tar"
        path.write_bytes(layer(*(entry for item in items for entry in entries_of(item, case.jdk))))
        tool("umoci", "raw", "add-layer", "--image", tagged(name), "--history.created_by",
             "RUN", path)
    settings = [*(("entrypoint", word) for word in case.entrypoint),
                *(("cmd", word) for word in case.cmd), *case.config.items()]
    tool("umoci", "config", "--image", tagged(name),
         *(f"--config.{key}={value}" for key, value in settings))
    return tagged(name)


@once
def made_with_buildah(name, steps, options):
    base_image("x86_64-21")
    context = workshop() / "context"
    context.mkdir(exist_ok=True)
    (context / "Dockerfile").write_text(
        f"FROM {buildah('pull', '-q', 'oci:' + tagged('x86_64-21'))}\n{steps}\n"
        f"ENTRYPOINT {json.dumps(java(DYNAMIC))}\n")
    buildah("build", "--pull-never", "--isolation", "chroot", *options, "-t", name, context)
    buildah("push", name, f"oci:{tagged(name)}")
    buildah("push", name, f"docker-archive:{workshop() / name}.tar")
    buildah("rmi", "--all", "--force")
    return tagged(name)


@once
def made_with_skopeo(name, image, words):
    plain, path = workshop() / "plain.tar", workshop() / name
    # skopeo leaves a layer that is compressed already as it is.
    tool("skopeo", "copy", f"oci:{image}", f"docker-archive:{plain}")
    tool("skopeo", "copy", *words[:-1], f"docker-archive:{plain}", words[-1].format(path))
    plain.unlink()
    return str(path)


@once
def made_for_platforms(name, images):
    buildah("manifest", "create", name)
    for image in images:
        buildah("manifest", "add", name, f"oci:{image}")
    buildah("manifest", "push", "--all", name, f"oci-archive:{workshop() / name}")
    return str(workshop() / name)


def case_named(name):
    return next(case for case in CASES if case.name == name)


class Images(CommandTest):
    @classmethod
    def setUpClass(cls):
        if os.geteuid() or not all(map(shutil.which, ("umoci", "skopeo", "buildah"))):
            raise unittest.SkipTest("needs root, umoci, skopeo and buildah")

    def agree(self, image, real, blamed=None, options=(), stdin=b""):
        loads, said = real
        result = self.run_ok("check", "-f", "json", "--image", image, *options, stdin=stdin,
                             status=0 if loads else 1)
        layers = [(finding.get("layer") or {}).get("number")
                  for finding in result.reports[0]["findings"]]
        if blamed:
            self.assertIn(blamed, layers, f"{said}\n{result.out[:3000]}")

    def real(self, case):
        image = made_with_umoci(case.name, case)
        return image, real_run(case.name, image, case.process, case.jdk.split("-")[0])

    def test_images_made_with_umoci(self):
        for case in CASES:
            with self.subTest(case.name):
                pod = {"kind": "Pod", "spec": {"containers": [{"name": "app"} | (case.pod or {})]}}
                options = ("--pod", self.write("pod.json", json.dumps(pod)))
                image, real = self.real(case)
                if case.name in STRICTER:
                    report = self.report("check", "--image", image, status=3 if case.name == "touched-aot" else 1)
                    self.assertEqual((report["usable"], finding_ids(report)[0]),
                                     (real[0], STRICTER[case.name]))
                else:
                    self.agree(image, real, case.blamed, options if case.pod is not None else ())

    def test_images_made_with_buildah(self):
        for name, (steps, options, blamed) in BUILDS.items():
            with self.subTest(name):
                image = made_with_buildah(name, steps, options)
                real = real_run(name, image, {}, "x86_64")
                self.agree(image, real, blamed)
                self.agree(workshop() / f"{name}.tar", real, blamed)

    def test_each_form_that_skopeo_writes(self):
        for case in map(case_named, ("hard-link", "opaque")):
            image, real = self.real(case)
            for form, words in FORMS.items():
                with self.subTest(f"{case.name}-{form}"):
                    path = Path(made_with_skopeo(f"{case.name}-{form}", image, words))
                    self.agree(path, real, case.blamed)
                    if path.is_file():
                        self.agree("-", real, case.blamed, stdin=path.read_bytes())

    def test_each_platform_gets_its_own_verdict(self):
        images, reals = zip(*(self.real(case_named(name)) for name in ("static", "aarch64-touched")))
        path = made_for_platforms("platforms", images)
        reports = self.run_ok("check", "-f", "json", "--image", path, status=1).reports
        self.assertEqual([(report["target"]["cpu"], report["passed"]) for report in reports],
                         [("x86_64", reals[0][0]), ("aarch64", reals[1][0])])
        self.agree(path, reals[0], options=("--platform", "linux/amd64"))
