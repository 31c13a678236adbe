/* A page's whole call tree, and its weights. Every order and number comes from content. */
#pragma once

#include "formats/format.h"
#include "formats/reports/web/page_data.h"
#include "formats/reports/web/places.h"

/*
 * The members "tree" and "sources". The tree is named with places, under commands. Returns the
 * page's number for each node; release that with free().
 */
uint32_t *page_data_tree(struct page_data *data, const struct places *places,
                         const struct call_tree *tree, const uint64_t *weights, bool with_source);

struct node_weight {
    uint64_t node; /* the page's number */
    uint64_t weight;
};

typedef VECTOR(struct node_weight) node_weights;

/* The weights of stacks that end at nodes, in any order. Releases them. */
void page_data_weights(struct page_data *data, const char *key, node_weights *weights);
/* The members that describe an event. */
void page_data_event(struct page_data *data, const struct selection *selection,
                     const struct format_options *options);
/* What the filters left out of the weight that shares are of. */
uint64_t excluded_weight(const struct selection *selection, const struct format_options *options);
