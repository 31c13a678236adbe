#!/usr/bin/env python3
"""Run the cmocka programs and unittest modules of some folders, and print one tally."""
import argparse
import collections
import concurrent.futures
import importlib.util
import os
import pathlib
import signal
import subprocess
import sys
import unittest


def cases_in(suite):
    for item in suite:
        yield from cases_in(item) if isinstance(item, unittest.TestSuite) else [item]


def run_module(path, only):
    spec = importlib.util.spec_from_file_location(path.stem, path)
    module = sys.modules[path.stem] = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    cases = cases_in(unittest.defaultTestLoader.loadTestsFromModule(module))
    passed = []
    result = unittest.TestResult()
    result.addSuccess = passed.append
    unittest.TestSuite(case for case in cases if only in case.id()).run(result)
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
    total = collections.Counter()
    with concurrent.futures.ProcessPoolExecutor() as pool:
        jobs = []
        for path in sorted(path for folder in args.folders for path in folder.glob("test_*")):
            if path.suffix == ".py":
                jobs.append(pool.submit(run_module, path, args.only))
            elif args.only in path.stem:
                jobs.append(pool.submit(run_program, args.build / path.with_suffix("")))
        for job in jobs:
            tally, lines = job.result()
            total.update(tally)
            for line in lines:
                print(line, flush=True)
    skipped = f", {total['skipped']} skipped" if total["skipped"] else ""
    print(f"{total['passed']} passed, {total['failed']} failed{skipped}")
    return 1 if total["failed"] or not total["passed"] else 0


if __name__ == "__main__":
    sys.exit(main())
