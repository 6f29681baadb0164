"""Writes jars of small classes by hand, so that archives can be dumped with a JRE and no javac."""

import struct
import zipfile
from pathlib import Path
from typing import Sequence

MAIN = "Main"

JAVA_8 = 52  # New enough to be archived; code without branches needs no stack maps.
PUBLIC, STATIC, SUPER = 0x01, 0x08, 0x20
LDC_W, NEW, POP, RETURN = b"\x13", b"\xbb", b"\x57", b"\xb1"


def modified_utf8(text: str) -> bytes:
    """As class files have it: UTF-8 of the UTF-16 code units."""
    units = struct.iter_unpack(">H", text.encode("utf-16-be"))
    return "".join(chr(unit) for (unit,) in units).encode("utf-8", "surrogatepass")


class ClassFile:
    def __init__(self, name: str, version: int = JAVA_8) -> None:
        self.version = version
        self.pool: dict[bytes, int] = {}
        self.methods: list[bytes] = []
        self.this, self.parent = self.klass(name), self.klass("java/lang/Object")

    def constant(self, entry: bytes) -> int:
        return self.pool.setdefault(entry, len(self.pool) + 1)

    def text(self, text: str) -> int:
        data = text.encode() if text.isascii() else modified_utf8(text)
        return self.constant(struct.pack(">BH", 1, len(data)) + data)

    def klass(self, name: str) -> int:
        return self.constant(struct.pack(">BH", 7, self.text(name)))

    def add_method(self, access: int, name: str, descriptor: str, code: bytes) -> None:
        body = struct.pack(">HHI", 1, 1, len(code)) + code + struct.pack(">HH", 0, 0)
        names = self.text(name), self.text(descriptor), 1, self.text("Code")
        self.methods.append(struct.pack(">5HI", access, *names, len(body)) + body)

    def __bytes__(self) -> bytes:
        head = struct.pack(">IHHH", 0xCAFEBABE, 0, self.version, len(self.pool) + 1)
        shape = struct.pack(">6H", PUBLIC | SUPER, self.this, self.parent, 0, 0, len(self.methods))
        return b"".join([head, *self.pool, shape, *self.methods, struct.pack(">H", 0)])


def write_jar(
    path: Path,
    names: Sequence[str],
    methods: int = 0,
    main: bool = True,
    version: int = JAVA_8,
    links: Sequence[str] = (),
) -> Path:
    """Classes such as "a/B", each with so many virtual methods; a MAIN loads them, and links `links`."""
    with zipfile.ZipFile(path, "w") as jar:
        for name in names:
            file = ClassFile(name, version)
            for index in range(methods):
                file.add_method(PUBLIC, f"m{index}", "()V", RETURN)
            jar.writestr(f"{name}.class", bytes(file))
        if main:
            file = ClassFile(MAIN)
            uses = [(LDC_W, name) for name in names] + [(NEW, name) for name in links]
            code = b"".join(opcode + struct.pack(">H", file.klass(name)) + POP for opcode, name in uses)
            file.add_method(PUBLIC | STATIC, "main", "([Ljava/lang/String;)V", code + RETURN)
            jar.writestr(f"{MAIN}.class", bytes(file))
    return path
