/* How records take a thread from one state to the next. */
#pragma once

#include "perfdata/record.h"

enum thread_state { THREAD_GONE, THREAD_BLOCKED, THREAD_WAITING, THREAD_RUNNING, THREAD_STATES };

struct time_interval {
    uint64_t start, end;
};

static inline uint64_t length_of(struct time_interval interval) {
    return interval.end - interval.start;
}

/* Zeroed is a thread that has not been seen. */
struct thread_status {
    enum thread_state state;
    bool has_exited;
    uint64_t since;
};

/* Of the record's thread; THREAD_STATES if the record does not say. */
static inline enum thread_state state_after(const struct record *record) {
    switch (record->type) {
    case PERF_RECORD_SWITCH:
    case PERF_RECORD_SWITCH_CPU_WIDE:
        return !(record->misc & PERF_RECORD_MISC_SWITCH_OUT)        ? THREAD_RUNNING
               : record->misc & PERF_RECORD_MISC_SWITCH_OUT_PREEMPT ? THREAD_WAITING
                                                                    : THREAD_BLOCKED;
    case PERF_RECORD_COMM:
        return record->misc & PERF_RECORD_MISC_COMM_EXEC ? THREAD_RUNNING : THREAD_STATES;
    case PERF_RECORD_FORK:
        return THREAD_WAITING;
    case PERF_RECORD_EXIT:
        return THREAD_GONE;
    default:
        return THREAD_STATES;
    }
}

/*
 * Whether a record that has a state_after changes its thread. A thread still switches after its
 * exit, so only a fork or an exec gives its id a new life. A fork that comes late changes nothing.
 */
static inline bool thread_accepts(const struct thread_status *status, const struct record *record) {
    return record->type == PERF_RECORD_FORK
               ? status->state == THREAD_GONE
               : !status->has_exited || record->type == PERF_RECORD_COMM;
}

/*
 * For a record that it accepts. A thread that execs takes over the id of its process's first, and
 * its own id ends without a record. So all that are left of the process must then be ended.
 */
static inline bool ends_other_threads(const struct thread_status *status,
                                      const struct record *record) {
    return status->has_exited && record->type == PERF_RECORD_COMM;
}

/* Returns the time that it spent in its last state. Its clock never goes back. */
static inline struct time_interval thread_enter(struct thread_status *status,
                                                enum thread_state state, uint64_t time) {
    struct time_interval spent = {status->since, time > status->since ? time : status->since};
    *status = (struct thread_status){state, state == THREAD_GONE, spent.end};
    return spent;
}
