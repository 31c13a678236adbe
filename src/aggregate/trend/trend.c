#include "aggregate/trend/trend.h"

#include <math.h>

#include "aggregate/trend/signals.h"
#include "base/sort.h"

/* In points: a side of a review; how near two steps are one; how long a level takes to settle. */
enum { WIDEST_SIDE = 20, NEAR = 2, SETTLING = 5 };

typedef VECTOR(struct picked_run) pick_list;

struct finder {
    struct trend *trend;
    const struct history *history;
    struct comparison_options options;
    struct signals signals;
    VECTOR(struct step) steps; /* of all signals, in order */
};

static void review_destroy(struct review *review) {
    if (!review)
        return;
    comparison_deinit(&review->comparison);
    sides_deinit(&review->sides);
    free(review);
}

static struct review *review_of(const struct finder *finder, const pick_list *picks,
                                const struct comparison_options *options) {
    struct review *review = allocate(1, sizeof *review);
    review->first = SIZE_MAX;
    vector_each (pick, picks) {
        size_t point = finder->history->point_of_run[pick->run];
        review->first = point < review->first ? point : review->first;
        review->end = point != NOT_FOUND && point >= review->end ? point + 1 : review->end;
    }
    sides_part(&review->sides, finder->history->sides, picks->items, picks->count);
    review->sides.trial.varies_alike = true;
    comparison_init(&review->comparison, &review->sides, options);
    return review;
}

/* The points from `near` on towards `far`, which is not one of them. Returns how many it took. */
static size_t pick_points(const struct finder *finder, pick_list *picks, ptrdiff_t near,
                          ptrdiff_t far, uint32_t machine, enum side side, bool is_calmed) {
    const struct history *history = finder->history;
    size_t count = 0;
    for (ptrdiff_t at = near; at != far && count<WIDEST_SIDE; at += far> near ? 1 : -1) {
        const struct point *point = &history->points.items[at];
        count += point->machine == machine;
        for (uint32_t i = point->first; picks && i < point->end && point->machine == machine; i++)
            vector_push(
                picks,
                (struct picked_run){
                    history->runs.items[i], side,
                    is_calmed ? calming_factor(&finder->signals, (size_t)at, (size_t)near) : 1});
    }
    return count;
}

/* On the kind of machine that has the most points on both sides. NULL if none has two. */
static struct review *review_step(const struct finder *finder, size_t step, bool is_reversed) {
    const struct step *steps = finder->steps.items;
    ptrdiff_t at = (ptrdiff_t)steps[step].at,
              before = step ? (ptrdiff_t)steps[step - 1].at - 1 : -1,
              end = (ptrdiff_t)(step + 1 < finder->steps.count ? steps[step + 1].at
                                                               : finder->signals.count);
    uint32_t best = NOT_FOUND;
    for (size_t most = 1, i = (size_t)at; i < (size_t)end && i < (size_t)at + WIDEST_SIDE; i++) {
        uint32_t machine = finder->history->points.items[i].machine;
        size_t earlier = pick_points(finder, NULL, at - 1, before, machine, 0, false),
               later = pick_points(finder, NULL, at, end, machine, 0, false),
               both = earlier < later ? earlier : later;
        best = both > most ? machine : best;
        most = both > most ? both : most;
    }
    if (best == NOT_FOUND)
        return NULL;
    pick_list picks = {0};
    pick_points(finder, &picks, at - 1, before, best, is_reversed ? SIDE_NEW : SIDE_BASE, true);
    pick_points(finder, &picks, at, end, best, is_reversed ? SIDE_BASE : SIDE_NEW, true);
    struct review *review = review_of(finder, &picks, &finder->options);
    vector_deinit(&picks);
    return review;
}

static int compare_strongest_first(const void *left, const void *right, void *context) {
    const struct step *a = left, *b = right;
    (void)context;
    return a->strength != b->strength ? COMPARE(b->strength, a->strength) : COMPARE(a->at, b->at);
}

/* Of those that are near each other, the strongest says where the step is. */
static void gather_steps(struct finder *finder) {
    const struct signals *signals = &finder->signals;
    VECTOR(struct step) all = {0};
    vector_append(&all, signals->common.course.steps.items, signals->common.course.steps.count);
    vector_each (signal, &signals->own)
        vector_append(&all, signal->course.steps.items, signal->course.steps.count);
    vector_sort(&all, compare_strongest_first, NULL);
    bool *is_taken = allocate(signals->count + 2 * (size_t)NEAR, sizeof *is_taken);
    vector_each (step, &all) {
        if (!step->strength || is_taken[step->at + NEAR])
            continue;
        memset(&is_taken[step->at], true, 2 * NEAR + 1);
        vector_push(&finder->steps, *step);
    }
    vector_sort_by_key(&finder->steps);
    vector_deinit(&all);
    free(is_taken);
}

