"""Inputs that are large enough for every stage to use its threads."""
import collections
import random
import struct

import capture as built
from capture import Capture, Event
from harness import Case

NAMES = [f"f{i}" for i in range(5000)]


class AnyNumberOfThreads(Case):
    def assert_same_bytes(self, *words):
        alone = self.profconv(*words, "-j1", binary=True).stdout
        self.assertGreater(len(alone), 100000, words)
        self.assertTrue(alone == self.profconv(*words, "-j5", binary=True).stdout, words)
        return alone

    def test_many_stacks(self):
        rng, capture, truth = random.Random(1), Capture(), collections.Counter()
        capture.load("/bin/app", NAMES)
        for tid in 100, 101:
            capture.comm(f"thread{tid}", tid=tid)
        for i in range(36000):
            stack, tid = rng.choices(NAMES[:4], k=rng.randint(1, 3)) + rng.choices(NAMES, k=2), 100 + (i % 9 == 0)
            capture.sample(stack, period=1 + i % 3, tid=tid)
            truth[";".join([f"thread{tid}", *stack])] += 1 + i % 3
        self.save(capture)
        self.assertEqual(self.folded("-j5"), truth)
        for options in [], ["-g", "callee"], ["--hierarchy"], ["--format=xml"], ["--format=script"]:
            self.assert_same_bytes(*options)
        children = collections.Counter()
        for stack, weight in truth.items():
            children.update(dict.fromkeys(stack.split(";")[1:], weight))
        self.assertEqual({name: share for share, _, name in self.rows("-s", "sym", "-j5")},
                         {f"[.] {name}": f"{100 * weight / sum(truth.values()):.2f}%" for name, weight in children.items()})

    def test_stack_copies(self):
        """The binary has no unwind tables, so its frame pointers are followed."""
        rng, truth, base = random.Random(2), collections.Counter(), 0x7000_0000
        capture = Capture(Event(fields=built.FLAT | built.REGS_USER | built.STACK_USER, register_mask=7 << 6))
        capture.comm("app")
        capture.load("/bin/app", NAMES[:50])
        for _ in range(3000):
            stack = NAMES[:1] + rng.choices(NAMES[1:50], k=rng.randint(1, 30))  # the first is the entry point
            callers = [capture.addresses[name] for name in stack[-2::-1]] + [0]
            copy = b"".join(struct.pack("<QQ", base + 16 * (i + 1), caller) for i, caller in enumerate(callers))
            capture.sample(stack[-1], registers=capture.words(2, base, base, capture.addresses[stack[-1]]),
                           copy=capture.words(len(copy)) + copy + capture.words(len(copy)))
            truth[";".join(["app", *stack])] += 1
        self.save(capture)
        for threads in "-j1", "-j5":
            self.assertEqual(self.folded(threads), truth)

    def test_graphs_larger_than_a_buffer(self):
        rng = random.Random(3)
        self.write("deep", "".join(";".join(rng.choices(NAMES[:12], k=400)) + " 1\n" for _ in range(150)))
        self.assertGreater(len(self.assert_same_bytes("deep")), 12 << 20)
