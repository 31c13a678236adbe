/* The points at which signals step, each with the function that leads there. */
#pragma once

#include "gate/trend/signals.h"

struct jump {
    uint64_t at;
    const struct cost_series *leader; /* NULL if no function does */
    bool rises, with_callees;         /* of the leader */
    bool is_of_all; /* the common signal steps too, or the total beyond the leader */
};

typedef VECTOR(struct jump) jump_list;

/* In order. */
jump_list find_jumps(const struct signals *signals, const struct history *history);
/* A small change of a signal that ends where it began. `change` is that of `size`, as a part of a
 * run. */
bool has_passed(const struct signal *signal, double size, double change);
