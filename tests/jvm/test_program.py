"""Whether the JVM gets to the program: each launch is run, and `check` must say what happened."""

import collections
import os
import shlex
import shutil
import sys
import unittest
from pathlib import Path

from tests.jvm.lab import Jvm, jvm
from tests.jvm.programs import programs
from tests.support import finding_ids, klassplan, scratch_folder

RELEASES = os.environ.get("RELEASES", "17 21 25 27").split()
PASS, FAIL, UNKNOWN = 0, 1, 3

# Launches are parted by semicolons. Which of them work is for each JVM to say.
PROGRAMS = """
-Xmx64m; -cp app.jar; -p mods; -jar app.jar; -cp app.jar Main; -cp app.jar Mian; -cp app.jar main; Main; app.jar
-jar absent.jar; -jar dangling.jar; -jar classes; -jar 'lib/*'; -jar app.jar:empty.jar; -cp absent.jar Main
-cp absent.jar:app.jar Main; -cp odd/cut.jar:app.jar Main; -cp classes Main; -cp classes Main.class; -cp sources Main
-cp classes p/App; -cp classes App; -cp classes/p App; -cp classes p.app; -cp all.jar p.App; -cp 'lib/*' Main
-cp 'logs/*' Main; -cp 'lib/*.jar' Main; -cp lib Main; '-Djava.class.path=lib/*' Main; -Djava.class.path=app.jar Main
-cp '' classes.Main; -Xbootclasspath/a:app.jar -cp empty.jar Main; -cp empty.jar com.sun.Main; -cp empty.jar java.Main
-cp all.jar p.Heir; -cp heir.jar p.Heir; -cp heir.jar:all.jar p.Heir; -cp heir.jar:new-base.jar:all.jar p.Heir
-cp all.jar:new-base.jar p.Heir; -cp all.jar p.Face; -cp all.jar p.Both; -cp both.jar p.Both; -cp all.jar p.None
-cp all.jar p.Instance; --enable-preview -cp all.jar p.Instance; -cp all.jar p.Private; -cp all.jar p.Returns
-cp all.jar p.Hidden; -cp all.jar p.Faced; -jar for21.jar; -jar for25.jar; -jar for28.jar; -cp for28.jar:app.jar Main
-cp app.jar:for28.jar Main; -jar preview21.jar; --enable-preview -jar preview21.jar; -jar cut-class.jar
-jar text-class.jar; -jar thin.jar; -jar thin-folder.jar; -jar thin-slashless.jar; -jar thin-lost.jar; -jar link.jar
-cp thin.jar Main; -cp app.jar -jar thin-lost.jar; -jar multi.jar; -jar not-multi.jar; -jar multi-new.jar
-cp bad-manifest.jar Main; -cp bad-manifest.jar p.App; -jar boot.jar; sources/Main.java; Absent.java; -p mods -m one
-p mods -m one/q.M; -p mods -m one/q.N; -p mods -m one/r.N; -p mods -m two; -p mods -m four; -p one.jar -m one
-p one.jar:two.jar -m one; -p exploded -m one/q.M; -p exploded -m one; -p absent -m one; -m one
-p exploded/one:exploded/two -m one/q.M; -p mods:twice -m one; -p mods:cut -m one; -p mods:new -m one
-p mods:absent:mods -m one; -p mods:sources/Main.java -m one; -p auto -m my.tool; -p auto -m my-tool
-p named -m x/p.App; -p named -m org.tool/p.App; -p mods --add-modules two -jar app.jar
-p mods --add-modules four -jar app.jar; -p one.jar --add-modules one -jar app.jar; -p one.jar -jar app.jar
-p cut -jar app.jar; -p mods q.M; -p mods --add-modules ALL-MODULE-PATH q.M
-p one.jar --add-modules ALL-MODULE-PATH -jar app.jar
"""
OPTIONS = """
-Djava.system.class.loader=Absent; -Djava.security.manager=Absent; -Djava.security.manager=disallow
-Djava.nio.file.spi.DefaultFileSystemProvider=Absent -XX:StartFlightRecording; -Dcom.sun.management.agent.class=Absent:x
-Djava.nio.file.spi.DefaultFileSystemProvider=Absent -Dcom.sun.management.jmxremote; -Djava.util.logging.manager=Absent
-Djava.time.zone.DefaultZoneRulesProvider=Absent -XX:StartFlightRecording; -Djavax.management.builder.initial=
-Djavax.management.builder.initial=Absent -Dcom.sun.management.jmxremote
-javaagent:Quiet.jar; -javaagent:absent.jar; -javaagent:new-agent.jar; -javaagent:classless-agent.jar
-javaagent:classes; -Xlog:gcc; -Xlog:gc=inf; -Xlog:GC=INFO; -Xlog:gc+; -Xlog:gc,; -Xlog:gc*+heap; -Xlog:all*
-Xlog:ALL; -Xlog:all=error; -Xlog:info; -Xlog:gc+gc; -Xlog:gc+cds+jit; -Xlog:gc+heap+age+cds+jit+os; -Xlog:gc=
-Xlog=gc; -Xlog:aot; -Xlog:gc*,safepoint; -Xlog:gc:stdout:tim; -Xlog:gc::TIME,U; -Xlog:gc::none; -Xlog:gc::none,time
-Xlog:gc:foo=x; -Xlog:gc:file=; -Xlog:disable; -Xlog:disable:x; -Xlog:async; -Xlog:async:stall; -Xlog:async:x
-Xlog:gc:logs/a::filecount=x; -Xlog:gc:logs/a::filesize=1Mb; -Xlog:gc:logs/a::filecount=1001
-Xlog:gc*:file=logs/a:time,tags:filecount=5,filesize=10M; -Xlog:gc:logs/a::files=5
-Xlog:gc:logs/a::foldmultilines=true; -Xlog:gc:stdout::filecount=3; -Xlog:gc:logs/a:::x; -Xlog:gc:logs
-Xlog:gc:stderr; -Xlog:gc:logs/null; -Xlog:gc:logs/null::filecount=0; '-Xlog:gc:"logs/a:b"'; '-Xlog:gc:file="a'
-Xlog:gc:file=absent/gc.log; -Xlog:gc:logs/%p.log; -Xlog:gc:logs/%p/gc.log; -Xlog:gc=off:absent/x; -Xlog:gc:app.jar/x
-Xloggc:logs/gc.log; -Xloggc:absent/gc.log; -Xloggc; -Xloggc:absent/x -Xloggc:logs/x; -XX:ErrorFile=absent/x
-XX:HeapDumpPath=absent/x; -XX:MaxMetaspaceSize=128; -XX:MaxMetaspaceSize=64k; -XX:MaxMetaspaceSize=2m
-XX:MaxMetaspaceSize=128m; -Xmx2m -XX:+UseG1GC; -Xmx4m -XX:+UseG1GC; -Xmx2m -XX:+UseSerialGC; -Xmx16m -XX:+UseZGC
"""
# These end the JVM, by a margin that klassplan does not claim to know.
DOUBTFUL = ("-XX:MaxMetaspaceSize=192k", "-XX:MaxMetaspaceSize=2m -XX:StartFlightRecording",
            # These may end it, by what the program does or by a value that is not judged.
            "-Djava.nio.file.spi.DefaultFileSystemProvider=p.Absent", "-Duser.dir=/absent", "-Djdk.util.jar.version=x")


