/* What is read of a thread just after its sample, and the stack that this is later joined to. */
#pragma once

#include "model/sample.h"

/* Each runtime says what the words mean. */
typedef VECTOR(uint64_t) runtime_reading;

/* The frames that a stack copy gave, innermost first. */
struct native_stack {
    const struct frame_address *frames;
    uint32_t depth;
    uint64_t sp;
    bool is_cut;
};

typedef VECTOR(struct frame_address) frame_list;
