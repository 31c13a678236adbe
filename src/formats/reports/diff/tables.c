/* The tables of a comparison: its runs, and its functions. */
#include <math.h>

#include "formats/reports/diff/wording.h"

const char *const verdict_words[] = {[VERDICT_SAME] = "same",
                                     [VERDICT_FASTER] = "faster",
                                     [VERDICT_SLOWER] = "slower",
                                     [VERDICT_UNKNOWN] = "unknown"};
const char *const change_words[] = {
    [CHANGED_NOT] = "",        [CHANGED_DOWN] = "shrank",       [CHANGED_UP] = "grew",
    [CHANGED_PLACE] = "moved", [CHANGED_ACCEPTED] = "accepted", [CHANGED_CAUSE] = "cause"};

struct scale scale_of_costs(const struct trial *trial, double usual) {
    enum unit unit = trial->counts_time ? UNIT_NANOSECONDS : trial->sides->unit;
    /* Nobody reads counts in thousands, nor a run's time in less than milliseconds. */
    return trial->sides->by_shares ? (struct scale){1, "%"}
           : unit == UNIT_NANOSECONDS
               ? scale_for(unit, fmax(usual / 100, 1e6))
               : scale_for(unit, unit == UNIT_BYTES || usual >= 1e8 ? usual / 10 : 0);
}

const char *unit_word(const struct trial *trial) {
    return trial->sides->by_shares            ? "percent"
           : trial->counts_time               ? "nanoseconds"
           : trial->sides->unit == UNIT_BYTES ? "bytes"
                                              : "count";
}

struct side_summary summarise_side(const struct comparison *comparison, enum side side) {
    const struct run_sums *sums = &comparison->trial.sums[side];
    struct run_usage usage = sums->lacks_usage ? (struct run_usage){0} : sums->run.usage;
    double count = (double)sums->run.count;
    return (struct side_summary){sums->run.count,
                                 sums->total.samples,
                                 (double)usage.elapsed / count,
                                 (double)usage.user / count,
                                 (double)usage.system / count,
                                 (double)usage.cpu_wait / count,
                                 (double)usage.peak_memory};
}

struct grid runs_grid(const struct comparison *comparison) {
    static const struct grid_column columns[] = {
        {"A run", .is_text = true}, {"Base"}, {"New"}, {0}};
    struct side_summary base = summarise_side(comparison, SIDE_BASE),
                        next = summarise_side(comparison, SIDE_NEW);
    struct scale time = scale_for(UNIT_NANOSECONDS, fmax(base.elapsed / 100, 1e6));
    bool has_elapsed = comparison->costs.measures.elapsed.total;
    const struct {
        const char *title;
        double values[SIDES], whole;
        struct scale scale;
    } rows[] = {{"User time", {base.user, next.user}, base.user + base.system, time},
                {"System time", {base.system, next.system}, base.user + base.system, time},
                {"Elapsed, on a free machine",
                 {base.elapsed - base.cpu_wait, next.elapsed - next.cpu_wait},
                 has_elapsed ? base.elapsed - base.cpu_wait : INFINITY,
                 time},
                /* That of a small program varies by some pages. */
                {"Peak memory",
                 {base.peak_memory, next.peak_memory},
                 fmax(base.peak_memory, 1e8),
                 scale_for(UNIT_BYTES, base.peak_memory)}};
    struct grid grid = {.title = "Runs"};
    grid_add_columns(&grid, columns);
    for (size_t i = 0; i < COUNT_OF(rows) && base.elapsed && next.elapsed; i++) {
        if (100 * fabs(rows[i].values[SIDE_NEW] - rows[i].values[SIDE_BASE]) <
            NEGLIGIBLE * rows[i].whole)
            continue;
        grid_add_row(&grid, GRID_PLAIN);
        grid_add(&grid, "%s", rows[i].title);
        for (enum side side = 0; side < SIDES; side++)
            grid_add(&grid, "%s", amount_in(rows[i].scale, rows[i].values[side]).text);
    }
    return grid;
}

/* Never "-0.00". */
static double shown_change(double change, double base) {
    return base <= 0 || fabs(100 * change / base) < 0.005 ? 0 : 100 * change / base;
}

static void add_estimate(struct grid *grid, const struct comparison *comparison,
                         struct estimate estimate) {
    struct scale scale = scale_of_comparison(comparison);
    double base = base_cost(comparison, false);
    for (enum side side = 0; side < SIDES; side++)
        grid_add(grid, "%.*f%s", comparison->trial.sides->by_shares ? 2 : 1,
                 estimate.mean[side] / scale.size, scale.suffix);
    grid_add(grid, "%+.2f%s", shown_change(estimate.change, base),
             comparison->trial.sides->by_shares ? "" : "%");
    grid_add(grid, "[%+.2f, %+.2f]", shown_change(estimate.change - estimate.margin, base),
             shown_change(estimate.change + estimate.margin, base));
}

static size_t count_listable(const struct diff_job *job) {
    size_t count = 0;
    vector_each (change, &job->comparison->explanation.changes)
        count += change->kind || job->lists_all;
    return count;
}

size_t count_unlisted(const struct diff_job *job) {
    return count_listable(job) > job->top ? count_listable(job) - job->top : 0;
}

struct grid changes_grid(const struct diff_job *job) {
    const struct comparison *comparison = job->comparison;
    static const struct grid_column columns[] = {{"Base", "Self"},
                                                 {"New", "Self"},
                                                 {"Of a run", "Self"},
                                                 {"Interval", "Self"},
                                                 {"Base", "Total"},
                                                 {"New", "Total"},
                                                 {"Of a run", "Total"},
                                                 {"Interval", "Total"},
                                                 {"Verdict", .is_text = true},
                                                 {"Function", .is_text = true},
                                                 {0}};
    struct grid grid = {.title = "Changes"};
    grid_add_columns(&grid, columns);
    for (size_t i = 0, count = count_listable(job); i < count && i < job->top; i++) {
        const struct change *change = &comparison->explanation.changes.items[i];
        grid_add_row(&grid, GRID_PLAIN);
        add_estimate(&grid, comparison, change->self);
        add_estimate(&grid, comparison, change->total);
        grid_add(&grid, "%s", change_words[change->kind]);
        grid_add(&grid, "%s", function_name(comparison->trial.tree, change->function));
    }
    return grid;
}
