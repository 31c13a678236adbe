#include "unwind/rule.h"

static void add_restore(struct unwind_rule *rule, struct restore restore, unsigned number) {
    restore.number = (uint16_t)number;
    if (restore.kind != UNCHANGED)
        rule->restores[rule->restore_count++] = restore;
}

void rule_of_outermost(struct unwind_rule *rule) {
    memset(rule, 0, offsetof(struct unwind_rule, restores));
    rule->is_outermost = true;
}

void rule_of_row(struct unwind_rule *rule, const struct architecture *cpu,
                 const struct rule_row *row, uint64_t return_column, bool is_signal_frame) {
    struct restore address = row->registers[return_column];
    if (address.kind == UNCHANGED && return_column != cpu->ip)
        address = (struct restore){(int32_t)return_column, .kind = IN_REGISTER};
    rule_of_outermost(rule);
    if (address.kind == UNCHANGED || address.kind == UNDEFINED)
        return;
    rule->is_outermost = false;
    rule->offset = row->frame.value;
    rule->base = (uint8_t)row->frame.number;
    rule->is_expression = row->frame.kind == IS_EXPRESSION;
    rule->is_indirect = row->frame.kind == AT_OFFSET;
    rule->slot = rule->is_indirect ? row->frame_slot : 0;
    rule->is_signal_frame = is_signal_frame;
    add_restore(rule, address, cpu->ip);
    add_restore(rule, row->registers[cpu->fp], cpu->fp);
    rule->pointer_count = rule->restore_count;
    rule->reads_others = rule->is_expression || (rule->base != cpu->sp && rule->base != cpu->fp);
    rule->is_plain = !rule->reads_others && !is_signal_frame && !rule->is_indirect;
    for (unsigned i = 0; i < rule->pointer_count; i++) {
        rule->reads_others |= rule->restores[i].kind >= IN_REGISTER;
        rule->is_plain &= rule->restores[i].kind == AT_OFFSET;
    }
    for (unsigned number = 0; number < cpu->register_count; number++)
        if (number != cpu->ip && number != cpu->fp &&
            (is_signal_frame || cpu->preserved >> number & 1))
            add_restore(rule, row->registers[number], number);
    if (is_signal_frame) /* the stack pointer may be among the others */
        rule->pointer_count = rule->restore_count;
}

void rule_at_entry(struct unwind_rule *rule, const struct architecture *cpu) {
    bool pushes = cpu->link == OTHER_REGISTER;
    struct rule_row row = {{pushes ? cpu->word_size : 0, cpu->sp, IS_OFFSET}};
    row.registers[cpu->ip] = (struct restore){-cpu->word_size, .kind = AT_OFFSET};
    rule_of_row(rule, cpu, &row, pushes ? cpu->ip : cpu->link, false);
}
