/* --sort and --fields -> the keys that tell rows apart, their order, and the columns. */
#pragma once

#include "aggregate/views/keys.h"
#include "aggregate/views/view_options.h"
#include "base/error.h"

struct field_list {
    enum field items[FIELDS];
    unsigned count;
};

struct layout {
    struct field_list columns, order;
    unsigned level_of[KEYS]; /* counted from 1; 0 if the key is not used */
    unsigned levels;         /* 1 without a hierarchy */
    bool has_children;
    bool callers_first;
    bool starts_with_symbol; /* then a graph does not repeat the row's own name */
};

bool layout_init(struct layout *layout, const struct view_options *options, bool has_stacks,
                 struct error *error);
bool layout_needs_lines(const struct layout *layout, const struct view_options *options);
const char *field_title(const struct layout *layout, enum field field);
/* The keys that tell the rows of a level apart. */
key_set keys_down_to(const struct layout *layout, unsigned level);
