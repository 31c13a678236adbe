"""Runs `profconv record` on the tests' own programs."""
import os
import pathlib
import subprocess
import time

from harness import PROFCONV, Case

FAULTS = "page-faults/period=1/u"
EVERY_FAULT = ["-e", FAULTS, "--call-graph=unwind,6144"]
# Each CPU's buffer holds all the samples of a short program, however late it is emptied.
WHOLE_RUN = ["-m", "32M"]
PLAIN_USER = dict(user=65534, group=65534, extra_groups=[]) if os.geteuid() == 0 else {}


class Recording(Case):
    def record(self, *words, **options):
        return self.profconv("record", *words, **options)

    def assert_nothing_lost(self, said):
        self.assertNotIn("were lost", said, "`ulimit -l` must allow buffers that hold the whole run")

    def record_whole(self, *words, **options):
        done = self.record(*WHOLE_RUN, *words, **options)
        self.assert_nothing_lost(done.stderr)
        return done

    def record_faults(self, *words, **options):
        """Record every page fault of a command, and return its stacks."""
        self.record_whole(*EVERY_FAULT, *words, **options)
        return self.folded()

    def record_lingering(self, *words, program=PROFCONV, **options):
        """Likewise for a program with linger.c, which stays until the recorder has looked at it."""
        (self.folder / "perf.data").unlink(missing_ok=True)
        recorder = self.start(*program, "record", *WHOLE_RUN, *EVERY_FAULT, *words, **options)
        self.wait_for_stack("lingering;")
        self.release(recorder)
        self.assertEqual(recorder.wait(), 0)
        self.assert_nothing_lost(recorder.stderr.read())
        return self.folded()

    def release(self, process):
        """End its input."""
        process.stdin.close()
        process.stdin = None

    def start(self, *words, **options):
        process = subprocess.Popen([str(word) for word in words], cwd=self.folder, stdin=subprocess.PIPE,
                                   stderr=subprocess.PIPE, text=True, start_new_session=True, **options)
        self.addCleanup(process.communicate)
        self.addCleanup(lambda: subprocess.run(["kill", "-KILL", "--", f"-{process.pid}"], capture_output=True))
        return process

    def wait_until(self, condition):
        deadline = time.monotonic() + 60
        while not condition():
            self.assertLess(time.monotonic(), deadline)
            time.sleep(0.02)

    def wait_for_report(self, part, *words):
        """Until a report on the file that is still being recorded has this text."""
        capture = self.folder / "perf.data"
        self.wait_until(lambda: capture.exists() and capture.stat().st_size)
        self.wait_until(lambda: part in self.profconv(*words, status=3).stdout)

    def wait_for_stack(self, part):
        self.wait_for_report(part, "--format=folded")

    def wait_for_work(self, process, seconds):
        """Until its threads have used this much CPU time, which a busy machine only delays."""
        def ticks():
            return sum(map(int, pathlib.Path(f"/proc/{process.pid}/stat").read_text().rsplit(")", 1)[1].split()[11:13]))

        self.wait_until(lambda: ticks() >= seconds * os.sysconf("SC_CLK_TCK"))

    def start_recording(self, *options):
        """Returns once samples of an endless program have reached the file."""
        recorder = self.start(*PROFCONV, "record", *options, self.compile("spin.c", "-O2"), 100000)
        self.wait_for_stack("main;mid;leaf")
        return recorder
