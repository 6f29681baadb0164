"""The values that `check` takes for harmless without a doubt: real JVMs start with both ends of each range."""

import itertools
import re
import subprocess

from tests.jvm.lab import UNLOCK, features, jvm
from tests.jvm.programs import programs
from tests.support import ROOT, CommandTest, klassplan

UNITS = {"MIB": 1 << 20, "TIB": 1 << 40}
COLLECTORS = ("Serial", "Parallel", "G1", "Z", "Shenandoah")


def usual_values() -> list[tuple[str, int, int]]:
    table = (ROOT / "src/model/options/constraints.c").read_text()
    table = table.partition("usual_values[] = {")[2].partition("};")[0]
    table = re.sub(r"(\w+)\((\d+)\)", lambda size: str(UNITS[size[1]] * int(size[2])), table)
    rows = re.findall(r'\{ (".*?"),\s+(\d+),\s+(\d+) \}', table, re.S)
    return [(name, int(least), int(most)) for names, least, most in rows for name in re.findall(r"\w+", names)]


class UsualValues(CommandTest):
    def test_every_jvm_starts_with_them(self) -> None:
        # A rule of its own holds SoftMaxHeapSize against the heap.
        rows = [row for row in usual_values() if row[0] != "SoftMaxHeapSize"]
        self.assertGreater(len(rows), 30)
        for feature, collector, end in itertools.product(features(), COLLECTORS, (1, 2)):
            with self.subTest(feature=feature, collector=collector, end=end):
                flags = [f"-XX:{row[0]}={row[end]}" for row in rows]
                done = jvm(f"x86_64-{feature}").run(*UNLOCK.split(), "-XX:+IgnoreUnrecognizedVMOptions", "-Xmx64m",
                                                    f"-XX:+Use{collector}GC", *flags, "-version", cwd=self.folder)
                self.assertEqual(done.returncode, 0, done.stdout)

    def passes(self, feature: int, options: list[str]) -> bool:
        home = jvm(f"x86_64-{feature}").home
        return not klassplan("check", "--jdk", home, "--", "java", *options, "-jar", "app.jar", cwd=programs()).status

    def test_each_compile_command_that_passes_is_taken_without_a_word(self) -> None:
        classes = ("a.b.C", "a/b/C", "C", "*", "", "*C", "C*", "*C*", "a.*", "a/*", "*.C", "*/C", "a.", "a/", "**",
                   "a*b", "a.b/C", "a.B$1", "C" * 240, "C" * 300)
        methods = ("m", "*", "m*", "*m", "*m*", "m*m", "", "<init>", "<clinit>", "<m>", "*<init>", "lambda$m$0")
        commands = [f"-XX:CompileCommand={verb},{name}{mark}{method}" for verb, (name, mark, method) in zip(
            itertools.cycle(("exclude", "inline", "dontinline", "compileonly", "exclude")),
            itertools.product(classes, ("::", ".", ","), methods))]
        passing = [command for command in commands if self.passes(21, [command])]
        self.assertGreater(len(passing), 200)
        for feature in features():
            done = jvm(f"x86_64-{feature}").run("-XX:CompileCommand=quiet", *passing, "-version", cwd=self.folder)
            self.assertEqual((done.returncode, re.findall("(?i)error.*", done.stdout)), (0, []), feature)

    def test_a_runtime_without_the_debuggers_agent_fails(self) -> None:
        home, runtime = jvm("x86_64-21").home, self.folder / "runtime"
        subprocess.run([home / "bin/jlink", "--add-modules", "java.base", "--generate-cds-archive",
                        "--output", runtime], check=True, capture_output=True)
        for agent in [], ["-agentlib:jdwp=transport=dt_socket,server=y,suspend=n,address=127.0.0.1:0"]:
            words = [runtime / "bin/java", *agent, "-version"]
            self.assertEqual(subprocess.run(words, capture_output=True).returncode, len(agent))
            self.assertEqual(klassplan("check", "--", *words).status, len(agent))

    def test_debuggers_and_counts_of_threads_pass_where_the_jvm_runs(self) -> None:
        debugger = "transport=dt_socket,server=y,suspend=n,address=127.0.0.1:0"
        launches = [f"-agentlib:jdwp={debugger}", f"-Xrunjdwp:quiet=y,{debugger}", f"-agentlib:jdwp={debugger},",
                    f"-agentlib:jdwp={debugger} -Xrunjdwp:{debugger}", f"-agentlib:jdwp={debugger},odd=1",
                    *(f"-XX:+Use{collector}GC {workers} -XX:ConcGCThreads={count}" for collector in COLLECTORS
                      for workers in ("-XX:ActiveProcessorCount=2", "-XX:ParallelGCThreads=2") for count in (0, 2, 3))]
        for feature, launch in itertools.product(features(), launches):
            done = jvm(f"x86_64-{feature}").run("-Xmx64m", *launch.split(), "-version", cwd=self.folder)
            with self.subTest(feature=feature, launch=launch):
                self.assertEqual(self.passes(feature, ["-Xmx64m", *launch.split()]), done.returncode == 0)
