"""The gate on other profilers' events."""
import random

from binary_profiles import pprof
from gate import Gate
from harness import GOLDEN


class Imported(Gate):
    def profile(self, name, kind, stacks):
        return self.write(name, pprof(kind, [(stack, [weight]) for stack, weight in stacks.items()]))

    def counted(self, name, parse):
        archive = self.profconv(self.profile(name, "Ir/count", {"main;parse": parse, "main;encode": 1000}), "--format=xml").stdout
        return self.write(name, archive.replace('flags="stacks', 'flags="exact stacks'))

    def test_unlike_units_are_not_compared(self):
        names = [self.profile(unit, f"cost/{unit}", {"main": len(unit)}) for unit in ("bytes", "nanoseconds")]
        for options in [], ["--shares"]:
            self.assertIn("nanoseconds here, and bytes there", self.refusal("diff", *names, *options))
        self.profconv(*names, "-o", "both.xml")
        self.assertIn("not all of its runs", self.refusal("diff", "both.xml", "both.xml"))

    def test_exact_counts_have_no_noise(self):
        base, new = self.counted("base", 1000), self.counted("new", 1010)
        self.assertRegex(self.profconv("diff", base, new, "--fail-above=0.1", status=1).stdout, r"^Slower by 0.50% \(0.50 to 0.50\) in 1 run a side: parse")
        self.profconv("diff", base, new, "--fail-above=0.6")
        self.assertIn("parse", self.profconv("diff", base, new, "--shares", "--fail-above=0.1", status=1).stdout.splitlines()[0])
        for options in [], ["--shares"]:
            self.profconv("diff", "--base", base, base, base, "--new", base, "--fail-above=0", *options)

    def test_bytes_show_as_bytes(self):
        names = [self.profile(f"{count}", "space/bytes", {"main;grow": count * 10**6, "main;keep": 501 * 10**6}) for count in (500, 900)]
        self.assertIn("grow went from 500 MB to 900 MB", self.profconv("diff", *names).stdout)
        self.assertEqual(self.judge(*names, status=1)["unit"], "bytes")

    def test_scaled_samples_are_not_taken_for_counts(self):
        for kind, period in ("space/bytes", 524288), ("objects/count", 10923), ("wall/nanoseconds", 10**7), ("delay/nanoseconds", 10**5):
            for seed in range(8):
                generator = random.Random(seed)
                for name in "base", "new":
                    samples = [(f"main;f{generator.randrange(12)}", [period + generator.randrange(999)]) for _ in range(generator.randrange(54, 67))]
                    self.write(name, pprof(kind, samples))
                self.assertNotIn("Slower", self.profconv("diff", "base", "new").stdout, (kind, seed))

    def test_another_profilers_wall_keeps_its_counts(self):
        self.write("in", pprof("samples/count wall/nanoseconds", [("main", [700, 7 * 10**9])]))
        self.assertEqual(self.judge("in", "in", status=4)["base"]["samples"], 700)

    def test_folded_stacks_compare_by_shares(self):
        stacks = {"main;parse>scan": 4000, "main;encode": 4000, "main;store;?": 2000}
        other = self.profile("other", "samples/count", stacks)
        for command in "", "program;", "main;":
            for options in [], ["--no-inline"]:
                lines = self.profconv(other, "--format=folded", *options).stdout.splitlines(True)
                same = self.write("same", "".join(command + line for line in lines))
                for names in (other, same), (same, other):
                    result = self.judge(*names, "--shares")
                    self.assertEqual(result["moved"], [])
                    self.assertEqual([row for row in result["functions"] if row["self"]["before"] != row["self"]["after"]], [])
            slower = self.write("slower", same.read_text().replace("encode 4000", "encode 6000"))
            self.assertEqual([cause["function"] for cause in self.judge(other, slower, "--shares", status=1)["causes"]], ["encode"])
        self.assertIn("--shares", self.refusal("diff", other, same))

    def test_an_archive_equals_its_folded_stacks(self):
        self.profconv(GOLDEN / "version-2.xml", "-o", "out.folded")
        rows = self.profconv("diff", GOLDEN / "version-2.xml", "out.folded", "--shares", "--format=folded").stdout.splitlines()
        self.assertEqual([row for row in rows if row.split()[-1] != row.split()[-2]], [])
