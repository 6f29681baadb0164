"""`policy`, --policy and --hints. Values are worked out by hand; tests/jvm/test_policy.py has real starts."""

import json
import math
from typing import Any

from tests.policies import exported, facts, replay_recordings, saved, without
from tests.support import ROOT, CommandTest, finding_ids

A25 = ("--release", "25", "--cpu", "aarch64")
X25 = ("--release", "25", "--cpu", "x86_64")
COMPACT = "-XX:+UseCompactObjectHeaders"
ONE_ROW = ("--va-bits", "47", "--page-size", "4k", "--", "-Xmx1g", "-XX:+UseG1GC", "-XX:-UseCompactObjectHeaders")
SAVED = ROOT / "tests/fixtures/policies/schema_1.json"
ANYWHERE = {"name": "anywhere", "method": "os"}


def policy(*attempts: Any) -> bytes:
    return json.dumps({"schema": 1, "attempts": attempts}).encode()


def listed(*addresses: str, **more: Any) -> Any:
    return {"name": "mine", "method": "list", "addresses": addresses} | more


class Export(CommandTest):
    def test_names_and_order_are_those_of_plan(self) -> None:
        for cpu in "x86_64", "aarch64", "riscv64", "ppc64le", "ppc64", "s390x":
            for release in 17, 21, 22, 23, 24, 25, 26, 27, 28:
                file = exported(cpu, release)
                words = ("plan", "--cpu", cpu, "--release", release, "--seed", "5")
                plan = self.report(*words)
                for cds, name in (True, "with-cds"), (False, "without-cds"):
                    self.assertEqual(
                        [a["name"] for a in file["attempts"] if name in a["passes"]],
                        [a["name"] for a in plan["attempts"] if a["cds"] == cds and a["name"] != "requested"],
                    )
                replayed = self.report(*words, "--policy", "-", stdin=json.dumps(file).encode())
                self.assertEqual(facts(replayed), facts(plan))

    def test_exported_policies_replay_the_recordings(self) -> None:
        replay_recordings(self, 12)

    def test_a_list_is_plain_addresses_with_its_order(self) -> None:
        (steps,) = (a for a in exported("aarch64", 21)["attempts"] if a["name"] == "steps")
        gigabytes = [*range(4, 32, 4), *range(32, 1024, 32)]
        self.assertEqual((steps["addresses"], steps["order"]), ([hex(n << 30) for n in gigabytes], None))
        (eor,) = (a for a in exported("aarch64", 25)["attempts"] if a["name"] == "eor")
        self.assertEqual((len(eor["addresses"]), len(eor["order"]), eor["order"][:4]), (120, 64, [60, 1, 62, 3]))
        self.assertIn("38 tries among 38 addresses", self.run_ok("policy", "--release", 21, "--cpu", "aarch64").out)

    def test_a_saved_file_is_still_read_and_written_back_alike(self) -> None:
        written = self.report("policy", *A25, "--policy", SAVED)
        self.assertEqual(written["attempts"], json.loads(SAVED.read_text())["attempts"])
        self.assertEqual(self.report("plan", *A25, "--policy", SAVED, "--", "-Xmx1g")["layout"]["base"], "0x2000000000")

    def test_a_32_bit_jvm_has_no_attempts(self) -> None:
        self.assertEqual(exported("arm32", 25)["attempts"], [])


