#include "runtimes/runtimes.h"

#include <stdatomic.h>
#include <sys/mman.h>

#include "base/file.h"
#include "perfdata/decode.h"
#include "perfdata/encode.h"
#include "runtimes/processes.h"

/* A reading within this many nanoseconds is that of a thread that gave way to the reader. */
enum { PROMPT = 150 * 1000 };

struct language_totals {
    const char *runtime;
    uint32_t listed; /* functions that the capture has */
    uint64_t samples, missed;
};

struct runtimes {
    const struct capture_info *info;
    struct wakeup_request wakeups;
    atomic_uint found;
    pthread_mutex_t lock; /* for the rest */
    struct runtime_processes processes;
    struct language_totals languages[LANGUAGES];
    runtime_reading taken, kept;
    uint64_t kept_for; /* the time of its sample */
    int32_t kept_tid;
    frame_list frames;
};

struct runtimes *runtimes_create(const struct capture_info *info, struct wakeup_request wakeups) {
    struct runtimes *runtimes = allocate(1, sizeof *runtimes);
    *runtimes = (struct runtimes){info, wakeups};
    mutex_init_inheriting(&runtimes->lock);
    return runtimes;
}

void runtimes_destroy(struct runtimes *runtimes, struct notes *notes) {
    if (!runtimes)
        return;
    processes_deinit(&runtimes->processes, notes);
    for (enum language language = 0; language < LANGUAGES; language++) {
        const struct language_totals *totals = &runtimes->languages[language];
        double missed = percent_of(totals->missed, totals->samples);
        if (missed >= 1)
            note(notes,
                 "%.1f%% of the samples in %s could not be read in time, and show [not read]",
                 missed, totals->runtime);
    }
    vector_deinit(&runtimes->taken);
    vector_deinit(&runtimes->kept);
    vector_deinit(&runtimes->frames);
    free(runtimes);
}

static void request_wakeups(struct runtimes *runtimes) {
    if (runtimes->wakeups.wake_per_sample)
        runtimes->wakeups.wake_per_sample(runtimes->wakeups.context);
    runtimes->wakeups.wake_per_sample = NULL;
}

/* Files are opened outside the lock, since readers that wait for it hold up the workload. */
void runtimes_follow(struct runtimes *runtimes, const struct record *record) {
    struct runtime_instance instance = recognise_runtime(&runtimes->processes, record);
    pthread_mutex_lock(&runtimes->lock);
    if (!instance.runtime) {
        processes_follow(&runtimes->processes, record);
    } else if (processes_add(&runtimes->processes, record, instance)) {
        runtimes->found++;
        if (instance.runtime->reader.reads_every_sample)
            request_wakeups(runtimes);
    }
    pthread_mutex_unlock(&runtimes->lock);
}

unsigned runtimes_found(const struct runtimes *runtimes) {
    return runtimes ? runtimes->found : 0;
}

bool runtimes_have(struct runtimes *runtimes, int32_t pid) {
    pthread_mutex_lock(&runtimes->lock);
    bool has = find_process(&runtimes->processes, pid);
    pthread_mutex_unlock(&runtimes->lock);
    return has;
}

void runtimes_fall_back(const struct runtimes *runtimes) {
    vector_each (denied, &runtimes->processes.denied)
        denied->fall_back(denied->pid);
}

static void put_reading(struct runtimes *runtimes, const struct record *sample,
                        byte_list *records) {
    size_t start = begin_record(records, RECORD_TYPE_READING, 0);
    put_u64(records, runtimes->taken.count);
    put_bytes(records, runtimes->taken.items, runtimes->taken.count * sizeof(uint64_t));
    end_with_trailer(records, start, &runtimes->info->events.items[0].attr,
                     (struct stamp){0, sample->time - 1, {sample->pid, sample->tid}});
}

static void read_sample(struct runtimes *runtimes, const struct record *sample, uint64_t now,
                        byte_list *records) {
    const struct runtime_process *process = find_process(&runtimes->processes, sample->pid);
    if (!process)
        return;
    enum read_result result = process->instance.runtime->reader.read(
        process->instance.state, sample, (struct read_time){now, sample->time + PROMPT > now},
        &runtimes->taken);
    if (result != READ_NEEDLESS)
        request_wakeups(runtimes);
    if (result == READ_DONE)
        put_reading(runtimes, sample, records);
}

