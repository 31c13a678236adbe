/* What each run cost: in all, in the parts that changed, and in elapsed time. */
#include <math.h>
#include <regex.h>

#include "gate/steps.h"

/*
 * A function below this is tested as a part of its caller too, so that many small moves add up. Few
 * samples suffice if they show a change: it would drown in a large caller, or in all unnamed code.
 */
enum { LEAST_SAMPLES_OF_A_PART = 32 };

/* As a pattern, "[kernel]" would match nearly every name, and "kernel" is not meant for it. */
static bool is_bracketed_name(const char *text) {
    return *text == '[' && strchr(text, ']') == text + strlen(text) - 1;
}

static void mark_matches(const struct comparison_options *options, const char *const *names,
                         size_t count, bool *matches) {
    vector_each (pattern, &options->accepted) {
        regex_t compiled;
        if (regcomp(&compiled, *pattern, REG_EXTENDED | REG_NOSUB))
            out_of_memory(); /* the pattern has been checked */
        for (size_t i = 0; i < count; i++)
            matches[i] |= is_bracketed_name(*pattern) || *names[i] == '['
                              ? !strcmp(*pattern, names[i])
                              : !regexec(&compiled, names[i], 0, NULL, 0);
        regfree(&compiled);
    }
}

bool is_accepted(const struct comparison_options *options, const char *name) {
    bool matches = false;
    mark_matches(options, &name, 1, &matches);
    return matches;
}

/* All that runs under an accepted function is accepted, by its old name or its new one. */
static void find_judged(struct comparison *comparison) {
    const struct ledger *ledger = &comparison->ledger;
    const char **names = allocate(ledger->rest, sizeof *names);
    bool *matches = allocate(ledger->rest, sizeof *matches);
    for (function_id id = 0; id < ledger->rest; id++)
        names[id] = ledger_name(ledger, id);
    mark_matches(&comparison->options, names, ledger->rest, matches);
    vector_each (move, &comparison->moves)
        if (move->kind == MOVE_RENAMED)
            matches[move->from] = matches[move->to] |= matches[move->from];
    function_id *charging = charge_to_selves(ledger);
    for (function_id id = 0; id < ledger->rest; id++)
        charging[id] = matches[id] ? id : NOT_FOUND;
    function_id *charged = charged_at_nodes(ledger, charging);
    double *changes = allocate(ledger->rest + 1, sizeof *changes);
    vector_each (posting, &ledger->postings) {
        function_id id = charged[posting->node];
        if (id != ledger->rest && comparison->charging[id] != NOT_FOUND)
            id = comparison->charging[id];
        changes[id] += posted_change(ledger, posting);
    }
    /* One that got cheaper stays in, since its work may have moved. */
    comparison->is_judged = allocate(ledger->postings.count, sizeof *comparison->is_judged);
    vector_each (posting, &ledger->postings) {
        function_id id = charged[posting->node];
        comparison->is_judged[posting - ledger->postings.items] =
            id == ledger->rest ||
            changes[comparison->charging[id] == NOT_FOUND ? id : comparison->charging[id]] <= 0;
    }
    free(changes);
    free(charged);
    free(charging);
    free(matches);
    free(names);
}

/* Growth must be sure to count, and a loss only likely, so that doubt never makes an alarm. */
static bool has_changed(const struct comparison *comparison, struct estimate part, bool *any_grew) {
    bool grew = has_grown(part, comparison->strict);
    *any_grew |= grew;
    return grew || has_shrunk(part, comparison->lax);
}