class Use(CommandTest):
    def plan(self, text: bytes, *words: str, status: int = 0) -> Any:
        return self.report("plan", "--policy", "-", *words, stdin=text, status=status)

    def test_every_report_says_that_the_policy_is_not_a_jdks(self) -> None:
        file = self.write("mine.json", policy(ANYWHERE))
        log = ROOT / "examples/hs_err_zero_klass_id.log"
        for words in ("plan", *X25), ("check", *X25, "--archive-size", "1g"), ("compare", *X25), ("explain", log):
            with self.subTest(words[0]):
                report = self.report(*words, "--policy", file)
                self.assertEqual(report["target"]["policy"], str(file))
                self.assertEqual({attempt["name"] for attempt in report["attempts"]}, {"anywhere"})
                self.assertIn("The policy is not a JDK's", self.run_ok(*words, "--policy", file).out)

    def test_explain_holds_a_log_against_the_file(self) -> None:
        log = ROOT / "examples/hs_err_zero_klass_id.log"
        report = self.report("explain", log, "--policy", "-", stdin=policy(listed("64G")))
        self.assertIn("impossible-address", finding_ids(report))

    def test_a_list_is_tried_in_its_order(self) -> None:
        maps = self.write("maps", "400000000-400001000\n")  # At 16G.
        words = (*X25, "--maps", str(maps), "--", "-Xmx1g")
        for more, base, odds in (
            ({}, 32, 1),
            ({"order": [2, 1]}, 48, 1),
            ({"start": "random", "order": [0]}, 32, 2 / 3),
        ):
            report = self.plan(policy(listed("16G", "32G", "48G", **more), ANYWHERE), *words)
            self.assertEqual(report["layout"]["base"], hex(base << 30))
            self.assertAlmostEqual(report["attempts"][0]["probability"], odds)

    def test_passes_and_a_fixed_address(self) -> None:
        fixed = {"name": "here", "method": "fixed", "window": "8G", "passes": ["without-cds"]}
        report = self.plan(policy(fixed), *X25, "--", "-Xmx1g")
        self.assertEqual(finding_ids(report), ["no-room-for-archive"])
        self.assertEqual((report["layout"]["class_space"]["start"], report["layout"]["base"]), ("0x200000000", "0x0"))

    def test_crashes_are_counted_exactly_in_a_wide_window(self) -> None:
        """The first slot begins at 4T and ends below 8T - 2G, so only its multiples of 4G can be decoded."""
        window = {"from": "4096G", "to": hex((128 << 40) + (4096 << 30) + (1040 << 20))}
        probe = {"name": "wide", "method": "probe", "window": window}
        report = self.plan(policy(probe), *A25, "--va-bits", "48", "--", "-Xmx1g", status=1)
        points = (((1 << 47) - (1040 << 20) - (4 << 40) >> 24) + 1) // 32
        self.assertEqual(report["attempts"][0]["addresses"], points)
        self.assertAlmostEqual(report["start_probability"], math.ceil(points / 256) / points)

    def test_no_attempt_means_no_start(self) -> None:
        self.assertEqual(self.plan(policy(), *X25, status=1)["start_probability"], 0)

    def test_a_file_as_people_save_or_paste_it(self) -> None:
        text = SAVED.read_text()
        clean = self.plan(text.encode(), *A25)
        for variant in "\ufeff" + text.replace("\n", "\r\n"), f"$ cat mine.json\n```json\n{text}```\n$ \n":
            self.assertEqual(self.plan(variant.encode(), *A25), clean)


