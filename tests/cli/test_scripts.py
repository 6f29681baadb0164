"""Scripts on the way to java. tests/shells holds their words against real shells; here are the verdicts."""

import json
import shutil
from typing import Any

from tests.cli.test_limits import MIB, PLAN, Capped
from tests.support import Word

G = 1 << 30
OF_LAUNCH = ("launch-not-read", "launch-fails", "value-not-known")


class ScriptTest(Capped):
    def setUp(self) -> None:
        super().setUp()
        for name in "dash", "bash", "busybox", "env":
            self.write(f"root/bin/{name}", "\x7fELF errexit").chmod(0o755)
        (self.folder / "root/bin/sh").symlink_to("dash")
        self.write("root/app/app.jar", "")

    def follow(self, text: str, *words: Word, head: str = "#!/bin/sh\n", mode: int = 0o755) -> Any:
        """The heap's size, or the one finding on the launch."""
        self.write("root/entry.sh", head + text + "\n").chmod(mode)
        result = self.capped(f"{PLAN} -f json --root root --workdir /app -- {' '.join(map(str, words))} /entry.sh")
        report = json.loads(result.out)
        found = [f"{each['id']}: {each['message']}" for each in report["findings"] if each["id"] in OF_LAUNCH]
        return found[0] if found else report["heap"]["size"]

    def assert_says(self, finding: str, rows: list[tuple[str, str]], head: str = "#!/bin/sh\n") -> None:
        for text, saying in rows:
            with self.subTest(text[:60]):
                self.assertRegex(str(self.follow(text, head=head)), f"^{finding}: .*{saying}")


