/* How the machine's CPUs have spent their time since it started. */
#pragma once

#include <stdint.h>

#include "base/vector.h"

/* Nanoseconds, in steps of a tick. */
struct cpu_time {
    uint64_t charged; /* to some thread */
    uint64_t taken; /* from a running thread and not charged to it: by a hypervisor or interrupts */
    uint64_t idle;
};

struct cpu_times {
    uint64_t tick;
    struct cpu_time all;
    VECTOR(struct cpu_time) by_cpu;
};

/* Zeros where the kernel does not say. */
void cpu_times_init(struct cpu_times *times);
void cpu_times_deinit(struct cpu_times *times);
