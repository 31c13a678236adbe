#include "gate/trend/trend.h"

#include <math.h>

#include "base/ranges.h"
#include "base/sort.h"
#include "gate/trend/course.h"

struct finder {
    struct trend *trend;
    struct history *history;
    const struct comparison_options *options;
    struct course course;
};

static void review_destroy(struct review *review) {
    if (review)
        comparison_deinit(&review->comparison);
    free(review);
}

static struct review *review_of(const struct finder *finder, pick_list *picks, size_t new_builds,
                                struct limits limits) {
    struct review *review = allocate(1, sizeof *review);
    struct comparison_options options = *finder->options;
    options.limits = limits;
    compare_picks_of(&review->comparison, &finder->history->tree, picks,
                     (struct trial_options){.new_builds = new_builds}, &options);
    review->first = picks->items->group;
    return review;
}

/* Points of one machine, from `near` on towards `far`, which is not one of them. */
struct window {
    ptrdiff_t near, far;
    size_t most;
    uint32_t machine;
};

/* Returns how many points it took. `picks` may be NULL. */
static size_t pick_points(const struct finder *finder, struct window window, enum side side,
                          pick_list *picks) {
    const struct history *history = finder->history;
    size_t count = 0;
    int direction = window.far > window.near ? 1 : -1;
    for (ptrdiff_t at = window.near; at != window.far && count < window.most; at += direction) {
        const struct point *point = &history->points.items[at];
        if (point->machine != window.machine || finder->course.is_outlier[at])
            continue;
        count++;
        for (uint32_t i = point->first; picks && i < point->end; i++)
            vector_push(picks, (struct pick){(uint64_t)at, history->runs.items[i], side});
    }
    return count;
}

/*
 * Between the neighbouring breaks, on the kind of machine that has the most points on both sides.
 * Mirrored, the later side is the base. NULL if no machine has two.
 */
static struct review *review_step(const struct finder *finder, size_t at, bool is_mirrored) {
    const bool *is_break = finder->course.is_break;
    struct window earlier = {(ptrdiff_t)at - 1, (ptrdiff_t)at - 1, WIDEST_SIDE},
                  later = {(ptrdiff_t)at, (ptrdiff_t)at + 1, WIDEST_SIDE};
    while (earlier.far >= 0 && !is_break[earlier.far--])
        ;
    while ((size_t)later.far < finder->history->points.count && !is_break[later.far])
        later.far++;
    uint32_t best = NOT_FOUND;
    for (size_t most = 1, i = at; i < (size_t)later.far && i < at + WIDEST_SIDE; i++) {
        earlier.machine = later.machine = finder->history->points.items[i].machine;
        size_t before = pick_points(finder, earlier, 0, NULL),
               after = pick_points(finder, later, 0, NULL), both = before < after ? before : after;
        best = both > most ? later.machine : best;
        most = both > most ? both : most;
    }
    if ((earlier.machine = later.machine = best) == NOT_FOUND)
        return NULL;
    pick_list picks = {0};
    pick_points(finder, earlier, is_mirrored, &picks);
    pick_points(finder, later, !is_mirrored, &picks);
    struct review *review = review_of(finder, &picks, 0, (struct limits){0, INFINITY});
    vector_deinit(&picks);
    return review;
}

static void add_chart(struct trend *trend, function_id function, bool with_callees) {
    vector_each (chart, &trend->charts)
        if (chart->function == function)
            return;
    if (function < trend->history->tree.rest)
        vector_push(&trend->charts,
                    (struct chart){function_name(&trend->history->tree, function), function,
                                   history_costs(trend->history, function, with_callees)});
}

/* Takes the first cause that a review found, if any. */
static void name_cause(struct trend *trend, struct finding *finding, const struct review *review,
                       bool is_mirrored) {
    const cause_list *causes = &review->comparison.explanation.causes;
    vector_each (cause, causes)
        add_chart(trend, cause->function, cause->kind != CAUSE_OWN);
    if (!causes->count)
        return;
    finding->cause = causes->items->name;
    finding->before = causes->items->cost.mean[is_mirrored];
    finding->after = causes->items->cost.mean[!is_mirrored];
}

