/* A profile's doubts as a report tells them: each with its share of what is shown, and its cure. */
#pragma once

#include "base/error.h"
#include "model/doubts.h"

/* What is not worth a sentence. Zeroed tells all. */
struct reticence {
    doubt_set told;       /* the user has heard of these */
    double least_percent; /* of the samples that a doubt must touch */
    const char *shell; /* the path of a program whose names are no concern of the user's; or NULL */
};

struct cautions {
    struct reticence reticence;
    doubt_set doubts;          /* those that a sentence tells */
    double lost_percent;       /* of the samples taken, lost ones included */
    double unresolved_percent; /* of the samples kept: their own address has no name */
    double cut_percent;        /* of the stacks */
    struct notes sentences;    /* none if all is well */
};

/* `shown` is by event id, or NULL for all. */
void cautions_init(struct cautions *cautions, const struct profile *profile, const bool *shown,
                   struct reticence reticence);
void cautions_deinit(struct cautions *cautions);
