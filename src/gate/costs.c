#include "gate/costs.h"

#include <math.h>
#include <regex.h>

/* As a pattern, "[kernel]" would match nearly every name, and "kernel" is not meant for it. */
static bool is_bracketed(const char *text) {
    return *text == '[' && strchr(text, ']') == text + strlen(text) - 1;
}

static void mark_matches(text_list accepted, const char *const *names, size_t count,
                         bool *matches) {
    vector_each (pattern, &accepted) {
        regex_t compiled;
        if (regcomp(&compiled, *pattern, REG_EXTENDED | REG_NOSUB))
            out_of_memory(); /* the pattern has been checked */
        for (size_t i = 0; i < count; i++)
            matches[i] |= is_bracketed(*pattern) || is_bracketed(names[i])
                              ? !strcmp(*pattern, names[i])
                              : !regexec(&compiled, names[i], 0, NULL, 0);
        regfree(&compiled);
    }
}

bool is_accepted(text_list accepted, const char *name) {
    bool matches = false;
    mark_matches(accepted, &name, 1, &matches);
    return matches;
}

/* All that runs under an accepted function is accepted, by its old name or its new one. */
static bool *find_judged(const struct trial *trial, const struct matching *matching,
                         text_list accepted) {
    const struct cost_tree *tree = trial->tree;
    const char **names = allocate(tree->rest, sizeof *names);
    bool *matches = allocate(tree->rest, sizeof *matches);
    for (function_id id = 0; id < tree->rest; id++)
        names[id] = function_name(tree, id);
    mark_matches(accepted, names, tree->rest, matches);
    vector_each (move, &matching->moves)
        if (move->kind == MOVE_RENAMED)
            matches[move->from] = matches[move->to] |= matches[move->from];
    function_id *charging = charge_to_selves(tree);
    for (function_id id = 0; id < tree->rest; id++)
        charging[id] = !matches[id]                          ? NOT_FOUND
                       : matching->charging[id] == NOT_FOUND ? id
                                                             : matching->charging[id];
    function_id *charged = charged_at_nodes(tree, charging);
    double *changes = allocate(tree->rest + 1, sizeof *changes);
    vector_each (cost, &trial->costs)
        changes[charged[cost->node]] += cost->change;
    changes[tree->rest] = 0;
    /* One that got cheaper stays in, since its work may have moved. */
    bool *is_judged = allocate(trial->costs.count, sizeof *is_judged);
    vector_each (cost, &trial->costs)
        is_judged[cost - trial->costs.items] = changes[charged[cost->node]] <= 0;
    free(changes);
    free(charged);
    free(charging);
    free(matches);
    free(names);
    return is_judged;
}

/* The own costs of the functions that reach LEAST_PART with their callees, on either side. */
static void add_parts(const struct trial *trial, struct costs *costs) {
    const struct cost_tree *tree = trial->tree;
    const function_id *matched = costs->matching.charging;
    struct function_tally *tallies = tally_functions(trial, matched, costs->is_judged);
    function_id *charging = charge_to_selves(tree);
    for (function_id id = 0; id < tree->rest; id++) {
        const double *all = tallies[tree->rest].total.sum,
                     *own = matched[id] == NOT_FOUND ? NULL : tallies[matched[id]].total.sum;
        bool is_part = own && (100 * own[SIDE_BASE] > LEAST_PART * all[SIDE_BASE] ||
                               100 * own[SIDE_NEW] > LEAST_PART * all[SIDE_NEW]);
        charging[id] = is_part ? matched[id] : NOT_FOUND;
    }
    function_id *charged = charged_at_nodes(tree, charging);
    struct weight **weights = allocate(tree->rest + 1, sizeof *weights);
    size_t count = trial->observations.count;
    EACH_COUNTED (cost, trial, costs->is_judged) {
        struct weight **own = &weights[charged[cost->node]];
        *own = *own ? *own : allocate(count, sizeof **own);
        weight_add(&(*own)[cost->run], cost->weight);
    }
    for (function_id id = 0; id <= tree->rest; id++) {
        if (!weights[id])
            continue;
        vector_push(&costs->measures.cost.parts, allocate(count, sizeof(struct cost)));
        vector_push(&costs->functions_of_parts, id);
        for (size_t i = 0; i < count; i++)
            vector_last(&costs->measures.cost.parts)[i] = cost_in(trial, i, weights[id][i]);
        free(weights[id]);
    }
    free(weights);
    free(charged);
    free(charging);
    free(tallies);
}

static double per_run(const struct run_sums *sums, uint64_t sum) {
    return (double)sum / (double)sums->run.count;
}

/*
 * A clock's total is the kernel's, which has no sampling error. Cycles are not, nor is a part of a
 * command, so those are their samples and the system time that these do not cover.
 */
