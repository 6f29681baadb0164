"""Options from each of their sources: `check` must refuse what a JVM refuses, and in its words."""

import collections
import os
import random
import re
import shlex
import subprocess
from pathlib import Path

from tests.jvm.lab import Jvm, jvm
from tests.jvm.test_flags import chosen_jvms, compare
from tests.support import ENVIRONMENT, ROOT, CommandTest, klassplan

FILES = {
    "backslash": "-Xmx64m \\\n-Xss2m\n",
    "hash": "-Xmx64m\n-Xmx128m#why\n",
    "glued": '-Xmx"64"#why\nm\n',
    "continued": '"-Xmx6\\\n   4m"\n',
    "continued-at-end": '-Xmx64m "-Xmx128m\\\n',
    "open-quote": '"-Xmx64m\n-Xss2m\n',
    "bom": "\ufeff-Xmx64m\n",
    "bom-comment": "\ufeff# Heap\n-Xmx64m\n",
    "prompt": "$ cat options\n-Xmx64m\n",
    "colour": "-Dcolour=#fff -Xmx64m\n",
    "comment": "-Xmx64m # small\n",
    "two-lines": '-Da="b\nc" -Xmx64m\r\n',
    "nested": "-XX:VMOptionsFile=colour\n",
    "at": "@colour\n",
    "version": "-version\n",
    "launcher": "-server\n",
    "apart": "--add-modules java.sql\n",
    "empty": "",
    "plain": "# Heap\nMaxHeapSize=64m # small\n+UseSerialGC",
    "plain-hash": "MaxHeapSize=64m#small\n",
    "locked": "+UseEpsilonGC\n",
}

