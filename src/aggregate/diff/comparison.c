#include "aggregate/diff/comparison.h"

#include <inttypes.h>
#include <math.h>

#include "aggregate/merge.h"
#include "base/sort.h"

void comparison_init(struct comparison *comparison, const struct comparison_options *options) {
    *comparison = (struct comparison){.options = *options, .trial.absolute = options->absolute};
    comparison->options.labels.grouping = GROUP_ACROSS_BUILDS;
    comparison->options.labels.lines = false; /* they move with every edit */
    profile_init(&comparison->profile, DETAIL_INLINES, 0);
}

void comparison_deinit(struct comparison *comparison) {
    call_tree_deinit(&comparison->tree);
    labels_deinit(&comparison->labels);
    profile_deinit(&comparison->profile);
    vector_deinit(&comparison->totals);
    vector_deinit(&comparison->changes);
    free(comparison->event);
}

/*
 * Folded stacks have weights that may be counts or periods. Periods taken for counts would make
 * every change look certain, so this errs towards a heavy sample.
 */
static uint64_t guess_sample_weight(const struct profile *profile, event_id event, uint64_t total) {
    enum { SHORTEST_PERIOD = 100 * 1000, MOST_SAMPLES = 100 * 1000 * 1000 };
    VECTOR(uint64_t) weights = {0};
    uint64_t divisor = 0;
    vector_each (entry, &profile->entries) {
        if (entry->event != event)
            continue;
        vector_push(&weights, entry->weight.period);
        for (uint64_t other = entry->weight.period, rest; other; divisor = other, other = rest)
            rest = divisor % other;
    }
    vector_sort_by_key(&weights);
    uint64_t guess = divisor >= SHORTEST_PERIOD ? divisor : 1;
    if (total / guess > MOST_SAMPLES && weights.count && weights.items[weights.count / 2])
        guess = weights.items[weights.count / 2];
    vector_deinit(&weights);
    return guess;
}

static void guess_counts(struct comparison *comparison, struct notes *notes) {
    event_id run = (event_id)comparison->totals.count - 1;
    struct weight *total = &comparison->totals.items[run];
    uint64_t unit = guess_sample_weight(&comparison->profile, run, total->period);
    if (unit == 1)
        return;
    note(notes,
         "its weights look like periods, so %" PRIu64
         " counts as one sample; captures and archives have true counts",
         unit);
    total->samples /= unit;
    vector_each (entry, &comparison->profile.entries)
        if (entry->event == run)
            entry->weight.samples /= unit;
    total->samples += !total->samples;
}

static bool is_from_folded(const struct profile *profile) {
    return profile->events.count == 1 && profile->events.items->flags & EVENT_NO_COUNTS;
}

/* Later runs are asked for the event that the first one gave. */
static bool select_run(struct comparison *comparison, struct selection *selection,
                       const struct profile *profile, const char *wanted, struct notes *notes,
                       struct error *error) {
    bool has_names = !is_from_folded(profile);
    if (!has_names || !comparison->event) {
        if (!select_event(selection, profile, has_names ? wanted : NULL, notes, error))
            return false;
        comparison->event = has_names ? copy_text(selection->name) : comparison->event;
        return true;
    }
    char *plain = event_base_name(comparison->event);
    bool found = select_event(selection, profile, comparison->event, notes, error) ||
                 (counts_nanoseconds(plain) &&
                  select_event(selection, profile, *plain == 'c' ? "task-clock" : "cpu-clock",
                               notes, error)) ||
                 select_event(selection, profile, plain, notes, error);
    free(plain);
    return found || fail(error, "it cannot be compared with the base: %s", error->message);
}

bool comparison_add_run(struct comparison *comparison, enum side side,
                        const struct profile *profile, const char *wanted, struct notes *notes,
                        struct error *error) {
    struct selection selection;
    /* Their commands and inlined functions look like any other, and their unit is unknown. */
    if (comparison->totals.count && is_from_folded(profile) == (comparison->event != NULL))
        return fail(error, "folded stacks can be compared only with folded stacks; write the other "
                           "inputs with --format folded");
    if (!select_run(comparison, &selection, profile, wanted, notes, error))
        return false;
    bool has_samples = selection.total.period && selection.total.samples;
    if (has_samples) {
        /* A function must not seem new because only one side knows what was inlined. */
        comparison->options.labels.no_inline |= profile->detail == DETAIL_SYMBOLS;
        profile_import(&comparison->profile, profile,
                       &(struct rewrite){.stable = true,
                                         .drop_accesses = true,
                                         .as_one_event = selection.chosen});
        vector_push(&comparison->totals, selection.total);
        comparison->trial.runs[side]++;
        if (!selection.has_counts)
            guess_counts(comparison, notes);
    }
    selection_deinit(&selection);
    return has_samples || fail(error, "it has no samples to compare");
}

