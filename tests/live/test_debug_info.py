"""Debug information as compilers, linkers and packagers leave it."""
import re

from harness import needs, needs_recording, under
from recording import Recording
from truth import TREE, TREE_WITHOUT_INLINES

# Larger than all that is linked before the code, so that from address 0 it would cover it.
UNUSED = ("static volatile int sink; static inline __attribute__((always_inline)) void never(void) { sink++; }\n"
          "void unused(void) {\n" + "never();\n" * 1200 + "}\n")


class Tree(Recording):
    def build(self, compiler, *flags):
        """Objects are compiled apart, and the one that runs is not the first."""
        unused = UNUSED * ("-Wl,--gc-sections" in flags)
        self.write("first.c", "int first(int n) { return n + 1; }\n" + unused.replace("unused", "other"))
        self.write("second.c", f'#include "{self.source("tree.c")}"\n{unused}')
        self.command(compiler, "-g", "-O2", *flags, "-c", "first.c", "second.c")
        self.command(compiler, "-Wl,--build-id", *flags, "first.o", "second.o", "-o", "program")

    def assert_tree_with_lines(self, *options):
        self.assertEqual(under(self.folded(*options), "run"), TREE)
        lines = self.source("tree.c").read_text().splitlines()
        wanted = ";".join(f"{name} tree.c:{lines.index(f'    {text};') + 1}"
                          for name, text in [("mid", "outer()"), ("outer", "inner()"), ("inner", "FAULT(7)")])
        self.assertEqual(sum(count for stack, count in self.folded("--lines", *options).items() if stack.endswith(wanted)), 7)

    def check(self, compiler, *flags, then=()):
        with self.subTest(compiler=compiler, flags=flags):
            self.build(compiler, *flags)
            for words in then:
                self.command(*words.split())
            self.record_faults("./program")
            self.assert_tree_with_lines()


@needs_recording
class Forms(Tree):
    @needs("clang", "ld.gold", "ld.lld", "ld.mold")
    def test_discarded_functions(self):
        for compiler, linker, version in ("gcc", "bfd", 4), ("gcc", "gold", 5), ("clang", "bfd", 5), ("clang", "lld", 4), ("gcc", "mold", 5):
            self.check(compiler, "-ffunction-sections", "-Wl,--gc-sections", f"-fuse-ld={linker}", f"-gdwarf-{version}")

    def test_zdebug_sections(self):
        self.check("gcc", then=["objcopy --compress-debug-sections=zlib-gnu program"])
        self.check("gcc", "-gdwarf-4", then=["objcopy --only-keep-debug --compress-debug-sections=zlib-gnu program symbols",
                                             "objcopy --strip-all --add-gnu-debuglink=symbols program"])

    @needs("clang", "llvm-dwp")
    def test_split_dwarf_in_objects_and_packages(self):
        split = ["-fno-split-dwarf-inlining", "-ffunction-sections"]
        for version in "-gdwarf-4", "-gdwarf-5":
            self.check("clang", version, "-gsplit-dwarf=single", *split)
            self.check("clang", version, "-gsplit-dwarf", *split, then=["llvm-dwp first.dwo second.dwo -o program.dwp", "rm first.dwo second.dwo"])
            (self.folder / "program.dwp").unlink()


@needs_recording
class LateDebugFile(Tree):
    def record_stripped(self, strip, left, *flags):
        self.build("gcc", *flags)
        self.command("objcopy", "--only-keep-debug", "program", "program.debug")
        self.command("objcopy", strip, "--add-gnu-debuglink=program.debug", "program")
        path = self.folder / "program.debug"
        symbols = path.read_bytes()
        path.unlink()
        self.assertEqual(under(self.record_faults("./program"), "run"), left)
        return symbols

    def test_beside_the_binary(self):
        for strip, left in ("--strip-all", {}), ("--strip-debug", TREE_WITHOUT_INLINES):
            self.write("program.debug", self.record_stripped(strip, left))
            self.assert_tree_with_lines()
            self.assertNotIn("stripped", self.profconv("--dsos=program").stderr)
            (described,) = [line for line in self.profconv("--format=xml").stdout.splitlines() if "<object " in line and 'name="program"' in line]
            self.assertNotIn("stripped", described)

    @needs("ld.gold", "ld.lld")
    def test_where_the_binary_is_not(self):
        for linker in "gold", "lld":
            self.write("symbols/program.debug", self.record_stripped("--strip-all", {}, f"-fuse-ld={linker}"))
            (self.folder / "program").unlink()
            self.assert_tree_with_lines("--debug-dir=symbols")


