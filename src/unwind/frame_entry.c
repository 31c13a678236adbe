#include "unwind/frame_entry.h"

#include <dwarf.h>

enum { MOST_REMEMBERED = 16, OPERAND_MASK = 0x3f };

uint64_t take_encoded(struct cursor *cursor, uint8_t encoding, struct loaded_bytes section,
                      uint8_t address_size) {
    uint64_t base = 0;
    if ((encoding & 0x70) == DW_EH_PE_pcrel)
        base = section.address + (uint64_t)(cursor->next - section.bytes.data);
    else if ((encoding & 0x70) == DW_EH_PE_datarel)
        base = section.address;
    switch (encoding & 0x0f) {
    case DW_EH_PE_absptr:
        return base + (address_size == 4 ? cursor_u32(cursor) : cursor_u64(cursor));
    case DW_EH_PE_uleb128:
        return base + cursor_varint(cursor);
    case DW_EH_PE_sleb128:
        return base + (uint64_t)cursor_signed_varint(cursor);
    case DW_EH_PE_udata2:
        return base + cursor_u16(cursor);
    case DW_EH_PE_sdata2:
        return base + (uint64_t)(int16_t)cursor_u16(cursor);
    case DW_EH_PE_udata4:
        return base + cursor_u32(cursor);
    case DW_EH_PE_sdata4:
        return base + (uint64_t)(int32_t)cursor_u32(cursor);
    case DW_EH_PE_udata8:
    case DW_EH_PE_sdata8:
        return base + cursor_u64(cursor);
    default:
        cursor_fail(cursor);
        return 0;
    }
}

struct machine {
    const struct frame_entry *entry;
    const struct frame_table *table;
    struct cursor program;
    uint64_t address;
    struct rule_row row, initial, remembered[MOST_REMEMBERED];
    unsigned remembered_count;
};

static struct restore checked(struct machine *machine, uint64_t number, enum restore_kind kind,
                              uint64_t value) {
    if (value != (uint64_t)(int32_t)value)
        cursor_fail(&machine->program);
    return (struct restore){(int32_t)value,
                            number < MOST_REGISTERS ? (uint16_t)number : MOST_REGISTERS, kind};
}

static void set_register(struct machine *machine, uint64_t number, enum restore_kind kind,
                         uint64_t value) {
    if (number < MOST_REGISTERS)
        machine->row.registers[number] = checked(machine, number, kind, value);
}

static void reset_register(struct machine *machine, uint64_t number) {
    if (number < MOST_REGISTERS)
        machine->row.registers[number] = machine->initial.registers[number];
}

static uint64_t take_factored(struct machine *machine, bool is_signed) {
    return (is_signed ? (uint64_t)cursor_signed_varint(&machine->program)
                      : cursor_varint(&machine->program)) *
           (uint64_t)machine->entry->data_factor;
}

/* Returns its place. */
static uint64_t skip_expression(struct machine *machine) {
    uint64_t place = (uint64_t)(machine->program.next - machine->table->frames.bytes.data);
    cursor_skip(&machine->program, cursor_varint(&machine->program));
    return place;
}

static bool change_frame(struct machine *machine, unsigned operation) {
    struct cursor *program = &machine->program;
    struct restore *frame = &machine->row.frame;
    bool sets_both = operation == DW_CFA_def_cfa || operation == DW_CFA_def_cfa_sf;
    if (operation == DW_CFA_def_cfa_expression) {
        *frame = checked(machine, 0, IS_EXPRESSION, skip_expression(machine));
        return true;
    }
    if (!sets_both && frame->kind != IS_OFFSET)
        return false;
    uint64_t base =
        sets_both || operation == DW_CFA_def_cfa_register ? cursor_varint(program) : frame->number;
    uint64_t offset = operation == DW_CFA_def_cfa_register ? (uint64_t)frame->value
                      : operation == DW_CFA_def_cfa || operation == DW_CFA_def_cfa_offset
                          ? cursor_varint(program)
                          : take_factored(machine, true);
    *frame = checked(machine, base, IS_OFFSET, offset);
    return true;
}

