#include "symbolize/symbolizer.h"

#include "base/sort.h"
#include "reader/decode.h"

enum { MOST_AWAITING = 4096 };

/* The last value of a counter that samples read. */
struct counter {
    uint64_t id;
    int64_t tid; /* an inherited counter counts for each thread apart */
    uint64_t value;
};

struct awaiting_sample {
    struct sample sample; /* owns its frames */
    uint64_t cookie;
};

struct symbolizer {
    const struct capture_info *info;
    struct sample_sink sink;
    struct notes *notes;
    struct modules modules;
    struct threads threads;
    struct stack_builder builder;
    TABLE(struct counter) counters;
    VECTOR(struct awaiting_sample) awaiting;
};

struct symbolizer *symbolizer_create(const struct capture_info *info,
                                     const struct symbolizer_options *options,
                                     struct locations *locations, struct sample_sink sink,
                                     struct notes *notes) {
    struct symbolizer *symbolizer = allocate(1, sizeof *symbolizer);
    *symbolizer = (struct symbolizer){
        .info = info, .sink = sink, .notes = notes, .threads.names = &locations->strings};
    modules_init(&symbolizer->modules, info, options, locations, notes);
    stack_builder_init(&symbolizer->builder, &symbolizer->modules);
    return symbolizer;
}

void symbolizer_destroy(struct symbolizer *symbolizer) {
    if (!symbolizer)
        return;
    vector_each (awaiting, &symbolizer->awaiting)
        free((void *)awaiting->sample.frames);
    vector_deinit(&symbolizer->awaiting);
    table_deinit(&symbolizer->counters);
    stack_builder_deinit(&symbolizer->builder);
    threads_deinit(&symbolizer->threads);
    modules_deinit(&symbolizer->modules, symbolizer->notes);
    free(symbolizer);
}

static void aim_builder(struct symbolizer *symbolizer, const struct sample *sample) {
    const struct threads *threads = &symbolizer->threads;
    symbolizer->builder.process =
        &threads->processes.items[threads->all.items[sample->thread].process];
    symbolizer->builder.time = sample->time;
}

/* Hands on the waiting samples of the record's thread, or with NULL all of them as they are. */
static void release_awaiting(struct symbolizer *symbolizer, const struct record *record) {
    struct stack_builder *builder = &symbolizer->builder;
    size_t kept = 0;
    vector_each (awaiting, &symbolizer->awaiting) {
        struct sample sample = awaiting->sample;
        if (record && record->tid != sample.tid) {
            symbolizer->awaiting.items[kept++] = *awaiting;
            continue;
        }
        if (record && record->deferred.cookie == awaiting->cookie) {
            aim_builder(symbolizer, &sample);
            memcpy(builder->frames, sample.frames, sample.depth * sizeof *sample.frames);
            builder->depth = sample.depth;
            append_deferred_chain(builder, record->deferred.chain);
            sample.frames = builder->frames;
            sample.depth = builder->depth;
        }
        symbolizer->sink.take(symbolizer->sink.context, &sample);
        free((void *)awaiting->sample.frames);
    }
    symbolizer->awaiting.count = kept;
}

void symbolizer_flush(struct symbolizer *symbolizer) {
    release_awaiting(symbolizer, NULL);
}

static void deliver(struct symbolizer *symbolizer, struct sample sample) {
    if (!symbolizer->builder.awaits_user_part) {
        symbolizer->sink.take(symbolizer->sink.context, &sample);
        return;
    }
    if (symbolizer->awaiting.count == MOST_AWAITING)
        symbolizer_flush(symbolizer);
    size_t size = sample.depth * sizeof *sample.frames;
    sample.frames = memcpy(allocate(size, 1), sample.frames, size);
    vector_push(&symbolizer->awaiting,
                (struct awaiting_sample){sample, symbolizer->builder.cookie});
}

static void deliver_counters(struct symbolizer *symbolizer, struct sample sample,
                             struct cursor counters, const struct perf_event_attr *attr) {
    const struct capture_info *info = symbolizer->info;
    struct counter read = {.tid = attr->inherit ? sample.tid : NO_ID};
    for (uint64_t value;
         counters.left && next_counter(&counters, attr->read_format, &read.id, &value);) {
        uint32_t known = table_find(&info->ids, &read.id, sizeof read.id);
        struct counter *last =
            table_get(&symbolizer->counters, &read, offsetof(struct counter, value));
        sample.period = value >= last->value ? value - last->value : value;
        last->value = value;
        if (known == NOT_FOUND || !sample.period)
            continue;
        sample.event = info->ids.items[known].event;
        deliver(symbolizer, sample);
    }
}