def listed(text: str) -> list[str]:
    return [launch.strip() for line in text.strip().splitlines() for launch in line.split(";")]


def launches() -> list[str]:
    odd = [f"odd/{jar.name}" for jar in sorted((programs() / "odd").iterdir())]
    return [*listed(PROGRAMS), *(f"{options} -jar app.jar" for options in (*listed(OPTIONS), *DOUBTFUL)),
            *(form.format(jar) for jar in odd for form in ("-jar {}", "-cp {} Main", "-javaagent:{} -jar app.jar"))]


class Case(unittest.TestCase):
    def check(self, vm: Jvm, words: list[str], *options: str, folder: Path | None = None) -> tuple[int, list[str]]:
        done = klassplan("check", "-f", "json", "--jdk", vm.home, "--workdir", ".", *options, "--", "java", *words,
                         cwd=folder or programs())
        self.assertEqual(done.err, "", words)
        return done.status, finding_ids(done.reports[0])


class Programs(Case):
    def test_check_passes_exactly_what_runs(self) -> None:
        for release in RELEASES:
            vm, tally = jvm(f"x86_64-{release}"), collections.Counter[str]()
            for launch in launches():
                words = shlex.split(launch)
                runs = "RAN" in vm.run("-XX:-CreateCoredumpOnCrash", *words, cwd=programs()).stdout
                status, ids = self.check(vm, words)
                tally[f"{'healthy' if runs else 'broken'} {('PASS', 'FAIL', 'status 2', 'UNKNOWN')[status]}"] += 1
                with self.subTest(release=release, launch=launch, findings=ids):
                    self.assertEqual(status, UNKNOWN if launch.startswith(DOUBTFUL) else PASS if runs else FAIL)
            print(f"JDK {release}: {dict(sorted(tally.items()))}", file=sys.stderr)
            self.assertGreaterEqual(tally["broken FAIL"], 108)

    def test_each_log_tag_of_each_jvm_is_known_and_no_other(self) -> None:
        tags = {}
        for release in ("17", "21", "22", "23", "24", "25", "25deb", "26", "27"):
            text = jvm(f"x86_64-{release}").run("-Xlog:help").stdout
            tags[release] = set(text.partition("log tags:\n")[2].partition("\n")[0].strip().split(", "))
        for release, own in tags.items():
            vm = jvm(f"x86_64-{release}")
            self.assertEqual(self.check(vm, [f"-Xlog:{','.join(own)}", "-version"])[0], PASS, release)
            for tag in set().union(*tags.values(), ["off", "time"]) - own:
                self.assertEqual(self.check(vm, [f"-Xlog:{tag}", "-version"])[0], FAIL, (release, tag))


