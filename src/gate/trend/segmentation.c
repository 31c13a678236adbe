#include "gate/trend/segmentation.h"

#include <math.h>

/* The median of the absolute difference of two standard normal values. */
#define MEDIAN_DIFFERENCE 0.9539

static double noise_of_means(const double *values, const bool *is_absent, size_t count,
                             size_t width) {
    VECTOR(double) differences = {0};
    for (size_t at = 0; at + 2 * width <= count; at++) {
        double sum = 0;
        for (size_t i = at; i < at + width; i++)
            sum += values[i + width] - values[i];
        if (!is_absent || !memchr(is_absent + at, true, 2 * width))
            vector_push(&differences, fabs(sum));
    }
    double middle = median_of(differences.items, differences.count);
    vector_deinit(&differences);
    return middle / MEDIAN_DIFFERENCE / sqrt((double)width);
}

/* Hampel's filter. */
static void replace_outliers(struct series *series, bool *is_outlier) {
    enum { WIDTH = 2 * SHORTEST_LEVEL - 1 };
    size_t count = series->count;
    if (count < WIDTH)
        return;
    double *cleaned = allocate(count, sizeof *cleaned), near[WIDTH];
    for (size_t at = 0; at < count; at++) {
        size_t first = at < WIDTH / 2            ? 0
                       : at + WIDTH / 2 >= count ? count - WIDTH
                                                 : at - WIDTH / 2;
        double middle = median_of(memcpy(near, series->values + first, sizeof near), WIDTH);
        bool is_far = fabs(series->values[at] - middle) > OUTLIER_DEVIATIONS * series->noise;
        cleaned[at] = is_far ? middle : series->values[at];
        if (is_outlier)
            is_outlier[at] |= is_far;
    }
    memcpy(series->values, cleaned, count * sizeof *cleaned);
    free(cleaned);
}

void clean_series(struct series *series, const bool *is_absent, bool *is_outlier) {
    series->noise =
        fmax(series->noise, noise_of_means(series->values, is_absent, series->count, 1));
    replace_outliers(series, is_outlier);
    /* In a short series, a few steps would be in most of the wider differences. */
    if (series->count >= LONGEST_PAST)
        series->noise =
            fmax(series->noise, noise_of_means(series->values, is_absent, series->count, SPELL));
}

/* One way to explain a series. */
struct fit {
    const struct series *series;
    struct ramp ramp;
    bool *is_step; /* by value; breaks too */
    double *sums;  /* of the values before each, less the ramp */
    double score;
};

static size_t end_of_level(const bool *is_step, size_t first, size_t count) {
    const bool *next = memchr(is_step + first + 1, true, count - first - 1);
    return next ? (size_t)(next - is_step) : count;
}

/* The CUSUM statistic, squared. */
static double strength_of(const struct fit *fit, size_t first, size_t at, size_t end) {
    double before = (double)(at - first), after = (double)(end - at),
           size = (fit->sums[end] - fit->sums[at]) / after -
                  (fit->sums[at] - fit->sums[first]) / before;
    return size * size * before * after / (before + after) / pow(fit->series->noise, 2);
}

static struct step best_split(const struct fit *fit, size_t first, size_t end) {
    struct step best = {0};
    for (size_t at = first + SHORTEST_LEVEL; at + SHORTEST_LEVEL <= end; at++) {
        double strength = strength_of(fit, first, at, end);
        best = strength > best.strength ? (struct step){at, strength} : best;
    }
    return best;
}

/* The seeded intervals halve in length, and those of one length overlap by half. */
static void split_level(struct fit *fit, size_t first, size_t end) {
    struct step best = {0};
    for (size_t length = end - first; length >= 2 * SHORTEST_LEVEL; length = (length + 1) / 2) {
        for (size_t start = first; start + length / 2 < end; start += length / 2) {
            struct step step = best_split(fit, start, start + length < end ? start + length : end);
            best = step.strength > best.strength ? step : best;
        }
    }
    if (best.strength <= fit->series->penalty)
        return;
    fit->is_step[best.at] = true;
    split_level(fit, first, best.at);
    split_level(fit, best.at, end);
}

/* Places each step anew between its neighbours, where it may turn out to explain too little. */
static void review_steps(struct fit *fit, step_list *steps) {
    const struct series *series = fit->series;
    steps->count = 0;
    for (size_t first = 0, at;
         (at = end_of_level(fit->is_step, first, series->count)) < series->count;) {
        struct step step = {at, INFINITY};
        if (!series->is_break[at]) {
            size_t end = end_of_level(fit->is_step, at, series->count);
            step = best_split(fit, first, end);
            fit->is_step[at] = false;
            if (step.strength <= series->penalty)
                continue;
            double lengths =
                (double)(step.at - first) * (double)(end - step.at) / (double)(end - first);
            step.reach = (size_t)fmax(SHORTEST_LEVEL, lengths * series->penalty / step.strength);
            vector_push(steps, step);
        }
        fit->is_step[first = step.at] = true;
    }
}

/* Returns the squares that the ramp explains, and sets its rise. */
static double regress(const struct series *series, const bool *is_step, struct ramp *ramp) {
    double products = 0, squares = 0;
    for (size_t first = 0, end; first < series->count; first = end) {
        end = end_of_level(is_step, first, series->count);
        double done = 0, values = 0;
        for (size_t at = first; at < end; at++) {
            double x = ramp_done(*ramp, at);
            done += x;
            values += series->values[at];
            products += x * series->values[at];
            squares += x * x;
        }
        products -= done * values / (double)(end - first);
        squares -= done * done / (double)(end - first);
    }
    ramp->rise = squares > 1e-9 ? products / squares : 0;
    return ramp->rise * products / pow(series->noise, 2);
}

