"""`profconv compare`, and the runs that `record` stores, on real programs."""
import json
import os
import pathlib
import signal
import subprocess
import time
import unittest
import xml.etree.ElementTree as ElementTree

from harness import PROFCONV, Case, needs_perf, needs_recording, plain_build_only

SOURCE = """static volatile unsigned long sink;
%s
static inline __attribute__((always_inline)) void mix(void) { for (long i = 0; i < 9000000; i++) sink = sink * 3 + 1; }
__attribute__((noipa)) void encode(void) {
    for (long i = 0; i < 30000000; i++) sink = sink * 5 + 1;
    for (long i = 0; i < %d; i++) sink = sink * 9 + 1;
}
int main(void) { mix(); encode(); }
"""


@needs_recording
class Runs(Case):
    def stored(self, name="perf.data", **options):
        (run,) = ElementTree.fromstring(self.profconv(name, "--format=xml", **options).stdout).iter("run")
        return run

    def test_usage_status_machine_and_labels(self):
        self.profconv("record", "--label", "b=2", "--label", "a=1", "sh", "-c", f"{self.compile('waits.c')} 1 60 120; exit 7", status=7)
        run = self.stored()
        self.assertEqual([run.get(key) for key in ("flags", "status", "kernel", "cores")], ["measured", "7", os.uname().release, str(os.cpu_count())])
        self.assertEqual([(label.get("key"), label.get("value")) for label in run], [("a", "1"), ("b", "2")])
        elapsed, user, system, cpu_wait = (int(run.get(key, 0)) / 1e6 for key in ("elapsed", "user", "system", "cpu-wait"))
        self.assertGreaterEqual(user + system, 60)
        self.assertGreaterEqual(elapsed, 180)
        self.assertLessEqual(cpu_wait, elapsed - 120)
        self.assertGreater(int(run.get("peak-memory")), 100 << 10)

    def test_a_pipe_has_its_run_too(self):
        capture = self.profconv("record", "--label", "a=1", "-o", "-", "false", status=1, binary=True).stdout
        run = self.stored("-", stdin=capture)
        self.assertEqual((run.get("status"), run[0].get("key")), ("1", "a"))

    def test_bad_labels_are_refused(self):
        for labels, cause in (["a"], "KEY=VALUE"), (["=a"], "KEY=VALUE"), (["a=1\n"], "one line"), (["a=1", "a=2"], "twice"):
            self.assertIn(cause, self.profconv("record", *(f"--label={label}" for label in labels), "true", status=125).stderr)

    def test_what_is_not_a_whole_command_has_no_cost(self):
        sleeper = subprocess.Popen(["sleep", "60"])
        self.addCleanup(sleeper.wait)
        self.addCleanup(sleeper.kill)
        for options in ["-p", sleeper.pid], ["-D", "1"], ["-i"]:
            self.profconv("record", *options, "true")
            self.assertIn("--shares", self.profconv("diff", "perf.data", "perf.data", "--fail-above=2", status=4).stdout)

    @needs_perf
    def test_perfs_captures_have_only_their_samples(self):
        self.perf_record("true", stacks=None)
        self.assertEqual(set(self.stored().attrib), {"id", "hash", "count", "elapsed"})
        self.perf_record("-p", os.getpid(), "true", stacks=None)
        self.assertEqual(self.stored().get("flags"), "partial")


