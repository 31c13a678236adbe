#include "aggregate/call_tree.h"

#include "base/sort.h"

/* The node that a stack became, which holds only under the root that it was made for. */
struct translation {
    uint32_t root, node;
};

struct classified {
    uint64_t class, entry;
};

struct tree_builder {
    struct call_tree *tree;
    const struct labels *labels;
    struct translation *by_stack;
    VECTOR(stack_id) pending;
};

static uint32_t if_of_event(void *event, const struct entry *entry) {
    return entry->event == *(const event_id *)event ? 0 : NOT_FOUND;
}

struct classifier of_one_event(event_id *event) {
    return (struct classifier){if_of_event, event};
}

static uint32_t translate(struct tree_builder *builder, uint32_t root, stack_id stack) {
    const struct prefix_node *stacks = builder->labels->profile->stacks.nodes.items;
    for (; stack && builder->by_stack[stack].root != root; stack = stacks[stack].parent)
        vector_push(&builder->pending, stack);
    uint32_t node = stack ? builder->by_stack[stack].node : root;
    while (builder->pending.count) {
        stack = builder->pending.items[--builder->pending.count];
        struct label_span span = labels_of(builder->labels, stacks[stack].label);
        for (uint32_t i = 0; i < span.count; i++)
            node = prefix_tree_child(&builder->tree->tree, node, span.items[i]);
        builder->by_stack[stack] = (struct translation){root, node};
    }
    return node;
}

void call_tree_init(struct call_tree *tree, const struct labels *labels,
                    struct classifier classifier) {
    const struct profile *profile = labels->profile;
    *tree = (struct call_tree){0};
    prefix_tree_init(&tree->tree);
    VECTOR(struct classified) classified = {0};
    for (uint32_t entry = 0; entry < profile->entries.count; entry++) {
        uint32_t class = classifier.classify(classifier.context, &profile->entries.items[entry]);
        if (class != NOT_FOUND)
            vector_push(&classified, (struct classified){class, entry});
    }
    vector_sort_by_key(&classified);
    struct tree_builder builder = {
        tree, labels, allocate(profile->stacks.nodes.count, sizeof *builder.by_stack), {0}};
    vector_each (item, &classified) {
        uint32_t root = prefix_tree_child(&tree->tree, 0, (uint32_t)item->class);
        uint32_t node = translate(&builder, root, profile->entries.items[item->entry].stack);
        vector_push(&tree->endings, (struct tree_ending){(uint32_t)item->entry, node});
    }
    vector_deinit(&classified);
    vector_deinit(&builder.pending);
    free(builder.by_stack);

    tree->total = allocate(tree->tree.nodes.count, sizeof *tree->total);
    vector_each (ending, &tree->endings)
        weight_add(&tree->total[ending->node], profile->entries.items[ending->entry].weight);
    for (size_t node = tree->tree.nodes.count - 1; node > 0; node--)
        weight_add(&tree->total[tree->tree.nodes.items[node].parent], tree->total[node]);
    prefix_children_init(&tree->children, &tree->tree);
}

void call_tree_deinit(struct call_tree *tree) {
    prefix_tree_deinit(&tree->tree);
    prefix_children_deinit(&tree->children);
    vector_deinit(&tree->endings);
    free(tree->total);
    tree->total = NULL;
}

bool tree_walk_next(struct tree_walk *walk) {
    const struct prefix_children *children = &walk->tree->children;
    if (walk->is_leaving)
        walk->node = walk->tree->tree.nodes.items[walk->node].parent;
    else
        vector_push(&walk->next_child, children->first[walk->node]);
    walk->is_leaving = vector_last(&walk->next_child) == children->first[walk->node + 1];
    if (!walk->is_leaving)
        walk->node = children->nodes[vector_last(&walk->next_child)++];
    else if (!--walk->next_child.count) {
        vector_deinit(&walk->next_child);
        return false;
    }
    return true;
}

struct function_weight *call_tree_functions(const struct call_tree *tree,
                                            const struct labels *labels) {
    const struct profile *profile = labels->profile;
    struct function_weight *weights = allocate(labels->functions.count, sizeof *weights);
    uint32_t *on_path = allocate(labels->functions.count, sizeof *on_path);
    for (struct tree_walk walk = {.tree = tree}; tree_walk_next(&walk);) {
        const struct prefix_node *node = &tree->tree.nodes.items[walk.node];
        if (!node->parent)
            continue;
        function_id function = labels->all.items[node->label].function;
        if (walk.is_leaving)
            on_path[function]--;
        else if (!on_path[function]++)
            weight_add(&weights[function].total, tree->total[walk.node]);
    }
    free(on_path);
    vector_each (ending, &tree->endings) {
        const struct entry *entry = &profile->entries.items[ending->entry];
        label_id symbol =
            labels_of(labels, profile->stacks.nodes.items[entry->stack].label).items[0];
        weight_add(&weights[labels->all.items[symbol].function].self, entry->weight);
    }
    return weights;
}

struct weighing {
    const struct labels *labels;
    const struct function_weight *weights;
};

static int compare_heaviest_first(const void *left, const void *right, void *context) {
    const struct weighing *weighing = context;
    function_id a = *(const function_id *)left, b = *(const function_id *)right;
    int order = COMPARE(weighing->weights[b].self.period, weighing->weights[a].self.period);
    if (!order)
        order = COMPARE(weighing->weights[b].total.period, weighing->weights[a].total.period);
    return order ? order : compare_functions(weighing->labels, a, b);
}

function_list functions_by_weight(const struct labels *labels,
                                  const struct function_weight *weights) {
    function_list functions = {0};
    for (function_id id = 0; id < labels->functions.count; id++)
        if (weights[id].total.samples)
            vector_push(&functions, id);
    vector_sort(&functions, compare_heaviest_first, (&(struct weighing){labels, weights}));
    return functions;
}
