"""The verdict of `profconv diff`, on runs whose difference is known."""
import math
import re
import statistics

from capture import Event, capture_of
from gate import CLOCK, MILLISECOND, Gate, causes, moves

PASSES = [f"main;run_passes;pass{i}" for i in range(40)]
BASE = {"main;parse": 400, "main;encode": 400, "main;lookup": 400, "main;store;checksum": 400, **dict.fromkeys(PASSES, 10)}


def edited(*gone, **changed):
    """Keywords stand for stacks below main, with two underscores for a semicolon."""
    stacks = {**BASE, **{"main;" + stack.replace("__", ";"): count for stack, count in changed.items()}}
    return {stack: count for stack, count in stacks.items() if not any(name in stack for name in gone)}


class Verdicts(Gate):
    def test_no_change_passes_and_says_what_it_could_miss(self):
        result = self.change(BASE, BASE)
        self.assertEqual((result["verdict"], result["causes"], result["moved"]), ("same", [], []))
        self.assertRegex(result["summary"], r"^No slower: \+0.00% .* in 3 runs a side; a slowdown of up to 0.5% could have been missed")

    def test_a_slower_function_is_named_with_its_caller(self):
        result = self.change(BASE, edited(store__checksum=520), status=1)
        self.assertRegex(result["summary"], r"^Slower by 6.0% \([\d.]+ to [\d.]+\) in 3 runs a side: checksum went from 400 ms to 520 ms\.$")
        self.assertEqual(result["causes"][0]["callers"], [dict(added=120 * MILLISECOND, chain=["store", "main"])])

    def test_a_line_that_grew_to_the_old_cost_of_its_neighbour(self):
        for name, lines in ("base", "5 300\n6 30"), ("new", "6 360\n7 300"):
            self.write(name, f"# callgrind format\nevents: Ir\nfl=work.c\nfn=encode\n{lines}\n")
        self.assertEqual(self.judge("base", "new", status=1)["causes"][0]["line"], 7)

    def test_an_archive_that_was_filtered_is_no_match_for_a_whole_one(self):
        self.profconv(self.run_of(BASE, "whole.data"), "--focus=parse", "-o", "part.xml")
        for sides in ("whole.data", "part.xml"), ("part.xml", "whole.data"):
            self.assertEqual(self.judge(*sides, status=4)["reason"], "filtered")
        self.assertEqual(self.judge("whole.data", "part.xml", "--focus=parse", status=4)["growth"]["percent"], 0)

    def test_a_filter_that_empties_one_side_is_no_speed_up(self):
        self.assertEqual(self.change(BASE, edited("parse", read=900), "--focus=parse", status=4)["reason"], "nothing-kept")

    def test_only_a_gate_sets_the_status(self):
        names = *self.runs("base", BASE), *self.runs("new", edited(encode=520))
        self.assertIn("Slower by 6.0%", self.profconv("diff", *names).stdout)
        self.assertIn("Within the limit of 7%", self.profconv("diff", *names, "--fail-above=7").stdout)
        self.assertIn("encode", self.profconv("diff", *names, "--fail-above=5", "-q", "-o", "out.md", status=1).stderr)

    def test_everything_twice_as_slow_or_as_fast(self):
        twice = {stack: 2 * count for stack, count in BASE.items()}
        self.assertEqual(self.change(BASE, twice, status=1)["growth"]["percent"], 100)
        self.assertRegex(self.change(twice, BASE)["summary"], "^Faster by 50.0% ")

    def test_causes_are_ranked_by_what_they_add(self):
        result = self.change(BASE, edited(parse=500, audit=160), status=1)
        self.assertEqual(causes(result), [("audit", 0, 160), ("parse", 400, 500)])

    def test_many_slower_callees_blame_their_caller(self):
        self.assertEqual(causes(self.change(BASE, {**BASE, **dict.fromkeys(PASSES, 15)}, status=1)), [("run_passes", 400, 600)])

    def test_a_shared_callee_is_blamed_and_not_its_callers(self):
        def shared(count):
            return {"main;other": 1000, **{f"main;{user};malloc;step{i}": count for user in ("a", "b", "c") for i in range(20)}}

        self.assertEqual(causes(self.change(shared(10), shared(15), status=1)), [("malloc", 600, 900)])

    def test_system_time_that_was_not_sampled(self):
        self.assertEqual(causes(self.change(BASE, BASE, system=200, status=1)), [("[kernel]", 0, 200)])

    def test_user_time_without_samples_is_told_and_is_not_the_kernels(self):
        capture = capture_of(BASE, CLOCK, period=MILLISECOND)
        capture.run(3000, 3000)
        self.assertIn("33% of the CPU time (1.00 s) has no samples", self.profconv(self.save(capture, "short.data")).stderr)
        result = self.judge(*self.runs("base", BASE), "--new", "short.data", "--accept=[kernel]", status=1)
        self.assertEqual(causes(result), [("[unsampled]", 0, 1000)])
        self.assertNotIn("no samples", self.profconv("base0.data").stderr)

    def test_a_sleep_counts_and_waiting_for_a_cpu_does_not(self):
        result = self.change(BASE, BASE, asleep=300, status=1)
        self.assertEqual((result["growth"]["of"], causes(result)), ("elapsed", [("[waiting]", 0, 300)]))
        self.assertEqual(self.change(BASE, BASE, cpu_wait=3000)["verdict"], "same")

    def test_threads_that_no_longer_run_together(self):
        result = self.judge(*self.runs("base", BASE, asleep=-1000), *self.runs("new", BASE), status=1)
        self.assertEqual(causes(result), [("[waiting]", 0, 1000)])

    def test_a_program_that_only_sleeps_can_pass(self):
        sides = [word for side in ("base", "new") for word in (f"--{side}", *(self.run_of({"main": cpu}, f"{side}{cpu}", asleep=900) for cpu in (4, 5, 6)))]
        result = self.judge(*sides)
        self.assertEqual((result["verdict"], result["growth"]["of"]), ("same", "elapsed"))

    def test_cycles_count_at_one_rate_whatever_the_clock_speed(self):
        def side(name, stacks, user):
            capture = capture_of(stacks, Event("cycles:u"), period=3 * MILLISECOND)
            capture.run(2000, user)
            return self.save(capture, name)

        self.assertEqual(self.judge(side("a", BASE, 2000), side("b", BASE, 1500), status=4)["growth"]["percent"], 0)
        self.assertEqual(causes(self.judge("a", side("b", edited(parse=2800), 4400), status=1)), [("parse", 400, 2800)])

    def test_other_events_have_only_their_weight(self):
        faults = Event("page-faults", type=1, config=2)
        result = self.judge(*self.runs("base", BASE, event=faults), *self.runs("new", BASE, event=faults, system=900, asleep=900))
        self.assertEqual((result["verdict"], result["unit"]), ("same", "count"))

    def test_a_filter_leaves_only_its_samples_to_judge(self):
        self.assertEqual(self.change(BASE, edited(parse=600), "--focus=encode", asleep=500)["verdict"], "same")

    def test_a_quiet_function_stands_out_beside_a_noisy_one(self):
        def runs(side, quiet):
            return [f"--{side}", *(self.run_of({"main;noisy": noisy, "main;quiet": quiet}, f"{side}{noisy}") for noisy in (1700, 1800, 1900))]

        result = self.judge(*runs("base", 100), *runs("new", 160), status=1)
        self.assertEqual((causes(result), result["growth"]["percent"]), ([("quiet", 100, 160)], round(100 * 60 / 1900, 3)))

    def test_accepted_growth_is_shown_and_not_judged(self):
        result = self.change(BASE, edited(store__checksum=700), "--accept=^store$")
        self.assertEqual((result["verdict"], causes(result), causes(result, "accepted")), ("same", [], [("checksum", 400, 700)]))
        result = self.change(BASE, edited(store__checksum=700, parse=520), "--accept=^store$", status=1)
        self.assertEqual((result["growth"]["percent"], causes(result)), (6, [("parse", 400, 520)]))
        self.assertEqual(causes(self.change(BASE, BASE, "--accept=[waiting]", asleep=300), "accepted"), [("[waiting]", 0, 300)])

    def test_accepting_a_function_hides_no_more_than_its_growth(self):
        self.change(BASE, edited("lookup", find=400, parse=520), "--accept=find", status=1)
        self.change(BASE, edited(parse=200, encode=600), "--accept=parse")

    def test_a_name_in_brackets_is_no_pattern(self):
        self.change(BASE, edited(parse=800), "--accept=[kernel]", "--accept=[waiting]", status=1)
        self.change(BASE, BASE, "--accept=[waiting]", asleep=300)

    def test_serial_and_parallel_phases(self):
        def phases(side, serial, parallel, asleep=0):
            for i in range(3):
                capture = capture_of({"main;serial": serial, "worker;parallel": parallel}, CLOCK, period=MILLISECOND)
                capture.run(serial + parallel / 2 + asleep + i / 100, serial + parallel, asleep=asleep)
                self.save(capture, f"{side}{i}")
            return f"--{side}", *(f"{side}{i}" for i in range(3))

        self.assertEqual(causes(self.judge(*phases("base", 200, 3000), *phases("new", 1000, 3000), status=1)), [("serial", 200, 1000)])
        self.judge(*phases("base", 200, 3000), *phases("new", 1000, 3000), "--accept=serial")
        result = self.judge(*phases("base", 1500, 200), *phases("new", 1500, 2000, 300), "--accept=parallel", status=1)
        self.assertEqual(causes(result), [("[waiting]", 0, 300)])

    def test_a_pass_on_samples_alone_says_so(self):
        name = self.save(capture_of(BASE, CLOCK, period=MILLISECOND))
        self.assertIn("time that was not sampled is not judged", self.judge(*self.runs("base", BASE), name, *self.runs("new", BASE))["summary"])

    def test_callers_and_names_in_the_standard_library_are_cut_short(self):
        sort = "std::sort<" + "std::pair<int, long>, " * 5 + "int>"
        result = self.change(*({"main;other": 1000, f"main;tally;std::stable_sort;{sort}": count} for count in (200, 600)), status=1)
        self.assertEqual((result["causes"][0]["function"], result["causes"][0]["callers"][0]["chain"]), (sort, ["tally", "main"]))
        self.assertIn(": std::sort<…> went from 200 ms", result["summary"])


