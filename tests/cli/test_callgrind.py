"""Reading and writing the Callgrind format."""
import collections
import random
import re

from capture import capture_of, random_capture
from harness import Case, needs

VALGRIND = """# callgrind format
creator: callgrind-3.19.0
positions: instr line
events: Ir Dr
ob=(1) /bin/app
fl=(1) /src/a.c
fn=(1) main
0x10 7 1 1
cob=(2) /lib/b.so
cfi=(2) b.c
cfn=(2) f<&'a str>'2'main
calls=0 0x80 30
+1 +1 900 900
fi=(3) a.h
+1 -5 2
jump=1 +4 +9
* *
ob=(2)
fl=(2)
fn=(2)
+3 * 40 5
totals: 43 6
"""


def leaves(stacks):
    own = collections.Counter()
    for stack, weight in stacks.items():
        own[stack.split(";")[-1]] += weight
    return dict(own)


class Callgrind(Case):
    def read(self, text, *words, **options):
        return self.folded(self.write("in.txt", text), *words, **options)

    def annotated(self, *words):
        done = self.command("callgrind_annotate", "--threshold=100", "--auto=no", "--show-percs=no", *words)
        self.assertEqual(done.stderr, "")
        costs = collections.Counter()
        for cost, name in re.findall(r"^ *([\d,]+) +[^:\n]+:(.+?)(?: \[[^ ]*\])?$", done.stdout.split("file:function")[1], re.M):
            costs[name] += int(cost.replace(",", ""))
        return dict(+costs)

    def test_own_costs_lines_and_callers(self):
        self.assertEqual(self.read(VALGRIND, "--lines"), {"main a.c:7": 1, "main a.h:3": 2, "main;f<&'a str> b.c:3": 40})
        self.assertEqual(self.read(VALGRIND, "--event", "Dr"), {"main": 1, "main;f<&'a str>": 5})
        self.assertEqual(self.rows("in.txt", "--event", "Ir", "-s", "dso,sym")[0], ["100.00%", "6.98%", "app", "[.] main"])

    def test_negative_costs_are_an_event(self):
        text = "events: Time Memory\nfl=a.php\nfn=it's\n1 2 30\n1 2 -10\n"
        self.assertEqual(self.read(text, "--event", "Memory"), {"it's": 30})
        self.assertEqual(self.read(text, "--event", "Memory-negative"), {"it's": 10})

    def test_damage(self):
        for text in VALGRIND[:VALGRIND.index("0 5\n")], VALGRIND[:VALGRIND.index("ob=(2)\n")], VALGRIND.replace("fn=(2)\n", "fn=(9)\n"):
            self.assertEqual(self.read(text, status=3), {"main": 3})
        for body, cause in ("1 2", "no function"), ("fn=f\n1 x", "not a whole number"), ("fn=(1)", "not defined"):
            self.assertIn(cause, self.refusal(self.write("in.txt", f"events: Ir\n{body}\n")))

    def test_own_costs_survive_the_round_trip(self):
        for seed in range(25):
            capture, truth = random_capture(random.Random(seed))
            self.profconv(self.save(capture), "-o", "callgrind.out.1")
            self.assertEqual(self.folded("callgrind.out.1", "--event", "cycles"), leaves(truth), seed)

    def test_events_and_lines_survive_the_round_trip(self):
        self.profconv(self.write("in.txt", VALGRIND), "--lines", "-o", "a.callgrind")
        for event in "Ir", "Dr":
            self.assertEqual(self.folded("a.callgrind", "--lines", "--event", event), leaves(self.folded("in.txt", "--lines", "--event", event)))

    @needs("callgrind_annotate")
    def test_callgrind_annotate_reads_the_export(self):
        stacks = {"main;a;a;b": 5, "main;b": 3, "main;a": 2, "a;b": 1}
        self.profconv(self.save(capture_of(stacks)), "-o", "a.callgrind")
        self.assertEqual(self.annotated("a.callgrind"), leaves(stacks))
        self.assertEqual(self.annotated("--inclusive=yes", "a.callgrind"), {"[root]": 11, "main": 10, "a": 8, "b": 9})

    @needs("callgrind_annotate")
    def test_a_cut_stack_is_under_no_other_function(self):
        archive = self.profconv(self.save(capture_of({"a;b": 5})), "--format=xml").stdout
        self.write("cut.xml", archive.replace("<context ", '<context cut="1" '))
        self.profconv("cut.xml", self.save(capture_of({"main;small": 1})), "-o", "a.callgrind")
        self.assertEqual(self.annotated("--inclusive=yes", "a.callgrind"), {"[root]": 6, "[cut]": 5, "a": 5, "b": 5, "main": 1, "small": 1})

    @needs("valgrind", "callgrind_annotate")
    def test_fresh_files_agree_with_callgrind_annotate(self):
        program = self.compile("tree.c", "-O2")
        for options in [], ["--dump-instr=yes", "--collect-jumps=yes", "--separate-callers=30"]:
            self.command("valgrind", "-q", "--tool=callgrind", "--callgrind-out-file=out", *options, program)
            wanted = collections.Counter()
            for name, cost in self.annotated("out").items():
                wanted[name.split("'")[0]] += cost
            stacks = self.folded("out")
            self.assertEqual(leaves(stacks), dict(wanted))
            self.assertEqual(any(stack.endswith(";main;run;mid;leaf") for stack in stacks), bool(options))
