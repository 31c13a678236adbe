"""V8's, speedscope's and the Firefox Profiler's JSON as inputs."""
import collections
import json
import random

from capture import Event, capture_of, random_capture
from harness import GOLDEN, Case, parse_folded
from json_profiles import FIREFOX_VERSIONS, cpuprofile, firefox, nested_cpuprofile, speedscope
from truth import TREE

SAMPLES = [(("a", "b"), 3), (("a", "c", "b"), 5), (("a",), 7), (("a", "b"), 11)]


def truth_of(samples, thread=(), scale=1):
    stacks = collections.Counter()
    for stack, weight in samples:
        stacks[";".join(thread + stack)] += weight * scale
    return dict(stacks)


def layouts(samples):
    """Each with its true folded stacks."""
    for build in cpuprofile, nested_cpuprofile:
        yield build(samples), truth_of(samples, scale=1000)
    for evented in False, True:
        yield speedscope(samples, "microseconds", evented), truth_of(samples, ("main",), 1000)
    for version in FIREFOX_VERSIONS:
        yield firefox(samples, version), truth_of(samples, ("main",))


def shuffled(value, rng):
    if isinstance(value, dict):
        return {key: shuffled(value[key], rng) for key in rng.sample(list(value), len(value))}
    return [shuffled(item, rng) for item in value] if isinstance(value, list) else value


class JsonCase(Case):
    def saved(self, document):
        return self.write("input", json.dumps(document))

    def stacks(self, document, *words, **options):
        return self.folded(self.saved(document), *words, **options)

    def assert_fault(self, document, cause, status):
        self.assertIn(cause, self.profconv(self.saved(document), status=status).stderr)


class EveryLayout(JsonCase):
    def test_stacks_and_weights_whatever_the_order_of_keys(self):
        for seed in range(4):
            rng = random.Random(seed)
            samples = [(tuple(rng.choices(["f", "g h", "é😀", '"'], k=rng.randint(1, 6))), rng.randint(1, 10 ** rng.randint(1, 11))) for _ in range(40)]
            for document, truth in layouts(samples):
                self.assertEqual(self.stacks(shuffled(document, rng)), truth, seed)

    def test_long_files_are_recognised_whatever_comes_first(self):
        for document, truth in layouts(SAMPLES * 6000):
            self.assertEqual(self.stacks(dict(reversed(document.items()))), truth)

    def test_a_cut_file_gives_no_more_than_it_had(self):
        for document, truth in layouts(SAMPLES):
            text = json.dumps(document)
            has_stacks = False
            for size in range(30, len(text), 67):
                done = self.profconv(self.write("cut", text[:size]), "--format=folded", status=None)
                has_stacks |= bool(done.stdout)
                self.assertEqual(done.returncode, 3 if has_stacks else 2, text[:size])
                for stack, weight in parse_folded(done.stdout).items():
                    if "samples" not in document or '"samples": [' in text[:size - 1]:  # Else V8's hit counts serve.
                        self.assertLessEqual(weight, truth[stack], text[:size])
            self.assertEqual(self.folded(self.write("cut", text[:-1]), status=3), truth)
            self.assertIn("cut short", self.profconv("cut", status=3).stderr)
            self.assertIn(f"broken near byte {len(text) + 1}", self.profconv(self.write("more", text + "x"), status=3).stderr)

    def test_times_are_kept(self):
        for document, window in ((cpuprofile(SAMPLES), "5.000003,5.000004"), (nested_cpuprofile(SAMPLES), "5.000003,5.000004"),
                                 (speedscope(SAMPLES, "seconds"), "3,4"), (speedscope(SAMPLES, "seconds", True), "3,4"),
                                 (firefox(SAMPLES, 49), "0.001,0.0015"), (firefox(SAMPLES, 60), "0.001,0.0015")):
            self.assertEqual([stack.removeprefix("main;") for stack in self.stacks(document, "--time", window)], ["a;c;b"])
        self.assertIn("needs the times", self.refusal(self.saved(speedscope(SAMPLES, "bytes")), "--time", "3,4"))

    def test_other_files_are_not_claimed(self):
        for document in dict(nodes=[dict(id=1)]), dict(traceEvents=[], samples=[{}]), dict(meta=dict(version=27), libs=[], threads=[]):
            self.assertIn("nor of another format", self.refusal(self.saved(document)))
        self.assertEqual(self.folded(self.write("in", '{closure};{"nodes" 3\n')), {'{closure};{"nodes"': 3})

    def test_limits_of_depth(self):
        deep = [(("f",) * 65537, 1)]
        for document in cpuprofile(deep), speedscope(deep), firefox(deep):
            self.assert_fault(document, "more than 65536 frames", 2)
        self.assertIn("nested more than", self.refusal(self.write("in", '{"shared":{"frames":' + "[" * 200000)))


