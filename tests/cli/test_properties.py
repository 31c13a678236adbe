"""What holds for every profile, on seeded random ones."""
import collections
import random
import re

from capture import random_capture
from harness import Case, without_timeline

SEEDS = range(25)


class Properties(Case):
    def profiles(self):
        for seed in SEEDS:
            capture, truth = random_capture(random.Random(seed))
            self.save(capture)
            yield seed, truth

    def test_folded_is_the_truth_in_byte_order(self):
        for seed, truth in self.profiles():
            lines = sorted(f"{stack} {weight}\n" for stack, weight in truth.items())
            self.assertEqual(self.profconv("--format=folded").stdout, "".join(lines), seed)

    def test_self_and_children_are_the_truth(self):
        for seed, truth in self.profiles():
            own, total, whole = collections.Counter(), collections.Counter(), sum(truth.values())
            for stack, weight in truth.items():
                frames = stack.split(";")[1:]
                own[frames[-1]] += weight
                total.update(dict.fromkeys(frames, weight))
            rows = {name[4:]: (float(a[:-1]), float(b[:-1])) for a, b, name in self.rows("-s", "sym")}
            self.assertEqual(set(rows), set(total), seed)
            for name, (children, alone) in rows.items():
                self.assertTrue(alone <= children <= 100, seed)
                self.assertAlmostEqual(children, 100 * total[name] / whole, delta=0.0051, msg=seed)
                self.assertAlmostEqual(alone, 100 * own[name] / whole, delta=0.0051, msg=seed)

    def test_fractal_siblings_total_100(self):
        checked = 0
        for seed, _ in self.profiles():
            for mode in "fractal,0,callee", "fractal,15,caller", "fractal,5,2,callee":
                siblings = {}
                for line in self.profconv("-g", mode).stdout.splitlines() + ["[.]"]:
                    branch = re.search(r"--([\d.]+)%--", line)
                    column = branch.start() if branch else 0 if "[.]" in line else len(line) + 10**6
                    for deeper in [at for at in siblings if at > column]:
                        shares = siblings.pop(deeper)
                        self.assertAlmostEqual(sum(shares), 100, delta=0.0051 * len(shares), msg=(seed, mode))
                        checked += 1
                    if branch:
                        siblings.setdefault(column, []).append(float(branch[1]))
        self.assertGreater(checked, 1000)

    def test_hierarchy_parents_sum_their_rows(self):
        for seed, truth in self.profiles():
            report = self.profconv("-H", "--no-children", "-g", "none", "-F", "period,comm,dso,sym").stdout
            rows = [(len(match[0]), int(match[1])) for match in re.finditer(r"^ +(\d+)", report, re.M)]
            levels = sorted({column for column, _ in rows})
            self.assertEqual(len(levels), 3)
            self.assertEqual(sum(period for column, period in rows if column == levels[0]), sum(truth.values()))
            for i, (column, period) in enumerate(rows):
                end = next((k for k in range(i + 1, len(rows)) if rows[k][0] <= column), len(rows))
                below = [part for at, part in rows[i + 1:end] if at == column + 3]
                self.assertEqual(sum(below), 0 if column == levels[-1] else period, seed)

    def test_an_archive_gives_the_bytes_of_its_capture(self):
        views = [[], ["-H"], ["-s", "pid,cpu,sym", "-n"], ["--focus", "f[12]"], ["--stable", "--format=xml"],
                 ["--max-stack", "2", "--format=folded"], *(["--format", name] for name in ("xml", "svg", "html", "pprof"))]
        for seed, _ in self.profiles():
            self.profconv("-o", "a.xml")
            for view in views:
                self.assertEqual(self.profconv("a.xml", *view, binary=True).stdout,
                                 without_timeline(self.profconv(*view, binary=True).stdout), (seed, view))

    def test_merging_in_any_order_and_grouping(self):
        rng, total = random.Random(0), collections.Counter()
        names = []
        for seed in range(6):
            capture, truth = random_capture(rng)
            names.append(self.save(capture, f"{seed}.data"))
            total.update(truth)
        whole = self.profconv(*names, "--format=xml").stdout
        self.assertEqual(self.folded(*names), dict(total))
        for _ in range(10):
            parts = names[:]
            while len(parts) > 1:
                rng.shuffle(parts)
                count, merged = rng.randint(2, len(parts)), f"part{len(parts)}.xml"
                self.profconv(*parts[:count], "-o", merged)
                parts[:count] = [merged]
            self.assertEqual((self.folder / parts[0]).read_text(), whole)
