"""gate_planted.py STEPS: a tenth of a second of CPython, and a checksum of so many steps."""
import json
import re
import sys


def suspect(steps):
    value = 1
    for number in range(steps):
        value = (value * 31 + number) % 1000003


def build(count):
    return [{"id": number, "name": f"customer {number * 7919 % 6007}", "tags": list(range(number % 5))} for number in range(count)]


def tally(rows):
    counts = {}
    for row in sorted(rows, key=lambda row: row["name"]):
        digits = re.search(r"\d+", row["name"])[0]
        counts[digits] = counts.get(digits, 0) + len(row["tags"])
    return counts


suspect(int(sys.argv[1]))
tally(json.loads(json.dumps(build(12000))))
