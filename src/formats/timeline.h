/* One event's entries by thread and time, for the formats that keep both. */
#pragma once

#include "formats/format.h"

/* What one sample, or one stack in a bucket of time, stands for. */
struct moment {
    uint64_t start; /* in nanoseconds; 0 without times */
    struct weight weight;
    uint32_t stack; /* in its thread's */
    bool is_wait;
};

typedef VECTOR(struct moment) moment_list;

struct timeline_stack {
    uint32_t callers; /* an earlier stack, or NOT_FOUND */
    name_id name;
};

struct timeline_thread {
    /* The key. The names are in naming.strings, and may be empty. */
    int32_t pid, tid;
    string_id name, process;

    VECTOR(struct timeline_stack) stacks; /* depth first, by their names' content */
    moment_list samples, waits;           /* by start, then by stack */
};

enum period_kind {
    PERIODS_NOT_TIMES,
    PERIODS_OF_CPU,  /* each was sampled at its end */
    PERIODS_OF_WALL, /* each is a wait, or is sampled time on a CPU */
    PERIODS_IMPORTED /* stretches of time from another profiler */
};

/* It must not move. Every order in it comes from content. */
struct timeline {
    struct selection selection;
    struct naming naming;
    enum period_kind periods;
    uint64_t quantum; /* as in the profile: 0 without times */
    enum unit unit;   /* of format_weight */
    char *title;      /* the event, its unit, and whether it lacks times */
    TABLE(struct timeline_thread) threads;
};

/* With `wants_waits`, threads list the waits of `wall` too, whichever event is shown. */
bool timeline_init(struct timeline *timeline, const struct profile *profile,
                   const struct format_job *job, enum grouping grouping, bool wants_waits);
void timeline_deinit(struct timeline *timeline);

/* The median time from a sample to the next of its thread; a millisecond if there is none. */
uint64_t timeline_interval(const struct timeline *timeline);

typedef VECTOR(uint32_t) stack_path;

/* Fills `path` with the stacks that lead to this one: itself first, and the outermost last. */
static inline void trace_callers(const struct timeline_thread *thread, uint32_t stack,
                                 stack_path *path) {
    for (path->count = 0; stack != NOT_FOUND; stack = thread->stacks.items[stack].callers)
        vector_push(path, stack);
}

static inline uint64_t time_after(uint64_t start, uint64_t length) {
    return length > UINT64_MAX - start ? UINT64_MAX : start + length;
}
