"""How many stacks of Debian's own programs are whole, and whether their frames are true."""
import argparse
import collections
import contextlib
import dataclasses
import functools
import json
import os
import pathlib
import random
import re
import shlex
import shutil
import struct
import subprocess
import sys
import tempfile

from measure import BENCH, PERF, PROFCONV, print_row, print_titles, run
from returns import COPY_SIZE, map_at, stops_of

sys.path.insert(0, str(BENCH.parent / "tests/lib"))
import capture  # noqa: E402

LIBRARIES = "/usr/lib/x86_64-linux-gnu"
SAMPLED_REGISTERS, REGISTER_MASK = "ax bx cx dx si di bp sp ip r8 r9 r10 r11 r12 r13 r14 r15".split(), 0xff01ff
ENTRY_CODE_SIZE, CLONE_END_SIZE = 64, 16
EXIT_SYSTEM_CALL = re.compile(rb"(\xb8\x3c\0\0\0|\xb0\x3c)\x0f\x05")


@dataclasses.dataclass
class Program:
    command: str
    input: str = os.devnull
    client: str = ":"

    @contextlib.contextmanager
    def ready(self):
        """Gives the options to start it with."""
        with open(self.input) as source, subprocess.Popen(["timeout", "60", "sh", "-c", self.client], stdout=subprocess.DEVNULL):
            yield dict(stdin=source, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)

    def run_under(self, *tool):
        with self.ready() as options:
            subprocess.run([*tool, *shlex.split(self.command)], check=True, **options)


PROGRAMS = {
    "sqlite3": Program("""/usr/bin/sqlite3 :memory: 'create table t as select value a, hex(randomblob(12)) b from generate_series(1, 1500000);
        create index i on t(b); select substr(b, 1, 3), sum(a) from t group by 1'"""),
    "redis": Program("./redis-server --port 0 --unixsocket socket --save ''", client="""until [ -S socket ]; do sleep 0.02; done
        redis-benchmark -s socket -q -n 400000 -P 32 -r 100000 -t set,get,lpush,sadd,zadd,hset; redis-cli -s socket shutdown"""),
    "openssl": Program("/usr/bin/openssl speed -seconds 1 -bytes 4096 sha512 rsa2048"),
    "ffmpeg, MPEG-4": Program("/usr/bin/ffmpeg -nostdin -f lavfi -i testsrc2=size=1280x720:duration=20 -s 960x540 -c:v mpeg4 -f null -"),
    "ffmpeg, x264": Program("/usr/bin/ffmpeg -nostdin -f lavfi -i testsrc2=size=1280x720:duration=4 -c:v libx264 -f null -"),
    "git": Program("/usr/bin/git --no-pager -C repository log -p --stat --word-diff"),
    "xz": Program("/usr/bin/xz -T2 --block-size=1M -c text"),
    "perl": Program(r"""/usr/bin/perl -ne 'for $i (1..12) { $n{lc $_}++ for /\w+/g } END { print sort { $n{$a} <=> $n{$b} } keys %n }' text"""),
    "mksh (musl, static)": Program("""/usr/lib/x86_64-linux-musl/bin/mksh -c 'i=0; while ((i++ < 400000)); do
        a[i % 99]=x$((i * i)); b=${a[i % 99]//1/22}; [[ $b = *3?4* ]] && print -r -- "${b%%4*}"; done; :'"""),
    "ripgrep (Rust)": Program(r"/usr/bin/rg -j2 -o '\b(\w+) (\w+)\b' -r '$2 $1' text text"),
    "LAPACK's tests (Fortran)": Program(f"{LIBRARIES}/lapack/xlintstd", input=f"{LIBRARIES}/lapack/dtest.in"),
    "PARI/GP (GMP)": Program("/usr/bin/gp -q -f -s 200M", input="numbers.gp"),
}


