#include "aggregate/views/keyed_tree.h"

#include "base/sort.h"

struct root_class {
    event_id event;
    uint32_t keys;
};

enum { RECENT_CONTEXTS = 256 };

struct sorting {
    struct keyed_tree *tree;
    const bool *chosen;
    key_set wanted;
    struct key_sources sources;
    TABLE(struct root_class) classes;
    struct {
        struct entry entry;
        uint32_t class; /* plus one */
    } recent[RECENT_CONTEXTS];
};

static uint32_t classify(void *context, const struct entry *entry) {
    struct sorting *sorting = context;
    const struct entry *last = &sorting->recent[entry->context % RECENT_CONTEXTS].entry;
    uint32_t *known = &sorting->recent[entry->context % RECENT_CONTEXTS].class;
    const bool *zoomed = sorting->tree->options->zoomed;
    if ((sorting->chosen && !sorting->chosen[entry->event]) ||
        (zoomed && !zoomed[entry - sorting->tree->naming->profile->entries.items]))
        return NOT_FOUND;
    if (*known && last->event == entry->event && last->context == entry->context &&
        last->time == entry->time && last->access == entry->access &&
        !(sorting->wanted & (BRANCH_KEYS | 1 << FIELD_PARENT)))
        return *known - 1;
    struct sample_keys keys =
        keys_of_sample(sorting->wanted, sorting->tree->naming, entry, &sorting->sources);
    struct root_class class = {entry->event,
                               table_intern(&sorting->tree->sample_keys, &keys, sizeof keys)};
    sorting->recent[entry->context % RECENT_CONTEXTS].entry = *entry;
    *known = 1 + table_intern(&sorting->classes, &class, sizeof class);
    return *known - 1;
}

void keyed_tree_init(struct keyed_tree *tree, struct naming *naming, const struct layout *layout,
                     const struct view_options *options, const bool *chosen, unsigned threads) {
    *tree = (struct keyed_tree){naming, layout, options};
    struct sorting sorting = {
        tree, chosen, keys_down_to(layout, layout->levels), {.label_names = layout->label_names}};
    if (layout->level_of[FIELD_PARENT])
        sorting.sources.parent_of_stack =
            find_parents(naming, options->parent ? options->parent : DEFAULT_PARENT_PATTERN);
    call_tree_init_loosely(&tree->calls, naming, (struct classifier){classify, &sorting}, threads);
    EACH_CHILD (root, &tree->calls, 0) {
        struct root_class class = sorting.classes.items[tree->calls.nodes[root].name];
        struct keyed_root *last = tree->roots.count ? &vector_last(&tree->roots) : NULL;
        if (last && last->event == class.event && last->keys == class.keys)
            last->end = tree->calls.nodes[root].end;
        else
            vector_push(&tree->roots, (struct keyed_root){class.event, root,
                                                          tree->calls.nodes[root].end, class.keys});
    }
    vector_sort_by_key(&tree->roots);
    table_deinit(&sorting.classes);
    free(sorting.sources.parent_of_stack);
    tree->row_of_name = allocate(naming->all.count, sizeof *tree->row_of_name);
}

void keyed_tree_deinit(struct keyed_tree *tree) {
    call_tree_deinit(&tree->calls);
    table_deinit(&tree->sample_keys);
    vector_deinit(&tree->roots);
    free(tree->row_of_name);
}

struct root_span roots_of_event(const struct keyed_tree *tree, event_id event) {
    size_t first = event ? vector_count_up_to(&tree->roots, event - 1) : 0,
           end = vector_count_up_to(&tree->roots, event);
    return (struct root_span){first < end ? &tree->roots.items[first] : NULL, end - first};
}
