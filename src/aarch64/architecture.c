/* AArch64's descriptor, and the few instructions that build and take down frames. */
#include "aarch64/architecture.h"

#include <elf.h>

enum { FP = 29, LINK = 30, SP = 31, PC = 32, REGISTERS };

static uint32_t bits(uint32_t word, unsigned first, unsigned count) {
    return word >> first & ((1U << count) - 1);
}

static int64_t signed_bits(uint32_t word, unsigned first, unsigned count) {
    return (int32_t)(word << (32 - first - count)) >> (32 - count);
}

/* Where 31 is the zero register, and not the stack pointer. */
static uint8_t general(uint32_t word, unsigned first) {
    return bits(word, first, 5) == SP ? OTHER_REGISTER : (uint8_t)bits(word, first, 5);
}

static bool find_flow(uint32_t word, uint64_t address, struct instruction_step *step) {
    if (bits(word, 26, 5) == 0x05) { /* b, bl */
        step->kind = word >> 31 ? STEP_CALL : STEP_JUMP;
        step->target = address + 4 * (uint64_t)signed_bits(word, 0, 26);
    } else if (word >> 24 == 0x54 || bits(word, 26, 5) == 0x0d) { /* b.cond, cbz, tbz */
        step->kind = STEP_BRANCH;
        step->target = address + 4 * (uint64_t)signed_bits(word, 5, bits(word, 25, 1) ? 14 : 19);
    } else if (word >> 25 == 0x6b) { /* br, blr, ret, and their forms that check a signature */
        uint32_t operation = bits(word, 21, 3), source = bits(word, 5, 5);
        step->kind = operation == 1                 ? STEP_CALL
                     : operation == 2               ? STEP_RETURN
                     : operation                    ? STEP_STOP
                     : source == 16 || source == 17 ? STEP_LEAVE
                                                    : STEP_JUMP;
        if (step->kind == STEP_RETURN && source < LINK) /* as in glibc's rawmemchr */
            add_move(step, (struct move){MOVE_COPY, LINK, (uint8_t)source});
    } else if (word >> 16 == 0 || word >> 21 == 0x6a1) { /* udf, brk */
        step->kind = STEP_STOP;
    }
    return step->kind || bits(word, 26, 3) == 5; /* the rest of that group leaves frames alone */
}

static void add_transfer(struct instruction_step *step, uint32_t word, bool is_load, bool is_whole,
                         uint8_t value, int64_t offset) {
    if (bits(word, 26, 1)) /* of vector registers */
        return;
    if (is_whole)
        add_move(step, (struct move){is_load ? MOVE_LOAD : MOVE_STORE, value,
                                     (uint8_t)bits(word, 5, 5), offset});
    else if (is_load)
        step->clobbered |= 1ULL << value;
}

static void add_memory_moves(uint32_t word, struct instruction_step *step) {
    enum { AFTER = 1, BEFORE = 3 }; /* when the base is advanced */
    uint32_t size = word >> 30, indexing = 0;
    uint8_t base = (uint8_t)bits(word, 5, 5);
    int64_t offset = 0;
    if (bits(word, 27, 3) == 5) { /* a pair */
        indexing = bits(word, 23, 2);
        offset = signed_bits(word, 15, 7) * (4 << (bits(word, 26, 1) ? size : size / 2));
        int64_t first = indexing == AFTER ? 0 : offset;
        add_transfer(step, word, bits(word, 22, 1), size == 2, general(word, 0), first);
        add_transfer(step, word, bits(word, 22, 1), size == 2, general(word, 10), first + 8);
    } else if (bits(word, 27, 3) == 7 && (bits(word, 24, 1) || !bits(word, 21, 1))) {
        indexing = bits(word, 24, 1) ? 0 : bits(word, 10, 2);
        offset = bits(word, 24, 1) ? 8 * bits(word, 10, 12) : signed_bits(word, 12, 9);
        add_transfer(step, word, bits(word, 22, 2), size == 3 && !bits(word, 23, 1),
                     general(word, 0), indexing == AFTER ? 0 : offset);
    } else {
        add_transfer(step, word, bits(word, 22, 2) || bits(word, 27, 3) == 3, false,
                     general(word, 0), 0);
    }
    if (indexing == AFTER || indexing == BEFORE)
        add_move(step, (struct move){MOVE_COPY, base, base, offset});
}

static bool decode(struct bytes code, uint64_t address, struct instruction_step *step) {
    struct cursor cursor = cursor_over(code, false);
    uint32_t word = cursor_u32(&cursor);
    step->length = sizeof word;
    if (cursor.failed || address % sizeof word || find_flow(word, address, step))
        return !cursor.failed && address % sizeof word == 0;
    if (bits(word, 27, 1) && !bits(word, 25, 1))
        add_memory_moves(word, step);
    else if ((word & 0xbf800000) == 0x91000000) /* add or sub of a constant */
        add_move(step,
                 (struct move){MOVE_COPY, (uint8_t)bits(word, 0, 5), (uint8_t)bits(word, 5, 5),
                               (int64_t)(bits(word, 10, 12) << 12 * bits(word, 22, 1)) *
                                   (bits(word, 30, 1) ? -1 : 1)});
    else if ((word & 0xffe0ffe0) == 0xaa0003e0) /* mov */
        add_move(step, (struct move){MOVE_COPY, general(word, 0), general(word, 16)});
    else if ((word & 0x3fe00000) == 0x0b200000 || (word & 0x7f800000) == 0x12000000)
        step->clobbered = 1ULL << bits(word, 0, 5); /* add, sub and and, which may set sp */
    else if (bits(word, 26, 3) == 4 || bits(word, 25, 3) == 5)
        step->clobbered = 1ULL << general(word, 0);
    return true;
}

/* Whether the code starts with this system call. */
static bool calls_kernel(struct bytes code, uint32_t number) {
    const uint32_t wanted[] = {0xd2800008 | number << 5, 0xd4000001};
    return code.size >= sizeof wanted && !memcmp(code.data, wanted, sizeof wanted);
}

static const int16_t *signal_frame(struct bytes code) {
    enum { RT_SIGRETURN = 139 };
    static const int16_t places[REGISTERS] = {
        312, 320, 328, 336, 344, 352, 360, 368, 376, 384, 392, 400, 408, 416, 424, 432, 440,
        448, 456, 464, 472, 480, 488, 496, 504, 512, 520, 528, 536, 544, 552, 560, 568};
    return calls_kernel(code, RT_SIGRETURN) ? places : NULL;
}

static bool ends_thread(struct bytes code) {
    enum { EXIT = 93 };
    return calls_kernel(code, EXIT);
}

const struct architecture aarch64_architecture = {
    .name = "aarch64",
    .elf_machine = EM_AARCH64,
    .word_size = 8,
    .shortest_instruction = 4,
    .ip = PC,
    .sp = SP,
    .fp = FP,
    .register_count = REGISTERS,
    .link = LINK,
    .signs_addresses = true,
    .preserved = (1ULL << LINK) - (1ULL << 19),
    .sampled = (1ULL << REGISTERS) - 1,
    .also_sampled = 1ULL << 46, /* the vector length */
    .number_of_bit = {0,  1,  2,  3,  4,  5,  6,  7,  8,  9,  10, 11, 12, 13,   14, 15, 16,
                      17, 18, 19, 20, 21, 22, 23, 24, 25, 26, 27, 28, FP, LINK, SP, PC},
    .decode = decode,
    .signal_frame = signal_frame,
    .ends_thread = ends_thread};
