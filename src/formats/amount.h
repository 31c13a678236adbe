/* How amounts are written. The page is given the same scales. A kB is 1,000 bytes. */
#pragma once

#include "model/event.h"

struct scale {
    double size;
    const char *suffix; /* such as " ms" */
};

/* Of a unit, from the smallest. They end with one of size 0. */
const struct scale *scales_of(enum unit unit);
/* The largest in which the value is at least 1. */
struct scale scale_for(enum unit unit, double value);

struct amount {
    char text[48];
};

/* With three significant digits, but for whole numbers of the smallest scale. */
struct amount amount_in(struct scale scale, double value);

static inline struct amount amount_of(double value, enum unit unit) {
    return amount_in(scale_for(unit, value), value);
}
