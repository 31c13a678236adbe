/* Which rows are shown, and in what order. */
#include "aggregate/views/rows.h"

static uint64_t figure(const struct row_weight *weight, enum field field) {
    return field == FIELD_CHILDREN  ? weight->total.period
           : field == FIELD_SAMPLES ? weight->self.samples
                                    : weight->self.period;
}

static int compare_figures(const struct rows *rows, uint32_t a, uint32_t b, enum field field) {
    const struct row_weight *x = row_weights(rows, a), *y = row_weights(rows, b);
    int order = COMPARE(figure(&y[rows->main_event], field), figure(&x[rows->main_event], field));
    for (size_t place = 0; !order && place < rows->event_count; place++)
        order = COMPARE(figure(&y[place], field), figure(&x[place], field));
    return order;
}

static int compare_keys(const struct labels *labels, uint64_t a, uint64_t b, enum field field) {
    if (a == b)
        return 0;
    if (field == FIELD_SYM)
        return compare_functions(labels, (function_id)a, (function_id)b);
    if (field == FIELD_TIME || field == FIELD_CPU)
        return COMPARE(a, b);
    int by_number = COMPARE((int32_t)(a >> 32), (int32_t)(b >> 32));
    int by_name = compare_strings(&labels->strings, (string_id)a, (string_id)b);
    return field == FIELD_SRCLINE ? (by_name ? by_name : by_number)
           : by_number            ? by_number
                                  : by_name;
}

static int compare_siblings(const struct rows *rows, uint32_t a, uint32_t b) {
    const struct field_list *fields = &rows->layout->order;
    int order = 0;
    for (unsigned i = 0; !order && i < fields->count; i++) {
        enum field field = fields->items[i];
        order = (int)field < KEYS ? compare_keys(rows->labels, rows->all.items[a].keys[field],
                                                 rows->all.items[b].keys[field], field)
                                  : compare_figures(rows, a, b, field);
        /* As in perf: of two rows with the same Children, the caller comes first. */
        if (!order && field == FIELD_CHILDREN)
            order = COMPARE(rows->all.items[a].graph_depth, rows->all.items[b].graph_depth) *
                    (rows->layout->callers_first ? -1 : 1);
    }
    return order;
}

static int compare_rows(const void *left, const void *right, void *context) {
    const struct rows *rows = context;
    const struct row *all = rows->all.items;
    uint32_t a = *(const uint32_t *)left, b = *(const uint32_t *)right;
    int by_level = COMPARE(all[a].level, all[b].level);
    while (all[a].level > all[b].level)
        a = all[a].parent;
    while (all[b].level > all[a].level)
        b = all[b].parent;
    while (all[a].parent != all[b].parent) {
        a = all[a].parent;
        b = all[b].parent;
    }
    return a == b ? by_level : compare_siblings(rows, a, b);
}

static bool passes_limit(const struct rows *rows, uint32_t row) {
    for (size_t place = 0; place < rows->event_count; place++)
        if (percent_of(row_weights(rows, row)[place].total.period, rows->totals[place].period) >=
            rows->options->percent_limit)
            return true;
    return false;
}

static uint32_t deepest_anchor(const struct rows *rows, uint32_t anchor, const uint32_t *depths,
                               uint32_t deepest) {
    for (; anchor; anchor = rows->anchors.items[anchor].next)
        if (rows->anchors.items[anchor].weight.samples &&
            depths[rows->anchors.items[anchor].node] > deepest)
            deepest = depths[rows->anchors.items[anchor].node];
    return deepest;
}

static void measure_graphs(struct rows *rows) {
    const struct prefix_node *nodes = rows->tree.tree.nodes.items;
    size_t count = rows->tree.tree.nodes.count;
    uint32_t *above = allocate(count, sizeof *above), *below = allocate(count, sizeof *below);
    for (size_t node = 1; node < count; node++)
        above[node] = nodes[node].parent ? above[nodes[node].parent] + 1 : 0;
    for (size_t node = count - 1; node > 0; node--)
        if (++below[node] > below[nodes[node].parent])
            below[nodes[node].parent] = below[node];
    vector_each (row, &rows->all)
        row->graph_depth =
            deepest_anchor(rows, row->first_occurrence, rows->layout->callers_first ? below : above,
                           deepest_anchor(rows, row->first_ending, above, 0));
    free(above);
    free(below);
}

void rows_put_in_order(struct rows *rows) {
    if (rows->has_graphs && rows->layout->has_children)
        measure_graphs(rows);
    for (uint32_t row = 0; row < rows->all.count; row++) {
        uint32_t parent = rows->all.items[row].parent;
        bool is_shown = true;
        for (uint32_t above = row; above != NOT_FOUND; above = rows->all.items[above].parent)
            is_shown &= passes_limit(rows, above);
        if (is_shown)
            vector_push(&rows->shown, row);
        if (is_shown && parent != NOT_FOUND)
            rows->all.items[parent].shown_children++;
    }
    vector_sort(&rows->shown, compare_rows, rows);
}
