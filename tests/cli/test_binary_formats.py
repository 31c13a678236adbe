"""Reading pprof and JFR."""
import gzip
import random

from binary_profiles import field, jfr, jfr_seed, message, pprof, pprof_seed
from capture import random_capture
from harness import GOLDEN, Case

CPU = "samples/count cpu/nanoseconds"


class Pprof(Case):
    def test_the_default_type_is_the_named_one_or_else_the_last(self):
        for default, weight in (None, 3), ("a", 1), ("b", 2000):
            self.write("in", pprof("a/count b/microseconds c/bytes", [("main", [1, 2, 3])], default))
            self.assertEqual(self.folded("in"), {"main": weight})

    def test_units_and_true_counts(self):
        self.write("in", pprof("energy/joules " + CPU, [("main", [9, 3, 3000])]))
        self.assertEqual(self.folded("in", "--weight=samples"), {"main": 3})
        self.assertRegex(self.profconv("in", "--format=xml").stdout, r'name="cpu" kind="cpu-time" unit="nanoseconds"[^>]*>\s*<event id="2" name="energy-joules"')

    def test_any_encoding_of_numbers_and_ids(self):
        samples = [("main;a>b;c", [1, 1 << 40]), ("main;?", [1, 5]), ("", [1, 2])]
        for packed, spacing in (True, 1), (False, 1 << 40):
            self.write("in", gzip.compress(pprof(CPU, samples, packed=packed, spacing=spacing)))
            self.assertEqual(self.folded("in"), {"main;a;b;c": 1 << 40, "main;program+0x1004": 5, "[no stack]": 2})
        self.assertIn("main;a;c", self.folded("in", "--no-inline"))
        self.assertIn("main main.go:4;a main.go:1;b main.go:1;c main.go:1", self.folded("in", "--lines"))

    def test_negative_values_are_an_event_of_their_own(self):
        self.write("in", pprof("space/bytes", [("grew", [7]), ("shrank", [-5]), ("least", [-1 << 63])]))
        self.assertIn("negative values", self.profconv("in").stderr)
        self.assertEqual(self.folded("in"), {"grew": 7})
        self.assertEqual(self.folded("in", "--event=space-negative"), {"shrank": 5, "least": 1 << 63})

    def test_labels_pass_through_archives_and_the_writer(self):
        self.write("in", pprof(CPU, [("main", [1, 3], dict(route="/a=b", size=-8, comm="server")), ("main", [1, 1], dict(route="007"))]))
        self.profconv("in", "-o", "out.xml")
        self.profconv("out.xml", "-o", "out.pprof")
        for name in "in", "out.pprof":
            rows = self.rows(name, "--event=cpu", "--no-children", "-F", "period,comm,label")
            self.assertEqual([row[:2] for row in rows], [["3", "server"], ["1", "[unknown]"]])
            self.assertRegex(rows[0][2] + rows[1][2], r"^route=/a=b\W+size=-8route=007$")

    def test_round_trip(self):
        names = [self.save(random_capture(random.Random(seed))[0], f"{seed}.data") for seed in range(12)]
        for name in *names, GOLDEN / "version-2.xml", self.write("cut.jfr", jfr([("ExecutionSample", 1, "t", "[cut];a.so.f")])):
            self.profconv(name, "-o", "out.pprof")
            self.assertEqual(self.folded("out.pprof"), self.folded(name), name)
            self.assertEqual(*(sorted(self.rows(path, "--no-children", "-F", "period,pid,dso")) for path in (name, "out.pprof")))
        self.assertIn('cut="1"', self.profconv("out.pprof", "--format=xml").stdout)

    def test_a_cut_file_gives_the_samples_that_have_their_names(self):
        whole = pprof(CPU, [("main;first", [1, 1]), ("main;last", [1, 2])])
        self.write("in", whole[:-2])
        self.assertEqual(self.folded("in", status=3), {"main;first": 1})
        for size in range(6, len(whole), 7):
            self.write("in", whole[:size])
            self.assertRegex(self.profconv("in", status=3 if b"main.go2\4main" in whole[:size] else 2).stderr, "cut short|missing")

    def test_bad_samples_are_named(self):
        for sample, cause in (message(99, 1), "frame that is missing"), (message(1), "one value for each type"), (message(b"\1" * 70000, 1), "too many"):
            self.write("in", pprof("cpu/ns", [("main", [1])]) + field(2, sample))
            self.assertRegex(self.profconv("in", status=3).stderr, f"sample 2 .*{cause}")

    def test_folded_stacks_are_not_taken_for_it(self):
        for text in "\nmain;a 1\n", "2a 1\n", "hahaha 1\n", "FLR 1\n", "x" * 99 + " 1\n":
            self.write("in", text)
            self.assertEqual(sum(self.folded("in").values()), 1)
        self.write("in", pprof_seed())
        self.profconv("in")


class Jfr(Case):
    def test_ids_hold_within_a_chunk_and_times_are_kept(self):
        self.write("in", jfr([("ExecutionSample", 5, "main", "a/B.run;a/B.é𝒳"), ("ExecutionSample", 600000, "main", "a/B.run;libc.so.read")])
                   + jfr([("ExecutionSample", 5, "other", "[cut];C.deep")], second=2))
        self.assertEqual(self.folded("in"), {"main;a.B.run;a.B.é𝒳": 1, "main;a.B.run;read": 1, "other;[cut];C.deep": 1})
        self.assertEqual(self.folded("in", "--time=1.5,1.7", "--lines"), {"main;a.B.run B:7;read": 1})
        self.assertIn(["libc.so", "[.] read"], self.rows("in", "--no-children", "-F", "dso,sym"))

    def test_weights(self):
        self.write("in", jfr([("JavaMonitorEnter", 1, "t", "A.f", 7, "a/Lock"), ("ObjectAllocationInNewTLAB", 2, "t", "A.f", 0, "B", 16, 4096),
                              ("ObjectAllocationOutsideTLAB", 3, "t", "A.f", 0, "B", 1 << 60), ("WallClockSample", 4, "t", "A.f", 5)]))
        for event, weight in ("lock", 7000), ("tlab-allocation", 4096 + (1 << 60)), ("wall-clock", 5):
            self.assertEqual(self.folded("in", "--event", event), {"t;A.f": weight})
        self.assertIn("class=a.Lock", self.profconv("in", "-s", "label").stdout)

    def test_a_cut_file_gives_what_was_intact(self):
        samples = [("ExecutionSample", tick, "t", "A.f") for tick in range(3)]
        for content, count in (jfr(samples) + jfr(samples)[:-9], 3), (jfr(samples) + b"FLR", 3), (jfr(samples, pools_first=True)[:-1], 2):
            self.write("in", content)
            self.assertEqual(self.folded("in", status=3), {"t;A.f": count})
        self.write("in", jfr_seed()[:90])
        self.assertIn("chunk 1 is cut short", self.refusal("in"))
        self.write("in", b"FLR\0\0\0\0\x09" + bytes(99))
        self.assertIn("version 0.9", self.refusal("in"))
