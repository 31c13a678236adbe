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
    unsigned level_of[KEYS];                   /* counted from 1; 0 if the key is not used */
    unsigned levels;                           /* 1 without a hierarchy */
    struct label_name label_names[LABEL_KEYS]; /* of FIELD_LABEL_0 and those after it */
    unsigned label_count;
    bool has_children;
    bool callers_first;
    bool starts_with_symbol; /* then a graph does not repeat the row's own name */
};

bool layout_init(struct layout *layout, const struct view_options *options, bool has_stacks,
                 struct error *error);
bool layout_needs_lines(const struct layout *layout, const struct view_options *options);
/* False, with the list of keys, if one is of a label that the profile lacks. */
bool layout_fits(const struct layout *layout, const struct profile *profile, struct error *error);
const char *field_name(const struct layout *layout, enum field field);
const char *field_title(const struct layout *layout, enum field field);
/* The keys that tell the rows of a level apart. */
key_set keys_down_to(const struct layout *layout, unsigned level);
