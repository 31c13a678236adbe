/* What each function weighs in a call tree. */
#pragma once

#include "aggregate/call_tree.h"

struct function_weight {
    struct weight self; /* an inlined function has none: it goes to the enclosing symbol */
    struct weight total;
};

/* Zeroed is empty. It can be filled again and again. */
struct function_weights {
    VECTOR(function_id) heaviest_first; /* those that have samples, by self, total and name */
    struct function_weight *of;         /* by function */
    struct subtree *counted;
};

/* Replaces the weights by those under one node. */
void weigh_functions(struct function_weights *weights, const struct call_tree *tree, uint32_t top,
                     const struct naming *naming);
void function_weights_deinit(struct function_weights *weights);
