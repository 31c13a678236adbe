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
