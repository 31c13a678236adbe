/*
 * Keeps a buffer of samples from overflowing in a burst: with a stack copy for each page fault,
 * one fills in less time than another CPU takes to wake. A guard sleeps on the buffer's own CPU
 * and empties it when it is half full, and the workload cannot run there meanwhile.
 */
#pragma once

#include <semaphore.h>

#include "base/parallel.h"
#include "record/ring.h"

/* Two eventfds that all guards share. */
struct guard_bells {
    int saved; /* they ring it when they have saved records */
    int stop;  /* they end when it is rung */
};

struct guard {
    const struct ring *ring;
    const struct capture_info *info;
    struct guard_bells bells;
    struct task task;
    sem_t is_ready;
    pthread_mutex_t lock; /* for the ring and `saved` */
    byte_list saved, spare;
};

/* The guard must not move. */
void guard_start(struct guard *guard, const struct ring *ring, const struct capture_info *info,
                 struct guard_bells bells);
/* Appends what the guard has saved, and if `wholly`, what is in the ring. For one other thread. */
void guard_drain(struct guard *guard, bool wholly, byte_list *records);
/* Call once `stop` has been rung. */
void guard_finish(struct guard *guard);
