/*
 * The source of the stacks of blocked threads. It looks at random moments, whatever the threads do,
 * and within a budget; symbolize/wait_log.h makes up for the waits that it misses.
 */
#pragma once

#include "perfdata/switches.h"
#include "record/snapshot.h"
#include "record/sources.h"
#include "runtimes/runtimes.h"

struct watched_thread {
    int32_t tid, pid, cpu;
    struct thread_status status;
    bool is_wanted; /* it is blocked, and has not been caught since */
    bool is_listed; /* in wait_catcher.wanted */
};

/* Set the first three fields, and zero the rest. */
struct wait_catcher {
    const struct capture_info *info; /* its last event is that of caught waits */
    int clock;
    struct runtimes *runtimes; /* may be NULL */
    TABLE(struct watched_thread) threads;
    VECTOR(uint32_t) wanted; /* and some that no longer are */
    struct snapshot_taker taker;
    byte_list stack, caught;
    unsigned short random[3];
    uint64_t began, last_blocking, due;
    unsigned spent; /* of its budget */
    uint64_t denials;
    unsigned runtimes_found;
};

void add_wait_catcher(struct sources *all, struct wait_catcher *catcher);
void wait_catcher_deinit(struct wait_catcher *catcher);
