"""`trend` and `--where`, on built histories."""
import json
import re

from binary_profiles import pprof
from harness import ROOT, needs
from history import USUAL, History, costs


def scaled(stacks, factor):
    return {stack: cost * factor for stack, cost in stacks.items()}


class Changes(History):
    def test_steps_are_placed_and_named_under_a_drift(self):
        self.history(120, lambda n: scaled(costs(encode=112 if n >= 30 else 100, parse=100 if n >= 70 else 120), 1 + 0.08 * n / 119), noise=0.003)
        drift, *steps = self.trend()["changes"]
        self.assertEqual([(step["kind"], step["run"], step["cause"], round(step["percent"])) for step in steps], [("step", "30.data", "encode", 4), ("step", "70.data", "parse", -4)])
        self.assertEqual((drift["kind"], drift["point"], drift["last_point"], "cause" in drift), ("drift", 0, 119, False))
        self.assertAlmostEqual(drift["percent"], 8, delta=1.5)

    def test_a_step_far_below_the_noise_of_the_total(self):
        self.history(80, lambda n: costs(store=86 if n >= 50 else 80), noise=0.03)
        self.assertEqual([change[:3] for change in self.changes()], [("step", 50, "store")])

    def test_unchanged_code_is_quiet(self):
        for seed in range(4):
            self.history(60, lambda n: scaled(USUAL, 1.4 if n in (9, 10, 59) else 1), seed=seed)
            self.assertEqual(self.changes(), [], seed)

    def test_a_regression_and_its_fix_are_two_steps(self):
        self.history(60, lambda n: costs(encode=112 if 20 <= n < 29 else 100), noise=0.003)
        self.assertEqual(self.changes(), [("step", 20, "encode", 3), ("step", 29, "encode", -3)])

    def test_a_step_has_the_size_that_diff_gives(self):
        self.history(60, lambda n: costs(parse=168 if n >= 36 else 120))
        (step,) = self.trend()["changes"]
        across = json.loads(self.profconv("diff", "--base", *(f"runs/{n}.data" for n in range(16, 36)), "--new", *(f"runs/{n}.data" for n in range(36, 56)), "--format=json").stdout)
        self.assertEqual((step["percent"], step["diff"]["growth"]), (across["growth"]["percent"], across["growth"]))

    def test_a_step_after_failed_builds_names_the_last_good_one(self):
        self.history(30, lambda n: costs(encode=150 if n >= 15 else 100), lambda n: dict(status=int(15 <= n < 18)))
        self.assertRegex(self.trend()["changes"][0]["summary"], r"^At 18.data .* left out since 14.data")

    def test_growth_that_is_spread_over_callees_names_their_caller(self):
        self.history(40, lambda n: {**USUAL, **{f"main;render;part{i}": 12 if n >= 25 else 10 for i in range(8)}})
        self.assertEqual(self.changes(), [("step", 25, "render", 3)])

    def test_one_function_drifts_for_a_while(self):
        self.history(100, lambda n: costs(plan=60 + max(0, n - 60) / 2))
        ((kind, point, cause, percent),) = self.changes()
        self.assertEqual((kind, cause), ("drift", "plan"))
        self.assertAlmostEqual(percent, 4.9, delta=1)
        self.assertAlmostEqual(point, 60, delta=5)

    def test_steps_in_a_short_history_leave_no_drift(self):
        parse = 48, 51, 51, 51, 52, 51, 75, 77, 79, 77, 79, 77, 76, 78, 72, 76
        naps = 8, 7, 6, 6, 7, 10, 5, 8, 7, 9, 6, 49, 48, 49, 49, 49
        self.history(16, lambda n: {"main;parse": parse[n], "main;rest": 53}, lambda n: dict(asleep=naps[n]), noise=0)
        self.assertEqual([change[:2] for change in self.changes()], [("step", 6), ("step", 11)])

    def test_an_accepted_step_is_not_taken_for_noise(self):
        self.history(30, lambda n: costs(encode=400 if n >= 20 else 100))
        result = self.trend("runs", "--accept=encode", "--fail-above=5")
        self.assertEqual(result["changes"], [])
        self.assertIn("against 9 runs", self.profconv("trend", "runs", "--accept=encode", "--fail-above=5").stdout)

    def test_a_damaged_run_that_has_lost_its_labels(self):
        self.history(12, details_of=lambda n: dict(labels=[f"build={n}", "job=x"]))
        self.write("cut.data", (self.folder / "runs/5.data").read_bytes()[:9000])
        for option in "--where=job=x", "--by=build":
            self.assertIn("its labels are not known", self.refusal("trend", "runs", "cut.data", option, "--fail-above=5"))
            self.assertIn("No slower", self.profconv("trend", "cut.data", "runs", option, "--fail-above=5").stdout)

    def test_a_rename_is_no_change_and_a_new_function_or_a_sleep_is(self):
        self.history(60, lambda n: costs(**(dict(parse=0, read=120) if n >= 15 else {}), audit=20 * (n >= 30)), lambda n: dict(asleep=84 * (n >= 45)), noise=0.003)
        self.assertEqual(self.changes(), [("step", 30, "audit", 5), ("step", 45, "[waiting]", 20)])

    def test_a_dearer_replacement_counts_by_the_difference(self):
        self.history(40, lambda n: costs(emit=0, fresh=52) if n >= 20 else USUAL, noise=0.005)
        self.assertEqual(self.changes(), [("step", 20, "fresh", 3)])

    def test_a_program_of_one_function(self):
        self.history(30, lambda n: {"main": 440 if n >= 12 else 400}, noise=0.005)
        self.assertEqual(self.changes(), [("step", 12, "main", 10)])

    def test_a_new_machine_is_told_from_the_code(self):
        def on_both(is_new):
            self.history(80, lambda n: scaled(costs(parse=150 if is_new(n) else 120, store=100 if n >= 60 else 80), 1.2 if is_new(n) else 1),
                         lambda n: dict(cpu="New CPU") if is_new(n) else {})
            return [change[:3] for change in self.changes()]

        self.assertEqual(on_both(lambda n: n >= 30), [("machine", 30, None), ("step", 60, "store")])
        self.assertRegex(self.profconv("trend", "runs").stdout, r"At 30.data \(build=30\): a new machine, New CPU with 8 cores, on which a run costs (2[789]|3[01])\.\d% more")
        self.assertEqual(on_both(lambda n: n % 3 == 1), [("machine", 1, None), ("step", 60, "store")])

    def test_everything_at_once_on_one_machine_is_a_step_and_a_new_kernel_is_said(self):
        self.history(40, lambda n: scaled(USUAL, 1.2 if n >= 20 else 1), lambda n: dict(kernel="6.2") if n >= 20 else {}, noise=0.005)
        (change,) = self.trend()["changes"]
        self.assertRegex(change["summary"], r"At 20.data .*got (19|20)\.\d% slower.*The kernel changed here too, to 6.2")

    def test_exact_counts_and_shares(self):
        for number in range(12):
            self.write(f"counts/{number}", f"events: Ir\nfn=main\n1 9000000\nfn=parse\n1 {1000000 + 100000 * (number >= 7)}\n")
        self.assertEqual(self.changes("counts"), [("step", 7, "parse", 1)])
        self.history(30, lambda n: scaled(costs(emit=140 if n >= 20 else 40), 1 + n % 4))
        self.assertEqual(self.changes("runs", "--shares"), [("step", 20, "emit", 18)])


