/* What the user may ask of the cache-line report. Zeroed is the default. */
#pragma once

#include <stdbool.h>

/* What sets a line's rows apart, besides the offset. */
enum c2c_split {
    SPLIT_BY_PID = 1,
    SPLIT_BY_TID = 2,
    SPLIT_BY_INSTRUCTION = 4,
    SPLIT_BY_OBJECT = 8
};

struct c2c_options {
    enum { DISPLAY_TOTAL, DISPLAY_LOCAL, DISPLAY_REMOTE, DISPLAY_PEER } display;
    unsigned split; /* enum c2c_split bits; 0 for the instruction alone */
    unsigned top;   /* lines shown; 0 for the default */
    bool double_lines;
    bool raw; /* the single samples instead of tables */
};
