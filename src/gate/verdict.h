/* From the costs of two sets of runs to slower, faster, the same, or "cannot tell". No I/O. */
#pragma once

#include "base/vector.h"
#include "gate/statistics.h"

/* Of several, the last stands. */
enum decision { VERDICT_SAME, VERDICT_FASTER, VERDICT_UNKNOWN, VERDICT_SLOWER };

/* In percent, or in points of share. */
struct limits {
    double fail_above, pass_below;
    bool is_gate; /* else `fail_above` is 0, and an estimate above it may still be the same */
};

/* One kind of cost. Each array is by observation. */
struct measure {
    struct cost *total;
    VECTOR(struct cost *) parts; /* of the total; no two share a sample */
};

struct measures {
    struct measure cost;    /* the event's */
    struct measure elapsed; /* its total is NULL if that is not known */
};

void measures_deinit(struct measures *measures);

struct verdict {
    enum decision outcome;
    struct growth growth;
    double base;      /* the mean cost that the growth is of */
    double unseen;    /* the largest slowdown that may have been missed */
    bool is_of_parts; /* the total was too noisy, so the growth is that of the parts that changed */
    bool is_of_elapsed; /* and not of the event's cost */
};

/* `tail` is the chance of each error: TOTAL_TAIL, or less for an early look. */
struct verdict reach_verdict(const struct design *design, const struct measures *measures,
                             struct limits limits, double tail);
/* For one who could add runs: true if they would hardly change the verdict. */
bool is_settled(const struct design *design, const struct measures *measures, struct limits limits);

/* True if the growth's interval is all on one side of 0. */
static inline bool is_beyond_noise(struct growth growth) {
    return growth.low > 0 || growth.high < 0;
}
