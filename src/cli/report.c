/* `profconv [report] INPUT...`. */
#include <inttypes.h>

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
    return (*(const struct format **)field = format_named(text, strlen(text), false, error));
}

#define OWN(field) offsetof(struct report_settings, field)

static const struct option_spec own_option_specs[] = {
    {"input", 'i', "FILE", "an input, as perf gives it", option_texts, OWN(common.inputs)},
    {"format", 0, "FORMAT", "what to write; else the ending of -o picks it", option_format,
     OWN(format)},
    {"output", 'o', "FILE", "write here; a further .gz or .zst compresses", option_text,
     OWN(output)},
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
    chosen = chosen ? chosen : format_by_ending(path, false);
    const char *name = path ? base_name(path) : "";
    if (!chosen && memchr(name, '.', uncompressed_name_length(name))) {
        complain("the ending of %s picks no format; give --format", path);
        return NULL;
    }
    bool shapes_rows = view->sort || view->fields || view->hierarchy || view->children ||
                       view->percent_limit || view->graph.show_object || view->graph.order ||
                       view->graph.mode || view->graph.was_asked;
    if (chosen && !chosen->has_rows && shapes_rows && !settings->common.quiet)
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

static enum exit_status report(struct report_settings *settings) {
    static const struct format browser = {.name = "tui", .write = browse};
    text_list *inputs = &settings->common.inputs;
    if ((settings->as_perf || settings->stats) && !settings->format && !settings->browse)
        settings->format = *formats;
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

static int run_report(const struct command *command, char **arguments) {
    struct report_settings settings = {0};
    settings_init(&settings.common);
    enum parse_result parsed =
        parse_options(command, arguments, &settings, &settings.common.inputs);
    enum exit_status status = parsed == PARSE_DONE     ? report(&settings)
                              : parsed == PARSE_HELPED ? STATUS_DONE
                                                       : STATUS_UNUSABLE;
    settings_deinit(&settings.common);
    return status;
}

static const struct option_group groups[] = {{"Input and output", own_option_specs, 0},
                                             {"General", common_option_specs, 0},
                                             {"Names", name_option_specs, 0},
                                             {"Samples", filter_option_specs, 0},
                                             {"Rows", row_option_specs, 0},
                                             {"Call graphs", graph_option_specs, 0},
                                             {"Cache lines", c2c_option_specs, 0},
                                             {0}};

static const char *const refused[] = {"-b",
                                      "--branch-stack",
                                      "-D",
                                      "--dump-raw-trace",
                                      "-I",
                                      "--show-info",
                                      "-M",
                                      "--disassembler-style",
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
                                      "--mem-mode",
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
    .summary = "Convert captures, XML archives or folded stacks. Several inputs are merged,\n- is "
               "standard input, and none means perf.data.",
    .groups = groups,
    .refused = refused,
    .run = run_report};
