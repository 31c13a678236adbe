/*
 * The steps in one noisy series, by seeded binary segmentation (Kovács, Bühlmann, Li and Munk,
 * 2023). A ramp is their rival: the fit with the least penalised sum of squares stands.
 */
#pragma once

#include "base/vector.h"
#include "gate/statistics.h"

struct series {
    double *values;
    size_t count;
    double noise;
    double penalty;       /* for each change, in squares of the noise */
    const bool *is_break; /* by value: a level begins here for another reason */
};

struct step {
    size_t at;       /* the first value of the new level */
    double strength; /* the squares that it explains, on the scale of the penalty */
    size_t
        reach; /* the shortest level that could show it, so it cannot be told from a nearer one */
};

typedef VECTOR(struct step) step_list;

/* Values rise evenly from `first` to `last`, and are level before and after. */
struct ramp {
    size_t first, last;
    double rise; /* 0 if there is none */
};

/* From 0 to 1: how much of it has been added by then. */
static inline double ramp_done(struct ramp ramp, size_t at) {
    return at <= ramp.first  ? 0
           : at >= ramp.last ? 1
                             : (double)(at - ramp.first) / (double)(ramp.last - ramp.first);
}

/* Adds the steps, and returns the ramp. */
struct ramp segment(const struct series *series, step_list *steps);
/* The rise over a ramp's range that fits best, with a level between each two breaks. Adds its
 * variance. */
double rise_over(const struct series *series, struct ramp ramp, double *variance);

/* From differences, which steps and ramps hardly touch. `is_absent` is by value, or NULL. */
double noise_of(const double *values, const bool *is_absent, size_t count);
/* Hampel's filter: replaces each outlier by its neighbours' median. `is_outlier` may be NULL. */
void replace_outliers(struct series *series, bool *is_outlier);
