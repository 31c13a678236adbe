#include "symbolize/unwind/unwinder.h"

#include "symbolize/unwind/rule.h"

enum { PREFETCHED_BYTES = 2048 };

static bool has(const struct x86_registers *registers, unsigned number) {
    return registers->known >> number & 1;
}

static enum stack_cut unreadable(const struct stack_copy *stack, uint64_t address) {
    /* No stack is this large; an address beyond it is garbage rather than uncopied. */
    return address - stack->start < 1ULL << 30 ? CUT_COPY_TOO_SMALL : CUT_BAD_FRAME;
}

static enum stack_cut find_frame_address(const struct unwind_rule *rule,
                                         const struct x86_registers *registers,
                                         const struct stack_copy *stack, uint64_t *address) {
    if (!rule->unusual) {
        *address = registers->value[rule->base] + (uint64_t)rule->offset;
        return has(registers, rule->base) ? CUT_NONE : CUT_BAD_FRAME;
    }
    enum evaluation result = evaluate(rule->unusual, registers, stack, 0, address);
    return result == EVALUATION_FAILED       ? CUT_BAD_FRAME
           : result == EVALUATION_LEFT_STACK ? CUT_COPY_TOO_SMALL
                                             : CUT_NONE;
}

static enum stack_cut step_by_rule(const struct unwind_rule *rule, struct x86_registers *registers,
                                   const struct stack_copy *stack) {
    uint64_t frame, values[X86_REGISTERS];
    enum stack_cut cut = find_frame_address(rule, registers, stack, &frame);
    if (cut)
        return cut;
    if (frame < registers->value[X86_SP] && !rule->is_signal_frame)
        return CUT_BAD_FRAME;
    uint32_t known = (registers->known & X86_PRESERVED) | 1U << X86_SP;
    for (unsigned i = 0; i < rule->restore_count; i++) {
        const struct restore *restore = &rule->restores[i];
        uint64_t place = frame + (uint64_t)restore->offset;
        enum evaluation kind = restore->unusual
                                   ? evaluate(restore->unusual, registers, stack, frame, &place)
                                   : EVALUATED_ADDRESS;
        values[i] = place;
        if (kind == EVALUATED_VALUE ||
            (kind == EVALUATED_ADDRESS && stack_read(stack, place, &values[i])))
            known |= 1U << restore->number;
        else if (restore->number == X86_IP)
            return kind == EVALUATED_ADDRESS ? unreadable(stack, place) : CUT_BAD_FRAME;
        else if (kind == EVALUATED_ADDRESS && place < stack->start)
            values[i] = registers->value[restore->number]; /* an epilogue has popped it */
        else
            known &= ~(1U << restore->number);
    }
    uint64_t old_address = registers->value[X86_IP];
    for (unsigned i = 0; i < rule->restore_count; i++)
        registers->value[rule->restores[i].number] = values[i];
    if (frame == registers->value[X86_SP] && registers->value[X86_IP] == old_address)
        return CUT_BAD_FRAME;
    registers->value[X86_SP] = frame;
    registers->known = known;
    return CUT_NONE;
}

static enum stack_cut step_by_frame_pointer(struct x86_registers *registers,
                                            const struct stack_copy *stack,
                                            enum stack_cut failure) {
    enum { LARGEST_LIKELY_FRAME = 1 << 20 };
    uint64_t frame = registers->value[X86_BP];
    if (!has(registers, X86_BP) || frame % 8 ||
        frame - registers->value[X86_SP] > LARGEST_LIKELY_FRAME)
        return failure;
    if (!stack_read(stack, frame + 8, &registers->value[X86_IP]) ||
        !stack_read(stack, frame, &registers->value[X86_BP]))
        return CUT_COPY_TOO_SMALL;
    registers->value[X86_SP] = frame + 16;
    registers->known = 1U << X86_IP | 1U << X86_SP | 1U << X86_BP;
    return registers->value[X86_IP] ? CUT_NONE : failure;
}

static bool keeps_frame_pointer(struct code_site site) {
    return site.rule ? !site.rule->unusual && site.rule->base == X86_BP && site.rule->offset == 16
                     : site.kind == CODE_KNOWN;
}

/* The kernel's chain of return addresses from the frame at `wanted` on; empty if it missed that. */
static struct cursor chain_from(struct cursor chain, const struct stack_copy *stack, uint64_t frame,
                                uint64_t wanted) {
    while (chain.left && cursor_u64(&chain) != PERF_CONTEXT_USER)
        ;
    cursor_skip(&chain, 8); /* the sampled address */
    for (; chain.left && frame != wanted; cursor_skip(&chain, 8))
        if (!stack_read(stack, frame, &frame))
            cursor_fail(&chain);
    return chain;
}

/* Past the copy, the kernel's walk is right for as long as each function keeps a frame pointer. */
static void follow_chain(struct cursor chain, struct code_site site, size_t max_frames,
                         struct unwind_visitor visitor) {
    for (; max_frames && chain.left && keeps_frame_pointer(site); max_frames--)
        site = visitor.visit(visitor.context, cursor_u64(&chain), true);
}

enum stack_cut unwind_stack(const struct sample_record *sample, uint64_t register_mask,
                            size_t max_frames, struct unwind_visitor visitor) {
    struct x86_registers registers;
    x86_registers_of_sample(&registers, sample->registers, register_mask);
    if (!has(&registers, X86_IP) || !has(&registers, X86_SP))
        return CUT_BAD_FRAME;
    struct stack_copy stack = {registers.value[X86_SP], sample->stack};
    /* Each frame's place depends on the last one's, so cold bytes would be waited for in turn. */
    for (size_t at = 0; at < stack.bytes.size && at < PREFETCHED_BYTES; at += 64)
        __builtin_prefetch(stack.bytes.data + at);
    uint64_t first_frame = registers.value[X86_BP];
    enum stack_cut if_unmapped = CUT_BAD_FRAME;
    bool is_return = false;
    for (size_t depth = 0; depth < max_frames; depth++) {
        struct code_site site = visitor.visit(visitor.context, registers.value[X86_IP], is_return);
        if (site.kind == CODE_UNMAPPED)
            return if_unmapped;
        if (site.rule && site.rule->is_outermost)
            return CUT_NONE;
        if_unmapped = site.rule                     ? CUT_BAD_FRAME
                      : site.kind == CODE_NO_BINARY ? CUT_NO_BINARY
                                                    : CUT_NO_RULE;
        enum stack_cut cut = site.rule ? step_by_rule(site.rule, &registers, &stack)
                                       : step_by_frame_pointer(&registers, &stack, if_unmapped);
        if (cut == CUT_COPY_TOO_SMALL && has(&registers, X86_BP))
            follow_chain(chain_from(sample->chain, &stack, first_frame, registers.value[X86_BP]),
                         site, max_frames - depth - 1, visitor);
        if (cut || !registers.value[X86_IP])
            return cut;
        is_return = !site.rule || !site.rule->is_signal_frame;
    }
    return CUT_DEPTH_LIMIT;
}