class Claims(Gate):
    """A pass claims that a slowdown is ruled out."""

    def noisy(self, side, cost, spread):
        return [f"--{side}", *(self.run_of({"main;work": round(cost * (1 + spread * off))}, f"{side}{i}")
                               for i, off in enumerate((-1.5, 0.5, 1, -0.5, 0, 1.5, -1, 0)))]

    def test_a_pass_needs_the_estimate_below_the_limit_and_pass_below_ruled_out(self):
        base = self.noisy("base", 1000, 0.06)
        self.assertIn("does not rule out a slowdown of 5%", self.judge(*base, *self.noisy("new", 1000, 0.06), status=4)["summary"])
        self.judge(*base, *self.noisy("new", 1000, 0.06), "--pass-below=20")
        result = self.judge(*base, *self.noisy("new", 1040, 0.06), "--pass-below=50", status=4)
        self.assertIn("is above the limit of 2%, but may be noise", result["summary"])

    def test_one_run_a_side_only_fails_what_is_gross(self):
        base = self.run_of(BASE, "base")
        for factor, status in (1, 4), (1.1, 4), (2, 1):
            self.judge(base, self.run_of({stack: round(factor * count) for stack, count in BASE.items()}, "new"), "--pass-below=999", status=status)
        self.judge(base, self.run_of(BASE, "new", asleep=100), status=4)

    def test_one_run_of_a_count_is_enough(self):
        faults = Event("page-faults", type=1, config=2)
        base, same, more = (self.save(capture_of({"main;touch": count}, faults), f"{count}") for count in (2000, 2003, 2200))
        self.judge(base, same)
        self.assertEqual(self.judge(base, more, status=1)["causes"][0]["function"], "touch")

    def paired(self, side, costs, flags="", **facts):
        """As `compare --keep` stores runs."""
        self.profconv(*(self.run_of({"main;work": cost}, f"{side}{i}", labels=[f"n={i}"], **facts) for i, cost in enumerate(costs)), "-o", side + ".xml")
        numbers = iter(range(1, 99))
        text = re.sub(r'(<run .*)flags="measured"', lambda run: f'{run[1]}pair="{next(numbers)}" flags="measured {flags}"', (self.folder / f"{side}.xml").read_text())
        return self.write(f"{side}.xml", text)

    def test_pairs_cancel_the_machine(self):
        speeds = 1000, 1300, 900, 1150
        sides = self.paired("base", speeds), self.paired("new", [round(1.04 * speed) for speed in speeds])
        self.assertEqual(round(self.judge(*sides, status=1)["growth"]["percent"]), 4)
        self.judge("--base", *(f"base{i}" for i in range(4)), "--new", *(f"new{i}" for i in range(4)), status=4)

    def test_one_core_cannot_judge_waits(self):
        costs = 1000, 1001, 1002
        base = self.paired("base", costs, "together")
        self.judge(base, self.paired("new", costs, "together", cpu_wait=500))
        self.assertEqual(self.judge(base, self.paired("new", costs, "together", asleep=100), status=4)["reason"], "waits")

    def test_the_size_is_that_without_the_recorder(self):
        base, new = self.paired("base", (2000, 2001, 2002)), self.paired("new", (2200, 2201, 2202))
        for path, plain in (base, 1000), (new, 1200):
            path.write_text(path.read_text().replace(' pair="', f' unrecorded="{plain * MILLISECOND}" pair="'))
        self.assertEqual(self.judge(base, new, status=1)["growth"]["percent"], 20)

    def test_the_recorders_cost_in_an_accepted_function_excuses_nothing_else(self):
        """Without the recorder, `chat` adds 100 ms and `parse` 200 ms."""
        for side, stacks, plain in ("base", {"main;parse": 1000}, 1000), ("new", {"main;parse": 1200, "main;chat": 500}, 1300):
            self.profconv(*self.runs(side, stacks)[1:], "-o", f"{side}.xml")
            path = self.folder / f"{side}.xml"
            path.write_text(path.read_text().replace(' elapsed="', f' unrecorded="{plain * MILLISECOND}" elapsed="'))
        result = self.judge("base.xml", "new.xml", "--accept=chat", status=1)
        self.assertEqual((round(result["growth"]["percent"]), result["causes"][0]["function"]), (20, "parse"))

    def test_a_server_that_answers_later_does_not_pass(self):
        costs = 1000, 1001, 1002
        base = self.paired("base", costs, "server")
        self.assertIn("the server's CPU time", self.judge(base, self.paired("new", costs, "server"))["summary"])
        self.assertEqual(self.judge(base, self.paired("new", costs, "server", asleep=300), status=4)["reason"], "waits")
        self.judge(base, self.paired("new", (1500, 1501, 1502), "server", asleep=300), status=1)

    def test_absolute_asserts_equal_work(self):
        def attached(side, count):
            event = Event("cpu-clock:u", type=1, is_attached=True)
            return f"--{side}", *(self.save(capture_of({"serve": count + i}, event, period=MILLISECOND), f"{side}{i}") for i in range(3))

        self.judge(*attached("base", 500), *attached("new", 1000), status=4)
        self.judge(*attached("base", 500), *attached("new", 1000), "--absolute", status=1)

    def test_a_function_whose_callees_all_grew_alike_is_the_cause(self):
        def stacks(lookup, others):
            return {"main;load": 900, "main;handle;lookup": 5 * lookup, "main;handle;render": 3 * others, "main;handle;reply": 2 * others}

        (cause,) = self.change(stacks(100, 100), stacks(140, 140), status=1)["causes"]
        self.assertEqual((cause["function"], cause["alike"]), ("handle", True))
        self.assertEqual(causes(self.change(stacks(100, 100), stacks(180, 100), status=1)), [("lookup", 500, 900)])

    def test_a_pass_is_short_and_a_failure_lists_only_what_changed(self):
        many = {f"main;f{i}": 100 for i in range(20)}
        names = *self.runs("base", many), *self.runs("new", {stack: 50 if i < 12 else 100 for i, stack in enumerate(many)})
        self.assertLessEqual(self.profconv("diff", *names).stdout.count("\n"), 8)
        self.assertIn("f19", self.profconv("diff", *names, "--top=99").stdout)
        done = self.profconv("diff", *self.runs("base", BASE), *self.runs("new", edited(parse=800)), "--fail-above=2", status=1)
        self.assertIn("parse: 400 ms → 800 ms, which adds 20.0% to a run", done.stdout)
        self.assertEqual(("encode" in done.stdout, done.stderr), (False, ""))


