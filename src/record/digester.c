#include "record/digester.h"

#include <stdatomic.h>

#include "base/parallel.h"
#include "base/queue.h"
#include "reader/decode.h"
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

struct digester {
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

static void take_in_order(struct digester *digester) {
    struct bytes raw;
    struct record record;
    for (uint64_t time; sorter_next(digester->sorter, &raw, &time);) {
        if (!decode_record(digester->info, raw, &record))
            continue;
        if (digester->plan->switches.size)
            run_clock_take(digester->clock, &record);
        if (record.type == PERF_RECORD_SWITCH)
            continue;
        if (record.type == PERF_RECORD_LOST)
            digester->lost += record.lost;
        if (record.type == PERF_RECORD_SAMPLE && digester->plan->estimates_accesses)
            estimate_access(&digester->estimator, &record);
        if (record.type == PERF_RECORD_SAMPLE &&
            record.sample.register_abi == PERF_SAMPLE_REGS_ABI_32 &&
            !digester->keeps_stack_copy[record.event])
            digester->met_32_bit_code = true;
        repacker_take(digester->repacker, &record);
    }
}

static void take_batch(struct digester *digester, struct batch batch) {
    sorter_begin_block(digester->sorter, (struct block){batch.records, BLOCK_ALLOCATED, 0});
    for (struct cursor rest = cursor_over(batch.records, false); rest.left;) {
        uint32_t type;
        struct record record;
        struct bytes raw = cursor_bytes(&rest, record_extent(rest, &type));
        /* A file is opened now, out of turn, while its process is most likely still there. */
        if (type == PERF_RECORD_MMAP2 && decode_record(digester->info, raw, &record))
            modules_map(symbolizer_modules(repacker_symbolizer(digester->repacker)), &record);
        sorter_add(digester->sorter, raw);
    }
    if (batch.ends_round)
        sorter_end_round(digester->sorter);
    if (!sorter_end_block(digester->sorter, &digester->failure))
        digester->has_failed = true;
    take_in_order(digester);
    if (batch.ends_round && digester->plan->switches.size)
        run_clock_poll(digester->clock);
    if (batch.ends_round && ++digester->rounds % ROUNDS_IN_A_FLUSH == 0 &&
        !repacker_flush(digester->repacker))
        digester->has_failed = true;
}

static void digest_all(void *context) {
    struct digester *digester = context;
    byte_list earlier = {0};
    bool samples_kernel = false;
    vector_each (event, &digester->plan->events)
        samples_kernel |= !event->attr.exclude_kernel;
    if (!follows_workload(digester->options))
        put_running_tasks(&earlier, digester->plan->tracker.sample_type, digester->options);
    take_batch(digester, (struct batch){bytes_of(&earlier), false});
    earlier = (byte_list){0};
    /* Reading the kernel's symbols takes a while, so the first binaries are opened before. */
    for (struct batch batch; queue_take(&digester->batches, &batch);) {
        if (samples_kernel && batch.ends_round) {
            put_kernel_maps(&earlier, digester->plan->tracker.sample_type);
            take_batch(digester, (struct batch){bytes_of(&earlier), false});
            samples_kernel = false;
        }
        take_batch(digester, batch);
        digester->bytes_waiting -= batch.records.size;
    }
    sorter_end_input(digester->sorter);
    take_in_order(digester);
}

struct digester *digester_start(const struct capture_info *info, const struct plan *plan,
                                const struct record_options *options, int descriptor,
                                bool pipe_mode, struct run_clock *clock, struct notes *notes) {
    struct digester *digester = allocate(1, sizeof *digester);
    *digester = (struct digester){.info = info,
                                  .plan = plan,
                                  .options = options,
                                  .notes = notes,
                                  .clock = clock,
                                  .sorter = sorter_create(info, 0),
                                  .keeps_stack_copy = allocate(plan->events.count, sizeof(bool))};
    vector_each (event, &plan->events)
        digester->keeps_stack_copy[event->place] = event->stacks.mode == STACKS_COPIED;
    struct repack_options repack = {descriptor,
                                    pipe_mode,
                                    (int)options->level,
                                    digester->keeps_stack_copy,
                                    {.threads = MOST_THREADS, .live = true}};
    digester->repacker = repacker_create(info, &repack, notes);
    digester->estimator.symbolizer = repacker_symbolizer(digester->repacker);
    queue_init(&digester->batches, MOST_BATCHES, sizeof(struct batch));
    task_start(&digester->task, true, digest_all, digester);
    if (!digester->task.has_thread) {
        error_set(&digester->failure, "cannot start a thread");
        digester->has_failed = true;
    }
    return digester;
}

void digester_give(struct digester *digester, byte_list *records, bool ends_round) {
    digester->bytes_waiting += records->count;
    queue_put(&digester->batches, &(struct batch){bytes_of(records), ends_round});
    *records = (byte_list){0};
}

bool digester_is_swamped(const struct digester *digester) {
    return digester->bytes_waiting > MOST_BYTES_WAITING;
}

bool digester_has_failed(const struct digester *digester) {
    return digester->has_failed;
}

void digester_catch_up(struct digester *digester) {
    queue_close(&digester->batches);
    task_wait(&digester->task);
}

bool digester_finish(struct digester *digester, const struct recorded_run *run,
                     struct digest *digest, struct error *error) {
    if (digester->met_32_bit_code)
        note(digester->notes, "32-bit code is not unwound, so its stacks come from frame pointers");
    digest->lost = digester->lost;
    if (!repacker_finish(digester->repacker, run, &digest->written))
        error_set(&digester->failure, "cannot write the capture: %m; what was written can be read");
    bool done = !*digester->failure.message || fail(error, "%s", digester->failure.message);
    queue_deinit(&digester->batches);
    sorter_destroy(digester->sorter);
    estimator_deinit(&digester->estimator);
    free(digester->keeps_stack_copy);
    free(digester);
    return done;
}
