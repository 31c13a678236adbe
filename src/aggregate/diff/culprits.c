/* Which callers account for the growth of a function's own samples. */
#include "aggregate/diff/comparison.h"

/* What the samples at one node add to a function's change. In fixed point, so order is moot. */
struct share {
    int64_t change;
    uint32_t node;
    function_id caller; /* the function of `node` once it has moved up; NOT_FOUND past the top */
};

typedef VECTOR(struct share) share_list;

static const double units_per_point = 1e9;

static function_id function_at(const struct comparison *comparison, uint32_t node) {
    const struct prefix_node *item = &comparison->tree.tree.nodes.items[node];
    return item->parent ? comparison->labels.all.items[item->label].function : NOT_FOUND;
}

/* Moves each share to its next caller, past any recursion. */
static void climb(const struct comparison *comparison, share_list *shares) {
    vector_each (share, shares) {
        function_id callee = share->caller;
        while (callee != NOT_FOUND && share->caller == callee) {
            share->node = comparison->tree.tree.nodes.items[share->node].parent;
            share->caller = function_at(comparison, share->node);
        }
    }
}

struct caller_sum {
    uint64_t caller;
    int64_t change;
};

/* Moves the shares of the caller that grew most from `shares` to `taken`; returns their sum. */
static int64_t take_largest(const struct comparison *comparison, share_list *shares,
                            share_list *taken) {
    TABLE(struct caller_sum) sums = {0};
    vector_each (share, shares)
        if (share->caller != NOT_FOUND)
            table_get(&sums, &(struct caller_sum){share->caller}, sizeof(uint64_t))->change +=
                share->change;
    struct caller_sum best = {NOT_FOUND, 0};
    vector_each (sum, &sums)
        if (sum->change > best.change ||
            (best.change && sum->change == best.change &&
             compare_functions(&comparison->labels, (function_id)sum->caller,
                               (function_id)best.caller) < 0))
            best = *sum;
    table_deinit(&sums);
    size_t kept = 0;
    taken->count = 0;
    vector_each (share, shares) {
        if (share->caller == best.caller)
            vector_push(taken, *share);
        else
            shares->items[kept++] = *share;
    }
    shares->count = kept;
    return best.change;
}

/* A chain starts with a tenth of the growth, and goes on while one caller has most of that. */
static void find_chains(const struct comparison *comparison, struct change *change,
                        share_list *shares) {
    share_list chain = {0}, next = {0};
    climb(comparison, shares);
    while (change->culprit_count < COUNT_OF(change->culprits)) {
        int64_t growth = take_largest(comparison, shares, &chain);
        if (!growth || (double)growth / units_per_point < change->self.change / 10)
            break;
        struct culprit *culprit = &change->culprits[change->culprit_count++];
        culprit->change = (double)growth / units_per_point;
        for (bool goes_on = true;
             goes_on && chain.count && culprit->depth < COUNT_OF(culprit->callers);) {
            culprit->callers[culprit->depth++] = chain.items->caller;
            climb(comparison, &chain);
            goes_on = take_largest(comparison, &chain, &next) > growth / 4 * 3;
            chain.count = 0;
            vector_append(&chain, next.items, next.count);
        }
    }
    vector_deinit(&chain);
    vector_deinit(&next);
}

void comparison_find_culprits(struct comparison *comparison) {
    const struct profile *profile = &comparison->profile;
    size_t regressions = comparison->verdicts[VERDICT_REGRESSION];
    share_list *shares = allocate(regressions, sizeof *shares);
    size_t *number = allocate(comparison->labels.functions.count, sizeof *number);
    for (size_t i = 0; i < regressions; i++)
        number[comparison->changes.items[i].function] = i + 1;
    vector_each (ending, &comparison->tree.endings) {
        const struct entry *entry = &profile->entries.items[ending->entry];
        struct share share = {.node = ending->node};
        for (uint32_t inlined =
                 labels_of(&comparison->labels, profile->stacks.nodes.items[entry->stack].label)
                     .count;
             --inlined;)
            share.node = comparison->tree.tree.nodes.items[share.node].parent;
        share.caller = function_at(comparison, share.node);
        if (!number[share.caller])
            continue;
        double units = (double)entry->weight.period *
                       percent_per_period(&comparison->trial, entry->event) * units_per_point;
        share.change = (int64_t)(units < 1e15 ? units : 1e15) *
                       (comparison_side(comparison, entry) == SIDE_BASE ? -1 : 1);
        vector_push(&shares[number[share.caller] - 1], share);
    }
    for (size_t i = 0; i < regressions; i++) {
        find_chains(comparison, &comparison->changes.items[i], &shares[i]);
        vector_deinit(&shares[i]);
    }
    free(number);
    free(shares);
}
