/* The runs of a profile: telling them apart, and pooling them when they are many. */
#pragma once

#include "model/profile.h"

enum { MOST_RUNS_APART = 100, RUN_POOLS = 16 };

/* Gives a profile's only run an id that comes from its content. */
void identify_run(struct profile *profile);
/* For a file that did not count its runs. Merged runs show as processes of one name. */
bool may_hold_several_runs(const struct profile *profile);

/* How many recordings the profile holds. */
uint64_t count_runs(const struct profile *profile);
/*
 * The pool that a run goes into. It follows from the run's id, so pooling gives the same result in
 * any order, and the differences between pools still show how much runs vary.
 */
struct run pooled(struct run run);

/* "KEY=VALUE" texts as run.labels has them. Sorts the list. */
string_id intern_labels(struct interner *strings, text_list *labels);
/* A sample's own, or else its run's. The text is NULL if neither has it. */
struct string label_of(const struct profile *profile, const struct context *context,
                       const char *name);
