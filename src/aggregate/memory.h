/* The memory accesses of a profile: what cache-line reports are made from. */
#pragma once

#include "symbolize/symbolizer.h"

struct profile;

/* Zeroed is empty. */
struct memory {
    size_t access_count;
};

void memory_deinit(struct memory *memory);

/* Turns the samples of one capture into accesses. All arguments must outlive the collector. */
struct memory_collector *memory_collector_create(struct profile *profile,
                                                 const struct capture_info *info,
                                                 struct symbolizer *symbolizer,
                                                 struct notes *notes);
/* The value for entry.access: 0 if the sample is of no memory access. */
uint32_t memory_collect(struct memory_collector *collector, const struct sample *sample);
/* After the last sample. Releases the collector. */
void memory_collector_finish(struct memory_collector *collector);

/*
 * Merges the memory data of `source` into `target`. Returns, for each value of entry.access in
 * the source (0 included), its value in the target. Release with free().
 */
uint32_t *memory_import(struct profile *target, const struct profile *source, bool stable);
