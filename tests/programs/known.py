"""known.py ROUNDS THREADS: four steps, of which one is in zlib. Prints a checksum, and the steps' CPU times to stderr."""
import collections
import os
import sys
import threading
import time
import zlib

TEXT = bytes(i * i % 251 for i in range(20000)) * 3
SLOWER = float(os.environ.get("SLOWER", 1))
times, results = collections.Counter(), []


class Parser:
    def parse(self):
        total = 0
        for i in range(int(60000 * SLOWER)):
            total += i * i
        return total


def numbers():
    for i in range(20000):
        yield i ^ 5


def größe():
    return sum(numbers())


def order():
    return sorted(range(10000), key=lambda number: -number)[0]


def pack():
    return len(zlib.compress(TEXT * 4, 9))


def descend(depth):
    return descend(depth - 1) + 1 if depth else order()


def work(rounds):
    for _ in range(rounds):
        for name, step in dict(parse=Parser().parse, größe=größe, order=order, pack=pack).items():
            began = time.thread_time()
            results.append(step())
            times[name, threading.get_ident()] += time.thread_time() - began


threads = [threading.Thread(target=work, args=[int(sys.argv[1])]) for _ in range(int(sys.argv[2]) - 1)]
for thread in threads:
    thread.start()
work(int(sys.argv[1]))
for thread in threads:
    thread.join()
sys.setrecursionlimit(100000)
print(sum(results), descend(90000))
for (name, _), seconds in times.items():
    print("step", name, seconds, file=sys.stderr)