class Inputs(History):
    def test_a_label_orders_runs_in_any_files(self):
        self.history(24, lambda n: costs(plan=100 if n < 12 else 60), lambda n: dict(labels=[f"version=1.{(23 - n) // 2}", f"host={'ab'[n % 2]}"]))
        self.profconv(*self.folder.glob("runs/*"), "-o", "all.xml")
        self.write("runs/trend.html", "a report beside them")
        for source in "runs", "all.xml":
            result = self.trend(source, "--by=version")
            self.assertEqual([(point["name"], point["runs"]) for point in result["points"]], [(f"version=1.{n}", 2) for n in range(12)])
            self.assertEqual([(change["run"], change["cause"]) for change in result["changes"]], [("version=1.6", "plan")])
            self.assertEqual({point["runs"] for point in self.trend(source, "--by=version", "--where=host=b")["points"]}, {1})
        self.assertIn("without the label commit", self.refusal("trend", "runs", "--by=commit"))

    def test_the_order_of_values(self):
        for values in ["1.9", "2.0.0-beta2", "2.0.0-rc1", "2.0.0", "2.0.1"], ["-3", "007", "9", "10", "100"], ["2026-09-30", "2026-10-01", "2026-10-02", "2026-11-09", "2027-01-01"]:
            self.history(5, details_of=lambda n: dict(labels=[f"v={values[n * 2 % 5]}", f"commit=a1b2c3{n}"]))
            self.assertEqual([point["name"][2:] for point in self.trend("runs", "--by=v")["points"]], values)
        self.assertIn("is a hash", self.refusal("trend", "runs", "--by=commit"))

    def test_failed_runs_are_left_out_and_bad_input_is_named(self):
        self.history(12, lambda n: scaled(USUAL, 0.1 if 4 <= n < 8 else 1), lambda n: dict(status=int(4 <= n < 8)))
        result = self.trend()
        self.assertEqual((result["changes"], result["left_out"], len(result["points"])), ([], 4, 8))
        self.assertIn("each run failed", self.refusal("trend", "runs/5.data"))
        self.assertIn("no run has the labels", self.refusal("trend", "runs", "--where=build=99"))
        self.write("runs/notes.txt", "\0")
        self.assertIn("runs/notes.txt: it is not", self.refusal("trend", "runs", "--fail-above=5"))
        (self.folder / "runs/notes.txt").rename(self.folder / "runs/3.data")
        for _ in range(2):
            self.assertIn("runs/3.data: it is not", self.profconv("trend", "runs", "--fail-above=9", "-o", "runs/trend.json").stderr)
        self.assertEqual(self.trend()["left_out"], 5)
        (self.folder / "empty").mkdir()
        self.assertIn("a folder that has some", self.refusal("trend", "empty"))

    @needs("jsonschema")
    def test_the_formats_open_alike_and_keep_names_as_text(self):
        name = "</script>`@x`\x1b[2J"
        self.history(20, lambda n: costs(**{name: 80 if n >= 10 else 20}), lambda n: dict(labels=[f"by={name}"]))
        self.profconv("trend", "runs", *(f"--output=out.{ending}" for ending in ("txt", "md", "json", "html")))
        texts = {ending: (self.folder / f"out.{ending}").read_text() for ending in ("txt", "md", "json", "html")}
        for text in texts.values():
            self.assertIn("1 step in 20 runs.", text)
            self.assertNotIn("\x1b", text)
        self.assertNotIn("</script>`", texts["html"])
        self.assertIn("`` </script>`@x`\\x1b[2J ``", texts["md"])
        self.command("jsonschema", "-i", "out.json", ROOT / "schemas/profconv-trend-1.schema.json", own_home=False)
        self.write("step.json", json.dumps(json.loads(texts["json"])["changes"][0]["diff"]))
        self.command("jsonschema", "-i", "step.json", ROOT / "schemas/profconv-diff-1.schema.json", own_home=False)
        self.assertEqual(self.profconv("trend", "runs", "-j1", "--format=html").stdout, texts["html"])


