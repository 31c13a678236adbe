#include "aggregate/views/rows.h"

#include <math.h>

/* What the scans keep for each row. */
struct row_state {
    struct subtree counted;
    uint32_t occurrences, graph_depth;
};

struct counter {
    struct rows *rows;
    struct keyed_tree *tree;
    bool has_row_for_each_label; /* of each root, so those rows are sure to be new */
    VECTOR(struct row_state) states;
    /* For graphs: the row of each node and ending under the main event's roots, in their order. */
    VECTOR(uint32_t) node_rows, ending_rows;
    VECTOR(uint32_t) reaches;

    /* The scan of one root. */
    size_t place; /* of its event */
    unsigned level;
    key_set keys[KEYS + 1];         /* by level */
    uint32_t sample_keys[KEYS + 1]; /* likewise */
};

static uint32_t intern_row(struct counter *counter, unsigned level, label_id symbol,
                           label_id source) {
    struct rows *rows = counter->rows;
    const struct label *labels = rows->labels->all.items;
    struct row row = {
        keys_of_frame(counter->keys[level], rows->labels, &labels[symbol], &labels[source]),
        counter->sample_keys[level], level, NOT_FOUND};
    size_t known = rows->all.count;
    uint32_t place = (uint32_t)known;
    if (counter->has_row_for_each_label && level == rows->layout->levels)
        vector_push(&rows->all, row);
    else if ((place = table_intern(&rows->all, &row, offsetof(struct row, parent))) < known)
        return place;
    vector_extend(&rows->weights, rows->all.count * rows->event_count);
    vector_push(&counter->states, (struct row_state){0});
    if (level > 1) {
        uint32_t parent = intern_row(counter, level - 1, symbol, source);
        rows->all.items[place].parent = parent;
    }
    return place;
}

static inline uint32_t row_of_label(struct counter *counter, label_id label) {
    struct row_of_label *known = &counter->tree->row_of_label[label];
    if (known->scan != counter->tree->scans)
        *known = (struct row_of_label){counter->tree->scans,
                                       intern_row(counter, counter->level, label, label)};
    return known->row;
}

static uint32_t row_of_location(struct counter *counter, location_id sampled) {
    struct label_span span = labels_of(counter->rows->labels, sampled);
    return span.count == 1 || !counter->rows->labels->options.lines
               ? row_of_label(counter, span.items[0])
               : intern_row(counter, counter->level, span.items[0], span.items[span.count - 1]);
}

static struct row_weight *weight_of(const struct counter *counter, uint32_t row) {
    return &counter->rows->weights.items[row * counter->rows->event_count + counter->place];
}

static void scan_root(struct counter *counter, uint32_t root, bool is_for_graphs) {
    const struct call_tree *calls = &counter->tree->calls;
    bool has_children = counter->rows->layout->has_children;
    counter->tree->scans++;
    if (is_for_graphs && has_children)
        vector_reserve(&counter->node_rows,
                       counter->node_rows.count + calls->nodes[root].end - root);
    for (uint32_t node = root + 1, end = calls->nodes[root].end; node < end; node++) {
        if (has_children) {
            uint32_t row = row_of_label(counter, calls->nodes[node].label);
            if (is_outermost(&counter->states.items[row].counted, calls, node))
                weight_add(&weight_of(counter, row)->total, node_total(calls, node));
            if (is_for_graphs)
                vector_push(&counter->node_rows, row);
        }
        for (uint32_t i = calls->nodes[node].first_ending; i < calls->nodes[node + 1].first_ending;
             i++) {
            uint32_t row = row_of_location(counter, calls->endings.items[i].sampled);
            weight_add(&weight_of(counter, row)->self, endings_weight(calls, i, i + 1));
            if (!subtree_has(counter->states.items[row].counted, node))
                weight_add(&weight_of(counter, row)->total, endings_weight(calls, i, i + 1));
            if (is_for_graphs)
                vector_push(&counter->ending_rows, row);
        }
    }
}

static void raise_to(uint32_t *most, uint32_t value) {
    *most = value > *most ? value : *most;
}

/* Counts the anchors of the rows of the root that was scanned last, and finds their depths. */
static void measure_graphs(struct counter *counter, uint32_t root) {
    const struct call_tree *calls = &counter->tree->calls;
    const struct call_node *nodes = &calls->nodes[root];
    uint32_t size = nodes->end - root, endings = nodes[size].first_ending - nodes->first_ending;
    const uint32_t *ending_rows = counter->ending_rows.items + counter->ending_rows.count - endings;
    for (uint32_t i = 0; i < endings; i++) {
        counter->rows->all.items[ending_rows[i]].endings.count++;
        counter->rows->all.items[ending_rows[i]].root = root;
    }
    if (!counter->rows->layout->has_children)
        return;
    /* How many frames a graph has from a node: up to the root, or down to the deepest leaf. */
    uint32_t *reaches = vector_reserve(&counter->reaches, size);
    reaches[0] = 0;
    for (uint32_t i = 1; i < size; i++)
        reaches[i] = reaches[nodes[i].parent - root] + 1;
    for (uint32_t i = 0; i < endings; i++)
        raise_to(&counter->states.items[ending_rows[i]].graph_depth,
                 reaches[calls->endings.items[nodes->first_ending + i].node - root]);
    bool goes_down = counter->rows->layout->callers_first;
    if (goes_down)
        memset(reaches, 0, size * sizeof *reaches);
    const uint32_t *node_row = counter->node_rows.items + counter->node_rows.count;
    for (uint32_t i = size - 1; i > 0; i--) {
        if (goes_down)
            raise_to(&reaches[nodes[i].parent - root], ++reaches[i]);
        struct row_state *state = &counter->states.items[*--node_row];
        raise_to(&state->graph_depth, reaches[i]);
        state->occurrences++;
    }
}

