"""Time profconv beside perf on the same captures."""
import argparse
import os
import pathlib
import tempfile

from measure import COMPILING, PERF, PROFCONV, cost, costs_in_turn, print_row, print_titles, run, shown


def compare(capture, job, ours, peer, theirs):
    print_row(capture.stem, job, shown(ours), peer, shown(theirs), f"{theirs.seconds / ours.seconds:.1f}x",
              f"1/{theirs.megabytes / ours.megabytes:.1f}")


def race(capture, inline, args, scratch):
    """The default report, beside an earlier profconv and samply."""
    option = "--inline" if inline else "--no-inline"
    peers = {"baseline": [args.baseline, capture, option]} if args.baseline else {}
    if args.samply and not inline:
        peers["samply import"] = [args.samply, "import", "-s", "-n", "--unstable-presymbolicate", "-o", scratch / "out.json", capture]
    ours, *theirs = costs_in_turn([[PROFCONV, capture, option], *peers.values()])
    for peer, their in zip(peers, theirs):
        compare(capture, f"stdio {option}", ours, peer, their)
    cores = len(os.sched_getaffinity(0))
    if cores > 1:  # Amdahl's law, solved for the serial part
        alone = (cores * ours.seconds - ours.cpu) / (cores - 1)
        print_row(capture.stem, "work on one thread", f"{alone / ours.cpu:.0%} of {ours.cpu:.3f} s", "", "", "", "")


def bench(capture, inline, scratch):
    option = "--inline" if inline else "--no-inline"
    report = cost(PERF, "report", "--stdio", option, "-i", capture)
    ours = cost(PROFCONV, capture, option)
    compare(capture, f"stdio {option}", ours, "perf report", report)
    other = "--no-inline" if inline else "--inline"
    print_row(capture.stem, f"stdio {other}", shown(cost(PROFCONV, capture, other)), "", "", "", "")
    if inline:
        return
    script = cost(PERF, "script", option, "-i", capture)
    for name in "folded", "script":
        compare(capture, name, cost(PROFCONV, capture, option, "--format", name), "perf script", script)
    archive = scratch / "out.xml.zst"
    written = cost(PROFCONV, capture, option, "-o", archive)
    compare(capture, f"to .xml.zst, 1/{capture.stat().st_size / archive.stat().st_size:.0f} the size", written, "perf report", report)
    compare(capture, "stdio from .xml.zst", cost(PROFCONV, archive, option), "perf report", report)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("captures", nargs="*", type=pathlib.Path, help="compared without inline frames")
    parser.add_argument("--inline", action="append", default=[], type=pathlib.Path, help="compared with them")
    parser.add_argument("--samply", help="a second peer")
    parser.add_argument("--baseline", help="an earlier profconv")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        scratch = pathlib.Path(name)
        if not args.captures and not args.inline:
            args.captures = [scratch / "compiling.data"]
            run(PERF, "record", "-N", "-o", args.captures[0], "-e", "cpu-clock:u", "--user-callchains", "--call-graph=dwarf", *COMPILING)
        print(run(PERF, "--version").stdout.strip())
        print_titles("Capture", "Job", "profconv", "Peer", "Its cost", "Speed", "Memory")
        for capture in args.captures + args.inline:
            race(capture, capture in args.inline, args, scratch)
            bench(capture, capture in args.inline, scratch)


main()
