/* One run of a side, or one of each, with the --prepare before it. False once the runner has
 * stopped. */
#pragma once

#include "runner/runner.h"

bool run_side(struct runner *runner, unsigned side, struct manner manner, struct outcome *outcome);
/* In turn or together. The outcomes are by side. */
bool run_pair(struct runner *runner, unsigned first, struct manner manner,
              struct outcome outcomes[COMMANDS]);
