"""Reading perf script text, DTrace's stacks and callgrind files, beside other readers. STACKVIS is the folder of that npm package's commands."""
import os
import pathlib
import random
import tempfile

from measure import PROFCONV, cost, cost_once, print_row, print_titles

FUNCTIONS = 5000


def stacks(rng):
    """For ever, from 20,000 distinct ones that share their outer frames."""
    known = [[0]]
    for _ in range(20000):
        known.append(rng.choice(known)[:30] + rng.choices(range(FUNCTIONS), k=rng.randint(1, 4)))
    while True:
        yield rng.choice(known)[::-1]


def script(rng):
    lines = [f"\t{0x400000 + 64 * i:16x} project::module::function_{i}+0x{i % 64:x} (/usr/lib/libpart{i % 9}.so)\n" for i in range(FUNCTIONS)]
    for i, stack in enumerate(stacks(rng)):
        yield f"server {100 + i % 8:5} [{i % 4:03}] {1000 + i / 1000:.6f}:    1000000 cpu-clock: \n{''.join(lines[f] for f in stack)}\n"


def dtrace(rng):
    lines = [f"{'':14}libpart{i % 9}.so`project::module::function_{i}+0x{i % 64:x}\n" for i in range(FUNCTIONS)]
    for stack in stacks(rng):
        yield f"\n{''.join(lines[f] for f in stack)}{rng.randint(1, 99):17}\n"


def callgrind(rng):
    yield "events: Ir Dr Dw\n" + "".join(f"fl=({i}) file{i % 300}.c\nfn=({i}) function_{i}\n" for i in range(FUNCTIONS))
    bodies = ["".join(f"+{rng.randrange(9)} {rng.randrange(99999)} {rng.randrange(999)} {rng.randrange(99)}\n" for _ in range(12)) for _ in range(999)]
    while True:
        own, callee = rng.randrange(FUNCTIONS), rng.randrange(FUNCTIONS)
        yield f"\nfl=({own})\nfn=({own})\n10 1\n{rng.choice(bodies)}cfi=({callee})\ncfn=({callee})\ncalls=2 10\n* 500 20 3\n"


def generate(path, parts, megabytes):
    with open(path, "w") as file:
        size = 0
        while size < megabytes * 10**6:
            size += file.write(next(parts))
    return path


def shown(measured):
    return f"{measured.seconds:.3f} s ({measured.cpu:.3f} s of CPU)"


def main():
    stackvis = pathlib.Path(os.environ["STACKVIS"])
    print_titles("Input", "MB", "Peer", "Its time", "profconv", "Ratio", "profconv on ten times as much", "Growth")
    for make, megabytes, peer in (script, 20, stackvis / "stackcollapse-perf"), (dtrace, 20, stackvis / "stackcollapse"), (callgrind, 10, "callgrind_annotate"):
        with tempfile.TemporaryDirectory() as folder:
            small, large = (generate(f"{folder}/{size}", make(random.Random(1)), size) for size in (megabytes, 10 * megabytes))
            theirs = cost_once([peer, "--auto=no", small] if make is callgrind else ["sh", "-c", '"$0" <"$1"', peer, small])
            ours, grown = (cost(PROFCONV, path, "-q", "--format=folded") for path in (small, large))
            print_row(make.__name__, megabytes, pathlib.Path(peer).name, shown(theirs), shown(ours), f"{theirs.seconds / ours.seconds:.0f}×",
                      shown(grown), f"{grown.seconds / ours.seconds:.1f}×")


main()
