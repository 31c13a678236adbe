"""Python, node and the JVM, recorded with no flags. `make bench-runtimes` holds their shares to the truth."""
import glob
import os
import re
import shutil
import signal
import sys

from harness import PROFCONV, PROGRAMS, needs, needs_recording, plain_build_only, under
from recording import PLAIN_USER, Recording

# Each version that is at hand. PYTHONS names more.
PYTHONS = [sys.executable, *glob.glob(os.path.expanduser("~/.pyenv/versions/3.1[2-5].*/bin/python3")), *os.environ.get("PYTHONS", "").split()]


def line_of(name, text):
    return next(i for i, line in enumerate((PROGRAMS / name).read_text().splitlines(), 1) if text in line)


class Runtime(Recording):
    def record_same(self, *words, killed_by=0, **options):
        """Recorded, the program prints what it prints by itself."""
        done = self.record("--", *words, status=killed_by and 128 + killed_by, **options)
        self.assertEqual(done.stdout, self.command(*words, status=-killed_by, **options).stdout)
        return done

    def assert_only_under(self, stacks, function, callers):
        found = {stack: weight for stack, weight in stacks.items() if re.search(f";{function}(;|$)", stack)}
        right = sum(weight for stack, weight in found.items() if re.search(f";{callers};{function}(;|$)", stack))
        self.assertGreater(right, 0.9 * sum(found.values()), (function, found))


