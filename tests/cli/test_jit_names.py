"""Generated code: where its names come from, how they read, and which frames are folded away."""
import gzip
import struct

from capture import Capture, Event
from gate import CLOCK, MILLISECOND, Gate, causes

PID, CODE, SIZE = 4194000, 0x7f0000000000, 0x100
V8 = 0xdeadbeef


def dump_record(kind, body):
    body += bytes(-len(body) % 8)
    return struct.pack("<IIQ", kind, 16 + len(body), 1) + body


def dump_of(name, lines=(), padding=0):
    """One function at CODE. Each line is (offset, number, file)."""
    entries = b"".join(struct.pack("<QII", CODE + offset, line, 0) + file + b"\0" for offset, line, file in lines)
    return (struct.pack("<IIIIIIQQ", 0x4A695444, 1, 40, 62, padding, PID, 1, 0)
            + dump_record(2, struct.pack("<QQ", CODE, len(lines)) + entries)
            + dump_record(0, struct.pack("<IIQQQQ", PID, PID, CODE, CODE, SIZE, 1) + name + b"\0"))


class Generated(Gate):
    def process(self, names=(), pid=PID, code=CODE, event=None):
        """A capture of one process, whose perf map has these names."""
        capture = Capture(event or Event("cpu-clock:u", type=1, clock=1))
        capture.comm("vm", pid=pid)
        capture.mmap("//anon", code, 1 << 20, pid=pid)
        self.list_in_map(capture, names, pid, code)
        return capture

    def list_in_map(self, capture, names, pid, code):
        starts = {name: code + i * SIZE for i, name in enumerate(names)}
        self.write(f"root/tmp/perf-{pid}.map", "".join(f"{start:x} {SIZE:x} {name}\n" for name, start in starts.items()))
        capture.addresses.update({name: start + 0x10 for name, start in starts.items()})

    def stacks(self, capture, *options):
        return self.folded(self.save(capture), "--symfs=root", *options)


class Sources(Generated):
    def with_dump(self, dump, names=()):
        capture = self.process(names, code=CODE - SIZE)
        self.write(f"root/run/jit-{PID}.dump", dump)
        capture.mmap(f"/run/jit-{PID}.dump", 0x10000, 0x1000, pid=PID)
        return capture

    def test_a_jitdump_goes_before_a_map_and_does_not_hide_it(self):
        capture = self.with_dump(dump_of(b"dumped"), ["listed", "hidden"])
        capture.sample("listed;hidden", pid=PID)
        self.assertEqual(self.stacks(capture), {"vm;listed;dumped": 1})

    def test_a_forked_child_has_its_own_names_and_its_parents(self):
        for protects in False, True:
            capture = self.process(["inherited", "replaced"])
            capture.fork(PID + 1, parent=PID)
            self.list_in_map(capture, ["own"], PID + 1, CODE + SIZE)
            if protects:
                capture.mmap("//anon", CODE, 1 << 20, pid=PID + 1)
            capture.sample("inherited;own", pid=PID + 1)
            capture.sample("inherited;replaced", pid=PID)
            wanted = {"vm;inherited;own": 1, "vm;inherited;replaced": 1}
            self.assertEqual(self.stacks(capture), wanted)
            self.profconv("--symfs=root", "-o", "packed.data")
            self.assertEqual(self.folded("packed.data"), wanted)

    def test_a_program_that_a_child_starts_inherits_no_names(self):
        capture = self.process(["parents"])
        capture.fork(PID + 1, parent=PID)
        capture.comm("other", pid=PID + 1, is_exec=True)
        capture.mmap("//anon", CODE, 1 << 20, pid=PID + 1)
        capture.sample("parents", pid=PID + 1)
        self.assertNotIn("parents", str(self.stacks(capture)))

    def test_a_later_map_adds_to_stored_names(self):
        capture = self.process(["early"])
        capture.sample([CODE + 0x10, CODE + SIZE + 0x10], pid=PID)
        self.profconv(self.save(capture), "--symfs=root", "-o", "packed.data")
        self.list_in_map(capture, ["changed", "late"], PID, CODE)
        self.assertEqual(self.folded("packed.data", "--symfs=root"), {"vm;early;late": 1})

    def test_lines_of_v8_are_shifted_and_their_files_may_be_garbage(self):
        lines = [(64, 3, b"\xe9\x95\0\0\0\0\0\0N"), (80, 70, b"\xe9\0\0\x80"), (96, 8, b"/b/lib.js"),
                 (112, 5, b"\xe9\x95\0\0\0\0\0\0\0")]
        capture = self.with_dump(dump_of(b"JS:*parse /a/app.js:2:9", lines, V8))
        for offset in 1, 17, 33, 49:
            capture.sample([CODE + offset], pid=PID)
        self.assertEqual(self.stacks(capture, "--lines"),
                         {"vm;parse app.js:3": 1, "vm;parse": 1, "vm;parse lib.js:8": 1, "vm;parse app.js:5": 1})

    def test_lines_of_other_jits_are_taken_as_they_are(self):
        capture = self.with_dump(dump_of(b"f", [(0, 3, b"a.src"), (16, 4, b"\xff"), (80, 5, b"\xff")]))
        capture.sample([CODE + 17], pid=PID)
        self.assertEqual(self.stacks(capture, "--lines"), {"vm;f a.src:4": 1})


