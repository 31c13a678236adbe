/*
 * Go runs C on another stack than the goroutine's. Only a frame pointer leads back, and C may use
 * that register for other things, so the goroutine's stack is read from outside.
 */
#pragma once

#include "binary/binary.h"
#include "runtimes/reading.h"

/* Set the first four fields, and zero the rest. */
struct go_program {
    int32_t pid;
    struct binary *binary; /* its own */
    uint64_t bias;
    struct function_bounds text;
    uint64_t after_call; /* where C returns to; 0 until that has been seen */
};

/* Where in a stack copy C's return address is; SIZE_MAX if it runs no C. */
size_t find_call_of_c(struct go_program *go, uint64_t sampled, struct bytes stack);
/* The height of the frame that calls C, and then its callers. False unless they reach their start.
 */
bool read_goroutine(const struct go_program *go, struct bytes stack, size_t call,
                    runtime_reading *reading);
/* Replaces `joined`. False if the reading is not of this stack. */
bool splice_goroutine(const struct go_program *go, const runtime_reading *reading,
                      struct native_stack native, frame_list *joined);
