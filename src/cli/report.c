/* `profconv [report] INPUT...`, and `script` and `annotate`, which pick its format. */
#include <inttypes.h>
#include <unistd.h>

#include "base/text.h"
#include "cli/commands.h"
#include "cli/convert.h"
#include "cli/outputs.h"
#include "reader/capture.h"
#include "tui/browser.h"

struct report_settings {
    struct settings common;
    const struct format *format;
    const char *output;
    bool as_perf, browse, stats;
};

static bool option_format(void *field, const char *text, struct error *error) {
    return (*(const struct format **)field = format_named(text, strlen(text), OF_PROFILE, error));
}

#define OWN(field) offsetof(struct report_settings, field)

static bool option_output(void *field, const char *text, struct error *error) {
    return *(const char **)field
               ? fail(error, "it is given twice; `profconv batch` writes several formats")
               : option_text(field, text, error);
}

static const struct option_spec file_option_specs[] = {
    {"input", 'i', "FILE", "an input, as perf gives it", option_texts, OWN(common.inputs)},
    {"output", 'o', "FILE", "write here; a further .gz or .zst compresses", option_output,
     OWN(output)},
    {0}};

static const struct option_spec own_option_specs[] = {
    {"format", 0, "FORMAT", "what to write; else the ending of -o picks it", option_format,
     OWN(format)},
    {"stdio", 0, NULL, "--format stdio; -q then drops the # lines, as in perf", option_on,
     OWN(as_perf)},
    {"tui", 0, NULL, "browse the report in the terminal", option_on, OWN(browse)},
    {"stats", 0, NULL, "count a capture's records by type", option_on, OWN(stats)},
    {0}};

/* Says what the user may have meant otherwise. NULL if an ending is of no known format. */
static const struct format *choose_format(const struct report_settings *settings) {
    const struct format *chosen = settings->format;
    const struct view_options *view = &settings->common.format.view;
    const char *path = settings->output;
    chosen = chosen ? chosen : format_by_ending(path, OF_PROFILE);
    const char *name = path ? base_name(path) : "";
    if (!chosen && memchr(name, '.', uncompressed_name_length(name))) {
        complain("the ending of %s picks no format; give --format", path);
        return NULL;
    }
    bool shapes_rows = view->sort || view->fields || view->hierarchy || view->children ||
                       view->percent_limit || view->graph.show_object || view->graph.order ||
                       view->graph.mode || view->graph.was_asked;
    /* An archive keeps the fields that keys name, and a listing has a limit. */
    if (chosen && !(chosen->traits & (FORMAT_HAS_ROWS | FORMAT_IS_SCREEN)) &&
        !(chosen->needs & NEEDS_ALL_STORED) && shapes_rows && !settings->common.quiet)
        complain("the options for rows and call graphs do not change format %s", chosen->name);
    return chosen ? chosen : *formats;
}

static void write_stats(struct capture *capture, struct output *output) {
    const struct capture_info *info = capture_info(capture);
    uint64_t *samples = allocate(MAX_EVENTS, sizeof *samples), total = 0;
    for (const struct record *record; (record = capture_next(capture));)
        samples[record->event] += record->type == PERF_RECORD_SAMPLE;
    size_t types;
    const struct record_count *counts = capture_record_counts(capture, &types);
    for (size_t i = 0; i < types; i++)
        total += counts[i].count;
    output_format(output, "\nAggregated stats:\n%16s events: %10" PRIu64 "\n", "TOTAL", total);
    for (size_t i = 0; i < types; i++)
        output_format(output, "%16s events: %10" PRIu64 "  (%4.1f%%)\n",
                      record_type_name((uint32_t)counts[i].type)
                          ? record_type_name((uint32_t)counts[i].type)
                          : "UNKNOWN",
                      counts[i].count, percent_of(counts[i].count, total));
    for (size_t event = 0; event < info->events.count; event++) {
        char *name = printable_copy(info->events.items[event].name);
        if (samples[event])
            output_format(output, "%s stats:\n%16s events: %10" PRIu64 "\n", name, "SAMPLE",
                          samples[event]);
        free(name);
    }
    free(samples);
}

