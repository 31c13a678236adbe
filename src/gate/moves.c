/* Cost that only changed its place: under another name, in a caller, or in another function. */
#include <math.h>

#include "gate/steps.h"

enum { MOST_CANDIDATES = 256 }; /* on each side of a matching */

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

static void add_candidate(const struct comparison *comparison, candidate_list *lists,
                          function_id id, struct estimate change) {
    bool grew = has_grown(change, comparison->strict);
    if (grew || has_shrunk(change, comparison->strict))
        vector_push(&lists[grew ? SIDE_NEW : SIDE_BASE],
                    (struct candidate){id, comparison->ledger.places[id].depth, fabs(change.change),
                                       margin_of(change, comparison->lax)});
}

/* Each of the heaviest losers with each of the heaviest gainers, the most alike first. */
static pairing_list pair_all(const struct comparison *comparison, candidate_list *lists) {
    pairing_list pairings = {0};
    for (enum side side = 0; side < SIDES; side++)
        vector_sort(&lists[side], compare_candidates, &comparison->ledger.naming);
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
    return pairing->distance < log(1.5) && fabs(pairing->to->cost - pairing->from->cost) <=
                                               hypot(pairing->to->margin, pairing->from->margin);
}

static void match(struct comparison *comparison, const struct pairing *pairing,
                  enum move_kind kind) {
    pairing->from->is_matched = pairing->to->is_matched = true;
    vector_push(&comparison->moves,
                (struct move){kind, pairing->from->function, pairing->to->function,
                              fmin(pairing->from->cost, pairing->to->cost),
                              pairing->to->cost - pairing->from->cost});
    if (kind == MOVE_RENAMED)
        comparison->charging[pairing->from->function] = pairing->to->function;
}

static function_id charged_caller(const struct comparison *comparison, function_id id) {
    function_id caller = comparison->ledger.places[id].caller;
    return caller == NOT_FOUND ? NOT_FOUND : comparison->charging[caller];
}

/* A function that is many times as costly as the one that went is new work, not a new name. */
static bool takes_its_place(const struct comparison *comparison, const struct pairing *pairing) {
    function_id caller = charged_caller(comparison, pairing->to->function);
    return caller != NOT_FOUND && caller == charged_caller(comparison, pairing->from->function) &&
           pairing->to->cost <= 4 * pairing->from->cost;
}

/* A match can give other functions the same caller, so the search starts over after each. */
static void find_renamings(struct comparison *comparison, candidate_list *lists) {
    pairing_list pairings = pair_all(comparison, lists);
    for (;;) {
        const struct pairing *in_place = NULL, *equal = NULL;
        for (size_t i = 0; i < pairings.count && !in_place; i++) {
            const struct pairing *pairing = &pairings.items[i];
            if (is_open(pairing) && takes_its_place(comparison, pairing))
                in_place = pairing;
            else if (is_open(pairing) && are_equal(pairing) &&
                     (!equal || pairing->to->depth + pairing->from->depth <
                                    equal->to->depth + equal->from->depth))
                equal = pairing;
        }
        if (!in_place && !equal)
            break;
        match(comparison, in_place ? in_place : equal, MOVE_RENAMED);
    }
    vector_deinit(&pairings);
}

/* The nearest of a function's main callers that is charged with anything. */
static function_id host_of(const struct comparison *comparison, function_id id) {
    for (unsigned steps = 0; steps < MOST_CANDIDATES; steps++) {
        if ((id = comparison->ledger.places[id].caller) == NOT_FOUND)
            break;
        if (comparison->charging[id] != NOT_FOUND)
            return comparison->charging[id];
    }
    return comparison->ledger.rest;
}

/* What went may now be part of its caller, and the caller is charged with both. */
static void find_inlinings(struct comparison *comparison, const candidate_list *gone,
                           const struct account *accounts) {
    vector_each (candidate, gone)
        if (!candidate->is_matched &&
            comparison->ledger.places[candidate->function].caller != NOT_FOUND)
            comparison->charging[candidate->function] = NOT_FOUND;
    vector_each (candidate, gone) {
        function_id id = candidate->function, host = host_of(comparison, id);
        struct estimate gain = estimate_of(comparison, &accounts[host].own);
        double own = estimate_of(comparison, &accounts[id].own).mean[SIDE_BASE];
        if (comparison->charging[id] == NOT_FOUND && host != comparison->ledger.rest && own &&
            has_grown(gain, comparison->lax) && gain.change >= own / 2)
            vector_push(&comparison->moves, (struct move){MOVE_INLINED, id, host, own});
    }
}

