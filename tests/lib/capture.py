"""Builds perf.data files, from perf_event_open(2) and the format's description."""
import dataclasses
import struct
import subprocess

import elf

(IP, TID, TIME, ADDR, READ, CALLCHAIN, ID, CPU, PERIOD, STREAM_ID, RAW, BRANCH_STACK, REGS_USER, STACK_USER, WEIGHT,
 DATA_SRC, IDENTIFIER) = (1 << bit for bit in range(17))
FLAT = IDENTIFIER | IP | TID | TIME | CPU | PERIOD
CHAINED = FLAT | CALLCHAIN
KERNEL, USER, GUEST_KERNEL = 1, 2, 4
IN_KERNEL, IN_USER = 2**64 - 128, 2**64 - 512
PID = 100
# The order of a sample's fields; "x" stands for bytes that the caller has packed.
SAMPLE_LAYOUT = [(IDENTIFIER, "Q", "id"), (IP, "Q", "ip"), (TID, "II", "ids"), (TIME, "Q", "time"),
                 (ADDR, "Q", "address"), (ID, "Q", "id"), (STREAM_ID, "Q", "id"), (CPU, "I4x", "cpu"),
                 (PERIOD, "Q", "period"), (READ, "x", "read"), (CALLCHAIN, "x", "chain"), (RAW, "x", "raw"),
                 (BRANCH_STACK, "x", "branches"), (REGS_USER, "x", "registers"), (STACK_USER, "x", "copy"),
                 (WEIGHT, "Q", "weight"), (DATA_SRC, "Q", "source")]
TRAILER_LAYOUT = [(TID, "II", "ids"), (TIME, "Q", "time"), (ID, "Q", "id"), (STREAM_ID, "Q", "id"),
                  (CPU, "I4x", "cpu"), (IDENTIFIER, "Q", "id")]


@dataclasses.dataclass
class Event:
    name: str = "cycles"
    fields: int = CHAINED
    type: int = 0
    config: int = 0
    period: int = 1
    read_format: int = 0
    branch_type: int = 0
    register_mask: int = 0
    clock: int = None
    config1: int = 0
    user_only: bool = False
    has_switches: bool = False
    is_attached: bool = False  # opened disabled, and not to start with a command


def padded(text, alignment=8):
    text = elf.encode(text)
    return text + bytes(alignment - len(text) % alignment)


def varint(number):
    return bytes([number]) if number < 0x80 else bytes([number & 0x7f | 0x80]) + varint(number >> 7)


