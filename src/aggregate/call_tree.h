/* The stacks of some entries as one tree of names, with weights. Views are scans of it. */
#pragma once

#include "aggregate/naming.h"

/* Says which root an entry goes under (any number), or NOT_FOUND to leave it out. */
struct classifier {
    uint32_t (*classify)(void *context, const struct entry *entry);
    void *context;
    bool marks_cuts; /* stacks that are cut short go under naming.cut, so that they have no false
                        root */
};

/* A node's subtree is the nodes from itself up to `end`, and so is a range of the endings too. */
struct call_node {
    uint32_t parent, name;
    uint32_t end;
    uint32_t first_ending;
};

/* Where the stack of one entry ends. */
struct tree_ending {
    uint32_t entry; /* its place in profile.entries */
    uint32_t node;
    location_id sampled;
};

/*
 * The nodes are in depth-first order. The children of node 0 are the roots, named with the
 * classifier's numbers, in rising order. All deeper nodes are named with name ids, outermost
 * first, and their siblings are in no meaningful order.
 */
struct call_tree {
    struct call_node *nodes; /* and one more, which closes the last one's endings */
    uint32_t count;
    VECTOR(struct tree_ending) endings; /* by node */
    struct weight *before;              /* by ending, and one more: the sum of the earlier ones */
};

void call_tree_init(struct call_tree *tree, const struct naming *naming,
                    struct classifier classifier);
/* Faster, for views that join equal siblings themselves: some, and some roots, may be left apart.
 */
void call_tree_init_loosely(struct call_tree *tree, const struct naming *naming,
                            struct classifier classifier, unsigned threads);
void call_tree_deinit(struct call_tree *tree);

#define EACH_CHILD(child, tree, node)                                                              \
    for (uint32_t(child) = (node) + 1; (child) < (tree)->nodes[node].end;                          \
         (child) = (tree)->nodes[child].end)

/* The endings from `first` up to `end`. */
static inline struct weight endings_weight(const struct call_tree *tree, uint32_t first,
                                           uint32_t end) {
    return weight_less(tree->before[end], tree->before[first]);
}

/* The samples whose stack passes through the node or ends there. */
static inline struct weight node_total(const struct call_tree *tree, uint32_t node) {
    return endings_weight(tree, tree->nodes[node].first_ending,
                          tree->nodes[tree->nodes[node].end].first_ending);
}

static inline struct weight node_self(const struct call_tree *tree, uint32_t node) {
    return endings_weight(tree, tree->nodes[node].first_ending, tree->nodes[node + 1].first_ending);
}

/* Zeroed is empty. */
struct subtree {
    uint32_t first, size;
};

static inline bool subtree_has(struct subtree subtree, uint32_t node) {
    return node - subtree.first < subtree.size;
}

/*
 * Inclusive weights count a sample once, however deep the recursion. Keep a subtree for each thing
 * that is counted, scan the nodes in order, and add the totals of those for which this is true.
 */
static inline bool is_outermost(struct subtree *counted, const struct call_tree *tree,
                                uint32_t node) {
    if (subtree_has(*counted, node))
        return false;
    *counted = (struct subtree){node, tree->nodes[node].end - node};
    return true;
}
