"""One `java` command, written in one of the many ways in which people launch it."""

import json
import random
import shlex
from dataclasses import dataclass, field
from pathlib import Path

VALUED = {"-cp", "-p", "--add-modules", "--add-opens", "--add-exports", "--add-reads", "--limit-modules",
          "--patch-module"}
PROGRAM = {"-jar", "-m", "-version"}
WRAPPERS = ("", "", "", "nice -n 5", "env", "nohup", "timeout -k 5 60", "stdbuf -oL", "env -u UNUSED")
SHELLS = ("sh -c", "sh -ec", "dash -ec", "bash -c", "bash -euo pipefail -c", "/bin/sh -e -c", "bash --norc -xc")


@dataclass
class Launch:
    form: str
    shown: list[str]  # What klassplan is given after `--`.
    real: list[str]  # What is run for it.
    options: list[str] = field(default_factory=list)  # For klassplan.


def split_options(words: list[str]) -> tuple[list[list[str]], list[str]]:
    """The JVM's options, each with its value, and the program."""
    options, at = [], 0
    while at < len(words) and words[at].startswith("-") and words[at] not in PROGRAM:
        width = 2 if words[at] in VALUED else 1
        options.append(words[at : at + width])
        at += width
    return options, words[at:]


class Writer:
    def __init__(self, dice: random.Random, folder: Path) -> None:
        self.dice, self.folder = dice, folder
        self.variables: dict[str, str] = {}

    def file(self, name: str, text: str) -> str:
        (self.folder / name).write_bytes(text.replace("\n", self.dice.choice(["\n", "\n", "\r\n"])).encode())
        return name

    def spread(self, options: list[list[str]]) -> list[str]:
        """Moves some options to other sources, where not each is allowed. Returns the words that stay."""
        dice, kept, moved = self.dice, [], {}
        sources = dice.sample(["JAVA_TOOL_OPTIONS", "JDK_JAVA_OPTIONS", "_JAVA_OPTIONS", "@", "options", "flags"],
                              dice.choice([0, 1, 1, 2]))
        for option in options:
            source = dice.choice([None, *sources])
            suits = option[0].startswith("-XX:") or (source != "flags" and len(option) == 1)
            if source and (suits or source in ("@", "JDK_JAVA_OPTIONS") or dice.random() < 0.05):
                moved.setdefault(source, []).extend(option)
            else:
                kept.extend(option)
        for source, words in moved.items():
            comment = "# Why.\n" if dice.random() < (0.05 if source == "options" else 0.4) else ""
            quote = dice.choice(["", "", '"', "'"])
            quoted = [f"{quote}{word}{quote}" for word in words]
            if source == "@":
                kept.insert(0, "@" + self.file("launch.args", comment + dice.choice(" \n").join(quoted) + "\n"))
            elif source == "options":
                text = comment + dice.choice(" \n").join(quoted)
                kept.insert(0, "-XX:VMOptionsFile=" + self.file("launch.options", text))
            elif source == "flags":
                lines = "".join(word.removeprefix("-XX:") + "\n" for word in words)
                kept.insert(0, "-XX:Flags=" + self.file("launch.flags", comment + lines))
            else:
                self.variables[source] = " ".join(quoted)
        return kept

    def shell_word(self, word: str, prologue: list[str]) -> str:
        """Shell text that mostly gives `word`."""
        name, quoted = f"V{len(self.variables)}_{len(prologue)}", shlex.quote(word)
        way = self.dice.randrange(16)
        if way < 3:
            self.variables[name] = word
            return (f"${name}", f'"${{{name}}}"', f"${{{name}:--Xmx40g}}")[way]
        if way < 5:
            prologue.append(f"{self.dice.choice(['', 'export '])}{name}={quoted}")
            return f'"${name}"'
        return {5: f"${{UNSET:-{quoted}}}", 6: f'"{word}"', 7: f"{quoted} ${{UNSET:+-Xmx40g}}"}.get(way, quoted)

    def shell_text(self, words: list[str], program: list[str]) -> str:
        dice, prologue, prefix = self.dice, [], []
        for name in [name for name in self.variables if dice.random() < 0.5]:
            assignment = f"{name}={shlex.quote(self.variables.pop(name))}"
            way = dice.randrange(8)  # One in eight is a slip: the variable is not exported.
            (prefix if way > 4 else prologue).append(f"export {assignment}" if 0 < way <= 4 else assignment)
        if dice.random() < 0.3:
            self.variables["JAVA_OPTS"], words = " ".join(words), []
        parts = [self.shell_word(word, prologue) for word in words] or ["${JAVA_OPTS:-}"]
        prologue += dice.choice([[], [], ["set -e"], ["echo starting"], ["cd lib", "cd .."], ["cd lib"], ["umask 022"]])
        command = [*prefix, dice.choice(["exec", ""]), dice.choice(WRAPPERS), "java", *parts, shlex.join(program)]
        command.append(dice.choice(["", "", "2>&1", "</dev/null", ">&2"]))
        line = dice.choice([" ", " ", " \\\n  "]).join(filter(None, command))
        return dice.choice(["; ", " && ", "\n"]).join([*prologue, line])

    def launch(self, words: list[str]) -> Launch:
        dice = self.dice
        options, program = split_options(words)
        kept = self.spread(options)
        form = dice.choice(["words", "shell", "shell", "shell", "line", "exec-form", "shell-form", "script"])
        if form in ("words", "exec-form"):
            real = shown = [*dice.choice(WRAPPERS).split(), "java", *kept, *program]
        else:
            text = self.shell_text(kept, program)
            real = shown = [*dice.choice(SHELLS).split(), text]
        if form == "exec-form":
            cut = dice.randrange(1, len(real) + 1)
            shown = [f"ENTRYPOINT {json.dumps(real[:cut])}\nCMD {json.dumps(real[cut:])}\n"]
        elif form == "line" or (form == "shell-form" and "\n" in text.replace("\\\n", "")):
            form, real, shown = "line", ["sh", "-c", text], [text]
        elif form == "shell-form":
            real, shown = ["sh", "-c", text], [f"{dice.choice(['ENTRYPOINT', 'CMD'])} {text}"]
        elif form == "script":
            (self.folder / "start.sh").write_text(f'#!/bin/sh\ncd "$(dirname "$0")"\n{text}\n')
            (self.folder / "start.sh").chmod(0o755)
            real = shown = ["./start.sh"]
        variables = [f"{name}={value}" for name, value in self.variables.items()]
        return Launch(form, variables + shown, ["env", *variables, *real], ["--run-script"] * (form == "script"))