@needs_recording
class Compare(Case):
    def compare(self, base, new, *options, status=0):
        return json.loads(self.profconv("compare", base, new, "--format=json", *options, status=status).stdout)

    def test_it_names_the_line_that_grew_though_lines_shifted(self):
        for name, blank_lines, count in ("base", 0, 3000000), ("new", 1, 20000000):
            self.command("gcc", "-O2", "-g", self.write("work.c", SOURCE % ("\n" * blank_lines, count)), "-o", name)
        result = self.compare("./base", "./new", "--fail-above=2", "--keep=kept/here", "--label=job=7", status=1)
        self.assertEqual([result["causes"][0][key] for key in ("function", "file", "line")], ["encode", "work.c", 7])
        archives = "kept/here/base.xml.zst", "kept/here/new.xml.zst"
        self.assertEqual(json.loads(self.profconv("diff", *archives, "--fail-above=2", "--format=json", status=1).stdout), result)
        self.assertEqual(self.profconv(archives[1], "--format=xml").stdout.count('<label key="job"'), result["new"]["runs"])

    def test_a_new_sleep(self):
        self.compile("waits.c")
        result = self.compare("./program 1 30 0", "./program 1 30 100", "--fail-above=20", status=1)
        self.assertEqual([result["causes"][0][key] for key in ("function", "wait", "line")], ["live", "sleep", 25])

    @unittest.skipIf(len(os.sched_getaffinity(0)) < 2, "needs hardware: two CPUs")
    def test_a_new_lock(self):
        self.compile("waits.c")
        result = self.compare("./program 2 80 0", "./program 2 80 0 lock", "--fail-above=20", status=1)
        self.assertEqual((result["growth"]["of"], result["causes"][0]["function"]), ("elapsed", "live"))

    @plain_build_only
    @unittest.skipIf(len(os.sched_getaffinity(0)) < 2, "needs hardware: two CPUs")
    def test_queueing_for_its_own_choice_of_cpu_counts(self):
        self.compile("waits.c")
        self.compare("./program 2 150 0", f"taskset -c {min(os.sched_getaffinity(0))} ./program 2 150 0", "--fail-above=20", status=1)

    def test_it_warms_up_and_takes_turns(self):
        self.compile("waits.c")
        result = self.compare("echo noise; printf A >>order; exec ./program 1 30 0", "printf B >>order; exec ./program 1 30 0", "--fixed-work", "--runs=4")
        order = (self.folder / "order").read_text()
        self.assertEqual(order[:10], "AB" + "ABBABAAB")
        self.assertEqual(result["base"]["runs"] + result["new"]["runs"], len(order) - 2)

    def test_a_failing_command_leaves_its_reports(self):
        done = self.profconv("compare", "true", "echo oh no >&2; exit 3", "--keep=out", "-o", "out/diff.md", status=4)
        self.assertIn("oh no", done.stderr)
        self.assertIn("a new run failed with status 3", (self.folder / "out/diff.md").read_text())
        self.assertIn('status="3"', self.profconv("out/new.xml.zst", "--format=xml").stdout)

    def assert_ended(self, pid):
        stat = pathlib.Path(f"/proc/{pid}/stat")
        deadline = time.monotonic() + 30
        while stat.exists() and ") Z " not in subprocess.run(["cat", stat], capture_output=True, text=True).stdout:
            self.assertLess(time.monotonic(), deadline)

    def test_a_command_that_hangs_is_ended(self):
        result = self.compare("true", "trap '' TERM; sleep 100 & echo $! >pid; wait", "--timeout=2", "--keep=.", status=4)
        self.profconv("diff", "base.xml.zst", "new.xml.zst", "--fail-above=2", status=4)
        self.assertEqual(result["reason"], "too-long")
        self.assert_ended((self.folder / "pid").read_text().strip())

    def test_what_a_command_leaves_running_is_ended(self):
        self.compare("sleep 100 & echo $! >pid", "false", status=4)
        self.assert_ended((self.folder / "pid").read_text().strip())

    def test_an_interruption_is_no_pass_and_leaves_nothing_behind(self):
        (self.folder / "tmp").mkdir()
        os.mkfifo(self.folder / "started")
        compare = subprocess.Popen([*PROFCONV, "compare", "--fail-above=2", "echo $$ >started; exec sleep 100", "true"], cwd=self.folder,
                                   env={**os.environ, "TMPDIR": str(self.folder / "tmp")}, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True)
        pid = (self.folder / "started").read_text().strip()
        compare.send_signal(signal.SIGTERM)
        self.assertIn("was interrupted", compare.communicate()[0])
        self.assertEqual((compare.returncode, list((self.folder / "tmp").iterdir())), (4, []))
        self.assert_ended(pid)

    def test_an_event_that_cannot_be_recorded(self):
        self.assertIn("no-such-event", self.refusal("compare", "-e", "no-such-event", "touch ran", "true"))
        self.assertFalse((self.folder / "ran").exists())
