"""Fresh files of the runtimes' own profilers."""
import collections
import json

from harness import Case, needs


class Fresh(Case):
    @needs("node")
    def test_a_cpuprofile_agrees_with_its_own_samples(self):
        self.command("node", "--cpu-prof", "--cpu-prof-name=fresh", "--cpu-prof-interval=200", self.source("known.js"), 5, 1)
        document = json.loads((self.folder / "fresh").read_text())
        names = {node["id"]: node["callFrame"]["functionName"] for node in document["nodes"]}
        leaves = collections.Counter()
        for stack, count in self.folded("fresh", "--weight", "samples").items():
            leaf = stack.split(";")[-1]
            leaves["" if leaf.startswith("(anonymous)") else leaf] += count
        self.assertEqual(leaves, collections.Counter(names[node].replace(";", ":") for node in document["samples"]))
        self.assertTrue(any(stack.endswith(";work;parse") for stack in self.folded("fresh")))

    @needs("java", "javac", "jfr")
    def test_a_flight_recording_agrees_with_the_jdk(self):
        self.command("javac", "-d", ".", self.source("Known.java"))
        self.command("java", "-XX:StartFlightRecording=filename=in.jfr,settings=profile", "Known", "40", "2")
        for kind, event in ("ExecutionSample", "execution"), ("NativeMethodSample", "native"), ("ObjectAllocationSample", "allocation"):
            truth = collections.Counter()
            printed = self.command("jfr", "print", "--json", "--stack-depth", "99", "--events", kind, "in.jfr").stdout
            for sample in (item["values"] for item in json.loads(printed)["recording"]["events"]):
                trace = sample["stackTrace"] or dict(truncated=False, frames=[])
                frames = [f"{frame['method']['type']['name']}.{frame['method']['name']}".replace("/", ".") for frame in trace["frames"]]
                thread = sample.get("sampledThread") or sample["eventThread"]
                stack = [thread["javaName"] or thread["osName"], *["[cut]"] * trace["truncated"], *reversed(frames or ["[no stack]"])]
                truth[";".join(stack)] += sample.get("weight", 1)
            if truth or event == "execution":
                self.assertEqual(self.folded("in.jfr", "--event", event), dict(+truth))
