/*
 * Which memory a clock sample was waiting for. A stalled access shows up as samples on the
 * instruction after it, so this finds the one before, and how its address is made.
 */
#pragma once

#include "x86/registers.h"

struct access_recipe {
    enum { TOUCHES_NOTHING, TOUCHES_UNDECIDED, TOUCHES_MEMORY } kind;
    bool reads, writes, is_locked;
    uint8_t length; /* of the instruction, which ends at the sampled address */
    uint8_t size;   /* of the data */
    uint8_t base, index, scale;
    int64_t displacement;
};

/* `code` starts at an instruction, and is best a whole function. `sampled` is an offset in it. */
struct access_recipe decode_access(struct bytes code, size_t sampled);
uint64_t access_address(const struct access_recipe *recipe, const struct registers *registers);