void runtimes_read(struct runtimes *runtimes, byte_list *records, size_t start) {
    if (!runtimes || !runtimes->found)
        return;
    uint64_t now = time_on(runtimes->info->events.items[0].attr.clockid);
    pthread_mutex_lock(&runtimes->lock);
    for (size_t end = records->count; start < end;) {
        struct record record;
        struct cursor rest =
            cursor_over((struct bytes){records->items + start, end - start}, false);
        struct bytes raw = take_record(&rest, &record.type);
        start += raw.size;
        if (record.type == PERF_RECORD_SAMPLE && decode_record(runtimes->info, raw, &record) &&
            record.sample.stack.size)
            read_sample(runtimes, &record, now, records);
    }
    pthread_mutex_unlock(&runtimes->lock);
}

void runtimes_take(struct runtimes *runtimes, const struct record *record) {
    if ((record->type == PERF_RECORD_EXIT || record->type == PERF_RECORD_COMM) &&
        record->pid == record->tid) {
        pthread_mutex_lock(&runtimes->lock);
        processes_take_end(&runtimes->processes, record);
        pthread_mutex_unlock(&runtimes->lock);
    }
    if (record->type != RECORD_TYPE_READING)
        return;
    struct cursor body = cursor_over(record->raw, false);
    cursor_skip(&body, sizeof(struct perf_event_header));
    uint64_t count = cursor_u64(&body);
    runtimes->kept.count = 0;
    vector_append(&runtimes->kept, body.next, count);
    runtimes->kept_for = record->time + 1;
    runtimes->kept_tid = record->tid;
}

static void list_new_functions(struct runtimes *runtimes, struct runtime_process *process,
                               enum language language, uint64_t time, byte_list *records) {
    const struct perf_event_attr *attr = &runtimes->info->events.items[0].attr;
    const struct interner *texts = &runtimes->processes.catalog.texts[language];
    struct map_record map = {listed_address(language, 0), 1ULL << LANGUAGE_SHIFT,
                             .path = object_of_language(language), .protection = PROT_EXEC};
    if (!process->is_mapped)
        put_map(records, attr, process->pid, time, &map);
    process->is_mapped = true;
    while (runtimes->languages[language].listed < texts->strings.count) {
        uint32_t number = ++runtimes->languages[language].listed;
        char *path = format_text("%s %s", object_of_language(language), text_of(texts, number));
        put_map(records, attr, 0, time,
                &(struct map_record){listed_address(language, number), 1 << FUNCTION_SHIFT,
                                     .path = path});
        free(path);
    }
}

static void join_frames(struct runtimes *runtimes, struct runtime_process *process,
                        struct resolved_record *sample, struct registry *registry,
                        byte_list *records) {
    const struct runtime *runtime = process->instance.runtime;
    bool was_read =
        runtimes->kept_for == sample->record->time && runtimes->kept_tid == sample->record->tid;
    runtimes->frames.count = 0;
    enum join_result result = runtime->reader.join(
        process->instance.state,
        &(struct stack_join){sample, sample->addresses + sample->first_unwound,
                             sample->depth - sample->first_unwound,
                             was_read ? &runtimes->kept : NULL, registry, &runtimes->frames});
    if (runtimes->frames.count) {
        sample->addresses = runtimes->frames.items;
        sample->depth = (uint32_t)runtimes->frames.count;
        sample->first_unwound = 0;
    }
    if (runtime->reader.language == NO_LANGUAGE)
        return;
    struct language_totals *totals = &runtimes->languages[runtime->reader.language];
    totals->runtime = runtime->name;
    totals->samples += result != JOIN_NEEDLESS;
    totals->missed += result == JOIN_MISSED;
    list_new_functions(runtimes, process, runtime->reader.language, sample->record->time, records);
}

void runtimes_rewrite(void *context, struct resolved_record *sample, struct registry *registry,
                      byte_list *records) {
    struct runtimes *runtimes = context;
    if (!runtimes->found || sample->first_unwound >= sample->depth)
        return;
    pthread_mutex_lock(&runtimes->lock);
    struct runtime_process *process =
        find_process_at(&runtimes->processes, sample->record->pid, sample->record->time);
    if (process)
        join_frames(runtimes, process, sample, registry, records);
    pthread_mutex_unlock(&runtimes->lock);
}
