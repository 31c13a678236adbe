/* A profile's doubts as a report tells them: each with its share of what is shown, and its cure. */
#pragma once

#include "base/error.h"
#include "model/doubts.h"

struct cautions {
    doubt_set doubts;          /* those that a sentence tells */
    double lost_percent;       /* of the samples taken, lost ones included */
    double unresolved_percent; /* of the samples kept: their own address has no name */
    double cut_percent;        /* of the stacks */
    struct notes sentences;    /* none if all is well */
};

/* `shown` is by event id, or NULL for all. `told` are doubts that the user has heard of. */
void cautions_init(struct cautions *cautions, const struct profile *profile, const bool *shown,
                   doubt_set told);
void cautions_deinit(struct cautions *cautions);

/* True if all of them together touch under 1% of the samples. */
bool are_trifling(const struct cautions *cautions);