def make_inputs():
    rng = random.Random(1)
    words = ["".join(rng.choices("etaoinshrdlu", k=rng.randint(2, 9))) for _ in range(20000)]
    lines = [" ".join(rng.choices(words, k=10)) + "\n" for _ in range(90000)]
    pathlib.Path("text").write_text("".join(lines))
    pathlib.Path("numbers.gp").write_text("default(nbthreads, 1); nextprime(10^900); factor(2^199 + 3); localprec(10^6); Pi; 10^6!;\n")
    os.symlink("/usr/bin/redis-check-rdb", "redis-server")  # as its package does, which would also start a service
    versions = ("".join(rng.choice(lines) if rng.random() < 0.1 else line for line in lines[:3000]) for _ in range(400))
    run("git", "init", "-b", "main", "repository")
    run("git", "-C", "repository", "fast-import", input="".join(
        f"commit refs/heads/main\ncommitter A <a@example.org> 0 +0000\ndata 0\nM 644 inline text\ndata {len(text)}\n{text}" for text in versions))


@functools.cache
def layout_of(path):
    """An ELF file's entry, and the offset, address and size of each segment."""
    with open(path, "rb") as file:
        header = file.read(4096)
    entry, table, count = struct.unpack_from("24xQQ16xH", header)
    return entry, [struct.unpack_from("8xQQ8xQ", header, at) for at in range(table, table + 56 * count, 56) if header[at:at + 4] == b"\1\0\0\0"]


@functools.cache
def is_start(path, offset):
    """Whether the code is at a file's entry point, or is the end of a C library's clone."""
    if not os.path.isfile(path):
        return False
    entry, segments = layout_of(path)
    with open(path, "rb") as file:
        return (any(0 <= offset - start < size and 0 <= offset - start + address - entry < ENTRY_CODE_SIZE for start, address, size in segments)
                or 0 <= offset < 1 << 40 and bool(EXIT_SYSTEM_CALL.search(os.pread(file.fileno(), CLONE_END_SIZE, offset))))


def stacks_in(script):
    """Each is a list of paths with offsets, innermost first."""
    return [[(path, int(offset, 16)) for offset, path in re.findall(r"^\t *(\w+) .*\((.*)\)$", sample, re.MULTILINE)]
            for sample in script.split("\n\n") if sample.strip()]


def profconv_stacks(data):
    return stacks_in(run(PROFCONV, data, "--format", "script", "--no-inline").stdout)


def recorded_stacks(program, *options):
    program.run_under(PROFCONV, "record", *options, "--")
    return profconv_stacks("perf.data")


def perf_stacks(program, mode):
    program.run_under(PERF, "record", "-N", "-F", "999", "-m", "4096", "--call-graph", mode)
    return stacks_in(run(PERF, "script", "--no-inline", "-F", "tid,ip,dso").stdout)


def samply_roots(samply):
    """Of perf's last capture. Its addresses count from a file's first segment."""
    run(samply, "import", "--save-only", "-o", "samply.json", "perf.data")
    profile = json.loads(pathlib.Path("samply.json").read_text())
    for thread in profile["threads"]:
        stacks, frames = thread["stackTable"], thread["frameTable"]
        for stack in thread["samples"]["stack"]:
            while stack is not None and stacks["prefix"][stack] is not None:
                stack = stacks["prefix"][stack]
            resource = -1 if stack is None else thread["funcTable"]["resource"][frames["func"][stacks["frame"][stack]]]
            path = "" if resource < 0 else profile["libs"][thread["resourceTable"]["lib"][resource]]["path"]
            segments = layout_of(path)[1] if os.path.isfile(path) else []
            root = segments and segments[0][1] + frames["address"][stacks["frame"][stack]]
            yield [(path, root - address + start) for start, address, size in segments if 0 <= root - address < size]


def whole_share(stacks):
    wholes = [bool(stack) and is_start(*stack[-1]) for stack in stacks]
    return f"{1000 * sum(wholes) // len(wholes) / 10}% of {len(wholes)}"


def measure_shares(program, samply):
    return [whole_share(recorded_stacks(program)),
            whole_share(perf_stacks(program, "dwarf")),
            whole_share(perf_stacks(program, f"dwarf,{COPY_SIZE}")), whole_share(samply_roots(samply)) if samply else ""]


