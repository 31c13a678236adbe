#include "base/ranges.h"

#include <ctype.h>

bool parse_ranges(const char *text, range_list *ranges) {
    while (isdigit((unsigned char)*text)) {
        char *end;
        struct number_range range = {.first = strtoull(text, &end, 10)};
        range.last = *end == '-' && isdigit((unsigned char)end[1]) ? strtoull(end + 1, &end, 10)
                                                                   : range.first;
        if (range.last < range.first || range.last > INT32_MAX)
            return false;
        vector_push(ranges, range);
        text = end + (*end == ',');
    }
    return !text[*text == '\n'];
}

bool ranges_have(const range_list *ranges, uint64_t number) {
    vector_each (range, ranges)
        if (number >= range->first && number <= range->last)
            return true;
    return !ranges->count;
}
