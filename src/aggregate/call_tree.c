#include "aggregate/call_tree.h"

#include "base/parallel.h"
#include "base/sort.h"

struct classified {
    uint64_t class; /* doubled, plus one for a marked cut */
    uint64_t entry;
};

/* Few enough to stay in the CPU's cache, which a whole hash table does not. */
enum { RECENT_BRANCHES = 1 << 13 };
enum { AHEAD = 6, LEAST_FOR_A_THREAD = 16 << 10, MOST_DRAFTS = 8 };

struct recent_branch {
    struct prefix_node key;
    uint32_t node;
};

/* The tree of some entries, in the order of making. */
struct draft {
    const struct naming *naming;
    const struct classified *entries, *entries_end;
    struct recent_branch *recent; /* in a loose tree, the only ones that are found again */
    struct prefix_tree tree;
    struct tree_ending *endings;
    uint32_t *node_of_stack; /* stale if it is before the present root */
    VECTOR(stack_id) pending;
    /* Its place in the whole tree. */
    struct call_tree *whole;
    uint32_t first_node, first_ending;
};

static inline uint32_t child_of(struct draft *draft, uint32_t parent, name_id name) {
    if (!draft->recent)
        return prefix_tree_child(&draft->tree, parent, name);
    struct prefix_node key = {parent, name};
    uint32_t added = (uint32_t)draft->tree.nodes.count;
    if (parent + 1 != added) {
        struct recent_branch *recent = &draft->recent[hash_key(&key, sizeof key) % RECENT_BRANCHES];
        if (!memcmp(&recent->key, &key, sizeof key))
            return recent->node;
        bool is_next = is_followed_by(&draft->tree, parent, name);
        *recent = (struct recent_branch){key, is_next ? parent + 1 : added};
        if (is_next)
            return parent + 1;
    }
    return prefix_tree_add(&draft->tree, key);
}

static uint32_t translate(struct draft *draft, uint32_t root, stack_id stack) {
    const struct prefix_node *stacks = draft->naming->profile->stacks.nodes.items;
    for (; stack && draft->node_of_stack[stack] < root; stack = stacks[stack].parent)
        vector_push(&draft->pending, stack);
    uint32_t node = stack ? draft->node_of_stack[stack] : root;
    while (draft->pending.count) {
        stack = draft->pending.items[--draft->pending.count];
        struct name_span span = names_of(draft->naming, stacks[stack].item);
        for (uint32_t i = 0; i < span.count; i++)
            node = child_of(draft, node, span.items[i]);
        draft->node_of_stack[stack] = node;
    }
    return node;
}

static void prefetch_tail(const struct draft *draft, stack_id first) {
    const struct prefix_tree *stacks = &draft->naming->profile->stacks;
    if (first < stacks->nodes.count)
        prefetch(&draft->node_of_stack[stacks->nodes.items[first].parent]);
}

static void make_draft(void *drafts, size_t index, unsigned worker) {
    struct draft draft = ((struct draft *)drafts)[index];
    const struct profile *profile = draft.naming->profile;
    (void)worker;
    draft.node_of_stack = allocate(profile->stacks.nodes.count, sizeof *draft.node_of_stack);
    uint32_t root = 0;
    for (const struct classified *item = draft.entries; item < draft.entries_end; item++) {
        if (!root || item->class != item[-1].class) {
            root = prefix_tree_child(&draft.tree, 0, (uint32_t)(item->class / 2));
            if (item->class % 2)
                root = prefix_tree_child(&draft.tree, root, draft.naming->cut);
        }
        stack_id stack = profile->entries.items[item->entry].stack;
        /* A stack mostly adds a tail to the earlier ones, which starts where the last one ended. */
        if (draft.entries_end - item > AHEAD)
            prefetch_tail(&draft, profile->entries.items[item[AHEAD].entry].stack + 1);
        draft.endings[item - draft.entries] =
            (struct tree_ending){(uint32_t)item->entry, translate(&draft, root, stack),
                                 profile->stacks.nodes.items[stack].item};
    }
    vector_deinit(&draft.pending);
    free(draft.node_of_stack);
    free(draft.recent);
    prefix_tree_seal(&draft.tree);
    ((struct draft *)drafts)[index] = draft;
}

/* Leaves each drafted node's new number in its name. */
static void place_nodes(const struct draft *draft) {
    struct prefix_node *drafted = draft->tree.nodes.items;
    uint32_t count = (uint32_t)draft->tree.nodes.count;
    /* The size of a subtree until it is placed, and then where its next child goes. */
    uint32_t *room = allocate(count, sizeof *room);
    for (uint32_t node = count - 1; node > 0; node--)
        room[drafted[node].parent] += ++room[node];
    room[0] = draft->first_node;
    for (uint32_t node = 1; node < count; node++) {
        uint32_t parent = drafted[node].parent, place = room[parent];
        room[parent] += room[node];
        draft->whole->nodes[place] =
            (struct call_node){drafted[parent].item, drafted[node].item, room[parent], 0};
        drafted[node].item = place;
        room[node] = place + 1;
    }
    free(room);
}

