"""Folded stacks from large JSON profiles, beside speedscope's importer and beside node's JSON.parse alone."""
import json
import pathlib
import random
import sys
import tempfile

from measure import BENCH, PROFCONV, cost, cost_once, print_row, print_titles, run, shown

sys.path.insert(0, str(BENCH.parent / "tests/lib"))
import json_profiles as built

SPEEDSCOPE = "speedscope@1.25.0"
PARSE = "JSON.parse(require('fs').readFileSync(process.argv[1], 'utf8'))"
# The name, how it is built, its samples, and whether speedscope reads it.
LAYOUTS = [("cpuprofile", built.cpuprofile, 1000000, True),
           ("speedscope, sampled", lambda samples: built.speedscope(samples, "microseconds"), 1000000, True),
           ("speedscope, evented", lambda samples: built.speedscope(samples, "microseconds", True), 100000, True),
           ("firefox", built.firefox, 1000000, False)]


def samples_of(count):
    """Of 20,000 stacks, about 17 deep, in 3,000 functions. Half of the samples repeat the one before."""
    rng, names = random.Random(1), [f"module{i % 40}::function{i}" for i in range(3000)]
    stacks = [tuple(names[:12])]
    while len(stacks) < 20000:
        stacks.append(rng.choice(stacks)[:rng.randint(10, 30)] + tuple(rng.choices(names, k=rng.randint(1, 3))))
    samples = []
    for _ in range(count):
        samples.append((samples[-1][0] if samples and rng.random() < 0.5 else rng.choice(stacks), rng.randint(900, 1100)))
    return samples


def with_cpu(measured):
    return f"{shown(measured)}, CPU {measured.cpu:.2f} s"


def main(folder):
    run("npm", "install", "--no-audit", "--no-fund", "--ignore-scripts", "--prefix", folder, SPEEDSCOPE)
    samples, path = samples_of(1000000), folder / "profile.json"
    print_titles("Input", "profconv", "A tenth of the samples", "speedscope's importer", "Times as fast", "JSON.parse alone")
    for name, build, count, has_peer in LAYOUTS:
        costs = []
        for part in count // 10, count:
            path.write_text(json.dumps(build(samples[:part]), separators=(",", ":")))
            costs.append(cost(PROFCONV, path, "--format", "folded"))
        tenth, ours = costs
        peer = has_peer and cost_once(["node", BENCH / "speedscope_import.js", folder / "node_modules/speedscope", path])
        print_row(f"{name}: {count:,} samples, {path.stat().st_size / 1e6:.0f} MB", with_cpu(ours), with_cpu(tenth),
                  *([with_cpu(peer), f"{peer.seconds / ours.seconds:.1f}"] if peer else ["cannot read it", ""]),
                  with_cpu(cost_once(["node", "-e", PARSE, path])))


with tempfile.TemporaryDirectory() as scratch:
    main(pathlib.Path(scratch))
