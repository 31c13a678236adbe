"""The smallest slowdown of one function that `compare` catches on a busy machine, beside hyperfine."""
import json
import math
import pathlib
import shlex
import statistics
import subprocess
import tempfile
import time

from measure import BENCH, PROFCONV, busy_machine, cost, print_row, print_titles, run

TRIES, NEEDED, SECONDS, RUN_SECONDS, FUNCTIONS = 20, 18, 10, 0.1, 5
SIZES = 0.5, 1, 2, 4, 8, 16, 32


def by_compare(base, new):
    done = subprocess.run([PROFCONV, "compare", "--fail-above=0", f"--max-time={SECONDS}", "--format=json", base, new],
                          capture_output=True, text=True)
    causes = json.loads(done.stdout)["causes"]
    return done.returncode == 1, done.returncode == 1 and bool(causes) and causes[0]["function"] == "suspect"


def by_hyperfine(base, new):
    """Welch's test at the usual 5%, two-sided; with this many runs its limit is about 2."""
    began = time.perf_counter()
    for command in base, new:  # warms up, and shows how many runs fit
        run(*shlex.split(command))
    pair = time.perf_counter() - began
    with tempfile.NamedTemporaryFile() as results:
        run("hyperfine", "-N", "--runs", round(SECONDS / pair) - 1, "--export-json", results.name, base, new)
        before, after = (result["times"] for result in json.load(open(results.name))["results"])
    error = math.sqrt(sum(statistics.variance(times) / len(times) for times in (before, after)))
    return statistics.mean(after) - statistics.mean(before) > 2 * error, False


def count(judge, base, new, may_give_up):
    """How often it says slower, how often it names the cause, and in how many tries."""
    caught = named = tries = 0
    while tries < TRIES and not (may_give_up and tries - caught > TRIES - NEEDED):
        is_caught, is_named = judge(base, new)
        caught, named, tries = caught + is_caught, named + is_named, tries + 1
    return caught, named, tries


def main():
    with tempfile.TemporaryDirectory() as name:
        work = pathlib.Path(name) / "work"
        run("gcc", "-O2", BENCH / "gate_work.c", "-o", work)
        steps = int(10**8 * RUN_SECONDS / cost(work, 1, 100, 10**8).seconds)

        def command(size):
            return f"{work} 100 {100 + FUNCTIONS * size} {steps}"

        print_titles("Tool", "Slowdown", "Said slower", "Named the function")
        with busy_machine():
            for title, judge in ("profconv compare", by_compare), ("hyperfine", by_hyperfine):
                for size in 0, *SIZES:
                    caught, named, tries = count(judge, command(0), command(size), size > 0)
                    print_row(title, f"{size}%", f"{caught} of {tries}", named)
                    if size and caught >= NEEDED:
                        break


main()
