#include "record/capture_writer.h"

#include <stdatomic.h>

#include "base/parallel.h"
#include "base/queue.h"
#include "perfdata/decode.h"
#include "perfdata/switches.h"
#include "reader/sorter.h"
#include "record/estimator.h"
#include "record/file_versions.h"
#include "record/running.h"
#include "runtimes/dump_buffers.h"

enum {
    MOST_BATCHES = 1 << 16,
    MOST_BYTES_WAITING = 512 << 20,
    ROUNDS_IN_A_FLUSH = 4,
    MOST_THREADS = 4
};

struct batch {
    struct bytes records;
    bool ends_round;
};

struct capture_writer {
    const struct capture_info *info;
    const struct plan *plan;
    const struct record_options *options;
    struct notes *notes;
    bool *keeps_stack_copy;
    struct repacker *repacker;
    struct sorter *sorter;
    struct record_observers observers;
    struct estimator estimator;
    dump_buffers dumps;
    file_versions versions;
    uint64_t lost, rounds;
    struct build_id vdso_id;
    byte_list kernel_maps;
    atomic_bool has_kernel_maps;
    struct error failure;

    struct task task;
    struct queue batches;
    atomic_size_t bytes_waiting;
    atomic_bool has_failed;
};

/*
 * With a page of a file the kernel maps those around it, unless they are not cached or another
 * process has them locked just then. So the number of such faults is not the program's own.
 */
static bool is_fault_in_file(struct capture_writer *writer, const struct record *record) {
    const struct mapping *mapping =
        address_space_find(symbolizer_space(repacker_symbolizer(writer->repacker), record->pid),
                           record->sample.data.address);
    return mapping && (mapping->mapped->map.inode || mapping->mapped->map.build_id.size);
}

static void show_to_clock(struct capture_writer *writer, const struct record *record) {
    run_clock_take(writer->observers.clock, record);
    if (record->type == PERF_RECORD_SAMPLE && !record->event &&
        is_clock_event(&writer->plan->events.items->attr) &&
        (record->misc & PERF_RECORD_MISC_CPUMODE_MASK) == PERF_RECORD_MISC_USER)
        writer->observers.clock->sampled_user += record->sample.period;
}

static void take_in_order(struct capture_writer *writer) {
    for (struct record record; sorter_next(writer->sorter, &record);) {
        if (writer->observers.clock)
            show_to_clock(writer, &record);
        if (writer->observers.runtimes)
            runtimes_take(writer->observers.runtimes, &record);
        if (record.type == RECORD_TYPE_READING ||
            (record.type == PERF_RECORD_SWITCH && !writer->options->with_wall))
            continue;
        if (record.type == PERF_RECORD_SAMPLE && writer->plan->drops_file_faults &&
            is_fault_in_file(writer, &record))
            continue;
        if (record.type == PERF_RECORD_LOST)
            writer->lost += record.lost;
        if (record.type == PERF_RECORD_SAMPLE && writer->plan->estimates_accesses && !record.event)
            estimate_access(&writer->estimator, &record);
        repacker_take(writer->repacker, &record);
        if (record.type == PERF_RECORD_MMAP2 && !writer->options->no_runtimes)
            dump_buffers_see(&writer->dumps, repacker_symbolizer(writer->repacker), &record);
    }
}

/* The kernel gives the vDSO no build id, and a capture that is cut off has no list of them. */
static void add_build_id(struct bytes raw, struct build_id id) {
    enum { ID_OFFSET = 40 };
    uint8_t *record = (uint8_t *)raw.data;
    ((struct perf_event_header *)record)->misc |= PERF_RECORD_MISC_MMAP_BUILD_ID;
    memcpy(mempcpy(record + ID_OFFSET, (uint8_t[4]){id.size}, 4), id.bytes, sizeof id.bytes);
}

/* A file is opened now, out of turn, while its process is most likely still there. */
static void open_mapped(struct capture_writer *writer, struct record *record) {
    struct map_record *map = &record->map;
    if (writer->vdso_id.size && map->start > UINT32_MAX && !strcmp(map->path, "[vdso]"))
        add_build_id(record->raw, map->build_id = writer->vdso_id);
    mark_file_version(&writer->versions, record);
    registry_map(symbolizer_registry(repacker_symbolizer(writer->repacker)), record);
    environment_see(writer->observers.environment, record);
}

static void open_early(void *context, uint32_t type, struct bytes raw) {
    struct capture_writer *writer = context;
    struct record record;
    struct runtimes *runtimes = writer->observers.runtimes;
    if ((type != PERF_RECORD_MMAP2 && type != PERF_RECORD_FORK && type != PERF_RECORD_COMM) ||
        !decode_record(writer->info, raw, &record))
        return;
    if (runtimes)
        runtimes_follow(runtimes, &record);
    if (type == PERF_RECORD_MMAP2)
        open_mapped(writer, &record);
}

