/* Which callers account for the growth of a cause. */
#include <math.h>

#include "gate/steps.h"

/* What the samples at one node add to the growth. In fixed point, so that order is moot. */
struct share {
    int64_t change;
    uint32_t node;
    function_id caller; /* the function of `node` once it has moved up; NOT_FOUND past the top */
};

typedef VECTOR(struct share) share_list;

static const double units_in_growth = 1e9;

static function_id charged_at(const struct comparison *comparison, uint32_t node) {
    function_id function = comparison->ledger.function_at[node];
    return function == NOT_FOUND ? NOT_FOUND : comparison->charging[function];
}

static uint32_t parent_of(const struct comparison *comparison, uint32_t node) {
    return comparison->ledger.tree.nodes[node].parent;
}

/* Moves each share to its next caller, past any recursion and plumbing. */
static void climb(const struct comparison *comparison, share_list *shares) {
    vector_each (share, shares) {
        function_id callee = share->caller;
        do {
            share->node = parent_of(comparison, share->node);
            share->caller = charged_at(comparison, share->node);
        } while (share->node && (share->caller == NOT_FOUND || share->caller == callee ||
                                 comparison->ledger.places[share->caller].is_plumbing));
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
             compare_functions(&comparison->ledger.naming, (function_id)sum->caller,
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
static void find_chains(const struct comparison *comparison, struct cause *cause,
                        share_list *shares) {
    share_list taken = {0}, next = {0};
    climb(comparison, shares);
    while (cause->chain_count < COUNT_OF(cause->chains)) {
        int64_t growth = take_largest(comparison, shares, &taken);
        if ((double)growth < units_in_growth / 10)
            break;
        struct caller_chain *chain = &cause->chains[cause->chain_count++];
        chain->change = (double)growth / units_in_growth * cause->cost.change;
        for (bool goes_on = true;
             goes_on && taken.count && chain->depth < COUNT_OF(chain->callers);) {
            chain->callers[chain->depth++] = ledger_name(&comparison->ledger, taken.items->caller);
            climb(comparison, &taken);
            goes_on = take_largest(comparison, &taken, &next) > growth / 4 * 3;
            taken.count = 0;
            vector_append(&taken, next.items, next.count);
        }
    }
    vector_deinit(&taken);
    vector_deinit(&next);
}

void find_callers(const struct comparison *comparison, const bool *claimed, struct cause *cause) {
    const struct ledger *ledger = &comparison->ledger;
    share_list shares = {0};
    vector_each (posting, &ledger->postings) {
        if (!claimed[posting - ledger->postings.items])
            continue;
        double units = posted_change(ledger, posting) / cause->cost.change * units_in_growth;
        struct share share = {llround(fmax(-1e13, fmin(units, 1e13))), posting->node,
                              cause->function};
        while (share.node && charged_at(comparison, share.node) != cause->function)
            share.node = parent_of(comparison, share.node);
        vector_push(&shares, share);
    }
    find_chains(comparison, cause, &shares);
    vector_deinit(&shares);
}
