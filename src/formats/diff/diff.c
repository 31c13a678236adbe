#include "formats/diff/diff.h"

#include <inttypes.h>
#include <math.h>

const struct diff_format diff_formats[] = {{"stdio", ".txt", write_diff_stdio},
                                           {"markdown", ".md", write_diff_markdown},
                                           {"junit", ".xml", write_diff_junit},
                                           {"folded", ".folded", write_diff_folded},
                                           {"svg", ".svg", write_diff_svg},
                                           {"html", ".html", write_diff_html},
                                           {0}};

static const char *plural(size_t count) {
    return count == 1 ? "" : "s";
}

static const char *unit_of(const struct comparison *comparison) {
    return comparison->options.absolute ? "percent of the base total" : "points";
}

/* Never "-0.00". */
static double shown(double change) {
    return fabs(change) < 0.005 ? 0 : change;
}

void write_diff_scope(const struct comparison *comparison, struct output *output) {
    const struct weight *total = comparison->totals.items;
    double periods[SIDES] = {0};
    for (enum side side = 0; side < SIDES; side++) {
        size_t runs = comparison->trial.runs[side];
        uint64_t samples = 0;
        for (size_t run = 0; run < runs; run++, total++) {
            samples += total->samples;
            periods[side] += (double)total->period / (double)runs;
        }
        output_format(output, "%s: %zu run%s, %" PRIu64 " sample%s. ",
                      side == SIDE_BASE ? "Base" : "New", runs, plural(runs), samples,
                      plural(samples));
    }
    output_format(
        output,
        "The total changed by %+.2f%%. Figures are percentages of %s total, with 95%% intervals.",
        shown(100 * (periods[SIDE_NEW] / periods[SIDE_BASE] - 1)),
        comparison->options.absolute ? "the base's" : "each side's");
}

bool is_inconclusive(const struct comparison *comparison) {
    /* Some margin is above any small gate; only one far above it leaves the gate blind. */
    return !comparison->verdicts[VERDICT_REGRESSION] &&
           (comparison->verdicts[VERDICT_UNDECIDED] ||
            comparison->widest_margin > fmax(3 * comparison->options.fail_above, 5));
}

void write_diff_outcome(const struct comparison *comparison, struct output *output) {
    size_t count = comparison->verdicts[VERDICT_REGRESSION];
    double gate = comparison->options.fail_above;
    if (is_inconclusive(comparison)) {
        output_format(output,
                      "Too few samples to tell: growth of up to %.2f %s is within the noise, and "
                      "the gate is %g. Record longer, or give more runs.",
                      comparison->widest_margin, unit_of(comparison), gate);
        return;
    }
    if (count)
        output_format(output, "%zu function%s grew ", count, plural(count));
    else
        output_text(output, "No function grew ");
    if (!isinf(gate))
        output_format(output, "by more than %g %s and ", gate, unit_of(comparison));
    output_text(output, "beyond the noise.");
}

void write_estimate(struct estimate estimate, struct output *output) {
    output_format(output, "%.2f%% -> %.2f%%, %+.2f [%+.2f, %+.2f]", estimate.percent[SIDE_BASE],
                  estimate.percent[SIDE_NEW], shown(estimate.change),
                  shown(estimate.change - estimate.margin),
                  shown(estimate.change + estimate.margin));
}

void write_culprit(const struct comparison *comparison, const struct culprit *culprit,
                   void (*write_name)(struct output *, const char *), struct output *output) {
    output_format(output, "%+.2f from ", culprit->change);
    for (unsigned i = 0; i < culprit->depth; i++) {
        output_text(output, i ? " <- " : "");
        write_name(output, comparison_name(comparison, culprit->callers[i]));
    }
}

static void add_estimate(struct grid *grid, struct estimate estimate) {
    grid_add(grid, "%.2f%%", estimate.percent[SIDE_BASE]);
    grid_add(grid, "%.2f%%", estimate.percent[SIDE_NEW]);
    grid_add(grid, "%+.2f", shown(estimate.change));
    grid_add(grid, "[%+.2f, %+.2f]", shown(estimate.change - estimate.margin),
             shown(estimate.change + estimate.margin));
}

struct grid diff_grid(const struct comparison *comparison, size_t top, bool with_culprits) {
    static const char *const verdicts[] = {[VERDICT_SAME] = "",
                                           [VERDICT_UNDECIDED] = "undecided",
                                           [VERDICT_SHRANK] = "shrank",
                                           [VERDICT_GREW] = "grew",
                                           [VERDICT_REGRESSION] = "regression"};
    static const struct grid_column columns[] = {{"Base", "Self"},
                                                 {"New", "Self"},
                                                 {"Change", "Self"},
                                                 {"Interval", "Self"},
                                                 {"Base", "Total"},
                                                 {"New", "Total"},
                                                 {"Change", "Total"},
                                                 {"Interval", "Total"},
                                                 {"Verdict", .is_text = true},
                                                 {"Function", .is_text = true},
                                                 {0}};
    struct grid grid = {.title = "Changes"};
    struct output remark = {0};
    grid_add_columns(&grid, columns);
    vector_each (change, &comparison->changes) {
        if ((size_t)(change - comparison->changes.items) >= top &&
            change->verdict != VERDICT_REGRESSION)
            break;
        grid_add_row(&grid, GRID_PLAIN);
        add_estimate(&grid, change->self);
        add_estimate(&grid, change->total);
        grid_add(&grid, "%s", verdicts[change->verdict]);
        grid_add(&grid, "%s", comparison_name(comparison, change->function));
        for (unsigned i = 0; with_culprits && i < change->culprit_count; i++) {
            write_culprit(comparison, &change->culprits[i], output_text, &remark);
            output_char(&remark, '\n');
        }
        grid_add_remark(&grid, &remark);
    }
    output_discard(&remark);
    return grid;
}