static struct cost recorded_cpu_time(const struct trial *trial, const struct run_sums *sums,
                                     struct cost sampled) {
    double charged = per_run(sums, sums->run.usage.user + sums->run.usage.system);
    if (trial->sides->kind == EVENT_CPU_TIME && !(sums->run.flags & RUN_PARTIAL) &&
        sampled.amount <= MOST_SAMPLED * charged + 2 * trial->design.one_sample)
        return (struct cost){charged};
    return (struct cost){sampled.amount + per_run(sums, sums->hidden), sampled.sampling};
}

static bool is_unrecorded(const struct trial *trial) {
    return !trial->sums[SIDE_BASE].lacks_unrecorded && !trial->sums[SIDE_NEW].lacks_unrecorded;
}

/* Sets the total, and returns by observation what no sample covers. */
static struct cost *measure_cpu_time(const struct trial *trial, struct cost *totals) {
    struct cost *unsampled = allocate(trial->observations.count, sizeof *unsampled);
    for (size_t i = 0; i < trial->observations.count; i++) {
        const struct run_sums *sums = &trial->observations.items[i];
        struct cost total = recorded_cpu_time(trial, sums, totals[i]);
        unsampled[i].amount = fmax(0, total.amount - totals[i].amount);
        unsampled[i].sampling =
            trial->design.one_sample * fmin(unsampled[i].amount, totals[i].amount);
        totals[i] =
            is_unrecorded(trial) ? (struct cost){per_run(sums, sums->run.usage.unrecorded)} : total;
    }
    return unsampled;
}

/* Each run loses its own share of the part, and gets the base's mean back. */
static void leave_out(const struct trial *trial, struct cost *totals, const struct cost *part) {
    double base = estimate_costs(trial, part).mean[SIDE_BASE];
    for (size_t i = 0; i < trial->observations.count; i++)
        totals[i].amount -= part[i].amount - base;
}

/* What is accepted was sampled, so it has the recorder's growth, which the total does not. */
static void allow_for_recorder(const struct trial *trial, struct cost *totals, double accepted) {
    struct cost *saved = allocate(trial->observations.count, sizeof *saved);
    for (size_t i = 0; i < trial->observations.count; i++) {
        const struct run_sums *sums = &trial->observations.items[i];
        saved[i].amount = per_run(sums, sums->run.usage.unrecorded) -
                          per_run(sums, sums->run.usage.user + sums->run.usage.system);
    }
    double growth = -estimate_costs(trial, saved).change;
    for (size_t i = 0; i < trial->observations.count; i++)
        saved[i].amount *= growth > 0 && accepted > 0 ? fmin(accepted / growth, 1) : 0;
    leave_out(trial, totals, saved);
    free(saved);
}

/* Takes the part, which is no function. An accepted one counts only if it shrank. */
static struct estimate add_part(const struct trial *trial, struct measure *measure,
                                struct cost *part, bool is_left_out) {
    struct estimate estimate = estimate_costs(trial, part);
    if (is_left_out && estimate.change > 0) {
        leave_out(trial, measure->total, part);
        free(part);
    } else {
        vector_push(&measure->parts, part);
    }
    return estimate;
}

/* By observation, less its waits for a CPU; NULL if it is not the command's own. */
static struct cost *measure_elapsed(const struct trial *trial, const struct cost *cpu,
                                    bool with_sleep) {
    uint32_t flags = trial->sums[SIDE_BASE].run.flags | trial->sums[SIDE_NEW].run.flags;
    if (!trial->has_usage || flags & (RUN_PARTIAL | RUN_TOGETHER | RUN_SERVER))
        return NULL;
    struct cost *elapsed = allocate(trial->observations.count, sizeof *elapsed);
    for (size_t i = 0; i < trial->observations.count; i++) {
        const struct run_sums *sums = &trial->observations.items[i];
        struct run_usage usage = sums->run.usage;
        double asleep = per_run(sums, usage.asleep),
               recorded = per_run(sums, usage.user + usage.system),
               active =
                   fmax(0, per_run(sums, usage.elapsed) - per_run(sums, usage.cpu_wait) - asleep);
        /* Without the recorder, its threads would have been done that much sooner. */
        active *= usage.unrecorded && recorded ? cpu[i].amount / recorded : 1;
        elapsed[i].amount = active + (with_sleep ? asleep : 0);
    }
    return elapsed;
}

/* Threads' waits can add up to more than they delay the run, so those that count come first. */
static double accepted_waiting(const struct trial *waits, const struct costs *of_waits,
                               double growth) {
    double accepted = 0, judged = 0;
    for (size_t i = 0; i < waits->costs.count; i++) {
        accepted += of_waits->is_judged[i] ? 0 : waits->costs.items[i].change;
        judged +=
            of_waits->is_judged[i] &&
                    !remoteness_of(waits->sides, entry_of(waits->tree, &waits->costs.items[i]))
                ? waits->costs.items[i].change
                : 0;
    }
    return fmax(0, fmin(accepted, growth - fmax(0, judged)));
}

/*
 * Elapsed time is what CPU time explains, plus waiting. The base's CPU time is spread over as many
 * threads as it kept busy. A change of CPU time may have come on one thread or on many, so it
 * explains as much of the change in active time as it can. `all` is with what is accepted.
 */
