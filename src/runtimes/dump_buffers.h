/*
 * node writes its jitdump through stdio, and a signal ends it without a flush. What is then lost is
 * the code that was compiled last, which is often the hottest. So the buffer is read from outside.
 */
#pragma once

#include "symbolize/symbolizer.h"

struct dump_buffer {
    struct jit_files *files;
    uint64_t stream; /* the address of its FILE, once that has been sought */
};

typedef VECTOR(struct dump_buffer) dump_buffers;

/* Takes a mapping that the symbolizer has been fed. */
void dump_buffers_see(dump_buffers *buffers, struct symbolizer *symbolizer,
                      const struct record *mapping);
/* Gives each dump what its process has not flushed by now. */
void dump_buffers_read(dump_buffers *buffers, struct symbolizer *symbolizer);
