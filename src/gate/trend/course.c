#include "gate/trend/course.h"

#include <math.h>

#include "base/sort.h"

/* Steps are sought between windows of 4, 8, 16 and 32 values. */
enum { NARROWEST = 4, SCALES = 4, PASSES = 3, MOST_BLOCKS = 40, LEAST_BLOCKS = 8 };
/* Of the square of a normal value: its median, its 80th percentile, and its mean without the top
 * tenth. */
#define MEDIAN_SQUARE 0.455
#define HIGH_SQUARE 1.642
#define TRIMMED_SQUARE 0.623
#define OUTLIER 3.0

struct sums {
    double values, squares, moments; /* the last: each value times its place */
};

struct fitting {
    struct course *course;
    const struct course_options *options;
    size_t count;
    double *values, *scratch;
    struct sums *before;      /* by value, and one more */
    double variances[SCALES]; /* of one value, as means over so many behave */
    double slope, spread;     /* within levels; the second as in a window */
};

static int compare_values(const void *a, const void *b) {
    return COMPARE(*(const double *)a, *(const double *)b);
}

double median_of(double *values, size_t count) {
    if (!count)
        return 0;
    qsort(values, count, sizeof *values, compare_values);
    return (values[count / 2] + values[(count - 1) / 2]) / 2;
}

double drifted(struct drift drift, double at) {
    return drift.rise
               ? drift.rise *
                     fmin(fmax((at - (double)drift.first) / (double)(drift.last - drift.first), 0),
                          1)
               : 0;
}

double noise_of(const double *values, size_t count) {
    double *squares = allocate(count, sizeof *squares);
    for (size_t i = 1; i < count; i++)
        squares[i - 1] = pow(values[i] - values[i - 1], 2);
    qsort(squares, count - 1, sizeof *squares, compare_values);
    size_t kept = (count - 1) * 9 / 10;
    double sum = 0;
    for (size_t i = 0; i < kept; i++)
        sum += squares[i];
    free(squares);
    return fmax(1e-6, kept ? sqrt(sum / (double)kept / TRIMMED_SQUARE / 2) : 0);
}

/* One or two stray values are drawn in to the median around them. Three make a level. */
static void tame_outliers(struct fitting *fitting, const double *values) {
    size_t count = fitting->count,
           width = count < 2 * SHORTEST_LEVEL - 1 ? count : 2 * SHORTEST_LEVEL - 1;
    double reach = OUTLIER * fitting->course->noise, near[2 * SHORTEST_LEVEL - 1];
    for (size_t i = 0; i < count; i++) {
        size_t first = i < width / 2                   ? 0
                       : i - width / 2 + width > count ? count - width
                                                       : i - width / 2;
        memcpy(near, values + first, width * sizeof *near);
        double middle = median_of(near, width);
        fitting->values[i] = fmin(fmax(values[i], middle - reach), middle + reach);
    }
}

static void add_up(struct fitting *fitting, const double *values) {
    for (size_t i = 0; i < fitting->count; i++) {
        struct sums sums = fitting->before[i];
        fitting->before[i + 1] =
            (struct sums){sums.values + values[i], sums.squares + values[i] * values[i],
                          sums.moments + values[i] * (double)i};
    }
}

struct window {
    double count, mean;
    double deviations;     /* the sum of their squares */
    double moment, spread; /* a line through it has the slope of their quotient */
};

static struct window window_of(const struct fitting *fitting, size_t first, size_t end) {
    struct sums a = fitting->before[first], b = fitting->before[end];
    double count = (double)(end - first), sum = b.values - a.values;
    return (struct window){count, sum / count, fmax(0, b.squares - a.squares - sum * sum / count),
                           b.moments - a.moments - sum * (double)(first + end - 1) / 2,
                           count * (count * count - 1) / 12};
}

/*
 * Machines have moods that last for many runs, so the mean of a window varies more than its values
 * let one expect. Where the series is too short to show how much, the excess grows as it did.
 */
static void measure_variances(struct fitting *fitting, bool has_steps_left) {
    double last = pow(fitting->course->noise, 2), growth = 1;
    for (size_t scale = 0, width = NARROWEST; scale < SCALES; scale++, width *= 2) {
        size_t count = 0;
        for (size_t at = width; fitting->count >= 10 * width && at + width <= fitting->count;
             at += width / 4)
            fitting->scratch[count++] = pow(window_of(fitting, at, at + width).mean -
                                                window_of(fitting, at - width, at).mean,
                                            2);
        double middle = median_of(fitting->scratch, count) / MEDIAN_SQUARE,
               variance =
                   count
                       ? fmax(middle,
                              has_steps_left ? 0 : fitting->scratch[count * 4 / 5] / HIGH_SQUARE) *
                             (double)width / 2
                       : last * growth;
        growth = fmin(fmax(variance / last, 1), 2);
        fitting->variances[scale] = last = fmax(variance, last);
    }
}

