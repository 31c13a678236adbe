#include "record/capture_writer.h"

#include <stdatomic.h>

#include "base/parallel.h"
#include "base/queue.h"
#include "perfdata/decode.h"
#include "reader/sorter.h"
#include "record/estimator.h"
#include "record/running.h"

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
    struct run_clock *clock;
    struct estimator estimator;
    uint64_t lost, rounds;
    bool met_32_bit_code;
    struct error failure;

    struct task task;
    struct queue batches;
    atomic_size_t bytes_waiting;
    atomic_bool has_failed;
};

static void take_in_order(struct capture_writer *writer) {
    for (struct record record; sorter_next(writer->sorter, &record);) {
        if (writer->plan->switches.size)
            run_clock_take(writer->clock, &record);
        if (record.type == PERF_RECORD_SWITCH)
            continue;
        if (record.type == PERF_RECORD_LOST)
            writer->lost += record.lost;
        if (record.type == PERF_RECORD_SAMPLE && writer->plan->estimates_accesses)
            estimate_access(&writer->estimator, &record);
        if (record.type == PERF_RECORD_SAMPLE &&
            record.sample.register_abi == PERF_SAMPLE_REGS_ABI_32 &&
            !writer->keeps_stack_copy[record.event])
            writer->met_32_bit_code = true;
        repacker_take(writer->repacker, &record);
    }
}

/* A file is opened now, out of turn, while its process is most likely still there. */
static void open_early(void *context, uint32_t type, struct bytes raw) {
    struct capture_writer *writer = context;
    struct record record;
    if (type == PERF_RECORD_MMAP2 && decode_record(writer->info, raw, &record))
        registry_map(symbolizer_registry(repacker_symbolizer(writer->repacker)), &record);
}

static void take_batch(struct capture_writer *writer, struct batch batch) {
    if (!sorter_feed(writer->sorter, (struct block){batch.records, BLOCK_ALLOCATED, 0},
                     batch.ends_round, (struct record_watcher){open_early, writer},
                     &writer->failure))
        writer->has_failed = true;
    take_in_order(writer);
    if (batch.ends_round && writer->plan->switches.size)
        run_clock_poll(writer->clock);
    if (batch.ends_round && ++writer->rounds % ROUNDS_IN_A_FLUSH == 0 &&
        !repacker_flush(writer->repacker))
        writer->has_failed = true;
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
    earlier = (byte_list){0};
    /* Reading the kernel's symbols takes a while, so the first binaries are opened before. */
    for (struct batch batch; queue_take(&writer->batches, &batch);) {
        if (samples_kernel && batch.ends_round) {
            put_kernel_maps(&earlier, &writer->plan->tracker);
            take_batch(writer, (struct batch){bytes_of(&earlier), false});
            samples_kernel = false;
        }
        take_batch(writer, batch);
        writer->bytes_waiting -= batch.records.size;
    }
    sorter_end_input(writer->sorter);
    take_in_order(writer);
}

struct capture_writer *capture_writer_start(const struct capture_info *info,
                                            const struct plan *plan,
                                            const struct record_options *options, int descriptor,
                                            bool pipe_mode, struct run_clock *clock,
                                            struct notes *notes) {
    struct capture_writer *writer = allocate(1, sizeof *writer);
    *writer =
        (struct capture_writer){.info = info,
                                .plan = plan,
                                .options = options,
                                .notes = notes,
                                .clock = clock,
                                .sorter = sorter_create(info, 0, false),
                                .keeps_stack_copy = allocate(plan->events.count, sizeof(bool))};
    vector_each (event, &plan->events)
        writer->keeps_stack_copy[event->place] = event->stacks.mode == STACKS_COPIED;
    struct repack_options repack = {descriptor,
                                    pipe_mode,
                                    (int)options->level,
                                    writer->keeps_stack_copy,
                                    {.threads = MOST_THREADS, .live = true}};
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

bool capture_writer_is_swamped(const struct capture_writer *writer) {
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
    if (writer->met_32_bit_code)
        note(writer->notes, "32-bit code is not unwound, so its stacks come from frame pointers");
    totals->lost = writer->lost;
    if (!repacker_finish(writer->repacker, run, &totals->written))
        error_set(&writer->failure, "cannot write the capture: %m; what was written can be read");
    bool done = !*writer->failure.message || fail(error, "%s", writer->failure.message);
    queue_deinit(&writer->batches);
    sorter_destroy(writer->sorter);
    estimator_deinit(&writer->estimator);
    free(writer->keeps_stack_copy);
    free(writer);
    return done;
}
