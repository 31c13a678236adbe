/* The lines of a function before and after, with their calls and what is inlined at them. */
#include <math.h>

#include "aggregate/near_miss.h"
#include "formats/reports/annotate/annotate.h"
#include "formats/reports/diff/wording.h"
#include "gate/cause_details.h"

enum { MOST_FUNCTIONS = 3, HOT_PARTS = 200 };

/* A line is 0 on the side that lacks it. */
struct line_pair {
    string_id file;
    uint32_t line[SIDES];
    double cost[SIDES];
    double place; /* among the new lines */
};

struct pairing {
    const struct comparison *comparison;
    const struct sides *sides;
    line_costs lines[SIDES];
    VECTOR(struct line_pair) pairs;
};

/* The runs' samples say how the function's mean cost divides. */
static void weigh_lines(struct pairing *pairing, const struct change *change, enum side side) {
    const struct naming *naming = &pairing->comparison->trial.tree->naming;
    bool *wanted = allocate(naming->functions.count, sizeof *wanted), chosen[SIDES] = {false};
    wanted[change->function] = true;
    chosen[side] = true;
    struct annotation annotation;
    annotation_init(&annotation, naming, wanted, chosen, NULL);
    vector_each (line, &annotation.lines) {
        struct line_cost cost = {
            line->file, line->line,
            change->total.mean[side] *
                percent_of(line->tally.total.period, annotation.lines.items->tally.total.period) /
                100};
        if (!line->parent && line->line && line->tally.total.period)
            table_intern(&pairing->lines[side], &cost, offsetof(struct line_cost, cost));
    }
    annotation_deinit(&annotation);
    free(wanted);
}

static const char *text_on(const struct pairing *pairing, enum side side, string_id file,
                           uint32_t line) {
    vector_each (source, &pairing->sides->sources[side])
        if (source->file == file && source->line == line)
            return profile_text(&pairing->sides->profile, source->text);
    return NULL;
}

/* The nearest new line with the same text, or 0. */
static uint32_t line_with_text(const struct pairing *pairing, const struct line_cost *before,
                               const char *text, int64_t shift) {
    int64_t expected = before->line + shift;
    uint32_t best = 0;
    text += strspn(text, " \t");
    vector_each (source, &pairing->sides->sources[SIDE_NEW]) {
        const char *other = profile_text(&pairing->sides->profile, source->text);
        int nearer = COMPARE(llabs(best - expected), llabs(source->line - expected));
        if (source->file == before->file && !strcmp(other + strspn(other, " \t"), text) &&
            (!best || nearer > 0 || (!nearer && source->line < best)))
            best = source->line;
    }
    return best;
}

/* Takes the cost of a new line, so that it is paired only once. */
static double take_new(struct pairing *pairing, string_id file, int64_t line) {
    uint32_t place =
        table_find(&pairing->lines[SIDE_NEW], (&(struct line_cost){file, (uint32_t)line}),
                   offsetof(struct line_cost, cost));
    double cost = place == NOT_FOUND ? 0 : pairing->lines[SIDE_NEW].items[place].cost;
    if (cost)
        pairing->lines[SIDE_NEW].items[place].cost = 0;
    return cost;
}

static int compare_places(const void *left, const void *right, void *strings) {
    const struct line_cost *a = left, *b = right;
    int order = compare_strings(strings, a->file, b->file);
    return order ? order : COMPARE(a->line, b->line);
}

/* By their text; where that is not known, by the shifts at which the costs agree best. */
static void pair_lines(struct pairing *pairing) {
    const struct interner *strings = &pairing->sides->profile.locations.strings;
    line_costs rest[SIDES] = {0};
    int64_t shifts[LINE_SHIFTS];
    for (enum side side = 0; side < SIDES; side++)
        vector_append(&rest[side], pairing->lines[side].items, pairing->lines[side].count);
    for (size_t i = 0; i < LINE_SHIFTS; i++)
        shifts[i] = cancel_at_best_shift(rest, strings);
    vector_sort(&pairing->lines[SIDE_BASE], compare_places, strings);
    vector_each (before, &pairing->lines[SIDE_BASE]) {
        struct line_pair pair = {before->file, {before->line}, {before->cost}};
        const char *text = pairing->sides->sources[SIDE_NEW].count
                               ? text_on(pairing, SIDE_BASE, before->file, before->line)
                               : NULL;
        if (text && (pair.line[SIDE_NEW] = line_with_text(pairing, before, text, *shifts)))
            pair.cost[SIDE_NEW] = take_new(pairing, before->file, pair.line[SIDE_NEW]);
        for (size_t i = 0; !text && !pair.line[SIDE_NEW] && i < LINE_SHIFTS; i++)
            if ((pair.cost[SIDE_NEW] = take_new(pairing, before->file, before->line + shifts[i])))
                pair.line[SIDE_NEW] = (uint32_t)(before->line + shifts[i]);
        pair.place =
            pair.line[SIDE_NEW] ? pair.line[SIDE_NEW] : (double)(before->line + *shifts) - 0.5;
        vector_push(&pairing->pairs, pair);
    }
    vector_each (after, &pairing->lines[SIDE_NEW])
        if (after->cost)
            vector_push(
                &pairing->pairs,
                (struct line_pair){after->file, {0, after->line}, {0, after->cost}, after->line});
    for (enum side side = 0; side < SIDES; side++)
        table_deinit(&rest[side]);
}