def unwound(stops):
    built = capture.Capture(capture.Event(fields=capture.FLAT | capture.REGS_USER | capture.STACK_USER, register_mask=REGISTER_MASK))
    built.features.update({3: built.text(os.uname().nodename), 4: built.text(os.uname().release)})  # so its files are those here
    for code in dict.fromkeys(code for stop in stops for code in stop.maps):
        built.mmap(code.path, code.start, code.end - code.start, offset=code.offset)
    for stop in stops:
        size = built.words(len(stop.stack))
        built.add(9, built.fields(capture.SAMPLE_LAYOUT, ip=stop.registers.ip, period=1, copy=size + stop.stack + size,
                                  registers=built.words(2, *(getattr(stop.registers, name) for name in SAMPLED_REGISTERS))))
    pathlib.Path("stops.data").write_bytes(built.file())
    return profconv_stacks("stops.data")


def gdb(program, *commands):
    pathlib.Path("commands").write_text("\n".join(["set logging overwrite", "set logging enabled", *commands]))
    program.run_under("gdb", "-batch", "-nx", "-iex", "set debuginfod enabled off", "-x", "commands", "--args")
    return pathlib.Path("gdb.txt").read_text()


def lasting_calls(program, suspects):
    """
    Those that are in gdb's backtrace as a thread ends. Where gdb is lost, those that a whole run
    never returns to, since a word left over on a stack is from a call that did return.
    """
    log = gdb(program, "set backtrace past-main", "set backtrace past-entry", "set print frame-info location-and-address",
              "catch syscall exit", "commands", "backtrace", "continue", "end", "catch syscall exit_group", "run", "thread apply all backtrace")
    rest = suspects - {int(address, 16) for address in re.findall(r"^#\d+ +0x(\w+)", log, re.MULTILINE)}
    is_true = not rest or "exited normally" in gdb(program, "starti", *(f"break *{address}" for address in rest), "continue")
    return suspects if is_true else suspects - rest


def placed(stop, addresses):
    return [(code.path, address - code.start + code.offset) for address in addresses if (code := map_at(stop.maps, address))]


def check_frames(program, interval):
    with program.ready() as options:
        stops = stops_of(shlex.split(program.command), interval, **options)
    returned, wrong, outermost = 0, 0, collections.Counter()
    for stop, stack in zip(stops, unwound(stops), strict=True):
        callers, returns = stack[1:], placed(stop, stop.returns())
        agreeing = len(os.path.commonprefix([callers, returns]))
        returned += agreeing
        if agreeing < len(returns) and (agreeing < len(callers) or is_start(*stack[-1])):
            wrong += max(1, len(callers) - agreeing)
            print(f"after {stack[agreeing]} comes {returns[agreeing]}, not {callers[agreeing:][:1]}", file=sys.stderr)
        else:
            addresses = {placed(stop, [trap.address])[0]: trap.address for trap in stop.traps}
            outermost.update(addresses.get(frame, 0) for frame in callers[agreeing:])
    lasting = sum(outermost[address] for address in lasting_calls(program, set(outermost) - {0}))
    return len(stops), returned, lasting, wrong + outermost.total() - lasting


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("words", nargs="*", help="only the programs whose names hold one")
    parser.add_argument("--samply", type=lambda name: os.path.abspath(shutil.which(name) or name), help="a second peer")
    parser.add_argument("--interval", type=float, default=0.005, help="seconds between stops")
    args = parser.parse_args()
    chosen = {name: program for name, program in PROGRAMS.items() if any(word in name for word in args.words or [""])}
    with tempfile.TemporaryDirectory() as scratch, contextlib.chdir(scratch):
        make_inputs()
        print(run(PERF, "--version").stdout.strip())
        print_titles("Program", "profconv", "perf", "perf, 32 KB", "samply import, 32 KB",
                     "Stops", "Frames seen to return", "Frames that never return", "Wrong")
        for name, program in chosen.items():
            print_row(name, *measure_shares(program, args.samply), *check_frames(program, args.interval))


if __name__ == "__main__":
    main()
