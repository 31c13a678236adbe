/* One page that needs nothing else. This writes its data; page.js draws it. */
#include "aggregate/function_weights.h"
#include "aggregate/time_spent.h"
#include "aggregate/trust.h"
#include "base/text.h"
#include "formats/c2c/tables.h"
#include "formats/diff/wording.h"
#include "formats/web/assets.h"
#include "formats/web/flame_graph.h"

/* For the whole page, which they keep to a few megabytes. */
enum {
    MOST_FRAMES = 120000,
    MOST_FUNCTIONS = 20000,
    MOST_CALLS = 60000,
    MOST_LEAVES = 30000,
    MOST_SHARES = 8
};

struct page {
    const struct format_options *options;
    struct labels labels;
    struct page_data data;
    size_t shares; /* into which the limits are divided */
};

/* The weight of a pair: a caller and its callee, or a command and a function. */
struct pair {
    uint32_t first, second;
    uint64_t weight;
    struct subtree counted;
};

typedef TABLE(struct pair) pair_table;

static struct pair *pair_of(pair_table *pairs, uint32_t first, uint32_t second) {
    struct pair key = {first, second};
    return table_get(pairs, &key, offsetof(struct pair, weight));
}

static struct cutoff cutoff_for_pairs(const pair_table *pairs, size_t most) {
    return cutoff_for(pairs->count ? &pairs->items->weight : NULL, pairs->count,
                      sizeof(struct pair), most);
}

/* Returns the functions' numbers by id: one more than their places, and 0 for those left out. */
static uint32_t *write_functions(struct page *page, const struct call_tree *tree) {
    const struct labels *labels = &page->labels;
    struct function_weights functions = {0};
    weigh_functions(&functions, tree, 0, labels);
    const struct function_weight *weights = functions.of;
    const uint64_t *totals =
        page->options->weigh_by_samples ? &weights->total.samples : &weights->total.period;
    struct cutoff cutoff =
        cutoff_for(totals, labels->functions.count, sizeof *weights, MOST_FUNCTIONS / page->shares);
    uint32_t *numbers = allocate(labels->functions.count, sizeof *numbers), count = 0;
    json_open_array(&page->data.json, "functions");
    vector_each (id, &functions.heaviest_first) {
        if (!cutoff_admits(&cutoff, format_weight(page->options, weights[*id].total)))
            continue;
        numbers[*id] = ++count;
        page_data_name(&page->data, labels->functions.items[*id].name);
        page_data_name(&page->data, labels->functions.items[*id].object);
        json_number(&page->data.json, NULL, labels->functions.items[*id].inlined);
        json_number(&page->data.json, NULL, format_weight(page->options, weights[*id].self));
        json_number(&page->data.json, NULL, format_weight(page->options, weights[*id].total));
    }
    json_close_array(&page->data.json);
    json_number(&page->data.json, "droppedFunctions", functions.heaviest_first.count - count);
    function_weights_deinit(&functions);
    return numbers;
}

static int compare_numbers(const void *left, const void *right, void *context) {
    const struct pair *a = left, *b = right;
    (void)context;
    return a->first != b->first ? COMPARE(a->first, b->first) : COMPARE(a->second, b->second);
}

