/* The stacks of some events as one tree of labels, with weights. Views are walks of it. */
#pragma once

#include "aggregate/labels.h"

/* Says which root an entry goes under (any number), or NOT_FOUND to leave it out. */
struct classifier {
    uint32_t (*classify)(void *context, const struct entry *entry);
    void *context;
};

/* The entries of one event, under one root. */
struct classifier of_one_event(event_id *event);

/* Where the stack of one entry ends. */
struct tree_ending {
    uint32_t entry; /* its place in profile.entries */
    uint32_t node;
};

/*
 * The children of node 0 are the roots, labelled with the classifier's numbers. All deeper
 * nodes are labelled with label ids, outermost first. Siblings are in no meaningful order.
 */
struct call_tree {
    struct prefix_tree tree;
    struct prefix_children children;
    struct weight *total; /* by node: the samples whose stack passes through or ends there */
    VECTOR(struct tree_ending) endings;
};

void call_tree_init(struct call_tree *tree, const struct labels *labels,
                    struct classifier classifier);
void call_tree_deinit(struct call_tree *tree);

struct function_weight {
    struct weight self;  /* an inlined function has none: it goes to the enclosing symbol */
    struct weight total; /* each sample once, however deep the recursion */
};

/* By function id, for the whole tree. Release with free(). */
struct function_weight *call_tree_functions(const struct call_tree *tree,
                                            const struct labels *labels);

typedef VECTOR(function_id) function_list;

/* The functions that have samples, by self, then total, then name. */
function_list functions_by_weight(const struct labels *labels,
                                  const struct function_weight *weights);

/* A depth-first walk below node 0. Start it zeroed, with `tree` set, and run it to its end. */
struct tree_walk {
    const struct call_tree *tree;
    VECTOR(uint32_t) next_child; /* for each node on the path */
    uint32_t node;
    bool is_leaving; /* each node is met twice: before and after its children */
};

bool tree_walk_next(struct tree_walk *walk);