struct commands {
    const struct comparison *comparison;
    string_id sole[SIDES]; /* NOT_FOUND if a side has several */
};

/* Two builds of one program often differ in name, and folded stacks may have none. */
static uint32_t matched_command(void *context, const struct entry *entry) {
    const struct commands *commands = context;
    if (commands->sole[SIDE_BASE] != NOT_FOUND && commands->sole[SIDE_NEW] != NOT_FOUND)
        return commands->sole[SIDE_NEW];
    return commands->comparison->profile.contexts.items[entry->context].comm;
}

static void build_tree(struct comparison *comparison) {
    struct commands commands = {comparison};
    bool is_seen[SIDES] = {false};
    vector_each (entry, &comparison->profile.entries) {
        enum side side = comparison_side(comparison, entry);
        string_id comm = comparison->profile.contexts.items[entry->context].comm;
        commands.sole[side] = !is_seen[side] || commands.sole[side] == comm ? comm : NOT_FOUND;
        is_seen[side] = true;
    }
    call_tree_init(&comparison->tree, &comparison->labels,
                   (struct classifier){matched_command, &commands});
}

static enum verdict verdict_on(struct estimate self, double gate) {
    if (self.change + self.margin < 0)
        return VERDICT_SHRANK;
    if (self.change - self.margin <= 0)
        return self.change > gate ? VERDICT_UNDECIDED : VERDICT_SAME;
    return self.change > gate || isinf(gate) ? VERDICT_REGRESSION : VERDICT_GREW;
}

static int compare_changes(const void *left, const void *right, void *labels) {
    const struct change *a = left, *b = right;
    int order = COMPARE(b->verdict == VERDICT_REGRESSION, a->verdict == VERDICT_REGRESSION);
    if (!order)
        order = COMPARE(fabs(b->self.change), fabs(a->self.change));
    if (!order)
        order = COMPARE(fabs(b->total.change), fabs(a->total.change));
    if (!order)
        order = COMPARE(b->self.percent[SIDE_NEW], a->self.percent[SIDE_NEW]);
    return order ? order : compare_functions(labels, a->function, b->function);
}

/* With fewer samples than this no change could stand out, so it costs the others nothing. */
enum { LEAST_TELLING_SAMPLES = 8 };

void comparison_finish(struct comparison *comparison) {
    struct labels *labels = &comparison->labels;
    labels_init(labels, &comparison->profile, &comparison->options.labels);
    size_t runs = comparison->totals.count, functions = labels->functions.count, telling = 0;
    struct weight *selves = allocate(functions * runs, sizeof *selves),
                  *totals = allocate(functions * runs, sizeof *totals);
    for (event_id run = 0; run < runs; run++) {
        struct call_tree tree;
        call_tree_init(&tree, labels, of_one_event(&run));
        struct function_weight *weights = call_tree_functions(&tree, labels);
        for (function_id id = 0; id < functions; id++) {
            selves[id * runs + run] = weights[id].self;
            totals[id * runs + run] = weights[id].total;
        }
        free(weights);
        call_tree_deinit(&tree);
    }
    for (function_id id = 0; id < functions; id++) {
        uint64_t samples = 0;
        for (size_t run = 0; run < runs; run++)
            samples += selves[id * runs + run].samples;
        telling += samples >= LEAST_TELLING_SAMPLES;
    }
    comparison->trial.totals = comparison->totals.items;
    comparison->trial.quantile = quantile_for(telling);
    for (function_id id = 0; id < functions; id++) {
        struct change change = {id, estimate_change(&comparison->trial, &selves[id * runs]),
                                estimate_change(&comparison->trial, &totals[id * runs])};
        change.verdict = verdict_on(change.self, comparison->options.fail_above);
        comparison->verdicts[change.verdict]++;
        comparison->widest_margin = fmax(comparison->widest_margin, change.self.margin);
        vector_push(&comparison->changes, change);
    }
    free(selves);
    free(totals);
    vector_sort(&comparison->changes, compare_changes, labels);
    build_tree(comparison);
    comparison_find_culprits(comparison);
}
