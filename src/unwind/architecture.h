/* All that unwinding needs to know of a CPU. Each one's folder has its descriptor. */
#pragma once

#include "base/cursor.h"

enum { MOST_REGISTERS = 33 };

/* By DWARF's numbers. */
struct registers {
    uint64_t known;                     /* a bit for each */
    uint64_t value[MOST_REGISTERS + 1]; /* the last stands for all higher numbers */
};

struct architecture {
    const char *name; /* as uname gives it */
    uint8_t ip, sp, fp, register_count;
    uint64_t preserved; /* a bit for each register that a call leaves as it was */
    /* In sample_regs_user: what unwinding needs, and what perf samples besides. */
    uint64_t sampled, also_sampled;
    uint8_t number_of_bit[64];              /* for each bit of `sampled` */
    const struct unwind_rule *rule_of_stub; /* a function that has yet to touch the stack */
};

/* `words` has one value for each bit of `mask`, which is in the kernel's order. */
void registers_of_sample(struct registers *registers, const struct architecture *architecture,
                         struct cursor words, uint64_t mask);

static inline bool has_register(const struct registers *registers, uint64_t number) {
    return number < MOST_REGISTERS && registers->known >> number & 1;
}
