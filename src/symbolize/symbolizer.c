#include "symbolize/symbolizer.h"

#include "base/ordered_work.h"
#include "perfdata/listed.h"
#include "reader/block.h"
#include "symbolize/borrower.h"
#include "symbolize/sample_maker.h"

/* A batch keeps its records' bytes in memory, so it is bounded by those too. */
enum { JOBS_IN_A_BATCH = 192, BYTES_IN_A_BATCH = 768 << 10, BATCHES = 8 };

struct batch {
    VECTOR(struct stack_job) jobs;
    size_t bytes;
    struct kernel_maps kernel; /* no batch spans a change of them */
    unsigned worker;
    struct built_frames frames;
};

struct worker {
    struct stack_builder *builder;
    place_list places;
    VECTOR(location_id) locations; /* of each; NOT_FOUND if none yet, or if it changes with time */
};

struct symbolizer {
    const struct capture_info *info;
    struct symbolizer_options options;
    struct symbolizer_sinks sinks;
    struct notes *notes;
    struct registry registry;
    struct threads threads;
    struct kernel_maps kernel;
    uint32_t last_generation;
    VECTOR(struct stack_shape) shapes; /* by event */
    struct ordered_work work;
    struct batch *batches;
    struct worker *workers;
    struct sample_maker maker;
};

static void build_batch(void *context, size_t slot, unsigned number) {
    struct symbolizer *symbolizer = context;
    struct batch *batch = &symbolizer->batches[slot];
    struct worker *worker = &symbolizer->workers[batch->worker = number];
    if (!worker->builder)
        worker->builder =
            stack_builder_create(&symbolizer->registry.sources, symbolizer->maker.has_addresses);
    build_stacks(worker->builder, batch->jobs.items, batch->jobs.count, &batch->kernel,
                 &batch->frames);
}

static __attribute__((noinline)) location_id
locate(struct symbolizer *symbolizer, struct worker *worker, uint32_t number, uint64_t time) {
    struct place place = worker->places.items[number];
    if (!place.mapped)
        return worker->locations.items[number] = registry_unmapped(
                   &symbolizer->registry, (enum object_kind)place.kind, place.offset);
    const struct site *site =
        registry_site(&symbolizer->registry, place.mapped, place.offset, time);
    if (site->until == UINT64_MAX)
        worker->locations.items[number] = site->location;
    return site->location;
}

/* Locations are made here, in time order, so that nothing depends on which worker came first. */
static struct located_stack locate_frames(struct symbolizer *symbolizer, struct batch *batch,
                                          const struct stack_job *job) {
    struct worker *worker = &symbolizer->workers[batch->worker];
    const location_id *known = worker->locations.items;
    uint32_t *frames = batch->frames.places.items + job->first_frame;
    for (uint32_t i = 0, depth = job->depth; i < depth; i++)
        frames[i] = known[frames[i]] != NOT_FOUND
                        ? known[frames[i]]
                        : locate(symbolizer, worker, frames[i], job->record.time);
    return (struct located_stack){
        frames,
        symbolizer->maker.has_addresses ? batch->frames.addresses.items + job->first_frame : NULL,
        job->depth};
}

static bool changes_state(const struct symbolizer *symbolizer, const struct record *record) {
    return symbolizer->maker.wall && state_after(record) != THREAD_STATES;
}

static void finish_job(struct symbolizer *symbolizer, struct batch *batch, struct stack_job *job) {
    struct resolved_record resolved = {&job->record};
    if (job->record.type == PERF_RECORD_SAMPLE) {
        struct located_stack stack = locate_frames(symbolizer, batch, job);
        for (uint32_t i = 0;
             i < job->skid_candidates && drop_if_skid(&symbolizer->registry, &stack); i++)
            job->first_unwound -= job->first_unwound != NOT_FOUND && job->first_unwound > 1;
        sample_maker_take(&symbolizer->maker, job, stack);
        resolved =
            (struct resolved_record){&job->record,       &job->space, stack.addresses, stack.depth,
                                     job->first_unwound, job->cut,    job->sp};
    } else if (job->record.type == RECORD_TYPE_DEFERRED_CHAIN) {
        /* Its frames are those of the time of the sample that waits for it. */
        bool is_awaited = sample_maker_awaits(&symbolizer->maker, &job->record, &job->record.time);
        sample_maker_complete(&symbolizer->maker, job,
                              is_awaited ? locate_frames(symbolizer, batch, job)
                                         : (struct located_stack){0});
    } else if (changes_state(symbolizer, &job->record)) {
        sample_maker_take_state(&symbolizer->maker, job);
    }
    if (symbolizer->sinks.take_record)
        symbolizer->sinks.take_record(symbolizer->sinks.record_context, &resolved);
    address_space_release(&job->space);
    address_space_release(&job->before_exec);
    block_let_go(job->record.block);
}

