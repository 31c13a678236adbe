"""`profconv diff` on profiles whose difference is known."""
import math
import re
import statistics
import xml.etree.ElementTree as ElementTree

from capture import Event, capture_of
from harness import Case

BASE = {"main;load;hash": 1000, "main;save;hash": 1000, "main;sort": 8000}
SLOWER = {**BASE, "main;save;hash": 2000, "main;sort": 7000}


class Diff(Case):
    def pair(self, base, new, **options):
        return self.save(capture_of(base, **options), "base.data"), self.save(capture_of(new, **options), "new.data")

    def cells(self, function, *words, **options):
        report = self.profconv("diff", *words, **options).stdout
        return next(re.sub(r"[\[\],%]", "", line).split() for line in report.splitlines() if line.endswith(f"  {function}"))

    def test_a_regression_fails_the_gate_and_names_its_caller(self):
        done = self.profconv("diff", *self.pair(BASE, SLOWER), "--fail-above", "2", status=1)
        self.assertRegex(done.stdout, r"20.00% +30.00% +\+10.00 .*regression +hash\n +\+10.00 from save")
        self.assertIn("hash", done.stderr)
        self.profconv("diff", "base.data", "new.data", "--fail-above", "10.5")
        self.profconv("diff", "base.data", "new.data")
        self.profconv("diff", "base.data", "base.data", "--fail-above", "0")

    def test_the_interval_is_the_documented_one(self):
        cells = self.cells("hash", *self.pair(BASE, SLOWER))
        sampling = (0.2 * 0.8 + 0.3 * 0.7) / 10000
        margin = 100 * statistics.NormalDist().inv_cdf(1 - 0.025 / 2) * math.sqrt(2 * sampling)
        self.assertAlmostEqual(float(cells[4]) - 10, margin, delta=0.02)

    def test_the_interval_comes_from_counts_not_periods(self):
        self.assertEqual(self.cells("hash", *self.pair(BASE, SLOWER)), self.cells("hash", *self.pair(BASE, SLOWER, period=10**6)))

    def test_spread_between_runs_widens_the_interval(self):
        def runs(side, shares):
            return [f"--{side}"] + [self.save(capture_of({"hot": share, "rest": 5000 - share}), f"{side}{i}.data")
                                    for i, share in enumerate(shares)]

        self.profconv("diff", *runs("base", [1000] * 3), *runs("new", [1300] * 3), "--fail-above=2", status=1)
        self.profconv("diff", *runs("base", [600, 1000, 1400]), *runs("new", [900, 1300, 1700]), "--fail-above=2")

    def test_too_few_samples(self):
        done = self.profconv("diff", *self.pair({"a": 4, "b": 6}, {"a": 6, "b": 4}), "--fail-above", "2")
        self.assertIn("Too few samples", done.stdout)

    def test_absolute_sees_what_shares_cannot(self):
        names = self.pair(BASE, {stack: 2 * count for stack, count in BASE.items()})
        self.profconv("diff", *names, "--fail-above", "2")
        self.assertEqual(self.cells("hash", *names, "--absolute", "--fail-above=2", status=1)[:3], ["20.00", "40.00", "+20.00"])

    def test_names_are_matched_across_builds(self):
        names = self.pair({"a.isra.0": 100, "b.llvm.123": 100, "c": 100, "_ZN1m1f17h0123456789abcdefE": 100},
                          {"a.constprop.1": 100, "b.llvm.987": 100, "c": 60, "c.cold": 40, "_ZN1m1f17hfedcba9876543210E": 100})
        self.assertEqual(self.profconv("diff", *names, "--format=folded").stdout,
                         "".join(f"app;{name} 100 100\n" for name in ("a", "b", "c", "m::f")))

    def test_junit_has_one_failure_for_each_regression(self):
        self.profconv("diff", *self.pair(BASE, SLOWER), "--fail-above=2", "-o", "out.xml", status=1)
        cases = ElementTree.parse(self.folder / "out.xml").findall(".//testcase[failure]")
        self.assertEqual([case.get("name") for case in cases], ["hash"])
        self.assertIn("save", cases[0].find("failure").text)

    def test_markdown_golden(self):
        text = self.profconv("diff", *self.pair(BASE, SLOWER), "--format=markdown").stdout
        self.assertIn("- `hash`: self 20.00% -> 30.00%, +10.00", text)
        self.assert_golden("diff.md", text)

    def test_folded_stacks_compare_only_with_their_like(self):
        for name in self.pair(BASE, SLOWER, period=10**6):
            self.profconv(name, "-o", f"{name}.folded")
        self.assertEqual(self.cells("hash", "base.data.folded", "new.data.folded")[:3], ["20.00", "30.00", "+10.00"])
        self.assertIn("only with folded", self.refusal("diff", "base.data.folded", "new.data"))
        self.assertIn("only with folded", self.refusal("diff", "base.data", "new.data.folded"))

    def test_unlike_events_are_refused(self):
        self.save(capture_of(BASE, Event("page-faults", type=1, config=2)), "faults.data")
        self.assertIn("page-faults", self.refusal("diff", self.save(capture_of(BASE)), "faults.data"))
        self.assertIn("BASE and NEW", self.refusal("diff", "perf.data"))
