"""How `compare` runs its commands, and what a run's cost covers. The programs work for known CPU times."""
import json
import os
import shutil
import signal
import subprocess
import xml.etree.ElementTree as ElementTree

from harness import PROFCONV, Case, needs, needs_recording, plain_build_only

BRIEFLY = "--runs=2", "--fixed-work"


def cpu_time(run):
    return (int(run.get("user", 0)) + int(run.get("system", 0))) / 1e6


class Running(Case):
    def setUp(self):
        super().setUp()
        self.compile("waits.c", name="waits")
        self.compile("chores.c", name="chores")

    def compare(self, *words, status=0, **options):
        done = self.profconv("compare", "--keep=.", "--format=json", *words, status=status, **options)
        self.said = done.stderr
        return json.loads(done.stdout)

    def runs(self, name):
        return list(ElementTree.fromstring(self.profconv(name, "--format=xml").stdout).iter("run"))

    def assert_cannot_tell(self, reason, *words):
        self.assertEqual(self.compare(*words, status=4)["reason"], reason)
        kept = self.profconv("diff", "base.xml.zst", "new.xml.zst", "--fail-above=2", "--format=json", status=4)
        self.assertEqual(json.loads(kept.stdout)["reason"], reason)

    def assert_cost(self, name, milliseconds):
        for run in self.runs(name):
            self.assertTrue(0.6 * milliseconds < cpu_time(run) < 1.8 * milliseconds, run.attrib)

    def log(self):
        return (self.folder / "log").read_text()


@needs_recording
class Schedule(Running):
    def test_hooks_surround_the_runs_and_are_not_measured(self):
        def logging(letter, time):
            return f"printf {letter} >>log; exec ./waits 1 {time} 0"

        self.compare("--runs=3", "--warmup=2", "--setup", logging("S", 0), "--cleanup", logging("C", 0), "--prepare", logging("a", 100),
                     "--prepare", logging("b", 100), "--fixed-work", logging("A", 40), logging("B", 40))
        self.assertEqual(self.log(), "S" + "aAbB" * 2 + "aAbB" + "bBaA" * 2 + "C")
        for name in "base.xml.zst", "new.xml.zst":
            self.assertEqual(sorted(run.get("pair") for run in self.runs(name)), ["1", "2", "3"])
            self.assert_cost(name, 40)
        self.assertIn("this will take about", self.said)

    def test_two_pairs_are_judged_however_short_the_time(self):
        result = self.compare("--max-time=0.001", "./waits 1 20 0", "./waits 1 20 0")
        self.assertEqual([result[side]["runs"] for side in ("base", "new")], [2, 2])

    def test_every_run_gets_the_whole_input(self):
        lines = self.write("lines", "1\n2\n3\n")
        self.compare(*BRIEFLY, "--together", "--input=lines", "wc -l >>log", "wc -l >>log")
        self.command("sh", "-c", '{ read -r first; exec "$@"; } <"$0"', lines, *PROFCONV, "compare", *BRIEFLY, "wc -l >>log", "wc -l >>log")
        self.compare(*BRIEFLY, "wc -l >>log", "wc -l >>log", stdin=b"a pipe\n")
        self.assertRegex(self.log(), r"^(3\n){6,}(2\n){6,}(0\n){6,}$")

    def test_a_pipeline_fails_by_a_command_that_cannot_be_run_or_crashes(self):
        self.write("plain", "")
        for command, status in ("./absent | cat", 127), ("echo | ./plain 2>/dev/null | cat; true", 126), ("sh -c 'kill -SEGV $$' | cat", 139):
            self.assert_cannot_tell("failed-run", "true", command)
            self.assertIn(f"new command failed with status {status}", self.said)
        self.compare(*BRIEFLY, "yes | head -n 1; false | cat", "./absent || true; x=$(command -v absent); ./absent | grep x || true")

    def test_a_cached_result(self):
        commands = [f"test -e {name} || ./waits 1 400 0; : >{name}" for name in "ab"]
        self.assert_cannot_tell("cached", *commands)
        self.compare(*BRIEFLY, "--prepare=rm -f a b", *commands)
        self.compare(*BRIEFLY, "--setup=rm -f a b", "--warmup=1", *commands)

    def test_work_that_is_bounded_by_time(self):
        self.assert_cannot_tell("bounded-by-time", "./chores until 300", "timeout 100 ./chores until 300; true")
        self.compare(*BRIEFLY, "./chores until 100", "./chores until 100")
        self.compare("--runs=2", "./waits 1 100 50", "./waits 1 100 50")

    def test_a_command_that_cannot_bear_the_probe_is_judged_without_it(self):
        self.compare("--runs=2", "true", "trap 'exit 1' CONT; ./waits 1 50 0; true")
        self.assertIn("failed when it was paused", self.said)

    def test_a_program_that_is_rebuilt_between_runs_gets_its_new_names(self):
        for name in "first", "later":
            self.compile("waits.c", f"-Dwork={name}", "-Wl,--build-id=none", name=name)
        self.compare(*BRIEFLY, "--setup=cp first next", "--prepare=true", "--prepare=cat next >program; chmod +x program; cp later next",
                     "true", "./program 1 50 0")
        frames = {frame for stack in self.folded("new.xml.zst") for frame in stack.split(";")}
        self.assertEqual(frames & {"first", "later"}, {"later"})


