#include "formats/reports/web/flame_graph.h"

#include <math.h>

#include "formats/reports/diff/wording.h"
#include "formats/reports/web/colours.h"

/* Costs become whole numbers of this many bits in all, which a script adds exactly. */
enum { COST_BITS = 40 };

void flame_graph_of_event(struct flame_graph *graph, const struct call_tree *tree,
                          const struct naming *naming, const struct selection *selection,
                          const struct format_options *options) {
    *graph = (struct flame_graph){naming, tree, allocate(tree->count, sizeof *graph->weights),
                                  .selection = selection, .options = options};
    for (uint32_t node = 0; node < tree->count; node++)
        graph->weights[node] = format_weight(options, node_total(tree, node));
    graph->whole = (double)graph->weights[0] + (double)excluded_weight(selection, options);
}

/* Widths come from both sides, so that code that went away can still be seen. */
void flame_graph_of_comparison(struct flame_graph *graph, const struct comparison *comparison) {
    const struct trial *trial = &comparison->trial;
    const struct call_tree *tree = &trial->tree->tree;
    double sum = 0;
    int bits;
    vector_each (cost, &trial->costs)
        sum += fabs(cost->change);
    frexp(sum, &bits);
    *graph = (struct flame_graph){&trial->tree->naming,
                                  tree,
                                  allocate(tree->count, sizeof *graph->weights),
                                  .comparison = comparison,
                                  .before = allocate(tree->count, sizeof *graph->before),
                                  .scale = ldexp(1, COST_BITS - bits)};
    graph->whole = base_cost(comparison, false) * graph->scale;
    vector_each (cost, &trial->costs) {
        uint64_t weight = (uint64_t)round(fabs(cost->change) * graph->scale);
        graph->weights[cost->node] += weight;
        graph->before[cost->node] += cost->change < 0 ? weight : 0;
    }
    for (size_t node = tree->count - 1; node > 0; node--) {
        graph->weights[tree->nodes[node].parent] += graph->weights[node];
        graph->before[tree->nodes[node].parent] += graph->before[node];
    }
}

void flame_graph_deinit(struct flame_graph *graph) {
    free(graph->weights);
    free(graph->before);
}

static void write_own_weights(struct page_data *data, const char *key, const struct call_tree *tree,
                              const uint64_t *totals, const uint32_t *numbers) {
    node_weights weights = {0};
    for (uint32_t node = 1; node < tree->count; node++) {
        struct node_weight own = {numbers[node], totals[node]};
        EACH_CHILD (child, tree, node)
            own.weight -= totals[child];
        if (own.weight)
            vector_push(&weights, own);
    }
    page_data_weights(data, key, &weights);
}

void page_data_flame_graph(struct page_data *data, const struct flame_graph *graph) {
    struct json *json = &data->json;
    struct places places;
    write_colours(json, graph->comparison);
    places_of_names(&places, graph->naming);
    uint32_t *numbers = page_data_tree(data, &places, graph->tree,
                                       graph->comparison ? graph->weights : NULL, false);
    json_open_array(json, "events");
    json_open_object(json, NULL);
    write_own_weights(data, "weights", graph->tree, graph->weights, numbers);
    if (graph->comparison) {
        const char *event = graph->comparison->trial.sides->event;
        struct scale unit = scale_of_comparison(graph->comparison);
        json_text(json, "name", event ? event : "Comparison");
        json_text(json, "unit", unit.suffix);
        json_real(json, "unitWeight", unit.size * graph->scale);
        json_real(json, "base", graph->whole);
        write_own_weights(data, "before", graph->tree, graph->before, numbers);
    } else {
        page_data_event(data, graph->selection, graph->options);
    }
    json_close_object(json);
    json_close_array(json);
    free(numbers);
    places_deinit(&places);
}
