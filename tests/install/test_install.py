"""Installed in each way, profconv works outside the checkout."""
import os
import tarfile

from harness import GOLDEN, ROOT, Case, may_record, needs, parse_folded, under
from truth import TREE


class Install(Case):
    def make(self, *words, source=ROOT):
        self.command("make", "-C", source, f"-j{os.cpu_count()}", *words, env=dict(MAKEFLAGS=""), own_home=False)

    def check_program(self, program):
        capture = GOLDEN / "version-1.data"
        if may_record():
            self.command(program, "record", "-o", capture := "own.data", "-e", "page-faults/period=1/u", self.compile("tree.c", "-O2"))
        self.assertEqual(under(parse_folded(self.command(program, capture, "--format=folded").stdout), "run"), TREE)
        self.assertIn("class Flame", self.command(program, capture, "--format=html").stdout)

    def files_under(self, name):
        return sorted(str(path.relative_to(self.folder / name)) for path in (self.folder / name).rglob("*") if path.is_file())

    def test_from_a_clone_and_out_again(self):
        self.command("git", "clone", "-q", ROOT.as_uri(), "clone", own_home=False)
        places = [f"DESTDIR={self.folder}/a root", "PREFIX=/opt/p", "CFLAGS=-O0"]
        self.make("install", *places, source="clone")
        self.assertEqual(self.files_under("a root/opt/p"), [
            "bin/profconv", "share/bash-completion/completions/profconv", "share/man/man1/profconv.1",
            "share/profconv/profconv-3.xsd", "share/profconv/profconv-diff-1.schema.json",
            "share/profconv/profconv-report-1.schema.json", "share/profconv/profconv-trend-1.schema.json",
            "share/zsh/site-functions/_profconv"])
        self.make("clean", source="clone")
        self.check_program(self.folder / "a root/opt/p/bin/profconv")
        self.make("uninstall", *places, source="clone")
        self.assertEqual(self.files_under("a root"), [])

    @needs("lintian")
    def test_the_debian_package(self):
        self.make("deb")
        (package,) = ROOT.glob("build/profconv_*.deb")
        self.assertRegex(self.command("dpkg-deb", "-f", package, "Depends").stdout, "libdw1.*libxml2.*libzstd1")
        self.command("lintian", "--fail-on", "error", package)
        self.command("dpkg-deb", "-x", package, "root")
        self.check_program(self.folder / "root/usr/bin/profconv")

    def test_the_source_archive(self):
        self.make("dist", f"BUILD={self.folder}")
        with tarfile.open(next(self.folder.glob("profconv-*.tar.gz"))) as archive:
            self.assertIn("src/formats/reports/web/page/page.js", [name.split("/", 1)[-1] for name in archive.getnames()])
