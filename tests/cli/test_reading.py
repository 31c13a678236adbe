"""Every shape of capture gives the same samples."""
import gzip
import random

from capture import (ADDR, BRANCH_STACK, CHAINED, DATA_SRC, FLAT, GUEST_KERNEL, ID, IP, PID, RAW, READ, REGS_USER,
                     STACK_USER, STREAM_ID, TID, TIME, WEIGHT, Capture, Event, capture_of)
from harness import Case, parse_folded

STACKS = {"main;parse": 30, "main;parse;lookup": 20, "main;emit": 10}
TRUTH = {f"app;{stack}": count for stack, count in STACKS.items()}


class Containers(Case):
    def test_either_byte_order_in_file_and_pipe_mode(self):
        for order in "<>":
            capture = capture_of(STACKS, order=order)
            self.assertEqual(self.folded(self.save(capture)), TRUTH)
            self.assertEqual(self.folded(self.save(capture, content=capture.pipe())), TRUTH)

    def test_standard_input(self):
        capture = capture_of(STACKS)
        self.save(capture, "unused")
        for content in capture.file(), capture.pipe(), gzip.compress(capture.pipe()):
            self.assertEqual(self.folded("-", stdin=content), TRUTH)

    def test_wrapped_in_gzip_or_zstd(self):
        self.save(capture_of(STACKS))
        self.command("zstd", "-q", "perf.data")
        self.command("gzip", "perf.data")
        self.assertEqual([self.folded("perf.data.zst"), self.folded("perf.data.gz")], [TRUTH, TRUTH])

    def test_compressed_records_that_split_inner_ones(self):
        for kind in 81, 83:
            capture = capture_of(STACKS)
            capture.compress(kind, 37)
            self.assertEqual(self.folded(self.save(capture)), TRUTH)
            self.assertEqual(self.folded("-", "-j1", stdin=capture.pipe()), TRUTH)

    def test_threads_folder(self):
        capture = capture_of(STACKS)
        samples, capture.records = capture.records[2:], capture.records[:2]
        capture.features[24] = capture.words(1)
        self.save(capture, "parts/data")
        for part in 0, 1:
            self.write(f"parts/data.{part}", b"".join(samples[part::2]))
        self.assertEqual(self.folded("parts"), TRUTH)
        self.assertIn("give the folder", self.refusal("parts/data"))

    def test_any_attribute_size(self):
        for size in 64, 72, 96, 136, 144, 400:
            self.assertEqual(self.folded(self.save(capture_of(STACKS, attr_size=size))), TRUTH)

    def test_every_sample_field(self):
        fields = CHAINED | ADDR | ID | STREAM_ID | RAW | BRANCH_STACK | REGS_USER | STACK_USER | WEIGHT | DATA_SRC
        capture = capture_of({"main;leaf": 0}, Event(fields=fields, register_mask=3))
        capture.sample("main;leaf", 2, 7, raw=capture.pack("I12x", 12), branches=capture.words(1, 2, 3, 4),
                       registers=capture.words(0), copy=capture.words(0))
        self.assertEqual(self.folded(self.save(capture)), {"app;main;leaf": 14})

    def test_what_a_newer_perf_added_is_skipped_and_said(self):
        capture = capture_of(STACKS, Event(fields=CHAINED | 1 << 40))
        capture.records.insert(5, capture.record(63, bytes(48)))
        capture.features[200] = b"from the future"
        done = self.profconv(self.save(capture), "--format", "folded")
        self.assertEqual(parse_folded(done.stdout), TRUTH)
        self.assertRegex(done.stderr, "unknown sample fields")
        self.assertRegex(done.stderr, "unknown type 63")

    def test_empty_broken_or_absent_features(self):
        for features in {3: b"", 12: b""}, {3: b"\xff" * 9, 12: b"\xff" * 30}, dict.fromkeys([3, 4, 6, 7, 12]):
            capture = capture_of(STACKS)
            capture.features.update(features)
            self.assertEqual(self.folded(self.save(capture)), TRUTH)

    def test_unaligned_records(self):
        capture = capture_of(STACKS)
        capture.records.insert(1, capture.record(82, b"odd", 0))
        self.assertEqual(self.folded(self.save(capture)), TRUTH)

    def test_workload_text_after_a_pipe_stream(self):
        capture = capture_of(STACKS)
        done = self.profconv(self.save(capture, content=capture.pipe() + b"hello from the workload\n"), "--format=folded")
        self.assertEqual(parse_folded(done.stdout), TRUTH)
        self.assertIn("workload's output", done.stderr)


