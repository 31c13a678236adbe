/* Which callers account for the growth of a cause. */
#include <math.h>

#include "gate/cause_details.h"

/* What the samples at one node add to the growth. In fixed point, so that order is moot. */
struct inflow {
    int64_t change;
    uint32_t node;
    function_id caller; /* the function of `node` once it has moved up; NOT_FOUND past the top */
};

typedef VECTOR(struct inflow) inflow_list;

static const double units_in_growth = 1e9;

static function_id charged_at(const struct trial *trial, const function_id *charging,
                              uint32_t node) {
    function_id function = trial->tree->function_at[node];
    return function == NOT_FOUND ? NOT_FOUND : charging[function];
}

static uint32_t parent_of(const struct trial *trial, uint32_t node) {
    return trial->tree->tree.nodes[node].parent;
}

/* Moves each inflow to its next caller, past any recursion and plumbing. */
static void climb(const struct trial *trial, const function_id *charging, inflow_list *inflows) {
    vector_each (inflow, inflows) {
        function_id callee = inflow->caller;
        do {
            inflow->node = parent_of(trial, inflow->node);
            inflow->caller = charged_at(trial, charging, inflow->node);
        } while (inflow->node && (inflow->caller == NOT_FOUND || inflow->caller == callee ||
                                  trial->tree->places[inflow->caller].is_plumbing));
    }
}

struct caller_sum {
    uint64_t caller;
    int64_t change;
};

/* Moves the inflows of the caller that grew most from `inflows` to `taken`; returns their sum. */
static int64_t take_largest(const struct trial *trial, inflow_list *inflows, inflow_list *taken) {
    TABLE(struct caller_sum) sums = {0};
    vector_each (inflow, inflows)
        if (inflow->caller != NOT_FOUND)
            table_get(&sums, &(struct caller_sum){inflow->caller}, sizeof(uint64_t))->change +=
                inflow->change;
    struct caller_sum best = {NOT_FOUND, 0};
    vector_each (sum, &sums)
        if (sum->change > best.change ||
            (best.change && sum->change == best.change &&
             compare_functions(&trial->tree->naming, (function_id)sum->caller,
                               (function_id)best.caller) < 0))
            best = *sum;
    table_deinit(&sums);
    size_t kept = 0;
    taken->count = 0;
    vector_each (inflow, inflows) {
        if (inflow->caller == best.caller)
            vector_push(taken, *inflow);
        else
            inflows->items[kept++] = *inflow;
    }
    inflows->count = kept;
    return best.change;
}

/* A chain starts with a tenth of the growth, and goes on while one caller has most of that. */
static void find_chains(const struct trial *trial, const function_id *charging, struct cause *cause,
                        inflow_list *inflows) {
    inflow_list taken = {0}, next = {0};
    climb(trial, charging, inflows);
    while (cause->chain_count < COUNT_OF(cause->chains)) {
        int64_t growth = take_largest(trial, inflows, &taken);
        if ((double)growth < units_in_growth / MOST_CAUSES)
            break;
        struct caller_chain *chain = &cause->chains[cause->chain_count++];
        chain->change = (double)growth / units_in_growth * cause->cost.change;
        for (bool goes_on = true;
             goes_on && taken.count && chain->depth < COUNT_OF(chain->callers);) {
            chain->callers[chain->depth++] = function_name(trial->tree, taken.items->caller);
            climb(trial, charging, &taken);
            goes_on = (double)take_largest(trial, &taken, &next) > NEARLY_ALL * (double)growth;
            taken.count = 0;
            vector_append(&taken, next.items, next.count);
        }
    }
    vector_deinit(&taken);
    vector_deinit(&next);
}

void find_callers(const struct trial *trial, const function_id *charging, const bool *claimed,
                  struct cause *cause) {
    inflow_list inflows = {0};
    EACH_COUNTED (cost, trial, claimed) {
        double units = cost->change / cause->cost.change * units_in_growth;
        struct inflow inflow = {llround(fmax(-1e13, fmin(units, 1e13))), cost->node,
                                cause->function};
        while (inflow.node && charged_at(trial, charging, inflow.node) != cause->function)
            inflow.node = parent_of(trial, inflow.node);
        vector_push(&inflows, inflow);
    }
    find_chains(trial, charging, cause, &inflows);
    vector_deinit(&inflows);
}
