/* The names of C++ functions that have no linkage name, from the entries that they are within. */
#pragma once

#include "base/interner.h"
#include "base/table.h"
#include "dwarf/unit.h"

/* Zeroed is empty. Only the entries on the way to a function are read, and only once. */
struct dwarf_names {
    TABLE(struct unit_root) roots;
    VECTOR(struct holder *) all_read;
    struct arena arena;
};

struct qualified_name {
    const char *text; /* lasts as long as the names; NULL if there is none */
    bool is_exact;    /* the function's symbol, demangled, would read the same */
};

/* Of the function that is declared at an offset of an open unit. */
struct qualified_name qualified_name(struct dwarf_names *names, struct unit *unit, uint64_t offset);
void dwarf_names_deinit(struct dwarf_names *names);
