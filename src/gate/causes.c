/* The deepest functions that account for a growth. Each claims its samples from its callers. */
#include <math.h>

#include "gate/steps.h"

/* A cause adds at least this part of the growth. Smaller ones add up to their caller's. */
enum { MOST_CAUSES = 10, MOST_SUSPECTS = 64, MOST_CALLERS_ASKED = 32 };

struct inquiry {
    struct comparison *comparison;
    cause_list *causes;
    bool *open; /* by posting: no cause has claimed it */
    double least;
};

struct object_growth {
    uint64_t function;
    double change;
};

/* Unnamed code counts as the function that calls it, and the cause says so. */
static void find_unnamed_object(const struct ledger *ledger, const bool *claimed,
                                struct cause *cause) {
    TABLE(struct object_growth) objects = {0};
    vector_each (posting, &ledger->postings) {
        function_id id = ledger->function_at[posting->node];
        if (claimed[posting - ledger->postings.items] &&
            !ledger->naming.functions.items[id].is_named)
            table_get(&objects, &(struct object_growth){id}, sizeof(uint64_t))->change +=
                posted_change(ledger, posting);
    }
    double most = cause->function == ledger->rest ? 0 : cause->cost.change / 2;
    vector_each (object, &objects) {
        if (object->change > most) {
            most = object->change;
            cause->unnamed_object = ledger_name(ledger, (function_id)object->function);
        }
    }
    table_deinit(&objects);
}

/* `charged` is by node. */
static void claim(struct inquiry *inquiry, struct cause cause, const function_id *charged,
                  bool by_symbol) {
    struct comparison *comparison = inquiry->comparison;
    const struct ledger *ledger = &comparison->ledger;
    bool *claimed = allocate(ledger->postings.count, sizeof *claimed);
    for (size_t i = 0; i < ledger->postings.count; i++) {
        const struct posting *posting = &ledger->postings.items[i];
        claimed[i] = inquiry->open[i] &&
                     charged[by_symbol ? posting->symbol_node : posting->node] == cause.function;
        inquiry->open[i] &= !claimed[i];
    }
    find_unnamed_object(ledger, claimed, &cause);
    if (cause.function != ledger->rest) {
        cause.name = ledger_name(ledger, cause.function);
        vector_each (move, &comparison->moves)
            if (move->kind == MOVE_RENAMED && move->to == cause.function)
                cause.former_name = ledger_name(ledger, move->from);
        find_callers(comparison, claimed, &cause);
        find_line(comparison, claimed, &cause);
        if (has_wall(ledger->sides))
            find_wait(ledger, claimed, &cause);
        vector_push(inquiry->causes, cause);
    } else if (inquiry->causes == &comparison->causes) {
        comparison->unnamed = cause;
    }
    free(claimed);
}

static bool accounts_for_growth(const struct inquiry *inquiry, struct estimate cost) {
    return cost.change >= inquiry->least && has_grown(cost, inquiry->comparison->lax);
}

/* A caller that has not grown, though nearly all of the function's cost is under it; or NOT_FOUND.
 */
static function_id unchanged_caller(const struct inquiry *inquiry, const struct account *accounts,
                                    function_id id, double growth) {
    const struct comparison *comparison = inquiry->comparison;
    const struct function_place *places = comparison->ledger.places;
    for (unsigned asked = 0; asked < MOST_CALLERS_ASKED && places[id].has_one_caller; asked++) {
        function_id caller = comparison->charging[id = places[id].caller];
        if (caller == NOT_FOUND)
            continue;
        struct estimate total = estimate_of(comparison, &accounts[caller].total);
        if (total.change < inquiry->least &&
            total.change + margin_of(total, comparison->lax) < growth)
            return caller;
    }
    return NOT_FOUND;
}

