/* The registers of x86-64, numbered as DWARF numbers them. */
#pragma once

#include "base/cursor.h"

enum x86_register {
    X86_AX,
    X86_DX,
    X86_CX,
    X86_BX,
    X86_SI,
    X86_DI,
    X86_BP,
    X86_SP,
    X86_R8,
    X86_R12 = 12,
    X86_R13,
    X86_R14,
    X86_R15,
    X86_IP,
    X86_REGISTERS
};

enum {
    /* Those that a call leaves as they were. */
    X86_PRESERVED =
        1 << X86_BX | 1 << X86_BP | 1 << X86_R12 | 1 << X86_R13 | 1 << X86_R14 | 1 << X86_R15,
    /* For sample_regs_user: the general registers and the instruction pointer. */
    X86_SAMPLED_REGISTERS = 0xff01ff
};

struct x86_registers {
    uint64_t value[X86_REGISTERS];
    uint32_t known; /* a bit for each */
};

/* `words` has one value for each bit of `mask`, which is in the kernel's order. */
void x86_registers_of_sample(struct x86_registers *registers, struct cursor words, uint64_t mask);
