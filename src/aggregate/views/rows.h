/* The rows of one section of a report: an event, or a group of them side by side. */
#pragma once

#include "aggregate/call_tree.h"
#include "aggregate/views/layout.h"

struct row {
    /* By field; 0 for those of deeper levels. Names are ids in rows.labels->strings. */
    uint64_t keys[KEYS];
    uint64_t level;  /* from 1 */
    uint32_t parent; /* the row one level up, or NOT_FOUND */
    /* Where its samples are in the tree: heads of lists in rows.anchors, 0 for none. */
    uint32_t first_ending, first_occurrence;
    uint32_t shown_children;
    uint32_t graph_depth; /* of its longest path, before pruning; 0 unless Children is on */
};

struct row_weight {
    struct weight self, total;
};

/* A node where a row's own samples end, or where its key occurs in other samples. */
struct anchor {
    struct weight weight;
    uint32_t node, next;
};

struct rows {
    struct labels *labels;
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
    struct call_tree tree; /* of the main event */
    VECTOR(struct anchor) anchors;
};

/* The pointers must outlive the rows. Adds the names of keys to the labels' strings. */
void rows_init(struct rows *rows, struct labels *labels, const struct layout *layout,
               const struct view_options *options, const event_id *events, size_t event_count);
void rows_deinit(struct rows *rows);
/* The last step of rows_init: fills `shown`. */
void rows_put_in_order(struct rows *rows);

static inline const struct row_weight *row_weights(const struct rows *rows, uint32_t row) {
    return &rows->weights.items[row * rows->event_count];
}

/* Keys that have a number and a name, such as a tid and its thread's, hold both. */
static inline uint64_t numbered_key(uint32_t number, string_id name) {
    return (uint64_t)number << 32 | name;
}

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
