/* All that unwinding needs to know of a CPU. Each one's folder has its descriptor. */
#pragma once

#include "base/cursor.h"

struct loaded_bytes {
    struct bytes bytes;
    uint64_t address;
};

enum { MOST_REGISTERS = 33, OTHER_REGISTER = MOST_REGISTERS };

/* By DWARF's numbers. */
struct registers {
    uint64_t known;                     /* a bit for each */
    uint64_t value[MOST_REGISTERS + 1]; /* OTHER_REGISTER is never known */
};

/* One effect of an instruction: `value` gets, is loaded from, or is stored at `base` + `offset`. */
struct move {
    enum { MOVE_COPY, MOVE_LOAD, MOVE_STORE } kind;
    uint8_t value, base;
    int64_t offset;
};

/* What an instruction does, as far as finding a caller goes. */
struct instruction_step {
    enum {
        STEP_ON,
        STEP_BRANCH, /* to the target, or on */
        STEP_JUMP,
        STEP_CALL,
        STEP_RETURN,
        STEP_LEAVE, /* a jump to another function, whose address is not in the code */
        STEP_STOP
    } kind;
    uint8_t length, move_count;
    uint64_t target;    /* 0 if it is computed */
    uint64_t clobbered; /* a bit for each register that it changes in some other way */
    struct move moves[3];
};

struct architecture {
    const char *name; /* as uname gives it */
    uint16_t elf_machine;
    const struct architecture *of_32_bit_code;
    uint8_t word_size, shortest_instruction;
    uint8_t ip, sp, fp, register_count;
    uint8_t link;         /* that a call sets; OTHER_REGISTER if it pushes the return address */
    bool signs_addresses; /* the bits of a return address above the address space mean nothing */
    uint64_t preserved;   /* a bit for each register that a call leaves as it was */
    /* In sample_regs_user: what unwinding needs, and what perf samples besides. */
    uint64_t sampled, also_sampled;
    uint8_t number_of_bit[64]; /* for each bit of `sampled` */

    /* False if the bytes are no instruction. */
    bool (*decode)(struct bytes code, uint64_t address, struct instruction_step *step);
    /* If the code returns from a signal: how far above the stack pointer each register is kept. */
    const int16_t *(*signal_frame)(struct bytes code);
    /* Whether the code after a call ends the thread at once, as in a C library's clone. */
    bool (*ends_thread)(struct bytes code);
};

/* `words` has one value for each bit of `mask`, which is in the kernel's order. */
void registers_of_sample(struct registers *registers, const struct architecture *architecture,
                         struct cursor words, uint64_t mask);

static inline bool has_register(const struct registers *registers, uint64_t number) {
    return number < MOST_REGISTERS && registers->known >> number & 1;
}

static inline void add_move(struct instruction_step *step, struct move move) {
    step->moves[step->move_count++] = move;
}
