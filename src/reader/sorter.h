/*
 * Kernel records in time order. A capture is a series of runs that each rise in time, one for
 * each time a ring buffer was drained. The sorter remembers only where the runs are, and merges
 * them. Ties keep the order of the file.
 *
 * A round marker promises that nothing later is older than the newest record of the round
 * before it. Some writers break that promise by a little, so it is believed only after a few
 * more megabytes. With no markers, all runs are found first; their bytes stay on disk.
 */
#pragma once

#include "perfdata/capture_info.h"
#include "reader/block.h"

/* `slack` is how many bytes must follow the end of a round before it is believed. */
struct sorter *sorter_create(const struct capture_info *info, uint64_t slack,
                             bool believes_markers);
/* Its blocks must have been let go of. */
void sorter_destroy(struct sorter *sorter);

/* It sees each record but samples as it is fed, tools' own included, ahead of its turn. */
struct record_watcher {
    void (*see)(void *context, uint32_t type, struct bytes record);
    void *context;
};

/* Takes over the block. False if that had to go to a scratch file and could not. */
bool sorter_feed(struct sorter *sorter, struct block block, bool ends_round,
                 struct record_watcher watcher, struct error *error);
void sorter_end_input(struct sorter *sorter);

/* The next record, valid until the next call or while its block is held. False if none is certain.
 */
bool sorter_next(struct sorter *sorter, struct record *record);

struct sorter_counts {
    uint64_t samples;   /* that were fed */
    uint64_t malformed; /* records that were passed over */
};

struct sorter_counts sorter_counts(const struct sorter *sorter);
