/* Text that threads write in parts, and that reaches its output in order. */
#pragma once

#include "writer/output.h"

/*
 * Calls `write` for each part below `count`; `worker` < `threads`. A part that grows large waits
 * for its turn and then writes straight through, so memory does not follow the text.
 */
void write_in_parts(struct output *output, unsigned threads, size_t count,
                    void (*write)(void *context, size_t part, unsigned worker, struct output *text),
                    void *context);
