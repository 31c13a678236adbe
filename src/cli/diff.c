/* `profconv diff`: compares runs, and fails on a regression when asked to. */
#include "formats/diff/diff.h"

#include <math.h>

#include "cli/commands.h"
#include "cli/convert.h"
#include "cli/load.h"
#include "cli/outputs.h"

struct diff_settings {
    struct settings common;
    struct comparison_options comparison;
    text_list runs[SIDES];
    const struct diff_format *format;
    const char *output;
    unsigned top;
};

static bool option_format(void *field, const char *text, struct error *error) {
    error_set(error, "unknown format '%s'. The formats are:", text);
    for (const struct diff_format *format = diff_formats; format->name; format++) {
        if (!strcmp(format->name, text))
            return (*(const struct diff_format **)field = format);
        error_set(error, "%s %s", error->message, format->name);
    }
    return false;
}

#define OWN(field) offsetof(struct diff_settings, field)

static const struct option_spec own_option_specs[] = {
    {"base", 0, "FILE...", "runs from before the change", option_texts, OWN(runs[SIDE_BASE]),
     OPTION_LIST},
    {"new", 0, "FILE...", "runs from after it; three a side allow for noise", option_texts,
     OWN(runs[SIDE_NEW]), OPTION_LIST},
    {"absolute", 0, NULL, "compare weights instead of shares of the total", option_on,
     OWN(comparison.absolute)},
    {"fail-above", 0, "PERCENT", "exit 1 if a function's self share grew more", option_percent,
     OWN(comparison.fail_above)},
    {"top", 0, "N", "list this many functions (30), and all regressions", option_positive,
     OWN(top)},
    {"format", 0, "stdio|markdown|junit|folded|svg|html",
     "what to write; else the ending of -o picks it", option_format, OWN(format)},
    {"output", 'o', "FILE", "write here", option_text, OWN(output)},
    {0}};

static bool settle(struct diff_settings *settings, struct error *error) {
    text_list *inputs = &settings->common.inputs, *runs = settings->runs;
    if (inputs->count == SIDES && !runs[SIDE_BASE].count && !runs[SIDE_NEW].count) {
        vector_push(&runs[SIDE_BASE], inputs->items[0]);
        vector_push(&runs[SIDE_NEW], inputs->items[1]);
        inputs->count = 0;
    }
    if (inputs->count || !runs[SIDE_BASE].count || !runs[SIDE_NEW].count)
        return fail(error, "diff takes BASE and NEW, or --base FILE... and --new FILE...");
    for (enum side side = 0; side < SIDES; side++)
        vector_append(inputs, runs[side].items, runs[side].count);
    for (const struct diff_format *format = diff_formats; format->name && !settings->format;
         format++)
        if (has_ending(settings->output, format->ending))
            settings->format = format;
    settings->format = settings->format ? settings->format : diff_formats;
    if (!settings_settle(&settings->common, error))
        return false;
    settings->comparison.labels = settings->common.format.labels;
    settings->comparison.labels.no_semicolons = settings->format->write == write_diff_folded;
    return true;
}

static enum exit_status add_run(const struct diff_settings *settings, struct comparison *comparison,
                                enum side side, const char *path) {
    const struct settings *common = &settings->common;
    struct errand errand = {.settings = common,
                            .threads = common->format.threads,
                            .wants_profile = true,
                            .shows_progress = !common->quiet};
    struct profile profile;
    enum exit_status status = load_inputs(&errand, &path, 1, &profile);
    if (status != STATUS_UNUSABLE &&
        !comparison_add_run(comparison, side, &profile, common->format.event, &errand.notes,
                            &errand.error)) {
        complain("%s: %s", path, errand.error.message);
        status = STATUS_UNUSABLE;
    }
    if (!common->quiet)
        print_notes(path, &errand.notes);
    if (status != STATUS_UNUSABLE)
        status = worse_status(status, judge_profile(common, path, &profile));
    notes_deinit(&errand.notes);
    profile_deinit(&profile);
    return status;
}

static enum exit_status apply_gate(const struct comparison *comparison, bool quiet) {
    bool has_failed =
        !isinf(comparison->options.fail_above) && comparison->verdicts[VERDICT_REGRESSION];
    if (has_failed || (is_inconclusive(comparison) && !quiet)) {
        struct output text = {0};
        write_diff_outcome(comparison, &text);
        if (has_failed)
            output_format(&text, " The most: %s",
                          comparison_name(comparison, comparison->changes.items->function));
        complain("%.*s", (int)text.used, text.buffer);
        output_discard(&text);
    }
    return has_failed ? STATUS_GATE_FAILED : STATUS_DONE;
}

static enum exit_status diff(struct diff_settings *settings) {
    const text_list *inputs = &settings->common.inputs;
    struct error error;
    struct output output;
    if (!settle(settings, &error)) {
        complain("%s", error.message);
        return STATUS_UNUSABLE;
    }
    if (!open_output(&output, settings->output, 0666, inputs->items, inputs->count))
        return STATUS_UNUSABLE;
    struct comparison comparison;
    enum exit_status status = STATUS_DONE;
    comparison_init(&comparison, &settings->comparison);
    for (size_t i = 0; i < inputs->count && status != STATUS_UNUSABLE; i++)
        status =
            worse_status(status, add_run(settings, &comparison,
                                         i < settings->runs[SIDE_BASE].count ? SIDE_BASE : SIDE_NEW,
                                         inputs->items[i]));
    if (status != STATUS_UNUSABLE) {
        comparison_finish(&comparison);
        settings->format->write(&(struct diff_job){&comparison, &output, settings->top,
                                                   settings->common.format.weigh_by_samples});
        status = commit_output(&output)
                     ? worse_status(status, apply_gate(&comparison, settings->common.quiet))
                     : STATUS_UNUSABLE;
    }
    output_discard(&output);
    comparison_deinit(&comparison);
    return status;
}

static int run_diff(const struct command *command, char **arguments) {
    struct diff_settings settings = {.comparison.fail_above = INFINITY, .top = 30};
    settings_init(&settings.common);
    enum parse_result parsed =
        parse_options(command, arguments, &settings, &settings.common.inputs);
    enum exit_status status = parsed == PARSE_DONE     ? diff(&settings)
                              : parsed == PARSE_HELPED ? STATUS_DONE
                                                       : STATUS_UNUSABLE;
    for (enum side side = 0; side < SIDES; side++)
        vector_deinit(&settings.runs[side]);
    settings_deinit(&settings.common);
    return status;
}

static const struct option_group groups[] = {{"Comparing", own_option_specs, 0},
                                             {"General", common_option_specs, 0},
                                             {"Names", name_option_specs, 0},
                                             {"Samples", filter_option_specs, 0},
                                             {0}};

const struct command diff_command = {
    .name = "diff",
    .usage = "profconv diff {BASE NEW | --base FILE... --new FILE...} [options]",
    .summary = "Compare profiles by function, with intervals that allow for noise.",
    .groups = groups,
    .run = run_diff};
