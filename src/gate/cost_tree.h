/* The stacks of all runs as one call tree, whose functions are matched across builds by name. */
#pragma once

#include "aggregate/call_tree.h"
#include "gate/sides.h"

/* The samples of one stack in one run. */
struct stack_cost {
    uint64_t run; /* in a trial, its observation */
    uint32_t entry;
    uint32_t node, symbol_node; /* where it ends, with and without inlined frames */
    struct weight weight;
    /* In a trial: what it adds to the change of the mean cost. */
    double change;
};

typedef VECTOR(struct stack_cost) stack_costs;

struct function_place {
    function_id caller;  /* the heaviest one that can be blamed; or NOT_FOUND */
    bool has_one_caller; /* nearly all of its cost comes through that one */
    bool is_plumbing;  /* of the kernel or a standard library, so chains of callers leave it out */
    bool is_blameless; /* it has no name, or its role makes it a part of its caller */
    uint32_t depth;    /* the least */
};

/* It must not move. */
struct cost_tree {
    const struct sides *sides;
    struct naming naming;
    struct call_tree tree;         /* the roots are commands */
    stack_costs costs;             /* by run */
    function_id *function_at;      /* by node; NOT_FOUND for commands */
    struct function_place *places; /* by function */
    function_id rest; /* the id after the last function's: what no function is charged with */
    struct cost_tree *waits; /* or NULL */
};

/* `sides` must outlive the tree. */
void cost_tree_init(struct cost_tree *tree, const struct sides *sides,
                    struct naming_options options);
void cost_tree_deinit(struct cost_tree *tree);

static inline const char *function_name(const struct cost_tree *tree, function_id function) {
    return naming_text(&tree->naming, tree->naming.functions.items[function].name);
}

static inline const struct entry *entry_of(const struct cost_tree *tree,
                                           const struct stack_cost *cost) {
    return &tree->sides->profile.entries.items[cost->entry];
}

/*
 * A charging says, by function, which function its frames are charged to: itself, one that took its
 * place, or NOT_FOUND for whatever its caller's go to. NULL charges each to itself.
 */
function_id *charge_to_selves(const struct cost_tree *tree);
/* By node: the function that is charged there, or `rest`. Release with free(). */
function_id *charged_at_nodes(const struct cost_tree *tree, const function_id *charging);
