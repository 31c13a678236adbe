"""Tracepoints' payloads, branches, memory samples, and the fields of `script`."""
import json

import capture as built
from capture import Event, capture_of
from harness import Case, needs

FORMAT = """name: move
ID: 7
format:
\tfield:unsigned short common_type;\toffset:0;\tsize:2;\tsigned:0;

\tfield:char who[10];\toffset:2;\tsize:10;\tsigned:1;
\tfield:int far;\toffset:12;\tsize:4;\tsigned:1;
\tfield:int way;\toffset:%d;\tsize:4;\tsigned:1;

print fmt: "who=%%s far=%%d way=%%s", REC->who, %s, __print_symbolic(REC->way, { 0, "up" }, { 1, "down" })
"""


def traced(moves, order="<", offset=16, far="REC->far"):
    capture = capture_of({"main": 0}, Event("toy:move", built.FLAT | built.RAW, type=2, config=7), order=order)
    text = (FORMAT % (offset, far)).encode()
    capture.features[1] = (b"\x17\x08Dtracing0.6\0" + capture.pack("BBI", order == ">", 8, 4096) + b"header_page\0" + bytes(8) + b"header_event\0" + bytes(8)
                           + capture.pack("II", 0, 1) + b"toy\0" + capture.pack("IQ", 1, len(text)) + text + bytes(16))
    for who, distance, way in moves:
        capture.sample("main", raw=capture.pack("IH10sii", 20, 7, who, distance, way))
    return capture


class Tracepoints(Case):
    MOVES = [(b"a b", 3, 0), (b"a b", 3, 0), (b"c\n\033", -4, 1)]

    def test_payloads_in_either_byte_order(self):
        for order in "<>":
            self.save(traced(self.MOVES, order))
            self.assertEqual([line.split("toy:move: ")[1] for line in self.profconv("script").stdout.splitlines()],
                             ["who=a b far=3 way=up"] * 2 + ["who=c\\x0a\\x1b far=-4 way=down"])
            self.assertEqual(self.rows("-s", "trace")[0], ["66.67%", "who=a b far=3 way=up"])
            self.assertEqual(self.rows("-s", "who,toy:move.way"), [["66.67%", "a b", "up"], ["33.33%", "c\\x0a\\x1b", "down"]])

    def test_an_archive_keeps_the_fields_that_keys_name(self):
        self.profconv(self.save(traced(self.MOVES)), "-s", "way", "-o", "a.xml")
        self.assertEqual(self.rows("a.xml", "-s", "way"), self.rows("-s", "way"))
        self.assertEqual(json.loads(self.profconv("a.xml", "-s", "way", "--format=json").stdout)["events"][0]["rows"][0]["way"], "up")
        self.assertIn("unknown key 'far'", self.refusal("a.xml", "-s", "far"))
        self.assertIn("the fields of toy:move are: who far way", self.refusal("-s", "near"))

    def test_unsound_formats(self):
        self.assertIn("far=3 way=0", self.profconv("script", self.save(traced(self.MOVES, far="REC->far / REC->way"))).stdout)
        self.assertRegex(self.profconv("script", self.save(traced(self.MOVES, offset=2**30))).stdout, "toy:move: \n")

    def test_labels_of_runs_are_keys(self):
        for name, count in ("east", 3), ("west", 1):
            capture = capture_of({"main": count})
            capture.run(1, 1, labels=[f"host={name}"])
            self.save(capture, name)
        self.assertEqual(self.rows("east", "west", "--no-children", "-s", "host"), [["75.00%", "east"], ["25.00%", "west"]])


