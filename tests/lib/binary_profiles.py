"""Built pprof and JFR files. A stack is "outer;inner"; in pprof, "outer>inner" is an inlined call."""
import struct


def varint(number, most=10):
    number %= 1 << 64
    data = bytearray()
    while number >= 128 and len(data) < most - 1:
        data.append(number & 127 | 128)
        number >>= 7
    return bytes(data) + bytes([number])


def field(tag, value):
    return varint(tag << 3) + varint(value) if isinstance(value, int) else varint(tag << 3 | 2) + varint(len(value)) + value


def message(*values):
    return b"".join(field(tag, value) for tag, value in enumerate(values, 1))


def number_in(table, key, first=1):
    return table.setdefault(key, len(table) + first)


def pprof(types, samples, default=None, packed=True, spacing=1, repeats=1):
    """`types` is like "cpu/nanoseconds samples/count", and a sample is (stack, values[, labels]). Ids are `spacing` apart."""
    strings, functions, locations = {"": 0}, {}, {}

    def text(word):
        return number_in(strings, word, 0)

    def numbers(tag, values):
        return field(tag, b"".join(map(varint, values))) if packed else b"".join(field(tag, value) for value in values)

    parts = [field(1, message(*map(text, kind.split("/")))) for kind in types.split()]
    parts += [field(14, text(default))] if default else []
    parts.append(field(3, message(7, 0x400000, 0x500000, 0x1000, text("/bin/program"), text("abcd"))))
    for stack, values, *labels in samples:
        ids = [spacing * number_in(locations, frame) for frame in reversed(stack.split(";")) if frame]
        marks = [message(text(key), 0, value) if isinstance(value, int) else message(text(key), text(value))
                 for key, value in dict(*labels).items()]
        parts.append(field(2, numbers(1, ids) + numbers(2, values) + b"".join(field(3, mark) for mark in marks)))
    parts += parts[len(parts) - len(samples):] * (repeats - 1)
    for frame, place in locations.items():
        lines = [field(4, message(spacing * number_in(functions, name), len(name))) for name in reversed(frame.split(">")) if name != "?"]
        parts.append(field(4, message(spacing * place, 7, 0x400000 + place) + b"".join(lines)))
    parts += [field(5, message(spacing * place, text(name), text(name), text("src/main.go"))) for name, place in functions.items()]
    return b"".join(parts + [field(6, word.encode()) for word in strings])


SAMPLE = "long:startTime Thread*:sampledThread StackTrace*:stackTrace"
EVENT = "long:startTime long:duration Thread*:eventThread StackTrace*:stackTrace"
# A star marks a reference to a pool.
JFR_TYPES = {
    "long": "", "int": "", "boolean": "", "java.lang.String": "", "jdk.types.Symbol": "String:string",
    "java.lang.Thread": "String:osName long:osThreadId String:javaName", "java.lang.Class": "Symbol*:name",
    "jdk.types.Method": "Class*:type Symbol*:name Symbol*:descriptor", "jdk.types.StackFrame": "Method*:method int:lineNumber",
    "jdk.types.StackTrace": "boolean:truncated StackFrame[]:frames", "jdk.ExecutionSample": SAMPLE,
    "profiler.WallClockSample": SAMPLE + " int:samples", "jdk.JavaMonitorEnter": EVENT + " Class*:monitorClass",
    "jdk.ObjectAllocationInNewTLAB": EVENT + " Class*:objectClass long:allocationSize long:tlabSize",
    "jdk.ObjectAllocationOutsideTLAB": EVENT + " Class*:objectClass long:allocationSize"}
JFR_IDS = {name.split(".")[-1]: number for number, name in enumerate(JFR_TYPES, 20)}


def integers(*numbers):
    return b"".join(varint(number, 9) for number in numbers)


def jfr_text(text):
    if text.isascii():
        return b"\3" + integers(len(text)) + text.encode()
    units = memoryview(text.encode("utf-16")[2:]).cast("H")
    return b"\4" + integers(len(units), *units)


def jfr_event(body):
    size = len(body) + 4
    return bytes([size & 127 | 128, size >> 7 & 127 | 128, size >> 14 & 127 | 128, size >> 21]) + body


def jfr_metadata():
    words = {}

    def element(kind, children=(), **attributes):
        pairs = [number_in(words, str(word), 0) for pair in attributes.items() for word in pair]
        return integers(number_in(words, kind, 0), len(attributes), *pairs, len(children)) + b"".join(children)

    def member(kind, name):
        marks = dict(constantPool="true") if "*" in kind else dict(dimension=1) if "[" in kind else {}
        return element("field", name=name, **{"class": JFR_IDS[kind.strip("*[]")]}, **marks)

    classes = [element("class", [member(*part.split(":")) for part in fields.split()], name=name, id=JFR_IDS[name.split(".")[-1]],
                       **dict(superType="jdk.jfr.Event") if "startTime" in fields else dict(simpleType="true") if "Symbol" in name else {})
               for name, fields in JFR_TYPES.items()]
    root = element("root", [element("metadata", classes), element("region", locale="en", gmtOffset=0)])
    return jfr_event(integers(0, 0, 0, 1, len(words)) + b"".join(map(jfr_text, words)) + root)


def jfr(samples, second=1, pools_first=False):
    """One chunk, with a tick of a microsecond. A sample is (type, tick, thread, stack, other fields...), and a frame "Class.method"."""
    symbols, classes, methods, threads, stacks, events = {}, {}, {}, {}, {}, []
    for kind, tick, thread, stack, *rest in samples:
        rest = [number_in(classes, value) if isinstance(value, str) else value for value in rest]
        duration = [] if kind.endswith("Sample") else [rest.pop(0)]
        events.append(jfr_event(integers(JFR_IDS[kind], tick, *duration, number_in(threads, thread), number_in(stacks, stack), *rest)))

    def trace(stack):
        frames = [integers(number_in(methods, frame), len(frame)) for frame in reversed(stack.removeprefix("[cut];").split(";"))]
        return integers(stack.startswith("[cut];"), len(frames)) + b"".join(frames)

    def method(frame):
        owner, _, name = frame.rpartition(".")
        return integers(number_in(classes, owner), number_in(symbols, name), number_in(symbols, "()L;" if ".so" in owner else "()V"))

    def pool(kind, table, encode):
        return integers(JFR_IDS[kind], len(table)) + b"".join(integers(key) + encode(item) for item, key in table.items())

    pools = jfr_event(integers(1, 0, 0, 0, 1, 5) + pool("StackTrace", stacks, trace) + pool("Method", methods, method)
                      + pool("Class", classes, lambda name: integers(number_in(symbols, name))) + pool("Symbol", symbols, jfr_text)
                      + pool("Thread", threads, lambda name: jfr_text("os") + integers(100 + threads[name]) + jfr_text(name)))
    metadata, events = jfr_metadata(), b"".join(events)
    body, start = (metadata + pools + events, 68) if pools_first else (events + metadata + pools, 68 + len(events))
    return struct.pack(">4s2H7QI", b"FLR", 2, 0, 68 + len(body), start + len(metadata), start, second * 10**9, 10**9, 0, 10**6, 1) + body


def pprof_seed():
    return pprof("samples/count cpu/ms", [("main;a>b", [1, 10], dict(comm="x", tid=3, key="value", size=8)), ("main;?", [-2, -20])], "cpu")


def jfr_seed():
    return jfr([("ExecutionSample", 5, "main", "[cut];a/B.run;libc.so.read"), ("JavaMonitorEnter", 9, "é", "a/B.run", 7, "a/Lock")])
