"""
The true callers of a running x86-64 program, found with no unwinding. At each stop, every word of
the stack that could be a return address loses its top bit. A return through one then faults, and
is noted and put right. Words that were left over from earlier calls are never returned through.
"""
import bisect
import collections
import contextlib
import ctypes
import dataclasses
import os
import pathlib
import re
import signal
import struct
import subprocess
import threading

TRACE_ME, CONTINUE, GET_REGISTERS, SET_REGISTERS, SET_OPTIONS = 0, 7, 12, 13, 0x4200
TRACE_THREADS, KILL_ON_EXIT, ALL_THREADS, FIXED_ADDRESSES, TGKILL = 8, 1 << 20, 1 << 30, 1 << 18, 234
COPY_SIZE = 32 << 10
ENDS_IN_CALL = re.compile(rb"(\xe8....|\xff[\x10-\x17\x50-\x57\x90-\x97\xd0-\xd7].{0,5})\Z", re.DOTALL)
LIBC = ctypes.CDLL(None)

Map = collections.namedtuple("Map", "start end offset path is_code")


class Registers(ctypes.Structure):
    _fields_ = [(name, ctypes.c_uint64) for name in """r15 r14 r13 r12 bp bx r11 r10 r9 r8 ax cx dx si di call ip cs flags sp ss
                                                       fs_base gs_base ds es fs gs""".split()]


@dataclasses.dataclass
class Trap:
    address: int
    has_returned: bool = False


@dataclasses.dataclass
class Stop:
    registers: Registers
    stack: bytes
    maps: list
    traps: list

    def returns(self):
        return [trap.address for trap in self.traps if trap.has_returned]


def ptrace(request, thread, data=0):
    LIBC.ptrace(ctypes.c_long(request), ctypes.c_long(thread), None, ctypes.c_long(data))


def maps_of(thread):
    rows = (line.split(None, 5) + [""] for line in pathlib.Path(f"/proc/{thread}/maps").read_text().splitlines())
    return [Map(*(int(end, 16) for end in row[0].split("-")), int(row[2], 16), row[5], "x" in row[1]) for row in rows]


def map_at(maps, address):
    place = bisect.bisect(maps, (address, 2**64)) - 1
    return maps[place] if place >= 0 and address < maps[place].end else None


class Tracer:
    def __init__(self, pid):
        self.memory = open(f"/proc/{pid}/mem", "r+b", buffering=0)
        self.stops, self.traps, self.originals = [], {}, {}

    def read(self, address, size):
        return os.pread(self.memory.fileno(), size, address)

    def set_trap(self, slot, address):
        spoiled = address ^ 1 << address.bit_length() - 1
        os.pwrite(self.memory.fileno(), struct.pack("Q", spoiled), slot)
        self.originals[spoiled] = address
        self.traps[slot, spoiled] = Trap(address)
        return self.traps[slot, spoiled]

    def save(self, thread, registers):
        maps, traps = maps_of(thread), []
        stack = self.read(registers.sp, min(COPY_SIZE, map_at(maps, registers.sp).end - registers.sp))
        maps = [code for code in maps if code.is_code and code.path]
        odd = -registers.sp % 8
        words = list(struct.unpack_from(f"{(len(stack) - odd) // 8}Q", stack, odd))
        for i, word in enumerate(words):
            slot = registers.sp + odd + 8 * i
            if (slot, word) in self.traps:
                traps.append(self.traps[slot, word])
                words[i] = traps[-1].address
            elif map_at(maps, word - 8) and ENDS_IN_CALL.search(self.read(word - 7, 7)):
                traps.append(self.set_trap(slot, word))
        self.stops.append(Stop(registers, stack[:odd] + struct.pack(f"{len(words)}Q", *words) + bytes(-odd % 8), maps, traps))

    def handle(self, thread, number):
        """Returns the signal that the thread is to get."""
        registers = Registers()
        ptrace(GET_REGISTERS, thread, ctypes.addressof(registers))
        if registers.ip in self.originals:
            if trap := self.traps.pop((registers.sp - 8, registers.ip), None):
                trap.has_returned = True
            registers.ip = self.originals[registers.ip]
            ptrace(SET_REGISTERS, thread, ctypes.addressof(registers))
            return 0
        if number == signal.SIGSTOP and registers.ip:
            self.save(thread, registers)
        return 0 if number in (signal.SIGTRAP, signal.SIGSTOP) else number


def interrupt_running_threads(pid, interval, has_ended):
    while not has_ended.wait(interval):
        with contextlib.suppress(OSError):
            for task in pathlib.Path(f"/proc/{pid}/task").iterdir():
                if ") R " in (task / "stat").read_text():
                    LIBC.syscall(TGKILL, pid, int(task.name), signal.SIGSTOP)


def stops_of(words, interval, **options):
    """Runs a program that neither forks nor throws, at the addresses that gdb would give it."""
    process = subprocess.Popen(words, start_new_session=True, **options,
                               preexec_fn=lambda: (LIBC.personality(FIXED_ADDRESSES), ptrace(TRACE_ME, 0)))
    thread, status = os.waitpid(process.pid, 0)
    ptrace(SET_OPTIONS, thread, TRACE_THREADS | KILL_ON_EXIT)
    tracer, has_ended = Tracer(process.pid), threading.Event()
    threading.Thread(target=interrupt_running_threads, args=(process.pid, interval, has_ended), daemon=True).start()
    while os.WIFSTOPPED(status) or thread != process.pid:
        if os.WIFSTOPPED(status):
            ptrace(CONTINUE, thread, tracer.handle(thread, os.WSTOPSIG(status)))
        thread, status = os.waitpid(-process.pid, ALL_THREADS)
    has_ended.set()
    tracer.memory.close()
    process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode:
        raise subprocess.CalledProcessError(process.returncode, words)
    return tracer.stops
