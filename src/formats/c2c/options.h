/* What the user may ask of the cache-line report. Zeroed is the default. */
#pragma once

#include <stdbool.h>

struct c2c_options {
    bool raw; /* the single samples instead of tables */
};
