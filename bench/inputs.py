"""Generated inputs of any size. Each function gives the bytes of one that is so many times the usual size."""
import gzip
import itertools
import json
import random
import sys

from measure import BENCH

sys.path.append(str(BENCH.parent / "tests/lib"))
import binary_profiles  # noqa: E402
import capture as built  # noqa: E402
import json_profiles  # noqa: E402

SAMPLES, FUNCTIONS, TEXT_BYTES = 100000, 5000, 10**7


def stacks():
    """For ever, from 20,000 distinct ones that share their outer frames. Each is a list of numbers, outermost first."""
    rng, known = random.Random(1), [[0]]
    for _ in range(20000):
        known.append(rng.choice(known)[:30] + rng.choices(range(FUNCTIONS), k=rng.randint(1, 4)))
    while True:
        yield rng.choice(known)


def named_stacks(count):
    names = [f"app/Class{number // 10}.method{number}" for number in range(FUNCTIONS)]
    return [tuple(names[number] for number in stack) for stack in itertools.islice(stacks(), count)]


def pprof(times):
    samples = [(";".join(stack), [1, 10**7], dict(worker=f"w{i % 16}")) for i, stack in enumerate(named_stacks(SAMPLES))]
    return gzip.compress(binary_profiles.pprof("cpu/nanoseconds samples/count", samples, repeats=times), 1)


def jfr(times):
    return binary_profiles.jfr([("ExecutionSample", i, f"w{i % 16}", ";".join(stack)) for i, stack in enumerate(named_stacks(SAMPLES))]) * times


def as_json(build, times, *words):
    return json.dumps(build([(stack, 900 + i % 200) for i, stack in enumerate(named_stacks(times * SAMPLES))], *words), separators=(",", ":")).encode()


def cpuprofile(times):
    return as_json(json_profiles.cpuprofile, times)


def speedscope(times):
    return as_json(json_profiles.speedscope, times, "microseconds")


def firefox(times):
    return as_json(json_profiles.firefox, times)


def as_text(parts, times):
    text = bytearray()
    while len(text) < times * TEXT_BYTES:
        text += next(parts).encode()
    return bytes(text)


def folded(times):
    return as_text((";".join(f"project::function_{f}" for f in stack) + " 7\n" for stack in stacks()), times)


def script(times):
    lines = [f"\t{0x400000 + 64 * i:16x} project::module::function_{i}+0x{i % 64:x} (/usr/lib/libpart{i % 9}.so)\n" for i in range(FUNCTIONS)]
    return as_text((f"server {100 + i % 8:5} [{i % 4:03}] {1000 + i / 1000:.6f}:    1000000 cpu-clock: \n{''.join(lines[f] for f in stack[::-1])}\n"
                    for i, stack in enumerate(stacks())), times)


def dtrace(times):
    lines = [f"{'':14}libpart{i % 9}.so`project::module::function_{i}+0x{i % 64:x}\n" for i in range(FUNCTIONS)]
    return as_text((f"\n{''.join(lines[f] for f in stack[::-1])}{i % 99 + 1:17}\n" for i, stack in enumerate(stacks())), times)


def callgrind_parts(rng):
    yield "events: Ir Dr Dw\n" + "".join(f"fl=({i}) file{i % 300}.c\nfn=({i}) function_{i}\n" for i in range(FUNCTIONS))
    bodies = ["".join(f"+{rng.randrange(9)} {rng.randrange(99999)} {rng.randrange(999)} {rng.randrange(99)}\n" for _ in range(12)) for _ in range(999)]
    while True:
        own, callee = rng.randrange(FUNCTIONS), rng.randrange(FUNCTIONS)
        yield f"\nfl=({own})\nfn=({own})\n10 1\n{rng.choice(bodies)}cfi=({callee})\ncfn=({callee})\ncalls=2 10\n* 500 20 3\n"


def callgrind(times):
    return as_text(callgrind_parts(random.Random(1)), times)


def memory_samples(times):
    capture, rng = built.Capture(built.Event("loads", built.CHAINED | built.ADDR | built.WEIGHT | built.DATA_SRC, type=4)), random.Random(1)
    capture.comm("app")
    capture.numa("0-7")
    for stack in itertools.islice(stacks(), times * SAMPLES // 5):
        capture.sample([0x400000 + 64 * f for f in stack[-4:]], tid=built.PID + rng.randrange(8), cpu=rng.randrange(8), weight=rng.randrange(300),
                       address=0x500000 + 8 * int(rng.paretovariate(0.5) % 10**6), source=rng.choice([0x800842, 0x144, 0x142]))
    return capture.file()