class Names(Generated):
    NAMES = {
        "JS:*parse /a/app.js:3:9": "parse", "JS:^get size /a b/app.js:3:9": "get size", "JS:+'get /a/app.js:1:1": "get",
        "LazyCompile:~Module.load node:internal/modules/cjs/loader:11:3": "Module.load",
        "JS:~ /a/app.js:7:1": "(anonymous app.js)", "Eval:~ :1:1": "(anonymous)",
        "Script:~ file:///a/b.mjs:1:1": "(anonymous b.mjs)", "Function:old app.js:4": "old",
        "JS:fib-3-turbofan": "fib-3", "py::Parser.parse:/long/app.py": "Parser.parse",
        "py::<module>:<frozen os>": "<module>", "long pkg.Parser.parse(int, java.lang.String[])": "pkg.Parser.parse",
        "Lpkg/Parser;::scan": "pkg.Parser.scan", "Lpkg/Parser;<init>(Ljava/lang/String;)V": "pkg.Parser.<init>",
        "void pkg.Main$$Lambda/0x00007f30a4000a08.run()": "pkg.Main$$Lambda.run",
        "void [App] Ns.Type::Method(int32)[OptimizedTier1]": "Ns.Type.Method",
        "instance class [System.Runtime]System.String [App] Ns.Type::Name()[QuickJitted]": "Ns.Type.Name",
        "_ZN2ns1fEv": "ns::f", **{name: name for name in
                                  ["StubRoutines (1)", "RegExp:a.b (c)", "JS::Call", "void ns::g(int)", "py::"]}}

    def test_each_reads_as_its_language_writes_it(self):
        capture = self.process(self.NAMES)
        for weight, name in enumerate(self.NAMES, 1):
            capture.sample([name], period=weight, pid=PID)
        for options, names in ([], self.NAMES.values()), (["--no-demangle"], self.NAMES):
            self.assertEqual(self.stacks(capture, *options),
                             {"vm;" + name.replace(";", ":"): weight for weight, name in enumerate(names, 1)})

    def test_space_at_the_end_of_a_line_is_no_part_of_a_name(self):
        capture = self.process(["long a.B.c(int) \r"])
        capture.sample([CODE], pid=PID)
        self.assertEqual(self.stacks(capture), {"vm;a.B.c": 1})

    def test_symbols_of_binaries_are_left_alone(self):
        capture = self.process()
        capture.load("/bin/app", ["py::call:x"], pid=PID)
        capture.sample("py::call:x", pid=PID)
        self.assertEqual(self.stacks(capture), {"vm;py::call:x": 1})

    def test_one_row_whatever_the_tier_address_or_process(self):
        names = ["JS:~parse /a/app.js:3:9", "JS:*parse /a/app.js:3:9", "JS:*parse /a/lib.js:3:9"]
        for run in range(2):
            capture = self.process(names, pid=PID + run, code=CODE + run * 0x1000)
            for name in names:
                capture.sample([name], pid=PID + run)
            self.save(capture, f"{run}.data")
        self.assertEqual(self.rows("0.data", "1.data", "--symfs=root", "--no-children"),
                         [["66.67%", "vm", "[JIT]", "[.] parse"], ["33.33%", "vm", "[JIT]", "[.] parse"]])
        self.assertEqual(self.rows("0.data", "--symfs=root", "--no-children", "-s", "srcline"),
                         [["66.67%", "app.js:0"], ["33.33%", "lib.js:0"]])
        self.assertEqual(len(self.rows("0.data", "--symfs=root", "--no-children", f"--dsos=[JIT] tid {PID}")), 2)

    def test_the_files_of_a_language_part_its_functions_without_lines(self):
        capture = self.process(["main", "other"])
        capture.sample("main", pid=PID)
        capture.sample("other", pid=PID)
        archive = self.profconv(self.save(capture), "--symfs=root", "--lines", "--format=xml").stdout
        self.write("a.xml", archive.replace(f"[JIT] tid {PID}", "[python]")
                   .replace('<frame id="1" name="main"', '<frame id="1" name="main" file="a.py" line="3"')
                   .replace('<frame id="2" name="other"', '<frame id="2" name="main" file="b.py" line="3"'))
        for options in [], ["--stable"]:
            self.assertEqual(self.rows("a.xml", "--no-children", *options), [["50.00%", "vm", "[python]", "[.] main"]] * 2)


