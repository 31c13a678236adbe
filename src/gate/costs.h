/* What each run of a trial cost: in all, by part, and in elapsed time. */
#pragma once

#include "gate/matching.h"
#include "gate/verdict.h"

/* The costs that belong to no function. */
#define KERNEL_CAUSE_NAME "[kernel]"
#define UNSAMPLED_CAUSE_NAME "[unsampled]"
#define WAITING_CAUSE_NAME "[waiting]"

struct costs {
    struct matching matching;
    bool *is_judged;                        /* by stack cost: it is not accepted */
    struct measures measures;               /* without the growth that is accepted */
    VECTOR(function_id) functions_of_parts; /* of the event's cost; NOT_FOUND for unsampled time */
    struct estimate unsampled;              /* CPU time that no sample covers */
    bool is_kernels;                        /* system time has changed with that */
    struct estimate waiting;                /* elapsed time that CPU time does not explain */
    struct costs *of_waits; /* of trial.waits, if waiting seems to have grown; or NULL */
};

/* `accepted` are patterns of functions whose growth is left out. */
struct costs measure_costs(const struct trial *trial, text_list accepted);
/* For a history, whose trial has one side. Nothing is matched or accepted. */
struct costs measure_parts(const struct trial *trial);
void costs_deinit(struct costs *costs);

bool is_accepted(text_list accepted, const char *name);
