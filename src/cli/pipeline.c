#include "cli/pipeline.h"

#include <time.h>
#include <unistd.h>

#include "aggregate/collector.h"
#include "aggregate/own_code.h"
#include "base/file.h"
#include "reader/capture.h"
#include "repack/rewriter.h"

/* An output that is fed while the capture is read. */
struct stream {
    const struct format *format;
    struct format_job job;
    void *state; /* of its sample writer; or its rewriter */
};

struct pipeline {
    struct conversion *conversion;
    const struct input *input;
    struct capture *capture;
    struct symbolizer *symbolizer;
    struct profile *profile;
    struct collector *collector;
    VECTOR(struct stream) streams;
    bool streams_samples, is_filtered;
    struct filter filter; /* for the streams; a profile is filtered as a whole */
    struct own_code own;  /* likewise */
    VECTOR(location_id) own_stack;
    VECTOR(struct frame_address) own_addresses;
    text_list kept_fields, printed_fields;
    range_list times;
    uint64_t progress_due;
    bool progress_is_shown;
};

static struct sample own_part_of(struct pipeline *pipeline, struct sample sample) {
    own_code_catch_up(&pipeline->own);
    pipeline->own_stack.count = pipeline->own_addresses.count = 0;
    for (uint32_t i = 0; i < sample.depth; i++) {
        if (pipeline->own.of_location.items[sample.stack[i]] == NOT_FOUND)
            continue;
        vector_push(&pipeline->own_stack, pipeline->own.of_location.items[sample.stack[i]]);
        vector_push(&pipeline->own_addresses, sample.addresses[i]);
    }
    if (pipeline->own_stack.count) {
        sample.stack = pipeline->own_stack.items;
        sample.addresses = pipeline->own_addresses.items;
        sample.depth = (uint32_t)pipeline->own_stack.count;
    }
    return sample;
}

static void take_sample(void *context, const struct sample *sample) {
    struct pipeline *pipeline = context;
    if (pipeline->collector)
        collector_take(pipeline->collector, sample);
    if (!pipeline->streams_samples ||
        (pipeline->is_filtered && !filter_keeps_sample(&pipeline->filter, sample)))
        return;
    unsigned most = pipeline->conversion->settings->max_stack;
    struct sample shortened =
        pipeline->conversion->settings->own_code ? own_part_of(pipeline, *sample) : *sample;
    shortened.depth = most && shortened.depth > most ? most : shortened.depth;
    vector_each (stream, &pipeline->streams)
        if (stream->format->write_samples)
            stream->format->write_samples->take(stream->state, &shortened);
}

/* Pipes and old captures do not say when their samples start and end. */
static struct number_range span_of_samples(const struct pipeline *pipeline) {
    const struct capture_info *info = capture_info(pipeline->capture);
    struct number_range span = {info->first_sample_time, info->last_sample_time};
    struct notes notes = {0};
    struct capture *again =
        span.last ? NULL : capture_open(pipeline->input, 1, &notes, &(struct error){""});
    for (const struct record *record; again && (record = capture_next(again));) {
        if (record->type != PERF_RECORD_SAMPLE || !record->time)
            continue;
        span.first = !span.last || record->time < span.first ? record->time : span.first;
        span.last = record->time > span.last ? record->time : span.last;
    }
    capture_close(again);
    notes_deinit(&notes);
    return span;
}

static bool has_script_fields(const struct settings *settings, uint64_t recorded,
                              struct error *error) {
    static const uint64_t needed[SCRIPT_FIELDS] = {[SCRIPT_CPU] = PERF_SAMPLE_CPU,
                                                   [SCRIPT_TIME] = PERF_SAMPLE_TIME,
                                                   [SCRIPT_ADDR] = PERF_SAMPLE_ADDR,
                                                   [SCRIPT_DATA_SRC] = PERF_SAMPLE_DATA_SRC,
                                                   [SCRIPT_WEIGHT] = PERF_SAMPLE_WEIGHT_TYPE,
                                                   [SCRIPT_BRSTACK] = PERF_SAMPLE_BRANCH_STACK};
    for (unsigned field = 0; field < SCRIPT_FIELDS; field++)
        if (settings->format.script.added >> field & 1 && needed[field] &&
            !(recorded & needed[field]))
            return fail(error, "its samples lack the field %s", script_field_names[field]);
    return true;
}