static int compare_pairs(const void *left, const void *right, void *strings) {
    const struct line_pair *a = left, *b = right;
    int order = compare_strings(strings, a->file, b->file);
    order = order ? order : COMPARE(a->place, b->place);
    return order ? order : COMPARE(a->line[SIDE_BASE], b->line[SIDE_BASE]);
}

static void add_pair(struct grid *grid, const struct pairing *pairing,
                     const struct line_pair *pair) {
    struct scale unit = scale_of_comparison(pairing->comparison);
    enum side shown = pair->line[SIDE_NEW] ? SIDE_NEW : SIDE_BASE;
    grid_add_row(grid, GRID_PLAIN);
    for (enum side side = 0; side < SIDES; side++)
        grid_add(grid, "%.1f%s", pair->cost[side] / unit.size, unit.suffix);
    double change = (pair->cost[SIDE_NEW] - pair->cost[SIDE_BASE]) / unit.size;
    grid_add(grid, "%+.1f%s", fabs(change) < 0.05 ? 0 : change, unit.suffix);
    for (enum side side = 0; side < SIDES; side++)
        grid_add(grid, "%s%s%.0u",
                 pair->line[side] ? profile_text(&pairing->sides->profile, pair->file) : "",
                 pair->line[side] ? ":" : "", pair->line[side]);
    struct output text = {0};
    write_source_text(text_on(pairing, shown, pair->file, pair->line[shown]), false, &text);
    if (text.used)
        grid_add(grid, "%.*s", (int)text.used, text.buffer);
    output_discard(&text);
}

static void write_function(const struct comparison *comparison, const struct change *change,
                           struct output *output) {
    static const struct grid_column columns[] = {{"Base"},
                                                 {"New"},
                                                 {"Change"},
                                                 {"Line before", .is_text = true},
                                                 {"Line after", .is_text = true},
                                                 {"Source", .is_text = true},
                                                 {0}};
    struct pairing pairing = {comparison, comparison->trial.sides};
    struct grid grid = {0};
    for (enum side side = 0; side < SIDES; side++)
        weigh_lines(&pairing, change, side);
    pair_lines(&pairing);
    vector_sort(&pairing.pairs, compare_pairs, &pairing.sides->profile.locations.strings);
    grid_add_columns(&grid, columns);
    vector_each (pair, &pairing.pairs)
        if (fmax(pair->cost[SIDE_BASE], pair->cost[SIDE_NEW]) >=
            fmax(change->total.mean[SIDE_BASE], change->total.mean[SIDE_NEW]) / HOT_PARTS)
            add_pair(&grid, &pairing, pair);
    output_format(output, "\n%s\n", function_name(comparison->trial.tree, change->function));
    if (grid.rows.count)
        write_grid(&grid, output);
    else
        output_text(output,
                    "It has no source lines; build with -g, and write archives with --lines.\n");
    grid_deinit(&grid);
    vector_deinit(&pairing.pairs);
    for (enum side side = 0; side < SIDES; side++)
        table_deinit(&pairing.lines[side]);
}

/* The function that was asked for; else the causes; else the largest change. */
void write_diff_annotated(const struct diff_job *job) {
    const struct comparison *comparison = job->comparison;
    size_t written = 0;
    struct error error;
    function_id asked =
        job->function ? function_called(&comparison->trial.tree->naming, job->function, &error)
                      : NOT_FOUND;
    say_verdict(&(struct wording){comparison, job->output, output_text});
    output_char(job->output, '\n');
    vector_each (change, &comparison->explanation.changes) {
        if (job->function ? change->function == asked
                          : change->kind == CHANGED_CAUSE && written < MOST_FUNCTIONS) {
            write_function(comparison, change, job->output);
            written++;
        }
    }
    if (!written && !job->function && comparison->explanation.changes.count)
        write_function(comparison, comparison->explanation.changes.items, job->output);
    output_text(job->output, "\n# Costs are for one run, with inlined code and calls. Lines are "
                             "not tested against their noise.\n");
}
