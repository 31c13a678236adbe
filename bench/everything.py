"""Every command, reader and format through the command line: at a usual size, at ten times that, and beside its fastest peer.

Exits 1 if ten times the input takes more than twelve times the time or the memory. The arguments pick rows by a part of their name.
"""
import os
import pathlib
import shutil
import sys
import tempfile

import inputs
from measure import BENCH, PERF, PROFCONV, cost, print_row, print_titles, run, shown

SIZES = 1, 10
MOST_GROWTH = 12
NODE, SAMPLY = pathlib.Path(os.environ["NODE_MODULES"]), os.environ.get("SAMPLY")
# Programs that nothing was tuned to. Each round has other data.
WORKLOAD = """for round in $(seq $0); do
    sqlite3 :memory: "create table t as with recursive n(i) as (select $round union all select i + 1 from n limit 150000) select i, hex(i * i) h from n;
                      create index x on t(h); select count(*) from t a join t b on a.h = b.h" >/dev/null
    perl -e 'my %h; $h{$_ * $ARGV[0]} = "x$_" for 1..200000; print join ",", sort grep /1.*2/, keys %h' $round | xz -3 >/dev/null
    openssl speed -seconds 1 -bytes 1024 -evp sha512 >/dev/null 2>&1 & sleep 0.3; kill $!
done"""
REPORT, SCRIPT = [PERF, "report", "--stdio", "--no-inline", "-i", "{}"], [PERF, "script", "--no-inline", "-i", "{}"]
IMPORT = SAMPLY and [SAMPLY, "import", "-s", "-n", "--unstable-presymbolicate", "-o", "samply.json", "{}"]
SPEEDSCOPE = ["node", BENCH / "speedscope_import.js", NODE / "speedscope", "{}"]
FOLD = ["{}", "--format=folded"]


def through(command):
    return ["sh", "-c", '"$0" <"$1"', NODE / ".bin" / command, "{}"]


def perf_capture(times, path):
    run(PERF, "record", "-N", "-o", path, "-e", "cpu-clock", "-F", 4000, "-m", 2048, "--call-graph=dwarf", "sh", "-c", WORKLOAD, 2 * times)


def own_capture(times, path):
    run(PROFCONV, "record", "--wall", "-F", 4000, "-o", path, "sh", "-c", WORKLOAD, 2 * times)


def archive(times, path):
    run(PROFCONV, made(perf_capture, times), "--format=xml", "-o", path)


def hundred_archives(times, path):
    """Ten recordings, in turn."""
    path.mkdir()
    for number in range(100 * times):
        if not (first := pathlib.Path(f"run{number % 10}.xml.zst")).exists():
            run(PROFCONV, "record", "-o", "run.data", "sh", "-c", WORKLOAD, 1)
            run(PROFCONV, "run.data", "-o", first)
        shutil.copy(first, path / f"{number}.xml.zst")


def rounds(times, path):
    path.write_text(str(times))


def made(maker, times):
    path = pathlib.Path(f"{times}.{maker.__name__}")
    if not path.exists():
        if maker.__module__ == "inputs":
            path.write_bytes(maker(times))
        else:
            maker(times, path)
    return path


def from_capture(name, peer_name="", peer=None):
    return f"capture to {name}", perf_capture, ["{}", "--no-inline", "--format", name], peer_name, peer


