/* The source of what the kernel writes to its ring buffers. */
#pragma once

#include "record/drainer.h"
#include "record/sources.h"

/* Set the first five fields, and zero the rest. It must not move. */
struct ring_source {
    const struct counters *counters;
    const struct plan *plan;
    const struct record_options *options;
    const struct capture_info *info;
    struct runtimes *runtimes; /* may be NULL */
    struct drainer_events events;
    VECTOR(struct drainer) drainers; /* by ring */
    size_t first_file, end_of_files; /* in sources.files: `events.saved`, then the trackers */
    uint64_t delayed_until;          /* or 0 */
};

/* Starts the drainers, and the events that no exec will start. False with errno set. */
bool ring_source_open(struct ring_source *rings);
/* A delay counts from now. */
void add_ring_source(struct sources *all, struct ring_source *rings);
/* For any thread; `self` is the ring source. See drainer_wake_per_sample. */
void ring_source_wake_per_sample(void *self);
void ring_source_close(struct ring_source *rings);
