/* Time that a report's rows would hide: of threads that only wait, and that was not sampled. */
#pragma once

#include "model/profile.h"

/* Each returns a sentence, or NULL if there is nothing to say. Release it with free(). */

/* How `wall` divides among threads that work. */
char *describe_working_threads(const struct profile *profile);
char *describe_idle_threads(const struct profile *profile);
char *describe_hidden_kernel_time(const struct profile *profile);
char *describe_missed_time(const struct profile *profile);
