#include "gate/shares.h"

#include <math.h>

#include "gate/blame.h"

struct confidence confidence_of_shares(const struct trial *trial, double tail) {
    struct function_tally *tallies = tally_functions(trial, NULL, NULL);
    double tested = 0;
    for (function_id id = 0; id < trial->tree->rest; id++)
        tested += tallies[id].own.samples >= LEAST_TESTED_SAMPLES;
    free(tallies);
    return confidence_for(&trial->design, tail / fmax(1, tested));
}

static bool has_grown(struct estimate share, double limit) {
    return share.change > fmax(share.margin, limit);
}

struct verdict judge_shares(const struct trial *trial, const struct costs *costs,
                            struct limits limits) {
    struct function_tally *tallies =
        tally_functions(trial, costs->matching.charging, costs->is_judged);
    struct verdict verdict = {VERDICT_SAME, .base = 100};
    double widest = 0;
    for (function_id id = 0; id <= trial->tree->rest; id++) {
        struct estimate share = estimate_of(trial, &tallies[id].own);
        widest = fmax(widest, share.margin);
        verdict.unseen = fmax(verdict.unseen, fmax(0, share.change) + share.margin);
        if (!has_grown(share, limits.fail_above) || share.change <= verdict.growth.amount)
            continue;
        verdict.outcome = VERDICT_SLOWER;
        verdict.growth =
            (struct growth){share.change, share.change - share.margin, share.change + share.margin};
    }
    free(tallies);
    if (verdict.outcome == VERDICT_SLOWER)
        return verdict;
    bool is_blind = widest > limits.pass_below;
    vector_each (observation, &trial->observations)
        is_blind |= !observation->total.samples;
    verdict.outcome = is_blind ? VERDICT_UNKNOWN : VERDICT_SAME;
    verdict.growth = (struct growth){0, -widest, widest};
    return verdict;
}

void blame_shares(const struct trial *trial, const struct costs *costs, double limit,
                  struct explanation *found) {
    for (int of_judged = 0; of_judged <= 1; of_judged++) {
        struct inquiry inquiry = open_inquiry(trial, costs, found, of_judged);
        struct function_tally *tallies =
            tally_functions(trial, costs->matching.charging, inquiry.open);
        cause_list suspects = {0};
        for (function_id id = 0; id <= trial->tree->rest; id++) {
            struct estimate share = estimate_of(trial, &tallies[id].own);
            if (has_grown(share, limit))
                vector_push(&suspects, (struct cause){.function = id, .cost = share});
        }
        claim_largest(&inquiry, &suspects);
        free(tallies);
        free(inquiry.open);
    }
}
