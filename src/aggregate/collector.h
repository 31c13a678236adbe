/* Samples -> the stacks and entries of their profile. */
#pragma once

#include "model/sample.h"

/* A stack as it was last met: its locations, outermost first, and the stack that each ends. */
struct recent_stack {
    VECTOR(location_id) locations;
    VECTOR(stack_id) stacks;
};

/* Zeroed, with `profile` set, is ready. */
struct collector {
    struct profile *profile;
    struct recent_stack recent[16]; /* a thread's next stack mostly starts as its last one did */
};

void collector_take(struct collector *collector, const struct sample *sample);
void collector_deinit(struct collector *collector);
