"""What recording a compiler costs, beside `perf record -z --call-graph dwarf`."""
import pathlib
import re
import statistics
import tempfile

from measure import COMPILING, PERF, PROFCONV, print_row, print_titles, run

ROUNDS = 5


def main():
    with tempfile.TemporaryDirectory() as scratch:
        capture, clock = pathlib.Path(scratch, "out.data"), pathlib.Path(scratch, "seconds")
        common = ["-e", "cpu-clock", "-F", 4000, "-o", capture]
        recorders = {"none": [], "perf record -z --call-graph dwarf": [PERF, "record", "-N", "-z", "--call-graph=dwarf", *common],
                     "profconv record": [PROFCONV, "record", *common]}
        results = {name: [] for name in recorders}
        for _ in range(ROUNDS):
            for name, recorder in recorders.items():
                run(*recorder, "time", "-o", clock, "-f", "%e", *COMPILING)
                report = run(PROFCONV, capture, "-s", "comm", "-g", "none").stdout if recorder else "Lost Samples: 0"
                results[name].append((float(clock.read_text()), capture.stat().st_size / 1e6 if recorder else 0,
                                      int(re.search(r"Lost Samples: (\d+)", report)[1])))
    print_titles("Recorder", "Workload (median)", "Capture (median)", f"Lost in {ROUNDS} runs")
    for name, runs in results.items():
        seconds, sizes, lost = zip(*runs)
        print_row(name, f"{statistics.median(seconds):.2f} s", f"{statistics.median(sizes):.1f} MB", sum(lost))


main()
