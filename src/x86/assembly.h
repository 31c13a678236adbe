/* Instructions as text. */
#pragma once

#include "base/cursor.h"

struct assembly_text {
    char text[160];
};

/* Empty if the bytes are no instruction. */
struct assembly_text x86_assembly(struct bytes code, uint64_t address, bool is_64_bit,
                                  bool as_intel);
