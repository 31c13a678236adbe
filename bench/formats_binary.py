"""Reading pprof and JFR, beside each format's own tool."""
import gzip
import pathlib
import random
import sys
import tempfile

from measure import BENCH, PROFCONV, cost, cost_once, print_row, print_titles, shown

sys.path.insert(0, str(BENCH.parent / "tests/lib"))
SAMPLES = 100000


def stacks(count):
    """Of 20,000 stacks, which are 5 to 24 deep and share their callers."""
    generator, known = random.Random(1), [["app/Main.main"]]
    while len(known) < 20000:
        stack = generator.choice(known)[:generator.randrange(4, 20)]
        known.append(stack + [f"app/Class{number // 10}.method{number}" for number in generator.choices(range(3000), k=5)])
    return generator.choices([";".join(stack) for stack in known], k=count)


def built_pprof(repeats):
    from binary_profiles import pprof
    samples = [(stack, [1, 10**7], dict(worker=f"w{i % 16}")) for i, stack in enumerate(stacks(SAMPLES))]
    return gzip.compress(pprof("samples/count cpu/nanoseconds", samples, repeats=repeats), 1)


def built_jfr(repeats):
    from binary_profiles import jfr
    samples = [("ExecutionSample", i, f"w{i % 16}", stack) for i, stack in enumerate(stacks(SAMPLES))]
    return jfr(samples) * repeats


def with_cpu(measured):
    return f"{shown(measured)}, {measured.cpu:.2f} s of CPU"


print_titles("Input", "profconv, a tenth of it", "profconv", "Its own tool", "Times as fast")
with tempfile.TemporaryDirectory() as folder:
    path = pathlib.Path(folder) / "input"
    for name, build, view, peer in (("pprof", built_pprof, ["-g", "none", "--event=cpu"], ["go", "tool", "pprof", "-top", "-symbolize=none"]),
                                    ("JFR", built_jfr, ["--format=folded"], ["jfr", "print"])):
        ours = []
        for repeats in 1, 10:
            path.write_bytes(build(repeats))
            ours.append(cost(PROFCONV, path, *view))
        theirs = cost_once([*peer, path.rename(path.with_suffix("." + name.lower()))])
        print_row(f"{name}, {10 * SAMPLES:,} samples", *map(with_cpu, (*ours, theirs)), f"{theirs.seconds / ours[1].seconds:.0f}")
