/* Which rows are shown, and in what order. */
#include "aggregate/views/rows.h"

#include "base/sort.h"

static int compare_figures(const struct rows *rows, uint32_t a, uint32_t b, enum field field) {
    const struct row_weight *x = row_weights(rows, a), *y = row_weights(rows, b);
    int order =
        COMPARE(row_figure(&y[rows->main_event], field), row_figure(&x[rows->main_event], field));
    for (size_t place = 0; !order && place < rows->event_count; place++)
        order = COMPARE(row_figure(&y[place], field), row_figure(&x[place], field));
    return order;
}

static int compare_siblings(const struct rows *rows, uint32_t a, uint32_t b) {
    const struct field_list *fields = &rows->layout->order;
    int order = 0;
    for (unsigned i = 0; !order && i < fields->count; i++) {
        enum field field = fields->items[i];
        order = (int)field < KEYS
                    ? compare_keys(rows->labels, field, row_key(rows, &rows->all.items[a], field),
                                   row_key(rows, &rows->all.items[b], field))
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

void rows_put_in_order(struct rows *rows, unsigned threads) {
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
    sort_ids(rows->shown.items, rows->shown.count, threads, compare_rows, rows);
}
