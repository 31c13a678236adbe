#include "gate/blame.h"

#include <math.h>

#include "gate/cause_details.h"

/* Unnamed code counts as the function that calls it, and the cause says so. */
static void find_unnamed_object(const struct trial *trial, const bool *claimed,
                                struct cause *cause) {
    const struct cost_tree *tree = trial->tree;
    double *changes = allocate(tree->rest, sizeof *changes),
           most = cause->function == tree->rest ? 0 : MOST * cause->cost.change;
    EACH_COUNTED (cost, trial, claimed)
        changes[tree->function_at[cost->node]] += cost->change;
    for (function_id id = 0; id < tree->rest; id++) {
        if (!tree->naming.functions.items[id].is_named && changes[id] > most) {
            most = changes[id];
            cause->unnamed_object = function_name(tree, id);
        }
    }
    free(changes);
}

static void find_wait(const struct trial *trial, const bool *claimed, struct cause *cause) {
    double by_kind[WAIT_KINDS + 1] = {0}, by_remoteness[REMOTENESSES] = {0},
                                most = MOST * cause->cost.change, remote = 0;
    EACH_COUNTED (cost, trial, claimed) {
        const struct entry *entry = entry_of(trial->tree, cost);
        by_kind[wait_of_entry(&trial->sides->profile, entry)] += cost->change;
        by_remoteness[remoteness_of(trial->sides, entry)] += cost->change;
    }
    for (cause->remoteness = REMOTE_JOINING; cause->remoteness; cause->remoteness--)
        if ((remote += by_remoteness[cause->remoteness]) > most)
            break;
    for (enum wait_kind kind = 0; kind < WAIT_KINDS; kind++) {
        cause->wait = by_kind[kind] > most ? wait_words[kind] : cause->wait;
        most = fmax(most, by_kind[kind]);
    }
}

/* It takes the open stacks that `charging` gives to its function. */
static void claim(struct inquiry *inquiry, struct cause cause, const function_id *charging) {
    const struct trial *trial = inquiry->trial;
    function_id *charged = charged_at_nodes(trial->tree, charging);
    bool *claimed = allocate(trial->costs.count, sizeof *claimed);
    for (size_t i = 0; i < trial->costs.count; i++) {
        claimed[i] = inquiry->open[i] && charged[trial->costs.items[i].node] == cause.function;
        inquiry->open[i] &= !claimed[i];
    }
    find_unnamed_object(trial, claimed, &cause);
    if (cause.function != trial->tree->rest) {
        vector_each (move, &inquiry->matching->moves)
            if (move->kind == MOVE_RENAMED && move->to == cause.function)
                cause.former_name = function_name(trial->tree, move->from);
        find_callers(trial, inquiry->matching->charging, claimed, &cause);
        if (cause.kind != CAUSE_ALIKE)
            find_line(trial, inquiry->matching->charging, claimed, &cause);
        if (trial->sides->kind == EVENT_WALL)
            find_wait(trial, claimed, &cause);
        vector_push(inquiry->causes, cause);
    } else if (inquiry->causes == &inquiry->found->causes) {
        inquiry->found->unnamed = cause;
    }
    free(claimed);
    free(charged);
}

static int compare_causes(const void *left, const void *right, void *context) {
    const struct cause *a = left, *b = right;
    (void)context;
    int order = COMPARE(a->remoteness, b->remoteness);
    /* Sums of many runs differ in their last bits with the order of the inputs. */
    order = order ? order : COMPARE((float)b->cost.change, (float)a->cost.change);
    return order ? order : strcmp(a->name ? a->name : "", b->name ? b->name : "");
}

void sort_causes(cause_list *causes) {
    vector_sort(causes, compare_causes, NULL);
}

static struct cause suspect(const struct inquiry *inquiry, enum cause_kind kind, function_id id,
                            struct estimate cost) {
    const struct cost_tree *tree = inquiry->trial->tree;
    return (struct cause){kind, id, id == tree->rest ? NULL : function_name(tree, id),
                          .cost = cost};
}

void claim_largest(struct inquiry *inquiry, cause_list *suspects) {
    vector_each (each, suspects)
        *each = suspect(inquiry, CAUSE_OWN, each->function, each->cost);
    sort_causes(suspects);
    /* Which waits are remote shows only once they are claimed, and those are often the largest. */
    size_t most = inquiry->trial->sides->kind == EVENT_WALL ? MOST_SUSPECTS : MOST_CAUSES;
    for (size_t i = 0; i < suspects->count && i < most; i++)
        claim(inquiry, suspects->items[i], inquiry->matching->charging);
    vector_deinit(suspects);
}

static bool accounts_for_growth(const struct inquiry *inquiry, struct estimate cost) {
    return cost.change >= inquiry->least && seems_grown(cost);
}

