"""Addresses get the right name or none, in built captures."""
import os
import struct

import elf
from capture import KERNEL, Capture, capture_of
from harness import Case

KERNEL_TEXT = 0xffffffff81000000


class Demangling(Case):
    NAMES = {
        "_ZN12_GLOBAL__N_14anonEv": ("(anonymous namespace)::anon", "(anonymous namespace)::anon()"),
        "_ZN1SclEv": ("S::operator()", "S::operator()()"),
        "_ZN1SptEv": ("S::operator->", "S::operator->()"),
        "_Z3tplIPFviEEvT_": ("tpl<void (*)(int)>", "void tpl<void (*)(int)>(void (*)(int))"),
        "_ZZ4mainENKUliE_clEi": ("main::{lambda(int)#1}::operator()", "main::{lambda(int)#1}::operator()(int) const"),
        "_ZN4core3fmt5write17h0123456789abcdefE": ("core::fmt::write", "core::fmt::write::h0123456789abcdef"),
        "_RNvCs1234_7mycrate3run": ("mycrate::run", "mycrate[3c1c0]::run"),
        "camlStdlib__List__map_412": ("Stdlib.List.map", "Stdlib.List.map_412"),
        "camlQueue.$3e$3e$3d_88": ("Queue.>>=", "Queue.>>=_88"),
        "camlMain$fun_907": ("Main.fun_907", "Main.fun_907"),
        "_D3std5stdio4File5closeMFiZv": ("std.stdio.File.close", "std.stdio.File.close(int)"),
        "caml_alloc": ("caml_alloc", "caml_alloc"), "_DYNAMIC": ("_DYNAMIC", "_DYNAMIC"),
        "f": ("f", "f"), "a": ("a", "a"), "Pi": ("Pi", "Pi")}

    def test_short_full_and_none(self):
        self.save(capture_of(dict.fromkeys(self.NAMES, 1)))
        for style, option in enumerate([[], ["--demangle=full"]]):
            self.assertEqual(set(self.folded(*option)), {f"app;{names[style]}" for names in self.NAMES.values()})
        self.assertEqual(set(self.folded("--no-demangle")), {f"app;{name}" for name in self.NAMES})

    def test_overloads_stay_separate_rows(self):
        self.save(capture_of({"_Z4overi": 3, "_Z4overd": 1}))
        self.assertEqual(self.rows("--no-children", "-s", "sym"), [["75.00%", "[.] over"], ["25.00%", "[.] over"]])


class Identity(Case):
    def test_maps_are_those_of_the_samples_time(self):
        capture = capture_of({})
        capture.load("/lib/wide.so", ["left"] + [f"gap{i}" for i in range(40)] + ["right"], start=0x7000000)
        capture.fork(200)
        capture.load("/lib/over.so", ["over"], start=0x7000000)
        capture.sample("over")
        capture.sample("right", 2)
        capture.sample("left", 4, pid=200)
        self.assertEqual(self.folded(self.save(capture)), {"app;over": 1, "app;right": 2, "app;left": 4})

    def test_a_thread_has_the_name_of_the_time(self):
        capture = capture_of({"main": 2})
        capture.comm("my worker")
        capture.sample("main", 3)
        self.assertEqual(self.folded(self.save(capture)), {"app;main": 2, "my worker;main": 3})
        self.assertEqual(self.rows("--no-children", "-s", "pid"), [["100.00%", "100:my worker"]])

    def test_a_file_with_another_build_id_lends_no_names(self):
        capture = Capture()
        capture.mmap(str(self.write("app", elf.elf_file(["rebuilt"]))), 0x400000, 0x2000, build_id=b"x" * 20)
        capture.sample([0x401010])
        done = self.profconv(self.save(capture), "--format=folded")
        self.assertEqual(done.stdout, ":100;app+0x1010 1\n")
        self.assertIn("not the one that was recorded", done.stderr)

    def test_a_file_with_another_inode_lends_no_names(self):
        path = self.write("app", elf.elf_file(["other"]))
        capture = Capture()
        capture.mmap(str(path), 0x400000, 0x2000, inode=path.stat().st_ino + 1)
        capture.sample([0x401010])
        self.assertEqual(self.folded(self.save(capture)), {":100;app+0x1010": 1})

    def test_symfs_is_trusted_without_a_build_id_and_says_so(self):
        self.write("root/My App (1)/a.out", elf.elf_file(["found"]))
        capture = Capture()
        capture.mmap("/My App (1)/a.out", 0x400000, 0x2000)
        capture.sample([0x401010])
        done = self.profconv(self.save(capture), "--format=folded", "--symfs", "root")
        self.assertEqual(done.stdout, ":100;found 1\n")
        self.assertIn("on trust", done.stderr)

    def test_a_deleted_binary_is_found_by_build_id(self):
        capture = Capture()
        capture.load("/bin/gone (deleted)", ["kept"])
        capture.sample("kept")
        self.assertEqual(self.rows(self.save(capture), "-F", "dso,sym"), [["gone (deleted)", "[.] kept"]])

    def test_a_return_address_belongs_to_the_call_before_it(self):
        capture = capture_of({"caller;next;dies": 0})
        capture.sample([capture.addresses["next"] - 0x10, "dies"])
        self.assertEqual(self.folded(self.save(capture)), {"app;caller;dies": 1})

    def test_paths_that_would_block_or_exhaust(self):
        os.mkfifo(self.folder / "fifo")
        os.truncate(self.write("huge", b"\x7fELF"), 1 << 38)
        capture = capture_of({"main": 1})
        paths = [self.folder / "fifo", "/dev/zero", self.folder / "huge", self.folder]
        for i, path in enumerate(paths):
            capture.mmap(str(path), 0x1000000 * (i + 1), 0x1000, build_id=bytes([i + 1]) * 20)
            capture.sample([0x1000000 * (i + 1) + 8])
        self.assertEqual(sum(self.folded(self.save(capture)).values()), 5)

    def test_a_damaged_binary_costs_only_its_own_names(self):
        capture = capture_of({"main": 0})
        capture.load("/lib/bad.so", ["victim"])
        capture.sample("main;victim")
        capture.binaries[elf.build_id(["victim"])] = elf.elf_file(["victim"])[:0x1050]
        self.assertEqual(self.folded(self.save(capture)), {"app;main;bad.so+0x1010": 1})


