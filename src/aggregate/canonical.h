/* Numbers for what a profile's entries use, that depend on content alone. */
#pragma once

#include "model/profile.h"

struct numbering {
    VECTOR(uint32_t) ids; /* in order */
    uint32_t *number;     /* by id: one more than its place; 0 if it is not used */
};

struct canonical {
    struct numbering events, runs, contexts, objects, frames, locations, accesses;
    /* Only stacks that an entry has or that fork. A stack or frame follows the one it extends. */
    struct numbering stacks;
    VECTOR(struct entry) entries; /* in order, with numbers for ids */
};

void canonical_init(struct canonical *canonical, const struct profile *profile);
void canonical_deinit(struct canonical *canonical);
