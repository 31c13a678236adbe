#include "aggregate/call_tree.h"

#include "base/sort.h"

struct classified {
    uint64_t class, entry;
};

/* Few enough to stay in the CPU's cache, which a whole hash table does not. */
enum { RECENT_BRANCHES = 1 << 13 };
enum { AHEAD = 6 };

struct recent_branch {
    struct prefix_node key;
    uint32_t node;
};

/* The tree in the order of making. */
struct draft {
    const struct labels *labels;
    struct prefix_tree tree;
    VECTOR(struct tree_ending) endings;
    uint32_t *node_of_stack; /* stale if it is before the present root */
    VECTOR(stack_id) pending;
    struct recent_branch *recent; /* in a loose tree, the only ones that are found again */
};

static inline uint32_t child_of(struct draft *draft, uint32_t parent, label_id label) {
    if (!draft->recent)
        return prefix_tree_child(&draft->tree, parent, label);
    struct prefix_node key = {parent, label};
    uint32_t added = (uint32_t)draft->tree.nodes.count;
    if (parent + 1 != added) {
        struct recent_branch *recent = &draft->recent[hash_key(&key, sizeof key) % RECENT_BRANCHES];
        if (!memcmp(&recent->key, &key, sizeof key))
            return recent->node;
        *recent = (struct recent_branch){key, added};
    }
    return prefix_tree_add(&draft->tree, key);
}

static uint32_t translate(struct draft *draft, uint32_t root, stack_id stack) {
    const struct prefix_node *stacks = draft->labels->profile->stacks.nodes.items;
    for (; stack && draft->node_of_stack[stack] < root; stack = stacks[stack].parent)
        vector_push(&draft->pending, stack);
    uint32_t node = stack ? draft->node_of_stack[stack] : root;
    while (draft->pending.count) {
        stack = draft->pending.items[--draft->pending.count];
        struct label_span span = labels_of(draft->labels, stacks[stack].label);
        for (uint32_t i = 0; i < span.count; i++)
            node = child_of(draft, node, span.items[i]);
        draft->node_of_stack[stack] = node;
    }
    return node;
}

static void prefetch_tail(const struct draft *draft, stack_id first) {
    const struct prefix_tree *stacks = &draft->labels->profile->stacks;
    if (first < stacks->nodes.count)
        prefetch(&draft->node_of_stack[stacks->nodes.items[first].parent]);
}

static void draft_tree(struct draft *draft, struct classifier classifier) {
    const struct profile *profile = draft->labels->profile;
    VECTOR(struct classified) classified = {0};
    vector_reserve(&classified, profile->entries.count);
    for (uint32_t entry = 0; entry < profile->entries.count; entry++) {
        uint32_t class = classifier.classify(classifier.context, &profile->entries.items[entry]);
        if (class != NOT_FOUND)
            vector_push(&classified, (struct classified){class, entry});
    }
    vector_sort_by_key(&classified);
    prefix_tree_init(&draft->tree);
    vector_reserve(&draft->tree.nodes, profile->stacks.nodes.count + 1);
    vector_reserve(&draft->endings, classified.count);
    draft->node_of_stack = allocate(profile->stacks.nodes.count, sizeof *draft->node_of_stack);
    uint32_t root = 0;
    vector_each (item, &classified) {
        if (!root || item->class != item[-1].class)
            root = prefix_tree_child(&draft->tree, 0, (uint32_t)item->class);
        stack_id stack = profile->entries.items[item->entry].stack;
        /* A stack mostly adds a tail to the earlier ones, which starts where the last one ended. */
        if (item + AHEAD < classified.items + classified.count)
            prefetch_tail(draft, profile->entries.items[item[AHEAD].entry].stack + 1);
        vector_push(&draft->endings,
                    (struct tree_ending){(uint32_t)item->entry, translate(draft, root, stack),
                                         profile->stacks.nodes.items[stack].label});
    }
    vector_deinit(&classified);
    vector_deinit(&draft->pending);
    free(draft->node_of_stack);
    prefix_tree_seal(&draft->tree);
}

