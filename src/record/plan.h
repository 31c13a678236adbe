/* What to record: the options, and the attributes that they come to. */
#pragma once

#include "record/event_syntax.h"

struct architecture;

/* Of copies that are unwound: the second where samples come at a rate that the buffers can take. */
enum { UNWOUND_STACK_SIZE = 32 << 10, AMPLE_STACK_SIZE = 60 << 10 };

struct record_options {
    text_list event_texts, labels;
    range_list pids, tids, cpus;
    bool system_wide;
    unsigned frequency, period; /* 0 where not given */
    unsigned ring_pages;        /* 0 for the default */
    unsigned delay;             /* milliseconds */
    int clock;
    struct stack_request stacks;
    bool with_data, with_cpu, for_c2c;
    bool user_only, kernel_only, user_chains_only, no_inherit;
    bool is_repeatable; /* the workload gets the same addresses and hash seeds each time */
    bool with_wall, no_runtimes;
    unsigned least_latency;
    unsigned level; /* of zstd; 0 for none */
    const char *output, *sysfs;
    char **workload, **command_line; /* each ends with NULL; the first may be NULL */
};

struct plan {
    event_list events;
    /* Reports maps, names and forks, in buffers of its own: promptly, and past any overflow. */
    struct perf_event_attr tracker;
    /* Reports when threads run. Its size is 0 if that is not needed. */
    struct perf_event_attr switches;
    /* Describes the samples that the recorder takes of blocked threads; likewise. */
    struct perf_event_attr waits;
    bool estimates_accesses;
    bool drops_file_faults;
    bool can_estimate_instead, was_refused; /* of the CPU's own events for loads and stores */
};

/* The places of the two side events come after those of the sampled ones. */
static inline uint32_t tracker_place(const struct plan *plan) {
    return (uint32_t)plan->events.count;
}

static inline uint32_t switches_place(const struct plan *plan) {
    return tracker_place(plan) + 1;
}

/* True if the events follow the workload, and not CPUs or tasks that are already running. */
bool follows_workload(const struct record_options *options);

/* NULL if gaps in stacks must be left: filling them changes page faults, and needs a target. */
const struct architecture *architecture_of_gaps(const struct plan *plan,
                                                const struct record_options *options);

/* The plan is zeroed, or one that the kernel refused and that can estimate instead. */
bool plan_init(struct plan *plan, const struct record_options *options, struct notes *notes,
               struct error *error);
void plan_deinit(struct plan *plan);
