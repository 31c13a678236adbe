"""The formats of a comparison, and the runs that archives keep for it."""
import json
import random
import re
import xml.etree.ElementTree as ElementTree

from capture import Event, capture_of
from gate import Gate
from harness import ROOT, needs

BASE = {"main;load;hash": 200, "main;save;hash": 200, "main;sort": 1200, "main;lookup": 400}
SLOWER = {"main;load;hash": 200, "main;save;hash": 400, "main;sort": 1200, "main;find": 400}


class Outputs(Gate):
    def diff(self, new, *options, status=0, **details):
        return self.profconv("diff", *self.runs("base", BASE), *self.runs("new", new, **details), "--fail-above=2", *options, status=status)

    def test_every_format_has_the_same_sentence(self):
        names = [f"out.{ending}" for ending in ("txt", "md", "json", "xml", "svg", "html")]
        for new, status, start in (SLOWER, 1, "Slower by 10.0%"), (BASE, 0, "No slower"), ({"main": 1}, 0, "Faster"):
            verdict = self.diff(new, *(f"-o{name}" for name in names), status=status).stderr.removeprefix("profconv: ").strip()
            self.assertTrue(verdict.startswith(start), verdict)
            for name in names:
                self.assertIn(verdict, (self.folder / name).read_text(), name)
            for name in names[:3]:
                self.assertLess((self.folder / name).read_text().index(verdict), 20)

    def test_an_ending_must_name_a_format(self):
        self.assertIn("names no format", self.diff(BASE, "-o", "good.md", "-o", "out.jsn", status=2).stderr)
        self.assertEqual(list(self.folder.glob("good*")), [])
        self.diff(BASE, "-o", "summary", "-o", "out.json", "--format=markdown")
        self.assertTrue((self.folder / "summary").read_text().startswith("**No slower"))
        self.assertEqual(json.loads((self.folder / "out.json").read_text())["verdict"], "same")

    @needs("jsonschema")
    def test_json_follows_its_schema(self):
        for new, options, status in (SLOWER, [], 1), (SLOWER, ["--accept=save"], 0), (SLOWER, ["--shares"], 1), ({}, ["--shares"], 4):
            self.diff(new, *options, "-o", "out.json", status=status)
            self.command("jsonschema", "-i", "out.json", ROOT / "schemas/profconv-diff-1.schema.json", own_home=False)

    def test_junit_has_the_same_case_every_time(self):
        cases = [ElementTree.fromstring(self.diff(new, "--format=junit", status=status, **details).stdout).findall(".//testcase")
                 for new, status, details in ((BASE, 0, {}), (SLOWER, 1, {}), (BASE, 4, dict(cpu="Other")))]
        self.assertEqual([[case.attrib for case in found] for found in cases], [[cases[0][0].attrib]] * 3)
        self.assertEqual([[part.tag for part in case if part.tag != "system-out"] for (case,) in cases], [[], ["failure"], ["error"]])
        self.assertRegex(cases[1][0].find("failure").text, r"(?s)^Slower by.*hash: 400 ms → 600 ms.*\+200 ms from save ← main")

    def test_markdown_golden(self):
        text = self.diff(SLOWER, "--format=markdown", status=1).stdout
        self.assertIn("1. `hash`: 400 ms → 600 ms, which adds 10.0% to a run\n   - +200 ms from `save` ← `main`\n", text)
        self.assert_golden("diff.md", text)

    def test_markdown_fits_a_comment(self):
        for name, count in ("a", 100), ("b", 300):
            self.write(name, "".join(f"main;{'`' * 5000}{i} {count}\n" for i in range(400)))
        text = self.profconv("diff", "a", "b", "--top=1000", "--format=markdown", binary=True).stdout
        self.assertLessEqual(len(text), 65536)
        self.assertRegex(text[-200:].decode(), "would not fit.*\n\n</details>\n$")


