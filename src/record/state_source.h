/*
 * The source of the switches that open and close `wall`. Threads that are already there may not
 * switch for a long time, so it starts with a snapshot of their states.
 */
#pragma once

#include "record/plan.h"
#include "record/sources.h"

/* Add it after the sources that follow records. */
void add_state_source(struct sources *all, struct plan *plan, const struct record_options *options);
