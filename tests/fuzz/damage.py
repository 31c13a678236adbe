#!/usr/bin/env python3
"""Convert cut and altered copies of some inputs. Each must end with 0, 2 or 3 in 5 s and 2 GB."""
import argparse
import collections
import concurrent.futures
import pathlib
import random
import subprocess
import sys
import tempfile

FORMATS = "stdio", "folded", "xml", "c2c", "svg", "html", "pprof", "script", "perf"
EDGES = [0, 1, 7, 8, 0x7f, 0xff, 0xffff, 0x7fffffff, 0xffffffff, 1 << 40, (1 << 63) - 1, (1 << 64) - 1]


def damaged(content, rng):
    data = bytearray(content)
    for _ in range(rng.choice([0, 1, 1, 3, 10, 100])):
        # Most of a capture's structure is near its two ends.
        at = rng.choice([rng.randrange(len(data)), rng.randrange(min(len(data), 1200)), len(data) - 1 - rng.randrange(min(len(data), 6000))])
        size = rng.choice([1, 2, 4, 8])
        at -= at % size
        data[at:at + size] = rng.choice([rng.getrandbits(64), rng.choice(EDGES)]).to_bytes(8, "little")[:size]
    return data[:rng.randrange(len(data))] if data == content or rng.random() < 0.2 else data


def try_copy(args, seed):
    rng = random.Random(seed)
    source, name = rng.choice(args.inputs), rng.choice(FORMATS)
    with tempfile.NamedTemporaryFile(prefix=f"damaged-{seed}-", delete=False) as copy:
        copy.write(damaged(source.read_bytes(), rng))
    limits = [] if args.uncapped else ["prlimit", f"--as={2 << 30}", "timeout", "-sKILL", "5"]
    done = subprocess.run([*limits, args.profconv, copy.name, "--format", name, "-o", "/dev/null"], capture_output=True)
    if done.returncode in (0, 2, 3) and b"out of memory" not in done.stderr:
        pathlib.Path(copy.name).unlink()
        return done.returncode
    print(f"{copy.name} (from {source.name}) --format {name}: status {done.returncode}: {done.stderr[-300:]}", file=sys.stderr)
    return "bad"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--copies", type=int, default=10000)
    parser.add_argument("--first-seed", type=int, default=0)
    parser.add_argument("--uncapped", action="store_true", help="for a build with sanitizers")
    parser.add_argument("profconv")
    parser.add_argument("inputs", nargs="+", type=pathlib.Path)
    args = parser.parse_args()
    seeds = range(args.first_seed, args.first_seed + args.copies)
    with concurrent.futures.ProcessPoolExecutor() as pool:
        statuses = collections.Counter(pool.map(try_copy, [args] * args.copies, seeds, chunksize=50))
    print(f"{args.copies} copies ended with these statuses: {dict(statuses)}")
    return "bad" in statuses


if __name__ == "__main__":
    sys.exit(main())