@needs_recording
class Python(Runtime):
    def test_each_version_with_threads_and_native_code(self):
        for python in PYTHONS:
            self.record_same(python, PROGRAMS / "known.py", 120, 2)  # the lambda has a fiftieth of the samples
            stacks = self.folded("--no-inline")
            for function, callers in ("Parser.parse", "work"), ("größe", "work"), ("numbers", "größe"), (r"order.<locals>.<lambda>", "(work|descend);order"):
                self.assert_only_under(stacks, function, callers)
            self.assertTrue(any(re.search(";Thread.run;work;pack;(.*;)?deflate", stack) for stack in stacks), python)
            lines = {row[-1] for row in self.rows("-s", "srcline", "--focus", "^Parser.parse$")}
            self.assertLessEqual({f"known.py:{line_of('known.py', text)}" for text in ("total += i * i", "append(step())")}, lines)

    def test_the_interpreters_frames_are_there_on_request(self):
        self.record("--", sys.executable, PROGRAMS / "known.py", 60, 1)
        self.assertTrue(any(re.search(";größe;.*_PyEval_EvalFrameDefault;numbers", stack) for stack in self.folded("--runtime-frames", "--no-inline")))

    def test_a_script_a_fork_and_a_pipe(self):
        self.write("forks.py", "import os, time\ndef in_child():\n    while time.process_time() < 0.2: sum(range(999))\n"
                               "os.wait() if os.fork() else in_child()\n")
        self.write("perf.data", self.record("-o", "-", "sh", "-c", f"{sys.executable} forks.py; true", binary=True).stdout)
        self.assert_only_under(self.folded(), "in_child", "<module>")

    def test_the_last_moments_before_an_exec(self):
        self.write("execs.py", "import os, time\ndef first():\n    end = time.process_time() + 0.04\n    while time.process_time() < end: sum(range(999))\n"
                               "time.sleep(0.5)\nfirst()\nos.execvp('true', ['true'])\n")
        self.record(sys.executable, "execs.py")
        self.assertGreater(sum(under(self.folded(), "first").values()), 20 * 10**6)

    def test_generated_functions_that_reuse_an_address(self):
        self.write("makes.py", "import time\ndef burn():\n    end = time.process_time() + 0.05\n    while time.process_time() < end: sum(range(999))\n"
                               "for n in range(4):\n    names = dict(burn=burn)\n    exec(f'def g{n}(): burn()', names)\n    names[f'g{n}']()\n    names.clear()\n")
        self.record(sys.executable, "makes.py")
        self.assertEqual(set(re.findall(r";(g\d);burn", " ".join(self.folded()))), {"g0", "g1", "g2", "g3"})

    def test_code_at_the_address_of_code_that_has_just_ended(self):
        self.write("makes.py", "import time\ndef burn(seconds):\n    end = time.process_time() + seconds\n    while time.process_time() < end: sum(range(99))\n"
                               "def run(name, seconds): exec(model.replace(co_name=name, co_qualname=name), dict(burn=burn, seconds=seconds))\n"
                               "model = compile('burn(seconds)', 'made.py', 'exec')\nfor _ in range(8):\n    run('brief', 0.003)\n    run('lasting', 0.06)\n")
        self.record(sys.executable, "makes.py")
        self.assertLess(sum(under(self.folded(), "brief").values()), sum(under(self.folded(), "lasting").values()) / 4)

    def test_a_recursion_beyond_the_limit(self):
        self.record(sys.executable, "-c", "import sys\nsys.setrecursionlimit(9999)\ndef f(n): return f(n - 1) if n else sum(range(9999999))\nf(3000)")
        self.assertEqual(max(stack.split(";").count("f") for stack in self.folded()), 1024)
        self.assertIn("at the limit on frames; if it is the kernel's", self.profconv().stderr)

    def test_waits_of_a_running_process(self):
        program = self.start(sys.executable, "-c", "import sys\ndef listen():\n    print(file=sys.stderr, flush=True)\n    input()\nlisten()")
        program.stderr.readline()
        self.record("--wall", "-p", program.pid, "sleep", "0.5")
        stacks = self.folded("-e", "wall")
        self.assertRegex(max(stacks, key=stacks.get), r";<module>;listen;.*\[wait: read\]$")

    def test_trampolines_with_and_without_reading(self):
        """A trampoline is generated code that calls on with only the stack aligned."""
        self.compile("trampoline.c", "-O2", name="python3")
        self.assertEqual([count for stack, count in self.record_faults("./python3").items() if re.search(";main;[^;]+;leaf$", stack)], [10])

    def test_an_unknown_version_is_not_guessed_at(self):
        self.write("fake.c", "const long Py_Version = 0x036300f0; long _PyRuntime[99]; void _PyEval_EvalFrameDefault(void) {}")
        self.command("gcc", "-shared", "-fPIC", "fake.c", "-o", "libpython3.99.so")
        self.assertIn("libpython3.99.so is not a release of CPython", self.record("env", "LD_PRELOAD=./libpython3.99.so", "sleep", "0.5").stderr)

    def test_one_option_turns_it_all_off(self):
        done = self.record("--no-runtimes", sys.executable, "-c", "import os; sum(range(10**7)); print(os.environ.get('NODE_OPTIONS'))")
        self.assertEqual(done.stdout, "None\n")
        self.assertNotIn("<module>", self.profconv().stdout)

    @needs("perf")
    def test_perf_reads_it(self):
        self.record("--", sys.executable, PROGRAMS / "known.py", 12, 1)
        self.assertIn("_PyEval_EvalFrameDefault", self.command("perf", "report", "--stdio", "--no-inline", "-g", "none", "-i", "perf.data").stdout)


