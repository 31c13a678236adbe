#pragma once

#include <stdint.h>

/* The greatest. With 0 it is the other number. */
static inline uint64_t common_divisor(uint64_t a, uint64_t b) {
    for (uint64_t rest; b; a = b, b = rest)
        rest = a % b;
    return a;
}
