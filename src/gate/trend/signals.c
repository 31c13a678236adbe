#include "gate/trend/signals.h"

#include <math.h>

#include "base/parallel.h"
#include "base/sort.h"

enum { MOST_PAIRS_AT_A_CHANGE = 10, LEAST_VOTERS = 3 };
/* A step must be this much of its function, and of the total. Drifts must be twice as large. */
#define LEAST_OF_ITSELF 0.01
#define LEAST_OF_TOTAL 0.002
/* How often chance may give a step somewhere in a history, if its noise were normal. */
#define FALSE_STEPS 0.002

/* From points that face each other across each change between this machine and an earlier one. */
static double offset_of_machine(const struct history *history, const double *values,
                                uint32_t machine) {
    const struct point *points = history->points.items;
    VECTOR(double) differences = {0};
    for (size_t at = 1; at < history->points.count; at++) {
        bool enters = points[at].machine == machine;
        for (size_t i = 0; i < MOST_PAIRS_AT_A_CHANGE && i < at && at + i < history->points.count;
             i++) {
            size_t own = enters ? at + i : at - 1 - i, other = enters ? at - 1 - i : at + i;
            if (points[own].machine != machine || points[other].machine >= machine)
                break;
            vector_push(&differences, values[own] - values[other]);
        }
    }
    double offset = median_of(differences.items, differences.count);
    vector_deinit(&differences);
    return offset;
}

static void add_signal(struct signals *signals, const struct history *history,
                       const struct cost_series *series, const struct cost_series *whole) {
    struct signal signal = {series, .values = allocate(signals->count, sizeof(double))};
    double sum = 0, all = 0;
    for (size_t i = 0; i < signals->count; i++) {
        sum += series->costs[i];
        all += whole->costs[i];
    }
    signal.share = all ? sum / all : 0;
    signal.usual_whole = all ? all / (double)signals->count : 1;
    signal.floor = LEAST_OF_TOTAL * signal.usual_whole;
    for (size_t i = 0; i < signals->count; i++)
        signal.values[i] = log(series->costs[i] + signal.floor);
    for (size_t first = 1; first < signals->count; first++) {
        if (!signals->is_break[first])
            continue;
        uint32_t machine = history->points.items[first].machine;
        double offset = offset_of_machine(history, signal.values, machine);
        for (size_t i = first; i < signals->count; i++)
            signal.values[i] -= history->points.items[i].machine == machine ? offset : 0;
        if (series == &history->total)
            signals->machine_factors[machine] = exp(offset);
    }
    vector_push(&signals->own, signal);
}

struct vote {
    double value, weight;
};

static int compare_votes(const void *a, const void *b) {
    return COMPARE(((const struct vote *)a)->value, ((const struct vote *)b)->value);
}

/*
 * The larger and steadier a part, the more it says of the machine. None weighs more than the third
 * heaviest, so that no one or two can decide. False if fewer have a say.
 */
static bool weigh_voters(const struct signals *signals, size_t parts, double *weights) {
    struct vote *ranked = allocate(parts, sizeof *ranked);
    for (size_t i = 0; i < parts; i++) {
        const struct signal *part = &signals->own.items[i];
        size_t present = 0;
        for (size_t point = 0; point < signals->count; point++)
            present += part->series->costs[point] > 5 * part->floor;
        ranked[i].value = weights[i] =
            2 * present > signals->count ? part->share / pow(part->course.noise, 2) : 0;
    }
    qsort(ranked, parts, sizeof *ranked, compare_votes);
    double most = parts < LEAST_VOTERS ? 0 : ranked[parts - LEAST_VOTERS].value, sum = 0;
    for (size_t i = 0; i < parts; i++)
        sum += weights[i] = fmin(weights[i], most);
    for (size_t i = 0; i < parts && sum; i++)
        weights[i] /= sum;
    free(ranked);
    return sum > 0;
}

static void move_to_common(struct signals *signals, size_t point, double amount) {
    signals->common.values[point] += amount;
    vector_each (signal, &signals->own) {
        /* The floor takes no part in it. */
        double cost = signal->series->costs[point];
        signal->values[point] -= amount * cost / (cost + signal->floor);
    }
}