@needs_recording
class Together(Running):
    def test_both_run_at_once_on_one_core(self):
        os.mkfifo(self.folder / "meeting")
        place = "grep Cpus_allowed_list /proc/self/status >>log; exec ./waits 1 100 0"
        self.compare(*BRIEFLY, "--together", "--warmup=0", "--timeout=30", f": >meeting; {place}", f": <meeting; {place}")
        (cores,) = {line.split()[1] for line in self.log().splitlines()}
        self.assertIn(int(cores), os.sched_getaffinity(0))
        for run in self.runs("new.xml.zst"):
            self.assertIn("together", run.get("flags"))
            self.assertLess(int(run.get("asleep", 0)), 50e6)
        self.assert_cost("new.xml.zst", 100)

    def test_parallel_work_is_not_judged(self):
        self.assert_cannot_tell("parallel", "--together", "./waits 1 200 0", "./waits 4 50 0")
        self.compare(*BRIEFLY, "--together", "./waits 1 100 0; true", "./waits 2 50 0 lock; true")


@needs_recording
class Servers(Running):
    READY = "--ready=./chores ask 0 0"

    def test_only_the_cost_under_the_load_counts(self):
        result = self.compare("--runs=4", self.READY, "--load=./chores ask 20 8", "--fail-above=20",
                              "./chores serve 200 2", "./chores serve 0 6 &", status=1)
        self.assertEqual(result["causes"][0]["function"], "reply")
        self.assert_cost("base.xml.zst", 40)
        self.assert_cost("new.xml.zst", 120)
        self.assertEqual({run.get("flags") for run in self.runs("base.xml.zst")}, {"measured server"})
        self.command("./chores", "ask", 0, 0, status=1)

    def test_a_load_that_is_bounded_by_time(self):
        self.assert_cannot_tell("bounded-by-time", self.READY, "--load=./chores ask 1000000 0.2 300", *["./chores serve 0 0.2"] * 2)

    def test_what_fails_is_named(self):
        server = "./chores serve 0 1"
        self.assert_cannot_tell("hook-failed", self.READY, "--load=echo refused >&2; false", server, server)
        self.assertRegex(self.said, "--load command failed.*\n.*refused")
        self.assert_cannot_tell("failed-run", self.READY, "--load=true", server, "echo no port >&2; exit 3")
        self.assertRegex(self.said, "new command failed with status 3.*\n.*no port")
        self.compare("--ready=false", "--load=true", "--timeout=0.3", server, server, status=4)
        self.assertIn("--ready command did not", self.said)


@needs_recording
class Cost(Running):
    def test_children_that_nobody_waits_for_count(self):
        for chore in "ignore", "abandon":
            self.profconv("record", "./chores", chore, 200)
            self.assert_cost("perf.data", 200)
        self.compare(*BRIEFLY, "./chores ignore 200", "./chores abandon 200")
        self.assert_cost("base.xml.zst", 200)
        self.assert_cost("new.xml.zst", 200)

    def test_only_what_is_dear_to_record_also_runs_without_a_recorder(self):
        for new, is_dear in ("./chores volley 20000", True), ("./waits 1 100 0", False):
            self.compare(*BRIEFLY, "./waits 1 100 0", new)
            runs = self.runs("base.xml.zst") + self.runs("new.xml.zst")
            self.assertEqual([run.get("unrecorded") is not None for run in runs], [is_dear] * 4)

    @plain_build_only
    @needs("setpriv")
    def test_a_protected_exec(self):
        (self.folder / "waits").chmod(0o111)
        self.folder.chmod(0o777)
        user = [] if os.getuid() else ["setpriv", "--reuid=65534", "--regid=65534", "--clear-groups"]
        done = self.command(*user, shutil.copy(PROFCONV[0], self.folder), "record", "sh", "-c", "exec ./waits 1 0 300")
        self.assertIn("stopped recording", done.stderr)
        (run,) = self.runs("perf.data")
        self.assertIn("escaped", run.get("flags"))
        self.assertGreater(int(run.get("elapsed")), 290e6)


@needs_recording
@needs("flock", "setsid")
class Leftovers(Running):
    """A daemon holds a lock for as long as it lives."""
    DAEMON = "exec 9>{0}; flock 9; setsid -f sleep 100; exec 9>&-"

    def test_a_run_ends_with_its_daemons_and_a_hook_does_not(self):
        command = f"! flock -n hook true && flock -n run true && {{ {self.DAEMON.format('run')}; }}"
        self.compare(*BRIEFLY, "--setup", self.DAEMON.format("hook"), command, command)
        self.command("flock", "-n", "hook", "flock", "-n", "run", "true")

    def test_nothing_outlives_a_kill(self):
        os.mkfifo(self.folder / "started")
        command = f"trap '' TERM; {self.DAEMON.format('run')}; echo >started; sleep 100"
        compare = subprocess.Popen([*PROFCONV, "compare", "--setup", self.DAEMON.format("hook"), command, "true"],
                                   cwd=self.folder, stderr=subprocess.DEVNULL, start_new_session=True)
        (self.folder / "started").read_text()
        os.killpg(compare.pid, signal.SIGKILL)
        compare.wait()
        self.command("flock", "-w", 30, "hook", "flock", "-w", 30, "run", "true")