static struct function_tally *tally_open(const struct inquiry *inquiry) {
    return tally_functions(inquiry->trial, inquiry->matching->charging, inquiry->open);
}

/* A caller that has not grown, though it has nearly all of the function's cost; or NOT_FOUND. */
static function_id unchanged_caller(const struct inquiry *inquiry,
                                    const struct function_tally *tallies, function_id id,
                                    double growth) {
    const struct cost_tree *tree = inquiry->trial->tree;
    for (unsigned asked = 0;
         asked < MOST_SUSPECTS && id != tree->rest && tree->places[id].has_one_caller; asked++) {
        if ((id = host_of(inquiry->trial, inquiry->matching, id)) == tree->rest)
            break;
        struct estimate total = estimate_of(inquiry->trial, &tallies[id].total);
        if (total.change < inquiry->least && total.change + HINT_ERRORS * total.error < growth)
            return id;
    }
    return NOT_FOUND;
}

/* The charging that gives one function all that runs under it. Release with free(). */
static function_id *charge_to(const struct inquiry *inquiry, function_id function) {
    function_id *charging = charge_to_selves(inquiry->trial->tree);
    for (function_id id = 0; id < inquiry->trial->tree->rest; id++)
        charging[id] = inquiry->matching->charging[id] == function ? function : NOT_FOUND;
    return charging;
}

/* By function, its own cost on each side among the stacks that `charging` gives to `top`. */
typedef double side_costs[SIDES];

static side_costs *costs_under(const struct inquiry *inquiry, const function_id *charging,
                               function_id top) {
    const struct trial *trial = inquiry->trial;
    function_id *charged = charged_at_nodes(trial->tree, charging),
                *owners = charged_at_nodes(trial->tree, inquiry->matching->charging);
    side_costs *costs = allocate(trial->tree->rest + 1, sizeof *costs);
    EACH_COUNTED (cost, trial, inquiry->open)
        if (charged[cost->node] == top)
            costs[owners[cost->node]][side_of(&trial->design, cost->run)] += fabs(cost->change);
    free(owners);
    free(charged);
    return costs;
}

/* Each function under it grew at about its own rate, and not only the one that grew most. */
static bool grew_alike(const struct inquiry *inquiry, function_id top, struct estimate total) {
    if (total.mean[SIDE_BASE] <= 0 || !accounts_for_growth(inquiry, total))
        return false;
    function_id *charging = charge_to(inquiry, top);
    side_costs *costs = costs_under(inquiry, charging, top);
    double rate = total.change / total.mean[SIDE_BASE], misfit = 0, most = 0, base_of_most = 0;
    for (function_id id = 0; id < inquiry->trial->tree->rest; id++) {
        double change = costs[id][SIDE_NEW] - costs[id][SIDE_BASE];
        misfit += fabs(change - rate * costs[id][SIDE_BASE]);
        base_of_most = change > most ? costs[id][SIDE_BASE] : base_of_most;
        most = fmax(most, change);
    }
    free(costs);
    free(charging);
    double others = total.change - most;
    return misfit < (1 - 1 / ALIKE) * total.change && others >= inquiry->least &&
           ALIKE * others > rate * (total.mean[SIDE_BASE] - base_of_most);
}

/* Of a function and its main callers, the deepest that has all of a growth that is alike. */
static bool blame_alike_above(struct inquiry *inquiry, const struct function_tally *tallies,
                              function_id id) {
    struct cause best = {0};
    for (unsigned asked = 0; asked < MOST_SUSPECTS && id < inquiry->trial->tree->rest; asked++) {
        struct estimate total = estimate_of(inquiry->trial, &tallies[id].total);
        if (total.change >= best.cost.change + inquiry->least && grew_alike(inquiry, id, total))
            best = suspect(inquiry, CAUSE_ALIKE, id, total);
        id = host_of(inquiry->trial, inquiry->matching, id);
    }
    if (!best.name)
        return false;
    function_id *charging = charge_to(inquiry, best.function);
    claim(inquiry, best, charging);
    free(charging);
    return true;
}

/* The functions whose own code grew, unless that only came from elsewhere under a caller. */
static cause_list find_suspects(const struct inquiry *inquiry, const struct function_tally *tallies,
                                move_list *moves) {
    cause_list suspects = {0};
    for (function_id id = 0; id <= inquiry->trial->tree->rest; id++) {
        struct estimate own = estimate_of(inquiry->trial, &tallies[id].own);
        if (!accounts_for_growth(inquiry, own))
            continue;
        function_id caller = unchanged_caller(inquiry, tallies, id, own.change);
        if (caller == NOT_FOUND)
            vector_push(&suspects, suspect(inquiry, CAUSE_OWN, id, own));
        else if (moves && stands_out(own))
            vector_push(moves, (struct move){MOVE_WITHIN, caller, id, own.change});
    }
    sort_causes(&suspects);
    return suspects;
}

