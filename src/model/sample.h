/*
 * One sample, as any reader can make it. Its ids are those of a profile that its maker fills, so
 * whoever takes it needs nothing else.
 */
#pragma once

#include "model/profile.h"

/* Where a frame was at run time. */
struct frame_address {
    uint64_t address;
    bool is_return;  /* so its location is that of `address` minus one */
    uint32_t height; /* of its stack pointer above the sampled one, if it was unwound */
};

struct sample {
    event_id event;
    context_id context;
    uint32_t access; /* as in an entry */
    uint32_t depth;  /* at least 1 */
    uint64_t time, period;
    const location_id *stack;              /* innermost first */
    const struct frame_address *addresses; /* likewise; NULL unless they were asked for */
    const char *fields; /* a line "NAME=VALUE" for each that was asked for; may be NULL */
};

/* The sample and its arrays are valid only during the call. Samples come in time order, but
 * for those of `wall`, which come once their stretch of time is settled. */
struct sample_sink {
    void (*take)(void *context, const struct sample *sample);
    void *context;
};
