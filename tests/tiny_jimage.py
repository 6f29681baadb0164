"""A jimage that is just large enough to look resources up in, in either byte order."""

import itertools
import struct
import zlib

OPTIONS = "/java.base/jdk/internal/vm/options"
PRIME = 0x01000193


def _slot(path: str, seed: int, slots: int) -> int:
    for byte in path.encode():
        seed = (seed * PRIME ^ byte) & 0xFFFFFFFF
    return (seed & 0x7FFFFFFF) % slots


def jimage(options: str | None, order: str = "<", compressed: bool = False) -> bytes:
    """It has the module java.base, and `options` as jlink --add-options stores them."""
    resources = {"/java.base/module-info.class": b"\xca\xfe\xba\xbe"}
    resources |= {} if options is None else {OPTIONS: options.encode()}
    slots = next(n for n in itertools.count(2) if len({_slot(path, PRIME, n) for path in resources}) == len(resources))
    redirects, offsets = [0] * slots, [0] * slots
    locations, strings, contents = bytearray(1), bytearray(1), bytearray()
    for index, (path, content) in enumerate(resources.items()):
        module, _, rest = path[1:].partition("/")
        parent, _, name = rest.rpartition("/")
        values = []
        for text in module, parent, *name.partition(".")[::2]:
            values.append(len(strings))
            strings += text.encode() + b"\0"
        stored = content
        if compressed:
            packed = zlib.compress(content)
            stored = struct.pack(f"{order}IQQIiB", 0xCAFEFAFA, len(packed), len(content), 0, -1, 1) + packed
        values += [len(contents), len(stored) * compressed, len(content)]
        redirects[_slot(path, PRIME, slots)], offsets[index] = -1 - index, len(locations)
        locations += b"".join(struct.pack(">BH", kind << 3 | 1, value) for kind, value in enumerate(values, 1)) + b"\0"
        contents += stored
    header = struct.pack(f"{order}7I", 0xCAFEDADA, 1 << 16, 0, len(resources), slots, len(locations), len(strings))
    return header + struct.pack(f"{order}{slots}i{slots}I", *redirects, *offsets) + locations + strings + contents