static void blame_own_code(struct inquiry *inquiry) {
    for (bool has_claimed = true; has_claimed;) {
        struct function_tally *tallies = tally_open(inquiry);
        cause_list suspects = find_suspects(inquiry, tallies, NULL);
        has_claimed = false;
        for (size_t i = 0; i < suspects.count && i < MOST_CAUSES && !has_claimed; i++)
            has_claimed = blame_alike_above(inquiry, tallies, suspects.items[i].function);
        vector_deinit(&suspects);
        if (!has_claimed) {
            suspects = find_suspects(inquiry, tallies, &inquiry->found->moves);
            claim_largest(inquiry, &suspects);
        }
        free(tallies);
    }
}

/*
 * A total also grows when a frame only appears, as that of a former tail call does. A true growth
 * is matched by growth in the own cost of the functions below.
 */
static bool is_backed(const struct inquiry *inquiry, const struct function_tally *everywhere,
                      const function_id *charging, const struct cause *cause) {
    side_costs *below = costs_under(inquiry, charging, cause->function);
    double backed = 0;
    for (function_id id = 0; id < inquiry->trial->tree->rest; id++)
        if (below[id][SIDE_NEW] > below[id][SIDE_BASE])
            backed += fmax(0, fmin(below[id][SIDE_NEW] - below[id][SIDE_BASE],
                                   estimate_of(inquiry->trial, &everywhere[id].own).change));
    free(below);
    return backed >= MOST * cause->cost.change;
}

/* Where only functions whose totals grew are charged, the deepest is left with the growth. */
static struct cause deepest_suspect(const struct inquiry *inquiry, const function_id *charging) {
    struct function_tally *tallies = tally_functions(inquiry->trial, charging, inquiry->open);
    struct cause largest = {0};
    for (function_id id = 0; id < inquiry->trial->tree->rest; id++) {
        if (charging[id] != id)
            continue;
        struct cause each =
            suspect(inquiry, CAUSE_WITH_CALLEES, id, estimate_of(inquiry->trial, &tallies[id].own));
        if (each.cost.change >= inquiry->least &&
            (!largest.name || compare_causes(&each, &largest, NULL) < 0))
            largest = each;
    }
    free(tallies);
    return largest;
}

/* `is_cleared` is by function. False when there is no suspect left. */
static bool blame_a_caller(struct inquiry *inquiry, bool *is_cleared) {
    struct function_tally *tallies = tally_open(inquiry);
    function_id *charging = charge_to_selves(inquiry->trial->tree);
    for (function_id id = 0; id < inquiry->trial->tree->rest; id++) {
        if ((charging[id] = inquiry->matching->charging[id]) == NOT_FOUND)
            continue;
        struct estimate total = estimate_of(inquiry->trial, &tallies[charging[id]].total);
        if (is_cleared[charging[id]] || !accounts_for_growth(inquiry, total) ||
            unchanged_caller(inquiry, tallies, charging[id], total.change) != NOT_FOUND)
            charging[id] = NOT_FOUND;
    }
    struct cause found = deepest_suspect(inquiry, charging);
    if (found.name && !is_backed(inquiry, tallies, charging, &found))
        is_cleared[found.function] = true;
    else if (found.name && !blame_alike_above(inquiry, tallies, found.function))
        claim(inquiry, found, charging);
    free(charging);
    free(tallies);
    return found.name;
}

struct inquiry open_inquiry(const struct trial *trial, const struct costs *costs,
                            struct explanation *found, bool of_judged) {
    struct inquiry inquiry = {trial, &costs->matching, found,
                              of_judged ? &found->causes : &found->accepted,
                              allocate(trial->costs.count, sizeof(bool))};
    function_id *charged = charged_at_nodes(trial->tree, costs->matching.charging);
    bool *is_shifted = allocate(trial->tree->rest + 1, sizeof *is_shifted);
    vector_each (move, &found->moves)
        if (move->kind == MOVE_SHIFTED)
            is_shifted[move->from] = is_shifted[move->to] = true;
    for (size_t i = 0; i < trial->costs.count; i++)
        inquiry.open[i] =
            costs->is_judged[i] == of_judged && !is_shifted[charged[trial->costs.items[i].node]];
    free(is_shifted);
    free(charged);
    return inquiry;
}

void blame_functions(struct inquiry *inquiry, double growth) {
    if (growth <= 0)
        return;
    inquiry->least = growth / MOST_CAUSES;
    blame_own_code(inquiry);
    bool *is_cleared = allocate(inquiry->trial->tree->rest, sizeof *is_cleared);
    for (int tries = 0; tries < MOST_SUSPECTS && inquiry->causes->count < MOST_CAUSES; tries++)
        if (!blame_a_caller(inquiry, is_cleared))
            break;
    free(is_cleared);
}
