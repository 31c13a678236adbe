#include <math.h>

#include "aggregate/selection.h"
#include "gate/steps.h"

/* With fewer samples than this no change could stand out, so it costs the others nothing. */
enum { LEAST_TELLING_SAMPLES = 8, USUAL_SAMPLE_NANOSECONDS = 1000 * 1000 };

/* Cycles become time at one rate for all runs, so that a change of clock speed still cancels. */
static double nanoseconds_in_a_cycle(const struct trial *trial) {
    double cycles = 0, time = 0;
    vector_each (run, &trial->runs) {
        cycles += (double)run->total.period;
        time +=
            (double)run->run.usage.user + (run->samples_kernel ? (double)run->run.usage.system : 0);
    }
    return cycles && time ? time / cycles : 1;
}

bool counts_usage(const struct sides *sides, const struct side_faults *faults) {
    return !sides->trial.by_shares && follows_cpu_time(sides->kind) && !faults->lacks_usage &&
           !(faults->doubts & (DOUBTED(DOUBT_PARTIAL) | DOUBTED(DOUBT_FILTERED)));
}

/* The time of a clock's missing samples is still in the run's usage. */
enum evidence evidence_of(const struct sides *sides, const struct side_faults *faults) {
    return sides->trial.by_shares                                         ? ON_SHARES
           : counts_usage(sides, faults) && sides->kind == EVENT_CPU_TIME ? ON_USAGE
                                                                          : ON_WEIGHTS;
}

bool settle_scale(struct sides *sides, bool has_usage) {
    bool is_clock = sides->unit == UNIT_NANOSECONDS;
    sides->trial.scale = has_usage && !is_clock ? nanoseconds_in_a_cycle(&sides->trial) : 1;
    return has_usage || (is_clock && !sides->trial.by_shares);
}

static void settle_units(struct comparison *comparison, struct sides *sides) {
    struct trial *trial = &sides->trial;
    trial->by_shares = comparison->options.by_shares;
    comparison->has_usage = counts_usage(sides, &sides->faults[SIDE_BASE]) &&
                            counts_usage(sides, &sides->faults[SIDE_NEW]);
    comparison->counts_time = settle_scale(sides, comparison->has_usage);
    trial_settle(trial);
    if (!trial->one_sample)
        trial->one_sample = comparison->counts_time ? USUAL_SAMPLE_NANOSECONDS : 1;
    comparison->trial = trial;
}

static void settle_confidence(struct comparison *comparison, const struct account *accounts) {
    const struct trial *trial = comparison->trial;
    for (function_id id = 0; id < comparison->ledger.rest; id++)
        comparison->tested += (trial->by_shares ? accounts[id].self : accounts[id].own).samples >=
                              LEAST_TELLING_SAMPLES;
    comparison->tested += !comparison->tested;
    double tail = trial->by_shares ? 0.025 : FALSE_ALARMS * (1 - EARLY_SHARE);
    comparison->lax = confidence_for(trial, 0.025);
    comparison->strict = confidence_for(trial, tail / (double)comparison->tested);
    comparison->usual = trial->by_shares ? comparison->strict : confidence_for(trial, tail);
    comparison->lax.bare = comparison->strict.bare = 0; /* these two only pick what is judged */
}

static int compare_changes(const void *left, const void *right, void *naming) {
    const struct change *a = left, *b = right;
    int order = COMPARE(b->kind == CHANGED_CAUSE, a->kind == CHANGED_CAUSE);
    /* Sums of many runs differ in their last bits with the order of the inputs. */
    const float keys[][2] = {{fabsf((float)b->self.change), fabsf((float)a->self.change)},
                             {fabsf((float)b->total.change), fabsf((float)a->total.change)},
                             {(float)b->self.mean[SIDE_NEW], (float)a->self.mean[SIDE_NEW]}};
    for (size_t i = 0; i < COUNT_OF(keys) && !order; i++)
        order = COMPARE(keys[i][0], keys[i][1]);
    return order ? order : compare_functions(naming, a->function, b->function);
}

static void mark_causes(struct comparison *comparison, const cause_list *causes,
                        enum change_kind kind) {
    vector_each (cause, causes)
        if (cause->function != NOT_FOUND)
            comparison->changes.items[cause->function].kind = kind;
}

static void list_changes(struct comparison *comparison, const struct account *accounts) {
    for (function_id id = 0; id < comparison->ledger.rest; id++) {
        struct change change = {id, estimate_of(comparison, &accounts[id].self),
                                estimate_of(comparison, &accounts[id].total)};
        change.kind = has_grown(change.self, comparison->strict)    ? CHANGED_UP
                      : has_shrunk(change.self, comparison->strict) ? CHANGED_DOWN
                                                                    : CHANGED_NOT;
        vector_push(&comparison->changes, change);
    }
    vector_each (move, &comparison->moves) {
        comparison->changes.items[move->to].kind = CHANGED_PLACE;
        if (move->kind != MOVE_WITHIN)
            comparison->changes.items[move->from].kind = CHANGED_PLACE;
    }
    mark_causes(comparison, &comparison->accepted, CHANGED_ACCEPTED);
    mark_causes(comparison, &comparison->causes, CHANGED_CAUSE);
    vector_sort(&comparison->changes, compare_changes, &comparison->ledger.naming);
}

static int compare_moves(const void *left, const void *right, void *naming) {
    const struct move *a = left, *b = right;
    int order = COMPARE((float)b->cost, (float)a->cost);
    order = order ? order : compare_functions(naming, a->to, b->to);
    return order ? order : compare_functions(naming, a->from, b->from);
}

static void compare_waits(struct comparison *comparison, struct sides *waits) {
    if (!has_grown(comparison->waiting, comparison->lax))
        return;
    struct comparison_options options = comparison->options;
    options.known_growth = comparison->waiting.change;
    comparison_init(comparison->of_waits = allocate(1, sizeof *comparison), waits, &options);
    excuse_accepted_waits(comparison);
}

void comparison_init(struct comparison *comparison, struct sides *sides,
                     const struct comparison_options *options) {
    *comparison = (struct comparison){*options};
    settle_units(comparison, sides);
    align_folded(sides, options->naming);
    ledger_init(&comparison->ledger, sides, options->naming);
    function_id *selves = charge_to_selves(&comparison->ledger);
    struct account *accounts = ledger_accounts(&comparison->ledger, selves, NULL);
    settle_confidence(comparison, accounts);
    comparison->base =
        estimate_of(comparison, &accounts[comparison->ledger.rest].total).mean[SIDE_BASE];
    find_moves(comparison, accounts);
    measure_costs(comparison);
    if (comparison->has_usage && !sides->lacks_waits)
        compare_waits(comparison, sides->waits);
    if (options->by_shares)
        find_grown_shares(comparison);
    reach_verdict(comparison);
    if (!options->by_shares)
        find_causes(comparison);
    vector_sort(&comparison->moves, compare_moves, &comparison->ledger.naming);
    list_changes(comparison, accounts);
    free(accounts);
    free(selves);
}

void comparison_deinit(struct comparison *comparison) {
    if (comparison->of_waits)
        comparison_deinit(comparison->of_waits);
    free(comparison->of_waits);
    ledger_deinit(&comparison->ledger);
    free(comparison->charging);
    free(comparison->is_judged);
    vector_deinit(&comparison->moves);
    vector_deinit(&comparison->causes);
    vector_deinit(&comparison->accepted);
    vector_deinit(&comparison->changes);
}