static void add_chart(struct trend *trend, const char *name, function_id function,
                      bool with_callees) {
    vector_each (chart, &trend->charts)
        if (chart->function == function)
            return;
    vector_push(&trend->charts,
                (struct cost_series){name, function,
                                     history_costs(trend->history, function, with_callees)});
}

/* Returns the cause's name, as the history has it. */
static const char *chart_cause(struct trend *trend, const struct cause *cause) {
    const struct ledger *ledger = &trend->history->ledger;
    for (function_id id = 0; cause->function != NOT_FOUND && id < ledger->rest; id++) {
        if (strcmp(ledger_name(ledger, id), cause->name) != 0)
            continue;
        if (!cause->wait)
            add_chart(trend, ledger_name(ledger, id), id, cause->kind == CAUSE_WITH_CALLEES);
        return ledger_name(ledger, id);
    }
    return cause->kind == CAUSE_KERNEL ? KERNEL_CAUSE_NAME : WAITING_CAUSE_NAME;
}

/* The gate looks only for growth, so a speed-up is what it finds from the later runs to the
 * earlier. */
static void describe_step(struct trend *trend, struct finding *finding,
                          const struct comparison *grown, bool is_reversed) {
    const double *costs = (grown->is_of_elapsed ? grown->elapsed : grown->cost).total.mean;
    double growth = grown->growth.amount;
    finding->percent = is_reversed ? -100 * growth / (100 + growth) : growth;
    finding->is_of_elapsed = grown->is_of_elapsed;
    vector_each (cause, &grown->causes) {
        const char *name = chart_cause(trend, cause);
        costs = finding->cause ? costs : cause->cost.mean;
        finding->cause = finding->cause ? finding->cause : name;
    }
    finding->before = costs[is_reversed ? SIDE_NEW : SIDE_BASE];
    finding->after = costs[is_reversed ? SIDE_BASE : SIDE_NEW];
}

static void judge_step(struct finder *finder, size_t step) {
    size_t at = finder->steps.items[step].at;
    struct finding finding = {at, at, FOUND_STEP, .review = review_step(finder, step, false)};
    if (!finding.review)
        return;
    bool grew = finding.review->comparison.verdict == VERDICT_SLOWER;
    struct review *reversed =
        grew || finder->options.by_shares ? NULL : review_step(finder, step, true);
    if (grew || (reversed && reversed->comparison.verdict == VERDICT_SLOWER)) {
        describe_step(finder->trend, &finding, &(grew ? finding.review : reversed)->comparison,
                      !grew);
        finding.has_new_kernel =
            origin_at(finder->history, at)->kernel != origin_at(finder->history, at - 1)->kernel &&
            finder->history->points.items[at].machine ==
                finder->history->points.items[at - 1].machine;
        vector_push(&finder->trend->findings, finding);
    } else {
        review_destroy(finding.review);
    }
    review_destroy(reversed);
}

static double fitted_cost(const struct signals *signals, const struct signal *signal,
                          size_t point) {
    double cost = fmax(0, exp(signal->course.fit[point]) - signal->floor);
    return cost * exp(signals->common.course.fit[point]);
}

/* Without the steps on the way. */
static struct finding drift_of(const struct finder *finder, const struct signal *signal,
                               struct drift drift, const struct signal *whole) {
    const struct signals *signals = &finder->signals;
    struct drift common = signals->common.course.drift;
    double before = fitted_cost(signals, signal, drift.first),
           after = ((before + signal->floor) * exp(drift.rise) - signal->floor) *
                   exp(drifted(common, (double)drift.last) - drifted(common, (double)drift.first));
    after = fmax(0, after);
    return (struct finding){
        drift.first,
        drift.last,
        FOUND_DRIFT,
        100 * (after - before) / fmax(1e-9, fitted_cost(signals, whole, drift.first)),
        .before = before,
        .after = after};
}

/*
 * A function's drift is one beyond the common drift, in the direction in which the function really
 * went. The total speaks only where neither does.
 */
