/*
 * Whether a command works for a set time, so that slower code only does less. Paused for two thirds
 * of the time, fixed work uses all of its usual CPU time, and such a command a third of it.
 */
#pragma once

#include "runner/runner.h"

/* What the probe takes when the work is fixed, in runs. */
enum { PROBE_LENGTH = 1 + PAUSED_PER_RUNNING };

/* `usual` is the CPU time in seconds of a run that had the machine to itself; 0 if there was none.
 */
bool is_bounded_by_time(struct runner *runner, unsigned side, double usual, struct notes *notes);
