/* The part of DWARF's stack machine that call-frame tables use. It has no jumps. */
#include <dwarf.h>

#include "unwind/rule.h"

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

static bool register_plus(const struct registers *registers, uint64_t number, int64_t offset,
                          uint64_t *value) {
    if (!has_register(registers, number))
        return false;
    *value = registers->value[number] + (uint64_t)offset;
    return true;
}

static uint64_t take_constant(struct cursor *code, unsigned operation) {
    if (operation >= DW_OP_constu)
        return operation == DW_OP_constu ? cursor_varint(code)
                                         : (uint64_t)cursor_signed_varint(code);
    unsigned size = 1U << (operation - DW_OP_const1u) / 2, unused_bits = 64 - 8 * size;
    uint64_t value = size == 1   ? cursor_u8(code)
                     : size == 2 ? cursor_u16(code)
                     : size == 4 ? cursor_u32(code)
                                 : cursor_u64(code);
    bool is_signed = (operation - DW_OP_const1u) % 2;
    return is_signed ? (uint64_t)((int64_t)(value << unused_bits) >> unused_bits) : value;
}

enum evaluation evaluate(const struct unwind_rule *rule, int32_t place,
                         const struct registers *registers, const struct stack_copy *stack,
                         const uint64_t *frame_address, uint64_t *result) {
    uint64_t values[DEPTH] = {0}, *top = values; /* the first is never part of the stack */
    struct cursor all = cursor_over(rule->expressions, false);
    cursor_skip(&all, (uint64_t)place);
    struct cursor code = cursor_take(&all, cursor_varint(&all));
    bool is_value = false, valid = true;
    if (frame_address)
        *++top = *frame_address;
    while (valid && code.left) {
        unsigned operation = cursor_u8(&code);
        uint64_t number =
            operation == DW_OP_bregx || operation == DW_OP_regx || operation == DW_OP_plus_uconst
                ? cursor_varint(&code)
                : operation - DW_OP_breg0;
        if (top == values + DEPTH - 1)
            valid = false;
        else if (operation >= DW_OP_lit0 && operation <= DW_OP_lit31)
            *++top = operation - DW_OP_lit0;
        else if (operation >= DW_OP_const1u && operation <= DW_OP_consts)
            *++top = take_constant(&code, operation);
        else if ((operation >= DW_OP_breg0 && operation <= DW_OP_breg31) ||
                 operation == DW_OP_bregx)
            valid = register_plus(registers, number, cursor_signed_varint(&code), ++top);
        else if (operation == DW_OP_regx)
            valid = is_value = register_plus(registers, number, 0, ++top);
        else if (operation == DW_OP_plus_uconst)
            *top += number;
        else if (operation == DW_OP_stack_value)
            is_value = true;
        else if (operation == DW_OP_deref && !stack_read(stack, *result = *top, top))
            return EVALUATION_LEFT_STACK;
        else if (operation != DW_OP_deref && (valid = top > values))
            top--, valid = operation == DW_OP_drop || combine(operation, top, top[1]);
    }
    *result = *top;
    if (!valid || code.failed || top == values)
        return EVALUATION_FAILED;
    return is_value ? EVALUATED_VALUE : EVALUATED_ADDRESS;
}
