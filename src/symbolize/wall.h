/*
 * Switches and samples -> the event `wall`. Switches give each thread's exact times, and samples
 * say where they went; docs/waits.md has the method.
 */
#pragma once

#include "base/ranges.h"
#include "model/sample.h"
#include "perfdata/switches.h"

/* A context before the last names of its thread are known. */
struct early_context {
    uint32_t thread;
    struct context context;
};

/* The sample lacks its event and context. */
struct wall_sink {
    void (*take)(void *context, struct sample *sample, const struct early_context *where);
    void *context;
};

/* How a capture tells of waits: WALL_CAUGHT or a later one, or WALL_NONE if it does not. */
enum wall_input source_of_waits(const struct capture_info *info);

/* NULL if it does not. Only time within `times` is emitted. The arguments must outlive it. */
struct wall *wall_create(const struct capture_info *info, struct profile *profile,
                         const range_list *times, struct wall_sink sink);
void wall_destroy(struct wall *wall);

/* For a record that has a state_after. */
void wall_take_state(struct wall *wall, const struct early_context *where,
                     const struct record *record);
/* The sample's event is its place in the capture. `caught` is zero but for WALL_CAUGHT. */
void wall_take_sample(struct wall *wall, const struct early_context *where,
                      const struct sample *sample, struct caught_wait caught);
/* Ends the threads that are left. */
void wall_flush(struct wall *wall);
/* After that: whether a thread hardly did anything but wait. */
bool wall_is_idle(const struct wall *wall, uint32_t thread);
