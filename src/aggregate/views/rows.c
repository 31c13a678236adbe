#include "aggregate/views/rows.h"

#include <math.h>

enum { AHEAD = 16 }; /* how far scans prefetch */

/* What the scans keep for each row. */
struct row_state {
    struct subtree counted;
    uint32_t graph_depth;
    uint32_t endings, occurrences; /* how many; and later, where the next of each is listed */
};

struct counter {
    struct rows *rows;
    struct keyed_tree *tree;
    bool has_row_for_each_name; /* of each root, so those rows are sure to be new */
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

static uint32_t intern_row(struct counter *counter, unsigned level, name_id symbol,
                           name_id source) {
    struct rows *rows = counter->rows;
    const struct frame_name *naming = rows->naming->all.items;
    struct row row = {
        keys_of_frame(counter->keys[level], rows->naming, &naming[symbol], &naming[source]),
        counter->sample_keys[level], level, NOT_FOUND};
    size_t known = rows->all.count;
    uint32_t place = (uint32_t)known;
    if (counter->has_row_for_each_name && level == rows->layout->levels)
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

static inline uint32_t row_of_name(struct counter *counter, name_id name) {
    struct row_of_name *known = &counter->tree->row_of_name[name];
    if (known->scan != counter->tree->scans)
        *known = (struct row_of_name){counter->tree->scans,
                                      intern_row(counter, counter->level, name, name)};
    return known->row;
}

static bool looks_into_symbols(const struct keyed_tree *tree) {
    return tree->naming->options.lines || tree->layout->level_of[FIELD_INNERMOST];
}

static uint32_t row_of_location(struct counter *counter, location_id sampled) {
    struct name_span span = names_of(counter->rows->naming, sampled);
    return span.count == 1 || !looks_into_symbols(counter->tree)
               ? row_of_name(counter, span.items[0])
               : intern_row(counter, counter->level, span.items[0], span.items[span.count - 1]);
}

static struct row_weight *weight_of(const struct counter *counter, uint32_t row) {
    return &counter->rows->weights.items[row * counter->rows->event_count + counter->place];
}

static void count_endings(struct counter *counter, uint32_t node, bool is_for_graphs) {
    const struct call_tree *calls = &counter->tree->calls;
    for (uint32_t i = calls->nodes[node].first_ending; i < calls->nodes[node + 1].first_ending;
         i++) {
        if (i + AHEAD < calls->endings.count)
            prefetch(&counter->rows->naming->first.items[calls->endings.items[i + AHEAD].sampled]);
        if (i + AHEAD / 2 < calls->endings.count)
            prefetch(
                names_of(counter->rows->naming, calls->endings.items[i + AHEAD / 2].sampled).items);
        uint32_t row = row_of_location(counter, calls->endings.items[i].sampled);
        weight_add(&weight_of(counter, row)->self, endings_weight(calls, i, i + 1));
        if (!subtree_has(counter->states.items[row].counted, node))
            weight_add(&weight_of(counter, row)->total, endings_weight(calls, i, i + 1));
        if (is_for_graphs)
            vector_push(&counter->ending_rows, row);
    }
}

static void scan_root(struct counter *counter, const struct keyed_root *root, bool is_for_graphs) {
    const struct call_tree *calls = &counter->tree->calls;
    bool has_children = counter->rows->layout->has_children;
    uint32_t *node_rows = NULL;
    counter->tree->scans++;
    if (is_for_graphs && has_children) {
        node_rows =
            vector_reserve(&counter->node_rows, counter->node_rows.count + root->end - root->node) +
            counter->node_rows.count;
        counter->node_rows.count += root->end - root->node;
    }
    for (uint32_t node = root->node; node < root->end; node++) {
        uint32_t row = NOT_FOUND;
        if (has_children && calls->nodes[node].parent) {
            const struct call_node *later =
                &calls->nodes[node + AHEAD < root->end ? node + AHEAD : node];
            prefetch(&counter->tree->row_of_name[later->parent ? later->name : 0]);
            row = row_of_name(counter, calls->nodes[node].name);
            if (is_outermost(&counter->states.items[row].counted, calls, node))
                weight_add(&weight_of(counter, row)->total, node_total(calls, node));
        }
        if (node_rows)
            *node_rows++ = row;
        count_endings(counter, node, is_for_graphs);
    }
}

static void raise_to(uint32_t *most, uint32_t value) {
    *most = value > *most ? value : *most;
}

/* Counts the anchors of the rows of the root that was scanned last, and finds their depths. */
static void measure_graphs(struct counter *counter, const struct keyed_root *root) {
    const struct call_tree *calls = &counter->tree->calls;
    const struct call_node *nodes = &calls->nodes[root->node];
    struct row_state *states = counter->states.items;
    uint32_t size = root->end - root->node,
             endings = nodes[size].first_ending - nodes->first_ending;
    const uint32_t *ending_rows = counter->ending_rows.items + counter->ending_rows.count - endings;
    for (uint32_t i = 0; i < endings; i++)
        states[ending_rows[i]].endings++;
    if (!counter->rows->layout->has_children)
        return;
    /* How many frames a graph has from a node: up to the root, or down to the deepest leaf. */
    uint32_t *reaches = vector_reserve(&counter->reaches, size);
    for (uint32_t i = 0; i < size; i++)
        reaches[i] = nodes[i].parent ? reaches[nodes[i].parent - root->node] + 1 : 0;
    for (uint32_t i = 0; i < endings; i++)
        raise_to(&states[ending_rows[i]].graph_depth,
                 reaches[calls->endings.items[nodes->first_ending + i].node - root->node]);
    bool goes_down = counter->rows->layout->callers_first;
    if (goes_down)
        memset(reaches, 0, size * sizeof *reaches);
    const uint32_t *node_rows = counter->node_rows.items + counter->node_rows.count - size;
    for (uint32_t i = size; i--;) {
        if (node_rows[i] == NOT_FOUND)
            continue;
        if (goes_down)
            raise_to(&reaches[nodes[i].parent - root->node], ++reaches[i]);
        raise_to(&states[node_rows[i]].graph_depth, reaches[i]);
        states[node_rows[i]].occurrences++;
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
        scan_root(counter, root, is_for_graphs);
        if (is_for_graphs)
            measure_graphs(counter, root);
    }
}

static void count_event(struct counter *counter) {
    struct rows *rows = counter->rows;
    event_id event = rows->events[counter->place];
    struct weight *total = &rows->totals[counter->place],
                  excluded = rows->naming->profile->events.items[event].excluded;
    struct root_span roots = roots_of_event(counter->tree, event);
    vector_each (root, &roots) {
        count_root(counter, root);
        const struct call_tree *calls = &counter->tree->calls;
        weight_add(total, endings_weight(calls, calls->nodes[root->node].first_ending,
                                         calls->nodes[root->end].first_ending));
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
    struct row_state *states = counter->states.items;
    uint32_t count = 1; /* the first anchor takes the occurrences that are not kept */
    for (uint32_t place = 0; place < rows->all.count; place++) {
        struct row *row = &rows->all.items[place];
        row->graph_depth = states[place].graph_depth;
        row->endings = (struct span){count, states[place].endings};
        count += row->endings.count;
        if (row_has_graph(rows, place))
            row->occurrences = (struct span){count, states[place].occurrences};
        count += row->occurrences.count;
        states[place].endings = row->endings.first;
        states[place].occurrences = row->occurrences.first;
    }
    rows->anchors = reallocate(NULL, count, sizeof *rows->anchors);
    const uint32_t *node_row = counter->node_rows.items, *ending_row = counter->ending_rows.items;
    struct root_span roots = roots_of_event(counter->tree, rows->events[rows->main_event]);
    vector_each (root, &roots) {
        for (uint32_t node = root->node; node_row && node < root->end; node++, node_row++) {
            if (*node_row == NOT_FOUND)
                continue;
            uint32_t *next = &states[*node_row].occurrences;
            rows->anchors[*next] = node;
            *next += *next != 0;
        }
        for (uint32_t i = nodes[root->node].first_ending; i < nodes[root->end].first_ending; i++)
            rows->anchors[states[*ending_row++].endings++] = i;
    }
}

void rows_init(struct rows *rows, struct keyed_tree *tree, const event_id *events,
               size_t event_count, unsigned threads) {
    const struct view_options *options = tree->options;
    *rows = (struct rows){
        .tree = tree,
        .naming = tree->naming,
        .layout = tree->layout,
        .options = options,
        .events = events,
        .event_count = event_count,
        .main_event = options->group_sort_index < event_count ? options->group_sort_index : 0,
        .totals = allocate(event_count, sizeof *rows->totals)};
    rows->has_graphs =
        options->graph.mode != GRAPH_NONE &&
        tree->naming->profile->events.items[events[rows->main_event]].flags & EVENT_HAS_STACKS;
    struct counter counter = {rows, tree,
                              event_count == 1 && rows->layout->level_of[FIELD_SYM] &&
                                  !looks_into_symbols(tree)};
    for (unsigned level = 1; level <= rows->layout->levels; level++)
        counter.keys[level] = keys_down_to(rows->layout, level);
    vector_reserve(&counter.states, 1); /* so that neither is ever NULL */
    vector_reserve(&counter.ending_rows, 1);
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
