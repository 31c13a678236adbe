#include "cli/convert.h"

#include <math.h>

#include "aggregate/merge.h"
#include "aggregate/runtime_frames.h"
#include "aggregate/time_spent.h"
#include "aggregate/trust.h"
#include "cli/load.h"
#include "cli/outputs.h"
#include "model/waits.h"

enum exit_status judge_profile(const struct settings *settings, const char *subject,
                               const struct profile *profile) {
    struct trust trust;
    trust_init(&trust, profile);
    if (!profile->entries.count && !settings->format.header_only)
        note(&trust.remarks, filter_is_set(&settings->format.filter) || settings->times.count
                                 ? "no samples pass the filters"
                                 : "there are no samples");
    char *idle = settings->format.event && !strcmp(settings->format.event, WALL_EVENT)
                     ? describe_idle_threads(profile)
                     : NULL;
    if (idle)
        note(&trust.remarks, "%s", idle);
    free(idle);
    bool is_trifling = settings->hides_trifles && profile->entries.count && !trust.has_gaps &&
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

static bool takes_times(const struct conversion *conversion, const struct format *format,
                        size_t inputs) {
    return format->wants_times ||
           (format->is_interactive && inputs == 1 && !conversion->settings->format.stable);
}

static bool takes_lines(const struct format *format) {
    return format->wants_lines || format->reads_lines || format->is_interactive;
}

static bool prepare(struct conversion *conversion, struct requested_output *requested,
                    const char *const *paths, size_t count) {
    const struct format *format = requested->format;
    if (needs_a_capture(format) && count > 1) {
        complain("format %s takes one capture", format->name);
        return false;
    }
    /* A capture may hold the memory of stacks. */
    if (!open_output(&requested->output, requested->path, format->is_capture ? 0600 : 0666, paths,
                     count))
        return false;
    if (format->is_binary && output_is_terminal(&requested->output)) {
        complain("format %s is not text; give -o FILE", format->name);
        return false;
    }
    requested->options = conversion->settings->format;
    requested->options.naming.lines |= format->wants_lines;
    conversion->wants_lines |= takes_lines(format);
    requested->options.threads = conversion->threads;
    requested->options.color = wants_color(conversion->settings, &requested->output);
    page_if_long(conversion->settings, &requested->output);
    /* Trust is judged on the profile, so a stream of samples builds one too. */
    bool has_gates =
        !isinf(conversion->settings->max_lost) || !isinf(conversion->settings->max_unresolved);
    conversion->wants_profile |= !needs_a_capture(format) || has_gates ||
                                 (format->write_samples && !conversion->settings->quiet);
    conversion->writes_archive |= format->is_archive;
    conversion->ignores_runs &= !format->is_archive;
    conversion->wants_times |= takes_times(conversion, format, count);
    conversion->wants_accesses |= format->wants_memory;
    return true;
}

static enum folding folding_for(const struct requested_output *requested) {
    const struct format *format = requested->format;
    if (requested->options.runtime_frames || format->is_archive || needs_a_capture(format))
        return FOLD_NOTHING;
    return format->has_rows && !format->wants_memory ? FOLD_LOOSELY : FOLD_EXACTLY;
}

static bool write_requested(struct conversion *conversion, struct requested_output *requested,
                            const struct profile *profile, const char *subject) {
    struct format_job job = {&requested->options, &requested->output, &conversion->notes,
                             &conversion->error};
    const struct format *format = requested->format;
    requested->options.listing.recorded_by = conversion->newest_input;
    requested->options.first_time = conversion->span.first;
    struct shown_profile shown;
    shown_profile_init(&shown, profile, folding_for(requested));
    bool written = needs_a_capture(format) || format->write(&shown.profile, &job);
    shown_profile_deinit(&shown);
    if (!written)
        complain("%s%s%s", subject ? subject : "", subject ? ": " : "", conversion->error.message);
    return written && commit_output(&requested->output);
}

/* Among several outputs, each comes out as it does alone, without the others' times and lines. */
static bool write_as_alone(struct conversion *conversion, struct requested_output *requested,
                           const struct profile *profile, size_t inputs, const char *subject) {
    const struct format *format = requested->format;
    bool drops_times = conversion->wants_times && !conversion->settings->time_quantum &&
                       !takes_times(conversion, format, inputs) &&
                       (profile->time_quantum == EXACT_TIMES || !format->is_archive);
    enum detail detail = conversion->wants_lines && !takes_lines(format) &&
                                 conversion->plain_detail < profile->detail
                             ? conversion->plain_detail
                             : profile->detail;
    if (!drops_times && detail == profile->detail)
        return write_requested(conversion, requested, profile, subject);
    struct profile plain;
    profile_init(&plain, detail, drops_times ? 0 : profile->time_quantum);
    profile_import(&plain, profile, &(struct rewrite){0});
    bool written = write_requested(conversion, requested, &plain, subject);
    profile_deinit(&plain);
    return written;
}

enum exit_status convert(struct conversion *conversion, const char *const *paths, size_t count,
                         const char *subject) {
    bool is_ready = true;
    conversion->ignores_runs = count == 1;
    for (size_t i = 0; i < conversion->output_count && is_ready; i++)
        is_ready = prepare(conversion, &conversion->outputs[i], paths, count);
    enum exit_status status = STATUS_UNUSABLE;
    if (is_ready) {
        struct profile profile;
        status = load_inputs(conversion, paths, count, &profile);
        bool is_loaded = status != STATUS_UNUSABLE, any_written = false;
        for (size_t i = 0; i < conversion->output_count && is_loaded; i++) {
            bool is_written =
                write_as_alone(conversion, &conversion->outputs[i], &profile, count, subject);
            any_written |= is_written;
            status = is_written ? status : STATUS_UNUSABLE;
        }
        if (!conversion->settings->quiet)
            print_notes(subject, &conversion->notes);
        struct settings judging = *conversion->settings;
        judging.quiet |= conversion->output_count == 1 &&
                         conversion->outputs->format->tells_trust && profile.entries.count;
        if (any_written && conversion->wants_profile)
            status = worse_status(status, judge_profile(&judging, subject, &profile));
        notes_deinit(&conversion->notes);
        profile_deinit(&profile);
    }
    for (size_t i = 0; i < conversion->output_count; i++)
        output_discard(&conversion->outputs[i].output);
    return status;
}

void summarise_briefly(const char *path) {
    struct settings settings;
    struct requested_output requested = {
        format_named("summary", strlen("summary"), OF_PROFILE, &(struct error){""}), "/dev/stderr"};
    struct conversion conversion = {&settings, .outputs = &requested, .output_count = 1};
    settings_init(&settings);
    settings.quiet = settings.no_pager = settings.format.is_brief = true;
    conversion.threads = settings.format.threads;
    if (settings_settle(&settings, &conversion.error))
        convert(&conversion, &path, 1, NULL);
    settings_deinit(&settings);
}
