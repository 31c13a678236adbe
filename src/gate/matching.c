#include "gate/matching.h"

#include <math.h>

struct candidate {
    function_id function;
    uint32_t depth;
    double cost, margin;
    bool is_matched;
};

typedef VECTOR(struct candidate) candidate_list;

struct pairing {
    struct candidate *from, *to;
    double distance;
};

typedef VECTOR(struct pairing) pairing_list;

static int compare_candidates(const void *left, const void *right, void *naming) {
    const struct candidate *a = left, *b = right;
    int order = COMPARE((float)b->cost, (float)a->cost);
    order = order ? order : COMPARE(a->depth, b->depth);
    return order ? order : compare_functions(naming, a->function, b->function);
}

static int compare_pairings(const void *left, const void *right, void *context) {
    const struct pairing *a = left, *b = right;
    (void)context;
    int order = COMPARE((float)a->distance, (float)b->distance);
    order = order ? order : COMPARE(a->to, b->to);
    return order ? order : COMPARE(a->from, b->from);
}

static void add_candidate(const struct trial *trial, candidate_list *lists, function_id id,
                          struct estimate cost) {
    if (stands_out(cost))
        vector_push(&lists[cost.change > 0 ? SIDE_NEW : SIDE_BASE],
                    (struct candidate){id, trial->tree->places[id].depth, fabs(cost.change),
                                       HINT_ERRORS * fmax(cost.error, cost.sampling)});
}

/* Each of the heaviest losers with each of the heaviest gainers, the most alike first. */
static pairing_list pair_all(const struct trial *trial, candidate_list *lists) {
    pairing_list pairings = {0};
    for (enum side side = 0; side < SIDES; side++)
        vector_sort(&lists[side], compare_candidates, &trial->tree->naming);
    for (size_t i = 0; i < lists[SIDE_BASE].count && i < MOST_CANDIDATES; i++) {
        for (size_t k = 0; k < lists[SIDE_NEW].count && k < MOST_CANDIDATES; k++) {
            struct candidate *from = &lists[SIDE_BASE].items[i], *to = &lists[SIDE_NEW].items[k];
            vector_push(&pairings, (struct pairing){from, to, fabs(log(to->cost / from->cost))});
        }
    }
    vector_sort(&pairings, compare_pairings, NULL);
    return pairings;
}

static bool is_open(const struct pairing *pairing) {
    return !pairing->from->is_matched && !pairing->to->is_matched;
}

static bool are_equal(const struct pairing *pairing) {
    return pairing->distance < log(ALIKE) && fabs(pairing->to->cost - pairing->from->cost) <=
                                                 hypot(pairing->to->margin, pairing->from->margin);
}

static void match(move_list *moves, const struct pairing *pairing, enum move_kind kind) {
    pairing->from->is_matched = pairing->to->is_matched = true;
    vector_push(moves, (struct move){kind, pairing->from->function, pairing->to->function,
                                     fmin(pairing->from->cost, pairing->to->cost),
                                     pairing->to->cost - pairing->from->cost});
}

static function_id charged_caller(const struct trial *trial, const struct matching *matching,
                                  function_id id) {
    function_id caller = trial->tree->places[id].caller;
    return caller == NOT_FOUND ? NOT_FOUND : matching->charging[caller];
}

static bool takes_its_place(const struct trial *trial, const struct matching *matching,
                            const struct pairing *pairing) {
    function_id caller = charged_caller(trial, matching, pairing->to->function);
    return caller != NOT_FOUND &&
           caller == charged_caller(trial, matching, pairing->from->function) &&
           pairing->to->cost <= DEAREST_RENAMING * pairing->from->cost;
}

/* A match can give other functions the same caller, so the search starts over after each. */
static void find_renamings(const struct trial *trial, struct matching *matching,
                           candidate_list *lists) {
    pairing_list pairings = pair_all(trial, lists);
    for (;;) {
        const struct pairing *in_place = NULL, *equal = NULL;
        for (size_t i = 0; i < pairings.count && !in_place; i++) {
            const struct pairing *pairing = &pairings.items[i];
            if (is_open(pairing) && takes_its_place(trial, matching, pairing))
                in_place = pairing;
            else if (is_open(pairing) && are_equal(pairing) &&
                     (!equal || pairing->to->depth + pairing->from->depth <
                                    equal->to->depth + equal->from->depth))
                equal = pairing;
        }
        if (!in_place && !equal)
            break;
        const struct pairing *found = in_place ? in_place : equal;
        match(&matching->moves, found, MOVE_RENAMED);
        matching->charging[found->from->function] = found->to->function;
    }
    vector_deinit(&pairings);
}

