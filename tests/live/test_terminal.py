"""What a terminal shows of a fresh recording."""
from harness import needs, needs_recording
from recording import Recording
from terminal import Terminal


@needs_recording
class OnATerminal(Terminal, Recording):
    def test_record_ends_with_the_hottest_functions(self):
        program = self.compile("spin.c", "-O2")
        self.assertRegex("\n".join(self.shown("record", program, "100")), r"wrote \d+ samples.*\nTime: .* elapsed(.*\n)+.*%  leaf +\S+% spin.c:\d+")
        self.assertEqual(self.shown("record", "-q", program, "100"), [])
        self.assertNotIn("Time:", self.profconv("record", program, "100").stderr)

    @needs("tmux")
    def test_annotating(self):
        self.record_faults(self.compile("hot_line.c", "-O2"))
        self.open_browser("perf.data", "--focus=work", size=(80, 24))
        self.assertIn("FAULT(count);", self.expect("work in program: own", "a")[2])
        self.expect("$0x1, (%r", "a")
        self.expect("Overhead", "q")
