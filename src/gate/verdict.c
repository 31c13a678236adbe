#include "gate/verdict.h"

#include <math.h>

#define HINT_TAIL (erfc(HINT_ERRORS / M_SQRT2) / 2)

void measures_deinit(struct measures *measures) {
    struct measure *both[] = {&measures->cost, &measures->elapsed};
    for (size_t i = 0; i < COUNT_OF(both); i++) {
        free(both[i]->total);
        vector_each (part, &both[i]->parts)
            free(*part);
        vector_deinit(&both[i]->parts);
    }
}

/* The parts share one chance of a false alarm, each by its cost (weighted Bonferroni). */
static bool is_proved(const struct design *design, const struct cost_tally *part,
                      struct estimate rough, struct estimate total, double tail) {
    double share = (rough.mean[SIDE_BASE] + rough.mean[SIDE_NEW]) /
                   (total.mean[SIDE_BASE] + total.mean[SIDE_NEW]);
    if (fabs(rough.change) <= rough.margin || share <= 0)
        return false;
    struct confidence strict = confidence_for(design, tail * PARTS_OF_A_TAIL * fmin(share, 1));
    return fabs(rough.change) > estimate_change(design, part, strict).margin;
}

/*
 * A function's noise is in proportion to its own cost, so it can show a change that drowns in the
 * total. One part must prove a change in the total's direction. The size is then the sum of all
 * that seem to have changed, so that work which only moved cancels. Without `all`,
 * those that add noise and no proof in that direction are left out.
 */
static bool parts_show_change(const struct design *design, const struct measure *measure,
                              struct estimate total, struct confidence confidence, bool all,
                              struct estimate *net) {
    struct confidence hint = confidence_for(design, HINT_TAIL);
    struct cost *sum = allocate(count_observations(design), sizeof *sum);
    bool is_shown = false;
    vector_each (part, &measure->parts) {
        struct cost_tally tally = tally_of(design, *part);
        struct estimate own = estimate_change(design, &tally, confidence);
        bool agrees = own.change * total.change > 0,
             proves = agrees && is_proved(design, &tally, own, total, confidence.tail);
        if (fabs(own.change) <= hint.student * own.error || (agrees && !proves && !all))
            continue;
        is_shown |= proves;
        for (size_t i = 0; i < count_observations(design); i++) {
            sum[i].amount += (*part)[i].amount;
            sum[i].sampling += (*part)[i].sampling;
        }
    }
    struct cost_tally tally = tally_of(design, sum);
    free(sum);
    *net = estimate_change(design, &tally, confidence);
    return is_shown && net->change * total.change > 0 && fabs(net->change) > net->margin;
}

static struct verdict judge_measure(const struct design *design, const struct measure *measure,
                                    struct limits limits, struct confidence confidence) {
    struct cost_tally tally = tally_of(design, measure->total);
    struct estimate total = estimate_change(design, &tally, confidence), net;
    double base = total.mean[SIDE_BASE];
    if (base <= 0)
        return (struct verdict){VERDICT_UNKNOWN, .unseen = INFINITY};
    struct growth whole = estimate_growth(design, &tally, confidence);
    struct verdict verdict = {VERDICT_SAME, whole, base, fmax(whole.high, 0)};
    if (!is_beyond_noise(whole) && freedom_of(design) >= LEAST_FREEDOM_OF_PARTS &&
        (parts_show_change(design, measure, total, confidence, true, &net) ||
         parts_show_change(design, measure, total, confidence, false, &net))) {
        /* What the other parts may hide is bounded only by the total. */
        struct growth parts = {100 * net.change / base, 100 * (net.change - net.margin) / base,
                               100 * (net.change + net.margin) / base};
        verdict.growth = parts;
        verdict.is_of_parts = true;
        *(net.change > 0 ? &verdict.growth.high : &verdict.growth.low) =
            net.change > 0 ? fmax(parts.high, whole.high) : fmin(parts.low, whole.low);
    }
    bool may_pass = freedom_of(design) || design->noise != NOISE_OF_TIME;
    if (verdict.growth.low > 0 && fmin(verdict.growth.amount, whole.amount) > limits.fail_above)
        verdict.outcome = VERDICT_SLOWER;
    else if (!may_pass || whole.high >= limits.pass_below ||
             (limits.is_gate && whole.amount > limits.fail_above))
        verdict.outcome = VERDICT_UNKNOWN;
    else if (verdict.growth.high < 0 && -verdict.growth.amount > limits.fail_above)
        verdict.outcome = VERDICT_FASTER;
    if (verdict.outcome == VERDICT_SAME || verdict.outcome == VERDICT_UNKNOWN) {
        verdict.growth = whole;
        verdict.is_of_parts = false;
    }
    return verdict;
}

struct verdict reach_verdict(const struct design *design, const struct measures *measures,
                             struct limits limits, double tail) {
    struct confidence confidence = confidence_for(design, tail);
    struct verdict cost = judge_measure(design, &measures->cost, limits, confidence);
    if (!measures->elapsed.total)
        return cost;
    struct verdict elapsed = judge_measure(design, &measures->elapsed, limits, confidence);
    elapsed.is_of_elapsed = true;
    if (cost.outcome != VERDICT_SLOWER && cost.base < MINOR_CPU * elapsed.base &&
        cost.unseen * cost.base < NEGLIGIBLE * elapsed.base)
        return elapsed;
    bool waits_more = elapsed.outcome == VERDICT_SLOWER &&
                      MOST * elapsed.growth.amount * elapsed.base > cost.growth.amount * cost.base;
    struct verdict worse = elapsed.outcome > cost.outcome || waits_more ? elapsed : cost;
    worse.unseen = fmax(cost.unseen, elapsed.unseen);
    return worse;
}

/*
 * The verdict must hold at a far stricter level, so looking often adds next to no errors. It must
 * also be likely on its side of the limit, since the estimate alone may still cross that.
 */
bool is_settled(const struct design *design, const struct measures *measures,
                struct limits limits) {
    struct verdict early = reach_verdict(design, measures, limits, EARLY_TAIL),
                   likely = reach_verdict(design, measures, limits, HINT_TAIL);
    if (early.outcome == VERDICT_SLOWER)
        return likely.growth.low > limits.fail_above;
    return early.outcome != VERDICT_UNKNOWN && likely.outcome != VERDICT_SLOWER &&
           likely.unseen <= fmax(limits.fail_above, NEGLIGIBLE);
}
