/* `profconv diff`: compares recorded runs, and fails on a slowdown when asked to. */
#include "cli/commands.h"
#include "cli/convert.h"
#include "cli/gate.h"
#include "cli/load_each.h"

struct diff_settings {
    struct gate gate;
    text_list runs[SIDES];
};

#define OWN(field) offsetof(struct diff_settings, field)

static const struct option_spec own_option_specs[] = {
    {"base", 0, "FILE...", "runs from before the change", option_texts, OWN(runs[SIDE_BASE]),
     OPTION_LIST},
    {"new", 0, "FILE...", "runs from after it; three a side allow for noise", option_texts,
     OWN(runs[SIDE_NEW]), OPTION_LIST},
    {0}};

/* Leaves all of them in the inputs, the base's first. */
static bool list_inputs(struct diff_settings *settings) {
    text_list *inputs = &settings->gate.common.inputs, *runs = settings->runs;
    if (inputs->count == SIDES && !runs[SIDE_BASE].count && !runs[SIDE_NEW].count) {
        vector_push(&runs[SIDE_BASE], inputs->items[0]);
        vector_push(&runs[SIDE_NEW], inputs->items[1]);
        inputs->count = 0;
    }
    if (inputs->count || !runs[SIDE_BASE].count || !runs[SIDE_NEW].count) {
        complain("diff takes BASE and NEW, or --base FILE... and --new FILE...");
        return false;
    }
    for (enum side side = 0; side < SIDES; side++)
        vector_append(inputs, runs[side].items, runs[side].count);
    return true;
}

struct gathering {
    const struct diff_settings *settings;
    struct sides *sides;
    enum exit_status status;
};

static bool add_input(void *context, size_t input, enum exit_status status,
                      const struct profile *profile) {
    struct gathering *gathering = context;
    const struct settings *common = &gathering->settings->gate.common;
    const char *path = common->inputs.items[input];
    enum side side = input < gathering->settings->runs[SIDE_BASE].count ? SIDE_BASE : SIDE_NEW;
    struct notes notes = {0};
    struct error error;
    if (status != STATUS_UNUSABLE &&
        !sides_add(gathering->sides, side, profile, common->format.event, &notes, &error)) {
        complain("%s: %s", path, error.message);
        status = STATUS_UNUSABLE;
    }
    if (!common->quiet)
        print_notes(path, &notes);
    if (status != STATUS_UNUSABLE)
        status = worse_status(status, judge_profile(common, path, profile, true));
    notes_deinit(&notes);
    gathering->status = worse_status(gathering->status, status);
    return status != STATUS_UNUSABLE;
}

static enum exit_status diff(struct diff_settings *settings) {
    struct gate *gate = &settings->gate;
    const text_list *inputs = &gate->common.inputs;
    if (!list_inputs(settings) || !gate_open(gate, inputs))
        return STATUS_UNUSABLE;
    struct sides sides;
    struct gathering gathering = {settings, &sides};
    gate_begin_sides(gate, &sides);
    load_each(&gate->common, *inputs, add_input, &gathering);
    enum exit_status status = gathering.status;
    struct error error;
    if (status != STATUS_UNUSABLE && !sides_have_event(&sides, gate->common.format.event, &error)) {
        complain("%s", error.message);
        status = STATUS_UNUSABLE;
    }
    const struct gathered_run *runs = sides.runs.items;
    if (status != STATUS_UNUSABLE && (!runs || runs->side == vector_last(&sides.runs).side)) {
        complain("a side has no run with the labels of --where");
        status = STATUS_UNUSABLE;
    }
    if (status != STATUS_UNUSABLE) {
        struct comparison comparison;
        comparison_init(&comparison, &sides, &gate->comparison);
        status = worse_status(status, gate_report(gate, &comparison));
        comparison_deinit(&comparison);
    }
    sides_deinit(&sides);
    return status;
}

static int run_diff(const struct command *command, char **arguments) {
    struct diff_settings settings = {0};
    gate_init(&settings.gate, OF_COMPARISON);
    enum parse_result parsed =
        parse_options(command, arguments, &settings, &settings.gate.common.inputs);
    enum exit_status status = parsed == PARSE_DONE     ? diff(&settings)
                              : parsed == PARSE_HELPED ? STATUS_DONE
                                                       : STATUS_UNUSABLE;
    for (enum side side = 0; side < SIDES; side++)
        vector_deinit(&settings.runs[side]);
    gate_deinit(&settings.gate);
    return status;
}

static const struct option_group groups[] = {
    {"Runs", own_option_specs, 0},       {"Verdict", gate_option_specs, 0},
    {"Output", diff_format_specs, 0},    {"General", common_option_specs, 0},
    {"Names", name_option_specs, 0},     {"Source", source_option_specs, 0},
    {"Samples", filter_option_specs, 0}, {0}};

const struct command diff_command = {
    .name = "diff",
    .usage = "profconv diff {BASE NEW | --base FILE... --new FILE...} [options]",
    .summary = "Say whether recorded runs got slower, and where.",
    .groups = groups,
    .run = run_diff};