/* The weighted median of how far each part is from its own median. */
static void guess_common(struct signals *signals, size_t parts, const double *weights) {
    double *usual = allocate(parts, sizeof *usual), *copy = allocate(signals->count, sizeof *copy);
    struct vote *votes = allocate(parts, sizeof *votes);
    for (size_t i = 0; i < parts; i++)
        usual[i] =
            median_of(memcpy(copy, signals->own.items[i].values, signals->count * sizeof *copy),
                      signals->count);
    for (size_t point = 0; point < signals->count; point++) {
        for (size_t i = 0; i < parts; i++)
            votes[i] = (struct vote){signals->own.items[i].values[point] - usual[i], weights[i]};
        qsort(votes, parts, sizeof *votes, compare_votes);
        size_t middle = 0;
        for (double below = votes->weight; below < 0.5 && middle + 1 < parts;)
            below += votes[++middle].weight;
        move_to_common(signals, point, votes[middle].value);
    }
    free(votes);
    free(copy);
    free(usual);
}

/* Now that each part's steps are known, their mean is the better measure. */
static void refine_common(struct signals *signals, size_t parts, const double *weights) {
    for (size_t point = 0; point < signals->count; point++) {
        double mean = 0;
        for (size_t i = 0; i < parts; i++) {
            const struct signal *part = &signals->own.items[i];
            double reach = 3 * part->course.noise;
            mean += weights[i] *
                    fmin(fmax(part->values[point] - part->course.fit[point], -reach), reach);
        }
        move_to_common(signals, point, mean);
    }
}

static void fit_signal(const struct signals *signals, struct signal *signal) {
    double least = fmax(LEAST_OF_ITSELF, log1p(LEAST_OF_TOTAL / (signal->share + LEAST_OF_TOTAL)));
    double chances = (double)(signals->count * (signals->own.count + 1));
    fit_course(&signal->course, signal->values, signals->count,
               &(struct course_options){signals->is_break, least, 2 * least,
                                        sqrt(2 * log(chances / FALSE_STEPS))});
}

static void fit_own(void *context, size_t index, unsigned worker) {
    struct signals *signals = context;
    (void)worker;
    fit_signal(signals, &signals->own.items[index]);
}

void signals_init(struct signals *signals, const struct history *history, unsigned threads) {
    size_t count = history->points.count, parts = history->parts.count;
    *signals = (struct signals){count,
                                allocate(count, sizeof(bool)),
                                allocate(count, sizeof(double)),
                                {.share = 1, .values = allocate(count, sizeof(double))}};
    signals->machine_factors[0] = 1;
    for (uint32_t point = 0, newest = 0; point < count; point++)
        newest += signals->is_break[point] = history->points.items[point].machine > newest;
    vector_each (part, &history->parts)
        add_signal(signals, history, part, &history->total);
    vector_each (branch, &history->branches)
        add_signal(signals, history, branch, &history->total);
    add_signal(signals, history, &history->total, &history->total);
    if (history->has_usage)
        add_signal(signals, history, &history->elapsed, &history->elapsed);
    double *weights = allocate(parts, sizeof *weights);
    for (size_t i = 0; i < parts; i++)
        signals->own.items[i].course.noise = noise_of(signals->own.items[i].values, count);
    /* Shares and exact counts have no noise in common. */
    if (!history->sides->trial.by_shares && !history->sides->trial.is_exact &&
        weigh_voters(signals, parts, weights)) {
        guess_common(signals, parts, weights);
        parallel_for(threads, parts, fit_own, signals);
        weigh_voters(signals, parts, weights);
        refine_common(signals, parts, weights);
    }
    signals_fit_again(signals, threads);
    fit_signal(signals, &signals->common);
    free(weights);
}

void signals_fit_again(struct signals *signals, unsigned threads) {
    parallel_for(threads, signals->own.count, fit_own, signals);
}

void signals_deinit(struct signals *signals) {
    vector_push(&signals->own, signals->common);
    vector_each (signal, &signals->own) {
        free(signal->values);
        course_deinit(&signal->course);
    }
    vector_deinit(&signals->own);
    free(signals->is_break);
    free(signals->machine_factors);
}

double calming_factor(const struct signals *signals, size_t point, size_t middle) {
    const struct course *course = &signals->common.course;
    return exp(course->fit[point] - drifted(course->drift, (double)point) +
               drifted(course->drift, (double)middle) - signals->common.values[point]);
}