static enum exit_status show_stats(const struct report_settings *settings) {
    const text_list *paths = &settings->common.inputs;
    struct input input = {.name = "--stats", .descriptor = -1};
    struct error error = {"it takes one capture"};
    struct notes notes = {0};
    struct output output;
    if (!open_output(&output, settings->output, 0666, paths->items, paths->count))
        return STATUS_UNUSABLE;
    bool is_open = paths->count == 1 && input_open(&input, paths->items[0], &error) &&
                   (is_capture(input.bytes) ||
                    fail(&error, "--stats needs records, which only a capture has"));
    struct capture *capture =
        is_open ? capture_open(&input, settings->common.format.threads, &notes, &error) : NULL;
    enum exit_status status = STATUS_UNUSABLE;
    if (capture)
        write_stats(capture, &output);
    if (!capture || capture_failed(capture, &error) || !input_is_intact(&input, &error))
        complain("%s: %s", input.name, error.message);
    else if (commit_output(&output))
        status = capture_damage(capture) ? STATUS_DAMAGED : STATUS_DONE;
    if (status == STATUS_DAMAGED)
        complain("%s: %s", input.name, capture_damage(capture));
    output_discard(&output);
    capture_close(capture);
    input_close(&input);
    notes_deinit(&notes);
    return status;
}

/* In that format, -F lists the fields of perf script. */
static bool take_script_fields(struct report_settings *settings, struct error *error) {
    struct format_options *options = &settings->common.format;
    const struct format *format =
        settings->format ? settings->format : format_by_ending(settings->output, OF_PROFILE);
    const char *fields = options->view.fields;
    if (!format || !format->write_samples || !fields)
        return true;
    options->view.fields = NULL;
    if (!parse_script_fields(fields, &options->script, error))
        return false;
    options->naming.lines |= options->script.added >> SCRIPT_SRCLINE & 1;
    return true;
}

static enum exit_status report(struct report_settings *settings) {
    static const struct format browser = {
        .name = "tui", .write = browse, .needs = NEEDS_LINES, .traits = FORMAT_IS_SCREEN};
    text_list *inputs = &settings->common.inputs;
    if ((settings->as_perf || settings->stats) && !settings->format && !settings->browse)
        settings->format = *formats;
    struct error error;
    if (!take_script_fields(settings, &error)) {
        complain("-F: %s", error.message);
        return STATUS_UNUSABLE;
    }
    settings->common.format.rows_only = settings->as_perf && settings->common.quiet;
    struct requested_output requested = {.format = choose_format(settings),
                                         .path = settings->output};
    struct conversion conversion = {.settings = &settings->common,
                                    .threads = settings->common.format.threads,
                                    .shows_progress = !settings->common.quiet,
                                    .outputs = &requested,
                                    .output_count = 1};
    if (!requested.format)
        return STATUS_UNUSABLE;
    if (!inputs->count)
        vector_push(inputs, "perf.data");
    if (settings->browse && (settings->output || settings->format))
        error_set(&conversion.error, "--tui writes no output, so it takes neither -o nor a format");
    else if (settings->common.format.header_only && requested.format != *formats)
        error_set(&conversion.error, "--header-only is for the stdio format");
    if (*conversion.error.message || !settings_settle(&settings->common, &conversion.error)) {
        complain("%s", conversion.error.message);
        return STATUS_UNUSABLE;
    }
    if (settings->browse)
        requested.format = &browser;
    return settings->stats ? show_stats(settings)
                           : convert(&conversion, inputs->items, inputs->count, NULL);
}

static bool is_program(const char *path) {
    struct elf_file file;
    bool is_so = elf_file_open(&file, path);
    if (is_so)
        elf_file_close(&file);
    return is_so;
}

/* The last operand does unless it is a profile. A program may have its function's name. */
static bool names_a_function(const struct report_settings *settings, const text_list *operands) {
    if (!operands->count || settings->common.format.function)
        return false;
    const char *last = vector_last(operands);
    bool has_input = settings->common.inputs.count || operands->count > 1;
    return strcmp(last, "-") != 0 &&
           (access(last, F_OK) ? has_input || !access("perf.data", F_OK) : is_program(last));
}

static int run_report(const struct command *command, char **arguments) {
    struct report_settings settings = {0};
    settings_init(&settings.common);
    text_list operands = {0};
    if (command != &report_command)
        option_format((void *)&settings.format, command->name, &(struct error){""});
    enum parse_result parsed = parse_options(command, arguments, &settings, &operands);
    if (command == &annotate_command && names_a_function(&settings, &operands))
        settings.common.format.function = operands.items[--operands.count];
    vector_append(&settings.common.inputs, operands.items, operands.count);
    vector_deinit(&operands);
    enum exit_status status = parsed == PARSE_DONE     ? report(&settings)
                              : parsed == PARSE_HELPED ? STATUS_DONE
                                                       : STATUS_UNUSABLE;
    settings_deinit(&settings.common);
    return status;
}

