#include "gate/comparison.h"

#include <math.h>

#include "gate/shares.h"

enum doubt doubt_against(const struct sides *sides, const struct run_sums *runs, bool has_usage,
                         const struct comparison_options *options) {
    bool loses_little = percent_of(runs->lost, runs->total.samples + runs->lost) <=
                        fmax(LEAST_LOST, options->limits.fail_above / 2);
    doubt_set waived = (loses_little ? DOUBTED(DOUBT_LOST_SAMPLES) : 0) |
                       (options->has_equal_work ? DOUBTED(DOUBT_PARTIAL) : 0);
    /* The time of a clock's missing samples is still in the kernel's totals. */
    bool is_whole =
        has_usage && sides->kind == EVENT_CPU_TIME && !(runs->doubts & DOUBTED(DOUBT_PARTIAL));
    return blocking_doubt(runs->doubts & ~waived, sides->by_shares ? ON_SHARES
                                                  : is_whole       ? ON_USAGE
                                                                   : ON_WEIGHTS);
}

/* On one core, the other command hides how long one sleeps. A server's load has its own costs. */
static bool has_hidden_waits(const struct trial *trial, enum decision of_cpu, double limit) {
    const struct run_sums *base = &trial->sums[SIDE_BASE], *next = &trial->sums[SIDE_NEW];
    bool is_server = base->run.flags & RUN_SERVER;
    if (is_server ? of_cpu >= VERDICT_UNKNOWN
                  : !((base->run.flags | next->run.flags) & RUN_TOGETHER))
        return false;
    struct cost_tally waits = {0};
    for (size_t i = 0; i < trial->observations.count; i++) {
        const struct run *run = &trial->observations.items[i].run;
        tally_add(&waits, &trial->design, i,
                  (struct cost){(double)(is_server ? run->usage.elapsed : run->usage.asleep) /
                                (double)run->count});
    }
    struct estimate growth = estimate_change(&trial->design, &waits, trial->confidence);
    if (is_server)
        return growth.change > fmax(growth.margin, limit * growth.mean[SIDE_BASE] / 100);
    double cpu = (double)(base->run.usage.user + base->run.usage.system) / (double)base->run.count;
    return mostly_waits(base) || mostly_waits(next) ||
           (seems_grown(growth) && 100 * growth.change > fmax(limit, LEAST_STEP) * cpu);
}

static struct obstruction find_obstruction(const struct trial *trial,
                                           const struct comparison_options *options) {
    const struct run_sums *sums = trial->sums;
    enum doubt doubts[] = {doubt_against(trial->sides, &sums[SIDE_BASE], trial->has_usage, options),
                           doubt_against(trial->sides, &sums[SIDE_NEW], trial->has_usage, options)};
    enum side graver = doubts[SIDE_NEW] < doubts[SIDE_BASE];
    if (doubts[graver] != DOUBTS)
        return (struct obstruction){OBSTACLE_DOUBT, doubts[graver], graver};
    for (enum side side = 0; side < SIDES; side++) {
        if (sums[side].doubts & ~sums[!side].doubts & DOUBTED(DOUBT_FILTERED))
            return (struct obstruction){OBSTACLE_FILTERED, .side = side};
        if (sums[side].doubts & DOUBTED(DOUBT_FILTERED) && !sums[side].total.samples)
            return (struct obstruction){OBSTACLE_NOTHING_KEPT, .side = side};
    }
    return (struct obstruction){!trial->sides->by_shares && !trial->meets_machine &&
                                        trial->design.noise == NOISE_OF_TIME
                                    ? OBSTACLE_MACHINES
                                    : OBSTACLE_NONE};
}

