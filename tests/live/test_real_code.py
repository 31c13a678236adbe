"""Shapes of code that Debian's programs have, and that once gave cut or false stacks."""
import platform
import unittest

from harness import needs_recording
from recording import Recording
from truth import MAIN

SHAPES = {f"{MAIN}run;computed_loop": 1, f"{MAIN}run;switches": 2, f"{MAIN}run;computed_tail_call": 3,
          f"{MAIN}run;calls_with_no_frame;helper": 4, f"{MAIN}run;keeps_sp_in_rcx;helper": 5, f"{MAIN}run;keeps_sp_in_frame": 6,
          f"{MAIN}run;about_to_realign": 7, f"{MAIN}run;tables_use_rax;helper": 8, r"\[cut\];unreadable": 9}

# As in programs on klibc, the next function lies within a few bytes of the entry.
SHORT_ENTRY = """.globl _start
_start: call next; mov $60,%eax; xor %edi,%edi; syscall; hlt
next: push %rbx; movb $1,page+8192; pop %rbx; ret
.lcomm page, 16384
"""


@needs_recording
@unittest.skipUnless(platform.machine() == "x86_64", "needs hardware: x86-64")
class RealCode(Recording):
    def test_shapes(self):
        for flags in ["-O2"], ["-O2", "-fno-omit-frame-pointer"]:
            with self.subTest(flags=flags):
                self.assert_stacks(self.record_faults(self.compile("real_code.c", *flags)), SHAPES)

    def test_code_near_the_entry_is_not_the_root(self):
        self.write("entry.s", SHORT_ENTRY)
        self.command("gcc", "-nostdlib", "-static", "entry.s", "-o", "program")
        self.assert_stacks(self.record_faults("./program"), {"_start;next": 1})