static int compare_causes(const void *left, const void *right, void *comparison) {
    const struct cause *a = left, *b = right;
    const struct ledger *ledger = &((const struct comparison *)comparison)->ledger;
    int order = COMPARE(a->remoteness, b->remoteness);
    order = order ? order : COMPARE((float)b->cost.change, (float)a->cost.change);
    if (!order && a->kind == CAUSE_WAITING && b->kind == CAUSE_WAITING)
        return strcmp(a->name, b->name);
    if (order || a->function >= ledger->rest || b->function >= ledger->rest)
        return order ? order
                     : COMPARE(a->function == ledger->rest, b->function == ledger->rest) +
                           2 * COMPARE(a->kind, b->kind);
    return compare_functions(&ledger->naming, a->function, b->function);
}

/* Releases the list. */
static void claim_largest(struct inquiry *inquiry, cause_list *suspects, bool by_symbol) {
    function_id *charged =
        charged_at_nodes(&inquiry->comparison->ledger, inquiry->comparison->charging);
    vector_sort(suspects, compare_causes, inquiry->comparison);
    /* Which waits are remote shows only once they are claimed, and those are often the largest. */
    size_t most = has_wall(inquiry->comparison->ledger.sides) ? MOST_SUSPECTS : MOST_CAUSES;
    for (size_t i = 0; i < suspects->count && i < most; i++)
        claim(inquiry, suspects->items[i], charged, by_symbol);
    vector_deinit(suspects);
    free(charged);
}

static void blame_own_code(struct inquiry *inquiry) {
    struct comparison *comparison = inquiry->comparison;
    const struct ledger *ledger = &comparison->ledger;
    struct account *accounts = ledger_accounts(ledger, comparison->charging, inquiry->open);
    cause_list suspects = {0};
    for (function_id id = 0; id <= ledger->rest; id++) {
        struct estimate own = estimate_of(comparison, &accounts[id].own);
        if (!accounts_for_growth(inquiry, own))
            continue;
        function_id caller =
            id == ledger->rest ? NOT_FOUND : unchanged_caller(inquiry, accounts, id, own.change);
        if (caller == NOT_FOUND)
            vector_push(&suspects, (struct cause){CAUSE_OWN, id, .cost = own});
        else if (has_grown(own, comparison->strict))
            vector_push(&comparison->moves, (struct move){MOVE_WITHIN, caller, id, own.change});
    }
    claim_largest(inquiry, &suspects, false);
    free(accounts);
}

/*
 * A total also grows when a frame only appears, as that of a former tail call does. A true growth
 * is matched by growth in the own cost of the functions below.
 */
static bool is_backed(const struct inquiry *inquiry, const struct account *everywhere,
                      const function_id *charging, const struct cause *suspect) {
    const struct comparison *comparison = inquiry->comparison;
    const struct ledger *ledger = &comparison->ledger;
    function_id *charged = charged_at_nodes(ledger, charging),
                *owners = charged_at_nodes(ledger, comparison->charging);
    double *below = allocate(ledger->rest + 1, sizeof *below), backed = 0;
    vector_each (posting, &ledger->postings)
        if (inquiry->open[posting - ledger->postings.items] &&
            charged[posting->node] == suspect->function)
            below[owners[posting->node]] += posted_change(ledger, posting);
    for (function_id id = 0; id < ledger->rest; id++)
        if (below[id] > 0)
            backed += fmax(0, fmin(below[id], estimate_of(comparison, &everywhere[id].own).change));
    free(below);
    free(owners);
    free(charged);
    return backed >= suspect->cost.change / 2;
}

/* Where only functions whose totals grew are charged, the deepest is left with the growth. */
static struct cause deepest_suspect(const struct inquiry *inquiry, const function_id *charging) {
    struct comparison *comparison = inquiry->comparison;
    struct account *accounts = ledger_accounts(&comparison->ledger, charging, inquiry->open);
    struct cause largest = {.function = NOT_FOUND};
    for (function_id id = 0; id < comparison->ledger.rest; id++) {
        struct cause suspect = {CAUSE_WITH_CALLEES, id,
                                .cost = estimate_of(comparison, &accounts[id].own)};
        if (suspect.cost.change >= inquiry->least &&
            (largest.function == NOT_FOUND || compare_causes(&suspect, &largest, comparison) < 0))
            largest = suspect;
    }
    free(accounts);
    return largest;
}

