/* The schedule of a comparison: hooks, warm-ups, pairs of judged runs and the checks on the first
 * of them. */
#pragma once

#include "runner/runner.h"

struct contest_options {
    struct runner_options runner;
    unsigned runs; /* pairs to judge; 0 for as many as fit */
    unsigned warm_ups;
    bool accepts_cache; /* the user wants warm runs judged */
    double most_seconds;
    bool is_fixed_work;
};

struct progress {
    enum { PHASE_SETUP, PHASE_WARM_UP, PHASE_PAIRS, PHASE_PROBE } phase;
    unsigned pairs;         /* that have been judged */
    double spent, expected; /* seconds; the second is for all, and 0 until a pair has run */
};

struct progress_sink {
    void (*take)(void *context, const struct progress *progress);
    void *context;
};

/* What the capture of a judged run does not say. */
struct judged_run {
    const char *capture; /* a path, which holds it until the next pair */
    uint64_t pair, unrecorded;
    uint32_t flags;
};

/* Set the first two fields, and zero the rest. It must not move. */
struct contest {
    const struct contest_options *options;
    struct progress_sink progress;
    struct runner runner; /* its stop says what cut the contest short */
    struct notes notes;

    double began, pairs_began; /* the second is later by the time that the probe took */
    double pair_seconds;       /* the mean so far */
    unsigned pairs;
    int core;
    bool is_set_up, has_finding, runs_unrecorded;
    struct contestant {
        struct outcome first_warm_up;
        bool is_parallel;
        double cpu_seconds; /* the sum over its judged runs */
    } sides[COMMANDS];
};

/* Runs nothing yet; see runner_open. Close it even on failure. */
bool contest_open(struct contest *contest, struct error *error);
void contest_close(struct contest *contest);

/* Runs a pair, and all that comes before it. False once there are to be no more. */
bool contest_next(struct contest *contest, struct judged_run runs[COMMANDS]);
/* Call it after the last pair, whyever that was the last. */
void contest_clean_up(struct contest *contest);
