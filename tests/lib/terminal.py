"""Runs the program on a pseudo-terminal, or in a tmux server of the test's own."""
import fcntl
import os
import pty
import shlex
import struct
import subprocess
import termios
import time
import unittest

from harness import PROFCONV, Case


@unittest.skipUnless(os.path.exists("/dev/pts/ptmx"), "needs pseudo-terminals")
class Terminal(Case):
    def shown(self, *words, **variables):
        """What a terminal of 24 lines gets."""
        ours, theirs = pty.openpty()
        fcntl.ioctl(theirs, termios.TIOCSWINSZ, struct.pack("4H", 24, 80, 0, 0))
        process = subprocess.Popen([*PROFCONV, *words], cwd=self.folder, stdin=subprocess.DEVNULL, stdout=theirs, stderr=theirs,
                                   env={**os.environ, "HOME": str(self.folder), "TERM": "xterm", **variables})
        os.close(theirs)
        text = b""
        try:
            while part := os.read(ours, 65536):
                text += part
        except OSError:  # its last writer has gone
            os.close(ours)
        self.assertEqual(process.wait(), 0, text)
        return text.decode().splitlines()

    def tmux(self, *words):
        return self.command("tmux", "-u", "-f", "/dev/null", "-S", self.folder / "socket", *words, env=dict(LC_ALL="C.UTF-8")).stdout

    def open_browser(self, source, *options, size=(90, 16)):
        command = shlex.join(["sh", "-c", 'echo $$ >pid; exec "$@"', "sh", *PROFCONV, source, "--tui", "--no-children", *options])
        self.tmux("new-session", "-d", "-x", size[0], "-y", size[1], "sh", "-c",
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
