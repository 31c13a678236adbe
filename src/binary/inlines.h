/* Inline frames and source lines of one binary. Everything is read lazily. One thread at a time. */
#pragma once

#include "binary/debug_info.h"
#include "binary/symbol_table.h"

/* Both must outlive the result. */
struct inlines *inlines_open(struct debug_info *info, const struct symbol_table *symbols);
void inlines_close(struct inlines *inlines);

/* `frames` holds the symbol at the address. Adds what is inlined there, and perhaps lines. */
void inlines_expand(struct inlines *inlines, uint64_t address, enum detail detail,
                    source_frames *frames);
/* The MD5 sum of a source file of the code at an address; NULL if the compiler gave none. */
const uint8_t *inlines_digest(struct inlines *inlines, uint64_t address, const char *file);
