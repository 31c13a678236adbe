#include "aggregate/function_weights.h"

struct weighing {
    const struct naming *naming;
    const struct function_weight *weights;
};

static int compare_heaviest_first(const void *left, const void *right, void *context) {
    const struct weighing *weighing = context;
    function_id a = *(const function_id *)left, b = *(const function_id *)right;
    int order = COMPARE(weighing->weights[b].self.period, weighing->weights[a].self.period);
    if (!order)
        order = COMPARE(weighing->weights[b].total.period, weighing->weights[a].total.period);
    return order ? order : compare_functions(weighing->naming, a, b);
}

void weigh_functions(struct function_weights *weights, const struct call_tree *tree, uint32_t top,
                     const struct naming *naming) {
    if (!weights->of) {
        weights->of = allocate(naming->functions.count, sizeof *weights->of);
        weights->counted = allocate(naming->functions.count, sizeof *weights->counted);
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
        function_id function = naming->all.items[tree->nodes[node].name].function;
        if (!weights->counted[function].size)
            vector_push(&weights->heaviest_first, function);
        if (is_outermost(&weights->counted[function], tree, node))
            weight_add(&weights->of[function].total, node_total(tree, node));
    }
    for (uint32_t i = tree->nodes[top].first_ending; i < tree->nodes[end].first_ending; i++) {
        name_id symbol = names_of(naming, tree->endings.items[i].sampled).items[0];
        weight_add(&weights->of[naming->all.items[symbol].function].self,
                   endings_weight(tree, i, i + 1));
    }
    vector_sort(&weights->heaviest_first, compare_heaviest_first,
                (&(struct weighing){naming, weights->of}));
}

void function_weights_deinit(struct function_weights *weights) {
    vector_deinit(&weights->heaviest_first);
    free(weights->of);
    free(weights->counted);
}
