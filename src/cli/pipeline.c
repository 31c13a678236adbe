#include "cli/pipeline.h"

#include <time.h>
#include <unistd.h>

#include "aggregate/collect/borrower.h"
#include "base/file.h"
#include "reader/capture.h"

struct stream {
    const struct stream_writer *writer;
    struct format_job job;
    void *state;
};

struct pipeline {
    struct errand *errand;
    struct capture *capture;
    struct symbolizer_options symbolizer_options;
    struct symbolizer *symbolizer;
    struct borrower *borrower;
    struct collector *collector;
    VECTOR(struct stream) streams;
    bool streams_samples;
    struct filter filter; /* for the streams; a profile is filtered as a whole */
    range_list times;
    uint64_t progress_due;
    bool progress_is_shown;
};

static void take_whole_sample(void *context, const struct sample *sample) {
    struct pipeline *pipeline = context;
    if (!ranges_have(&pipeline->times, sample->time))
        return;
    if (pipeline->collector)
        collector_take_sample(pipeline->collector, sample);
    if (!pipeline->streams_samples)
        return;
    const struct settings *settings = pipeline->errand->settings;
    if (filter_is_set(&settings->format.filter) && !filter_keeps_sample(&pipeline->filter, sample))
        return;
    struct sample shortened = *sample;
    if (settings->max_stack && shortened.depth > settings->max_stack)
        shortened.depth = settings->max_stack;
    vector_each (stream, &pipeline->streams)
        if (stream->writer->sample)
            stream->writer->sample(stream->state, &shortened);
}

static void take_sample(void *context, const struct sample *sample) {
    struct pipeline *pipeline = context;
    if (pipeline->borrower)
        borrower_take(pipeline->borrower, sample);
    else
        take_whole_sample(pipeline, sample);
}

static bool settle_times(struct pipeline *pipeline) {
    const struct capture_info *info = capture_info(pipeline->capture);
    const struct settings *settings = pipeline->errand->settings;
    uint64_t recorded = 0;
    vector_each (event, &info->events)
        recorded |= event->attr.sample_type;
    if ((settings->times.count || settings->time_quantum) && !(recorded & PERF_SAMPLE_TIME))
        return fail(&pipeline->errand->error, "its samples have no times");
    if (settings->format.filter.cpus.count && !(recorded & PERF_SAMPLE_CPU))
        return fail(&pipeline->errand->error,
                    "--cpu needs samples that say their CPU; record with -a, -C or --sample-cpu");
    double length = (double)(info->last_sample_time - info->first_sample_time);
    vector_each (span, &settings->times) {
        struct number_range range = {span->first, span->last};
        if (span->is_relative && !(length > 0 && length < 1e18))
            return fail(&pipeline->errand->error,
                        "it does not say how long it is, so give --time in seconds");
        if (span->is_relative)
            range = (struct number_range){
                info->first_sample_time + (uint64_t)(length * span->first_share),
                span->last_share >= 1
                    ? UINT64_MAX
                    : info->first_sample_time + (uint64_t)(length * span->last_share) - 1};
        vector_push(&pipeline->times, range);
    }
    return true;
}

