"""Debug information as compilers, linkers and packagers leave it."""
import gzip
import re

from capture import IN_USER, SAMPLE_LAYOUT, Capture, capture_of
from gate import Gate
from harness import Case, needs

MAPPED_AT = 0x10000000
CUT_MARK = 2**64 - 32


def function_with_inlined_loop(name):
    """Four lines: the loop is on the second, and its call on the fourth."""
    return (f"static inline __attribute__((always_inline)) int in_{name}(volatile int *p) {{\n"
            "    while (*p) *p = *p * 3 + 1; return *p; }\n"
            f"__attribute__((noinline)) int {name}(int *p) {{\n"
            f"    return in_{name}(p) + 1; }}\n")


PLAIN = function_with_inlined_loop("work") + "int main(int count) { return work(&count); }\n"
INLINED_LOOP = "work a.c:4;in_work a.c:2"

UNLINKED = """#define IN __attribute__((always_inline))
volatile int sink;
namespace {
struct A { static IN void run() { sink = 1; } };
struct B { struct Inner; IN void run() const; };
inline void B::run() const { sink = 2; }
struct B::Inner { IN Inner() { sink = 3; } };
template <class T> IN inline void both(T) { sink = 4; }
}
namespace n {
static inline IN void alone() { sink = 5; }
extern "C" inline IN void of_c() { sink = 6; }
}
void (*volatile kept)(const char *), (*volatile also)(unsigned long);
extern "C" void work() {
    A::run(), B().run(), B::Inner(), n::alone(), n::of_c(), both("");
    { []() IN { sink = 7; }(); }
    []() IN { sink = 8; []() IN { sink = 9; }(); }();
    struct Local { static IN void run(unsigned long) { sink = 10; } };
    Local::run(0);
    kept = both, also = Local::run;
}
int main() { work(); }
"""


