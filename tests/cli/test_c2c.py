"""The cache-line report on built captures of hardware memory samples."""
import random
import re
import statistics

from capture import ADDR, CHAINED, DATA_SRC, PID, WEIGHT, Event, capture_of
from harness import ROOT, Case, needs


def source(operation, level, snoop=0):
    return operation | level << 5 | snoop << 19


HIT, MISS = 2, 4
KINDS = dict(l1=source(2, HIT | 0x8), buffer=source(2, HIT | 0x10), l2=source(2, HIT | 0x20), llc=source(2, HIT | 0x40, 2),
             local=source(2, HIT | 0x40, 0x10), remote=source(2, HIT | 0x400, 0x10), far=source(2, HIT | 0x400, 4),
             dram=source(2, HIT | 0x80, 4), far_dram=source(2, HIT | 0x100, 8), store=source(4, HIT | 0x8),
             store_miss=source(4, MISS | 0x8))
DATA = 0x7f0000000000


def memory_capture():
    capture = capture_of({"main;acquire;release;scan": 0}, Event("mem", CHAINED | ADDR | WEIGHT | DATA_SRC, type=4))
    capture.numa("0-1", "2-3", "4-5", "6-7")
    capture.mmap("//anon", DATA, 1 << 20, protection=3)
    return capture


def touch(capture, offset, kind, count=1, thread=0, function="acquire", latency=100, **options):
    capture.sample(f"main;{function}", count, address=DATA + offset, source=KINDS[kind], weight=latency,
                   **{"tid": PID + thread, "cpu": thread, **options})


def four_nodes():
    """Returns the capture and its samples, as (offset, function, kind, cpu, latency)."""
    rng, capture, samples = random.Random(4), memory_capture(), []
    for offset, function, count in (0x10, "acquire", 500), (0x14, "release", 300), (0x40, "scan", 300), (0x88, "scan", 90):
        for _ in range(count):
            samples.append((offset, function, rng.choice(list(KINDS)), rng.randrange(8), rng.randint(50, 2000)))
            touch(capture, offset, samples[-1][2], thread=samples[-1][3], function=function, latency=samples[-1][4])
    return capture, samples


def figures(report):
    return {name.strip(): value for name, value in re.findall(r"^  (\w[^:\n]*): +([\d.]+%?)$", report, re.M)}


def section(report, title):
    return [line.split() for line in report.split(title)[1].split("\n\n=")[0].splitlines() if "0x" in line]


