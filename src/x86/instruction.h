/* Decoding, for all who read x86 code. */
#pragma once

#include <Zydis/Zydis.h>

#include "x86/registers.h"

struct x86_instruction {
    ZydisDecodedInstruction decoded;
    ZydisDecodedOperand operands[ZYDIS_MAX_OPERAND_COUNT];
};

bool x86_decode(struct bytes code, bool is_64_bit, struct x86_instruction *instruction);
/* The number of the general register that it is, or is part of; else OTHER_REGISTER. */
uint8_t x86_number_of(ZydisRegister name, bool is_64_bit);
/* For struct architecture. */
bool x86_64_step(struct bytes code, uint64_t address, struct instruction_step *step);
bool i386_step(struct bytes code, uint64_t address, struct instruction_step *step);