static bool start_stages(struct pipeline *pipeline, struct profile *profile) {
    struct errand *errand = pipeline->errand;
    const struct settings *settings = errand->settings;
    const struct capture_info *info = capture_info(pipeline->capture);
    for (size_t i = 0; i < errand->delivery_count; i++) {
        struct delivery *delivery = &errand->deliveries[i];
        if (!delivery->format->stream)
            continue;
        vector_push(&pipeline->streams, (struct stream){delivery->format->stream,
                                                        {&delivery->options, &delivery->output,
                                                         &errand->notes, &errand->error},
                                                        NULL});
        pipeline->streams_samples |= delivery->format->stream->sample != NULL;
    }
    pipeline->borrower = borrower_create(info, &profile->locations, settings->borrow_stacks,
                                         (struct sample_sink){take_whole_sample, pipeline});
    pipeline->symbolizer_options = (struct symbolizer_options){
        .search = settings->search,
        .detail = profile->detail,
        .threads = errand->threads,
        .naming = pipeline->streams_samples || pipeline->borrower ? NAME_AT_ONCE : NAME_LAST};
    filter_init(&pipeline->filter, &settings->format.filter, profile, &settings->format.labels);
    if (errand->wants_profile || pipeline->streams_samples) {
        pipeline->symbolizer =
            symbolizer_create(info, &pipeline->symbolizer_options, &profile->locations,
                              (struct sample_sink){take_sample, pipeline}, &errand->notes);
    }
    if (errand->wants_profile)
        pipeline->collector = collector_create(
            profile, info, pipeline->symbolizer,
            &(struct collector_options){errand->wants_accesses, settings->format.header,
                                        settings->borrow_stacks, errand->threads > 1,
                                        settings->times.count});
    struct stream_source source = {info,
                                   &pipeline->symbolizer_options,
                                   pipeline->symbolizer,
                                   profile,
                                   settings->borrow_stacks,
                                   filter_is_set(&settings->format.filter) ||
                                       settings->times.count || settings->max_stack};
    vector_each (stream, &pipeline->streams)
        if (!(stream->state = stream->writer->begin(&source, &stream->job)))
            return false;
    return settle_times(pipeline);
}

static void show_progress(struct pipeline *pipeline) {
    enum { FIRST_AFTER = 500 * 1000 * 1000, EVERY = 100 * 1000 * 1000 };
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    uint64_t now = nanoseconds_of(time);
    if (!pipeline->progress_due)
        pipeline->progress_due = now + FIRST_AFTER;
    if (now < pipeline->progress_due)
        return;
    pipeline->progress_due = now + EVERY;
    pipeline->progress_is_shown = true;
    fprintf(stderr, "\rprofconv: reading, %.0f%%", 100 * capture_progress(pipeline->capture));
}

static void feed_records(struct pipeline *pipeline) {
    bool shows_progress = pipeline->errand->shows_progress && isatty(STDERR_FILENO) &&
                          !(pipeline->streams.count && isatty(STDOUT_FILENO));
    const struct record *record;
    for (size_t count = 0; (record = capture_next(pipeline->capture)); count++) {
        if (pipeline->symbolizer)
            symbolizer_feed(pipeline->symbolizer, record);
        if (pipeline->collector &&
            (record->type == PERF_RECORD_LOST || record->type == PERF_RECORD_LOST_SAMPLES))
            collector_take_loss(pipeline->collector, record);
        bool all_failed =
            pipeline->streams.count && pipeline->streams.count == pipeline->errand->delivery_count;
        vector_each (stream, &pipeline->streams) {
            if (stream->writer->record)
                stream->writer->record(stream->state, record);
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

static bool finish_stages(struct pipeline *pipeline) {
    bool done = true;
    if (pipeline->symbolizer)
        symbolizer_flush(pipeline->symbolizer);
    borrower_finish(pipeline->borrower);
    if (pipeline->symbolizer)
        modules_finish(symbolizer_modules(pipeline->symbolizer));
    if (pipeline->collector)
        collector_finish(pipeline->collector);
    vector_each (stream, &pipeline->streams)
        done &= stream->state && stream->writer->end(stream->state);
    symbolizer_destroy(pipeline->symbolizer);
    filter_deinit(&pipeline->filter);
    vector_deinit(&pipeline->streams);
    vector_deinit(&pipeline->times);
    return done;
}

enum exit_status run_pipeline(struct errand *errand, const struct input *input,
                              struct profile *profile) {
    struct pipeline pipeline = {
        .errand = errand,
        .capture = capture_open(input, errand->threads, &errand->notes, &errand->error)};
    if (!pipeline.capture)
        return STATUS_UNUSABLE;
    bool started = start_stages(&pipeline, profile);
    if (started && !errand->settings->format.header_only)
        feed_records(&pipeline);
    enum exit_status status = STATUS_DONE;
    if (!finish_stages(&pipeline) || !started || capture_failed(pipeline.capture, &errand->error)) {
        status = STATUS_UNUSABLE;
    } else if (capture_damage(pipeline.capture)) {
        error_set(&errand->error, "%s", capture_damage(pipeline.capture));
        status = STATUS_DAMAGED;
    }
    capture_close(pipeline.capture);
    return status;
}
