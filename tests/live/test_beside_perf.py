"""Fresh captures, with perf as the oracle."""
import collections
import re

from harness import PERF_RECORD, Case, needs, needs_perf, under
from truth import TREE

SCRIPT = "const t=Date.now();while(Date.now()-t<500)JSON.parse(JSON.stringify([...Array(999).keys()].map(String)))"


def self_counts(report):
    counts = collections.Counter()
    for count, symbol in re.findall(r"^ +[\d.]+% +(\d+) +\[\.\] (?!0x|0000)(.*?) *$", report, re.M):
        counts[symbol] += int(count)
    return counts


@needs_perf
class BesidePerf(Case):
    def perf(self, *words):
        return self.command("perf", *words, "--no-inline", "-i", "perf.data").stdout

    def check_self_counts(self, program):
        options = ["--stdio", "--no-children", "-g", "none", "-n", "-s", "sym", "--no-demangle"]
        ours = self_counts(self.profconv(*options, "--dsos", program).stdout)
        theirs = self_counts(self.command("perf", "report", *options[:-3], "-s", "dso,sym", "--no-demangle", "--dsos", program,
                                          "-i", "perf.data").stdout)
        for counts in ours, theirs:  # perf 6.1 misnames some stubs
            for name in [name for name in counts if name.endswith("@plt") or name == "_init"]:
                del counts[name]
        self.assertGreater(len(ours), 2)
        self.assertEqual(ours, theirs)

    def test_self_counts_of_threads(self):
        self.perf_record(self.compile("threads.cpp", "-O1", "-fno-omit-frame-pointer"), stacks="fp")
        self.check_self_counts("program")

    @needs("node")
    def test_self_counts_of_node(self):
        self.perf_record("node", "-e", SCRIPT, event="cpu-clock:u", stacks="fp")
        self.check_self_counts(self.rows("--no-children", "-s", "dso")[0][1])

    def test_script(self):
        self.compile("tree.c", "-O0", "-static")
        for words, event, stacks in (([], "page-faults/period=1/u", "fp"), ([], "page-faults/period=1/u", None),
                                     (["--sample-cpu", "-F", "20000"], "page-faults:u,minor-faults:u", "fp"),
                                     (["-d", "-c", "3"], "page-faults:u", None)):
            self.perf_record(*words, "./program", event=event, stacks=stacks)
            ours, theirs = self.profconv("--format=script", "--no-inline").stdout, self.perf("script")
            self.assertIn("leaf+0x", ours)
            self.assert_same_script(ours, theirs)

    def test_time_0_beside_a_timed_event(self):
        self.perf_record(self.compile("tree.c", "-O2"), stacks=None,
                         event="page-faults/period=1,call-graph=fp/u,minor-faults/period=1,time=0,call-graph=no/u")
        self.assertEqual(self.folded("-e", "minor-faults")["program;leaf"], 61)

    def test_threads_folder_and_pipe(self):
        self.perf_record("--threads", "-o", "parts", self.compile("tree.c", "-O2"))
        self.assertEqual(under(self.folded("parts"), "run"), TREE)
        stream = self.command(*PERF_RECORD, "-z", "-m2048", "-e", "page-faults/period=1/u", "--user-callchains",
                              "--call-graph=dwarf", "-o", "-", "./program", binary=True).stdout
        self.assertEqual(under(self.folded("-", stdin=stream), "run"), TREE)

    def test_repacking_unwinds_and_keeps_names(self):
        self.perf_record(self.compile("tree.c", "-O2"))
        before = self.profconv("--lines", "--format=folded").stdout
        self.profconv("--format=perf", "-o", "small.data")
        self.assertRegex(self.command("perf", "script", "-i", "small.data", "--no-inline").stdout, r"leaf\+.*\n.* mid\+.*\n.* run\+")
        (self.folder / "program").unlink()
        self.assertEqual(self.profconv("small.data", "--lines", "--format=folded").stdout, before)
        self.assertLess((self.folder / "small.data").stat().st_size * 10, (self.folder / "perf.data").stat().st_size)

    @needs("node")
    def test_perf_inject(self):
        script = "function hot(){let s=0;for(let i=0;i<3e6;i++)s+=i%7;return s};for(const t=Date.now();Date.now()-t<400;)hot()"
        self.perf_record("-k", "mono", "node", "--perf-prof", "-e", script, event="cpu-clock:u", stacks="fp")
        self.write(".perfconfig", "[buildid]\ndir = /dev/null\n")  # or it makes folders for each of 2,000 functions
        self.command("perf", "inject", "--jit", "-i", "perf.data", "-o", "injected.data")
        self.assertEqual(self.rows("injected.data", "--no-children", "-s", "dso,sym")[0][1:], ["[JIT]", "[.] hot"])

    def test_lists_of_fields_agree_with_perf_report(self):
        program = self.compile("tree.c", "-O2", "-fno-omit-frame-pointer")
        for stacks in None, "fp":
            self.perf_record("-d", program, stacks=stacks)
            report = self.command("perf", "report", "-i", "perf.data", "--stdio", "--no-children", "-g", "none", "-F", "sample,sym").stdout
            wanted = {name: int(count) for count, name in re.findall(r"^ +(\d+) +\[\.\] (leaf|mid) *$", report, re.M)}
            self.assertEqual(len(wanted), 2)
            for fields in "+pid", "+addr", "+misc", "+insn", "-period", "-time", "comm,tid,ip,sym", "ip,sym,dso", "tid,period,ip,sym,symoff":
                own = collections.Counter()
                for stack, weight in self.folded(self.write("text", self.perf("script", "-F", fields))).items():
                    own[stack.split(";")[-1]] += weight
                self.assertEqual({name: own[name] for name in wanted}, wanted, (stacks, fields))