class Gating(History):
    def test_the_newest_run_against_the_settled_past(self):
        self.history(30, lambda n: costs(encode=160 if n >= 20 else 100), noise=0.005)
        for count, status in (20, 0), (21, 1), (24, 1), (30, 0):
            result = self.trend(*(f"runs/{n}.data" for n in range(count)), "--fail-above=5", status=status)
            self.assertEqual([cause["function"] for cause in result["gate"]["causes"]], ["encode"] * status, count)
        self.assertEqual(self.trend("runs", "--fail-above=5", "--newest=10", status=1)["gate"]["new"]["runs"], 10)
        self.trend("runs", "--fail-above=5", "--newest=10", "--accept=encode")

    def test_only_a_functions_drift_fails(self):
        self.history(80, lambda n: costs(encode=100 + 32 * n / 79), noise=0.003)
        self.assertRegex(self.trend("runs", "--fail-above=5", status=1)["summary"], r"^79.data: Slower by a drift of [78]\.\d% since 0.data, in encode")
        self.trend("runs", "--fail-above=12")
        self.trend("runs", "--fail-above=5", "--accept=encode")
        self.history(80, lambda n: scaled(USUAL, 1 + 0.08 * n / 79), noise=0.003)
        self.assertEqual([change["kind"] for change in self.trend("runs", "--fail-above=5")["changes"]], ["drift"])

    def test_a_drift_is_named_in_a_function_that_dominates_or_in_the_caller_of_many(self):
        for cause, stacks_of in (("hot", lambda n: {"main;hot": 320 + 40 * n / 79, "main;read": 40, "main;write": 40}),
                                 ("load", lambda n: {**USUAL, **{f"main;load;part{i}": 10 + 3 * n / 79 for i in range(12)}})):
            self.history(80, stacks_of, noise=0.003)
            result = self.trend("runs", "--fail-above=3", status=1)
            self.assertEqual([(change["kind"], change["cause"]) for change in result["changes"]], [("drift", cause)])

    def test_a_drift_that_was_undone_passes(self):
        for mended in 60, 79:
            self.history(80, lambda n: costs(encode=100 + 32 * n / 59 * (n < mended)), noise=0.003)
            drift = self.trend("runs", "--fail-above=3")["changes"][0]
            self.assertAlmostEqual(drift["last_point"], mended - 1, delta=2)

    def test_a_drift_to_the_better_hides_no_new_step(self):
        self.history(80, lambda n: costs(encode=100 - 30 * max(0, n - 50) / 28 + 20 * (n == 79)), noise=0.003)
        self.assertIn("encode went from", self.trend("runs", "--fail-above=3", status=1)["summary"])

    def test_builds_that_were_mended_do_not_blind_it(self):
        for mended, cost in ([12], 200), ([11, 12, 13], 20):
            self.history(20, lambda n: costs(parse=cost if n in mended else 180 if n == 19 else 120), noise=0.005)
            self.assertRegex(self.trend("runs", "--fail-above=3", status=1)["summary"], "^19.data: Slower by .*: parse")
            self.trend(*(f"runs/{n}.data" for n in range(17)), "--fail-above=3")

    def test_each_kind_of_machine_is_judged(self):
        for slow in 18, 19:
            self.history(20, lambda n: costs(parse=180 if n == slow else 120), lambda n: dict(labels=[f"build={n // 2}"], cpu="AB"[n % 2]), noise=0.005)
            self.assertEqual(self.trend("runs", "--by=build", "--fail-above=3", status=1)["changes"], [])

    def test_when_it_cannot_tell(self):
        for details, reason in (dict(status=3), "failed-run"), (dict(cpu="New CPU"), "machines"):
            self.history(8, details_of=lambda n: details if n == 7 else {})
            self.assertEqual(self.trend("runs", "--fail-above=5", status=4)["gate"]["reason"], reason)
        self.assertIn("no earlier run", self.trend("runs/0.data", "--fail-above=5", status=4)["summary"])


