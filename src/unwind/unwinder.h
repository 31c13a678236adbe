/*
 * Stack copies -> return addresses. It does no I/O: it is given registers, bytes and rules. It
 * goes one frame at a time, so that a caller can have the memory for many stacks fetched at once.
 */
#pragma once

#include "model/stack_cut.h"
#include "unwind/rule.h"

enum code_kind {
    CODE_UNMAPPED, /* not executable memory, so no frame can be there */
    CODE_KNOWN,    /* in a binary that is at hand */
    CODE_GENERATED,
    CODE_NO_BINARY /* in a file that could not be had */
};

struct code_site {
    enum code_kind kind;
    const struct unwind_rule *rule; /* NULL if none is known */
};

/* What the instruction before a supposed return address says. */
enum call_verdict { CALL_CANNOT_LEAD_HERE, CALL_MAY_LEAD_HERE, CALL_LEADS_HERE };

struct call_judge {
    enum call_verdict (*judge)(void *context, uint64_t return_address, uint64_t callee);
    void *context;
    /* From the stack pointer to the frame address at the candidate, by its code; or 0. */
    uint32_t (*frame_size)(void *context);
};

/* What a sample holds of a thread's user mode. */
struct sampled_thread {
    const struct architecture *architecture;
    struct cursor registers; /* one for each bit of the mask */
    uint64_t register_mask;
    struct bytes stack;
    struct cursor chain;   /* the kernel's walk of frame pointers, from the sampled address */
    bool is_copy_full;     /* else the kernel stopped before the size that was asked for */
    uint64_t address_mask; /* the bits of a return address that count */
    struct call_judge calls;
};

struct unwinder {
    /* The candidate for the next frame, from the sampled address outward. */
    uint64_t address;
    uint32_t depth;     /* how many come before it. It can go back to 0, for a second attempt */
    bool is_return;     /* so its code is at `address` less one */
    enum stack_cut cut; /* once it has ended */

    /* Few rules need more than the stack, frame and instruction pointers, so at first only those
       are restored. */
    bool restores_all, follows_chain;
    bool is_sp_a_bound; /* after a frame record that may lie anywhere in its frame */
    bool has_met_signal;
    bool is_thread_start; /* the candidate is the last frame, whatever its own rule says */
    uint32_t max_frames;
    const struct architecture *architecture;
    struct stack_copy stack;
    struct registers registers;
    struct sampled_thread thread;
};

/* Each returns whether there is a candidate. If not, `depth` frames were found. */
bool unwinder_begin(struct unwinder *unwinder, const struct sampled_thread *thread,
                    uint32_t max_frames);
/* The candidate is a frame, unless it is CODE_UNMAPPED. */
bool unwinder_step(struct unwinder *unwinder, struct code_site site);
/* Has the CPU fetch what that step will read. */
void unwinder_prefetch(const struct unwinder *unwinder, struct code_site site);
