/*
 * Chrome's trace events, for Perfetto. Each sample becomes a stretch of its thread's time, and
 * stretches that touch share the slices of the callers that they have in common.
 */
#include "base/sort.h"
#include "formats/timeline.h"
#include "writer/json.h"

enum { MICROSECOND_DECIMALS = 3, MICROSECOND = 1000 };
/* Past the ids that Linux gives, for threads that have none of their own. */
enum { FIRST_SPARE_ID = 1 << 23 };
/* Overlaps of more than one part in this many are not a matter of jitter. */
enum { TOLERATED_OVERLAP = 4 };

struct span_of_time {
    uint64_t start, end;
    uint32_t stack;
};

struct trace {
    const struct format_options *options;
    struct timeline timeline;
    struct json json;
    uint64_t interval;
    bool has_overlaps;

    /* Of the thread that is being written. */
    const struct timeline_thread *thread;
    int64_t pid, tid;
    VECTOR(struct span_of_time) spans; /* in order, and apart */
    stack_path open;                   /* the outermost first */
    stack_path entered;
};

static uint64_t later(uint64_t a, uint64_t b) {
    return a > b ? a : b;
}

static uint64_t earlier(uint64_t a, uint64_t b) {
    return a < b ? a : b;
}

static void add_span(struct trace *trace, const struct moment *sample, uint64_t start,
                     uint64_t end) {
    if (start < end)
        vector_push(&trace->spans, (struct span_of_time){start, end, sample->stack});
}

static uint64_t end_of(const struct moment *sample) {
    return time_after(sample->start, sample->weight.period);
}

/* Clocks fire a little early or late, so a gap of under half a sample is none. */
static void lay_out_samples(struct trace *trace) {
    enum period_kind periods = trace->timeline.periods;
    uint64_t reached = 0;
    vector_each (sample, &trace->thread->samples) {
        uint64_t end = periods == PERIODS_NOT_TIMES ? sample->start : end_of(sample);
        uint64_t start =
            periods == PERIODS_NOT_TIMES ? end - earlier(trace->interval, end) : sample->start;
        uint64_t jitter = trace->spans.count && periods != PERIODS_IMPORTED ? (end - start) / 2 : 0;
        add_span(trace, sample, start < time_after(reached, jitter) ? reached : start, end);
        reached = later(reached, end);
    }
}

/* Going backward through `wall`: what is left, and where that must end. */
struct wall_layout {
    size_t unplaced; /* the waits among the samples before this place */
    uint64_t limit;
};

/* Adds the waits that reach `time`, and returns where the one before them ends. */
static uint64_t add_waits_from(struct trace *trace, struct wall_layout *layout, uint64_t time) {
    for (; layout->unplaced; layout->unplaced--) {
        const struct moment *wait = &trace->thread->samples.items[layout->unplaced - 1];
        if (!wait->is_wait)
            continue;
        if (end_of(wait) < earlier(time, layout->limit))
            return end_of(wait);
        add_span(trace, wait, wait->start, earlier(end_of(wait), layout->limit));
        layout->limit = earlier(wait->start, layout->limit);
    }
    return 0;
}

/* The times of waits are exact. Sampled time on a CPU keeps its length, and flows around them. */
static void lay_out_wall(struct trace *trace) {
    const moment_list *samples = &trace->thread->samples;
    struct wall_layout layout = {samples->count, UINT64_MAX};
    for (size_t i = samples->count; i--;) {
        const struct moment *sample = &samples->items[i];
        uint64_t end = end_of(sample), left = sample->is_wait ? 0 : sample->weight.period;
        while (left && end) {
            uint64_t last_wait_end = add_waits_from(trace, &layout, end);
            if (layout.limit < time_after(end, sample->weight.period))
                end = layout.limit;
            layout.limit = end - earlier(left, end - last_wait_end);
            add_span(trace, sample, layout.limit, end);
            left -= end - layout.limit;
            end = layout.limit;
        }
    }
    add_waits_from(trace, &layout, 0);
    vector_sort_by_key(&trace->spans);
}

/* As when several threads have no ids. */
static bool has_overlaps(const moment_list *samples) {
    uint64_t reached = 0, overlap = 0, total = 0;
    vector_each (sample, samples) {
        overlap += earlier(later(reached, sample->start), end_of(sample)) - sample->start;
        total += sample->weight.period;
        reached = later(reached, end_of(sample));
    }
    return overlap > total / TOLERATED_OVERLAP;
}

/* Stacks lie side by side in their bucket, or all in one row, as wide as they are heavy. */
static void lay_out_by_weight(struct trace *trace) {
    const moment_list *samples = &trace->thread->samples;
    uint64_t reached = 0, quantum = trace->timeline.quantum;
    for (size_t first = 0, end = 0; first < samples->count; first = end) {
        uint64_t start = samples->items[first].start, total = 0;
        for (; end < samples->count && samples->items[end].start == start; end++)
            total += format_weight(trace->options, samples->items[end].weight);
        reached = later(reached, start);
        for (size_t i = first; i < end; i++) {
            unsigned __int128 length = format_weight(trace->options, samples->items[i].weight);
            if (trace->timeline.unit != UNIT_NANOSECONDS)
                length = quantum ? length * quantum / later(total, 1) : length * MICROSECOND;
            uint64_t from = reached;
            reached = time_after(from, length < UINT64_MAX ? (uint64_t)length : UINT64_MAX);
            add_span(trace, &samples->items[i], from, reached);
        }
    }
}

