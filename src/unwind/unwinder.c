#include "unwind/unwinder.h"

/*
 * Few rules need more than the stack, frame and instruction pointers, so only those are restored
 * until one does. The steps so far are then taken again, with all registers.
 */
struct unwinder {
    const struct architecture *architecture;
    struct registers registers;
    struct stack_copy stack;
    bool restores_all;
};

static enum stack_cut unreadable(const struct stack_copy *stack, uint64_t address) {
    /* No stack is this large; an address beyond it is garbage rather than uncopied. */
    return address - stack->start < 1ULL << 30 ? CUT_COPY_TOO_SMALL : CUT_BAD_FRAME;
}

static inline enum stack_cut find_frame_address(const struct unwinder *unwinder,
                                                const struct unwind_rule *rule, uint64_t *address) {
    if (!rule->is_expression) {
        if (!has_register(&unwinder->registers, rule->base))
            return CUT_BAD_FRAME;
        *address = unwinder->registers.value[rule->base] + (uint64_t)rule->offset;
        return CUT_NONE;
    }
    enum evaluation result =
        evaluate(rule, rule->offset, &unwinder->registers, &unwinder->stack, NULL, address);
    return result == EVALUATION_FAILED       ? CUT_BAD_FRAME
           : result == EVALUATION_LEFT_STACK ? CUT_COPY_TOO_SMALL
                                             : CUT_NONE;
}

static inline enum evaluation find_restored(const struct unwinder *unwinder,
                                            const struct unwind_rule *rule, struct restore restore,
                                            uint64_t frame, uint64_t *place) {
    *place = frame + (uint64_t)restore.value;
    if (__builtin_expect(restore.kind <= IS_OFFSET, 1))
        return restore.kind == AT_OFFSET ? EVALUATED_ADDRESS : EVALUATED_VALUE;
    if (restore.kind == IN_REGISTER) {
        if (!has_register(&unwinder->registers, (uint64_t)restore.value))
            return EVALUATION_FAILED;
        *place = unwinder->registers.value[restore.value];
        return EVALUATED_VALUE;
    }
    enum evaluation result =
        evaluate(rule, restore.value, &unwinder->registers, &unwinder->stack, &frame, place);
    return result == EVALUATED_ADDRESS && restore.kind == IS_EXPRESSION ? EVALUATED_VALUE : result;
}

static inline enum stack_cut step_by_rule(struct unwinder *unwinder,
                                          const struct unwind_rule *rule) {
    const struct architecture *cpu = unwinder->architecture;
    struct registers *registers = &unwinder->registers;
    const struct stack_copy *stack = &unwinder->stack;
    uint64_t frame, values[MOST_REGISTERS];
    enum stack_cut cut = find_frame_address(unwinder, rule, &frame);
    if (cut)
        return cut;
    if (frame < registers->value[cpu->sp] && !rule->is_signal_frame)
        return CUT_BAD_FRAME;
    uint64_t known = (registers->known & cpu->preserved) | 1ULL << cpu->sp;
    unsigned count = unwinder->restores_all ? rule->restore_count : rule->pointer_count;
    for (unsigned i = 0; i < count; i++) {
        struct restore restore = rule->restores[i];
        uint64_t place;
        enum evaluation kind = find_restored(unwinder, rule, restore, frame, &place);
        values[i] = place;
        if (kind == EVALUATED_VALUE ||
            (kind == EVALUATED_ADDRESS && stack_read(stack, place, &values[i])))
            known |= 1ULL << restore.number;
        else if (restore.number == cpu->ip)
            return kind == EVALUATED_ADDRESS ? unreadable(stack, place) : CUT_BAD_FRAME;
        else if (kind == EVALUATED_ADDRESS && place < stack->start)
            values[i] = registers->value[restore.number]; /* an epilogue has popped it */
        else
            known &= ~(1ULL << restore.number);
    }
    uint64_t old_address = registers->value[cpu->ip];
    for (unsigned i = 0; i < count; i++)
        registers->value[rule->restores[i].number] = values[i];
    if (frame == registers->value[cpu->sp] && registers->value[cpu->ip] == old_address)
        return CUT_BAD_FRAME;
    registers->value[cpu->sp] = frame;
    registers->known = known;
    return CUT_NONE;
}

