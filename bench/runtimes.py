"""For each runtime: known shares, whole stacks, the gate, and what recording costs beside the runtime's own profiler."""
import collections
import json
import os
import pathlib
import re
import shlex
import statistics
import subprocess
import sys
import sysconfig
import tempfile
import time

from measure import PROFCONV, PROGRAMS, print_row, print_titles, run

TRIES, ROUNDS = 5, 15
KNOWN = {"Python": ([sys.executable, PROGRAMS / "known.py"], 250, "Parser.parse"), "node": (["node", PROGRAMS / "known.js"], 200, "parse"),
         "Java": (["java", "-XX:-Inline", "Known"], 200, "Known.parse"), "Go": (["./known"], 200, "main.parse")}


def verdict(command, slower):
    done = subprocess.run([PROFCONV, "compare", "--format=json", "--fail-above=3", "--max-time=25", command, f"SLOWER={slower} {command}"],
                          capture_output=True, text=True)
    result = json.loads(done.stdout)
    return ", ".join([result["verdict"], *(f"`{cause['function']}`" for cause in result["causes"][:result["verdict"] == "slower"])])


def accuracy():
    print_titles("Runtime", f"Worst share, one thread: median and worst of {TRIES} runs", "Two threads", "Whole stacks", "`parse` 30% slower", "Unchanged")
    for name, (words, rounds, _) in KNOWN.items():
        errors, whole = [], []
        for threads in [1] * TRIES + [2] * TRIES:
            truth = collections.Counter()
            for step, seconds in re.findall(r"^step (\S+) (\S+)", run(PROFCONV, "record", "--", *words, rounds * 2 // threads, threads).stderr, re.M):
                truth[step] += float(seconds)
            stacks = [line.rsplit(" ", 1) for line in run(PROFCONV, "--format=folded").stdout.splitlines()]
            found = {step: sum(int(weight) for stack, weight in stacks if re.search(rf"work;(.*;)?(\S+\.)?{step}(;|$)", stack)) for step in truth}
            errors.append(max(abs(100 * found[step] / sum(found.values()) - 100 * truth[step] / truth.total()) for step in truth))
            whole.append(100 - 100 * sum(int(weight) for stack, weight in stacks if ";[cut];" in stack) / sum(int(weight) for _, weight in stacks))
        command = shlex.join(map(str, [*words, rounds // 3, 1]))
        print_row(name, *(f"{statistics.median(part):.1f} and {max(part):.1f} points" for part in (errors[:TRIES], errors[TRIES:])), f"{min(whole):.1f}%", verdict(command, 1.3), verdict(command, 1))


def seconds(words):
    """The workload's own time, without what a recorder does after it."""
    began = time.monotonic()
    done = subprocess.run([str(word) for word in words], check=True, capture_output=True, text=True)
    return float(done.stderr.split("ended ")[1].split()[0]) if "ended " in done.stderr else time.monotonic() - began


def cost():
    timed = ["time", "-f", "ended %e"]
    library = pathlib.Path(sysconfig.get_path("stdlib"))
    pathlib.Path("tokens.py").write_text("import glob, sys, tokenize\nfor path in sorted(glob.glob(sys.argv[1] + '/*.py'))[:110]:\n"
                                         "    sum(1 for _ in tokenize.tokenize(open(path, 'rb').readline))\n")
    parsing = ["tokens.py", library]
    compiler = [os.environ["TSC"], "--checkJs", "--noEmit", "--target", "es2023", "--module", "es2022", *(PROGRAMS.parent.parent / "src/formats/reports/web/page").glob("*.js")]
    javac = ["-m", "jdk.compiler/com.sun.tools.javac.Main", "-d", ".", PROGRAMS / "Known.java"]
    workloads = {"Python, `tokenize` on its library": ([sys.executable, *parsing], "`cProfile`", [sys.executable, "-m", "cProfile", "-o", "out", *parsing]),
                 "node, `tsc`": (["node", *compiler], "`--cpu-prof`", ["node", "--cpu-prof", *compiler]),
                 "Java, `javac`": (["java", *javac], "JFR", ["java", "-XX:StartFlightRecording=filename=out.jfr,settings=profile", *javac]),
                 "Go, `gofmt` on its library": (["gofmt", "-l", go_sources := run("go", "env", "GOROOT").stdout.strip() + "/src/net/"], "pprof",
                                                ["gofmt", "-cpuprofile=out", "-l", go_sources])}
    print_titles("Workload", "Alone", "Sampling alone", "`profconv record`", "Its own profiler")
    for name, (words, peer, profiled) in workloads.items():
        commands = [[*timed, *words], [PROFCONV, "record", "--no-runtimes", "--", *timed, *words], [PROFCONV, "record", "--", *timed, *words], [*timed, *profiled]]
        alone, *others = zip(*([seconds(command) for command in commands] for _ in range(ROUNDS)))
        added = [f"{100 * (statistics.median(a / b for a, b in zip(times, alone)) - 1):+.0f}%" for times in others]
        print_row(name, f"{statistics.median(alone):.2f} s", added[0], added[1], f"{added[2]} ({peer})")


def main():
    with tempfile.TemporaryDirectory() as scratch:
        os.chdir(scratch)
        run("javac", "-d", ".", PROGRAMS / "Known.java")
        run("go", "build", "-o", "known", PROGRAMS / "known.go")
        for part in accuracy, cost:
            if part.__name__ in sys.argv[1:] or not sys.argv[1:]:
                part()


main()
