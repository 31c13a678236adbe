/* Stack copies -> return addresses. It does no I/O: it is given registers, bytes and rules. */
#pragma once

#include "reader/record.h"
#include "symbolize/sample.h"

struct unwind_rule;

enum code_kind {
    CODE_UNMAPPED, /* not executable memory, so no frame can be there */
    CODE_KNOWN,    /* in a binary that is at hand, or generated code */
    CODE_NO_BINARY /* in a file that could not be had */
};

struct code_site {
    enum code_kind kind;
    const struct unwind_rule *rule; /* NULL: follow the frame pointer */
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

/* For an x86-64 sample with user registers. `register_mask` is its event's sample_regs_user. */
enum stack_cut unwind_stack(const struct sample_record *sample, uint64_t register_mask,
                            size_t max_frames, struct unwind_visitor visitor);