/* `is_cleared` is by function. False when there is no suspect left. */
static bool blame_a_caller(struct inquiry *inquiry, bool *is_cleared) {
    struct comparison *comparison = inquiry->comparison;
    const struct ledger *ledger = &comparison->ledger;
    struct account *accounts = ledger_accounts(ledger, comparison->charging, inquiry->open);
    function_id *charging = charge_to_selves(ledger);
    for (function_id id = 0; id < ledger->rest; id++) {
        if ((charging[id] = comparison->charging[id]) == NOT_FOUND)
            continue;
        struct estimate total = estimate_of(comparison, &accounts[charging[id]].total);
        if (is_cleared[charging[id]] || !accounts_for_growth(inquiry, total) ||
            unchanged_caller(inquiry, accounts, charging[id], total.change) != NOT_FOUND)
            charging[id] = NOT_FOUND;
    }
    struct cause suspect = deepest_suspect(inquiry, charging);
    if (suspect.function != NOT_FOUND && is_backed(inquiry, accounts, charging, &suspect)) {
        function_id *charged = charged_at_nodes(ledger, charging);
        claim(inquiry, suspect, charged, false);
        free(charged);
    } else if (suspect.function != NOT_FOUND) {
        is_cleared[suspect.function] = true;
    }
    free(charging);
    free(accounts);
    return suspect.function != NOT_FOUND;
}

static struct inquiry open_inquiry(struct comparison *comparison, bool of_judged) {
    const struct ledger *ledger = &comparison->ledger;
    struct inquiry inquiry = {comparison, of_judged ? &comparison->causes : &comparison->accepted,
                              allocate(ledger->postings.count, sizeof(bool))};
    function_id *charged = charged_at_nodes(ledger, comparison->charging);
    bool *is_shifted = allocate(ledger->rest + 1, sizeof *is_shifted);
    vector_each (move, &comparison->moves)
        if (move->kind == MOVE_SHIFTED)
            is_shifted[move->from] = is_shifted[move->to] = true;
    for (size_t i = 0; i < ledger->postings.count; i++) {
        function_id id = charged[ledger->postings.items[i].node];
        inquiry.open[i] = comparison->is_judged[i] == of_judged && !is_shifted[id];
    }
    free(is_shifted);
    free(charged);
    return inquiry;
}

static void blame_functions(struct inquiry *inquiry, double growth) {
    inquiry->least = growth / MOST_CAUSES;
    if (growth > 0) {
        blame_own_code(inquiry);
        bool *is_cleared = allocate(inquiry->comparison->ledger.rest, sizeof *is_cleared);
        for (int tries = 0; tries < MOST_SUSPECTS && inquiry->causes->count < MOST_CAUSES; tries++)
            if (!blame_a_caller(inquiry, is_cleared))
                break;
        free(is_cleared);
    }
    free(inquiry->open);
}

/* The measure's growth, if it is beyond the noise; else 0. */
static double growth_in(const struct comparison *comparison, const struct measure *measure) {
    if (has_grown(measure->total, comparison->usual))
        return measure->total.change;
    return measure->has_moved && has_grown(measure->moved, comparison->usual) &&
                   comparison->verdict == VERDICT_SLOWER
               ? measure->moved.change
               : 0;
}

static void blame_part(struct comparison *comparison, struct cause cause, double growth) {
    bool is_left_out = is_accepted(&comparison->options, cause.name),
         is_cause = (is_left_out || (growth && cause.cost.change >= growth / MOST_CAUSES)) &&
                    has_grown(cause.cost, comparison->usual);
    cause.function = NOT_FOUND;
    bool is_explained =
        cause.kind == CAUSE_WAITING && blame_waits(comparison, is_cause && !is_left_out);
    if (is_cause && !is_explained)
        vector_push(is_left_out ? &comparison->accepted : &comparison->causes, cause);
}