static bool change_register(struct machine *machine, unsigned operation) {
    uint64_t number = cursor_varint(&machine->program);
    switch (operation) {
    case DW_CFA_offset_extended:
    case DW_CFA_offset_extended_sf:
        set_register(machine, number, AT_OFFSET,
                     take_factored(machine, operation == DW_CFA_offset_extended_sf));
        return true;
    case DW_CFA_GNU_negative_offset_extended:
        set_register(machine, number, AT_OFFSET, -take_factored(machine, false));
        return true;
    case DW_CFA_val_offset:
    case DW_CFA_val_offset_sf:
        set_register(machine, number, IS_OFFSET,
                     take_factored(machine, operation == DW_CFA_val_offset_sf));
        return true;
    case DW_CFA_register:
        set_register(machine, number, IN_REGISTER, cursor_varint(&machine->program));
        return true;
    case DW_CFA_expression:
    case DW_CFA_val_expression:
        set_register(machine, number,
                     operation == DW_CFA_expression ? AT_EXPRESSION : IS_EXPRESSION,
                     skip_expression(machine));
        return true;
    case DW_CFA_restore_extended:
        reset_register(machine, number);
        return true;
    case DW_CFA_undefined:
    case DW_CFA_same_value:
        set_register(machine, number, operation == DW_CFA_undefined ? UNDEFINED : UNCHANGED, 0);
        return true;
    default:
        return operation == DW_CFA_GNU_args_size;
    }
}

static bool step(struct machine *machine) {
    struct cursor *program = &machine->program;
    unsigned operation = cursor_u8(program), operand = operation & OPERAND_MASK;
    switch (operation > OPERAND_MASK ? operation - operand : operation) {
    case DW_CFA_advance_loc:
        machine->address += operand * machine->entry->code_factor;
        return true;
    case DW_CFA_advance_loc1:
        machine->address += cursor_u8(program) * machine->entry->code_factor;
        return true;
    case DW_CFA_advance_loc2:
        machine->address += cursor_u16(program) * machine->entry->code_factor;
        return true;
    case DW_CFA_advance_loc4:
        machine->address += cursor_u32(program) * machine->entry->code_factor;
        return true;
    case DW_CFA_set_loc:
        machine->address = take_encoded(program, machine->entry->encoding, machine->table->frames,
                                        machine->table->address_size);
        return true;
    case DW_CFA_offset:
        set_register(machine, operand, AT_OFFSET, take_factored(machine, false));
        return true;
    case DW_CFA_restore:
        reset_register(machine, operand);
        return true;
    case DW_CFA_remember_state:
        if (machine->remembered_count == MOST_REMEMBERED)
            return false;
        machine->remembered[machine->remembered_count++] = machine->row;
        return true;
    case DW_CFA_restore_state:
        if (!machine->remembered_count)
            return false;
        machine->row = machine->remembered[--machine->remembered_count];
        return true;
    case DW_CFA_def_cfa:
    case DW_CFA_def_cfa_sf:
    case DW_CFA_def_cfa_register:
    case DW_CFA_def_cfa_offset:
    case DW_CFA_def_cfa_offset_sf:
    case DW_CFA_def_cfa_expression:
        return change_frame(machine, operation);
    case DW_CFA_nop:
    case DW_CFA_GNU_window_save: /* on AArch64, that the return address is signed */
        return true;
    default:
        return change_register(machine, operation);
    }
}

static bool run(struct machine *machine, struct cursor program, uint64_t address) {
    machine->program = program;
    while (machine->program.left && machine->address <= address)
        if (!step(machine))
            return false;
    return !machine->program.failed;
}

bool frame_entry_rule(const struct frame_entry *entry, const struct frame_table *table,
                      const struct architecture *architecture, uint64_t address,
                      struct unwind_rule *rule) {
    struct machine machine; /* what is remembered needs no clearing */
    machine.entry = entry;
    machine.table = table;
    machine.address = entry->start;
    machine.row = machine.initial = (struct rule_row){0};
    machine.remembered_count = 0;
    if (entry->return_column >= MOST_REGISTERS || !run(&machine, entry->common_program, UINT64_MAX))
        return false;
    machine.initial = machine.row;
    machine.address = entry->start;
    if (!run(&machine, entry->program, address) || machine.row.frame.kind == UNCHANGED)
        return false;
    rule_of_row(rule, architecture, &machine.row, entry->return_column, entry->is_signal_frame);
    bool has_expression = rule->is_expression;
    for (unsigned i = 0; i < rule->restore_count; i++)
        has_expression |= rule->restores[i].kind >= AT_EXPRESSION;
    if (has_expression)
        rule->expressions = table->frames.bytes;
    rule->has_no_call = entry->is_signal_frame;
    return true;
}
