#include "cli/gate.h"

#include <math.h>
#include <sys/stat.h>
#include <unistd.h>

#include "aggregate/near_miss.h"
#include "base/text.h"
#include "cli/outputs.h"
#include "formats/reports/trend/wording.h"

enum { DEFAULT_TOP = 30 };

bool option_gate_format(void *field, const char *text, struct error *error) {
    struct gate *gate = field;
    return (gate->format = format_named(text, strlen(text), gate->subject, error));
}

static bool option_patterns(void *field, const char *text, struct error *error) {
    const char *checked;
    return option_pattern((void *)&checked, text, error) && option_texts(field, text, error);
}

#define OWN(field) offsetof(struct gate, field)

const struct option_spec gate_option_specs[] = {
    {"fail-above", 0, "PERCENT", "exit 1 if a run costs more by that, 4 if that cannot be told",
     option_percent, OWN(fail_above)},
    {"pass-below", 0, "PERCENT",
     "pass only if such a slowdown is ruled out (twice that, at least 5)", option_percent,
     OWN(pass_below)},
    {"accept", 0, "REGEX", "leave growth under these functions out of the verdict", option_patterns,
     OWN(comparison.accepted)},
    {"absolute", 0, NULL,
     "compare the cost of a run (the default), also of -p captures of equal work", option_yes,
     OWN(absolute)},
    {"shares", 0, NULL, "compare each function's share instead, for unequal work", option_no,
     OWN(absolute)},
    {"top", 0, "N", "list this many functions, changed or not", option_positive, OWN(top)},
    {"output", 'o', "FILE", "write here; may be repeated", option_texts, OWN(paths)},
    {0}};

const struct option_spec diff_format_specs[] = {
    {"format", 0, "stdio|annotate|markdown|json|junit|folded|svg|html",
     "what to write; else the ending of -o picks it", option_gate_format, 0},
    {0}};

void gate_init(struct gate *gate, enum subject subject) {
    *gate = (struct gate){.subject = subject, .fail_above = INFINITY, .pass_below = INFINITY};
    settings_init(&gate->common);
}

void gate_deinit(struct gate *gate) {
    vector_each (output, &gate->outputs)
        output_discard(&output->output);
    vector_deinit(&gate->outputs);
    vector_deinit(&gate->paths);
    vector_deinit(&gate->comparison.accepted);
    settings_deinit(&gate->common);
}

/* Among several outputs, --format is for those whose endings pick none. */
static const struct format *format_for(const struct gate *gate, const char *path) {
    const struct format *picked = format_by_ending(path, gate->subject);
    if (picked && (!gate->format || gate->paths.count > 1))
        return picked;
    if (gate->format || !memchr(base_name(path), '.', uncompressed_name_length(base_name(path))))
        return gate->format ? gate->format : *formats;
    struct error endings = {""};
    EACH_FORMAT (format)
        if (can_write(format, gate->subject))
            error_set(&endings, "%s %s", endings.message, format->ending);
    complain("the ending of %s names no format; give --format, or one of%s", path, endings.message);
    return NULL;
}

static struct limits limits_of(const struct gate *gate) {
    bool is_gate = !isinf(gate->fail_above);
    double limit = is_gate ? gate->fail_above : 0,
           usual = gate->absolute == CHOICE_NO ? fmax(limit, LEAST_PASS_BELOW_OF_SHARES)
                                               : fmax(2 * limit, LEAST_PASS_BELOW);
    return (struct limits){limit, isinf(gate->pass_below) ? usual : gate->pass_below, is_gate};
}

void gate_begin_sides(const struct gate *gate, struct sides *sides) {
    sides_init(sides);
    sides->by_shares = gate->absolute == CHOICE_NO;
    sides->keeps_runtime_frames = gate->common.format.runtime_frames;
}