class Kernel(Case):
    def setUp(self):
        super().setUp()
        capture = capture_of({"main": 0})
        capture.mmap("[kernel.kallsyms]_text", KERNEL_TEXT, 0x1000000, pid=-1, offset=KERNEL_TEXT, mode=KERNEL)
        capture.mmap("/lib/modules/1.2.3-test/disk.ko", 0xffffffffc0000000, 0x4000, pid=-1, mode=KERNEL)
        capture.sample(["main", KERNEL_TEXT + 0x110, 0xffffffffc0000020])
        self.save(capture)

    def test_another_kernel_never_gets_local_names(self):
        self.assertEqual(self.folded(), {"app;main;[kernel.kallsyms]+0xffffffff8100010f;[disk]+0x20": 1})

    def test_kallsyms(self):
        self.write("symbols", "ffffffff81000000 T _text\nffffffff81000100 T do_read\nffffffff81000200 T _etext\n"
                              "ffffffffc0000000 t disk_read\t[disk]\nffffffffc0000100 t disk_write\t[disk]\n")
        self.assertEqual(self.folded("--kallsyms", "symbols"), {"app;main;do_read;disk_read": 1})

    def test_kallsyms_out_of_order(self):
        self.write("symbols", "ffffffffc0000100 t disk_write\t[disk]\nffffffff81000100 T do_read\nffffffff81000200 T _etext\n"
                              "ffffffffc0000000 t disk_read\t[disk]\nffffffff81000000 T _text\nffffffff80000000 T before\n")
        self.assertEqual(self.folded("--kallsyms", "symbols"), {"app;main;do_read;disk_read": 1})


class Jit(Case):
    PID, CODE = 4194000, 0x7f0000000000

    def jit_capture(self):
        capture = Capture()
        capture.comm("vm", pid=self.PID)
        capture.mmap("//anon", self.CODE, 1 << 30, pid=self.PID)
        return capture

    def test_the_last_line_of_a_perf_map_wins(self):
        self.write(f"root/tmp/perf-{self.PID}.map",
                   f"{self.CODE:x} 300 old\n{self.CODE + 0x100:x} 100 Lcom/x/Y;::run (a b)\n")
        capture = self.jit_capture()
        capture.sample([self.CODE + 0x10, self.CODE + 0x110], pid=self.PID)
        self.assertEqual(self.folded(self.save(capture), "--symfs", "root"), {"vm;old;com.x.Y.run": 1})

    def test_a_jitdump_of_50000_functions_is_read_by_time(self):
        def load(time, address, name):
            body = struct.pack("<IIQQQQ", self.PID, self.PID, address, address, 16, time) + name + b"\0" + bytes(16)
            return struct.pack("<IIQ", 0, 16 + len(body), time) + body

        loads = [load(10**9, self.CODE + 16 * i, b"f%d" % i) for i in range(50000)]
        header = struct.pack("<IIIIIIQQ", 0x4A695444, 1, 40, 62, 0, self.PID, 10**9, 0)
        self.write(f"root/run/jit-{self.PID}.dump", b"".join([header, *loads, load(3 * 10**9, self.CODE, b"recompiled")]))
        capture = self.jit_capture()
        capture.events[0].clock = 1
        capture.mmap(f"/run/jit-{self.PID}.dump", 0x10000, 0x1000, pid=self.PID)
        for address, second in (0, 2), (16 * 49999, 2), (0, 4):
            capture.sample([self.CODE + address + 4], pid=self.PID, time=second * 10**9)
        self.assertEqual(self.folded(self.save(capture), "--symfs=root"), {"vm;f0": 1, "vm;f49999": 1, "vm;recompiled": 1})
        capture.events[0].clock = None
        done = self.profconv(self.save(capture), "--format=folded", "--symfs=root")
        self.assertEqual(done.stdout, "vm;f49999 1\nvm;recompiled 2\n")
        self.assertIn("clock", done.stderr)


class AnonymousCode(Case):
    def test_only_whole_huge_pages_are_taken_for_a_librarys_code(self):
        for size, name in (2 << 20, "f0"), (1 << 20, "0x40001010"):
            capture = capture_of({})
            capture.load("/lib/large.so", [f"f{i}" for i in range(9000)], start=0x40000000)
            capture.mmap("//anon", 0x40000000, size)
            capture.sample("f0")
            self.assertRegex(self.profconv(self.save(capture), "--format=folded").stdout, f"^app;.*{name} 1\n$")
