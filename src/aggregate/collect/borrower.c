#include "aggregate/collect/borrower.h"

/* Past this many bytes, the oldest sample makes do with the lender before it. */
enum { MOST_HELD = 256 << 20 };

struct held_sample {
    struct held_sample *next, *next_of_thread;
    struct sample sample;
    VECTOR(struct stack_frame) frames;
    uint64_t distance; /* to the lender that it has; 0 once no other can be nearer */
    size_t size;
};

struct thread_state {
    VECTOR(struct stack_frame) frames; /* of its last lender */
    uint64_t time;
    struct held_sample *first_waiting, *last_waiting;
};

struct borrower {
    const struct capture_info *info;
    const struct locations *locations;
    bool for_all;
    struct sample_sink sink;
    VECTOR(struct thread_state) threads;
    struct held_sample *first, *last;
    size_t bytes_held;
};

bool event_lends_stacks(const struct capture_event *event) {
    bool is_dummy =
        event->attr.type == PERF_TYPE_SOFTWARE && event->attr.config == PERF_COUNT_SW_DUMMY;
    return event_has_stacks(&event->attr) && !is_dummy;
}

bool event_may_borrow(const struct capture_event *event, bool for_all) {
    return !event_has_stacks(&event->attr) && (for_all || event_borrows_stacks(event));
}

struct borrower *borrower_create(const struct capture_info *info, const struct locations *locations,
                                 bool for_all, struct sample_sink sink) {
    bool lends = false, borrows = false;
    vector_each (event, &info->events) {
        lends |= event_lends_stacks(event);
        borrows |= event_may_borrow(event, for_all);
    }
    if (!lends || !borrows)
        return NULL;
    struct borrower *borrower = allocate(1, sizeof *borrower);
    *borrower =
        (struct borrower){.info = info, .locations = locations, .for_all = for_all, .sink = sink};
    return borrower;
}

static bool is_in_kernel(const struct locations *locations, const struct stack_frame *frame) {
    return is_kernel_code(
        locations->objects.items[locations->all.items[frame->location].object].kind);
}

static bool is_same_function(const struct locations *locations, const struct stack_frame *a,
                             const struct stack_frame *b) {
    const struct location *x = &locations->all.items[a->location],
                          *y = &locations->all.items[b->location];
    return x->object == y->object && x->frame && y->frame &&
           outermost_frame(locations, x->frame)->start ==
               outermost_frame(locations, y->frame)->start;
}

/*
 * The callers are those of the sample's own function if the lender is in it or below it.
 * Otherwise that function takes the place of the lender's innermost one.
 */
static void borrow(const struct locations *locations, struct held_sample *held,
                   const struct thread_state *lender) {
    const struct stack_frame own = held->frames.items[0], *frames = lender->frames.items;
    size_t count = lender->frames.count, first = 0;
    bool own_in_kernel = is_in_kernel(locations, &own);
    while (first < count && !own_in_kernel && is_in_kernel(locations, &frames[first]))
        first++;
    size_t match = first;
    while (match < count && !is_same_function(locations, &own, &frames[match]))
        match++;
    if (match < count)
        first = match + 1;
    else if (first < count && own_in_kernel == is_in_kernel(locations, &frames[first]))
        first++;
    held->frames.count = 1;
    if (first < count)
        vector_append(&held->frames, frames + first, count - first);
}

static void release_ready(struct borrower *borrower, uint64_t now, bool all) {
    for (struct held_sample *held; (held = borrower->first);) {
        if (!all && borrower->bytes_held < MOST_HELD && held->distance &&
            now - held->sample.time < held->distance)
            break;
        struct thread_state *thread = &borrower->threads.items[held->sample.thread];
        if (thread->first_waiting == held)
            thread->first_waiting = held->next_of_thread;
        held->sample.frames = held->frames.items;
        held->sample.depth = (uint32_t)held->frames.count;
        borrower->sink.take(borrower->sink.context, &held->sample);
        borrower->bytes_held -= held->size;
        borrower->first = held->next;
        vector_deinit(&held->frames);
        free(held);
    }
}

static void lend(struct borrower *borrower, struct thread_state *thread,
                 const struct sample *sample) {
    thread->frames.count = 0;
    thread->time = sample->time;
    vector_append(&thread->frames, sample->frames, sample->depth);
    for (struct held_sample *held = thread->first_waiting; held; held = held->next_of_thread) {
        if (sample->time - held->sample.time < held->distance)
            borrow(borrower->locations, held, thread);
        held->distance = 0;
    }
    thread->first_waiting = NULL;
}

void borrower_take(struct borrower *borrower, const struct sample *sample) {
    const struct capture_event *event = &borrower->info->events.items[sample->event];
    vector_extend(&borrower->threads, sample->thread + 1);
    struct thread_state *thread = &borrower->threads.items[sample->thread];
    struct held_sample *held = allocate(1, sizeof *held);
    held->sample = *sample;
    vector_append(&held->frames, sample->frames, sample->depth);
    if (event_lends_stacks(event)) {
        lend(borrower, thread, sample);
    } else if (event_may_borrow(event, borrower->for_all)) {
        held->distance = thread->frames.count ? sample->time - thread->time : UINT64_MAX;
        borrow(borrower->locations, held, thread);
        *(thread->first_waiting ? &thread->last_waiting->next_of_thread : &thread->first_waiting) =
            held;
        thread->last_waiting = held;
    }
    held->size = sizeof *held + held->frames.capacity * sizeof *held->frames.items;
    borrower->bytes_held += held->size;
    *(borrower->first ? &borrower->last->next : &borrower->first) = held;
    borrower->last = held;
    release_ready(borrower, sample->time, false);
}

void borrower_finish(struct borrower *borrower) {
    if (!borrower)
        return;
    release_ready(borrower, 0, true);
    vector_each (thread, &borrower->threads)
        vector_deinit(&thread->frames);
    vector_deinit(&borrower->threads);
    free(borrower);
}
