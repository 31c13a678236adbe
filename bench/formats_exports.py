"""The exports beside folded stacks, on generated captures of two sizes."""
import pathlib
import random
import sys
import tempfile

from measure import BENCH, PROFCONV, cost, print_row, print_titles, shown

sys.path.append(str(BENCH.parent / "tests/lib"))
from capture import PID, Event, capture_of  # noqa: E402

SIZES = 10000, 100000
FORMATS = "folded", "speedscope", "firefox", "trace", "json", "csv"
PERIOD, THREADS, DEPTH = 250000, 8, 20


def generate(folder, samples):
    """Each sample of a thread changes a few of its innermost frames."""
    rng, names = random.Random(1), [f"module::function_{i}" for i in range(2000)]
    capture = capture_of(dict.fromkeys(names, 0), Event("cpu-clock", type=1, period=PERIOD))
    stacks = [rng.choices(names, k=DEPTH) for _ in range(THREADS)]
    for i in range(samples):
        stack, changed = stacks[i % THREADS], min(DEPTH, int(rng.expovariate(0.5)))
        stack[DEPTH - changed:] = rng.choices(names, k=changed)
        capture.sample(stack, period=PERIOD, tid=PID + i % THREADS, time=2 * 10**9 + i * PERIOD // THREADS)
    for build_id, binary in capture.binaries.items():
        cached = folder / ".debug/.build-id" / build_id.hex()[:2] / build_id.hex()[2:]
        cached.mkdir(parents=True, exist_ok=True)
        (cached / "elf").write_bytes(binary)
    path = folder / f"{samples}.data"
    path.write_bytes(capture.file())
    return path


def main():
    with tempfile.TemporaryDirectory() as scratch:
        paths = [generate(pathlib.Path(scratch), samples) for samples in SIZES]
        print_titles("Format", *(title for samples in SIZES for title in (f"{samples:,} samples", "CPU")))
        for name in FORMATS:
            costs = [cost("env", f"HOME={scratch}", PROFCONV, path, "--format", name) for path in paths]
            print_row(name, *(cell for each in costs for cell in (shown(each), f"{each.cpu:.3f} s")))


if __name__ == "__main__":
    main()
