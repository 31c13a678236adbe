"""The stdio report, against counts that are known in advance."""
import re

from capture import FLAT, PID, Event, capture_of
from harness import Case

TREE = {"main;parse;lookup": 400, "main;parse;read": 200, "main;parse": 100, "main;emit;lookup": 180,
        "main;emit;flush;lookup": 16, "main;emit;pad;lookup": 4, "main;walk;walk;walk": 100}


def body(report):
    return [line.rstrip() for line in report.splitlines() if line.strip() and not line.startswith("#")]


class Report(Case):
    def setUp(self):
        super().setUp()
        self.save(capture_of(TREE))

    def graph_of(self, symbol, *options):
        lines = body(self.profconv("-s", "sym", *options).stdout)
        starts = [i for i, line in enumerate(lines) if "[.] " in line] + [len(lines)]
        first = next(i for i in starts if lines[i].endswith(f"] {symbol}"))
        return lines[first + 1:starts[starts.index(first) + 1]]


class Graphs(Report):
    def test_children_counts_recursion_once(self):
        self.assertEqual(self.rows("-s", "sym")[:6], [
            ["100.00%", "0.00%", "[.] main"], ["70.00%", "10.00%", "[.] parse"], ["60.00%", "60.00%", "[.] lookup"],
            ["20.00%", "20.00%", "[.] read"], ["20.00%", "0.00%", "[.] emit"], ["10.00%", "10.00%", "[.] walk"]])

    def test_fractal_golden(self):
        report = self.profconv("--no-children", "-g", "fractal,2,callee").stdout
        self.assertEqual(re.findall(r"--([\d.]+)%--(\S+)", report)[:4],
                         [("66.67", "parse"), ("30.00", "emit"), ("2.67", "flush"), ("0.67", "[...]")])
        self.assertNotIn("inlined", report)
        self.assert_golden("fractal.txt", report)

    def test_print_limit_hides_into_the_rest(self):
        graph = "\n".join(self.graph_of("lookup", "--no-children", "-g", "fractal,0,2,callee"))
        self.assertEqual(re.findall(r"--([\d.]+)%--(\S+)", graph), [("66.67", "parse"), ("30.00", "emit"), ("3.33", "[...]")])

    def test_folded_and_flat_give_the_same_self_weights(self):
        options = "caller,count"
        folded = self.graph_of("parse", "-g", f"folded,0,{options}")
        self.assertEqual(folded, ["400 parse;lookup", "200 parse;read", "100 main;parse"])
        flat = self.graph_of("parse", "-g", f"flat,0,{options}")
        self.assertEqual([line.strip() for line in flat], re.split("[ ;]", " ".join(folded)))

    def test_max_stack_keeps_the_innermost_frames(self):
        self.assertEqual(self.graph_of("read", "--no-children", "--max-stack", "2", "-g", "folded,0,caller,count"),
                         ["200 parse;read"])

    def test_inverted_and_objects(self):
        self.assertEqual(self.graph_of("read", "--no-children", "-G", "--show-dso", "-g", "folded"),
                         ["20.00% main app;parse app;read app"])

    def test_the_later_threshold_wins(self):
        self.assertEqual(len(self.graph_of("lookup", "--no-children", "-g", "folded,0", "--percent-limit", "10")), 2)
        self.assertEqual(len(self.graph_of("lookup", "--no-children", "--percent-limit", "10", "-g", "folded,0")), 4)

    def test_unresolved_code_has_one_row(self):
        capture = capture_of({"main": 1})
        capture.mmap("/lib/absent.so", 0x7000000, 0x1000)
        capture.sample(["main", 0x7000123], 3)
        self.assertEqual(self.rows(self.save(capture), "-s", "sym")[1:], [["75.00%", "75.00%", "[.] 0x0000000000000123"]])


