/*
 * Keeps a buffer of samples from overflowing in a burst: with a stack copy for each page fault,
 * one fills in less time than another CPU takes to wake. A drainer sleeps on the buffer's own CPU
 * and empties it when it is half full, and the workload cannot run there meanwhile.
 */
#pragma once

#include <semaphore.h>

#include "base/parallel.h"
#include "record/counters.h"
#include "record/stack_gaps.h"
#include "runtimes/runtimes.h"

/* Two eventfds that all drainers share. */
struct drainer_events {
    int saved; /* they ring it when they have saved records */
    int stop;  /* they end when it is rung */
};

struct drainer {
    const struct counters *counters;
    const struct ring *ring;
    const struct capture_info *info;
    struct drainer_events events;
    struct runtimes *runtimes; /* may be NULL */
    pid_t tid;
    struct task task;
    sem_t is_ready;
    pthread_mutex_t lock; /* for the ring, the filler and `saved` */
    struct gap_filler filler;
    byte_list saved, spare;
};

/* The fields up to `runtimes` and the filler are set, and the rest zeroed. It must not move. */
void drainer_start(struct drainer *drainer);
/* From now on it empties its buffer after each sample, while the sampled thread is off the CPU. */
void drainer_wake_per_sample(const struct drainer *drainer);
/* Appends what the drainer has saved, and if `wholly`, what is in the ring. For one other thread.
 */
void drainer_collect(struct drainer *drainer, bool wholly, byte_list *records);
/* Call once `stop` has been rung. */
void drainer_finish(struct drainer *drainer);

/* Has the calling thread run as soon as it wakes. */
void raise_priority(void);
void restore_priority(void);
