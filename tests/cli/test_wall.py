"""The event wall, from built captures whose times are known."""
import json

import capture as built
from capture import PID, Event, capture_of
from exports import SAMPLES, exact, firefox_names, summed, trace_slices
from gate import CLOCK, MILLISECOND as MS, Gate, causes
from harness import ROOT, Case, needs
from story import CHILD, JOIN, LOCK, READ, SLEEP, USER_CLOCK, Story


class Wall(Case):
    def wall(self, *words):
        return {stack: round(weight / MS, 2) for stack, weight in self.folded("-e", "wall", *words).items() if weight > 100}

    def simple(self):
        story = Story()
        story.run("main;work", 10)
        story.wait(3, preempted=True)
        story.wait(100, "main;lock", LOCK)
        story.run("main;work", 5)
        story.wait(40, "main;nap", SLEEP)
        self.save(story.end())
        return {"app;main;work": 15, "app;main;work;[wait: cpu]": 3, "app;main;lock;[wait: lock]": 100, "app;main;nap;[wait: sleep]": 40}

    def test_a_filter_that_leaves_only_waits_does_not_change_the_event(self):
        self.simple()
        done = self.profconv("--focus=nap", "--format=folded")
        self.assertEqual(done.stdout, "")
        self.assertIn("--event picks another, such as wall", done.stderr)

    def test_runs_without_waits_in_an_archive_do_not_count_as_nothing(self):
        self.simple()
        plain = capture_of({"main;work": 15}, USER_CLOCK, period=MS)
        plain.run(15, 15)
        self.profconv("perf.data", self.save(plain, "plain.data"), "-o", "mixed.xml")
        self.assertIn("not all of its runs recorded wall", self.refusal("diff", "mixed.xml", "perf.data", "-e", "wall"))

    def test_exports_that_keep_time(self):
        truth = self.simple()

        def export(name, *words):
            return exact(self.profconv(*words, "--format", name).stdout)

        for name, scale in ("speedscope", MS), ("firefox", MS), ("trace", 1000):
            self.assertEqual(summed(SAMPLES[name](export(name, "-e", "wall"))), {stack: time * scale for stack, time in truth.items()})
        self.assertIn(("app", ["main", "lock", "[wait: lock]"], 2013000, 2113000), trace_slices(export("trace", "-e", "wall")))
        file = export("firefox")
        thread = file["threads"][0]
        markers = thread["markers"]
        self.assertEqual(summed(SAMPLES["firefox"](file)), {"app;main;work": 15 * MS})
        self.assertEqual([(firefox_names(file, thread, data["cause"]["stack"])[1:], start, end)
                          for data, start, end in zip(markers["data"], markers["startTime"], markers["endTime"])],
                         [(["work", "[wait: cpu]"], 2010, 2013), (["lock", "[wait: lock]"], 2013, 2113), (["nap", "[wait: sleep]"], 2118, 2158)])
        self.assertEqual({file["meta"]["categories"][each]["name"] for each in thread["frameTable"]["category"]}, {"User", "Wait"})

    def test_a_trace_parts_a_sample_that_spans_a_wait(self):
        story = Story()
        story.after(0.25)
        story.wait(5, "main;nap", SLEEP)
        story.after(-0.25)
        story.run("main;work", 2)
        self.save(story.end())
        slices = trace_slices(exact(self.profconv("-e", "wall", "--format=trace").stdout))
        self.assertEqual([(frames[-1], start - 2000000, end - 2000000) for _, frames, start, end in slices if frames[-1] != "nap"],
                         [("work", 0, 250), ("[wait: sleep]", 250, 5250), ("work", 5250, 7000), ("main", 0, 7000)])

    def test_each_part_of_a_life(self):
        truth = self.simple()
        self.assertEqual(self.wall(), truth)
        self.assertEqual(self.folded(), {"app;main;work": 15 * MS})
        self.assertIn("1 working thread, 0.158 s: 9.5% running, 1.9% waiting for a CPU, 88.6% blocked", self.profconv().stdout)

    @needs("xmllint")
    def test_archives_repacking_and_other_formats(self):
        truth = self.simple()
        self.profconv("-o", "a.xml")
        self.profconv("-o", "b.data")
        self.command("xmllint", "--noout", "--schema", ROOT / "schemas/profconv-3.xsd", "a.xml")
        self.assertEqual((self.wall("a.xml"), self.wall("b.data")), (truth, truth))
        self.assertEqual(self.wall("--focus", "wait: lock"), {"app;main;lock;[wait: lock]": 100})
        self.assertRegex(self.profconv("--format=script", "-e", "wall").stdout, r"100000000 +wall: *\n.*\[wait: lock\]")
        self.assertIn('"wait"', self.profconv("--format=svg", "-e", "wall").stdout)

    def test_time_ranges_and_buckets_take_their_part_of_a_wait(self):
        self.simple()
        self.assertEqual(self.wall("--time", "2.1,2.12 2.11,2.125"),
                         {"app;main;lock;[wait: lock]": 13, "app;main;work": 5, "app;main;nap;[wait: sleep]": 7})
        rows = self.rows("-e", "wall", "-s", "time", "--no-children", "--time-quantum=50ms", "-F", "period,time")
        self.assertEqual([int(row[0]) // MS for row in rows], [50, 50, 50, 8])

    def test_missed_waits_take_the_stacks_of_their_like(self):
        story = Story()
        for turn in range(20):
            story.run("main;work", 1)
            story.wait(0.1, "main;nap" if turn == 7 else None, SLEEP)
            story.run("main;work", 1)
            story.wait(3, "main;read" if turn % 2 else None, READ)
        story.wait(500)
        self.save(story.end())
        self.assertEqual(self.wall(), {"app;main;work": 40, "app;main;nap;[wait: sleep]": 2, "app;main;read;[wait: read]": 60,
                                       "app;[wait: unknown]": 500})

    def test_the_delay_after_waking_is_a_wait_for_a_cpu(self):
        story = Story()
        story.wait(50, "main;nap", SLEEP, cpu_wait=7)
        story.wait(2, preempted=True)
        story.wait(9, "main;lock", LOCK, cpu_wait=7 + 10 + 2)
        self.save(story.end())
        self.assertEqual(self.wall(), {"app;main;nap;[wait: sleep]": 40, "app;main;nap;[wait: cpu]": 10, "app;[wait: cpu]": 2,
                                       "app;main;lock;[wait: lock]": 9})

    def test_running_time_without_samples_is_the_kernels(self):
        story = Story()
        for _ in range(5):
            story.after(80)
            story.run("main;work", 20)
        self.save(story.end())
        self.assertEqual(self.wall(), {"app;main;work": 100, "app;[kernel]": 400})

    def test_idle_threads_are_summed_apart(self):
        story = Story()
        for tid in range(PID + 1, PID + 10):
            story.start(tid)
            story.wait(100, "idle", LOCK, tid=tid)
        story.run("main;work", 100)
        self.save(story.end())
        self.profconv("-o", "a.xml")
        for name in "perf.data", "a.xml":
            self.assertIn("# 9 idle threads, 0.900 s, which is 90.0% of wall", self.profconv(name).stdout)
            self.assertEqual(self.rows(name, "-e", "wall", "--no-idle", "--no-children", "-s", "sym"), [["100.00%", "[.] work"]])
        self.assertIn("--no-idle", self.refusal("--no-idle", "--format=script"))

    def test_a_thread_that_is_not_followed_has_no_time(self):
        story = Story()
        story.capture.fork(PID, tid=PID + 1, time=story.after(0))
        story.run("main;work", 10)
        self.save(story.end())
        self.assertEqual(self.wall(), {"app;main;work": 10})

    def test_samples_of_switches(self):
        for event in Event("sched:sched_switch", type=2, has_switches=True), Event("context-switches", type=1, config=3, has_switches=True):
            story = Story(USER_CLOCK, event)
            for stack, length, preempted in ("main;lock;futex_wait", 30, False), ("main;read", 20, False), ("main;other", 5, False), ("main;work", 4, True):
                story.capture.sample(stack, event=1, time=story.after(0) - 1)
                story.wait(length, preempted=preempted)
                story.run("main;work", 2)
            self.save(story.end())
            self.assertEqual(self.wall(), {"app;main;lock;futex_wait;[wait: lock]": 30, "app;main;read;[wait: read]": 20, "app;main;work": 8,
                                           "app;main;other;[wait: other]": 5, "app;main;work;[wait: cpu]": 4})
            self.assertEqual(sum(self.folded("-e", event.name).values()), 4)
            done = self.profconv()
            self.assertEqual(("'wall'" in done.stdout, "--event wall" in done.stderr), (False, True))

    def test_both_layouts_of_perfs_off_cpu(self):
        for fields, ids in (built.CHAINED, None), (built.FLAT | built.RAW, (PID, PID + 1)), (built.FLAT | built.RAW, (PID + 1, PID)):
            capture = capture_of({"main;work": 6, "main;read": 0}, USER_CLOCK, Event("offcpu-time", fields, type=1, config=10), period=MS)
            capture.fork(PID, tid=PID + 1)
            chain = 3, built.IN_USER, capture.addresses["read"], capture.addresses["main"]
            raw = capture.pack("III", 60, *(ids or (0, 0))) + capture.words(70 * MS, *chain, 0) + bytes(4)
            if ids:
                capture.sample([0], event=1, pid=0, period=0, raw=raw)
            else:
                capture.sample("main;read", event=1, tid=PID + 1, period=70 * MS)
            self.save(capture)
            self.assertEqual(self.folded("-e", "offcpu-time", "--tid", PID + 1), {"app;main;read": 70 * MS})
            self.assertEqual(self.wall(), {"app;main;work": 6, "app;main;read;[wait: read]": 70})


class HiddenKernelTime(Gate):
    def test_every_report_states_it(self):
        self.run_of({"main;work": 400}, "perf.data", USER_CLOCK, system=1600)
        self.profconv("-o", "a.xml")
        for name in "stdio", "svg", "html":
            self.assertIn("80% of the CPU time (1.60 s) was in the kernel", self.profconv("a.xml", "-q", "--format", name).stdout)
        self.assertIn("80% of the CPU time", self.profconv("--format=folded").stderr)
        sampled = capture_of({"main;work": 2000}, CLOCK, period=MS)
        sampled.run(2000, 400, 1600)
        self.assertEqual(self.profconv(self.save(sampled)).stderr, "")


class WaitsInTheGate(Gate):
    def side(self, side, locked, napped=0, pool=0, pool_work=0):
        """A worker runs for 200 ms and waits, while the first thread joins it and a pool idles."""
        names = []
        for turn in range(3):
            story, length = Story(), 200 + locked + napped
            for tid in range(PID + 1, PID + 2 + pool):
                story.start(tid)
            for tid in range(PID + 2, PID + 2 + pool):
                story.run("idle", pool_work, tid)
                story.wait(length - pool_work, "idle;futex_wait", LOCK, tid=tid)
            story.run("other;work", 200, PID + 1)
            story.wait(locked, "other;lock;futex_wait", LOCK, tid=PID + 1)
            story.wait(napped + 0.001, "other;nap", SLEEP, tid=PID + 1)
            story.wait(length, "main;join;futex_wait", JOIN)
            story.end().run(length + turn / 100, 200)
            names.append(self.save(story.capture, f"{side}{turn}.data"))
        return [f"--{side}", *names]

    def test_a_wait_for_a_child_does_not_dilute_wall(self):
        for name, work in ("base", 200), ("new", 400):
            story = Story()
            story.run("main;work", work)
            story.wait(1000, "main;join", CHILD)
            story.end().run(work + 1000, work)
            self.save(story.capture, name)
        self.assertAlmostEqual(self.judge("base", "new", "-e", "wall", status=1)["growth"]["percent"], 100, delta=1)

    def test_the_function_that_waits_is_the_cause(self):
        for pool in {}, dict(pool=50), dict(pool=2, pool_work=10):
            result = self.judge(*self.side("base", 10, **pool), *self.side("new", 110, **pool), status=1)
            self.assertEqual(causes(result), [("lock", 10, 110)])
            cause = result["causes"][0]
            self.assertEqual((cause["kind"], cause["wait"], cause["callers"][0]["chain"]), ("waiting", "lock", ["other"]))

    def test_a_wait_can_be_accepted_and_hides_no_other(self):
        base = self.side("base", 10)
        self.assertEqual(causes(self.judge(*base, *self.side("new", 110), "--accept=^lock$"), "accepted"), [("lock", 10, 110)])
        self.assertEqual(causes(self.judge(*base, *self.side("new", 110, 50), "--accept=^lock$", status=1)), [("nap", 0, 50)])

    def test_wall_is_an_event_like_any_other(self):
        text = self.profconv("diff", *self.side("base", 10, pool=9), *self.side("new", 110, pool=9), "-e", "wall", "--format=json").stdout
        self.assertEqual(causes(json.loads(text))[0], ("lock", 10, 110))