class Moves(Gate):
    def test_a_gain_that_is_not_quite_offset_is_a_cause(self):
        self.assertEqual(causes(self.change({"main;a": 300, "main;b": 300}, {"main;a": 495, "main;b": 135}, status=1)), [("a", 300, 495)])

    def test_what_only_moved_passes(self):
        for new, move in [(edited("lookup", find=400), ("renamed", "lookup", "find")),
                          (edited("checksum", store=400), ("inlined", "checksum", "store")),
                          (edited(parse=100, parse__scan=300), ("outlined", "parse", "scan")),
                          (edited(parse=200, encode=600), ("shifted", "parse", "encode"))]:
            result = self.change(BASE, new)
            self.assertEqual((result["verdict"], result["causes"], moves(result)), ("same", [], [move]))
            self.assertEqual(causes(self.change(BASE, {**new, "main;extra": 120}, status=1)), [("extra", 0, 120)])

    def test_forty_inlined_callees_pass(self):
        self.assertEqual(self.change(BASE, edited(";pass", run_passes=400))["verdict"], "same")

    def test_a_renamed_caller_or_a_new_wrapper_is_no_cause(self):
        for name in "run_all", "wrapper;run_passes":
            new = {stack.replace("run_passes", name): count for stack, count in edited(parse=520).items()}
            self.assertEqual(causes(self.change(BASE, new, status=1)), [("parse", 400, 520)])

    def test_a_frame_that_only_appears_is_no_cause(self):
        new = {stack.replace("main;", "main;no_longer_a_tail_call;"): count for stack, count in {**BASE, **dict.fromkeys(PASSES, 15)}.items()}
        self.assertEqual(causes(self.change(BASE, new, status=1)), [("run_passes", 400, 600)])

    def test_a_renamed_function_is_blamed_for_the_difference(self):
        result = self.change(BASE, edited("lookup", find=600), status=1)
        self.assertEqual((causes(result), result["causes"][0]["formerly"]), ([("find", 400, 600)], "lookup"))

    def test_names_are_matched_across_builds(self):
        base = capture_of({"a.isra.0": 100, "b.llvm.123": 100, "c": 100, "_ZN1m1f17h0123456789abcdefE": 100})
        new = capture_of({"a.constprop.1": 100, "b.llvm.987": 100, "c": 60, "c.cold": 40, "_ZN1m1f17hfedcba9876543210E": 100})
        self.assertEqual(self.profconv("diff", self.save(base, "a"), self.save(new, "b"), "--format=folded").stdout,
                         "".join(f"app;{name} 100 100\n" for name in ("a", "b", "c", "m::f")))

    def with_unnamed(self, name, callers, count):
        capture = capture_of({"main;parse": 1000, "main;pack": 1}, CLOCK, period=MILLISECOND)
        capture.mmap("/lib/libz.so.1", 0x7000000, 0x1000)
        capture.sample([*callers, 0x7000010], count, MILLISECOND)
        return self.save(capture, name)

    def test_unnamed_code_counts_as_its_caller(self):
        (cause,) = self.judge(*(self.with_unnamed(f"{count}", ["main", "pack"], count) for count in (300, 2900)), status=1)["causes"]
        self.assertEqual((cause["function"], cause["unnamed_in"]), ("pack", "[libz.so]"))

    def test_unnamed_code_without_a_caller_is_no_cause(self):
        result = self.judge(*(self.with_unnamed(f"{count}", [], count) for count in (300, 2900)), status=1)
        self.assertEqual((result["causes"], result["unnamed"]["object"]), ([], "[libz.so]"))