# Each is followed by -version. None may dump without naming a file: it would replace the JDK's.
LAUNCHES = r"""
-XX:VMOptionsFile=colour -XX:VMOptionsFile=empty
JAVA_TOOL_OPTIONS=-XX:VMOptionsFile=colour -XX:VMOptionsFile=empty
JDK_JAVA_OPTIONS=-XX:VMOptionsFile=colour -XX:VMOptionsFile=empty
-XX:Flags=plain -XX:Flags=empty
-XX:Flags=missing
-XX:+UnlockExperimentalVMOptions -XX:Flags=locked
JAVA_TOOL_OPTIONS=-Xmx64m JDK_JAVA_OPTIONS=-Xmx96m
_JAVA_OPTIONS=-Xmx64m -Xmx96m
'JAVA_TOOL_OPTIONS=-Da="b'
'JDK_JAVA_OPTIONS=-Da="b'
'JAVA_TOOL_OPTIONS=-server -XX:+IgnoreUnrecognizedVMOptions'
'JAVA_TOOL_OPTIONS=--add-modules java.sql'
JAVA_TOOL_OPTIONS=@colour
JDK_JAVA_OPTIONS=@colour
JDK_JAVA_OPTIONS=@version
JDK_JAVA_OPTIONS=Main
'JDK_JAVA_OPTIONS=-jar app.jar'
'JDK_JAVA_OPTIONS=-m a/b'
JDK_JAVA_OPTIONS=-cp .
-Xmx64m -version -Xmx0
''
-cp
-cp ''
-p ''
--add-opens
--add-modules java.sql,ALL-SYSTEM
--add-modules java.xml.bind
-p . --add-modules absent
--add-opens java.base/java.lang
--add-opens java.base=ALL-UNNAMED
--add-exports java.base/sun.nio.ch=ALL-UNNAMED
--add-reads java.base
--illegal-native-access deny
--illegal-native-access=deny
--illegal-native-access=never
--illegal-final-field-mutation=never
--illegal-final-field-mutation deny
--enable-final-field-mutation=ALL-UNNAMED
--sun-misc-unsafe-memory-access=never
--finalization=never
--illegal-access=permit
-Xbootclasspath:a -XX:+IgnoreUnrecognizedVMOptions
-Djava.ext.dirs=a
-Djava.endorsed.dirs=a
-Djava.security.manager=allow
-Xlog:bogus
-XX:MaxRAMPercentage=.5
-XX:MaxRAMPercentage=5.
-XX:MaxRAMPercentage=1e1
-XX:MaxRAMPercentage=75%
-XX:ActiveProcessorCount=-1
-XX:MaxGCPauseMillis:=50
-XX:ErrorFile:=a
-XX:+UseG1GC=true
-XX:+
-XX:
-XX:+Verbose
-XX:+Verbose -XX:+IgnoreUnrecognizedVMOptions
-XX:+PrintNMethods -XX:+IgnoreUnrecognizedVMOptions
-XX:MaxGCPauseMillis=abc -XX:+IgnoreUnrecognizedVMOptions
-XX:+UnlockDiagnosticVMOptions -XX:-UnlockDiagnosticVMOptions -XX:+DebugNonSafepoints
-XX:+UnlockExperimentalVMOptions -XX:+EnableJVMCIProduct -XX:-UnlockExperimentalVMOptions -XX:-UseJVMCICompiler
-XX:+UseConcMarkSweepGC
-XX:+UseParallelOldGC
-XX:MaxPermSize=256m
-XX:+CMSClassUnloadingEnabled
-XX:+PrintGCDateStamps
-XX:+PrintGCDetails
-XX:+AggressiveOpts
-XX:-UseBiasedLocking
-XX:+UseCGroupMemoryLimitForHeap
-XX:+CreateMinidumpOnCrash
-XX:CICompilerCount=1
-XX:CICompilerCount=1 -XX:TieredStopAtLevel=1
-XX:CICompilerCount=1 -XX:-TieredCompilation
-XX:CICompilerCount=0 -Xint
-XX:ParallelGCThreads=0 -XX:+UseG1GC
-XX:ParallelGCThreads=0 -XX:+UseParallelGC
-XX:ParallelGCThreads=1 -XX:ConcGCThreads=4
-XX:MinHeapFreeRatio=80 -XX:+UseParallelGC
-XX:MaxHeapFreeRatio=20 -XX:+UseParallelGC
-XX:MaxHeapFreeRatio=20 -XX:+UseSerialGC
-XX:MaxHeapFreeRatio=20 -XX:MinHeapFreeRatio=10
-Xmaxf0.2
-Xminf0.1 -XX:MaxHeapFreeRatio=20
-XX:+UnlockExperimentalVMOptions -XX:G1NewSizePercent=70 -XX:+UseG1GC
-XX:+UnlockExperimentalVMOptions -XX:G1NewSizePercent=70 -XX:+UseSerialGC
-XX:MetaspaceSize=512m -XX:MaxMetaspaceSize=256m
-Xmx64m -XX:SoftMaxHeapSize=64m
-Xmx64m -XX:SoftMaxHeapSize=65m
-XX:MaxGCPauseMillis=100000
-XX:MaxDirectMemorySize=100t
-XX:SharedArchiveFile=:a
-XX:SharedArchiveFile=a:
-XX:SharedArchiveFile=a:b:c
-Xshare:off -XX:SharedArchiveFile=a:b:c
-XX:SharedArchiveFile=base.jsa -XX:ArchiveClassesAtExit=./base.jsa
-XX:ArchiveClassesAtExit=top.jsa -XX:+RecordDynamicDumpInfo
-XX:ArchiveClassesAtExit=top.jsa -Xshare:dump -XX:SharedArchiveFile=unused.jsa
-XX:+AutoCreateSharedArchive
-XX:+AutoCreateSharedArchive -XX:SharedArchiveFile=auto.jsa -XX:ArchiveClassesAtExit=top.jsa
-XX:AOTMode=required
-XX:AOTMode=
-XX:AOTMode=bogus
-XX:AOTMode=record
-XX:AOTMode=create
-XX:AOTMode=create -XX:AOTConfiguration=a
-XX:AOTMode=record -XX:AOTConfiguration=a -XX:AOTCache=b
-XX:AOTConfiguration=a
-XX:AOTCache=a -XX:AOTCacheOutput=b
-XX:AOTCache=a:b
-XX:AOTCacheOutput=b -Xshare:auto
-XX:AOTCacheOutput=b -XX:AOTMode=on
""".strip().splitlines()

PIECES = ("-Xmx", "-Xmx64m", "-Xmx96m", "128m", "-Da=", "\r\n", *"b\"\"'#\\  \n\n\t")


