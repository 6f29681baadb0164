"""The way from a started JVM to the program. tests/jvm/test_program.py has real JVMs say the same."""

import os
import re
import shutil
import struct
import subprocess
from pathlib import Path
from typing import Any

from tests.classfiles import MAIN, MANIFEST, PUBLIC, RETURN, ClassFile, jar_bytes, runnable, write_jar
from tests.cli.test_check import messages
from tests.dumps import dump, dumped
from tests.images import File, Link, layer, oci
from tests.support import CommandTest, Word, finding_ids, klassplan, recorded_archives

JAVA = Path(shutil.which("java")).resolve()
HOME = JAVA.parents[1]
RUNS = {MANIFEST: "Main-Class: A\nPremain-Class: Agent\n", "A.class": runnable("A"), "Agent.class": runnable("Agent")}


class ProgramTest(CommandTest):
    def check(self, words: str, *options: Word, status: int) -> Any:
        done = klassplan("check", "-f", "json", *(options or ("--jdk", HOME)), "--workdir", ".", "--", "java",
                         *words.split(), cwd=self.folder)
        self.assertEqual((done.status, done.err), (status, ""), f"{words}\n{done.out}")
        return done.reports[0]

    def judge(self, *cases: tuple[str, str]) -> None:
        """Each launch fails with that text, or passes without a finding if the text is empty."""
        for words, saying in cases:
            with self.subTest(words):
                said = messages(self.check(words, status=1 if saying else 0))
                self.assertIn(saying, said) if saying else self.assertEqual(said, "")

    def jars(self, **jars: dict[str, bytes | str] | bytes) -> None:
        for name, content in jars.items():
            self.write(f"{name}.jar", content if isinstance(content, bytes) else jar_bytes(content))


class Programs(ProgramTest):
    def test_the_main_class_is_sought_as_the_jvm_seeks_it(self) -> None:
        self.jars(app=RUNS, cut=jar_bytes(RUNS)[:-5], thin={MANIFEST: "Main-Class: A\nClass-Path: no.jar app.jar\n"},
                  new={"A.class": runnable("A", 99)}, idle={"A.class": bytes(ClassFile("A"))},
                  multi={MANIFEST: "Multi-Release: true\n", "META-INF/versions/11/A.class": runnable("A")},
                  boot=RUNS | {MANIFEST: "Main-Class: A\nStart-Class: a.B\nSpring-Boot-Classes: BOOT-INF/classes/\n",
                               "BOOT-INF/classes/a/B.class": runnable("a/B", 99)})
        self.write("classes/p/B.class", runnable("p/B"))
        self.judge(("-cp app.jar", "names no program"), ("-cp app.jar -version", ""), ("-cp app.jar B", "in no jar"),
                   ("-cp no.jar:cut.jar:app.jar A", ""), ("-cp cut.jar A", "cut short"), ("-jar no.jar", "not exist"),
                   ("-jar thin.jar", ""), ("-cp multi.jar A", ""), ("-cp new.jar:app.jar A", "for JDK 55"),
                   ("-cp app.jar:new.jar A", ""), ("-cp idle.jar A", "no main method"), ("-cp classes p/B", ""),
                   ("-cp classes/p B", "holds the class p.B"), ("-jar boot.jar", "Start-Class a.B was compiled"),
                   ("-cp app.jar sun.security.tools.keytool.Main", ""), ("-cp app.jar sun.Main", "in no jar"))

    def test_the_classes_that_properties_name_are_sought(self) -> None:
        self.jars(app=RUNS)
        provider = "-Djava.nio.file.spi.DefaultFileSystemProvider"
        self.judge((f"{provider}=Agent,Absent -XX:StartFlightRecording -jar app.jar", f"class of {provider} is in no"),
                   ("-Dcom.sun.management.agent.class=Absent:x -jar app.jar", "class of -Dcom.sun.management.agent"),
                   ("-Dcom.sun.management.agent.class=Agent:x,y -jar app.jar", ""),
                   (f"{provider}=Absent {provider}=Agent -jar app.jar", ""),
                   ("-Djava.security.manager=disallow -jar app.jar", ""),
                   (f"-Duser.dir={self.folder} -jar app.jar", ""),
                   (f"-Duser.dir=/absent -jar {self.folder}/app.jar", ""))
        for option in f"{provider}=Absent", "-Duser.dir=/absent":
            report = self.check(f"{option} -jar app.jar", status=3)
            self.assertEqual((finding_ids(report), "bsent" in messages(report)), (["program-not-seen"], False))
        unknown = klassplan("check", "-f", "json", "--jdk", HOME, "--", "sh", "-c",
                            f'java "{provider}=$(choose)" -jar app.jar', cwd=self.folder)
        self.assertEqual((unknown.status, finding_ids(unknown.reports[0])), (3, ["program-not-seen"]))

    def test_the_launcher_is_stricter_with_a_jar_than_the_class_loader(self) -> None:
        good = jar_bytes(RUNS)
        wrong_crc = bytearray(good)
        wrong_crc[good.index(b"PK\1\2") + 16] ^= 1
        self.jars(good=good, long=good + b"\n", crc=bytes(wrong_crc),
                  noted=good[:-2] + b"\x22\0PK\5\6" + bytes(range(30)),
                  lower={name.lower() if name == MANIFEST else name: content for name, content in RUNS.items()})
        for name, taken in (("long", False), ("lower", False), ("crc", True), ("noted", True)):
            self.judge((f"-cp {name}.jar A", ""), (f"-jar {name}.jar", "" if taken else "java -jar refuses"),
                       (f"-javaagent:{name}.jar -jar good.jar", "" if taken else "JAR manifest missing"))

    def test_modules(self) -> None:
        self.write("mods/my-tool-1.0.jar", jar_bytes({"p/B.class": runnable("p/B")}))
        self.write("cut/x.jar", "PK")
        self.judge(("-p mods -m my.tool/p.B", ""), ("-p mods -m my.tool", "names no main class"),
                   ("-p mods -m my.tool/p.C", "has no class p.C"), ("-p mods -m tool/p.B", "module tool is neither"),
                   ("-p mods:cut -m my.tool/p.B", "refuses its module path"))

    def test_a_class_that_the_images_user_may_not_read(self) -> None:
        for mode, findings in ((0o644, []), (0o600, ["file-unreadable"])):
            image = oci([layer(File("classes/A.class", runnable("A"), mode=mode), File("bin/java", mode=0o755))],
                        {"Entrypoint": ["/bin/java", "-cp", "classes", "A"], "User": "1000"})
            done = klassplan("check", "-f", "json", "--release", "25", "--image", image.write(self.folder / str(mode)))
            self.assertEqual([name for name in finding_ids(done.reports[0]) if "read" in name], findings)

    def test_which_releases_launch_an_instance_method(self) -> None:
        file = ClassFile("A")
        file.add_method(PUBLIC, "main", "()V", RETURN)
        self.write("A.class", bytes(file))
        for release, plain, preview in ((17, 1, 1), (20, 1, 1), (21, 1, 0), (24, 1, 0), (25, 0, 0)):
            for words, status in (("A", plain), ("--enable-preview A", preview)):
                self.check(words, "--release", release, "--cpu", "x86_64", status=status)

    def test_a_program_that_is_not_on_this_host_is_unknown(self) -> None:
        report = self.report("check", "--jdk", HOME, "--", "java", "-jar", "/elsewhere/app.jar", status=3)
        self.assertEqual(finding_ids(report), ["program-not-seen"])


