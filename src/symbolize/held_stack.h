/* The frames of a sample that is held back. Zeroed is empty. */
#pragma once

#include "model/sample.h"

struct held_stack {
    VECTOR(location_id) locations;
    VECTOR(struct frame_address) addresses; /* empty if its samples have none */
    char *fields;
};

/* Adds the sample's frames from `first` on. */
static inline void held_stack_append(struct held_stack *held, const struct sample *sample,
                                     uint32_t first) {
    if (first < sample->depth)
        vector_append(&held->locations, sample->stack + first, sample->depth - first);
    if (first < sample->depth && sample->addresses)
        vector_append(&held->addresses, sample->addresses + first, sample->depth - first);
}

/* For the sample that is itself held. */
static inline void held_stack_keep_fields(struct held_stack *held, struct sample *sample) {
    sample->fields = held->fields = sample->fields ? copy_text(sample->fields) : NULL;
}

/* Points the sample at the frames, until they next change. */
static inline void held_stack_lend(const struct held_stack *held, struct sample *sample) {
    sample->stack = held->locations.items;
    sample->addresses = held->addresses.count ? held->addresses.items : NULL;
    sample->depth = (uint32_t)held->locations.count;
}

static inline void held_stack_shorten(struct held_stack *held, size_t depth) {
    held->locations.count = depth;
    held->addresses.count = held->addresses.count ? depth : 0;
}

static inline void held_stack_deinit(struct held_stack *held) {
    vector_deinit(&held->locations);
    vector_deinit(&held->addresses);
    free(held->fields);
    held->fields = NULL;
}
