/* Folded stacks: "command;outer;inner weight", in the order of their bytes. */
#include <inttypes.h>
#include <math.h>
#include <stdio.h>

#include "formats/import/folded.h"
#include "gate/comparison.h"

/*
 * A node gives up to two items: its own line, and all the lines below it, which start with its
 * name and a semicolon. Sorting a node's items by those bytes sorts the whole output.
 */
struct item {
    struct string name;
    uint32_t node;
    uint32_t prefix_length;
    char ending[44]; /* ";" or the weights */
};

struct folder {
    const struct call_tree *tree;
    const struct naming *naming;
    const uint64_t *weights;
    unsigned columns;
    VECTOR(struct item) pending; /* the next one is last */
};

static uint8_t item_byte(const struct item *item, size_t place) {
    return (uint8_t)(place < item->name.length ? item->name.text[place]
                                               : item->ending[place - item->name.length]);
}

static int compare_backward(const void *left, const void *right) {
    const struct item *a = right, *b = left;
    size_t place = a->name.length < b->name.length ? a->name.length : b->name.length;
    int order = memcmp(a->name.text, b->name.text, place);
    for (; !order && (item_byte(a, place) || item_byte(b, place)); place++)
        order = item_byte(a, place) - item_byte(b, place);
    return order;
}

static void add_items(struct folder *folder, uint32_t parent, size_t prefix_length) {
    EACH_CHILD (node, folder->tree, parent) {
        struct item item = {.node = node, .prefix_length = (uint32_t)prefix_length, .ending = ";"};
        uint32_t id = folder->tree->nodes[item.node].name;
        if (!parent && !id) { /* an input without commands */
            add_items(folder, item.node, 0);
            continue;
        }
        string_id name =
            parent ? folder->naming->all.items[id].text : command_name(folder->naming, id);
        item.name = string_of(&folder->naming->strings, name);
        if (folder->tree->nodes[node].end > node + 1)
            vector_push(&folder->pending, item);
        const uint64_t *own = &folder->weights[(size_t)item.node * folder->columns];
        if (!own[0] && !own[folder->columns - 1])
            continue;
        if (folder->columns == 1)
            snprintf(item.ending, sizeof item.ending, " %" PRIu64 "\n", own[0]);
        else
            snprintf(item.ending, sizeof item.ending, " %" PRIu64 " %" PRIu64 "\n", own[0], own[1]);
        vector_push(&folder->pending, item);
    }
}

static void queue_children(struct folder *folder, uint32_t parent, size_t prefix_length) {
    size_t first = folder->pending.count;
    add_items(folder, parent, prefix_length);
    if (folder->pending.count - first > 1)
        qsort(folder->pending.items + first, folder->pending.count - first, sizeof(struct item),
              compare_backward);
}

/* The roots are commands. `weights` has `columns` numbers for each node, of the stacks that end
 * there. */
static void write_folded_tree(const struct call_tree *tree, const struct naming *naming,
                              const uint64_t *weights, unsigned columns, struct output *output) {
    struct folder folder = {tree, naming, weights, columns, {0}};
    VECTOR(char) line = {0};
    queue_children(&folder, 0, 0);
    while (folder.pending.count && !output_failed(output)) {
        const struct item *item = &folder.pending.items[--folder.pending.count];
        line.count = item->prefix_length;
        vector_append(&line, item->name.text, item->name.length);
        vector_append(&line, item->ending, strlen(item->ending));
        if (*item->ending == ';')
            queue_children(&folder, item->node, line.count);
        else
            output_bytes(output, line.items, line.count);
    }
    vector_deinit(&line);
    vector_deinit(&folder.pending);
}

static bool write_folded(const struct profile *profile, const struct format_job *job) {
    struct selection selection;
    if (!select_for_format(&selection, profile, job))
        return false;
    struct naming_options options = job->options->naming;
    options.grouping = GROUP_BY_NAME;
    options.no_semicolons = true;
    struct naming naming;
    struct call_tree tree;
    naming_init(&naming, profile, &options);
    call_tree_init(&tree, &naming, by_command(&selection));
    uint64_t *weights = allocate(tree.count, sizeof *weights);
    for (uint32_t node = 0; node < tree.count; node++)
        weights[node] = format_weight(job->options, node_self(&tree, node));
    write_folded_tree(&tree, &naming, weights, 1, job->output);
    free(weights);
    call_tree_deinit(&tree);
    naming_deinit(&naming);
    selection_deinit(&selection);
    return true;
}

/* Two weights, the base's and the new, for differential flame graphs. */
static void write_diff_folded(const struct diff_job *job) {
    const struct trial *trial = &job->comparison->trial;
    struct naming_options options = job->comparison->options.naming;
    struct cost_tree tree;
    options.no_semicolons = true;
    cost_tree_init(&tree, trial->sides, options);
    size_t nodes = tree.tree.count;
    uint64_t *weights = allocate(nodes, SIDES * sizeof *weights);
    vector_each (cost, &tree.costs)
        weights[(size_t)cost->node * SIDES + trial->sides->runs.items[cost->run].side] +=
            job->weigh_by_samples ? cost->weight.samples : cost->weight.period;
    /* The side with fewer runs is scaled up, so that no stack rounds to nothing. */
    const double runs[] = {(double)trial->sums[SIDE_BASE].run.count,
                           (double)trial->sums[SIDE_NEW].run.count};
    enum side fewer = runs[SIDE_BASE] < runs[SIDE_NEW] ? SIDE_BASE : SIDE_NEW;
    for (size_t node = 0; runs[SIDE_BASE] != runs[SIDE_NEW] && node < nodes; node++) {
        uint64_t *weight = &weights[node * SIDES + fewer];
        *weight = (uint64_t)fmin(round((double)*weight * runs[!fewer] / runs[fewer]), 1e19);
    }
    write_folded_tree(&tree.tree, &tree.naming, weights, SIDES, job->output);
    free(weights);
    cost_tree_deinit(&tree);
}

const struct format folded_format = {"folded",
                                     ".folded",
                                     "one line for each stack, for flame graph tools",
                                     is_folded,
                                     read_folded,
                                     write_folded,
                                     .write_diff = write_diff_folded,
                                     .other_endings = {".collapsed"},
                                     .traits = FORMAT_HAS_ONE_EVENT};
