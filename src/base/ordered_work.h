/*
 * Jobs that run on any thread, and are then finished one by one, in order, on the thread that gave
 * them. That thread works too while it would wait, so results never depend on having others.
 */
#pragma once

#include "base/parallel.h"

/* Job number n has slot n % slots to itself, from ordered_work_slot until it is finished. */
struct ordered_work {
    void (*work)(void *context, size_t slot, unsigned worker); /* the giver is worker 0 */
    void (*finish)(void *context, size_t slot);
    void *context;
    unsigned threads;
    size_t slots;

    pthread_mutex_t lock;
    pthread_cond_t has_job, has_progress;
    size_t given, started, finished;
    bool *is_done, is_closed;
    struct helper *helpers;
};

/* Set the first five fields, and zero the rest. It must not move afterwards. */
void ordered_work_init(struct ordered_work *jobs);
/* Finishes all that was given, and ends the threads. */
void ordered_work_deinit(struct ordered_work *jobs);

/* Where the next job is to be put. */
static inline size_t ordered_work_slot(const struct ordered_work *jobs) {
    return jobs->given % jobs->slots;
}

/* Returns once the next slot is free. */
void ordered_work_give(struct ordered_work *jobs);
void ordered_work_finish_all(struct ordered_work *jobs);
/* For `work`: returns once all earlier jobs are finished, so that it may do what `finish` does. */
void ordered_work_await_turn(struct ordered_work *jobs, size_t slot, unsigned worker);
