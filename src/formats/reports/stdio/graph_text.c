/* Call graphs drawn as perf draws them. */
#include "formats/reports/stdio/text.h"

enum { MARGIN = 12, LEVEL_WIDTH = 11, FLAT_MARGIN = 16 };

void write_frame(const struct rows *rows, name_id id, struct output *output) {
    const struct naming *naming = rows->naming;
    const struct function *function = function_of(naming, id);
    struct string text =
        string_of(&naming->strings,
                  rows->options->graph.by_address ? naming->all.items[id].text : function->name);
    output_bytes(output, text.text, text.length);
    if (function->inlined)
        output_text(output, " (inlined)");
    if (rows->options->graph.show_object) {
        output_char(output, ' ');
        output_text(output, naming_text(naming, function->object));
    }
}

void write_branch_value(const struct graph_options *options, struct weight weight, uint64_t base,
                        bool color, struct output *output) {
    if (options->value == VALUE_PERCENT)
        write_percent(percent_of(weight.period, base), 0, color, output);
    else
        output_decimal(output, options->value == VALUE_PERIOD ? weight.period : weight.samples);
}

struct drawing {
    const struct rows *rows;
    const struct graph *graph;
    struct output *output;
    bool color;
    size_t margin;
    VECTOR(char) bars; /* the margin, then a column for each level with a bar if it goes on */
};

static void draw_trunk(struct drawing *drawing, const struct branch *trunk) {
    uint32_t first = drawing->rows->layout->starts_with_symbol,
             limit = drawing->rows->options->graph.limit;
    for (uint32_t i = first; i < trunk->label_count && (!limit || i - first < limit); i++) {
        output_repeat(drawing->output, ' ', drawing->margin);
        if (i == first) {
            output_text(drawing->output, "|\n");
            output_repeat(drawing->output, ' ', drawing->margin);
            output_text(drawing->output, "---");
            drawing->margin += strlen("---");
        }
        write_frame(drawing->rows, drawing->graph->naming.items[trunk->first_name + i],
                    drawing->output);
        output_char(drawing->output, '\n');
    }
}

static void draw_branch(struct drawing *drawing, const struct branch *branch) {
    struct output *output = drawing->output;
    size_t column = drawing->margin + (branch->depth - 1) * LEVEL_WIDTH, end = column + LEVEL_WIDTH;
    while (drawing->bars.count < end)
        vector_push(&drawing->bars, ' ');
    char *bars = drawing->bars.items;
    bars[column] = '|';
    if (branch->label_count) {
        output_bytes(output, bars, end);
        output_char(output, '\n');
    }
    bars[column] = branch->is_last ? ' ' : '|';
    output_bytes(output, bars, column + 1);
    output_text(output, "--");
    write_branch_value(&drawing->rows->options->graph, branch->total, branch->base, drawing->color,
                       output);
    output_text(output, branch->label_count ? "--" : "--[...]\n");
    for (uint32_t i = 0; i < branch->label_count; i++) {
        output_bytes(output, bars, i ? end : 0);
        write_frame(drawing->rows, drawing->graph->naming.items[branch->first_name + i], output);
        output_char(output, '\n');
    }
}

static void draw_stack(const struct drawing *drawing, const struct branch *last) {
    const struct graph_options *options = &drawing->rows->options->graph;
    struct output *output = drawing->output;
    bool is_flat = options->mode == GRAPH_FLAT;
    name_id_list stack = {0};
    graph_stack(drawing->graph, last, &stack);
    output_repeat(output, ' ', is_flat ? LEVEL_WIDTH : 0);
    write_branch_value(options, last->self, last->base, drawing->color, output);
    for (size_t i = 0; i < stack.count; i++) {
        output_char(output, is_flat ? '\n' : i ? ';' : ' ');
        output_repeat(output, ' ', is_flat ? FLAT_MARGIN : 0);
        write_frame(drawing->rows, stack.items[i], output);
    }
    output_text(output, is_flat ? "\n\n" : "\n");
    vector_deinit(&stack);
}

void write_graph(const struct rows *rows, const struct graph *graph, bool color,
                 struct output *output) {
    struct drawing drawing = {rows, graph, output, color, MARGIN, {0}};
    vector_each (branch, &graph->branches) {
        if (graph->inner.count)
            draw_stack(&drawing, branch);
        else if (branch->depth)
            draw_branch(&drawing, branch);
        else
            draw_trunk(&drawing, branch);
    }
    if (graph->branches.count && !graph->inner.count)
        output_char(output, '\n');
    vector_deinit(&drawing.bars);
}
