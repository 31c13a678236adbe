/* One profile copied into another: the single way to merge, filter, shorten or simplify one. */
#pragma once

#include "aggregate/filter.h"

/* Only some entries, into an event and runs that the caller keeps. */
struct extract {
    const bool *chosen; /* by entry */
    event_id event;
    const run_id *runs;    /* by the source's */
    source_table *sources; /* gets the source text in the target's place */
};

/* Zeroed copies all that the target's detail and time quantum have room for. */
struct rewrite {
    const struct filter_options *filter; /* may be NULL */
    struct naming_options naming;        /* how the filter reads names */
    range_list times;                    /* of the entries that are kept */
    unsigned max_stack;                  /* keeps the innermost frames */
    bool stable;                         /* leaves out ids, CPUs, runtime addresses and folders */
    bool keep_ids;                       /* of tasks, despite `stable` */
    const location_id *own_locations;    /* for each location: see own_code.h; or NULL */
    bool weigh_by_latency;               /* and keep only samples of memory */
    bool drop_facts, drop_accesses, pool_runs;
    const struct extract *extract; /* or NULL */
};

/* The target must not have more detail or finer times than the source. */
void profile_import(struct profile *target, const struct profile *source,
                    const struct rewrite *rewrite);
/* Adds `source`, first lowering the target to what both have. */
void profile_merge(struct profile *target, const struct profile *source);
