"""What `compare` does before it records anything."""
import os

from harness import Case


class Usage(Case):
    def test_bad_usage_runs_nothing(self):
        os.mkfifo(self.folder / "fifo")
        for options, cause in ((["third"], "two shell commands"), (["-o", "a.jsn"], "names no format"), (["--runs=0"], "--runs"),
                               (["--timeout=soon"], "not a time"), (["--call-graph=best"], "--call-graph"),
                               (["--prepare=a"] * 3, "once for each"), (["--load=a"], "go together"), (["--ready=a"], "go together"),
                               (["--load=a", "--ready=b", "--together"], "one at a time"),
                               (["--input=absent"], "cannot read"), (["--input=fifo"], "not a regular file")):
            self.assertIn(cause, self.refusal("compare", *options, "touch ran", "true"))
        self.assertFalse((self.folder / "ran").exists())

    def test_a_setup_that_fails_is_the_end(self):
        done = self.profconv("compare", "--setup=seq 100 >&2; exit 5", "--cleanup=touch ran", "--keep=.", "touch ran", "true", status=4)
        self.assertIn("--setup command failed with status 5", done.stderr)
        self.assertIn("  100\n", done.stderr)
        self.assertNotIn("  90\n", done.stderr)
        self.assertFalse((self.folder / "ran").exists())
        self.assertIn("hook", self.profconv("diff", "base.xml.zst", "new.xml.zst", "--fail-above=2", status=4).stdout)

    def test_cleanup_follows_a_prepare_that_fails(self):
        done = self.profconv("compare", "--prepare=./absent | cat", "--cleanup=touch cleaned", "touch ran", "true", status=4)
        self.assertIn("--prepare command failed with status 127", done.stderr)
        self.assertEqual([path.name for path in self.folder.iterdir()], ["cleaned"])