/* Its size and its cause are those of `diff`. A speed-up's cause is found by looking back. */
static void judge_step(struct finder *finder, size_t at) {
    const struct history *history = finder->history;
    struct finding finding = {at, at, FOUND_STEP, .review = review_step(finder, at, false)};
    if (!finding.review)
        return;
    const struct comparison *comparison = &finding.review->comparison;
    struct verdict verdict = comparison->verdict;
    bool is_told = (verdict.outcome == VERDICT_SLOWER || verdict.outcome == VERDICT_FASTER) &&
                   fabs(verdict.growth.amount) >= LEAST_STEP;
    finding.percent = verdict.growth.amount;
    finding.is_of_elapsed = verdict.is_of_elapsed;
    finding.before = verdict.base;
    finding.after = verdict.base * (1 + finding.percent / 100);
    finding.has_new_kernel =
        run_at(history, at)->kernel != run_at(history, at - 1)->kernel &&
        history->points.items[at].machine == history->points.items[at - 1].machine;
    finding.is_accepted = !is_told && comparison->explanation.accepted.count;
    struct review *mirrored = is_told && finding.percent < 0 ? review_step(finder, at, true) : NULL;
    if (is_told)
        name_cause(finder->trend, &finding, mirrored ? mirrored : finding.review, mirrored);
    review_destroy(mirrored);
    if (is_told || finding.is_accepted)
        vector_push(&finder->trend->findings, finding);
    else
        review_destroy(finding.review);
}

static void add_machine(struct finder *finder, size_t at) {
    const struct point *points = finder->history->points.items;
    const double *factors = finder->course.machine_factors;
    double factor = factors[points[at].machine] / factors[points[at - 1].machine],
           before = finder->history->costs.measures.cost.total[at - 1].amount;
    if (points[at].name != points->name)
        vector_push(&finder->trend->findings,
                    (struct finding){at, at, FOUND_MACHINE, 100 * (factor - 1), .before = before,
                                     .after = before * factor});
}

/* The latest level that has lasted. One that a speed-up began serves at once, while it holds. */
static struct number_range settled_level(const struct trend *trend) {
    struct number_range level = {0, trend->history->older_points};
    for (size_t i = trend->findings.count; i-- && !level.first;) {
        const struct finding *finding = &trend->findings.items[i];
        if (finding->kind != FOUND_STEP || finding->at >= level.last)
            continue;
        bool is_present = level.last == trend->history->older_points;
        *(level.last - finding->at >= SETTLED || (is_present && finding->percent < 0)
              ? &level.first
              : &level.last) = finding->at;
    }
    /* A drift makes the past stale. */
    vector_each (drift, &trend->findings) {
        double span = (double)(drift->last - drift->at) * NEGLIGIBLE / fabs(drift->percent),
               first = fmin(fmin((double)drift->last, (double)level.last) - span,
                            (double)level.last - SETTLED);
        if (drift->kind == FOUND_DRIFT && drift->at < level.last && first > (double)level.first)
            level.first = (uint64_t)first;
    }
    return level;
}

static uint32_t machine_of(const struct history *history, uint32_t run) {
    return history->point_of_run[run] == NOT_FOUND
               ? NOT_FOUND
               : history->points.items[history->point_of_run[run]].machine;
}

