/* A run is one recording. This is what a recorder knows of it besides its samples. */
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <string.h>

enum run_flag {
    RUN_MEASURED = 1,    /* its usage is known */
    RUN_PARTIAL = 2,     /* its samples do not cover a whole command */
    RUN_FILTERED = 4,    /* some samples were left out, and its usage still counts them */
    RUN_UNCOUNTED = 8,   /* it comes from a file that may have merged several */
    RUN_POOLED = 16,     /* it stands for runs that were too many to keep apart */
    RUN_LOST_MAPS = 32,  /* records of maps and threads were lost */
    RUN_MULTIPLEXED = 64 /* a counter had to take turns with others */
};

/* Nanoseconds and bytes, for the command with the children that it waited for. */
struct run_usage {
    uint64_t elapsed, user, system;
    uint64_t cpu_wait; /* the part of `elapsed` that a machine with free CPUs would have saved */
    uint64_t asleep;   /* the part in which all of its threads were blocked */
    uint64_t peak_memory;
};

/* A label is "KEY=VALUE", on one line. */
static inline bool is_label(const char *text) {
    return *text != '=' && strchr(text, '=') && !strchr(text, '\n');
}
