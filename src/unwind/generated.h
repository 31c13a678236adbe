/* Guesses for generated code, at the places where its frame pointer does not lead to its caller. */
#pragma once

#include "unwind/rule.h"

/* For code that is about to make its frame, or has taken it down. `code` starts at the place. */
bool rule_outside_frame(struct unwind_rule *rule, const struct architecture *cpu,
                        struct loaded_bytes code);
/* For a call from a frame that only aligns the stack, as CPython's trampolines have on x86-64. */
bool rule_of_least_frame(struct unwind_rule *rule, const struct architecture *cpu);