class PerEvent(Case):
    def two_events(self, name):
        capture = capture_of({"main;left;leaf": 0, "right": 0}, Event(), Event(name, FLAT, config=1))
        for caller, count in ("left", 3), ("right", 1):
            capture.time += 10**6
            capture.sample(f"main;{caller};leaf")
            capture.sample("leaf", count, event=1)
        capture.comm("loner", tid=PID + 1)
        capture.sample("leaf", event=1, tid=PID + 1)
        return self.save(capture)

    BORROWED = {"app;main;left;leaf": 3, "app;main;right;leaf": 1, "loner;leaf": 1}

    def test_an_event_without_chains_has_no_graph(self):
        report = self.profconv(self.two_events("faults/call-graph=no/"), "-s", "sym").stdout
        self.assertEqual([line.split() for line in body(report.split("# Samples")[2])[1:]],
                         [["100.00%", "100.00%", "[.]", "leaf"]])

    def test_borrowing_golden(self):
        name = self.two_events("faults/call-graph=no/")
        self.assertEqual(self.folded(name, "-e", "faults", "--show-ref-call-graph"), self.BORROWED)
        report = self.profconv(name, "--show-ref-call-graph").stdout
        self.assertIn("show reference callgraph from 'cycles'", report)
        self.assertRegex(report, r"60.00% +0.00% +app +app +\[.\] left")
        self.assert_golden("reference-graph.txt", report)

    def test_ref_borrows_with_no_option(self):
        self.assertEqual(self.folded(self.two_events("faults/call-graph=ref/"), "-e", "faults"), self.BORROWED)

    def test_groups(self):
        capture = capture_of({"one": 3, "two": 1}, Event("clock"), Event("faults", config=1), period=1000)
        capture.sample("two", 5, event=1)
        capture.group()
        report = self.profconv(self.save(capture), "--no-children").stdout
        self.assertIn("Event count (approx.): 4000, 5\n", report)
        rows = [[*row[0].split(), row[1]] for row in self.rows("--no-children", "-s", "sym", "--group-sort-idx", "1")]
        self.assertEqual(rows, [["25.00%", "100.00%", "[.] two"], ["75.00%", "0.00%", "[.] one"]])
        self.assertEqual(self.profconv("--no-group").stdout.count("# Samples"), 2)


class Threads(Case):
    def setUp(self):
        super().setUp()
        capture = capture_of({"main;add": 30, "main;sys_work;mul": 20})
        capture.load("/lib/libz.so", ["deflate"])
        capture.comm("my worker", tid=PID + 1)
        capture.time = 2 * 10**9
        capture.sample("main;add", 10, tid=PID + 1, cpu=1)
        capture.sample("main;mul;deflate", 40, tid=PID + 1, cpu=1)
        self.save(capture)

    def selves(self, *options):
        return [" ".join(row) for row in self.rows("--no-children", *options)]


class Rows(Threads):
    def test_hierarchy_golden(self):
        self.assertEqual(self.selves("--hierarchy"), [
            "50.00% app", "50.00% app", "30.00% [.] add", "20.00% [.] mul",
            "50.00% my worker", "40.00% libz.so", "40.00% [.] deflate", "10.00% app", "10.00% [.] add"])
        report = self.profconv("--hierarchy", "--no-children").stdout
        self.assertIn("sys_work", report)
        self.assert_golden("hierarchy.txt", report)

    def test_hierarchy_children_are_inclusive(self):
        self.assertEqual([" ".join(row) for row in self.rows("--hierarchy", "--children", "-s", "dso,sym")][:3],
                         ["100.00% 60.00% app", "100.00% 0.00% [.] main", "60.00% 20.00% [.] mul"])

    def test_hierarchy_parents_follow_filters(self):
        self.assertEqual(self.selves("-H", "-s", "comm,sym", "-S", "add"),
                         ["30.00% app", "30.00% [.] add", "10.00% my worker", "10.00% [.] add"])

    def test_keys(self):
        self.assertEqual(self.selves("-s", "tgid"), ["100.00% 100:app"])
        self.assertEqual(self.selves("-s", "pid,cpu"), ["50.00% 100:app 000", "50.00% 101:my worker 001"])
        self.assertEqual(self.selves("-s", "time", "--time-quantum", "1s"), ["50.00% 1.000000", "50.00% 2.000000"])
        self.assertEqual(self.selves("-s", "parent"), ["80.00% [other]", "20.00% sys_work"])
        self.assertEqual(self.selves("-F", "sample,dso"), ["60 app", "40 libz.so"])

    def test_widths_and_separators(self):
        self.assertEqual(body(self.profconv("-F", "comm,sample", "-w", "4,5", "-g", "none", "--no-children").stdout)[1].split(),
                         ["my", "w", "50"])
        self.assertIn("my.worker", self.profconv("-t", " ").stdout)

    def test_header_and_stats(self):
        self.assertNotIn("test-host", self.profconv().stdout)
        self.assertIn("# hostname : test-host", self.profconv("--header").stdout)
        self.assertEqual(body(self.profconv("--header-only").stdout), [])
        self.assertRegex(self.profconv("--stats").stdout, r"SAMPLE events: +100\b")

    def test_colour_only_when_asked(self):
        self.assertNotIn("\033", self.profconv().stdout)
        self.assertIn("\033[31m", self.profconv("--color=always").stdout)

    def test_perfs_spelling(self):
        self.assertEqual(self.profconv("report", "-i", "perf.data", "--stdio").stdout, self.profconv().stdout)
        self.assertNotIn("#", self.profconv("report", "--stdio", "-q").stdout)
        self.assertEqual(self.profconv("-q").stdout, self.profconv().stdout)

    def test_bytes_do_not_depend_on_the_environment(self):
        other = dict(LC_ALL="de_DE.UTF-8", TZ="Asia/Tokyo", COLUMNS="20", MALLOC_PERTURB_="77")
        for name in "stdio", "folded", "xml", "svg", "html", "pprof", "script":
            self.assertEqual(self.profconv("--format", name, binary=True).stdout,
                             self.profconv("--format", name, binary=True, env=other).stdout)


