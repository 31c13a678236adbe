"""How right `record --wall` is on a program with known times, and what it costs two servers."""
import os
import pathlib
import re
import shutil
import statistics
import subprocess
import sys
import tempfile
import time

from measure import BENCH, PROFCONV, PROGRAMS, print_row, print_titles, run

TRIES, ROUNDS, SECONDS = 5, 15, 3
ENDINGS = dict(compute="", nap="[wait: sleep]", contend="[wait: lock]", receive="[wait: read]", await_child="[wait: child]")
NOBODY = ["setpriv", "--reuid=65534", "--regid=65534", "--clear-groups"]


def record_known(user, attaches, *words):
    """What the program printed."""
    if not attaches:
        return run(*user, "./profconv", "record", "--wall", *words).stdout
    ready = pathlib.Path("ready")
    ready.unlink(missing_ok=True)
    program = subprocess.Popen([*user, *map(str, words), ready], stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)
    while not ready.exists():
        time.sleep(0.01)
    recorder = subprocess.Popen([*user, "./profconv", "record", "-q", "--wall", "-p", str(program.pid)])
    time.sleep(0.2)
    printed = program.communicate("\n")[0]
    recorder.wait()
    return printed


def errors(printed):
    """The worst error of a share in points, and that of the first thread's total in percent."""
    truth = {name: int(nanoseconds) for name, nanoseconds in re.findall(r"(\w+) (\d+)", printed)}
    lines = run(PROFCONV, "-e", "wall", "--format=folded", "--no-inline", "--comms=known").stdout.splitlines()
    stacks = {stack: int(weight) for stack, weight in (line.rsplit(" ", 1) for line in lines) if "getchar" not in stack and "_IO_" not in stack}
    total = sum(stacks.values())
    found = {name: sum(weight for stack, weight in stacks.items() if re.match(f"known;_start;.*;main;{name}(;|$)", stack)
                       and stack.endswith((ending, "[wait: cpu]"))) for name, ending in ENDINGS.items()}
    return (max(abs(found[name] / total - truth[name] / sum(truth.values())) * 100 for name in truth),
            abs(total / sum(truth.values()) - 1) * 100)


def accuracy():
    print_titles("Waits", "User", "Frame pointers", "Target", f"Worst share in {TRIES} runs", "Worst total")
    users = {"root": [], "plain": NOBODY} if os.geteuid() == 0 else {"plain": []}
    for unit, rounds in (10000, 30), (100, 2500):
        for name, user in users.items():
            for flag, attaches in ("omit", False), ("no-omit", False), ("omit", True):
                run("gcc", "-O2", "-g", "-pthread", f"-f{flag}-frame-pointer", PROGRAMS / "known_waits.c", "-o", "known")
                shares, totals = zip(*(errors(record_known(user, attaches, "./known", unit, rounds)) for _ in range(TRIES)))
                print_row(f"{unit} µs", name, "no" if flag == "omit" else "yes", "-p" if attaches else "command",
                          f"{max(shares):.1f} points", f"{max(totals):.1f}%")
                for capture in pathlib.Path().glob("perf.data*"):
                    capture.unlink()


def idle_server(recorder):
    return float(run(*recorder, "./idle_server", 1000, SECONDS).stdout)


def redis(recorder):
    server = subprocess.Popen([*recorder, "./redis-server", "--port", "0", "--unixsocket", "redis.sock", "--save", ""], stdout=subprocess.DEVNULL)
    while not os.path.exists("redis.sock"):
        time.sleep(0.01)
    try:
        printed = run("redis-benchmark", "-s", "redis.sock", "-c", 1, "-t", "get", "-n", 50000 * SECONDS, "--csv").stdout
    finally:
        run("redis-cli", "-s", "redis.sock", "shutdown")
        server.wait()
    return float(printed.splitlines()[-1].split(",")[1].strip('"'))


def overhead():
    print_titles("Server", "Requests a second with `record`", "With `--wall`", f"Loss (median of {ROUNDS} pairs)", "Middle half")
    run("gcc", "-O2", "-pthread", BENCH / "idle_server.c", "-o", "idle_server")
    os.symlink(shutil.which("redis-check-rdb"), "redis-server")  # as its package does, which would also start a service
    for name, server in ("1,000 idle threads", idle_server), ("redis, one client", redis):
        pairs = [[server([PROFCONV, "record", "-q", *option]) for option in ([], ["--wall"])[::order]][::order]
                 for order in ([1, -1] * ROUNDS)[:ROUNDS]]
        low, middle, high = statistics.quantiles([100 * (1 - wall / plain) for plain, wall in pairs])
        print_row(name, *(f"{statistics.median(rates):,.0f}" for rates in zip(*pairs)), f"{middle:.1f}%", f"{low:.1f} to {high:.1f}%")


def main():
    with tempfile.TemporaryDirectory() as scratch:
        os.chmod(scratch, 0o777)
        os.chdir(scratch)
        shutil.copy(PROFCONV, "profconv")
        for part in accuracy, overhead:
            if part.__name__ in sys.argv[1:] or not sys.argv[1:]:
                part()


main()
