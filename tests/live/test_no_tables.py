"""Without unwind tables a stack is whole and true, or it begins with [cut]."""
import re

from harness import needs, needs_i386, needs_recording
from recording import FAULTS, Recording
from truth import FRAMES, MAIN, NO_TABLES, SOME, TREE, whole

ASSEMBLY = {f"{MAIN}run;frameless": 1, f"{MAIN}run;data_in_rbp": 2 + 9, f"{MAIN}run;realigns": 3, f"{MAIN}run;jumps_away": 4,
            f"{MAIN}run;keeps_old_address": 5, f"{MAIN}run;calls_on;data_in_rbp": 6, f"{MAIN}run;red_zone": 7,
            f"{MAIN}run;labelled": 8, r"\[cut\];hopeless": 10}


@needs_recording
class Callers(Recording):
    def check(self, source, truth, compiler, *flags):
        with self.subTest(compiler=compiler, flags=flags):
            self.assert_stacks(self.record_faults(self.compile(source, *flags, compiler=compiler)), truth)

    @needs("ld.gold")
    def test_assembly(self):
        for flags in ["-O0"], ["-O2", "-static"], ["-Os", "-fuse-ld=gold", *NO_TABLES]:
            self.check("assembly.c", ASSEMBLY, "gcc", *flags)

    def test_gmp_and_openssl(self):
        self.compile("big_numbers.c", "-O2", "-l:libgmp.so.10", "-l:libcrypto.so.3")
        self.assert_stacks(self.record_faults("./program"),
                           {f"{MAIN}multiply;__gmpn_mul;.+": 12, f"{MAIN}hash;SHA512;.+": 20})

    def test_gcc(self):
        for flags in ["-O0"], ["-O2"], ["-Os", "-static", "-fcf-protection"]:
            self.check("frames.c", FRAMES, "gcc", *flags, *NO_TABLES)

    @needs("clang", "ld.lld", "ld.mold")
    def test_clang(self):
        for flags in ["-O1", "-fuse-ld=mold"], ["-O3", "-fuse-ld=lld"]:
            self.check("frames.c", FRAMES, "clang", *flags, *NO_TABLES)

    @needs("musl-gcc")
    def test_musl(self):
        for flags in ["-O2"], ["-O0", "-static"], ["-O2", "-static", *NO_TABLES]:
            self.check("frames.c", FRAMES, "musl-gcc", *flags)
        self.check("tree.c", whole(TREE), "musl-gcc", "-O2")

    def test_a_stripped_program_has_a_row_for_each_function(self):
        self.record_faults(self.compile("tree.c", "-O2", "-s"))
        counts = [int(count) for count, name in self.rows("--no-children", "-F", "sample,sym", "--dsos=program")]
        self.assertLessEqual({30 + 11 + 20, 7 + 5}, set(counts))  # leaf, and the two loops of mid


@needs_recording
class Roots(Recording):
    def test_a_coroutine_is_whole_and_other_gaps_are_marked(self):
        stacks = self.record_faults("--call-graph=unwind,16384", self.compile("other_stacks.c", "-O2", "-static"))
        self.assert_stacks(stacks, {"__start_context;coroutine;leaf": 3, rf"\[cut\];{SOME}__restore_rt;handler;leaf": 4,
                                    r"\[cut\];holed;leaf": 5})
        counted = re.search(r"\((\d+)\) are cut short at an untouched page or a signal handler's own", self.profconv().stderr)
        self.assertGreaterEqual(int(counted[1]), 4 + 5)

    def test_a_clock_gets_past_untouched_pages(self):
        self.record("-e", "cpu-clock:u", "-F", 200, self.compile("large_frame.c", "-O1", "-pthread"))
        stacks = {stack: weight for stack, weight in self.folded().items() if "large_frame;spin" in stack}
        self.assertGreater(sum(weight for stack, weight in stacks.items() if "[cut]" not in stack), 0.7 * sum(stacks.values()))

    def test_frame_pointers_cross_an_untouched_page(self):
        self.assert_stacks(self.record_faults("--call-graph=unwind,16384", self.compile("other_stacks.c", "-O0", "-static")),
                           {rf"(_start|\[cut\]);{SOME}main;holed;leaf": 5})

    def test_cuts_outlast_pipes_repacking_and_archives(self):
        self.compile("assembly.c", "-O1")
        self.write("piped", self.record_whole("-e", FAULTS, "--call-graph=unwind,1024", "-o", "-", "./program", binary=True).stdout)
        self.record_faults("--call-graph=dwarf,1024", "./program")
        self.profconv("--format=perf", "-o", "repacked")
        self.profconv("-o", "archive.xml")
        for name in "piped", "perf.data", "repacked", "archive.xml":
            self.assert_stacks(self.folded(name), ASSEMBLY)
            self.assertRegex(self.profconv(name).stderr, r"stacks \(10\) are cut short in code without unwind tables", name)
        self.assertIn("[cut]", self.profconv("--format=svg").stdout)

    @needs("perf")
    def test_perf_reads_cut_stacks(self):
        self.assert_stacks(self.record_faults(self.compile("assembly.c", "-O2", "-static")), ASSEMBLY)
        script, report = (self.command("perf", *words, "--no-inline", "-i", "perf.data") for words in (["script"], ["report", "--stdio"]))
        self.assertEqual(script.stderr + report.stderr, "")
        self.assertEqual(len(re.findall(r":\s*\n\t.* hopeless\+.*\n\n", script.stdout)), 10)
        ours = self.profconv("--format=script", "--no-inline").stdout
        self.assert_same_script(*(re.sub(r"(labelled|inner_label)\+\w+", "", text) for text in (ours, script.stdout)))


@needs_recording
@needs_i386
class I386(Recording):
    def test_recorded_on_a_64_bit_machine(self):
        """The program lingers, since only its memory has the 32-bit vDSO."""
        for flags in ["-O0"], ["-O2"], ["-O2", "-static"], ["-O2", *NO_TABLES], ["-Os", "-fno-pie", "-no-pie", *NO_TABLES]:
            with self.subTest(flags=flags):
                self.assert_stacks(self.record_lingering(self.compile("frames.c", self.source("linger.c"), "-m32", *flags)), FRAMES)
