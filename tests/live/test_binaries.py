"""Binaries and debug files as they ship."""
import functools
import http.server
import lzma
import re
import shutil
import threading

from harness import PERF_RECORD, Case, needs, needs_perf, under
from truth import TREE, TREE_WITHOUT_INLINES


@needs_perf
class DebugFiles(Case):
    def tree(self, *options, **more):
        return under(self.folded(*options, **more), "run")

    def split(self):
        """Strip the program, and return its build id."""
        self.compile("tree.c", "-O2", "-Wl,--build-id")
        self.command("objcopy", "--only-keep-debug", "program", "symbols")
        self.command("strip", "program")
        return re.search(r"Build ID: (\w+)", self.command("readelf", "-n", "program").stdout)[1]

    def test_stripped_code_has_no_name_rather_than_a_wrong_one(self):
        self.split()
        self.perf_record("./program")
        done = self.profconv("--format=folded", "--dsos=program")
        self.assertEqual({line.split(";")[-1][:10] for line in done.stdout.splitlines()}, {"program+0x"})
        self.assertIn("stripped", done.stderr)

    def test_a_symbol_without_a_size_does_not_claim_hidden_code(self):
        self.write("marker.s", '.text\n.globl marker\n.type marker,@function\nmarker: ret\n.section .note.GNU-stack,"",@progbits\n')
        self.command("gcc", "-O2", "-s", "-shared", "-fPIC", "-DNAME=hot", "-DCOUNT=9", "marker.s", self.source("plugin.c"), "-o", "a.so")
        self.perf_record(self.compile("host.c"), "./a.so")
        self.assertNotIn("marker", self.profconv().stdout)
        self.assertIn(18, under(self.folded(), "entry").values())

    def test_a_debug_link_with_the_binarys_own_name(self):
        self.split()
        shutil.move(self.folder / "symbols", self.write(".debug/program", ""))
        self.command("objcopy", "--add-gnu-debuglink=.debug/program", "program")
        self.perf_record("./program")
        self.assertEqual(self.tree(), TREE)

    def test_a_build_id_folder(self):
        build_id = self.split()
        shutil.move(self.folder / "symbols", self.write(f"debug/.build-id/{build_id[:2]}/{build_id[2:]}.debug", ""))
        self.perf_record("./program")
        self.assertEqual((self.tree(), self.tree("--debug-dir", "debug")), ({}, TREE))

    def test_perfs_cache_after_deletion(self):
        self.command(*PERF_RECORD, "-o", "perf.data", "-m2048", "-e", "page-faults/period=1/u", "--user-callchains", "--call-graph=dwarf",
                     self.compile("tree.c", "-O2"))
        (self.folder / "program").unlink()
        self.assertEqual(self.tree(), TREE)

    def test_minidebuginfo(self):
        self.split()
        self.command("strip", "-g", "symbols")
        self.write("mini.xz", lzma.compress((self.folder / "symbols").read_bytes()))
        self.command("objcopy", "--add-section", ".gnu_debugdata=mini.xz", "program")
        self.perf_record("./program")
        self.assertEqual(self.tree(), TREE_WITHOUT_INLINES)

    def test_compressed_sections_and_split_dwarf(self):
        for flag in "-gz=zlib", "-gsplit-dwarf", "-gdwarf-4", "-flto":
            self.perf_record(self.compile("tree.c", "-O2", "-fno-ipa-cp", flag))
            self.assertEqual(self.tree(), TREE, flag)

    @needs("dwp")
    def test_a_dwp_package(self):
        self.perf_record(self.compile("tree.c", "-O2", "-gsplit-dwarf", "-gdwarf-4"))
        self.command("dwp", "-e", "program")
        next(self.folder.glob("*.dwo")).unlink()
        self.assertEqual(self.tree(), TREE)

    @needs("dwz")
    def test_dwz(self):
        self.compile("tree.c", "-O2", name="twin")
        self.compile("tree.c", "-O2", "-Wl,-z,lazy")
        self.command("dwz", "-m", "common.debug", "-M", self.folder / "common.debug", "program", "twin")
        self.perf_record("./program")
        self.assertEqual(self.tree(), TREE)

    def test_debuginfod_only_on_request(self):
        shutil.move(self.folder / "symbols", self.write(f"site/buildid/{self.split()}/debuginfo", ""))
        requests = []

        class Handler(http.server.SimpleHTTPRequestHandler):
            def log_message(self, *_):
                requests.append(self.path)

        server = http.server.HTTPServer(("127.0.0.1", 0), functools.partial(Handler, directory=self.folder / "site"))
        threading.Thread(target=server.serve_forever).start()
        self.addCleanup(server.server_close)
        self.addCleanup(server.shutdown)
        env = dict(DEBUGINFOD_URLS=f"http://127.0.0.1:{server.server_port}", no_proxy="127.0.0.1")
        self.command(*PERF_RECORD, "-o", "perf.data", "-N", "--buildid-mmap", "-m2048", "-e", "page-faults/period=1/u", "--user-callchains",
                     "--call-graph=dwarf", "./program")
        self.assertEqual((self.tree(env=env), requests), ({}, []))
        self.assertEqual(self.tree("--debuginfod", env=env), TREE)

    def test_a_rebuilt_binary_lends_no_names(self):
        for options in [], ["-z"], ["-B"]:
            self.perf_record(*options, self.compile("tree.c", "-O2"))
            self.compile("tree.c", "-O2", "-Dleaf=wrong", "-Drun=wrong_too", "-O1")
            done = self.profconv()
            self.assertNotIn("wrong", done.stdout, options)
            self.assertIn("not the one that was recorded", done.stderr, options)


@needs_perf
class Layouts(Case):
    def check_libraries(self, *flags):
        names = [self.compile("plugin.c", "-O2", "-shared", "-fPIC", f"-DNAME={name}", f"-DCOUNT={count}", *flags, name=f"{name}.so")
                 for name, count in (("one", 9), ("two", 14))]
        self.perf_record(self.compile("host.c"), *names)
        stacks = under(self.folded(), "entry")
        self.assertEqual((stacks["entry;one"], stacks["entry;two"]), (9, 28))

    def test_dlclose_dlopen_and_fork(self):
        self.check_libraries()

    @needs("ld.lld", "ld.mold")
    def test_libraries_from_lld_and_mold(self):
        self.check_libraries("-fuse-ld=lld")
        self.check_libraries("-fuse-ld=mold")

    def test_a_second_executable_segment_after_a_large_bss(self):
        source = self.source("tree.c").read_text().replace("FUNCTION void mid", '__attribute__((section("far"))) FUNCTION void mid')
        self.write("far.c", "char large[64 << 20];\n" + source)
        self.command("gcc", "-g", "-O2", "-I", self.source("."), "-Wl,--section-start=far=0x9000000", "far.c", "-o", "program")
        self.perf_record("./program")
        stacks = under(self.folded(), "run")
        self.assertEqual((stacks["run;mid;leaf"], stacks["run;mid;outer;inner"]), (30, 7))
