"""`--tui`, driven through a tmux server of the test's own."""
import os
import shlex
import signal
import time
import unittest

from capture import Event, capture_of
from exports import archive_in
from harness import PROFCONV, Case, needs

STACKS = {"main;parse;lookup": 50, "main;emit;lookup": 20, "main;näme\033[2J": 10, **{f"main;f{i:02}": 1 for i in range(20)}}


@needs("tmux")
@unittest.skipUnless(os.path.exists("/dev/pts/ptmx"), "needs pseudo-terminals")
class Browser(Case):
    def tmux(self, *words):
        return self.command("tmux", "-u", "-f", "/dev/null", "-S", self.folder / "socket", *words, env=dict(LC_ALL="C.UTF-8")).stdout

    def start(self, *options, source=None):
        capture = capture_of(STACKS, Event(), Event("faults", config=1))
        capture.sample("main;emit", event=1)
        command = shlex.join(["sh", "-c", 'echo $$ >pid; exec "$@"', "sh", *PROFCONV, source or self.save(capture), "--tui", "--no-children", *options])
        self.tmux("new-session", "-d", "-x", "90", "-y", "16", "sh", "-c",
                  f'before=$(stty -g); {command}; echo "status $?"; [ "$before" = "$(stty -g)" ] && echo restored; read -r line')
        self.addCleanup(self.tmux, "kill-server")
        return self.expect("Press ?")

    def expect(self, text, *keys, absent=None):
        """Press the keys, and return the screen's lines once it shows the text."""
        if keys:
            self.tmux("send-keys", *keys)
        deadline = time.monotonic() + 30
        while text not in (screen := self.tmux("capture-pane", "-p")) or (absent and absent in screen):
            self.assertLess(time.monotonic(), deadline, f"no {text!r} in\n{screen}")
            time.sleep(0.02)
        return screen.splitlines()

    def test_the_unit_is_shown(self):
        self.assertIn("(approx.): 4096 bytes", self.start(source=archive_in(self, "bytes", {"main": 1}, 4096))[0])

    def printed(self, number, *keys):
        self.expect(f"perf.hist.{number} written", *keys, "P")
        return (self.folder / f"perf.hist.{number}").read_text().splitlines()

    def test_opening_closing_and_printing(self):
        screen = self.start("-s", "sym")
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
        self.start("-s", "sym")
        self.expect("f19", "End", absent="lookup")
        self.expect("-    1.00%  [.] f18", "Up", "Enter")
        self.expect("lookup", "Home", absent="f19")
        self.expect("f19", "NPage", "NPage")
        self.expect("lookup", "PPage", "PPage")
        self.expect("\nlookup", "Right", absent="70.00%")
        self.expect("70.00%", "Left")

    def test_search_events_and_help(self):
        self.start()
        self.expect("Rows with 'f1'", "/", "f", "1", "x", "BSpace", "Enter", absent="lookup")
        self.assertEqual(len(self.printed(0)), 10)
        self.expect("lookup", "Escape")
        self.expect("event 'faults'", "Tab")
        self.expect("event 'cycles'", "BTab")
        self.expect("perf.hist.N", "?")
        self.expect("lookup", "q")
        self.expect("status 0\nrestored", "q", absent="Samples")

    def test_hierarchy(self):
        self.start("--hierarchy")
        self.assertEqual(self.printed(0, "Enter", "Down", "Enter", "Down", "Enter")[:4], [
            "-  100.00%        app", "   -  100.00%        app", "      -   70.00%        [.] lookup", "         + lookup"])
        self.assertEqual([line.split()[-1] for line in self.printed(1, "C", "/", "f07", "Enter")], ["app", "app", "f07"])

    def test_resizing(self):
        self.start()
        self.tmux("resize-window", "-x", "100", "-y", "30")
        self.assertIn("Press ?", self.expect("f19")[29])

    def test_a_signal_restores_the_terminal(self):
        self.start()
        os.kill(int((self.folder / "pid").read_text()), signal.SIGTERM)
        self.expect("status 143\nrestored", absent="Samples")

    def test_without_a_terminal(self):
        self.assertIn("needs a terminal", self.refusal(self.save(capture_of(STACKS)), "--tui"))
