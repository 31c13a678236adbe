"""How often `diff --fail-above 2` raises a false alarm, and catches a real slowdown."""
import pathlib
import subprocess
import tempfile

from measure import BENCH, PROFCONV, cost, print_row, print_titles, run

COMPARISONS, SECONDS, RUNS = 20, 4, 3


def compare(base, new):
    return subprocess.run([PROFCONV, "diff", "--fail-above=2", "--base", *base, "--new", *new], capture_output=True, text=True)


def main():
    with tempfile.TemporaryDirectory() as name:
        scratch = pathlib.Path(name)
        work = scratch / "work"
        run("gcc", "-O2", BENCH / "gate_work.c", "-o", work)
        steps = int(10**8 * SECONDS / cost(work, 1, 100, 10**8).seconds)
        print_titles("Work", "Runs a side", f"False alarms in {COMPARISONS}", f"Caught in {COMPARISONS}")
        for title, rounds in ("interleaved", 5000), ("phased", 1):
            alarms, caught = {1: 0, RUNS: 0}, {1: 0, RUNS: 0}
            for _ in range(COMPARISONS):
                base, same, slower = ([scratch / f"{side}{i}.data" for i in range(RUNS)] for side in "abc")
                for captures, percent in (base, 100), (same, 100), (slower, 130):
                    for capture in captures:
                        run(PROFCONV, "record", "-o", capture, work, rounds, percent, steps)
                for runs in alarms:
                    alarms[runs] += compare(base[:runs], same[:runs]).returncode != 0
                    done = compare(base[:runs], slower[:runs])
                    caught[runs] += done.returncode == 1 and "The most: suspect" in done.stderr
            for runs in RUNS, 1:
                print_row(title, runs, alarms[runs], caught[runs])


main()
