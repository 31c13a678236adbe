#include "unwind/generated.h"

#include "unwind/code_walk.h"

/* `words` lie above the stack pointer, the return address included. */
static bool guess_frame(struct unwind_rule *rule, const struct architecture *cpu, int words) {
    struct rule_row row = {{words * cpu->word_size, cpu->sp, IS_OFFSET}};
    row.registers[cpu->ip] = (struct restore){-cpu->word_size, .kind = AT_OFFSET};
    rule_of_row(rule, cpu, &row, cpu->ip, false);
    rule->is_guess = true;
    rule->is_plain = false;
    return cpu->link == OTHER_REGISTER;
}

bool rule_of_least_frame(struct unwind_rule *rule, const struct architecture *cpu) {
    return guess_frame(rule, cpu, 2);
}

/* It passes branches, which in a prologue or epilogue lead to rare cases. */
bool rule_outside_frame(struct unwind_rule *rule, const struct architecture *cpu,
                        struct loaded_bytes code) {
    struct instruction_step step;
    for (uint64_t address = code.address; decode_at(cpu, code, address, &step);
         address += step.length) {
        if (step.kind == STEP_RETURN)
            return guess_frame(rule, cpu, 1);
        if (step.kind > STEP_BRANCH || step.clobbered & (1ULL << cpu->sp | 1ULL << cpu->fp))
            return false;
        for (const struct move *move = step.moves; move < step.moves + step.move_count; move++) {
            bool is_of_fp = move->value == cpu->fp && move->base == cpu->sp;
            if (is_of_fp && move->kind == MOVE_STORE && move->offset == -cpu->word_size)
                return guess_frame(rule, cpu, 1);
            if (is_of_fp && move->kind == MOVE_COPY && !move->offset)
                return guess_frame(rule, cpu, 2);
            if (move->kind != MOVE_STORE && (move->value == cpu->sp || move->value == cpu->fp))
                return false;
        }
    }
    return false;
}
