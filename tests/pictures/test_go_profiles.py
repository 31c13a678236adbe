"""Fresh profiles from Go read as Go's pprof reads them."""
import collections
import re

from harness import Case


class GoProfiles(Case):
    def pprof(self, *words):
        return self.command("go", "tool", "pprof", "-symbolize=none", *words, own_home=False).stdout

    def test_own_costs_and_labels(self):
        self.command("go", "build", "-o", "known", self.source("profiled.go"), own_home=False)
        self.command("./known", "200", "0")
        for name, unit in ("cpu.pprof", "ns"), ("heap.pprof", "B"):
            ours = collections.Counter()
            for stack, weight in self.folded(name).items():
                ours[stack.split(";")[-1]] += weight
            rows = re.findall(rf"^ *(\d+){unit} +\S+% +\S+% +\S+ +\S+% +(\S+)", self.pprof("-top", "-nodefraction=0", f"-unit={unit}", name), re.M)
            self.assertEqual(dict(ours), {function: int(flat) for flat, function in rows})
            self.assertTrue(ours)
        self.profconv("cpu.pprof", "-o", "out.pprof")
        self.assertIn("parse", self.pprof("-tags", "out.pprof"))
        self.assertEqual(self.pprof("-tags", "out.pprof"), self.pprof("-tags", "cpu.pprof"))