static void add_waiting(const struct trial *trial, struct costs *costs, const struct cost *all,
                        text_list accepted) {
    struct measure *elapsed = &costs->measures.elapsed;
    struct cost *waiting = measure_elapsed(trial, all, false);
    if (!waiting)
        return;
    struct estimate active = estimate_costs(trial, waiting), used = estimate_costs(trial, all);
    double base = used.mean[SIDE_BASE],
           usual = active.mean[SIDE_BASE] < base ? active.mean[SIDE_BASE] / base : 1,
           factor = seems_grown(used) || seems_shrunk(used)
                        ? fmax(0, fmin(active.change / used.change, 1))
                        : usual;
    elapsed->total = measure_elapsed(trial, all, true);
    for (size_t i = 0; i < trial->observations.count; i++) {
        waiting[i].amount =
            elapsed->total[i].amount - usual * base - factor * (all[i].amount - base);
        elapsed->total[i].amount -= factor * (all[i].amount - costs->measures.cost.total[i].amount);
    }
    struct estimate growth = estimate_costs(trial, waiting);
    bool is_left_out = is_accepted(accepted, WAITING_CAUSE_NAME);
    if (trial->waits && seems_grown(growth)) {
        *(costs->of_waits = allocate(1, sizeof *costs)) = measure_costs(trial->waits, accepted);
        double excused =
            is_left_out ? 0 : accepted_waiting(trial->waits, costs->of_waits, growth.change);
        for (size_t i = 0; i < trial->observations.count; i++) {
            waiting[i].amount -= side_of(&trial->design, i) * excused;
            elapsed->total[i].amount -= side_of(&trial->design, i) * excused;
        }
    }
    costs->waiting = add_part(trial, elapsed, waiting, is_left_out);
}

static bool has_system_time_changed(const struct trial *trial, double unsampled) {
    const struct run_sums *base = &trial->sums[SIDE_BASE], *next = &trial->sums[SIDE_NEW];
    return unsampled <= 0 ||
           per_run(next, next->run.usage.system) - per_run(base, base->run.usage.system) >=
               MOST * unsampled;
}

struct costs measure_costs(const struct trial *trial, text_list accepted) {
    struct costs costs = {match_functions(trial)};
    costs.is_judged = find_judged(trial, &costs.matching, accepted);
    if (trial->sides->by_shares)
        return costs;
    struct measure *cost = &costs.measures.cost;
    size_t count = trial->observations.count;
    struct cost *all = sum_costs(trial, NULL), *left_out = sum_costs(trial, costs.is_judged);
    for (size_t i = 0; i < count; i++)
        left_out[i].amount = all[i].amount - left_out[i].amount;
    struct cost *unsampled = trial->has_usage ? measure_cpu_time(trial, all) : NULL;
    cost->total = memcpy(allocate(count, sizeof *all), all, count * sizeof *all);
    leave_out(trial, cost->total, left_out);
    /* Samples say what functions cost under the recorder, which is then not their true size. */
    if (!is_unrecorded(trial))
        add_parts(trial, &costs);
    if (unsampled) {
        costs.is_kernels = has_system_time_changed(trial, estimate_costs(trial, unsampled).change);
        costs.unsampled = add_part(
            trial, cost, unsampled,
            is_accepted(accepted, costs.is_kernels ? KERNEL_CAUSE_NAME : UNSAMPLED_CAUSE_NAME));
    }
    if (unsampled && is_unrecorded(trial))
        allow_for_recorder(trial, cost->total,
                           estimate_costs(trial, all).change -
                               estimate_costs(trial, cost->total).change);
    add_waiting(trial, &costs, all, accepted);
    free(left_out);
    free(all);
    return costs;
}

struct costs measure_parts(const struct trial *trial) {
    struct costs costs = {{charge_to_selves(trial->tree)},
                          allocate(trial->costs.count, sizeof(bool))};
    memset(costs.is_judged, true, trial->costs.count);
    for (function_id id = 0; id < trial->tree->rest; id++)
        costs.matching.charging[id] = trial->tree->places[id].is_blameless ? NOT_FOUND : id;
    add_parts(trial, &costs);
    costs.measures.cost.total = sum_costs(trial, NULL);
    if (trial->has_usage) {
        vector_push(&costs.measures.cost.parts, measure_cpu_time(trial, costs.measures.cost.total));
        vector_push(&costs.functions_of_parts, NOT_FOUND);
    }
    costs.measures.elapsed.total = measure_elapsed(trial, costs.measures.cost.total, true);
    return costs;
}

void costs_deinit(struct costs *costs) {
    if (costs->of_waits)
        costs_deinit(costs->of_waits);
    free(costs->of_waits);
    matching_deinit(&costs->matching);
    free(costs->is_judged);
    measures_deinit(&costs->measures);
    vector_deinit(&costs->functions_of_parts);
}
