/* How to find the caller's registers at one address, reduced from DWARF's tables. */
#pragma once

#include <elfutils/libdw.h>

#include "x86/registers.h"

struct expression {
    const Dwarf_Op *operations;
    size_t count; /* 0: there is none */
};

/* Where one of the caller's registers is. */
struct restore {
    int32_t offset; /* from the frame address, for the usual case of a pushed register */
    uint32_t number;
    const struct expression *unusual;
};

struct unwind_rule {
    /* The frame address, which is the caller's stack pointer: a register plus an offset. */
    int32_t offset;
    uint8_t base;
    const struct expression *unusual;
    bool is_outermost;
    bool is_signal_frame; /* the "caller" was interrupted, and has no return address */
    uint8_t restore_count;
    struct restore restores[]; /* the return address, as X86_IP, is among them */
};

/* The copied part of a stack. */
struct stack_copy {
    uint64_t start;
    struct bytes bytes;
};

static inline bool stack_read(const struct stack_copy *stack, uint64_t address, uint64_t *value) {
    uint64_t offset = address - stack->start;
    if (offset >= stack->bytes.size || stack->bytes.size - offset < sizeof *value)
        return false;
    memcpy(value, stack->bytes.data + offset, sizeof *value);
    return true;
}

enum evaluation { EVALUATED_ADDRESS, EVALUATED_VALUE, EVALUATION_FAILED, EVALUATION_LEFT_STACK };

enum evaluation evaluate(const struct expression *expression, const struct x86_registers *registers,
                         const struct stack_copy *stack, uint64_t frame_address, uint64_t *result);
