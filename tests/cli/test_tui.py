"""`--tui`, driven through a tmux server of the test's own."""
import os
import signal

from capture import PID, Event, capture_of
from exports import archive_in
from harness import needs
from terminal import Terminal

STACKS = {"main;parse;lookup": 50, "main;emit;lookup": 20, "main;näme\033[2J": 10, **{f"main;f{i:02}": 1 for i in range(20)}}


@needs("tmux")
class Browser(Terminal):
    def browse(self, *options, source=None, size=(90, 16)):
        capture = capture_of(STACKS, Event(), Event("faults", config=1))
        capture.sample("main;emit", event=1)
        return self.open_browser(source or self.save(capture), *options, size=size)

    def test_the_unit_is_shown(self):
        self.assertIn("(approx.): 4096 bytes", self.browse(source=archive_in(self, "bytes", {"main": 1}, 4096))[0])

    def printed(self, number, *keys):
        self.expect(f"perf.hist.{number} written", *keys, "P")
        return (self.folder / f"perf.hist.{number}").read_text().splitlines()

    def test_opening_closing_and_printing(self):
        screen = self.browse("-s", "sym")
        self.assertEqual(screen[0], "Samples: 100  of event 'cycles', Event count (approx.): 100")
        self.assertEqual(screen[2:4], ["+   70.00%  [.] lookup", "+   10.00%  [.] näme\\x1b[2J"])
        self.assertEqual(self.printed(0, "Enter", "Down", "+", "Down", "Enter")[:6], [
            "-   70.00%  [.] lookup", "   - lookup", "      - 50.00% parse", "        main", "      + 20.00% emit",
            "+   10.00%  [.] näme\\x1b[2J"])
        self.expect("50.00% parse app", "V")
        everything = self.printed(1, "V", "E")
        self.assertEqual((len(everything), [line for line in everything if "+" in line]), (6 + 21 * 3, []))
        self.assertEqual(len(self.printed(2, "C")), 22)

    def test_moving(self):
        self.browse("-s", "sym")
        self.expect("f19", "End", absent="lookup")
        self.expect("-    1.00%  [.] f18", "Up", "Enter")
        self.expect("lookup", "Home", absent="f19")
        self.expect("f19", "NPage", "NPage")
        self.expect("lookup", "PPage", "PPage")
        self.expect("\nlookup", "Right", absent="70.00%")
        self.expect("70.00%", "Left")

    def test_search_events_and_help(self):
        self.browse()
        self.expect("Rows with 'f1'", "/", "f", "1", "x", "BSpace", "Enter", absent="lookup")
        self.assertEqual(len(self.printed(0)), 10)
        self.expect("lookup", "Escape")
        self.expect("event 'faults'", "Tab")
        self.expect("event 'cycles'", "BTab")
        self.expect("annotate the function", "?")
        self.expect("perf.hist.N", "End")
        self.expect("lookup", "q")
        self.expect("status 0\nrestored", "q", absent="Samples")

    def test_hierarchy(self):
        self.browse("--hierarchy")
        self.assertEqual(self.printed(0, "Enter", "Down", "Enter", "Down", "Enter")[:4], [
            "-  100.00%        app", "   -  100.00%        app", "      -   70.00%        [.] lookup", "         + lookup"])
        self.assertEqual([line.split()[-1] for line in self.printed(1, "C", "/", "f07", "Enter")], ["app", "app", "f07"])

    def test_zooming_on_a_small_screen(self):
        capture = capture_of({"main;parse;lookup": 50, "main;emit": 10})
        capture.load("/lib/z.so", ["pack"])
        capture.comm("worker", tid=PID + 1)
        capture.sample("main;emit;pack", 30, tid=PID + 1)
        capture.sample("main;emit", 10, tid=PID + 1)
        self.browse(source=self.save(capture, "two.data"), size=(80, 24))
        self.assertRegex(self.expect("Shares are of thread worker", "Down", "t", absent="lookup")[2], r"75.00%  worker +z.so +\[.\] pack")
        self.assertIn("100.00%", self.expect("of object z.so, in thread worker", "d", absent="emit")[2])
        self.expect("25.00%", "Escape")
        self.expect("lookup", "Escape", absent="Shares")
        self.assertEqual([line.split()[1] for line in self.expect("Shares are of emit", "End", "z", absent="lookup")[2:5]], ["60.00%", "20.00%", "20.00%"])

    def test_sorting_children_and_the_order_of_graphs(self):
        self.browse(size=(80, 24))
        self.expect("70.00%  [.] lookup", "s", "sym", "Enter", absent="Command")
        self.expect("unknown key 'x'", "s", "x", "Enter")
        self.assertEqual(self.expect("Children", "c")[2], "+  100.00%     0.00%  [.] main")
        self.assertIn("-   70.00%    70.00%  [.] lookup", self.expect("Graphs go from callees to callers", "g"))
        self.expect("50.00% parse", "Down", "Enter")
        self.expect("Graphs go from callers to callees", "g")
        self.expect("Overhead", "c", absent="Children")

    def test_the_flame_graph(self):
        self.browse(size=(80, 24))
        screen = self.expect("100.00% total, 0.00% self  all", "f")
        self.assertEqual((screen[3].strip(), screen[4].index("emit"), screen[5].rindex("lookup")), ("main", 40, 40))
        self.expect("20.00% total, 0.00% self  emit", "Down", "Down", "Right")
        self.assertEqual([line.strip() for line in self.expect("\nemit", "Enter", absent="parse")[2:4]], ["emit", "lookup"])
        self.expect("parse", "Escape")
        self.expect("Shares are of emit", "z", absent="parse")
        self.expect("Overhead", "f")

    def test_resizing(self):
        self.browse()
        self.tmux("resize-window", "-x", "100", "-y", "30")
        self.assertIn("Press ?", self.expect("f19")[29])

    def test_a_signal_restores_the_terminal(self):
        self.browse()
        os.kill(int((self.folder / "pid").read_text()), signal.SIGTERM)
        self.expect("status 143\nrestored", absent="Samples")

    def test_without_a_terminal(self):
        self.assertIn("needs a terminal", self.refusal(self.save(capture_of(STACKS)), "--tui"))
