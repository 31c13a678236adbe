/* The loops among a function's instructions. */
#pragma once

#include "listing/listing.h"

enum { LOOP_COLUMNS = 3 };
enum loop_mark { LOOP_NONE, LOOP_START, LOOP_WITHIN, LOOP_END };

struct loop_marks {
    uint8_t columns[LOOP_COLUMNS]; /* enum loop_mark; the first has the shortest loops */
};

/* By instruction, for loops that have one that `is_hot`. Release with free(). */
struct loop_marks *mark_loops(const instruction_list *instructions, const bool *is_hot);
