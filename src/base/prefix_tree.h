/*
 * Interned sequences of 32-bit items. Node 0 is the empty sequence, and a parent's number is
 * below its children's, so one backward loop sums subtrees.
 *
 * Most nodes of a profile lie on an unbranched tail that was added in one go. A node that
 * directly follows its parent is therefore found by position, and only the others are hashed.
 */
#pragma once

#include "base/table.h"

struct prefix_node {
    uint32_t parent, item;
};

struct prefix_tree {
    VECTOR(struct prefix_node) nodes;
    struct hash_index branches;
};

void prefix_tree_init(struct prefix_tree *tree);
/* Releases what only prefix_tree_child needs. */
void prefix_tree_seal(struct prefix_tree *tree);
void prefix_tree_deinit(struct prefix_tree *tree);

/* Adds a node that prefix_tree_child will find only if it directly follows its parent. */
static inline uint32_t prefix_tree_add(struct prefix_tree *tree, struct prefix_node node) {
    if (tree->nodes.count >= NOT_FOUND - 1)
        out_of_memory();
    vector_push(&tree->nodes, node);
    return (uint32_t)tree->nodes.count - 1;
}

uint32_t prefix_tree_branch(struct prefix_tree *tree, uint32_t parent, uint32_t item);

static inline bool is_followed_by(const struct prefix_tree *tree, uint32_t parent, uint32_t item) {
    return parent + 1 < tree->nodes.count && tree->nodes.items[parent + 1].parent == parent &&
           tree->nodes.items[parent + 1].item == item;
}

/* The node for `parent` followed by `item`, added if new. */
static inline uint32_t prefix_tree_child(struct prefix_tree *tree, uint32_t parent, uint32_t item) {
    return is_followed_by(tree, parent, item) ? parent + 1 : prefix_tree_branch(tree, parent, item);
}

/* The part of a sequence that is still to be added below a node. */
struct prefix_path {
    uint32_t node, left;
    const uint32_t *items;
    uint32_t *nodes; /* gets the node of each item */
};

/* For several at once, so that their waits for memory overlap. Uses up the array. */
void prefix_tree_add_paths(struct prefix_tree *tree, struct prefix_path *paths, size_t count);

/* Node n's children are nodes[first[n]] up to nodes[first[n + 1]], in order of creation. */
struct prefix_children {
    uint32_t *first, *nodes;
};

void prefix_children_init(struct prefix_children *children, const struct prefix_tree *tree);
void prefix_children_deinit(struct prefix_children *children);
