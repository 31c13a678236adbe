"""What the command-line tests share: a scratch folder, the program, compilers and goldens."""
import collections
import ctypes
import functools
import os
import pathlib
import platform
import re
import shlex
import shutil
import struct
import subprocess
import tempfile
import unittest

TESTS = pathlib.Path(__file__).resolve().parent.parent
ROOT = TESTS.parent
GOLDEN = TESTS / "golden"
PROGRAMS = TESTS / "programs"
# A command, so that it can be an emulator and a cross-built program.
PROFCONV = shlex.split(os.environ.get("PROFCONV", str(ROOT / "build/profconv")))
# A sanitizer or an emulator, which brings its own allocator and address space.
INSTRUMENTED = bool(os.environ.get("INSTRUMENTED"))
# perf takes a second to stop the thread that follows BPF programs.
PERF_RECORD = "perf", "record", "-q", "--no-bpf-event"


def needs(*programs):
    """Skip, visibly, unless these programs are installed."""
    missing = [name for name in programs if not shutil.which(name)]
    return unittest.skipIf(missing, f"needs {', '.join(missing)}")


needs_i386 = unittest.skipUnless(os.path.exists("/usr/lib32/crt1.o"), "needs libc6-dev-i386")


@functools.cache
def succeeds(*words):
    return bool(shutil.which(words[0])) and not subprocess.run(words, capture_output=True).returncode


def needs_perf(test):
    can_record = succeeds(*PERF_RECORD, "-N", "-e", "page-faults:u", "-o", "-", "true")
    return unittest.skipUnless(can_record, "needs a perf that may record")(test)


def may_record(all_cpus=False):
    """The kernel is asked, so that a broken recorder fails its tests and does not skip them."""
    software, page_faults, user_only = 1, 2, 3 << 5
    attr = ctypes.create_string_buffer(struct.pack("IIQ24xQ", software, 64, page_faults, user_only), 64)
    number = dict(x86_64=298, aarch64=241).get(platform.machine())
    is_emulated = len(PROFCONV) > 1
    if is_emulated or not number:
        return False
    pid, cpu = (-1, min(os.sched_getaffinity(0))) if all_cpus else (0, -1)
    descriptor = ctypes.CDLL(None).syscall(ctypes.c_long(number), attr, *map(ctypes.c_long, (pid, cpu, -1, 0)))
    if descriptor >= 0:
        os.close(descriptor)
    return descriptor >= 0


def plain_build_only(test):
    """A sanitizer adds nothing to this test, or cannot run it."""
    return None if INSTRUMENTED else test


def needs_recording(test):
    test.records = True  # so run.py runs nothing beside it
    return unittest.skipUnless(may_record(), "perf_event_open is forbidden here")(test)


def under(stacks, top):
    """The stacks that pass through a function, from that function on."""
    found = collections.Counter()
    for stack, weight in stacks.items():
        frames = stack.split(";")[1:]
        if top in frames:
            found[";".join(frames[frames.index(top):])] += weight
    return dict(found)


def parse_folded(text):
    """Folded stacks as {stack: weight}."""
    return {stack: int(weight) for stack, weight in (line.rsplit(" ", 1) for line in text.splitlines())}


def without_timeline(output):
    """A page has its times on one line."""
    return re.sub(rb'(?m)^<script id="times".*\n', b"", output)


class Case(unittest.TestCase):
    """Each test runs its commands in a folder of its own, which is also HOME."""

    maxDiff = None

    def setUp(self):
        scratch = tempfile.TemporaryDirectory(prefix="profconv-test-")
        self.addCleanup(scratch.cleanup)
        self.folder = pathlib.Path(scratch.name)

    def write(self, name, content):
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    def save(self, capture, name="perf.data", content=None):
        """Write a built capture, and its binaries where perf would have cached them."""
        for build_id, binary in capture.binaries.items():
            self.write(f".debug/.build-id/{build_id.hex()[:2]}/{build_id.hex()[2:]}/elf", binary)
        self.write(name, capture.file() if content is None else content)
        return name

    def source(self, name):
        return PROGRAMS / name

    def compile(self, source, *flags, name="program", compiler=None):
        compiler = compiler or ("g++" if source.endswith(".cpp") else "gcc")
        self.command(compiler, "-g", "-pthread", "-Wl,-z,now", PROGRAMS / source, *flags, "-o", name)
        return f"./{name}"

    def perf_record(self, *words, event="page-faults/period=1/u", stacks="dwarf"):
        self.command(*PERF_RECORD, "-o", "perf.data", "-N", "-m", "2048", "-e", event, "--user-callchains",
                     *(["--call-graph", stacks] if stacks else []), *words)

    def command(self, *words, status=0, stdin=b"", env=None, binary=False, own_home=True, **options):
        """Run a command and check its status; None leaves that to the caller."""
        home = dict(HOME=str(self.folder), XDG_CACHE_HOME=str(self.folder)) if own_home else {}
        done = subprocess.run([str(word) for word in words], input=stdin, capture_output=True,
                              cwd=self.folder, timeout=300,
                              env={**os.environ, **home, **(env or {})}, **options)
        done.stderr = done.stderr.decode(errors="replace")
        if status is not None:
            self.assertEqual(done.returncode, status,
                          f"{shlex.join(done.args)}\n{done.stderr}")
        if not binary:
            done.stdout = done.stdout.decode()
        return done

    def profconv(self, *words, **options):
        return self.command(*PROFCONV, *words, **options)

    def refusal(self, *words, **options):
        """Standard error of a run that must exit 2 and write nothing."""
        done = self.profconv(*words, status=2, **options)
        self.assertEqual(done.stdout, "")
        return done.stderr

    def folded(self, *words, **options):
        return parse_folded(self.profconv(*words, "--format", "folded", **options).stdout)

    def rows(self, *words, **options):
        """The rows of a stdio report, each a list of cells."""
        text = self.profconv(*words, "-g", "none", "-t", "\t", **options).stdout
        return [[cell.strip() for cell in line.split("\t")]
                for line in text.splitlines() if line and not line.startswith("#")]

    def assert_stacks(self, stacks, wanted):
        """`wanted` is {pattern: weight}; a pattern matches whole stacks, less their command."""
        unmatched, wrong = dict(stacks), []
        for pattern, weight in wanted.items():
            found = sum(unmatched.pop(stack) for stack in list(unmatched) if re.fullmatch(f"[^;]+;{pattern}", stack))
            wrong += [f"{pattern}: {found}, not {weight}"] * (found != weight)
        if wrong:
            self.fail("\n".join(wrong + [f"unmatched: {stack} {weight}" for stack, weight in unmatched.items()]))

    def assert_same_script(self, ours, perfs):
        """perf names a return address after a function's last call by what follows it, or not at all."""
        self.assertEqual(ours.count("\n"), perfs.count("\n"))
        for line, theirs in zip(ours.splitlines(), perfs.splitlines()):
            is_past_the_end = line.startswith("\t") and re.search(r" \[unknown\] |\+0x0 ", theirs) and "+0x0 " not in line
            self.assertEqual(*(text.split()[0] if is_past_the_end else text for text in (line, theirs)))

    def assert_golden(self, name, text):
        """Compare with tests/golden/NAME; `make goldens` rewrites that file instead."""
        if os.environ.get("REFRESH_GOLDENS"):
            (GOLDEN / name).write_text(text, encoding="utf-8")
        self.assertEqual(text, (GOLDEN / name).read_text(encoding="utf-8"))