class Surroundings(ProgramTest):
    def test_logs(self) -> None:
        self.judge(*((f"-Xlog{rest} -version", saying) for rest, saying in (
            (":gc*=debug,safepoint:file=gc.log:time:filecount=2,filesize=1m", ""), (":gcc", "Did you mean 'gc'?"),
            (":gc=verbose", "Invalid level"), (":gc::tiem", "Did you mean 'time'?"),
            (":gc:a::files=1", "Invalid option"),
            (":gc:logs/gc.log", "in logs/: No such file"), ("gc:logs/gc.log", "in logs/: No such file"))))
        self.assertEqual(os.listdir(self.folder), [])
        for release, status in ((17, 1), (18, 0)):
            self.check("-Xlog:gc:a::foldmultilines=true -version", "--release", release, status=status)

    def test_flight_recordings(self) -> None:
        """As JDK 17 and 25 do."""
        self.write("A.class", runnable("A"))
        start = "-XX:StartFlightRecording"
        self.judge((f"{start}=settings=profile,name=a,maxage=2d,maxsize=250M,delay=20s,filename=a.jfr -cp . A", ""),
                   (f"{start}:filename=. -XX:FlightRecorderOptions=stackdepth=256,repository=a/b -cp . A", ""),
                   (f"{start}=dumponexit=true,filename=logs/a.jfr -cp . A", "in logs/: No such file"))
        for refused in "duration=60", "delay=0s", "name=12", "disk=true,disk=true", "settings=mine.jfc":
            self.assertEqual(finding_ids(self.check(f"{start}={refused} -cp . A", status=3)), ["option-not-judged"])

    def test_tuning_that_every_jvm_takes(self) -> None:
        self.write("A.class", runnable("A"))
        self.judge(("-XX:HeapDumpGzipLevel=1 -XX:StringDeduplicationAgeThreshold=2 -XX:G1ConcRefinementThreads=2 "
                    "-XX:ZCollectionInterval=5 -XX:PerMethodRecompilationCutoff=10000 -cp . A", ""))

    def test_what_a_shell_does_before_java(self) -> None:
        self.jars(app=RUNS)
        for text, status, *findings in (
            ("mkdir -p logs/gc; java -Xlog:gc:logs/gc/a -jar app.jar", 0),
            ("t=$(date +%F_%H-%M); java -XX:HeapDumpPath=/$t/$(hostname) -Xlog:gc*:file=gc-$t.log:time -Xloggc:$t "
             "-XX:StartFlightRecording=filename=$t.jfr -jar app.jar", 0),
            ("java -Xlog:gc:absent/$(date +%s).log -jar app.jar", 1, "output-unwritable"),
            *((f"java -Xlog:{rest} -jar app.jar", 3, "value-not-known")
              for rest in ("gc:$(date +%T)", "gc:$(date +%s)/a", "$(hostname):a", "gc:$(hostname):$(hostname)")),
            ("mkdir logs; java -Xlog:gc:logs/gc/a -jar app.jar", 1, "output-unwritable"),
            ("prepare logs; java -Xlog:gc:logs/a -jar app.jar", 3, "output-unwritable"),
            ("java -jar app.jar >out", 0), ("java -jar app.jar >logs/out", 3, "output-unwritable"),
            ("unzip app.jar -d x; java -cp x A", 3, "value-not-known"),
            ("mkdir m; cp app.jar m; java -p m -m app/A", 3, "value-not-known"),
            ("mkdir x; cp a x/A.class; java -cp x A", 3, "program-not-seen"),
            ("chmod -R a+r .; java -cp app.jar B >out", 1, "program-not-found"),
            ("ulimit -n 1024; ulimit -c 0; ulimit -d unlimited; ulimit -n $(ulimit -Hn); java -jar app.jar", 0),
            *((f"ulimit {limit}; java -jar app.jar", 3, "limit-not-judged") for limit in ("-n 5", "-d 20000", "-s 16")),
        ):
            done = klassplan("check", "-f", "json", "--jdk", HOME, "--workdir", ".", "--", "sh", "-c", text,
                             cwd=self.folder)
            self.assertEqual((done.status, finding_ids(done.reports[0])), (status, findings), text)

    def test_metaspace(self) -> None:
        for size, status in (("128", 1), ("512k", 3), ("1m", 0)):
            report = self.check(f"-XX:MaxMetaspaceSize={size} -version", status=status)
            self.assertEqual("too-little-memory" in finding_ids(report), bool(status))

    def test_the_heap_must_hold_the_objects_of_linked_classes(self) -> None:
        small = "SerialGC -Xms2m -Xmn1800k -Xmx1g"
        for release, flags, fits in ((25, small, False), (26, small, True),
                                     (25, "SerialGC -Xms8m -Xmx1g", True), (26, "ParallelGC -Xmx2m", False),
                                     (25, "G1GC -Xmx4m", True), (25, "G1GC -Xmx8m -XX:G1HeapRegionSize=8m", False)):
            done = klassplan("check", "-f", "json", f"x86_64-{release}/app.aot", "--", *f"-XX:+Use{flags}".split(),
                             cwd=recorded_archives())
            self.assertEqual("too-little-memory" not in finding_ids(done.reports[0]), fits, (release, flags))

    def test_an_image_needs_the_loader_and_the_libraries(self) -> None:
        """The image has this host's files, as far as ldd names them."""
        own = [JAVA, *(HOME / "lib" / name for name in ("server/libjvm.so", "libjava.so", "libjimage.so"))]
        listed = subprocess.run(["ldd", *own], capture_output=True, text=True, check=False).stdout
        paths = {*map(str, own), *map(os.path.normpath, re.findall(r"\s(/\S+) \(", listed))}
        base = layer(*(File(path[1:], Path(path).read_bytes(), mode=0o755) for path in sorted(paths)))
        loader, libm = (next(Path(path) for path in paths if f"/{name}" in path) for name in ("ld-", "libm."))
        jli = next(path for path in paths if "libjli" in path)
        moved = [File(f"{libm.parent}/.wh.{libm.name}"), Link(f"opt/{libm.name}", str(libm.with_name("m"))),
                 File(str(libm.with_name("m")), libm.read_bytes())]
        for top, variables, saying in (
            ([], [], ""),
            ([File(f"{loader.parent}/.wh.{loader.name}")], [], f"the dynamic loader {loader}"),
            (moved, [], f"the library {libm.name}, which"),
            (moved, ["LD_LIBRARY_PATH=/opt"], ""),
            ([File(jli, Path(jli).read_bytes().replace(b"GLIBC_2.", b"GLIBC_9."))], [], "needs its version GLIBC_9."),
        ):
            image = oci([base, layer(*top)], {"Entrypoint": [str(JAVA), "-version"], "Env": variables},
                        architecture=os.uname().machine, compress=bytes, suffix="").write(self.folder / "image")
            report = klassplan("check", "-f", "json", "--image", image).reports[0]
            found = [each["message"] for each in report["findings"] if each["id"] == "library-not-found"]
            self.assertEqual([saying in message for message in found], [True] * bool(saying), found)
            shutil.rmtree(image)


