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

/* Values rise from `first` to `last`, and are level before and after. */
struct ramp {
    size_t first, last;
    double rise; /* 0 if there is none */
    double
        bend; /* from -1 to 1. A cost that rises evenly has a share that rises ever more slowly */
};

/* From 0 to 1: how much of it has been added by then. */
static inline double ramp_done(struct ramp ramp, size_t at) {
    double part = at <= ramp.first  ? 0
                  : at >= ramp.last ? 1
                                    : (double)(at - ramp.first) / (double)(ramp.last - ramp.first);
    return part + ramp.bend * part * (1 - part);
}

/* Adds the steps, and returns the ramp. */
struct ramp segment(const struct series *series, step_list *steps);
/* The rise that fits a ramp best, with a level between each two breaks. Adds its variance. */
double rise_over(const struct series *series, struct ramp ramp, double *variance);

/*
 * Replaces outliers, and raises the noise to what the differences between values show, which steps
 * and ramps hardly touch. Both arrays are by value, and may be NULL.
 */
void clean_series(struct series *series, const bool *is_absent, bool *is_outlier);
