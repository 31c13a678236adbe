#include "gate/trend/history.h"

#include <math.h>

#include "aggregate/selection.h"
#include "base/text.h"
#include "gate/comparison.h"

#define UNNAMED_PART_NAME "[unnamed code]"

struct placed_run {
    uint32_t run, input;
    string_id name;
    string_id cpu_model;
    uint32_t cores;
};

typedef VECTOR(struct placed_run) placed_runs;

struct ordering {
    const struct history *history;
    bool is_by_label;
};

/* Where the part of a version starts that puts it before its release, as in 2.0-rc1; else its end.
 */
static size_t length_of_release(const char *version) {
    size_t length = 0;
    while (version[length] &&
           !matches_one_of(version + length, "~*|-rc*|-pre*|-alpha*|-beta*|-dev*|rc[0-9]*"))
        length++;
    return length;
}

static int compare_releases(const char *a, const char *b) {
    char *x = format_text("%.*s", (int)length_of_release(a), a),
         *y = format_text("%.*s", (int)length_of_release(b), b);
    int order = strverscmp(x, y);
    order = order ? order : COMPARE(!a[strlen(x)], !b[strlen(y)]);
    free(x);
    free(y);
    return order;
}

static bool is_hash(struct string value) {
    return value.length >= 7 && strspn(value.text, "0123456789abcdef") == value.length &&
           strspn(value.text, "0123456789") < value.length;
}

/* Numbers by their value, and else as versions and dates go. */
static int compare_values(const char *a, const char *b) {
    char *a_end, *b_end;
    long long x = strtoll(a, &a_end, 10), y = strtoll(b, &b_end, 10);
    int order = COMPARE(*a_end != 0, *b_end != 0);
    order = order || *a_end ? order : COMPARE(x, y);
    order = order || !strcmp(a, b) ? order : compare_releases(a, b);
    return order ? order : strverscmp(a, b);
}

static int compare_places(const struct ordering *ordering, const struct placed_run *a,
                          const struct placed_run *b) {
    const struct naming *naming = &ordering->history->ledger.naming;
    return ordering->is_by_label ? compare_values(strchr(naming_text(naming, a->name), '=') + 1,
                                                  strchr(naming_text(naming, b->name), '=') + 1)
                                 : COMPARE(a->input, b->input);
}

static int compare_runs(const void *left, const void *right, void *context) {
    const struct ordering *ordering = context;
    const struct placed_run *a = left, *b = right;
    int order = compare_places(ordering, a, b);
    if (!order)
        order = compare_strings(&ordering->history->sides->profile.locations.strings, a->cpu_model,
                                b->cpu_model);
    order = order ? order : COMPARE(a->cores, b->cores);
    return order ? order : COMPARE(a->run, b->run);
}

static bool place_runs(struct history *history, const struct history_input *inputs, const char *key,
                       placed_runs *placed, struct error *error) {
    const struct sides *sides = history->sides;
    /* Counts of other events are the same on any machine. */
    bool minds_machines = follows_cpu_time(sides->kind) || sides->unit == UNIT_NANOSECONDS;
    for (uint32_t run = 0, input = 0; run < sides->origins.count; run++) {
        while (inputs[input].end <= run)
            input++;
        const struct run_origin *origin = &sides->origins.items[run];
        struct string name = {inputs[input].name, strlen(inputs[input].name)};
        if (key && !(name = find_label(profile_text(&sides->profile, origin->labels), key)).text)
            return fail(error, "%s has a run without the label %s; record with --label %s=VALUE",
                        inputs[input].name, key, key);
        if (key && is_hash(name))
            return fail(error,
                        "%s=%.*s is a hash, which has no order; give --by a number or a date", key,
                        (int)name.length, name.text);
        char *text =
            format_text("%s%s%.*s", key ? key : "", key ? "=" : "", (int)name.length, name.text);
        vector_push(placed, (struct placed_run){run, input,
                                                naming_show_owned(&history->ledger.naming, text),
                                                minds_machines ? origin->cpu_model : 0,
                                                minds_machines ? origin->cores : 0});
    }
    return true;
}

static bool can_be_judged(const struct sides *sides, uint32_t run) {
    const struct side_faults *faults = &sides->origins.items[run].faults;
    return blocking_doubt(faults->doubts & ~DOUBTED(DOUBT_LOST_SAMPLES),
                          evidence_of(sides, faults)) == DOUBTS &&
           (!sides->trial.by_shares || sides->trial.runs.items[run].total.period);
}

static string_id on_one_line(struct history *history, string_id lines) {
    char *text = copy_text(profile_text(&history->sides->profile, lines));
    for (char *end = text; (end = strchr(end, '\n'));)
        *end = end[1] ? ' ' : 0;
    return naming_show_owned(&history->ledger.naming, text);
}