class Branches(Case):
    def setUp(self):
        super().setUp()
        capture = capture_of({"main;f;g": 0}, Event(fields=built.FLAT | built.BRANCH_STACK, branch_type=8))
        capture.load("/lib/other.so", ["far"])
        at, missed, predicted = capture.addresses, 1, 2
        taken = [at["f"], at["g"], predicted | 5 << 4] * 2 + [at["main"], at["far"], missed | 40000 << 4] + [0, 0, 0]
        capture.sample("g", 2, period=999, branches=capture.words(4, *taken))
        self.save(capture)

    def test_rows_and_stacks(self):
        self.assertEqual(self.rows("-b", "-n"), [["66.67%", "4", "app", "app", "[.] f", "[.] g", "5"], ["33.33%", "2", "app", "app", "[.] main", "[.] far", "40000"]])
        self.assertEqual(self.rows("-s", "dso_to,mispredict"), [["66.67%", "app", "N"], ["33.33%", "other.so", "Y"]])
        self.assertEqual(self.folded("-b"), {"app;f;g": 4, "app;main;far": 2})
        self.assertEqual(self.folded(), {"app;g": 2 * 999})
        self.assertRegex(self.profconv("script", "-F", "brstack").stdout, r"^( 0x\w+/0x\w+/P/-/-/5/ ){2} 0x\w+/0x\w+/M/-/-/40000/ \n")

    def test_archives_and_inputs_without_branches(self):
        self.profconv("-b", "-o", "branches.xml")
        self.assertEqual(self.rows("branches.xml", "-b"), self.rows("-b"))
        self.profconv("-o", "samples.xml")
        self.assertIn("write the archive with -b", self.refusal("samples.xml", "-b"))
        self.assertIn("no branch stacks", self.refusal(self.save(capture_of({"main": 1})), "-b"))


class Memory(Case):
    def test_accesses_weigh_their_latency(self):
        capture = capture_of({"main": 0}, Event("loads", built.FLAT | built.ADDR | built.WEIGHT | built.DATA_SRC, type=4))
        load, hit, in_l1, in_l3, remote, modified, walked = 2, 2 << 5, 8 << 5, 3 << 33, 1 << 37, 16 << 19, (4 | 32) << 26
        capture.sample("main", 5, period=777, weight=4, address=0x1000, source=load | hit | in_l1)
        capture.sample("main", weight=180, address=0x2040, source=load | hit | in_l3 | remote | modified | walked | 2 << 24)
        self.profconv(self.save(capture), "-o", "a.xml")
        for name in "perf.data", "a.xml":
            self.assertEqual(self.rows(name, "--mem-mode"), [
                ["90.00%", "180", "Remote L3 hit", "[.] main", "app", "[.] 0x0000000000002040", "HitM", "Walker miss", "Yes"],
                ["10.00%", "4", "L1 hit", "[.] main", "app", "[.] 0x0000000000001000", "N/A", "N/A", "No"]])
        self.assertEqual(self.rows("-F", "weight,sample,mem")[1], ["20", "5", "L1 hit"])
        self.assertEqual(self.profconv("script", "-F", "addr,weight,data_src").stdout.splitlines()[0].split(),
                         "1000 142 |OP LOAD|LVL L1 hit|SNP N/A|TLB N/A|LCK No 4".split())
        self.assertIn("no samples of memory", self.refusal(self.save(capture_of({"main": 1})), "--mem-mode"))


class Script(Case):
    @needs("perf")
    def test_fields_are_printed_as_perf_does(self):
        for fields in built.CHAINED, built.FLAT:
            self.save(capture_of({"main;work": 2, "main": 1}, Event(fields=fields)))
            for option in ["-Fcomm,tid", "-Fcomm,pid,tid,time", "-Fpid,cpu", "-Fevent,period", "-Fip", "-Fip,sym", "-Ftime,ip,dso",
                           "-Fcomm,ip,sym,symoff,dso", "-F+pid", "-F-period,-event", "-G"]:
                self.assertEqual(self.profconv("script", option).stdout, self.command("perf", "script", "-i", "perf.data", option).stdout, option)

    def test_bad_fields(self):
        self.save(capture_of({"main": 1}))
        for fields, said in ("cmd", "unknown field 'cmd'"), ("comm,+pid", "either a list"), ("+addr", "lack the field addr"):
            self.assertIn(said, self.refusal("script", "-F", fields))
