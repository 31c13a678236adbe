"""Binaries and processes that do not stay put keep their names and stacks."""
import os
import re
import shutil
import subprocess

from harness import PROFCONV, needs, needs_recording
from recording import EVERY_FAULT, PLAIN_USER, Recording
from truth import SOME, TREE, TREE_WITHOUT_INLINES, whole


@needs_recording
class Nameless(Recording):
    """The recorder is a plain user's, to whom /proc/PID/map_files is closed."""

    def setUp(self):
        super().setUp()
        self.folder.chmod(0o777)
        self.compile("launcher.c", "-O1", name="launcher")
        self.recorder = shutil.copy(PROFCONV[-1], self.folder)

    def check(self, words, truth, *flags, compiler="gcc"):
        with self.subTest(words=words, flags=flags):
            self.compile("tree.c", self.source("linger.c"), "-O2", *flags, compiler=compiler)
            self.assert_stacks(self.record_lingering("--call-graph=unwind,1024", "./launcher", *words.split(), "program",
                                                     program=[self.recorder], **PLAIN_USER), whole(truth))

    def test_a_program_that_is_deleted_or_in_a_memfd(self):
        self.check("file exec", TREE)
        self.check("memfd exec", TREE, "-static", "-Wl,--build-id=none")

    def test_a_library_in_a_memfd(self):
        self.check("memfd dlopen", TREE, "-shared", "-fPIC")

    @needs("clang", "ld.gold", "ld.lld", "ld.mold")
    def test_a_library_that_is_only_in_memory(self):
        for compiler, linker in ("gcc", "bfd"), ("gcc", "gold"), ("clang", "lld"), ("gcc", "mold"):
            self.check("file dlopen", TREE_WITHOUT_INLINES, "-shared", "-fPIC", f"-fuse-ld={linker}", compiler=compiler)


@needs_recording
class HugePages(Recording):
    @needs("ld.gold")
    def test_a_program_that_moves_its_code(self):
        for flags in ["-O2"], ["-O1", "-no-pie", "-fuse-ld=gold"]:
            self.assert_stacks(self.record_faults(self.compile("tree.c", self.source("moved_text.c"), *flags)), whole(TREE))


@needs_recording
class MainThreadEnds(Recording):
    def setUp(self):
        super().setUp()
        self.workload = self.start(self.compile("handover.c", "-O2"))
        self.workload.stderr.readline()

    def attach(self):
        return self.start(*PROFCONV, "record", *EVERY_FAULT, "-p", self.workload.pid)

    def test_before_the_recorder_attaches(self):
        self.release(self.workload)
        self.workload.stderr.readline()
        recorder = self.attach()
        self.wait_for_stack("program;")
        recorder.terminate()
        recorder.wait()
        self.assertRegex(max(stacks := self.folded(), key=stacks.get), f"^program;[^[]{SOME}worker;alone;leaf$")

    def test_each_cpu_keeps_the_thread_that_empties_its_buffer(self):
        recorder = self.attach()
        self.wait_for_stack("worker;leaf")
        self.release(self.workload)
        self.wait_for_stack("alone;leaf")
        pinned = re.findall(r"Cpus_allowed_list:\s(\d+)$", subprocess.getoutput(f"cat /proc/{recorder.pid}/task/*/status"), re.M)
        self.assertLessEqual(os.sched_getaffinity(0), set(map(int, pinned)))