static void find_drifts(struct finder *finder) {
    const struct signals *signals = &finder->signals;
    struct trend *trend = finder->trend;
    const struct signal *total = &signals->own.items[finder->history->parts.count];
    struct drift common = signals->common.course.drift;
    size_t known = trend->findings.count;
    if (common.rise)
        vector_push(&trend->findings,
                    drift_of(finder, total, (struct drift){common.first, common.last}, total));
    for (const struct signal *signal = signals->own.items;
         signal < signals->own.items + signals->own.count; signal++) {
        struct drift drift = signal->course.drift;
        struct finding finding = drift_of(finder, signal, drift, signal < total ? total : signal);
        if (finding.percent * drift.rise <= 0 || fabs(finding.percent) < 0.5 ||
            fabs(finding.after - finding.before) < fabs(drift.rise) * finding.before / 2 ||
            (signal >= total && trend->findings.count > known) ||
            (signal < total && is_accepted(&finder->options, signal->series->name)))
            continue;
        finding.cause = signal < total ? signal->series->name : NULL;
        finding.is_of_elapsed = signal > total;
        if (signal->series->function != NOT_FOUND)
            add_chart(trend, finding.cause, signal->series->function, false);
        vector_push(&trend->findings, finding);
    }
}

static void find_machines(struct finder *finder) {
    const struct point *points = finder->history->points.items;
    const double *factors = finder->signals.machine_factors;
    for (size_t at = 1; at < finder->signals.count; at++) {
        double factor = factors[points[at].machine] / factors[points[at - 1].machine],
               before = finder->history->total.costs[at - 1];
        if (finder->signals.is_break[at])
            vector_push(&finder->trend->findings,
                        (struct finding){at, at, FOUND_MACHINE, 100 * (factor - 1),
                                         .before = before, .after = before * factor});
    }
}

/* A step that has not settled is still held against the newest runs. Their costs are as recorded.
 */
static void gate_newest(struct finder *finder, const struct comparison_options *options) {
    const struct history *history = finder->history;
    ptrdiff_t first = 0, end = (ptrdiff_t)history->older_points;
    for (size_t i = finder->trend->findings.count; i-- && !first;) {
        const struct finding *finding = &finder->trend->findings.items[i];
        if (finding->kind != FOUND_STEP || (ptrdiff_t)finding->at >= end)
            continue;
        if (history->older_points - finding->at >= SETTLING || finding->percent < 0)
            first = (ptrdiff_t)finding->at;
        else
            end = (ptrdiff_t)finding->at;
    }
    pick_list picks = {0};
    uint32_t machine = vector_last(&history->points).machine;
    if (end && !pick_points(finder, &picks, end - 1, first - 1, machine, SIDE_BASE, false))
        pick_points(finder, &picks, end - 1, first - 1, history->points.items[end - 1].machine,
                    SIDE_BASE, false);
    finder->trend->lacks_past = !picks.count;
    vector_each (run, &history->newest) {
        uint32_t point = history->point_of_run[*run];
        if (point == NOT_FOUND || history->points.items[point].machine == machine)
            vector_push(&picks, (struct picked_run){*run, SIDE_NEW, 1});
    }
    if (!finder->trend->lacks_past)
        finder->trend->gate = review_of(finder, &picks, options);
    vector_deinit(&picks);
}

static struct cost_series copy_of(struct cost_series series, size_t count) {
    series.costs = memcpy(allocate(count, sizeof(double)), series.costs, count * sizeof(double));
    return series;
}

void trend_init(struct trend *trend, const struct history *history,
                const struct trend_options *options) {
    *trend = (struct trend){history};
    struct finder finder = {trend, history, options->comparison};
    finder.options.threshold = 0;
    if (!options->comparison.by_shares)
        vector_push(&trend->charts, copy_of(history->total, history->points.count));
    if (history->has_usage)
        vector_push(&trend->charts, copy_of(history->elapsed, history->points.count));
    signals_init(&finder.signals, history, options->threads);
    gather_steps(&finder);
    for (size_t step = 0; step < finder.steps.count; step++)
        judge_step(&finder, step);
    find_drifts(&finder);
    find_machines(&finder);
    vector_sort_by_key(&trend->findings);
    if (options->has_gate)
        gate_newest(&finder, &options->comparison);
    vector_deinit(&finder.steps);
    signals_deinit(&finder.signals);
}

void trend_deinit(struct trend *trend) {
    vector_each (finding, &trend->findings)
        review_destroy(finding->review);
    vector_deinit(&trend->findings);
    vector_each (chart, &trend->charts)
        free(chart->costs);
    vector_deinit(&trend->charts);
    review_destroy(trend->gate);
}
