/* A run of a server: it is started, awaited, loaded and ended. Only its cost under the load counts.
 */
#pragma once

#include "runner/runner.h"

/* It is the load that is paused. False once the runner has stopped. */
bool run_server(struct runner *runner, unsigned side, struct manner manner,
                struct outcome *outcome);
