/* A flame graph that is a whole picture as it stands, and that its script redraws where scripts
 * run. */
#include <inttypes.h>
#include <math.h>

#include "aggregate/time_spent.h"
#include "aggregate/views/flame.h"
#include "formats/amount.h"
#include "formats/reports/diff/wording.h"
#include "formats/reports/web/assets.h"
#include "formats/reports/web/colours.h"
#include "formats/reports/web/flame_graph.h"

/* The sizes are also in page/flame.js and page/svg.js. */
enum { WIDTH = 1200, MARGIN = 10, TOP = 78, ROW_HEIGHT = 17, LETTER_WIDTH = 7, LEGEND_STEP = 84 };
#define NARROWEST 0.4

static uint32_t colour_of(const struct flame_graph *graph, uint32_t node) {
    if (graph->before)
        return change_colour(flame_share(graph, graph->weights[node]) -
                             2 * flame_share(graph, graph->before[node]));
    return graph->tree->nodes[node].parent
               ? name_colour(graph->naming, graph->tree->nodes[node].name)
               : kind_legend[FRAME_COMMAND].colour;
}

static void draw_frame(const struct flame_graph *graph, const struct flame_frame *frame, double x,
                       double width, struct output *output) {
    const char *name = frame->node ? naming_text(graph->naming, frame->name) : "all";
    uint64_t weight = graph->weights[frame->node];
    size_t y = (size_t)frame->depth * ROW_HEIGHT,
           letters = width > 4 * LETTER_WIDTH ? (size_t)(width / LETTER_WIDTH) - 1 : 0;
    output_text(output, "<g class=\"frame\"><title>");
    write_markup_text(output, name, strlen(name));
    if (graph->before)
        output_format(output, " (%.2f%% to %.2f%%)", flame_share(graph, graph->before[frame->node]),
                      flame_share(graph, weight - graph->before[frame->node]));
    else
        output_format(output, " (%.2f%%)", flame_share(graph, weight));
    output_format(
        output, "</title><rect x=\"%.1f\" y=\"%zu\" width=\"%.1f\" height=\"%d\" fill=\"#%06x\"/>",
        x, y, width, ROW_HEIGHT - 1, colour_of(graph, frame->node));
    if (letters) {
        while (text_width(name) > letters && starts_with(name + strcspn(name, "<:"), "::"))
            name += strcspn(name, "<:") + strlen("::");
        bool is_cut = text_width(name) > letters;
        output_format(output, "<text x=\"%.1f\" y=\"%zu\">", x + 3, y + 12);
        write_markup_text(output, name, text_prefix(name, letters - is_cut));
        output_text(output, is_cut ? "\u2026</text>" : "</text>");
    }
    output_text(output, "</g>\n");
}

static double scale_of(const struct flame_graph *graph) {
    return graph->weights[0] ? (WIDTH - 2 * MARGIN) / (double)graph->weights[0] : 0;
}

static void draw_frames(const struct flame_graph *graph, const flame_frames *frames,
                        struct output *output) {
    output_format(output, "<g id=\"flame\" class=\"flame\" transform=\"translate(%d %d)\">\n",
                  MARGIN, TOP);
    vector_each (frame, frames)
        draw_frame(graph, frame, (double)frame->start * scale_of(graph),
                   (double)graph->weights[frame->node] * scale_of(graph), output);
    output_text(output, "</g>\n");
}

static void draw_heading(const struct flame_graph *graph, const char *title,
                         struct output *output) {
    output_format(output, "<text class=\"heading\" x=\"%d\" y=\"24\">", MARGIN);
    write_markup_text(output, title, strlen(title));
    output_text(output, "</text>\n");
    int x = MARGIN;
    for (const struct legend_entry *entry = graph->before ? change_legend : kind_legend;
         entry->text; entry++, x += LEGEND_STEP)
        output_format(output,
                      "<rect x=\"%d\" y=\"35\" width=\"11\" height=\"11\" fill=\"#%06x\"/><text "
                      "class=\"note\" x=\"%d\" y=\"45\">%s</text>\n",
                      x, entry->colour, x + 15, entry->text);
    output_format(output, "<text id=\"status\" class=\"note\" x=\"%d\" y=\"68\">%s</text>\n",
                  MARGIN, graph->weights[0] ? "" : "There are no samples.");
}

