/* The frames of CPython's threads, read from outside and joined to their native stacks. */
#pragma once

#include "runtimes/python_code.h"
#include "runtimes/reading.h"

struct python_thread {
    int32_t tid, own_id;
    uint64_t state; /* its address; 0 if none was found */
    uint32_t sulks; /* for this many more samples, none is sought */
};

/* Set up `codes`, and zero the rest. */
struct python {
    struct python_codes codes;
    TABLE(struct python_thread) threads;
    struct function_bounds running; /* the instructions of the last reading's innermost frame */
};

void python_deinit(struct python *python);

/*
 * Innermost first: the listed addresses of some frames, then the place on the native stack of the
 * call of the evaluation loop that runs them, and so on. It is empty for a thread that runs none.
 * False if it was torn.
 */
bool read_python_stack(struct python *python, int32_t tid, uint64_t time, runtime_reading *reading);

/* For the last reading, if it was late: whether a sample points into its innermost function. */
bool ran_same_code(const struct python *python, const runtime_reading *reading,
                   struct cursor registers, struct bytes stack);

enum splice_result { SPLICED_NOTHING, SPLICED, SPLICED_PART, SPLICE_MISFIT };

/* Replaces `joined`. `reading` may be NULL, if there is none. */
enum splice_result splice_python(struct python *python, const runtime_reading *reading,
                                 struct native_stack native, frame_list *joined);
