/* Inputs of any kind -> one profile. What goes wrong is said here, as it happens. */
#pragma once

#include "cli/pipeline.h"

/* Reads and merges the inputs, and feeds stream formats. `profile` is initialised either way. */
enum exit_status load_inputs(struct conversion *conversion, const char *const *paths, size_t count,
                             struct profile *profile);
