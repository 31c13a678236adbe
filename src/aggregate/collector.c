#include "aggregate/collector.h"

#include "base/parallel.h"
#include "base/queue.h"

enum { FRAMES_IN_A_BATCH = 32 << 10, BATCHES_AHEAD = 4, STACKS_AT_ONCE = 16, RECENT_STACKS = 16 };

struct held_sample {
    struct entry entry;
    uint32_t first, depth; /* in the batch's locations */
    uint32_t thread;
};

struct sample_batch {
    VECTOR(struct held_sample) samples;
    VECTOR(location_id) locations; /* outermost first */
};

/* A stack as it was last met: its locations, outermost first, and the stack that each ends. */
struct recent_stack {
    VECTOR(location_id) locations;
    VECTOR(stack_id) stacks;
};

struct collector {
    struct profile *profile;
    bool use_thread;
    struct sample_batch open;
    struct queue full;
    struct task task;

    /* The rest belongs to that task, if it has a thread. */
    VECTOR(stack_id) stacks; /* in step with a batch's locations */
    struct recent_stack
        recent[RECENT_STACKS]; /* a thread's next stack mostly starts as its last did */
};

static struct prefix_path path_after_recent(struct collector *collector,
                                            const struct sample_batch *batch,
                                            const struct held_sample *sample) {
    const struct recent_stack *recent = &collector->recent[sample->thread % RECENT_STACKS];
    const location_id *locations = &batch->locations.items[sample->first];
    stack_id *stacks = &collector->stacks.items[sample->first];
    uint32_t shared = 0, most = recent->stacks.count < sample->depth
                                    ? (uint32_t)recent->stacks.count
                                    : sample->depth;
    enum { AT_ONCE = 8 };
    while (shared + AT_ONCE <= most && !memcmp(recent->locations.items + shared, locations + shared,
                                               AT_ONCE * sizeof *locations))
        shared += AT_ONCE;
    while (shared < most && recent->locations.items[shared] == locations[shared])
        shared++;
    if (shared)
        memcpy(stacks, recent->stacks.items, shared * sizeof *stacks);
    return (struct prefix_path){shared ? stacks[shared - 1] : 0, sample->depth - shared,
                                locations + shared, stacks + shared};
}

static void add_samples(struct collector *collector, const struct sample_batch *batch,
                        struct held_sample *samples, size_t count) {
    struct profile *profile = collector->profile;
    struct prefix_path paths[STACKS_AT_ONCE];
    for (size_t i = 0; i < count; i++)
        paths[i] = path_after_recent(collector, batch, &samples[i]);
    prefix_tree_add_paths(&profile->stacks, paths, count);
    for (struct held_sample *sample = samples; sample < samples + count; sample++) {
        sample->entry.stack = collector->stacks.items[sample->first + sample->depth - 1];
        profile_prefetch_entry(profile, sample->entry.stack);
        if (sample + 1 < samples + count && sample[1].thread == sample->thread)
            continue;
        struct recent_stack *recent = &collector->recent[sample->thread % RECENT_STACKS];
        recent->locations.count = recent->stacks.count = 0;
        vector_append(&recent->locations, &batch->locations.items[sample->first], sample->depth);
        vector_append(&recent->stacks, &collector->stacks.items[sample->first], sample->depth);
    }
}

/* Releases the batch. */
static void add_batch(struct collector *collector, struct sample_batch *batch) {
    size_t count = batch->samples.count;
    vector_reserve(&collector->stacks, batch->locations.count);
    for (size_t first = 0; first < count; first += STACKS_AT_ONCE)
        add_samples(collector, batch, &batch->samples.items[first],
                    count - first < STACKS_AT_ONCE ? count - first : STACKS_AT_ONCE);
    vector_each (sample, &batch->samples)
        profile_add_entry(collector->profile, sample->entry);
    vector_deinit(&batch->samples);
    vector_deinit(&batch->locations);
}

static void add_queued_batches(void *context) {
    struct collector *collector = context;
    for (struct sample_batch batch; queue_take(&collector->full, &batch);)
        add_batch(collector, &batch);
}

struct collector *collector_create(struct profile *profile, bool use_thread) {
    struct collector *collector = allocate(1, sizeof *collector);
    *collector = (struct collector){profile, use_thread};
    queue_init(&collector->full, BATCHES_AHEAD, sizeof(struct sample_batch));
    return collector;
}

static void hand_over(struct collector *collector) {
    if (collector->task.has_thread)
        queue_put(&collector->full, &collector->open);
    else
        add_batch(collector, &collector->open);
    collector->open = (struct sample_batch){0};
}

void collector_take(struct collector *collector, const struct sample *sample) {
    const struct profile *profile = collector->profile;
    struct sample_batch *batch = &collector->open;
    uint64_t quantum = profile->time_quantum;
    size_t first = batch->locations.count;
    vector_push(
        &batch->samples,
        (struct held_sample){{sample->event,
                              sample->context,
                              0,
                              sample->access,
                              quantum ? sample->time - sample->time % quantum : 0,
                              {1, sample->period}},
                             (uint32_t)first,
                             sample->depth,
                             profile->contexts.items[sample->context].values[ATTRIBUTE_TID]});
    location_id *locations = vector_reserve(&batch->locations, first + sample->depth) + first;
    for (const location_id *stack = sample->stack, *frame = stack + sample->depth; frame > stack;)
        *locations++ = *--frame;
    batch->locations.count += sample->depth;
    if (batch->locations.count + 8 * batch->samples.count < FRAMES_IN_A_BATCH)
        return;
    if (collector->use_thread && !collector->task.run)
        task_start(&collector->task, true, add_queued_batches, collector);
    hand_over(collector);
    vector_reserve(&batch->locations, FRAMES_IN_A_BATCH);
}

void collector_finish(struct collector *collector) {
    if (!collector)
        return;
    hand_over(collector);
    queue_close(&collector->full);
    task_wait(&collector->task);
    queue_deinit(&collector->full);
    for (size_t i = 0; i < RECENT_STACKS; i++) {
        vector_deinit(&collector->recent[i].locations);
        vector_deinit(&collector->recent[i].stacks);
    }
    vector_deinit(&collector->stacks);
    free(collector);
}
