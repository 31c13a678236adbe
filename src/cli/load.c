#include "cli/load.h"

#include <endian.h>

#include "aggregate/merge.h"
#include "aggregate/near_miss.h"
#include "aggregate/own_code.h"
#include "base/text.h"
#include "formats/xml/archive.h"
#include "reader/capture.h"

static struct resolution wanted_resolution(const struct settings *settings, need_set needs,
                                           bool is_of_capture) {
    bool no_inline = settings->format.naming.no_inline,
         keeps_lines = needs & NEEDS_ALL_STORED && !is_of_capture && !no_inline;
    uint64_t given = settings->time_quantum;
    return (struct resolution){needs & NEEDS_LINES || keeps_lines ? DETAIL_LINES
                               : no_inline                        ? DETAIL_SYMBOLS
                                                                  : DETAIL_INLINES,
                               given                 ? given
                               : needs & NEEDS_TIMES ? EXACT_TIMES
                                                     : 0};
}

/* Filters may need more than what is kept: files tell standard libraries apart best. */
static struct resolution read_resolution(const struct conversion *conversion, bool is_of_capture) {
    const struct settings *settings = conversion->settings;
    struct resolution wanted = wanted_resolution(settings, conversion->needs, is_of_capture);
    return (struct resolution){settings->own_code ? DETAIL_LINES : wanted.detail,
                               settings->times.count && !is_of_capture ? EXACT_TIMES
                                                                       : wanted.time_quantum};
}

struct resolution kept_resolution(const struct conversion *conversion, need_set needs,
                                  const struct profile *profile) {
    const struct settings *settings = conversion->settings;
    struct resolution kept = wanted_resolution(settings, needs, conversion->has_capture);
    /* Exact times that were read only for another output, or for --time, were not stored. */
    bool keeps_stored = needs & NEEDS_ALL_STORED && !settings->times.count &&
                        (needs == conversion->needs || !(conversion->needs & NEEDS_TIMES) ||
                         profile->time_quantum != EXACT_TIMES);
    kept.detail = profile->detail < kept.detail ? profile->detail : kept.detail;
    if (!profile->time_quantum || kept.time_quantum == EXACT_TIMES ||
        (!kept.time_quantum && keeps_stored))
        kept.time_quantum = profile->time_quantum;
    return kept;
}

static bool has_what_options_need(const struct conversion *conversion, const struct profile *stored,
                                  struct error *error) {
    const struct settings *settings = conversion->settings;
    bool lends = false, lacks_stacks = false, has_cpus = !stored->contexts.count;
    vector_each (event, &stored->events)
        *(event->flags & EVENT_HAS_STACKS ? &lends : &lacks_stacks) = true;
    vector_each (context, &stored->contexts)
        has_cpus |= context_number(context, ATTRIBUTE_CPU) != NO_ID;
    if (settings->times.count && stored->time_quantum != EXACT_TIMES)
        return fail(error, "--time needs the times of single samples, which it does not have");
    if (settings->time_quantum &&
        (!stored->time_quantum || settings->time_quantum % stored->time_quantum))
        return fail(
            error,
            "it has no sample times in steps that fit; write the archive with this --time-quantum");
    if (layout_needs_lines(&settings->layout, &settings->format.view) &&
        stored->detail != DETAIL_LINES)
        return fail(error, "it has no source lines; write the archive with --lines");
    if (settings->inline_frames == CHOICE_YES && stored->detail == DETAIL_SYMBOLS)
        return fail(error, "it has no inline frames, since it was written with --no-inline");
    if (settings->by_branch && !has_label(stored, "mispredict"))
        return fail(error, "it has no branches; write the archive with -b");
    if (settings->format.header && !stored->facts.count)
        return fail(error, "it has no header; write the archive with --header");
    if (settings->borrow_stacks && lends && lacks_stacks)
        return fail(
            error,
            "borrowing stacks needs sample times; write the archive with --show-ref-call-graph");
    return has_cpus || !settings->format.filter.numbers[ATTRIBUTE_CPU].count ||
           fail(error, "--cpu needs samples that say their CPU");
}

static void say_why_unreadable(const struct input *input, struct error *error) {
    if (*input->damage.message || !input->bytes.size) {
        error_set(error, "%s", *input->damage.message ? input->damage.message : "it is empty");
        return;
    }
    error_set(error, "it is not a perf.data capture, nor of another format that can be read:");
    EACH_FORMAT (format)
        if (format->read)
            error_set(error, "%s %s", error->message, format->name);
}

static void note_negative_values(const struct profile *profile, struct notes *notes) {
    vector_each (event, &profile->events)
        if (event->flags & EVENT_IS_NEGATIVE)
            note(notes, "it has negative values, which are not subtracted: each event's are in "
                        "another, whose name ends in " NEGATIVE_ENDING);
}

