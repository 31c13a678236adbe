/* How far a profile can be believed: what was lost, unresolved or cut short, and the cures. */
#pragma once

#include "base/error.h"
#include "model/profile.h"

struct trust {
    double lost_percent;       /* of the samples taken, lost ones included */
    double unresolved_percent; /* of the samples kept: their own address has no name */
    double cut_percent;        /* of the stacks */
    bool has_gaps;             /* that no share says: throttling, multiplexing, lost maps */
    struct notes remarks;      /* a few sentences; none if all is well */
};

void trust_init(struct trust *trust, const struct profile *profile);
void trust_deinit(struct trust *trust);
