#include "gate/statistics.h"

#include <math.h>
#include <stdlib.h>

/* More degrees of freedom than this change no quantile by 1%. */
enum { MOST_FREEDOM = 300 };

size_t freedom_of(const struct design *design) {
    return design->is_paired || design->new_builds ? design->count[SIDE_BASE] - 1
                                                   : count_observations(design) - SIDES;
}

/* With t = sqrt(freedom) tan(angle), the density is a power of the cosine, integrated by parts. */
static double student_tail(double t, size_t freedom) {
    double angle = atan(t / sqrt((double)freedom)), cosine = cos(angle);
    bool is_odd = freedom % 2;
    double term = is_odd ? cosine : 1, sum = 0;
    for (size_t power = is_odd; power + 2 <= freedom; power += 2) {
        sum += term;
        term *= cosine * cosine * (double)(power + 1) / (double)(power + 2);
    }
    return (1 - (is_odd ? (angle + sin(angle) * sum) / M_PI_2 : sin(angle) * sum)) / 2;
}

/* With no freedom, the normal distribution's. */
static double quantile(double tail, size_t freedom) {
    double low = 1e-3, high = 1e9;
    while (high > low * (1 + 1e-5)) {
        double t = sqrt(low * high);
        *((freedom ? student_tail(t, freedom) : erfc(t / M_SQRT2) / 2) > tail ? &low : &high) = t;
    }
    return high;
}

struct confidence confidence_for(const struct design *design, double tail) {
    size_t freedom = freedom_of(design);
    return (struct confidence){tail, quantile(tail, 0),
                               quantile(tail, freedom < MOST_FREEDOM ? freedom : MOST_FREEDOM)};
}

void tally_add(struct cost_tally *tally, const struct design *design, size_t observation,
               struct cost cost) {
    enum side side = side_of(design, observation);
    double weight = design->weights ? design->weights[observation] : 1;
    tally->sum[side] += weight * cost.amount;
    tally->squares[side] += weight * cost.amount * cost.amount;
    tally->sampling[side] += weight * weight * cost.sampling;
    if (design->is_paired && side == SIDE_NEW && tally->after_last == observation)
        tally->products += weight * tally->last * cost.amount;
    tally->last = cost.amount;
    tally->after_last = observation + 1;
}

struct cost_tally tally_of(const struct design *design, const struct cost *costs) {
    struct cost_tally tally = {0};
    for (size_t i = 0; i < count_observations(design); i++)
        tally_add(&tally, design, i, costs[i]);
    return tally;
}

/* Variances of the difference of the two means. */
struct variances {
    double seen, sampling;
    double per_noise; /* if each run varied by all of its cost */
};

/* The sides' spreads are pooled, but a side that shows more is never taken to vary less. */
static double seen_variance(const struct design *design, const struct cost_tally *tally,
                            const double *scales) {
    double count[SIDES], deviations[SIDES], own[SIDES], freedom = (double)freedom_of(design);
    for (enum side side = 0; side < SIDES; side++) {
        count[side] = (double)design->count[side];
        deviations[side] = pow(scales[side], 2) *
                           fmax(0, tally->squares[side] - pow(tally->sum[side], 2) / count[side]);
        own[side] = deviations[side] / fmax(1, count[side] - 1);
    }
    if (design->is_paired) {
        double both = deviations[SIDE_BASE] + deviations[SIDE_NEW],
               shared = tally->products - tally->sum[SIDE_BASE] * tally->sum[SIDE_NEW] / *count;
        return fmax(0, both - 2 * scales[SIDE_BASE] * scales[SIDE_NEW] * shared) / freedom / *count;
    }
    if (design->new_builds) {
        double usual = own[SIDE_BASE] / design->new_builds, seen = own[SIDE_NEW] / count[SIDE_NEW];
        return own[SIDE_BASE] / count[SIDE_BASE] + usual + fmax(0, seen - UNUSUAL_VARIANCE * usual);
    }
    double each[] = {fmax(1, design->runs_each[SIDE_BASE]), fmax(1, design->runs_each[SIDE_NEW])},
           of_a_run =
               (deviations[SIDE_BASE] * each[SIDE_BASE] + deviations[SIDE_NEW] * each[SIDE_NEW]) /
               freedom;
    return fmax(own[SIDE_BASE], of_a_run / each[SIDE_BASE]) / count[SIDE_BASE] +
           fmax(own[SIDE_NEW], of_a_run / each[SIDE_NEW]) / count[SIDE_NEW];
}

