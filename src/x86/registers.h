/* The registers of x86-64 and i386, numbered as DWARF numbers them. */
#pragma once

#include "unwind/architecture.h"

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

/* Those of i386 are in the order of their encoding. */
enum { I386_BX = 3, I386_SP, I386_BP, I386_SI, I386_DI, I386_IP, I386_REGISTERS };

extern const struct architecture x86_64_architecture, i386_architecture;
