#include "symbolize/wait_log.h"

#include <limits.h>

/* Classes are an octave wide. Waits below the shortest are about as long as a catch takes. */
enum { SHORTEST_WAIT = 1 << 14, SHORTEST_WORK = 1 << 11, NEIGHBOURS = 2, MOST_HELD = 1024 };

struct ended_wait {
    struct time_interval interval;
    uint32_t class;
    uint64_t woken; /* from then on it waited for a CPU */
};

struct wait_class {
    int length, work;
    struct wall_stack stack;        /* of the last that was caught */
    VECTOR(struct ended_wait) held; /* until the first is */
};

void wait_log_deinit(struct wait_log *log) {
    vector_each (class, &log->classes) {
        held_stack_deinit(&class->stack.frames);
        vector_deinit(&class->held);
    }
    vector_deinit(&log->classes);
    vector_deinit(&log->recent);
    held_stack_deinit(&log->caught.frames);
}

static int octave_of(uint64_t time, uint64_t least) {
    return 63 - __builtin_clzll(time | least);
}

static uint32_t class_of(struct wait_log *log, struct time_interval wait, uint64_t work) {
    struct wait_class key = {octave_of(length_of(wait), SHORTEST_WAIT),
                             octave_of(work, SHORTEST_WORK)};
    uint32_t place = 0;
    while (place < log->classes.count && (log->classes.items[place].length != key.length ||
                                          log->classes.items[place].work != key.work))
        place++;
    if (place == log->classes.count)
        vector_push(&log->classes, key);
    return place;
}

/* Where none of a class was caught, one of nearly its length is the next best. */
static void emit_held(struct wait_log *log, struct wall_emitter *emitter,
                      const struct early_context *where, struct wait_class *class) {
    struct wall_stack *stack = &class->stack;
    int nearest = INT_MAX;
    for (size_t i = 0; i < log->classes.count && !class->stack.frames.locations.count; i++) {
        struct wait_class *other = &log->classes.items[i];
        int apart = abs(other->length - class->length),
            distance = apart + abs(other->work - class->work);
        if (other->stack.frames.locations.count && apart <= NEIGHBOURS && distance < nearest) {
            nearest = distance;
            stack = &other->stack;
        }
    }
    vector_each (wait, &class->held) {
        emit_stack(emitter, where, stack, stack->kind,
                   (struct time_interval){wait->interval.start, wait->woken});
        emit_stack(emitter, where, stack, WAIT_CPU,
                   (struct time_interval){wait->woken, wait->interval.end});
    }
    class->held.count = 0;
}

static void emit_recent(struct wait_log *log, struct wall_emitter *emitter,
                        const struct early_context *where, double share_after_waking) {
    vector_each (wait, &log->recent) {
        struct wait_class *class = &log->classes.items[wait->class];
        double length = (double)length_of(wait->interval), delay = share_after_waking * length;
        wait->woken = delay < length ? wait->interval.end - (uint64_t)delay : wait->interval.start;
        vector_push(&class->held, *wait);
        if (class->stack.frames.locations.count || class->held.count == MOST_HELD)
            emit_held(log, emitter, where, class);
    }
    log->recent.count = 0;
}

void wait_log_add(struct wait_log *log, struct wall_emitter *emitter,
                  const struct early_context *where, struct time_interval wait, uint64_t work) {
    uint32_t place = class_of(log, wait, work);
    if (log->is_caught) {
        struct wait_class *class = &log->classes.items[place];
        struct wall_stack last = class->stack;
        class->stack = log->caught;
        log->caught = last;
        log->is_caught = false;
    }
    log->blocked += length_of(wait);
    vector_push(&log->recent, (struct ended_wait){wait, place});
    if (log->recent.count == MOST_HELD)
        emit_recent(log, emitter, where, 0);
}

/* Switches do not show when a thread was woken, but what the kernel's total has beyond them does.
 */
void wait_log_settle(struct wait_log *log, struct wall_emitter *emitter,
                     const struct early_context *where, uint64_t cpu_wait) {
    bool was_delayed = log->has_total && log->blocked && cpu_wait > log->cpu_wait;
    emit_recent(log, emitter, where,
                was_delayed ? (double)(cpu_wait - log->cpu_wait) / (double)log->blocked : 0);
    log->has_total = cpu_wait;
    log->cpu_wait = cpu_wait;
    log->blocked = 0;
}

void wait_log_close(struct wait_log *log, struct wall_emitter *emitter,
                    const struct early_context *where) {
    emit_recent(log, emitter, where, 0);
    vector_each (class, &log->classes)
        emit_held(log, emitter, where, class);
    wait_log_deinit(log);
}
