/* One page that needs nothing else. This writes its data; page.js draws it. */
#include "aggregate/trust.h"
#include "base/text.h"
#include "formats/c2c/tables.h"
#include "formats/diff/diff.h"
#include "formats/web/assets.h"
#include "formats/web/picture.h"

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
    struct json json;
    size_t shares; /* into which the limits are divided */
};

/* The weight of a pair: a caller and its callee, or a command and a function. */
struct pair {
    uint32_t first, second;
    uint64_t weight;
    uint64_t on_path;
};

typedef TABLE(struct pair) pair_table;

static struct pair *pair_of(pair_table *pairs, uint32_t first, uint32_t second) {
    struct pair key = {first, second};
    return table_get(pairs, &key, offsetof(struct pair, weight));
}

static uint64_t least_pair(const pair_table *pairs, size_t most) {
    return pairs->count
               ? least_to_keep(&pairs->items->weight, pairs->count, sizeof(struct pair), most)
               : 1;
}

/* Returns the functions' numbers by id: one more than their places, and 0 for those left out. */
static uint32_t *write_functions(struct page *page, const struct call_tree *tree) {
    const struct labels *labels = &page->labels;
    struct function_weight *weights = call_tree_functions(tree, labels);
    function_list functions = functions_by_weight(labels, weights);
    const uint64_t *totals =
        page->options->weigh_by_samples ? &weights->total.samples : &weights->total.period;
    uint64_t least = least_to_keep(totals, labels->functions.count, sizeof *weights,
                                   MOST_FUNCTIONS / page->shares);
    uint32_t *numbers = allocate(labels->functions.count, sizeof *numbers), count = 0;
    json_open(&page->json, "functions", '[');
    vector_each (id, &functions) {
        if (format_weight(page->options, weights[*id].total) < least)
            continue;
        numbers[*id] = ++count;
        json_name(&page->json, labels->functions.items[*id].name);
        json_name(&page->json, labels->functions.items[*id].object);
        json_number(&page->json, NULL, labels->functions.items[*id].inlined);
        json_number(&page->json, NULL, format_weight(page->options, weights[*id].self));
        json_number(&page->json, NULL, format_weight(page->options, weights[*id].total));
    }
    json_close(&page->json, ']');
    json_number(&page->json, "droppedFunctions", functions.count - count);
    vector_deinit(&functions);
    free(weights);
    return numbers;
}

static int compare_numbers(const void *left, const void *right, void *context) {
    const struct pair *a = left, *b = right;
    (void)context;
    return a->first != b->first ? COMPARE(a->first, b->first) : COMPARE(a->second, b->second);
}

/* A sample counts once for a call, however often its stack has it. */
static void write_calls(struct page *page, const struct picture *picture, const uint32_t *numbers) {
    const struct prefix_node *nodes = picture->tree->tree.nodes.items;
    const struct label *labels = page->labels.all.items;
    pair_table calls = {0};
    for (struct tree_walk walk = {.tree = picture->tree}; tree_walk_next(&walk);) {
        uint32_t parent = nodes[walk.node].parent;
        if (!parent || !nodes[parent].parent)
            continue;
        uint32_t caller = numbers[labels[nodes[parent].label].function],
                 callee = numbers[labels[nodes[walk.node].label].function];
        struct pair *call = caller && callee ? pair_of(&calls, caller - 1, callee - 1) : NULL;
        if (call && walk.is_leaving)
            call->on_path--;
        else if (call && !call->on_path++)
            call->weight += picture->weights[walk.node];
    }
    uint64_t least = least_pair(&calls, MOST_CALLS / page->shares), dropped = 0;
    vector_sort(&calls, compare_numbers, NULL);
    json_open(&page->json, "calls", '[');
    vector_each (call, &calls) {
        dropped += call->weight < least;
        if (call->weight < least)
            continue;
        json_number(&page->json, NULL, call->first);
        json_number(&page->json, NULL, call->second);
        json_number(&page->json, NULL, call->weight);
    }
    json_close(&page->json, ']');
    json_number(&page->json, "droppedCalls", dropped);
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
        label_id symbol =
            labels_of(labels, profile->stacks.nodes.items[entry->stack].label).items[0];
        pair_of(&selves, command_label(labels, profile->contexts.items[entry->context].comm),
                labels->all.items[symbol].function)
            ->weight += format_weight(page->options, entry->weight);
    }
    uint64_t least = least_pair(&selves, MOST_LEAVES / page->shares);
    vector_each (self, &selves) {
        const struct function *function = &labels->functions.items[self->second];
        struct leaf key = {self->first, function->object,
                           self->weight < least ? 0 : function->name};
        table_get(&leaves, &key, offsetof(struct leaf, weight))->weight += self->weight;
    }
    vector_sort(&leaves, compare_leaves, &labels->strings);
    json_open(&page->json, "hierarchy", '[');
    vector_each (leaf, &leaves) {
        json_name(&page->json, leaf->command);
        json_name(&page->json, leaf->object);
        json_name(&page->json, leaf->name);
        json_number(&page->json, NULL, leaf->weight);
    }
    json_close(&page->json, ']');
    table_deinit(&selves);
    table_deinit(&leaves);
}

