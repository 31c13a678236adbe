"""Go's pprof reads the figures that the stdio report has."""
import random
import re

from capture import Event, capture_of, random_capture
from harness import GOLDEN, Case


class Pprof(Case):
    def pprof(self, *options):
        return self.command("go", "tool", "pprof", "-nodefraction=0", "-symbolize=none", *options, "out.pprof", own_home=False).stdout

    def top(self, *options):
        rows = re.findall(r"^ *(\d+) +\S+% +\S+% +(\d+) +([\d.]+)% +(.*)$", self.pprof("-top", *options), re.M)
        return {name: (int(flat), int(total), float(share)) for flat, total, share, name in rows}

    def check_against_stdio(self, capture):
        self.profconv(capture, "-o", "out.pprof")
        theirs, rows = self.top("-noinlines"), self.rows(capture, "-s", "sym", "--show-total-period", "--no-inline")
        self.assertEqual({name: flat for name, (flat, _, _) in theirs.items()}, {row[3][4:]: int(row[2]) for row in rows})
        for children, _, _, name in rows:
            self.assertAlmostEqual(theirs[name[4:]][2], float(children[:-1]), delta=0.051)

    def test_self_and_total(self):
        for seed in range(5):
            self.check_against_stdio(self.save(random_capture(random.Random(seed))[0]))
        self.check_against_stdio(GOLDEN / "version-1.data")

    def test_inline_frames_lines_and_mappings(self):
        self.profconv(GOLDEN / "version-1.xml", "--lines", "-o", "out.pprof")
        self.assertEqual(self.top()["inner (inline)"][:2], (7, 18))
        self.assertRegex(self.pprof("-top", "-lines"), r"leaf \S*tree.c:5\n")
        self.assertRegex(self.pprof("-raw"), r"/tree [0-9a-f]{40} \[FN\]\[FL\]\[LN\]\[IN\]")

    def test_one_sample_type_for_each_event(self):
        capture = capture_of({"main;one": 3, "two": 0}, Event(), Event("faults", config=1))
        capture.sample("main;two", 5, event=1)
        self.profconv(self.save(capture), "-o", "out.pprof")
        self.assertEqual((self.top()["one"][0], self.top("-sample_index=faults")["two"][0]), (3, 5))
