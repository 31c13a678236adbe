"""Run libFuzzer programs on built seeds. Inputs that fail stay beside the programs."""
import argparse
import concurrent.futures
import os
import pathlib
import struct
import subprocess
import sys
import tempfile

TESTS = pathlib.Path(__file__).resolve().parent.parent
sys.path.insert(0, str(TESTS / "lib"))


def captures():
    import capture as built
    everything = built.CHAINED | built.ADDR | built.RAW | built.BRANCH_STACK | built.REGS_USER | built.STACK_USER | built.WEIGHT | built.DATA_SRC
    for order in "<>":
        capture = built.capture_of({"main;leaf": 2}, built.Event(read_format=12), built.Event("ref/call-graph=ref/", built.FLAT | built.READ, read_format=12),
                                   built.Event("memory", everything, type=4, register_mask=0xff01ff), order=order)
        capture.fork(200)
        capture.mmap("[kernel.kallsyms]_text", 0xffffffff81000000, 1 << 20, pid=-1, mode=built.KERNEL)
        capture.sample(["main", 0xffffffff81000010], pid=200)
        capture.end_round()
        capture.sample("leaf", event=1, read=capture.words(1, 5, 2))
        for tid, source in (1, 0x800842), (2, 0x144):
            capture.sample("leaf", event=2, tid=tid, address=0x5000 + tid, source=source, weight=9, raw=capture.pack("I4x", 4),
                           branches=capture.words(1, 2, 3, 4), registers=capture.words(2, *[0x10001010] * 17), copy=capture.words(16, 1, 2, 16))
        capture.lost(1)
        capture.run(3, 2, labels=["a=b"])
        capture.numa("0", "1")
        capture.group()
        yield from (capture.file(), capture.pipe(), capture.file(finished=False))
        capture.compress(83, 200)
        yield capture.file()
    yield (TESTS / "golden/version-1.data").read_bytes()


def jitdump():
    def record(kind, body):
        return struct.pack("<IIQ", kind, 16 + len(body), 5) + body

    return (struct.pack("<6I2Q", 0x4A695444, 1, 40, 62, 0, 1, 0, 0) + record(2, struct.pack("<3Q2I", 4096, 1, 4100, 7, 0) + b"a.js\0")
            + record(0, struct.pack("<2I4Q", 1, 1, 4096, 4096, 64, 1) + b"name\0") + record(1, struct.pack("<2I5Q", 1, 1, 8192, 4096, 8192, 64, 1)))


def embedded():
    capture = (TESTS / "golden/version-1.data").read_bytes()
    return subprocess.run(["zstd", "-d"], input=capture[capture.rindex(b"\x28\xb5\x2f\xfd"):], capture_output=True).stdout


def binaries():
    without_tables = "-fno-asynchronous-unwind-tables"
    for flags in ["-gdwarf-4"], ["-gdwarf-5", "-gz", without_tables], ["-s"], ["-s", without_tables, TESTS / "fuzz/seed_go.c"]:
        with tempfile.NamedTemporaryFile() as binary:
            subprocess.run(["gcc", "-O2", "-shared", "-fPIC", "-nostdlib", "-Wl,-z,noseparate-code,-z,max-page-size=64,-z,norelro", *flags,
                            TESTS / "fuzz/seed_binary.c", "-o", binary.name], check=True)
            yield pathlib.Path(binary.name).read_bytes()


def json_seeds():
    import json
    import json_profiles as built
    samples = [(("main", "leaf"), 2), (("main", ""), 1.5), (("main", "0x10"), 3)]
    documents = dict(cpuprofile=[built.cpuprofile(samples), built.nested_cpuprofile(samples)],
                     speedscope=[built.speedscope(samples, unit, evented) for unit in ("none", "seconds") for evented in (False, True)],
                     firefox=[built.firefox(samples, version) for version in built.FIREFOX_VERSIONS])
    return {name: [json.dumps(each, separators=(",", ":")).encode() for each in documents[name]] for name in documents}


def seeds():
    import binary_profiles
    return dict(**json_seeds(), capture=captures(), elf=binaries(), xml=[path.read_bytes() for path in TESTS.glob("golden/*.xml")],
                folded=[b"main;a b;c 12\r\nmain 3.5\n"], embedded=[embedded()], jitdump=[jitdump()],
                utf16=["\ufeffa;b\U0001f525 1\n".encode(name) for name in ("utf-16-le", "utf-16-be")],
                script=[b"# x\na b 1/2 [003] 4.5: 6 cycles:u: \n\t 1f in+0x1\n  a.c:1 (inlined)\n\t 1f f (/bin/a)\n\t 2f [unknown] (/tmp/perf-1.map)\n\n",
                        b"               a     1          6 cycles:      55bf13161153 f+0x2a (/bin/a)\n"],
                stack_dump=[b"\n  app\n    a`f+0x1\n\n    a`0x2\n     3\n", b"@a[x, \n f+1\n, \n ffff1000 g+2 (/a)\n, 1]: 3\n@[]: 1\n",
                            b"    f\n    --\n    b'g'\n    -   app (1)\n        2\n"],
                callgrind=[b"creator: callgrind-3\npositions: instr line\nevent: B : b (bytes)\nevents: Ir B\nob=(1) a\nfl=(1) a.c\n"
                           b"fn=(1) f'2'g\n0x10 1 2 -3\ncfn=(2) g\ncalls=1 * 2\n+1 * 4\nfn=(2)\nfi=b.h\n-1 +2 5\ntotals: 7\n"],
                pprof=[binary_profiles.pprof_seed()], jfr=[binary_profiles.jfr_seed()],
                perf_map=[b"1000 40 name one\n0x1020 0x100 two\n"],
                events=[b"{cycles,L1-dcache-load-misses}:uS,r1a", b"cpu/loads,event=0x3c,period=9,name='a,b',call-graph=dwarf,stack-size=8/pp",
                        b"sched:switch", b"mem:0x1000/8:rw"])


def fuzz(program, seconds):
    folder = program.with_suffix(".work")
    files = {f"corpus/seed{i}": seed for i, seed in enumerate(seeds()[program.name.removeprefix("fuzz_")])}
    files["kallsyms"] = b"ffffffff81000000 T _text\nffffffff81000100 T _etext\n"
    pmu = {"type": b"4", "format/event": b"config:0-7,32-35", "events/loads": b"event=0xcd"}
    files.update({f"sys/bus/event_source/devices/cpu/{name}": text for name, text in pmu.items()})
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content)
    done = subprocess.run([program.resolve(), "corpus", "-seed=1", f"-max_total_time={seconds}", "-timeout=10", "-max_len=16384",
                           "-close_fd_mask=3", "-rss_limit_mb=3000"], cwd=folder, capture_output=True, text=True, errors="replace")
    print(f"FAILED {program}\n{done.stderr[-5000:]}" if done.returncode else f"{program.name}: {done.stderr.splitlines()[-1]}", flush=True)
    return done.returncode != 0


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seconds", type=int, required=True)
    parser.add_argument("programs", nargs="+", type=pathlib.Path)
    args = parser.parse_args()
    with concurrent.futures.ThreadPoolExecutor(os.cpu_count()) as pool:
        failed = sum(pool.map(lambda program: fuzz(program, args.seconds), args.programs))
    print(f"{len(args.programs) - failed} passed, {failed} failed")
    return failed > 0


sys.exit(main())
