"""`annotate`, on programs whose lines take known numbers of page faults."""
import os
import re
import shutil
import time

from harness import PROGRAMS, ROOT, needs, needs_perf, needs_recording, under
from recording import EVERY_FAULT, Recording

OF_ITS_OWN = "--focus=work$", "--percentage=relative"


def line_of(mark, source="hot_line.c"):
    return next(number for number, text in enumerate((PROGRAMS / source).read_text().splitlines(), 1) if re.search(f"/[*/] {mark}", text))


def share(faults, whole=54):
    return f"{100 * faults / whole:.2f}%"


@needs_recording
class Annotate(Recording):
    def build(self, *flags, compiler="gcc", capture="perf.data", edit=("", "")):
        """From a copy of the source in src/."""
        self.write("src/hot_line.c", (PROGRAMS / "hot_line.c").read_text().replace(*edit))
        self.command(compiler, "-g", "-O2", *flags, f"-I{PROGRAMS}", "src/hot_line.c", "-o", "program")
        self.record_whole(*EVERY_FAULT, "-o", capture, "./program")

    def annotate(self, *words):
        return self.profconv("annotate", *words, *OF_ITS_OWN).stdout

    def edit_later(self):
        source = self.folder / "src/hot_line.c"
        source.write_text("\n" + source.read_text())
        os.utime(source, (time.time() + 5,) * 2)

    @needs("clang", "clang++")
    def test_the_hot_line_comes_first_in_c_and_cpp(self):
        for compiler, *flags in ["gcc"], ["gcc", "-O0"], ["clang"], ["g++", "-xc++"], ["clang++", "-xc++"]:
            self.build(*flags, compiler=compiler)
            self.assertEqual([line.split(None, 2) for line in self.annotate().splitlines()[:3]], [
                ["work", "in", f"program: own {share(49)}, total 100.00%"],
                [share(40), f"hot_line.c:{line_of('hottest')}", f"FAULT(count); /* hottest */  (inlined at hot_line.c:{line_of('inlines')})"],
                [share(9), f"hot_line.c:{line_of('second')}", "FAULT(counts[0]); /* second */"]], compiler)

    @needs("rustc")
    def test_the_hot_line_comes_first_in_rust(self):
        self.command("rustc", "-g", "-O", PROGRAMS / "hot_line.rs", "-o", "program", own_home=False)
        self.record_faults("./program")
        self.assertRegex(self.annotate("hot_line::work").splitlines()[1],
                         f"^ +{share(40, 49)}  hot_line.rs:{line_of('hottest', 'hot_line.rs')} .*inlined at hot_line.rs:{line_of('inlines', 'hot_line.rs')}")

    def test_calls_inlined_code_and_recursion(self):
        self.build("-O1")
        self.assertRegex(self.annotate("work"), rf"{share(40)} +{share(40)} +{line_of('inlines')} +touch\(.*\n +{share(40)} +{share(40)} +↳ touch hot_line.c:"
                                                rf"{line_of('hottest')} .*\n {{8}} +{share(5)} +{line_of('calls')} +indirect")
        self.assertRegex(self.annotate("leaf"), rf"own {share(5)}, total {share(5)}\n(.*\n)+ {{8}} +{share(5)} +{line_of('recursion')} ")
        self.assertIn(f"touch in program: own {share(40)}", self.annotate("touch"))

    def test_instructions_loops_and_targets(self):
        self.build("-O1")
        listing = self.annotate("work", "--asm")
        self.assertRegex(listing, rf"hot_line.c:{line_of('hottest')} in touch .*\n(.*:  .*\n)* +{share(40)} +{share(40)} +40 +[┌│] +\w+:  mov.* \$0x1, \(%r")
        self.assertEqual((listing.count("┌"), listing.count("└")), (2, 2))
        self.assertRegex(listing, r"call .* <mostly leaf>")
        self.assertRegex(self.annotate("main", "--asm=intel"), r"call 0x\w+ <work>")
        self.assertRegex(self.annotate("work", "-M", "intel"), r"mov byte ptr \[r\w+\], 0x1")

    @needs_perf
    def test_each_instruction_has_perfs_count(self):
        self.compile("demo.c", "-O2")
        self.perf_record("./program", event="cpu-clock:u", stacks=None)
        function = self.rows("--dsos=program", "-F", "sample,sym")[0][1].split()[1]
        theirs = self.command("perf", "annotate", "--stdio", "-n", "--no-source", "-i", "perf.data", "-s", function).stdout
        counts = {address: count for count, address in re.findall(r"^ +([1-9]\d*) +: +(\w+):", theirs, re.M)}
        ours = self.profconv("annotate", function, "--asm").stdout
        self.assertEqual({address: count for count, address in re.findall(r"% +(\d+) [ ┌│└]+(\w+):  ", ours)}, counts)
        self.assertGreater(len(counts), 1)

    def test_lines_need_no_binary_and_instructions_the_right_one(self):
        self.build()
        before = self.annotate("work")
        self.profconv("--lines", "-o", "lines.xml")
        self.command("gcc", "-O0", f"-I{PROGRAMS}", "src/hot_line.c", "-o", "program")
        self.assertEqual([self.annotate(name, "work") for name in ("perf.data", "lines.xml")], [before] * 2)
        self.assertRegex(self.annotate("work", "--asm"), r"no instructions: the binary with build id \w+ is not here")
        self.profconv("-o", "plain.xml")
        self.assertIn("write the archive with --lines", self.annotate("plain.xml", "work"))

    def test_moved_sources(self):
        self.build()
        before = self.annotate("work")
        shutil.move(self.folder / "src", self.folder / "moved")
        self.assertIn("hot_line.c is not here", self.annotate("work"))
        for option in "--source-dir=moved", f"--source-map={self.folder}/src=moved":
            self.assertEqual(self.annotate("work", option), before)

    @needs("clang")
    def test_a_changed_source_is_flagged(self):
        self.build()
        self.assertNotIn("changed", self.annotate("work"))
        self.edit_later()
        self.assertIn("may have changed: it is newer than the binary", self.annotate("work"))
        self.build("-gdwarf-5", compiler="clang")
        os.utime(self.folder / "src/hot_line.c", (time.time() + 5,) * 2)
        self.assertNotIn("changed", self.annotate("work"))
        self.edit_later()
        for options in [], ["--asm"]:
            self.assertIn("may have changed: its checksum", self.annotate("work", *options))
        self.assertIn("is left out", self.profconv("--with-source", "-o", "stale.xml").stderr)
        self.assertNotIn("hottest", (self.folder / "stale.xml").read_text())

    @needs("xmllint")
    def test_text_enters_an_archive_only_on_request(self):
        self.build(edit=("/* second */", "/* <&\x1b[2J\t */"))
        before = self.annotate("work")
        self.assertIn("<&\\x1b[2J", before)
        for format in "xml", "html":
            self.assertNotIn("FAULT(", self.profconv("--lines", "--format", format).stdout)
        self.profconv("--with-source", "-o", "text.xml")
        self.command("xmllint", "--noout", "--schema", ROOT / "schemas/profconv-3.xsd", "text.xml")
        shutil.rmtree(self.folder / "src")
        self.profconv("text.xml", "-o", "again.xml")
        self.assertEqual(self.annotate("again.xml", "work"), before)

    def test_before_and_after(self):
        self.build(capture="base.data")
        self.profconv("base.data", "--with-source", "-o", "base.xml")
        self.build(capture="new.data", edit=("    FAULT(counts[0]); /* second */", "    FAULT(20);\n\n    FAULT(counts[0]); /* second */"))
        second, inlines = line_of("second"), line_of("inlines")
        for base in "base.xml", "base.data":
            text = self.profconv("diff", base, "new.data", "--format=annotate", "--function=work").stdout
            self.assertEqual([line.split()[:5] for line in text.split("--\n")[1].splitlines()[:3]], [
                ["0.0", "20.0", "+20.0", f"hot_line.c:{second}", "FAULT(20);"],
                ["9.0", "9.0", "+0.0", f"hot_line.c:{second}", f"hot_line.c:{second + 2}"],
                ["40.0", "40.0", "+0.0", f"hot_line.c:{inlines}", f"hot_line.c:{inlines + 2}"]], base)

    def test_own_code_and_the_innermost_function(self):
        self.build()
        self.assertEqual(self.rows("--no-children", "-F", "sample,innermost", *OF_ITS_OWN),
                         [["40", "[.] touch (inlined)"], ["9", "[.] work"], ["5", "[.] leaf"]])
        self.assertRegex(self.profconv("--format=summary", *OF_ITS_OWN).stdout, rf"90.7% +49 +100.0% +work +74.1% hot_line.c:{line_of('hottest')} in touch \(inlined\)")
        self.record_faults(self.compile("allocations.cpp", "-O2"))
        whole, own = self.folded(), self.folded("--own-code")
        under_main = [sum(weight for stack, weight in stacks.items() if ";main" in stack) for stacks in (whole, own)]
        self.assertEqual((sum(own.values()), under_main[1]), (sum(whole.values()), under_main[0]))
        self.assertEqual([bool(re.search(";main;.*(;std::|malloc)", "\n".join(stacks))) for stacks in (whole, own)], [True, False])
        self.profconv("script", "--own-code", "-o", "own.script")
        self.assertEqual(under(self.folded("own.script"), "main"), under(own, "main"))
