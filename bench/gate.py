"""How small a slowdown of one function `compare` catches on a busy machine, beside hyperfine. An argument picks rows."""
import functools
import json
import math
import os
import pathlib
import re
import shlex
import statistics
import subprocess
import sys
import tempfile
import time

from measure import BENCH, PROFCONV, busy_machine, costs_in_turn, print_row, print_titles, run

TRIES, SECONDS, RUN_SECONDS, FUNCTIONS = int(os.environ.get("TRIES") or 20), 10, 0.1, 5


def by_compare(options, base, new):
    done = subprocess.run([PROFCONV, "compare", *options, "--fail-above=0", f"--max-time={SECONDS}", "--format=json", base, new],
                          stdin=subprocess.DEVNULL, capture_output=True, text=True)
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


def five_functions(folder):
    """Each of these returns a function from a slowdown in percent to a command."""
    work = folder / "work"
    run("gcc", "-O2", BENCH / "gate_work.c", "-o", work)
    steps = int(10**8 * RUN_SECONDS / costs_in_turn([[work, 1, 100, 10**8]], 3)[0].cpu)
    return lambda size: f"{work} 100 {100 + FUNCTIONS * size} {steps}"


def planted(words, many):
    """Its suspect takes 3% of the base's time."""
    without, added = (cost.cpu for cost in costs_in_turn([[*words, 0], [*words, many]]))
    steps_in_a_percent = without / 97 * many / (added - without)
    return lambda size: shlex.join(map(str, [*words, round((3 + size) * steps_in_a_percent)]))


def sqlite(folder):
    run("gcc", "-O2", "-g", BENCH / "gate_planted_sqlite.c", "-lsqlite3", "-o", folder / "sqlite")
    return planted([folder / "sqlite"], 10**8)


def cpython(folder):
    return planted([sys.executable, "-S", BENCH / "gate_planted.py"], 3 * 10**6)


JUDGES = {"compare --together": functools.partial(by_compare, ["--together"]), "compare": functools.partial(by_compare, []), "hyperfine": by_hyperfine}
ROWS = [("compare --together", five_functions, 0), ("compare --together", five_functions, 1), ("compare --together", sqlite, 2),
        ("compare --together", cpython, 2), ("compare", five_functions, 0), ("compare", five_functions, 4),
        ("hyperfine", five_functions, 0), ("hyperfine", five_functions, 8), ("hyperfine", five_functions, 16)]


def main(only):
    rows = [row for row in ROWS if re.search(only, f"{row[0]} {row[1].__name__} {row[2]}%")]
    with tempfile.TemporaryDirectory() as name:
        commands = {program: program(pathlib.Path(name)) for program in {row[1] for row in rows}}
        print_titles("Tool", "Program", "Slowdown", "Said slower", "Named the function")
        with busy_machine():
            for judge, program, size in rows:
                verdicts = [JUDGES[judge](commands[program](0), commands[program](size)) for _ in range(TRIES)]
                caught, named = map(sum, zip(*verdicts))
                print_row(judge, program.__name__.replace("_", " "), f"{size}%", f"{caught} of {TRIES}", named)


main("".join(sys.argv[1:]))
