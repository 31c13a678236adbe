#include "cli/convert.h"

#include <math.h>

#include "aggregate/cautions.h"
#include "aggregate/merge.h"
#include "aggregate/runtime_frames.h"
#include "aggregate/time_spent.h"
#include "cli/load.h"
#include "cli/outputs.h"

#define TRIFLING_PERCENT 1.0

static bool passes_gates(const struct settings *settings, const struct profile *profile) {
    if (isinf(settings->max_lost) && isinf(settings->max_unresolved))
        return true;
    struct cautions all;
    cautions_init(&all, profile, NULL, (struct reticence){0});
    bool too_many_lost = all.lost_percent > settings->max_lost;
    bool too_many_unresolved = all.unresolved_percent > settings->max_unresolved;
    if (too_many_lost)
        complain("%.2f%% of all events' samples were lost, above --max-lost %g", all.lost_percent,
                 settings->max_lost);
    if (too_many_unresolved)
        complain("%.2f%% of all events' samples have no name, above --max-unresolved %g",
                 all.unresolved_percent, settings->max_unresolved);
    cautions_deinit(&all);
    return !too_many_lost && !too_many_unresolved;
}

static void print_cautions(const struct settings *settings, const char *subject,
                           const struct profile *profile, bool of_one_event) {
    struct selection shown;
    struct notes unheeded = {0};
    bool is_of_one =
        (of_one_event || settings->format.event) &&
        select_event(&shown, profile, settings->format.event, &unheeded, &(struct error){""});
    struct cautions cautions;
    /* Loading has said what is damaged, and how. */
    cautions_init(&cautions, profile, is_of_one ? shown.chosen : NULL,
                  (struct reticence){DOUBTED(DOUBT_DAMAGED),
                                     settings->hides_trifles ? TRIFLING_PERCENT : 0,
                                     settings->own_shell});
    if (!profile->entries.count && !settings->format.header_only)
        note(&cautions.sentences, filter_is_set(&settings->format.filter) || settings->times.count
                                      ? "no samples pass the filters"
                                      : "there are no samples");
    char *idle = is_of_one && shown.kind == EVENT_WALL ? describe_idle_threads(profile) : NULL;
    if (idle)
        note(&cautions.sentences, "%s", idle);
    print_notes(subject, &cautions.sentences);
    free(idle);
    cautions_deinit(&cautions);
    notes_deinit(&unheeded);
    if (is_of_one)
        selection_deinit(&shown);
}

enum exit_status judge_profile(const struct settings *settings, const char *subject,
                               const struct profile *profile, bool of_one_event) {
    if (!settings->quiet)
        print_cautions(settings, subject, profile, of_one_event);
    return passes_gates(settings, profile) ? STATUS_DONE : STATUS_GATE_FAILED;
}

static need_set needs_of(const struct settings *settings, const struct format *format,
                         size_t inputs) {
    /* Cautions and gates go by the profile, so a stream of samples builds one too. */
    bool is_judged = !isinf(settings->max_lost) || !isinf(settings->max_unresolved) ||
                     (format->write_samples && !settings->quiet),
         has_times = format->needs & NEEDS_TIMES_OF_ONE && inputs == 1 && !settings->format.stable;
    return settings->needs | format->needs | (format->write || is_judged ? NEEDS_PROFILE : 0) |
           (has_times ? NEEDS_TIMES : 0) | (inputs > 1 ? NEEDS_RUNS : 0);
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
    if (format->traits & FORMAT_IS_BINARY && output_is_terminal(&requested->output)) {
        complain("format %s is not text; give -o FILE", format->name);
        return false;
    }
    requested->options = conversion->settings->format;
    requested->options.naming.lines |= (format->traits & FORMAT_NAMES_LINES) != 0;
    requested->needs = needs_of(conversion->settings, format, count);
    conversion->needs |= requested->needs;
    requested->options.threads = conversion->threads;
    requested->options.color = wants_color(conversion->settings, &requested->output);
    page_if_long(conversion->settings, &requested->output);
    return true;
}

static enum hiding hiding_for(const struct requested_output *requested) {
    const struct format *format = requested->format;
    if (requested->options.runtime_frames || format->needs & NEEDS_ALL_STORED ||
        needs_a_capture(format))
        return HIDE_NOTHING;
    return format->traits & FORMAT_HAS_ROWS && !(format->needs & NEEDS_ACCESSES) ? HIDE_LOOSELY
                                                                                 : HIDE_EXACTLY;
}

static bool write_requested(struct conversion *conversion, struct requested_output *requested,
                            const struct profile *profile, const char *subject) {
    struct format_job job = {&requested->options, &requested->output, &conversion->notes,
                             &conversion->error};
    const struct format *format = requested->format;
    requested->options.listing.recorded_by = conversion->newest_input;
    requested->options.first_time = conversion->span.first;
    struct shown_profile shown;
    shown_profile_init(&shown, profile, hiding_for(requested));
    bool written = needs_a_capture(format) || format->write(&shown.profile, &job);
    shown_profile_deinit(&shown);
    if (!written)
        complain("%s%s%s", subject ? subject : "", subject ? ": " : "", conversion->error.message);
    return written && commit_output(&requested->output);
}

/* Among several outputs, each comes out as it does alone, without the others' times and lines. */
static bool write_as_alone(struct conversion *conversion, struct requested_output *requested,
                           const struct profile *profile, const char *subject) {
    struct resolution kept = kept_resolution(conversion, requested->needs, profile);
    if (kept.detail == profile->detail && kept.time_quantum == profile->time_quantum)
        return write_requested(conversion, requested, profile, subject);
    struct profile plain;
    profile_init(&plain, kept.detail, kept.time_quantum);
    profile_import(&plain, profile, &(struct rewrite){0});
    bool written = write_requested(conversion, requested, &plain, subject);
    profile_deinit(&plain);
    return written;
}

enum exit_status convert(struct conversion *conversion, const char *const *paths, size_t count,
                         const char *subject) {
    bool is_ready = true;
    bool of_one_event = true;
    for (size_t i = 0; i < conversion->output_count && is_ready; i++)
        is_ready = prepare(conversion, &conversion->outputs[i], paths, count);
    enum exit_status status = STATUS_UNUSABLE;
    if (is_ready) {
        struct profile profile;
        status = load_inputs(conversion, paths, count, &profile);
        bool is_loaded = status != STATUS_UNUSABLE, any_written = false;
        for (size_t i = 0; i < conversion->output_count && is_loaded; i++) {
            bool is_written =
                write_as_alone(conversion, &conversion->outputs[i], &profile, subject);
            any_written |= is_written;
            of_one_event &= (conversion->outputs[i].format->traits & FORMAT_HAS_ONE_EVENT) != 0;
            status = is_written ? status : STATUS_UNUSABLE;
        }
        if (!conversion->settings->quiet)
            print_notes(subject, &conversion->notes);
        struct settings judging = *conversion->settings;
        judging.quiet |= conversion->output_count == 1 &&
                         conversion->outputs->format->traits & FORMAT_HAS_CAUTIONS &&
                         profile.entries.count;
        if (any_written && conversion->needs & NEEDS_PROFILE)
            status = worse_status(status, judge_profile(&judging, subject, &profile, of_one_event));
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
