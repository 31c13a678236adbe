"""Real programs, recorded by perf with stack copies, give their known call trees."""
import re

from harness import PROGRAMS, Case, needs, needs_perf, under
from truth import TREE, TREE_WITHOUT_INLINES

BUILDS = [[level, *placement] for level in ("-O0", "-O2") for placement in (["-fpie", "-pie"], ["-fno-pie", "-no-pie"])]


def line_of(text):
    return next(i for i, line in enumerate((PROGRAMS / "tree.c").read_text().splitlines(), 1) if text in line)


@needs_perf
class Compilers(Case):
    def check_tree(self, *flags, compiler="gcc"):
        self.perf_record(self.compile("tree.c", *flags, compiler=compiler))
        stacks = self.folded()
        self.assertEqual(under(stacks, "run"), TREE, flags)
        self.assertEqual({stack.split(";")[1] for stack in stacks if ";run" in stack}, {"_start"}, flags)
        self.assertEqual(under(self.folded("--no-inline"), "run"), TREE_WITHOUT_INLINES, flags)

    def test_gcc(self):
        for flags in BUILDS:
            self.check_tree(*flags)

    @needs("clang", "ld.lld")
    def test_clang_with_lld_and_no_aranges(self):
        for flags in BUILDS:
            self.check_tree("-fuse-ld=lld", "-gdwarf-5", *flags, compiler="clang")

    @needs("ld.mold")
    def test_mold(self):
        for flags in BUILDS[2:]:
            self.check_tree("-fuse-ld=mold", *flags)

    def test_debug_frame_only(self):
        self.check_tree("-O2", "-fno-asynchronous-unwind-tables")

    def test_threads_in_cpp(self):
        for flags in BUILDS:
            self.perf_record(self.compile("threads.cpp", *flags))
            solver = "shapes::run;shapes::Solver<int>::operator()"
            for name, count in ("first", 40), ("second", 25):
                self.assertEqual(under(self.folded("--comms", name), "shapes::run"),
                                 {solver: 4, f"{solver};(anonymous namespace)::hidden": count}, flags)

    @needs("rustc")
    def test_rust(self):
        for level, placement, mangling in ("0", "pie", []), ("2", "pie", ["-Csymbol-mangling-version=v0"]), ("0", "static", []), ("2", "static", []):
            self.command("rustc", "-g", f"-Copt-level={level}", f"-Crelocation-model={placement}", *mangling, PROGRAMS / "tree.rs",
                         own_home=False)
            self.perf_record("./tree")
            self.assertEqual(under(self.folded("--no-inline"), "tree::run"),
                             {"tree::run;tree::mid;tree::leaf": 30, "tree::run;tree::leaf": 12})


@needs_perf
class Lines(Case):
    def setUp(self):
        super().setUp()
        self.perf_record(self.compile("tree.c", "-O2"))

    def test_a_caller_has_the_line_of_its_call(self):
        frames = [("mid", "outer();"), ("outer", "inner();"), ("inner", "leaf(11)"), ("leaf", "FAULT(count)")]
        ending = "".join(f";{name} tree.c:{line_of(text)}" for name, text in frames)
        self.assertEqual([count for stack, count in self.folded("--lines").items() if stack.endswith(ending)], [11])
        self.assertIn(f"mid tree.c:{line_of('leaf(30)')}\n", self.profconv("-g", "graph,0,caller,address").stdout)

    def test_srcline_counts_a_sample_once(self):
        rows = {row[2]: row[:2] for row in self.rows("-s", "srcline", "--focus", "^run$", "--percentage=relative")}
        self.assertEqual(rows[f"tree.c:{line_of('recurse(depth - 1)')}"], [f"{2000 / 76:.2f}%", "0.00%"])
        self.assertEqual(rows[f"tree.c:{line_of('FAULT(count)')}"], [f"{6100 / 76:.2f}%"] * 2)

    def test_without_inline_frames_the_line_is_still_the_innermost(self):
        self.assertEqual(under(self.folded("--no-inline", "--lines"), f"mid tree.c:{line_of('FAULT(7)')}"), {f"mid tree.c:{line_of('FAULT(7)')}": 7})

    def test_only_real_inlining_is_marked(self):
        report = self.profconv("--focus", "^run$", "-g", "none").stdout
        self.assertEqual(set(re.findall(r"(\S+) \(inlined\)", report)), {"outer", "inner"})


@needs_perf
class HardStacks(Case):
    def stacks(self, kind, stacks="dwarf"):
        self.perf_record(self.compile("hard_stacks.c", "-O2"), kind, stacks=stacks)
        return {stack: count for stack, count in under(self.folded(), "run").items() if stack.endswith("leaf")}

    def test_a_signal_handler(self):
        (stack, count), = self.stacks("signal").items()
        self.assertRegex(f"{stack} {count}", "^run;interrupted;[^;]+;handler;leaf 10$")

    def test_a_last_call_that_never_returns(self):
        self.assertEqual(self.stacks("noreturn"), {"run;calls_noreturn;dies;leaf": 10})

    def test_code_without_tables_follows_the_frame_pointer(self):
        self.assertEqual(self.stacks("assembly"), {"run;no_tables;leaf": 10})

    def test_a_big_frame_is_whole_or_said_to_be_cut(self):
        self.assertEqual(self.stacks("big", "dwarf,32768"), {"run;big_frame;leaf": 10})
        self.assertEqual(self.stacks("big"), {})
        self.assertEqual(self.folded()["program;[cut];big_frame;leaf"], 10)
        self.assertIn("where the stack copy ends", self.profconv().stderr)

    def test_recursion_1000_deep(self):
        self.assertEqual(self.stacks("recursion", "dwarf,32768"), {"run;" + "recurse;" * 1000 + "leaf": 10})

    def test_plt_stubs_with_and_without_ibt(self):
        for flags in [], ["-fcf-protection=full", "-Wl,-z,ibtplt"], ["-Wl,-z,lazy"]:
            self.perf_record(self.compile("hard_stacks.c", "-O2", "-fno-builtin", *flags), "plt")
            self.assertEqual(under(self.folded(), "run")["run;calls_stub;abs@plt"], 1, flags)

    def test_prologues_epilogues_and_the_vdso(self):
        self.perf_record(self.compile("hard_stacks.c", "-O2", "-fno-builtin"), "clock", event="cpu-clock/freq=4000/u")
        stacks = self.folded("--no-inline", "--focus", "short_calls|^abs|clock_gettime")
        self.assertEqual([stack for stack in stacks if ";main;run;" not in stack], [])
        self.assertTrue(any(stack.endswith("__vdso_clock_gettime") for stack in self.folded("--dsos", "[vdso]")))


@needs_perf
@needs("node")
class Node(Case):
    SCRIPT = "function hotLoop(){let s=0;for(let i=0;i<3e6;i++)s+=i%7;return s};for(const t=Date.now();Date.now()-t<400;)hotLoop()"

    def test_jitdump_names(self):
        self.perf_record("-k", "mono", "node", "--perf-prof", "-e", self.SCRIPT, event="cpu-clock:u", stacks="fp")
        self.assertIn("hotLoop", self.rows("--no-children", "-s", "sym")[0][1])
