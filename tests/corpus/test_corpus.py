"""Captures from other people's machines. SHARED names the folder that has them and their checks."""
import collections
import os
import pathlib
import re
import struct
import sys

from capture import ADDR, CPU, DATA_SRC, IP, TID, TIME
from harness import PROFCONV, ROOT, Case, needs_perf, without_timeline
from sysfs import INTEL_EVENTS, INTEL_FORMAT, SysfsCase

SHARED = pathlib.Path(os.environ["SHARED"]).resolve()
CAPTURES = sorted(SHARED.glob("corpus/*.data"))


class Corpus(Case):
    def test_expected_figures(self):
        for options in [], ["--c2c"]:
            self.assertRegex(self.command(SHARED / "tools/check-corpus", *PROFCONV, *options).stdout, r"\d passed, 0 failed\n$")

    @needs_perf
    def test_reports_are_perfs(self):
        self.assertIn(" 0 failed", self.command(SHARED / "tools/compare-with-perf", *PROFCONV, "--seeds=1,2,3,5,19,36").stdout)

    def test_archives_are_valid_and_give_the_same_bytes(self):
        self.assertGreater(len(CAPTURES), 50)
        for capture in CAPTURES:
            self.profconv(capture, "-o", "a.xml")
            self.command("xmllint", "--noout", "--schema", ROOT / "schemas/profconv-3.xsd", "a.xml")
            for name in "stdio", "folded", "xml", "c2c", "svg", "pprof":
                status = 2 if name == "c2c" and not capture.name.startswith(("c2c-", "mem-")) else 0
                direct = self.profconv(capture, "--format", name, status=status, binary=True)
                again = self.profconv("a.xml", "--format", name, status=status, binary=True)
                self.assertTrue(direct.stdout == again.stdout, (capture.name, name))
            self.profconv(capture, "--lines", "-o", "lines.xml")
            direct, again = (self.profconv(path, "--format=html", binary=True).stdout for path in (capture, "lines.xml"))
            self.assertTrue(without_timeline(direct) == again, capture.name)

    def test_repacking_keeps_every_stack(self):
        for capture in CAPTURES:
            direct = self.profconv(capture, "--format=folded")
            if "hardware trace" in direct.stderr:
                self.assertIn("would lose", self.refusal(capture, "--format=perf", "-o", "again.data"))
                continue
            self.profconv(capture, "--format=perf", "-o", "again.data")
            self.assertTrue(direct.stdout == self.profconv("again.data", "--format=folded").stdout, capture.name)

    @needs_perf
    def test_payloads_and_branches_are_perfs(self):
        old = SHARED / "corpus/tracepoint-old-no-features.data"
        self.assertEqual(self.profconv("script", old).stdout, self.command("perf", "script", "-f", "-i", old).stdout)
        for capture in SHARED.glob("corpus/branch-*.data"):
            options = "-b", "-i", capture, "--stdio", "-g", "none", "--no-children", "-t", "\t", "-F", "period,mispredict"
            lines = self.command("perf", "script", "-f", "-i", capture, "-F", "brstack").stdout
            outcomes = collections.Counter(re.findall(r"(?<!0x0/0x0)/([MP])/[-X]/", lines))
            self.assertEqual({row[1]: int(row[0]) for row in self.rows(*options)}, dict(N=outcomes["P"], Y=outcomes["M"]), capture.name)

    def test_damaged_copies(self):
        count = os.environ.get("DAMAGED_COPIES", "1000")
        done = self.command(sys.executable, ROOT / "tests/fuzz/damage.py", "--copies", count, *PROFCONV, *CAPTURES)
        self.assertEqual(re.match(r"\d+", done.stdout)[0], count)


class MemoryEvents(SysfsCase):
    def check_first_event(self, name, *options):
        content = (SHARED / "corpus" / name).read_bytes()
        (at,) = struct.unpack_from("<Q", content, 24)
        kind, config, fields, config1 = struct.unpack_from("<I4xQ8xQ24xQ", content, at)
        ours, needed = self.attributes("--c2c", *options)[0], IP | TID | TIME | ADDR | CPU | DATA_SRC
        self.assertEqual((ours["type"], ours["config"], ours["config1"], ours["sample_type"] & needed),
                         (kind, config, config1, fields & needed))

    def test_intel(self):
        self.pmu("cpu", 4, {**INTEL_FORMAT, **INTEL_EVENTS})
        self.check_first_event("mem-intel-weight-struct-numa2-5.17.data", "--ldlat=64")

    def test_amd(self):
        self.pmu("ibs_op", 11, {})
        self.check_first_event("c2c-amd-ibs-ring-6.8.data")
