/*
 * Every wait's times are known, but only some were caught with their stacks. Those of one thread
 * that are about as long, and follow about as much work, are equally likely to be caught. So each
 * takes the stack of the last of its class that was, which adds up without bias.
 */
#pragma once

#include "symbolize/wall_emitter.h"

/* One thread's waits that are yet to be emitted. Zeroed is empty. */
struct wait_log {
    struct wall_stack caught;
    bool is_caught;    /* that is the stack of the present wait */
    uint64_t cpu_wait; /* in all, as far as is known */
    bool has_total;    /* that started where the kernel's total did */
    /* Since the last wait that was caught, that one included. */
    VECTOR(struct ended_wait) recent;
    uint64_t blocked;
    VECTOR(struct wait_class) classes;
};

void wait_log_deinit(struct wait_log *log);
/* A wait has ended. `work` is how long the thread had run since the one before. */
void wait_log_add(struct wait_log *log, struct wall_emitter *emitter,
                  const struct early_context *where, struct time_interval wait, uint64_t work);
/* Emits those that have ended. `cpu_wait` is the kernel's total for the thread, or 0. */
void wait_log_settle(struct wait_log *log, struct wall_emitter *emitter,
                     const struct early_context *where, uint64_t cpu_wait);
/* Emits all that is left, and empties the log. */
void wait_log_close(struct wait_log *log, struct wall_emitter *emitter,
                    const struct early_context *where);
