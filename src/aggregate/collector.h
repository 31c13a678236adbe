/* Samples -> the stacks and entries of their profile. */
#pragma once

#include "model/sample.h"

/* With `use_thread` it works beside the caller, who must leave stacks and entries alone. */
struct collector *collector_create(struct profile *profile, bool use_thread);
void collector_take(struct collector *collector, const struct sample *sample);
/* Completes the stacks and entries, and releases the collector. Accepts NULL. */
void collector_finish(struct collector *collector);
