/* For readers: the facts of the model, where an input has only names to tell them by. */
#pragma once

#include "model/profile.h"

/* Of an event as a user or another tool names it. `unit` is UNIT_NONE unless it is stated. */
enum event_kind kind_of_event_called(const char *name, enum unit unit);
/* Sets an event's kind and flags, from its definition, or else from its name and unit. */
void infer_event(const struct interner *strings, struct event *event);
/* Does that for each event, gives waits their kinds, and counts the stacks that are marked as cut.
 */
void infer_facts(struct profile *profile);