/* If the past has no such machine, the comparison says so. NULL if it has no run at all. */
static struct review *review_newest(const struct finder *finder, struct number_range level,
                                    uint32_t machine) {
    const struct history *history = finder->history;
    struct window past = {(ptrdiff_t)level.last - 1, (ptrdiff_t)level.first - 1, LONGEST_PAST,
                          machine};
    pick_list picks = {0};
    if (!pick_points(finder, past, SIDE_BASE, NULL))
        past.machine = history->points.items[past.near].machine;
    if (!pick_points(finder, past, SIDE_BASE, &picks))
        return NULL;
    size_t builds = 0;
    uint32_t last = NOT_FOUND;
    vector_each (run, &history->newest) {
        if (machine_of(history, *run) != machine)
            continue;
        builds += !builds || history->point_of_run[*run] != last;
        last = history->point_of_run[*run];
        vector_push(&picks, (struct pick){*run, *run, SIDE_NEW});
    }
    struct review *review = review_of(finder, &picks, builds, finder->options->limits);
    vector_deinit(&picks);
    return review;
}

static bool is_under_accepted(const struct finder *finder, function_id id) {
    const struct cost_tree *tree = &finder->history->tree;
    for (unsigned asked = 0; asked < MOST_SUSPECTS && id < tree->rest; asked++) {
        if (is_accepted(finder->options->accepted, function_name(tree, id)))
            return true;
        id = tree->places[id].has_one_caller ? tree->places[id].caller : NOT_FOUND;
    }
    return false;
}

/* A drift may be spread over a function's callees, each too small to show it. `diff` sees that. */
static function_id name_drift(const struct finder *finder, struct finding *drift) {
    const struct history *history = finder->history;
    uint32_t machine = history->points.items[drift->last].machine;
    ptrdiff_t first = (ptrdiff_t)drift->at, last = (ptrdiff_t)drift->last,
              half = (first + last) / 2;
    pick_list picks = {0};
    function_id function = NOT_FOUND;
    if (!memchr(finder->course.is_break + first + 1, true, drift->last - drift->at) &&
        pick_points(finder, (struct window){first, half, SETTLED, machine}, SIDE_BASE, &picks) &&
        pick_points(finder, (struct window){last, half, SETTLED, machine}, SIDE_NEW, &picks)) {
        struct review *review = review_of(finder, &picks, 0, (struct limits){0, INFINITY});
        const struct cause *cause = review->comparison.explanation.causes.items;
        struct verdict verdict = review->comparison.verdict;
        double growth = verdict.growth.amount / 100;
        if (review->comparison.explanation.causes.count && cause->function < history->tree.rest &&
            verdict.outcome == VERDICT_SLOWER &&
            cause->cost.change >
                fmax(MOST * verdict.base, ALIKE * cause->cost.mean[SIDE_BASE]) * growth) {
            name_cause(finder->trend, drift, review, false);
            function = cause->function;
        }
        review_destroy(review);
    }
    vector_deinit(&picks);
    return function;
}

/* True if the newest run is clearly back where the drift began. */
static bool is_undone(const struct finder *finder, const struct finding *drift) {
    const struct history *history = finder->history;
    struct review *review =
        review_newest(finder, (struct number_range){drift->at, drift->at + SETTLED},
                      machine_of(history, vector_last(&history->newest)));
    struct verdict verdict = review ? review->comparison.verdict : (struct verdict){0};
    review_destroy(review);
    return verdict.base && verdict.growth.amount <= finder->options->limits.fail_above &&
           verdict.growth.high < drift->percent;
}

/* One of everything alike may be the machine's, so only a function's fails the gate. */
static void add_drift(struct finder *finder, const struct drift *drift) {
    const struct history *history = finder->history;
    struct limits limits = finder->options->limits;
    function_id function =
        drift->part < 0 ? NOT_FOUND : history->costs.functions_of_parts.items[drift->part];
    struct finding finding = {drift->ramp.first,
                              drift->ramp.last,
                              FOUND_DRIFT,
                              drift->ramp.rise,
                              drift->part == OF_ELAPSED,
                              drift->part < 0 ? NULL : name_of_part(history, (size_t)drift->part),
                              drift->before,
                              drift->after};
    if (drift->part == OF_EVERYTHING)
        function = name_drift(finder, &finding);
    const char *name = finding.is_of_elapsed ? WAITING_CAUSE_NAME : finding.cause;
    if (finding.percent > 0 && name &&
        (is_accepted(finder->options->accepted, name) || is_under_accepted(finder, function)))
        return;
    finding.fails_gate =
        limits.is_gate && function < history->tree.rest && finding.percent > limits.fail_above &&
        finding.last + SHORTEST_LEVEL >= history->points.count && !is_undone(finder, &finding);
    add_chart(finder->trend, function, false);
    vector_push(&finder->trend->findings, finding);
}