class V8(JsonCase):
    def test_negative_deltas_reorder_the_samples(self):
        document = dict(cpuprofile(SAMPLES[:3], start=0), timeDeltas=[10, 20, -5], endTime=100)
        self.assertEqual(self.stacks(document), {"a;b": 15000, "a": 5000, "a;c;b": 70000})

    def test_counts_serve_where_times_are_missing(self):
        document = cpuprofile(SAMPLES)
        self.assertEqual(self.stacks(dict(document, timeDeltas=[1]), status=3), {"a;b": 2, "a;c;b": 1, "a": 1})
        self.assertEqual(self.stacks(dict(nodes=document["nodes"])), {"a": 1, "a;b": 1, "a;c": 1, "a;c;b": 1})

    def test_anonymous_functions_have_their_places(self):
        for build in cpuprofile, nested_cpuprofile:
            self.assertEqual(self.stacks(build([(("",), 1)])), {"(anonymous) app.js:7": 1000})

    def test_nodes_may_name_their_parents(self):
        document = cpuprofile(SAMPLES)
        for node in document["nodes"]:
            for child in node.pop("children"):
                document["nodes"][child - 1]["parent"] = node["id"]
        self.assertEqual(self.stacks(document), truth_of(SAMPLES, scale=1000))

    def test_faults(self):
        for place, change, cause in ((2, dict(children=[1]), "own ancestor"), (2, dict(children=[4]), "two parents"),
                                     (2, dict(id=2), "two nodes"), (2, dict(callFrame={}), "no functionName")):
            document = cpuprofile(SAMPLES)
            document["nodes"][place].update(change)
            self.assert_fault(document, cause, 2)
        self.assert_fault(dict(cpuprofile(SAMPLES), samples=[3, 77]), "sample 1 names no node", 3)


class Speedscope(JsonCase):
    def test_fractions_of_units(self):
        for unit, weight, whole in ("seconds", 0.01, 10 ** 7), ("milliseconds", 1e-5, 10), ("bytes", 2.5, 3), ("nanoseconds", 2 ** 62 + 1, 2 ** 62 + 1):
            self.assertEqual(self.stacks(speedscope([(("a",), weight)], unit)), {"main;a": whole})

    def test_fractions_without_a_unit_are_scaled(self):
        samples = [(("a",), 0.125), (("b",), 2), (("c",), 0.5)]
        for document in speedscope(samples), speedscope(samples, evented=True), firefox(samples):
            self.assertEqual(self.stacks(document, "--event", "weight*1e3"), {"main;a": 125, "main;b": 2000, "main;c": 500})
        self.assertEqual(self.stacks(speedscope([(("a",), 1e-30), (("b",), 3e-30)])), {"main;a": 1, "main;b": 3})
        self.assertEqual(self.stacks(speedscope([(("a",), 0.1 + 0.2), (("b",), 1000)])), {"main;a": 3 * 10 ** 10, "main;b": 10 ** 14})

    def test_unlike_units_are_events_apart(self):
        document = speedscope(SAMPLES, "seconds")
        document["profiles"] += speedscope(SAMPLES, "bytes")["profiles"]
        self.assertEqual(self.stacks(document, "--event", "bytes"), truth_of(SAMPLES, ("main",)))

    def test_time_with_nothing_open_is_not_counted(self):
        for evented in False, True:
            self.assertEqual(self.stacks(speedscope([(("a",), 1), ((), 5), (("a",), 2)], evented=evented)), {"main;a": 3})

    def test_lines_only_where_they_are_the_samples(self):
        for exporter, has_line in ("py-spy@0.4.2", True), ("speedscope@1.25.0", False):
            report = self.profconv(self.saved(dict(speedscope(SAMPLES), exporter=exporter)), "-s", "srcline").stdout
            self.assertEqual("app.py:7" in report, has_line)

    def test_faults(self):
        opening = dict(type="O", frame=0, at=5)
        for change, cause, status in ((dict(unit="hours"), "'hours'", 2), (dict(weights=[1, -1, 1, 1]), "weight of sample 1", 3),
                                      (dict(weights=[1e30] * 4), "too large", 2), (dict(samples=[[0], [9]]), "not in shared.frames", 3),
                                      (dict(events=[opening, dict(opening, at=4)]), "back in time", 2),
                                      (dict(events=[opening, dict(type="C", frame=1, at=6)]), "closes the last", 3),
                                      (dict(events=[opening]), "frames open", 2)):
            document = speedscope(SAMPLES)
            document["profiles"][0].update(change)
            self.assert_fault(document, cause, status)


