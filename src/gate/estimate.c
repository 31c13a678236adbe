#include "gate/estimate.h"

#include <math.h>

/*
 * A few runs can agree by luck. So each side's spread is taken as if two more runs had shown that
 * costs vary by 1.5%, which also gives single runs a margin.
 */
#define ASSUMED_RUNS 2.0
#define ASSUMED_NOISE 0.015
#define MOST_FREEDOM 1000.0
/* Of exact costs, so that rounding is never a change. */
#define ROUNDING_NOISE 1e-12

static double normal_quantile(double tail) {
    double low = 0, high = 10;
    while (high - low > 1e-6) {
        double middle = (low + high) / 2;
        *(erfc(middle / M_SQRT2) / 2 > tail ? &low : &high) = middle;
    }
    return high;
}

/* With t = sqrt(freedom) / tan(angle), Student's density is a power of the angle's sine. */
static double student_quantile(double tail, double freedom) {
    enum { STEPS = 2048 };
    double step = M_PI_2 / STEPS, areas[STEPS + 1] = {0};
    for (int i = 0; i < STEPS; i++)
        areas[i + 1] = areas[i] + pow(sin((i + 0.5) * step), freedom - 1);
    double wanted = 2 * tail * areas[STEPS];
    int i = 0;
    while (areas[i + 1] < wanted)
        i++;
    return sqrt(freedom) / tan((i + (wanted - areas[i]) / (areas[i + 1] - areas[i])) * step);
}

static double freedom_of(const struct trial *trial, enum side side) {
    return ASSUMED_RUNS + trial->apart[side] - 1;
}

struct confidence confidence_for(const struct trial *trial, double tail) {
    double sum = 0, squares = 0; /* Satterthwaite's rule, for runs that vary alike */
    for (enum side side = 0; side < SIDES; side++) {
        sum += 1 / trial->count[side];
        squares += 1 / pow(trial->count[side], 2) / freedom_of(trial, side);
    }
    double bare = trial->apart[SIDE_BASE] + trial->apart[SIDE_NEW] - SIDES;
    double moderated = trial->varies_alike ? ASSUMED_RUNS + bare : sum * sum / squares;
    return (struct confidence){
        normal_quantile(tail), student_quantile(tail, fmin(moderated, MOST_FREEDOM)),
        student_quantile(tail, fmin(fmax(bare, SIDES * ASSUMED_RUNS), MOST_FREEDOM))};
}

/*
 * A sample is added to each count, so that none and all are not certain. Where periods vary, a
 * function's few heavy samples decide its share, which widens this.
 */
static struct cost share_of(const struct trial_run *run, struct weight part) {
    double inside = (double)part.samples + 1,
           outside = fmax(0, (double)run->total.samples - (double)part.samples) + 1,
           fraction = percent_of(part.period, run->total.period) / 100,
           whole = 100 * (double)run->run.count;
    return (struct cost){whole * fraction,
                         whole * whole *
                             fmax(inside * outside / pow(inside + outside, 3),
                                  pow(fraction * (1 - fraction), 2) * (1 / inside + 1 / outside))};
}

struct cost cost_of(const struct trial *trial, size_t run, struct weight weight) {
    if (trial->by_shares) {
        struct cost share = share_of(&trial->runs.items[run], weight);
        share.variance =
            trial->is_exact
                ? 0
                : share.variance - share_of(&trial->runs.items[run], (struct weight){0}).variance;
        return share;
    }
    double sum = (double)weight.period * trial->scale;
    return (struct cost){
        sum, weight.samples && !trial->is_exact ? sum * sum / (double)weight.samples : 0};
}

void trial_settle(struct trial *trial) {
    double samples = 0, period = 0;
    for (enum side side = 0; side < SIDES; side++)
        trial->count[side] = trial->apart[side] = trial->sampling_of_none[side] = 0;
    vector_each (run, &trial->runs) {
        trial->count[run->side] += (double)run->run.count;
        trial->apart[run->side]++;
        trial->sampling_of_none[run->side] += trial->is_exact
                                                  ? pow(100 * ROUNDING_NOISE, 2)
                                                  : share_of(run, (struct weight){0}).variance;
        samples += (double)run->total.samples;
        period += (double)run->total.period;
    }
    trial->one_sample = samples ? period * trial->scale / samples : 0;
}