class Damage(Case):
    def test_unfinished_file(self):
        capture = capture_of(STACKS)
        self.assertEqual(self.folded(self.save(capture, content=capture.file(finished=False)), status=3), TRUTH)

    def test_missing_last_bytes(self):
        capture = capture_of(STACKS)
        self.assertEqual(self.folded(self.save(capture, content=capture.file()[:-10]), status=3), TRUTH)

    def test_cut_anywhere_gives_every_whole_record(self):
        capture = capture_of({"main;leaf": 20})
        size = len(capture.records[-1])
        for whole in capture.file(), capture.pipe():
            first = whole.index(capture.records[2])
            for length in range(first + 1, first + 20 * size, 50):
                done = self.profconv(self.save(capture, content=whole[:length]), "--format=folded", status=3)
                self.assertEqual(sum(parse_folded(done.stdout).values()), (length - first) // size)
                self.assertRegex(done.stderr, r"offset \d+")

    def test_what_is_no_capture(self):
        self.assertIn("it is empty", self.refusal(self.write("empty", "")))
        self.assertIn("not a perf.data", self.refusal(self.write("image", b"\x89PNG\r\n\x1a\n\0\0\0\r")))
        self.assertIn("No such file", self.refusal("absent"))
        self.assertIn("folder", self.refusal("."))
        self.assertIn("header", self.refusal(self.write("stub", capture_of(STACKS).file()[:50])))


class Order(Case):
    def remapped(self):
        """One address that is `early` for 3000 samples, then `late` for 2000."""
        capture = capture_of({})
        for name, count in ("early", 3000), ("late", 2000):
            capture.load(f"/lib/{name}.so", [name], start=0x7000000)
            capture.sample(name, count)
        return capture, {"app;early": 3000, "app;late": 2000}

    def test_half_the_file_out_of_place_without_rounds(self):
        capture, truth = self.remapped()
        capture.records = capture.records[2500:] + capture.records[:2500]
        self.assertEqual(self.folded(self.save(capture)), truth)
        self.assertEqual(self.folded("-", stdin=capture.pipe()), truth)
        capture.compress(81, 4000)
        self.assertEqual(self.folded(self.save(capture)), truth)

    def test_any_shuffle_without_rounds(self):
        capture, truth = self.remapped()
        random.Random(1).shuffle(capture.records)
        self.assertEqual(self.folded(self.save(capture)), truth)

    def test_a_record_that_comes_one_round_late(self):
        capture, truth = self.remapped()
        remap = capture.records.pop(3003)
        capture.records[3100:3100] = [capture.record(68), remap]
        capture.records.insert(2000, capture.record(68))
        self.assertEqual(self.folded(self.save(capture)), truth)

    def test_untimed_samples_take_the_time_before_them(self):
        capture = capture_of({}, Event(), Event("untimed", CHAINED & ~TIME, config=1))
        for name, count in ("early", 3), ("late", 2):
            capture.load(f"/lib/{name}.so", [name], start=0x7000000)
            capture.sample(name, count, event=1)
        self.assertEqual(self.folded(self.save(capture), "-e", "untimed"), {"app;early": 3, "app;late": 2})

    def test_a_synthesized_fork_keeps_the_childs_maps(self):
        capture = Capture()
        capture.load("/bin/parent", ["in_parent"], start=0x400000, time=0)
        capture.load("/bin/child", ["in_child"], start=0x400000, pid=200, time=0)
        capture.fork(200, time=0)
        capture.comm("child", pid=200, time=0)
        capture.sample("in_child", pid=200)
        self.assertEqual(self.folded(self.save(capture)), {"child;in_child": 1})

    def test_fork_and_exec_written_after_their_samples(self):
        capture = capture_of({"inherited": 0})
        start = len(capture.records)
        capture.fork(200)
        capture.sample("inherited", 2, pid=200)
        capture.comm("next", pid=200, is_exec=True)
        capture.load("/bin/next", ["fresh"], start=0x10000000, pid=200)
        capture.sample("fresh", 3, pid=200)
        capture.sample("inherited", 4)
        capture.records[start:] = capture.records[start:][::-1]
        self.assertEqual(self.folded(self.save(capture)), {"app;inherited": 6, "next;fresh": 3})


class Large(Case):
    def test_threads_change_nothing(self):
        rng = random.Random(2)
        stacks = {";".join(rng.choices(["a", "b", "c", "d"], k=60)): 10 for _ in range(2000)}
        capture = capture_of(stacks)
        for _ in range(2):
            self.assertEqual(self.folded(self.save(capture), "-j4"), {f"app;{stack}": 10 for stack in stacks})
            self.assertEqual(self.profconv("-j4").stdout, self.profconv("-j1").stdout)
            capture.compress(81, 60000)


class Samples(Case):
    def test_guest_samples_have_their_own_object(self):
        capture = capture_of({"main": 1}, Event(fields=FLAT))
        capture.sample([0xffffffff81000100], 3, mode=GUEST_KERNEL)
        self.assertRegex(" ".join(self.rows(self.save(capture), "-s", "dso")[0]), r"75.00% \[guest")

    def test_leader_sampling_credits_each_members_increase(self):
        events = [Event(name, CHAINED | READ, config=i, read_format=4 | 8) for i, name in enumerate("ab")]
        capture = capture_of({"one": 0, "two": 0}, *events)
        for stack, a, b in ("one", 10, 3), ("two", 25, 3), ("two", 30, 12):
            capture.sample(stack, read=capture.words(2, a, 1, b, 2))
        self.save(capture)
        self.assertEqual(self.folded("-e", "a"), {"app;one": 10, "app;two": 20})
        self.assertEqual(self.folded("-e", "b"), {"app;one": 3, "app;two": 9})

    def test_periods_weigh_and_samples_count(self):
        capture = capture_of({"rare": 0, "often": 0})
        capture.sample("rare", 1, 900)
        capture.sample("often", 10, 10)
        self.assertEqual(self.rows(self.save(capture), "--no-children", "-s", "sym", "-n", "--show-total-period"),
                         [["90.00%", "1", "900", "[.] rare"], ["10.00%", "10", "100", "[.] often"]])
        self.assertEqual(self.folded("--weight", "samples"), {"app;rare": 1, "app;often": 10})

    def test_no_chains_give_one_frame(self):
        self.save(capture_of(STACKS, Event(fields=IP | TID)))
        self.assertEqual(self.folded(), {"app;parse": 30, "app;lookup": 20, "app;emit": 10})

    def test_no_samples_is_said(self):
        done = self.profconv(self.save(capture_of({})))
        self.assertIn("There are no samples", done.stdout)

    def test_first_event_with_samples_is_taken_and_named(self):
        capture = capture_of({"main": 0}, Event("idle"), Event("busy", config=1), Event("other", config=2))
        capture.sample("main", 2, event=1)
        capture.sample("main", 5, event=2)
        done = self.profconv(self.save(capture), "--format", "folded")
        self.assertEqual(done.stdout, "app;main 2\n")
        self.assertRegex(done.stderr, "busy.*other")
        self.assertEqual(self.folded("--event", "other"), {"app;main": 5})
        self.assertIn("busy", self.refusal("--format=folded", "--event", "nope"))

    def test_hybrid_halves_are_one_event_only_outside_stdio(self):
        capture = capture_of({"main": 2}, Event("cpu_core/cycles/", config=4 << 32), Event("cpu_atom/cycles/", config=8 << 32))
        capture.sample("main", 3, event=1)
        self.assertEqual(self.folded(self.save(capture)), {"app;main": 5})
        self.assertEqual(self.profconv().stdout.count("# Samples:"), 2)

    def test_lbr_call_stacks(self):
        capture = capture_of({"main;mid;leaf": 0}, Event(fields=FLAT | BRANCH_STACK, branch_type=1 | 1 << 11))
        main, mid, leaf = capture.addresses.values()
        capture.sample("leaf", branches=capture.words(2, mid, leaf - 0x10, 0, main, mid - 0x10, 0))
        self.assertEqual(self.folded(self.save(capture)), {"app;main;mid;leaf": 1})

    def test_stack_copies_of_another_architecture(self):
        capture = capture_of({"leaf": 0}, Event(fields=FLAT | REGS_USER | STACK_USER, register_mask=3))
        capture.features[6] = capture.text("riscv64")
        capture.sample("leaf", registers=capture.words(2, 1, 2), copy=capture.words(8, 0, 8), pid=PID)
        done = self.profconv(self.save(capture), "--format=folded")
        self.assertEqual(done.stdout, "app;[cut];leaf 1\n")
        self.assertIn("of their architecture cannot be unwound", done.stderr)
