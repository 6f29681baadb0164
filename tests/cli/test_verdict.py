"""The three verdicts: what is a doubt, what is harmless, and what fails by default."""

import json
import shutil

from tests.classfiles import MAIN, write_jar
from tests.cli.test_check import messages, results
from tests.cli.test_check_rules import JDK, Launches
from tests.cli.test_image import command
from tests.cli.test_pod import PodOfImageTest, env
from tests.dumps import dump, dumped
from tests.images import File
from tests.support import finding_ids, klassplan


def doubts(report):
    return [finding["id"] for finding in report["findings"] if finding["doubt"]]


class Doubts(Launches):
    def setUp(self):
        super().setUp()
        target = self.report("inspect", dumped() / "app.jsa")["target"]
        self.target = (dumped() / "app.jsa", "--release", target["feature"], "--cpu", target["cpu"])
        self.program = command()[2:]

    def test_a_whole_launch_needs_its_jvm_and_a_narrower_question_does_not(self):
        target = self.target
        for narrow in (), ("--", "-Xmx1g"):
            report = self.report("check", *target, *narrow)
            self.assertEqual((report["result"], "jvm-build" in results(report, "not-checked")), ("pass", True))
        whole = ("--", "java", *self.program)
        report = self.report("check", "--strict", *target, *whole, status=3)
        self.assertEqual((report["result"], doubts(report)), ("unknown", ["jvm-not-known"]))
        self.assertIn("--jdk", report["findings"][0]["fix"])
        self.assertEqual(self.report("check", "--error", "jvm-not-known", *target, *whole, status=1)["result"], "fail")

    def test_allow_accepts_one_doubt_and_says_so(self):
        line = (*self.target, "--", "java", "-XX:+Odd", *self.program)
        self.assertEqual(doubts(self.report("check", "--allow", "jvm-not-known", *line, status=3)),
                         ["option-not-judged"])
        report = self.report("check", "--strict", "--allow", "jvm-not-known,option-not-judged", *line)
        self.assertRegex(report["verdict"], "^PASS: .*--allow: jvm-not-known, option-not-judged")

    def test_usual_values_are_no_doubt_and_others_are(self):
        usual = "-XX:MaxGCPauseMillis=200 -XX:NewRatio=3 -XX:ConcGCThreads=1 -XX:HeapDumpPath=/tmp -Xverify:none"
        self.assertEqual(results(self.check(*usual.split(), options=("--strict", "--verify")), "not-checked"), [])
        for option in "-XX:SurvivorRatio=100000", "-XX:ConcGCThreads=999", "-XX:TLABSize=1":
            self.assertEqual(doubts(self.check(option, status=3)), ["option-not-judged"])

    def test_a_debugger_that_does_not_wait_and_a_plain_compile_command_are_no_doubt(self):
        debugger = "-agentlib:jdwp=transport=dt_socket,server=y,suspend=n,address=*:5005"
        self.check(debugger, "-XX:CompileCommand=quiet", "-XX:CompileCommand=exclude,a.B::c", options=("--strict",))
        jmx = "-Dcom.sun.management.jmxremote.authenticate=false -Dcom.sun.management.jmxremote.port=5005"
        for options in (debugger.replace("suspend=n", "suspend=y"), debugger.replace("5005", "80"),
                        debugger.replace("server=y,", ""), f"{debugger} {debugger}", f"{debugger} {jmx}",
                        "-XX:CompileCommand=exclude,a.B.c", "-XX:CompileCommand=exclud,a.B::c"):
            self.assertEqual(doubts(self.check(*options.split(), status=3)), ["option-not-judged"])

    def test_concurrent_threads_are_held_against_the_workers_only_where_the_jvm_does_that(self):
        for release, words, is_doubt in (
                ("21", "-- -XX:ConcGCThreads=4", False), ("17", "-- -XX:ConcGCThreads=4", True),
                ("17", "--cores 4 -- -XX:ConcGCThreads=4", False), ("17", "--cores 16 -- -XX:ConcGCThreads=14", True),
                ("17", "-- -XX:+UseZGC -XX:ConcGCThreads=4", False),
                ("21", "-- -XX:+UseShenandoahGC -XX:ParallelGCThreads=2 -XX:ConcGCThreads=3", True)):
            report = self.report("check", "--release", release, "--cpu", "x86_64", *words.split())
            self.assertEqual("option-values" in results(report, "not-checked"), is_doubt, (release, words))

    def test_a_flag_that_is_not_seen_may_be_the_one_that_the_archive_needs(self):
        archive = self.dump(f"{dumped()}/a.jar", "-XX:-UseCompressedOops")
        for flags, status in ("", 1), ("$(fetch-flags)", 3), ("$(fetch-flags) -XX:+UseCompressedOops", 1):
            line = f"java {flags} -XX:SharedArchiveFile={archive} -cp {dumped()}/a.jar {MAIN}"
            for accepted in (), ("--allow", "value-not-known,launch-not-read"):
                self.report("check", *JDK, *accepted, "--", "sh", "-c", line, status=status)