static void take_batch(struct capture_writer *writer, struct batch batch) {
    if (!sorter_feed(writer->sorter, (struct block){batch.records, BLOCK_ALLOCATED, 0},
                     batch.ends_round, (struct record_watcher){open_early, writer},
                     &writer->failure))
        writer->has_failed = true;
    take_in_order(writer);
    dump_buffers_read(&writer->dumps, repacker_symbolizer(writer->repacker));
    if (batch.ends_round && writer->observers.clock)
        run_clock_poll(writer->observers.clock);
    if (batch.ends_round && ++writer->rounds % ROUNDS_IN_A_FLUSH == 0 &&
        !repacker_flush(writer->repacker))
        writer->has_failed = true;
}

static void list_kernel_maps(void *context) {
    struct capture_writer *writer = context;
    byte_list *known = writer->observers.memory ? &writer->observers.memory->kernel_maps : NULL;
    if (known && !known->count)
        put_kernel_maps(known, &writer->plan->tracker);
    if (known)
        put_bytes(&writer->kernel_maps, known->items, known->count);
    else
        put_kernel_maps(&writer->kernel_maps, &writer->plan->tracker);
    writer->has_kernel_maps = true;
}

/* Waits for them. */
static void take_kernel_maps(struct capture_writer *writer, struct task *listing) {
    task_wait(listing);
    take_batch(writer, (struct batch){bytes_of(&writer->kernel_maps), false});
}

static void write_all(void *context) {
    struct capture_writer *writer = context;
    byte_list earlier = {0};
    bool samples_kernel = false;
    vector_each (event, &writer->plan->events)
        samples_kernel |= !event->attr.exclude_kernel;
    if (!follows_workload(writer->options))
        put_running_tasks(&earlier, &writer->plan->tracker, writer->options);
    take_batch(writer, (struct batch){bytes_of(&earlier), false});
    /* The kernel is slow to list its symbols. Meanwhile binaries are opened, but no round ends. */
    struct task listing = {0};
    if (samples_kernel)
        task_start(&listing, true, list_kernel_maps, writer);
    for (struct batch batch; queue_take(&writer->batches, &batch);) {
        if (listing.run && (writer->has_kernel_maps || !listing.has_thread))
            take_kernel_maps(writer, &listing);
        take_batch(writer, (struct batch){batch.records, batch.ends_round && !listing.run});
        writer->bytes_waiting -= batch.records.size;
    }
    if (listing.run)
        take_kernel_maps(writer, &listing);
    sorter_end_input(writer->sorter);
    take_in_order(writer);
    dump_buffers_read(&writer->dumps, repacker_symbolizer(writer->repacker));
    vector_deinit(&writer->dumps);
}

struct capture_writer *capture_writer_start(const struct capture_info *info,
                                            const struct plan *plan,
                                            const struct record_options *options, int descriptor,
                                            bool pipe_mode, struct record_observers observers,
                                            struct notes *notes) {
    struct capture_writer *writer = allocate(1, sizeof *writer);
    *writer =
        (struct capture_writer){.info = info,
                                .plan = plan,
                                .options = options,
                                .notes = notes,
                                .observers = observers,
                                .vdso_id = own_vdso_build_id(),
                                .sorter = sorter_create(info, 0, false),
                                .keeps_stack_copy = allocate(info->events.count, sizeof(bool))};
    vector_each (event, &plan->events)
        writer->keeps_stack_copy[event->place] = event->stacks.mode == STACKS_COPIED;
    struct repack_options repack = {descriptor,
                                    pipe_mode,
                                    (int)options->level,
                                    writer->keeps_stack_copy,
                                    {.threads = MOST_THREADS,
                                     .live = true,
                                     .shelf = observers.memory ? &observers.memory->shelf : NULL},
                                    observers.runtimes ? runtimes_rewrite : NULL,
                                    observers.runtimes};
    writer->repacker = repacker_create(info, &repack, notes);
    writer->estimator.symbolizer = repacker_symbolizer(writer->repacker);
    queue_init(&writer->batches, MOST_BATCHES, sizeof(struct batch));
    task_start(&writer->task, true, write_all, writer);
    if (!writer->task.has_thread) {
        error_set(&writer->failure, "cannot start a thread");
        writer->has_failed = true;
    }
    return writer;
}

void capture_writer_give(struct capture_writer *writer, byte_list *records, bool ends_round) {
    writer->bytes_waiting += records->count;
    queue_put(&writer->batches, &(struct batch){bytes_of(records), ends_round});
    *records = (byte_list){0};
}

bool capture_writer_is_backlogged(const struct capture_writer *writer) {
    return writer->bytes_waiting > MOST_BYTES_WAITING;
}

bool capture_writer_has_failed(const struct capture_writer *writer) {
    return writer->has_failed;
}

void capture_writer_catch_up(struct capture_writer *writer) {
    queue_close(&writer->batches);
    task_wait(&writer->task);
}

bool capture_writer_finish(struct capture_writer *writer, const struct recorded_run *run,
                           struct capture_totals *totals, struct error *error) {
    totals->lost = writer->lost;
    if (!repacker_finish(writer->repacker, run, &totals->written))
        error_set(&writer->failure, "cannot write the capture: %m; what was written can be read");
    bool done = !*writer->failure.message || fail(error, "%s", writer->failure.message);
    queue_deinit(&writer->batches);
    sorter_destroy(writer->sorter);
    table_deinit(&writer->versions);
    estimator_deinit(&writer->estimator);
    free(writer->keeps_stack_copy);
    free(writer);
    return done;
}
