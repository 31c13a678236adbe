/* Intervals of a thread's life -> samples of `wall`. */
#pragma once

#include "model/waits.h"
#include "symbolize/held_stack.h"
#include "symbolize/wall.h"

static inline struct time_interval interval_before(uint64_t end, uint64_t length) {
    return end < length ? (struct time_interval){0, length}
                        : (struct time_interval){end - length, end};
}

/* Set the first three fields, and zero the rest. */
struct wall_emitter {
    struct profile *profile;
    const range_list *times;
    struct wall_sink sink;
    location_id last_frames[WAIT_KINDS + 2]; /* one more than each, once it is used */
};

/* Callers for a last frame, which has its room before them. Zeroed has none. */
struct wall_stack {
    struct held_stack frames;
    enum wait_kind kind;
    struct early_context where;
};

/* Leaves out the kernel's frames, unless there are no others. */
void wall_stack_set(struct wall_stack *stack, const struct wall_emitter *emitter,
                    const struct early_context *where, const struct sample *sample);

void emit_sample(struct wall_emitter *emitter, const struct early_context *where,
                 struct sample sample, struct time_interval interval);
/* The last frame alone; see wall_location. */
void emit_last_frame(struct wall_emitter *emitter, const struct early_context *where,
                     enum wait_kind kind, bool is_in_kernel, struct time_interval interval);
/* `where` serves if the stack is empty. */
void emit_stack(struct wall_emitter *emitter, const struct early_context *where,
                struct wall_stack *stack, enum wait_kind kind, struct time_interval interval);
