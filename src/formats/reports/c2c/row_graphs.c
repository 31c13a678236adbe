/* The graphs are those of an ordinary report, over entries that carry their row's number as a time.
 */
#include "formats/reports/c2c/tables.h"
#include "formats/reports/stdio/text.h"

struct row_graphs {
    struct profile view; /* borrows all but its entries */
    struct view_options options;
    struct layout layout;
    struct naming naming;
    event_id event;
    struct keyed_tree tree;
    struct rows rows;
    VECTOR(uint32_t) row_of_number; /* plus one */
    struct graph graph;
};

struct row_graphs *row_graphs_create(const struct cache_lines *lines,
                                     const struct format_options *options) {
    const struct profile *profile = lines->profile;
    if (!options->view.graph.was_asked)
        return NULL;
    struct row_graphs *graphs = allocate(1, sizeof *graphs);
    graphs->view = *profile;
    memset(&graphs->view.entries, 0, sizeof graphs->view.entries);
    memset(&graphs->view.first_entry, 0, sizeof graphs->view.first_entry);
    memset(&graphs->view.period_of_event, 0, sizeof graphs->view.period_of_event);
    while (graphs->event + 1 < profile->events.count &&
           !(profile->events.items[graphs->event].flags & EVENT_HAS_STACKS))
        graphs->event++;
    uint64_t number = 0;
    vector_each (line, &lines->shown) {
        for (struct touch_span left = line->touches; left.count; number++) {
            struct touch_span row = take_row(lines, &left);
            vector_each (touch, &row) {
                uint64_t samples =
                    touch->entry->weight.samples; /* loads and stores have unlike periods */
                profile_add_entry(&graphs->view, (struct entry){graphs->event,
                                                                touch->entry->context,
                                                                touch->entry->stack,
                                                                0,
                                                                number,
                                                                {samples, samples}});
            }
        }
    }
    struct error ignored; /* these options are valid */
    struct naming_options naming = options->naming;
    graphs->options =
        (struct view_options){.graph = options->view.graph, .children = CHOICE_NO, .sort = "time"};
    layout_init(&graphs->layout, &graphs->options, true, &ignored);
    naming.lines |= graphs->options.graph.by_address;
    naming_init(&graphs->naming, &graphs->view, &naming);
    keyed_tree_init(&graphs->tree, &graphs->naming, &graphs->layout, &graphs->options, NULL, 1);
    rows_init(&graphs->rows, &graphs->tree, &graphs->event, 1, 1);
    vector_extend(&graphs->row_of_number, number);
    for (uint32_t row = 0; row < graphs->rows.all.count; row++)
        graphs->row_of_number
            .items[row_key(&graphs->rows, &graphs->rows.all.items[row], FIELD_TIME)] = row + 1;
    return graphs;
}

void write_row_graph(struct row_graphs *graphs, uint64_t number, struct output *output) {
    uint32_t row = graphs ? graphs->row_of_number.items[number] - 1 : NOT_FOUND;
    if (row == NOT_FOUND)
        return;
    /* Branches are shares of their own row. */
    graphs->rows.totals[0] = row_weights(&graphs->rows, row)->total;
    graphs->rows.graph_total = graphs->rows.totals[0].period;
    graph_build(&graphs->graph, &graphs->rows, row);
    write_graph(&graphs->rows, &graphs->graph, false, output);
}

void row_graphs_destroy(struct row_graphs *graphs) {
    if (!graphs)
        return;
    graph_deinit(&graphs->graph);
    rows_deinit(&graphs->rows);
    keyed_tree_deinit(&graphs->tree);
    naming_deinit(&graphs->naming);
    vector_deinit(&graphs->row_of_number);
    vector_deinit(&graphs->view.first_entry);
    vector_deinit(&graphs->view.period_of_event);
    table_deinit(&graphs->view.entries);
    free(graphs);
}
