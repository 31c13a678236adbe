#include "x86/instruction.h"

bool x86_decode(struct bytes code, bool is_64_bit, struct x86_instruction *instruction) {
    ZydisDecoder decoder;
    ZydisDecoderInit(&decoder,
                     is_64_bit ? ZYDIS_MACHINE_MODE_LONG_64 : ZYDIS_MACHINE_MODE_LEGACY_32,
                     is_64_bit ? ZYDIS_STACK_WIDTH_64 : ZYDIS_STACK_WIDTH_32);
    return ZYAN_SUCCESS(ZydisDecoderDecodeFull(&decoder, code.data, code.size,
                                               &instruction->decoded, instruction->operands));
}

uint8_t x86_number_of(ZydisRegister name, bool is_64_bit) {
    static const uint8_t in_encoding_order[] = {X86_AX, X86_CX, X86_DX, X86_BX,
                                                X86_SP, X86_BP, X86_SI, X86_DI};
    name = ZydisRegisterGetLargestEnclosing(ZYDIS_MACHINE_MODE_LONG_64, name);
    if (name < ZYDIS_REGISTER_RAX || name > ZYDIS_REGISTER_R15)
        return OTHER_REGISTER;
    unsigned place = name - ZYDIS_REGISTER_RAX;
    return is_64_bit && place < sizeof in_encoding_order ? in_encoding_order[place]
                                                         : (uint8_t)place;
}

struct reading {
    bool is_64_bit;
    uint8_t sp, fp;
    int word;
    struct x86_instruction instruction;
};

/* OTHER_REGISTER unless the operand is a whole general register. */
static uint8_t whole_register(const struct reading *reading, const ZydisDecodedOperand *operand) {
    return operand->type == ZYDIS_OPERAND_TYPE_REGISTER && operand->size == 8 * reading->word
               ? x86_number_of(operand->reg.value, reading->is_64_bit)
               : OTHER_REGISTER;
}

/* Of an operand that is a register plus a constant, or memory there. */
static struct move move_with(const struct reading *reading, uint8_t value,
                             const ZydisDecodedOperand *operand) {
    if (operand->type != ZYDIS_OPERAND_TYPE_MEMORY)
        return (struct move){MOVE_COPY, value, whole_register(reading, operand)};
    bool is_simple = operand->mem.index == ZYDIS_REGISTER_NONE &&
                     operand->mem.segment != ZYDIS_REGISTER_FS &&
                     operand->mem.segment != ZYDIS_REGISTER_GS;
    return (struct move){operand->mem.type == ZYDIS_MEMOP_TYPE_AGEN ? MOVE_COPY : MOVE_LOAD, value,
                         is_simple ? x86_number_of(operand->mem.base, reading->is_64_bit)
                                   : OTHER_REGISTER,
                         operand->mem.disp.value};
}

/* False if it is none of those that build and take down frames. */
static bool add_moves(const struct reading *reading, struct instruction_step *step) {
    const ZydisDecodedOperand *first = reading->instruction.operands, *second = first + 1;
    ZydisMnemonic mnemonic = reading->instruction.decoded.mnemonic;
    uint8_t value = whole_register(reading, first), sp = reading->sp;
    switch (mnemonic) {
    case ZYDIS_MNEMONIC_PUSH:
    case ZYDIS_MNEMONIC_PUSHFD:
    case ZYDIS_MNEMONIC_PUSHFQ:
        add_move(step,
                 (struct move){MOVE_STORE, mnemonic == ZYDIS_MNEMONIC_PUSH ? value : OTHER_REGISTER,
                               sp, -reading->word});
        add_move(step, (struct move){MOVE_COPY, sp, sp, -reading->word});
        return true;
    case ZYDIS_MNEMONIC_LEAVE:
        add_move(step, (struct move){MOVE_COPY, sp, reading->fp});
        /* fall through */
    case ZYDIS_MNEMONIC_POP:
    case ZYDIS_MNEMONIC_POPFD:
    case ZYDIS_MNEMONIC_POPFQ:
        value = mnemonic == ZYDIS_MNEMONIC_LEAVE ? reading->fp
                : mnemonic == ZYDIS_MNEMONIC_POP ? value
                                                 : OTHER_REGISTER;
        add_move(step, (struct move){MOVE_COPY, sp, sp, reading->word});
        add_move(step, (struct move){MOVE_LOAD, value, sp, -reading->word});
        return true;
    case ZYDIS_MNEMONIC_ADD:
    case ZYDIS_MNEMONIC_SUB:
        if (value == OTHER_REGISTER || second->type != ZYDIS_OPERAND_TYPE_IMMEDIATE)
            return false;
        add_move(step,
                 (struct move){MOVE_COPY, value, value,
                               second->imm.value.s * (mnemonic == ZYDIS_MNEMONIC_ADD ? 1 : -1)});
        return true;
    case ZYDIS_MNEMONIC_MOV:
    case ZYDIS_MNEMONIC_LEA:
        if (first->type == ZYDIS_OPERAND_TYPE_MEMORY &&
            whole_register(reading, second) != OTHER_REGISTER) {
            add_move(step, move_with(reading, whole_register(reading, second), first));
            step->moves->kind = MOVE_STORE;
        } else if (value != OTHER_REGISTER) {
            add_move(step, move_with(reading, value, second));
        }
        return step->move_count;
    default:
        return false;
    }
}

