#include "binary/go_rules.h"

#include "binary/go_table.h"
#include "unwind/code_reader.h"
#include "unwind/code_walk.h"

static bool is_named(const struct go_frame *frame, const char *name) {
    return !strcmp(frame->name, name);
}

/*
 * After mcall or morestack, the goroutine may run on elsewhere or have its stack moved, so what a
 * frame pointer leads to is stale; newer runtimes clear it. gogo is between two stacks.
 */
static bool is_start(const struct go_frame *frame) {
    if (frame->is_top)
        return !is_named(frame, "runtime.sigtramp");
    return frame->sets_sp && (is_named(frame, "runtime.mcall") ||
                              is_named(frame, "runtime.morestack") || is_named(frame, "gogo"));
}

/* A signal handler makes it seem that the interrupted instruction called these. */
static bool is_injected(const struct go_frame *frame) {
    return is_named(frame, frame->is_assembly ? "runtime.asyncPreempt" : "runtime.sigpanic");
}

static bool has_move(const struct instruction_step *step, unsigned kind,
                     const struct architecture *cpu) {
    for (const struct move *move = step->moves; move < step->moves + step->move_count; move++)
        if (move->kind == kind && move->value == cpu->fp && move->base == cpu->sp)
            return true;
    return false;
}

/* Whether the frame pointer is about to be set, or the function about to be left. */
static bool is_at_edge(const struct architecture *cpu, struct loaded_bytes code, uint64_t address) {
    struct instruction_step step;
    for (unsigned i = 0; i < 3 && decode_at(cpu, code, address, &step); i++) {
        if (step.kind != STEP_ON)
            return i < 2 && (step.kind == STEP_RETURN || step.kind == STEP_LEAVE);
        if (has_move(&step, MOVE_COPY, cpu))
            return true;
        address += step.length;
    }
    return false;
}

static void rule_of_frame(struct unwind_rule *rule, const struct architecture *cpu,
                          const struct go_frame *frame, struct loaded_bytes code, uint64_t address,
                          bool is_return) {
    /* cgocallback lays a like frame on the goroutine's stack. Only clone's child changes stacks. */
    bool is_clone = is_named(frame, "runtime.clone");
    bool is_in_body = is_return || !is_at_edge(cpu, code, address);
    bool changes_stack =
        frame->sets_sp && is_in_body && !is_clone && !is_named(frame, "runtime.cgocallback");
    struct instruction_step next;
    bool is_yet_to_save =
        !is_return && decode_at(cpu, code, address, &next) && has_move(&next, MOVE_STORE, cpu);
    int32_t word = cpu->word_size;
    bool has_fp = cpu->elf_machine == EM_X86_64; /* without, no way leads to the other stack */
    struct rule_row row = {{frame->size + word, cpu->sp, IS_OFFSET}};
    if (changes_stack)
        row.frame = (struct restore){2 * word, has_fp ? cpu->fp : OTHER_REGISTER, IS_OFFSET};
    row.registers[cpu->ip] = (struct restore){-word, .kind = AT_OFFSET};
    if (has_fp && (changes_stack || (frame->size && !is_yet_to_save)))
        row.registers[cpu->fp] = (struct restore){-2 * word, .kind = AT_OFFSET};
    rule_of_row(rule, cpu, &row, cpu->ip, is_injected(frame));
    rule->changes_stack = changes_stack;
    rule->sets_fp = is_in_body;
    rule->is_guess = is_clone;
    rule->is_plain &= !is_clone;
}

bool rule_of_go(struct unwind_rule *rule, const struct architecture *cpu, struct binary *binary,
                uint64_t address, bool is_return) {
    const struct go_table *table = binary_go_table(binary);
    struct go_frame frame;
    uint64_t target;
    if (!table || cpu->link != OTHER_REGISTER)
        return false;
    struct loaded_bytes code = binary_segment(binary, address);
    bool has_no_call = is_return && go_table_frame(table, address + 1, &frame) &&
                       frame.entry == address + 1 && !follows_call(cpu, code, frame.entry, &target);
    if ((!has_no_call && !go_table_frame(table, address, &frame)) || frame.size > INT32_MAX / 2)
        return false;
    if (is_start(&frame))
        rule_of_outermost(rule);
    else if (!rule_of_trampoline(rule, cpu, code, frame.entry))
        rule_of_frame(rule, cpu, &frame, code, address, is_return);
    rule->has_no_call = has_no_call;
    rule->is_plain &= !has_no_call;
    return true;
}
