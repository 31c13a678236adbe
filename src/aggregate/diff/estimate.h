/* How much a function changed between two sets of runs, and how sure that is. See docs/diff.md. */
#pragma once

#include "aggregate/profile.h"

enum side { SIDE_BASE, SIDE_NEW, SIDES };

/* The runs of both sides, the base's first. */
struct trial {
    const struct weight *totals; /* by run; none is empty */
    size_t runs[SIDES];
    bool absolute;   /* compares weights, as percentages of the base's total, instead of shares */
    double quantile; /* standard errors on either side of an interval */
};

struct estimate {
    double percent[SIDES]; /* the mean of a side's runs */
    double change, margin; /* the interval is change - margin to change + margin */
};

/* The quantile at which all of so many intervals hold together 95 times in 100. */
double quantile_for(size_t intervals);
/* `weights` are one function's, by run. */
struct estimate estimate_change(const struct trial *trial, const struct weight *weights);
/* What one unit of period in this run adds to its side's percentage. */
double percent_per_period(const struct trial *trial, size_t run);
