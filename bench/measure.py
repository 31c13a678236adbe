"""What the benchmarks share."""
import collections
import contextlib
import os
import pathlib
import resource
import signal
import subprocess
import sys
import time

BENCH = pathlib.Path(__file__).resolve().parent
PROGRAMS = BENCH.parent / "tests/programs"
PROFCONV, PERF = os.environ["PROFCONV"], os.environ["PERF"]
COMPILING = ["g++", "-O2", "-c", BENCH / "compile_me.cpp", "-o", "/dev/null"]

Cost = collections.namedtuple("Cost", "seconds megabytes cpu")


def run(*words, **options):
    return subprocess.run([str(word) for word in words], check=True, capture_output=True, text=True, errors="replace", **options)


def cpu_of_children():
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def cost_once(words):
    # GNU time is small. A child of Python would start with Python's peak memory.
    began, used = time.perf_counter(), cpu_of_children()
    done = subprocess.run(["time", "-f", "%M", *map(str, words)], stdin=subprocess.DEVNULL, stdout=subprocess.DEVNULL,
                          stderr=subprocess.PIPE, text=True, errors="replace")
    if done.returncode:
        sys.exit(f"{words} failed:\n{done.stderr}")
    return Cost(time.perf_counter() - began, int(done.stderr.split()[-1]) / 1024, cpu_of_children() - used)


def cost(*words):
    """The fastest of five runs, or of two if they are long. The first may warm the cache."""
    costs = [cost_once(words) for _ in range(2)]
    return min(costs + [cost_once(words) for _ in range(3 if costs[1].seconds < 5 else 0)])


def costs_in_turn(commands, rounds=15):
    """The median of each, from runs that take turns, so that the machine's slow spells fall on all alike."""
    taken = zip(*([cost_once(words) for words in commands] for _ in range(rounds)))
    return [sorted(costs)[rounds // 2] for costs in taken]


def print_row(*cells):
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)


def print_titles(*titles):
    print()
    print_row(*titles)
    print_row(*["---"] * len(titles))


def shown(measured):
    return f"{measured.seconds:.{3 if measured.seconds < 1 else 2}f} s, {measured.megabytes:.0f} MB"


@contextlib.contextmanager
def busy_machine():
    """Keeps a compiler running for each core."""
    loop = ["sh", "-c", 'while "$@"; do :; done', "sh", *map(str, COMPILING)]
    loads = [subprocess.Popen(loop, start_new_session=True) for _ in os.sched_getaffinity(0)]
    try:
        yield
    finally:
        for load in loads:
            os.killpg(load.pid, signal.SIGTERM)
            load.wait()