class Doubts(Gate):
    def assert_unknown(self, result, reason, advice):
        self.assertEqual((result["verdict"], result["reason"]), ("unknown", reason))
        self.assertRegex(result["summary"], f"^Cannot tell: .*{advice}")

    def test_too_few_samples_or_none(self):
        self.assert_unknown(self.change({}, {}, status=4), "noise", "longer runs")
        names = [self.save(capture_of({"main": 4, f"f{i}": 0}, CLOCK, period=MILLISECOND + i), f"{i}.data") for i in range(6)]
        self.assert_unknown(self.judge("--base", *names[:3], "--new", *names[3:], status=4), "noise", "longer runs")

    def test_too_much_noise(self):
        sides = [[f"--{side}", *(self.run_of({"main": cost}, f"{side}{cost}") for cost in (600, 1000, 1400))] for side in ("base", "new")]
        self.assert_unknown(self.judge(*sides[0], *sides[1], status=4), "noise", "longer runs")

    def test_a_failed_run(self):
        for options in [], ["--shares"]:
            result = self.judge(*self.runs("base", BASE), *self.runs("new", BASE), self.run_of(BASE, "bad", status=3), *options, status=4)
            self.assert_unknown(result, "failed-run", "a new run failed with status 3")

    def test_a_capture_of_part_of_a_command(self):
        name = self.save(capture_of(BASE, Event(is_attached=True)))
        self.assert_unknown(self.judge(name, name, status=4), "partial-run", "--shares")
        self.assertEqual(self.judge(name, name, "--shares")["verdict"], "same")

    def test_other_machines(self):
        self.assert_unknown(self.change(BASE, BASE, cpu="Other CPU", status=4), "machines", "record both on one")

    def test_lost_samples(self):
        capture = capture_of(BASE)
        capture.lost(200)
        self.assert_unknown(self.judge(self.save(capture_of(BASE), "a"), self.save(capture), status=4), "lost-samples", "-m")

    def test_unlike_inputs_are_refused(self):
        self.save(capture_of(BASE, Event("page-faults", type=1, config=2)), "faults.data")
        self.assertIn("page-faults", self.refusal("diff", self.save(capture_of(BASE)), "faults.data"))
        self.assertIn("BASE and NEW", self.refusal("diff", "perf.data"))
        self.profconv("-o", "a.folded")
        self.assertIn("only --shares", self.refusal("diff", "a.folded", "perf.data"))
        self.assertIn("only --shares", self.refusal("diff", "perf.data", "a.folded"))
        self.profconv("perf.data", "faults.data", "-o", "mixed.xml")
        self.assertIn("not all of its runs recorded cycles", self.refusal("diff", "perf.data", "mixed.xml"))


