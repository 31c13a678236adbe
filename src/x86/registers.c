#include "x86/registers.h"

#include <elf.h>

#include "x86/instruction.h"

#define STARTS_WITH(code, text)                                                                    \
    ((code).size >= sizeof(text) - 1 && !memcmp((code).data, text, sizeof(text) - 1))

/* The trampolines set the number of sigreturn or rt_sigreturn, and make the system call. */
static const int16_t *signal_frame_of_x86_64(struct bytes code) {
    static const int16_t places[X86_REGISTERS] = {[X86_R8] = 40,
                                                  48,
                                                  56,
                                                  64,
                                                  72,
                                                  80,
                                                  88,
                                                  96,
                                                  [X86_DI] = 104,
                                                  [X86_SI] = 112,
                                                  [X86_BP] = 120,
                                                  [X86_BX] = 128,
                                                  [X86_DX] = 136,
                                                  [X86_AX] = 144,
                                                  [X86_CX] = 152,
                                                  [X86_SP] = 160,
                                                  [X86_IP] = 168};
    return STARTS_WITH(code, "\x48\xc7\xc0\x0f\0\0\0\x0f\x05") ||
                   STARTS_WITH(code, "\xb8\x0f\0\0\0\x0f\x05")
               ? places
               : NULL;
}

static const int16_t *signal_frame_of_i386(struct bytes code) {
    static const int16_t plain[I386_REGISTERS] = {48, 44, 40, 36, 32, 28, 24, 20, 60},
                         with_information[I386_REGISTERS] = {204, 200, 196, 192, 188,
                                                             184, 180, 176, 216};
    return STARTS_WITH(code, "\x58\xb8\x77\0\0\0\xcd\x80") ? plain
           : STARTS_WITH(code, "\xb8\xad\0\0\0\xcd\x80")   ? with_information
                                                           : NULL;
}

/* A system call in the next few bytes, and a halt after it. */
static bool ends_thread(struct bytes code) {
    enum { NEARBY = 14 };
    size_t size = code.size < NEARBY ? code.size : NEARBY;
    return size && (memmem(code.data, size, "\x0f\x05\xf4", 3) ||
                    memmem(code.data, size, "\xcd\x80\xf4", 3));
}

const struct architecture i386_architecture = {
    .name = "i686",
    .elf_machine = EM_386,
    .of_32_bit_code = &i386_architecture,
    .word_size = 4,
    .shortest_instruction = 1,
    .ip = I386_IP,
    .sp = I386_SP,
    .fp = I386_BP,
    .register_count = I386_REGISTERS,
    .link = OTHER_REGISTER,
    .preserved = 1 << I386_BX | 1 << I386_BP | 1 << I386_SI | 1 << I386_DI,
    .sampled = 0x1ff,
    .also_sampled = 0xfe00, /* the flags and the segments */
    .number_of_bit = {0, I386_BX, 1, 2, I386_SI, I386_DI, I386_BP, I386_SP, I386_IP},
    .decode = i386_step,
    .signal_frame = signal_frame_of_i386,
    .ends_thread = ends_thread};

const struct architecture x86_64_architecture = {
    .name = "x86_64",
    .elf_machine = EM_X86_64,
    .of_32_bit_code = &i386_architecture,
    .word_size = 8,
    .shortest_instruction = 1,
    .ip = X86_IP,
    .sp = X86_SP,
    .fp = X86_BP,
    .register_count = X86_REGISTERS,
    .link = OTHER_REGISTER,
    .preserved =
        1 << X86_BX | 1 << X86_BP | 1 << X86_R12 | 1 << X86_R13 | 1 << X86_R14 | 1 << X86_R15,
    .sampled = 0xff01ff,   /* the general registers and the instruction pointer */
    .also_sampled = 0xe00, /* the flags and two segments */
    .number_of_bit = {X86_AX, X86_BX, X86_CX, X86_DX, X86_SI, X86_DI, X86_BP, X86_SP,
                      X86_IP, [16] = X86_R8, X86_R8 + 1, X86_R8 + 2, X86_R8 + 3, X86_R12, X86_R13,
                      X86_R14, X86_R15},
    .decode = x86_64_step,
    .signal_frame = signal_frame_of_x86_64,
    .ends_thread = ends_thread};
