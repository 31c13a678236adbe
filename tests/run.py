#!/usr/bin/env python3
"""Run the cmocka programs and unittest modules of some folders, and print one tally.

Tests share a pool of processes. Those of tests/live, and others that record, then run one at a time.
"""
import argparse
import collections
import concurrent.futures
import functools
import importlib.util
import itertools
import multiprocessing
import os
import pathlib
import signal
import subprocess
import sys
import unittest

POOLED = []  # the pool's processes inherit these jobs, and are sent only their numbers


def cases_in(suite):
    for item in suite:
        yield from cases_in(item) if isinstance(item, unittest.TestSuite) else [item]


def load(path, only):
    name = f"{path.parent.name}.{path.stem}"
    spec = importlib.util.spec_from_file_location(name, path)
    module = sys.modules[name] = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return [case for case in cases_in(unittest.defaultTestLoader.loadTestsFromModule(module)) if only in case.id()]


def batches(cases):
    """Each test is a job, but those of a class that share a fixture stay together."""
    for kind, group in itertools.groupby(cases, type):
        if kind.setUpClass.__func__ is unittest.TestCase.setUpClass.__func__:
            yield from ([case] for case in group)
        else:
            yield list(group)


def records(case):
    return any(getattr(part, "records", False) for part in (case, getattr(case, case.id().rsplit(".", 1)[1])))


def run_cases(cases):
    passed = []
    result = unittest.TestResult()
    result.addSuccess = passed.append
    unittest.TestSuite(cases).run(result)
    failures = result.errors + result.failures
    lines = [f"FAILED {case.id()}\n{trace}" for case, trace in failures]
    forbidden = [case for case, reason in result.skipped
                 if os.environ.get("FORBID_SKIPS") and not reason.startswith("needs hardware")]
    lines += [f"{'FAILED, as it was ' * (case in forbidden)}skipped {case.id()}: {reason}" for case, reason in result.skipped]
    return dict(passed=len(passed), failed=len(failures) + len(forbidden), skipped=len(result.skipped) - len(forbidden)), lines


def run_program(program):
    done = subprocess.run([program], capture_output=True, text=True, errors="replace")
    text = done.stdout + done.stderr
    failed = done.returncode != 0
    tally = dict(passed=text.count("[       OK ]"), failed=int(failed))
    return tally, [f"FAILED {program}\n{text}"] if failed else []


def run_pooled(index):
    return POOLED[index]()


def results(alone):
    with concurrent.futures.ProcessPoolExecutor(len(os.sched_getaffinity(0)), multiprocessing.get_context("fork")) as pool:
        yield from pool.map(run_pooled, range(len(POOLED)))
    yield from (job() for job in alone)


def main():
    signal.signal(signal.SIGINT, signal.default_int_handler)  # a background job inherits both ignored
    signal.signal(signal.SIGQUIT, signal.SIG_DFL)
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--build", default="build", type=pathlib.Path)
    parser.add_argument("--only", default="", help="run the tests whose name holds this word")
    parser.add_argument("folders", nargs="+", type=pathlib.Path)
    args = parser.parse_args()
    os.environ.setdefault("PROFCONV", str((args.build / "profconv").resolve()))
    sys.path.insert(0, str(pathlib.Path(__file__).resolve().parent / "lib"))
    alone = []
    for path in sorted(path for folder in args.folders for path in folder.glob("test_*")):
        if path.suffix == ".py":
            for cases in batches(load(path, args.only)):
                is_live = path.parent.name == "live" or any(map(records, cases))
                (alone if is_live else POOLED).append(functools.partial(run_cases, cases))
        elif args.only in path.stem:
            POOLED.append(functools.partial(run_program, args.build / path.with_suffix("")))
    total = collections.Counter()
    for tally, lines in results(alone):
        total.update(tally)
        for line in lines:
            print(line, flush=True)
    skipped = f", {total['skipped']} skipped" if total["skipped"] else ""
    print(f"{total['passed']} passed, {total['failed']} failed{skipped}")
    return 1 if total["failed"] or not total["passed"] else 0


if __name__ == "__main__":
    sys.exit(main())
