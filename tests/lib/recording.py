"""Runs `profconv record` on the tests' own programs."""
import os
import subprocess
import time

from harness import PROFCONV, Case

FAULTS = "page-faults/period=1/u"
# The copies are small, so that a short program's all fit the buffer.
EVERY_FAULT = ["-e", FAULTS, "--call-graph=unwind,6144"]
PLAIN_USER = dict(user=65534, group=65534, extra_groups=[]) if os.geteuid() == 0 else {}


class Recording(Case):
    def record(self, *words, **options):
        return self.profconv("record", *words, **options)

    def record_whole(self, *words, **options):
        """A busy machine can lose samples of a burst, so this tries until none is."""
        runs = []
        self.wait_until(lambda: runs.append(self.record(*words, **options)) or "were lost" not in runs[-1].stderr)
        return runs[-1]

    def record_faults(self, *words, **options):
        """Record every page fault of a command, and return its stacks."""
        self.record_whole(*EVERY_FAULT, *words, **options)
        return self.folded()

    def record_lingering(self, *words, program=PROFCONV, **options):
        """Likewise for a program with linger.c, which stays until the recorder has looked at it."""
        def loses_nothing():
            (self.folder / "perf.data").unlink(missing_ok=True)
            recorder = self.start(*program, "record", *EVERY_FAULT, *words, **options)
            self.wait_for_stack("lingering;")
            self.release(recorder)
            self.assertEqual(recorder.wait(), 0)
            return "were lost" not in recorder.stderr.read()

        self.wait_until(loses_nothing)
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

    def wait_for_stack(self, part):
        self.wait_until(lambda: part in self.profconv("--format=folded", status=(0, 2, 3)).stdout)

    def start_recording(self, *options):
        """Returns once samples of an endless program have reached the file."""
        recorder = self.start(*PROFCONV, "record", *options, self.compile("spin.c", "-O2"), 100000)
        self.wait_for_stack("main;mid;leaf")
        return recorder
