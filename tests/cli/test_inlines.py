"""Inline frames and lines, with llvm-symbolizer as the oracle."""
import json
import os
import random
import re

from capture import Capture
from harness import Case, needs


def without_aliases(frames):
    """A constructor or destructor has two symbols at one address; profconv picks as perf does."""
    return [re.sub(r"([CD])2([EI])", r"\g<1>1\2", frames[0]), *frames[1:]]


def without_scopes(ours, theirs, symbols):
    """Where gcc gives no linkage name, the oracle has a bare one, and profconv a qualified one or a symbol."""
    def is_the_same(our, their):
        (name, _, place), (bare, _, their_place) = our.rpartition(" "), their.rpartition(" ")
        in_symbol = name in symbols and (bare.startswith("operator") or bare.split("<")[0].lstrip("~") in name)
        return place == their_place and not bare.startswith("_Z") and (name.endswith("::" + bare) or in_symbol)

    return [their if is_the_same(our, their) else our for our, their in zip(ours, theirs)] + ours[len(theirs):]


@needs("llvm-symbolizer", "clang++")
class Inlines(Case):
    def test_1000_addresses(self):
        for compiler in "g++", "clang++":
            program = self.compile("inlined.cpp", "-O2", "-pie", "-fpie", "-Wl,--build-id", compiler=compiler)
            listing = self.command("objdump", "-d", "-j", ".text", program).stdout
            addresses = random.Random(1).sample([int(at, 16) for at in re.findall(r"^ +(\w+):\t.*\t(?!.*nop|xchg)", listing, re.M)], 1000)
            capture = Capture()
            build_id = re.search(r"Build ID: (\w+)", self.command("readelf", "-n", program).stdout)[1]
            capture.mmap(str(self.folder / program), 0x10000000, 1 << 24, build_id=bytes.fromhex(build_id))
            for i, address in enumerate(addresses):
                capture.comm(str(i))
                capture.sample([0x10000000 + address])
            ours = {int(stack.split(";")[0]): stack.split(";")[1:] for stack in self.folded(self.save(capture), "--lines", "--no-demangle")}
            answers = self.command("llvm-symbolizer", "--no-demangle", "--output-style=JSON", "-e", program, *map(hex, addresses)).stdout
            symbols, deep = set(re.findall(r" (_Z\w+)", self.command("nm", program).stdout)), 0
            for i, answer in enumerate(json.loads(answers)):
                theirs = [frame["FunctionName"] + (f" {os.path.basename(frame['FileName'])}:{frame['Line']}" if frame["FileName"] else "")
                          for frame in answer["Symbol"][::-1]]
                deep += len(theirs) > 3
                if answer["Symbol"][-1]["StartLine"]:
                    self.assertEqual(without_aliases(without_scopes(ours[i], theirs, symbols)), without_aliases(theirs),
                                     (compiler, hex(addresses[i])))
            self.assertGreater(deep, 300)
