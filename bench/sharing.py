"""The verdicts of estimated cache-line reports on two-thread programs whose truth is known."""
import collections
import itertools
import pathlib
import re
import tempfile

from measure import PROFCONV, PROGRAMS, print_row, print_titles, run

TRUTH = {"NEIGHBOURS": ["false"], "SAME": ["true"], "PADDED": [], "READ_ONLY": [], "IN_TURN": []}
VARIANTS = [[["-xc"], ["-xc++"]], [[], ["-DATOMIC"]], [[], ["-DHEAP"]], [["-O2"], ["-O0"], ["-O2", "-DWORK=10"]]]


def main():
    print_titles("Program", "Right", "Missed", "Wrong", "Not right when built with")
    with tempfile.TemporaryDirectory() as scratch:
        program, capture = pathlib.Path(scratch, "sharing"), pathlib.Path(scratch, "out.data")
        for kind, truth in TRUTH.items():
            outcomes = collections.defaultdict(list)
            for flags in (sum(choice, []) for choice in itertools.product(*VARIANTS)):
                run("g++", "-g", "-pthread", f"-D{kind}", *flags, PROGRAMS / "sharing.c", "-o", program)
                run(PROFCONV, "record", "--c2c", "-o", capture, program)
                verdicts = re.findall(r"^ +(\w+) sharing: ", run(PROFCONV, capture, "--format=c2c").stdout, re.M)
                outcomes["right" if verdicts == truth else "wrong" if verdicts else "missed"].append(" ".join(flags))
            print_row(kind, *(len(outcomes[name]) for name in ("right", "missed", "wrong")), "; ".join(outcomes["missed"] + outcomes["wrong"]))


main()
