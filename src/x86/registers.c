#include "x86/registers.h"

void x86_registers_of_sample(struct x86_registers *registers, struct cursor words, uint64_t mask) {
    enum { FIRST_HIGH_BIT = 16 };
    static const uint8_t low[] = {X86_AX, X86_BX, X86_CX, X86_DX, X86_SI,
                                  X86_DI, X86_BP, X86_SP, X86_IP};
    *registers = (struct x86_registers){0};
    for (; mask && words.left; mask &= mask - 1) {
        unsigned bit = (unsigned)__builtin_ctzll(mask);
        uint64_t value = cursor_u64(&words);
        if (!(X86_SAMPLED_REGISTERS & 1ULL << bit))
            continue;
        unsigned number = bit < sizeof low ? low[bit] : X86_R8 + bit - FIRST_HIGH_BIT;
        registers->value[number] = value;
        registers->known |= 1U << number;
    }
}
