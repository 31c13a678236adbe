/* The rows of one section of a report: an event, or a group of them side by side. */
#pragma once

#include "aggregate/views/keyed_tree.h"

struct span {
    uint32_t first, count;
};

struct row {
    /* The keys of deeper levels are 0. See row_key. */
    struct frame_keys frame_keys;
    uint32_t sample_keys;
    uint32_t level; /* from 1 */

    uint32_t parent; /* the row one level up, or NOT_FOUND */
    uint32_t shown_children;
    /* Where the main event's samples are, for its graph. The spans rise, in rows.anchors. */
    uint32_t graph_depth;    /* of its longest path, before pruning; 0 without Children */
    struct span endings;     /* of its own samples */
    struct span occurrences; /* the nodes that have its keys */
};

struct row_weight {
    struct weight self, total;
};

struct rows {
    const struct keyed_tree *tree;
    const struct naming *naming;
    const struct layout *layout;
    const struct view_options *options;
    const event_id *events;
    size_t event_count, main_event; /* the main one orders the rows and has the graphs */
    struct weight *totals;          /* by event place: what percentages are of */

    TABLE(struct row) all;
    VECTOR(struct row_weight) weights; /* event_count for each row */
    VECTOR(uint32_t) shown;            /* in order, each parent before its rows */
    uint64_t graph_total; /* as in perf, branches are shares of all samples, whatever the filters */
    bool has_graphs;
    uint32_t *anchors;
};

/* The pointers must outlive the rows. */
void rows_init(struct rows *rows, struct keyed_tree *tree, const event_id *events,
               size_t event_count, unsigned threads);
void rows_deinit(struct rows *rows);
/* The last step of rows_init: fills `shown`. */
void rows_put_in_order(struct rows *rows, unsigned threads);

static inline const struct row_weight *row_weights(const struct rows *rows, uint32_t row) {
    return &rows->weights.items[row * rows->event_count];
}

static inline uint64_t row_key(const struct rows *rows, const struct row *row, enum field key) {
    return (int)key < SAMPLE_KEYS ? rows->tree->sample_keys.items[row->sample_keys].values[key]
                                  : row->frame_keys.values[key - SAMPLE_KEYS];
}

static inline uint64_t row_figure(const struct row_weight *weight, enum field figure) {
    return figure == FIELD_CHILDREN  ? weight->total.period
           : figure == FIELD_SAMPLES ? weight->self.samples
                                     : weight->self.period;
}

/* What a branch of a graph must weigh, if it and its siblings have the given weight. */
uint64_t least_branch(const struct rows *rows, uint64_t siblings);
/* False if the row's graph is sure to be empty. */
bool row_has_graph(const struct rows *rows, uint32_t row);

/* The events that share a section. */
struct section {
    const event_id *events;
    size_t count;
};

struct sections {
    event_id *events;
    VECTOR(struct section) all;
};

/* One for each event or group that has samples, in order. `chosen`, by event id, may be NULL. */
void sections_init(struct sections *sections, const struct profile *profile, enum choice group,
                   const bool *chosen);
void sections_deinit(struct sections *sections);
