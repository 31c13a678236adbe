/* Stack copies -> return addresses. It does no I/O: it is given registers, bytes and rules. */
#pragma once

#include "model/stack_cut.h"
#include "unwind/rule.h"

enum code_kind {
    CODE_UNMAPPED, /* not executable memory, so no frame can be there */
    CODE_KNOWN,    /* in a binary that is at hand, or generated code */
    CODE_NO_BINARY /* in a file that could not be had */
};

struct code_site {
    enum code_kind kind;
    const struct unwind_rule
        *rule; /* NULL: follow the frame pointer. It must outlive the unwinding */
};

/*
 * The unwinder calls `visit` for each candidate frame, innermost first, starting with the
 * sampled user address. The caller keeps each frame that is not CODE_UNMAPPED, and answers for
 * `address`, less one if `is_return`.
 */
struct unwind_visitor {
    struct code_site (*visit)(void *context, uint64_t address, bool is_return);
    void *context;
};

/* What a sample holds of a thread's user mode. */
struct thread_state {
    const struct architecture *architecture;
    struct cursor registers; /* one for each bit of the mask */
    uint64_t register_mask;
    struct bytes stack;
    struct cursor
        chain; /* the kernel's walk of frame pointers, from the sampled address; or empty */
};

/* `max_frames` is at most MAX_STACK_DEPTH. */
enum stack_cut unwind_stack(const struct thread_state *thread, size_t max_frames,
                            struct unwind_visitor visitor);
