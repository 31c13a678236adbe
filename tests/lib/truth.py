"""What the programs in tests/programs do, in page faults."""

NO_TABLES = ["-g0", "-fno-asynchronous-unwind-tables", "-fno-unwind-tables"]

# What tree.c does under `run`.
TREE = {"run": 3, "run;mid": 5, "run;mid;leaf": 30, "run;mid;outer;inner": 7, "run;mid;outer;inner;leaf": 11,
        "run;recurse;recurse;recurse;leaf": 20}
TREE_WITHOUT_INLINES = {"run": 3, "run;mid": 12, "run;mid;leaf": 41, "run;recurse;recurse;recurse;leaf": 20}

# Patterns of frames. Those of a C library have names only if its debug package is installed.
SOME = "([^;]+;)*"
MAIN = f"_start;{SOME}main;"
# What frames.c does, on any CPU.
FRAMES = {f"{MAIN}run;variable_frame;leaf": 2,
          f"{MAIN}run;many_registers;leaf": 3,
          f"{MAIN}run;switches;leaf": 4,
          f"{MAIN}run;sorts;{SOME}compare;leaf": 5,
          f"{MAIN}run;clears(;.+)?": 6,
          f"{MAIN}run;interrupted;{SOME}handler;leaf": 7,
          f"{MAIN}run;interrupted;{SOME}informed_handler;leaf": 8,
          "[^;]*(clone|thread_start|0x)[^;]*;[^;]+;worker;leaf": 9,
          f"{MAIN}run;calls_noreturn;dies;leaf": 10}


def whole(tree):
    """A tree under `run` as patterns that reach from the program's start."""
    return {MAIN + stack: count for stack, count in tree.items()}