/* Each kind of machine is judged by itself, as are failed runs. The worst verdict stands. */
static void gate_newest(struct finder *finder) {
    struct trend *trend = finder->trend;
    TABLE(uint32_t) machines = {0};
    trend->lacks_past = !finder->history->older_points;
    vector_each (run, &finder->history->newest)
        table_intern(&machines, (&(uint32_t){machine_of(finder->history, *run)}), sizeof(uint32_t));
    for (size_t i = 0; i < machines.count && !trend->lacks_past; i++) {
        struct review *review = review_newest(finder, settled_level(trend), machines.items[i]);
        bool is_worse = review && (!trend->gate || review->comparison.verdict.outcome >
                                                       trend->gate->comparison.verdict.outcome);
        review_destroy(is_worse ? trend->gate : review);
        trend->gate = is_worse ? review : trend->gate;
        trend->lacks_past = !review;
    }
    table_deinit(&machines);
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

void trend_init(struct trend *trend, struct history *history,
                const struct comparison_options *options, unsigned threads) {
    *trend = (struct trend){history};
    const struct measures *measures = &history->costs.measures;
    const struct design *design = &history->trial.design;
    size_t count = history->points.count;
    uint32_t *machines = allocate(count, sizeof *machines), known = 1;
    for (size_t at = 0; at < count; at++)
        machines[at] = history->points.items[at].machine;
    struct finder finder = {
        trend, history, options,
        find_course(&(struct course_input){measures, machines, count,
                                           design->noise == NOISE_NONE ? 0 : design->one_sample,
                                           history->sides->by_shares, threads})};
    if (!history->sides->by_shares)
        vector_push(&trend->charts, (struct chart){"Total", NOT_FOUND, measures->cost.total});
    if (measures->elapsed.total)
        vector_push(&trend->charts, (struct chart){"Elapsed", NOT_FOUND, measures->elapsed.total});
    vector_each (drift, &finder.course.drifts)
        add_drift(&finder, drift);
    for (size_t at = 1; at < count; at++) {
        if (machines[at] == known) {
            known++;
            add_machine(&finder, at);
        } else if (finder.course.is_break[at]) {
            judge_step(&finder, at);
        }
    }
    vector_sort_by_key(&trend->findings);
    if (options->limits.is_gate)
        gate_newest(&finder);
    drop_accepted(trend);
    course_deinit(&finder.course);
    free(machines);
}

void trend_deinit(struct trend *trend) {
    vector_each (finding, &trend->findings)
        review_destroy(finding->review);
    vector_deinit(&trend->findings);
    vector_each (chart, &trend->charts)
        free(chart->function == NOT_FOUND ? NULL : chart->costs);
    vector_deinit(&trend->charts);
    review_destroy(trend->gate);
}

const struct finding *failing_drift(const struct trend *trend) {
    const struct finding *worst = NULL;
    vector_each (finding, &trend->findings)
        if (finding->fails_gate && (!worst || finding->percent > worst->percent))
            worst = finding;
    return trend->gate && trend->gate->comparison.verdict.outcome == VERDICT_SLOWER ? NULL : worst;
}

enum decision outcome_of_trend(const struct trend *trend) {
    enum decision newest = trend->gate ? trend->gate->comparison.verdict.outcome : VERDICT_UNKNOWN;
    return failing_drift(trend)                            ? VERDICT_SLOWER
           : trend->lacks_past && newest < VERDICT_UNKNOWN ? VERDICT_UNKNOWN
                                                           : newest;
}
