/* `--shares`: for runs of unequal work, each function's own share is judged, and not their cost. */
#pragma once

#include "gate/explanation.h"

/* That at which the intervals of all the trial's functions hold together. */
struct confidence confidence_of_shares(const struct trial *trial, double tail);
struct verdict judge_shares(const struct trial *trial, const struct costs *costs,
                            struct limits limits);
/* Adds the functions whose share grew by more than the limit. */
void blame_shares(const struct trial *trial, const struct costs *costs, double limit,
                  struct explanation *found);
