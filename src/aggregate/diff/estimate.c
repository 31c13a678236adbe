#include "aggregate/diff/estimate.h"

#include <math.h>

double quantile_for(size_t intervals) {
    double tail = 0.05 / (double)(intervals ? intervals : 1), low = 0, high = 10;
    while (high - low > 1e-6) {
        double middle = (low + high) / 2;
        *(erfc(middle / M_SQRT2) > tail ? &low : &high) = middle;
    }
    return high;
}

static enum side side_of(const struct trial *trial, size_t run) {
    return run < trial->runs[SIDE_BASE] ? SIDE_BASE : SIDE_NEW;
}

static double whole_of(const struct trial *trial, size_t run) {
    if (!trial->absolute)
        return (double)trial->totals[run].period;
    double sum = 0;
    for (size_t base = 0; base < trial->runs[SIDE_BASE]; base++)
        sum += (double)trial->totals[base].period;
    return sum / (double)trial->runs[SIDE_BASE];
}

double percent_per_period(const struct trial *trial, size_t run) {
    return 100 / whole_of(trial, run) / (double)trial->runs[side_of(trial, run)];
}

/*
 * Of one run's fraction. A sample is added to each count, so that none and all are not certain.
 * Where periods vary, a function's few heavy samples decide its share, which widens this.
 */
static double sampling_variance(const struct trial *trial, size_t run, struct weight part) {
    struct weight all = trial->totals[run];
    double inside = (double)part.samples + 1, outside = (double)(all.samples - part.samples) + 1;
    double fraction = (double)part.period / whole_of(trial, run);
    if (trial->absolute) {
        double one_sample = (double)all.period / (double)all.samples / whole_of(trial, run);
        return fmax(inside * one_sample * one_sample, fraction * fraction / inside);
    }
    double by_counts = inside * outside / pow(inside + outside, 3);
    return fmax(by_counts, pow(fraction * (1 - fraction), 2) * (1 / inside + 1 / outside));
}

struct estimate estimate_change(const struct trial *trial, const struct weight *weights) {
    size_t runs = trial->runs[SIDE_BASE] + trial->runs[SIDE_NEW];
    double means[SIDES] = {0}, sampling = 0, squares = 0;
    for (size_t run = 0; run < runs; run++) {
        double count = (double)trial->runs[side_of(trial, run)];
        means[side_of(trial, run)] += (double)weights[run].period / whole_of(trial, run) / count;
        sampling += sampling_variance(trial, run, weights[run]) / (count * count);
    }
    for (size_t run = 0; run < runs; run++)
        squares +=
            pow((double)weights[run].period / whole_of(trial, run) - means[side_of(trial, run)], 2);
    double spread =
        runs > SIDES ? squares / (double)(runs - SIDES) *
                           (1 / (double)trial->runs[SIDE_BASE] + 1 / (double)trial->runs[SIDE_NEW])
                     : 0;
    return (struct estimate){.percent = {100 * means[SIDE_BASE], 100 * means[SIDE_NEW]},
                             .change = 100 * (means[SIDE_NEW] - means[SIDE_BASE]),
                             .margin =
                                 100 * trial->quantile * sqrt(sampling + fmax(sampling, spread))};
}