class Archives(Case):
    """Here a launch is healthy only if its main class comes from the archive."""

    def setUp(self) -> None:
        self.folder = scratch_folder() / "app"
        shutil.copytree(programs(), self.folder, symlinks=True, ignore=shutil.ignore_patterns("odd"))

    def dump(self, vm: Jvm, kind: str, launch: str) -> str:
        """Returns the option that uses the archive."""
        name = f"{kind}{len(list(self.folder.iterdir()))}"
        steps = {
            "dynamic": [f"-XX:ArchiveClassesAtExit={name}"],
            "static": ["-XX:DumpLoadedClassList=list",
                       f"-Xshare:dump -XX:SharedClassListFile=list -XX:SharedArchiveFile={name}"],
            "cache": ["-XX:AOTMode=record -XX:AOTConfiguration=conf",
                      f"-XX:AOTMode=create -XX:AOTConfiguration=conf -XX:AOTCache={name}"],
        }
        for step in steps[kind]:
            vm.run(*step.split(), *launch.split(), cwd=self.folder)
        return f"-XX:AOTCache={name}" if kind == "cache" else f"-XX:SharedArchiveFile={name}"

    def each(self, *kinds: str) -> list[tuple[Jvm, str]]:
        vms = [jvm(f"x86_64-{release}") for release in RELEASES]
        return [(vm, kind) for vm in vms for kind in kinds if kind != "cache" or vm.feature >= 24]

    def agree(self, vm: Jvm, launch: str, otherwise: int = FAIL) -> list[str]:
        words = shlex.split(launch)
        out = vm.run("-Xlog:class+load", *words, cwd=self.folder).stdout
        served = "RAN" in out and f" {words[-1]} source: shared" in out
        status, ids = self.check(vm, words, "--allow", "aot-code-unusable", folder=self.folder)
        with self.subTest(jvm=vm.label, launch=launch, findings=ids):
            self.assertEqual(status, PASS if served else otherwise)
        return ids

    def test_an_agent_that_appends_to_the_boot_class_path(self) -> None:
        for vm, kind in self.each("dynamic", "static", "cache"):
            use = self.dump(vm, kind, "--add-modules java.instrument " * (kind == "cache") + "-cp app.jar Main")
            for agent in ("Quiet", "Appends", "Reflects", "Delegates"):
                self.agree(vm, f"{use} -javaagent:{agent}.jar -cp app.jar Main", otherwise=UNKNOWN)

    def test_a_jar_with_time_0_and_a_wildcard_in_a_property(self) -> None:
        for vm, kind in self.each("dynamic", "static"):
            os.utime(self.folder / "open/a.jar", (0, 0))
            use = self.dump(vm, kind, "-cp open/a.jar p.App")
            for path in ("-cp open/*", "-Djava.class.path=open/*", "-Djava.class.path=open/a.jar"):
                self.agree(vm, f"{use} {path} p.App")
            os.utime(self.folder / "open/a.jar")
            self.agree(vm, f"{use} -cp open/a.jar p.App")

    def test_a_base_that_was_moved(self) -> None:
        for vm, kind in self.each("dynamic"):
            base = self.dump(vm, "static", "-version")
            name, top = base.partition("=")[2], self.dump(vm, kind, f"{base} -cp app.jar Main").partition("=")[2]
            shutil.copy(self.folder / name, self.folder / f"{name}.copy")
            self.agree(vm, f"{base}.copy:{top} -cp app.jar Main")
            (self.folder / name).rename(self.folder / f"{name}.gone")
            self.agree(vm, f"{base}.copy:{top} -cp app.jar Main")

    def test_jars_that_were_moved(self) -> None:
        for vm, kind in self.each("dynamic", "static", "cache"):
            for name in ("open", "sealed"):
                old = shutil.copytree(self.folder / name, self.folder / "old")
                use = self.dump(vm, kind, f"-cp {old}/a.jar p.App")
                self.assertNotIn("jars-moved", self.agree(vm, f"{use} -cp old/a.jar p.App"))
                launch = f"{use} -cp {self.folder}/{name}/a.jar p.App"
                self.assertEqual("jars-moved" in self.agree(vm, launch), vm.feature > 17)
                shutil.rmtree(old)
                if name == "sealed" and kind != "dynamic" and vm.feature > 25:
                    # It runs until a class of the package is not in the archive.
                    self.assertEqual(self.check(vm, launch.split(), folder=self.folder)[0], FAIL)
                else:
                    self.agree(vm, launch)

    def test_a_heap_that_is_too_small_for_the_archived_objects(self) -> None:
        for vm, kind in self.each("cache"):
            use = self.dump(vm, kind, "-cp strings.jar Loads")
            for collector in ("G1", "Serial", "Parallel"):
                for heap in (*(f"-Xmx{size}m" for size in range(2, 16, 2)), "-Xms2m -Xmx64m", "-Xms8m -Xmx64m",
                             "-Xms32m -Xmx64m", "-Xms2m -Xmn1800k -Xmx64m",
                             "-Xmx32m -Xmn28m", "-Xmx12m -XX:NewRatio=1", "-XX:MaxRAM=256m"):
                    self.agree(vm, f"{use} -XX:AOTMode=auto -XX:+Use{collector}GC {heap} -cp strings.jar Loads")
