#include "cli/convert.h"

#include <math.h>
#include <sys/stat.h>
#include <unistd.h>

#include "aggregate/layout.h"
#include "aggregate/merge.h"
#include "aggregate/trust.h"
#include "reader/capture.h"

static enum detail wanted_detail(const struct settings *settings) {
    struct layout layout;
    struct error ignored; /* the settings have been checked */
    layout_init(&layout, &settings->format.view, true, &ignored);
    if (layout_needs_lines(&layout, &settings->format.view))
        return DETAIL_LINES;
    return settings->format.labels.no_inline ? DETAIL_SYMBOLS : DETAIL_INLINES;
}

static bool has_what_options_need(const struct errand *errand, const struct profile *stored,
                                  struct error *error) {
    const struct settings *settings = errand->settings;
    bool lends = false, lacks_stacks = false, has_cpus = !stored->contexts.count;
    vector_each (event, &stored->events)
        *(event->flags & EVENT_HAS_STACKS ? &lends : &lacks_stacks) = true;
    vector_each (context, &stored->contexts)
        has_cpus |= context->cpu != NO_ID;
    if (settings->times.count)
        return fail(error, "--time needs sample times, which only a capture has");
    if (settings->time_quantum &&
        (!stored->time_quantum || settings->time_quantum % stored->time_quantum))
        return fail(
            error,
            "it has no sample times in steps that fit; write the archive with this --time-quantum");
    if (wanted_detail(settings) == DETAIL_LINES && stored->detail != DETAIL_LINES)
        return fail(error, "it has no source lines; write the archive with --lines");
    if (settings->inline_frames == CHOICE_YES && stored->detail == DETAIL_SYMBOLS)
        return fail(error, "it has no inline frames, since it was written with --no-inline");
    if (settings->format.header && !stored->facts.count)
        return fail(error, "it has no header; write the archive with --header");
    if (settings->borrow_stacks && lends && lacks_stacks)
        return fail(
            error,
            "borrowing stacks needs sample times; write the archive with --show-ref-call-graph");
    return has_cpus || !settings->format.filter.cpus.count ||
           fail(error, "--cpu needs samples that say their CPU");
}

static enum exit_status read_stored(struct errand *errand, const struct input *input,
                                    struct profile *profile) {
    profile_reader *read = is_xml(input->bytes)      ? read_xml
                           : is_folded(input->bytes) ? read_folded
                                                     : NULL;
    if (!read) {
        error_set(&errand->error, "%s",
                  *input->damage.message ? input->damage.message
                  : input->bytes.size
                      ? "it is not a perf.data capture, an XML archive or folded stacks"
                      : "it is empty");
        return STATUS_UNUSABLE;
    }
    for (size_t i = 0; i < errand->delivery_count; i++) {
        if (errand->deliveries[i].format->stream) {
            error_set(&errand->error, "format %s needs single samples, which only a capture has",
                      errand->deliveries[i].format->name);
            return STATUS_UNUSABLE;
        }
    }
    profile->detail = DETAIL_INLINES;
    profile->time_quantum = 0;
    bool is_whole = read(input, profile, &errand->error);
    if (*input->damage.message)
        errand->error = input->damage;
    else if (is_whole && profile->damaged)
        error_set(&errand->error, "it was made from a damaged input");
    if ((!is_whole && !profile->entries.count) ||
        !has_what_options_need(errand, profile, &errand->error))
        return STATUS_UNUSABLE;
    return is_whole && !profile->damaged && !*input->damage.message ? STATUS_DONE : STATUS_DAMAGED;
}

/* Leaves what a capture read with the same options would have given. */
static void apply_options(const struct errand *errand, struct profile *profile) {
    const struct settings *settings = errand->settings;
    struct rewrite rewrite = {
        .filter = filter_is_set(&settings->format.filter) ? &settings->format.filter : NULL,
        .labels = settings->format.labels,
        .max_stack = settings->max_stack,
        .stable = settings->format.stable,
        .drop_facts = !settings->format.header && profile->facts.count,
        .drop_accesses = !errand->wants_accesses && profile->accesses.count};
    enum detail detail =
        wanted_detail(settings) < profile->detail ? wanted_detail(settings) : profile->detail;
    if (!rewrite.filter && !rewrite.max_stack && !rewrite.stable && !rewrite.drop_facts &&
        !rewrite.drop_accesses && detail == profile->detail &&
        settings->time_quantum == profile->time_quantum)
        return;
    struct profile old = *profile;
    profile_init(profile, detail, settings->time_quantum);
    profile_import(profile, &old, &rewrite);
    profile_deinit(&old);
}

static enum exit_status load_input(struct errand *errand, const char *path,
                                   struct profile *profile) {
    struct input input;
    enum exit_status status = STATUS_UNUSABLE;
    profile_init(profile, wanted_detail(errand->settings), errand->settings->time_quantum);
    if (input_open(&input, path, &errand->error))
        status = is_capture(input.bytes) ? run_pipeline(errand, &input, profile)
                                         : read_stored(errand, &input, profile);
    input_close(&input);
    profile->damaged = status == STATUS_DAMAGED;
    if (status != STATUS_UNUSABLE)
        apply_options(errand, profile);
    if (!errand->settings->quiet)
        print_notes(input.name, &errand->notes);
    notes_deinit(&errand->notes);
    if (status != STATUS_DONE)
        complain("%s: %s%s", input.name, errand->error.message,
                 status == STATUS_DAMAGED ? "; what was intact has been read" : "");
    return status;
}

enum exit_status load_inputs(struct errand *errand, const char *const *paths, size_t count,
                             struct profile *profile) {
    enum exit_status status = load_input(errand, paths[0], profile);
    for (size_t i = 1; i < count && status != STATUS_UNUSABLE; i++) {
        struct profile added;
        status = worse_status(status, load_input(errand, paths[i], &added));
        profile_merge(profile, &added);
        profile_deinit(&added);
    }
    return status;
}

