"""`profconv record`, on the tests' own programs."""
import errno
import os
import re
import resource
import shutil
import signal
import time
import unittest

from harness import PROFCONV, may_record, needs, needs_recording, succeeds, under
from recording import FAULTS, PLAIN_USER, Recording
from truth import TREE

needs_namespaces = unittest.skipUnless(succeeds("unshare", "-p", "-f", "true"), "needs the right to make namespaces")


def share_under(stacks, ending):
    return sum(weight for stack, weight in stacks.items() if ending in stack) / sum(stacks.values())


@needs_recording
class Counts(Recording):
    def test_known_faults_in_each_stack_mode(self):
        self.compile("tree.c", "-O0")
        for options in [], ["--call-graph=fp"], ["--call-graph=dwarf"], ["--no-compress"], ["-z", "9"], ["-g", "-d", "-k", "realtime"]:
            self.record_whole("-e", FAULTS, *options, "./program")
            self.assertEqual(under(self.folded(), "run"), TREE, options)

    def test_children_and_threads_are_followed(self):
        self.record_whole("-e", "page-faults:u", "-c", "1", "sh", "-c", f"{self.compile('threads.cpp', '-O2')}; true")
        self.assertEqual(sum(under(self.folded(), "shapes::run").values()), 73)

    def test_pipe_mode(self):
        stream = self.record_whole("-e", FAULTS, "-o", "-", "sh", "-c", f"echo chatter; {self.compile('tree.c', '-O2')}", binary=True).stdout
        self.assertEqual(under(self.folded("-", stdin=stream), "run"), TREE)

    def test_per_event_terms(self):
        self.compile("tree.c", "-O2")
        for terms, stacks in ("call-graph=no", "program;leaf"), ("call-graph=no,time=0", "program;leaf"), ("call-graph=ref", ";leaf"):
            self.record_whole("-e", FAULTS, "-e", f"minor-faults/period=1,name=second,{terms}/u", "./program")
            found = {stack: count for stack, count in self.folded("-e", "second").items() if stack.endswith(stacks)}
            self.assertEqual(sum(found.values()), 61, terms)
            self.assertEqual(any(";main;run;" in stack for stack in found), "ref" in terms, terms)

    def test_groups_and_leader_sampling(self):
        """Each CPU has its own counters, so a move to another would shift a count to a later sample."""
        for ending in "u", "uS":
            self.record_whole("-e", "{page-faults,minor-faults}:" + ending, "-c", "1",
                              "taskset", "-c", min(os.sched_getaffinity(0)), self.compile("tree.c", "-O2"))
            self.assertEqual(under(self.folded("-e", "page-faults"), "run"), TREE)
            self.assertEqual(sum(under(self.folded("-e", "minor-faults"), "run").values()), 76)
            self.assertEqual(self.profconv().stdout.count("# Samples"), 1)

    @needs("perf")
    def test_perf_reads_the_same_samples_and_stacks(self):
        self.record_whole("-e", FAULTS, self.compile("tree.c", "-O2", "-static"))
        theirs = self.command("perf", "script", "--no-inline", "-i", "perf.data")
        self.assertEqual(theirs.stderr, "")
        self.assert_same_script(self.profconv("--format=script", "--no-inline").stdout, theirs.stdout)
        self.assertEqual(self.command("perf", "report", "--stdio", "-i", "perf.data").stderr, "")


