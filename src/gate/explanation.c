#include "gate/explanation.h"

#include <math.h>

#include "gate/blame.h"
#include "gate/shares.h"

void explanation_deinit(struct explanation *explanation) {
    vector_deinit(&explanation->causes);
    vector_deinit(&explanation->accepted);
    vector_deinit(&explanation->moves);
    vector_deinit(&explanation->changes);
}

/* A gain and a loss that noise cannot tell apart may still differ by most of the growth. */
static void add_shifts(const struct trial *trial, const struct costs *costs, double growth,
                       move_list *moves) {
    move_list shifts = {0};
    find_shifts(trial, &costs->matching, &shifts);
    vector_each (shift, &shifts)
        if (!growth || shift->excess < MOST * growth)
            vector_push(moves, *shift);
    vector_deinit(&shifts);
}

static void find_causes(const struct trial *trial, const struct costs *costs, double growth,
                        struct explanation *found) {
    add_shifts(trial, costs, growth, &found->moves);
    struct inquiry judged = open_inquiry(trial, costs, found, true),
                   accepted = open_inquiry(trial, costs, found, false);
    struct cost *left_out = sum_costs(trial, accepted.open);
    struct estimate allowed = estimate_costs(trial, left_out);
    blame_functions(&judged, growth);
    blame_functions(&accepted, seems_grown(allowed) ? allowed.change : 0);
    free(left_out);
    free(judged.open);
    free(accepted.open);
}

static void adopt_waits(cause_list *causes, const cause_list *waits, enum remoteness farthest) {
    vector_each (wait, waits) {
        if (wait->remoteness > farthest)
            continue;
        vector_push(causes, *wait);
        vector_last(causes).kind = CAUSE_WAITING;
        vector_last(causes).function = NOT_FOUND;
    }
}

/* Adds the functions that wait, the nearest first. False if they do not account for most of it. */
static bool blame_waits(const struct trial *trial, const struct costs *costs, bool is_cause,
                        struct explanation *found) {
    struct explanation waits = {0};
    double growth = is_cause ? costs->waiting.change : 0, sum = 0;
    find_causes(trial->waits, costs->of_waits, growth, &waits);
    adopt_waits(&found->accepted, &waits.accepted, REMOTE_JOINING);
    sort_causes(&waits.causes);
    enum remoteness farthest = REMOTE_NOT;
    for (size_t i = 0; i < waits.causes.count && sum < MOST * growth; i++) {
        sum += waits.causes.items[i].cost.change;
        farthest = waits.causes.items[i].remoteness;
    }
    bool is_explained = is_cause && sum >= MOST * growth;
    if (is_explained)
        adopt_waits(&found->causes, &waits.causes, farthest);
    explanation_deinit(&waits);
    return is_explained;
}

/* For a cost that is no function's. */
static void blame_part(const struct trial *trial, const struct costs *costs, struct cause cause,
                       double growth, text_list accepted, struct explanation *found) {
    bool is_left_out = is_accepted(accepted, cause.name),
         is_cause = seems_grown(cause.cost) &&
                    (is_left_out || (growth && cause.cost.change >= growth / MOST_CAUSES));
    bool is_explained = cause.kind == CAUSE_WAITING && costs->of_waits &&
                        blame_waits(trial, costs, is_cause && !is_left_out, found);
    if (is_cause && !is_explained)
        vector_push(is_left_out ? &found->accepted : &found->causes, cause);
}

/* What the measure seems to have gained; else 0. */
static double growth_in(const struct trial *trial, const struct measure *measure) {
    struct estimate total =
        measure->total ? estimate_costs(trial, measure->total) : (struct estimate){0};
    return seems_grown(total) ? total.change : 0;
}

/* Idle threads live as long as a run does, so under `wall` they would hide what work gained. */
static double growth_of_work(const struct trial *trial, double growth) {
    double of_work = 0;
    vector_each (cost, &trial->costs)
        if (trial->sides->kind == EVENT_WALL &&
            !attributes_of(trial->sides, entry_of(trial->tree, cost))[ATTRIBUTE_IDLE])
            of_work += cost->change;
    return of_work > 0 ? fmin(growth, of_work) : growth;
}

