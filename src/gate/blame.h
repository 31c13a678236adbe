/* The search for causes among one trial's functions. Each claims its stacks from its callers. */
#pragma once

#include "gate/explanation.h"

struct inquiry {
    const struct trial *trial;
    const struct matching *matching;
    struct explanation *found; /* it gets the moves that turn up, and the unnamed growth */
    cause_list *causes;        /* in `found` */
    bool *open;                /* by stack cost: no cause has claimed it */
    double least;              /* that a cause adds */
};

/* Of the stacks that are judged, or else of those that are accepted. Release `open` with free(). */
struct inquiry open_inquiry(const struct trial *trial, const struct costs *costs,
                            struct explanation *found, bool of_judged);
/* Adds the deepest functions that account for the growth. */
void blame_functions(struct inquiry *inquiry, double growth);
/* Adds the suspects, which are blamed for their own code, the largest first. Releases the list. */
void claim_largest(struct inquiry *inquiry, cause_list *suspects);

/* By what they add; waits that are remote come last. */
void sort_causes(cause_list *causes);
