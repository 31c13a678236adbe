/* A resolved sample: what the symbolizer hands on. */
#pragma once

#include "reader/record.h"
#include "symbolize/locations.h"

/* Why a stack does not reach the start of its thread. */
enum stack_cut {
    CUT_NONE,
    CUT_DEPTH_LIMIT,    /* the kernel's or this program's limit on frames */
    CUT_COPY_TOO_SMALL, /* the stack went on past the copy */
    CUT_NO_BINARY,      /* code whose file could not be had, and no usable frame pointer */
    CUT_NO_RULE,        /* code without unwind tables, and no usable frame pointer */
    CUT_BAD_FRAME,      /* the rules led somewhere that cannot be a caller */
    CUT_OTHER_ARCH,     /* a stack copy that is not x86-64 */
    CUT_CAUSES
};

enum { MAX_STACK_DEPTH = 8192 };

struct stack_frame {
    uint64_t address; /* at run time, as recorded or unwound */
    location_id location;
    bool is_return; /* so the location is that of `address` minus one */
};

struct sample {
    uint32_t event; /* its place in capture_info.events */
    int32_t pid, tid, cpu;
    uint32_t thread; /* tells apart threads that reuse a tid; see symbolizer_thread_name */
    string_id comm;  /* the thread's name at this time */
    uint64_t time, period;
    const struct stack_frame *frames; /* innermost first; the first is the sampled address */
    uint32_t depth;                   /* at least 1 */
    enum stack_cut cut;
    struct data_access data;
};

/* The sample and all that it points to are valid only during the call. */
struct sample_sink {
    void (*take)(void *context, const struct sample *sample);
    void *context;
};
