"""A recording is not wrong or incomplete without a word."""
import signal
import sys

from harness import PROFCONV, needs_recording, under
from recording import Recording
from truth import TREE


@needs_recording
class Recordings(Recording):
    def test_a_merge_keeps_what_all_its_archives_have(self):
        self.record_faults(self.compile("tree.c", "-O2"))
        self.profconv("--lines", "--time-quantum=1ms", "-o", "rich.xml")
        self.profconv("-o", "plain.xml")
        self.profconv("rich.xml", "rich.xml", "-o", "both.xml")
        self.assertEqual(self.folded("both.xml", "--lines"), {stack: 2 * count for stack, count in self.folded("--lines").items()})
        self.assertEqual(*(self.rows(name, "-s", "time", "--time-quantum=1ms") for name in ("both.xml", "rich.xml")))
        self.assertRegex(self.profconv("rich.xml", "plain.xml", "-o", "mixed.xml").stderr, "(?s)source lines.*no times")

    def test_a_hangup_that_is_ignored_ends_nothing(self):
        self.compile("tree.c", "-O2")
        self.assertEqual(under(self.record_faults("sh", "-c", "kill -HUP $PPID; sleep 0.2; exec ./program",
                                                  preexec_fn=lambda: signal.signal(signal.SIGHUP, signal.SIG_IGN)), "run"), TREE)

    def test_lost_maps_are_not_called_lost_samples(self):
        flood = "for _ in range(3000): mmap.mmap(-1, 1, mmap.MAP_PRIVATE, mmap.PROT_EXEC)"
        script = f"import mmap, os\nos.kill(os.getppid(), {signal.SIGSTOP:d})\n{flood}\nos.kill(os.getppid(), {signal.SIGCONT:d})"
        for said in self.record("-e", "page-faults/period=100/u", "--call-graph=no", "-m", "256K", sys.executable, "-c", script), self.profconv():
            self.assertIn("records of maps and threads were lost", said.stderr)
            self.assertNotRegex(said.stderr, "samples.* were lost")

    def test_the_vdso_has_names_after_the_recorder_is_killed(self):
        self.write("clock.c", "#include <time.h>\nint main(void) { for (;;) time(0); }")
        self.command("gcc", "-O2", "clock.c", "-o", "clock")
        recorder = self.start(*PROFCONV, "record", "-e", "cpu-clock:u", "./clock")
        self.wait_for_report("[vdso]", "-s", "dso")
        recorder.kill()
        recorder.wait()
        self.assertTrue(any(stack.endswith(";main;__vdso_time") for stack in self.folded(status=3)))
