"""Built histories whose changes are known."""
import json
import random

from capture import capture_of
from gate import CLOCK, MILLISECOND
from harness import Case

USUAL = {"main;parse": 120, "main;plan": 60, "main;encode": 100, "main;store": 80, "main;emit": 40}
SAMPLES_OF_A_STACK = 100


def costs(**changes):
    """The usual milliseconds, with those of some functions replaced."""
    stacks = {**USUAL, **{f"main;{name}": cost for name, cost in changes.items()}}
    return {stack: cost for stack, cost in stacks.items() if cost}


class History(Case):
    def history(self, count, stacks_of=lambda number: USUAL, details_of=lambda number: {}, noise=0.015, seed=0, folder="runs"):
        """All functions of a run share its `noise`, and each has a third as much of its own."""
        rng = random.Random(seed)
        for number in range(count):
            speed = rng.gauss(1, noise)
            stacks = {stack: cost * speed * rng.gauss(1, noise / 3) for stack, cost in stacks_of(number).items()}
            capture = capture_of(dict.fromkeys(stacks, 0), CLOCK)
            for stack, cost in stacks.items():
                capture.sample(stack, SAMPLES_OF_A_STACK, round(cost * MILLISECOND / SAMPLES_OF_A_STACK))
            details = {"labels": [f"build={number}"], **details_of(number)}
            used = sum(stacks.values())
            capture.features[4] = capture.text(details.pop("kernel", "6.1"))
            capture.run(used + details.get("asleep", 0), used, **details)
            self.save(capture, f"{folder}/{number}.data")

    def trend(self, *words, status=0):
        return json.loads(self.profconv("trend", *(words or ["runs"]), "--format=json", status=status).stdout)

    def changes(self, *words):
        """Each as its kind, its point, its cause and its whole percent."""
        return [(change["kind"], change["point"], change.get("cause"), round(change["percent"])) for change in self.trend(*words)["changes"]]