static enum exit_status read_stored(struct conversion *conversion, const struct input *input,
                                    struct profile *profile) {
    profile_reader *read = NULL;
    EACH_FORMAT (format)
        if (!read && format->recognise && format->recognise(input->bytes))
            read = format->read;
    if (!read) {
        say_why_unreadable(input, &conversion->error);
        return STATUS_UNUSABLE;
    }
    for (size_t i = 0; i < conversion->output_count; i++) {
        if (needs_a_capture(conversion->outputs[i].format)) {
            error_set(&conversion->error,
                      "format %s needs single samples, which only a capture has",
                      conversion->outputs[i].format->name);
            return STATUS_UNUSABLE;
        }
    }
    bool is_whole = read(input, profile, &conversion->error);
    if (*input->damage.message)
        conversion->error = input->damage;
    else if (is_whole && profile->damaged)
        error_set(&conversion->error, "it was made from a damaged input");
    if ((!is_whole && !profile->entries.count) ||
        !has_what_options_need(conversion, profile, &conversion->error))
        return STATUS_UNUSABLE;
    note_negative_values(profile, &conversion->notes);
    return is_whole && !profile->damaged && !*input->damage.message ? STATUS_DONE : STATUS_DAMAGED;
}

/* Leaves what a capture read with the same options would have given; for an archive, all it has. */
static void apply_options(struct conversion *conversion, struct profile *profile,
                          const range_list *times) {
    const struct settings *settings = conversion->settings;
    struct resolution kept = kept_resolution(conversion, conversion->needs, profile);
    struct rewrite rewrite = {
        .filter = filter_is_set(&settings->format.filter) ? &settings->format.filter : NULL,
        .naming = settings->format.naming,
        .times = *times,
        .max_stack = settings->max_stack,
        .stable = settings->format.stable,
        .weigh_by_latency = settings->by_latency,
        .drop_facts = !(conversion->needs & NEEDS_ALL_STORED) && !settings->format.header &&
                      profile->facts.count,
        .drop_accesses = !(conversion->needs & NEEDS_ACCESSES) && profile->accesses.count};
    if (!rewrite.filter && !times->count && !rewrite.max_stack && !rewrite.stable &&
        !settings->own_code && !settings->by_latency && !rewrite.drop_facts &&
        !rewrite.drop_accesses && kept.detail == profile->detail &&
        kept.time_quantum == profile->time_quantum)
        return;
    struct profile old = *profile;
    struct own_code own;
    own_code_init(&own, &old.locations);
    if (settings->own_code)
        own_code_catch_up(&own);
    rewrite.own_locations = own.of_location.items;
    profile_init(profile, kept.detail, kept.time_quantum);
    profile_import(profile, &old, &rewrite);
    if (rewrite.filter && old.entries.count && !profile->entries.count &&
        (profile->runs.count || !(conversion->needs & NEEDS_RUNS)))
        explain_filters(&old, rewrite.filter, &rewrite.naming, &conversion->notes);
    own_code_deinit(&own);
    profile_deinit(&old);
}

static struct number_range span_of(const struct profile *profile) {
    struct number_range span = {profile->entries.count ? UINT64_MAX : 0, 0};
    for (size_t i = 0; profile->time_quantum && i < profile->entries.count; i++) {
        uint64_t time = profile->entries.items[i].time;
        span = (struct number_range){time < span.first ? time : span.first,
                                     time > span.last ? time : span.last};
    }
    return span;
}

static bool is_utf16(struct bytes bytes) {
    return bytes.size >= 2 &&
           (!memcmp(bytes.data, "\xff\xfe", 2) || !memcmp(bytes.data, "\xfe\xff", 2));
}

/*
 * Windows shells save redirected text as UTF-16. The static file's iconv has no module for that, so
 * this pairs the surrogates. Release the result with free().
 */
static struct bytes from_utf16(struct bytes bytes) {
    struct cursor units = cursor_over(
        bytes, *bytes.data == (__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__ ? 0xfe : 0xff));
    uint32_t *letters = allocate(bytes.size / 2, sizeof *letters), *end = letters;
    for (cursor_u16(&units); units.left >= 2; end++) {
        uint32_t unit = cursor_u16(&units);
        struct cursor ahead = units;
        uint32_t low = unit >> 10 == 0xd800 >> 10 ? cursor_u16(&ahead) - 0xdc00U : UINT32_MAX;
        units = low < 0x400 ? ahead : units;
        *end = htole32(low < 0x400                  ? 0x10000 + ((unit - 0xd800) << 10) + low
                       : unit >> 11 == 0xd800 >> 11 ? 0xfffd
                                                    : unit);
    }
    char *text = utf8_of(letters, (size_t)(end - letters), &bytes.size);
    return (struct bytes){(uint8_t *)text, bytes.size};
}

