"""Outputs appear whole or not at all, and limits are refused quickly."""
import itertools
import os
import resource
import signal
import subprocess

from capture import Capture, Event, capture_of
from harness import INSTRUMENTED, PROFCONV, Case, plain_build_only


def limit(kind, most):
    return lambda: resource.setrlimit(kind, (most, most))


class Outputs(Case):
    def setUp(self):
        super().setUp()
        self.save(capture_of({f"main;function_{i}": 1 for i in range(5000)}))
        self.before = self.write("out.txt", "before")

    def assert_untouched(self):
        self.assertEqual(self.before.read_text(), "before")
        self.assertEqual(sorted(os.listdir(self.folder)), [".debug", "out.txt", "perf.data"])

    def test_a_full_disk(self):
        self.assertIn("File too large", self.refusal("-o", "out.txt", preexec_fn=limit(resource.RLIMIT_FSIZE, 4096)))
        self.assert_untouched()
        self.assertIn("No space", self.refusal("-o", "/dev/full"))

    def test_a_bad_input(self):
        self.refusal("absent", "-o", "out.txt")
        self.assert_untouched()

    def test_a_closed_pipe_ends_quietly(self):
        for name in "stdio", "script":
            process = subprocess.Popen([*PROFCONV, "-q", "--format", name], cwd=self.folder, stdout=subprocess.PIPE,
                                       stderr=subprocess.PIPE)
            process.stdout.close()
            self.assertEqual((process.stderr.read(), process.wait()), (b"", 2))
            process.stderr.close()

    def test_an_input_is_never_replaced(self):
        os.link(self.folder / "perf.data", self.folder / "hard")
        os.symlink("perf.data", self.folder / "soft")
        for name in "perf.data", "./perf.data", "hard", "soft":
            self.assertIn("would replace", self.refusal("-o", name))
        self.assertEqual(len(self.folded()), 5000)

    def test_a_link_and_a_mode_are_kept(self):
        os.symlink("out.txt", self.folder / "link")
        self.before.chmod(0o640)
        self.profconv("-o", "link")
        self.assertEqual((self.before.read_text(), self.before.stat().st_mode & 0o777), (self.profconv().stdout, 0o640))


@plain_build_only
class AnyAllocationMayFail(Case):
    def check(self, name):
        """Every third allocation is in turn the first to fail, until the run needs no more."""
        library = self.folder / self.compile("failing_allocator.c", "-shared", "-fPIC", name="failing.so")
        self.save(capture_of({"main;_Z4leafi": 2}))
        whole, output = self.profconv("--format", name, "-j1").stdout, self.write("out.txt", "before")
        contents = []
        for allowed in range(0, 3000, 3):
            done = self.profconv("--format", name, "-j1", "-o", "out.txt", status=None,
                                 env=dict(LD_PRELOAD=str(library), ALLOWED_ALLOCATIONS=str(allowed)))
            contents.append(output.read_text())
            output.write_text("before")
            if not done.returncode:
                break
            # From 2.14 on, libxml2 aborts if its own first allocation fails.
            status = -signal.SIGABRT if done.stderr.startswith("libxml2: Failed to allocate globals") else 2
            self.assertEqual(done.returncode, status, allowed)
        self.assertEqual(done.returncode, 0)
        self.assertGreater(contents.count("before"), 20)
        self.assertEqual([content for content, _ in itertools.groupby(contents)], ["before", whole])

    def test_a_report(self):
        self.check("stdio")

    def test_an_archive(self):
        self.check("xml")

    def test_a_page(self):
        self.check("html")


class Limits(Case):
    CAP = {} if INSTRUMENTED else dict(preexec_fn=limit(resource.RLIMIT_AS, 2 << 30))

    def test_too_many_events(self):
        self.assertIn("4096", self.refusal(self.save(Capture(*[Event()] * 4097)), **self.CAP))

    def test_the_deepest_stack(self):
        self.write("deep", "f;" * 65535 + "g 1\n")
        for name in "stdio", "xml", "svg", "html", "pprof":
            self.profconv("deep", "--format", name, "-o", "/dev/null", **self.CAP)
        self.assertIn("65536", self.refusal(self.write("deeper", "f;" * 65536 + "g 1\n"), **self.CAP))

    @plain_build_only
    def test_a_decompression_bomb(self):
        def block(kind, size, content, is_last=False):
            return (is_last | kind << 1 | size << 3).to_bytes(3, "little") + content

        raw, repeated = 0, 1
        zeros = block(repeated, 128 << 10, b"\0") * (3 << 13)
        self.write("bomb.zst", b"\x28\xb5\x2f\xfd\x00\x58" + block(raw, 4, b"a 1\n") + zeros + block(raw, 0, b"", True))
        self.assertIn("unpacks to more", self.refusal("bomb.zst", **self.CAP))

    def test_nested_xml(self):
        self.assertIn("no such element", self.refusal(self.write("in", '<profile version="1" detail="lines">' + "<stacks>" * 10**6)))

    def test_a_name_that_demangles_to_gigabytes_stays_mangled(self):
        name = "_Z1fI1AIiiE" + "".join(f"S0_IS{i}_S{i}_E" for i in "123456789ABCDEFGHIJKLMNOPQRSTUVWXY") + "Evv"
        self.assertEqual(self.folded(self.save(capture_of({name: 1})), **self.CAP), {f"app;{name}": 1})
