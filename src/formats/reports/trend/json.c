#include "formats/reports/trend/json.h"

enum { SCHEMA_VERSION = 1 };

static void write_review(struct json *json, const char *key, const struct review *review,
                         size_t top) {
    if (!review)
        return;
    json_open_object(json, key);
    write_comparison_members(json, &review->comparison, top);
    json_close_object(json);
}

static void write_finding(struct json *json, const struct trend *trend,
                          const struct finding *finding, size_t top) {
    char *summary = finding_sentence(trend, finding);
    json_open_object(json, NULL);
    json_text(json, "summary", summary);
    json_text(json, "kind", finding_words[finding->kind]);
    json_number(json, "point", finding->at);
    json_text(json, "run", point_name(trend->history, finding->at));
    if (finding->kind == FOUND_DRIFT)
        json_number(json, "last_point", finding->last);
    json_text(json, "of",
              trend->history->sides->by_shares ? "share"
              : finding->is_of_elapsed         ? "elapsed"
                                               : "cost");
    json_real(json, "percent", finding->percent);
    if (finding->cause)
        json_text(json, "cause", finding->cause);
    json_real(json, "before", finding->before);
    json_real(json, "after", finding->after);
    write_review(json, "diff", finding->review, top);
    json_close_object(json);
    free(summary);
}

void write_series(struct json *json, const char *name, const struct cost *costs, size_t count) {
    json_open_object(json, NULL);
    json_text(json, "name", name);
    json_open_array(json, "costs");
    for (size_t point = 0; point < count; point++)
        json_real(json, NULL, costs[point].amount);
    json_close_array(json);
    json_close_object(json);
}

void write_trend_members(struct json *json, const struct trend *trend, size_t top) {
    const struct history *history = trend->history;
    char *summary = trend_sentence(trend);
    json_text(json, "summary", summary);
    free(summary);
    if (trend->gate || trend->lacks_past)
        json_text(json, "verdict", verdict_words[outcome_of_trend(trend)]);
    json_number(json, "version", SCHEMA_VERSION);
    json_text(json, "unit", unit_word(&history->trial));
    json_number(json, "left_out", history->left_out);
    write_review(json, "gate", trend->gate, top);
    json_open_array(json, "changes");
    vector_each (finding, &trend->findings)
        write_finding(json, trend, finding, top);
    json_close_array(json);
    json_open_array(json, "points");
    vector_each (point, &history->points) {
        json_open_object(json, NULL);
        json_text(json, "name", naming_text(&history->tree.naming, point->name));
        json_text(json, "labels", naming_text(&history->tree.naming, point->labels));
        json_real(
            json, "runs",
            (double)history->trial.observations.items[point - history->points.items].run.count);
        json_number(json, "machine", point->machine);
        json_close_object(json);
    }
    json_close_array(json);
    json_open_array(json, "series");
    vector_each (chart, &trend->charts)
        write_series(json, chart->name, chart->costs, history->points.count);
    json_close_array(json);
}

void write_trend_json(const struct trend_job *job) {
    struct json json;
    json_begin(&json, job->output, JSON_INDENTED);
    write_trend_members(&json, job->trend, job->top);
    json_end(&json);
}