static const struct option_group groups[] = {{"Input and output", file_option_specs, 0},
                                             {"Format", own_option_specs, 0},
                                             {"General", common_option_specs, 0},
                                             {"Names", name_option_specs, 0},
                                             {"Samples", filter_option_specs, 0},
                                             {"Rows", row_option_specs, 0},
                                             {"Call graphs", graph_option_specs, 0},
                                             {"Cache lines", c2c_option_specs, 0},
                                             {"Source", source_option_specs, 0},
                                             {"Instructions", annotate_option_specs, 0},
                                             {0}};

static const char *const refused[] = {"-D",
                                      "--dump-raw-trace",
                                      "-I",
                                      "--show-info",
                                      "-m",
                                      "--modules",
                                      "-T",
                                      "--threads",
                                      "-v",
                                      "--verbose",
                                      "--addr2line",
                                      "--asm-raw",
                                      "--branch-history",
                                      "--demangle-kernel",
                                      "--disable-order",
                                      "--full-source-path",
                                      "--gtk",
                                      "--ignore-callees",
                                      "--ignore-vmlinux",
                                      "--itrace",
                                      "--latency",
                                      "--mmaps",
                                      "--ns",
                                      "--objdump",
                                      "--parallelism",
                                      "--percent-type",
                                      "--prefix",
                                      "--prefix-strip",
                                      "--pretty",
                                      "--raw-trace",
                                      "--samples",
                                      "--show-cpu-utilization",
                                      "--show-on-off-events",
                                      "--socket-filter",
                                      "--source",
                                      "--stitch-lbr",
                                      "--switch-off",
                                      "--switch-on",
                                      "--symbol-filter",
                                      "--tasks",
                                      "--total-cycles",
                                      "--unwind-style",
                                      NULL};

const struct command report_command = {
    .name = "report",
    .usage = "profconv [INPUT...] [--format FORMAT] [-o FILE] [options]",
    .summary = "Report or convert captures, archives and other profilers' files. Several inputs\n"
               "are merged, - is standard input, and none means perf.data.",
    .groups = groups,
    .refused = refused,
    .run = run_report};

static const struct option_spec script_option_specs[] = {
    {"fields", 'F', "LIST", "such as comm,tid,time,ip,sym, or +pid,-period", option_text,
     SETTING(format.view.fields)},
    {"hide-call-graph", 'G', NULL, "print only the sampled frame", option_on,
     SETTING(format.script.hides_stacks)},
    {0}};

static const struct option_group script_groups[] = {
    {"Input and output", file_option_specs, 0}, {"Fields", script_option_specs, 0},
    {"General", common_option_specs, 0},        {"Names", name_option_specs, 0},
    {"Samples", filter_option_specs, 0},        {0}};

const struct command script_command = {.name = "script",
                                       .usage = "profconv script [CAPTURE] [-F FIELDS] [options]",
                                       .summary = "Print each sample, as perf script does.",
                                       .groups = script_groups,
                                       .refused = refused,
                                       .run = run_report};

static const struct option_spec limit_option_specs[] = {
    {"percent-limit", 0, "PERCENT", "hide lines and instructions below this", option_percent,
     SETTING(format.view.percent_limit)},
    {"stdio", 0, NULL, NULL, option_ignored, 0},
    {0}};

static const struct option_group annotate_groups[] = {
    {"Input and output", file_option_specs, 0}, {"Source", source_option_specs, 0},
    {"Instructions", annotate_option_specs, 0}, {"Lines", limit_option_specs, 0},
    {"General", common_option_specs, 0},        {"Names", name_option_specs, 0},
    {"Samples", filter_option_specs, 0},        {0}};

const struct command annotate_command = {
    .name = "annotate",
    .usage = "profconv annotate [INPUT...] [FUNCTION] [--asm] [options]",
    .summary = "Show a function's source lines or instructions, with their shares. With no "
               "function, the hottest three.",
    .groups = annotate_groups,
    .refused = refused,
    .run = run_report};