static void finish_batch(void *context, size_t slot) {
    struct symbolizer *symbolizer = context;
    struct batch *batch = &symbolizer->batches[slot];
    struct worker *worker = &symbolizer->workers[batch->worker];
    vector_append(&worker->places, batch->frames.new_places.items, batch->frames.new_places.count);
    while (worker->locations.count < worker->places.count)
        vector_push(&worker->locations, NOT_FOUND);
    registry_prefetch(&symbolizer->registry, batch->frames.new_places.items,
                      batch->frames.new_places.count);
    symbolizer->maker.kernel_image = batch->kernel.image;
    vector_each (job, &batch->jobs)
        finish_job(symbolizer, batch, job);
    address_space_release(&batch->kernel.space);
    batch->jobs.count = batch->bytes = 0;
    batch->frames.places.count = batch->frames.addresses.count = batch->frames.new_places.count = 0;
}

struct symbolizer *symbolizer_create(const struct capture_info *info,
                                     const struct symbolizer_options *options,
                                     struct profile *profile, struct symbolizer_sinks sinks,
                                     struct notes *notes) {
    struct symbolizer *symbolizer = allocate(1, sizeof *symbolizer);
    /* A recorder leaves the other CPUs to its workload. */
    unsigned threads = options->live || !options->threads ? 1 : options->threads;
    /* Whatever the threads, samples are handed on equally far behind the records that are fed. */
    size_t slots = options->live ? 1 : BATCHES;
    *symbolizer =
        (struct symbolizer){.info = info,
                            .options = *options,
                            .sinks = sinks,
                            .notes = notes,
                            .threads.names = &profile->locations.strings,
                            .work = {build_batch, finish_batch, symbolizer, threads, slots},
                            .batches = allocate(slots, sizeof *symbolizer->batches),
                            .workers = allocate(threads, sizeof *symbolizer->workers)};
    ordered_work_init(&symbolizer->work);
    /* Borrowed stacks are joined by their functions, and others' waits are told by theirs. */
    if (options->naming == NAME_LAST &&
        (any_event_borrows(info, options->borrow_for_all) || source_of_waits(info) > WALL_CAUGHT))
        symbolizer->options.naming = NAME_AT_ONCE;
    registry_init(&symbolizer->registry, info, &symbolizer->options, &profile->locations, notes);
    sample_maker_init(&symbolizer->maker, profile, &symbolizer->registry, &symbolizer->threads,
                      sinks.samples);
    symbolizer->maker.has_addresses |= sinks.take_record != NULL;
    return symbolizer;
}

void symbolizer_destroy(struct symbolizer *symbolizer) {
    if (!symbolizer)
        return;
    ordered_work_deinit(&symbolizer->work);
    for (size_t slot = 0; slot < symbolizer->work.slots; slot++) {
        struct batch *batch = &symbolizer->batches[slot];
        vector_deinit(&batch->jobs);
        vector_deinit(&batch->frames.places);
        vector_deinit(&batch->frames.addresses);
        vector_deinit(&batch->frames.new_places);
    }
    for (unsigned i = 0; i < symbolizer->work.threads; i++) {
        stack_builder_destroy(symbolizer->workers[i].builder);
        vector_deinit(&symbolizer->workers[i].places);
        vector_deinit(&symbolizer->workers[i].locations);
    }
    free(symbolizer->batches);
    free(symbolizer->workers);
    vector_deinit(&symbolizer->shapes);
    sample_maker_deinit(&symbolizer->maker, symbolizer->notes);
    address_space_release(&symbolizer->kernel.space);
    threads_deinit(&symbolizer->threads);
    registry_deinit(&symbolizer->registry, symbolizer->notes);
    free(symbolizer);
}

