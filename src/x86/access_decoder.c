#include "x86/access_decoder.h"

#include "x86/instruction.h"

enum { LOOK_AHEAD = 4 };

struct instruction {
    struct x86_instruction is;
    size_t end;
};

static bool decode_from(struct bytes code, size_t offset, struct instruction *instruction) {
    if (offset >= code.size ||
        !x86_decode((struct bytes){code.data + offset, code.size - offset}, true, &instruction->is))
        return false;
    instruction->end = offset + instruction->is.decoded.length;
    return true;
}

static uint8_t number_of(ZydisRegister name) {
    return name == ZYDIS_REGISTER_RIP ? X86_IP : x86_number_of(name, true);
}

/* The operand that names data; not a push's or call's hidden use of the stack. */
static const ZydisDecodedOperand *data_operand(const struct instruction *instruction) {
    ZydisInstructionCategory category = instruction->is.decoded.meta.category;
    if (category == ZYDIS_CATEGORY_NOP || category == ZYDIS_CATEGORY_WIDENOP ||
        category == ZYDIS_CATEGORY_PREFETCH)
        return NULL;
    for (unsigned i = 0; i < instruction->is.decoded.operand_count; i++) {
        const ZydisDecodedOperand *operand = &instruction->is.operands[i];
        if (operand->type == ZYDIS_OPERAND_TYPE_MEMORY &&
            operand->mem.type != ZYDIS_MEMOP_TYPE_AGEN &&
            (operand->visibility == ZYDIS_OPERAND_VISIBILITY_EXPLICIT ||
             category == ZYDIS_CATEGORY_STRINGOP))
            return operand;
    }
    return NULL;
}

static bool changes_address(const struct instruction *instruction,
                            const struct access_recipe *recipe) {
    for (unsigned i = 0; i < instruction->is.decoded.operand_count; i++) {
        const ZydisDecodedOperand *operand = &instruction->is.operands[i];
        uint8_t written = operand->type == ZYDIS_OPERAND_TYPE_REGISTER &&
                                  operand->actions & ZYDIS_OPERAND_ACTION_MASK_WRITE
                              ? number_of(operand->reg.value)
                              : OTHER_REGISTER;
        if (written < X86_IP && (written == recipe->base || written == recipe->index))
            return true;
    }
    return false;
}

static bool branches(const struct instruction *instruction) {
    return instruction->is.decoded.meta.branch_type != ZYDIS_BRANCH_TYPE_NONE;
}

static struct access_recipe recipe_of(const struct instruction *instruction, size_t sampled) {
    const ZydisDecodedOperand *operand = data_operand(instruction);
    if (!operand || branches(instruction))
        return (struct access_recipe){TOUCHES_NOTHING};
    struct access_recipe recipe = {
        .kind = TOUCHES_MEMORY,
        .reads = operand->actions & ZYDIS_OPERAND_ACTION_MASK_READ,
        .writes = operand->actions & ZYDIS_OPERAND_ACTION_MASK_WRITE,
        .is_locked = instruction->is.decoded.attributes & ZYDIS_ATTRIB_HAS_LOCK ||
                     instruction->is.decoded.mnemonic == ZYDIS_MNEMONIC_XCHG,
        .length = instruction->is.decoded.length,
        .size = operand->size / 8 < 64 ? (uint8_t)(operand->size / 8) : 64,
        .base = number_of(operand->mem.base),
        .index = number_of(operand->mem.index),
        .scale = operand->mem.scale,
        .displacement = operand->mem.disp.value};
    if (recipe.base == X86_IP)
        recipe.displacement += (int64_t)(instruction->end - sampled);
    bool has_segment_base =
        operand->mem.segment == ZYDIS_REGISTER_FS || operand->mem.segment == ZYDIS_REGISTER_GS;
    if (has_segment_base || operand->mem.type != ZYDIS_MEMOP_TYPE_MEM ||
        instruction->is.decoded.address_width != 64)
        recipe.kind = TOUCHES_UNDECIDED;
    return recipe;
}

/* A plain `++` stalls at its load, which alone would make the line look read-only. */
static bool is_stored_soon(struct bytes code, size_t sampled, const struct access_recipe *load) {
    struct instruction next = {.end = sampled};
    for (int i = 0; i < LOOK_AHEAD && decode_from(code, next.end, &next) && !branches(&next); i++) {
        struct access_recipe other = recipe_of(&next, sampled);
        if (other.kind == TOUCHES_MEMORY && other.writes && other.base == load->base &&
            other.index == load->index && other.scale == load->scale &&
            other.displacement == load->displacement)
            return true;
        if (changes_address(&next, load))
            break;
    }
    return false;
}

struct access_recipe decode_access(struct bytes code, size_t sampled) {
    struct instruction before = {0}, each = {0};
    bool is_jump_target = false;
    while (decode_from(code, each.end, &each)) {
        if (each.end == sampled)
            before = each;
        is_jump_target |= branches(&each) && each.is.decoded.raw.imm[0].is_relative &&
                          each.end + (size_t)each.is.decoded.raw.imm[0].value.s == sampled;
    }
    if (!before.end)
        return (struct access_recipe){sampled ? TOUCHES_UNDECIDED : TOUCHES_NOTHING};
    struct access_recipe recipe = recipe_of(&before, sampled);
    if (recipe.kind == TOUCHES_MEMORY && (is_jump_target || changes_address(&before, &recipe)))
        recipe.kind = TOUCHES_UNDECIDED;
    if (recipe.kind == TOUCHES_MEMORY && !recipe.writes)
        recipe.writes = is_stored_soon(code, sampled, &recipe);
    return recipe;
}

uint64_t access_address(const struct access_recipe *recipe, const struct registers *registers) {
    return (recipe->base == OTHER_REGISTER ? 0 : registers->value[recipe->base]) +
           (recipe->index == OTHER_REGISTER ? 0 : registers->value[recipe->index] * recipe->scale) +
           (uint64_t)recipe->displacement;
}
