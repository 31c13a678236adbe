/* Lists of numbers as the kernel and perf write them: "0-3,8". */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "base/vector.h"

struct number_range {
    uint64_t first, last;
};

typedef VECTOR(struct number_range) range_list;

/* Adds to the list. The text may end in a newline. False if it is malformed. */
bool parse_ranges(const char *text, range_list *ranges);
/* An empty list has every number. */
bool ranges_have(const range_list *ranges, uint64_t number);