static struct batch *open_batch(const struct symbolizer *symbolizer) {
    return &symbolizer->batches[ordered_work_slot(&symbolizer->work)];
}

static void give_batch(struct symbolizer *symbolizer) {
    struct batch *batch = open_batch(symbolizer);
    if (!batch->jobs.count)
        return;
    batch->kernel = (struct kernel_maps){address_space_copy(&symbolizer->kernel.space),
                                         symbolizer->kernel.image};
    ordered_work_give(&symbolizer->work);
}

static const struct thread *find_thread(struct symbolizer *symbolizer, struct stack_job *job) {
    job->thread = threads_find(&symbolizer->threads, job->record.pid, job->record.tid);
    const struct thread *thread = &symbolizer->threads.all.items[job->thread];
    job->comm = thread->name;
    job->cut = CUT_NONE;
    return thread;
}

/*
 * A forked process adds code of its own to what it inherits, and lists that in its own files. Most
 * only exec, so this waits until one is sampled or maps something.
 */
static void inherit_jit(struct symbolizer *symbolizer, struct process *process,
                        const struct record *record) {
    struct mapped_object *parent = process->jit;
    if (!parent || parent->jit.pid == record->pid || record->pid == NO_ID)
        return;
    size_t known = symbolizer->registry.all.count;
    struct mapped_object *own = process->jit = registry_jit(&symbolizer->registry, record);
    mapped_object_open(parent, &symbolizer->registry.sources);
    own->jit.is_of_new_process = true;
    own->has_trampolines = process->runs_python;
    for (const struct mapping *found = address_space_below(&process->space, UINT64_MAX); found;) {
        struct mapping mapping = *found;
        if (mapping.mapped == parent) {
            mapping.mapped = own;
            address_space_map(&process->space, mapping, &symbolizer->last_generation);
            vector_push(&own->inherited, (struct number_range){mapping.start, mapping.end - 1});
        }
        found = mapping.start ? address_space_below(&process->space, mapping.start - 1) : NULL;
    }
    /* A pid that is used again could close a ring of parents. */
    if (known < symbolizer->registry.all.count && own->inherited.count) {
        own->parent = parent;
        own->forked_at = process->forked_at;
    }
}

static void aim_job(struct symbolizer *symbolizer, struct stack_job *job) {
    const struct record *record = &job->record;
    const struct capture_info *info = symbolizer->info;
    while (symbolizer->shapes.count < info->events.count) {
        struct stack_shape shape =
            stack_shape_of(info, &info->events.items[symbolizer->shapes.count].attr);
        shape.lists_branches = symbolizer->options.by_branch;
        vector_push(&symbolizer->shapes, shape);
    }
    if (record->type == PERF_RECORD_SAMPLE && is_off_cpu_event(&info->events.items[record->event]))
        threads_unswap(&symbolizer->threads, &job->record);
    const struct thread *thread = find_thread(symbolizer, job);
    struct process *process = &symbolizer->threads.processes.items[thread->process];
    if (process->before_exec.root && record->type == PERF_RECORD_SAMPLE &&
        mode_of_record(record) == OBJECT_USER &&
        address_space_find(&process->space, record->sample.address))
        address_space_release(&process->before_exec);
    inherit_jit(symbolizer, process, &job->record);
    job->shape = symbolizer->shapes.items[record->event];
    job->space = address_space_copy(&process->space);
    job->before_exec = address_space_copy(&process->before_exec);
}

static void add_job(struct symbolizer *symbolizer, const struct record *record) {
    struct batch *batch = open_batch(symbolizer);
    struct stack_job *job = vector_reserve(&batch->jobs, JOBS_IN_A_BATCH) + batch->jobs.count++;
    job->record = *record;
    job->space = job->before_exec = (struct address_space){0};
    block_hold(record->block);
    if (has_stack(record))
        aim_job(symbolizer, job);
    else if (changes_state(symbolizer, record))
        find_thread(symbolizer, job);
    batch->bytes += record->raw.size;
    if (batch->jobs.count == JOBS_IN_A_BATCH || batch->bytes >= BYTES_IN_A_BATCH ||
        symbolizer->registry.options->live)
        give_batch(symbolizer);
}

