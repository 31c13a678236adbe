#include "gate/share_statistics.h"

#include <math.h>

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
