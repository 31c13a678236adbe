"""Go programs: stacks across the runtime's changes of stack."""
from go_programs import SHARES, SOURCES, STRIPPED, GoCase
from harness import PROGRAMS, needs_recording, under
from recording import Recording

STARTS = {"runtime.goexit", "runtime.mcall", "runtime.morestack", "runtime.mstart", "runtime.rt0_go", "gogo"}
# The compiler wraps what a go statement calls. C has no names in a stripped program.
WORK = r"runtime.goexit;main.main.\w+;main.work;"
RUNTIME = "(runtime[^;]+;)+"
FAULTS = {WORK + "main.parse;main.leaf": 160,
          WORK + r"main.\(\*encoder\).encode;main.outer;main.inner": 120,
          WORK + r"(main.descend\[...\];){3}main.leaf": 80,
          WORK + "main.native;main._Cfunc_library_touch;(runtime.cgocall;)?runtime.asmcgocall;library_touch;library_leaf": 40,
          WORK + f"main.native;main._Cfunc_call_back;{RUNTIME}_cgoexp_[^;]+;main.calledBack;main.leaf": 4}


@needs_recording
class Go(GoCase, Recording):
    def test_faults_are_under_their_true_callers_however_it_is_built(self):
        for name, *flags in ["plain"], ["stripped", STRIPPED], ["movable", STRIPPED, "-buildmode=pie"]:
            with self.subTest(name):
                self.assert_stacks(self.record_faults(self.build(name, *flags, *SHARES), status=7), FAULTS)

    def test_recording_changes_neither_output_nor_status(self):
        program = self.build("plain", *SHARES)
        self.assertEqual(self.record(program, status=7).stdout, self.command(program, status=7).stdout)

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

    def test_c_that_has_no_frame_pointers_reaches_its_goroutine(self):
        self.record(self.build("known", STRIPPED, PROGRAMS / "known.go"), 80, 1)
        whole = [stack for stack in self.folded() if ";compress2;deflate;" in stack and ";[cut];" not in stack]
        self.assertGreater(len(whole), 1)
        for stack in whole:
            self.assertIn(";main.work;main.pack;main._Cfunc_packed_size;runtime.cgocall;runtime.asmcgocall;", stack)

    def test_a_blocked_system_call_has_its_goroutine(self):
        self.record("--wall", self.build("service", STRIPPED, SOURCES / "service.go"), 0)
        self.assertIn(";runtime.goexit;runtime.main;main.main;main.doze;syscall.Nanosleep;", str(self.folded("--event", "wall")))
