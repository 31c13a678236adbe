/* From the measures to slower, faster, the same, or a reason why that cannot be told. */
#include <math.h>

#include "aggregate/selection.h"
#include "gate/steps.h"

/* What a gate must be able to see, and what that adds to a function that has half of the time. */
#define MUST_SEE_PERCENT 25.0
#define MUST_SEE_POINTS 10.0
/* CPU time below this percentage of the elapsed time cannot hide a slowdown that matters. */
#define NEGLIGIBLE_PERCENT 2.0

struct ruling {
    enum verdict verdict;
    struct growth growth;
    double unseen;
};

static struct growth growth_of(const struct measure *measure, struct estimate estimate,
                               struct confidence confidence) {
    double scale = 100 / fmax(measure->base, 1e-9);
    return (struct growth){estimate.change * scale, margin_of(estimate, confidence) * scale};
}

/* The parts that changed speak where the total is too noisy to, but never against it. */
static bool parts_may_decide(struct growth total, struct growth moved, double threshold) {
    return total.amount + total.margin > threshold &&
           (moved.margin < total.margin || total.amount > threshold);
}

static struct ruling rule_on(const struct comparison *comparison, const struct measure *measure) {
    double threshold = comparison->options.threshold;
    struct growth total = growth_of(measure, measure->total, comparison->usual),
                  moved = growth_of(measure, measure->moved, comparison->usual);
    double most = total.amount + total.margin;
    struct ruling ruling = {VERDICT_SAME, total, fmax(threshold, fmax(total.margin, most))};
    if (!measure->base)
        ruling.verdict = VERDICT_UNKNOWN;
    else if (total.amount > fmax(threshold, total.margin))
        ruling.verdict = VERDICT_SLOWER;
    else if (measure->has_moved && moved.amount > fmax(threshold, moved.margin) &&
             parts_may_decide(total, moved, threshold))
        ruling = (struct ruling){VERDICT_SLOWER, moved};
    else if (-total.amount > fmax(threshold, total.margin))
        ruling.verdict = VERDICT_FASTER;
    if (ruling.verdict == VERDICT_SAME && most > 0 &&
        (total.margin > MUST_SEE_PERCENT ||
         (most > fmax(MUST_SEE_PERCENT, threshold) && total.amount <= total.margin)))
        ruling.verdict = VERDICT_UNKNOWN;
    return ruling;
}

static bool is_cpu_negligible(const struct comparison *comparison) {
    struct estimate cpu = comparison->cost.total;
    return comparison->has_usage &&
           100 * (fmax(0, cpu.change) + margin_of(cpu, comparison->usual)) <
               NEGLIGIBLE_PERCENT * comparison->elapsed.base &&
           comparison->elapsed.base > 10 * comparison->cost.base;
}

/* Slower comes before unknown, that before faster. Of two alike, the event's own cost speaks. */
static bool does_elapsed_decide(const struct comparison *comparison, struct ruling cost,
                                struct ruling elapsed) {
    static const int ranks[] = {
        [VERDICT_SAME] = 0, [VERDICT_FASTER] = 1, [VERDICT_UNKNOWN] = 2, [VERDICT_SLOWER] = 3};
    if (cost.verdict == VERDICT_SLOWER && elapsed.verdict == VERDICT_SLOWER)
        return comparison->elapsed.has_moved &&
               comparison->waiting.change > comparison->cost.total.change;
    return ranks[elapsed.verdict] > ranks[cost.verdict] ||
           (cost.verdict != VERDICT_SLOWER && is_cpu_negligible(comparison));
}

static struct ruling rule_on_costs(struct comparison *comparison) {
    struct ruling cost = rule_on(comparison, &comparison->cost);
    if (!comparison->has_usage)
        return cost;
    struct ruling elapsed = rule_on(comparison, &comparison->elapsed);
    comparison->is_of_elapsed = does_elapsed_decide(comparison, cost, elapsed);
    struct ruling ruling = comparison->is_of_elapsed ? elapsed : cost;
    ruling.unseen =
        is_cpu_negligible(comparison) ? elapsed.unseen : fmax(cost.unseen, elapsed.unseen);
    return ruling;
}

/* find_grown_shares has left the widest margin in `growth`. */
static struct ruling rule_on_shares(const struct comparison *comparison) {
    if (comparison->causes.count || comparison->unnamed.unnamed_object) {
        struct estimate most =
            (comparison->causes.count ? *comparison->causes.items : comparison->unnamed).cost;
        return (struct ruling){VERDICT_SLOWER, {most.change, margin_of(most, comparison->usual)}};
    }
    bool is_blind =
        comparison->growth.margin > fmax(MUST_SEE_POINTS, comparison->options.threshold);
    vector_each (run, &comparison->trial->runs)
        is_blind |= !run->total.samples;
    return (struct ruling){is_blind ? VERDICT_UNKNOWN : VERDICT_SAME, comparison->growth,
                           comparison->unseen};
}

