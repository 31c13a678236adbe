"""`trend` on real recordings with planted changes, beside E-divisive. The argument is a folder that keeps them for next time."""
import contextlib
import json
import pathlib
import random
import statistics
import sys

from measure import BENCH, PROFCONV, busy_machine, print_row, print_titles, run

RUNS, NEAR = 200, 2
JOBS = "hash", "look_up", "order", "integrate", "encode", "scan"
STEPS = {47: "look_up", 103: "encode", 158: "hash"}
DRIFT = 0.05


def percents(kind, number, shares):
    """A step adds 3% of the total, or of its function."""
    added = {job: 0 if kind == "none" or number < at else 3 if kind == "own" else 3 / shares[job] for at, job in STEPS.items()}
    return [(100 + added.get(job, 0)) * (1 + DRIFT * (kind != "none") * number / (RUNS - 1)) for job in JOBS]


def record(folder, kind):
    run(PROFCONV, "record", "-o", "run.data", "./work", *[300] * len(JOBS))
    rows = json.loads(run(PROFCONV, "diff", "run.data", "run.data", "--format=json", "--shares", "--top=999").stdout)["functions"]
    shares = {row["function"]: row["total"]["before"] / 100 for row in rows}
    folder.mkdir(exist_ok=True)
    for number in range(len(list(folder.iterdir())), RUNS):
        run(PROFCONV, "record", "-F", 3999, "--label", f"build={number}", "-o", "run.data", "./work", *percents(kind, number, shares))
        run(PROFCONV, "run.data", "-o", folder / f"{number}.xml.zst")


def strongest_split(values):
    """Matteson and James's energy statistic, with its sums kept up as the split moves."""
    gaps = [[abs(a - b) for b in values] for a in values]
    left, right, across, best = 0, sum(map(sum, gaps)) / 2, 0, (0, 0)
    for at, row in enumerate(gaps[:-2], 1):
        before, after, rest = sum(row[:at - 1]), sum(row[at:]), len(values) - at
        left, right, across = left + before, right - after, across + after - before
        if at > 1:
            best = max(best, (at * rest / len(values) * (2 * across / at / rest - 2 * left / at / (at - 1) - 2 * right / rest / (rest - 1)), at))
    return best


def e_divisive(values, first=0):
    """A split stands if none of 99 shuffles gives a stronger one."""
    strength, at = strongest_split(values)
    if not at or any(strongest_split(random.Random(seed).sample(values, len(values)))[0] >= strength for seed in range(99)):
        return []
    return [*e_divisive(values[:at], first), first + at, *e_divisive(values[at:], first + at)]


def judge(folder, kind):
    result = json.loads(run(PROFCONV, "trend", folder, "--by=build", "--format=json").stdout)
    planted = {} if kind == "none" else STEPS
    steps = [change for change in result["changes"] if change["kind"] == "step"]
    found = [step for step in steps if any(abs(step["point"] - at) <= NEAR and step.get("cause") == job for at, job in planted.items())]
    drifts = [change for change in result["changes"] if change["kind"] == "drift" and planted and "cause" not in change and change["percent"] > 0][:1]
    totals = result["series"][0]["costs"]
    theirs = e_divisive(totals)
    hits = sum(any(abs(point - at) <= NEAR for point in theirs) for at in planted)
    return [f"{100 * statistics.median(abs(b / a - 1) for a, b in zip(totals, totals[1:])) / 0.954:.1f}%",
            f"{len(found)} of {len(planted)}" if planted else "", "".join(f"{drift['percent']:.1f}%" for drift in drifts) or "no" * bool(planted),
            len(result["changes"]) - len(found) - len(drifts), f"{hits} of {len(planted)}" if planted else "", len(theirs) - hits]


def main(kept):
    print_titles("Machine", "Steps", "Noise of a run", "Steps found and named", "Drift found", "Other changes", "E-divisive: steps found", "Other changes")
    kept.mkdir(exist_ok=True)
    with contextlib.chdir(kept):
        run("gcc", "-O2", "-g", BENCH / "trend_work.c", "-o", "work", "-lm")
        for machine, load in ("idle", contextlib.nullcontext), ("busy", busy_machine):
            for kind, title in ("total", "3% of the total"), ("own", "3% of the function"), ("none", "none, and no drift"):
                folder = pathlib.Path(f"{machine}-{kind}")
                with load():
                    record(folder, kind)
                print_row(machine, title, *judge(folder, kind))


main(pathlib.Path(sys.argv[1]))