static void list_fields(struct pipeline *pipeline) {
    const struct settings *settings = pipeline->conversion->settings;
    uint32_t printed = printed_fields(settings->format.script,
                                      capture_info(pipeline->capture)->tracepoints.count ||
                                          capture_info(pipeline->capture)->pipe_mode,
                                      true);
    for (unsigned field = SCRIPT_TRACE; pipeline->streams_samples && field < SCRIPT_FIELDS; field++)
        if (printed >> field & 1)
            vector_push(&pipeline->printed_fields, script_field_names[field]);
    for (unsigned i = 0; i < settings->layout.label_count && !settings->by_branch; i++)
        vector_push(&pipeline->kept_fields, settings->layout.label_names[i].text);
    vector_each (label, &settings->format.filter.labels)
        vector_push(&pipeline->kept_fields, label->key);
}

static bool check_options(struct pipeline *pipeline) {
    const struct capture_info *info = capture_info(pipeline->capture);
    const struct settings *settings = pipeline->conversion->settings;
    uint64_t recorded = 0;
    vector_each (event, &info->events)
        recorded |= event->attr.sample_type;
    if ((settings->times.count || settings->time_quantum) && !(recorded & PERF_SAMPLE_TIME))
        return fail(&pipeline->conversion->error, "its samples have no times");
    if (settings->format.filter.numbers[ATTRIBUTE_CPU].count && !(recorded & PERF_SAMPLE_CPU))
        return fail(&pipeline->conversion->error,
                    "--cpu needs samples that say their CPU; record with -a, -C or --sample-cpu");
    if (settings->by_branch && !(recorded & PERF_SAMPLE_BRANCH_STACK))
        return fail(&pipeline->conversion->error,
                    "it has no branch stacks; record with perf record -b");
    if (settings->times.count || pipeline->conversion->needs & NEEDS_TIMES)
        pipeline->conversion->span = span_of_samples(pipeline);
    return has_script_fields(settings, recorded, &pipeline->conversion->error) &&
           settle_times(settings, pipeline->conversion->span, &pipeline->times,
                        &pipeline->conversion->error);
}

static void *begin_stream(const struct pipeline *pipeline, const struct stream *stream,
                          const struct symbolizer_options *options) {
    const struct settings *settings = pipeline->conversion->settings;
    const struct filter_options *filter = &settings->format.filter;
    if (stream->format->write_samples && (filter->hide_idle || filter->labels.count)) {
        error_set(stream->job.error, "format %s is written before %s", stream->format->name,
                  filter->hide_idle ? "idle threads are known, so it takes no --no-idle; use --tid"
                                    : "labels are known, so it takes no --where");
        return NULL;
    }
    if (stream->format->write_samples)
        return stream->format->write_samples->begin(pipeline->profile, &stream->job);
    if (pipeline->is_filtered || settings->times.count || settings->max_stack ||
        settings->format.stable || settings->own_code || settings->by_branch) {
        error_set(stream->job.error,
                  "format perf keeps every sample as it is, so it takes no filter");
        return NULL;
    }
    return rewriter_create(capture_info(pipeline->capture), options, stream->job.notes,
                           stream->job.error);
}

static bool start_stages(struct pipeline *pipeline, struct profile *profile) {
    struct conversion *conversion = pipeline->conversion;
    const struct settings *settings = conversion->settings;
    for (size_t i = 0; i < conversion->output_count; i++) {
        struct requested_output *requested = &conversion->outputs[i];
        if (needs_a_capture(requested->format))
            vector_push(&pipeline->streams,
                        (struct stream){requested->format,
                                        {&requested->options, &requested->output,
                                         &conversion->notes, &conversion->error}});
        pipeline->streams_samples |= requested->format->write_samples != NULL;
    }
    pipeline->profile = profile;
    if (conversion->needs & NEEDS_PROFILE)
        pipeline->collector = collector_create(profile, conversion->threads > 1);
    pipeline->is_filtered = filter_is_set(&settings->format.filter);
    filter_init(&pipeline->filter, &settings->format.filter, profile, &settings->format.naming);
    if (!check_options(pipeline))
        return false;
    own_code_init(&pipeline->own, &profile->locations);
    list_fields(pipeline);
    struct symbolizer_options options = {.search = settings->search,
                                         .detail = profile->detail,
                                         .naming =
                                             pipeline->streams_samples ? NAME_AT_ONCE : NAME_LAST,
                                         .threads = conversion->threads,
                                         .times = pipeline->times,
                                         .borrow_for_all = settings->borrow_stacks,
                                         .by_branch = settings->by_branch,
                                         .kept_fields = pipeline->kept_fields,
                                         .printed_fields = pipeline->printed_fields,
                                         .with_addresses = pipeline->streams_samples,
                                         .with_accesses = conversion->needs & NEEDS_ACCESSES,
                                         .with_run_id = conversion->needs & NEEDS_RUNS,
                                         .with_facts = settings->format.header};
    if (conversion->needs & NEEDS_PROFILE || pipeline->streams_samples)
        pipeline->symbolizer = symbolizer_create(capture_info(pipeline->capture), &options, profile,
                                                 (struct symbolizer_sinks){{take_sample, pipeline}},
                                                 &conversion->notes);
    vector_each (stream, &pipeline->streams)
        if (!(stream->state = begin_stream(pipeline, stream, &options)))
            return false;
    return true;
}

