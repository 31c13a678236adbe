#include "aggregate/views/flame.h"

enum { STEP_BITS = 4, BINS = 64 << STEP_BITS };

/* Bins rise with the weight, in steps of at most 1/16. */
static unsigned bin_of(uint64_t weight) {
    unsigned shift = weight >> STEP_BITS ? 63 - STEP_BITS - (unsigned)__builtin_clzll(weight) : 0;
    return (shift << STEP_BITS) + (unsigned)(weight >> shift);
}

static uint64_t lightest_in(unsigned bin) {
    unsigned shift = bin >> STEP_BITS ? (bin >> STEP_BITS) - 1 : 0;
    return (uint64_t)(bin - (shift << STEP_BITS)) << shift;
}

struct cutoff cutoff_for(const uint64_t *weights, size_t count, size_t stride, size_t most) {
    struct {
        size_t count;
        uint64_t greatest;
    } bins[BINS] = {0};
    for (size_t i = 0; i < count; i++) {
        uint64_t weight = weights[i * (stride / sizeof *weights)];
        bins[bin_of(weight)].count++;
        if (weight > bins[bin_of(weight)].greatest)
            bins[bin_of(weight)].greatest = weight;
    }
    for (unsigned bin = BINS; bin--; most -= bins[bin].count)
        if (bins[bin].count > most)
            return (struct cutoff){bins[bin].greatest + (bins[bin].greatest < UINT64_MAX),
                                   bin ? lightest_in(bin) : 1, most};
    return (struct cutoff){1, 1};
}

struct flame_builder {
    const struct call_tree *tree;
    const struct labels *labels;
    const uint64_t *weights;
    struct cutoff cutoff;
    VECTOR(struct flame_frame) pending; /* the next one is last */
};

static int compare_backward(const void *left, const void *right, void *context) {
    const struct flame_builder *builder = context;
    const struct flame_frame *a = right, *b = left;
    const struct call_node *x = &builder->tree->nodes[a->node], *y = &builder->tree->nodes[b->node];
    int order = compare_strings(&builder->labels->strings, a->name, b->name);
    if (order || !x->parent != !y->parent)
        return order ? order : COMPARE(x->parent, y->parent);
    return x->parent
               ? compare_labels(builder->labels, x->label, y->label)
               : compare_strings(&builder->labels->profile->locations.strings, x->label, y->label);
}

static void add_children(struct flame_builder *builder, uint32_t parent, uint32_t depth) {
    EACH_CHILD (node, builder->tree, parent) {
        uint32_t label = builder->tree->nodes[node].label;
        if (!parent && !label)
            add_children(builder, node, depth);
        else if (builder->weights[node] >= builder->cutoff.tied)
            vector_push(&builder->pending,
                        (struct flame_frame){node, depth,
                                             parent ? builder->labels->all.items[label].text
                                                    : command_label(builder->labels, label)});
    }
}

/* Of equal frames the outer ones are kept. Returns the depth at which room runs out, and leaves the
 * room there. */
static uint32_t spend_on_outer_frames(struct flame_builder *builder, uint32_t *depths) {
    const struct call_tree *tree = builder->tree;
    struct cutoff *cutoff = &builder->cutoff;
    VECTOR(size_t) tied = {0}; /* by depth */
    uint32_t depth = 0;
    for (uint32_t node = 1; node < tree->count; node++) {
        depths[node] = depths[tree->nodes[node].parent] + 1;
        vector_extend(&tied, depths[node] + 1);
        tied.items[depths[node]] +=
            builder->weights[node] >= cutoff->tied && builder->weights[node] < cutoff->least;
    }
    for (; depth < tied.count && tied.items[depth] <= cutoff->spare; depth++)
        cutoff->spare -= tied.items[depth];
    vector_deinit(&tied);
    return depth;
}

void flame_init(struct flame *flame, const struct call_tree *tree, const struct labels *labels,
                const uint64_t *weights, size_t most_frames) {
    struct flame_builder builder = {tree, labels, weights,
                                    cutoff_for(weights, tree->count, sizeof *weights, most_frames)};
    uint32_t *depths = allocate(tree->count, sizeof *depths),
             deepest_tied = spend_on_outer_frames(&builder, depths);
    *flame = (struct flame){.least = builder.cutoff.least};
    for (size_t node = 1; node < tree->count; node++)
        flame->dropped += weights[node] && weights[node] < flame->least &&
                          (tree->nodes[node].parent || tree->nodes[node].label);
    vector_push(&builder.pending, (struct flame_frame){0});
    while (builder.pending.count) {
        struct flame_frame frame = builder.pending.items[--builder.pending.count];
        size_t first = builder.pending.count;
        if (frame.node && weights[frame.node] < flame->least) {
            if (depths[frame.node] > deepest_tied ||
                (depths[frame.node] == deepest_tied &&
                 !cutoff_admits(&builder.cutoff, weights[frame.node])))
                continue;
            flame->dropped--;
        }
        vector_push(&flame->frames, frame);
        add_children(&builder, frame.node, frame.depth + 1);
        qsort_r(builder.pending.items + first, builder.pending.count - first, sizeof frame,
                compare_backward, &builder);
    }
    vector_deinit(&builder.pending);
    free(depths);
}

void flame_deinit(struct flame *flame) {
    vector_deinit(&flame->frames);
}
