/* Which samples the browser shows. Each zoom narrows the one before it. */
#pragma once

#include "aggregate/views/keys.h"

struct zoom {
    bool *kept; /* by entry */
    char *name;
};

typedef VECTOR(struct zoom) zoom_stack;

/* To the stacks that have a function of that name. */
void zoom_into_function(zoom_stack *zooms, const struct naming *naming, function_id function);
/* To the samples in an object, which is in naming.strings; `with_calls` to all stacks that
 * have it. */
void zoom_into_object(zoom_stack *zooms, const struct naming *naming, string_id object,
                      bool with_calls);
/* To the samples that have this value of FIELD_COMM, FIELD_PID or FIELD_TGID. */
void zoom_into_thread(zoom_stack *zooms, struct naming *naming, enum field field, uint64_t key);
void zoom_out(zoom_stack *zooms);