/* A sample counts once for a call, however often its stack has it. */
static void write_calls(struct page *page, const struct flame_graph *graph,
                        const uint32_t *numbers) {
    const struct call_node *nodes = graph->tree->nodes;
    const struct label *labels = page->labels.all.items;
    pair_table calls = {0};
    for (uint32_t node = 1; node < graph->tree->count; node++) {
        uint32_t parent = nodes[node].parent;
        if (!parent || !nodes[parent].parent)
            continue;
        uint32_t caller = numbers[labels[nodes[parent].label].function],
                 callee = numbers[labels[nodes[node].label].function];
        struct pair *call = caller && callee ? pair_of(&calls, caller - 1, callee - 1) : NULL;
        if (call && is_outermost(&call->counted, graph->tree, node))
            call->weight += graph->weights[node];
    }
    struct cutoff cutoff = cutoff_for_pairs(&calls, MOST_CALLS / page->shares);
    uint64_t dropped = 0;
    vector_sort(&calls, compare_numbers, NULL);
    json_open_array(&page->data.json, "calls");
    vector_each (call, &calls) {
        if (!cutoff_admits(&cutoff, call->weight)) {
            dropped++;
            continue;
        }
        json_number(&page->data.json, NULL, call->first);
        json_number(&page->data.json, NULL, call->second);
        json_number(&page->data.json, NULL, call->weight);
    }
    json_close_array(&page->data.json);
    json_number(&page->data.json, "droppedCalls", dropped);
    table_deinit(&calls);
}

/* A row of the hierarchy, in labels.strings. No name stands for all that were too light to list. */
struct leaf {
    string_id command, object, name, unused;
    uint64_t weight;
};

static int compare_leaves(const void *left, const void *right, void *strings) {
    const struct leaf *a = left, *b = right;
    int order = compare_strings(strings, a->command, b->command);
    order = order ? order : compare_strings(strings, a->object, b->object);
    return order ? order : compare_strings(strings, a->name, b->name);
}

static void write_hierarchy(struct page *page, const struct call_tree *tree) {
    const struct labels *labels = &page->labels;
    const struct profile *profile = labels->profile;
    pair_table selves = {0};
    TABLE(struct leaf) leaves = {0};
    vector_each (ending, &tree->endings) {
        const struct entry *entry = &profile->entries.items[ending->entry];
        label_id symbol = labels_of(labels, ending->sampled).items[0];
        pair_of(
            &selves,
            command_label(labels, profile->contexts.items[entry->context].values[ATTRIBUTE_COMM]),
            labels->all.items[symbol].function)
            ->weight += format_weight(page->options, entry->weight);
    }
    uint64_t least = cutoff_for_pairs(&selves, MOST_LEAVES / page->shares).least;
    vector_each (self, &selves) {
        const struct function *function = &labels->functions.items[self->second];
        struct leaf key = {self->first, function->object,
                           self->weight < least ? 0 : function->name};
        table_get(&leaves, &key, offsetof(struct leaf, weight))->weight += self->weight;
    }
    vector_sort(&leaves, compare_leaves, &labels->strings);
    json_open_array(&page->data.json, "hierarchy");
    vector_each (leaf, &leaves) {
        page_data_name(&page->data, leaf->command);
        page_data_name(&page->data, leaf->object);
        page_data_name(&page->data, leaf->name);
        json_number(&page->data.json, NULL, leaf->weight);
    }
    json_close_array(&page->data.json);
    table_deinit(&selves);
    table_deinit(&leaves);
}

static void write_event(struct page *page, struct selection *selection) {
    struct call_tree tree;
    struct flame_graph graph;
    call_tree_init(&tree, &page->labels, by_command(selection));
    flame_graph_of_event(&graph, &tree, &page->labels, selection, page->options,
                         MOST_FRAMES / page->shares);
    json_open_object(&page->data.json, NULL);
    json_text(&page->data.json, "name", selection->name);
    json_number(&page->data.json, "samples", selection->has_counts ? selection->total.samples : 0);
    page_data_flame_graph(&page->data, &graph);
    uint32_t *numbers = write_functions(page, &tree);
    write_calls(page, &graph, numbers);
    write_hierarchy(page, &tree);
    json_close_object(&page->data.json);
    free(numbers);
    flame_graph_deinit(&graph);
    call_tree_deinit(&tree);
}

