/* Inputs of any kind -> one profile. What goes wrong is said here, as it happens. */
#pragma once

#include "cli/pipeline.h"

/* How fine a profile is. */
struct resolution {
    enum detail detail;
    uint64_t time_quantum;
};

/* What is kept of a profile that was read with more than these needs. */
struct resolution kept_resolution(const struct conversion *conversion, need_set needs,
                                  const struct profile *profile);

/* Reads and merges the inputs, and feeds stream formats. `profile` is initialised either way. */
enum exit_status load_inputs(struct conversion *conversion, const char *const *paths, size_t count,
                             struct profile *profile);