class ArchivedRuns(Gate):
    def merged(self, names, archive):
        self.profconv(*names, "-o", archive)
        return archive

    def test_an_archive_gets_the_report_of_its_captures(self):
        base, new = self.runs("base", BASE), self.runs("new", SLOWER, labels=["commit=abc"])[:3]
        new.append(self.run_of(SLOWER, "root.data", Event("cpu-clock", type=1)))
        archives = self.merged(base[1:], "base.xml"), self.merged(new[1:], "new.xml")
        for options in [], ["--shares"], ["--format=json"], ["--format=html"], ["--focus=save"]:
            self.assertEqual(self.profconv("diff", *archives, *options).stdout, self.profconv("diff", *base, *new, *options).stdout)

    def test_one_slow_run_against_three_fast_ones(self):
        archive = self.merged([self.save(capture_of({"main": 2000 + i}), f"{i}.data") for i in range(3)], "base.xml")
        result = self.judge(archive, self.save(capture_of({"main": 2541})), status=1)
        self.assertEqual((result["base"]["runs"], round(result["growth"]["percent"])), (3, 27))

    def test_a_version_1_archive_may_be_a_merge(self):
        def as_version_1(capture):
            text = self.profconv(self.save(capture), "--format=xml").stdout.replace('version="3"', 'version="1"')
            return self.write("old.xml", re.sub(r'(?s)<runs>.*</runs>| run="1"', "", text))

        capture = capture_of(BASE)
        self.assertEqual(self.judge(as_version_1(capture), "perf.data", status=4)["reason"], "noise")
        capture.fork(200)
        capture.sample("main;sort", pid=200)
        self.assertEqual(self.judge(as_version_1(capture), "perf.data", status=4)["reason"], "uncounted-runs")

    def test_a_run_survives_an_archive_and_repacking(self):
        self.run_of(BASE, "perf.data", system=5, cpu_wait=7, status=2, labels=["z=<\\\t>", "a=b=c", "empty="])
        self.profconv("--format=perf", "-o", "again.data")
        for name in "perf.data", "again.data", self.merged(["perf.data"], "a.xml"):
            (run,) = ElementTree.fromstring(self.profconv(name, "--format=xml").stdout).iter("run")
            self.assertEqual([run.get(key) for key in ("elapsed", "user", "system", "cpu-wait", "status", "cpu-model", "cores", "kernel")],
                             ["2012000000", "2000000000", "5000000", "7000000", "2", "Test CPU", "8", "1.2.3-test"])
            self.assertEqual([(label.get("key"), label.get("value")) for label in run], [("a", "b=c"), ("empty", None), ("z", "<\\x5c\\x09>")])

    def test_many_runs_are_pooled_in_any_order(self):
        rng = random.Random(2)
        names = [self.run_of({"main;work": rng.randint(90, 110)}, f"{i}.data", system=i / 1000, labels=[f"host={i % 2}"]) for i in range(130)]
        self.assertEqual(self.profconv(*names[:100], "--format=xml").stdout.count("<run "), 100)
        whole = self.profconv(*names, "--format=xml").stdout
        runs = list(ElementTree.fromstring(whole).iter("run"))
        self.assertLessEqual(len(runs), 2 * 16)
        self.assertEqual(sum(int(run.get("count")) for run in runs if run[0].get("value") == "1"), 65)
        for cut in 1, 60, 101:
            rng.shuffle(names)
            parts = [self.merged(names[:cut], "a.xml"), self.merged(names[cut:], "b.xml")]
            self.assertEqual(self.profconv(*parts[::rng.choice((1, -1))], "--format=xml").stdout, whole)
        slower = self.runs("new", {"main;work": 130})
        apart, pooled = (self.judge("--base", *base, *slower, status=1)["growth"] for base in (names, [self.write("all.xml", whole)]))
        self.assertEqual(pooled["percent"], apart["percent"])
        # The spread of 32 pools is known to about an eighth.
        self.assertAlmostEqual((pooled["percent"] - pooled["low"]) / (apart["percent"] - apart["low"]), 1, delta=0.25)
