"""How time and memory grow with processes, recursion and inputs."""
import pathlib
import tempfile

from measure import BENCH, COMPILING, PERF, PROFCONV, cost, print_row, print_titles, run, shown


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


main()