class Toolchains(Case):
    def build(self, compiler, source, *flags, name="program"):
        self.write("a.c", source)
        self.command(compiler, "-O2", "-g", "-w", "-pie", "-fpie", "-Wl,--build-id", "a.c", *flags, "-o", name)

    def sample_all_of(self, function, name="program"):
        """A capture with a sample on each byte of a function."""
        symbol = re.search(rf"^(\w+) (\w+) . {function}$", self.command("nm", "-S", name).stdout, re.M)
        start, size = (int(number, 16) for number in symbol.groups())
        headers = self.command("readelf", "-lnW", name).stdout
        offset, address = (int(number, 16) for number in re.search(r"LOAD +(\w+) (\w+) .* R E", headers).groups())
        capture = Capture()
        capture.comm("program")
        capture.mmap(str(self.folder / name), MAPPED_AT, 1 << 24, build_id=bytes.fromhex(re.search(r"Build ID: (\w+)", headers)[1]))
        for place in range(start, start + size):
            capture.sample([MAPPED_AT + place - address + offset])
        return self.save(capture)

    def stacks(self, capture):
        return {stack.split(";", 1)[1] for stack in self.folded(capture, "--lines")}

    def test_inlined_functions_without_linkage_names_have_their_scopes(self):
        hidden = "(anonymous namespace)::"
        wanted = {hidden + "A::run", hidden + "B::run", hidden + "B::Inner::Inner", "n::alone", "of_c",
                  "work::{lambda#1}::operator()", "work::{lambda#2}::operator()",
                  "work::{lambda#2}::operator()::{lambda#1}::operator()",
                  "work::Local::run", hidden + "both<char const*>"}  # as its symbol reads; DWARF has "const char*"
        for flags in [], ["-gdwarf-4", "-fdebug-types-section"], ["-gsplit-dwarf"], ["-flto"]:
            self.build("g++", UNLINKED, "-fno-inline-functions-called-once", "-rdynamic", *flags)
            stacks = self.folded(self.sample_all_of("work"))
            self.assertEqual({frame for stack in stacks for frame in stack.split(";")[2:]}, wanted, flags)

    def test_a_file_of_no_format_gets_the_list_of_them(self):
        said = self.profconv(self.write("image", b"\x89PNG\r\n\x1a\n\0\0\0\r"), status=2).stderr
        self.assertRegex(said, "not a perf.data capture, .*: xml .*pprof folded$")

    @needs("ld.gold")
    def test_dropped_functions_do_not_lend_their_inline_frames(self):
        source = function_with_inlined_loop("dead") + function_with_inlined_loop("live")
        source += "".join(f"int dead{i}(int *p) {{ return in_dead(p + {i}); }}\n" for i in range(200))
        source += "int main(int count) { return " + " + ".join(["in_live(&count)"] * 30) + "; }\n"
        for version in 4, 5:
            self.build("gcc", source, f"-gdwarf-{version}", "-fuse-ld=gold", "-Wl,--gc-sections")
            stacks = self.stacks(self.sample_all_of("main"))
            self.assertEqual(stacks, {"main a.c:209", "main a.c:209;in_live a.c:6"})

    @needs("ld.gold", "clang++")
    def test_nor_do_dropped_units(self):
        self.write("b.cpp", "template <int N> __attribute__((noinline)) int apart(int *p) { return *p * N; }\n" +
                   "".join(f"int dead{i}(int *p) {{ return *p * {i} + apart<{i}>(p) * *p; }}\n" for i in range(200)))
        self.command("clang++", "-O2", "-gdwarf-4", "-fpie", "-c", "b.cpp")
        source = function_with_inlined_loop("live")
        source += "int main(int count) { return " + " + ".join(["in_live(&count)"] * 30) + "; }\n"
        self.build("gcc", source, "b.o", "-fuse-ld=gold", "-Wl,--gc-sections")
        self.assertEqual(self.stacks(self.sample_all_of("main")), {"main a.c:5", "main a.c:5;in_live a.c:2"})

    @needs("ld.gold", "clang")
    def test_a_folded_function_has_its_own_lines(self):
        source = function_with_inlined_loop("one") + function_with_inlined_loop("two")
        source += "int main(int count, char **words) { return one(&count) + two(&count); }\n"
        for compiler in "gcc", "clang":
            self.build(compiler, source, "-ffunction-sections", "-fuse-ld=gold", "-Wl,--icf=all")
            stacks = self.stacks(self.sample_all_of("one"))
            (shown,) = {stack[:3] for stack in stacks}  # the toolchain picks which name survives
            own_lines = dict(one="one a.c:4;in_one a.c:2", two="two a.c:8;in_two a.c:6")[shown]
            self.assertEqual({stack for stack in stacks if ";" in stack and ":0" not in stack}, {own_lines}, compiler)

    def test_split_units_beside_type_units(self):
        source = PLAIN + "struct pair { int first, second; } pair;\n"
        for flags in [], ["-gz"], ["-gdwarf-4"]:
            self.build("gcc", source, "-gsplit-dwarf", "-fdebug-types-section", *flags)
            self.assertIn(INLINED_LOOP, self.stacks(self.sample_all_of("work")), flags)

    @needs("dwz")
    def test_the_shared_file_of_dwz(self):
        for flags in [], ["--dwarf-5"]:
            for name in "program", "twin":
                self.build("gcc", PLAIN + "#include <stdio.h>\nFILE *in_common;\n", name=name)
            self.command("dwz", *flags, "-r", "-m", "shared", "program", "twin")
            capture = self.sample_all_of("work")
            self.assertIn(INLINED_LOOP, self.stacks(capture), flags)
            (self.folder / "twin").rename(self.folder / "shared")
            self.assertIn("the dwz file shared is missing or of another build", self.profconv(capture).stderr)
            (self.folder / "shared").unlink()

    def test_a_debug_file_beside_the_binary_needs_no_link(self):
        self.build("gcc", PLAIN)
        capture = self.sample_all_of("work")
        self.command("objcopy", "--only-keep-debug", "program", "program.debug")
        self.command("strip", "program")
        self.assertIn(INLINED_LOOP, self.stacks(capture))


class StrippedSides(Gate):
    def run_of_program(self, name, own, in_library, is_stripped):
        capture = capture_of({"malloc": 0, "main;work": 0})
        capture.mmap(f"/missing/{name}", 0x7000000, 0x1000)
        callers = [0x7000010] if is_stripped else ["main", "work"]
        capture.sample(callers, own)
        capture.sample([*callers, "malloc"], in_library)
        return self.save(capture, name)

    def test_a_small_function_that_grew_is_seen_with_or_without_names(self):
        for is_stripped in False, True:
            base = [self.run_of_program(f"old{own}", own, 3, is_stripped) for own in (770, 794, 818)]
            new = [self.run_of_program(f"new{own}", own, 43, is_stripped) for own in (771, 794, 817)]
            result = self.judge("--base", *base, "--new", *new, status=1)
            self.assertAlmostEqual(result["growth"]["percent"], 100 * 40 / 797, 1)


class CutStacks(Case):
    def setUp(self):
        super().setUp()
        capture = capture_of({"main;whole": 3, "lost": 0})
        chain = capture.words(3, IN_USER, capture.addresses["lost"], CUT_MARK)
        capture.add(9, capture.fields(SAMPLE_LAYOUT, ip=capture.addresses["lost"], period=2, chain=chain))
        self.save(capture)

    def test_filters_see_the_frame(self):
        self.assertEqual(list(self.folded("--focus", r"^\[cut\]$").values()), [2])
        self.assertEqual(list(self.folded("--ignore", r"^\[cut\]$").values()), [3])

    def test_pprof_has_the_frame(self):
        for options, is_there in ([], True), (["-S", "whole"], False):
            written = self.profconv("--format", "pprof", *options, binary=True).stdout
            self.assertEqual(b"[cut]" in gzip.decompress(written), is_there)