static void write_event(struct page *page, struct selection *selection) {
    struct call_tree tree;
    struct picture picture;
    call_tree_init(&tree, &page->labels, by_command(selection));
    picture_of_event(&picture, &tree, &page->labels, selection, page->options,
                     MOST_FRAMES / page->shares);
    json_open(&page->json, NULL, '{');
    json_text(&page->json, "name", selection->name);
    json_number(&page->json, "samples", selection->has_counts ? selection->total.samples : 0);
    json_picture(&page->json, &picture);
    uint32_t *numbers = write_functions(page, &tree);
    write_calls(page, &picture, numbers);
    write_hierarchy(page, &tree);
    json_close(&page->json, '}');
    free(numbers);
    picture_deinit(&picture);
    call_tree_deinit(&tree);
}

static void write_trust(struct json *json, const struct profile *profile) {
    struct trust trust;
    trust_init(&trust, profile);
    json_open(json, "remarks", '[');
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
    json_close(json, ']');
    trust_deinit(&trust);
}

static void begin_page(struct json *json, struct output *output, const struct interner *strings) {
    output_format(output, "%s<style>\n%s%s</style>\n<script id=\"data\" type=\"application/json\">",
                  page_html, flame_css, page_css);
    json_begin(json, output, strings);
}

static void end_page(struct json *json, const char *title, grid_list *tables) {
    json_text(json, "tablesTitle", title);
    json_open(json, "tables", '[');
    vector_each (table, tables) {
        json_grid(json, table);
        grid_deinit(table);
    }
    json_close(json, ']');
    json_end(json);
    vector_deinit(tables);
    output_format(json->output, "</script>\n<script>\n%s%s</script>\n", flame_js, page_js);
}

bool write_html(const struct profile *profile, const struct format_job *job) {
    size_t count;
    struct selection *events = select_all_for_format(profile, job, &count);
    if (!events)
        return false;
    struct page page = {job->options, .shares = count < MOST_SHARES ? count : MOST_SHARES};
    struct label_options options = job->options->labels;
    options.grouping = GROUP_BY_NAME_AND_OBJECT;
    labels_init(&page.labels, profile, &options);
    begin_page(&page.json, job->output, &page.labels.strings);
    write_trust(&page.json, profile);
    json_open(&page.json, "events", '[');
    for (size_t i = 0; i < count; i++)
        write_event(&page, &events[i]);
    json_close(&page.json, ']');
    grid_list tables = {0};
    add_c2c_tables(&tables, profile, job->options);
    end_page(&page.json, "Cache lines", &tables);
    labels_deinit(&page.labels);
    selections_destroy(events, count);
    return true;
}

void write_diff_html(const struct diff_job *job) {
    static void (*const remarks[])(const struct comparison *,
                                   struct output *) = {write_diff_outcome, write_diff_scope};
    const struct comparison *comparison = job->comparison;
    struct json json;
    struct picture picture;
    begin_page(&json, job->output, &comparison->labels.strings);
    json_open(&json, "remarks", '[');
    for (size_t i = 0; i < COUNT_OF(remarks); i++) {
        struct output text = {0};
        remarks[i](comparison, &text);
        output_char(&text, 0);
        json_text(&json, NULL, text.buffer);
        output_discard(&text);
    }
    json_close(&json, ']');
    json_open(&json, "events", '[');
    json_open(&json, NULL, '{');
    json_text(&json, "name", comparison->event ? comparison->event : "Comparison");
    picture_of_comparison(&picture, comparison, MOST_FRAMES);
    json_picture(&json, &picture);
    picture_deinit(&picture);
    json_close(&json, '}');
    json_close(&json, ']');
    grid_list tables = {0};
    vector_push(&tables, diff_grid(comparison, job->top, true));
    end_page(&json, "Changes", &tables);
}