void compare_picks_of(struct comparison *comparison, struct cost_tree *tree, pick_list *picks,
                      struct trial_options design, const struct comparison_options *options) {
    *comparison = (struct comparison){*options};
    struct trial *trial = &comparison->trial;
    bool by_shares = tree->sides->by_shares;
    trial_init(trial, tree, picks, design);
    if (by_shares)
        trial->confidence = confidence_of_shares(trial, SHARES_TAIL);
    comparison->costs = measure_costs(trial, options->accepted);
    comparison->obstruction = find_obstruction(trial, options);
    bool is_judged = !comparison->obstruction.obstacle;
    comparison->verdict = !is_judged  ? (struct verdict){VERDICT_UNKNOWN}
                          : by_shares ? judge_shares(trial, &comparison->costs, options->limits)
                                      : reach_verdict(&trial->design, &comparison->costs.measures,
                                                      options->limits, TOTAL_TAIL);
    if (is_judged && !by_shares &&
        has_hidden_waits(trial, comparison->verdict.outcome, options->limits.fail_above)) {
        comparison->obstruction.obstacle = OBSTACLE_WAITS;
        comparison->verdict = (struct verdict){VERDICT_UNKNOWN};
        is_judged = false;
    }
    if (is_judged && comparison->verdict.outcome == VERDICT_UNKNOWN)
        comparison->obstruction.obstacle = OBSTACLE_NOISE;
    comparison->explanation =
        explain(trial, &comparison->costs, is_judged ? &comparison->verdict : NULL,
                options->limits.fail_above, options->accepted);
}

/* True if each run has a partner on the other side. */
static bool are_paired(const struct sides *sides) {
    struct pair {
        uint64_t number, runs[SIDES];
    };
    TABLE(struct pair) pairs = {0};
    vector_each (run, &sides->runs)
        table_get(&pairs, &(struct pair){run->pair}, sizeof run->pair)->runs[run->side] +=
            run->run.count;
    bool all_are = true;
    vector_each (pair, &pairs)
        all_are &= pair->number && pair->runs[SIDE_BASE] == pair->runs[SIDE_NEW];
    table_deinit(&pairs);
    return all_are;
}

void comparison_init(struct comparison *comparison, struct sides *sides,
                     const struct comparison_options *options) {
    struct cost_tree *tree = allocate(1, sizeof *tree);
    struct trial_options design = {are_paired(sides)};
    pick_list picks = {0};
    align_bare_stacks(sides, options->naming);
    cost_tree_init(tree, sides, options->naming);
    for (run_id id = 0; id < sides->runs.count; id++)
        vector_push(&picks, (struct pick){design.is_paired ? sides->runs.items[id].pair : id, id,
                                          sides->runs.items[id].side});
    compare_picks_of(comparison, tree, &picks, design, options);
    comparison->own_tree = tree;
    vector_deinit(&picks);
}

void comparison_deinit(struct comparison *comparison) {
    explanation_deinit(&comparison->explanation);
    costs_deinit(&comparison->costs);
    trial_deinit(&comparison->trial);
    if (comparison->own_tree)
        cost_tree_deinit(comparison->own_tree);
    free(comparison->own_tree);
}

bool comparison_is_clear(const struct comparison *comparison) {
    const struct trial *trial = &comparison->trial;
    const struct explanation *found = &comparison->explanation;
    if (comparison->obstruction.obstacle)
        return comparison->obstruction.obstacle != OBSTACLE_NOISE;
    if (trial->sides->by_shares) {
        struct trial early = *trial;
        early.confidence = confidence_of_shares(trial, EARLY_TAIL);
        struct verdict verdict =
            judge_shares(&early, &comparison->costs, comparison->options.limits);
        return verdict.outcome == VERDICT_SLOWER ||
               verdict.unseen <= fmax(comparison->options.limits.fail_above, NEGLIGIBLE);
    }
    const struct cause *first = found->causes.count ? found->causes.items : &found->unnamed;
    return is_settled(&trial->design, &comparison->costs.measures, comparison->options.limits) &&
           (comparison->verdict.outcome != VERDICT_SLOWER ||
            first->cost.change > first->cost.margin);
}

double base_cost(const struct comparison *comparison, bool of_elapsed) {
    const struct measures *measures = &comparison->costs.measures;
    const struct cost *total =
        (of_elapsed && measures->elapsed.total ? &measures->elapsed : &measures->cost)->total;
    return total ? estimate_costs(&comparison->trial, total).mean[SIDE_BASE] : 100;
}
