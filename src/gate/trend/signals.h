/* A history's costs, parted into what moved all functions alike and what moved each by itself. */
#pragma once

#include "gate/trend/course.h"
#include "gate/trend/history.h"

/* Its values are logarithms, as if all runs had been on the first kind of machine. */
struct signal {
    const struct cost_series *series; /* NULL for the common one */
    double share;                     /* of the total, on average */
    double usual_whole;               /* the mean of what its share is of */
    double floor;                     /* added to costs, so that none is 0 */
    double *values;                   /* less the common one's */
    struct course course;
};

struct signals {
    size_t count;   /* of points */
    bool *is_break; /* by point: a kind of machine first appears; later, a known step too */
    double *machine_factors; /* by machine: its total cost, over the first one's */
    struct signal common;
    VECTOR(struct signal) own; /* the parts, the branches, the total, then any elapsed time */
};

void signals_init(struct signals *signals, const struct history *history, unsigned threads);
/* With more breaks, so that a function's share in a known step does not pass for a drift. */
void signals_fit_again(struct signals *signals, unsigned threads);
void signals_deinit(struct signals *signals);

/* What takes the common noise and drift out of a point's costs, as seen from `middle`, and leaves
 * the steps. */
double calming_factor(const struct signals *signals, size_t point, size_t middle);