static void explain_costs(const struct trial *trial, const struct costs *costs,
                          const struct verdict *verdict, text_list accepted,
                          struct explanation *found) {
    double shown = verdict->growth.low > 0 ? verdict->growth.amount * verdict->base / 100 : 0,
           of_cost = verdict->is_of_elapsed ? growth_in(trial, &costs->measures.cost) : shown,
           delay = verdict->is_of_elapsed ? shown : growth_in(trial, &costs->measures.elapsed),
           growth = shown ? fmax(growth_of_work(trial, of_cost), delay) : 0;
    find_causes(trial, costs, of_cost ? growth : 0, found);
    struct cause unsampled = {costs->is_kernels ? CAUSE_KERNEL : CAUSE_UNSAMPLED, NOT_FOUND,
                              costs->is_kernels ? KERNEL_CAUSE_NAME : UNSAMPLED_CAUSE_NAME,
                              .cost = costs->unsampled},
                 waiting = {CAUSE_WAITING, NOT_FOUND, WAITING_CAUSE_NAME, .cost = costs->waiting};
    blame_part(trial, costs, unsampled, of_cost ? growth : 0, accepted, found);
    blame_part(trial, costs, waiting, delay ? growth : 0, accepted, found);
}

static int compare_changes(const void *left, const void *right, void *naming) {
    const struct change *a = left, *b = right;
    int order = COMPARE(b->kind == CHANGED_CAUSE, a->kind == CHANGED_CAUSE);
    order = order ? order : COMPARE(!a->kind, !b->kind);
    const float keys[][2] = {{fabsf((float)b->self.change), fabsf((float)a->self.change)},
                             {fabsf((float)b->total.change), fabsf((float)a->total.change)},
                             {(float)b->self.mean[SIDE_NEW], (float)a->self.mean[SIDE_NEW]}};
    for (size_t i = 0; i < COUNT_OF(keys) && !order; i++)
        order = COMPARE(keys[i][0], keys[i][1]);
    return order ? order : compare_functions(naming, a->function, b->function);
}

static void mark_causes(uint8_t *kinds, const cause_list *causes, enum change_kind kind) {
    vector_each (cause, causes)
        if (cause->function != NOT_FOUND)
            kinds[cause->function] = kind;
}

static void list_changes(const struct trial *trial, struct explanation *found) {
    const struct cost_tree *tree = trial->tree;
    struct function_tally *tallies = tally_functions(trial, NULL, NULL);
    uint8_t *kinds = allocate(tree->rest, 1);
    vector_each (move, &found->moves) {
        kinds[move->to] = CHANGED_PLACE;
        kinds[move->from] = move->kind == MOVE_WITHIN ? kinds[move->from] : CHANGED_PLACE;
    }
    mark_causes(kinds, &found->accepted, CHANGED_ACCEPTED);
    mark_causes(kinds, &found->causes, CHANGED_CAUSE);
    for (function_id id = 0; id < tree->rest; id++) {
        if (!tallies[id].total.samples)
            continue;
        /* Not by `self`, which also changes when a function is only inlined. */
        struct estimate own = estimate_of(trial, &tallies[id].own);
        vector_push(&found->changes, (struct change){id, own, estimate_of(trial, &tallies[id].self),
                                                     estimate_of(trial, &tallies[id].total),
                                                     kinds[id]          ? kinds[id]
                                                     : !stands_out(own) ? CHANGED_NOT
                                                     : own.change > 0   ? CHANGED_UP
                                                                        : CHANGED_DOWN});
    }
    vector_sort(&found->changes, compare_changes, &tree->naming);
    free(kinds);
    free(tallies);
}

static int compare_moves(const void *left, const void *right, void *naming) {
    const struct move *a = left, *b = right;
    int order = COMPARE((float)b->cost, (float)a->cost);
    order = order ? order : compare_functions(naming, a->to, b->to);
    return order ? order : compare_functions(naming, a->from, b->from);
}

struct explanation explain(const struct trial *trial, const struct costs *costs,
                           const struct verdict *verdict, double limit, text_list accepted) {
    struct explanation found = {0};
    vector_append(&found.moves, costs->matching.moves.items, costs->matching.moves.count);
    if (verdict && trial->sides->by_shares)
        blame_shares(trial, costs, limit, &found);
    else if (verdict)
        explain_costs(trial, costs, verdict, accepted, &found);
    sort_causes(&found.causes);
    sort_causes(&found.accepted);
    found.causes.count = found.causes.count < MOST_CAUSES ? found.causes.count : MOST_CAUSES;
    vector_sort(&found.moves, compare_moves, &trial->tree->naming);
    list_changes(trial, &found);
    return found;
}
