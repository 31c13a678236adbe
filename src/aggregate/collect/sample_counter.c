#include "aggregate/collect/sample_counter.h"

#include "base/parallel.h"
#include "base/queue.h"

enum { REMEMBERED_STACKS = 16, BATCHES = 4, FRAMES_IN_A_BATCH = 32 << 10 };

struct waiting_sample {
    struct early_context context;
    uint32_t depth;
    struct entry entry;
};

struct batch {
    VECTOR(struct waiting_sample) samples;
    VECTOR(location_id) frames; /* each sample's, outermost first */
};

struct step {
    location_id location;
    stack_id stack;
};

typedef VECTOR(struct step) step_list;

struct sample_counter {
    struct prefix_tree *stacks;
    struct sample_counts *counts;
    bool use_thread;
    struct task task; /* started with the first full batch */
    struct queue full, empty;
    struct batch filling;
    /* A thread's next stack mostly starts as its last one did. */
    step_list last_stacks[REMEMBERED_STACKS];
};

struct sample_counter *sample_counter_create(struct prefix_tree *stacks,
                                             struct sample_counts *counts, bool use_thread) {
    struct sample_counter *counter = allocate(1, sizeof *counter);
    *counter = (struct sample_counter){stacks, counts, use_thread};
    queue_init(&counter->full, BATCHES, sizeof(struct batch));
    queue_init(&counter->empty, BATCHES, sizeof(struct batch));
    for (int i = 1; i < BATCHES; i++)
        queue_put(&counter->empty, &(struct batch){0});
    return counter;
}

static stack_id intern_stack(struct prefix_tree *stacks, step_list *last, const location_id *frames,
                             size_t count) {
    size_t shared = last->count < count ? last->count : count, depth = 0;
    while (depth < shared && last->items[depth].location == frames[depth])
        depth++;
    vector_reserve(last, count);
    stack_id stack = depth ? last->items[depth - 1].stack : 0;
    for (; depth < count; depth++) {
        stack = prefix_tree_child(stacks, stack, frames[depth]);
        last->items[depth] = (struct step){frames[depth], stack};
    }
    last->count = depth;
    return stack;
}

static void count_batch(struct sample_counter *counter, struct batch *batch) {
    const location_id *frames = batch->frames.items;
    vector_each (sample, &batch->samples) {
        struct entry entry = sample->entry;
        entry.context =
            table_intern(&counter->counts->contexts, &sample->context, sizeof sample->context);
        entry.stack = intern_stack(
            counter->stacks, &counter->last_stacks[sample->context.thread % REMEMBERED_STACKS],
            frames, sample->depth);
        entry.weight = (struct weight){0};
        weight_add(
            &table_get(&counter->counts->entries, &entry, offsetof(struct entry, weight))->weight,
            sample->entry.weight);
        frames += sample->depth;
    }
    batch->samples.count = batch->frames.count = 0;
}

static void count_all(void *context) {
    struct sample_counter *counter = context;
    for (struct batch batch; queue_take(&counter->full, &batch);) {
        count_batch(counter, &batch);
        queue_put(&counter->empty, &batch);
    }
}

void count_sample(struct sample_counter *counter, const struct sample *sample, uint32_t access,
                  uint64_t time) {
    struct batch *batch = &counter->filling;
    vector_push(&batch->samples, (struct waiting_sample){{sample->thread, sample->comm, sample->pid,
                                                          sample->tid, sample->cpu},
                                                         sample->depth,
                                                         {.event = sample->event,
                                                          .access = access,
                                                          .time = time,
                                                          .weight = {1, sample->period}}});
    vector_reserve(&batch->frames, batch->frames.count + sample->depth);
    location_id *next = batch->frames.items + batch->frames.count;
    for (const struct stack_frame *frame = sample->frames + sample->depth; frame > sample->frames;)
        *next++ = (--frame)->location;
    if ((batch->frames.count += sample->depth) < FRAMES_IN_A_BATCH)
        return;
    if (!counter->task.run)
        task_start(&counter->task, counter->use_thread, count_all, counter);
    if (counter->task.has_thread) {
        queue_put(&counter->full, batch);
        queue_take(&counter->empty, batch);
    } else {
        count_batch(counter, batch);
    }
}

void sample_counter_finish(struct sample_counter *counter) {
    queue_close(&counter->full);
    task_wait(&counter->task);
    count_batch(counter, &counter->filling);
    queue_close(&counter->empty);
    do {
        vector_deinit(&counter->filling.samples);
        vector_deinit(&counter->filling.frames);
    } while (queue_take(&counter->empty, &counter->filling));
    for (size_t i = 0; i < REMEMBERED_STACKS; i++)
        vector_deinit(&counter->last_stacks[i]);
    queue_deinit(&counter->full);
    queue_deinit(&counter->empty);
    free(counter);
}
