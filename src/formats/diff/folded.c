/* Folded stacks with two weights, the base's and the new, for differential flame graphs. */
#include "formats/folded.h"

#include <math.h>

#include "formats/diff/diff.h"

void write_diff_folded(const struct diff_job *job) {
    const struct trial *trial = job->comparison->trial;
    struct label_options options = job->comparison->options.labels;
    struct ledger ledger;
    options.no_semicolons = true;
    ledger_init(&ledger, job->comparison->ledger.sides, options);
    size_t nodes = ledger.tree.tree.nodes.count;
    uint64_t *weights = allocate(nodes, SIDES * sizeof *weights);
    vector_each (posting, &ledger.postings) {
        struct weight weight = posted_weight(&ledger, posting);
        weights[(size_t)posting->node * SIDES + trial->runs.items[posting->run].side] +=
            job->weigh_by_samples ? weight.samples : weight.period;
    }
    /* The side with fewer runs is scaled up, so that no stack rounds to nothing. */
    const double *runs = trial->count;
    enum side fewer = runs[SIDE_BASE] < runs[SIDE_NEW] ? SIDE_BASE : SIDE_NEW;
    for (size_t node = 0; runs[SIDE_BASE] != runs[SIDE_NEW] && node < nodes; node++) {
        uint64_t *weight = &weights[node * SIDES + fewer];
        *weight = (uint64_t)fmin(round((double)*weight * runs[!fewer] / runs[fewer]), 1e19);
    }
    write_folded_tree(&ledger.tree, &ledger.labels, weights, SIDES, job->output);
    free(weights);
    ledger_deinit(&ledger);
}