static void write_flame_graph(const struct flame_graph *graph, const char *title,
                              struct output *output) {
    size_t rows = 1;
    flame_frames frames = {0};
    if (graph->weights[0])
        frames = list_flame_frames(graph->tree, graph->naming, graph->weights,
                                   (uint64_t)ceil(NARROWEST / scale_of(graph)));
    vector_each (frame, &frames)
        rows = frame->depth >= rows ? frame->depth + 1 : rows;
    output_format(
        output,
        "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<svg xmlns=\"http://www.w3.org/2000/svg\" "
        "class=\"picture\" width=\"%d\" height=\"%zu\">\n"
        "<style><![CDATA[\n%s]]></style>\n<rect class=\"paper\" width=\"100%%\" "
        "height=\"100%%\"/>\n",
        WIDTH, TOP + rows * ROW_HEIGHT + MARGIN, flame_css);
    draw_heading(graph, title, output);
    draw_frames(graph, &frames, output);
    vector_deinit(&frames);
    struct page_data data;
    page_data_begin(&data, "data", output, &graph->naming->strings);
    page_data_flame_graph(&data, graph);
    page_data_end(&data);
    output_text(output, "<script><![CDATA[\n");
    write_script(output, SVG_SCRIPT);
    output_text(output, "]]></script>\n</svg>\n");
}

/* A count of samples is told beside it. */
static char *describe_total(const struct selection *selection) {
    uint64_t total = selection->total.period;
    struct scale scale = scale_for(selection->unit, (double)total);
    if (selection->unit == UNIT_NANOSECONDS || selection->unit == UNIT_BYTES)
        return format_text(", %.*f%s", scale.size > 1 ? 2 : 0, (double)total / scale.size,
                           scale.suffix);
    return selection->unit && !selection->has_counts ? format_text(", count %" PRIu64, total)
                                                     : copy_text("");
}

static bool write_svg(const struct profile *profile, const struct format_job *job) {
    struct selection selection;
    if (!select_for_format(&selection, profile, job))
        return false;
    struct naming_options options = job->options->naming;
    options.grouping = GROUP_BY_NAME_AND_OBJECT;
    struct naming naming;
    struct call_tree tree;
    struct flame_graph graph;
    naming_init(&naming, profile, &options);
    call_tree_init(&tree, &naming, by_command(&selection));
    flame_graph_of_event(&graph, &tree, &naming, &selection, job->options);
    char *title = selection.has_counts ? format_text("%s, %" PRIu64 " samples", selection.name,
                                                     selection.total.samples)
                                       : copy_text(selection.name);
    char *hidden = follows_cpu_time(selection.kind) ? describe_hidden_kernel_time(profile) : NULL,
         *total = describe_total(&selection),
         *filters = printable_copy(job->options->filter_words ? job->options->filter_words : ""),
         *heading = format_text("%s%s%s%s%s%s", title, total, *filters ? ", with " : "", filters,
                                hidden ? "; " : "", hidden ? hidden : "");
    write_flame_graph(&graph, heading, job->output);
    free(heading);
    free(filters);
    free(total);
    free(hidden);
    free(title);
    flame_graph_deinit(&graph);
    call_tree_deinit(&tree);
    naming_deinit(&naming);
    selection_deinit(&selection);
    return true;
}

static void write_diff_svg(const struct diff_job *job) {
    struct flame_graph graph;
    char *title = plain_words(job->comparison, say_verdict);
    flame_graph_of_comparison(&graph, job->comparison);
    write_flame_graph(&graph, title, job->output);
    flame_graph_deinit(&graph);
    free(title);
}

const struct format svg_format = {"svg",
                                  ".svg",
                                  "a flame graph",
                                  .write = write_svg,
                                  .write_diff = write_diff_svg,
                                  .traits = FORMAT_HAS_ONE_EVENT};