static void make_points(struct history *history, const placed_runs *placed,
                        const struct ordering *ordering, unsigned newest) {
    TABLE(struct machine) machines = {0};
    size_t first_new = placed->count;
    for (; first_new && newest; first_new--)
        newest -= first_new == 1 || compare_places(ordering, &placed->items[first_new - 2],
                                                   &placed->items[first_new - 1]);
    const struct placed_run *last = NULL;
    vector_each (run, placed) {
        history->point_of_run[run->run] = NOT_FOUND;
        if (run >= placed->items + first_new)
            vector_push(&history->newest, run->run);
        history->newest_name = run->name;
        if (!can_be_judged(history->sides, run->run)) {
            history->left_out++;
            continue;
        }
        uint32_t machine = table_intern(&machines, (&(struct machine){run->cpu_model, run->cores}),
                                        offsetof(struct machine, ran));
        if (!last || compare_places(ordering, last, run) ||
            machine != vector_last(&history->points).machine) {
            struct point point = {
                run->name, on_one_line(history, history->sides->origins.items[run->run].labels),
                (uint32_t)history->runs.count, .machine = machine};
            vector_push(&history->points, point);
            history->older_points += !history->newest.count;
        }
        vector_push(&history->runs, run->run);
        vector_last(&history->points).end = (uint32_t)history->runs.count;
        vector_last(&history->points).count +=
            (double)history->sides->trial.runs.items[run->run].run.count;
        history->point_of_run[run->run] = (uint32_t)history->points.count - 1;
        last = run;
    }
    table_deinit(&machines);
}

static void post(const struct history *history, const struct posting *posting, double *costs) {
    uint32_t point = history->point_of_run[posting->run];
    if (point != NOT_FOUND && costs)
        costs[point] +=
            cost_of(&history->sides->trial, posting->run, posted_weight(&history->ledger, posting))
                .sum /
            history->points.items[point].count;
}

struct function_sums {
    uint64_t own, total;
    struct subtree counted;
};

/* By function. Release with free(). */
static struct function_sums *sum_functions(const struct ledger *ledger) {
    struct function_sums *sums = allocate(ledger->rest, sizeof *sums);
    for (uint32_t node = 1; node < ledger->tree.count; node++) {
        function_id id = ledger->function_at[node];
        if (id == NOT_FOUND)
            continue;
        sums[id].own += node_self(&ledger->tree, node).period;
        if (is_outermost(&sums[id].counted, &ledger->tree, node))
            sums[id].total += node_total(&ledger->tree, node).period;
    }
    return sums;
}

static bool is_part(const struct ledger *ledger, const struct function_sums *sums, function_id id) {
    return !ledger->places[id].is_blameless &&
           percent_of(sums[id].total, node_total(&ledger->tree, 0).period) >=
               LEAST_PERCENT_OF_A_PART;
}

double *history_costs(const struct history *history, function_id function, bool with_callees) {
    const struct ledger *ledger = &history->ledger;
    double *costs = allocate(history->points.count, sizeof *costs),
           **costs_at = allocate(ledger->tree.count, sizeof *costs_at);
    for (uint32_t node = 1; node < ledger->tree.count; node++) {
        function_id id = ledger->function_at[node];
        if (id == function)
            costs_at[node] = costs;
        else if (id != NOT_FOUND && (with_callees || ledger->places[id].is_blameless))
            costs_at[node] = costs_at[ledger->tree.nodes[node].parent];
    }
    vector_each (posting, &ledger->postings)
        post(history, posting, costs_at[posting->node]);
    free(costs_at);
    return costs;
}

static int compare_series(const void *a, const void *b, void *context) {
    (void)context;
    return strcmp(((const struct cost_series *)a)->name, ((const struct cost_series *)b)->name);
}

static void add_parts(struct history *history, const struct function_sums *sums) {
    const struct ledger *ledger = &history->ledger;
    function_id *charging = charge_to_selves(ledger);
    for (function_id id = 0; id < ledger->rest; id++)
        charging[id] = is_part(ledger, sums, id) ? id : NOT_FOUND;
    function_id *charged = charged_at_nodes(ledger, charging);
    double **of_function = allocate(ledger->rest + 1, sizeof *of_function);
    vector_each (posting, &ledger->postings) {
        function_id id = charged[posting->node];
        if (!of_function[id]) {
            of_function[id] = allocate(history->points.count, sizeof **of_function);
            vector_push(&history->parts,
                        (struct cost_series){id < ledger->rest ? ledger_name(ledger, id)
                                                               : UNNAMED_PART_NAME,
                                             id < ledger->rest ? id : NOT_FOUND, of_function[id]});
        }
        post(history, posting, of_function[id]);
    }
    vector_sort(&history->parts, compare_series, NULL);
    free(of_function);
    free(charged);
    free(charging);
}

