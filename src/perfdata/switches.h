/* What a capture says of threads that leave their CPU. */
#pragma once

#include "perfdata/capture_info.h"

enum thread_state { THREAD_GONE, THREAD_BLOCKED, THREAD_WAITING, THREAD_RUNNING, THREAD_STATES };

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

/* In config1 of the dummy event whose samples are the stacks of blocked threads: "wait". */
enum { CAUGHT_WAITS_MARK = 0x74696177 };

/* The raw field of such a sample. */
struct __attribute__((packed)) caught_wait {
    uint32_t kind;     /* enum wait_kind */
    uint64_t cpu_wait; /* the kernel's total of the thread's waits for a CPU; 0 if unknown */
};

/* What an event's samples add to `wall`. */
enum wall_role {
    ROLE_NONE,
    ROLE_CLOCK,
    ROLE_CYCLES,
    ROLE_CAUGHT,    /* taken while the thread is blocked */
    ROLE_SWITCHING, /* taken as it leaves its CPU */
    ROLE_OFF_CPU    /* of `perf record --off-cpu`: the period is time off the CPU */
};

static inline bool is_clock_event(const struct perf_event_attr *attr) {
    return attr->type == PERF_TYPE_SOFTWARE && attr->config <= PERF_COUNT_SW_TASK_CLOCK;
}

static inline bool is_off_cpu_event(const struct capture_event *event) {
    return event->attr.config == PERF_COUNT_SW_BPF_OUTPUT && !strcmp(event->name, "offcpu-time");
}

enum wall_role role_of_event(const struct capture_event *event);
