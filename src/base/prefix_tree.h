/*
 * Interned sequences of 32-bit labels. Node 0 is the empty sequence, and a parent's number is
 * below its children's, so one backward loop sums subtrees.
 *
 * Most nodes of a profile lie on an unbranched tail that was added in one go. A node that
 * directly follows its parent is therefore found by position, and only the others are hashed.
 */
#pragma once

#include "base/table.h"

struct prefix_node {
    uint32_t parent, label;
};

struct prefix_tree {
    VECTOR(struct prefix_node) nodes;
    struct hash_index branches;
};

void prefix_tree_init(struct prefix_tree *tree);
/* Releases what only prefix_tree_child needs. */
void prefix_tree_seal(struct prefix_tree *tree);
void prefix_tree_deinit(struct prefix_tree *tree);

uint32_t prefix_tree_branch(struct prefix_tree *tree, uint32_t parent, uint32_t label);

/* The node for `parent` followed by `label`, added if new. */
static inline uint32_t prefix_tree_child(struct prefix_tree *tree, uint32_t parent,
                                         uint32_t label) {
    uint32_t next = parent + 1;
    if (next < tree->nodes.count && tree->nodes.items[next].parent == parent &&
        tree->nodes.items[next].label == label)
        return next;
    return prefix_tree_branch(tree, parent, label);
}

/* Node n's children are nodes[first[n]] up to nodes[first[n + 1]], in order of creation. */
struct prefix_children {
    uint32_t *first, *nodes;
};

void prefix_children_init(struct prefix_children *children, const struct prefix_tree *tree);
void prefix_children_deinit(struct prefix_children *children);