@needs_recording
class Defaults(Recording):
    def test_an_ordinary_user_gets_whole_stacks_that_outlive_the_binary(self):
        self.folder.chmod(0o777)
        done = self.command(shutil.copy(PROFCONV[-1], self.folder), "record", self.compile("spin.c", "-O2"), 400, **PLAIN_USER)
        self.assertLessEqual(done.stderr.count("cpu-clock"), 1)
        self.assertGreater(share_under(self.folded(), "main;mid;leaf"), 0.9)
        self.assertEqual((self.folder / "perf.data").stat().st_mode & 0o777, 0o600)
        before = self.profconv("--lines").stdout
        (self.folder / "program").unlink()
        self.assertEqual(self.profconv("--lines").stdout, before)

    def test_a_program_that_is_overwritten_in_place_keeps_its_names(self):
        for spoil in ": >program", "cp /bin/true program":
            self.record("sh", "-c", f"{self.compile('spin.c', '-O2')} 500; {spoil}; sleep 0.2")
            self.assertGreater(share_under(self.folded("--comms=program"), "main;mid;leaf"), 0.9)

    def test_programs_without_build_ids_that_share_an_inode(self):
        for name in "alpha", "beta":
            self.compile("spin.c", "-O2", "-Wl,--build-id=none", f"-Dleaf={name}", name=name)
        self.record("sh", "-c", "cp alpha program; ./program 500; sleep 0.3; cp beta program; ./program 500")
        for name in "alpha", "beta":
            self.assertGreater(share_under(self.folded("--comms=program"), f"main;mid;{name}"), 0.25)

    def test_a_child_that_outlives_the_command_is_told_of(self):
        self.assertIn("a child of the command is still running", self.record("sh", "-c", "sleep 3 >/dev/null 2>&1 & sleep 0.1").stderr)
        self.assertNotIn("still running", self.record("sh", "-c", "sleep 0.1 | cat").stderr)

    def test_frame_pointers_carry_a_stack_past_its_copy(self):
        for flags, stack in ("-O0", "main;mid;leaf"), ("-O2", "program;[cut];mid;leaf"):
            self.record("--call-graph=unwind,4096", self.compile("spin.c", flags), 200)
            self.assertGreater(share_under(self.folded(), stack), 0.8)

    def test_no_stack_memory_reaches_the_file(self):
        for mode in "unwind", "dwarf":
            self.record("--no-compress", "--call-graph", mode, self.compile("spin.c", "-O2"), 100)
            self.assertEqual(b"password" in (self.folder / "perf.data").read_bytes(), mode == "dwarf")

    def test_statuses(self):
        self.record("false", status=1)
        self.assertIn("EXIT events", self.profconv("--stats").stdout)
        self.record("sh", "-c", "kill -SEGV $$", status=128 + signal.SIGSEGV)
        self.record(self.write("plain", ""), status=126)
        self.assertIn("--list", self.record("-e", "nope", "true", status=125).stderr)
        self.assertIn("page-faults", self.record("--list").stdout)

    def test_a_mistyped_command_destroys_nothing(self):
        self.write("perf.data", "older")
        self.record("true")
        good = (self.folder / "perf.data").read_bytes()
        for _ in range(2):
            self.record("./mistyped", status=127)
        self.assertEqual([(self.folder / name).read_bytes() for name in ("perf.data", "perf.data.old")], [good, b"older"])

    def test_little_locked_memory_and_two_recorders(self):
        self.folder.chmod(0o777)
        program = shutil.copy(PROFCONV[-1], self.folder)
        # The kernel's allowance is the user's, so other tests must not draw on it.
        alone = PLAIN_USER and dict(PLAIN_USER, user=65533)
        self.command(program, "record", self.compile("spin.c", "-O2"), 300, **alone,
                     preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_MEMLOCK, (0, 0)))
        self.assertGreater(share_under(self.folded(), "leaf"), 0.8)
        self.command(program, "record", "-o", "outer.data", program, "record", "./program", 300, **alone)
        self.assertGreater(share_under(self.folded(), "main;mid;leaf"), 0.8)

    def test_a_seccomp_filter_is_named(self):
        self.compile("forbid.c")
        for number in errno.EPERM, errno.ENOSYS:
            self.assertIn("seccomp", self.command("./program", number, *PROFCONV, "record", "true", status=125).stderr)

    @needs_namespaces
    def test_a_workload_in_other_namespaces(self):
        (self.folder / "private").mkdir()
        self.compile("spin.c", "-O2", "-static", name="private/program")
        self.record("unshare", "-p", "-f", "--root", "private", "/program", 400)
        self.assertGreater(share_under(self.folded("--comms=program"), "main;mid;leaf"), 0.9)

    @needs("node")
    def test_jit_names_are_embedded(self):
        script = "function hotLoop(){let s=0;for(let i=0;i<3e6;i++)s+=i%7;return s};for(const t=Date.now();Date.now()-t<500;)hotLoop()"
        self.record("node", "--perf-prof", "-e", script)
        next(self.folder.glob("jit-*.dump")).unlink()
        self.assertIn("hotLoop", self.rows("--no-children", "-s", "sym")[0][1])


@needs_recording
@unittest.skipUnless(os.path.exists("/proc/self"), "needs /proc")
class Targets(Recording):
    def running(self):
        workload = self.start(self.compile("spin.c", "-O2"), 100000, "started")
        self.wait_until((self.folder / "started").exists)
        return workload.pid

    def test_a_running_process_or_thread(self):
        pid = self.running()
        for option in "-p", "-t":
            self.record(option, pid, "sleep", "0.3")
            self.assertGreater(share_under(self.folded(), "program;_start;"), 0.9)
            self.assertGreater(share_under(self.folded(), "main;mid;leaf"), 0.8)

    @unittest.skipUnless(may_record(all_cpus=True), "needs the right to record all CPUs")
    def test_all_cpus(self):
        pid = self.running()
        os.sched_setaffinity(pid, [cpu := min(os.sched_getaffinity(0))])
        for options in ["-a"], ["-C", cpu]:
            self.record(*options, "--call-graph", "no", "sleep", "0.5")
            self.assertGreater(share_under(self.folded("--pid", pid, "--cpu", cpu), "program;leaf"), 0.8)

    def test_a_delay_skips_the_start(self):
        early, late = self.compile("tree.c", "-O2", name="early"), self.compile("tree.c", "-O0", name="late")
        self.record_whole("-e", FAULTS, "-D", "1000", "sh", "-c", f"{early}; sleep 2; {late}")
        self.assertEqual(self.folded("--comms", "early"), {})
        self.assertEqual(under(self.folded("--comms", "late"), "run"), TREE)