static int compare_depths(const void *left, const void *right, void *naming) {
    int order =
        COMPARE(((const struct candidate *)left)->depth, ((const struct candidate *)right)->depth);
    return order ? order : compare_candidates(left, right, naming);
}

/* What came may have been part of its caller, if that has lost as much. */
static void find_outlinings(struct comparison *comparison, candidate_list *fresh) {
    const struct ledger *ledger = &comparison->ledger;
    struct account *accounts = ledger_accounts(ledger, comparison->charging, NULL);
    double *given = allocate(ledger->rest + 1, sizeof *given);
    vector_sort(fresh, compare_depths, &ledger->naming);
    vector_each (candidate, fresh) {
        function_id id = candidate->function, host = host_of(comparison, id);
        struct estimate loss = estimate_of(comparison, &accounts[host].own);
        double own = estimate_of(comparison, &accounts[id].own).mean[SIDE_NEW];
        if (candidate->is_matched || !has_shrunk(loss, comparison->lax) ||
            -loss.change - given[host] < own / 2)
            continue;
        given[host] += own;
        comparison->charging[id] = NOT_FOUND;
        if (host != ledger->rest && own)
            vector_push(&comparison->moves, (struct move){MOVE_OUTLINED, host, id, own});
    }
    free(given);
    free(accounts);
}

/* With debug information an inlined function keeps its frame, and only loses its symbol. */
static void find_lost_symbols(struct comparison *comparison, const struct account *accounts) {
    for (function_id id = 0; id < comparison->ledger.rest; id++) {
        struct estimate self = estimate_of(comparison, &accounts[id].self),
                        own = estimate_of(comparison, &accounts[id].own);
        function_id caller = comparison->ledger.places[id].caller;
        enum side with = self.change < 0 ? SIDE_BASE : SIDE_NEW;
        if (caller == NOT_FOUND || fabs(self.change) <= margin_of(self, comparison->strict) ||
            self.mean[!with] > self.mean[with] / 10 ||
            fmin(own.mean[SIDE_BASE], own.mean[SIDE_NEW]) < self.mean[with] / 4)
            continue;
        vector_push(&comparison->moves,
                    with == SIDE_BASE ? (struct move){MOVE_INLINED, id, caller, -self.change}
                                      : (struct move){MOVE_OUTLINED, caller, id, self.change});
    }
}

/* Shares always add up to the same, so among them an equal loss shows nothing. */
static void find_shifts(struct comparison *comparison) {
    struct account *accounts = ledger_accounts(&comparison->ledger, comparison->charging, NULL);
    candidate_list lists[SIDES] = {0};
    for (function_id id = 0; id < comparison->ledger.rest; id++)
        if (comparison->charging[id] == id)
            add_candidate(comparison, lists, id, estimate_of(comparison, &accounts[id].own));
    pairing_list pairings = pair_all(comparison, lists);
    vector_each (pairing, &pairings)
        if (is_open(pairing) && are_equal(pairing))
            match(comparison, pairing, MOVE_SHIFTED);
    vector_deinit(&pairings);
    vector_deinit(&lists[SIDE_BASE]);
    vector_deinit(&lists[SIDE_NEW]);
    free(accounts);
}

void find_moves(struct comparison *comparison, const struct account *accounts) {
    const struct ledger *ledger = &comparison->ledger;
    candidate_list only[SIDES] = {0};
    comparison->charging = charge_to_selves(ledger);
    for (function_id id = 0; id < ledger->rest; id++) {
        const struct cost_tally *total = &accounts[id].total;
        if (ledger->places[id].is_blameless)
            comparison->charging[id] = NOT_FOUND;
        else if (!total->sum[SIDE_BASE] || !total->sum[SIDE_NEW])
            add_candidate(comparison, only, id, estimate_of(comparison, total));
    }
    find_renamings(comparison, only);
    find_inlinings(comparison, &only[SIDE_BASE], accounts);
    if (only[SIDE_NEW].count)
        find_outlinings(comparison, &only[SIDE_NEW]);
    find_lost_symbols(comparison, accounts);
    if (!comparison->options.by_shares)
        find_shifts(comparison);
    vector_deinit(&only[SIDE_BASE]);
    vector_deinit(&only[SIDE_NEW]);
}
