#include "x86/access_decoder.h"

#include <Zydis/Zydis.h>

enum { LOOK_AHEAD = 4 };

struct instruction {
    ZydisDecodedInstruction decoded;
    ZydisDecodedOperand operands[ZYDIS_MAX_OPERAND_COUNT];
    size_t end;
};

static bool decode_at(const ZydisDecoder *decoder, struct bytes code, size_t offset,
                      struct instruction *instruction) {
    if (offset >= code.size ||
        !ZYAN_SUCCESS(ZydisDecoderDecodeFull(decoder, code.data + offset, code.size - offset,
                                             &instruction->decoded, instruction->operands)))
        return false;
    instruction->end = offset + instruction->decoded.length;
    return true;
}

static uint8_t number_of(ZydisRegister name) {
    static const uint8_t in_encoding_order[] = {X86_AX, X86_CX, X86_DX, X86_BX,
                                                X86_SP, X86_BP, X86_SI, X86_DI};
    if (name == ZYDIS_REGISTER_RIP)
        return X86_IP;
    name = ZydisRegisterGetLargestEnclosing(ZYDIS_MACHINE_MODE_LONG_64, name);
    if (name < ZYDIS_REGISTER_RAX || name > ZYDIS_REGISTER_R15)
        return NO_REGISTER;
    unsigned place = name - ZYDIS_REGISTER_RAX;
    return place < sizeof in_encoding_order ? in_encoding_order[place] : (uint8_t)place;
}

/* The operand that names data; not a push's or call's hidden use of the stack. */
static const ZydisDecodedOperand *data_operand(const struct instruction *instruction) {
    ZydisInstructionCategory category = instruction->decoded.meta.category;
    if (category == ZYDIS_CATEGORY_NOP || category == ZYDIS_CATEGORY_WIDENOP ||
        category == ZYDIS_CATEGORY_PREFETCH)
        return NULL;
    for (unsigned i = 0; i < instruction->decoded.operand_count; i++) {
        const ZydisDecodedOperand *operand = &instruction->operands[i];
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
    for (unsigned i = 0; i < instruction->decoded.operand_count; i++) {
        const ZydisDecodedOperand *operand = &instruction->operands[i];
        uint8_t written = operand->type == ZYDIS_OPERAND_TYPE_REGISTER &&
                                  operand->actions & ZYDIS_OPERAND_ACTION_MASK_WRITE
                              ? number_of(operand->reg.value)
                              : NO_REGISTER;
        if (written < X86_IP && (written == recipe->base || written == recipe->index))
            return true;
    }
    return false;
}

static bool branches(const struct instruction *instruction) {
    return instruction->decoded.meta.branch_type != ZYDIS_BRANCH_TYPE_NONE;
}

static struct access_recipe recipe_of(const struct instruction *instruction, size_t sampled) {
    const ZydisDecodedOperand *operand = data_operand(instruction);
    if (!operand || branches(instruction))
        return (struct access_recipe){TOUCHES_NOTHING};
    struct access_recipe recipe = {
        .kind = TOUCHES_MEMORY,
        .reads = operand->actions & ZYDIS_OPERAND_ACTION_MASK_READ,
        .writes = operand->actions & ZYDIS_OPERAND_ACTION_MASK_WRITE,
        .is_locked = instruction->decoded.attributes & ZYDIS_ATTRIB_HAS_LOCK ||
                     instruction->decoded.mnemonic == ZYDIS_MNEMONIC_XCHG,
        .length = instruction->decoded.length,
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
        instruction->decoded.address_width != 64)
        recipe.kind = TOUCHES_UNDECIDED;
    return recipe;
}

/* A plain `++` stalls at its load, which alone would make the line look read-only. */
static bool is_stored_soon(const ZydisDecoder *decoder, struct bytes code, size_t sampled,
                           const struct access_recipe *load) {
    struct instruction next = {.end = sampled};
    for (int i = 0; i < LOOK_AHEAD && decode_at(decoder, code, next.end, &next) && !branches(&next);
         i++) {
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
    ZydisDecoder decoder;
    ZydisDecoderInit(&decoder, ZYDIS_MACHINE_MODE_LONG_64, ZYDIS_STACK_WIDTH_64);
    struct instruction before = {0}, each = {0};
    bool is_jump_target = false;
    while (decode_at(&decoder, code, each.end, &each)) {
        if (each.end == sampled)
            before = each;
        is_jump_target |= branches(&each) && each.decoded.raw.imm[0].is_relative &&
                          each.end + (size_t)each.decoded.raw.imm[0].value.s == sampled;
    }
    if (!before.end)
        return (struct access_recipe){sampled ? TOUCHES_UNDECIDED : TOUCHES_NOTHING};
    struct access_recipe recipe = recipe_of(&before, sampled);
    if (recipe.kind == TOUCHES_MEMORY && (is_jump_target || changes_address(&before, &recipe)))
        recipe.kind = TOUCHES_UNDECIDED;
    if (recipe.kind == TOUCHES_MEMORY && !recipe.writes)
        recipe.writes = is_stored_soon(&decoder, code, sampled, &recipe);
    return recipe;
}

uint64_t access_address(const struct access_recipe *recipe, const struct registers *registers) {
    return (recipe->base == NO_REGISTER ? 0 : registers->value[recipe->base]) +
           (recipe->index == NO_REGISTER ? 0 : registers->value[recipe->index] * recipe->scale) +
           (uint64_t)recipe->displacement;
}
