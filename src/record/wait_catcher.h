/*
 * Takes the stacks of blocked threads. It looks at random moments, whatever the threads do, and
 * within a budget; symbolize/wait_log.h makes up for the waits that it misses.
 */
#pragma once

#include "perfdata/switches.h"
#include "record/snapshot.h"
#include "runtimes/runtimes.h"

struct watched_thread {
    int32_t tid, pid, cpu;
    uint64_t since; /* the time of its last switch */
    bool is_blocked;
    bool is_wanted; /* it is blocked, and has not been caught since */
    bool is_listed; /* in wait_catcher.wanted */
};

/* Set the first four fields, and zero the rest. */
struct wait_catcher {
    const struct capture_info *info; /* its last event is that of caught waits */
    int clock;
    /* Adds what the kernel's buffers have to `records`, and shows that to wait_catcher_follow. */
    struct {
        void (*collect)(void *context);
        void *context;
        byte_list *records;
    } source;
    struct runtimes *runtimes; /* may be NULL */
    TABLE(struct watched_thread) threads;
    VECTOR(uint32_t) wanted; /* and some that no longer are */
    struct snapshot_taker taker;
    byte_list stack, caught;
    unsigned short random[3];
    uint64_t began, last_blocking, due;
    unsigned spent; /* of its budget */
    uint64_t denials;
    unsigned runtimes_met;
};

void wait_catcher_deinit(struct wait_catcher *catcher);

/* Takes all records, in any order. */
void wait_catcher_follow(struct wait_catcher *catcher, struct bytes records);
/* Catches some waits if it is time to. Returns the nanoseconds until it next is. */
uint64_t wait_catcher_work(struct wait_catcher *catcher);
