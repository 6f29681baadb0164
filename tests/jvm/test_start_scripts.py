"""--run-script on Debian's own start scripts."""

import contextlib
import os
import select
import subprocess
from pathlib import Path
from typing import Any

from tests.jvm.lab import jvm
from tests.support import ENVIRONMENT, CommandTest, Word, finding_ids, klassplan

CATALINA, MAVEN = Path("/usr/share/tomcat10/bin/catalina.sh"), Path("/usr/share/maven/bin/mvn")
# No connector and no shutdown port, so nothing listens.
SERVER = """<Server port="-1"><Service name="s">
<Engine name="e" defaultHost="h"><Host name="h"/></Engine></Service></Server>"""


class StartScripts(CommandTest):
    def setUp(self) -> None:
        super().setUp()
        self.write("conf/server.xml", SERVER)
        self.write("logs/catalina.out", "")
        self.variables = [f"JAVA_HOME={jvm('x86_64-25').home}", f"CATALINA_BASE={self.folder}"]

    def runs(self, *words: Word) -> bool:
        command = ["env", *self.variables, *map(str, words)]
        return subprocess.run(command, cwd=self.folder, env=ENVIRONMENT, capture_output=True).returncode == 0

    def gate(self, *words: Word) -> Any:
        done = klassplan("check", "-f", "json", "--run-script", "--", *self.variables, *words, cwd=self.folder)
        return done.reports[0]

    def assert_gated(self, variable: str, *script: Word) -> None:
        self.assertTrue(self.runs(f"{variable}=-XX:AOTCacheOutput=good.aot", *script))
        self.assertTrue(self.runs(f"{variable}=-XX:AOTCacheOutput=broken.aot -XX:-CompactStrings", *script))
        for cache, failed in (("good.aot", []), ("broken.aot", ["compact-strings"])):
            with self.subTest(cache):
                options = f"{variable}=-XX:AOTMode=on -XX:AOTCache={cache}"
                report = self.gate(options, *script)
                self.assertEqual(self.runs(options, *script), not failed)
                self.assertIn(cache, report["input"])
                self.assertEqual([row["id"] for row in report["checks"] if row["result"] == "fail"][:1], failed)

    def test_maven(self) -> None:
        self.assert_gated("MAVEN_OPTS", MAVEN, "--offline", "-version")

    def test_tomcat(self) -> None:
        self.assert_gated("JAVA_OPTS", CATALINA, "configtest")
        for action in ("run", "start"):
            self.assertTrue(self.gate("CATALINA_OPTS=-XX:AOTCache=good.aot", CATALINA, action)["passed"])
            self.assertFalse(self.gate("CATALINA_OPTS=-XX:AOTCache=broken.aot", CATALINA, action)["passed"])

    def test_a_java_from_path_is_not_taken_for_that_of_java_home(self) -> None:
        path = f"PATH={jvm('x86_64-17').home}/bin:/usr/bin:/bin"
        for java, release in (("java", 17), ("$JAVA_HOME/bin/java", 25)):
            self.write("start.sh", f"#!/bin/sh\nexec {java} -Xmx1g -version\n").chmod(0o755)
            report = self.gate(path, "./start.sh")
            self.assertEqual((report["target"]["feature"], finding_ids(report)), (release, []))

    def test_a_script_that_does_not_end_is_killed(self) -> None:
        self.write("wait.sh", "#!/bin/sh\nsleep 600 &\necho $! >pid\nwait\n").chmod(0o755)
        report = self.gate("./wait.sh")
        self.assertEqual(finding_ids(report), ["launch-not-read"])
        self.assertIn("stopped after 10 seconds", report["findings"][0]["message"])
        pid = int((self.folder / "pid").read_text())
        with contextlib.suppress(ProcessLookupError), open(os.pidfd_open(pid)) as end:
            self.assertTrue(select.select([end], [], [], 30)[0], "what the script started lives on")