static struct cost *costs_of_changed_functions(const struct comparison *comparison,
                                               bool *any_grew) {
    const struct ledger *ledger = &comparison->ledger;
    struct account *accounts = ledger_accounts(ledger, comparison->charging, comparison->is_judged);
    function_id *charging = charge_to_selves(ledger);
    for (function_id id = 0; id < ledger->rest; id++) {
        if ((charging[id] = comparison->charging[id]) == NOT_FOUND)
            continue;
        const struct cost_tally *tally = &accounts[charging[id]].total;
        struct estimate total = estimate_of(comparison, tally);
        bool stands_out =
            has_grown(total, comparison->strict) || has_shrunk(total, comparison->lax);
        if ((tally->samples < LEAST_SAMPLES_OF_A_PART && !stands_out) ||
            percent_of_base(comparison, fmax(total.mean[SIDE_BASE], total.mean[SIDE_NEW])) <
                LEAST_PERCENT_OF_A_PART)
            charging[id] = NOT_FOUND;
    }
    free(accounts);
    accounts = ledger_accounts(ledger, charging, comparison->is_judged);
    bool *changed = allocate(ledger->rest + 1, sizeof *changed),
         *counted = allocate(ledger->postings.count, sizeof *counted);
    for (function_id id = 0; id <= ledger->rest; id++)
        changed[id] = has_changed(comparison, estimate_of(comparison, &accounts[id].own), any_grew);
    function_id *charged = charged_at_nodes(ledger, charging);
    for (size_t i = 0; i < ledger->postings.count; i++)
        counted[i] = comparison->is_judged[i] && changed[charged[ledger->postings.items[i].node]];
    struct cost *costs = ledger_costs(ledger, counted);
    free(charged);
    free(counted);
    free(changed);
    free(accounts);
    free(charging);
    return costs;
}

static void add_costs(const struct comparison *comparison, struct cost *sums, double factor,
                      const struct cost *added) {
    for (size_t run = 0; run < comparison->trial->runs.count; run++) {
        sums[run].sum += factor * added[run].sum;
        sums[run].variance += factor * factor * added[run].variance;
    }
}

/* The kernel's totals are exact, but it splits them into user and system time only by ticks. */
static double unsampled_time(const struct trial *trial, const struct trial_run *run,
                             double sampled) {
    double system = run->samples_kernel ? 0 : (double)run->run.usage.system,
           charged = (double)(run->run.usage.user + run->run.usage.system);
    bool is_clock = trial->scale == 1,
         has_children_left_out = sampled > 1.05 * charged + 2 * trial->one_sample;
    return is_clock && !has_children_left_out ? fmax(0, charged - sampled) : system;
}

/* By run. */
struct series {
    struct cost *all, *judged, *moved;
};

/* A total that the kernel measured has no sampling error, but starting and ending add a little. */
static void mark_measured(const struct comparison *comparison, struct cost *costs) {
    for (size_t run = 0; run < comparison->trial->runs.count; run++)
        costs[run].variance = pow(2 * comparison->trial->one_sample, 2) *
                              (double)comparison->trial->runs.items[run].run.count;
}

/* Adds a part that is not a function. An accepted one counts only if it shrank. */
static struct estimate add_part(const struct comparison *comparison, const char *name,
                                const struct cost *part, struct series *series, bool *any_grew) {
    struct estimate estimate = estimate_costs(comparison->trial, part);
    add_costs(comparison, series->all, 1, part);
    if (estimate.change > 0 && is_accepted(&comparison->options, name))
        return estimate;
    add_costs(comparison, series->judged, 1, part);
    if (has_changed(comparison, estimate, any_grew))
        add_costs(comparison, series->moved, 1, part);
    return estimate;
}

static void add_kernel(struct comparison *comparison, struct series *series) {
    const struct trial *trial = comparison->trial;
    struct cost *kernel = allocate(trial->runs.count, sizeof *kernel),
                *system = allocate(trial->runs.count, sizeof *system);
    for (size_t run = 0; run < trial->runs.count; run++) {
        system[run].sum = (double)trial->runs.items[run].run.usage.system;
        kernel[run].sum = unsampled_time(trial, &trial->runs.items[run], series->all[run].sum);
        kernel[run].variance =
            trial->one_sample * (fmin(kernel[run].sum, series->all[run].sum) +
                                 trial->one_sample * (double)trial->runs.items[run].run.count);
    }
    double change = estimate_costs(trial, kernel).change;
    bool is_users = change > 0 && estimate_costs(trial, system).change < change / 2;
    comparison->unsampled = is_users ? (struct cause){CAUSE_UNSAMPLED, .name = UNSAMPLED_CAUSE_NAME}
                                     : (struct cause){CAUSE_KERNEL, .name = KERNEL_CAUSE_NAME};
    comparison->unsampled.cost = add_part(comparison, comparison->unsampled.name, kernel, series,
                                          &comparison->cost.has_moved);
    free(system);
    free(kernel);
}

