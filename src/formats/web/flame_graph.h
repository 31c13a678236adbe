/* A flame graph with its colours, of one event or of a comparison. */
#pragma once

#include "aggregate/diff/comparison.h"
#include "aggregate/views/flame.h"
#include "formats/format.h"
#include "formats/web/page_data.h"

struct flame_graph {
    const struct labels *labels;
    const struct call_tree *tree;
    struct flame flame;
    uint64_t *weights; /* by node. Of a comparison: both sides' shares added, in millionths of a
                          percent */
    uint64_t *before;  /* of a comparison: the base's part of each weight; else NULL */
    const char *unit;
};

/* The pointers must outlive the graph. The tree is the selection's, by command. */
void flame_graph_of_event(struct flame_graph *graph, const struct call_tree *tree,
                          const struct labels *labels, const struct selection *selection,
                          const struct format_options *options, size_t most_frames);
void flame_graph_of_comparison(struct flame_graph *graph, const struct comparison *comparison,
                               size_t most_frames);
void flame_graph_deinit(struct flame_graph *graph);

/* 0xRRGGBB, from the frame's name and kind, or from its change. */
uint32_t frame_colour(const struct flame_graph *graph, const struct flame_frame *frame);

struct legend_entry {
    const char *text; /* NULL ends the list */
    uint32_t colour;
};

const struct legend_entry *flame_graph_legend(const struct flame_graph *graph);

/* The "flame" member, as flame.js reads it. */
void page_data_flame_graph(struct page_data *data, const struct flame_graph *graph);
