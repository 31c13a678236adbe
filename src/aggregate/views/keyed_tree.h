/* A report's samples as one tree, with a root for each event and set of sample keys. */
#pragma once

#include "aggregate/call_tree.h"
#include "aggregate/views/layout.h"

struct keyed_root {
    uint64_t event;
    uint32_t node, end; /* a range of nodes: one root of the tree, or several like ones */
    uint32_t keys;      /* in keyed_tree.sample_keys */
};

/* Which row a name stands for, while one root is counted at one level. */
struct row_of_name {
    uint32_t scan, row;
};

struct keyed_tree {
    struct naming *naming;
    const struct layout *layout;
    const struct view_options *options;
    struct call_tree calls;
    TABLE(struct sample_keys) sample_keys;
    VECTOR(struct keyed_root) roots; /* by event, then by node */

    /* Room for counting rows, which sections share so that each costs only what it holds. */
    struct row_of_name *row_of_name;
    uint32_t scans;
};

/* The pointers must outlive the tree. `chosen`, by event id, may be NULL for all. */
void keyed_tree_init(struct keyed_tree *tree, struct naming *naming, const struct layout *layout,
                     const struct view_options *options, const bool *chosen, unsigned threads);
void keyed_tree_deinit(struct keyed_tree *tree);

struct root_span {
    const struct keyed_root *items;
    size_t count;
};

struct root_span roots_of_event(const struct keyed_tree *tree, event_id event);