static bool ran_on_other_machines(const struct sides *sides) {
    bool ran[SIDES] = {false};
    vector_each (machine, &sides->machines) {
        if (machine->ran[SIDE_BASE] && machine->ran[SIDE_NEW])
            return false;
        ran[machine->ran[SIDE_NEW]] = true;
    }
    return ran[SIDE_BASE] && ran[SIDE_NEW] && follows_cpu_time(sides->kind);
}

static enum obstacle obstacle_on(struct comparison *comparison, enum side side) {
    const struct sides *sides = comparison->ledger.sides;
    const struct side_faults *faults = &sides->faults[side];
    uint64_t samples = 0;
    vector_each (run, &comparison->trial->runs)
        samples += run->side == side ? run->total.samples : 0;
    bool loses_little = percent_of(faults->lost, samples + faults->lost) <=
                        fmax(0.5, comparison->options.threshold / 2);
    enum evidence evidence = evidence_of(sides, faults);
    evidence = evidence == ON_USAGE && !comparison->has_usage ? ON_WEIGHTS : evidence;
    comparison->doubt = blocking_doubt(
        faults->doubts & ~(loses_little ? DOUBTED(DOUBT_LOST_SAMPLES) : 0), evidence);
    if (comparison->doubt != DOUBTS)
        return OBSTACLE_DOUBT;
    if (faults->doubts & ~sides->faults[!side].doubts & DOUBTED(DOUBT_FILTERED))
        return OBSTACLE_FILTERED;
    if (faults->doubts & DOUBTED(DOUBT_FILTERED) && !samples)
        return OBSTACLE_NOTHING_KEPT;
    return evidence != ON_SHARES && ran_on_other_machines(sides) ? OBSTACLE_MACHINES
                                                                 : OBSTACLE_NONE;
}

void reach_verdict(struct comparison *comparison) {
    struct ruling ruling =
        comparison->options.by_shares ? rule_on_shares(comparison) : rule_on_costs(comparison);
    comparison->growth = ruling.growth;
    comparison->unseen = ruling.unseen;
    comparison->verdict = ruling.verdict;
    comparison->obstacle = ruling.verdict == VERDICT_UNKNOWN ? OBSTACLE_NOISE : OBSTACLE_NONE;
    for (enum side side = 0; side < SIDES && comparison->obstacle <= OBSTACLE_NOISE; side++) {
        enum obstacle obstacle = obstacle_on(comparison, side);
        if (obstacle)
            comparison_obstruct(comparison, obstacle, side);
    }
}

void comparison_obstruct(struct comparison *comparison, enum obstacle obstacle, enum side side) {
    comparison->verdict = VERDICT_UNKNOWN;
    comparison->obstacle = obstacle;
    comparison->doubted_side = side;
}

static bool is_surely_slower(const struct comparison *comparison, const struct measure *measure,
                             double tail) {
    const struct trial *trial = comparison->trial;
    struct growth total = growth_of(measure, measure->total, confidence_for(trial, tail)),
                  moved = growth_of(measure, measure->moved,
                                    confidence_for(trial, tail / (double)comparison->tested));
    return total.amount - total.margin > comparison->options.threshold ||
           (measure->has_moved && moved.amount - moved.margin > comparison->options.threshold);
}

/*
 * The chances that looks 1, 2, 3... are given add up to EARLY_SHARE of all false alarms, which the
 * usual interval leaves free. Ending early with a pass can only make false alarms rarer.
 */
bool comparison_is_clear(const struct comparison *comparison, unsigned look, double resolution) {
    double tail = FALSE_ALARMS * EARLY_SHARE / (look * (look + 1.0));
    if (comparison->verdict == VERDICT_UNKNOWN)
        return comparison->obstacle != OBSTACLE_NOISE;
    if (comparison->verdict == VERDICT_FASTER)
        return comparison->growth.amount + 2 * comparison->growth.margin < 0;
    if (comparison->verdict == VERDICT_SAME)
        return comparison->unseen <= resolution;
    if (comparison->options.by_shares) {
        struct confidence early =
            confidence_for(comparison->trial, tail / (double)comparison->tested);
        return comparison->growth.amount -
                   comparison->growth.margin * early.known / comparison->usual.known >
               comparison->options.threshold;
    }
    return is_surely_slower(
        comparison, comparison->is_of_elapsed ? &comparison->elapsed : &comparison->cost, tail);
}
