/* One page that needs nothing else. This writes its data, and page/ works out every view. */
#include "aggregate/cautions.h"
#include "aggregate/merge.h"
#include "aggregate/time_spent.h"
#include "formats/reports/c2c/tables.h"
#include "formats/reports/diff/wording.h"
#include "formats/reports/web/colours.h"
#include "formats/reports/web/flame_graph.h"
#include "formats/reports/web/line_pictures.h"
#include "formats/reports/web/packed_times.h"
#include "formats/reports/web/shell.h"
#include "formats/reports/web/trend_page.h"

static void write_cautions(struct json *json, const struct profile *profile, const bool *shown) {
    struct cautions cautions;
    cautions_init(&cautions, profile, shown, (struct reticence){0});
    json_open_array(json, "remarks");
    write_said(json, NULL, describe_idle_threads(profile));
    vector_each (remark, &cautions.sentences.lines.strings)
        write_said(json, NULL, copy_text(remark->text));
    json_close_array(json);
    cautions_deinit(&cautions);
}

static void end_data(struct page_data *data, grid_list *tables) {
    json_open_array(&data->json, "tables");
    vector_each (table, tables) {
        page_data_grid(data, NULL, table);
        grid_deinit(table);
    }
    json_close_array(&data->json);
    page_data_end(data);
    vector_deinit(tables);
}

struct page {
    const struct profile *profile;
    struct page_events events;
};

static uint32_t command_of(void *context, const struct entry *entry) {
    const struct page *page = context;
    return page->events.of_event[entry->event] == NOT_FOUND
               ? NOT_FOUND
               : page->profile->contexts.items[entry->context].values[ATTRIBUTE_COMM];
}

static void write_events(struct page_data *data, const struct page *page,
                         const struct call_tree *tree, const uint32_t *numbers,
                         const struct format_options *options) {
    node_weights *weights = allocate(page->events.count, sizeof *weights);
    vector_each (ending, &tree->endings) {
        const struct entry *entry = &page->profile->entries.items[ending->entry];
        vector_push(
            &weights[page->events.of_event[entry->event]],
            (struct node_weight){numbers[ending->node], format_weight(options, entry->weight)});
    }
    json_open_array(&data->json, "events");
    for (size_t i = 0; i < page->events.count; i++) {
        json_open_object(&data->json, NULL);
        page_data_event(data, &page->events.selections[i], options);
        page_data_weights(data, "weights", &weights[i]);
        json_close_object(&data->json);
    }
    json_close_array(&data->json);
    free(weights);
}

/* Without times, so that they are those of `--format c2c`. */
static void add_cache_lines(struct page_data *data, grid_list *tables,
                            const struct profile *profile, const struct format_options *options) {
    struct profile timeless;
    profile_init(&timeless, profile->detail, 0);
    profile_import(&timeless, profile, &(struct rewrite){0});
    struct cache_lines lines;
    cache_lines_init(&lines, &timeless, &options->c2c);
    page_data_line_pictures(data, &lines);
    add_c2c_tables(tables, &lines, options);
    cache_lines_deinit(&lines);
    profile_deinit(&timeless);
}

static bool write_html(const struct profile *profile, const struct format_job *job) {
    size_t count;
    struct selection *selections = select_all_for_format(profile, job, &count);
    if (!selections)
        return false;
    uint32_t *of_event = selection_of_events(profile, selections, count);
    struct page page = {profile, {selections, count, of_event}};
    struct naming_options options = job->options->naming;
    options.grouping = GROUP_BY_NAME_AND_OBJECT;
    struct places places;
    struct page_data data;
    grid_list tables = {0};
    places_of_locations(&places, profile, &options, (struct classifier){command_of, &page, true});
    begin_page(&data, job->output, places.naming, job->options->filter_words, PAGE_SCRIPT);
    write_cautions(&data.json, profile, count == 1 ? selections->chosen : NULL);
    write_colours(&data.json, false);
    uint32_t *numbers =
        page_data_tree(&data, &places, &places.tree, NULL, job->options->with_source);
    write_events(&data, &page, &places.tree, numbers, job->options);
    if (profile->accesses.count)
        add_cache_lines(&data, &tables, profile, job->options);
    end_data(&data, &tables);
    write_page_times(&places.tree, numbers, profile, page.events, job);
    end_page(job->output, PAGE_SCRIPT);
    free(numbers);
    free(of_event);
    places_deinit(&places);
    selections_destroy(selections, count);
    return true;
}

static void write_diff_html(const struct diff_job *job) {
    const struct comparison *comparison = job->comparison;
    struct page_data data;
    struct json *json = &data.json;
    struct flame_graph graph;
    begin_page(&data, job->output, &comparison->trial.tree->naming, job->filter_words, PAGE_SCRIPT);
    write_said(json, "verdict", plain_words(comparison, say_verdict));
    json_text(json, "outcome", verdict_words[comparison->verdict.outcome]);
    write_findings_member(json, comparison);
    write_said(json, "scope", plain_words(comparison, say_scope));
    flame_graph_of_comparison(&graph, comparison);
    page_data_flame_graph(&data, &graph);
    flame_graph_deinit(&graph);
    grid_list tables = {0};
    vector_push(&tables, changes_grid(job));
    vector_push(&tables, runs_grid(comparison));
    if (!vector_last(&tables).rows.count)
        grid_deinit(&tables.items[--tables.count]);
    end_data(&data, &tables);
    end_page(job->output, PAGE_SCRIPT);
}

const struct format html_format = {"html",
                                   ".html",
                                   "one page with the flame graph, timeline, functions and lines",
                                   .write = write_html,
                                   .write_diff = write_diff_html,
                                   .write_trend = write_trend_html,
                                   .needs = NEEDS_LINES | NEEDS_TIMES_OF_ONE | NEEDS_ACCESSES};