/* Each side's costs are first multiplied by its scale. */
static struct variances variances_of(const struct design *design, const struct cost_tally *tally,
                                     const double *scales) {
    struct variances sums = {freedom_of(design) ? seen_variance(design, tally, scales) : 0};
    for (enum side side = 0; side < SIDES; side++) {
        double count = (double)design->count[side], weight = pow(scales[side], 2) / count;
        sums.sampling += weight * tally->sampling[side] / count;
        sums.per_noise += weight * pow(tally->sum[side] / count, 2);
        sums.seen += weight * fmin(tally->sampling[side] / count, pow(design->one_sample, 2));
    }
    sums.seen +=
        sums.per_noise * pow(design->noise == NOISE_NONE ? LEAST_NOISE_OF_EXACT : LEAST_NOISE, 2);
    return sums;
}

/* Student's margin for two or three runs is so wide that it would hide what one run shows. */
static double margin_of(const struct design *design, struct variances variances,
                        struct confidence confidence) {
    static const double worst[] = {[NOISE_OF_TIME] = WORST_NOISE_OF_TIME,
                                   [NOISE_OF_COUNTS] = WORST_NOISE_OF_COUNTS,
                                   [NOISE_NONE] = LEAST_NOISE_OF_EXACT};
    double assumed = sqrt(variances.sampling + variances.per_noise * pow(worst[design->noise], 2)),
           seen = sqrt(variances.seen);
    if (!freedom_of(design))
        return confidence.normal * assumed;
    return fmin(confidence.student * seen,
                confidence.normal * fmax(assumed, MOST_HIDDEN_NOISE * seen));
}

struct estimate estimate_change(const struct design *design, const struct cost_tally *tally,
                                struct confidence confidence) {
    struct variances variances = variances_of(design, tally, (const double[]){1, 1});
    double before = tally->sum[SIDE_BASE] / (double)design->count[SIDE_BASE],
           after = tally->sum[SIDE_NEW] / (double)design->count[SIDE_NEW],
           unseen =
               variances.sampling +
               (design->noise == NOISE_OF_TIME ? variances.per_noise * pow(USUAL_NOISE, 2) : 0);
    return (struct estimate){{before, after},
                             after - before,
                             margin_of(design, variances, confidence),
                             sqrt(fmax(variances.seen, freedom_of(design) ? 0 : unseen)),
                             sqrt(variances.sampling)};
}

struct growth estimate_growth(const struct design *design, const struct cost_tally *tally,
                              struct confidence confidence) {
    double before = tally->sum[SIDE_BASE] / (double)design->count[SIDE_BASE],
           after = tally->sum[SIDE_NEW] / (double)design->count[SIDE_NEW];
    if (after <= 0)
        return (struct growth){
            -100, -100, 100 * (estimate_change(design, tally, confidence).margin / before - 1)};
    /* Equal sums in another order differ in their last bits. */
    double ratio = fabs(after / before - 1) < pow(LEAST_NOISE_OF_EXACT, 2) ? 1 : after / before,
           spread = exp(
               fmin(margin_of(design,
                              variances_of(design, tally, (const double[]){1 / before, 1 / after}),
                              confidence),
                    10));
    return (struct growth){100 * (ratio - 1), 100 * (ratio / spread - 1),
                           100 * (ratio * spread - 1)};
}

bool stands_out(struct estimate estimate) {
    return fabs(estimate.change) > CLAIM_ERRORS * fmax(estimate.error, estimate.sampling);
}

static int compare_numbers(const void *a, const void *b) {
    double x = *(const double *)a, y = *(const double *)b;
    return (x > y) - (x < y);
}

double median_of(double *values, size_t count) {
    if (!count)
        return 0;
    qsort(values, count, sizeof *values, compare_numbers);
    return (values[(count - 1) / 2] + values[count / 2]) / 2;
}

/* Where periods vary, a function's few heavy samples decide its share, which widens this. */
struct cost share_of(struct weight part, struct weight whole) {
    double inside = (double)part.samples + 1,
           outside = fmax(0, (double)whole.samples - (double)part.samples) + 1,
           fraction = percent_of(part.period, whole.period) / 100;
    return (struct cost){
        100 * fraction,
        !part.samples ? 0
                      : 1e4 * fmax(inside * outside / pow(inside + outside, 3),
                                   pow(fraction * (1 - fraction), 2) * (1 / inside + 1 / outside))};
}

/* Shares of unequal work vary more than sampling says, so that counts at least twice. */
struct estimate estimate_share(const struct design *design, const struct cost_tally *tally,
                               const uint64_t *samples, struct confidence confidence) {
    struct estimate estimate = estimate_change(design, tally, confidence);
    double sampling = pow(estimate.sampling, 2),
           seen = freedom_of(design) || design->noise == NOISE_NONE ? pow(estimate.error, 2) : 0;
    for (enum side side = 0; side < SIDES && design->noise != NOISE_NONE; side++)
        sampling += pow(100 / ((double)samples[side] + 2), 2); /* having none is not certain */
    estimate.error = sqrt(sampling + fmax(sampling, seen));
    estimate.margin = confidence.normal * estimate.error;
    return estimate;
}