double rise_over(const struct series *series, struct ramp ramp, double *variance) {
    double explained = regress(series, series->is_break, &ramp);
    *variance += explained ? pow(ramp.rise, 2) / explained : 0;
    return ramp.rise;
}

/* A step's penalty pays for one choice. A ramp's are its bend and each end that is not at a step.
 */
static double price_of(const struct fit *fit, struct ramp ramp) {
    size_t count = fit->series->count;
    int choices = (ramp.first > 0) + (ramp.last + 1 < count && !fit->is_step[ramp.last + 1]) +
                  (ramp.bend != 0);
    return fit->series->penalty + 2 * log((double)count) * (choices - 1);
}

static void try_ramp(const struct fit *fit, ptrdiff_t first, ptrdiff_t last, double bend,
                     struct ramp *best, double *most) {
    ptrdiff_t end = (ptrdiff_t)fit->series->count - 1;
    struct ramp ramp = {(size_t)(first < 0 ? 0 : first), (size_t)(last > end ? end : last),
                        .bend = bend};
    if (last < 0 || fabs(bend) > 1 || ramp.first + SHORTEST_DRIFT > ramp.last + 1)
        return;
    double gain = regress(fit->series, fit->is_step, &ramp) - price_of(fit, ramp);
    if (gain > *most) {
        *most = gain;
        *best = ramp;
    }
}

/* On a grid of its two ends, and then on ever finer ones around the best. */
static struct ramp best_ramp(const struct fit *fit) {
    enum { GRID = 8 };
    ptrdiff_t stride = ((ptrdiff_t)fit->series->count + GRID - 1) / GRID;
    struct ramp best = {0};
    double most = -INFINITY;
    for (ptrdiff_t first = 0; first < GRID; first++)
        for (ptrdiff_t last = first + 1; last <= GRID; last++)
            try_ramp(fit, first * stride, last * stride, 0, &best, &most);
    for (int sign = -1; sign <= 1; sign += 2)
        try_ramp(fit, 0, GRID * stride, sign * 0.5, &best, &most);
    for (ptrdiff_t at = 1; (size_t)at < fit->series->count; at++)
        if (fit->is_step[at]) /* a step may be what ended it */
            try_ramp(fit, (ptrdiff_t)best.first, at - 1, best.bend, &best, &most);
    for (double bend = 0.25; stride > 1; bend /= 2) {
        stride = (stride + 1) / 2;
        struct ramp around = best;
        for (ptrdiff_t move = 0; move < 9; move++)
            try_ramp(fit, (ptrdiff_t)around.first + (move / 3 - 1) * stride,
                     (ptrdiff_t)around.last + (move % 3 - 1) * stride, around.bend, &best, &most);
        around = best;
        for (int sign = -1; sign <= 1; sign += 2)
            try_ramp(fit, (ptrdiff_t)around.first, (ptrdiff_t)around.last,
                     around.bend + sign * bend, &best, &most);
    }
    return best;
}

/* Finds the steps that the ramp leaves, and scores the whole. */
static void fit_steps(struct fit *fit, step_list *steps) {
    const struct series *series = fit->series;
    size_t count = series->count;
    double squares = 0;
    for (size_t at = 0; at < count; at++) {
        double left =
            series->values[at] - *series->values - fit->ramp.rise * ramp_done(fit->ramp, at);
        fit->sums[at + 1] = fit->sums[at] + left;
        squares += left * left;
    }
    memcpy(fit->is_step, series->is_break, count);
    for (size_t first = 0, end; first < count; first = end)
        split_level(fit, first, end = end_of_level(series->is_break, first, count));
    review_steps(fit, steps);
    for (size_t first = 0, end; first < count; first = end) {
        end = end_of_level(fit->is_step, first, count);
        squares -= pow(fit->sums[end] - fit->sums[first], 2) / (double)(end - first);
    }
    fit->score = squares / pow(series->noise, 2) + series->penalty * (double)steps->count +
                 (fit->ramp.rise ? price_of(fit, fit->ramp) : 0);
}

/* Steps alone come first. Then a ramp and steps are fitted in turn: from those, and from none. */
struct ramp segment(const struct series *series, step_list *steps) {
    enum { TURNS = 2 };
    struct fit fit = {series, .is_step = allocate(series->count, sizeof(bool)),
                      allocate(series->count + 1, sizeof(double))};
    step_list tried = {0};
    struct ramp ramp = {0};
    size_t known = steps->count;
    double least = INFINITY;
    for (int turn = 0; turn <= 2 * TURNS; turn++) {
        if (turn == TURNS + 1)
            memcpy(fit.is_step, series->is_break, series->count);
        if (turn)
            fit.ramp = best_ramp(&fit);
        fit_steps(&fit, &tried);
        if (fit.score < least) {
            least = fit.score;
            ramp = fit.ramp;
            steps->count = known;
            vector_append(steps, tried.items, tried.count);
        }
    }
    vector_deinit(&tried);
    free(fit.is_step);
    free(fit.sums);
    return ramp;
}
