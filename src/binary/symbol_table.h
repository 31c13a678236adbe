/* Address ranges with names, sorted once and then searched. */
#pragma once

#include "model/source_frame.h"

enum symbol_binding { BINDING_WEAK, BINDING_LOCAL, BINDING_GLOBAL };

struct symbol {
    uint64_t start, end;
    const char *name;   /* borrowed */
    uint32_t enclosing; /* set by sealing: one more than the place of the symbol around it */
    uint8_t binding;    /* enum symbol_binding */
    bool is_label;      /* it has no type, so it may lie within a function */
    bool is_unsized;    /* it runs up to the next symbol, or to `end` at most */
};

struct alias {
    uint64_t start;
    const char *name;
};

/* Zeroed is empty. Push to `symbols`, then seal. */
struct symbol_table {
    VECTOR(struct symbol) symbols;
    VECTOR(struct alias) aliases; /* the names that sealing passed over */
};

/* Sorts the symbols and keeps the preferred one of each set of aliases. */
void symbol_table_seal(struct symbol_table *table);
/* The innermost symbol that covers the address, or NULL. */
const struct symbol *symbol_table_find(const struct symbol_table *table, uint64_t address);
/* Whether the symbol that covers the address also goes by the name. */
bool symbol_table_has_alias(const struct symbol_table *table, uint64_t address, const char *name);
/* Whether it has any alias. */
bool symbol_table_is_shared(const struct symbol_table *table, const struct symbol *symbol);
void symbol_table_deinit(struct symbol_table *table);

/* Replaces `frames` with the symbol, if any, that was found at `address` for `offset`. */
void frames_of_symbol(const struct symbol *symbol, uint64_t address, uint64_t offset,
                      source_frames *frames);
