"""Every figure on the page is the command line's for the same question."""
import collections
import csv
import random
import re

from capture import PID, Capture, Event, capture_of, random_capture
from harness import needs_recording
from pages import PageCase, waiting_capture
from recording import Recording


def large_capture(rng):
    """Some 200,000 frames in 20 s, a third of them in a system library."""
    capture = Capture(Event())
    names = [f"f{i}" for i in range(1500)]
    capture.comm("app")
    capture.load("/bin/app", names[:1000])
    capture.load("/usr/lib/libother.so", names[1000:])
    stack = []
    for i in range(20000):
        stack = stack[:rng.randint(0, 12)] + rng.choices(names, k=rng.randint(1, 20))
        capture.sample(stack, period=rng.randint(1, 10**6), tid=PID + i % 3, time=2 * 10**9 + i * 999983)
    return capture


class Figures(PageCase):
    def assert_same(self, made=(), asked=(), **state):
        """The page was `made` with some options, and its `state` stands for those that are `asked`."""
        self.visit(view="functions", **state)
        shown = collections.Counter(tuple(row) for row in self.cells("#functions"))
        rows = self.rows(*made, *asked, "--children", "-s", "sym,dso")
        printed = collections.Counter((own, total, name[4:], binary) for total, own, name, binary in rows)
        self.assertEqual((sorted(shown - printed), sorted(printed - shown)), ([], []), (made, asked))
        return rows

    def assert_same_search(self, name, *asked, **state):
        self.visit(search=f'"{name}"', **state)
        kept, whole = (sum(self.folded(*asked, *focus).values()) for focus in ([f"--focus=^{name}$"], []))
        self.assertEqual(self.text("#found"), f"{100 * kept / whole:.2f}% ({kept:,}) in {name}" if kept else f'No results for "{name}"')

    def test_small_random_captures(self):
        for seed in range(8):
            capture, _ = random_capture(random.Random(seed))
            for made in [], ["--ignore=f3"], ["--dsos=app", "--percentage=relative"], ["--max-stack=2"]:
                self.show(*made, capture=capture)
                self.assert_same(made)
            self.show(capture=capture)
            self.assert_same([], ["--own-code"], own=1)
            self.assert_same([], [f"--tid={PID + 1}"], thread=f"thread1 ({PID + 1})")
            self.assert_same_search("f1")

    def test_a_large_capture(self):
        self.show(capture=large_capture(random.Random(1)))
        self.assertEqual(len(self.assert_same()), 1500)
        self.assert_same([], ["--own-code", "--time=3s,11.5s"], own=1, time="3,11.5")
        for name in "f7", "f1400":
            self.assert_same_search(name)
            self.assert_same_search(name, "--time=0.01s,2s", time="0.01,2")
        self.profconv("--focus=^f1..$", "-o", "out.html")
        self.assert_same(["--focus=^f1..$"], ["--time=3s,11.5s"], time="3,11.5")
        self.profconv("--time=5s,15s", "-o", "out.html")
        self.assert_same([], ["--time=7s,8s"], time="7,8")

    def test_a_range_cuts_waits_short(self):
        for made in [], ["--ignore=lock"]:
            self.show(*made, capture=waiting_capture())
            for start, end in (0.05, 0.3), (0.6505, 0.95), (0.2, 0.2005):
                self.assert_same(made, ["-e", "wall", f"--time={start}s,{end - 1e-9:.9f}s"], event="wall", time=f"{start},{end}")

    def test_the_hierarchy(self):
        self.show(capture=random_capture(random.Random(3))[0])
        self.visit(view="hierarchy")
        for _ in range(2):
            self.browser.evaluate("document.querySelectorAll('details').forEach(e => e.open = true)")
            self.browser.settle()
        report = self.profconv("-H", "--no-children", "-g", "none").stdout
        printed = [share + name for share, name in re.findall(r"^ +([\d.]+%) +(?:\[\.\] )?(\S+)", report, re.M)]
        self.assertEqual(self.browser.texts("#hierarchy-view summary, #hierarchy-view .leaf"), printed)

    def test_halves_are_rounded_alike(self):
        self.show(capture=capture_of({"a": 1, "b": 3, "c": 5, "d": 791}))
        self.assert_same()


@needs_recording
class RealFigures(PageCase, Recording):
    def test_inlined_and_standard_code(self):
        self.record_faults(self.compile("allocations.cpp", "-O2"))
        self.profconv("-o", "out.html")
        for asked, state in ([], {}), (["--own-code"], dict(own=1)):
            self.visit(view="functions", **state)
            printed = collections.Counter()
            for row in csv.DictReader(self.profconv(*asked, "--format=csv", "--no-children", "-s", "sym").stdout.splitlines()):
                printed[row["sym"]] += int(row["self"])
            shown = collections.Counter()
            for name, own in self.browser.evaluate("[...document.querySelectorAll('#functions tbody tr')].map(r => [r.cells[2].firstChild.textContent, r.cells[0].title])"):
                shown[name] += int(own.replace(",", ""))
            self.assertEqual(+shown, printed)