static void show_progress(struct pipeline *pipeline) {
    enum { FIRST_AFTER = 500 * 1000 * 1000, EVERY = 100 * 1000 * 1000 };
    uint64_t now = time_on(CLOCK_MONOTONIC);
    if (!pipeline->progress_due)
        pipeline->progress_due = now + FIRST_AFTER;
    if (now < pipeline->progress_due)
        return;
    pipeline->progress_due = now + EVERY;
    pipeline->progress_is_shown = true;
    fprintf(stderr, "\rprofconv: reading, %.0f%%", 100 * capture_progress(pipeline->capture));
}

static void feed_records(struct pipeline *pipeline) {
    bool shows_progress = pipeline->conversion->shows_progress && isatty(STDERR_FILENO) &&
                          !(pipeline->streams.count && isatty(STDOUT_FILENO));
    const struct record *record;
    for (size_t count = 0; (record = capture_next(pipeline->capture)); count++) {
        if (pipeline->symbolizer)
            symbolizer_feed(pipeline->symbolizer, record);
        bool all_failed = pipeline->streams.count &&
                          pipeline->streams.count == pipeline->conversion->output_count;
        vector_each (stream, &pipeline->streams) {
            if (stream->format->is_capture)
                rewriter_take(stream->state, record);
            all_failed &= output_failed(stream->job.output);
        }
        if (all_failed)
            break;
        if (shows_progress && count % 1024 == 0)
            show_progress(pipeline);
    }
    if (pipeline->progress_is_shown)
        fputs("\r\033[K", stderr);
}

static bool has_trace(const struct capture *capture) {
    size_t types;
    const struct record_count *counts = capture_record_counts(capture, &types);
    while (types--)
        if (counts[types].type == RECORD_TYPE_AUXTRACE)
            return true;
    return false;
}

static bool finish_stages(struct pipeline *pipeline) {
    bool done = true;
    if (pipeline->symbolizer)
        symbolizer_flush(pipeline->symbolizer);
    collector_finish(pipeline->collector);
    if (pipeline->symbolizer)
        symbolizer_finish(pipeline->symbolizer);
    vector_each (stream, &pipeline->streams) {
        if (stream->state && stream->format->is_capture)
            done &=
                rewriter_finish(stream->state, stream->job.output, stream->job.error) &&
                (!has_trace(pipeline->capture) ||
                 fail(stream->job.error, "it holds a hardware trace, which repacking would lose"));
        else if (stream->state)
            stream->format->write_samples->end(stream->state);
    }
    symbolizer_destroy(pipeline->symbolizer);
    filter_deinit(&pipeline->filter);
    own_code_deinit(&pipeline->own);
    vector_deinit(&pipeline->own_stack);
    vector_deinit(&pipeline->own_addresses);
    vector_deinit(&pipeline->kept_fields);
    vector_deinit(&pipeline->printed_fields);
    vector_deinit(&pipeline->streams);
    vector_deinit(&pipeline->times);
    return done;
}

enum exit_status run_pipeline(struct conversion *conversion, const struct input *input,
                              struct profile *profile) {
    struct pipeline pipeline = {.conversion = conversion,
                                .input = input,
                                .capture = capture_open(input, conversion->threads,
                                                        &conversion->notes, &conversion->error)};
    if (!pipeline.capture)
        return STATUS_UNUSABLE;
    bool started = start_stages(&pipeline, profile);
    if (started && !conversion->settings->format.header_only)
        feed_records(&pipeline);
    enum exit_status status = STATUS_DONE;
    if (!finish_stages(&pipeline) || !started ||
        capture_failed(pipeline.capture, &conversion->error)) {
        status = STATUS_UNUSABLE;
    } else if (capture_damage(pipeline.capture)) {
        error_set(&conversion->error, "%s", capture_damage(pipeline.capture));
        status = STATUS_DAMAGED;
    }
    capture_close(pipeline.capture);
    return status;
}
