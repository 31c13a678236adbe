#include "symbolize/borrower.h"

#include "symbolize/held_stack.h"

/* Past this many bytes, the oldest sample makes do with the lender before it. */
enum { MOST_HELD = 256 << 20 };

struct held_sample {
    struct held_sample *next, *next_of_thread;
    struct sample sample;
    uint32_t thread;
    struct held_stack stack;
    uint64_t distance; /* to the lender that it has; 0 once no other can be nearer */
    size_t size;
};

struct lending_thread {
    struct held_stack stack; /* of its last lender */
    uint64_t time;
    struct held_sample *first_waiting, *last_waiting;
};

struct borrower {
    const struct capture_info *info;
    const struct locations *locations;
    bool for_all;
    struct sample_sink sink;
    VECTOR(struct lending_thread) threads;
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

bool any_event_borrows(const struct capture_info *info, bool for_all) {
    bool lends = false, borrows = false;
    vector_each (event, &info->events) {
        lends |= event_lends_stacks(event);
        borrows |= event_may_borrow(event, for_all);
    }
    return lends && borrows;
}

struct borrower *borrower_create(const struct capture_info *info, const struct locations *locations,
                                 bool for_all, struct sample_sink sink) {
    if (!any_event_borrows(info, for_all))
        return NULL;
    struct borrower *borrower = allocate(1, sizeof *borrower);
    *borrower =
        (struct borrower){.info = info, .locations = locations, .for_all = for_all, .sink = sink};
    return borrower;
}

static bool is_in_kernel(const struct locations *locations, location_id frame) {
    return is_kernel_code(locations->objects.items[locations->all.items[frame].object].kind);
}

static bool is_same_function(const struct locations *locations, location_id a, location_id b) {
    const struct location *x = &locations->all.items[a], *y = &locations->all.items[b];
    return x->object == y->object && x->frame && y->frame &&
           outermost_frame(locations, x->frame)->start ==
               outermost_frame(locations, y->frame)->start;
}

/*
 * The callers are those of the sample's own function if the lender is in it or below it.
 * Otherwise that function takes the place of the lender's innermost one.
 */
static void borrow(const struct locations *locations, struct held_sample *held,
                   const struct lending_thread *lender) {
    struct sample lent = {0};
    held_stack_lend(&lender->stack, &lent);
    const location_id own = held->stack.locations.items[0], *frames = lent.stack;
    uint32_t count = lent.depth, first = 0;
    bool own_in_kernel = is_in_kernel(locations, own);
    while (first < count && !own_in_kernel && is_in_kernel(locations, frames[first]))
        first++;
    uint32_t match = first;
    while (match < count && !is_same_function(locations, own, frames[match]))
        match++;
    if (match < count)
        first = match + 1;
    else if (first < count && own_in_kernel == is_in_kernel(locations, frames[first]))
        first++;
    held_stack_shorten(&held->stack, 1);
    held_stack_append(&held->stack, &lent, first);
}

static void release_ready(struct borrower *borrower, uint64_t now, bool all) {
    for (struct held_sample *held; (held = borrower->first);) {
        if (!all && borrower->bytes_held < MOST_HELD && held->distance &&
            now - held->sample.time < held->distance)
            break;
        struct lending_thread *thread = &borrower->threads.items[held->thread];
        if (thread->first_waiting == held)
            thread->first_waiting = held->next_of_thread;
        held_stack_lend(&held->stack, &held->sample);
        borrower->sink.take(borrower->sink.context, &held->sample);
        borrower->bytes_held -= held->size;
        borrower->first = held->next;
        held_stack_deinit(&held->stack);
        free(held);
    }
}

static void lend(struct borrower *borrower, struct lending_thread *thread,
                 const struct sample *sample) {
    held_stack_shorten(&thread->stack, 0);
    thread->time = sample->time;
    held_stack_append(&thread->stack, sample, 0);
    for (struct held_sample *held = thread->first_waiting; held; held = held->next_of_thread) {
        if (sample->time - held->sample.time < held->distance)
            borrow(borrower->locations, held, thread);
        held->distance = 0;
    }
    thread->first_waiting = NULL;
}

void borrower_take(struct borrower *borrower, const struct sample *sample, uint32_t thread_number) {
    const struct capture_event *event = &borrower->info->events.items[sample->event];
    vector_extend(&borrower->threads, thread_number + 1);
    struct lending_thread *thread = &borrower->threads.items[thread_number];
    struct held_sample *held = allocate(1, sizeof *held);
    held->sample = *sample;
    held->thread = thread_number;
    held_stack_keep_fields(&held->stack, &held->sample);
    held_stack_append(&held->stack, sample, 0);
    if (event_lends_stacks(event)) {
        lend(borrower, thread, sample);
    } else if (event_may_borrow(event, borrower->for_all)) {
        held->distance = thread->stack.locations.count ? sample->time - thread->time : UINT64_MAX;
        borrow(borrower->locations, held, thread);
        *(thread->first_waiting ? &thread->last_waiting->next_of_thread : &thread->first_waiting) =
            held;
        thread->last_waiting = held;
    }
    held->size = sizeof *held + held->stack.locations.capacity *
                                    (sizeof(location_id) + sizeof(struct frame_address));
    borrower->bytes_held += held->size;
    *(borrower->first ? &borrower->last->next : &borrower->first) = held;
    borrower->last = held;
    release_ready(borrower, sample->time, false);
}

void borrower_flush(struct borrower *borrower) {
    release_ready(borrower, 0, true);
}

void borrower_destroy(struct borrower *borrower) {
    if (!borrower)
        return;
    vector_each (thread, &borrower->threads)
        held_stack_deinit(&thread->stack);
    vector_deinit(&borrower->threads);
    free(borrower);
}