class ClassPaths(ProgramTest):
    def test_an_agent_is_a_doubt_only_if_it_can_append(self) -> None:
        file = ClassFile("Helper")
        pair = struct.pack(">BHH", 12, file.text("appendToBootstrapClassLoaderSearch"), file.text("()V"))
        pair_index, mentions = file.constant(pair), bytes(file)
        file.constant(struct.pack(">BHH", 11, file.klass("java/lang/instrument/Instrumentation"), pair_index))
        self.jars(quiet=RUNS | {"Helper.class": mentions}, appends=RUNS | {"Helper.classdata": bytes(file)})
        launch = f"-XX:SharedArchiveFile={dumped()}/app.jsa -cp {dumped()}/a.jar:{dumped()}/b.jar {MAIN}"
        self.judge((f"-javaagent:quiet.jar {launch}", ""), ("-javaagent:appends.jar -jar quiet.jar", ""))
        self.assertIn("Helper calls", messages(self.check(f"-javaagent:appends.jar {launch}", status=3)))

    def test_a_run_without_a_program_still_loads_agents_and_named_classes(self) -> None:
        self.jars(app=RUNS, classless={MANIFEST: "Premain-Class: Absent\n"})
        self.judge(("-javaagent:app.jar -version", ""), ("-javaagent:classless.jar -version", "Premain-Class"),
                   ("-Djava.security.manager=Absent -version", "java.security.manager"),
                   ("-Djava.nio.file.spi.DefaultFileSystemProvider=Absent -version", ""))
        writes = ("-XX:DumpLoadedClassList=out.lst", "-Djava.system.class.loader=Absent", "-version")
        done = klassplan("check", "--jdk", HOME, "--", "java", *writes, cwd=self.folder)
        self.assertEqual(done.status, 3, done.out)

    def test_only_its_code_tells_whether_a_system_class_loader_takes_an_agent(self) -> None:
        self.jars(app=RUNS)
        report = self.check("-Djava.system.class.loader=A -javaagent:app.jar -jar app.jar", status=3)
        self.assertIn("appendToClassPathForInstrumentation", messages(report))

    def test_a_wildcard_in_a_root_is_a_doubt_only_if_its_order_counts(self) -> None:
        (self.folder / "lib").mkdir()
        write_jar(self.folder / "a.jar", ["A"])
        for name in "BC":
            write_jar(self.folder / f"lib/{name}.jar", [name], main=False)
        dump(self.folder / "all.jsa", [MAIN, "B", "C"], "a.jar:lib/C.jar:lib/B.jar")
        dump(self.folder / "first.jsa", [MAIN], "a.jar")
        for archive, path, status in (("all", "a.jar:lib/*", 3), ("all", "lib/*:a.jar", 1), ("first", "a.jar:lib/*", 0),
                                      ("first", "*", 0), ("first", "lib/B.jar:*", 1)):
            done = klassplan("check", "--jdk", HOME, "--root", self.folder, "--workdir", "/", "--", "java",
                             f"-XX:SharedArchiveFile={archive}.jsa", "-cp", path, MAIN)
            self.assertEqual(done.status, status, done.out)

    def test_only_the_launcher_expands_a_wildcard(self) -> None:
        self.write("lib/a.jar", jar_bytes(RUNS))
        self.judge(("-cp lib/* A", ""), ("-Djava.class.path=lib/* A", "lib/* does not exist"))

    def test_which_releases_need_the_base_where_it_was(self) -> None:
        """The recorded top layers were dumped on a base that is not here by that name."""
        for release, lost in ((17, False), (21, True), (25, True)):
            folder = recorded_archives() / f"x86_64-{release}"
            both = f"-XX:SharedArchiveFile={folder}/base-64g.jsa:{folder}/top-on-64g.jsa"
            report = klassplan("check", "-f", "json", "--release", release, "--cpu", "x86_64", "--root", "/", "--",
                               both).reports[0]
            self.assertEqual("must still exist" in messages(report), lost, release)
