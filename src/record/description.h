/* What a recording says of itself: its events, and the machine that it is made on. */
#pragma once

#include "record/counters.h"

/* The tracker is not listed; its records count as the first event's. */
void describe_recording(struct capture_info *info, const struct plan *plan,
                        const struct counters *counters, const struct record_options *options,
                        struct notes *notes);
