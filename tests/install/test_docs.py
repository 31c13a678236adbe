"""The shell commands of the manual, as printed."""
import os
import pathlib
import random
import re

from capture import capture_of, random_capture
from harness import PROFCONV, ROOT, Case, needs, needs_recording


def commands(page):
    return re.findall(r"^```sh\n(.*?)^```", (ROOT / "docs" / page).read_text(), re.M | re.S)


class Docs(Case):
    @needs("parallel")
    def test_archives(self):
        self.save(capture_of({"main;work": 3}))
        names = [self.save(random_capture(random.Random(seed))[0], f"level0/host {seed}.data") for seed in range(70)]
        path = f"{pathlib.Path(PROFCONV[0]).parent}:{os.environ['PATH']}"
        printed = [self.command("sh", "-ec", block, env=dict(PATH=path)).stdout for block in commands("archives.md")[:-1]]
        self.assertEqual(printed[1].strip(), "100.00")
        self.assertEqual(self.command("zstd", "-dc", "fleet.xml.zst").stdout, self.profconv(*names, "--format=xml").stdout)
        self.assertEqual(len(list(self.folder.glob("reports/*"))), 140)

    @needs_recording
    def test_the_stable_recipe_gives_the_same_bytes(self):
        self.compile("allocations.cpp", "-O2", name="my-program")
        path = f"{pathlib.Path(PROFCONV[0]).parent}:{os.environ['PATH']}"
        reports = set()
        for _ in range(20):
            self.command("sh", "-ec", commands("archives.md")[-1], env=dict(PATH=path))
            reports.add((self.folder / "faults.txt").read_text())
        self.assertEqual(len(reports), 1)
        self.assertIn("fill_map", reports.pop())

    def commit_benchmark(self, ending):
        self.write("Makefile", f"bench:\n\tcc -O2 work.c -o work\n\tprintf '#!/bin/sh\\n$(CURDIR)/work 100 {ending}' >$@\n\tchmod +x $@\n")
        self.command("git", "add", "work.c", "Makefile")
        self.command("git", "-c", "user.name=test", "-c", "user.email=test@example.invalid", "commit", "-qm", "change")

    @needs_recording
    def test_the_gated_job_fails_a_slower_change_and_then_a_crash(self):
        self.write("work.c", (ROOT / "bench/gate_work.c").read_text())
        self.command("git", "init", "-q")
        self.commit_benchmark("100 50000000")
        (script,) = commands("ci.md")
        for ending, status, verdict, mark in [("400 50000000", 1, r"Slower by .*: suspect, ", "<failure"),
                                              ("100 1000; kill -SEGV $$$$", 4, "a new run failed with status 139", "<error")]:
            self.commit_benchmark(ending)
            (self.folder / "bench").unlink(missing_ok=True)
            self.command("sh", "-c", script, status=status, own_home=False,
                         env=dict(PROFCONV_REPOSITORY=ROOT.as_uri(), BASE_COMMIT="HEAD^1", CFLAGS="-O0", MAKEFLAGS=f"-j{os.cpu_count()}"))
            for name in "diff.md", "diff.html", "junit.xml":
                self.assertRegex((self.folder / "profiles" / name).read_text(), verdict)
            self.assertEqual((self.folder / "profiles/junit.xml").read_text().count(mark), 1)
            self.profconv("diff", "profiles/base.xml.zst", "profiles/new.xml.zst", "--fail-above=2", status=status)
