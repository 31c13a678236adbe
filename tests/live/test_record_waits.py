"""`profconv record --wall`, on a program that knows where its time went."""
import errno
import os
import pathlib
import re
import shutil
import subprocess

from harness import PERF_RECORD, PROFCONV, needs, needs_recording, plain_build_only, succeeds
from recording import PLAIN_USER, Recording

WAITS = dict(nap="sleep", contend="lock", receive="read", await_child="child")
# In microseconds. A wait for a CPU can go to the step before, so a quarter of the shortest step is several time slices.
UNIT = 240000


@needs_recording
class Waits(Recording):
    def check(self, printed, kinds=WAITS):
        """Each step has its callers and its kind of wait, and together they have the time that the program saw."""
        truth = {name: int(time) for name, time in re.findall(r"(\w+) (\d+)", printed)}
        stacks = self.folded("-e", "wall", "--no-inline", "--comms=program")
        for name, kind in kinds.items():
            own = {stack: time for stack, time in stacks.items() if re.match(f"program;_start;.*;main;{name};", stack)}
            self.assertAlmostEqual(sum(own.values()), truth[name], delta=truth[name] / 4, msg=(name, stacks))
            self.assertTrue(max(own, key=own.get).endswith(f";[wait: {kind}]"), own)
        self.assertGreater(sum(stacks.values()), 0.999 * sum(truth.values()))
        return stacks

    def test_a_plain_user_with_and_without_frame_pointers(self):
        self.folder.chmod(0o777)
        recorder = shutil.copy(PROFCONV[-1], self.folder)
        for flags in ["-O2"], ["-O0"], ["-O2", "-fno-omit-frame-pointer", "-static"]:
            done = self.command(recorder, "record", "--wall", self.compile("known_waits.c", *flags), UNIT, 1, **PLAIN_USER)
            self.assertIn("from snapshots", done.stderr)
            self.check(done.stdout)
            self.assertEqual(self.profconv().stdout.count("of event 'cpu-clock"), 1)
            self.assertFalse(any("[wait" in stack for stack in self.folded()))

    def attach(self, *before):
        program = subprocess.Popen([self.compile("known_waits.c", "-O2"), str(UNIT), "1", "ready"], cwd=self.folder, text=True,
                                   stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        self.wait_until((self.folder / "ready").exists)
        recorder = self.start(*before, *PROFCONV, "record", "--wall", "-p", program.pid)
        self.wait_until(lambda: "profconv" in recorder.stderr.readline())
        self.wait_for_report("SWITCH", "--stats")
        printed = program.communicate("\n")[0]
        self.assertEqual((program.returncode, recorder.wait()), (0, 0))
        return printed, recorder.stderr.read()

    def test_a_running_process(self):
        self.check(self.attach()[0])

    @plain_build_only
    def test_where_snapshots_are_forbidden(self):
        """The kernel's samples serve, or else the times are still there."""
        self.folder.chmod(0o777)
        forbid = self.compile("forbid.c", "-DCALL=SYS_process_vm_readv", name="forbid"), errno.EPERM, shutil.copy(PROFCONV[-1], self.folder)
        paranoia = int(pathlib.Path("/proc/sys/kernel/perf_event_paranoid").read_text())
        for user in {}, PLAIN_USER:
            done = self.command(*forbid, "record", "--wall", self.compile("known_waits.c", "-O2"), UNIT, 1, **user)
            if paranoia < 2 or not (user or os.geteuid()):
                self.assertIn("context switches", done.stderr)
                self.check(done.stdout)
            else:
                self.assertRegex(done.stderr, "times but no stacks.*CAP_SYS_PTRACE")
                self.assertGreater(self.check(done.stdout, {})["program;[wait: unknown]"], 4.4 * UNIT * 1000)

    def test_joins_and_idle_threads(self):
        self.record("--wall", self.compile("waits.c", "-O2"), 2, 0, 300, "lock")
        kinds = {stack.rsplit(";", 1)[1] for stack, time in self.folded("-e", "wall").items() if time > 200 * 10**6}
        self.assertEqual(kinds, {"[wait: join]", "[wait: sleep]", "[wait: lock]"})

    def test_kernel_time_of_a_plain_user(self):
        self.folder.chmod(0o777)
        recorder = shutil.copy(PROFCONV[-1], self.folder)
        self.command(recorder, "record", "--wall", "--all-user", "dd", "if=/dev/zero", "of=/dev/null", "bs=4M", "count=1500", **PLAIN_USER)
        stacks = {stack: time for stack, time in self.folded("-e", "wall").items() if "[wait" not in stack}
        self.assertGreater(stacks["dd;[kernel]"] / sum(stacks.values()), 0.8)
        self.assertRegex(self.profconv().stdout, r"# (8\d|9\d|100)% of the CPU time .* was in the kernel")

    def test_no_stack_memory_or_arguments_reach_the_file(self):
        self.record("--wall", "--no-compress", "--call-graph=unwind", "sleep", "0.1", env=dict(SECRET="password"))
        self.assertTrue(any(stack.endswith("[wait: sleep]") for stack in self.folded("-e", "wall")))
        self.assertNotIn(b"password", (self.folder / "perf.data").read_bytes())

    def test_whole_cpus_are_refused(self):
        self.assertIn("takes no -a", self.record("--wall", "-a", "--call-graph=no", "true", status=125).stderr)

    @needs("perf")
    def test_perf_reads_the_cpu_event(self):
        self.record("--wall", "-e", "cpu-clock:u", self.compile("known_waits.c", "-O2"), 20000, 2)
        theirs = self.command("perf", "script", "-i", "perf.data", "-F", "event")
        self.assertEqual((theirs.stderr, theirs.stdout.count("cpu-clock")), ("", sum(self.folded("--weight=samples").values())))
        self.assertTrue(succeeds("perf", "report", "--stdio", "-i", str(self.folder / "perf.data")))

    @needs("perf")
    def test_perfs_own_samples_of_switches(self):
        if not succeeds(*PERF_RECORD, "-N", "-e", "cs:k", "-o", "-", "true"):
            self.skipTest("needs the right to sample the kernel")
        self.check(self.command(*PERF_RECORD, "-N", "-o", "perf.data", "-e", "cs", "-c", 1, "--switch-events", "--call-graph=dwarf",
                                self.compile("known_waits.c", "-O2"), UNIT, 1).stdout)