class Verdicts(ScriptTest):
    def test_what_is_unknown_does_not_matter_off_the_way(self) -> None:
        for text in (
            "stamp=$(date); migrate; exec java -Xmx3g Main",
            "if probe; then echo up; else sleep 1; fi; exec java -Xmx3g Main",
            "if probe; then java -Xmx3g Main; else exec java -Xmx3g Main; fi",
            "migrate || exit 1; java -Xmx3g Main",
            "migrate && java -Xmx3g Main; echo done",
            "migrate; status=$?; if [ $status -ne 0 ]; then exit $status; fi; java -Xmx3g Main",
            "ready() { probe || return 1; heap=3g; }; ready || exit 1; java -Xmx$heap Main",
            "n=0; until probe; do n=$((n + 1)); [ $n -lt 30 ] || exit 1; sleep 1; done; java -Xmx3g Main",
            "while true; do java -Xmx3g Main; sleep 1; done",
            "trap 'kill $pid' TERM; java -Xmx3g Main & pid=$!; wait $pid",
            'OPTS="-Dhost=$(hostname) -Xmx3g"; java $OPTS Main "$(date)" | tee log',
            "java -version; mkdir -p /logs; cd /logs; java -Xmx3g Main >out",
            'note=$(eval "$(generate)"); java -Xmx3g Main',
            "chown -R app /app; ls -l app.jar; cp /etc/conf /app; exec gosu app java -Xmx3g -jar app.jar",
            '[ "$(id -u)" = 0 ] && echo root; exec java -Xmx3g Main\nfi',
            "jar=$(ls /app/*.jar | head -n 1); java -Xmx3g -jar $jar",
            'eval "java -Dmask=$(umask) -Xmx3g Main"',
            "heap=1${heap:=3g} true; exec java -Xmx$heap Main",
            "exec /opt/ddprof -S web java -Xmx3g Main",
            "adduser -D -h /app app; exec java -Xmx3g -jar /app/app.jar",
        ):
            with self.subTest(text):
                self.assertEqual(self.follow(text), 3 * G)

    def test_an_unknown_value_that_reaches_java_is_named_with_its_line(self) -> None:
        self.assert_says("value-not-known", [
            ("\njava $(options) Main", r"the output of options \(entry.sh, line 3\)"),
            ("java -Dkey=$(options) Main", "the output of options"),
            ("if probe; then heap=1g; else heap=2g; fi\njava -Xmx$heap Main", r"status of probe \(entry.sh, line 2\)"),
            ("if probe; then exec java -Xmx1g Main; fi; java Main", "status of probe"),
            ("probe && export JAVA_TOOL_OPTIONS=-Xmx1g; java Main", "status of probe"),
            ("for each in $(list); do set -- -Xmx1g; done; java \"$@\" Main", "output of list"),
            ("java -Xmx$(cat /sys/fs/cgroup/memory.max) Main", "running system"),
            ("echo -Xmx1g >args; java @args Main", "a redirection may change"),
            ("download app.jar; java -jar /app/app.jar", "download may change"),
            ("rm -rf /app; java -XX:SharedArchiveFile=/app/app.jsa Main", "rm may change"),
            ("cp /new.jar /app; java -cp '/app/*' Main", "cp may change"),
            ("touch flag; [ -f flag ] && set -- -Xmx1g; java \"$@\" Main", "touch may change"),
        ])

    def test_a_way_to_java_that_is_not_known(self) -> None:
        self.assert_says("launch-not-read", [
            ("if probe; then java Main; fi", "status of probe"),
            ("if probe; then exec java Main; fi; exec other", "status of probe"),
            ("exec launcher --password=x", r"`launcher` \(entry.sh, line 2\) is a program"),
            ('cd "$(place)"; java Main', "output of place"),
            ("alias java=other\njava Main", "`alias`"),
        ])

    def test_a_sure_end_before_java_is_a_failure(self) -> None:
        self.assert_says("launch-fails", [
            ("\nif true; then\njava Main", "syntax error for dash: it lacks `fi`"),
            ("\njava 'Main", r"line 3\) has a syntax error"),
            ("options=(a b)\njava Main", "syntax error for dash"),
            ("java Main;;", "syntax error"),
            ("java Main &&", "syntax error"),
            ("set -u; java $NONE Main", "`NONE` .* is not set"),
            ("java ${NONE:?} Main", "`NONE` .* has no value"),
            ("set -o pipefail; java Main", "`set`"),
            ("exec -- java Main", "`exec`"),
            ("set -e; cd /gone; java Main", "`/gone`"),
            (". /gone.sh; java Main", "`/gone.sh`"),
            ("java Main >/gone/log", "`/gone/log`"),
            ('[ -n "$NEEDED" ] || exit 1; java Main', r"line 2\) exits with an error"),
        ])
        self.assertIn("CRLF", self.follow("java Main\r", head="#!/bin/sh\r\n"))
        self.assertIn("interpreter /bin/zsh", self.follow("java Main", head="#!/bin/zsh\n"))
        self.assertIn("may not be run", self.follow("java Main", mode=0o644))
        self.assertEqual(self.follow("java -Xmx3g Main", "sh", mode=0o644), 3 * G)

    def test_eval_names_the_value_that_may_hold_commands(self) -> None:
        self.assert_says("launch-not-read", [('eval "java -Dmask=$(umask) $(options) Main"', "output of options")])

    def test_only_an_assigned_array_is_counted_under_set_u(self) -> None:
        bash, rest = "#!/bin/bash\n", '; set -u; java -Xmx3g Main "${#list[@]}"'
        self.assert_says("launch-not-read", [(first + rest, "no array")
                                             for first in (":", "list=1", "declare -a list")], head=bash)
        self.assertEqual(self.follow("list=()" + rest, head=bash), 3 * G)

    def test_ls_of_a_missing_file_fails(self) -> None:
        self.assert_says("launch-fails", [(f"set -e; ls {words}; java Main", "`/absent.*` .* so ls fails")
                                          for words in ("/absent", "-l /app /absent/*.jar")])
        (self.folder / "root/app/dangling").symlink_to("absent")
        for text in "set -e; ls dangling", "ls /absent", "set -e; touch /absent; ls /absent":
            self.assertEqual(self.follow(f"{text}; java -Xmx3g Main"), 3 * G, text)

    def test_a_filter_of_a_missing_file_fails(self) -> None:
        for tool in "sed -i s/a/b/", "grep -q a", "head -1", "cut -f1":
            self.assertRegex(self.follow(f"set -e; {tool} /absent; java Main"), "^launch-fails: .*`/absent`.* missing")
            self.assertEqual(self.follow(f"set -e; generate; {tool} /absent; ls /absent; java -Xmx3g Main"), 3 * G)
        self.assertEqual(self.follow("grep -qs a /absent || set -- -Xmx3g; java $1 Main"), 3 * G)

    def test_a_file_that_a_tool_makes_is_not_missing(self) -> None:
        for tool, made in (
            ("sed -i.bak s/a/b/ conf", "conf.bak"), ("sed --in-place=.old s/a/b/ conf", "conf.old"),
            ("gunzip /data/a.gz", "/data/a"), ("tar xf a.tar -C/data", "/data/a"), ("unzip -d/data a.zip", "/data/a"),
            ("curl -o/data/a http://host", "/data/a"), ("wget -qO/data/a http://host", "/data/a"),
            ("curl -fsSLOJ http://host/a", "a"), ("ln -s /bin/env", "env"), ("install -d /data/a/b", "/data/a"),
            ("sort conf -uo sorted", "sorted"), ("git init", ".git"),
        ):
            with self.subTest(tool):
                self.write("root/app/conf", "")
                self.assertEqual(self.follow(f"set -e; {tool}; ls {made}; java -Xmx3g Main"), 3 * G)
                self.assertIn("so ls fails", self.follow(f"set -e; {tool}; ls /absent; java Main"))
        self.assertRegex(self.follow("gunzip /new.jar.gz; java -jar /new.jar"), "^value-not-known: .*gunzip may")
        self.assertEqual(self.follow("set -e; awk '{print $1}' n=1 <conf; java -Xmx3g Main"), 3 * G)
        self.assertRegex(self.follow("set -e; java Generate; ls made; java Main"), "^launch-not-read")

    def test_sleep_and_mkdir_fail_without_an_operand(self) -> None:
        self.assert_says("launch-fails", [(f"set -e; {tool}; java Main", "has no operand")
                                          for tool in ("echo && sleep $DELAY", 'mkdir -p "$LOGS"')])
        self.assertEqual(self.follow("sleep $DELAY; set -e; sleep $(delay); java -Xmx3g Main"), 3 * G)

    def test_a_missing_file_may_be_one_that_was_unpacked(self) -> None:
        for tool in "unzip /a.zip", "tar xf /a.tar", "wget http://host/new.jar", "curl -sLO http://host/new.jar":
            self.assertRegex(self.follow(f"{tool}; java -jar new.jar"), f"^value-not-known: .*{tool.split()[0]} may")
            self.assertEqual(self.follow(f"{tool}; java -Xmx3g -jar app.jar"), 3 * G)
        self.assertEqual(self.follow("set -e; git clone http://host/new; cd new; java -Xmx3g Main"), 3 * G)
        self.assert_says("launch-fails", [(f"set -e; {tool}; cd new; java Main", "no directory")
                                          for tool in ("unzip /a.zip -d /tmp", "curl -XPOST http://host")])

    def test_find_gives_its_only_match(self) -> None:
        self.write("root/app/lib/3g.size", "")
        (self.folder / "root/app/2g.size").symlink_to("lib/3g.size")
        (self.folder / "root/app/again").symlink_to("lib")
        start = 'java -Xmx$(basename "$(find {})" .size) Main'.format
        self.assertEqual(self.follow(start("/app -type f -name '*.size'")), 3 * G)
        self.assertEqual(self.follow(start(". -maxdepth 1 -name '*.size'")), 2 * G)
        self.assertEqual(self.follow('[ "$(find lib/ -name lib)" = lib/ ] && java -Xmx3g Main'), 3 * G)
        self.assert_says("value-not-known", [
            (start("/app -name '*.size'"), "order in which find"),
            ("touch lib/1g.size; " + start("lib -name '*.size'"), "touch may change"),
            (start("/app -name '3*' -newer app.jar"), "output of find"),
        ])

    def test_the_names_of_variables_by_their_prefix(self) -> None:
        text = 'MY_C=1; unset MY_A; set -- "${!MY_@}"; [ "$*" = "MY_B MY_C" ] && java -Xmx3g Main'
        self.assertEqual(self.follow(text, "MY_A=1", "MY_B=", "MYTH=1", head="#!/bin/bash\n"), 3 * G)
        self.assert_says("value-not-known", [('probe && MY_A=1; java "${!MY_@}" Main', "which variables are set")],
                         head="#!/bin/bash\n")

    def test_the_link_tells_which_shell_sh_is(self) -> None:
        text = "A=1g; A=3g : ; [[ -f app.jar ]] && java -Xmx$A Main"
        self.assertIn("`[[`", self.follow(text))
        self.assertEqual(self.follow(text, head="#!/bin/env bash\n"), G)
        for shell in "bash", "busybox":
            (self.folder / "root/bin/sh").unlink()
            (self.folder / "root/bin/sh").symlink_to(shell)
            self.assertEqual(self.follow(text), 3 * G)
        (self.folder / "root/bin/sh").unlink()
        shutil.copy(self.folder / "root/bin/env", self.folder / "root/bin/sh")
        self.assertIn("not known which is sh", self.follow(text))

    def test_a_script_named_java_is_followed(self) -> None:
        self.write("root/bin/java", '#!/bin/sh\nexec /opt/bin/java -Xmx3g "$@"\n').chmod(0o755)
        self.assertEqual(self.follow("exec java Main"), 3 * G)

    def test_a_finding_names_the_line_that_set_the_option(self) -> None:
        self.write("root/etc/app.conf", "# Flags\nOPTS=-XX:+UseNoSuchGC\n")
        self.follow(". /etc/app.conf\nexec java $OPTS -Xmx1x Main")
        self.assertIn("entry.sh, line 3", self.capped(f"{PLAN} --root root -- /entry.sh").out.replace("\n", " "))
        self.write("root/etc/app.conf", "# Flags\nOPTS=-Xms1x\n")
        self.assertIn("app.conf, line 2", " ".join(self.capped(f"{PLAN} --root root -- /entry.sh").out.split()))

    def test_nothing_outside_the_root_is_read_and_nothing_is_written(self) -> None:
        self.write("outside", "-Xmx1g")
        (self.folder / "root/app/link").symlink_to(self.folder / "outside")
        for path in "../../outside", "link", self.folder / "outside":
            self.assertEqual(self.follow(f"echo x >made; java -Xmx3g $(cat {path}) Main"), 3 * G)
        self.assertEqual(list(self.folder.rglob("made")), [])
        self.follow("java $(cat outside) Main")
        self.assertIn("working directory", self.capped(f"{PLAN} --root root -- /entry.sh").out)