static bool is_branch(const struct ledger *ledger, const struct function_sums *sums,
                      function_id id) {
    function_id caller = ledger->places[id].caller;
    uint64_t above = caller == NOT_FOUND ? node_total(&ledger->tree, 0).period : sums[caller].total;
    return is_part(ledger, sums, id) && percent_of(sums[id].own, sums[id].total) < 80 &&
           fabs(percent_of(sums[id].total, above) - 100) > 3;
}

static void add_branches(struct history *history, struct function_sums *sums) {
    const struct ledger *ledger = &history->ledger;
    const struct call_node *nodes = ledger->tree.nodes;
    double **of_function = allocate(ledger->rest, sizeof *of_function);
    uint32_t *nearest =
        allocate(ledger->tree.count, sizeof *nearest); /* node that adds to a branch */
    for (function_id id = 0; id < ledger->rest; id++) {
        sums[id].counted = (struct subtree){0};
        if (!is_branch(ledger, sums, id))
            continue;
        of_function[id] = allocate(history->points.count, sizeof **of_function);
        vector_push(&history->branches,
                    (struct cost_series){ledger_name(ledger, id), id, of_function[id]});
    }
    for (uint32_t node = 1; node < ledger->tree.count; node++) {
        function_id id = ledger->function_at[node];
        nearest[node] = id != NOT_FOUND && of_function[id] &&
                                is_outermost(&sums[id].counted, &ledger->tree, node)
                            ? node
                            : nearest[nodes[node].parent];
    }
    vector_each (posting, &ledger->postings)
        for (uint32_t node = nearest[posting->node]; node; node = nearest[nodes[node].parent])
            post(history, posting, of_function[ledger->function_at[node]]);
    vector_sort(&history->branches, compare_series, NULL);
    free(nearest);
    free(of_function);
}

static void add_totals(struct history *history) {
    const struct sides *sides = history->sides;
    size_t count = history->points.count;
    history->total = (struct cost_series){"Total", NOT_FOUND, allocate(count, sizeof(double))};
    history->elapsed = (struct cost_series){"Elapsed", NOT_FOUND, allocate(count, sizeof(double))};
    vector_each (id, &history->runs) {
        const struct trial_run *run = &sides->trial.runs.items[*id];
        struct run_usage usage = run->run.usage;
        uint32_t point = history->point_of_run[*id];
        double cost = cost_of(&sides->trial, *id, run->total).sum;
        if (history->has_usage)
            cost = fmax(cost, (double)(usage.user + usage.system));
        history->total.costs[point] += cost / history->points.items[point].count;
        history->elapsed.costs[point] += fmax(0, (double)usage.elapsed - (double)usage.cpu_wait) /
                                         history->points.items[point].count;
    }
}

bool history_init(struct history *history, struct sides *sides, const struct history_input *inputs,
                  const struct history_options *options, struct error *error) {
    *history =
        (struct history){sides, .point_of_run = allocate(sides->origins.count, sizeof(uint32_t))};
    ledger_init(&history->ledger, sides, options->naming);
    history->left_out = options->unreadable;
    placed_runs placed = {0};
    struct ordering ordering = {history, options->order_by};
    bool is_placed = place_runs(history, inputs, options->order_by, &placed, error);
    vector_sort(&placed, compare_runs, &ordering);
    if (is_placed)
        make_points(history, &placed, &ordering, options->newest);
    vector_deinit(&placed);
    if (!is_placed)
        return false;
    if (!history->points.count)
        return fail(error, history->left_out ? "each run failed, is damaged or does not cover a "
                                               "whole command; for the last two, use --shares"
                                             : "no run has the labels of --where");
    struct side_faults faults = {0};
    vector_each (run, &history->runs) {
        faults.doubts |= sides->origins.items[*run].faults.doubts;
        faults.lacks_usage |= sides->origins.items[*run].faults.lacks_usage;
    }
    history->has_usage = counts_usage(sides, &faults);
    history->counts_time = settle_scale(sides, history->has_usage);
    struct function_sums *sums = sum_functions(&history->ledger);
    add_parts(history, sums);
    add_branches(history, sums);
    free(sums);
    add_totals(history);
    return true;
}

void history_deinit(struct history *history) {
    ledger_deinit(&history->ledger);
    vector_deinit(&history->runs);
    vector_deinit(&history->points);
    vector_deinit(&history->newest);
    vector_each (part, &history->parts)
        free(part->costs);
    vector_deinit(&history->parts);
    vector_each (branch, &history->branches)
        free(branch->costs);
    vector_deinit(&history->branches);
    free(history->total.costs);
    free(history->elapsed.costs);
    free(history->point_of_run);
}
