/*
 * Did a new build get slower than its base, and where? docs/diff.md has the method:
 * runs -> costs -> verdict -> explanation. No step changes what an earlier one gave.
 */
#pragma once

#include "gate/explanation.h"

struct comparison_options {
    struct naming_options naming;
    struct limits limits;
    text_list accepted;  /* patterns of functions whose growth is left out */
    bool has_equal_work; /* the user says so of runs that cover only a part of a command */
};

/* Why a verdict is unknown. */
enum obstacle {
    OBSTACLE_NONE,
    OBSTACLE_NOISE,
    OBSTACLE_DOUBT, /* about a run */
    OBSTACLE_FILTERED,
    OBSTACLE_NOTHING_KEPT,
    OBSTACLE_MACHINES,
    OBSTACLE_WAITS /* runs on one core cannot judge them, nor a server's */
};

struct obstruction {
    enum obstacle obstacle;
    enum doubt doubt;
    enum side side;
};

/* It must not move. */
struct comparison {
    struct comparison_options options;
    struct cost_tree *own_tree; /* NULL if it shares a history's */
    struct trial trial;
    struct costs costs;
    struct obstruction obstruction;
    struct verdict verdict;
    struct explanation explanation;
};

/* Of all the runs, of which each side must have one. `sides` must outlive the comparison. */
void comparison_init(struct comparison *comparison, struct sides *sides,
                     const struct comparison_options *options);
/* Of some. */
void compare_picks_of(struct comparison *comparison, struct cost_tree *tree, pick_list *picks,
                      struct trial_options design, const struct comparison_options *options);
/* A zeroed one may be released too. */
void comparison_deinit(struct comparison *comparison);

/* For one who can add runs: true if more would change neither the verdict nor its first cause. */
bool comparison_is_clear(const struct comparison *comparison);

/* The gravest doubt that rules out judging these runs; DOUBTS if there is none. */
enum doubt doubt_against(const struct sides *sides, const struct run_sums *runs, bool has_usage,
                         const struct comparison_options *options);

/* True if all of a side's threads are blocked for longer than they run. */
static inline bool mostly_waits(const struct run_sums *side) {
    return side->run.usage.asleep > side->run.usage.user + side->run.usage.system;
}

/* The mean cost of a base run, in the event's measure or in elapsed time. */
double base_cost(const struct comparison *comparison, bool of_elapsed);