# The name, what makes its input, profconv's arguments, and the peer. "{}" is the input, "{*}" its files, and "{n}" its text.
ROWS = [
    from_capture("stdio", "perf report", REPORT),
    ("capture to stdio, with inline frames", perf_capture, ["{}"], "", None),
    ("capture to a hierarchy", perf_capture, ["{}", "--no-inline", "--hierarchy"], "perf report", [*REPORT, "--hierarchy"]),
    *(from_capture(name, "perf report -g none", [*REPORT, "-g", "none"]) for name in ("summary", "csv", "json")),
    *(from_capture(name, "perf script", SCRIPT) for name in ("folded", "script")),
    from_capture("firefox", "samply import", IMPORT),
    *map(from_capture, ("svg", "html", "xml", "pprof", "speedscope", "trace", "callgrind", "perf")),
    ("annotate", perf_capture, ["annotate", "{}", "_int_malloc", "--asm"], "perf annotate", [PERF, "annotate", "--stdio", "-s", "_int_malloc", "-i", "{}"]),
    ("waits to stdio", own_capture, ["{}", "-e", "wall"], "", None),
    ("waits to html", own_capture, ["{}", "--format=html"], "", None),
    ("memory samples to c2c", inputs.memory_samples, ["{}", "--format=c2c"], "perf c2c", [PERF, "c2c", "report", "--stdio", "-i", "{}"]),
    ("archive to stdio", archive, ["{}", "--no-inline"], "", None),
    ("read folded", inputs.folded, FOLD, "", None),
    ("read pprof", inputs.pprof, ["{}", "-g", "none"], "go tool pprof", ["go", "tool", "pprof", "-top", "-symbolize=none", "{}"]),
    ("read JFR", inputs.jfr, FOLD, "jfr print", ["jfr", "print", "{}"]),
    ("read cpuprofile", inputs.cpuprofile, FOLD, "speedscope", SPEEDSCOPE),
    ("read speedscope", inputs.speedscope, FOLD, "speedscope", SPEEDSCOPE),
    ("read firefox", inputs.firefox, FOLD, "", None),
    ("read perf script", inputs.script, FOLD, "stackcollapse-perf", through("stackcollapse-perf")),
    ("read DTrace", inputs.dtrace, FOLD, "stackcollapse", through("stackcollapse")),
    ("read callgrind", inputs.callgrind, FOLD, "callgrind_annotate", ["callgrind_annotate", "--auto=no", "{}"]),
    ("diff of captures", perf_capture, ["diff", "{}", "{}"], "perf diff", [PERF, "diff", "{}", "{}"]),
    *((f"diff of archives to {name}", archive, ["diff", "{}", "{}", "--format", name], "", None) for name in ("markdown", "html")),
    ("merge 100 archives", hundred_archives, ["{*}", "--format=xml"], "", None),
    ("batch of 100 archives", hundred_archives, ["batch", "{*}", "--format=folded", "--out-dir=batch"], "", None),
    *((f"trend of 100 archives to {name}", hundred_archives, ["trend", "{}", "--format", name], "", None) for name in ("stdio", "html")),
    ("record, with its workload", rounds, ["record", "-o", "run.data", "sh", "-c", WORKLOAD, "{n}"], "perf record -z",
     [PERF, "record", "-N", "-z", "-o", "run.data", "-F", 999, "--call-graph=dwarf", "sh", "-c", WORKLOAD, "{n}"]),
]


def filled(words, path):
    meanings = {"{}": lambda: [path], "{*}": lambda: sorted(path.iterdir()), "{n}": lambda: [path.read_text()]}
    return [part for word in words for part in meanings.get(word, lambda: [word])()]


def main():
    print_titles("Job", "Usual size", "Ten times that", "Growth of time", "Of memory", "Peer", "Its cost at the usual size", "Times as fast")
    worst = 0
    for name, maker, words, peer_name, peer in ROWS:
        if sys.argv[1:] and not any(word in name for word in sys.argv[1:]):
            continue
        small, large = (cost(PROFCONV, *filled(words, made(maker, times))) for times in SIZES)
        growths = large.seconds / small.seconds, large.megabytes / small.megabytes
        theirs = peer and cost(*filled(peer, made(maker, SIZES[0])))
        print_row(name, shown(small), shown(large), *(f"{growth:.1f}" for growth in growths),
                  *([peer_name, shown(theirs), f"{theirs.seconds / small.seconds:.1f}"] if peer else [""] * 3))
        worst = max(worst, *growths)
    return worst > MOST_GROWTH


with tempfile.TemporaryDirectory() as scratch:
    os.chdir(scratch)
    sys.exit(main())