static void settle_measure(const struct comparison *comparison, struct measure *measure,
                           const struct series *series) {
    if (comparison->has_usage)
        mark_measured(comparison, series->judged);
    measure->base = estimate_costs(comparison->trial, series->all).mean[SIDE_BASE];
    measure->total = estimate_costs(comparison->trial, series->judged);
    measure->moved = estimate_costs(comparison->trial, series->moved);
}

static void series_deinit(struct series *series) {
    free(series->all);
    free(series->judged);
    free(series->moved);
}

/*
 * Elapsed time is what CPU time explains, plus waiting. The base's CPU time is spread over as many
 * threads as it kept busy. A change of CPU time may have come on one thread or on many, so it
 * explains as much of the change in active time as it can.
 */
static void measure_elapsed(struct comparison *comparison, const struct series *cpu) {
    const struct trial *trial = comparison->trial;
    size_t runs = trial->runs.count;
    struct cost *waiting = allocate(runs, sizeof *waiting);
    vector_each (run, &trial->runs) {
        struct run_usage usage = run->run.usage;
        waiting[run - trial->runs.items].sum =
            fmax(0, (double)usage.elapsed - (double)usage.cpu_wait - (double)usage.asleep);
    }
    struct estimate active = estimate_costs(trial, waiting), used = estimate_costs(trial, cpu->all);
    double base = used.mean[SIDE_BASE],
           usual = active.mean[SIDE_BASE] < base ? active.mean[SIDE_BASE] / base : 1,
           factor = fabs(used.change) > margin_of(used, comparison->lax)
                        ? fmax(0, fmin(active.change / used.change, 1))
                        : usual;
    struct series series = {allocate(runs, sizeof *waiting), allocate(runs, sizeof *waiting),
                            allocate(runs, sizeof *waiting)};
    for (size_t run = 0; run < runs; run++) {
        const struct run *item = &trial->runs.items[run].run;
        series.all[run].sum = series.judged[run].sum =
            (usual - factor) * base * (double)item->count;
        waiting[run].sum += (double)item->usage.asleep;
    }
    add_costs(comparison, series.all, factor, cpu->all);
    add_costs(comparison, series.judged, factor, cpu->judged);
    add_costs(comparison, series.moved, factor, cpu->moved);
    add_costs(comparison, waiting, -1, series.all);
    mark_measured(comparison, waiting);
    comparison->waiting =
        add_part(comparison, WAITING_CAUSE_NAME, waiting, &series, &comparison->elapsed.has_moved);
    settle_measure(comparison, &comparison->elapsed, &series);
    series_deinit(&series);
    free(waiting);
}

void measure_costs(struct comparison *comparison) {
    find_judged(comparison);
    if (comparison->options.by_shares)
        return;
    struct series cpu = {ledger_costs(&comparison->ledger, NULL),
                         ledger_costs(&comparison->ledger, comparison->is_judged),
                         costs_of_changed_functions(comparison, &comparison->cost.has_moved)};
    if (comparison->has_usage) {
        add_kernel(comparison, &cpu);
        mark_measured(comparison, cpu.all);
    }
    settle_measure(comparison, &comparison->cost, &cpu);
    comparison->base = comparison->cost.base;
    if (comparison->has_usage)
        measure_elapsed(comparison, &cpu);
    series_deinit(&cpu);
}