static enum stack_cut step_by_frame_pointer(struct unwinder *unwinder, enum stack_cut failure) {
    enum { LARGEST_LIKELY_FRAME = 1 << 20 };
    const struct architecture *cpu = unwinder->architecture;
    struct registers *registers = &unwinder->registers;
    uint64_t frame = registers->value[cpu->fp];
    if (!has_register(registers, cpu->fp) || frame % 8 ||
        frame - registers->value[cpu->sp] > LARGEST_LIKELY_FRAME)
        return failure;
    if (!stack_read(&unwinder->stack, frame + 8, &registers->value[cpu->ip]) ||
        !stack_read(&unwinder->stack, frame, &registers->value[cpu->fp]))
        return CUT_COPY_TOO_SMALL;
    registers->value[cpu->sp] = frame + 16;
    registers->known = 1ULL << cpu->ip | 1ULL << cpu->sp | 1ULL << cpu->fp;
    return registers->value[cpu->ip] ? CUT_NONE : failure;
}

static __attribute__((noinline)) void restore_all(struct unwinder *unwinder,
                                                  const struct thread_state *thread,
                                                  const struct unwind_rule *const *steps,
                                                  size_t count) {
    unwinder->restores_all = true;
    registers_of_sample(&unwinder->registers, thread->architecture, thread->registers,
                        thread->register_mask);
    for (size_t i = 0; i < count; i++) {
        if (steps[i])
            step_by_rule(unwinder, steps[i]);
        else
            step_by_frame_pointer(unwinder, CUT_NO_RULE);
    }
}

static bool keeps_frame_pointer(const struct architecture *cpu, struct code_site site) {
    return site.rule
               ? !site.rule->is_expression && site.rule->base == cpu->fp && site.rule->offset == 16
               : site.kind == CODE_KNOWN;
}

/* Past the copy, the kernel's walk is right for as long as each function keeps a frame pointer. */
static void follow_chain(const struct unwinder *unwinder, struct cursor chain, uint64_t first_frame,
                         struct code_site site, size_t max_frames, struct unwind_visitor visitor) {
    uint64_t wanted = unwinder->registers.value[unwinder->architecture->fp];
    cursor_skip(&chain, 8); /* the sampled address */
    for (uint64_t frame = first_frame; chain.left && frame != wanted; cursor_skip(&chain, 8))
        if (!stack_read(&unwinder->stack, frame, &frame))
            return;
    for (; max_frames && chain.left && keeps_frame_pointer(unwinder->architecture, site);
         max_frames--)
        site = visitor.visit(visitor.context, cursor_u64(&chain), true);
}

enum stack_cut unwind_stack(const struct thread_state *thread, size_t max_frames,
                            struct unwind_visitor visitor) {
    const struct architecture *cpu = thread->architecture;
    const struct unwind_rule *steps[MAX_STACK_DEPTH];
    struct unwinder unwinder = {cpu};
    struct registers *registers = &unwinder.registers;
    registers_of_sample(registers, cpu, thread->registers, thread->register_mask);
    if (!has_register(registers, cpu->ip) || !has_register(registers, cpu->sp))
        return CUT_BAD_FRAME;
    unwinder.stack = (struct stack_copy){registers->value[cpu->sp], thread->stack};
    uint64_t first_frame = registers->value[cpu->fp];
    enum stack_cut if_unmapped = CUT_BAD_FRAME;
    bool is_return = false;
    for (size_t depth = 0; depth < max_frames; depth++) {
        struct code_site site =
            visitor.visit(visitor.context, registers->value[cpu->ip], is_return);
        if (site.kind == CODE_UNMAPPED)
            return if_unmapped;
        if (site.rule && site.rule->is_outermost)
            return CUT_NONE;
        if (site.rule && site.rule->reads_others && depth && !unwinder.restores_all)
            restore_all(&unwinder, thread, steps, depth);
        steps[depth] = site.rule;
        if_unmapped = site.rule                     ? CUT_BAD_FRAME
                      : site.kind == CODE_NO_BINARY ? CUT_NO_BINARY
                                                    : CUT_NO_RULE;
        enum stack_cut cut = site.rule ? step_by_rule(&unwinder, site.rule)
                                       : step_by_frame_pointer(&unwinder, if_unmapped);
        if (cut == CUT_COPY_TOO_SMALL && has_register(registers, cpu->fp))
            follow_chain(&unwinder, thread->chain, first_frame, site, max_frames - depth - 1,
                         visitor);
        if (cut || !registers->value[cpu->ip])
            return cut;
        is_return = !site.rule || !site.rule->is_signal_frame;
    }
    return CUT_DEPTH_LIMIT;
}