class Capture:
    """Records get rising times, a microsecond apart, unless they are given one."""

    def __init__(self, *events, order="<", attr_size=128):
        self.events, self.order, self.attr_size = events or (Event(),), order, attr_size
        self.records, self.time, self.addresses, self.binaries = [], 10**9, {}, {}
        self.features = {3: self.text("test-host"), 4: self.text("1.2.3-test"), 6: self.text("x86_64"),
                         7: self.pack("II", 8, 8)}

    def pack(self, layout, *values):
        return struct.pack(self.order + layout, *values)

    def words(self, *values):
        return self.pack(f"{len(values)}Q", *values)

    def text(self, text):
        return self.pack("I", len(padded(text, 64))) + padded(text, 64)

    def record(self, kind, body=b"", misc=USER):
        return self.pack("IHH", kind, misc, 8 + len(body)) + body

    def add(self, kind, body=b"", misc=USER):
        self.records.append(self.record(kind, body, misc))

    def fields(self, layout, event=0, pid=PID, tid=None, time=None, cpu=0, **values):
        self.time += 1000
        values.update(id=event + 1, ids=(pid % 2**32, (tid or pid) % 2**32), cpu=cpu,
                      time=self.time if time is None else time)
        present = [(form, values.get(name, 0)) for bit, form, name in layout if self.events[event].fields & bit]
        return b"".join(value if form == "x" else self.pack(form, *(value if form == "II" else [value]))
                        for form, value in present)

    def comm(self, name, pid=PID, tid=None, is_exec=False, **stamp):
        body = self.pack("II", pid, tid or pid) + padded(name)
        self.add(3, body + self.fields(TRAILER_LAYOUT, pid=pid, tid=tid, **stamp), USER | is_exec << 13)

    def fork(self, pid, parent=PID, tid=None, **stamp):
        body = self.pack("IIIIQ", pid, parent, tid or pid, parent, stamp.get("time", self.time))
        self.add(7, body + self.fields(TRAILER_LAYOUT, pid=pid, tid=tid, **stamp))

    def exit(self, pid=PID, tid=None, **stamp):
        self.add(4, self.pack("IIIIQ", pid, pid, tid or pid, pid, 0) + self.fields(TRAILER_LAYOUT, pid=pid, tid=tid, **stamp))

    def switch(self, out=False, preempted=False, **stamp):
        self.add(14, self.fields(TRAILER_LAYOUT, **stamp), out << 13 | preempted << 14)

    def mmap(self, path, start, size, pid=PID, offset=0, build_id=None, inode=0, mode=USER, protection=5, flags=2,
             **stamp):
        identity = self.pack("B3x20s", 20, build_id) if build_id else self.pack("IIQQ", 0, int(inode > 0), inode, 0)
        body = self.pack("iiQQQ", pid, pid, start, size, offset) + identity + self.pack("II", protection, flags)
        misc = mode | bool(build_id) << 14 | (not protection & 4) << 13
        self.add(10, body + padded(path) + self.fields(TRAILER_LAYOUT, pid=pid, **stamp), misc)

    def load(self, path, names, start=None, **options):
        """Map a binary with these functions, which samples can then give by name."""
        names = list(names)
        start = start or 0x10000000 * (len(self.binaries) + 1)
        self.binaries[elf.build_id(names)] = elf.elf_file(names)
        self.addresses.update({name: start + elf.TEXT + i * elf.FUNCTION_SIZE + 0x10 for i, name in enumerate(names)})
        self.mmap(path, start, elf.TEXT + len(names) * elf.FUNCTION_SIZE, build_id=elf.build_id(names), **options)

    def sample(self, stack, count=1, period=1, mode=USER, **values):
        """`stack` is "outer;inner", or a list of names and addresses in that order."""
        frames = [self.addresses.get(frame, frame) for frame in (stack.split(";") if isinstance(stack, str) else stack)]
        kernel, user = [f for f in frames[::-1] if f >> 63], [f for f in frames[::-1] if not f >> 63]
        chain = [IN_KERNEL] * bool(kernel) + kernel + [IN_USER] * bool(user) + user
        misc = KERNEL if kernel and mode == USER else mode
        values.update(ip=frames[-1], period=period, chain=self.words(len(chain), *chain))
        if count:
            self.add(9, self.fields(SAMPLE_LAYOUT, **values), misc)
        if count > 1:
            self.repeat_sample(count - 1, self.events[values.get("event", 0)].fields * (values.get("time") is None))

    def repeat_sample(self, count, fields):
        """The last one again, at later times if `fields` has them. Packing each anew is many times slower."""
        record, times = self.records[-1], range(self.time + 1000, self.time + 1000 * count + 1, 1000)
        at = 8 + 8 * sum(bool(fields & bit) for bit in (IDENTIFIER, IP, TID))
        self.records += [record[:at] + self.pack("Q", time) + record[at + 8:] if fields & TIME else record for time in times]
        self.time = times[-1]

    def lost(self, count):
        self.add(2, self.words(1, count) + self.fields(TRAILER_LAYOUT))

    def end_round(self):
        self.add(68, misc=0)

    def group(self):
        """Make all the events one group."""
        self.features[17] = self.pack("I", 1) + self.text("{anon_group}") + self.pack("II", 0, len(self.events))

    def numa(self, *cpu_lists):
        nodes = (self.pack("IQQ", node, 1 << 20, 1 << 19) + self.text(cpus) for node, cpus in enumerate(cpu_lists))
        self.features[14] = self.pack("I", len(cpu_lists)) + b"".join(nodes)

    def run(self, elapsed, user, system=0, cpu_wait=0, asleep=None, status=0, labels=(), cpu="Test CPU", flags=1):
        """Store what profconv's recorder would. Times are milliseconds."""
        numbers = [1, flags, status, *(round(time * 10**6) for time in (elapsed, user, system, cpu_wait, max(0, elapsed - user - system - cpu_wait) if asleep is None else asleep)),
                   1 << 20, len(labels)]
        self.features[8] = self.text(cpu)
        self.features[241] = b"".join(map(varint, numbers)) + b"".join(padded(label, 1) for label in labels)

    def compress(self, kind, piece):
        """Replace the records by zstd records of `piece` bytes, cut with no regard for them."""
        stream = subprocess.run(["zstd", "-q", "--zstd=wlog=10"], input=self.data(), capture_output=True, check=True).stdout
        pieces = [stream[at:at + piece] for at in range(0, len(stream), piece)]
        self.records = [self.record(kind, self.words(len(p)) + p + bytes(-len(p) % 8) if kind == 83 else p, 0)
                        for p in pieces]
        self.features[27] = self.pack("5I", 0, 1, 1, 1, 1 << 20)

    def attr(self, event):
        bits = {0: event.is_attached, 5: event.user_only, 18: True, 25: event.clock is not None, 26: event.has_switches}
        flags = sum(is_set << (bit if self.order == "<" else 63 - bit) for bit, is_set in bits.items())
        attr = self.pack("IIQQQQQIIQQQQIi", event.type, self.attr_size, event.config, event.period, event.fields, event.read_format,
                         flags, 0, 0, event.config1, 0, event.branch_type, event.register_mask, 0, event.clock or 0)
        return attr.ljust(self.attr_size, b"\0")[:self.attr_size]

    def all_features(self):
        described = (self.attr(event) + self.pack("I", 1) + self.text(event.name) + self.words(i + 1)
                     for i, event in enumerate(self.events))
        own = {12: self.pack("II", len(self.events), self.attr_size) + b"".join(described)}
        return sorted((bit, body) for bit, body in {**own, **self.features}.items() if body is not None)

    def data(self):
        return b"".join(self.records)

    def file(self, finished=True):
        count, data, features = len(self.events), self.data(), self.all_features()
        attrs = b"".join(self.attr(event) + self.words(104 + 8 * i, 8) for i, event in enumerate(self.events))
        attrs_at = 104 + 8 * count
        at = attrs_at + len(attrs) + len(data) + 16 * len(features)
        table = b""
        for _, body in features:
            table += self.words(at, len(body))
            at += len(body)
        bits = sum(1 << bit for bit, _ in features)
        header = self.words(0x32454c4946524550, 104, self.attr_size + 16, attrs_at, len(attrs), attrs_at + len(attrs),
                            len(data) * finished, 0, 0, *(bits >> shift & 2**64 - 1 for shift in (0, 64, 128, 192)))
        trailer = table + b"".join(body for _, body in features) if finished else b""
        return header + self.words(*range(1, count + 1)) + attrs + data + trailer

    def pipe(self):
        attrs = (self.record(64, self.attr(event) + self.words(i + 1), 0) for i, event in enumerate(self.events))
        features = (self.record(80, self.words(bit) + body, 0) for bit, body in self.all_features())
        return self.words(0x32454c4946524550, 16) + b"".join([*attrs, *features]) + self.data()


