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
        printed = [self.command("sh", "-ec", block, env=dict(PATH=path)).stdout for block in commands("archives.md")]
        self.assertEqual(printed[1].strip(), "100.00")
        self.assertEqual(self.command("zstd", "-dc", "fleet.xml.zst").stdout, self.profconv(*names, "--format=xml").stdout)
        self.assertEqual(len(list(self.folder.glob("reports/*"))), 140)

    @needs_recording
    def test_the_gated_job_fails_a_slower_change(self):
        self.write("work.c", (ROOT / "bench/gate_work.c").read_text())
        self.command("git", "init", "-q")
        for percent in 100, 400:
            self.write("Makefile", f"bench:\n\tcc -O2 work.c -o work\n\tprintf '#!/bin/sh\\nexec $(CURDIR)/work 100 {percent} 200000000' >$@\n\tchmod +x $@\n")
            self.command("git", "add", "work.c", "Makefile")
            self.command("git", "-c", "user.name=test", "-c", "user.email=test@example.invalid", "commit", "-qm", "change")
        (script,) = commands("ci.md")
        self.command("sh", "-c", script, status=1, own_home=False,
                     env=dict(PROFCONV_REPOSITORY=ROOT.as_uri(), BASE_COMMIT="HEAD~", MAKEFLAGS=f"-j{os.cpu_count()}"))
        self.assertIn("- `suspect`: self", (self.folder / "profiles/diff.md").read_text())
        self.assertEqual((self.folder / "profiles/junit.xml").read_text().count("<failure"), 1)
