"""`annotate` beside perf's, and how fast the terminal browser answers its keys. It browses the first capture, and annotates the others."""
import os
import pty
import re
import select
import statistics
import sys
import time

from measure import PERF, PROFCONV, cost, print_row, print_titles, run, shown

KEYS = {"Open": "\n", "Children": "c", "Callers or callees": "g", "Sort by sym": "ssym\n", "Zoom in": "z", "Zoom out": "\033",
        "Annotate": "a", "Instructions": "a", "Back": "q", "Flame graph": "f", "Down in it": "\033OB", "Rows": "f", "Search": "/e\n"}


def annotate(capture):
    rows = run(PROFCONV, capture, "-q", "--stdio", "--no-children", "-g", "none", "-s", "sym").stdout
    function = re.search(r"\[\.\] (?!0x)(\w+)$", rows, re.M)[1]
    commands = [PROFCONV, "annotate", capture, function, "--asm"], [*PERF.split(), "annotate", "-f", "--stdio", "-n", "-i", capture, "-s", function]
    ours, theirs = (run(*words).stdout for words in commands)
    counts = set(re.findall(r"% +(\d+) [ ┌│└]+(\w+):  ", ours)), set(re.findall(r"^ +([1-9]\d*) +: +(\w+):", theirs, re.M))
    ours, theirs = (cost(*words) for words in commands)
    print_row(os.path.basename(capture), function, shown(ours), shown(theirs), f"{theirs.seconds / ours.seconds:.0f}×",
              f"{len(counts[0] & counts[1])} of {len(counts[0] | counts[1])}")


def milliseconds_to_answer(terminal, keys):
    """From the last key to the last byte that is drawn."""
    for key in keys[:-1] if keys[0] != "\033" else "":
        milliseconds_to_answer(terminal, key)
    os.write(terminal, (keys if keys[0] == "\033" else keys[-1]).encode())
    began = last = time.perf_counter()
    while select.select([terminal], [], [], 0.5)[0]:
        os.read(terminal, 1 << 16)
        last = time.perf_counter()
    return 1000 * (last - began)


def browse(capture):
    pid, terminal = pty.fork()
    if not pid:
        os.execve(PROFCONV, [PROFCONV, "-q", "--tui", capture], {**os.environ, "TERM": "xterm", "LINES": "50", "COLUMNS": "160"})
    select.select([terminal], [], [])
    milliseconds_to_answer(terminal, "\033OB")
    times = [milliseconds_to_answer(terminal, keys) for keys in KEYS.values()]
    os.write(terminal, b"q")
    os.waitpid(pid, 0)
    os.close(terminal)
    return times


print_titles("Capture", "Function", "`annotate --asm`", "`perf annotate`", "Speed", "Instructions with equal counts")
for path in sys.argv[2:]:
    annotate(path)
print_titles("Key", "Milliseconds, the median of three")
for name, times in zip(KEYS, zip(*(browse(sys.argv[1]) for _ in range(3)))):
    print_row(name, f"{statistics.median(times):.0f}")
