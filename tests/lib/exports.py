"""Inputs for the exports, and their stacks and weights as the formats' specifications give them."""
import collections
import decimal
import json

from capture import PID, Event, capture_of

MS = 10**6
CLOCK = Event("cpu-clock", type=1, period=MS)


def archive_in(case, unit, stacks, period):
    """An archive whose event has a unit, as one of an imported profile has."""
    text = case.profconv(case.save(capture_of(stacks, period=period)), "--format=xml").stdout
    return case.write("unit.xml", text.replace('<event id="1" ', f'<event id="1" unit="{unit}" ', 1)).name


def two_threads():
    """Each sample is taken at a number of milliseconds. The main thread pauses from 2003 to 2010."""
    capture = capture_of(dict.fromkeys(["main;parse", "main;emit", "work"], 0), CLOCK)
    capture.comm("worker", tid=PID + 1)
    for stack, time in ("main;parse", 2001), ("main;parse", 2002.1), ("main;emit", 2003), ("main;parse", 2011):
        capture.sample(stack, period=MS, time=round(time * MS))
    capture.sample("work", period=MS, tid=PID + 1, time=2002 * MS)
    return capture


def exact(text):
    return json.loads(text, parse_float=decimal.Decimal)


def speedscope_samples(file):
    """(thread, frames, weight), in the file's order."""
    names = [frame["name"] for frame in file["shared"]["frames"]]
    return [(profile["name"], [names[frame] for frame in stack], weight) for profile in file["profiles"]
            for stack, weight in zip(profile["samples"], profile["weights"], strict=True)]


def firefox_frames(thread, stack):
    frames = []
    while stack is not None:
        frames.insert(0, thread["stackTable"]["frame"][stack])
        stack = thread["stackTable"]["prefix"][stack]
    return frames


def firefox_names(file, thread, stack):
    return [file["shared"]["stringArray"][thread["funcTable"]["name"][thread["frameTable"]["func"][frame]]]
            for frame in firefox_frames(thread, stack)]


def firefox_samples(file):
    return [(thread["name"], firefox_names(file, thread, stack), weight * (MS if thread["samples"]["weightType"] == "tracing-ms" else 1))
            for thread in file["threads"] for stack, weight in zip(thread["samples"]["stack"], thread["samples"]["weight"], strict=True)]


def trace_slices(file):
    """(thread, frames, start, end) in microseconds, in the order of their ends. They must nest."""
    names, opened, reached, slices = {}, collections.defaultdict(list), {}, []
    for event in file["traceEvents"]:
        thread = event["pid"], event["tid"]
        stack = opened[thread]
        if event["name"] == "thread_name":
            names[thread] = event["args"]["name"]
        if event["ph"] == "M":
            continue
        assert event["ts"] >= reached.get(thread, 0), event
        reached[thread] = event["ts"]
        if event["ph"] == "B":
            stack.append(event)
        else:
            assert stack[-1]["name"] == event["name"], event
            slices.append((names.get(thread, ""), [outer["name"] for outer in stack], stack.pop()["ts"], event["ts"]))
    assert not any(opened.values())
    return slices


def trace_samples(file):
    """A slice's length counts for its stack, and against its caller's."""
    return [(thread, stack, sign * (end - start)) for thread, frames, start, end in trace_slices(file)
            for stack, sign in ((frames, 1), (frames[:-1], -1)) if stack]


def summed(samples):
    """As folded stacks."""
    sums = collections.Counter()
    for thread, frames, weight in samples:
        sums[";".join([thread] * bool(thread) + frames)] += weight
    return dict(+sums)


SAMPLES = dict(speedscope=speedscope_samples, firefox=firefox_samples, trace=trace_samples)
