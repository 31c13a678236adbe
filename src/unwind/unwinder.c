#include "unwind/unwinder.h"

#include "base/memory.h"

static enum stack_cut unreadable(const struct unwinder *unwinder, uint64_t address) {
    /* No stack is this large; an address beyond it is garbage, unless a handler has its own. */
    if (address - unwinder->stack.start >= 1ULL << 30)
        return unwinder->has_met_signal ? CUT_NOT_COPIED : CUT_BAD_FRAME;
    return unwinder->thread.is_copy_full ? CUT_COPY_TOO_SMALL : CUT_NOT_COPIED;
}

static enum stack_cut find_frame_address(const struct unwinder *unwinder,
                                         const struct unwind_rule *rule, uint64_t *address) {
    const struct architecture *cpu = unwinder->architecture;
    const struct registers *registers = &unwinder->registers;
    if (rule->is_expression) {
        enum evaluation result =
            evaluate(rule, rule->offset, registers, &unwinder->stack, NULL, address);
        return result == EVALUATION_FAILED       ? CUT_BAD_FRAME
               : result == EVALUATION_LEFT_STACK ? unreadable(unwinder, *address)
                                                 : CUT_NONE;
    }
    if (unwinder->is_sp_a_bound && rule->base == cpu->sp && cpu->link != OTHER_REGISTER) {
        const struct restore *saved = &rule->restores[rule->pointer_count - 1];
        *address = registers->value[cpu->fp] - (uint64_t)saved->value;
        return saved->number == cpu->fp && saved->kind == AT_OFFSET ? CUT_NONE : CUT_BAD_FRAME;
    }
    if (!has_register(registers, rule->base))
        return CUT_BAD_FRAME;
    *address = registers->value[rule->base] + (uint64_t)rule->slot;
    if (rule->is_indirect && !stack_read(&unwinder->stack, *address, address))
        return unreadable(unwinder, *address);
    *address += (uint64_t)rule->offset;
    return CUT_NONE;
}

