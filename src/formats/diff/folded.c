/* Folded stacks with two weights, the base's and the new, for differential flame graphs. */
#include "formats/folded.h"

#include <math.h>

#include "formats/diff/diff.h"

void write_diff_folded(const struct diff_job *job) {
    const struct comparison *comparison = job->comparison;
    const struct call_tree *tree = &comparison->tree;
    const size_t *runs = comparison->trial.runs;
    uint64_t *weights = allocate(tree->tree.nodes.count, SIDES * sizeof *weights);
    vector_each (ending, &tree->endings) {
        const struct entry *entry = &comparison->profile.entries.items[ending->entry];
        weights[ending->node * SIDES + comparison_side(comparison, entry)] +=
            job->weigh_by_samples ? entry->weight.samples : entry->weight.period;
    }
    /* The side with fewer runs is scaled up, so that no stack rounds to nothing. */
    enum side fewer = runs[SIDE_BASE] < runs[SIDE_NEW] ? SIDE_BASE : SIDE_NEW;
    for (size_t node = 0; runs[SIDE_BASE] != runs[SIDE_NEW] && node < tree->tree.nodes.count;
         node++) {
        uint64_t *weight = &weights[node * SIDES + fewer];
        *weight = (uint64_t)fmin(
            round((double)*weight * (double)runs[!fewer] / (double)runs[fewer]), 1e19);
    }
    write_folded_tree(tree, &comparison->labels, weights, SIDES, job->output);
    free(weights);
}
