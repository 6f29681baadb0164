"""What `size` reads beside an archive, at and past its limits, under a cap on memory."""

import json
import os
import struct
import zipfile
import zlib
from unittest import mock

from tests.classfiles import MANIFEST, class_entries, jar_bytes
from tests.cli import test_limits
from tests.cli.test_size import SAVED
from tests.dumps import dumped

MIB = 1 << 20
EMPTY_JAR = jar_bytes({})


def capped_at(mib: int):
    return mock.patch.object(test_limits, "CAP", test_limits.CAP and f"ulimit -v {mib << 10};")


class SizeLimits(test_limits.Capped):
    def setUp(self) -> None:
        super().setUp()
        self.size = f"size {dumped()}/app.jsa"

    def test_a_saved_report_is_not_loaded_whole(self) -> None:
        line, text = f"{self.size} --baseline old.json --get baseline.file_size", SAVED.read_text()
        many = "{}," * 5_000_000
        self.write("old.json", f'{{"more": [{many} "]\\"}}"], {text[1:]}')
        self.assertEqual(int(self.within(line)), json.loads(text)["file_size"])
        for start in ('"owners":[', '"owners":[{"more":['):
            self.write("old.json", text.replace('"owners":[', start + many + "{}" + "]}," * start.count("{")))
            self.past(line, "profile.owners[0] is malformed")

    def test_size_of_a_saved_report(self) -> None:
        """LIMIT_SAVED_REPORT_BYTES. A file within it is mapped, and one past it is not."""
        saved = self.write("old.json", SAVED.read_text() + "end\n" * 11)
        line = f"{self.size} --baseline old.json"
        os.truncate(saved, 1024 * MIB)
        with capped_at(1024 + test_limits.CAP_MIB):
            self.within(line)
        os.truncate(saved, 1024 * MIB + 1)
        self.past(line, "over the limit of 1G for a saved report")
        self.assertEqual(self.capped(line).out, "")

    def test_a_wrong_baseline_is_not_quoted(self) -> None:
        for text in ('{"a": hunter2}', '{"hunter2', "hunter2", '{"schema": 1, "command": "hunter2"}'):
            result = self.run_ok(*self.size.split(), "--baseline", self.write("old.json", text), status=2)
            self.assertNotIn("hunter", result.out + result.err)

    def listed(self, jar: str, cap_mib: int = test_limits.CAP_MIB) -> tuple[dict[str, int | None], str]:
        """The count of classes in this jar and in each within it, and the findings."""
        with capped_at(cap_mib):
            report = json.loads(self.within(f"{self.size} --missing --jars {jar} -f json"))
        return {jar["name"]: jar["classes"] for jar in report["coverage"][2:]}, json.dumps(report["findings"])

    def test_jars_within_wars_within_jars(self) -> None:
        """LIMIT_JAR_DEPTH"""
        data = jar_bytes(class_entries("a/A", prefix="WEB-INF/classes/"))
        for depth in range(1, 10):
            data = jar_bytes({f"lib/{depth}.{('jar', 'war', 'ear')[depth % 3]}": data})
            self.write(f"top{depth}.jar", data)
        counts, findings = self.listed("top8.jar")
        self.assertEqual((len(counts), counts["WEB-INF/classes"]), (10, 1))
        self.assertNotIn("jar-unreadable", findings)
        counts, findings = self.listed("top9.jar")
        self.assertIsNone(counts["1.war"])
        self.assertIn("1.war: nested deeper than the limit of 8 jars", findings)

    def test_count_of_nested_jars(self) -> None:
        """LIMIT_NESTED_JARS"""
        inner = jar_bytes({f"{i}.jar": EMPTY_JAR for i in range(127)})
        entries = {f"{i}.war": inner for i in range(256)}
        self.write("under.jar", jar_bytes(entries))
        self.write("over.jar", jar_bytes(entries | {"last.jar": EMPTY_JAR}))
        for name, refused in (("under.jar", False), ("over.jar", True)):
            result = self.capped(f"{self.size} --missing --jars {name} --get findings")
            self.assertEqual(("over the limit of 32768 nested jars" in result.out, result.status), (refused, 0))

    def test_size_of_a_manifest_and_a_class_file(self) -> None:
        """LIMIT_MANIFEST_BYTES and LIMIT_CLASS_FILE_BYTES. The manifest's last line makes B count."""
        last = "\nMulti-Release: true\n"
        classes = class_entries("A") | class_entries("B", prefix="META-INF/versions/9/")
        for entry, limit in ((MANIFEST, 16), ("C.class", 64)):
            for more in (0, 1):
                self.write("a1.jar", jar_bytes(classes | {entry: last.rjust(limit * MIB + more, "x")}))
                counts, findings = self.listed("a1.jar")
                self.assertEqual(counts, {"a1.jar": None if more else 2})
                self.assertEqual(f"larger than the limit of {limit}M" in findings, bool(more))

    def test_size_of_a_nested_jar(self) -> None:
        """LIMIT_NESTED_JAR_BYTES. Zeros stand for a start script before the entries, and are deflated once."""
        packer = zlib.compressobj(wbits=-15)
        zeros = packer.compress(bytes(MIB)) + packer.flush(zlib.Z_FULL_FLUSH)
        for more in (0, 1):
            last = jar_bytes(class_entries("A")).rjust(MIB + more, b"\0")
            data = bytearray(jar_bytes({"in.jar": zeros * 511 + zlib.compress(last, wbits=-15)}, zipfile.ZIP_STORED))
            for method in (8, data.rindex(b"PK\1\2") + 10):
                struct.pack_into("<H", data, method, zipfile.ZIP_DEFLATED)
                struct.pack_into("<I", data, method + 14, 512 * MIB + more)
            self.write("fat.jar", bytes(data))
            counts, findings = self.listed("fat.jar", cap_mib=640)
            self.assertEqual(counts["in.jar"], None if more else 1)
            self.assertEqual("over the limit of 512M" in findings, bool(more))

    def test_a_log_may_have_any_length(self) -> None:
        """Memory goes by the different names in it."""
        feed = "yes '[0.1s][info][class,load] A source: shared objects file' | head -n 1500000"
        self.assertEqual(self.within(f"{self.size} --loaded - --get loaded.archived", feed), "1500000\n")

    def test_names_in_a_log(self) -> None:
        """LIMIT_NAMES_BYTES"""
        name = "x" * 30000
        for count, saying in ((8800, "another application"), (9000, "names of its classes are over the limit of 256M")):
            self.past(f"{self.size} --loaded -", saying, f"seq -f 'a.%g{name} source: shared objects file' {count}")
