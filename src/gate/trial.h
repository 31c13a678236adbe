/*
 * Some runs, set against each other, and what each function cost in them. Memory and time follow
 * what the runs hold, and not the number of runs times the number of functions.
 */
#pragma once

#include "gate/cost_tree.h"

/* Runs of one side that have the same group are one observation. */
struct pick {
    uint64_t group;
    uint32_t run;
    enum side side;
};

typedef VECTOR(struct pick) pick_list;

/* The sums of some runs: an observation's, or a side's. */
struct run_sums {
    struct run run; /* its count and usage, the flags of any, and the highest status */
    struct weight total;
    doubt_set doubts;
    uint64_t lost;
    uint64_t hidden; /* system time that the samples do not cover */
    bool lacks_usage, lacks_unrecorded;
};

struct trial {
    struct cost_tree *tree;
    const struct sides *sides;
    struct design design;
    struct confidence confidence;
    VECTOR(struct run_sums) observations;
    struct run_sums sums[SIDES];
    stack_costs costs;   /* by observation */
    bool has_usage;      /* the kernel's totals count, so CPU time that was not sampled does */
    bool counts_time;    /* costs are nanoseconds */
    bool meets_machine;  /* the sides have a kind of machine in common, or do not say */
    double scale;        /* the cost of one unit of period */
    struct trial *waits; /* of the same runs; or NULL */
};

struct trial_options {
    bool is_paired;    /* both sides have the same groups */
    size_t new_builds; /* if set, the base's groups are builds, and the new runs are of so many */
};

/* Sorts the picks. The tree must outlive the trial. */
void trial_init(struct trial *trial, struct cost_tree *tree, pick_list *picks,
                struct trial_options options);
void trial_deinit(struct trial *trial);

/* Of one of its runs. With shares, it is a percentage of the observation's total. */
struct cost cost_in(const struct trial *trial, size_t observation, struct weight weight);
struct estimate estimate_of(const struct trial *trial, const struct cost_tally *tally);
/* `costs` are by observation. */
struct estimate estimate_costs(const struct trial *trial, const struct cost *costs);

struct function_tally {
    struct cost_tally own;   /* of stacks that end in it */
    struct cost_tally self;  /* likewise, with inlined code given to its symbol */
    struct cost_tally total; /* of stacks that have it */
};

/* By function, with `rest`. `counted` is by stack cost, or NULL for all. Release with free(). */
struct function_tally *tally_functions(const struct trial *trial, const function_id *charging,
                                       const bool *counted);
/* By observation, the counted stacks' cost. Release with free(). */
struct cost *sum_costs(const struct trial *trial, const bool *counted);

#define EACH_COUNTED(cost, trial, counted)                                                         \
    vector_each (cost, &(trial)->costs)                                                            \
        if ((counted)[(cost) - (trial)->costs.items])