class BadFiles(CommandTest):
    def test_each_fault_names_its_line_and_cause(self) -> None:
        good = SAVED.read_text()
        for old, new, cause in (
            ('"schema": 1', '"schema": 2', "for a later klassplan"),
            ('"method": "os"', '"method": "mmap"', 'must be one of "fixed", "probe", "list", "os"'),
            ('"method": "os"', '"method": os', "invalid token"),
            ('"method": "os"', '"method": "os", "method": "os"', "duplicate"),
            ('"method": "os"', '"method": "os", "alignement": true', '"alignement" is no key'),
            ('"method": "os"', '"method": "os", "addresses": null', '"addresses" is no key'),
            ('"name": "anywhere"', '"name": null', "must be a string"),
            ('"alignment": "0x100000000"', '"alignment": "3G"', "power of two"),
            ('"alignment": "0x100000000"', '"alignment": 4096', "from 16M"),
            ('"0x3000000000"', '"0x3000001000"', "not a multiple of the alignment"),
            ('"0x3000000000"', '"0x10000000000000000"', "below 2^64"),
            ('"0x3000000000"', "0", "above 0"),
            ('"to": "0x1000000000000"', '"to": "4G"', 'must lie above "from"'),
            ('"window": "unscaled"', '"window": "above-heap"', '"unscaled", "zero-based"'),
            ('"with-cds"', '"cds"', '"with-cds", "without-cds"'),
            ('"start": "first"', '"start": false', '"random", "first"'),
            ('"order": null', '"order": [0, -1]', "whole numbers"),
        ):
            with self.subTest(new):
                line = good[: good.index(old)].count("\n") + 1
                bad = good.replace(old, new, 1).encode()
                said = self.run_ok("plan", *A25, "--policy", "-", stdin=bad, status=2).err
                self.assertIn(f"standard input: line {line}: ", said)
                self.assertIn(cause, said)

    def test_a_missing_key_is_blamed_on_its_object(self) -> None:
        text = b'{"schema": 1,\n\n "attempts": [{"name": "a\\"[", "method": "os"},\n {\n"name": "b"}]}'
        self.refused("plan", *X25, "--policy", "-", stdin=text, status=2, saying='line 4: "method" is missing')
        for text in b"", b"[]", b"{}", b'{"schema": 1}', b"\x7fELF\0":
            self.refused("plan", *X25, "--policy", "-", stdin=text, status=2, saying="line 1: ")

    def test_limits(self) -> None:
        many = [hex(n << 32) for n in range(1, 1026)]
        for within, past, saying in (
            (policy(*[ANYWHERE] * 32), policy(*[ANYWHERE] * 33), "over the limit of 32 attempts"),
            (policy(listed(*many[:-1])), policy(listed(*many)), "over the limit of 1024 addresses"),
            (policy(listed("8G", order=[0] * 1024)), policy(listed("8G", order=[0] * 1025)), "limit of 1024 tries"),
        ):
            self.run_ok("plan", *X25, "--policy", "-", "--map", "--", "-Xmx1g", stdin=within)
            self.refused("plan", *X25, "--policy", "-", stdin=past, status=2, saying=saying)