class Firefox(JsonCase):
    def test_inline_frames_lines_objects_and_threads(self):
        for version in FIREFOX_VERSIONS:
            document = firefox([(("a", "inlined1", "inlined2", "b"), 2), (("a", "inlined1"), 3)], version)
            self.assertEqual(self.stacks(document, "--no-inline"), {"main;a;b": 2, "main;a": 3})
            self.assertEqual([len(stack.split(";")) for stack in self.stacks(document)], [3, 5])
            self.assertIn(["40.00%", "13:main", "libapp.so", "app.c:4"], self.rows("input", "--no-children", "-s", "tid,dso,srcline"))

    def test_addresses_are_no_names(self):
        self.assertEqual(self.stacks(firefox([(("a", "0x10"), 1)])), {"main;a;libapp.so+0x10": 1})

    def test_weights(self):
        self.assertEqual(self.stacks(firefox([(("a",), 1.5)], weight_type="tracing-ms"), "--event", "time"), {"main;a": 1500000})
        document = firefox(SAMPLES)
        document["threads"][0]["samples"].update(weight=None, stack=[0, None, 0], time=[-2, -1, 0])
        self.assertEqual(self.stacks(document), {"main;a": 2, "main;[no stack]": 1})

    def test_faults(self):
        self.assert_fault(firefox(SAMPLES, 71), "version 71", 2)
        for table, change, cause, status in (("stackTable", dict(prefix=[None, 1, 0, 2]), "after its prefix", 2), ("funcTable", dict(name=[]), "no name", 2),
                                             ("samples", dict(stack=[0, 9]), "names no stack", 3), ("samples", dict(weight=[1, -1]), "negative", 3),
                                             ("samples", dict(weightType="joules"), "weightType", 2)):
            document = firefox(SAMPLES)
            document["threads"][0][table].update(change)
            self.assert_fault(document, cause, status)

    def test_a_file_that_samply_made_of_a_known_program(self):
        """`samply import` 0.13.1 of the page faults of tree.c. It has no names, so depths below `run` are compared."""
        main = "tree+0x106f;"
        found = [(stack.split(main)[1].count(";"), count) for stack, count in self.folded(GOLDEN / "samply-tree.json").items() if main in stack]
        depths = [(sum(name not in ("outer", "inner") for name in stack.split(";")) - 1, count) for stack, count in TREE.items() if stack != "run"]
        self.assertCountEqual(found, depths + [(0, 1)] * TREE["run"])


class RoundTrips(Case):
    def test_stacks_and_weights_survive(self):
        for seed in range(10):
            capture, truth = random_capture(random.Random(seed))
            for name in "speedscope", "firefox":
                self.profconv(self.save(capture), "--format", name, "-o", "out")
                self.assertEqual(self.folded("out"), truth, (seed, name))

    def test_nanoseconds_survive(self):
        built = capture_of({"main;leaf": 2, "main": 1}, Event("cpu-clock", type=1))
        built.sample("main;leaf", 1, 1234567)
        capture = self.save(built)
        for name in "speedscope", "firefox":
            self.profconv(capture, "--format", name, "-o", "out")
            self.assertEqual(self.folded("out", "--event", "time"), self.folded(capture), name)

    def test_inline_frames_survive(self):
        self.profconv(GOLDEN / "version-1.xml", "--format", "firefox", "-o", "out")
        for words in [], ["--no-inline"]:
            self.assertEqual(self.folded("out", *words), self.folded(GOLDEN / "version-1.xml", *words))

    def test_no_times_come_of_a_profile_that_had_none(self):
        for name in "speedscope", "firefox":
            self.profconv(self.write("in", "a;b 3\na 2\n"), "--format", name, "-o", "out")
            self.assertIn("needs the times", self.refusal("out", "--time", "0,1"))
