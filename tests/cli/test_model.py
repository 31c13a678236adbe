"""What an event is, whose code a frame is, and what to doubt: each is stated once, and all views agree."""
import re

from capture import Event, capture_of
from gate import CLOCK, MILLISECOND as MS, Gate, causes
from harness import GOLDEN

WORK = {"main;parse": 600, "main;emit": 400}
INSTRUCTIONS = Event("instructions:u", type=0, config=1)
RUST_SORT = "_ZN4core5slice4sort7recurse17h0123456789abcdefE"


class Kinds(Gate):
    def events(self, *words):
        text = self.profconv(*words, "--format=xml").stdout
        return [(fields["name"], fields.get("kind"), "kernel" in fields.get("flags", ""))
                for fields in (dict(re.findall(r'(\S+)="([^"]*)"', line)) for line in re.findall("<event .*", text))]

    def test_stored_files_get_their_kinds(self):
        for ending in "data", "xml":
            self.assertEqual(self.events(GOLDEN / f"version-2-waits.{ending}"), [("cpu-clock", "cpu-time", False), ("wall", "wall", False)])
            self.assertEqual(self.events(GOLDEN / f"version-2.{ending}"), [("page-faults/period=1/u", "work", False)])
            self.assertEqual(self.events(GOLDEN / f"version-1-c2c.{ending}"), [("cpu-clock:u", "cpu-time", False)])

    def test_stored_waits_get_their_kinds(self):
        for ending in "data", "xml":
            text = self.profconv(GOLDEN / f"version-2-waits.{ending}", "--format=xml").stdout
            self.assertLessEqual({"sleep", "lock", "join"}, set(re.findall(r'<context .* wait="(\w+)"', text)))

    def test_a_clock_is_known_by_its_definition_and_not_its_name(self):
        renamed, impostor = Event("ticks", type=1), Event("cpu-clock", type=1, config=2)
        self.assertEqual(self.events(self.save(capture_of(WORK, renamed)))[0][1], "cpu-time")
        self.assertIsNone(self.events(self.save(capture_of(WORK, impostor)))[0][1])

    def test_maps_of_different_names_are_not_compared(self):
        size, time = (self.write(name, f"@{name}[\n    copy+12\n    main+40\n]: 5000\n") for name in ("bytes", "usecs"))
        self.assertIn("it has @usecs, and the base @bytes", self.refusal("diff", size, time))
        self.assertIn("there is no event 'nope'", self.refusal("diff", size, size, "--event=nope"))
        self.profconv("diff", size, size, "--event=@bytes")


class Roles(Gate):
    def own(self, stack):
        return list(self.folded(self.save(capture_of({stack: 1}, CLOCK)), "--own-code"))

    def test_core_is_standard_only_in_rust(self):
        self.assertEqual(self.own(f"main;_ZN4core6Engine4stepEv;_ZSt4sortv;{RUST_SORT}"), ["app;main;core::Engine::step"])
        bare = self.write("bare.folded", "main;alloc::compact;core::Engine::step;core::slice::sort::recurse 1\n")
        self.assertEqual(list(self.folded(bare, "--own-code")), ["main;alloc::compact;core::Engine::step"])

    def test_names_like_the_c_librarys_are_the_users_own_in_a_program(self):
        own = "main;start_thread;__clone_tree;pthread_pool_run;send;do_write"
        capture = capture_of({own: 1}, CLOCK)
        self.assertEqual(list(self.folded(self.save(capture), "--own-code")), [f"app;{own}"])
        capture.load("/usr/lib/libc.so.6", ["usleep"])
        capture.sample(f"{own};usleep", 1)
        self.assertEqual(list(self.folded(self.save(capture), "--own-code")), [f"app;{own}"])

    def test_only_its_own_name_accepts_system_time(self):
        result = self.change(WORK, WORK, "--accept=kernel", system=300, status=1)
        self.assertEqual(causes(result), [("[kernel]", 0, 300)])
        self.change(WORK, WORK, "--accept=[kernel]", system=300)


class Doubts(Gate):
    def summary(self, *words, **options):
        return self.profconv(*words, "--format=summary", **options).stdout

    def test_the_summary_tells_of_damage(self):
        capture = capture_of(WORK, CLOCK, period=MS)
        whole = capture.file()
        self.assertIn("No samples were lost", self.summary(self.save(capture)))
        self.assertIn("Take care\n  an input was damaged", self.summary(self.save(capture, content=whole[:len(whole) // 2]), status=3))

    def test_stacks_that_another_file_marks_as_cut(self):
        self.profconv(self.write("in.folded", "app;[cut];plan 300\napp;main;store 900\n"), "-o", "in.pprof")
        self.profconv("in.folded", "-o", "in.xml")
        for name in "in.folded", "in.pprof", "in.xml":
            self.assertIn("25.00% of the stacks are cut short in the input", self.summary(name))

    def test_a_share_is_of_the_event_that_is_shown(self):
        capture = capture_of(WORK, CLOCK, Event("page-faults", type=1, config=2))
        capture.sample([0x70000010], 25, event=1)
        self.assertIn("100.00% of the samples (25) have no function name", self.summary(self.save(capture), "-e", "page-faults"))
        self.assertIn("no names are missing", self.summary())
        self.assertIn("100.00% of the samples (25)", self.profconv("--format=folded", "-e", "page-faults").stderr)
        self.assertIn("100.00% of the samples (25)", self.profconv("--format=html", "-e", "page-faults").stdout)

    def test_multiplexed_counts_are_not_judged(self):
        multiplexed = 1 | 64
        base = self.runs("base", WORK, event=INSTRUCTIONS)
        self.judge(*base, *self.runs("new", WORK, event=INSTRUCTIONS))
        result = self.judge(*base, *self.runs("new", WORK, event=INSTRUCTIONS, flags=multiplexed), status=4)
        self.assertEqual(result["reason"], "multiplexed")
