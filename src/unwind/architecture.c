#include "unwind/architecture.h"

void registers_of_sample(struct registers *registers, const struct architecture *architecture,
                         struct cursor words, uint64_t mask) {
    *registers = (struct registers){0};
    for (; mask && words.left; mask &= mask - 1) {
        unsigned bit = (unsigned)__builtin_ctzll(mask), number = architecture->number_of_bit[bit];
        uint64_t value = cursor_u64(&words);
        if (architecture->sampled >> bit & 1) {
            registers->value[number] = value;
            registers->known |= 1ULL << number;
        }
    }
}
