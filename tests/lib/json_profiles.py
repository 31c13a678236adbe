"""Other profilers' JSON, built from samples: each a stack of names from the root, and a weight or duration."""
import itertools

FIREFOX_VERSIONS = 40, 49, 56, 60, 66, 70


def tree_of(samples):
    """The nodes as (parent, name), parents first, and each sample's node."""
    nodes, leaves = {}, {}
    for stack, _ in samples:
        if stack not in leaves:
            node = None
            for name in stack:
                node = nodes.setdefault((node, name), len(nodes))
            leaves[stack] = node
    return list(nodes), [leaves[stack] for stack, _ in samples]


def starts_of(samples):
    """With the end of the last."""
    return list(itertools.accumulate((weight for _, weight in samples), initial=0))


def cpuprofile(samples, start=5000000):
    tree, leaves = tree_of(samples)
    nodes = [dict(id=1, callFrame=dict(functionName="(root)", url="", lineNumber=-1), hitCount=0, children=[])]
    for parent, name in tree:
        nodes.append(dict(id=len(nodes) + 1, callFrame=dict(functionName=name, url="file:///src/app.js", lineNumber=6), hitCount=1, children=[]))
        nodes[0 if parent is None else parent + 1]["children"].append(len(nodes))
    return dict(nodes=nodes, startTime=start, endTime=start + starts_of(samples)[-1], samples=[leaf + 2 for leaf in leaves],
                timeDeltas=[0] + [weight for _, weight in samples[:-1]])


def nested_cpuprofile(samples):
    flat = cpuprofile(samples)
    nodes = [dict(node["callFrame"], id=node["id"], hitCount=node["hitCount"], lineNumber=7) for node in flat["nodes"]]
    for node, old in zip(nodes, flat["nodes"]):
        node["children"] = [nodes[child - 1] for child in old["children"]]
    return dict(head=nodes[0], startTime=5, endTime=6, samples=flat["samples"], timestamps=[5000000 + start for start in starts_of(samples)])


def speedscope(samples, unit="none", evented=False):
    names = {}
    stacks = [[names.setdefault(name, len(names)) for name in stack] for stack, _ in samples]
    starts = starts_of(samples)
    profile = dict(type="evented" if evented else "sampled", name="main", unit=unit, startValue=0, endValue=starts[-1])
    if evented:
        profile["events"] = events = []
        for before, stack, at in zip([[]] + stacks, stacks + [[]], starts):
            kept = next((depth for depth, (a, b) in enumerate(zip(before, stack)) if a != b), min(len(before), len(stack)))
            events += [dict(type="C", frame=frame, at=at) for frame in reversed(before[kept:])]
            events += [dict(type="O", frame=frame, at=at) for frame in stack[kept:]]
    else:
        profile.update(samples=stacks, weights=[weight for _, weight in samples])
    return {"$schema": "https://www.speedscope.app/file-format-schema.json",
            "shared": dict(frames=[dict(name=name, file="/src/app.py", line=7) for name in names]), "profiles": [profile]}


def firefox(samples, version=49, weight_type="samples"):
    """Samples are a millisecond apart. A name that starts with "inlined" is so; the line of a frame is one more than its place."""
    tree, leaves = tree_of(samples)
    depths, frames = [], {}
    for parent, name in tree:
        depths.append(depths[parent] + 1 if name.startswith("inlined") else 0)
    frame_column = [frames.setdefault((name, depth), len(frames)) for (_, name), depth in zip(tree, depths)]
    count, every = len(frames), list(range(len(frames)))
    tables = dict(stringArray=[name for name, _ in frames] + ["app", "app.c"], resourceTable=dict(name=[count]),
                  funcTable=dict(name=every, resource=[0] * count, lineNumber=[99] * count),
                  frameTable=dict(func=every, address=[16] * count, inlineDepth=[depth for _, depth in frames], line=[place + 1 for place in every]),
                  stackTable=dict(frame=frame_column))
    if version < 58:
        tables["funcTable"]["fileName"] = [count + 1] * count
    else:
        tables["funcTable"]["source"], tables["sources"] = [0] * count, dict(filename=[count + 1])
    if version < 66:
        tables["stackTable"]["prefix"] = [parent for parent, _ in tree]
    else:
        tables["stackTable"]["prefixOffset"] = [0 if parent is None else row - parent for row, (parent, _) in enumerate(tree)]
    tables["resourceTable" if version < 70 else "frameTable"]["lib"] = [0] * (1 if version < 70 else count)
    columns = dict(weightType=weight_type, stack=leaves, weight=[weight for _, weight in samples])
    columns.update(dict(time=list(range(len(samples)))) if version < 56 else dict(timeDeltas=[0] + [1] * (len(samples) - 1)))
    shared = tables if version >= 60 else dict(stringArray=tables.pop("stringArray")) if version >= 56 else {}
    thread = dict(name="main", pid="12.1", tid=13, samples=columns, **(tables if version < 60 else {}))
    document = dict(meta=dict(preprocessedProfileVersion=version, interval=1), shared=shared, threads=[thread])
    (document if version > 40 else thread)["libs"] = [dict(name="app", path="/bin/libapp.so")]
    return document
