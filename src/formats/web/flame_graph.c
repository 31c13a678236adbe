#include "formats/web/flame_graph.h"

#include <math.h>

enum frame_kind { FRAME_USER, FRAME_INLINED, FRAME_KERNEL, FRAME_JIT, FRAME_WAIT, FRAME_COMMAND };
enum direction { CHANGE_SHRANK, CHANGE_NONE, CHANGE_GREW };

static const struct legend_entry kinds[] = {[FRAME_USER] = {"user", 0xf4a261},
                                            [FRAME_INLINED] = {"inlined", 0xf3d9a4},
                                            [FRAME_KERNEL] = {"kernel", 0x8bb8e8},
                                            [FRAME_JIT] = {"JIT", 0x8fd19e},
                                            [FRAME_WAIT] = {"wait", 0xcfa6e6},
                                            [FRAME_COMMAND] = {"command", 0xcfd2d8},
                                            {0}};
/* A name picks a shade between its kind's colour and this one. */
static const uint32_t far_shades[] = {
    [FRAME_USER] = 0xee7f62, [FRAME_INLINED] = 0xf0cd73, [FRAME_KERNEL] = 0xa3aeee,
    [FRAME_JIT] = 0xb3d982,  [FRAME_WAIT] = 0xdfa3d6,    [FRAME_COMMAND] = 0xcfd2d8};
static const struct legend_entry changes[] = {[CHANGE_SHRANK] = {"shrank", 0x5b9bf0},
                                              [CHANGE_NONE] = {"same", 0xe4e4e7},
                                              [CHANGE_GREW] = {"grew", 0xf4624f},
                                              {0}};

enum { SHADES = 8, MILLION = 1000 * 1000 };
/* A change of this many points, or more, has the full colour. */
#define FULL_CHANGE 10.0

void flame_graph_of_event(struct flame_graph *graph, const struct call_tree *tree,
                          const struct labels *labels, const struct selection *selection,
                          const struct format_options *options, size_t most_frames) {
    *graph =
        (struct flame_graph){labels, tree, .weights = allocate(tree->count, sizeof *graph->weights),
                             .unit = options->weigh_by_samples             ? "samples"
                                     : selection->unit == UNIT_NANOSECONDS ? "ns"
                                     : selection->unit == UNIT_BYTES       ? "bytes"
                                                                           : ""};
    for (uint32_t node = 0; node < tree->count; node++)
        graph->weights[node] = format_weight(options, node_total(tree, node));
    flame_init(&graph->flame, tree, labels, graph->weights, most_frames);
}

/* Widths come from both sides, so that code that went away can still be seen. */
void flame_graph_of_comparison(struct flame_graph *graph, const struct comparison *comparison,
                               size_t most_frames) {
    const struct ledger *ledger = &comparison->ledger;
    const struct call_tree *tree = &ledger->tree;
    size_t count = tree->count;
    *graph =
        (struct flame_graph){&ledger->labels, tree, .weights = allocate(count, sizeof(uint64_t)),
                             .before = allocate(count, sizeof(uint64_t)), .unit = ""};
    vector_each (posting, &ledger->postings) {
        double change = percent_of_base(comparison, posted_change(ledger, posting));
        uint64_t share = (uint64_t)fmin(round(fabs(change) * MILLION), 1e15);
        graph->weights[posting->node] += share;
        graph->before[posting->node] += change < 0 ? share : 0;
    }
    for (size_t node = count - 1; node > 0; node--) {
        graph->weights[tree->nodes[node].parent] += graph->weights[node];
        graph->before[tree->nodes[node].parent] += graph->before[node];
    }
    flame_init(&graph->flame, tree, graph->labels, graph->weights, most_frames);
}

void flame_graph_deinit(struct flame_graph *graph) {
    flame_deinit(&graph->flame);
    free(graph->weights);
    free(graph->before);
}

static enum frame_kind kind_of(const struct flame_graph *graph, const struct flame_frame *frame) {
    const struct call_node *node = &graph->tree->nodes[frame->node];
    if (!frame->node || !node->parent)
        return FRAME_COMMAND;
    const struct function *function = function_of(graph->labels, node->label);
    if (is_wait_frame(labels_text(graph->labels, function->name)))
        return FRAME_WAIT;
    return function->inlined                ? FRAME_INLINED
           : is_kernel_code(function->kind) ? FRAME_KERNEL
           : function->kind == OBJECT_JIT   ? FRAME_JIT
                                            : FRAME_USER;
}

static uint32_t blend(uint32_t near, uint32_t far, unsigned shade) {
    uint32_t colour = 0;
    for (unsigned shift = 0; shift < 24; shift += 8)
        colour |=
            ((near >> shift & 0xff) * (SHADES - shade) + (far >> shift & 0xff) * shade) / SHADES
            << shift;
    return colour;
}

uint32_t frame_colour(const struct flame_graph *graph, const struct flame_frame *frame) {
    if (graph->before) {
        double change =
            ((double)graph->weights[frame->node] - 2 * (double)graph->before[frame->node]) /
            MILLION;
        return blend(changes[CHANGE_NONE].colour,
                     changes[change > 0 ? CHANGE_GREW : CHANGE_SHRANK].colour,
                     (unsigned)(SHADES * sqrt(fmin(fabs(change) / FULL_CHANGE, 1))));
    }
    unsigned mixed = 0; /* not the tables' hash, which may change */
    for (const char *next = labels_text(graph->labels, frame->name); *next; next++)
        mixed = mixed * 31 + (uint8_t)*next;
    return blend(kinds[kind_of(graph, frame)].colour, far_shades[kind_of(graph, frame)],
                 mixed % (SHADES + 1));
}

const struct legend_entry *flame_graph_legend(const struct flame_graph *graph) {
    return graph->before ? changes : kinds;
}

struct look {
    uint32_t colour, kind;
};

void page_data_flame_graph(struct page_data *data, const struct flame_graph *graph) {
    struct json *json = &data->json;
    TABLE(struct look) looks = {0};
    json_open_object(json, "flame");
    json_text(json, "unit", graph->unit);
    json_number(json, "isComparison", graph->before != NULL);
    json_number(json, "least", graph->flame.least);
    json_number(json, "dropped", graph->flame.dropped);
    json_open_array(json, "frames");
    vector_each (frame, &graph->flame.frames) {
        struct look look = {frame_colour(graph, frame),
                            graph->before ? FRAME_USER : kind_of(graph, frame)};
        page_data_name(data, frame->name);
        json_number(json, NULL, frame->depth);
        json_number(json, NULL, table_intern(&looks, &look, sizeof look));
        json_number(json, NULL, graph->weights[frame->node]);
        if (graph->before)
            json_number(json, NULL, graph->before[frame->node]);
    }
    json_close_array(json);
    json_open_array(json, "looks");
    vector_each (look, &looks) {
        json_number(json, NULL, look->colour);
        json_text(json, NULL, look->kind == FRAME_USER ? "" : kinds[look->kind].text);
    }
    json_close_array(json);
    json_open_array(json, "legend");
    for (const struct legend_entry *entry = flame_graph_legend(graph); entry->text; entry++) {
        json_number(json, NULL, entry->colour);
        json_text(json, NULL, entry->text);
    }
    json_close_array(json);
    json_close_object(json);
    table_deinit(&looks);
}