def spellings() -> list[str]:
    """A word for each spelling in the option table that needs no file and starts no agent."""
    table = (ROOT / "src/model/options/option_table.c").read_text()
    words = []
    for quoted, form in re.findall(r'\{ ((?:"(?:\\.|[^"])*"\s*)+),\s*FORM_(\w+)', table):
        value = {"JOINED": "64m", "NEXT": "=java.base"}.get(form, "")
        words += [word + value for word in "".join(shlex.split(quoted)).split()]
    return [word for word in words if not re.search("agent|Xrun|dump|Flight|management|loader|module=|source", word)]


class Options(CommandTest):
    def setUp(self) -> None:
        super().setUp()
        self.tally = collections.Counter[str]()
        self.differences: list[str] = []

    def tearDown(self) -> None:
        print(f"\n{self.id().rpartition('.')[2]}: {dict(self.tally)}", flush=True)
        self.assertFalse(self.differences, "\n" + "\n".join(self.differences))

    def hold(self, java: Jvm, words: list[str], about: str = "") -> None:
        """Compares the verdicts, and the size of the heap where the JVM starts."""
        assignments = [word for word in words if re.match(r"\w+_OPTIONS=", word)]
        args = ["-XX:+PrintCommandLineFlags", *(word for word in words if word not in assignments), "-version"]
        done = java.run(*args, cwd=self.folder, env=dict(word.split("=", 1) for word in assignments))
        command = ("--jdk", java.home, "--format", "json", "--", *assignments, java.home / "bin/java", *args)
        (report,) = klassplan("check", *command, cwd=self.folder).reports
        outcome = compare(report, "", done.returncode, done.stdout)
        if outcome.startswith("passed") and "Could not find or load main class" in done.stdout:
            outcome = "no-main-class"  # Whether the program exists is not the gate's question.
        heap = re.search(r"MaxHeapSize=(\d{1,9}) ", done.stdout)
        if outcome == "started" and heap and int(heap[1]) <= 128 << 20:
            (plan,) = klassplan("plan", *command, cwd=self.folder).reports
            outcome = outcome if 0 <= plan["heap"]["size"] - int(heap[1]) < 8 << 20 else f"the heap has {heap[1]} bytes"
        self.tally["different" if " " in outcome else outcome] += 1
        if " " in outcome:
            self.differences.append(f"{java.label} {shlex.join(words)} {about}: {outcome}")

    def test_launches_and_files_of_each_syntax(self) -> None:
        for name, text in FILES.items():
            self.write(name, text)
        files = [[f"{way}{name}"] for way in ("@", "-XX:VMOptionsFile=", "-XX:Flags=") for name in FILES]
        for java in chosen_jvms():
            (self.folder / "base.jsa").unlink(missing_ok=True)
            java.run("-Xshare:dump", "-XX:SharedArchiveFile=base.jsa", cwd=self.folder)
            for words in *files, *map(shlex.split, LAUNCHES):
                self.hold(java, words)

    def test_each_spelling_for_the_launcher_and_for_the_jvm(self) -> None:
        self.assertGreater(len(spellings()), 100)
        for java in chosen_jvms():
            for word in spellings():
                self.hold(java, [word])
                self.hold(java, [f"JAVA_TOOL_OPTIONS={word}"])

    def test_random_files(self) -> None:
        draw = random.Random(os.environ.get("SEED"))
        for _ in range(int(os.environ.get("COUNT", 300))):
            text = "".join(draw.choices(PIECES, k=draw.randint(1, 7)))
            way = draw.choice(("@", "@", "-XX:VMOptionsFile=", "-XX:Flags="))
            text = text.replace("-Xmx", "MaxHeapSize=").replace("-Da", "ErrorFile") if "Flags" in way else text
            self.write("file", text)
            self.hold(draw.choice(chosen_jvms()), [f"{way}file"], repr(text))

    def test_options_that_jlink_added(self) -> None:
        for compression in "0", "2":
            home = self.folder / compression
            subprocess.run(
                [jvm("x86_64-21").home / "bin/jlink", "--add-modules=java.base", f"--compress={compression}"]
                + ["--add-options= -Xmx64m '-Da=b c' -XX:+UseSerialGC", "--generate-cds-archive", f"--output={home}"],
                env=ENVIRONMENT,
                capture_output=True,
                check=True,
            )
            for words in "", "JAVA_TOOL_OPTIONS=-Xmx96m", "-XX:+UseG1GC", "--add-modules=java.sql":
                self.hold(Jvm("x86_64-21", Path(home), None), words.split())
        self.assertEqual(self.tally, {"started": 4, "refused": 4})