bool gate_open(struct gate *gate, const text_list *inputs) {
    struct error error;
    if (!settings_settle(&gate->common, &error)) {
        complain("%s", error.message);
        return false;
    }
    gate->common.needs |= NEEDS_PROFILE | NEEDS_LINES | NEEDS_RUNS;
    gate->common.hides_trifles = true;
    gate->common.format.stable = false; /* a comparison shows no ids, and needs the runs' times */
    gate->comparison.naming = gate->common.format.naming;
    gate->comparison.limits = limits_of(gate);
    gate->comparison.has_equal_work = gate->absolute == CHOICE_YES;
    if (!gate->paths.count)
        vector_push(&gate->paths, "-");
    vector_each (path, &gate->paths) {
        struct gate_output opened = {format_for(gate, *path)};
        if (!opened.format ||
            !open_output(&opened.output, *path, 0666, inputs->items, inputs->count))
            return false;
        page_if_long(&gate->common, &opened.output);
        /* A listing shows the text that each side had. */
        if (opened.format->traits & FORMAT_IS_SCREEN && opened.format->needs & NEEDS_LINES)
            gate->common.needs |= NEEDS_SOURCE;
        vector_push(&gate->outputs, opened);
    }
    return true;
}

static enum exit_status status_of(const struct gate *gate, enum decision verdict) {
    return isinf(gate->fail_above)      ? STATUS_DONE
           : verdict == VERDICT_SLOWER  ? STATUS_GATE_FAILED
           : verdict == VERDICT_UNKNOWN ? STATUS_CANNOT_TELL
                                        : STATUS_DONE;
}

/* Standard output may be a file that nobody reads. A pipe, or the same file, goes to the job's log.
 */
static bool shares_log(void) {
    struct stat output, errors;
    return !fstat(STDOUT_FILENO, &output) && !fstat(STDERR_FILENO, &errors) &&
           (S_ISFIFO(output.st_mode) || S_ISSOCK(output.st_mode) ||
            (output.st_dev == errors.st_dev && output.st_ino == errors.st_ino));
}

/* Says the first sentence where the outputs would not show it, and frees it. */
static enum exit_status commit_outputs(struct gate *gate, enum exit_status status, char *sentence) {
    bool is_seen = false, is_printed = false, is_written = true;
    for (size_t i = 0; i < gate->outputs.count; i++) {
        struct gate_output *output = &gate->outputs.items[i];
        bool is_text = output->format->traits & FORMAT_IS_SCREEN;
        is_seen |= is_text && output_is_terminal(&output->output);
        is_printed |= is_text && !strcmp(gate->paths.items[i], "-");
        is_written &= commit_output(&output->output);
    }
    if (!is_seen && (is_printed ? status != STATUS_DONE && !shares_log()
                                : status != STATUS_DONE || !gate->common.quiet))
        complain("%s", sentence);
    free(sentence);
    return is_written ? status : STATUS_UNUSABLE;
}

enum exit_status gate_report(struct gate *gate, const struct comparison *comparison) {
    const struct format_options *options = &gate->common.format;
    struct error error;
    if (options->function &&
        function_called(&comparison->trial.tree->naming, options->function, &error) == NOT_FOUND) {
        complain("%s", error.message);
        return STATUS_UNUSABLE;
    }
    vector_each (output, &gate->outputs)
        output->format->write_diff(&(struct diff_job){
            comparison, &output->output, gate->top ? gate->top : DEFAULT_TOP,
            options->weigh_by_samples, options->function, options->filter_words, gate->top});
    return commit_outputs(gate, status_of(gate, comparison->verdict.outcome),
                          plain_words(comparison, say_verdict));
}

enum exit_status gate_report_trend(struct gate *gate, const struct trend *trend) {
    vector_each (output, &gate->outputs)
        output->format->write_trend(&(struct trend_job){trend, &output->output,
                                                        gate->top ? gate->top : DEFAULT_TOP,
                                                        gate->common.format.filter_words});
    return commit_outputs(gate, status_of(gate, outcome_of_trend(trend)), trend_sentence(trend));
}
