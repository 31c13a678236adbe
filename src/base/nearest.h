/* Among some names, the one that a user most likely meant. */
#pragma once

#include <stddef.h>

/* Set the first field, and zero the rest. */
struct nearest {
    const char *wanted;
    const char *best; /* one of those that were offered; NULL if none was */
    size_t distance;
};

void nearest_offer(struct nearest *nearest, const char *name);