class Folding(Generated):
    OUTER, INNER = "py::outer:/a.py", "py::clone:/a.py"

    def python(self, **options):
        capture = self.process([self.OUTER, self.INNER, "Builtin:Call", "Interpreter", "call_stub"], **options)
        capture.load("/lib/libpython3.12.so.1.0", ["start", "eval", "call", "add"], pid=PID)
        capture.load("/lib/libsort.so", ["sort"], pid=PID)
        return capture

    def sorting(self):
        capture = self.python()
        above = ["start", "eval", self.OUTER, "call", "sort", "Builtin:Call", "eval"]
        capture.sample(above, pid=PID)
        capture.sample([*above, self.INNER, "eval", "add"], pid=PID)
        return capture

    def test_only_the_runtimes_frames_between_the_users_go(self):
        self.assertEqual(self.stacks(self.sorting()), {"vm;start;eval;outer;call;sort;Builtin:Call;eval": 1,
                                                       "vm;start;eval;outer;sort;clone;eval;add": 1})
        self.assertIn("vm;start;eval;outer;call;sort;Builtin:Call;eval;clone;eval;add",
                      self.stacks(self.sorting(), "--runtime-frames"))

    def test_archives_and_scripts_keep_them(self):
        capture = self.python()
        capture.sample([self.OUTER, "call", self.INNER], pid=PID)
        self.profconv(self.save(capture), "--symfs=root", "-o", "a.xml")
        self.assertIn("call+0x", self.profconv("--symfs=root", "--format=script").stdout)
        for name in "stdio", "folded", "svg", "html", "pprof":
            shown = []
            for options in [], ["--runtime-frames"]:
                direct, stored = (self.profconv(path, "--symfs=root", "--format", name, *options, binary=True).stdout
                                  for path in ("perf.data", "a.xml"))
                self.assertEqual(direct, stored)
                shown.append(gzip.decompress(direct) if name == "pprof" else direct)
            self.assertLess(len(shown[0]), len(shown[1]), name)

    def test_the_jvms_interpreter_stays_and_is_remarked_on(self):
        for interpreted in 1, 2:
            capture = self.python()
            capture.sample([self.OUTER, "call_stub", "Interpreter", self.INNER], count=150, pid=PID)
            capture.sample("Interpreter", count=interpreted, pid=PID)
            done = self.profconv(self.save(capture), "--symfs=root", "--format=folded")
            self.assertIn("vm;outer;Interpreter;clone 150", done.stdout)
            self.assertEqual("1.32% of the samples (2) are in the JVM's interpreter" in done.stderr, interpreted == 2)
            self.assertEqual("interpreter" in done.stderr, interpreted == 2)

    def test_the_gate_blames_the_users_function(self):
        words = []
        for side, cost in ("base", 200), ("new", 300):
            for run in range(3):
                capture = self.python(event=CLOCK)
                capture.sample(["eval", self.OUTER, "eval", "add"], count=300, period=MILLISECOND, pid=PID)
                capture.sample(["eval", self.OUTER, "eval", self.INNER, "eval", "add"], count=cost, period=MILLISECOND, pid=PID)
                capture.run(300 + cost + run / 100, 300 + cost, run / 100)
                words += [f"--{side}"] * (not run) + [self.save(capture, f"{side}{run}.data")]
        for options in [], ["--runtime-frames"]:
            self.assertEqual(causes(self.judge(*words, "--symfs=root", *options, status=1)), [("clone", 200, 300)])
