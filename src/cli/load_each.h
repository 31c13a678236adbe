/* Many inputs, each as a profile of its own. */
#pragma once

#include "cli/diagnostics.h"
#include "cli/settings.h"

/* False stops the loading. The profile is released afterwards. */
typedef bool profile_taker(void *context, size_t input, enum exit_status status,
                           const struct profile *profile);

/* Several are read at once, and then taken in order, on the caller's thread. */
void load_each(const struct settings *settings, text_list paths, profile_taker *take,
               void *context);
