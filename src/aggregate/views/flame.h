/* A call tree as the frames of a flame graph. */
#pragma once

#include "aggregate/call_tree.h"

struct flame_frame {
    uint32_t node;  /* in the tree; 0 for the whole */
    uint32_t depth; /* 0 for the whole; then commands, if the input has them */
    string_id name; /* in naming.strings; 0 for the whole */
    uint64_t start; /* the weight to its left */
};

typedef VECTOR(struct flame_frame) flame_frames;

/*
 * Those that weigh at least `least`: depth first, siblings by name. The tree's roots are commands.
 * `weights` are by node, and include all below it.
 */
flame_frames list_flame_frames(const struct call_tree *tree, const struct naming *naming,
                               const uint64_t *weights, uint64_t least);
