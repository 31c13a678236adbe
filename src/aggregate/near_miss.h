/* What a profile has in place of what was asked for, when a name or a filter finds nothing. */
#pragma once

#include "aggregate/filter.h"

void explain_filters(const struct profile *unfiltered, const struct filter_options *options,
                     const struct naming_options *naming, struct notes *notes);

/* NOT_FOUND, with an error that gives the nearest name, if no function is called so. */
function_id function_called(const struct naming *naming, const char *name, struct error *error);
