/* One function's entry in a call-frame table, with what it shares with others. */
#pragma once

#include "unwind/frame_table.h"

struct frame_entry {
    uint64_t start, size;
    uint64_t code_factor, return_column;
    int64_t data_factor;
    uint8_t encoding; /* of addresses */
    bool has_augmentation, is_signal_frame;
    struct cursor common_program, program;
};

/* An address in one of the DW_EH_PE encodings. The cursor is within `section`. */
uint64_t take_encoded(struct cursor *cursor, uint8_t encoding, struct loaded_bytes section,
                      uint8_t address_size);

/* Runs the entry's programs up to an address. False if they are malformed. */
bool frame_entry_rule(const struct frame_entry *entry, const struct frame_table *table,
                      const struct architecture *architecture, uint64_t address,
                      struct unwind_rule *rule);
