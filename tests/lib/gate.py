"""Built runs whose costs are known, and the gate's answers for them."""
import json

from capture import Event, capture_of
from harness import Case

CLOCK = Event("cpu-clock:u", type=1)
MILLISECOND = 10**6


class Gate(Case):
    def run_of(self, stacks, name, event=CLOCK, system=0, asleep=0, cpu_wait=0, **details):
        """`stacks` are in milliseconds, each a sample."""
        capture = capture_of(stacks, event, period=MILLISECOND)
        user = sum(stacks.values())
        capture.run(user + system + asleep + cpu_wait, user, system, cpu_wait, **details)
        return self.save(capture, name)

    def runs(self, side, stacks, **details):
        """Three runs that differ by a few microseconds."""
        system = details.pop("system", 0)
        return [f"--{side}", *(self.run_of(stacks, f"{side}{i}.data", system=system + i / 100, **details) for i in range(3))]

    def judge(self, *words, status=0):
        return json.loads(self.profconv("diff", *words, "--fail-above=2", "--format=json", status=status).stdout)

    def change(self, base, new, *options, status=0, **details):
        return self.judge(*self.runs("base", base), *self.runs("new", new, **details), *options, status=status)


def causes(result, key="causes"):
    """Each as (function, milliseconds before, and after)."""
    return [(cause["function"], round(cause["before"] / MILLISECOND), round(cause["after"] / MILLISECOND)) for cause in result[key]]


def moves(result):
    return [(move["kind"], move["from"], move["to"]) for move in result["moved"]]
