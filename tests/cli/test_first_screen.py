"""The summary, the pager, and what is said when nothing matches."""
from capture import PID, Event, capture_of
from gate import CLOCK, MILLISECOND as MS
from harness import Case
from terminal import Terminal


class Summary(Case):
    def test_its_figures(self):
        capture = capture_of({"main;parse;lookup": 600, "main;emit": 100}, CLOCK, period=MS)
        capture.load("/usr/lib/libz.so.1", ["deflate"])
        capture.comm("worker", tid=PID + 1)
        capture.sample("main;emit;deflate", 300, MS, tid=PID + 1)
        capture.run(2000, 900, 100, status=3)
        self.assertEqual(self.profconv(self.save(capture), "--format=summary").stdout, """\
Ran:      app 100.0%
Time:     2.00 s elapsed, 1.00 s of CPU (50%): 900 ms user, 100 ms system; exit status 3
          All threads waited for 50% of that; `record --wall` shows where.
Weight:   1.00 s of cpu-clock:u, in 1000 samples

 Self    Time  Total  Function  Hottest line
--------------------------------------------
60.0%  600 ms  60.0%  lookup
30.0%  300 ms  30.0%  deflate
10.0%  100 ms  40.0%  emit

Hottest path
 100.0%  main
  60.0%   parse
  60.0%    lookup

Objects:  app 70.0%, libz.so.1 30.0%
Threads:  app (100) 70.0%, worker (101) 30.0%

No samples were lost, no names are missing and no stacks are cut short.
""")
        self.assertEqual(self.folded("--own-code", "--weight=samples"), {"app;main;parse;lookup": 600, "app;main;emit": 100, "worker;main;emit": 300})

    def test_it_fits_forty_lines_and_tells_the_doubts_once(self):
        capture = capture_of({";".join(f"f{depth}" for depth in range(30)) + f";leaf{i}\033" + "x" * 300: 1 + 500 * (i == 0) for i in range(99)}, CLOCK)
        for number in range(20):
            capture.mmap(f"/missing/lib{number}.so", 0x70000000 + number * 0x1000, 0x1000)
            capture.sample([0x70000010 + number * 0x1000], 5, tid=PID + number)
        capture.lost(10)
        capture.run(2000, 900, 100)
        done = self.profconv(self.save(capture), "--format=summary")
        self.assertLessEqual(done.stdout.count("\n"), 40)
        self.assertRegex(done.stdout, r"Take care\n.*were lost")
        self.assertEqual((done.stderr, "\033" in done.stdout), ("", False))

    def test_own_code_knows_the_jdk_and_pythons_modules_in_any_input(self):
        self.write("in", "java.lang.Thread.run;App.sort;java.util.TimSort.mergeLo 3\nmain;sun.cold 1\n")
        self.assertEqual(self.folded("in", "--own-code"), {"App.sort": 3, "main;sun.cold": 1})
        capture = capture_of({"main": 0})
        capture.load("/opt/lib/python3.11/lib-dynload/_json.so", ["encode"])
        capture.sample("main;encode")
        self.assertEqual(self.folded(self.save(capture), "--own-code"), {"app;main": 1})

    def test_an_input_with_only_weights(self):
        self.assertRegex(self.profconv(self.write("in", "a;b 3\na 1\n"), "--format=summary").stdout, r"^Weight:   4\n(.*\n)+75.0% +3 +75.0% +b\n")


class NothingMatches(Case):
    def setUp(self):
        super().setUp()
        self.capture = capture_of({"main;parse": 0, "main;emit": 0}, Event())
        for second, stack in enumerate(["main;parse", "main;parse", "main;emit", "main"]):
            self.capture.sample(stack, time=(100 + second) * 10**9)
        self.save(self.capture)

    def test_times_from_the_start(self):
        self.write("piped", self.capture.pipe())
        self.profconv("-o", "text.script")
        for name in "perf.data", "piped", "text.script":
            for times in "1.5s,2s", "1500ms,2.5", "101.5,102":
                self.assertEqual(self.folded(name, "--time", times), {"app;main;emit": 1}, (name, times))
            self.assertEqual(self.folded(name, "--time", ",0.5s 3s,"), {"app;main;parse": 1, "app;main": 1})
            self.assertIn("span 0s,3.000000s, which on their clock is 100.000000,103.000000", self.profconv(name, "--time=1.5,2").stderr)
        self.assertIn("is not START,STOP", self.refusal("--time=2s,1s"))

    def test_filters_say_what_there_was(self):
        for option, said in [("--comms=apq", "command 'apq'; the nearest is 'app'"), ("--dsos=ap", "the nearest is 'app'"),
                             ("--symbols=Parse", "the nearest is 'parse'"), ("--focus=emmit", "the nearest is 'emit'"), ("--tid=7", "there is 100")]:
            self.assertIn(said, self.profconv(option).stderr)

    def test_perfs_other_commands(self):
        self.assertIn("profconv compare", self.refusal("stat", "true"))
        self.assertIn("record -p PID", self.refusal("top"))
        self.assertEqual(self.folded(self.write("top", "main 1\n").name), {"main": 1})


class OnATerminal(Terminal):
    def test_only_long_text_is_paged(self):
        self.write("short", "main 1\n")
        self.write("long", "".join(f"f{i:05} 1\n" for i in range(99999)))
        self.assertEqual(self.shown("short", "--format=folded", PAGER="wc -l"), ["main 1"])
        self.assertEqual(self.shown("long", "--format=folded", PAGER="wc -l"), ["99999"])
        self.assertEqual(self.shown("long", "--format=folded", PAGER="wc -l", PROFCONV_PAGER="head -1"), ["f00000 1"])
        self.assertEqual(self.shown("long", "--format=folded", PAGER="no-such-pager 2>&-")[-1], "f99998 1")
        self.assertEqual(len(self.shown("long", "--format=folded", "--no-pager", PAGER="wc -l")), 99999)