class Against(CommandTest):
    def test_a_policy_is_no_change_from_itself(self) -> None:
        rows = (14 * 5 * 7 - 1) * 2 * 2  # ZGC refuses the heap of 128G with 39 bits.
        for against in "25", saved(exported("aarch64", 25)):
            report = self.report("policy", *A25, "--against", against)
            self.assertEqual((report["rows"], report["changed_rows"], report["groups"]), (rows, 0, []))

    def test_jdk_25_trades_randomness_for_a_short_mov_on_x86_64(self) -> None:
        report = self.report("policy", *X25, "--against", "24", status=1)
        (group,) = report["groups"]
        self.assertEqual((group["worse"], group["better"]), (["randomness"], ["decoding"]))
        self.assertEqual(group["conditions"], "with CDS")
        self.assertEqual((group["before"]["decode_mode"], group["after"]["decode_mode"]), ("add64", "add32"))
        allowed = self.report("policy", *X25, "--against", "24", "--allow", "less-random-base")
        self.assertEqual([finding["severity"] for finding in allowed["findings"]], ["warning"])

    def test_compact_headers_shrink_the_low_window_on_s390x(self) -> None:
        (group,) = self.report("policy", "--release", "25", "--cpu", "s390x", "--against", "23")["groups"]
        self.assertEqual(group["conditions"], "with CDS; with compact headers")
        self.assertEqual((group["before"]["attempt"], group["after"]["attempt"]), ("unscaled", "bits-32-47"))
        self.assertIn("unscaled in [0x0, 0x400000)", group["cause"])

    def test_dropping_eor_crashes_with_compact_headers(self) -> None:
        file = saved(without(exported("aarch64", 25), "eor"))
        report = self.report("policy", *A25, "--against", file, status=1)
        self.assertEqual(finding_ids(report), ["starts-less-often"])
        self.assertRegex(report["findings"][0]["message"], "crashes .* 978 of 1956 rows: with compact headers")
        # Of the 1023 multiples of 4G in the first slot, 55 are runs of ones.
        worst = report["groups"][0]
        self.assertAlmostEqual(worst["after"]["abort_probability"], 1 - 55 / 1023)
        plan = self.report("plan", *A25, "--policy", file, *worst["example"], status=1)
        self.assertEqual(plan["start_probability"], worst["after"]["start_probability"])
        spelled_out = self.report("policy", *A25, "--policy", file, "--against", "25", status=1)
        self.assertEqual(spelled_out["groups"], report["groups"])
        back = self.report("policy", *A25, "--policy", saved(exported("aarch64", 25)), "--against", file, status=1)
        self.assertNotIn("starts-less-often", finding_ids(back))

    def test_bits_of_randomness(self) -> None:
        """With the first of four entries blocked, the second is twice as likely: 1.5 bits."""
        maps = self.write("maps", "1000000000-1000001000\n")
        old = self.write("old", policy(listed("64G", "128G", "192G", "256G", start="random")))
        new = self.write("new", policy(listed("128G")))
        words = ("policy", *X25, "--policy", new, "--against", old, *ONE_ROW, "-Xshare:on")
        (group,) = self.report(words[0], "--maps", maps, *words[1:], status=1)["groups"]
        self.assertEqual((group["rows"], group["where"]["maps"]), (2, ["no map", str(maps)]))
        self.assertAlmostEqual(group["before"]["random_bits"], 2, places=4)
        self.assertEqual(group["after"]["random_bits"], 0)
        new.write_bytes(policy(listed("64G", "128G", "256G", "512G", "1T", "2T", start="random", order=[0])))
        groups = self.report(words[0], "--maps", maps, *words[1:], status=1)["groups"]
        self.assertEqual([(g["worse"], g["better"]) for g in groups], [(["start"], []), ([], ["randomness"])])
        self.assertAlmostEqual(groups[0]["before"]["random_bits"], 1.5, places=4)

    def test_a_lost_archive_and_a_longer_decoding(self) -> None:
        only_without = ANYWHERE | {"passes": ["without-cds"]}
        report = self.report("policy", *X25, "--against", "-", *ONE_ROW, stdin=policy(only_without), status=1)
        self.assertEqual(finding_ids(report), ["maps-archive-less-often", "longer-decoding"])
        self.assertEqual([group["worse"] for group in report["groups"]], [["archive", "decoding"], ["decoding"]])

    def test_refused_flags_are_no_pass(self) -> None:
        report = self.report("policy", *X25, "--against", "24", "--", "-XX:ObjectAlignmentInBytes=7", status=1)
        self.assertIn("nothing-compared", finding_ids(report))

    def test_an_extrapolated_release_is_marked_on_either_side(self) -> None:
        for target, other in ("25", "99"), ("99", "25"), ("99", "99"):
            words = ("policy", "--release", target, "--cpu", "x86_64", "--against", other, *ONE_ROW)
            self.assertEqual(finding_ids(self.report(*words)), ["unknown-release"])

    def test_no_input_overrides_another(self) -> None:
        self.refused("policy", *X25, "--against", "24", "--heap", "4g", *ONE_ROW, status=64, saying="-Xmx")
        self.refused("policy", *X25, "--against", "-", "--policy", "-", status=64, saying="only one")

    def test_wrong_usage(self) -> None:
        for words, saying in (
            (("--against", "11"), "there are no rules for JDK 11"),
            (("--heap", "1g"), "only with --against"),
            (("--against", "24", "--allow", "all"), "none of starts-less-often"),
            (("--against", "24", "--seed", "1"), "pick one start"),
            (("mine.json",), "goes after --policy"),
        ):
            self.refused("policy", *X25, *words, status=64, saying=saying)


