/* Stretches of a thread's life -> samples of `wall`. */
#pragma once

#include "model/waits.h"
#include "symbolize/held_stack.h"
#include "symbolize/wall.h"

struct stretch {
    uint64_t start, end;
};

static inline uint64_t length_of(struct stretch stretch) {
    return stretch.end - stretch.start;
}

static inline struct stretch stretch_before(uint64_t end, uint64_t length) {
    return end < length ? (struct stretch){0, length} : (struct stretch){end - length, end};
}

/* Set the first three fields, and zero the rest. */
struct timesheet {
    struct profile *profile;
    const range_list *times;
    struct wall_sink sink;
    location_id last_frames[WAIT_KINDS + 2]; /* one more than each, once it is used */
};

/* Callers for a last frame, which has its room before them. Zeroed has none. */
struct timed_stack {
    struct held_stack frames;
    enum wait_kind kind;
    struct early_context where;
};

/* Leaves out the kernel's frames, unless there are no others. */
void timed_stack_set(struct timed_stack *stack, const struct timesheet *sheet,
                     const struct early_context *where, const struct sample *sample);

void timesheet_give_sample(struct timesheet *sheet, const struct early_context *where,
                           struct sample sample, struct stretch stretch);
/* The last frame alone; see wall_location. */
void timesheet_give_bare(struct timesheet *sheet, const struct early_context *where,
                         enum wait_kind kind, bool is_in_kernel, struct stretch stretch);
/* `where` serves if the stack is empty. */
void timesheet_give(struct timesheet *sheet, const struct early_context *where,
                    struct timed_stack *stack, enum wait_kind kind, struct stretch stretch);
