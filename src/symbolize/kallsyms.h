/* The kernel's list of symbols, as /proc/kallsyms has it. */
#pragma once

#include "binary/symbol_table.h"

/* Zeroed is empty. */
struct kallsyms {
    char *text; /* cut into strings: after each name comes its module's, or "" */
    struct symbol_table symbols;
    uint64_t anchor_address; /* 0 if the list lacks the anchor */
    bool has_end;
    bool has_text_end; /* so no function of the kernel itself is missing */
};

/*
 * Takes over `text`, which may be NULL, and replaces the list. False if it has no symbols with
 * addresses. It looks out for a symbol named `anchor`, and for a section that ends at `end`.
 */
bool kallsyms_read(struct kallsyms *list, char *text, const char *anchor, uint64_t end);
void kallsyms_deinit(struct kallsyms *list);
/* `module` is such as "[ext4]", or "" for the kernel itself. NULL if no function is there. */
const struct symbol *kallsyms_find(const struct kallsyms *list, const char *module,
                                   uint64_t address);
