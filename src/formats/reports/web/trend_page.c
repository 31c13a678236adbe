#include "formats/reports/web/trend_page.h"

#include "formats/reports/trend/json.h"
#include "formats/reports/web/flame_graph.h"
#include "formats/reports/web/shell.h"

enum { MOST_FLAME_GRAPHS = 10 };

static void write_step(const struct finding *finding, struct output *output) {
    const struct comparison *comparison = &finding->review->comparison;
    char *id = format_text("step-%zu", (size_t)finding->at);
    struct page_data data;
    struct flame_graph graph;
    page_data_begin(&data, id, output, &comparison->trial.tree->naming.strings);
    write_findings_member(&data.json, comparison);
    flame_graph_of_comparison(&graph, comparison);
    page_data_flame_graph(&data, &graph);
    flame_graph_deinit(&graph);
    page_data_end(&data);
    free(id);
}

void write_trend_html(const struct trend_job *job) {
    const struct trend *trend = job->trend;
    struct output scope = {0};
    struct page_data data;
    begin_page(&data, job->output, &trend->history->tree.naming, job->filter_words, TREND_SCRIPT);
    write_trend_members(&data.json, trend, 0);
    say_trend_scope(trend, &(struct wording){NULL, &scope, output_text});
    output_char(&scope, 0);
    write_said(&data.json, "scope", scope.buffer);
    json_text(&data.json, "suffix", scale_of_trend(trend).suffix);
    json_real(&data.json, "unitSize", scale_of_trend(trend).size);
    json_open_array(&data.json, "parts");
    const struct history *history = trend->history;
    for (size_t part = 0; part < history->costs.measures.cost.parts.count; part++)
        write_series(&data.json, name_of_part(history, part),
                     history->costs.measures.cost.parts.items[part], history->points.count);
    json_close_array(&data.json);
    page_data_end(&data);
    for (size_t left = trend->findings.count, drawn = 0; left-- && drawn < MOST_FLAME_GRAPHS;) {
        drawn += trend->findings.items[left].review != NULL;
        if (trend->findings.items[left].review)
            write_step(&trend->findings.items[left], job->output);
    }
    end_page(job->output, TREND_SCRIPT);
}