class Questions(CommandTest):
    def test_jdk_21_on_aarch64_tries_38_addresses(self) -> None:
        words = ("plan", "--release", "21", "--cpu", "aarch64", "--maps", "-", "--", "-Xmx1g")
        steps = self.report(*words, stdin=b"100000000-10000000000\n", status=1)["attempts"][0]
        self.assertEqual((steps["tries"], len(steps["tried"]), steps["tried"][-1]), (38, 38, hex(992 << 30)))
        self.assertIn("its list: 4G 8G 12G", self.run_ok(*words, stdin=b"100000000-10000000000\n", status=1).out)

    def test_a_map_without_room_names_its_largest_hole(self) -> None:
        maps = b"0-10000\n10000000-20000000\n40000000-800000000000\n"
        report = self.report("plan", *X25, "--maps", "-", "--", "-Xmx32m", stdin=maps, status=1)
        self.assertEqual(report["attempts"][-1]["largest_hole"]["size"], 512 << 20)
        hole = "the largest hole is 512M, at [0x20000000, 0x40000000), and 1G is needed"
        self.assertEqual(report["attempts"][-1]["blocked_by"], hole)
        self.assertIn(hole, report["findings"][0]["message"])
        self.assertNotIn("[0x0, 0x10000)", json.dumps(report))

    def test_a_kernel_that_ignores_hints(self) -> None:
        report = self.report("plan", *X25, "--hints", "ignored", "--", "-Xmx1g")
        self.assertEqual((report["layout"]["attempt"], report["heap"]["mode"]), ("anywhere", "Non-zero based"))
        self.assertEqual(self.report("plan", *X25, "--hints", "ignored", "--seed", 1)["layout"]["attempt"], "anywhere")
        old = self.report("plan", "--release", "21", "--cpu", "aarch64", "--hints", "ignored", status=1)
        self.assertEqual(old["start_probability"], 0)
        zgc = self.report("plan", *X25, "--hints", "ignored", "--", "-Xmx1g", "-XX:+UseZGC", status=1)
        self.assertIn("Failed to reserve 1G address space for Java heap", zgc["findings"][0]["message"])

    def test_whether_a_cpu_can_decode_an_encoding(self) -> None:
        for encoding, more, mode, why in (
            ("0x300000000:10", (), "xor", ""),
            ("0x500000000:0", (), "movk", ""),
            ("0x500000000:10", (), None, "one run of set bits; movk with shift 10 needs a multiple of 4T"),
            ("0x500000000:10", ("--release", "28"), "fallback", ""),
            ("0x80000000:0", ("--range", "2g"), "xor", ""),
            ("0x80000000:0", ("--range", "2049m"), None, "a range of at most 2G"),
        ):
            report = self.report("decode", "--encoding", encoding, "--cpu", "aarch64", *more, status=int(not mode))
            self.assertEqual((report["decodable"], report["decode"]["mode"]), (bool(mode), mode))
            self.assertIn(why, "".join(finding["message"] for finding in report["findings"]))
        report = self.report("decode", "--encoding", "0x500000000:10", "--cpu", "x86_64", "1")
        self.assertEqual((report["decode"]["mode"], report["results"][0]["address"]), ("add64", "0x500000400"))
        self.refused("decode", "--encoding", "0:0", "--range", "1g", "1", status=64, saying="together with --cpu")

    def test_a_range_beyond_the_reach_of_an_id_is_not_decodable(self) -> None:
        report = self.report("decode", "--encoding", "0x500000000:0", *A25, "--range", "8g", status=1)
        self.assertIs(report["decodable"], False)
        self.assertIn("cannot decode", report["verdict"])

    def test_explain_says_that_a_base_cannot_be_decoded(self) -> None:
        words = ("plan", "--release", "25", "--cpu", "riscv64", "--at", "0x1500000000", "-f", "vminfo")
        block = self.run_ok(*words, "--", "-Xmx1g", COMPACT).out.encode()
        report = self.report("explain", *A25, stdin=block, status=1)
        self.assertIs(report["consistent"], False)
        self.assertIn("multiple of 4T", report["findings"][0]["message"])
