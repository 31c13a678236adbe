/* `--shares`: a function's share of a run's samples is a binomial proportion. */
#pragma once

#include "gate/statistics.h"
#include "model/event.h"

/* In percent. */
struct cost share_of(struct weight part, struct weight whole);
/* `samples` are those of each side in all. */
struct estimate estimate_share(const struct design *design, const struct cost_tally *tally,
                               const uint64_t *samples, struct confidence confidence);
