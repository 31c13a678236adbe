"""What the command-line tests share: a scratch folder, the program, compilers and goldens."""
import functools
import os
import pathlib
import shlex
import shutil
import subprocess
import tempfile
import unittest

TESTS = pathlib.Path(__file__).resolve().parent.parent
ROOT = TESTS.parent
GOLDEN = TESTS / "golden"
PROGRAMS = TESTS / "programs"
# A command, so that it can be an emulator and a cross-built program.
PROFCONV = shlex.split(os.environ.get("PROFCONV", str(ROOT / "build/profconv")))


def needs(*programs):
    """Skip, visibly, unless these programs are installed."""
    missing = [name for name in programs if not shutil.which(name)]
    return unittest.skipIf(missing, f"needs {', '.join(missing)}")


@functools.cache
def perf_can_record():
    command = ["perf", "record", "-q", "-N", "-e", "page-faults:u", "-o", "-", "true"]
    return bool(shutil.which("perf")) and not subprocess.run(command, capture_output=True).returncode


def needs_perf(test):
    return unittest.skipUnless(perf_can_record(), "needs a perf that may record")(test)


def parse_folded(text):
    """Folded stacks as {stack: weight}."""
    return {stack: int(weight) for stack, weight in (line.rsplit(" ", 1) for line in text.splitlines())}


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

    def command(self, *words, status=0, stdin=b"", env=None, binary=False, **options):
        """Run a command and check its status (a number, or a collection of them)."""
        done = subprocess.run([str(word) for word in words], input=stdin, capture_output=True,
                              cwd=self.folder, timeout=300,
                              env={**os.environ, "HOME": str(self.folder), **(env or {})}, **options)
        done.stderr = done.stderr.decode(errors="replace")
        self.assertIn(done.returncode, [status] if isinstance(status, int) else status,
                      f"{shlex.join(done.args)}\n{done.stderr}")
        if not binary:
            done.stdout = done.stdout.decode()
        return done

    def profconv(self, *words, **options):
        return self.command(*PROFCONV, *words, **options)

    def folded(self, *words, **options):
        return parse_folded(self.profconv(*words, "--format", "folded", **options).stdout)

    def rows(self, *words, **options):
        """The rows of a stdio report, each a list of cells."""
        text = self.profconv(*words, "-g", "none", "-t", "\t", **options).stdout
        return [[cell.strip() for cell in line.split("\t")]
                for line in text.splitlines() if line and not line.startswith("#")]

    def assert_golden(self, name, text):
        """Compare with tests/golden/NAME; `make goldens` rewrites that file instead."""
        if os.environ.get("REFRESH_GOLDENS"):
            (GOLDEN / name).write_text(text, encoding="utf-8")
        self.assertEqual(text, (GOLDEN / name).read_text(encoding="utf-8"))
