/* How to find the caller's registers at one address, reduced from DWARF's tables. */
#pragma once

#include "unwind/architecture.h"

/* Offsets are from the frame address. An expression is given by its place in rule.expressions. */
enum restore_kind {
    UNCHANGED,
    AT_OFFSET,
    IS_OFFSET,
    UNDEFINED,
    IN_REGISTER,
    AT_EXPRESSION,
    IS_EXPRESSION
};

/* Where one of the caller's registers is. */
struct restore {
    int32_t value;
    uint16_t number, kind;
};

/* It has no padding, so equal rules have equal bytes up to rule_size. */
struct unwind_rule {
    struct bytes expressions; /* empty unless it has some */
    /* The frame address, which is the caller's stack pointer: a register plus an offset. */
    int32_t offset;
    uint8_t base;
    bool is_expression; /* or else the expression at `offset` */
    bool is_outermost;
    bool is_signal_frame;  /* the "caller" was interrupted, and has no return address */
    bool has_no_call;      /* a return comes to its first byte, which is then what to look up */
    bool is_guess;         /* it comes from reading the code, so its result must be checked */
    bool reads_others;     /* it needs more than the stack, frame and instruction pointers */
    uint8_t pointer_count; /* the first restores: the return address, then any frame pointer */
    bool is_plain;         /* those are all that it needs, and they are on the stack */
    uint8_t restore_count;
    bool changes_stack; /* the frame pointer may lead to another stack, which was not copied */
    bool sets_fp;       /* to its frame record, although the frame address is not based on it */
    bool is_indirect;   /* `offset` is added to the word at `slot` from the base */
    uint8_t unused[3];
    int32_t slot;
    struct restore restores[MOST_REGISTERS];
};

static inline size_t rule_size(const struct unwind_rule *rule) {
    return offsetof(struct unwind_rule, restores) + rule->restore_count * sizeof *rule->restores;
}

/* The frame address, whose `number` is its base, and where each register is. */
struct rule_row {
    struct restore frame, registers[MOST_REGISTERS];
    int32_t frame_slot; /* if the frame is AT_OFFSET, which makes an indirect rule */
};

/* Clears `expressions`, `has_no_call` and `is_guess`. */
void rule_of_row(struct unwind_rule *rule, const struct architecture *cpu,
                 const struct rule_row *row, uint64_t return_column, bool is_signal_frame);
/* For a function that has yet to touch the stack. */
void rule_at_entry(struct unwind_rule *rule, const struct architecture *cpu);
void rule_of_outermost(struct unwind_rule *rule);

/* The copied part of a stack. */
struct stack_copy {
    uint64_t start;
    struct bytes bytes;
    uint64_t word_size;
};

static inline bool stack_read(const struct stack_copy *stack, uint64_t address, uint64_t *value) {
    uint64_t offset = address - stack->start;
    uint32_t half;
    if (offset >= stack->bytes.size || stack->bytes.size - offset < stack->word_size)
        return false;
    if (stack->word_size == sizeof *value)
        memcpy(value, stack->bytes.data + offset, sizeof *value);
    else
        *value = *(uint32_t *)memcpy(&half, stack->bytes.data + offset, sizeof half);
    return true;
}

enum evaluation { EVALUATED_ADDRESS, EVALUATED_VALUE, EVALUATION_FAILED, EVALUATION_LEFT_STACK };

/* The expression at a place in rule.expressions. It starts with `*frame_address`, unless NULL.
 * If it leaves the stack, the result is where. */
enum evaluation evaluate(const struct unwind_rule *rule, int32_t place,
                         const struct registers *registers, const struct stack_copy *stack,
                         const uint64_t *frame_address, uint64_t *result);