@needs_recording
@needs("node")
class Node(Runtime):
    def test_through_a_script_with_a_worker(self):
        done = self.record_same("sh", "-c", f"node {PROGRAMS / 'known.js'} 30 2; true")
        self.assertIn("node was given", done.stderr)
        stacks = self.folded()
        for function in "parse", "size", "order", "pack":
            self.assert_only_under(stacks, function, "work")
        self.assertEqual(os.listdir(self.folder), ["perf.data"])
        self.assertIn('<label key="profconv.NODE_OPTIONS"', self.profconv("--format=xml").stdout)

    def test_one_that_is_killed_or_goes_on_keeps_its_last_function(self):
        self.write("stuck.js", "function stuck() { for (let i = 0, s = 0; ; i++) s = (s * 31 + i) % 1000003 }; stuck()")

        def is_named(*words, **options):
            self.record(*words, **options)
            return "stuck" in self.rows("--no-children", "-s", "sym")[0][-1]
        self.assertTrue(is_named("timeout", "--foreground", "-s", "KILL", 3, "node", "stuck.js", status=128 + signal.SIGKILL))
        node = self.start("node", "--perf-prof", "stuck.js")
        self.wait_for_work(node, 1)
        self.assertTrue(is_named("-p", node.pid, "sleep", "0.5"))

    def test_the_users_own_options_and_files_stay(self):
        self.assertEqual(self.record("node", "-p", "process.title", env=dict(NODE_OPTIONS="--title=mine")).stdout, "mine\n")
        self.record("node", "--prof", "-e", "setTimeout(() => 0, 300)")
        self.assertEqual(len(list(self.folder.glob("isolate-*.log"))), 1)

    def test_a_programs_own_options_ask_for_no_files(self):
        wait = "-e", "setTimeout(() => 0, 300)"
        self.record("node", *wait, "--", "--log-level=debug", "--profile", env=dict(CFLAGS="--prof --perf-prof"))
        self.assertEqual(os.listdir(self.folder), ["perf.data"])
        self.record("node", *wait, env=dict(NODE_OPTIONS="--perf-prof"))
        self.record("node", "--perf_prof", *wait)
        self.assertEqual(len(list(self.folder.glob("jit-*.dump"))), 2)

    def test_a_folder_that_cannot_be_written_to(self):
        self.folder.chmod(0o777)
        (self.folder / "closed").mkdir(0o555)
        done = self.command("env", "-C", "closed", shutil.copy(PROFCONV[-1], self.folder), "record", "-o", "../perf.data", "node", "-p", "1", **PLAIN_USER)
        self.assertEqual(done.stdout, "1\n")
        self.assertIn("record in one that can be written to", done.stderr)


@needs_recording
@needs("javac")
class Java(Runtime):
    def setUp(self):
        super().setUp()
        self.command("javac", "-d", ".", PROGRAMS / "Known.java")

    def test_a_jvm_that_is_killed(self):
        done = self.record_same("java", "Known", 60, 2, "kill", killed_by=signal.SIGKILL, env=dict(JAVA_TOOL_OPTIONS="-XX:-Inline"))
        self.assertIn("-XX:+PreserveFramePointer -XX:-Inline", done.stderr)
        stacks = self.folded()
        for function in "parse", "size", "order", "pack":
            self.assert_only_under(stacks, f"Known.{function}", r"Known.work;Known\$\$Lambda[^;]*")
        self.assertTrue(any(re.search(r";Known.main;.*;java.util.zip.Deflater.deflate;.*;deflate", stack) for stack in stacks))

    def test_a_new_sleep_is_blamed_and_not_the_threads_that_wait_along(self):
        self.write("Nap.java", """class Nap {
            static void nap(int length) throws Exception { Thread.sleep(length); }
            public static void main(String[] words) throws Exception {
                for (long end = System.nanoTime() + 200000000; System.nanoTime() < end;);
                nap(Integer.parseInt(words[0]));
            }}""")
        self.command("javac", "Nap.java")
        self.assertRegex(self.profconv("compare", "--fixed-work", "--fail-above=10", "java Nap 1", "java Nap 500", status=1).stdout, r"^Slower .*: Nap\.nap went from ")

    def attach(self, *flags, before=()):
        jvm = self.start("java", "-XX:-Inline", *flags, "Known", 10**6, 1)
        self.addCleanup(lambda: os.path.exists(f"/tmp/perf-{jvm.pid}.map") and os.unlink(f"/tmp/perf-{jvm.pid}.map"))
        self.wait_for_work(jvm, 1.5)
        self.command(*before, *PROFCONV, "record", "-p", jvm.pid, "sleep", "0.5")
        stacks = self.folded()
        self.assertTrue(any(stack.endswith("Known.parse") for stack in stacks), stacks)
        return stacks

    def test_without_frame_pointers_no_caller_is_skipped(self):
        for stack in self.attach():
            self.assertNotRegex(stack, "Known.(main|work);Known.parse")

    @plain_build_only
    def test_one_that_may_not_be_read_is_asked(self):
        self.attach("-XX:+PreserveFramePointer", before=(self.compile("forbid.c", "-DCALL=SYS_process_vm_readv"), 1))
