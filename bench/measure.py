"""What the benchmarks share."""
import collections
import contextlib
import os
import pathlib
import signal
import subprocess
import sys
import time

BENCH = pathlib.Path(__file__).resolve().parent
PROGRAMS = BENCH.parent / "tests/programs"
PROFCONV, PERF = os.environ["PROFCONV"], os.environ["PERF"]
COMPILING = ["g++", "-O2", "-c", BENCH / "compile_me.cpp", "-o", "/dev/null"]

Cost = collections.namedtuple("Cost", "seconds megabytes")


def run(*words, **options):
    return subprocess.run([str(word) for word in words], check=True, capture_output=True, text=True, errors="replace", **options)


def cost_once(words):
    # GNU time is small. A child of Python would start with Python's peak memory.
    began = time.perf_counter()
    done = subprocess.run(["time", "-f", "%M", *map(str, words)], stdin=subprocess.DEVNULL, stdout=subprocess.DEVNULL,
                          stderr=subprocess.PIPE, text=True, errors="replace")
    if done.returncode:
        sys.exit(f"{words} failed:\n{done.stderr}")
    return Cost(time.perf_counter() - began, int(done.stderr.split()[-1]) / 1024)


def cost(*words):
    """The fastest of five runs, or of two if they are long. The first may warm the cache."""
    costs = [cost_once(words) for _ in range(2)]
    return min(costs + [cost_once(words) for _ in range(3 if costs[1].seconds < 5 else 0)])


def print_row(*cells):
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)


def print_titles(*titles):
    print()
    print_row(*titles)
    print_row(*["---"] * len(titles))


def shown(measured):
    return f"{measured.seconds:.2f} s, {measured.megabytes:.0f} MB"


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
