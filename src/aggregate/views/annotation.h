/* What the lines and addresses of one function weigh. A sample counts once for each, however deep
 * the recursion. */
#pragma once

#include "aggregate/naming.h"

struct tally {
    struct weight own;   /* of samples taken here, in inlined code too */
    struct weight total; /* and in what it calls */
    uint32_t last_entry; /* one more than the last that was counted */
};

/* A line of the function, or of code that is inlined at such a line. */
struct annotated_line {
    uint32_t parent;      /* 0 for a line of the function itself */
    function_id function; /* that is inlined; else 0 */
    string_id file;       /* in the profile's strings; 0 if unknown */
    uint32_t line;

    location_id witness; /* one that is on it */
    struct tally tally;
    uint64_t self; /* the period of `own`, less what is inlined here */
};

struct annotated_place {
    location_id location;
    uint32_t line; /* the innermost */
    struct tally tally;
    function_id callee; /* the heaviest that it was seen to call, or NOT_FOUND */
};

struct annotation {
    const struct naming *naming;
    TABLE(struct annotated_line) lines; /* the first is the whole function; parents come first */
    VECTOR(struct annotated_place) places;
};

/* `wanted` is by function, and `chosen` by event. `zoomed`, by entry, may be NULL. */
void annotation_init(struct annotation *annotation, const struct naming *naming, const bool *wanted,
                     const bool *chosen, const bool *zoomed);
void annotation_deinit(struct annotation *annotation);

/* Orders lines by their file's name and their number, and then by function. */
int compare_annotated_lines(const struct annotation *annotation, uint32_t a, uint32_t b);