/* An archive says its own encoding. */
static enum exit_status read_decoded(struct conversion *conversion, struct input input,
                                     struct profile *profile) {
    bool is_decoded = is_utf16(input.bytes) && !is_xml(input.bytes);
    if (is_decoded) {
        input.bytes = from_utf16(input.bytes);
        input.mapped = false;
    }
    enum exit_status status = read_stored(conversion, &input, profile);
    free(is_decoded ? (void *)input.bytes.data : NULL);
    return status;
}

/* What is left to do once an input has been read. */
static bool finish_input(struct conversion *conversion, bool was_capture, uint64_t date,
                         struct profile *profile) {
    const struct settings *settings = conversion->settings;
    struct listing_options listing = settings->format.listing;
    range_list times = {0}; /* a capture's are applied as it is read */
    if (settings->by_latency && profile->entries.count && !profile->accesses.count)
        return fail(&conversion->error,
                    "it has no samples of memory; record with --c2c or perf mem record");
    if (!was_capture &&
        !settle_times(settings, conversion->span = span_of(profile), &times, &conversion->error))
        return false;
    listing.recorded_by = date;
    if (conversion->needs & NEEDS_SOURCE)
        store_sources(profile, &listing, &conversion->notes);
    apply_options(conversion, profile, &times);
    vector_deinit(&times);
    if (settings->times.count && !profile->entries.count)
        note(&conversion->notes, "its samples span 0s,%.6fs, which on their clock is %.6f,%.6f",
             (double)(conversion->span.last - conversion->span.first) / 1e9,
             (double)conversion->span.first / 1e9, (double)conversion->span.last / 1e9);
    return true;
}

static enum exit_status load_input(struct conversion *conversion, const char *path,
                                   struct profile *profile) {
    struct input input;
    enum exit_status status = STATUS_UNUSABLE;
    bool is_open = input_open(&input, path, &conversion->error),
         was_capture = is_open && is_capture(input.bytes);
    struct resolution resolution = read_resolution(conversion, was_capture);
    profile_init(profile, resolution.detail, resolution.time_quantum);
    conversion->has_capture |= was_capture;
    if (is_open)
        status = was_capture ? run_pipeline(conversion, &input, profile)
                             : read_decoded(conversion, input, profile);
    if (!input_is_intact(&input, &conversion->error) || !profile_fits(profile, &conversion->error))
        status = STATUS_UNUSABLE;
    uint64_t date = input.modified;
    conversion->newest_input = date > conversion->newest_input ? date : conversion->newest_input;
    input_close(&input);
    profile->damaged = status == STATUS_DAMAGED;
    if (status != STATUS_UNUSABLE && !finish_input(conversion, was_capture, date, profile))
        status = STATUS_UNUSABLE;
    if (!conversion->settings->quiet)
        print_notes(input.name, &conversion->notes);
    notes_deinit(&conversion->notes);
    if (status != STATUS_DONE)
        complain("%s: %s%s", input.name, conversion->error.message,
                 status == STATUS_DAMAGED ? "; what was intact has been read" : "");
    return status;
}

static void note_what_differs(const struct profile *a, const struct profile *b,
                              struct notes *notes) {
    if ((a->detail == DETAIL_LINES) != (b->detail == DETAIL_LINES))
        note(notes,
             "only some inputs have source lines, so the merge has none; write each with --lines");
    if ((a->detail == DETAIL_SYMBOLS) != (b->detail == DETAIL_SYMBOLS))
        note(notes, "only some inputs have inline frames, so the merge has none");
    if (a->time_quantum != b->time_quantum)
        note(notes, "the inputs differ in their steps of time, so the merge has no times; give "
                    "--time-quantum");
}

enum exit_status load_inputs(struct conversion *conversion, const char *const *paths, size_t count,
                             struct profile *profile) {
    enum exit_status status = load_input(conversion, paths[0], profile);
    for (size_t i = 1; i < count && status != STATUS_UNUSABLE; i++) {
        struct profile added;
        status = worse_status(status, load_input(conversion, paths[i], &added));
        if (conversion->needs & NEEDS_ALL_STORED && status != STATUS_UNUSABLE)
            note_what_differs(profile, &added, &conversion->notes);
        profile_merge(profile, &added);
        if (status != STATUS_UNUSABLE && !profile_fits(profile, &conversion->error)) {
            complain("%s: %s", paths[i], conversion->error.message);
            status = STATUS_UNUSABLE;
        }
        profile_deinit(&added);
    }
    return status;
}
