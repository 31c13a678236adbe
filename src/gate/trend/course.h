/*
 * Where a history may have changed. Functions are followed by their shares of a run, in which the
 * machine's speed cancels. What they leave of the total is one more series: everything alike.
 */
#pragma once

#include "gate/trend/segmentation.h"
#include "gate/verdict.h"

/* By point. */
struct course_input {
    const struct measures *measures;
    const uint32_t *machines; /* numbered as they first appear */
    size_t count;
    double one_sample; /* its cost; 0 for exact counts */
    bool by_shares;
    unsigned threads;
};

enum { OF_EVERYTHING = -1, OF_ELAPSED = -2 };

struct drift {
    struct ramp ramp;     /* its rise is in percent of a run, or in points of share */
    ptrdiff_t part;       /* or one of the two above */
    double before, after; /* that part's cost, without the steps on the way */
};

struct course {
    bool *is_break;   /* by point: a step may be here, or a new kind of machine is */
    bool *is_outlier; /* by point */
    VECTOR(struct drift) drifts;
    double *machine_factors; /* by machine: what a run costs there, against the first */
};

struct course find_course(const struct course_input *input);
void course_deinit(struct course *course);
