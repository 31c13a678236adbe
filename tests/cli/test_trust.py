"""Nothing is wrong or lost with status 0 and without a word."""
import gzip
import os
import pathlib
import re
import subprocess

from capture import CHAINED, IN_KERNEL, IN_USER, KERNEL, READ, SAMPLE_LAYOUT, TRAILER_LAYOUT, Capture, Event, capture_of
from harness import PROFCONV, Case


class FoldedInput(Case):
    def test_a_stack_may_look_like_a_comment(self):
        self.write("in", "# made by hand, version 2\n# 7;work 3\n#pool;work 4\n")
        self.assertEqual(self.folded("in"), {"# 7;work": 3, "#pool;work": 4})

    def test_half_a_surrogate_pair_costs_one_character(self):
        for encoding in "utf-16-le", "utf-16-be":
            self.write("in", "\ufeffa;\udc00b 1\n\ud800 2\nc 4\n".encode(encoding, "surrogatepass"))
            self.assertEqual(self.folded("in"), {"a;\ufffdb": 1, "\ufffd": 2, "c": 4})

    def test_a_stack_that_is_too_deep_is_skipped(self):
        self.write("in", "a 1\n" + "b;" * 65536 + "c 1\n")
        self.assertEqual(self.folded("in", status=3), {"a": 1})


class Limits(Case):
    def test_weights_that_would_wrap(self):
        self.write("half", f"a {2**63}\n")
        self.write("less", f"b {2**63 - 1}\n")
        self.assertEqual(sum(self.folded("half", "less").values()), 2**64 - 1)
        self.profconv("half", "-o", "half.xml")
        self.save(capture_of({"a": 1, "b": 1}, period=2**63))
        for words in ["half", "less", "less"], ["half.xml", "half"], ["perf.data"], ["diff", "half", "half"]:
            self.assertIn("more than 2^64", self.refusal(*words), words)

    def test_no_archive_is_written_that_cannot_be_read(self):
        self.write("longest", '"' * (1 << 20) + " 1\n")
        self.profconv("longest", "-o", "good.xml")
        self.assertEqual(self.folded("good.xml"), {'"' * (1 << 20): 1})
        self.write("longer", "x" * (1 << 20) + "x 1\n")
        self.assertIn("over 1 MB", self.refusal("longer", "-o", "bad.xml"))
        for name in "ab":
            self.save(capture_of({"main": 1}, *(Event(f"{name}{i}", config=i) for i in range(2049))), name)
        self.assertIn("more than 4096 events", self.refusal("a", "b", "-o", "bad.xml"))
        self.assertFalse((self.folder / "bad.xml").exists())

    def test_an_attribute_that_is_too_long_is_named(self):
        archive = self.profconv(self.write("in", "marker 1\n"), "--format=xml").stdout
        self.assertIn("over the limit of 10 MB", self.refusal(self.write("long.xml", archive.replace("marker", "x" * 10_500_000))))

    def test_a_flame_graph_leaves_out_only_its_excess(self):
        self.write("in", "".join(";".join([f"top{i}"] + ["deep"] * 999) + " 5\n" for i in range(101)))
        self.assertEqual(len(set(re.findall(r"top\d+", self.profconv("in", "--format=svg").stdout))), 101)

    def test_a_capture_that_shrinks_while_it_is_read(self):
        """The output is more than a pipe holds, so the reader is still near the start."""
        capture = capture_of({"main;work": 1})
        capture.records += capture.records[-1:] * 40000
        for kept in len(capture.data()) - 8, len(capture.data()) // 2:
            self.save(capture)
            with subprocess.Popen([*PROFCONV, "--format=script"], cwd=self.folder, stdout=subprocess.PIPE, stderr=subprocess.PIPE,
                                  text=True) as reader:
                reader.stdout.read(1)
                os.truncate(self.folder / "perf.data", kept)
                self.assertIn("while it was being read", reader.communicate(timeout=200)[1])
            self.assertEqual(reader.returncode, 2)


