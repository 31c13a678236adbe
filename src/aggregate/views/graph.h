/*
 * The call graph of one row. It is grown from the row's anchors in the shared tree, one level
 * at a time, so what the threshold prunes is never visited.
 */
#pragma once

#include "aggregate/views/rows.h"

/* A run of frames with no fork in it. */
struct branch {
    struct weight total, self;
    uint64_t base;                    /* the period that its percentage is of */
    uint32_t parent;                  /* NOT_FOUND at the top */
    uint32_t depth;                   /* 0 for a trunk: a sole root that covers the whole row */
    uint32_t first_name, label_count; /* none for "[...]", the rest that a fractal graph hides */
    bool is_last;                     /* nothing follows under the same parent */
};

typedef VECTOR(name_id) name_id_list;

/* Zeroed is empty. One graph can be reused for many rows of the same report. */
struct graph {
    VECTOR(struct branch) branches; /* depth first; flat and folded: where stacks end, by weight */
    VECTOR(struct branch) inner;    /* flat and folded: what `parent` refers to */
    name_id_list naming;
    struct graph_scratch *scratch;
};

void graph_build(struct graph *graph, const struct rows *rows, uint32_t place);
/* For flat and folded graphs: appends the whole stack that ends in a branch. */
void graph_stack(const struct graph *graph, const struct branch *last, name_id_list *stack);
void graph_deinit(struct graph *graph);
