/* The code that an entry covers. */
#pragma once

#include "dwarf/unit.h"

struct address_range {
    uint64_t start, end;
};

typedef VECTOR(struct address_range) address_ranges;

/* Replaces the ranges. Code that the linker dropped is left below `lowest`, or at -1, and is left
 * out. */
void ranges_of_entry(const struct unit *unit, const struct dwarf_entry *entry, uint64_t lowest,
                     address_ranges *ranges);
