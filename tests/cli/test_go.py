"""Go programs: names from their own table, and stacks across the runtime's changes of stack."""
import pathlib
import platform
import re
import shutil
import subprocess
import tempfile
import unittest

from capture import Capture
from harness import PROGRAMS, needs, needs_recording, under
from recording import Recording

SOURCES = PROGRAMS / "go"
SHARES = SOURCES / "shares.go", SOURCES / "callback.go"
STRIPPED = "-ldflags=-s -w"
MAPPED_AT = 0x10000000
STARTS = {"runtime.goexit", "runtime.mcall", "runtime.morestack", "runtime.mstart", "runtime.rt0_go", "gogo"}
# The compiler wraps what a go statement calls. C has no names in a stripped program.
WORK = r"runtime.goexit;main.main.\w+;main.work;"
RUNTIME = "(runtime[^;]+;)+"
FAULTS = {WORK + "main.parse;main.leaf": 160,
          WORK + r"main.\(\*encoder\).encode;main.outer;main.inner": 120,
          WORK + r"(main.descend\[...\];){3}main.leaf": 80,
          WORK + "main.native;main._Cfunc_library_touch;(runtime.cgocall;)?runtime.asmcgocall;library_touch;library_leaf": 40,
          WORK + f"main.native;main._Cfunc_call_back;{RUNTIME}_cgoexp_[^;]+;main.calledBack;main.leaf": 4}


@needs("go")
@unittest.skipUnless(platform.machine() == "x86_64", "needs x86-64 hardware")
class Go(Recording):
    @classmethod
    def setUpClass(cls):
        cls.built = pathlib.Path(tempfile.mkdtemp(prefix="profconv-go-"))
        cls.addClassCleanup(shutil.rmtree, cls.built)
        subprocess.run(["gcc", "-O2", "-shared", "-fPIC", "-fno-omit-frame-pointer", "-Wl,-z,now", SOURCES / "library.c",
                        "-o", cls.built / "liblibrary.so"], check=True)

    def go(self, *words, **options):
        flags = f"-L{self.built} -llibrary -Wl,-rpath,{self.built}"
        return self.command("go", *words, env=dict(GOCACHE=str(self.built / "cache"), CC="gcc", CGO_ENABLED="1", CGO_LDFLAGS=flags),
                            **options)

    def build(self, name, *words):
        if not (self.built / name).exists():
            self.go("build", "-o", self.built / name, *words)
        return self.built / name

    def symbols(self, pattern):
        listing = self.command("nm", "-S", self.build("plain", *SHARES)).stdout
        return [range(int(start, 16), int(start, 16) + int(size, 16))
                for start, size in re.findall(rf"^(\w+) (\w+) [Tt] {pattern}$", listing, re.M)]

    def frames_at(self, program, addresses):
        """The frames at each address, with their lines."""
        headers = self.command("readelf", "-lnW", program).stdout
        offset, start = (int(number, 16) for number in re.search(r"LOAD +(\w+) (\w+) .* R E", headers).groups())
        capture = Capture()
        capture.comm("program")
        capture.mmap(str(program), MAPPED_AT, 1 << 24, build_id=bytes.fromhex(re.search(r"Build ID: (\w+)", headers)[1]))
        for address in addresses:
            capture.sample([MAPPED_AT + address - start + offset])
        return {stack.split(";", 1)[1] for stack in self.folded(self.save(capture), "--lines")}

    def test_lines_and_inlined_calls_are_those_of_gos_own_tool(self):
        plain, stripped = self.build("plain", *SHARES), self.build("stripped", STRIPPED, *SHARES)
        addresses = [address for function in self.symbols(r"(?:main\.[^[\n]*|runtime\.mallocgc)") for address in function]
        stacks = self.frames_at(plain, addresses)
        self.assertEqual(self.frames_at(stripped, addresses), stacks)
        theirs = self.go("tool", "addr2line", plain, stdin="".join(f"{address:x}\n" for address in addresses).encode())
        lines = theirs.stdout.splitlines()
        self.assertEqual({(stack.split()[0], stack.split()[-1]) for stack in stacks},
                         {(name, place.split("/")[-1]) for name, place in zip(lines[::2], lines[1::2])})
        line = {text.split()[-1]: f"shares.go:{number}" for number, text in enumerate(SHARES[0].read_text().splitlines(), 1)
                if "// line:" in text}
        self.assertIn("main.(*encoder).encode {encode};main.outer {outer};main.inner {inner}".format(**line), stacks)

    def test_an_unknown_table_gives_no_names(self):
        program = self.build("stripped", STRIPPED, *SHARES).read_bytes()
        changed, count = re.subn(b"[\xf0\xf1](?=\xff\xff\xff\0\0\x01\x08)", b"\xf2", program)
        self.assertTrue(count)
        parse = self.symbols("main.parse")[0]
        self.assertIn("main.parse", str(self.frames_at(self.write("known", program), parse)))
        self.assertNotIn("main.", str(self.frames_at(self.write("later", changed), parse)))

    @needs_recording
    def test_faults_are_under_their_true_callers_however_it_is_built(self):
        for name, *flags in ["plain"], ["stripped", STRIPPED], ["movable", STRIPPED, "-buildmode=pie"]:
            with self.subTest(name):
                self.assert_stacks(self.record_faults(self.build(name, *flags, *SHARES), status=7), FAULTS)

    @needs_recording
    def test_recording_changes_neither_output_nor_status(self):
        program = self.build("plain", *SHARES)
        self.assertEqual(self.record(program, status=7).stdout, self.command(program, status=7).stdout)

    @needs_recording
    def test_stacks_go_on_from_the_system_stack_c_and_the_vdso(self):
        self.record("-e", "cpu-clock:u", "-F", 4000, self.build("service", STRIPPED, SOURCES / "service.go"), 1000)
        stacks = self.folded()
        whole = sum(weight for stack, weight in stacks.items() if stack.split(";")[1] in STARTS)
        self.assertGreater(whole / sum(stacks.values()), 0.97)
        serving = under(stacks, "main.serve")
        for caller, callee in ("allocate", "runtime.systemstack;"), ("hash", "library_hash"), ("readClock", "time.now;"):
            self.assertTrue([stack for stack in serving if stack.startswith(f"main.serve;main.{caller};") and callee in stack], caller)
        for stack in stacks:
            if ";library_hash" in stack and "[cut]" not in stack:
                self.assertIn(";main.serve;main.hash;main._Cfunc_library_hash;", stack)

    @needs_recording
    def test_c_that_has_no_frame_pointers_reaches_its_goroutine(self):
        self.record(self.build("known", STRIPPED, PROGRAMS / "known.go"), 80, 1)
        whole = [stack for stack in self.folded() if ";compress2;deflate;" in stack and ";[cut];" not in stack]
        self.assertGreater(len(whole), 1)
        for stack in whole:
            self.assertIn(";main.work;main.pack;main._Cfunc_packed_size;runtime.cgocall;runtime.asmcgocall;", stack)

    @needs_recording
    def test_a_blocked_system_call_has_its_goroutine(self):
        self.record("--wall", self.build("service", STRIPPED, SOURCES / "service.go"), 0)
        self.assertIn(";runtime.goexit;runtime.main;main.main;main.doze;syscall.Nanosleep;", str(self.folded("--event", "wall")))