/* A gain and a loss that noise cannot tell apart may still differ by most of the growth. */
static void undo_uneven_shifts(struct comparison *comparison, double growth) {
    size_t kept = 0;
    vector_each (move, &comparison->moves)
        if (move->kind != MOVE_SHIFTED || !growth || move->excess < growth / 2)
            comparison->moves.items[kept++] = *move;
    comparison->moves.count = kept;
}

static double growth_to_explain(const struct comparison *comparison) {
    if (comparison->options.known_growth)
        return comparison->options.known_growth;
    double growth = growth_in(comparison, &comparison->cost),
           of_work = has_wall(comparison->ledger.sides) ? growth_of_work(&comparison->ledger) : 0;
    return of_work > 0 ? fmin(growth, of_work) : growth;
}

void find_causes(struct comparison *comparison) {
    if (comparison->obstacle > OBSTACLE_NOISE)
        return;
    double growth = growth_to_explain(comparison),
           delay = comparison->has_usage ? growth_in(comparison, &comparison->elapsed) : 0;
    undo_uneven_shifts(comparison, growth);
    struct inquiry judged = open_inquiry(comparison, true),
                   accepted = open_inquiry(comparison, false);
    struct cost *costs = ledger_costs(&comparison->ledger, accepted.open);
    struct estimate allowed = estimate_costs(comparison->trial, costs);
    free(costs);
    blame_functions(&judged, growth ? fmax(growth, delay) : 0);
    blame_functions(&accepted, has_grown(allowed, comparison->lax) ? allowed.change : 0);
    if (comparison->has_usage) {
        blame_part(comparison, comparison->unsampled, growth ? fmax(growth, delay) : 0);
        blame_part(
            comparison,
            (struct cause){CAUSE_WAITING, .name = WAITING_CAUSE_NAME, .cost = comparison->waiting},
            delay);
    }
    vector_sort(&comparison->causes, compare_causes, comparison);
    if (has_wall(comparison->ledger.sides) && comparison->causes.count > MOST_CAUSES)
        comparison->causes.count = MOST_CAUSES;
    vector_sort(&comparison->accepted, compare_causes, comparison);
}

static void find_shares_above_threshold(struct comparison *comparison, bool of_judged) {
    const struct ledger *ledger = &comparison->ledger;
    struct inquiry inquiry = open_inquiry(comparison, of_judged);
    struct account *accounts = ledger_accounts(ledger, comparison->charging, inquiry.open);
    bool by_symbol = true; /* unless inlining changed, which moves cost between symbols */
    vector_each (move, &comparison->moves)
        by_symbol &= move->kind == MOVE_RENAMED;
    cause_list suspects = {0};
    for (function_id id = 0; id <= ledger->rest; id++) {
        struct estimate share =
            estimate_of(comparison, by_symbol ? &accounts[id].self : &accounts[id].own);
        double margin = margin_of(share, comparison->usual);
        if (share.change > fmax(margin, comparison->options.threshold))
            vector_push(&suspects, (struct cause){CAUSE_OWN, id, .cost = share});
        if (of_judged) {
            comparison->growth.margin = fmax(comparison->growth.margin, margin);
            comparison->unseen = fmax(comparison->unseen, fmax(0, share.change) + margin);
        }
    }
    claim_largest(&inquiry, &suspects, by_symbol);
    free(accounts);
    free(inquiry.open);
}

void find_grown_shares(struct comparison *comparison) {
    comparison->unseen = comparison->options.threshold;
    find_shares_above_threshold(comparison, true);
    if (comparison->options.accepted.count)
        find_shares_above_threshold(comparison, false);
}
