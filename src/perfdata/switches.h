/* What a capture says of threads that leave their CPU. */
#pragma once

#include "perfdata/capture_info.h"
#include "perfdata/thread_state.h"

/* In config1 of the dummy event whose samples are the stacks of blocked threads: "wait". */
enum { CAUGHT_WAITS_MARK = 0x74696177 };

/* The raw field of such a sample. */
struct __attribute__((packed)) caught_wait {
    uint32_t kind;     /* enum wait_kind */
    uint64_t cpu_wait; /* the kernel's total of the thread's waits for a CPU; 0 if unknown */
};

/* What an event's samples add to `wall`. */
enum wall_input {
    WALL_NONE,
    WALL_CLOCK,
    WALL_CYCLES,
    WALL_CAUGHT,    /* taken while the thread is blocked */
    WALL_SWITCHING, /* taken as it leaves its CPU */
    WALL_OFF_CPU    /* of `perf record --off-cpu`: the period is time off the CPU */
};

static inline bool is_clock_event(const struct perf_event_attr *attr) {
    return attr->type == PERF_TYPE_SOFTWARE && attr->config <= PERF_COUNT_SW_TASK_CLOCK;
}

static inline bool is_off_cpu_event(const struct capture_event *event) {
    return event->attr.config == PERF_COUNT_SW_BPF_OUTPUT && !strcmp(event->name, "offcpu-time");
}

enum wall_input wall_input_of(const struct capture_event *event);