class Limits(ScriptTest):
    def assert_limit(self, under: str, over: str, saying: str) -> None:
        self.assertEqual(self.follow(under + "\njava -Xmx3g Main"), 3 * G)
        self.assertRegex(self.follow(over + "\njava -Xmx3g Main"), f"^launch-not-read: .*{saying}")

    def test_size_of_a_script(self) -> None:
        """LIMIT_SHELL_BYTES"""
        room = 4 * MIB - len("#!/bin/sh\n\njava -Xmx3g Main\n")
        self.assert_limit("#" * room, "#" * (room + 1), "longer than is read")

    def test_size_of_a_value(self) -> None:
        """LIMIT_SHELL_VALUE_BYTES"""
        full = "A=x;" + "A=$A$A;" * 22
        self.assert_limit(full, full + "A=${A}x", "longer value")

    def test_memory(self) -> None:
        """LIMIT_SHELL_MEMORY"""
        two_megabytes = "A=x;" + "A=$A$A;" * 21
        self.assert_limit(two_megabytes + "B=x$A;" * 125, two_megabytes + "B=x$A;" * 127, "expands further")

    def test_depth_of_the_text(self) -> None:
        """LIMIT_SHELL_DEPTH"""
        self.assert_limit("(" * 198 + ":" + ")" * 198, "( " * 199 + ":" + ")" * 199, "more deeply than is read")

    def test_depth_of_calls(self) -> None:
        """LIMIT_SHELL_CALLS: a call takes a level for each command that it is in."""
        function = "f() { [ $1 = 0 ] || f $(($1 - 1)); }; f "
        self.assert_limit(function + "122", function + "125", "more deeply than is followed")

    def test_steps(self) -> None:
        """LIMIT_SHELL_STEPS: here, a step for each four bytes that a pattern passes."""
        megabyte = "A=x;" + "A=$A$A;" * 20
        scan = "case $A in *y) esac;"
        self.assert_limit(megabyte + scan * 19, megabyte + scan * 20, "more steps")

    def test_text_that_would_take_quadratic_time_or_much_memory(self) -> None:
        for text in "a=(" + "[ " * MIB + ")", "(( '((' ) );" * 100_000, "echo " + "{" * 3 * MIB:
            self.assertRegex(self.follow(text, head="#!/bin/bash\n"), "^launch-not-read: .*than are read")

    def test_a_path_of_a_megabyte(self) -> None:
        self.assertEqual(self.follow("A=a/;" + "A=$A$A;" * 19 + "mkdir -p $A; java -Xmx3g Main"), 3 * G)

    def test_rounds_of_a_loop(self) -> None:
        """LIMIT_SHELL_ROUNDS"""
        loop = "n=0; while [ $n != %d ]; do n=$((n + 1)); done; java -Xmx${n}m Main"
        self.assertEqual(self.follow(loop % 10000), 10000 * MIB)
        self.assertRegex(self.follow(loop % 10001), "^value-not-known: .*rounds of a loop")
        self.assertIn("not seen to end", self.follow("while :; do :; done; java Main"))