class Outputs(Case):
    def test_an_ending_of_no_format_is_refused(self):
        self.write("in", "main 1\n")
        for name in "out.toml", "out.yaml.gz":
            self.assertIn("picks no format", self.refusal("in", "-o", name))
            self.assertFalse((self.folder / name).exists())
        self.profconv("in", "-o", "out.toml", "--format=folded")

    def test_a_hardware_trace_is_not_dropped_by_repacking(self):
        capture = capture_of({"main": 1})
        capture.records.append(capture.record(71, capture.words(16, 0, 0, 0, 0), 0) + bytes(16))
        for content in capture.file(), capture.pipe():
            self.assertEqual(self.folded(self.save(capture, content=content)), {"app;main": 1})
            self.assertIn("hardware trace", self.refusal("--format=perf", "-o", "repacked"))
            self.assertFalse((self.folder / "repacked").exists())

    def test_pprof_begins_with_the_program(self):
        capture = capture_of({})
        capture.load("/a/liba.so.1", ["hot"])
        capture.load("/a/helper", ["rare"])
        capture.load("/z/worker", ["main"])
        capture.sample("main;hot", 5)
        capture.sample("rare")
        profile = fields_of(gzip.decompress(self.profconv(self.save(capture), "--format=pprof", binary=True).stdout))
        strings, first_mapping, period_type = profile[6], fields_of(profile[3][0]), fields_of(profile[11][0])
        self.assertRegex(strings[first_mapping[5][0]], b"worker$")
        self.assertEqual([strings[period_type[field][0]] for field in (1, 2)], [b"cycles", b"count"])

    def test_overhead_orders_rows_from_its_place_among_the_keys(self):
        capture = capture_of({"a": 0, "b": 0})
        for second, name, count in (1, "a", 1), (1, "b", 2), (2, "a", 4), (2, "b", 3):
            capture.sample(name, count, time=(second + 1) * 10**9)
        rows = self.rows(self.save(capture), "--no-children", "-s", "time,overhead,sym")
        self.assertEqual([row[1] for row in rows], ["20.00%", "10.00%", "40.00%", "30.00%"])

    def test_diff_takes_an_event_with_a_tab_in_its_name(self):
        self.save(capture_of({"main": 50}, Event("odd\tname")))
        self.assertIn("odd", self.profconv("diff", "perf.data", "perf.data").stdout)


def fields_of(message):
    """A protocol buffer's numbers and byte strings, as {field: [values]}."""
    rest, fields = iter(message), {}

    def number(byte):
        return byte if byte < 0x80 else byte & 0x7f | number(next(rest)) << 7

    for byte in rest:
        tag, value = number(byte), number(next(rest))
        fields.setdefault(tag >> 3, []).append(bytes(next(rest) for _ in range(value)) if tag & 2 else value)
    return fields


class Warnings(Case):
    def test_throttling(self):
        capture = capture_of({"main": 9})
        self.assertEqual(self.profconv(self.save(capture)).stderr, "")
        for kind in 5, 6, 5, 6:
            capture.add(kind, capture.words(capture.time, 1, 1) + capture.fields(TRAILER_LAYOUT))
        self.assertIn("throttled the sampling 2 times", self.profconv(self.save(capture), "-o", "a.xml").stderr)
        self.assertIn("throttled the sampling 4 times", self.profconv("a.xml", "perf.data", "-o", "b.xml").stderr + self.profconv("b.xml").stderr)

    def test_a_tiny_share_is_not_called_zero(self):
        capture = capture_of({"main": 1})
        capture.records += capture.records[-1:] * 25000
        capture.sample(["main"] * 127)
        capture.lost(1)
        said = self.profconv(self.save(capture)).stderr
        self.assertEqual(re.findall(r": (.*) of the (\w+) \(1\)", said), [("under 0.01%", "samples"), ("under 0.01%", "stacks")])

    def test_the_lost_share_of_a_group_that_its_leader_reads(self):
        group_and_id = 8 | 4
        capture = capture_of({"main": 0}, *(Event(name, CHAINED | READ, config=i, read_format=group_and_id, period=int(not i))
                                            for i, name in enumerate(["cycles", "instructions", "branches"])))
        capture.group()
        for i in range(1, 7):
            capture.sample("main", read=capture.words(3, i, 1, 2 * i, 2, 3 * i, 3))
        capture.lost(2)
        self.profconv(self.save(capture), "-o", "archive.xml")
        for name in "perf.data", "archive.xml":
            self.assertIn("25.00% of the samples (2) were lost", self.profconv(name).stderr)


class Names(Case):
    def test_every_sample_that_waits_gets_its_deferred_callers(self):
        capture, cookie, deferred = capture_of({"main;wait": 0}), 5, 2**64 - 640
        chain = capture.words(4, IN_KERNEL, 2**63, deferred, cookie)
        for _ in range(9000):
            capture.add(9, capture.fields(SAMPLE_LAYOUT, ip=2**63, period=1, chain=chain), KERNEL)
        capture.add(22, capture.words(cookie, 3, IN_USER, capture.addresses["wait"], capture.addresses["main"]) + capture.fields(TRAILER_LAYOUT))
        self.assertEqual([(stack[:14], count) for stack, count in self.folded(self.save(capture)).items()], [("app;main;wait;", 9000)])

    def test_a_perf_map_that_is_older_than_its_process(self):
        pid = 2**22 + os.getpid()  # beyond those of real processes
        path = pathlib.Path(f"/tmp/perf-{pid}.map")
        self.addCleanup(path.unlink)
        path.write_text("7000 100 compiled\n")
        capture = Capture()
        capture.features[3] = None
        capture.comm("vm", pid=pid, is_exec=True)
        capture.mmap("//anon", 0x7000, 0x1000, pid=pid)
        capture.sample([0x7010], pid=pid)
        self.assertEqual(self.folded(self.save(capture)), {"vm;compiled": 1})
        os.utime(path, (0, 0))
        done = self.profconv()
        self.assertNotIn("compiled", done.stdout)
        self.assertIn("older than the process", done.stderr)
