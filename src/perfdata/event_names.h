/* The names of the kernel's generic events, both ways. */
#pragma once

#include <stdbool.h>

#include "perfdata/layout.h"

/* A name for an event that its capture left nameless. Release with free(). */
char *name_of_attr(const struct perf_event_attr *attr);

/* Sets `type` and `config` from a name such as "cycles" or "L1-dcache-load-misses". */
bool generic_event_named(const char *name, struct perf_event_attr *attr);
/* Sets them to the generic event at `place`. False past the last. */
bool generic_event_at(unsigned place, struct perf_event_attr *attr);
