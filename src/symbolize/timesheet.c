#include "symbolize/timesheet.h"

enum { MOST_PIECES = 1 << 12 };

void timed_stack_set(struct timed_stack *stack, const struct timesheet *sheet,
                     const struct early_context *where, const struct sample *sample) {
    const struct locations *locations = &sheet->profile->locations;
    uint32_t first = 0;
    while (first < sample->depth &&
           is_kernel_code(
               locations->objects.items[locations->all.items[sample->stack[first]].object].kind))
        first++;
    held_stack_shorten(&stack->frames, 0);
    held_stack_append(
        &stack->frames,
        &(struct sample){.depth = 1,
                         .stack = &(location_id){0},
                         .addresses = sample->addresses ? &(struct frame_address){0} : NULL},
        0);
    held_stack_append(&stack->frames, sample, first < sample->depth ? first : 0);
    stack->where = *where;
}

/* A stretch that spans buckets of time is shared out among them. */
static void give_in_pieces(struct timesheet *sheet, const struct early_context *where,
                           struct sample sample, struct stretch stretch) {
    uint64_t quantum = sheet->profile->time_quantum,
             step = quantum > EXACT_TIMES
                        ? quantum * (1 + length_of(stretch) / MOST_PIECES / quantum)
                        : 0;
    for (sample.time = stretch.start; sample.time < stretch.end; sample.time += sample.period) {
        sample.period = stretch.end - sample.time;
        if (step && step - sample.time % step < sample.period)
            sample.period = step - sample.time % step;
        sheet->sink.take(sheet->sink.context, &sample, where);
    }
}

void timesheet_give_sample(struct timesheet *sheet, const struct early_context *where,
                           struct sample sample, struct stretch stretch) {
    sample.access = 0;
    if (!sheet->times->count)
        give_in_pieces(sheet, where, sample, stretch);
    /* Ranges may overlap, and come in any order. */
    while (sheet->times->count && stretch.start < stretch.end) {
        struct stretch part = {stretch.end, stretch.end};
        vector_each (range, sheet->times) {
            uint64_t start = range->first > stretch.start ? range->first : stretch.start;
            if (start <= range->last && start < part.start)
                part = (struct stretch){start,
                                        range->last < stretch.end ? range->last + 1 : stretch.end};
        }
        give_in_pieces(sheet, where, sample, part);
        stretch.start = part.end;
    }
}

static location_id last_frame(struct timesheet *sheet, enum wait_kind kind, bool is_in_kernel) {
    location_id *known = &sheet->last_frames[kind + is_in_kernel];
    if (!*known)
        *known = 1 + wall_location(&sheet->profile->locations, kind, is_in_kernel);
    return *known - 1;
}

void timesheet_give_bare(struct timesheet *sheet, const struct early_context *where,
                         enum wait_kind kind, bool is_in_kernel, struct stretch stretch) {
    location_id frame = last_frame(sheet, kind, is_in_kernel);
    timesheet_give_sample(
        sheet, where,
        (struct sample){.depth = 1, .stack = &frame, .addresses = &(struct frame_address){0}},
        stretch);
}

void timesheet_give(struct timesheet *sheet, const struct early_context *where,
                    struct timed_stack *stack, enum wait_kind kind, struct stretch stretch) {
    if (!length_of(stretch))
        return;
    if (!stack->frames.locations.count) {
        timesheet_give_bare(sheet, where, kind, false, stretch);
        return;
    }
    struct sample sample = {0};
    stack->frames.locations.items[0] = last_frame(sheet, kind, false);
    held_stack_lend(&stack->frames, &sample);
    timesheet_give_sample(sheet, &stack->where, sample, stretch);
}
