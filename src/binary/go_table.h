/*
 * The table by which Go's runtime reads its own stacks, from Go 1.18 on. Stripping leaves it, and
 * it is preferred to symbols and DWARF, so that a stripped build gives the same stacks.
 */
#pragma once

#include "binary/elf_file.h"
#include "model/source_frame.h"

/* NULL unless the file has a table in a known layout. It must not outlive the file. */
struct go_table *go_table_open(Elf *elf);
void go_table_close(struct go_table *table);

/* As binary_frames. False, with no frames, if the address is not in Go's code. */
bool go_table_frames(struct go_table *table, uint64_t address, uint64_t offset, enum detail detail,
                     source_frames *frames);

/* What the table says of the stack at one address. */
struct go_frame {
    const char *name;
    uint64_t entry;
    int32_t size; /* how far the stack pointer has moved since the entry */
    bool is_top;  /* Go's own tracebacks end here */
    bool sets_sp; /* somewhere in the function, in a way that `size` does not tell */
    bool is_assembly;
};

bool go_table_frame(const struct go_table *table, uint64_t address, struct go_frame *frame);