void tally_add(struct cost_tally *tally, const struct trial *trial, size_t run, struct cost cost) {
    const struct trial_run *item = &trial->runs.items[run];
    tally->sum[item->side] += cost.sum;
    tally->squares[item->side] += cost.sum * cost.sum / (double)item->run.count;
    tally->sampling[item->side] += cost.variance;
}

static double deviations_of(const struct trial *trial, const struct cost_tally *tally,
                            enum side side) {
    return fmax(0, tally->squares[side] - pow(tally->sum[side], 2) / trial->count[side]);
}

/* Shares of unequal work vary more than sampling says, so that counts at least twice. */
static double variance_of_shares(const struct trial *trial, const struct cost_tally *tally) {
    double sampling = 0, deviations = 0, reciprocals = 0, freedom = 0;
    for (enum side side = 0; side < SIDES; side++) {
        sampling +=
            (tally->sampling[side] + trial->sampling_of_none[side]) / pow(trial->count[side], 2);
        deviations += deviations_of(trial, tally, side);
        reciprocals += 1 / trial->count[side];
        freedom += trial->apart[side] - 1;
    }
    return sampling + fmax(sampling, freedom ? deviations / freedom * reciprocals : 0);
}

struct estimate estimate_tally(const struct trial *trial, const struct cost_tally *tally) {
    struct estimate estimate = {.mean = {tally->sum[SIDE_BASE] / trial->count[SIDE_BASE],
                                         tally->sum[SIDE_NEW] / trial->count[SIDE_NEW]}};
    estimate.change = estimate.mean[SIDE_NEW] - estimate.mean[SIDE_BASE];
    if (trial->by_shares) {
        estimate.sampling = variance_of_shares(trial, tally);
        estimate.seen.moderated = INFINITY;
        return estimate;
    }
    double reciprocals = 1 / trial->count[SIDE_BASE] + 1 / trial->count[SIDE_NEW],
           freedom = trial->apart[SIDE_BASE] + trial->apart[SIDE_NEW] - SIDES,
           pooling = reciprocals / fmax(1, freedom);
    double one_sample = trial->is_exact ? 0 : trial->one_sample,
           noise = trial->is_exact ? ROUNDING_NOISE : ASSUMED_NOISE;
    for (enum side side = 0; side < SIDES; side++) {
        double count = trial->count[side], deviations = deviations_of(trial, tally, side),
               sampling = (tally->sampling[side] + pow(one_sample, 2)) / count,
               excess = deviations - (trial->apart[side] - 1) * sampling,
               runs = trial->varies_alike ? ASSUMED_RUNS / SIDES : ASSUMED_RUNS,
               assumed = runs * pow(noise * estimate.mean[side], 2),
               divisor = trial->varies_alike ? (ASSUMED_RUNS + freedom) / reciprocals
                                             : freedom_of(trial, side) * count;
        estimate.sampling += sampling / count;
        estimate.excess.moderated += (assumed + fmax(0, excess)) / divisor;
        estimate.excess.bare += excess * pooling;
        estimate.seen.moderated += (assumed + runs * sampling + deviations) / divisor;
        estimate.seen.bare += deviations * pooling;
    }
    return estimate;
}

struct estimate estimate_costs(const struct trial *trial, const struct cost *costs) {
    struct cost_tally tally = {0};
    for (size_t run = 0; run < trial->runs.count; run++)
        tally_add(&tally, trial, run, costs[run]);
    return estimate_tally(trial, &tally);
}

/* The assumed noise may widen a margin, but must not narrow it on a noisier machine. */
static double squared_margin(struct spread spread, struct confidence confidence) {
    return fmax(pow(confidence.moderated, 2) * spread.moderated,
                pow(confidence.bare, 2) * spread.bare);
}

/* Regular sampling often varies less than counting would, which only many runs can show. */
double margin_of(struct estimate estimate, struct confidence confidence) {
    return sqrt(fmin(pow(confidence.known, 2) * estimate.sampling +
                         squared_margin(estimate.excess, confidence),
                     squared_margin(estimate.seen, confidence)));
}
