/* A run is one recording. This is what a recorder knows of it besides its samples. */
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <string.h>

enum run_flag {
    RUN_MEASURED = 1,     /* its usage is known */
    RUN_PARTIAL = 2,      /* its samples do not cover a whole command */
    RUN_FILTERED = 4,     /* some samples were left out, and its usage still counts them */
    RUN_UNCOUNTED = 8,    /* it comes from a file that may have merged several */
    RUN_POOLED = 16,      /* it stands for runs that were too many to keep apart */
    RUN_LOST_MAPS = 32,   /* records of maps and threads were lost */
    RUN_MULTIPLEXED = 64, /* a counter had to take turns with others */
    RUN_ESCAPED = 128,    /* the kernel stopped recording some of it, at a protected exec */
    /* How `compare` ran it. In both ways its elapsed time is not its own. */
    RUN_TOGETHER = 256, /* on one core with the other side's */
    RUN_SERVER = 512,   /* it covers a server under a load, and not its start */
    /* What `compare` found. */
    RUN_TIMED_OUT = 1024,
    RUN_INTERRUPTED = 2048,
    RUN_HOOK_FAILED = 4096,
    RUN_TIME_BOUND = 8192, /* its work is bounded by time */
    RUN_CACHED = 16384,    /* its warm-up did work that it does not */
    RUN_PARALLEL = 32768   /* it was run on one core, and works on several at once */
};

/* Nanoseconds and bytes, for the command with all its descendants. */
struct run_usage {
    uint64_t elapsed, user, system;
    uint64_t cpu_wait; /* the part of `elapsed` that a machine with free CPUs would have saved */
    uint64_t asleep;   /* the part in which all of its threads were blocked */
    uint64_t peak_memory;
    uint64_t unrecorded; /* the CPU time of the same command without the recorder; or 0 */
};

/* A label is "KEY=VALUE", on one line. */
static inline bool is_label(const char *text) {
    return *text != '=' && strchr(text, '=') && !strchr(text, '\n');
}