static void open_event(struct trace *trace, const char *phase, const char *name) {
    json_open_object(&trace->json, NULL);
    json_text(&trace->json, "ph", phase);
    json_text(&trace->json, "name", name);
    json_text(&trace->json, "cat", *phase == 'M' ? "__metadata" : "stack");
    json_signed(&trace->json, "pid", trace->pid);
    json_signed(&trace->json, "tid", trace->tid);
}

static void write_metadata(struct trace *trace, const char *name, const char *key,
                           const char *text) {
    if (!*text)
        return;
    open_event(trace, "M", name);
    json_number(&trace->json, "ts", 0);
    json_open_object(&trace->json, "args");
    json_text(&trace->json, key, text);
    json_close_object(&trace->json);
    json_close_object(&trace->json);
}

/* Unlike a start and a length, edges nest whatever a reader's rounding does to them. */
static void write_edge(struct trace *trace, const char *phase, uint32_t stack, uint64_t time) {
    const struct naming *naming = &trace->timeline.naming;
    name_id name = trace->thread->stacks.items[stack].name;
    open_event(trace, phase, naming_text(naming, naming->all.items[name].text));
    json_scaled(&trace->json, "ts", time, MICROSECOND_DECIMALS);
    json_close_object(&trace->json);
}

/* Stacks are numbered depth first, so of two that differ, the higher is no caller of the other. */
static void change_stack(struct trace *trace, uint32_t stack, uint64_t time) {
    stack_path *open = &trace->open, *entered = &trace->entered;
    while (open->count ? vector_last(open) != stack : stack != NOT_FOUND) {
        if (open->count && (stack == NOT_FOUND || vector_last(open) > stack)) {
            write_edge(trace, "E", open->items[--open->count], time);
        } else {
            vector_push(entered, stack);
            stack = trace->thread->stacks.items[stack].callers;
        }
    }
    while (entered->count) {
        stack = entered->items[--entered->count];
        vector_push(open, stack);
        write_edge(trace, "B", stack, time);
    }
}

static void write_slices(struct trace *trace) {
    uint64_t reached = 0;
    for (size_t i = 0; i < trace->spans.count && !output_failed(trace->json.output); i++) {
        struct span_of_time span = trace->spans.items[i];
        if (span.start != reached)
            change_stack(trace, NOT_FOUND, reached);
        change_stack(trace, span.stack, span.start);
        reached = span.end;
    }
    change_stack(trace, NOT_FOUND, reached);
}

static void write_thread(struct trace *trace, size_t place) {
    const struct timeline *timeline = &trace->timeline;
    const struct timeline_thread *thread = trace->thread = &timeline->threads.items[place];
    bool starts_process = !place || thread[-1].pid != thread->pid;
    bool has_own_id = thread->tid != NO_ID && (starts_process || thread[-1].tid != thread->tid);
    trace->pid = thread->pid == NO_ID ? FIRST_SPARE_ID : thread->pid;
    trace->tid = has_own_id ? thread->tid : FIRST_SPARE_ID + (int64_t)place;
    if (starts_process) {
        write_metadata(trace, "process_name", "name",
                       naming_text(&timeline->naming, thread->process));
        write_metadata(trace, "process_labels", "labels", timeline->title);
    }
    write_metadata(trace, "thread_name", "name", naming_text(&timeline->naming, thread->name));
    trace->spans.count = 0;
    if (timeline->quantum != EXACT_TIMES)
        lay_out_by_weight(trace);
    else if (timeline->periods == PERIODS_OF_WALL)
        lay_out_wall(trace);
    else
        lay_out_samples(trace);
    if (timeline->quantum == EXACT_TIMES && timeline->periods != PERIODS_NOT_TIMES)
        trace->has_overlaps |= has_overlaps(&thread->samples);
    write_slices(trace);
}

static void note_what_is_not_exact(const struct trace *trace, struct notes *notes) {
    const struct timeline *timeline = &trace->timeline;
    if (!timeline->threads.count)
        return;
    if (timeline->quantum > EXACT_TIMES)
        note(notes, "within each step of time, stacks are in the order of their names");
    else if (timeline->quantum && timeline->periods == PERIODS_NOT_TIMES)
        note(notes, "%s is not a time, so each sample is drawn as long as the usual interval",
             timeline->selection.name);
    else if (!timeline->quantum && timeline->unit != UNIT_NANOSECONDS)
        note(notes, "a microsecond of the trace stands for a weight of 1");
    if (trace->has_overlaps)
        note(notes, "samples of one thread overlap in time, so slices were moved or shortened");
}

static bool write_trace(const struct profile *profile, const struct format_job *job) {
    struct trace trace = {job->options};
    struct json *json = &trace.json;
    if (!timeline_init(&trace.timeline, profile, job, GROUP_BY_NAME, false))
        return false;
    trace.interval = timeline_interval(&trace.timeline);
    json_begin(json, job->output, JSON_COMPACT);
    json_open_array(json, "traceEvents");
    for (size_t place = 0; place < trace.timeline.threads.count; place++)
        write_thread(&trace, place);
    json_close_array(json);
    json_open_object(json, "otherData");
    json_text(json, "event", trace.timeline.title);
    json_close_object(json);
    json_end(json);
    output_char(job->output, '\n');
    note_what_is_not_exact(&trace, job->notes);
    vector_deinit(&trace.spans);
    vector_deinit(&trace.open);
    vector_deinit(&trace.entered);
    timeline_deinit(&trace.timeline);
    return true;
}

const struct format trace_format = {"trace",
                                    ".trace.json",
                                    "nested slices of each thread's time, for Perfetto",
                                    .write = write_trace,
                                    .needs = NEEDS_TIMES,
                                    .traits = FORMAT_HAS_ONE_EVENT};
