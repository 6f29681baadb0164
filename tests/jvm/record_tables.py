"""Rewrites tests/recordings/tables.json: python3 -m tests.jvm.record_tables

Of each archive it keeps the header and the few blocks that `check` reads, found by leaving out
whatever makes no difference to the report.
"""

import base64
import json
import zlib
from pathlib import Path
from typing import Any

from tests.jvm.application import Application, application
from tests.jvm.windows import windows_jvm
from tests.support import RECORDINGS, klassplan, scratch_folder

BLOCK = 128
# A JVM for each shape of the table, word size, byte order and width of time_t.
ARCHIVES = {
    "jar.jsa": "x86_64-17 x86_64-21 x86_64-24 x86_64-25 x86_64-27 s390x-17 s390x-27 arm32-17 "
    "arm32-21 x86-21 arm32-27",
    "options.aot": "x86_64-24 x86_64-25 x86_64-27",
    "module.aot": "x86_64-27",
    "unused.aot": "x86_64-27",
    "app.jsa": "windows-17 windows-21 windows-24",
}


def reports(path: Path) -> Any:
    checked = klassplan("check", "-f", "json", path, "--", "-Xmx1g").reports[0]
    return checked, klassplan("inspect", "--get", "class_path", path).out


def needed_blocks(data: bytes) -> dict[int, bytes]:
    path = scratch_folder() / "archive"
    path.write_bytes(data)
    whole, blocks = reports(path), {}
    with path.open("r+b", buffering=0) as file:

        def thin(start: int, size: int) -> None:
            kept = data[start : start + size]
            if not kept.strip(b"\0"):
                return
            file.seek(start)
            file.write(bytes(len(kept)))
            if reports(path) == whole:
                return
            file.seek(start)
            file.write(kept)
            if size == BLOCK:
                blocks[start] = kept
            else:
                thin(start, size // 2)
                thin(start + size // 2, size // 2)

        thin(0, 1 << len(data).bit_length())
    return blocks


def main() -> None:
    lines = []
    for name, labels in ARCHIVES.items():
        for label in labels.split():
            system, _, release = label.partition("-")
            app = Application(windows_jvm(int(release))) if system == "windows" else application(label)
            data = app.archive(name).read_bytes()
            blocks = needed_blocks(data)
            packed = base64.b64encode(zlib.compress(b"".join(blocks.values()), 9)).decode()
            record = {"size": len(data), "offsets": list(blocks), "blocks": packed}
            lines.append(f'"{label}/{name}": {json.dumps(record)}')
    (RECORDINGS / "tables.json").write_text("{\n" + ",\n".join(lines) + "\n}\n")


if __name__ == "__main__":
    main()
