#include "gate/trend/trend.h"

#include <math.h>

#include "base/sort.h"
#include "gate/trend/jumps.h"

/* In points: a side of a review, and how long a level takes to settle. */
enum { WIDEST_SIDE = 20, SETTLING = 5 };

/* Of a run, for a step that no function leads and for a function's drift; and that in its own
 * scatter. */
#define LEAST_PERCENT 1.0
#define LEAST_DRIFT_IN_SCATTERS 3.0

/* For a past run to be left out of the gate: in median deviations, and as a part of a run. */
#define STRAY_DEVIATIONS 7.5
#define LEAST_STRAY 0.05

typedef VECTOR(struct picked_run) pick_list;

struct finder {
    struct trend *trend;
    const struct history *history;
    struct comparison_options options;
    struct signals signals;
    jump_list jumps;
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
static struct review *review_step(const struct finder *finder, size_t step) {
    const struct jump *steps = finder->jumps.items;
    ptrdiff_t at = (ptrdiff_t)steps[step].at,
              before = step ? (ptrdiff_t)steps[step - 1].at - 1 : -1,
              end = (ptrdiff_t)(step + 1 < finder->jumps.count ? steps[step + 1].at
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
    pick_points(finder, &picks, at - 1, before, best, SIDE_BASE, true);
    pick_points(finder, &picks, at, end, best, SIDE_NEW, true);
    struct review *review = review_of(finder, &picks, &finder->options);
    vector_deinit(&picks);
    return review;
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
    return cause->kind == CAUSE_KERNEL || cause->kind == CAUSE_UNSAMPLED ? cause->name
                                                                         : WAITING_CAUSE_NAME;
}

static bool has_moved(const struct comparison *comparison, function_id function) {
    vector_each (move, &comparison->moves)
        if (move->to == function || (move->from == function && move->kind != MOVE_WITHIN))
            return true;
    return false;
}

/* The function that jumped, if the gate too finds it changed, and neither moved nor accepted. */
static struct cause confirmed_cause(const struct comparison *comparison, const struct jump *jump) {
    vector_each (change, &comparison->changes) {
        const char *name = ledger_name(&comparison->ledger, change->function);
        if (!jump->leader || strcmp(name, jump->leader->name) != 0 ||
            has_moved(comparison, change->function) || is_accepted(&comparison->options, name))
            continue;
        bool (*has_changed)(struct estimate, struct confidence) =
            jump->rises ? has_grown : has_shrunk;
        if (!jump->with_callees && has_changed(change->self, comparison->usual) &&
            !has_changed(change->total, comparison->usual))
            return (struct cause){CAUSE_OWN, change->function, name, .cost = change->self};
        if (has_changed(change->total, comparison->usual))
            return (struct cause){CAUSE_WITH_CALLEES, change->function, name,
                                  .cost = change->total};
    }
    return (struct cause){0};
}

/* The gate's first cause is the deeper one, so it speaks if it has most of the growth. */
static bool describe_step(struct trend *trend, struct finding *finding, const struct jump *jump) {
    const struct comparison *comparison = &finding->review->comparison;
    struct cause cause = confirmed_cause(comparison, jump);
    bool is_slower = comparison->verdict == VERDICT_SLOWER,
         is_alone = cause.name && !jump->is_of_all;
    if (!is_alone && (fabs(comparison->growth.amount) < LEAST_PERCENT ||
                      (!is_slower && comparison->verdict != VERDICT_FASTER)))
        return false;
    finding->is_of_elapsed = !is_alone && comparison->is_of_elapsed;
    finding->percent =
        is_alone ? percent_of_base(comparison, cause.cost.change) : comparison->growth.amount;
    const struct cause *first =
        is_slower && comparison->causes.count ? comparison->causes.items : NULL;
    double share = first && cause.name ? first->cost.change / cause.cost.change : 0;
    if (first && (!is_alone || (share > 0.6 && share < 1.4)))
        cause = *first;
    else if (!is_alone)
        cause = (struct cause){
            .cost = (finding->is_of_elapsed ? comparison->elapsed : comparison->cost).total};
    finding->cause = cause.name ? chart_cause(trend, &cause) : NULL;
    finding->before = cause.cost.mean[SIDE_BASE];
    finding->after = cause.cost.mean[SIDE_NEW];
    for (size_t i = 1; first && !is_alone && i < comparison->causes.count; i++)
        chart_cause(trend, &comparison->causes.items[i]);
    return true;
}

static void judge_step(struct finder *finder, size_t step) {
    const struct history *history = finder->history;
    size_t at = finder->jumps.items[step].at;
    struct finding finding = {at, at, FOUND_STEP, .review = review_step(finder, step)};
    finding.has_new_kernel =
        origin_at(history, at)->kernel != origin_at(history, at - 1)->kernel &&
        history->points.items[at].machine == history->points.items[at - 1].machine;
    bool is_told =
        finding.review && describe_step(finder->trend, &finding, &finder->jumps.items[step]);
    finding.is_accepted = !is_told && finding.review && finding.review->comparison.accepted.count;
    if (is_told || finding.is_accepted)
        vector_push(&finder->trend->findings, finding);
    else
        review_destroy(finding.review);
}

static void drop_accepted(struct trend *trend) {
    size_t kept = 0;
    vector_each (finding, &trend->findings)
        if (finding->is_accepted)
            review_destroy(finding->review);
        else
            trend->findings.items[kept++] = *finding;
    trend->findings.count = kept;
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

/* What is already told of the drifts from `known` on in the same direction, but for the common one.
 */
static double told_of(const struct trend *trend, size_t known, double percent) {
    double told = 0;
    for (size_t i = known; i < trend->findings.count; i++)
        told += fmax(0, trend->findings.items[i].percent / percent);
    return told;
}

/*
 * A function's drift is one beyond the common drift, in the direction in which the function really
 * went. A branch or the total speaks only for what its parts do not.
 */
static void find_drifts(struct finder *finder) {
    const struct signals *signals = &finder->signals;
    struct trend *trend = finder->trend;
    const struct signal *branches = signals->own.items + finder->history->parts.count,
                        *total = branches + finder->history->branches.count;
    struct drift common = signals->common.course.drift;
    size_t known = trend->findings.count + (common.rise != 0);
    if (common.rise)
        vector_push(&trend->findings,
                    drift_of(finder, total, (struct drift){common.first, common.last}, total));
    vector_each (signal, &signals->own) {
        struct drift drift = signal->course.drift;
        struct finding finding = drift_of(finder, signal, drift, signal < total ? total : signal);
        if (finding.percent * drift.rise <= 0 || fabs(finding.percent) < LEAST_PERCENT ||
            has_passed(signal, drift.rise, finding.percent / 100) ||
            fabs(drift.rise) < LEAST_DRIFT_IN_SCATTERS * signal->course.scatter ||
            fabs(finding.after - finding.before) < fabs(drift.rise) * finding.before / 2 ||
            (signal >= branches && told_of(trend, known, finding.percent) > 0.5) ||
            (signal >= total && (common.rise || finder->options.accepted.count)) ||
            (signal < total && is_accepted(&finder->options, signal->series->name)))
            continue;
        finding.cause = signal < total ? signal->series->name : NULL;
        finding.is_of_elapsed = signal > total;
        if (signal->series->function != NOT_FOUND)
            add_chart(trend, finding.cause, signal->series->function, signal >= branches);
        vector_push(&trend->findings, finding);
    }
}

static void find_machines(struct finder *finder) {
    const struct point *points = finder->history->points.items;
    const double *factors = finder->signals.machine_factors;
    for (size_t at = 1; at < finder->signals.count; at++) {
        double factor = factors[points[at].machine] / factors[points[at - 1].machine],
               before = finder->history->total.costs[at - 1];
        if (finder->signals.is_break[at] && points[at].name != points->name)
            vector_push(&finder->trend->findings,
                        (struct finding){at, at, FOUND_MACHINE, 100 * (factor - 1),
                                         .before = before, .after = before * factor});
    }
}

/* The latest level that has lasted. One that a speed-up began serves at once, while it holds. */
static struct number_range settled_level(const struct trend *trend) {
    struct number_range level = {0, trend->history->older_points};
    for (size_t i = trend->findings.count; i-- && !level.first;) {
        const struct finding *finding = &trend->findings.items[i];
        if (finding->kind != FOUND_STEP || finding->at >= level.last)
            continue;
        bool is_present = level.last == trend->history->older_points;
        *(level.last - finding->at >= SETTLING || (is_present && finding->percent < 0)
              ? &level.first
              : &level.last) = finding->at;
    }
    return level;
}

/* A build that was slow and was then mended would pass for noise, and blind the gate. */
static void drop_strays(const struct history *history, const double *costs, pick_list *picks) {
    double *values = allocate(picks->count, sizeof *values);
    size_t count = picks->count;
    for (size_t i = 0; i < count; i++)
        values[i] = costs[history->point_of_run[picks->items[i].run]];
    double middle = median_of(values, count);
    for (size_t i = 0; i < count; i++)
        values[i] = fabs(values[i] - middle);
    double reach = fmax(STRAY_DEVIATIONS * median_of(values, count), LEAST_STRAY * middle);
    picks->count = 0;
    for (size_t i = 0; i < count; i++)
        if (count < SETTLING ||
            fabs(costs[history->point_of_run[picks->items[i].run]] - middle) <= reach)
            picks->items[picks->count++] = picks->items[i];
    free(values);
}

static uint32_t machine_of(const struct history *history, uint32_t run) {
    return history->point_of_run[run] == NOT_FOUND
               ? NOT_FOUND
               : history->points.items[history->point_of_run[run]].machine;
}

/* With the costs as recorded. If the past has no such machine, the gate is left to say so. */
static struct review *review_newest(const struct finder *finder, struct number_range level,
                                    uint32_t machine, const struct comparison_options *options) {
    const struct history *history = finder->history;
    ptrdiff_t last = (ptrdiff_t)level.last - 1, before = (ptrdiff_t)level.first - 1;
    pick_list picks = {0};
    if (!pick_points(finder, &picks, last, before, machine, SIDE_BASE, false))
        pick_points(finder, &picks, last, before, history->points.items[last].machine, SIDE_BASE,
                    false);
    drop_strays(history, history->total.costs, &picks);
    if (history->has_usage)
        drop_strays(history, history->elapsed.costs, &picks);
    vector_each (run, &history->newest)
        if (machine_of(history, *run) == machine)
            vector_push(&picks, (struct picked_run){*run, SIDE_NEW, 1});
    struct review *review = review_of(finder, &picks, options);
    vector_deinit(&picks);
    return review;
}

/* Each kind of machine is judged by itself, as are runs that failed, and the worst verdict stands.
 */
static void gate_newest(struct finder *finder, const struct comparison_options *options) {
    static const int ranks[] = {
        [VERDICT_FASTER] = 0, [VERDICT_SAME] = 1, [VERDICT_UNKNOWN] = 2, [VERDICT_SLOWER] = 3};
    struct trend *trend = finder->trend;
    TABLE(uint32_t) machines = {0};
    trend->lacks_past = !finder->history->older_points;
    vector_each (run, &finder->history->newest)
        table_intern(&machines, (&(uint32_t){machine_of(finder->history, *run)}), sizeof(uint32_t));
    for (size_t i = 0; i < machines.count && !trend->lacks_past; i++) {
        struct review *review =
            review_newest(finder, settled_level(trend), machines.items[i], options);
        bool is_worse = !trend->gate ||
                        ranks[review->comparison.verdict] > ranks[trend->gate->comparison.verdict];
        review_destroy(is_worse ? trend->gate : review);
        trend->gate = is_worse ? review : trend->gate;
    }
    table_deinit(&machines);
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
    finder.jumps = find_jumps(&finder.signals, history);
    for (size_t step = 0; step < finder.jumps.count; step++)
        judge_step(&finder, step);
    find_machines(&finder);
    vector_each (finding, &trend->findings)
        finder.signals.is_break[finding->at] = true;
    if (trend->findings.count)
        signals_fit_again(&finder.signals, options->threads);
    find_drifts(&finder);
    vector_sort_by_key(&trend->findings);
    if (options->has_gate)
        gate_newest(&finder, &options->comparison);
    drop_accepted(trend);
    vector_deinit(&finder.jumps);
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