/* It has no strength unless it explains its windows better than a slope would. */
static struct step step_between(const struct fitting *fitting, size_t first, size_t at, size_t end,
                                double variance) {
    struct window left = window_of(fitting, first, at), right = window_of(fitting, at, end),
                  both = window_of(fitting, first, end);
    double size = right.mean - left.mean,
           explained = size * size / (1 / left.count + 1 / right.count);
    if (fabs(size) < fitting->options->least_step ||
        explained < both.moment * both.moment / both.spread)
        return (struct step){0};
    variance = fmax(variance, (left.deviations + right.deviations) / (both.count - 2));
    return (struct step){at, size, sqrt(explained / variance)};
}

static struct step strongest_step(const struct fitting *fitting, size_t first, size_t end) {
    struct step best = {0};
    for (size_t at = first + SHORTEST_LEVEL; at + SHORTEST_LEVEL <= end; at++) {
        for (size_t scale = 0, width = NARROWEST; scale < SCALES; scale++, width *= 2) {
            struct step step =
                step_between(fitting, at - first > width ? at - width : first, at,
                             end - at > width ? at + width : end, fitting->variances[scale]);
            best = step.strength > best.strength ? step : best;
        }
    }
    return best;
}

static size_t start_of_level(const struct fitting *fitting, size_t level) {
    return !level                                 ? 0
           : level > fitting->course->steps.count ? fitting->count
                                                  : fitting->course->steps.items[level - 1].at;
}

static void find_steps(struct fitting *fitting) {
    struct course *course = fitting->course;
    course->steps.count = 0;
    for (size_t at = 1; at < fitting->count; at++)
        if (fitting->options->is_break[at])
            vector_push(&course->steps, (struct step){at});
    for (size_t level = 0; level <= course->steps.count;) {
        struct step step = strongest_step(fitting, start_of_level(fitting, level),
                                          start_of_level(fitting, level + 1));
        if (step.strength < fitting->options->strength) {
            level++;
            continue;
        }
        vector_push(&course->steps, step);
        vector_sort_by_key(&course->steps);
    }
}

/* The values by which the step to a level is measured. */
static void bounds_of_step(const struct fitting *fitting, size_t level, size_t *low, size_t *high) {
    size_t widest = NARROWEST << (SCALES - 1), first = start_of_level(fitting, level - 1),
           at = start_of_level(fitting, level), end = start_of_level(fitting, level + 1);
    *low = at - first > widest ? at - widest : first;
    *high = end - at > widest ? at + widest : end;
}

/* Sets the slope and the steps' sizes, and leaves in `fit` what the steps have added. */
static void fit_levels(struct fitting *fitting) {
    struct course *course = fitting->course;
    double moment = 0, spread = 0, height = 0;
    add_up(fitting, fitting->values);
    for (size_t level = 0; level <= course->steps.count; level++) {
        struct window all =
            window_of(fitting, start_of_level(fitting, level), start_of_level(fitting, level + 1));
        moment += all.moment;
        spread += all.spread;
    }
    fitting->slope = spread ? moment / spread : 0;
    fitting->spread = spread;
    for (size_t level = 0; level <= course->steps.count; level++) {
        size_t at = start_of_level(fitting, level), end = start_of_level(fitting, level + 1);
        if (level) {
            size_t low, high;
            bounds_of_step(fitting, level, &low, &high);
            height += course->steps.items[level - 1].size =
                window_of(fitting, at, high).mean - window_of(fitting, low, at).mean -
                fitting->slope * (double)(high - low) / 2;
        }
        while (at < end)
            course->fit[at++] = height;
    }
}

struct blocks {
    size_t count;
    double middles[MOST_BLOCKS], means[MOST_BLOCKS];
};

struct drift_fit {
    struct drift drift;
    double unexplained, strength;
};

/* What is left over counts as fewer blocks, the more alike neighbours are. */
static struct drift_fit try_drift(const struct blocks *blocks, size_t first, size_t last) {
    struct drift drift = {first, last, 1};
    double count = (double)blocks->count, shape[MOST_BLOCKS], shapes = 0, means = 0, product = 0,
           squares = 0;
    for (size_t i = 0; i < blocks->count; i++) {
        shapes += shape[i] = drifted(drift, blocks->middles[i]);
        means += blocks->means[i];
    }
    for (size_t i = 0; i < blocks->count; i++) {
        shape[i] -= shapes / count;
        product += shape[i] * blocks->means[i];
        squares += shape[i] * shape[i];
    }
    drift.rise = product / squares;
    double unexplained = 1e-18, alike = 0, earlier = 0;
    for (size_t i = 0; i < blocks->count; i++) {
        double rest = blocks->means[i] - means / count - drift.rise * shape[i];
        unexplained += rest * rest;
        alike += rest * earlier;
        earlier = rest;
    }
    double likeness = fmin(fmax(alike / unexplained + 4 / count, 0), 0.9);
    return (struct drift_fit){drift, unexplained,
                              fabs(drift.rise) * sqrt(squares * (count - 4) / unexplained *
                                                      (1 - likeness) / (1 + likeness))};
}

