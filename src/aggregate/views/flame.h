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
    uint64_t least;                    /* no frame that is left out weighs as much */
    size_t dropped;
};

/* The tree's roots are commands. `weights` are by node, and include all below it. */
void flame_init(struct flame *flame, const struct call_tree *tree, const struct labels *labels,
                const uint64_t *weights, size_t most_frames);
void flame_deinit(struct flame *flame);

/* Which of some weights to keep, if there is room for only so many. */
struct cutoff {
    uint64_t least; /* at least 1. All that reach it fit */
    uint64_t tied;  /* the next lighter ones, from here up, are about equal, */
    size_t spare;   /* and this many of them fit */
};

/* `stride` is in bytes. */
struct cutoff cutoff_for(const uint64_t *weights, size_t count, size_t stride, size_t most);

/* Ask in an order that comes from content. */
static inline bool cutoff_admits(struct cutoff *cutoff, uint64_t weight) {
    bool takes_spare = weight < cutoff->least && weight >= cutoff->tied && cutoff->spare;
    cutoff->spare -= takes_spare;
    return weight >= cutoff->least || takes_spare;
}