static void write_trust(struct json *json, const struct profile *profile) {
    struct trust trust;
    trust_init(&trust, profile);
    json_open_array(json, "remarks");
    char *idle = describe_idle_threads(profile);
    if (idle)
        json_text(json, NULL, idle);
    free(idle);
    if (profile->damaged)
        json_text(json, NULL, "An input was damaged or unfinished; this is what was intact.");
    vector_each (remark, &trust.remarks.lines.strings) {
        char *text = printable_copy(remark->text);
        json_text(json, NULL, text);
        free(text);
    }
    if (!profile->damaged && !trust.remarks.lines.strings.count)
        json_text(json, NULL,
                  profile->entries.count
                      ? "No samples were lost, and few or none are unnamed or cut short."
                      : "There are no samples.");
    json_close_array(json);
    trust_deinit(&trust);
}

static void begin_page(struct page_data *data, struct output *output,
                       const struct interner *strings) {
    output_format(output, "%s<style>\n%s%s</style>\n<script id=\"data\" type=\"application/json\">",
                  page_html, flame_css, page_css);
    page_data_begin(data, output, strings);
}

static void end_page(struct page_data *data, const char *title, grid_list *tables) {
    json_text(&data->json, "tablesTitle", title);
    json_open_array(&data->json, "tables");
    vector_each (table, tables) {
        page_data_grid(data, table);
        grid_deinit(table);
    }
    json_close_array(&data->json);
    page_data_end(data);
    vector_deinit(tables);
    output_format(data->json.output, "</script>\n<script>\n%s%s</script>\n", flame_js, page_js);
}

static bool write_html(const struct profile *profile, const struct format_job *job) {
    size_t count;
    struct selection *events = select_all_for_format(profile, job, &count);
    if (!events)
        return false;
    struct page page = {job->options, .shares = count < MOST_SHARES ? count : MOST_SHARES};
    struct label_options options = job->options->labels;
    options.grouping = GROUP_BY_NAME_AND_OBJECT;
    labels_init(&page.labels, profile, &options);
    begin_page(&page.data, job->output, &page.labels.strings);
    write_trust(&page.data.json, profile);
    json_open_array(&page.data.json, "events");
    for (size_t i = 0; i < count; i++)
        write_event(&page, &events[i]);
    json_close_array(&page.data.json);
    grid_list tables = {0};
    add_c2c_tables(&tables, profile, job->options);
    end_page(&page.data, "Cache lines", &tables);
    labels_deinit(&page.labels);
    selections_destroy(events, count);
    return true;
}

static void write_said(struct json *json, const char *key, char *text) {
    json_text(json, key, text);
    free(text);
}

static void write_diff_html(const struct diff_job *job) {
    const struct comparison *comparison = job->comparison;
    const char *event = comparison->ledger.sides->event;
    struct page_data data;
    struct json *json = &data.json;
    struct flame_graph graph;
    struct output findings = {0};
    begin_page(&data, job->output, &comparison->ledger.labels.strings);
    write_said(json, "verdict", plain_words(comparison, say_verdict));
    write_findings(comparison, &findings);
    output_char(&findings, 0);
    write_said(json, "findings", findings.buffer);
    json_open_array(json, "remarks");
    write_said(json, NULL, plain_words(comparison, say_scope));
    json_close_array(json);
    json_open_array(json, "events");
    json_open_object(json, NULL);
    json_text(json, "name", event ? event : "Comparison");
    flame_graph_of_comparison(&graph, comparison, MOST_FRAMES);
    page_data_flame_graph(&data, &graph);
    flame_graph_deinit(&graph);
    json_close_object(json);
    json_close_array(json);
    grid_list tables = {0};
    vector_push(&tables, changes_grid(comparison, job->top));
    vector_push(&tables, runs_grid(comparison));
    if (!vector_last(&tables).rows.count)
        grid_deinit(&tables.items[--tables.count]);
    end_page(&data, "Changes", &tables);
}

const struct format html_format = {"html",
                                   ".html",
                                   "one page with the flame graph, functions and hierarchy",
                                   .write = write_html,
                                   .write_diff = write_diff_html,
                                   .wants_memory = true};
