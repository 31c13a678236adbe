"""Builds captures of `record --wall` whose times are known."""
import capture as built
from capture import PID, Event, capture_of
from gate import MILLISECOND as MS

CAUGHT = Event("blocked-threads", built.CHAINED | built.RAW, type=1, config=9, config1=0x74696177)
USER_CLOCK = Event("cpu-clock:u", type=1, period=MS, user_only=True)
LOCK, SLEEP, READ, CHILD, JOIN = 2, 3, 4, 7, 8
NAMES = "main work nap lock other read idle join futex_wait".split()


class Story:
    """A capture in which threads do one thing after another. Times are milliseconds."""

    def __init__(self, *events):
        self.capture = capture_of({}, *(events or (USER_CLOCK, CAUGHT)))
        self.capture.records.clear()
        self.capture.load("/bin/app", NAMES)
        self.now = {PID: 2000}
        self.capture.comm("app", time=1)
        self.capture.switch(time=self.after(0))

    def after(self, length, tid=PID):
        self.now[tid] += length
        return round(self.now[tid] * MS)

    def start(self, tid):
        self.now[tid] = self.now[PID]
        self.capture.fork(PID, tid=tid, time=self.after(0, tid))
        self.capture.switch(tid=tid, time=self.after(0, tid))

    def run(self, stack, length, tid=PID):
        for _ in range(length):
            self.capture.sample(stack, period=MS, tid=tid, time=self.after(1, tid))

    def wait(self, length, stack=None, kind=0, cpu_wait=0, tid=PID, preempted=False):
        self.capture.switch(out=True, preempted=preempted, tid=tid, time=self.after(0, tid))
        if stack:
            self.capture.sample(stack, event=1, tid=tid, time=self.after(0, tid) + 1, raw=self.capture.pack("IIQ", 12, kind, round(cpu_wait * MS)))
        self.capture.switch(tid=tid, time=self.after(length, tid))

    def end(self):
        for tid in self.now:
            self.capture.exit(tid=tid, time=self.after(0, tid))
        return self.capture
