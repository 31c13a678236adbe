/* A call tree with the widths of its frames: those of one event, or of a comparison. */
#pragma once

#include "formats/reports/web/packed_tree.h"
#include "gate/comparison.h"

struct flame_graph {
    const struct naming *naming;
    const struct call_tree *tree;
    uint64_t *weights; /* by node, with all below it. Of a comparison: both sides' costs added */
    double whole;      /* the weight that shares are of */

    const struct selection *selection; /* of an event; else NULL */
    const struct format_options *options;

    const struct comparison *comparison; /* or NULL */
    uint64_t *before;                    /* the base's part of each weight */
    double scale;                        /* the weight of a cost of 1 */
};

/* The pointers must outlive the graph. The tree is the selection's, by command. */
void flame_graph_of_event(struct flame_graph *graph, const struct call_tree *tree,
                          const struct naming *naming, const struct selection *selection,
                          const struct format_options *options);
void flame_graph_of_comparison(struct flame_graph *graph, const struct comparison *comparison);
void flame_graph_deinit(struct flame_graph *graph);

static inline double flame_share(const struct flame_graph *graph, uint64_t weight) {
    return graph->whole ? 100 * (double)weight / graph->whole : 0;
}

/* The members for its colours, its tree, and its one event. */
void page_data_flame_graph(struct page_data *data, const struct flame_graph *graph);
