"""Reading what perf script prints."""
import gzip
import random

from capture import KERNEL, capture_of, random_capture
from harness import Case

SAMPLE = "app 7 [001] 10.000001: 5 cycles:u: \n\t 1f leaf+0x1 (/bin/app)\n\t 2f main+0x2 (/bin/app)\n\n"


class ScriptText(Case):
    def read(self, text, *words, **options):
        return self.folded(self.write("in.txt", text), *words, **options)

    def test_a_thread_whose_name_starts_like_a_comment(self):
        self.write("in", "# nrcpus online : 2\n# hash 12 3.400000: 5 cpu-clock:\n\t            1000 leaf+0x1 (/bin/app)\n\n")
        self.assertEqual(self.folded("in"), {"# hash;leaf": 5})

    def test_own_output_reads_back(self):
        for seed in range(25):
            capture, truth = random_capture(random.Random(seed))
            self.profconv(self.save(capture), "-o", "a.script")
            self.assertEqual(self.folded("a.script"), truth, seed)
            keys = "-n", "-s", "comm,dso,sym"
            self.assertEqual(self.rows("a.script", *keys), self.rows(*keys), seed)

    def test_frames_without_names_read_back(self):
        capture = capture_of({"main": 1})
        capture.mmap("/missing/lib.so", 0x7000000, 0x1000)
        capture.mmap("//anon", 0x8000000, 0x1000)
        capture.sample(["main", 0x9000040, 0x8000030, 0x7000010, 0x7000020])
        capture.sample([0xffffffff81000010, 0xffffffff81000020], mode=KERNEL)
        self.profconv(self.save(capture), "-o", "a.script")
        wanted = {stack.replace("tid 100", "as printed"): weight for stack, weight in self.folded().items()}
        self.assertEqual(self.folded("a.script"), wanted)

    def test_generated_code_stays_as_printed(self):
        names = ["JS:*leaf /a.js:2:1", "Builtin:Call", "JS:~main /a.js:1:1"]
        text = "node 7 1.0: 5 cycles: \n" + "".join(f"\t {place + 16:x} {name} (/tmp/perf-7.map)\n" for place, name in enumerate(names))
        self.assertEqual(self.read(text), {";".join(["node", *reversed(names)]): 5})

    def test_headings(self):
        for heading, command, weight in [
                ("Web Content 12/13 [002] 1.5: 9 cycles:P: ", "Web Content", 9), ("tmux: server 12 1.5: cycles: ", "tmux: server", 1),
                ("worker 1    12          9 cycles: ", "worker 1", 9), ("app    12 cycles: ", "app", 1), ("app          9 cycles: ", "app", 9),
                ("app\t12\t1.5:\t9\tcycles:", "app", 9), ("dd 12 U 1.123456789: 9 cpu/event=0x3c/u: ", "dd", 9), ("app    12 ", "app", 1),
                (":-1    -1 [000] 1.5: 9 cycles: ", ":-1", 9), ("app 12 [000] 1.5: raw_syscalls:sys_exit: NR 0 = 5", "app", 1)]:
            text = f"{heading}\n\t{'1f':>16} f(int (*)()) const+0x1 (/a b/c (deleted))\n\t{'2f':>16} main (/a)\n\n" * 2
            self.assertEqual(self.read(text), {f"{command};main;f(int (*)()) const": 2 * weight}, heading)

    def test_pasted_text(self):
        for text in SAMPLE.replace("\t", "    "), SAMPLE.replace("\t ", ""), SAMPLE.rstrip(), "\ufeff# header\n" + SAMPLE.replace("\n", "\r\n"):
            self.assertEqual(self.read(text), {"app;main;leaf": 5}, text)

    def test_events_times_and_other_records(self):
        text = (SAMPLE + "app 7 [001] 11.0: PERF_RECORD_EXIT(7:7):(1:1)\n" + SAMPLE.replace("10.", "12.").replace("leaf", "late")
                + "app 7 [002] 13.0: sched:sched_switch: prev_comm=app prev_pid=7\n")
        self.assertEqual(self.read(text), {"app;main;leaf": 5, "app;main;late": 5})
        self.assertEqual(self.read(text, "--time", "11,13"), {"app;main;late": 5})
        self.assertEqual(self.read(text, "--event", "sched:sched_switch", "--cpu", "2"), {"app;[no stack]": 1})

    def test_inlined_frames_and_lines(self):
        text = ("app 7 1.0: cycles: \n\t 1f in+0x1\n  a.h:3 (inlined)\n\t 1f f+0x1 (/app)\n  a.c:9\n"
                "\t 2f alone+0x1 (inlined)\n\t 3f _start+0x1 (/app)\n  ??:0\n")
        self.assertEqual(self.read(text, "--lines"), {"app;_start;alone;f a.c:9;in a.h:3": 1})
        self.assertEqual(self.read(text, "--no-inline"), {"app;_start;alone;f": 1})

    def test_damage_loses_only_its_sample(self):
        for text in (SAMPLE + SAMPLE[:-9], SAMPLE + SAMPLE[:20], SAMPLE + SAMPLE.replace("\t 2f", "oops\n\t 2f"),
                     SAMPLE + SAMPLE.split("\n", 1)[1], SAMPLE + SAMPLE[:-1] + "\t 1 f (/a)\n" * 65536):
            self.assertEqual(self.read(text, status=3), {"app;main;leaf": 5}, text[:200])
        self.assertLessEqual(set(self.read(gzip.compress(SAMPLE.encode() * 9000)[:-200], status=3)), {"app;main;leaf"})

    def test_folded_stacks_stay_folded(self):
        for stack in "app 7 1.5: x", "a;b 7 1.5: cycles: c", "events: a", "@[a]:", "a`b", "dead beef":
            self.assertEqual(self.read(f"{stack} 5\n"), {stack: 5})