/* What the steps on the way are wrong by passes for drift. Each was measured with the same slope.
 */
static double error_of_steps(const struct fitting *fitting, struct drift drift) {
    double own = 0, bridged = 0;
    for (size_t level = 1, low, high; level <= fitting->course->steps.count; level++) {
        size_t at = start_of_level(fitting, level);
        if (at <= drift.first || at > drift.last)
            continue;
        bounds_of_step(fitting, level, &low, &high);
        own += 1 / (double)(at - low) + 1 / (double)(high - at);
        bridged += (double)(high - low) / 2;
    }
    return fitting->course->noise * sqrt(own + bridged * bridged / fmax(1, fitting->spread));
}

/* In the values less their steps. One over the whole series wins unless another is clearly better.
 */
static struct drift find_drift(const struct fitting *fitting) {
    size_t count = fitting->count;
    struct blocks blocks = {count < MOST_BLOCKS ? count : MOST_BLOCKS};
    if (count < LEAST_BLOCKS)
        return (struct drift){0};
    for (size_t i = 0; i < blocks.count; i++) {
        size_t first = i * count / blocks.count, end = (i + 1) * count / blocks.count;
        blocks.middles[i] = (double)(first + end - 1) / 2;
        blocks.means[i] = window_of(fitting, first, end).mean;
    }
    struct drift_fit best = try_drift(&blocks, 0, count - 1);
    best.unexplained *= 0.75;
    for (size_t first = 0; first + 4 <= blocks.count; first += 2) {
        for (size_t end = blocks.count; end >= first + 4; end -= 2) {
            struct drift_fit fit =
                try_drift(&blocks, first * count / blocks.count, end * count / blocks.count - 1);
            best = fit.unexplained < best.unexplained ? fit : best;
        }
    }
    return best.strength >= fitting->options->strength &&
                   fabs(best.drift.rise) >=
                       fmax(fitting->options->least_drift,
                            fitting->options->strength * error_of_steps(fitting, best.drift))
               ? best.drift
               : (struct drift){0};
}

static void add_up_less(struct fitting *fitting, const double *levels, double slope) {
    for (size_t i = 0; i < fitting->count; i++)
        fitting->scratch[i] = fitting->values[i] - (levels ? levels[i] : 0) - slope * (double)i;
    add_up(fitting, fitting->scratch);
}

void fit_course(struct course *course, const double *values, size_t count,
                const struct course_options *options) {
    course_deinit(course);
    struct fitting fitting = {course,
                              options,
                              count,
                              allocate(count, sizeof(double)),
                              allocate(count, sizeof(double)),
                              allocate(count + 1, sizeof(struct sums))};
    course->fit = allocate(count, sizeof *course->fit);
    course->noise = noise_of(values, count);
    tame_outliers(&fitting, values);
    /* Steps that are not yet found pass for noise, so each pass may see smaller ones. */
    for (unsigned pass = 0; pass < PASSES; pass++) {
        add_up_less(&fitting, course->fit, fitting.slope);
        measure_variances(&fitting, !pass);
        add_up_less(&fitting, NULL, fitting.slope);
        find_steps(&fitting);
        fit_levels(&fitting);
    }
    add_up_less(&fitting, course->fit, 0);
    course->drift = find_drift(&fitting);
    double offset = window_of(&fitting, 0, count).mean;
    for (size_t i = 0; i < count; i++)
        offset -= drifted(course->drift, (double)i) / (double)count;
    for (size_t i = 0; i < count; i++)
        course->fit[i] += offset + drifted(course->drift, (double)i);
    for (size_t i = 0; i < count; i++)
        course->scatter += pow(fitting.values[i] - course->fit[i], 2) / (double)count;
    course->scatter = sqrt(course->scatter);
    size_t ends = count / 8 > SHORTEST_LEVEL   ? count / 8
                  : count / 2 < SHORTEST_LEVEL ? count / 2
                                               : SHORTEST_LEVEL,
           present = count - start_of_level(&fitting, course->steps.count),
           last = present < ends ? present : ends;
    course->net = median_of(fitting.values + count - last, last) - median_of(fitting.values, ends);
    free(fitting.values);
    free(fitting.scratch);
    free(fitting.before);
}

void course_deinit(struct course *course) {
    vector_deinit(&course->steps);
    free(course->fit);
    *course = (struct course){0};
}
