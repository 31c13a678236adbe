"""The exports that keep threads and times: speedscope, firefox and trace."""
import random

from capture import CHAINED, PID, TIME, Event, capture_of, random_capture
from exports import CLOCK, MS, SAMPLES, archive_in, exact, firefox_frames, firefox_names, speedscope_samples, summed, trace_slices, two_threads
from harness import GOLDEN, Case


class Timelines(Case):
    def export(self, name, *words):
        return exact(self.profconv(*words, "--format", name).stdout)

    def slices(self, *words):
        """With times in milliseconds from 2000."""
        return [(thread, ";".join(frames), *(float(time - 2000000) / 1000 for time in times))
                for thread, frames, *times in trace_slices(self.export("trace", *words))]

    def test_stacks_and_weights_are_the_truth(self):
        for seed in range(10):
            capture, truth = random_capture(random.Random(seed))
            self.save(capture)
            self.profconv("-o", "a.folded")
            for name, samples in SAMPLES.items():
                self.assertEqual(summed(samples(self.export(name, "a.folded"))), truth, (seed, name))
                if name != "trace":
                    self.assertEqual(summed(samples(self.export(name))), truth, (seed, name))

    def test_cut_stacks_and_inline_frames_are_as_folded(self):
        self.write("a.xml", (GOLDEN / "version-2.xml").read_text().replace('<context id="1" ', '<context id="1" cut="1" '))
        truth = self.folded("a.xml")
        self.assertTrue(any(";[cut];" in stack for stack in truth))
        for name, samples in SAMPLES.items():
            self.assertEqual(summed(samples(self.export(name, "a.xml"))), truth, name)

    def test_an_export_of_nothing_can_be_read_back(self):
        self.save(two_threads())
        for name in "pprof", "speedscope", "firefox", "callgrind", "xml":
            self.profconv("--focus=nothing", "--format", name, "-o", "empty")
            self.assertEqual(self.folded("empty"), {}, name)

    def test_a_capture_and_a_pprof_file_have_one_event(self):
        self.profconv(self.save(two_threads()), "-o", "a.pprof")
        for options in [], ["-e", "cpu-clock"]:
            self.assertEqual(sum(self.folded("perf.data", "a.pprof", *options).values()), 2 * sum(self.folded().values()))

    def test_bytes_depend_on_content_alone(self):
        names = [self.save(random_capture(random.Random(seed))[0], f"{seed}.data") for seed in range(3)]
        for name in *SAMPLES, "json", "csv":
            self.assertEqual(self.profconv(*names, "-j1", "--format", name).stdout,
                             self.profconv(*names[::-1], "-j4", "--format", name).stdout, name)

    def test_endings(self):
        self.save(two_threads())
        for name in *SAMPLES, "json", "csv":
            path = f"out.{name}" + ".json" * (name in SAMPLES)
            self.profconv("-o", path)
            self.assertEqual((self.folder / path).read_text(), self.profconv("--format", name).stdout)

    def test_speedscope_has_each_thread_in_time_order(self):
        file = self.export("speedscope", self.save(two_threads()))
        self.assertEqual([(thread, frames[-1]) for thread, frames, _ in speedscope_samples(file)],
                         [("app", "parse"), ("app", "parse"), ("app", "emit"), ("app", "parse"), ("worker", "work")])
        self.assertEqual([(each["unit"], each["endValue"]) for each in file["profiles"]], [("nanoseconds", 4 * MS), ("nanoseconds", MS)])

    def test_a_sample_of_a_clock_ends_at_its_time(self):
        main, worker = self.export("firefox", self.save(two_threads()))["threads"]
        self.assertEqual(list(map(float, main["samples"]["time"])), [2000, 2001.1, 2002, 2010])
        self.assertEqual([(each["pid"], each["tid"], each["isMainThread"]) for each in (main, worker)],
                         [(str(PID), PID, True), (str(PID), PID + 1, False)])

    def test_slices_join_over_jitter_and_not_over_gaps(self):
        self.assertEqual(self.slices(self.save(two_threads())), [
            ("app", "main;parse", 0, 2.1), ("app", "main;emit", 2.1, 3), ("app", "main", 0, 3),
            ("app", "main;parse", 10, 11), ("app", "main", 10, 11), ("worker", "work", 1, 2)])

    def test_inline_depths_and_lines(self):
        file = self.export("firefox", GOLDEN / "version-1.xml", "--lines")
        thread = file["threads"][0]
        stack = next(each for each in thread["samples"]["stack"] if firefox_names(file, thread, each)[-4:] == ["mid", "outer", "inner", "leaf"])
        frames = firefox_frames(thread, stack)[-4:]
        self.assertEqual([thread["frameTable"]["inlineDepth"][frame] for frame in frames], [0, 1, 2, 0])
        self.assertEqual(thread["frameTable"]["line"][frames[-1]], 5)
        self.assertIn(dict(name="leaf", file="tree.c", line=5), self.export("speedscope", GOLDEN / "version-1.xml", "--lines")["shared"]["frames"])

    def test_no_times_are_made_up(self):
        for source in GOLDEN / "version-2.xml", self.save(capture_of({"a": 2, "b": 1}, Event(fields=CHAINED & ~TIME))):
            for name in SAMPLES:
                done = self.profconv(source, "--format", name)
                self.assertIn("has no times", done.stderr)
                self.assertIn("without times", done.stdout)
            self.assertEqual(set(self.export("firefox", source)["threads"][0]["samples"]["time"]), {0})

    def test_an_event_that_is_no_time(self):
        capture = capture_of({"main": 0})
        for time in 2002, 2004, 2006, 2020:
            capture.sample("main", period=12345, time=time * MS)
        self.assertEqual(self.slices(self.save(capture)), [("app", "main", 0, 6), ("app", "main", 18, 20)])
        self.assertIn("cycles is not a time", self.profconv("--format=trace").stderr)

    def test_steps_of_time(self):
        self.save(two_threads())
        self.assertEqual([each[1:] for each in self.slices("--time-quantum=10ms")][:3], [("main;emit", 0, 1), ("main;parse", 1, 3), ("main", 0, 3)])

    def test_overlaps_are_said(self):
        capture = capture_of({"a": 5, "b": 5}, CLOCK, period=MS)
        self.assertIn("overlap", self.profconv(self.save(capture), "--format=trace").stderr)
        self.assertNotIn("overlap", self.profconv(self.save(two_threads()), "--format=trace").stderr)

    def test_units(self):
        source = archive_in(self, "bytes", {"main": 3}, 2**53 + 1)
        self.assertEqual(self.export("speedscope", source)["profiles"][0]["unit"], "bytes")
        samples = self.export("firefox", source)["threads"][0]["samples"]
        self.assertEqual((samples["weightType"], samples["weight"]), ("bytes", [3 * (2**53 + 1)]))
        self.assertEqual(self.export("speedscope", source, "--weight=samples")["profiles"][0]["weights"], [3])

    def test_any_name_is_text(self):
        self.write("a.folded", b'a"\\\xff\x1b;\xc3\xa4 1\n')
        for name, samples in SAMPLES.items():
            self.assertEqual(summed(samples(self.export(name, "a.folded"))), {'a"\\\\xff\\x1b;ä': 1})

    def test_no_samples(self):
        self.save(capture_of({"main": 0}))
        for name, samples in SAMPLES.items():
            self.assertEqual(samples(self.export(name)), [])
