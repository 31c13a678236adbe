/* Interns each sample's stack and counts it, on a thread of its own if it may have one. */
#pragma once

#include "aggregate/profile.h"

/* A context before its thread's last name is known. */
struct early_context {
    uint32_t thread;
    string_id comm;
    int32_t pid, tid, cpu;
};

struct sample_counts {
    TABLE(struct early_context) contexts;
    TABLE(struct entry) entries; /* with the capture's event places, and early contexts */
};

/* Nothing else may touch `stacks` or `counts` until the counter is finished. */
struct sample_counter *sample_counter_create(struct prefix_tree *stacks,
                                             struct sample_counts *counts, bool use_thread);
/* `access` and `time` are the entry's. */
void count_sample(struct sample_counter *counter, const struct sample *sample, uint32_t access,
                  uint64_t time);
/* Releases the counter. */
void sample_counter_finish(struct sample_counter *counter);
