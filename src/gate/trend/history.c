#include "gate/trend/history.h"

#include "base/natural_order.h"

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

static bool is_hash(struct string value) {
    return value.length >= 7 && strspn(value.text, "0123456789abcdef") == value.length &&
           strspn(value.text, "0123456789") < value.length;
}

static int compare_places(const struct ordering *ordering, const struct placed_run *a,
                          const struct placed_run *b) {
    const struct naming *naming = &ordering->history->tree.naming;
    return ordering->is_by_label ? compare_naturally(strchr(naming_text(naming, a->name), '=') + 1,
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
    for (uint32_t run = 0, input = 0; run < sides->runs.count; run++) {
        while (inputs[input].end <= run)
            input++;
        const struct run *origin = &sides->runs.items[run].run;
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
        vector_push(placed,
                    (struct placed_run){run, input, naming_show_owned(&history->tree.naming, text),
                                        minds_machines ? origin->cpu_model : 0,
                                        minds_machines ? origin->cores : 0});
    }
    return true;
}

static bool can_be_judged(const struct sides *sides, const struct gathered_run *run,
                          const struct comparison_options *options) {
    struct run_sums sums = {run->run, run->total, run->doubts, run->lost};
    bool has_usage = run->run.flags & RUN_MEASURED && !(run->run.flags & RUN_FILTERED);
    return doubt_against(sides, &sums, has_usage, options) == DOUBTS &&
           (!sides->by_shares || run->total.period);
}

static string_id on_one_line(struct history *history, string_id lines) {
    char *text = copy_text(profile_text(&history->sides->profile, lines));
    for (char *end = text; (end = strchr(end, '\n'));)
        *end = end[1] ? ' ' : 0;
    return naming_show_owned(&history->tree.naming, text);
}

static void make_points(struct history *history, const placed_runs *placed,
                        const struct ordering *ordering, unsigned newest,
                        const struct comparison_options *options) {
    struct machine {
        string_id cpu_model;
        uint32_t cores;
    };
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
        if (!can_be_judged(history->sides, &history->sides->runs.items[run->run], options)) {
            history->left_out++;
            continue;
        }
        uint32_t machine = table_intern(&machines, (&(struct machine){run->cpu_model, run->cores}),
                                        sizeof(struct machine));
        if (!last || compare_places(ordering, last, run) ||
            machine != vector_last(&history->points).machine) {
            struct point point = {
                run->name, on_one_line(history, history->sides->runs.items[run->run].run.labels),
                (uint32_t)history->runs.count, .machine = machine,
                .follows_gap = last && compare_places(ordering, last, run - 1) &&
                               compare_places(ordering, run - 1, run)};
            vector_push(&history->points, point);
            history->older_points += !history->newest.count;
        }
        vector_push(&history->runs, run->run);
        vector_last(&history->points).end = (uint32_t)history->runs.count;
        history->point_of_run[run->run] = (uint32_t)history->points.count - 1;
        last = run;
    }
    table_deinit(&machines);
}

struct cost *history_costs(const struct history *history, function_id function, bool with_callees) {
    const struct cost_tree *tree = &history->tree;
    function_id *charging = charge_to_selves(tree);
    for (function_id id = 0; id < tree->rest; id++)
        charging[id] =
            id != function && (with_callees || tree->places[id].is_blameless) ? NOT_FOUND : id;
    function_id *charged = charged_at_nodes(tree, charging);
    bool *counted = allocate(history->trial.costs.count, sizeof *counted);
    for (size_t i = 0; i < history->trial.costs.count; i++)
        counted[i] = charged[history->trial.costs.items[i].node] == function;
    struct cost *costs = sum_costs(&history->trial, counted);
    free(counted);
    free(charged);
    free(charging);
    return costs;
}

const char *name_of_part(const struct history *history, size_t part) {
    function_id id = history->costs.functions_of_parts.items[part];
    return id == NOT_FOUND            ? KERNEL_CAUSE_NAME
           : id == history->tree.rest ? UNNAMED_PART_NAME
                                      : function_name(&history->tree, id);
}

bool history_init(struct history *history, struct sides *sides, const struct history_input *inputs,
                  const struct history_options *options,
                  const struct comparison_options *comparison, struct error *error) {
    *history = (struct history){sides, .left_out = options->unreadable,
                                .point_of_run = allocate(sides->runs.count, sizeof(uint32_t))};
    align_bare_stacks(sides, comparison->naming);
    cost_tree_init(&history->tree, sides, comparison->naming);
    placed_runs placed = {0};
    struct ordering ordering = {history, options->order_by};
    bool is_placed = place_runs(history, inputs, options->order_by, &placed, error);
    vector_sort(&placed, compare_runs, &ordering);
    if (is_placed)
        make_points(history, &placed, &ordering, options->newest, comparison);
    vector_deinit(&placed);
    if (!is_placed)
        return false;
    if (!history->points.count)
        return fail(error, history->left_out ? "each run failed, is damaged or does not cover a "
                                               "whole command; for the last two, use --shares"
                                             : "no run has the labels of --where");
    pick_list picks = {0};
    vector_each (run, &history->runs)
        vector_push(&picks, (struct pick){history->point_of_run[*run], *run, SIDE_BASE});
    trial_init(&history->trial, &history->tree, &picks, (struct trial_options){0});
    history->costs = measure_parts(&history->trial);
    vector_deinit(&picks);
    return true;
}

void history_deinit(struct history *history) {
    costs_deinit(&history->costs);
    trial_deinit(&history->trial);
    cost_tree_deinit(&history->tree);
    vector_deinit(&history->runs);
    vector_deinit(&history->points);
    vector_deinit(&history->newest);
    free(history->point_of_run);
}
