/* What the first runs of a command show about how it can be measured. */
#pragma once

#include "runner/runner.h"

/* Whether the warm-up did work that later runs, with this CPU time in seconds, leave out. */
bool is_cached(const struct outcome *warm_up, double later);
/* These two take a recorded run. */
bool works_in_parallel(const struct outcome *outcome);
/* Whether runs without a recorder would give its cost better. */
bool is_dear_to_record(const struct outcome *outcome);
