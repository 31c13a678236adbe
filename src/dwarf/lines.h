/* One unit's table of source lines. */
#pragma once

#include "dwarf/unit.h"

enum { DIGEST_SIZE = 16 };

struct line_row {
    uint64_t address;
    uint32_t file, line;
};

/* Rows of rising addresses. */
struct line_sequence {
    uint64_t start, end;
    size_t first_row, row_count;
};

/* Zeroed is empty. */
struct line_table {
    text_list files; /* by the numbers that rows and entries use; each may be NULL */
    VECTOR(const uint8_t *) digests; /* likewise their MD5 sums, where the compiler gave them */
    VECTOR(struct line_row) rows;
    VECTOR(struct line_sequence) sequences; /* by start */
    struct arena paths;
};

/* `root` is the unit's own entry. Sequences below `lowest` are of code that the linker dropped. */
void line_table_read(struct line_table *table, const struct unit *unit,
                     const struct dwarf_entry *root, struct bytes section, uint64_t lowest);
void line_table_deinit(struct line_table *table);
/*
 * NULL if no sequence covers the address. Each of the functions that a linker folded has one, so
 * that which starts nearest to `function_line` is taken.
 */
const struct line_row *line_table_find(const struct line_table *table, uint64_t address,
                                       uint32_t function_line);

static inline const char *line_table_file(const struct line_table *table, uint64_t number) {
    return number < table->files.count ? table->files.items[number] : NULL;
}