enum exit_status judge_profile(const struct settings *settings, const char *subject,
                               const struct profile *profile) {
    struct trust trust;
    trust_init(&trust, profile);
    if (!profile->entries.count && !settings->format.header_only)
        note(&trust.remarks, filter_is_set(&settings->format.filter) || settings->times.count
                                 ? "no samples pass the filters"
                                 : "there are no samples");
    if (!settings->quiet)
        print_notes(subject, &trust.remarks);
    bool too_many_lost = trust.lost_percent > settings->max_lost;
    bool too_many_unresolved = trust.unresolved_percent > settings->max_unresolved;
    if (too_many_lost)
        complain("%.2f%% of the samples were lost, above --max-lost %g", trust.lost_percent,
                 settings->max_lost);
    if (too_many_unresolved)
        complain("%.2f%% of the samples have no name, above --max-unresolved %g",
                 trust.unresolved_percent, settings->max_unresolved);
    trust_deinit(&trust);
    return too_many_lost || too_many_unresolved ? STATUS_GATE_FAILED : STATUS_DONE;
}

static bool is_same_file(const struct stat *a, const struct stat *b) {
    return a->st_dev == b->st_dev && a->st_ino == b->st_ino;
}

static bool would_replace(const struct stat *target, const char *input) {
    struct stat status;
    if (strcmp(input, "-") ? stat(input, &status) : fstat(STDIN_FILENO, &status))
        return false;
    bool found = is_same_file(&status, target), is_folder = S_ISDIR(status.st_mode);
    for (int part = -1; is_folder && !found; part++) {
        char *path =
            part < 0 ? format_text("%s/data", input) : format_text("%s/data.%d", input, part);
        is_folder = !stat(path, &status);
        found = is_folder && is_same_file(&status, target);
        free(path);
    }
    return found;
}

bool open_output(struct output *output, const char *path, unsigned mode, const char *const *inputs,
                 size_t count) {
    struct stat target;
    struct error error;
    bool exists =
        !(path && strcmp(path, "-") != 0 ? stat(path, &target) : fstat(STDOUT_FILENO, &target)) &&
        S_ISREG(target.st_mode);
    for (size_t i = 0; exists && i < count; i++) {
        if (would_replace(&target, inputs[i])) {
            complain("the output would replace the input %s", inputs[i]);
            return false;
        }
    }
    if (output_open(output, path, mode, &error))
        return true;
    complain("%s", error.message);
    return false;
}

bool commit_output(struct output *output) {
    struct error error;
    if (output_commit(output, &error))
        return true;
    if (*error.message)
        complain("%s", error.message);
    return false;
}

bool wants_color(const struct settings *settings, const struct output *output) {
    const char *refusal = getenv("NO_COLOR");
    return settings->color ? settings->color == CHOICE_YES
                           : output_is_terminal(output) && !(refusal && *refusal);
}

static bool prepare(struct errand *errand, struct delivery *delivery, const char *const *paths,
                    size_t count) {
    const struct format *format = delivery->format;
    if (format->stream && count > 1) {
        complain("format %s takes one capture", format->name);
        return false;
    }
    /* A capture may hold the memory of stacks. */
    if (!open_output(&delivery->output, delivery->path,
                     format->stream && format->is_binary ? 0600 : 0666, paths, count))
        return false;
    if (format->is_binary && output_is_terminal(&delivery->output)) {
        complain("format %s is not text; give -o FILE", format->name);
        return false;
    }
    delivery->options = errand->settings->format;
    delivery->options.threads = errand->threads;
    delivery->options.color = wants_color(errand->settings, &delivery->output);
    /* Trust is judged on the profile, so a stream of samples builds one too. */
    bool has_gates = !isinf(errand->settings->max_lost) || !isinf(errand->settings->max_unresolved);
    errand->wants_profile |=
        !format->stream || has_gates || (format->stream->sample && !errand->settings->quiet);
    errand->wants_accesses |= format->wants_memory;
    return true;
}

static bool deliver(struct errand *errand, struct delivery *delivery, const struct profile *profile,
                    const char *subject) {
    struct format_job job = {&delivery->options, &delivery->output, &errand->notes, &errand->error};
    bool written = delivery->format->stream || delivery->format->write(profile, &job);
    if (!written)
        complain("%s%s%s", subject ? subject : "", subject ? ": " : "", errand->error.message);
    return written && commit_output(&delivery->output);
}

enum exit_status convert(struct errand *errand, const char *const *paths, size_t count,
                         const char *subject) {
    bool is_ready = true;
    for (size_t i = 0; i < errand->delivery_count && is_ready; i++)
        is_ready = prepare(errand, &errand->deliveries[i], paths, count);
    enum exit_status status = STATUS_UNUSABLE;
    if (is_ready) {
        struct profile profile;
        status = load_inputs(errand, paths, count, &profile);
        bool is_loaded = status != STATUS_UNUSABLE, any_delivered = false;
        for (size_t i = 0; i < errand->delivery_count && is_loaded; i++) {
            bool delivered = deliver(errand, &errand->deliveries[i], &profile, subject);
            any_delivered |= delivered;
            status = delivered ? status : STATUS_UNUSABLE;
        }
        if (!errand->settings->quiet)
            print_notes(subject, &errand->notes);
        if (any_delivered && errand->wants_profile)
            status = worse_status(status, judge_profile(errand->settings, subject, &profile));
        notes_deinit(&errand->notes);
        profile_deinit(&profile);
    }
    for (size_t i = 0; i < errand->delivery_count; i++)
        output_discard(&errand->deliveries[i].output);
    return status;
}