class Defaults(Launches):
    def test_the_crcs_of_an_applications_archive_are_read(self):
        content = bytearray((dumped() / "app.jsa").read_bytes())
        content[len(content) // 4] ^= 1
        damaged = self.write("app.jsa", bytes(content))
        for words, status in ((), 1), (("--no-verify",), 0), (("--no-verify", "--verify"), 1):
            done = klassplan("check", "-f", "json", *words, damaged)
            self.assertEqual((done.status, finding_ids(done.reports[0])), (status, ["archive-damaged"] * status))
        (own,) = klassplan("check", "-f", "json", *JDK, "--", "-version").reports
        self.assertNotIn("region-crcs", [check["id"] for check in own["checks"]])

    def test_an_archive_without_the_application(self):
        jar = write_jar(self.folder / "app.jar", [])
        bare = dump(self.folder / "bare.jsa", ["java/lang/Object"], str(jar))
        launch = (*JDK, "--", "java", f"-XX:SharedArchiveFile={bare}", "-cp", jar, MAIN)
        self.assertIn("no-app-classes", finding_ids(self.report("check", *launch)))
        self.report("check", "--strict", *launch, status=1)
        self.assertIn("no-app-archive", finding_ids(self.report("check", "--require-app-archive", *launch, status=1)))

    def test_a_launcher_from_a_folder_is_harmless(self):
        shutil.unpack_archive(write_jar(self.folder / "main.jar", []), self.folder / "classes", "zip")
        archive = dump(self.folder / "own.jsa", ["B"], f"{dumped()}/b.jar")
        self.report("check", *JDK, "--strict", "--require-app-archive", "--", "java",
                    f"-XX:SharedArchiveFile={archive}", "-cp", f"{dumped()}/b.jar:{self.folder}/classes", MAIN)


class Images(PodOfImageTest):
    def test_an_archive_that_the_command_does_not_use_fails_under_any_name(self):
        java, _, *program = command()
        moved = [File("app/.wh.app.jsa"), File("opt/cache", (dumped() / "app.jsa").read_bytes())]
        default = [File("default.jsa", dump(self.folder / "jdk.jsa", ["java/lang/Object"], "").read_bytes())]
        line = [java, "-XX:SharedArchiveFile=/default.jsa", *program]
        report = self.check(self.image(moved, default, Entrypoint=line), status=1)
        self.assertIn("archive-not-used", finding_ids(report))
        self.assertIn("The image holds /opt/cache", messages(report))
        self.check(self.image(moved[:1], default, Entrypoint=line))

    def test_a_pods_variable_replaces_the_images(self):
        java, flag, *program = command()
        image = self.image(Entrypoint=[java, *program], Env=[f"JAVA_TOOL_OPTIONS={flag}"])
        self.run_pod(image)
        report = self.run_pod(image, status=1, env=env(JAVA_TOOL_OPTIONS="-Xmx1g"))
        self.assertIn("JAVA_TOOL_OPTIONS names it, but that value does not reach the JVM", messages(report))

    def test_a_broken_archive_is_not_hidden_by_a_pod_that_replaces_its_option(self):
        java, flag, *program = command()
        removed, plain = [File("app/.wh.app.jsa")], [java, *program]
        by_variable = {"Entrypoint": plain, "Env": [f"JAVA_TOOL_OPTIONS={flag}"]}
        for where, config, container in (
                ("JAVA_TOOL_OPTIONS", by_variable, {"env": env(JAVA_TOOL_OPTIONS="-Xmx1g")}),
                ("ENTRYPOINT", {"Entrypoint": command()}, {"command": plain}),
                ("CMD", {"Entrypoint": [java], "Cmd": [flag, *program]}, {"args": program})):
            for files in removed, [File("app/app.jsa", (dumped() / "app.jsa").read_bytes()[:9000])]:
                report = self.run_pod(self.image(files, **config), status=1, **container)
                self.assertIn(f"The image's own {where} names an archive", messages(report))
        # This image fails only since its JDK has no default archive.
        report = self.run_pod(self.image(removed, Entrypoint=plain, Env=[f"UNUSED_OPTS={flag}"]), status=1)
        self.assertEqual(finding_ids(report), ["archive-unreadable"])
        creates = self.image(removed, Entrypoint=plain, Env=[f"JAVA_TOOL_OPTIONS=-XX:+AutoCreateSharedArchive {flag}"])
        report = self.run_pod(creates, status=1, env=env(JAVA_TOOL_OPTIONS="-Xmx1g"))
        self.assertEqual(finding_ids(report), ["archive-unreadable"])

    def test_an_unset_variable_is_unset_and_the_runtimes_own_are_set(self):
        java, flag, *program = command()
        line = f"java $JAVA_OPTS -Dhost=$HOSTNAME ${{KUBERNETES_SERVICE_HOST:+-Xmx40g}} {flag} {' '.join(program)}"
        image = self.image(Entrypoint=["sh", "-c", line])
        self.assertEqual(finding_ids(self.check(image, "--strict")), [])
        self.assertIn("compressed oops", json.dumps(self.run_pod(image, status=1)["findings"]))
