/* The part of DWARF's stack machine that call-frame tables use. It has no jumps. */
#include <dwarf.h>

#include "symbolize/unwind/rule.h"

enum { DEPTH = 16 };

static bool combine(unsigned operation, uint64_t *left, uint64_t right) {
    int64_t a = (int64_t)*left, b = (int64_t)right;
    switch (operation) {
    case DW_OP_plus:
        *left += right;
        break;
    case DW_OP_minus:
        *left -= right;
        break;
    case DW_OP_mul:
        *left *= right;
        break;
    case DW_OP_and:
        *left &= right;
        break;
    case DW_OP_or:
        *left |= right;
        break;
    case DW_OP_xor:
        *left ^= right;
        break;
    case DW_OP_shl:
        *left <<= right & 63;
        break;
    case DW_OP_shr:
        *left >>= right & 63;
        break;
    case DW_OP_ge:
        *left = a >= b;
        break;
    case DW_OP_gt:
        *left = a > b;
        break;
    case DW_OP_le:
        *left = a <= b;
        break;
    case DW_OP_lt:
        *left = a < b;
        break;
    case DW_OP_eq:
        *left = a == b;
        break;
    case DW_OP_ne:
        *left = a != b;
        break;
    default:
        return false;
    }
    return true;
}

static bool register_plus(const struct x86_registers *registers, uint64_t number, uint64_t offset,
                          uint64_t *value) {
    if (number >= X86_REGISTERS || !(registers->known >> number & 1))
        return false;
    *value = registers->value[number] + offset;
    return true;
}

enum evaluation evaluate(const struct expression *expression, const struct x86_registers *registers,
                         const struct stack_copy *stack, uint64_t frame_address, uint64_t *result) {
    uint64_t values[DEPTH] = {0}, *top = values; /* the first is never part of the stack */
    bool is_value = false, valid = true;
    for (size_t i = 0; valid && i < expression->count; i++) {
        const Dwarf_Op *step = &expression->operations[i];
        unsigned atom = step->atom;
        if (top == values + DEPTH - 1)
            valid = false;
        else if (atom >= DW_OP_lit0 && atom <= DW_OP_lit31)
            *++top = atom - DW_OP_lit0;
        else if (atom >= DW_OP_const1u && atom <= DW_OP_consts)
            *++top = step->number;
        else if (atom >= DW_OP_breg0 && atom <= DW_OP_breg31)
            valid = register_plus(registers, atom - DW_OP_breg0, step->number, ++top);
        else if (atom == DW_OP_bregx)
            valid = register_plus(registers, step->number, step->number2, ++top);
        else if (atom == DW_OP_regx)
            valid = is_value = register_plus(registers, step->number, 0, ++top);
        else if (atom == DW_OP_call_frame_cfa)
            *++top = frame_address;
        else if (atom == DW_OP_plus_uconst)
            *top += step->number;
        else if (atom == DW_OP_stack_value)
            is_value = true;
        else if (atom == DW_OP_deref && !stack_read(stack, *top, top))
            return EVALUATION_LEFT_STACK;
        else if (atom != DW_OP_deref && (valid = top > values))
            top--, valid = atom == DW_OP_drop || combine(atom, top, top[1]);
    }
    *result = *top;
    if (!valid || top == values)
        return EVALUATION_FAILED;
    return is_value ? EVALUATED_VALUE : EVALUATED_ADDRESS;
}
