#include "symbolize/wall_emitter.h"

enum { MOST_PIECES = 1 << 12 };

void wall_stack_set(struct wall_stack *stack, const struct wall_emitter *emitter,
                    const struct early_context *where, const struct sample *sample) {
    const struct locations *locations = &emitter->profile->locations;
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

/* An interval over several buckets of time is shared out among them. */
static void emit_in_pieces(struct wall_emitter *emitter, const struct early_context *where,
                           struct sample sample, struct time_interval interval) {
    uint64_t quantum = emitter->profile->time_quantum,
             step = quantum > EXACT_TIMES
                        ? quantum * (1 + length_of(interval) / MOST_PIECES / quantum)
                        : 0;
    for (sample.time = interval.start; sample.time < interval.end; sample.time += sample.period) {
        sample.period = interval.end - sample.time;
        if (step && step - sample.time % step < sample.period)
            sample.period = step - sample.time % step;
        emitter->sink.take(emitter->sink.context, &sample, where);
    }
}

void emit_sample(struct wall_emitter *emitter, const struct early_context *where,
                 struct sample sample, struct time_interval interval) {
    sample.access = 0;
    if (!emitter->times->count)
        emit_in_pieces(emitter, where, sample, interval);
    /* Ranges may overlap, and come in any order. */
    while (emitter->times->count && interval.start < interval.end) {
        struct time_interval part = {interval.end, interval.end};
        vector_each (range, emitter->times) {
            uint64_t start = range->first > interval.start ? range->first : interval.start;
            if (start <= range->last && start < part.start)
                part = (struct time_interval){start, range->last < interval.end ? range->last + 1
                                                                                : interval.end};
        }
        emit_in_pieces(emitter, where, sample, part);
        interval.start = part.end;
    }
}

static void emit_as(struct wall_emitter *emitter, struct early_context where, enum wait_kind kind,
                    struct sample sample, struct time_interval interval) {
    where.context.values[ATTRIBUTE_WAIT] = value_of_wait(kind);
    emit_sample(emitter, &where, sample, interval);
}

static location_id last_frame(struct wall_emitter *emitter, enum wait_kind kind,
                              bool is_in_kernel) {
    location_id *known = &emitter->last_frames[kind + is_in_kernel];
    if (!*known)
        *known = 1 + wall_location(&emitter->profile->locations, kind, is_in_kernel);
    return *known - 1;
}

void emit_last_frame(struct wall_emitter *emitter, const struct early_context *where,
                     enum wait_kind kind, bool is_in_kernel, struct time_interval interval) {
    location_id frame = last_frame(emitter, kind, is_in_kernel);
    emit_as(emitter, *where, kind,
            (struct sample){.depth = 1, .stack = &frame, .addresses = &(struct frame_address){0}},
            interval);
}

void emit_stack(struct wall_emitter *emitter, const struct early_context *where,
                struct wall_stack *stack, enum wait_kind kind, struct time_interval interval) {
    if (!length_of(interval))
        return;
    if (!stack->frames.locations.count) {
        emit_last_frame(emitter, where, kind, false, interval);
        return;
    }
    struct sample sample = {0};
    stack->frames.locations.items[0] = last_frame(emitter, kind, false);
    held_stack_lend(&stack->frames, &sample);
    emit_as(emitter, stack->where, kind, sample, interval);
}
