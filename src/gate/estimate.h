/* How much a cost changed between two sets of runs, and how sure that is. See docs/diff.md. */
#pragma once

#include "model/profile.h"

enum side { SIDE_BASE, SIDE_NEW, SIDES };

/* One run, or a pool of them, on one side. */
struct trial_run {
    uint64_t side, id; /* the key */
    struct run run;    /* only its count, flags and usage */
    struct weight total;
    uint64_t counts_in_a_sample; /* above 1 if its entries have weights for counts */
    bool samples_kernel, is_folded;
};

/* Standard errors in a margin, by how its variance is got; see struct estimate. */
struct confidence {
    double known, moderated, bare;
};

struct trial {
    TABLE(struct trial_run) runs;
    bool by_shares;    /* costs are then percentages of each run's total */
    double scale;      /* else: the cost of one unit of period */
    bool is_exact;     /* costs were counted, so only what is seen between runs is noise */
    bool varies_alike; /* so a side with few runs may go by the spread of the other */
    /* From trial_settle on. */
    double count[SIDES];            /* of recordings */
    double apart[SIDES];            /* of trial runs */
    double one_sample;              /* its usual cost */
    double sampling_of_none[SIDES]; /* of shares: the variance of having no samples */
};

/* Of all the recordings of one trial run. The variance is what sampling alone gives. */
struct cost {
    double sum, variance;
};

/* The costs of one thing in all runs. A run in which it cost nothing need not be added. */
struct cost_tally {
    double sum[SIDES], squares[SIDES], sampling[SIDES];
    uint64_t samples;
};

/* A variance between runs: with some noise assumed besides, and from the runs alone. */
struct spread {
    double moderated, bare;
};

struct estimate {
    double mean[SIDES], change; /* for one run */
    /* Variances of the change. Sampling and the excess over it, or else all as it is seen. */
    double sampling;
    struct spread excess, seen;
};

void trial_settle(struct trial *trial);
/* Chance takes an estimate past one end of its margin with probability `tail`. */
struct confidence confidence_for(const struct trial *trial, double tail);

struct cost cost_of(const struct trial *trial, size_t run, struct weight weight);
void tally_add(struct cost_tally *tally, const struct trial *trial, size_t run, struct cost cost);
struct estimate estimate_tally(const struct trial *trial, const struct cost_tally *tally);
/* `costs` are by run. */
struct estimate estimate_costs(const struct trial *trial, const struct cost *costs);

double margin_of(struct estimate estimate, struct confidence confidence);

static inline bool has_grown(struct estimate estimate, struct confidence confidence) {
    return estimate.change > margin_of(estimate, confidence);
}

static inline bool has_shrunk(struct estimate estimate, struct confidence confidence) {
    return -estimate.change > margin_of(estimate, confidence);
}
