/* Which rows are shown, and in what order. */
#include "aggregate/views/rows.h"

#include "base/parallel.h"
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
                    ? compare_keys(rows->naming, field, row_key(rows, &rows->all.items[a], field),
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

struct ranked_row {
    uint64_t rank, row;
};

/* Rows of a lower rank come first. Most are told apart by it, which needs no comparing. */
static uint64_t rank_of(const struct rows *rows, uint32_t row) {
    enum { DEPTH_BITS = 8, DEEPEST = (1 << DEPTH_BITS) - 1 };
    enum field first = rows->layout->order.items[0];
    if (rows->layout->levels > 1 || !rows->layout->order.count || (int)first < KEYS)
        return 0;
    uint64_t figure = row_figure(&row_weights(rows, row)[rows->main_event], first),
             depth = first == FIELD_CHILDREN && rows->event_count == 1
                         ? rows->all.items[row].graph_depth
                         : 0;
    depth = depth < DEEPEST ? depth : DEEPEST;
    return figure >> (64 - DEPTH_BITS)
               ? 0
               : ~(figure << DEPTH_BITS | (rows->layout->callers_first ? depth : DEEPEST - depth));
}

struct ties {
    struct rows *rows;
    VECTOR(struct span) spans; /* in rows.shown */
};

static void break_ties(void *context, size_t index, unsigned worker) {
    const struct ties *ties = context;
    struct span span = ties->spans.items[ties->spans.count - 1 - index];
    (void)worker;
    qsort_r(ties->rows->shown.items + span.first, span.count, sizeof(uint32_t), compare_rows,
            ties->rows);
}

static void sort_shown(struct rows *rows, unsigned threads) {
    enum { LEAST_FOR_THREADS = 4096 };
    VECTOR(struct ranked_row) ranked = {0};
    struct ties ties = {rows};
    vector_reserve(&ranked, rows->shown.count);
    vector_each (row, &rows->shown)
        vector_push(&ranked, (struct ranked_row){rank_of(rows, *row), *row});
    vector_sort_by_key(&ranked);
    for (uint32_t i = 0, first = 0; i < ranked.count; i++) {
        rows->shown.items[i] = (uint32_t)ranked.items[i].row;
        if (i + 1 < ranked.count && ranked.items[i + 1].rank == ranked.items[i].rank)
            continue;
        if (i > first)
            vector_push(&ties.spans, (struct span){first, i + 1 - first});
        first = i + 1;
    }
    parallel_for(ranked.count < LEAST_FOR_THREADS ? 1 : threads, ties.spans.count, break_ties,
                 &ties);
    vector_deinit(&ties.spans);
    vector_deinit(&ranked);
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
    sort_shown(rows, threads);
}
