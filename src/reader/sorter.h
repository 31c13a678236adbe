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

#include "reader/capture_info.h"
#include "reader/framer.h"

/* `slack` is how many bytes must follow a round marker before it is believed. */
struct sorter *sorter_create(const struct capture_info *info, uint64_t slack);
void sorter_destroy(struct sorter *sorter);

/* Feeding: a block, each of its kernel records and round markers in turn, then its end. */
void sorter_begin_block(struct sorter *sorter, struct block block);
void sorter_add(struct sorter *sorter, struct bytes record);
void sorter_end_round(struct sorter *sorter);
/* False if the block had to go to a scratch file and could not. */
bool sorter_end_block(struct sorter *sorter, struct error *error);
void sorter_end_input(struct sorter *sorter);

/* The next record, valid until the next call. False if none is certain to be next. */
bool sorter_next(struct sorter *sorter, struct bytes *record, uint64_t *time);
