/* Unwind rules for Go on x86, from its own table. Its DWARF misses the changes of stack. */
#pragma once

#include "binary/binary.h"
#include "unwind/rule.h"

/* With `is_return`, the address is one before the return address. False if it is not in Go. */
bool rule_of_go(struct unwind_rule *rule, const struct architecture *cpu, struct binary *binary,
                uint64_t address, bool is_return);