@needs_recording
class Twins(Recording):
    @needs("clang++", "ld.gold", "ld.lld", "ld.mold")
    def test_folded_code_has_the_name_and_the_inline_frames_of_one_function(self):
        for compiler, linker in ("g++", "gold"), ("clang++", "lld"), ("clang++", "mold"):
            self.compile("twins.cpp", "-O1", "-ffunction-sections", f"-fuse-ld={linker}", "-Wl,--icf=all", compiler=compiler)
            stacks = {stack: count for stack, count in under(self.record_faults("./program"), "main").items() if ";in_" in stack}
            self.assertEqual(sorted(count for stack, count in stacks.items() if re.fullmatch(r"main;(\w+);in_\1", stack)), [20, 40], stacks)

    @needs("clang++")
    def test_inlined_overloads_have_a_row_each(self):
        for compiler in "g++", "clang++":
            self.record_faults(self.compile("twins.cpp", "-O2", compiler=compiler))
            self.profconv("-o", "archive.xml")
            for name in "perf.data", "archive.xml":
                shares = [float(row[0][:-1]) for row in self.rows(name, "-s", "sym", "--focus=overloaded", "--percentage=relative")
                          if "overloaded" in row[-1]]
                self.assertEqual(shares, [100 * 9 / 16, 100 * 7 / 16], (compiler, name))


@needs_recording
class LateFiles(Recording):
    def build(self, *flags, name="program"):
        self.command("gcc", "-O2", "-g", "-c", self.source("tree.c"), *flags)
        self.command("gcc", "tree.o", *flags, "-o", name)

    def views(self):
        return [under(self.folded(), "run"), {stack: count for stack, count in self.folded("--lines").items() if ";run " in stack}]

    def check(self, name):
        self.record_faults("./program")
        whole = self.views()
        (self.folder / name).rename(self.folder / "away")
        self.record_faults("./program")
        self.assertNotEqual(self.views()[0], whole[0])
        self.assertIn("inline frames", self.profconv().stderr)
        (self.folder / "away").rename(self.folder / name)
        self.assertEqual(self.views(), whole)
        self.assertNotIn("inline frames", self.profconv().stderr)
        (self.folder / "program").unlink()
        self.assertIn("inline frames", self.profconv().stderr)

    def test_a_dwo_file(self):
        for build_id in "sha1", "none":
            self.build("-gsplit-dwarf", f"-Wl,--build-id={build_id}")
            self.check("tree.dwo")

    @needs("dwp")
    def test_a_package(self):
        self.build("-gsplit-dwarf", "-gdwarf-4")
        self.command("dwp", "-e", "program")
        (self.folder / "tree.dwo").unlink()
        self.check("program.dwp")

    @needs("dwz")
    def test_a_dwz_file(self):
        for name in "program", "twin":
            self.build(name=name)
        self.command("dwz", "-r", "-m", "shared", "program", "twin")
        self.check("shared")

    def test_stored_frames_outlast_their_file(self):
        self.write("idle.c", "char pages[1 << 16]; __attribute__((constructor)) void idle(void) { pages[1 << 15] = 1; }\n")
        self.command("gcc", "-g", "-gsplit-dwarf", "-c", "idle.c")
        self.build("-gsplit-dwarf", "idle.o")
        (self.folder / "idle.dwo").unlink()
        self.record_faults("./program")
        whole = self.views()
        (self.folder / "tree.dwo").unlink()
        self.assertEqual(self.views(), whole)
