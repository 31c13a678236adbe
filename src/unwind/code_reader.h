/*
 * Rules for code that has no tables, from following its instructions: on to a return, or from the
 * start of its function. `code` is the segment that an address is in.
 */
#pragma once

#include "unwind/rule.h"

/* What is known of the functions around an address. Each is 0 if not. */
struct code_landmarks {
    uint64_t function; /* the entry of the one that it is in */
    uint64_t earlier;  /* some instruction before it */
};

/* With `is_return`, the address is the one after a call. False if the code does not show it. */
bool rule_from_code(struct unwind_rule *rule, const struct architecture *cpu,
                    struct loaded_bytes code, uint64_t address, bool is_return,
                    struct code_landmarks landmarks);
/* For code that returns from a signal. */
bool rule_of_trampoline(struct unwind_rule *rule, const struct architecture *cpu,
                        struct loaded_bytes code, uint64_t address);