@needs_recording
class LosingNothing(Recording):
    def test_sigkill(self):
        recorder = self.start_recording()
        recorder.kill()
        recorder.wait()
        self.assertGreater(share_under(self.folded(status=3), "main;mid;leaf"), 0.8)

    def test_sigint_and_sigterm_finish_the_file(self):
        for number in signal.SIGINT, signal.SIGTERM:
            recorder = self.start_recording()
            recorder.send_signal(number)
            self.assertEqual(recorder.wait(), 128 + number)
            self.assertGreater(share_under(self.folded(), "main;mid;leaf"), 0.8)
            (self.folder / "perf.data").unlink()

    def test_a_shutdown_is_recorded_with_its_true_status(self):
        self.compile("spin.c", "-O2")
        recorder = self.start(*PROFCONV, "record", "bash", "-c", "trap './program 100; exit 7' TERM; trap 'touch asked' QUIT; touch ready; while :; do sleep 0.05; done")
        self.wait_until((self.folder / "ready").exists)
        recorder.send_signal(signal.SIGQUIT)
        self.wait_until((self.folder / "asked").exists)
        recorder.terminate()
        self.assertEqual(recorder.wait(), 7)
        self.assertGreater(share_under(self.folded("--comms=program"), "leaf"), 0.8)
        self.assertRegex(self.profconv("--format=xml").stdout, r'<run (?=[^>]*status="7")[^>]*partial')

    def test_a_full_disk(self):
        done = self.record("--no-compress", self.compile("spin.c", "-O2"), 1500, status=125,
                           preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (30000, 30000)))
        self.assertIn("File too large", done.stderr)
        self.assertGreater(share_under(self.folded(status=3), "main;mid;leaf"), 0.8)

    def test_an_overflow_is_counted(self):
        recorder = self.start_recording("-m", "64")
        recorder.send_signal(signal.SIGSTOP)
        time.sleep(0.5)
        recorder.send_signal(signal.SIGCONT)
        self.wait_until(lambda: "were lost" in self.profconv(status=3).stderr)
        recorder.terminate()
        said = re.search(r"(\d+) samples .* were lost", recorder.stderr.read())[1]
        self.assertIn(f"# Total Lost Samples: {said}\n", self.profconv().stdout)


@needs_recording
@unittest.skipIf(len(os.sched_getaffinity(0)) < 2, "needs hardware: two CPUs")
class Sharing(Recording):
    def verdicts(self, *flags):
        self.record("--c2c", self.compile("sharing.c", "-O2", *flags))
        (self.folder / "program").unlink()
        report = self.profconv("--format=c2c").stdout
        self.assertIn("estimate from time samples", report)
        self.assertNotIn("HITM", report)
        return re.findall(r"^ +(\w+ sharing: .*)", report, re.M)

    def test_neighbouring_members(self):
        for flags in [], ["-DATOMIC"]:
            self.assertRegex("|".join(self.verdicts("-DNEIGHBOURS", *flags)),
                             r"^false sharing: counters.hits \(sharing.c:\d+\), counters.misses \(sharing.c:\d+\)$")

    def test_one_counter(self):
        self.assertRegex("|".join(self.verdicts("-DSAME", "-DATOMIC", "-DHEAP")), r"^true sharing: offset 0x00 \(sharing.c:\d+\)$")

    def test_no_verdict(self):
        for flag in "-DPADDED", "-DREAD_ONLY", "-DIN_TURN":
            self.assertEqual(self.verdicts(flag), [], flag)


@needs_recording
class StableFaults(Recording):
    def test_those_in_files_are_left_out_unless_the_event_is_named(self):
        self.write("a.c", "const volatile char stored[1 << 20] __attribute__((section(\".rodata\"))) = {1};\n"
                          "volatile char fresh[1 << 20];\n"
                          "void scan(void) { for (int i = 1; i <= 100; i++) stored[i << 13]; }\n"
                          "void fill(void) { for (int i = 1; i <= 100; i++) fresh[i << 13] = 1; }\n"
                          "int main(void) { scan(); fill(); }\n")
        self.command("gcc", "-w", "a.c", "-o", "program")
        for options, has_scan in ([], False), (["-e", "page-faults/period=1/u"], True):
            self.record_whole("--stable", *options, "./program")
            stacks = under(self.folded(), "main")
            self.assertEqual((stacks["main;fill"], "main;scan" in stacks), (100, has_scan))
