#include "x86/registers.h"

#include "unwind/rule.h"

static const struct unwind_rule rule_of_stub = {.offset = 8,
                                                .base = X86_SP,
                                                .pointer_count = 1,
                                                .restore_count = 1,
                                                .restores = {{-8, X86_IP, AT_OFFSET}}};

const struct architecture x86_64_architecture = {
    .name = "x86_64",
    .ip = X86_IP,
    .sp = X86_SP,
    .fp = X86_BP,
    .register_count = X86_REGISTERS,
    .preserved =
        1 << X86_BX | 1 << X86_BP | 1 << X86_R12 | 1 << X86_R13 | 1 << X86_R14 | 1 << X86_R15,
    .sampled = 0xff01ff,   /* the general registers and the instruction pointer */
    .also_sampled = 0xe00, /* the flags and two segments */
    .number_of_bit = {X86_AX, X86_BX, X86_CX, X86_DX, X86_SI, X86_DI, X86_BP, X86_SP,
                      X86_IP, [16] = X86_R8, X86_R8 + 1, X86_R8 + 2, X86_R8 + 3, X86_R12, X86_R13,
                      X86_R14, X86_R15},
    .rule_of_stub = &rule_of_stub};