class Where(History):
    def test_a_merged_archive_is_cut_by_the_labels_of_its_runs(self):
        self.history(6, lambda n: {f"main;on_{'abc'[n % 3]}": 100}, lambda n: dict(labels=[f"host={'abc'[n % 3]}", f"version={n // 3}"]))
        self.profconv(*self.folder.glob("runs/*"), "-o", "fleet.xml")
        self.assertEqual(self.folded("fleet.xml", "--where=host=a", "--where=host=c", "--where=version=1"), self.folded("runs/3.data", "runs/5.data"))
        self.assertEqual(self.profconv("fleet.xml", "--where=host=b", "--format=xml").stdout, self.profconv("runs/1.data", "runs/4.data", "--format=xml").stdout)
        self.assertEqual(self.rows("fleet.xml", "--where=host=b", "--no-children", "-s", "host"), [["100.00%", "b"]])
        self.assertEqual(json.loads(self.profconv("diff", "fleet.xml", "fleet.xml", "--where=host=b", "--format=json").stdout)["new"]["runs"], 2)
        self.assertIn("labels such as host=a", self.profconv("fleet.xml", "--where=host=z").stderr)
        self.assertIn("a side has no run", self.refusal("diff", "fleet.xml", "runs/0.data", "--where=host=b"))
        for name in re.findall(r"^  (\w+) +\.", self.profconv("--help").stdout, re.M):
            self.profconv("fleet.xml", "--where=host=z", "--format", name, status=2 * (name in ("script", "c2c", "perf")), binary=True)

    def test_labels_of_samples(self):
        self.write("a.pb", pprof("cpu/nanoseconds", [("main;a", [30], dict(route="/a")), ("main;b", [70], dict(route="/b"))]))
        self.assertEqual(self.rows("a.pb", "--where=route=/a", "--no-children", "-s", "sym"), [["30.00%", "[.] a"]])
