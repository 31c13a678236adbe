"""Builds the programs of tests/programs/go, once for all the tests of a class."""
import pathlib
import platform
import shutil
import subprocess
import tempfile
import unittest

from harness import PROGRAMS, Case, needs

SOURCES = PROGRAMS / "go"
SHARES = SOURCES / "shares.go", SOURCES / "callback.go"
STRIPPED = "-ldflags=-s -w"


@needs("go")
@unittest.skipUnless(platform.machine() == "x86_64", "needs hardware: x86-64")
class GoCase(Case):
    @classmethod
    def setUpClass(cls):
        cls.built = pathlib.Path(tempfile.mkdtemp(prefix="profconv-go-"))
        cls.addClassCleanup(shutil.rmtree, cls.built)
        subprocess.run(["gcc", "-O2", "-shared", "-fPIC", "-fno-omit-frame-pointer", "-Wl,-z,now", SOURCES / "library.c",
                        "-o", cls.built / "liblibrary.so"], check=True)

    def go(self, *words, **options):
        flags = f"-L{self.built} -llibrary -Wl,-rpath,{self.built}"
        return self.command("go", *words, env=dict(GOCACHE=str(self.built / "cache"), CC="gcc", CGO_ENABLED="1", CGO_LDFLAGS=flags),
                            **options)

    def build(self, name, *words):
        if not (self.built / name).exists():
            self.go("build", "-o", self.built / name, *words)
        return self.built / name
