"""A report's rows as JSON and CSV, and the units that reports show."""
import collections
import csv
import io
import json
import random

from capture import PID, Event, capture_of, random_capture
from exports import archive_in
from harness import GOLDEN, ROOT, Case, needs

STACKS = {"main;parse": 6, "main;emit": 3, "main": 1}
EVERY_KEY = "comm,pid,tgid,cpu,labels,time,parent,dso,sym,srcline,srcfile"


class Rows(Case):
    def events(self, *words):
        return json.loads(self.profconv(*words, "--format=json").stdout)["events"]

    def table(self, *words):
        return list(csv.DictReader(io.StringIO(self.profconv(*words, "--format=csv").stdout)))

    def test_weights_are_the_truth_in_the_order_of_stdio(self):
        for seed in range(10):
            capture, truth = random_capture(random.Random(seed))
            self.save(capture)
            own, total = collections.Counter(), collections.Counter()
            for stack, weight in truth.items():
                comm, *frames = stack.split(";")
                own[comm, frames[-1]] += weight
                total.update({(comm, name): weight for name in frames})
            order = [(comm, name[4:]) for _, _, comm, name in self.rows("-s", "comm,sym")]
            for rows in self.events("-s", "comm,sym")[0]["rows"], self.table("-s", "comm,sym"):
                self.assertEqual([(row["comm"], row["sym"], int(row["self"]), int(row["children"])) for row in rows],
                                 [(*key, own[key], total[key]) for key in order], seed)

    def test_fields_filters_and_limit(self):
        self.save(capture_of(STACKS, period=7))
        done = self.profconv("--format=csv", "-F", "sample,overhead,pid,sym", "--percent-limit=20")
        self.assertEqual(done.stdout, "event,unit,samples,self,self_percent,tid,thread,sym,inlined\n"
                         f'"cycles",count,6,42,60.0,{PID},"app","parse",0\n"cycles",count,3,21,30.0,{PID},"app","emit",0\n')
        self.assertEqual(done.stderr, "")
        done = self.profconv("--format=json", "--no-children", "--symbols=emit")
        self.assertEqual(json.loads(done.stdout)["events"], [dict(name="cycles", unit="count", total=70, samples=10, rows=[
            dict(self=21, self_percent=30, comm="app", dso="app", sym="emit", inlined=False)])])
        self.assertEqual(done.stderr, "")

    def test_hierarchy(self):
        rows = self.events(self.save(capture_of(STACKS)), "--hierarchy", "-s", "comm,sym")[0]["rows"]
        self.assertEqual([(row["level"], row["comm"], row["sym"], row["self"]) for row in rows],
                         [(1, "app", None, 10), (2, "app", "parse", 6), (2, "app", "emit", 3), (2, "app", "main", 1)])

    def test_events_and_groups(self):
        capture = capture_of({"a": 2, "b": 0}, Event(), Event("cpu-clock", type=1))
        capture.sample("b", period=2**60 + 1, event=1)
        self.save(capture)
        a, b = ("cycles", "count", "a", 2), ("cpu-clock", "nanoseconds", "b", 2**60 + 1)
        for words, expected in ([], [a, b]), (["-e", "cpu-clock"], [b]), (["--group"], [a, (*a[:2], "b", 0), (*b[:2], "a", 0), b]):
            self.assertEqual([(row["event"], row["unit"], row["sym"], int(row["self"])) for row in self.table(*words)], expected)

    def test_what_folded_stacks_lack_is_null(self):
        event, = self.events(self.write("a.folded", "a;b 5\n"), "-F", "sample,period,pid,cpu")
        self.assertEqual((event["unit"], event["samples"], event["rows"]),
                         (None, None, [dict(samples=None, period=5, tid=None, thread="[unknown]", cpu=None)]))

    @needs("jsonschema")
    def test_json_follows_its_schema(self):
        cases = [[GOLDEN / "version-2.data", "-s", EVERY_KEY, "-n", "--show-total-period"], [GOLDEN / "version-2.data", "-s", EVERY_KEY, "--hierarchy"],
                 [self.write("a.folded", b"\xff;b 5\n"), "-n"], [self.save(capture_of({"main": 0}))]]
        for i, words in enumerate(cases):
            self.profconv(*words, "-o", f"{i}.json")
        self.command("jsonschema", *(f"-i{i}.json" for i in range(len(cases))), ROOT / "schemas/profconv-report-1.schema.json", own_home=False)

    def test_no_name_is_a_formula(self):
        names = {"=1+1": "'=1+1", "+a": "'+a", "-[NSView draw]": "'-[NSView draw]", "@a": "'@a", " =a": "' =a", "'a": "''a", "\t=a": "\\x09=a",
                 "a;=b": "a;'=b", 'f<a, "b">': 'f<a, "b">', "a\n=b": "a\\x0a=b", "operator=": "operator="}
        capture = capture_of(dict.fromkeys(["main"], 0), Event("=event"))
        capture.load("/lib/other.so", names)
        for name in names:
            capture.sample([name])
        rows = self.table(self.save(capture))
        self.assertEqual({(row["event"], row["sym"]) for row in rows}, {("'=event", name) for name in names.values()})
        self.assertIn("=1+1", [row["sym"] for row in self.events()[0]["rows"]])

    @needs("sqlite3")
    def test_sqlite_loads_the_csv(self):
        self.profconv(self.save(capture_of({'f<a, "b">': 3, "ä": 4})), "-s", EVERY_KEY, "-o", "out.csv")
        done = self.command("sqlite3", ":memory:", ".import --csv out.csv rows", "select sym, sum(self) from rows group by 1 order by 2")
        self.assertEqual((done.stdout, done.stderr), ('f<a, "b">|3\nä|4\n', ""))

    def test_a_unit_is_shown_if_the_input_named_it(self):
        source = archive_in(self, "bytes", {"main": 3}, 1 << 20)
        self.assertIn("(approx.): 3145728\n# Unit: bytes\n", self.profconv(source).stdout)
        self.assertIn("3 samples, 3.15 MB<", self.profconv(source, "--format=svg").stdout)
        self.assertEqual(self.table(source)[0]["unit"], "bytes")
        self.assertNotIn("Unit", self.profconv("perf.data").stdout)