static void take_sample(struct symbolizer *symbolizer, const struct record *record) {
    struct stack_builder *builder = &symbolizer->builder;
    const struct perf_event_attr *attr = &symbolizer->info->events.items[record->event].attr;
    struct sample sample = {.event = record->event,
                            .pid = record->pid,
                            .tid = record->tid,
                            .cpu = record->cpu,
                            .thread = threads_find(&symbolizer->threads, record->pid, record->tid),
                            .time = record->time,
                            .period = record->sample.period,
                            .frames = builder->frames,
                            .data = record->sample.data};
    sample.comm = symbolizer_thread_name(symbolizer, sample.thread);
    aim_builder(symbolizer, &sample);
    build_stack(builder, record);
    sample.depth = builder->depth;
    sample.cut = builder->cut;
    if (record->sample.counters.left && attr->read_format & PERF_FORMAT_ID &&
        symbolizer->info->ids.count)
        deliver_counters(symbolizer, sample, record->sample.counters, attr);
    else
        deliver(symbolizer, sample);
}

static void take_mapping(struct symbolizer *symbolizer, const struct record *record) {
    struct stack_builder *builder = &symbolizer->builder;
    unsigned mode = record->misc & PERF_RECORD_MISC_CPUMODE_MASK;
    if (mode >= PERF_RECORD_MISC_GUEST_KERNEL)
        return;
    struct mapping mapping = modules_map(&symbolizer->modules, record);
    if (mapping.module && mapping.module->kind == OBJECT_KERNEL)
        builder->kernel_image = mapping;
    else if (mode == PERF_RECORD_MISC_KERNEL || record->type == PERF_RECORD_KSYMBOL)
        address_space_map(&builder->kernel_space, mapping, &builder->last_generation);
    else
        address_space_map(&threads_process(&symbolizer->threads, record->pid)->space, mapping,
                          &builder->last_generation);
}

void symbolizer_feed(struct symbolizer *symbolizer, const struct record *record) {
    switch (record->type) {
    case PERF_RECORD_SAMPLE:
        take_sample(symbolizer, record);
        break;
    case PERF_RECORD_MMAP:
    case PERF_RECORD_MMAP2:
    case PERF_RECORD_KSYMBOL:
        take_mapping(symbolizer, record);
        break;
    case PERF_RECORD_COMM:
    case PERF_RECORD_FORK:
    case PERF_RECORD_EXIT:
        threads_follow(&symbolizer->threads, record);
        break;
    case RECORD_TYPE_DEFERRED_CHAIN:
        release_awaiting(symbolizer, record);
        break;
    default:
        break;
    }
}

struct modules *symbolizer_modules(struct symbolizer *symbolizer) {
    return &symbolizer->modules;
}

const struct stack_builder *symbolizer_stack(const struct symbolizer *symbolizer) {
    return &symbolizer->builder;
}

string_id symbolizer_thread_name(const struct symbolizer *symbolizer, uint32_t thread) {
    return symbolizer->threads.all.items[thread].name;
}

string_id symbolizer_process_name(const struct symbolizer *symbolizer, uint32_t thread) {
    const struct threads *threads = &symbolizer->threads;
    uint32_t main_thread = threads->processes.items[threads->all.items[thread].process].main_thread;
    return symbolizer_thread_name(symbolizer, main_thread == NOT_FOUND ? thread : main_thread);
}

const struct address_space *symbolizer_space(struct symbolizer *symbolizer, int32_t pid) {
    return threads_process(&symbolizer->threads, pid)->space;
}

/* A binary's data follows its code, so the nearest code below an address tells whose it may be. */
const char *symbolizer_variable(struct symbolizer *symbolizer, int32_t pid, uint64_t address) {
    const struct address_space *space = symbolizer_space(symbolizer, pid);
    for (size_t after = space ? vector_count_up_to(&space->mappings, address) : 0; after; after--) {
        const struct mapping *code = &space->mappings.items[after - 1];
        if (code->is_executable && code->module->kind == OBJECT_USER)
            return modules_variable(&symbolizer->modules, code->module,
                                    mapping_offset(code, address));
    }
    return NULL;
}

struct source_frame symbolizer_source_line(struct symbolizer *symbolizer,
                                           const struct sample *sample) {
    struct modules *modules = &symbolizer->modules;
    uint64_t address = sample->frames[0].address;
    const struct mapping *code =
        address_space_find(symbolizer_space(symbolizer, sample->pid), address);
    if (!code && address >= symbolizer->builder.kernel_image.start &&
        address < symbolizer->builder.kernel_image.end)
        code = &symbolizer->builder.kernel_image;
    modules->frames.count = 0;
    if (code)
        module_frames(code->module, &modules->sources, mapping_offset(code, address), sample->time,
                      DETAIL_LINES, &modules->frames);
    /* The line of an atomic operation's header would say nothing of the program. */
    while (modules->frames.count > 1 && vector_last(&modules->frames).file &&
           strstr(vector_last(&modules->frames).file, "/include/c++/"))
        modules->frames.count--;
    return modules->frames.count ? vector_last(&modules->frames) : (struct source_frame){0};
}