static void count_root(struct counter *counter, const struct keyed_root *root) {
    struct rows *rows = counter->rows;
    for (counter->level = 1; counter->level <= rows->layout->levels; counter->level++) {
        struct sample_keys keys = counter->tree->sample_keys.items[root->keys];
        for (unsigned key = 0; key < SAMPLE_KEYS; key++)
            keys.values[key] *= counter->keys[counter->level] >> key & 1;
        counter->sample_keys[counter->level] =
            table_intern(&counter->tree->sample_keys, &keys, sizeof keys);
        bool is_for_graphs = rows->has_graphs && counter->place == rows->main_event &&
                             counter->level == rows->layout->levels;
        scan_root(counter, root->node, is_for_graphs);
        if (is_for_graphs)
            measure_graphs(counter, root->node);
    }
}

static void count_event(struct counter *counter) {
    struct rows *rows = counter->rows;
    event_id event = rows->events[counter->place];
    struct weight *total = &rows->totals[counter->place],
                  excluded = rows->labels->profile->events.items[event].excluded;
    struct root_span roots = roots_of_event(counter->tree, event);
    vector_each (root, &roots) {
        count_root(counter, root);
        weight_add(total, node_total(&counter->tree->calls, root->node));
    }
    if (counter->place == rows->main_event)
        rows->graph_total = total->period + excluded.period;
    if (!rows->options->relative)
        weight_add(total, excluded);
}

uint64_t least_branch(const struct rows *rows, uint64_t siblings) {
    const struct graph_options *options = &rows->options->graph;
    double share = options->threshold / 100;
    /* Rounded as perf rounds: up for a share of the siblings, down for one of the whole. */
    double least = options->mode == GRAPH_FRACTAL
                       ? ceil((double)siblings * share)
                       : (double)rows->totals[rows->main_event].period * share;
    return least < (double)UINT64_MAX ? (uint64_t)least : UINT64_MAX;
}

bool row_has_graph(const struct rows *rows, uint32_t row) {
    return rows->has_graphs && rows->all.items[row].level == rows->layout->levels &&
           row_weights(rows, row)[rows->main_event].total.period >= least_branch(rows, 0);
}

/* Gives each row its stretch of the anchors. Occurrences are many, so only graphs get them. */
static void list_anchors(struct counter *counter) {
    struct rows *rows = counter->rows;
    const struct call_node *nodes = counter->tree->calls.nodes;
    uint32_t count = 1, *next = allocate(rows->all.count, sizeof *next); /* 0 for none */
    for (uint32_t place = 0; place < rows->all.count; place++) {
        struct row *row = &rows->all.items[place];
        row->graph_depth = counter->states.items[place].graph_depth;
        row->endings.first = count;
        count += row->endings.count;
        row->endings.count = 0;
        if (!row_has_graph(rows, place))
            continue;
        row->occurrences = (struct span){count, counter->states.items[place].occurrences};
        next[place] = count;
        count += row->occurrences.count;
    }
    rows->anchors = reallocate(NULL, count, sizeof *rows->anchors);
    const uint32_t *node_row = counter->node_rows.items, *ending_row = counter->ending_rows.items;
    struct root_span roots = roots_of_event(counter->tree, rows->events[rows->main_event]);
    vector_each (root, &roots) {
        uint32_t end = nodes[root->node].end;
        for (uint32_t node = root->node + 1; node_row && node < end; node++, node_row++) {
            rows->anchors[next[*node_row]] = node;
            next[*node_row] += next[*node_row] != 0;
        }
        for (uint32_t i = nodes[root->node].first_ending; i < nodes[end].first_ending; i++) {
            struct span *endings = &rows->all.items[*ending_row++].endings;
            rows->anchors[endings->first + endings->count++] = i;
        }
    }
    free(next);
}

void rows_init(struct rows *rows, struct keyed_tree *tree, const event_id *events,
               size_t event_count, unsigned threads) {
    const struct view_options *options = tree->options;
    *rows = (struct rows){
        .tree = tree,
        .labels = tree->labels,
        .layout = tree->layout,
        .options = options,
        .events = events,
        .event_count = event_count,
        .main_event = options->group_sort_index < event_count ? options->group_sort_index : 0,
        .totals = allocate(event_count, sizeof *rows->totals)};
    rows->has_graphs =
        options->graph.mode != GRAPH_NONE &&
        tree->labels->profile->events.items[events[rows->main_event]].flags & EVENT_HAS_STACKS;
    struct counter counter = {rows, tree,
                              event_count == 1 && rows->layout->level_of[FIELD_SYM] &&
                                  !tree->labels->options.lines};
    for (unsigned level = 1; level <= rows->layout->levels; level++)
        counter.keys[level] = keys_down_to(rows->layout, level);
    for (; counter.place < event_count; counter.place++)
        count_event(&counter);
    if (rows->has_graphs)
        list_anchors(&counter);
    vector_deinit(&counter.states);
    vector_deinit(&counter.node_rows);
    vector_deinit(&counter.ending_rows);
    vector_deinit(&counter.reaches);
    rows_put_in_order(rows, threads);
}

void rows_deinit(struct rows *rows) {
    table_deinit(&rows->all);
    vector_deinit(&rows->weights);
    vector_deinit(&rows->shown);
    free(rows->anchors);
    free(rows->totals);
}