/* Leaves each drafted node's new number in its label. */
static void place_nodes(struct call_tree *tree, struct prefix_node *drafted) {
    /* The size of a subtree until it is placed, and then where its next child goes. */
    uint32_t *room = allocate(tree->count, sizeof *room);
    for (uint32_t node = tree->count - 1; node > 0; node--)
        room[drafted[node].parent] += ++room[node];
    tree->nodes = allocate(tree->count + 1, sizeof *tree->nodes);
    tree->nodes[0].end = tree->count;
    room[0] = 1;
    for (uint32_t node = 1; node < tree->count; node++) {
        uint32_t parent = drafted[node].parent, place = room[parent];
        room[parent] += room[node];
        tree->nodes[place] =
            (struct call_node){drafted[parent].label, drafted[node].label, room[parent], 0};
        drafted[node].label = place;
        room[node] = place + 1;
    }
    free(room);
}

static void place_endings(struct call_tree *tree, struct draft *draft) {
    const struct entry *entries = draft->labels->profile->entries.items;
    size_t count = draft->endings.count;
    vector_each (ending, &draft->endings) {
        ending->node = draft->tree.nodes.items[ending->node].label;
        tree->nodes[ending->node].first_ending++;
    }
    for (uint32_t node = 1; node <= tree->count; node++)
        tree->nodes[node].first_ending += tree->nodes[node - 1].first_ending;
    vector_extend(&tree->endings, count);
    tree->before = allocate(count + 1, sizeof *tree->before);
    for (size_t i = count; i--;) {
        struct tree_ending ending = draft->endings.items[i];
        uint32_t place = --tree->nodes[ending.node].first_ending;
        tree->endings.items[place] = ending;
        tree->before[place + 1] = entries[ending.entry].weight;
    }
    for (size_t i = 0; i < count; i++)
        weight_add(&tree->before[i + 1], tree->before[i]);
}

static void build(struct call_tree *tree, struct draft draft, struct classifier classifier) {
    draft_tree(&draft, classifier);
    free(draft.recent);
    *tree = (struct call_tree){.count = (uint32_t)draft.tree.nodes.count};
    place_nodes(tree, draft.tree.nodes.items);
    place_endings(tree, &draft);
    prefix_tree_deinit(&draft.tree);
    vector_deinit(&draft.endings);
}

void call_tree_init(struct call_tree *tree, const struct labels *labels,
                    struct classifier classifier) {
    build(tree, (struct draft){labels}, classifier);
}

void call_tree_init_loosely(struct call_tree *tree, const struct labels *labels,
                            struct classifier classifier) {
    build(tree,
          (struct draft){labels, .recent = allocate(RECENT_BRANCHES, sizeof(struct recent_branch))},
          classifier);
}

void call_tree_deinit(struct call_tree *tree) {
    free(tree->nodes);
    vector_deinit(&tree->endings);
    free(tree->before);
    *tree = (struct call_tree){0};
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

void weigh_functions(struct function_weights *weights, const struct call_tree *tree, uint32_t top,
                     const struct labels *labels) {
    if (!weights->of) {
        weights->of = allocate(labels->functions.count, sizeof *weights->of);
        weights->counted = allocate(labels->functions.count, sizeof *weights->counted);
    }
    vector_each (function, &weights->heaviest_first) {
        weights->of[*function] = (struct function_weight){0};
        weights->counted[*function] = (struct subtree){0};
    }
    weights->heaviest_first.count = 0;
    uint32_t end = tree->nodes[top].end;
    for (uint32_t node = top; node < end; node++) {
        if (!tree->nodes[node].parent)
            continue;
        function_id function = labels->all.items[tree->nodes[node].label].function;
        if (!weights->counted[function].size)
            vector_push(&weights->heaviest_first, function);
        if (is_outermost(&weights->counted[function], tree, node))
            weight_add(&weights->of[function].total, node_total(tree, node));
    }
    for (uint32_t i = tree->nodes[top].first_ending; i < tree->nodes[end].first_ending; i++) {
        label_id symbol = labels_of(labels, tree->endings.items[i].sampled).items[0];
        weight_add(&weights->of[labels->all.items[symbol].function].self,
                   endings_weight(tree, i, i + 1));
    }
    vector_sort(&weights->heaviest_first, compare_heaviest_first,
                (&(struct weighing){labels, weights->of}));
}

void function_weights_deinit(struct function_weights *weights) {
    vector_deinit(&weights->heaviest_first);
    free(weights->of);
    free(weights->counted);
}
