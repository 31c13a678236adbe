"""Stack copies of aarch64 and i386 give their known stacks, on any host."""
import re
import struct

from capture import CHAINED, REGS_USER, STACK_USER, Capture, Event
from harness import Case, needs, needs_i386
from truth import FRAMES, NO_TABLES, TREE, TREE_WITHOUT_INLINES, whole

SIGNED = "-mbranch-protection=pac-ret+leaf"


class Snapshots(Case):
    def capture(self, source, *flags):
        """Run a program with snapshots.c, and make a capture of what that writes."""
        done = self.command(*self.EMULATOR, self.compile(source, self.source("snapshots.c"), *self.FLAGS, *flags, compiler=self.COMPILER),
                            binary=True)
        capture = Capture(Event(fields=CHAINED | REGS_USER | STACK_USER, register_mask=2**self.REGISTERS - 1))
        capture.features[6] = capture.text(self.MACHINE)
        capture.comm("program", is_exec=True)
        for *numbers, path in re.findall(r"^(\w+)-(\w+) ..x. (\w+) .* (/.*)", done.stderr, re.M):
            start, end, offset = (int(number, 16) for number in numbers)
            capture.mmap(path, start, end - start, offset=offset)
        rest = memoryview(done.stdout)
        while rest:
            *registers, size = struct.unpack_from(f"<{self.REGISTERS + 1}Q", rest)
            copy, rest = bytes(rest[8 * self.REGISTERS:][:8 + size]), rest[8 * self.REGISTERS + 8 + size:]
            capture.sample(registers[-1:], registers=capture.words(self.ABI, *registers), copy=copy + capture.words(size))
        return capture

    def check(self, source, truth, *flags):
        with self.subTest(source=source, flags=flags):
            self.assert_stacks(self.folded(self.save(self.capture(source, *flags)), "--symfs=/"), truth)


@needs("aarch64-linux-gnu-gcc", "qemu-aarch64")
class Aarch64(Snapshots):
    """At -O2, leaf has no frame, and its caller is only in the link register."""

    MACHINE, REGISTERS, ABI, COMPILER, FLAGS = "aarch64", 33, 2, "aarch64-linux-gnu-gcc", []
    EMULATOR = ["qemu-aarch64", "-cpu", "max,sve=off,pauth-impdef=on", "-L", "/usr/aarch64-linux-gnu"]

    def test_tables(self):
        self.check("tree.c", whole(TREE), "-O2")
        for flags in ["-O0"], ["-O2", "-static"], ["-O2", "-fomit-frame-pointer"]:
            self.check("frames.c", FRAMES, *flags)

    def test_no_tables(self):
        self.check("tree.c", whole(TREE_WITHOUT_INLINES), "-O2", *NO_TABLES)
        for flags in ["-O0"], ["-O2"], ["-Os", "-static", "-fomit-frame-pointer"]:
            self.check("frames.c", FRAMES, *flags, *NO_TABLES)

    def test_assembly(self):
        routines = "frameless", "before_its_record", "may_have_called", "other_link", "other_column"
        self.check("assembly.c", whole({f"run;{name}": count for count, name in enumerate(routines, 1)}), "-O2")

    def test_signed_return_addresses(self):
        for flags in ["-O0", SIGNED], ["-O2", "-static", SIGNED + "+b-key"], ["-O2", "-march=armv8.3-a", SIGNED + "+bti", *NO_TABLES]:
            self.check("frames.c", FRAMES, *flags)

    def test_a_capture_that_was_cut_off_names_no_cpu(self):
        self.write("perf.data", self.capture("tree.c", "-O2").file(finished=False))
        self.assert_stacks(self.folded("--symfs=/", status=3), whole(TREE))


@needs_i386
class I386(Snapshots):
    MACHINE, REGISTERS, ABI, COMPILER, FLAGS, EMULATOR = "i686", 9, 1, "gcc", ["-m32"], []

    def test_a_capture_of_a_32_bit_machine(self):
        self.check("tree.c", whole(TREE), "-O2")