static inline enum evaluation find_restored(const struct unwinder *unwinder,
                                            const struct unwind_rule *rule, struct restore restore,
                                            uint64_t frame, uint64_t *place) {
    *place = frame + (uint64_t)restore.value;
    if (__builtin_expect(restore.kind <= IS_OFFSET, 1))
        return restore.kind == AT_OFFSET ? EVALUATED_ADDRESS : EVALUATED_VALUE;
    if (restore.kind == UNDEFINED)
        return EVALUATION_FAILED;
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

/* Each step leaves the registers alone, and gives the caller's. */
static enum stack_cut step_from_frame(const struct unwinder *unwinder,
                                      const struct unwind_rule *rule, uint64_t frame,
                                      struct registers *caller) {
    const struct architecture *cpu = unwinder->architecture;
    const struct registers *registers = &unwinder->registers;
    if (frame < registers->value[cpu->sp] && !rule->is_signal_frame)
        return CUT_BAD_FRAME;
    *caller = *registers;
    caller->value[cpu->sp] = frame;
    /* A rule needs a scratch register only if the calls left it alone, as in OpenSSL's AES-GCM. */
    caller->known = (registers->known & ~(1ULL << cpu->link | 1ULL << cpu->ip)) | 1ULL << cpu->sp;
    unsigned count = unwinder->restores_all ? rule->restore_count : rule->pointer_count;
    for (const struct restore *restore = rule->restores; restore < rule->restores + count;
         restore++) {
        uint64_t place, *value = &caller->value[restore->number];
        enum evaluation kind = find_restored(unwinder, rule, *restore, frame, &place);
        if (kind == EVALUATED_VALUE)
            *value = place;
        if (kind == EVALUATED_VALUE ||
            (kind == EVALUATED_ADDRESS && stack_read(&unwinder->stack, place, value)))
            caller->known |= 1ULL << restore->number;
        else if (restore->number == cpu->ip)
            return kind == EVALUATED_ADDRESS ? unreadable(unwinder, place) : CUT_BAD_FRAME;
        else if (kind != EVALUATED_ADDRESS || place >= unwinder->stack.start)
            caller->known &= ~(1ULL << restore->number); /* else an epilogue has popped it */
    }
    return caller->value[cpu->sp] == registers->value[cpu->sp] &&
                   caller->value[cpu->ip] == registers->value[cpu->ip]
               ? CUT_BAD_FRAME
               : CUT_NONE;
}

static enum stack_cut step_by_rule(const struct unwinder *unwinder, const struct unwind_rule *rule,
                                   struct registers *caller) {
    uint64_t frame;
    enum stack_cut cut = find_frame_address(unwinder, rule, &frame);
    return cut ? cut : step_from_frame(unwinder, rule, frame, caller);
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

static enum stack_cut step_by_frame_pointer(const struct unwinder *unwinder, enum stack_cut failure,
                                            struct registers *caller) {
    enum { LARGEST_LIKELY_FRAME = 1 << 20 };
    const struct architecture *cpu = unwinder->architecture;
    const struct registers *registers = &unwinder->registers;
    uint64_t frame = registers->value[cpu->fp];
    if (!has_register(registers, cpu->fp) || frame % cpu->word_size ||
        frame - registers->value[cpu->sp] > LARGEST_LIKELY_FRAME)
        return failure;
    if (!stack_read(&unwinder->stack, frame + cpu->word_size, &caller->value[cpu->ip]) ||
        !stack_read(&unwinder->stack, frame, &caller->value[cpu->fp]))
        return unreadable(unwinder, frame);
    caller->value[cpu->sp] = frame + 2 * cpu->word_size;
    caller->known = 1ULL << cpu->ip | 1ULL << cpu->sp | 1ULL << cpu->fp;
    return caller->value[cpu->ip] ? CUT_NONE : failure;
}

static enum call_verdict judge(const struct unwinder *unwinder, uint64_t return_address) {
    const struct sampled_thread *thread = &unwinder->thread;
    return thread->calls.judge(thread->calls.context, return_address & thread->address_mask,
                               unwinder->address - unwinder->is_return);
}

/* A function that was stopped before or after its frame record has its caller only there. */
static bool step_by_link(const struct unwinder *unwinder, struct registers *caller) {
    const struct architecture *cpu = unwinder->architecture;
    const struct registers *registers = &unwinder->registers;
    if (!has_register(registers, cpu->link) ||
        judge(unwinder, registers->value[cpu->link]) != CALL_LEADS_HERE)
        return false;
    *caller = *registers;
    caller->value[cpu->ip] = registers->value[cpu->link];
    caller->known &= 1ULL << cpu->ip | 1ULL << cpu->sp | 1ULL << cpu->fp;
    return true;
}

/* Stacks are full of old return addresses, so only one whose call is sure to lead here will do. */
static bool step_by_search(const struct unwinder *unwinder, const struct unwind_rule *rule,
                           struct registers *caller) {
    enum { FARTHEST = 8 << 10 };
    const struct architecture *cpu = unwinder->architecture;
    uint64_t first = unwinder->registers.value[cpu->sp];
    for (uint64_t place = first, word;
         place - first < FARTHEST && stack_read(&unwinder->stack, place, &word);
         place += cpu->word_size) {
        if (judge(unwinder, word) != CALL_LEADS_HERE)
            continue;
        if (rule && !rule->is_guess && rule->restores[0].kind == AT_OFFSET)
            return !step_from_frame(unwinder, rule, place - (uint64_t)rule->restores[0].value,
                                    caller);
        caller->value[cpu->ip] = word;
        caller->value[cpu->sp] = place + cpu->word_size;
        caller->known = 1ULL << cpu->ip | 1ULL << cpu->sp;
        return cpu->link == OTHER_REGISTER; /* else the frame goes on above it */
    }
    return false;
}

/* A blocked thread's frame pointer is not known until some frame has saved it. */
static bool step_without_base(const struct unwinder *unwinder, const struct unwind_rule *rule,
                              struct registers *caller) {
    const struct architecture *cpu = unwinder->architecture;
    uint32_t size = unwinder->thread.calls.frame_size(unwinder->thread.calls.context);
    return (size &&
            !step_from_frame(unwinder, rule, unwinder->registers.value[cpu->sp] + size, caller) &&
            judge(unwinder, caller->value[cpu->ip])) ||
           step_by_search(unwinder, rule, caller);
}

/* If so, the frame pointer may be the caller's own, and following it would skip that caller. */
static bool may_return_from_below(const struct unwinder *unwinder) {
    const struct architecture *cpu = unwinder->architecture;
    const uint64_t *values = unwinder->registers.value;
    for (uint64_t place = values[cpu->sp], word;
         place < values[cpu->fp] && stack_read(&unwinder->stack, place, &word);
         place += cpu->word_size)
        if (judge(unwinder, word))
            return true;
    return false;
}

/* Tables are believed. Each other way must give an address after a call that can lead here. */
static enum stack_cut find_caller(struct unwinder *unwinder, struct code_site site,
                                  struct registers *caller) {
    const struct architecture *cpu = unwinder->architecture;
    const struct unwind_rule *rule = site.rule;
    enum stack_cut failure = unwinder->cut,
                   cut = rule ? step_by_rule(unwinder, rule, caller) : failure;
    bool is_in_doubt = unwinder->is_sp_a_bound && cpu->link == OTHER_REGISTER;
    unwinder->is_sp_a_bound = false;
    if (rule && rule->changes_stack)
        return cut ? CUT_NOT_COPIED : CUT_NONE;
    if (rule && !rule->is_guess) {
        /* Where gcc realigns the stack, the frame record has only a copy of the return address. */
        if (is_in_doubt && !cut && !rule->is_signal_frame &&
            !judge(unwinder, caller->value[cpu->ip]))
            cut = CUT_BAD_FRAME;
        if (cut && !rule->is_expression && !has_register(&unwinder->registers, rule->base))
            return step_without_base(unwinder, rule, caller) ? CUT_NONE : cut;
        return cut && (rule->is_expression || is_in_doubt) && step_by_search(unwinder, rule, caller)
                   ? CUT_NONE
                   : cut;
    }
    if (rule && (cut == CUT_COPY_TOO_SMALL || cut == CUT_NOT_COPIED ||
                 (!cut && judge(unwinder, caller->value[cpu->ip]))))
        return cut;
    struct registers above = {0};
    cut = step_by_frame_pointer(unwinder, failure, &above);
    enum call_verdict verdict = cut                       ? CALL_CANNOT_LEAD_HERE
                                : site.kind == CODE_KNOWN ? judge(unwinder, above.value[cpu->ip])
                                                          : CALL_LEADS_HERE;
    if (verdict != CALL_LEADS_HERE && site.kind == CODE_KNOWN && step_by_link(unwinder, caller) &&
        (cut || (caller->value[cpu->ip] ^ above.value[cpu->ip]) & unwinder->thread.address_mask)) {
        unwinder->is_sp_a_bound = true;
        return CUT_NONE;
    }
    if (verdict != CALL_LEADS_HERE && site.kind == CODE_KNOWN &&
        step_by_search(unwinder, rule, caller))
        return CUT_NONE;
    if (verdict == CALL_MAY_LEAD_HERE && may_return_from_below(unwinder))
        return failure;
    *caller = above;
    unwinder->is_sp_a_bound = cpu->link != OTHER_REGISTER || site.kind == CODE_KNOWN;
    return cut || verdict ? cut : failure;
}

static bool keeps_frame_pointer(const struct architecture *cpu, struct code_site site) {
    const struct unwind_rule *rule = site.rule;
    if (!rule)
        return site.kind == CODE_KNOWN || site.kind == CODE_GENERATED;
    return !rule->is_expression && rule->pointer_count == 2 &&
           rule->restores[1].kind == AT_OFFSET &&
           rule->restores[1].value + (int64_t)cpu->word_size == rule->restores[0].value &&
           (cpu->link != OTHER_REGISTER || rule->base == cpu->fp || rule->sets_fp);
}

static bool propose(struct unwinder *unwinder, uint64_t address, bool is_return) {
    unwinder->address = is_return ? address & unwinder->thread.address_mask : address;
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
    unwinder->stack = (struct stack_copy){registers->value[cpu->sp], thread->stack, cpu->word_size};
    unwinder->depth = 0;
    unwinder->cut = CUT_BAD_FRAME;
    unwinder->restores_all = restores_all;
    unwinder->follows_chain = unwinder->is_sp_a_bound = unwinder->has_met_signal =
        unwinder->is_thread_start = false;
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
    if (rule && rule->has_no_call && unwinder->is_return) {
        unwinder->is_thread_start = rule->is_outermost;
        return propose(unwinder, unwinder->address, false);
    }
    unwinder->depth++;
    if (unwinder->is_thread_start || (rule && rule->is_outermost)) {
        unwinder->cut = CUT_NONE;
        return false;
    }
    if (unwinder->follows_chain)
        return follow_chain(unwinder, site);
    if (rule && rule->reads_others && unwinder->depth > 1 && !unwinder->restores_all)
        return start(unwinder, true);
    unwinder->cut = rule && !rule->is_guess       ? CUT_BAD_FRAME
                    : site.kind == CODE_NO_BINARY ? CUT_NO_BINARY
                                                  : CUT_NO_RULE;
    struct registers caller;
    enum stack_cut cut = find_caller(unwinder, site, &caller);
    if (!cut && caller.value[cpu->ip]) {
        unwinder->registers = caller;
        unwinder->has_met_signal |= rule && rule->is_signal_frame;
        return propose(unwinder, caller.value[cpu->ip], !rule || !rule->is_signal_frame);
    }
    unwinder->cut = cut;
    return (cut == CUT_COPY_TOO_SMALL || cut == CUT_NOT_COPIED) &&
           has_register(&unwinder->registers, cpu->fp) && join_chain(unwinder, site);
}

/* Between steps, `cut` is the cause for the case that the candidate is no frame. */
bool unwinder_step(struct unwinder *unwinder, struct code_site site) {
    if (!site.rule || !site.rule->is_plain || unwinder->restores_all || unwinder->follows_chain ||
        unwinder->is_sp_a_bound || unwinder->is_thread_start || !step_plainly(unwinder, site.rule))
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
