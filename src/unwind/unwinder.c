#include "unwind/unwinder.h"

#include "base/memory.h"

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

static enum stack_cut step_by_rule(struct unwinder *unwinder, const struct unwind_rule *rule) {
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

/* What step_by_rule does in nearly all cases, with hardly a branch. False if it did nothing. */
static inline bool step_plainly(struct unwinder *unwinder, const struct unwind_rule *rule) {
    const struct architecture *cpu = unwinder->architecture;
    struct registers *registers = &unwinder->registers;
    struct restore last = rule->restores[rule->pointer_count - 1];
    uint64_t frame = registers->value[rule->base] + (uint64_t)rule->offset, address, value;
    if (!has_register(registers, rule->base) || frame <= registers->value[cpu->sp] ||
        !stack_read(&unwinder->stack, frame + (uint64_t)rule->restores[0].value, &address) ||
        !stack_read(&unwinder->stack, frame + (uint64_t)last.value, &value) || !address)
        return false;
    registers->value[last.number] = value;
    registers->value[cpu->ip] = address;
    registers->value[cpu->sp] = frame;
    registers->known |= 1ULL << last.number;
    return true;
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

static bool keeps_frame_pointer(const struct architecture *cpu, struct code_site site) {
    return site.rule
               ? !site.rule->is_expression && site.rule->base == cpu->fp && site.rule->offset == 16
               : site.kind == CODE_KNOWN;
}

static bool propose(struct unwinder *unwinder, uint64_t address, bool is_return) {
    unwinder->address = address;
    unwinder->is_return = is_return;
    if (unwinder->depth == unwinder->max_frames && !unwinder->follows_chain)
        unwinder->cut = CUT_DEPTH_LIMIT;
    return unwinder->depth < unwinder->max_frames;
}

/* Past the copy, the kernel's walk is right for as long as each function keeps a frame pointer. */
static bool follow_chain(struct unwinder *unwinder, struct code_site site) {
    return unwinder->thread.chain.left && keeps_frame_pointer(unwinder->architecture, site) &&
           propose(unwinder, cursor_u64(&unwinder->thread.chain), true);
}

static __attribute__((noinline)) bool join_chain(struct unwinder *unwinder, struct code_site site) {
    const struct architecture *cpu = unwinder->architecture;
    struct sampled_thread *thread = &unwinder->thread;
    struct registers sampled;
    registers_of_sample(&sampled, cpu, thread->registers, thread->register_mask);
    cursor_skip(&thread->chain, 8); /* the sampled address */
    for (uint64_t frame = sampled.value[cpu->fp];
         thread->chain.left && frame != unwinder->registers.value[cpu->fp];
         cursor_skip(&thread->chain, 8))
        if (!stack_read(&unwinder->stack, frame, &frame))
            return false;
    unwinder->follows_chain = true;
    return follow_chain(unwinder, site);
}

static bool start(struct unwinder *unwinder, bool restores_all) {
    const struct architecture *cpu = unwinder->architecture;
    const struct sampled_thread *thread = &unwinder->thread;
    struct registers *registers = &unwinder->registers;
    registers_of_sample(registers, cpu, thread->registers, thread->register_mask);
    unwinder->stack = (struct stack_copy){registers->value[cpu->sp], thread->stack};
    unwinder->depth = 0;
    unwinder->cut = CUT_BAD_FRAME;
    unwinder->restores_all = restores_all;
    unwinder->follows_chain = false;
    return has_register(registers, cpu->ip) && has_register(registers, cpu->sp) &&
           propose(unwinder, registers->value[cpu->ip], false);
}

bool unwinder_begin(struct unwinder *unwinder, const struct sampled_thread *thread,
                    uint32_t max_frames) {
    unwinder->architecture = thread->architecture;
    unwinder->thread = *thread;
    unwinder->max_frames = max_frames;
    return start(unwinder, false);
}

static __attribute__((noinline)) bool step_carefully(struct unwinder *unwinder,
                                                     struct code_site site) {
    const struct architecture *cpu = unwinder->architecture;
    const struct unwind_rule *rule = site.rule;
    if (site.kind == CODE_UNMAPPED)
        return false;
    unwinder->depth++;
    if (unwinder->follows_chain)
        return follow_chain(unwinder, site);
    if (rule && rule->is_outermost) {
        unwinder->cut = CUT_NONE;
        return false;
    }
    if (rule && rule->reads_others && unwinder->depth > 1 && !unwinder->restores_all)
        return start(unwinder, true);
    unwinder->cut = rule                          ? CUT_BAD_FRAME
                    : site.kind == CODE_NO_BINARY ? CUT_NO_BINARY
                                                  : CUT_NO_RULE;
    enum stack_cut cut =
        rule ? step_by_rule(unwinder, rule) : step_by_frame_pointer(unwinder, unwinder->cut);
    if (!cut && unwinder->registers.value[cpu->ip])
        return propose(unwinder, unwinder->registers.value[cpu->ip],
                       !rule || !rule->is_signal_frame);
    unwinder->cut = cut;
    return cut == CUT_COPY_TOO_SMALL && has_register(&unwinder->registers, cpu->fp) &&
           join_chain(unwinder, site);
}

/* Between steps, `cut` is the cause for the case that the candidate is no frame. */
bool unwinder_step(struct unwinder *unwinder, struct code_site site) {
    if (!site.rule || !site.rule->is_plain || unwinder->restores_all || unwinder->follows_chain ||
        !step_plainly(unwinder, site.rule))
        return step_carefully(unwinder, site);
    unwinder->depth++;
    unwinder->cut = CUT_BAD_FRAME;
    return propose(unwinder, unwinder->registers.value[unwinder->architecture->ip], true);
}

void unwinder_prefetch(const struct unwinder *unwinder, struct code_site site) {
    const uint64_t *values = unwinder->registers.value;
    uint64_t frame = site.rule ? values[site.rule->base] + (uint64_t)site.rule->offset
                               : values[unwinder->architecture->fp] + 16;
    uint64_t offset = frame - 8 - unwinder->stack.start;
    if (offset < unwinder->stack.bytes.size) {
        prefetch(unwinder->stack.bytes.data + offset);
        prefetch(unwinder->stack.bytes.data + (offset < 48 ? 0 : offset - 48));
    }
}