class Shares(Gate):
    BEFORE = {"main;load;hash": 1000, "main;save;hash": 1000, "main;sort": 8000}
    AFTER = {**BEFORE, "main;save;hash": 2000, "main;sort": 7000}

    def shares(self, base, new, status=0, **options):
        return self.judge(self.save(capture_of(base, **options), "a"), self.save(capture_of(new, **options), "b"), "--shares", status=status)

    def test_a_grown_share_fails_with_the_documented_interval(self):
        margin = 100 * statistics.NormalDist().inv_cdf(1 - 0.025 / 2) * math.sqrt(2 * (0.2 * 0.8 + 0.3 * 0.7) / 10000)
        for period in 1, 10**6:
            (cause,) = self.shares(self.BEFORE, self.AFTER, 1, period=period)["causes"]
            self.assertEqual((cause["function"], cause["before"], cause["after"], cause["callers"][0]["chain"]), ("hash", 20, 30, ["save", "main"]))
            self.assertAlmostEqual(cause["margin"], margin, delta=0.02)

    def test_more_of_the_same_work_and_a_new_name_pass(self):
        self.shares(self.BEFORE, {stack.replace("sort", "order"): 2 * count for stack, count in self.BEFORE.items()})

    def test_spread_between_runs_widens_the_interval(self):
        def runs(side, shares):
            return [f"--{side}", *(self.write(f"{side}{i}", f"hot {share}\nrest {5000 - share}\n") for i, share in enumerate(shares))]

        self.judge(*runs("base", [1000] * 3), *runs("new", [1300] * 3), "--shares", status=1)
        self.judge(*runs("base", [800, 1000, 1200]), *runs("new", [1100, 1300, 1500]), "--shares")

    def test_too_few_samples(self):
        self.assertEqual(self.shares({"a": 4, "b": 6}, {"a": 6, "b": 4}, 4)["reason"], "noise")

    def test_folded_periods_are_not_taken_for_counts(self):
        margin = self.shares(self.BEFORE, self.AFTER, 1, period=10**9)["causes"][0]["margin"]
        for name in "a", "b":
            self.profconv(name, "-o", f"{name}.folded")
        self.assertGreaterEqual(self.judge("a.folded", "b.folded", "--shares", status=4)["functions"][0]["self"]["margin"], margin)
