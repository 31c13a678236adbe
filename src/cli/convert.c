#include "cli/convert.h"

#include <math.h>

#include "aggregate/trust.h"
#include "cli/load.h"
#include "cli/outputs.h"

enum exit_status judge_profile(const struct settings *settings, const char *subject,
                               const struct profile *profile) {
    struct trust trust;
    trust_init(&trust, profile);
    if (!profile->entries.count && !settings->format.header_only)
        note(&trust.remarks, filter_is_set(&settings->format.filter) || settings->times.count
                                 ? "no samples pass the filters"
                                 : "there are no samples");
    bool is_trifling = settings->hides_trifles && profile->entries.count &&
                       trust.lost_percent + trust.unresolved_percent + trust.cut_percent < 1;
    if (!settings->quiet && !is_trifling)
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
