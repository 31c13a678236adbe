/*
 * Finds sharing in time samples. A hot cache line proves nothing, and nor do two threads on it:
 * they must be there at the same time, about as often as threads that run together would be.
 */
#pragma once

#include "model/profile.h"

struct watched_line {
    uint64_t offset;
    uint64_t region;
    uint64_t first_time, last_time, samples;
    uint64_t pairs, apart_pairs, overlapping_pairs; /* the last two have a write */
    double squared_samples;                         /* summed over its threads */
};

struct visit {
    uint32_t line, thread;
    uint64_t samples;
};

struct recent_access {
    uint64_t time;
    uint32_t line, thread;
    int32_t cpu;
    uint8_t start, end;
    bool writes;
};

/* Zeroed is empty. */
struct contention {
    TABLE(struct watched_line) lines;
    TABLE(struct visit) visits;
    struct recent_access recent[1024];
    size_t observed;
};

/* Samples come in time order. */
void contention_observe(struct contention *contention, uint64_t time, uint32_t thread, int32_t cpu,
                        const struct access *access);
/* Flags the accesses on contended lines. */
void contention_mark(struct contention *contention, struct profile *profile);
void contention_deinit(struct contention *contention);