function_id host_of(const struct trial *trial, const struct matching *matching, function_id id) {
    for (unsigned steps = 0; steps < MOST_CANDIDATES; steps++) {
        if ((id = trial->tree->places[id].caller) == NOT_FOUND)
            break;
        if (matching->charging[id] != NOT_FOUND)
            return matching->charging[id];
    }
    return trial->tree->rest;
}

/* What went may now be part of its caller, and the caller is charged with both. */
static void find_inlinings(const struct trial *trial, struct matching *matching,
                           const candidate_list *gone, const struct function_tally *tallies) {
    vector_each (candidate, gone)
        if (!candidate->is_matched && trial->tree->places[candidate->function].caller != NOT_FOUND)
            matching->charging[candidate->function] = NOT_FOUND;
    vector_each (candidate, gone) {
        function_id id = candidate->function, host = host_of(trial, matching, id);
        struct estimate gain = estimate_of(trial, &tallies[host].own);
        double own = estimate_of(trial, &tallies[id].own).mean[SIDE_BASE];
        if (matching->charging[id] == NOT_FOUND && host != trial->tree->rest && own &&
            seems_grown(gain) && gain.change >= MOST * own)
            vector_push(&matching->moves, (struct move){MOVE_INLINED, id, host, own});
    }
}

static int compare_depths(const void *left, const void *right, void *naming) {
    int order =
        COMPARE(((const struct candidate *)left)->depth, ((const struct candidate *)right)->depth);
    return order ? order : compare_candidates(left, right, naming);
}

/* What came may have been part of its caller, if that has lost as much. */
static void find_outlinings(const struct trial *trial, struct matching *matching,
                            candidate_list *fresh) {
    struct function_tally *tallies = tally_functions(trial, matching->charging, NULL);
    double *given = allocate(trial->tree->rest + 1, sizeof *given);
    vector_sort(fresh, compare_depths, &trial->tree->naming);
    vector_each (candidate, fresh) {
        function_id id = candidate->function, host = host_of(trial, matching, id);
        struct estimate loss = estimate_of(trial, &tallies[host].own);
        double own = estimate_of(trial, &tallies[id].own).mean[SIDE_NEW];
        if (candidate->is_matched || !seems_shrunk(loss) || -loss.change - given[host] < MOST * own)
            continue;
        given[host] += own;
        matching->charging[id] = NOT_FOUND;
        if (host != trial->tree->rest && own)
            vector_push(&matching->moves, (struct move){MOVE_OUTLINED, host, id, own});
    }
    free(given);
    free(tallies);
}

void find_shifts(const struct trial *trial, const struct matching *matching, move_list *moves) {
    struct function_tally *tallies = tally_functions(trial, matching->charging, NULL);
    candidate_list lists[SIDES] = {0};
    for (function_id id = 0; id < trial->tree->rest; id++)
        if (matching->charging[id] == id)
            add_candidate(trial, lists, id, estimate_of(trial, &tallies[id].own));
    pairing_list pairings = pair_all(trial, lists);
    vector_each (pairing, &pairings)
        if (is_open(pairing) && are_equal(pairing))
            match(moves, pairing, MOVE_SHIFTED);
    vector_deinit(&pairings);
    vector_deinit(&lists[SIDE_BASE]);
    vector_deinit(&lists[SIDE_NEW]);
    free(tallies);
}

struct matching match_functions(const struct trial *trial) {
    const struct cost_tree *tree = trial->tree;
    struct matching matching = {charge_to_selves(tree)};
    struct function_tally *tallies = tally_functions(trial, matching.charging, NULL);
    candidate_list only[SIDES] = {0};
    for (function_id id = 0; id < tree->rest; id++) {
        const struct cost_tally *total = &tallies[id].total;
        if (tree->places[id].is_blameless)
            matching.charging[id] = NOT_FOUND;
        else if (!total->sum[SIDE_BASE] != !total->sum[SIDE_NEW])
            add_candidate(trial, only, id, estimate_of(trial, total));
    }
    find_renamings(trial, &matching, only);
    find_inlinings(trial, &matching, &only[SIDE_BASE], tallies);
    if (only[SIDE_NEW].count)
        find_outlinings(trial, &matching, &only[SIDE_NEW]);
    vector_deinit(&only[SIDE_BASE]);
    vector_deinit(&only[SIDE_NEW]);
    free(tallies);
    return matching;
}

void matching_deinit(struct matching *matching) {
    free(matching->charging);
    vector_deinit(&matching->moves);
}