static void find_flow(const struct reading *reading, uint64_t address,
                      struct instruction_step *step) {
    const ZydisDecodedInstruction *decoded = &reading->instruction.decoded;
    const ZydisDecodedOperand *first = reading->instruction.operands;
    if (decoded->operand_count && first->type == ZYDIS_OPERAND_TYPE_IMMEDIATE &&
        first->imm.is_relative)
        step->target = address + decoded->length + first->imm.value.u;
    if (decoded->meta.category == ZYDIS_CATEGORY_COND_BR)
        step->kind = step->target ? STEP_BRANCH : STEP_ON;
    else if (decoded->meta.category == ZYDIS_CATEGORY_UNCOND_BR)
        /* A switch's table has an index; a stub has one slot of the global offset table. */
        step->kind =
            first->type == ZYDIS_OPERAND_TYPE_MEMORY && first->mem.index == ZYDIS_REGISTER_NONE
                ? STEP_LEAVE
                : STEP_JUMP;
    else if (decoded->meta.category == ZYDIS_CATEGORY_CALL)
        step->kind = STEP_CALL;
    else if (decoded->meta.category == ZYDIS_CATEGORY_RET)
        step->kind = STEP_RETURN;
    else if (decoded->mnemonic == ZYDIS_MNEMONIC_HLT || decoded->mnemonic == ZYDIS_MNEMONIC_UD2 ||
             decoded->mnemonic == ZYDIS_MNEMONIC_INT3)
        step->kind = STEP_STOP;
    /* A call of the next instruction is how 32-bit code finds its own address. */
    if (step->kind == STEP_CALL && !reading->is_64_bit && step->target == address + decoded->length)
        *step = (struct instruction_step){
            STEP_ON, .move_count = 1,
            .moves = {{MOVE_COPY, reading->sp, reading->sp, -reading->word}}};
}

static bool read_step(struct reading *reading, struct bytes code, uint64_t address,
                      struct instruction_step *step) {
    if (!x86_decode(code, reading->is_64_bit, &reading->instruction))
        return false;
    const ZydisDecodedInstruction *decoded = &reading->instruction.decoded;
    find_flow(reading, address, step);
    step->length = decoded->length;
    if (step->kind > STEP_BRANCH || step->move_count || add_moves(reading, step))
        return true;
    for (const ZydisDecodedOperand *operand = reading->instruction.operands;
         operand < reading->instruction.operands + decoded->operand_count; operand++)
        if (operand->type == ZYDIS_OPERAND_TYPE_REGISTER &&
            operand->actions & ZYDIS_OPERAND_ACTION_MASK_WRITE)
            step->clobbered |= 1ULL << x86_number_of(operand->reg.value, reading->is_64_bit);
    return true;
}

bool x86_64_step(struct bytes code, uint64_t address, struct instruction_step *step) {
    return read_step(&(struct reading){true, X86_SP, X86_BP, 8}, code, address, step);
}

bool i386_step(struct bytes code, uint64_t address, struct instruction_step *step) {
    return read_step(&(struct reading){false, I386_SP, I386_BP, 4}, code, address, step);
}
