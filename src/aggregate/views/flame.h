/* A call tree as the frames of a flame graph, less the narrowest if there are too many. */
#pragma once

#include "aggregate/call_tree.h"

struct flame_frame {
    uint32_t node;  /* in the tree; 0 for the whole */
    uint32_t depth; /* 0 for the whole; then commands, if the input has them */
    string_id name; /* in labels.strings; 0 for the whole */
};

struct flame {
    VECTOR(struct flame_frame) frames; /* depth first, siblings by name */
    uint64_t least;                    /* frames that weigh less are left out */
    size_t dropped;
};

/* The tree's roots are commands. `weights` are by node, and include all below it. */
void flame_init(struct flame *flame, const struct call_tree *tree, const struct labels *labels,
                const uint64_t *weights, size_t most_frames);
void flame_deinit(struct flame *flame);

/* A bound, at least 1, that no more than `most` of the weights reach. `stride` is in bytes. */
uint64_t least_to_keep(const uint64_t *weights, size_t count, size_t stride, size_t most);
