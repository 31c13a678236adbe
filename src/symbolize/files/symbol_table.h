/* Address ranges with names, sorted once and then searched. */
#pragma once

#include "base/vector.h"

#include <stdint.h>

enum symbol_binding { BINDING_WEAK, BINDING_LOCAL, BINDING_GLOBAL };

struct symbol {
    uint64_t start, end;
    const char *name; /* borrowed */
    enum symbol_binding binding;
};

/* Zeroed is empty. Push to `symbols`, then seal. */
struct symbol_table {
    VECTOR(struct symbol) symbols;
};

/* Sorts the symbols and keeps the preferred one of each set of aliases. */
void symbol_table_seal(struct symbol_table *table);
/* The innermost symbol that covers the address, or NULL. */
const struct symbol *symbol_table_find(const struct symbol_table *table, uint64_t address);
void symbol_table_deinit(struct symbol_table *table);
