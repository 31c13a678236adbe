"""How time and memory grow with processes, recursion, inputs, mappings and events."""
import pathlib
import sys
import tempfile

from measure import BENCH, COMPILING, PERF, PROFCONV, cost, print_row, print_titles, run, shown

sys.path.insert(0, str(BENCH.parent / "tests/lib"))


def descending_mappings(built, count):
    capture = built.capture_of({"main": 1})
    for i in range(count):
        capture.mmap("/lib/plugin.so", (1 << 46) - 8192 * i, 4096)
        capture.sample(["main", (1 << 46) - 8192 * i])
    return capture


def missing_binaries(built, count):
    capture = built.capture_of({"main": 1})
    for i in range(count):
        capture.mmap(f"/absent/{i}.so", (1 << 40) + 8192 * i, 4096)
        capture.sample(["main", (1 << 40) + 8192 * i])
    return capture


def many_events(built, count):
    names = [f"f{i}" for i in range(50 * count)]
    capture = built.Capture(*(built.Event(f"e{i}", config=i) for i in range(count)))
    capture.load("/bin/app", names)
    for i, name in enumerate(names):
        capture.sample([names[0], name], event=i % count)
    return capture


def growth(scratch):
    import capture as built
    print_titles("Input", "Options", "Size", "profconv", "Ten times that size", "Growth")
    jobs = [(descending_mappings, 20000, [""]), (missing_binaries, 10000, [""]),
            (many_events, 400, ["--hierarchy", "--format=xml", "--format=pprof"])]
    for make, size, views in jobs:
        paths = [scratch / f"{count}.data" for count in (size, 10 * size)]
        for path in paths:
            capture = make(built, int(path.stem))
            path.write_bytes(capture.file())
            (scratch / path.stem).mkdir()
            (scratch / path.stem / "app").write_bytes(*capture.binaries.values())
        for view in views:
            small, large = (cost(PROFCONV, path, "-q", "--symfs", scratch / path.stem, *view.split()) for path in paths)
            print_row(make.__name__.replace("_", " "), view, size, shown(small), shown(large), f"{large.seconds / small.seconds:.1f}x")


def main():
    with tempfile.TemporaryDirectory() as name:
        scratch = pathlib.Path(name)
        capture = scratch / "out.data"
        print_titles("Job", "profconv", "perf report")
        run("gcc", "-O2", BENCH / "recursion.c", "-o", scratch / "recursion")
        jobs = [(f"{count} short processes", ["sh", "-c", f"for i in $(seq {count}); do ls / >/dev/null; done"]) for count in (200, 2000)]
        jobs += [(f"recursion up to {depth} deep", [scratch / "recursion", depth]) for depth in (100, 1000, 3000)]
        for title, workload in jobs:
            run(PROFCONV, "record", "-F", 4000, "--call-graph=unwind,65528", "-o", capture, *workload)
            peer = shown(cost(PERF, "report", "--stdio", "--no-inline", "-i", capture)) if "processes" in title else "stops at 127 frames"
            print_row(title, shown(cost(PROFCONV, capture, "-q")), peer)
        run(PROFCONV, "record", "-F", 99, "-o", capture, *COMPILING)
        run(PROFCONV, capture, "-o", scratch / "one.xml.zst")
        for count in 10, 100, 1000:
            print_row(f"merging {count} archives", shown(cost(PROFCONV, *[scratch / "one.xml.zst"] * count, "--format=xml")), "")
        growth(scratch)


main()
