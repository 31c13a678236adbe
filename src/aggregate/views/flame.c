#include "aggregate/views/flame.h"

struct flame_builder {
    const struct call_tree *tree;
    const struct naming *naming;
    const uint64_t *weights;
    uint64_t least;
    flame_frames pending; /* the next one is last */
};

static int compare_backward(const void *left, const void *right, void *context) {
    const struct flame_builder *builder = context;
    const struct flame_frame *a = right, *b = left;
    const struct call_node *x = &builder->tree->nodes[a->node], *y = &builder->tree->nodes[b->node];
    int order = compare_strings(&builder->naming->strings, a->name, b->name);
    if (order || !x->parent != !y->parent)
        return order ? order : COMPARE(x->parent, y->parent);
    return x->parent
               ? compare_names(builder->naming, x->name, y->name)
               : compare_strings(&builder->naming->profile->locations.strings, x->name, y->name);
}

static void add_children(struct flame_builder *builder, uint32_t parent, uint32_t depth) {
    EACH_CHILD (node, builder->tree, parent) {
        uint32_t name = builder->tree->nodes[node].name;
        if (!parent && !name)
            add_children(builder, node, depth);
        else if (builder->weights[node] >= builder->least)
            vector_push(&builder->pending,
                        (struct flame_frame){node, depth,
                                             parent ? builder->naming->all.items[name].text
                                                    : command_name(builder->naming, name)});
    }
}

flame_frames list_flame_frames(const struct call_tree *tree, const struct naming *naming,
                               const uint64_t *weights, uint64_t least) {
    struct flame_builder builder = {tree, naming, weights, least};
    flame_frames frames = {0}, *pending = &builder.pending;
    vector_push(pending, (struct flame_frame){0});
    while (pending->count) {
        struct flame_frame frame = pending->items[--pending->count];
        size_t first = pending->count;
        vector_push(&frames, frame);
        add_children(&builder, frame.node, frame.depth + 1);
        qsort_r(pending->items + first, pending->count - first, sizeof frame, compare_backward,
                &builder);
        for (size_t i = pending->count; i-- > first; frame.start += weights[pending->items[i].node])
            pending->items[i].start = frame.start;
    }
    vector_deinit(pending);
    return frames;
}