/* Leaves each ending's own weight in `before`. */
static void place_endings(const struct draft *draft) {
    const struct entry *entries = draft->naming->profile->entries.items;
    struct call_tree *tree = draft->whole;
    size_t count = (size_t)(draft->entries_end - draft->entries);
    for (struct tree_ending *ending = draft->endings; ending < draft->endings + count; ending++) {
        ending->node = draft->tree.nodes.items[ending->node].item;
        tree->nodes[ending->node].first_ending++;
    }
    struct call_node *nodes = &tree->nodes[draft->first_node];
    for (uint32_t i = 0, end = draft->first_ending; i + 1 < draft->tree.nodes.count; i++)
        nodes[i].first_ending = end += nodes[i].first_ending;
    while (count--) {
        struct tree_ending ending = draft->endings[count];
        uint32_t place = --tree->nodes[ending.node].first_ending;
        tree->endings.items[place] = ending;
        tree->before[place + 1] = entries[ending.entry].weight;
    }
}

static void place_draft(void *drafts, size_t index, unsigned worker) {
    struct draft *draft = &((struct draft *)drafts)[index];
    (void)worker;
    place_nodes(draft);
    place_endings(draft);
    prefix_tree_deinit(&draft->tree);
    free(draft->endings);
}

/* Each of `threads` drafts a share of the entries, unless that is 0 for an exact tree. */
static void build(struct call_tree *tree, const struct naming *naming, struct classifier classifier,
                  unsigned threads) {
    const struct profile *profile = naming->profile;
    struct classified *entries = reallocate(NULL, profile->entries.count, sizeof *entries);
    size_t count = 0;
    for (uint32_t entry = 0; entry < profile->entries.count; entry++) {
        uint32_t class = classifier.classify(classifier.context, &profile->entries.items[entry]);
        const struct context *context =
            &profile->contexts.items[profile->entries.items[entry].context];
        if (class != NOT_FOUND)
            entries[count++] = (struct classified){
                2ULL * class + (classifier.marks_cuts && context->values[ATTRIBUTE_CUT]), entry};
    }
    sort_by_key(entries, count, sizeof *entries);
    size_t shares = count / LEAST_FOR_A_THREAD < threads ? count / LEAST_FOR_A_THREAD : threads;
    shares = shares < 1 ? 1 : shares < MOST_DRAFTS ? shares : MOST_DRAFTS;
    struct draft drafts[MOST_DRAFTS];
    for (size_t i = 0; i < shares; i++) {
        size_t first = count * i / shares, end = count * (i + 1) / shares;
        drafts[i] =
            (struct draft){naming,
                           entries + first,
                           entries + end,
                           threads ? allocate(RECENT_BRANCHES, sizeof *drafts->recent) : NULL,
                           .endings = reallocate(NULL, end - first, sizeof *drafts->endings),
                           .whole = tree,
                           .first_ending = (uint32_t)first};
        prefix_tree_init(&drafts[i].tree);
        vector_reserve(&drafts[i].tree.nodes, profile->stacks.nodes.count * 5 / 4 / shares);
    }
    parallel_for(threads, shares, make_draft, drafts);
    size_t nodes = 1;
    for (size_t i = 0; i < shares; i++) {
        drafts[i].first_node = (uint32_t)nodes;
        nodes += drafts[i].tree.nodes.count - 1;
    }
    if (nodes >= NOT_FOUND)
        out_of_memory();
    *tree = (struct call_tree){reallocate(NULL, nodes + 1, sizeof *tree->nodes), (uint32_t)nodes,
                               .before = reallocate(NULL, count + 1, sizeof *tree->before)};
    vector_reserve(&tree->endings, count);
    tree->endings.count = count;
    tree->nodes[0] = (struct call_node){.end = tree->count};
    tree->nodes[nodes] = (struct call_node){.first_ending = (uint32_t)count};
    parallel_for(threads, shares, place_draft, drafts);
    tree->before[0] = (struct weight){0};
    for (size_t i = 0; i < count; i++)
        weight_add(&tree->before[i + 1], tree->before[i]);
    free(entries);
}

void call_tree_init(struct call_tree *tree, const struct naming *naming,
                    struct classifier classifier) {
    build(tree, naming, classifier, 0);
}

void call_tree_init_loosely(struct call_tree *tree, const struct naming *naming,
                            struct classifier classifier, unsigned threads) {
    build(tree, naming, classifier, threads ? threads : 1);
}

void call_tree_deinit(struct call_tree *tree) {
    free(tree->nodes);
    vector_deinit(&tree->endings);
    free(tree->before);
    *tree = (struct call_tree){0};
}
