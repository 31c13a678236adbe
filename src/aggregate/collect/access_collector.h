/* The data addresses of samples -> a profile's accesses, with their variables and lines. */
#pragma once

#include "aggregate/profile.h"
#include "symbolize/symbolizer.h"

enum { CACHE_LINE_SIZE = 64 };

/* All arguments must outlive the collector. */
struct access_collector *access_collector_create(struct profile *profile,
                                                 const struct capture_info *info,
                                                 struct symbolizer *symbolizer);
/* The value for entry.access: 0 if the sample's event records no data addresses. */
uint32_t collect_access(struct access_collector *collector, const struct sample *sample);
/* Marks the estimates that were contended, and releases the collector. */
void access_collector_finish(struct access_collector *collector);