/*
 * To run from huge pages, a program moves a copy of its code over the original. Unmapping is not
 * recorded, so for a library only whole huge pages tell that from a JIT that came after it.
 */
static bool is_moved_code(const struct mapping *old, struct mapping mapping) {
    enum { HUGE_PAGE = 2 << 20 };
    if (!old || !old->is_executable || old->mapped->kind != OBJECT_USER ||
        old->end <= mapping.start || !mapping.mapped ||
        !(mapping.mapped->kind == OBJECT_JIT || strstr(mapping.mapped->map.path, "hugetlb")))
        return false;
    return old->mapped->is_program || (mapping.start >= old->start && mapping.end <= old->end &&
                                       (mapping.start | mapping.end) % HUGE_PAGE == 0);
}

static void map_in_process(struct symbolizer *symbolizer, struct process *process,
                           struct mapping mapping) {
    const struct mapping *found = address_space_below(&process->space, mapping.end - 1);
    struct mapping old = is_moved_code(found, mapping) ? *found : (struct mapping){0};
    if (mapping.mapped) {
        mapping.mapped->is_program |=
            !process->has_code && mapping.is_executable && mapping.mapped->kind == OBJECT_USER;
        mapping.mapped->jit.is_of_new_process |= process->is_new;
        if (mapping.mapped->kind == OBJECT_JIT && !is_listed_address(mapping.start))
            process->jit = mapping.mapped;
        process->has_code |= mapping.is_executable;
        process->runs_python |= strstr(mapping.mapped->name, "python3") != NULL;
        if (process->runs_python && mapping.mapped->kind == OBJECT_JIT)
            mapping.mapped->has_trampolines = true;
    }
    address_space_map(&process->space, mapping, &symbolizer->last_generation);
    address_space_map(&process->space, old, &symbolizer->last_generation);
}

static void take_mapping(struct symbolizer *symbolizer, const struct record *record) {
    unsigned mode = record->misc & PERF_RECORD_MISC_CPUMODE_MASK;
    bool is_kernel = mode == PERF_RECORD_MISC_KERNEL || record->type == PERF_RECORD_KSYMBOL;
    if (mode >= PERF_RECORD_MISC_GUEST_KERNEL)
        return;
    if (is_kernel)
        give_batch(symbolizer);
    else
        inherit_jit(symbolizer, threads_process(&symbolizer->threads, record->pid), record);
    struct mapping mapping = registry_map(&symbolizer->registry, record);
    if (mapping.mapped && mapping.mapped->kind == OBJECT_KERNEL)
        symbolizer->kernel.image = mapping;
    else if (is_kernel)
        address_space_map(&symbolizer->kernel.space, mapping, &symbolizer->last_generation);
    else
        map_in_process(symbolizer, threads_process(&symbolizer->threads, record->pid), mapping);
}

void symbolizer_feed(struct symbolizer *symbolizer, const struct record *record) {
    switch (record->type) {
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
    case PERF_RECORD_THROTTLE:
    case PERF_RECORD_LOST:
    case PERF_RECORD_LOST_SAMPLES:
        count_loss(&symbolizer->maker.description, record);
        break;
    default:
        break;
    }
    if (has_stack(record) || symbolizer->sinks.take_record || changes_state(symbolizer, record))
        add_job(symbolizer, record);
}

void symbolizer_flush(struct symbolizer *symbolizer) {
    give_batch(symbolizer);
    ordered_work_finish_all(&symbolizer->work);
    sample_maker_flush(&symbolizer->maker);
}

void symbolizer_finish(struct symbolizer *symbolizer) {
    registry_finish(&symbolizer->registry);
    sample_maker_finish(&symbolizer->maker);
}

struct registry *symbolizer_registry(struct symbolizer *symbolizer) {
    return &symbolizer->registry;
}

const struct address_space *symbolizer_space(struct symbolizer *symbolizer, int32_t pid) {
    return &threads_process(&symbolizer->threads, pid)->space;
}
