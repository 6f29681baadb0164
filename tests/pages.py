"""Reads the manual's roff and the README, as far as the tests need to."""

import re
from typing import Iterator

from tests.support import ROOT

ESCAPES = {"-": "-", "%": "", "&": "", "e": "\\", "(aq": "'", "(ha": "^", "(dq": '"'}


def page_names() -> list[str]:
    return sorted(path.name for path in (ROOT / "man").iterdir())


def page(name: str) -> str:
    """Its source with the escapes of characters resolved; those of fonts stay."""
    source = (ROOT / "man" / name).read_text()
    return re.sub(r"\\(\(..|.)", lambda m: ESCAPES.get(m[1], m[0]), source)


def parts(text: str, macro: str = "SH") -> dict[str, str]:
    """The sections, or with "SS" the subsections, by their headings."""
    _, *pieces = re.split(rf"^\.{macro} (.*)\n", text, flags=re.MULTILINE)
    return dict(zip(pieces[::2], pieces[1::2]))


def entries(text: str) -> Iterator[tuple[str, str]]:
    """The tag and the body of each tagged paragraph."""
    for match in re.finditer(r"^\.TP.*\n(.*)\n((?:(?!\.(?:TP|PP|S[SH])).*\n)*)", text, re.MULTILINE):
        yield match[1], match[2]


def bold(text: str) -> list[str]:
    r"""The words within \fB and \fR, or on a .B or .BR line."""
    words = re.findall(r"\\fB(.*?)\\f", text)
    for macro, line in re.findall(r"^\.(BR?) (.*)", text, re.MULTILINE):
        words += re.findall(r'"[^"]*"|\S+', line)[:: len(macro)]
    return words


def readme_blocks(language: str) -> list[str]:
    return re.findall(rf"^```{language}\n(.*?)^```", (ROOT / "README.md").read_text(), re.MULTILINE | re.DOTALL)


def page_examples(name: str) -> list[str]:
    """Those that show a prompt."""
    return re.findall(r"^\.EX\n(\$ .*?)^\.EE", page(name), re.MULTILINE | re.DOTALL)


def transcript(example: str) -> tuple[str, str]:
    """Its commands, and their output."""
    command = re.compile(r"^\$ ((?:.*\\\n)*.*\n)", re.MULTILINE)
    return "".join(command.findall(example)), command.sub("", example)


def table(text: str) -> list[list[str]]:
    """The rows of the tables in `text`, without their headings."""
    bodies = re.findall(r"^_\n(.*?)^\.TE", text, re.MULTILINE | re.DOTALL)
    return [line.split("\t") for line in "".join(bodies).splitlines()]
