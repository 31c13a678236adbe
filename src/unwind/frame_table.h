/*
 * DWARF's call-frame tables -> rules. Once open, a table never changes, so any number of threads
 * can read it; libdw's reader changes as it is used, and is several times slower.
 */
#pragma once

#include "base/vector.h"
#include "unwind/rule.h"

struct listed_function {
    uint64_t start, place;
};

/* Zeroed has no rules. */
struct frame_table {
    struct loaded_bytes frames;
    bool is_debug_frame; /* else it is .eh_frame */
    uint8_t address_size;
    struct loaded_bytes index; /* the sorted part of .eh_frame_hdr, with that section's address */
    VECTOR(struct listed_function) own_index;
};

/* Reads .eh_frame_hdr, and returns the address of .eh_frame, or 0. */
uint64_t frame_table_take_header(struct frame_table *table, struct loaded_bytes header);
/* Call once the first three fields are set. */
void frame_table_seal(struct frame_table *table);
void frame_table_deinit(struct frame_table *table);

/* Zeroed is none. */
struct function_bounds {
    uint64_t start, end;
};

/* The function at a virtual address. */
struct function_bounds frame_table_function(const struct frame_table *table, uint64_t address);
/* The same, but none if there is no valid rule there. */
struct function_bounds frame_table_find(const struct frame_table *table,
                                        const struct architecture *architecture, uint64_t address,
                                        struct unwind_rule *rule);