class FourNodes(Case):
    def setUp(self):
        super().setUp()
        capture, self.samples = four_nodes()
        self.report = self.profconv(self.save(capture), "--format=c2c").stdout

    def count(self, kinds, offsets=range(256), cpus=range(8)):
        return sum(offset in offsets and kind in kinds.split() and cpu in cpus for offset, _, kind, cpu, _ in self.samples)

    def test_golden(self):
        self.assertEqual(figures(self.report)["Load Remote HITM"], str(self.count("remote")))
        self.assert_golden("four-nodes.c2c", self.report)

    @needs("perf")
    def test_figures_agree_with_perf(self):
        perf = self.command("perf", "c2c", "report", "--stdio", "-i", "perf.data").stdout
        self.assertEqual(len(figures(self.report)), 47)
        self.assertLessEqual(figures(self.report).items(), figures(perf).items())
        theirs = section(perf.split("Shared Cache Line Distribution")[0], "Shared Data Cache Line Table")
        self.assertEqual(len(theirs), 3)
        for ours, their in zip(section(self.report, "Shared Data Cache Line Table"), theirs):
            self.assertEqual([ours[i] for i in (1, 4, 11, 12, 13, 2, 5, 17, 18, 19, 6, 7, 8, 9, 10, 14, 15)],
                             [their[i] for i in (1, 4, 5, 6, 7, 8, 9, 10, 11, 12, 14, 15, 16, 17, 19, 21, 22)])

    def test_the_columns_that_perf_lacks(self):
        heading, *rest = section(self.report, "Distribution Pareto")
        hitms = self.count("local remote", range(64))
        self.assertEqual(heading[1], f"{100 * hitms / self.count('local remote far dram far_dram'):.1f}%")
        self.assertEqual(heading[3], f"{100 * hitms / self.count('local remote'):.1f}%")
        row = next(row for row in rest if "acquire" in row)
        cycles = [latency for offset, _, kind, _, latency in self.samples if offset == 0x10 and kind in ("local", "remote")]
        variation = 100 * statistics.stdev(cycles) / len(cycles)**0.5 / statistics.mean(cycles)
        self.assertEqual(row[4:12], ["0x10", "100", "***", "0x1110", f"{statistics.median(cycles):.0f}",
                                     f"{statistics.mean(cycles):.0f}", f"{variation:.1f}%", "8"])
        shares = [100 * self.count(kinds, [0x10], [6, 7]) / self.count(kinds, [0x10]) for kinds in ("local remote", "store store_miss")]
        self.assertEqual(row[-4:], ["3{", "2", f"{shares[0]:.1f}%", f"{shares[1]:.1f}%}}"])

    def test_options(self):
        def rows(*options):
            return section(self.profconv("--format=c2c", *options).stdout, "Line Table")

        self.assertEqual(len(rows("--top", "1")), 1)
        self.assertEqual([row[2] for row in rows("--double-cl")], ["1100", "90"])
        self.assertEqual(rows("--display", "rmt")[0][4], f"{100 * self.count('remote', range(64)) / self.count('remote'):.2f}%")
        self.assertEqual(self.profconv("--format=c2c", "--coalesce", "tid,iaddr").stdout.count(" acquire "), 8)
        self.assertRegex(self.profconv("--format=c2c", "-g").stdout, r"---acquire\n +main\n")
        raw = section(self.profconv("--format=c2c", "--raw").stdout, "Memory Samples")
        self.assertEqual([int(row[0]) for row in raw[:20]], sorted((sample[4] for sample in self.samples), reverse=True)[:20])

    @needs("xmllint")
    def test_it_survives_archives_and_merging(self):
        self.profconv("-o", "a.xml")
        self.command("xmllint", "--noout", "--schema", ROOT / "schemas/profconv-3.xsd", "a.xml")
        for options in [], ["-g"], ["--raw"], ["--stable"]:
            self.assertEqual(self.profconv("a.xml", "--format=c2c", *options).stdout, self.profconv("--format=c2c", *options).stdout)
        self.assertEqual(figures(self.profconv("a.xml", "perf.data", "--format=c2c").stdout)["Total records"], "2380")


class Verdicts(Case):
    def verdicts(self, *touches, options=()):
        capture = memory_capture()
        for thread, offset, kind in touches:
            touch(capture, offset, kind, 3, thread)
        return re.findall(r"^ +(\w+ sharing: .*)", self.profconv(self.save(capture), "--format=c2c", *options).stdout, re.M)

    def test_neighbours(self):
        for options in [], ["--stable"]:
            self.assertEqual(self.verdicts((0, 0, "store"), (1, 8, "local"), options=options),
                             ["false sharing: offset 0x00, offset 0x08"])

    def test_the_same_bytes(self):
        self.assertEqual(self.verdicts((0, 8, "store"), (1, 8, "remote")), ["true sharing: offset 0x08"])

    def test_both(self):
        self.assertEqual([text[:4] for text in self.verdicts((0, 0, "store"), (1, 0, "local"), (2, 32, "local"))], ["fals", "true"])

    def test_one_thread_that_moves_gets_none(self):
        self.assertEqual(self.verdicts((0, 0, "store"), (0, 8, "local")), [])
        self.assertNotIn("sharing", self.profconv("--format=c2c").stdout)

    def test_processes_share_a_line_only_through_shared_memory(self):
        for flags, lines in (2, 2), (1, 1):
            capture = memory_capture()
            capture.fork(200)
            for pid in PID, 200:
                capture.mmap("/dev/shm/ring", DATA, 0x1000, pid=pid, protection=3, flags=flags, inode=7)
                touch(capture, 0, "local", pid=pid, tid=pid)
            report = self.profconv(self.save(capture), "--format=c2c").stdout
            self.assertEqual(figures(report)["Total Shared Cache Lines"], str(lines))

    def test_no_memory_samples(self):
        self.assertIn("record --c2c", self.refusal(self.save(capture_of({"main": 1})), "--format=c2c"))
