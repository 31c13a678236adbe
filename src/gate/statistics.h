/* How much a cost changed between two sets of runs, and how sure that is: Student's t. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "gate/constants.h"
#include "model/event.h"

enum side { SIDE_BASE, SIDE_NEW, SIDES };

/* Standard errors that chance exceeds with the probability `tail`. */
struct confidence {
    double tail, normal, student;
};

enum noise { NOISE_OF_TIME, NOISE_OF_COUNTS, NOISE_NONE };

/*
 * An observation is a run, or the mean of a group of runs. In pairs, the base's have the even
 * numbers; else they come first.
 */
struct design {
    size_t count[SIDES];
    bool is_paired;
    /* If set, the new runs are worth only this many of the base's, whose spread judges them. */
    double new_builds;
    enum noise noise;
    double one_sample;       /* its cost: no sampled cost is known more finely */
    double runs_each[SIDES]; /* in an observation, on average; 0 for 1 */
    double *weights; /* by observation: its runs, against the mean of its side. NULL if all are 1 */
};

static inline size_t count_observations(const struct design *design) {
    return design->count[SIDE_BASE] + design->count[SIDE_NEW];
}

static inline enum side side_of(const struct design *design, size_t observation) {
    return design->is_paired ? observation % 2 : observation >= design->count[SIDE_BASE];
}

/* 0 if the runs cannot show how they vary. */
size_t freedom_of(const struct design *design);
struct confidence confidence_for(const struct design *design, double tail);

/* Of one observation. `sampling` is the variance that random sampling would give it. */
struct cost {
    double amount, sampling;
};

/* The costs of one thing, added in the order of the observations. Those of 0 may be left out. */
struct cost_tally {
    double sum[SIDES], squares[SIDES], sampling[SIDES], products;
    double last;
    size_t after_last;
    uint64_t samples;
};

void tally_add(struct cost_tally *tally, const struct design *design, size_t observation,
               struct cost cost);
/* `costs` are by observation. */
struct cost_tally tally_of(const struct design *design, const struct cost *costs);

struct estimate {
    double mean[SIDES], change;
    double margin;   /* of the change, at some confidence */
    double error;    /* its standard error, for hints */
    double sampling; /* the standard error that random sampling alone would give */
};

struct estimate estimate_change(const struct design *design, const struct cost_tally *tally,
                                struct confidence confidence);

/* In percent of the base's cost, or in points of share. */
struct growth {
    double amount, low, high;
};

/* By the delta method, on the logarithm of the ratio of the means. The base must cost something. */
struct growth estimate_growth(const struct design *design, const struct cost_tally *tally,
                              struct confidence confidence);

/* A function's share of a run's samples, in percent, is a binomial proportion. */
struct cost share_of(struct weight part, struct weight whole);
/* `samples` are those of each side in all. */
struct estimate estimate_share(const struct design *design, const struct cost_tally *tally,
                               const uint64_t *samples, struct confidence confidence);

/* Not proof: that is the margin's job. */
static inline bool seems_grown(struct estimate estimate) {
    return estimate.change > HINT_ERRORS * estimate.error;
}

static inline bool seems_shrunk(struct estimate estimate) {
    return -estimate.change > HINT_ERRORS * estimate.error;
}

/* Sure enough to be said of one function among many. */
bool stands_out(struct estimate estimate);

/* Reorders the values. 0 if there are none. */
double median_of(double *values, size_t count);