def capture_of(stacks, *events, period=1, **options):
    """A process "app" in /bin/app, with {"outer;inner": count} samples of the first event."""
    capture = Capture(*events, **options)
    capture.comm("app", is_exec=True)
    capture.load("/bin/app", dict.fromkeys(name for stack in stacks for name in stack.split(";")))
    for stack, count in stacks.items():
        capture.sample(stack, count, period)
    return capture


def random_capture(rng):
    """A few threads in two objects, with recursion. Returns it and its true folded stacks."""
    capture, truth = Capture(), {}
    names = [f"f{i}" for i in range(8)]
    capture.load("/bin/app", names[:5])
    capture.load("/lib/other.so", names[5:])
    threads = {PID + i: f"thread{i % 2}" for i in range(3)}
    for tid, name in threads.items():
        capture.comm(name, tid=tid)
    stacks = [[]]
    for _ in range(rng.randint(1, 60)):
        stacks.append(rng.choice(stacks)[:rng.randint(0, 6)] + rng.choices(names, k=rng.randint(1, 4)))
        tid, count, period = rng.choice(list(threads)), rng.randint(1, 5), rng.randint(1, 900)
        capture.sample(stacks[-1], count, period, tid=tid, cpu=rng.randrange(4))
        key = ";".join([threads[tid]] + stacks[-1])
        truth[key] = truth.get(key, 0) + count * period
    return capture, truth