class Filters(Threads):
    def test_each_sample_is_judged_by_itself(self):
        self.assertEqual(self.selves("--comms", "my worker", "-s", "sym"), ["40.00% [.] deflate", "10.00% [.] add"])
        self.assertEqual(self.selves("-S", "add,mul", "--percentage", "relative", "-s", "sym"),
                         ["66.67% [.] add", "33.33% [.] mul"])

    def test_a_symbol_needs_no_version(self):
        self.save(capture_of({"lock@@GLIBC_2.2.5": 2, "locked": 1}))
        self.assertEqual(self.folded("-S", "lock"), {"app;lock@@GLIBC_2.2.5": 2})

    def test_callers_keep_their_column(self):
        self.assertEqual(self.rows("-d", "libz.so", "-s", "dso,sym")[1], ["40.00%", "0.00%", "app", "[.] main"])

    def test_filters_reach_every_format(self):
        kept = {("--pid", "100"): 100, ("--tid", "101"): 50, ("--cpu", "0"): 50, ("--dsos", "libz.so"): 40, ("-d", "/lib/libz.so"): 40,
                ("--time", "2,"): 50, ("--focus", "^mul$"): 60, ("--ignore", "sys_"): 80, ("--symbols", "add"): 40}
        for options, count in kept.items():
            self.assertEqual(sum(self.folded(*options).values()), count, options)
            self.assertEqual(self.profconv("--format=script", *options).stdout.count("cycles:"), count, options)


class Trust(Case):
    def setUp(self):
        super().setUp()
        capture = capture_of({"main": 72})
        capture.mmap("/lib/absent.so", 0x7000000, 0x1000)
        capture.sample([0x7000123], 18)
        capture.lost(10)
        self.save(capture)

    def test_what_was_lost_is_said_with_its_cure(self):
        done = self.profconv()
        self.assertIn("# Total Lost Samples: 10", done.stdout)
        self.assertRegex(done.stderr, r"10.00% of the samples \(10\) were lost; .*-m")
        self.assertRegex(done.stderr, "20.00% in absent.so: .*--symfs")
        self.assertEqual(self.profconv("-q").stderr, "")

    def test_gates_still_write_the_report(self):
        for option, limit in ("--max-lost", 10), ("--max-unresolved", 20):
            self.assertEqual(self.profconv(option, limit - 0.1, status=1).stdout, self.profconv(option, limit).stdout)

    def test_gates_hold_for_streams(self):
        for name in "script", "perf":
            self.profconv("--format", name, "-q", "-o", "out", "--max-lost=9", status=1)
        self.assertIn("were lost", self.profconv("--format=script").stderr)

    def test_what_has_no_effect_is_said(self):
        self.assertIn("do not change format svg", self.profconv("-o", "out.svg", "-G").stderr)

    def test_an_unknown_ending_is_refused(self):
        self.assertIn("picks no format", self.refusal("-o", "out.yaml"))
        self.assertFalse((self.folder / "out.yaml").exists())

    def test_bad_usage_lists_what_is_valid(self):
        self.assertIn("srcline", self.refusal("-s", "nope"))
        self.assertIn("overhead", self.refusal("-F", "nope"))
        self.assertIn("fractal", self.refusal("-g", "nope"))
        self.assertIn("folded", self.refusal("--format", "nope"))
        self.assertIn("--hierarchy", self.refusal("--nope"))
        self.assertIn("perf's option --branch-history", self.refusal("--branch-history"))
        self.assertIn("no stacks", self.refusal(self.save(capture_of({"main": 1}, Event(fields=FLAT))), "-g", "graph"))
