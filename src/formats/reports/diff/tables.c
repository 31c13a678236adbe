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

struct shown_unit unit_for(const struct sides *sides, bool counts_time, double usual) {
    if (sides->trial.by_shares)
        return (struct shown_unit){1, "%"};
    if (counts_time)
        return usual < 1e11 ? (struct shown_unit){1e6, " ms"} : (struct shown_unit){1e9, " s"};
    if (sides->unit == UNIT_BYTES)
        return usual < 1e4    ? (struct shown_unit){1, " B"}
               : usual < 1e7  ? (struct shown_unit){1e3, " kB"}
               : usual < 1e11 ? (struct shown_unit){1e6, " MB"}
                              : (struct shown_unit){1e9, " GB"};
    return usual < 1e8 ? (struct shown_unit){1, ""} : (struct shown_unit){1e6, " M"};
}

const char *unit_word(const struct sides *sides, bool counts_time) {
    return sides->trial.by_shares      ? "percent"
           : counts_time               ? "nanoseconds"
           : sides->unit == UNIT_BYTES ? "bytes"
                                       : "count";
}

struct side_summary summarise_side(const struct comparison *comparison, enum side side) {
    struct run sum = {0};
    uint64_t samples = 0;
    vector_each (run, &comparison->trial->runs) {
        if (run->side == side) {
            run_add(&sum, &run->run);
            samples += run->total.samples;
        }
    }
    if (comparison->ledger.sides->faults[side].lacks_usage)
        return (struct side_summary){sum.count, samples};
    double count = (double)sum.count;
    return (struct side_summary){sum.count,
                                 samples,
                                 (double)sum.usage.elapsed / count,
                                 (double)sum.usage.user / count,
                                 (double)sum.usage.system / count,
                                 (double)sum.usage.cpu_wait / count,
                                 (double)sum.usage.peak_memory};
}

struct grid runs_grid(const struct comparison *comparison) {
    static const struct grid_column columns[] = {
        {"A run", .is_text = true}, {"Base"}, {"New"}, {0}};
    struct side_summary base = summarise_side(comparison, SIDE_BASE),
                        next = summarise_side(comparison, SIDE_NEW);
    struct shown_unit time =
        base.elapsed < 1e11 ? (struct shown_unit){1e6, " ms"} : (struct shown_unit){1e9, " s"};
    const struct {
        const char *title;
        double values[SIDES];
        struct shown_unit unit;
    } rows[] = {{"User time", {base.user, next.user}, time},
                {"System time", {base.system, next.system}, time},
                {"Elapsed, on a free machine",
                 {base.elapsed - base.cpu_wait, next.elapsed - next.cpu_wait},
                 time},
                {"Waiting for a CPU", {base.cpu_wait, next.cpu_wait}, time},
                {"Peak memory", {base.peak_memory, next.peak_memory}, {1e6, " MB"}}};
    struct grid grid = {.title = "Runs"};
    grid_add_columns(&grid, columns);
    for (size_t i = 0; i < COUNT_OF(rows) && base.elapsed && next.elapsed; i++) {
        grid_add_row(&grid, GRID_PLAIN);
        grid_add(&grid, "%s", rows[i].title);
        for (enum side side = 0; side < SIDES; side++) {
            double number = rows[i].values[side] / rows[i].unit.size;
            grid_add(&grid, "%.*f%s", decimals_for(number), number, rows[i].unit.suffix);
        }
    }
    return grid;
}

/* Never "-0.00". */
static double shown_change(const struct comparison *comparison, double change) {
    double percent = percent_of_base(comparison, change);
    return fabs(percent) < 0.005 ? 0 : percent;
}

static void add_estimate(struct grid *grid, const struct comparison *comparison,
                         struct estimate estimate) {
    struct shown_unit unit = shown_unit(comparison);
    double margin = margin_of(estimate, comparison->usual);
    for (enum side side = 0; side < SIDES; side++)
        grid_add(grid, "%.*f%s", comparison->options.by_shares ? 2 : 1,
                 estimate.mean[side] / unit.size, unit.suffix);
    grid_add(grid, "%+.2f", shown_change(comparison, estimate.change));
    grid_add(grid, "[%+.2f, %+.2f]", shown_change(comparison, estimate.change - margin),
             shown_change(comparison, estimate.change + margin));
}

struct grid changes_grid(const struct comparison *comparison, size_t top) {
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
    grid_add_columns(&grid, columns);
    for (size_t i = 0; i < comparison->changes.count && i < top; i++) {
        const struct change *change = &comparison->changes.items[i];
        grid_add_row(&grid, GRID_PLAIN);
        add_estimate(&grid, comparison, change->self);
        add_estimate(&grid, comparison, change->total);
        grid_add(&grid, "%s", change_words[change->kind]);
        grid_add(&grid, "%s", ledger_name(&comparison->ledger, change->function));
    }
    return grid;
}
