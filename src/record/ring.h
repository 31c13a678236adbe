/* One of the kernel's ring buffers. */
#pragma once

#include "base/byte_list.h"
#include "perfdata/capture_info.h"

struct gap_filler;

struct ring {
    struct perf_event_mmap_page *page; /* NULL until it is mapped */
    size_t size;                       /* of the data */
    int cpu;
    bool has_samples; /* else it has the records of maps and threads */
    int descriptor;   /* of the event that it was mapped through */
};

/* False with errno set. */
bool ring_map(struct ring *ring, size_t size);
void ring_unmap(struct ring *ring);

/* Moves what is in the ring to `records`, without the unused room of stack copies. */
void ring_drain(const struct ring *ring, const struct capture_info *info, struct gap_filler *filler,
                byte_list *records);
